package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// Load returns a review as it stands, which may be in the middle of a run.
func (s *Service) Load(ctx context.Context, id string) (*Review, error) {
	st, err := s.state(ctx, id)
	if err != nil {
		return nil, err
	}
	m, doc, journals := st.manifest, st.doc, st.journals
	decided, err := s.decisions(id)
	if err != nil {
		return nil, err
	}
	m.tally(journals)
	recorded := newLedger(journals)
	r := &Review{
		Version: Version, Summary: m.Summary, Notice: Disclaimer, Language: language(doc.Text),
		Findings: decided.applyTo(recorded.findings(), m.Round), Seen: decided.Seen, Document: doc, Limits: m.Limits,
		highestRecorded: recorded.highest,
	}
	r.Warnings = append(r.Warnings, doc.Warnings...)

	r.Facts = m.facts(journals)

	r.Counts = Counts{}
	for i := range r.Findings {
		f := &r.Findings[i]
		if slices.ContainsFunc(f.Places(), func(e Evidence) bool { return !e.isIn(doc) }) {
			return nil, fmt.Errorf("review %s %w: finding %d quotes a passage that its text lacks", id, errDamaged, f.Number)
		}
		if slices.Contains(m.Unverified, f.Number) {
			f.Evidence.Verified, f.Evidence.End = false, f.Evidence.Start
		}
		r.Counts.add(f.Verdict, f.Decision, 1)
	}
	tasks := m.tasks()
	for _, i := range slices.Concat(m.stages()...) {
		r.addPart(tasks[i], journals[i], m.Problems[i+1])
	}
	for _, j := range journals {
		for _, rows := range j.skipped {
			if j.done {
				r.noteSkipped(rows)
			}
		}
	}
	if c := carriedIn(journals); c != nil {
		r.addRound(c)
		r.LooseEnds = slices.Concat(c.LooseEnds, s.lateDecisions(c.Earlier))
		r.Warnings = append(r.Warnings, r.LooseEnds...)
	}
	if r.Status == Complete && len(r.Findings) == 0 {
		r.Warnings = append(r.Warnings, "The model recorded no findings, so nothing in this report has been checked.")
	}
	r.Unchecked = unchecked(doc, r.Findings)
	return r, nil
}

// addRound adds what a later round took over, besides its findings and facts.
func (r *Review) addRound(c *carried) {
	r.Changes, r.Afresh, r.dismissed = c.Changes, c.Afresh, c.Dismissed
	r.highestCarried = c.Highest
	r.Notes = slices.Concat(c.Notes, r.Notes)
	var unanswered []int
	for _, f := range r.Findings {
		if f.FollowUp != nil && f.FollowUp.Outcome == Unanswered && f.Decision.State == Undecided {
			unanswered = append(unanswered, f.Number)
		}
	}
	if unanswered != nil && r.Status == Complete {
		r.Warnings = append(r.Warnings, "The model did not follow up these comments, so they stay open until you decide: "+spellNumbers(unanswered)+".")
	}
}

// addPart adds what one conversation shows, besides its findings and facts.
func (r *Review) addPart(part Part, j journal, problem string) {
	if j.done {
		part.Status = Complete
	} else if problem != "" {
		part.Status, part.Problem = Incomplete, problem
	}
	if part.Pass == "" {
		r.Parts = append(r.Parts, part)
	} else {
		r.Others = append(r.Others, part)
	}
	r.Steps = append(r.Steps, j.steps...)
	r.Notes = append(r.Notes, j.notes...)

	isOneOfSeveral := part.Pass == "" && r.PartsTotal > 1 && r.Round == 1
	if isOneOfSeveral && j.done && len(j.entries) == 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("The model recorded no finding in part %d (%s), and replied: %.200q", part.Number, part.Place, j.answer))
	}
	for _, a := range j.abandoned {
		r.Uncorrected++
		warning := fmt.Sprintf("A finding on section %.60q (%s) was refused and the model did not correct it. Check that section yourself.",
			a.Section, cmp.Or(a.Evidence.Place, part.Name()))
		if a.Comment != 0 {
			warning = fmt.Sprintf("A follow-up of comment %d was refused and the model did not correct it. Check that comment yourself.", a.Comment)
		}
		r.Warnings = append(r.Warnings, warning)
	}
}

func (e Evidence) isIn(doc *report.Document) bool {
	return slices.Min(e.Passages) >= 0 && slices.Max(e.Passages) < len(doc.Passages)
}

func place(part report.Part) string {
	return span(part.Passages[0].Place(), part.Passages[len(part.Passages)-1].Place())
}

func span(first, last string) string {
	if first == last {
		return first
	}
	return first + " to " + last
}

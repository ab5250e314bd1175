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
	r := &Review{
		Version: Version, Summary: m.Summary, Notice: Disclaimer, Language: language(doc.Text),
		Findings: allFindings(journals), Document: doc,
	}
	r.Warnings = append(r.Warnings, doc.Warnings...)

	r.Counts = Counts{}
	for i := range r.Findings {
		f := &r.Findings[i]
		if slices.ContainsFunc(f.Evidence.Passages, func(i int) bool { return i >= len(doc.Passages) }) {
			return nil, fmt.Errorf("review %s %w: finding %d quotes a passage that its text lacks", id, errDamaged, f.Number)
		}
		f.apply(decided.Findings[f.Number].Decision)
		if slices.Contains(m.Unverified, f.Number) {
			f.Evidence.Verified, f.Evidence.End = false, f.Evidence.Start
		}
		r.Counts.add(f.Verdict, f.Decision, 1)
	}
	for i, j := range journals {
		part := Part{Number: i + 1, Place: m.Places[i], Status: Pending}
		if j.done {
			part.Status = Complete
		} else if part.Problem = m.Problems[part.Number]; part.Problem != "" {
			part.Status = Incomplete
		}
		r.Parts, r.Steps = append(r.Parts, part), append(r.Steps, j.steps...)
		if j.done && len(j.findings) == 0 && len(journals) > 1 {
			r.Warnings = append(r.Warnings, fmt.Sprintf("The model recorded no finding in part %d (%s), and replied: %.200q", part.Number, part.Place, j.answer))
		}
		for _, a := range j.abandoned {
			r.Uncorrected++
			r.Warnings = append(r.Warnings, fmt.Sprintf("A finding on section %.60q (%s) was refused and the model did not correct it. Check that section yourself.",
				a.Section, cmp.Or(a.Evidence.Place, fmt.Sprint("part ", part.Number))))
		}
	}
	if r.Status == Complete && len(r.Findings) == 0 {
		r.Warnings = append(r.Warnings, "The model recorded no findings, so nothing in this report has been checked.")
	}
	r.Unchecked = unchecked(doc, r.Findings)
	return r, nil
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

package review

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// Load returns a review as it stands, which may be in the middle of a run.
func (s *Service) Load(ctx context.Context, id string) (*Review, error) {
	m, err := s.manifest(id)
	if err != nil {
		return nil, err
	}
	m.Status = s.status(m) // before the journals, which are then at least as new
	doc, err := s.Document(ctx, id)
	if err != nil {
		return nil, err
	}
	journals, err := s.journals(ctx, m)
	if err != nil {
		return nil, err
	}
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

	same := m.digest(doc) == m.Text
	r.Counts = Counts{}
	for i := range r.Findings {
		f := &r.Findings[i]
		if f.apply(decided.Findings[f.Number].Decision); !same {
			f.Evidence = f.Evidence.relocate(doc)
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

// relocate finds the evidence again, for a release that reads the report's file
// differently from the one that reviewed it.
func (e Evidence) relocate(doc *report.Document) Evidence {
	if match, err := doc.Find(e.Quote, e.Passages[0]); err == nil {
		return evidenceOf(match)
	}
	e.Verified, e.Start, e.End = false, 0, 0
	e.Passages = []int{min(e.Passages[0], len(doc.Passages)-1)}
	return e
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

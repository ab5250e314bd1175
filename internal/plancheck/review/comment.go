package review

import (
	"context"
	"fmt"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// A Comment is a finding that a reviewer writes.
type Comment struct {
	Assessment
	Cite Reference

	// Quote is the report's words, which are sought from the passage with the number Passage,
	// counted from 1. With no Quote the comment is on that whole passage or, if it is 0, on none.
	Quote   string
	Passage int

	Note string
	By   string // the reviewer's name
}

// AddComment adds a reviewer's own finding to a review, which may be running, and returns
// its number. [Service.Decide] edits or dismisses it like any other.
func (s *Service) AddComment(ctx context.Context, id string, c Comment) (number int, err error) {
	err = s.changeDecisions(ctx, id, func(r *Review, all *decisions) error {
		f, err := s.finding(ctx, r, c)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrDecision, err)
		}
		var taken numbering
		if err := readOptional(s.path(id, numberingFile), &taken); err != nil {
			return err
		}
		number = max(r.HighestNumber(), taken.Highest) + 1
		f.Number = number
		all.Comments = append(all.Comments, f)
		if c.Note != "" {
			d := Decision{State: Accepted, Note: c.Note, By: f.Reviewer.By, Time: f.Reviewer.Time}
			all.Findings[number] = decided{Decision: d, Was: f.Verdict}
		}
		return nil
	})
	return number, err
}

func (s *Service) finding(ctx context.Context, r *Review, c Comment) (f Finding, err error) {
	if err := (Decision{State: Edited, Edit: &c.Assessment, Cite: c.Cite, Quote: c.Quote, Note: c.Note, By: c.By}).check(); err != nil {
		return f, err
	}
	if err := c.checkAction(); err != nil {
		return f, err
	}
	f = Finding{Assessment: c.consistent(), Reviewer: new(sign(c.By))}
	if f.Citation, err = s.citation(ctx, r.Codes, c.Cite, Citation{}); err != nil {
		return f, err
	}
	f.Evidence, err = c.evidence(r.Document)
	return f, err
}

func (c Comment) evidence(doc *report.Document) (Evidence, error) {
	switch {
	case c.Passage < 0 || c.Passage > len(doc.Passages):
		return Evidence{}, fmt.Errorf("the report has no passage %d", c.Passage)
	case strings.TrimSpace(c.Quote) != "":
		return findWords(doc, c.Quote, max(c.Passage-1, 0))
	case c.Passage == 0:
		return Evidence{}, nil
	}
	p := doc.Passages[c.Passage-1]
	if strings.TrimSpace(p.Text) == "" || p.IsImage() {
		return Evidence{
			Quote: p.Text, Place: p.Place(), File: p.File, Page: p.Page, Heading: p.Heading,
			Passages: []int{p.Index}, Start: p.Start, End: p.Start, Image: p.IsImage(),
		}, nil
	}
	return quoted(doc, p.Start, p.End()), nil
}

// HighestNumber returns the highest number that the model or a reviewer has given
// a finding of the review, even one that was then withdrawn or dismissed.
func (r *Review) HighestNumber() int {
	highest := r.highestRecorded
	for _, f := range r.Findings {
		highest = max(highest, f.Number)
	}
	return highest
}

// A numbering tells reviewers of a number that a run has taken, and that its journals may not hold yet.
type numbering struct {
	Version int `json:"version"`
	Highest int `json:"highest"`
}

const numberingFile = "numbering.json"

// takeNumber returns a number for the model's next finding, above its highest and the reviewers'.
func (s *Service) takeNumber(ctx context.Context, id string, highest int) (int, error) {
	// A call that records several findings is not to be cut short between them.
	err := withLock(context.WithoutCancel(ctx), s.path(id, decisionsLock), func() error {
		all, err := s.decisions(id)
		if err != nil {
			return err
		}
		for _, f := range all.Comments {
			highest = max(highest, f.Number)
		}
		return writeJSON(s.path(id, numberingFile), numbering{Version: 1, Highest: highest + 1})
	})
	return highest + 1, err
}

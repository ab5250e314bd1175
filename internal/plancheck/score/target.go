package score

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A target is an answer with its places found in the submission as a review read it.
type target struct {
	Answer
	spans []span // that of its Quote, and then those of its Also
}

// A span is a range of Document.Text.
type span struct{ start, end int }

func (c Case) targets(doc *report.Document) ([]target, error) {
	targets := make([]target, len(c.Answers))
	for i, a := range c.Answers {
		targets[i].Answer = a
		for _, place := range append([]Place{a.Place}, a.Also...) {
			if place.Quote == "" {
				continue
			}
			isInFile := func(p report.Passage) bool { return p.File == place.File }
			match, err := doc.Find(place.Quote, max(slices.IndexFunc(doc.Passages, isInFile), 0))
			if err != nil {
				return nil, fmt.Errorf("%s: the answer %q: %w", c.Name, place.Quote, err)
			}
			at := span{match.Start, match.End}
			if a.Kind != "" { // a submission gives each answer a passage of its own
				at = span{match.Passages[0].Start, match.Passages[len(match.Passages)-1].End()}
			}
			targets[i].spans = append(targets[i].spans, at)
		}
	}
	return targets, nil
}

func (t target) isAnsweredBy(f review.Finding) bool {
	isComment := f.Verdict != review.Complies && t.Verdict != review.Complies
	switch {
	case isComment && t.Kind == omission:
		return t.isCitedBy(f)
	case isComment && t.Kind == contradiction:
		return t.placesQuotedBy(f) >= 2
	case f.Verdict != t.Verdict || !t.isCitedBy(f):
		return false
	}
	return t.placesQuotedBy(f) > 0 || t.Kind == drawing && slices.ContainsFunc(f.Places(), t.isOnItsPage)
}

// isContradictedBy reports whether f gives another verdict on the same words under the same section.
func (t target) isContradictedBy(f review.Finding) bool {
	sameWords := t.spans == nil || t.spans[0].isQuotedBy(f.Evidence)
	return f.Verdict != t.Verdict && t.isCitedBy(f) && sameWords
}

func (t target) placesQuotedBy(f review.Finding) (n int) {
	for _, s := range t.spans {
		n += one(slices.ContainsFunc(f.Places(), s.isQuotedBy))
	}
	return n
}

func (s span) isQuotedBy(e review.Evidence) bool { return e.Start < s.end && s.start < e.End }

func (t target) isOnItsPage(e review.Evidence) bool {
	return e.Image && e.Page == t.Page && cmp.Or(e.File, t.File) == t.File
}

// isCitedBy reports whether f cites one of the answer's sections, or a subsection of its first.
func (t target) isCitedBy(f review.Finding) bool {
	c := f.Citation
	isIn := func(code string) bool { return code == "" || code == c.Code }
	isSection := func(r codes.Ref) bool { return r.Number != "" && r.Is(t.Section) }
	if isIn(t.Code) && (isSection(c.Ref()) || slices.ContainsFunc(c.Parents, isSection) || citesWithin(c, t.Section)) {
		return true
	}
	return slices.ContainsFunc(t.AlsoSections, func(other string) bool {
		code, section, inAnother := strings.Cut(other, ":")
		if !inAnother {
			code, section = t.Code, other
		}
		return isIn(code) && c.Ref().Is(section)
	})
}

// citesWithin reports whether c cites a section that contains the given one, and quotes from that one.
func citesWithin(c review.Citation, section string) bool {
	before, _, quoted := strings.Cut(c.Text, c.Quote)
	_, since, inside := strings.Cut("\n"+before, "\n"+section+" ")
	return quoted && inside && !strings.Contains(since, "\n"+c.Number)
}

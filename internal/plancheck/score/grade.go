package score

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/review"
)

// A Grade is how one review compares with its case's answers.
type Grade struct {
	Tally
	Kinds    Kinds    `json:"kinds,omitempty"`
	Mistakes []string `json:"mistakes,omitempty"`
}

// Grade compares a review of the case with its answers. One finding earns at most one
// answer, and the reverse.
func (c Case) Grade(r *review.Review) (Grade, error) {
	targets, err := c.targets(r.Document)
	if err != nil {
		return Grade{}, err
	}
	g := Grade{Kinds: Kinds{}}
	credited := make([]bool, len(r.Findings))
	earned := make([]*review.Finding, len(targets))
	for t, target := range targets {
		for i, f := range r.Findings {
			if !credited[i] && target.isAnsweredBy(f) {
				earned[t], credited[i] = &r.Findings[i], true
				break
			}
		}
	}
	var unplanted []review.Finding
	for i, f := range r.Findings {
		if f.Verdict != review.Complies {
			g.Reported++
		}
		if !credited[i] {
			unplanted = append(unplanted, f)
		}
	}
	for t, target := range targets {
		g.count(target, earned[t], unplanted)
	}
	for _, f := range unplanted {
		if f.Verdict != review.Complies {
			g.note("not in the answers", f.Verdict, f.Citation.Number, cmp.Or(f.Evidence.Quote, f.Explanation))
		}
	}
	for _, step := range r.Steps {
		if step.Tool == review.RecordTool || step.Tool == review.ColumnTool || step.Tool == review.AmendTool {
			g.Attempts++
			g.Refused += one(step.Refused)
		}
	}
	return g, nil
}

// count adds an answer, given the finding that earned it, if any, and those that earned none.
func (g *Grade) count(t target, earned *review.Finding, unplanted []review.Finding) {
	found, isDefect := earned != nil, t.Verdict != review.Complies
	// A case for the digest wants a verdict on each trap. A long submission wants no comment.
	mustRecord := isDefect || t.Trap != "" && t.Kind == ""
	if mustRecord && !found {
		g.note("missed", t.Verdict, t.Section, cmp.Or(t.Quote, "("+t.Kind+")"))
	}
	if t.Trap != "" {
		g.Traps++
		g.TrapsPassed += one((found || !mustRecord) && !slices.ContainsFunc(unplanted, t.isContradictedBy))
	}
	if !isDefect {
		return
	}
	g.Planted++
	g.Found += one(found)
	if t.Kind != "" {
		g.Kinds.Add(t.Kind, KindTally{1, one(found)})
	}
	if found && earned.Verdict == review.DoesNotComply && (t.Figures || t.Check != nil) {
		g.OnFigures++
		g.Computed += one(earned.Comparison != nil)
	}
}

func (g *Grade) note(mistake string, verdict review.Verdict, section, words string) {
	if section != "" {
		section = ", § " + section
	}
	g.Mistakes = append(g.Mistakes, fmt.Sprintf("%s: %s%s: %s", mistake, verdict.Label(), section, strings.TrimSpace(words)))
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

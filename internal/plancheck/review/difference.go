package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/revision"
)

// SameWordsNotice is to show with an edited passage whose words are as they were.
const SameWordsNotice = "The words are the same. Its image changed, or the heading or header that gives it its meaning."

// A ChangeKind says what a resubmission did to a passage.
type ChangeKind string

// The kinds of change.
const (
	PassageEdited  ChangeKind = "edited"
	PassageAdded   ChangeKind = "added"
	PassageRemoved ChangeKind = "removed"
)

func kindOf(c revision.Change) ChangeKind {
	switch {
	case len(c.Passages) == 0:
		return PassageRemoved
	case len(c.WasPassages) == 0:
		return PassageAdded
	}
	return PassageEdited
}

// A Difference is one of a round's Changes with all that a reader needs.
type Difference struct {
	Kind ChangeKind `json:"kind"`
	revision.Change
	Now      string `json:"now,omitzero"`
	Place    string `json:"place,omitzero"`
	Heading  string `json:"heading,omitzero"`
	Findings []int  `json:"findings,omitempty"` // the numbers of those that quote Now, or quoted Was
}

// Differences returns what changed since the round before, in the order of the report.
func (r *Review) Differences() []Difference {
	list := []Difference{}
	for _, c := range r.Changes {
		d := Difference{Kind: kindOf(c), Change: c, Findings: r.findingsOn(c)}
		var texts []string
		for _, i := range c.Passages {
			texts = append(texts, r.Document.Passages[i].Text)
		}
		if texts != nil {
			first := r.Document.Passages[c.Passages[0]]
			d.Now, d.Place, d.Heading = strings.Join(texts, "\n"), first.Place(), first.Heading
		}
		list = append(list, d)
	}
	return list
}

// ChangeSummary counts the changes in a sentence, such as "3 passages changed: 2 edited, 1 added."
func (r *Review) ChangeSummary() string {
	counts := map[ChangeKind]int{}
	for _, c := range r.Changes {
		counts[kindOf(c)]++
	}
	var kinds []string
	for _, kind := range []ChangeKind{PassageEdited, PassageAdded, PassageRemoved} {
		if counts[kind] > 0 {
			kinds = append(kinds, fmt.Sprint(counts[kind], " ", kind))
		}
	}
	switch len(r.Changes) {
	case 0:
		return "No passage changed."
	case 1:
		return fmt.Sprintf("1 passage was %s.", kindOf(r.Changes[0]))
	}
	return fmt.Sprintf("%d passages changed: %s.", len(r.Changes), strings.Join(kinds, ", "))
}

// findingsOn returns the numbers of the findings that are on a change.
func (r *Review) findingsOn(c revision.Change) []int {
	var numbers []int
	for _, f := range r.Findings {
		if r.IsOn(f, c) {
			numbers = append(numbers, f.Number)
		}
	}
	return numbers
}

// IsOn reports whether a finding quotes a change's new text, or quoted its old.
func (r *Review) IsOn(f Finding, c revision.Change) bool {
	isNow := func(e Evidence) bool {
		return slices.ContainsFunc(e.Passages, func(i int) bool { return slices.Contains(c.Passages, i) })
	}
	return isNow(f.Evidence) || slices.ContainsFunc(f.Also, isNow) || f.FollowUp.quoted(c, r.Round)
}

// quoted reports whether the comment quoted a change's old text in the round before the given one.
func (up *FollowUp) quoted(c revision.Change, round int) bool {
	return up != nil && up.Round == round && slices.ContainsFunc(up.WasAt, func(q Quote) bool {
		return q.Text != "" && strings.Contains(c.Was, q.Text)
	})
}

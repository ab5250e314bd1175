// Package revision finds what changed between two submissions of a report.
//
// Each submission is cut into units that do not depend on its layout. Units that
// say the same of the same thing are paired as unchanged, and the rest are paired
// by resemblance. Where it is in doubt, the package reports a change.
package revision

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// A Diff relates an earlier submission to a later one. It is safe for concurrent use.
type Diff struct {
	// Changes are in the order of the later submission, with each removal near where it stood.
	Changes []Change

	before, after *side
}

// A Change is a passage that was edited, added or removed. It has several passages
// if it runs over a page. Its text may be as it was, if the header or heading that
// gives it its meaning is another, or if its image changed.
type Change struct {
	Was         string `json:"was,omitzero"`           // the earlier text, of which an image may have none
	WasPlace    string `json:"was_place,omitzero"`     // as [report.Passage.Place] gives it
	WasPassages []int  `json:"was_passages,omitempty"` // indexes in the earlier document; empty if added
	Passages    []int  `json:"passages,omitempty"`     // indexes in the later document; empty if removed
}

// Compare returns the changes from before to after. It fails only if ctx ends:
// an image that cannot be drawn counts as changed.
func Compare(ctx context.Context, before, after *report.Document) (*Diff, error) {
	was, now := newSide(before), newSide(after)
	dropMargins(was, now)
	dropMargins(now, was)
	rejoin(was, now)
	rejoin(now, was)
	if err := digestImages(ctx, was, now); err != nil {
		return nil, err
	}
	was.index()
	now.index()
	setContexts(was, now)
	pairUnchanged(was, now)
	if err := pairEdited(ctx, was, now); err != nil {
		return nil, err
	}
	doubtLeads(was, now)
	return &Diff{Changes: changes(was, now), before: was, after: now}, nil
}

// changes lists the units that are not unchanged.
func changes(was, now *side) []Change {
	type placed struct {
		Change
		at int // the index of the later unit that it is, or that it stood before
	}
	var all []placed
	next := 0
	for _, u := range was.units {
		if u.pair != nil {
			next = u.pair.index + 1
		} else {
			all = append(all, placed{newChange(u, nil), next})
		}
	}
	for _, u := range now.units {
		if !u.same {
			all = append(all, placed{newChange(u.pair, u), u.index})
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Compare(a.at, b.at) })
	var list []Change
	for _, p := range all {
		list = append(list, p.Change)
	}
	return list
}

func newChange(was, now *unit) Change {
	var c Change
	if was != nil {
		c.Was, c.WasPlace, c.WasPassages = strings.Clone(was.source()), was.first().Place(), was.passages()
	}
	if now != nil {
		c.Passages = now.passages()
	}
	return c
}

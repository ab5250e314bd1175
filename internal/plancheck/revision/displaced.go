package revision

import (
	"slices"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// displaced returns the later units that moved into the place of one much like them,
// as when "The stair is steel" and "The stair is wood" change headings.
func displaced(was, now *side) []*unit {
	section := func(u *unit) string { return u.section }
	wasSections, nowSections := groupBy(was.units, section), groupBy(now.units, section)
	// Any section that only one side has may be any other such, renamed.
	place := func(u *unit) string {
		if wasSections[u.section] == nil || nowSections[u.section] == nil {
			return "\n"
		}
		return u.section
	}
	gone := filter(was.units, func(u *unit) bool { return u.pair == nil || u.pair.section != u.section })
	left := groupBy(gone, place)
	indexes := map[string]wordIndex{}
	for at, units := range left {
		indexes[at] = newWordIndex(units)
	}
	return filter(now.units, func(u *unit) bool {
		if u.pair == nil || u.kind() == report.Heading {
			return false
		}
		if u.section == u.pair.section {
			rival := exchangedWith(u, was, now)
			return rival != nil && isRival(u, rival)
		}
		units := left[place(u)]
		rivals := append(indexes[place(u)].sharingWords(u), units[:min(len(units), maxCandidates)]...)
		return slices.ContainsFunc(rivals, func(rival *unit) bool { return rival.section != u.pair.section && isRival(u, rival) })
	})
}

// exchangedWith returns the earlier unit that has changed places with a later one, if any.
// Neighbours, and rows of one table, are only put in another order.
func exchangedWith(u *unit, was, now *side) *unit {
	above, wasAbove := now.at(u.index-1), was.at(u.pair.index-1)
	if above == nil || above.pair == nil || wasAbove == nil || wasAbove.pair == nil {
		return nil
	}
	rival := was.at(above.pair.index + 1)
	if rival == nil || rival == u.pair || rival.pair == nil || rival.pair.index != wasAbove.pair.index+1 {
		return nil
	}
	if u.kind() == report.Row && rival.first().Table == u.pair.first().Table {
		return nil
	}
	return rival
}

// isRival reports whether two units may be statements of one thing.
func isRival(a, b *unit) bool {
	if a.name() != "" && b.name() != "" && a.name() != b.name() {
		return false
	}
	return a.kind() == b.kind() && likeness(a, b) >= 0.5
}

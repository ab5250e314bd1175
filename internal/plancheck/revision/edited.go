package revision

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// leastScore is that of an edit. Below it, one unit was removed and another added.
const leastScore = 0.5

// pairEdited pairs each changed unit with the earlier one that it most resembles.
// It weighs a bounded number for each: those that share its rarest words, that
// stood in its place, or that were of its family in its section.
func pairEdited(ctx context.Context, was, now *side) error {
	type match struct {
		was, now *unit
		score    float64
	}
	var matches []match
	earlier := filter(was.units, unpaired)
	index := newWordIndex(earlier)
	kin := groupBy(earlier, (*unit).kinship)
	shift := 0 // from a later index to an earlier, at the last unchanged unit
	for _, u := range now.units {
		if u.same {
			shift = u.pair.index - u.index
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		place := u.index + shift
		candidates := append(index.sharingWords(u), was.at(place), was.at(place-1), was.at(place+1))
		if queue := kin[u.kinship()]; len(queue) > 0 {
			candidates, kin[u.kinship()] = append(candidates, queue[0]), queue[1:]
		}
		for _, c := range candidates {
			if c == nil || c.same {
				continue
			}
			if s := score(c, u, c.index == place); s >= leastScore {
				matches = append(matches, match{c, u, s})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	for _, m := range matches {
		if m.was.pair == nil && m.now.pair == nil {
			m.was.pair, m.now.pair = m.now, m.was
		}
	}
	return nil
}

func (u *unit) kinship() [2]string { return [2]string{u.family, u.section} }

// score says how likely it is that one unit was edited into the other.
func score(was, now *unit, inPlace bool) float64 {
	if was.isImage() != now.isImage() {
		return 0
	}
	if was.key() == now.key() && sameLabel(was, now) {
		return leastScore // Its place is what changed, so what stood in that place says more.
	}
	s := likeness(was, now)
	if was.kind() == report.Row && now.kind() == report.Row && was.firstCell() == now.firstCell() {
		s += 0.6
	}
	if was.kinship() == now.kinship() {
		s += 0.6
	}
	if was.section == now.section {
		s += 0.15
	}
	if inPlace && was.kind() == now.kind() {
		s += 0.15
	}
	return s
}

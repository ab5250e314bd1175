package revision

import (
	"cmp"
	"context"
	"hash/fnv"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon/tenon/internal/plancheck/report"
)

const (
	leastScore    = 0.5 // of an edit; below it, one unit was removed and another added
	maxCandidates = 16  // earlier units that are found by a later one's words
)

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
	withWord := map[uint32][]*unit{}
	for _, u := range earlier {
		for _, word := range u.words() {
			withWord[word] = append(withWord[word], u)
		}
	}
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
		candidates := append(sharingWords(u, withWord), was.at(place), was.at(place-1), was.at(place+1))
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

// sharingWords returns the units that have u's rarest words.
func sharingWords(u *unit, withWord map[uint32][]*unit) []*unit {
	words := slices.Clone(u.words())
	slices.SortStableFunc(words, func(a, b uint32) int { return cmp.Compare(len(withWord[a]), len(withWord[b])) })
	var found []*unit
	for _, word := range words {
		if len(withWord[word]) > maxCandidates {
			break
		}
		for _, c := range withWord[word] {
			if len(found) < maxCandidates && !slices.Contains(found, c) {
				found = append(found, c)
			}
		}
	}
	return found
}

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

// likeness returns the share of their words that two units have in common, from 0 to 1.
func likeness(a, b *unit) float64 {
	x, y := a.words(), b.words()
	total, shared := len(x)+len(y), 0
	if total == 0 {
		return 1
	}
	for len(x) > 0 && len(y) > 0 {
		switch {
		case x[0] < y[0]:
			x = x[1:]
		case x[0] > y[0]:
			y = y[1:]
		default:
			x, y, shared = x[1:], y[1:], shared+2
		}
	}
	return float64(shared) / float64(total)
}

// words returns the hashes of a unit's distinct words, sorted.
func (u *unit) words() []uint32 {
	if u.hashes == nil {
		divides := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
		for word := range strings.FieldsFuncSeq(strings.ToLower(u.text), divides) {
			h := fnv.New32a()
			h.Write([]byte(word))
			u.hashes = append(u.hashes, h.Sum32())
		}
		slices.Sort(u.hashes)
		u.hashes = slices.Compact(u.hashes)
	}
	return u.hashes
}

package revision

import (
	"cmp"
	"hash/fnv"
	"slices"
	"strings"
	"unicode"
)

// maxCandidates bounds the units that a search by words finds, so that the time stays near linear.
const maxCandidates = 16

// A wordIndex holds the units that have each word.
type wordIndex map[uint32][]*unit

func newWordIndex(units []*unit) wordIndex {
	x := wordIndex{}
	for _, u := range units {
		for _, word := range u.words() {
			x[word] = append(x[word], u)
		}
	}
	return x
}

// sharingWords returns the units that have u's rarest words.
func (x wordIndex) sharingWords(u *unit) []*unit {
	words := slices.Clone(u.words())
	slices.SortStableFunc(words, func(a, b uint32) int { return cmp.Compare(len(x[a]), len(x[b])) })
	var found []*unit
	for _, word := range words {
		if len(x[word]) > maxCandidates {
			break
		}
		for _, c := range x[word] {
			if len(found) < maxCandidates && !slices.Contains(found, c) {
				found = append(found, c)
			}
		}
	}
	return found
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

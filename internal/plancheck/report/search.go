package report

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"sort"
	"strings"
)

const maxSearchWords = 12

// littleWord matches words such as "of" and "de", which would find most passages.
var littleWord = regexp.MustCompile(`^\p{Ll}{1,2}$`)

// A Found is what [Document.Search] finds.
type Found struct {
	Passages []Passage // the best first
	Total    int       // of the passages that have any of the words
	Absent   []string  // the words that no passage has
}

// Search returns up to limit passages that have a query's words. A rare word counts for
// more. A word also matches those that start with it, for less, so that D1 comes before D12.
func (d *Document) Search(query string, limit int) (found Found) {
	words := strings.Fields(query)
	if telling := slices.DeleteFunc(slices.Clone(words), littleWord.MatchString); len(telling) > 0 {
		words = telling
	}
	scores := map[int]float64{}
	for _, word := range words[:min(len(words), maxSearchWords)] {
		holders := d.holders(word)
		if len(holders) == 0 {
			found.Absent = append(found.Absent, word)
		}
		for i, fit := range holders {
			scores[i] += fit * math.Log(1+float64(len(d.Passages))/float64(len(holders)))
		}
	}
	best := slices.SortedFunc(maps.Keys(scores), func(a, b int) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b)
	})
	for _, i := range best[:min(len(best), limit)] {
		found.Passages = append(found.Passages, d.Passages[i])
	}
	found.Total = len(best)
	return found
}

// holders returns, by index, how well each passage fits a word: 1 if it has the word or
// its singular, and less if one of its words only starts so.
func (d *Document) holders(word string) map[int]float64 {
	const prefixFit = 0.5
	x, whole := d.body(), newIndex(strings.Trim(word, `"'.,;:?!()`)).folded
	stem := whole
	if len(whole) > 3 {
		stem = bytes.TrimSuffix(whole, []byte("s"))
	}
	standsAt := func(at int, word []byte) bool {
		if !bytes.HasPrefix(x.folded[at:], word) {
			return false
		}
		_, _, isWhole := x.span(at, at+len(word))
		return isWhole
	}
	fits := map[int]float64{}
	for at := 0; len(stem) > 0; at++ {
		skip := bytes.Index(x.folded[at:], stem)
		if skip < 0 {
			break
		}
		at += skip
		offset := int(x.offsets[at])
		i := sort.Search(len(d.Passages), func(i int) bool { return d.Passages[i].End() > offset })
		switch {
		case fits[i] == 1 || x.cuts(offset):
		case standsAt(at, stem) || standsAt(at, whole):
			fits[i] = 1
		default:
			fits[i] = prefixFit
		}
	}
	return fits
}

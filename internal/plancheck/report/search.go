package report

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"
	"strings"
)

const maxSearchWords = 12

// A Found is what [Document.Search] finds.
type Found struct {
	Passages []Passage // the best first
	Total    int       // of the passages that have any of the words
	Absent   []string  // the words that no passage has
}

// Search returns up to limit passages that have a query's words. A rare word counts for
// more, and a word also matches those that start with it.
func (d *Document) Search(query string, limit int) (found Found) {
	words := strings.Fields(query)
	scores := map[int]float64{}
	for _, word := range words[:min(len(words), maxSearchWords)] {
		holders := d.holders(word)
		if holders == nil {
			found.Absent = append(found.Absent, word)
		}
		for _, i := range holders {
			scores[i] += math.Log(1 + float64(len(d.Passages))/float64(len(holders)))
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

// holders returns the indexes of the passages in which a word, or its singular, starts a word.
func (d *Document) holders(word string) []int {
	x, want := d.body(), newIndex(strings.Trim(word, `"'.,;:?!()`)).folded
	if len(want) > 3 {
		want = bytes.TrimSuffix(want, []byte("s"))
	}
	var indexes []int
	for at := 0; len(want) > 0; at++ {
		skip := bytes.Index(x.folded[at:], want)
		if skip < 0 {
			break
		}
		at += skip
		offset := int(x.offsets[at])
		if !x.cuts(offset) {
			indexes = append(indexes, sort.Search(len(d.Passages), func(i int) bool { return d.Passages[i].End() > offset }))
		}
	}
	return slices.Compact(indexes)
}

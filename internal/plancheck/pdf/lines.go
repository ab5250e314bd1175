package pdf

import (
	"slices"
	"strings"
)

// A line is the runs on one baseline, from the left.
type line []*run

func (l line) bounds() box { return bounds(l) }

// main returns the run that has most of the line's text.
func (l line) main() *run { return slices.MaxFunc(l, func(a, b *run) int { return a.chars - b.chars }) }

func (l line) isBold() bool { return all(l, func(r *run) bool { return r.bold }) }

func (l line) text() string {
	texts := make([]string, len(l))
	for i, r := range l {
		texts[i] = r.text()
	}
	return strings.Join(texts, " ")
}

// splitLines groups runs by baseline, from the top of the page.
func splitLines(runs []*run) []line {
	level := func(sofar []*run, r *run) bool { return r.baseline-sofar[0].baseline < 0.45*min(sofar[0].size, r.size) }
	var lines []line
	for _, l := range chunks(sortedBy(runs, func(r *run) float32 { return r.baseline }), level) {
		lines = append(lines, sortedBy(l, func(r *run) float32 { return r.left }))
	}
	return lines
}

func (l line) words() []word {
	var words []word
	for _, r := range l {
		words = append(words, r.words...)
	}
	return words
}

// gapsOf returns the spaces between the runs of a line.
func gapsOf(row line) []box {
	gaps := make([]box, len(row)-1)
	for i := range gaps {
		gaps[i] = box{row[i].right, row[i].top, row[i+1].left, row[i].bottom}
	}
	return gaps
}

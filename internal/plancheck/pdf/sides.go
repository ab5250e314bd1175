package pdf

import (
	"slices"
	"strings"
)

// A side is what lies on one side of a gutter.
type side struct {
	runs   []*run
	solids int
}

func sides(items []item, x float32) (left, right side) {
	for _, it := range items {
		s := &right
		if it.left < x {
			s = &left
		}
		if it.run != nil {
			s.runs = append(s.runs, it.run)
		} else if it.solid != nil {
			s.solids++
		}
	}
	return left, right
}

func (s side) isEmpty() bool { return len(s.runs) == 0 && s.solids == 0 }

func (s side) prose() int { return count(s.runs, (*run).isProse) }

// isFilled reports whether the side holds what a column does: prose, a table or a figure.
func (s side) isFilled() bool { return s.solids > 0 || s.prose() > 0 }

// ems returns the width of the side's text, in multiples of its size.
func (s side) ems() float32 { return bounds(s.runs).width() / line(s.runs).main().size }

// areColumns tells two columns of a page from two columns of a table. It asks
// for more if there are other signs of a table.
func areColumns(left, right side, inTable bool) bool {
	if left.solids+right.solids > 0 && left.isFilled() && right.isFilled() {
		return true
	}
	if len(left.runs) == 0 || len(right.runs) == 0 {
		return !inTable && !all(slices.Concat(left.runs, right.runs), (*run).isMarker)
	}
	leftLines, rightLines := splitLines(left.runs), splitLines(right.runs)
	shorter, taller := min(len(leftLines), len(rightLines)), max(len(leftLines), len(rightLines))
	if switches(left, right) > max(2, shorter/4) || left.ems() < 8 {
		return false
	}
	least, most := min(left.prose(), right.prose()), max(left.prose(), right.prose())
	const tall = 8 // lines, more than a cell usually has
	isShort := 4*right.prose() < len(rightLines) && len(rightLines) < 3*tall
	hangsLow := bounds(right.runs).top > bounds(left.runs).top+3*right.runs[0].size
	switch {
	case isShort && hangsLow, isShort && arePaired(leftLines, rightLines) && !left.runsOn():
		return false // values or references beside the text, drawn after it
	case inTable:
		hasCells := slices.ContainsFunc(slices.Concat(leftLines, rightLines), line.hasCells)
		bothProse := least >= 3 && !hasCells && left.ems() > 14
		return bothProse || most >= tall && least > 0
	case least > 0 && most >= 2 || left.prose() >= tall:
		return true
	}
	// An index or a list of contents has short entries. A table that is drawn
	// column by column has figures.
	figures := count(rightLines, func(l line) bool { return l[0].isFigure() })
	return taller >= tall && right.ems() >= 6 && 2*figures < len(rightLines)
}

// switches returns how often drawing goes from one side to the other.
func switches(left, right side) int {
	edge, n := bounds(right.runs).left, 0
	runs := sortedBy(slices.Concat(left.runs, right.runs), orderOf)
	for i, r := range runs[1:] {
		if (r.left < edge) != (runs[i].left < edge) {
			n++
		}
	}
	return n
}

// bothRunOn finds the columns of a page that is drawn line by line, right across.
// Only sentences that run on show those to be prose.
func bothRunOn(left, right side) bool {
	if left.prose() < 3 || right.prose() < 2 {
		return false
	}
	byLine := 2*switches(left, right) >= 3*min(len(splitLines(left.runs)), len(splitLines(right.runs)))
	return byLine && left.runsOn() && right.runsOn()
}

// runsOn reports whether the side is one column, in which many lines stop in mid-sentence.
func (s side) runsOn() bool {
	lines, right, n := splitLines(s.runs), bounds(s.runs).right, 0
	for i, l := range lines[1:] {
		above := last(lines[i])
		if above.isProse() && right-above.right < above.width()/3 && l[0].startsLower() {
			n++
		}
	}
	return n >= 2 && 3*n >= len(lines) && 4*count(lines, line.hasCells) < len(lines)
}

// areTextAndNotes reports whether one side is a wide column of prose, and the
// other a narrow one with headings or remarks that stand beside it.
func areTextAndNotes(left, right side) bool {
	if len(left.runs) == 0 || len(right.runs) == 0 {
		return false
	}
	text, notes := left, right
	if bounds(right.runs).width() > bounds(left.runs).width() {
		text, notes = right, left
	}
	if 2*bounds(notes.runs).width() > bounds(text.runs).width() || text.prose() < 4 || notes.solids > 0 {
		return false
	}
	body, note := line(text.runs).main(), line(notes.runs).main()
	distinct := abs(body.size-note.size) > 0.4 || body.bold != note.bold
	worded := count(notes.runs, func(r *run) bool { return !r.isMarker() && !r.isFigure() })
	areNotes := 2*worded > len(notes.runs) && !slices.ContainsFunc(splitLines(notes.runs), line.hasCells)
	return distinct && areNotes && text.runsOn()
}

// arePaired reports whether nearly every line on the right is level with one on the left.
func arePaired(left, right []line) bool {
	paired := count(right, func(r line) bool {
		return slices.ContainsFunc(left, func(l line) bool { return abs(l[0].baseline-r[0].baseline) < 0.3*r[0].size })
	})
	return len(right) > 1 && 5*paired >= 4*len(right)
}

// areParallel reports whether both sides are prose whose paragraphs have the same numbers,
// as a code's 7.3 and its commentary's R7.3 have. They are drawn like the rows of a table.
func areParallel(left, right side) bool {
	if left.prose() < 3 || right.prose() < 3 {
		return false
	}
	isNumbered := func(l line) bool {
		first := l[0].words[0].text
		return strings.Contains(strings.TrimSuffix(first, "."), ".") && number.MatchString(first) && last(l).isProse()
	}
	comments := filter(splitLines(right.runs), isNumbered)
	return slices.ContainsFunc(filter(splitLines(left.runs), isNumbered), func(l line) bool {
		return slices.ContainsFunc(comments, func(c line) bool { return strings.HasSuffix(c[0].words[0].text, l[0].words[0].text) })
	})
}

package pdf

import (
	"slices"
	"strings"
)

const maxHeaderRows = 5

// findHeader counts the rows that name the columns.
func (t *tableReader) findHeader() {
	if len(t.rows) < 2 {
		return
	}
	first := t.rows[0]
	isEquation := func(c *cell) bool { return strings.Contains(line(c.runs).text(), "=") }
	hasValues := hasFigures(first) || slices.ContainsFunc(cellsOf(first), isEquation)
	if hasValues && !t.isFirstRowSetOff() {
		return
	}
	t.header = 1
	for t.header < min(maxHeaderRows, len(t.rows)-1) && t.headerGoesOn() {
		t.header++
	}
}

// isFirstRowSetOff reports whether the first row is unlike the next: in its type, in having
// a line under it, or in naming a first column of figures.
func (t *tableReader) isFirstRowSetOff() bool {
	first, second := t.rows[0], t.rows[1]
	if startsBold(first) {
		return true
	}
	if len(t.rows) > 2 && len(t.ends[0].rules) > 0 && len(t.ends[1].rules) == 0 {
		return true
	}
	isFigure := func(c *cell) bool { return c != nil && c.isFigure() }
	return second[0] != nil && (first[0] == nil || !isFigure(first[0]) && isFigure(second[0]))
}

func startsBold(row []*cell) bool {
	return all(cellsOf(row), func(c *cell) bool { return c.runs[0].words[0].bold })
}

func hasFigures(row []*cell) bool { return slices.ContainsFunc(cellsOf(row), (*cell).isFigure) }

// headerGoesOn reports whether the row after the header so far is part of it too.
func (t *tableReader) headerGoesOn() bool {
	row, end := t.rows[t.header], t.ends[t.header-1]
	if len(cellsOf(row)) == 1 && row[0] != nil {
		return false // a heading within the body
	}
	partlyRuled := len(end.rules) > 0 && !end.covers(t.left(0), t.right(0))
	if hasFigures(row) && row[0] != nil && !partlyRuled {
		return false
	}
	boldBody := startsBold(last(t.rows)) && startsBold(t.rows[len(t.rows)/2])
	if startsBold(row) && !boldBody {
		return true
	}
	// Otherwise it must name a column that no row above has named by itself.
	for i, c := range row {
		named := slices.ContainsFunc(t.column(0, t.header, i), func(c *cell) bool { return c != nil && c.first == c.last })
		if i == 0 || c == nil || named {
			continue
		}
		above := t.rows[t.header-1][i]
		if above == nil || above.last-above.first > c.last-c.first {
			return true
		}
	}
	return false
}

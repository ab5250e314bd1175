package pdf

import (
	"slices"
	"unicode"
)

// tableRowHeight returns how many of the first rows make one row of a table.
// The sign of a cell that wraps is that drawing goes down it and then back up
// to the next cell.
func tableRowHeight(rows [][]*run) int {
	const tallest = 30
	group := slices.Clone(rows[0])
	n := 1
	for ; n < len(rows) && n < tallest; n++ {
		next := rows[n]
		if next[0].baseline-rows[n-1][0].baseline > leading*next[0].size {
			break
		}
		last := slices.MaxFunc(group, byOrder)
		adjoins := func(r *run) bool {
			return r.order < last.order && slices.ContainsFunc(group, func(g *run) bool { return g.order == r.order-1 || g.order == r.order+1 })
		}
		wraps := len(next) == 1 && next[0].order == last.order+1 && next[0].overlap(last.box) > 0 && inLastCell(group, next[0])
		if !wraps && !slices.ContainsFunc(next, adjoins) && !startsAbove(group, next) {
			break
		}
		group = append(group, next...)
	}
	if n == tallest || drawnByColumn(rows[:n]) {
		return 1
	}
	return n
}

// startsAbove reports whether next belongs to the same table row as group, whose
// first cell is the taller one and is centred vertically.
func startsAbove(group, next []*run) bool {
	last := slices.MaxFunc(group, byOrder)
	return next[0].baseline-last.baseline < 0.8*last.size && next[0].order-last.order <= 2
}

// inLastCell reports whether r is clear of the first cell of a row of several.
func inLastCell(row []*run, r *run) bool {
	cells := splitCells(slices.SortedFunc(slices.Values(row), byOrder))
	return len(cells) > 1 && r.left > bounds(cells[len(cells)-2]).right
}

// drawnByColumn reports whether rows are a table drawn one column after another,
// which would pass for one row of tall cells. Its rows are full and hold figures.
func drawnByColumn(rows [][]*run) bool {
	isFigure := func(r *run) bool { return len(r.words) <= 3 && unicode.IsDigit(rune(r.words[0].text[0])) }
	full := 0
	for _, row := range rows {
		if len(row) > 1 && len(row) == len(rows[0]) && slices.ContainsFunc(row[1:], isFigure) {
			full++
		}
	}
	return full >= 2 && full >= len(rows)-1
}

// splitCells groups the runs of a line. A run joins the cell before if it is
// under it or close beside it, or if that cell is only a paragraph's number.
func splitCells(runs []*run) [][]*run {
	cells := [][]*run{{runs[0]}}
	area := runs[0].box
	for i, r := range runs[1:] {
		numbered := i == 0 && len(runs[0].words) == 1 && marker.MatchString(runs[0].words[0].text) &&
			r.left-runs[0].left < 6*r.size && len(runs) == 2
		if numbered || area.overlap(r.box) > -cellGap*r.size*0.6 {
			cells[len(cells)-1] = append(cells[len(cells)-1], r)
			area = area.union(r.box)
		} else {
			cells, area = append(cells, []*run{r}), r.box
		}
	}
	return cells
}

// splitTightRows mends rows whose cells stand too close to be told apart, as a
// header's often do: it is the header that sets the width of a column of figures.
func splitTightRows(lines []line) {
	for i := len(lines) - 2; i >= 0; i-- {
		lines[i].splitLike(lines[i+1])
	}
	for i := 1; i < len(lines); i++ {
		lines[i].splitLike(lines[i-1])
	}
}

// splitLike cuts l at its wider spaces, if that gives it the very columns of row.
func (l *line) splitLike(row line) {
	if len(l.cells) >= len(row.cells) || abs(l.cells[0][0].baseline-row.cells[0][0].baseline) > 3*row.cells[0][0].size {
		return
	}
	var cells [][]*run
	for _, cell := range l.cells {
		if len(cell) > 1 {
			cells = append(cells, cell)
			continue
		}
		r := cell[0]
		for i, w := range r.words {
			if i == 0 || w.left-r.words[i-1].right > tightGap*r.size {
				cells = append(cells, []*run{{box: w.box, style: r.style, order: r.order}})
			}
			piece := cells[len(cells)-1][0]
			piece.box, piece.words, piece.chars = piece.union(w.box), append(piece.words, w), piece.chars+len(w.text)
		}
	}
	if slices.EqualFunc(cells, row.cells, func(a, b []*run) bool { return bounds(a).overlap(bounds(b)) > 0 }) {
		l.cells = cells
	}
}

// padTables gives each row of a table its empty cells, so that a figure stays
// under its header. The header and the full rows show where the columns are.
func padTables(lines []line) {
	for len(lines) > 0 {
		n := slices.IndexFunc(lines, func(l line) bool { return len(l.cells) == 1 })
		if n < 0 {
			n = len(lines)
		}
		if n > 1 {
			columns := tableColumns(lines[:n])
			for i := range lines[:n] {
				lines[i].cells = padded(lines[i].cells, columns)
			}
		}
		lines = lines[max(n, 1):]
	}
}

func tableColumns(table []line) []box {
	var columns []box
	for i, row := range table {
		if i < 2 && len(row.cells) > len(columns) {
			columns = columns[:0]
			for _, cell := range row.cells {
				columns = append(columns, bounds(cell))
			}
		} else if len(row.cells) == len(columns) {
			for i, cell := range row.cells {
				columns[i] = columns[i].union(bounds(cell))
			}
		}
	}
	return columns
}

// padded returns cells unchanged unless each falls in exactly one column.
func padded(cells [][]*run, columns []box) [][]*run {
	all, last := make([][]*run, len(columns)), -1
	for _, cell := range cells {
		area := bounds(cell)
		under := func(column box) bool { return column.overlap(area) > 0 }
		i := slices.IndexFunc(columns, under)
		if i <= last || slices.ContainsFunc(columns[i+1:], under) {
			return cells
		}
		all[i], last = cell, i
	}
	return all
}

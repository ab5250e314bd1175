package pdf

import (
	"math"
	"slices"
)

// findSpans extends each cell over the empty places that belong to it.
func (t *tableReader) findSpans() {
	for i, row := range t.rows {
		for _, c := range cellsOf(row) {
			switch {
			case t.spanByRules(row, c):
			case i < t.header-1:
				t.spanOverHeaders(i, c)
			default:
				t.spanByCentre(i, c)
			}
		}
	}
	t.spanCentredLabels()
	for column := range len(t.borders) + 1 {
		from := 0
		for i := range t.rows {
			if i+1 == len(t.rows) || !t.isOpenBelow(i, column) {
				t.spanDown(from, i+1, column)
				from = i + 1
			}
		}
	}
	t.spanGroupLabels()
}

func (t *tableReader) widen(row []*cell, c *cell, first, end int) {
	c.first, c.last = first, end
	for i := first; i <= end; i++ {
		row[i] = c
	}
}

// room returns the columns that a cell could span without meeting another.
func room(row []*cell, c *cell) (first, end int) {
	first, end = c.first, c.last
	for first > 0 && row[first-1] == nil {
		first--
	}
	for end+1 < len(row) && row[end+1] == nil {
		end++
	}
	return first, end
}

// spanByRules widens a cell to the lines at its sides, and reports whether it has a line on both.
func (t *tableReader) spanByRules(row []*cell, c *cell) bool {
	level := filter(t.down, func(r box) bool { return r.top < c.middle() && c.middle() < r.bottom })
	if len(level) == 0 {
		return false
	}
	isDrawn := func(rules []box, border int) bool {
		isSide := border < 0 || border == len(t.borders)
		return isSide || slices.ContainsFunc(rules, func(r box) bool { return abs(r.left-t.borders[border]) <= t.em/2 })
	}
	isOmitted := func(border int) bool { return isDrawn(t.down, border) && !isDrawn(level, border) }
	from, to := room(row, c)
	first, end := c.first, c.last
	for first > from && isOmitted(first-1) {
		first--
	}
	for end < to && isOmitted(end) {
		end++
	}
	t.widen(row, c, first, end)
	return isDrawn(level, first-1) && isDrawn(level, end)
}

// spanOverHeaders widens a header to the headers under it, going by the line that
// is drawn under it, or else by where it is centred.
func (t *tableReader) spanOverHeaders(i int, c *cell) {
	row, below := t.rows[i], t.rows[i+1]
	from, to := room(row, c)
	if c.first > 0 {
		from = max(from, 1) // the first column names the rows
	}
	if below[c.first] == nil && below[c.last] == nil || c.last == 0 {
		return
	}
	for _, rule := range t.ends[i].rules {
		under := filter(cellsOf(below), func(b *cell) bool { return rule.left < b.centre() && b.centre() < rule.right })
		alone := count(cellsOf(row), func(o *cell) bool { return o.overlap(rule) > 0 }) == 1
		fits := len(under) > 0 && under[0].first >= from && last(under).last <= to
		if rule.overlap(c.box) > 0 && alone && fits {
			t.widen(row, c, min(c.first, under[0].first), max(c.last, last(under).last))
			return
		}
	}
	first, end, best := c.first, c.last, float32(math.MaxFloat32)
	for a := c.first; a >= from && below[a] != nil; a-- {
		for b := c.last; b <= to && below[b] != nil; b++ {
			// Of two ranges that it is centred over, the wider one wins.
			off := abs(below[a].union(below[b].box).centre() - c.centre())
			off = min(off, abs((t.left(a)+t.right(b))/2-c.centre())) - 0.3*t.em*float32(b-a)
			if off < best {
				first, end, best = a, b, off
			}
		}
	}
	// A header that is set flush left spans the columns up to the next.
	flush := below[c.first] != nil && abs(below[c.first].left-c.left) < 1 && !wrapsInto(last(c.runs), below[c.first].runs[0])
	if flush && abs(below[c.first].right-c.right) > 1 {
		first, end = c.first, to
	}
	t.widen(row, c, first, end)
}

// spanByCentre widens words that stand in no one column to the empty ones that they are centred in.
func (t *tableReader) spanByCentre(i int, c *cell) {
	isRuled := slices.ContainsFunc(t.down, func(r box) bool { return r.level(c.box) > 0 })
	if c.first == 0 || isRuled {
		return
	}
	first, end := room(t.rows[i], c)
	first = max(first, 1)
	if i > 0 && len(t.ends[i-1].rules) > 0 {
		above := t.ends[i-1]
		for first < c.first && !above.covers(t.left(first), t.right(first)) {
			first++
		}
	}
	isLoose := c.last > c.first || i < t.header && len(cellsOf(t.rows[i])) == 1
	isCentred := abs((t.left(first)+t.right(end))/2-c.centre()) < 1.5*t.em
	if isLoose && isCentred {
		t.widen(t.rows[i], c, first, end)
	}
}

// isOpenBelow reports whether nothing closes a column under row i, so that a cell may go on down.
func (t *tableReader) isOpenBelow(i, column int) bool {
	end := t.ends[i]
	if i == t.header-1 {
		return false
	}
	if len(end.rules) > 0 {
		ruledRows := count(t.ends, func(e rowEnd) bool { return len(e.rules) > 0 })
		isRuled := ruledRows > 2 || len(t.down) > 0
		return (i < t.header || isRuled) && !end.covers(t.left(column), t.right(column))
	}
	if i < t.header {
		return true
	}
	// With no lines to go by, only the labels at the start of a group of rows span it.
	from, to := i, i+1
	for from > t.header && len(t.ends[from-1].rules) == 0 {
		from--
	}
	for to+1 < len(t.rows) && len(t.ends[to].rules) == 0 {
		to++
	}
	for k := range column + 1 {
		if len(cellsOf(t.column(from, to+1, k))) != 1 {
			return false
		}
	}
	return from > t.header || to+1 < len(t.rows)
}

// spanDown gives the empty places of a column in rows[from:to] to the cell among them.
func (t *tableReader) spanDown(from, to, column int) {
	rows := t.rows[from:to]
	cells := cellsOf(t.column(from, to, column))
	if len(rows) < 2 || len(cells) == 0 || (cells[0].first+cells[0].last)/2 != column {
		return
	}
	c := cells[0]
	for i, next := range cells[1:] {
		oneText := isDrawnNext(cells[i], next) && !areStacked(cells[i], next) || wrapsInto(last(cells[i].runs), next.runs[0])
		if next.first != c.first || next.last != c.last || !oneText {
			return
		}
	}
	for _, row := range rows {
		if !all(cellsOf(row[c.first:c.last+1]), func(o *cell) bool { return slices.Contains(cells, o) }) {
			return
		}
	}
	for _, next := range cells[1:] {
		c.add(next)
	}
	for _, row := range rows {
		t.widen(row, c, c.first, c.last)
	}
}

// column returns what is in one column of rows[from:to].
func (t *table) column(from, to, column int) []*cell {
	cells := make([]*cell, to-from)
	for i, row := range t.rows[from:to] {
		cells[i] = row[column]
	}
	return cells
}

// spanCentredLabels gives each label in the first column the rows that it is centred
// beside, if the first row has none, so that labels cannot be set at the top of their rows.
func (t *tableReader) spanCentredLabels() {
	body := t.rows[t.header:]
	if len(t.borders) == 0 || len(body) < 2 {
		return
	}
	beside := func(row []*cell) []*cell { return filter(cellsOf(row), func(c *cell) bool { return c.first > 0 }) }
	if !all(body, func(row []*cell) bool { return len(beside(row)) > 0 }) {
		return
	}
	first := body[0][0]
	if first != nil && first.top < bounds(beside(body[0])).middle() {
		return
	}
	labels := make([]*cell, len(body))
	from := 0
	for i, row := range body {
		c := row[0]
		if c == nil || i < from {
			continue
		}
		end := -1
		for j := i; j < len(body) && (j == i || body[j][0] == nil); j++ {
			rows := bounds(beside(body[from])).union(bounds(beside(body[j])))
			if abs(rows.middle()-c.middle()) < 0.4*t.em {
				end = j
			}
		}
		if end < 0 || c.last > 0 {
			return
		}
		for ; from <= end; from++ {
			labels[from] = c
		}
	}
	for i, c := range labels[:from] {
		body[i][0] = c
	}
}

// spanGroupLabels gives each label in the first column the rows under it that have none. One
// such row may only lack its label, so it takes several groups, with nothing else missing there.
func (t *tableReader) spanGroupLabels() {
	if len(t.borders) < 2 || len(t.down) > 0 {
		return
	}
	unlabelled := func(row []*cell) bool { return row[0] == nil && row[1] != nil && !row[1].isFigure() }
	groups := chunks(t.rows[t.header:], func(_ [][]*cell, row []*cell) bool { return unlabelled(row) })
	groups = filter(groups, func(rows [][]*cell) bool {
		label := rows[0][0]
		return len(rows) > 1 && label != nil && label.last == 0
	})
	if len(groups) < 2 {
		return
	}
	for _, rows := range groups {
		for _, row := range rows {
			row[0] = rows[0][0]
		}
	}
}

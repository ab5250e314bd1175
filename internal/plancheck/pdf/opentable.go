package pdf

import "slices"

// nextTable returns the range of lines that the first table takes up. If there is
// none, both ends are len(lines).
func (l *layout) nextTable(lines []line, solids []*block) (from, to int) {
	from = slices.IndexFunc(lines, line.hasCells)
	if from < 0 {
		return len(lines), len(lines)
	}
	t := openTable{layout: l, rows: []line{lines[from]}}
	to = from + 1
	for i := to; i < len(lines); i++ {
		gap := box{lines[i][0].left, lines[i-1].bounds().bottom, last(lines[i]).right, lines[i].bounds().top}
		interrupted := slices.ContainsFunc(solids, func(b *block) bool { return gap.top < b.middle() && b.middle() < gap.bottom })
		if interrupted || !t.admits(lines[i-1], lines[i]) {
			break
		}
		if t.isRow(lines[i]) {
			t.rows, to = append(t.rows, lines[i]), i+1
		} else if to == i && t.wraps(lines[i-1], lines[i]) {
			to = i + 1
		} else if i-to >= 12 {
			break
		}
	}
	for from > 0 && t.isHeadedBy(lines[from-1], lines[from]) {
		from--
	}
	return from, to
}

// An openTable is a table that is being followed down a column, line by line.
type openTable struct {
	*layout
	rows []line // the lines so far that have several cells
}

// recent returns the rows that a new line is compared with.
func (t *openTable) recent() []line {
	const most = 8
	if len(t.rows) <= most {
		return t.rows
	}
	return slices.Concat(t.rows[:2], t.rows[len(t.rows)-most+2:])
}

// covers reports whether some run of row lies right over the first gap of every recent row.
func (t *openTable) covers(row line) bool {
	return all(t.recent(), func(above line) bool {
		gap := gapsOf(above)[0]
		return slices.ContainsFunc(row, func(r *run) bool { return r.left < gap.left && r.right > gap.right })
	})
}

// isRow reports whether a line has cells in the table's columns.
func (t *openTable) isRow(row line) bool {
	if len(row) == 1 {
		return false
	}
	sharesGap := func(above line) bool {
		return slices.ContainsFunc(gapsOf(row), func(gap box) bool {
			return slices.ContainsFunc(gapsOf(above), func(g box) bool { return g.overlap(gap) > 0 })
		})
	}
	if row.hasCells() {
		// Under a header that spans its columns, a row may start further left or lie wholly beside it.
		return slices.ContainsFunc(t.recent(), sharesGap) || t.isRuled(last(t.rows), row) || t.isClose(last(t.rows), row)
	}
	// A figure before some words looks like the number of a paragraph.
	return slices.ContainsFunc(t.recent(), func(above line) bool {
		cell, text := above[1], row[1]
		aligned := abs(cell.left-text.left) < text.size
		if len(above) > 2 {
			return aligned && sharesGap(above[:2]) && last(row).right < above[2].left
		}
		isUnder := !text.isProse() && cell.overlap(text.box) > 0
		return (aligned || isUnder) && sharesGap(above)
	})
}

func (t *openTable) isClose(above, row line) bool {
	return row.bounds().top-above.bounds().bottom < 1.2*row[0].size
}

// admits reports whether the table may go on through a line.
func (t *openTable) admits(above, row line) bool {
	em := last(t.rows).main().size
	gap := row.bounds().top - above.bounds().bottom
	switch {
	case !row.hasCells() && (row.label() != "" || row.main().size > 1.12*max(em, t.rows[0].main().size)):
		return false
	case gap > 4*em, gap > 2*em && !t.isRuled(above, row):
		return false
	case t.isRow(row):
		return !t.isClosed(above, row)
	case row.hasCells():
		return false
	}
	// Text in the first column may be a cell that wraps or a heading within the table.
	return !t.isClosed(above, row) && (!t.covers(row) || t.isBetweenRules(row))
}

// isClosed reports whether two lines with white between them end one table and begin another.
func (t *openTable) isClosed(above, row line) bool {
	rules := filter(between(t.across, above.main().baseline, row.main().middle()), func(r box) bool { return r.overlap(row.bounds()) > 0 })
	return len(rules) > 1 && last(rules).top-rules[0].top > t.body/2 && sameLength(rules[0], last(rules))
}

// isBetweenRules reports whether a line has a row of its own, with lines just above and below it.
func (t *openTable) isBetweenRules(row line) bool {
	text, em := row.bounds(), row[0].size
	spans := func(r box) bool { return r.overlap(text) > text.width()-em }
	return slices.ContainsFunc(between(t.edges, text.top-em, text.middle()), spans) &&
		slices.ContainsFunc(between(t.edges, text.middle(), text.bottom+em), spans)
}

// wraps reports whether a line with one cell finishes the row above it.
func (t *openTable) wraps(above, row line) bool {
	r, previous := row[0], last(t.rows)
	inFirstColumn := r.left < previous[0].right
	drawnWithin := r.order < last(previous).order && r.order > previous[0].order
	if !inFirstColumn || drawnWithin {
		return t.isClose(above, row) && !t.isRuled(above, row) || t.isRuledBelow(previous, row)
	}
	if r.right >= previous[1].left || t.isRuled(above, row) {
		return false
	}
	tight := r.baseline-above.main().baseline < 1.35*r.size && abs(r.size-previous[0].size) < 0.5
	closes := r.startsLower() || t.isRuledBelow(above, row) && len(t.rows) > 1
	return tight && closes
}

// isRuledBelow reports whether the next line across the page after a row comes just below text.
func (t *openTable) isRuledBelow(row, text line) bool {
	return !t.isRuled(row, text) && len(between(t.edges, text.main().baseline, text.main().baseline+6*text[0].size)) > 0
}

// isHeadedBy reports whether a line with one cell belongs to the table below it, as
// the top of a tall cell or a header over several columns.
func (t *openTable) isHeadedBy(above, first line) bool {
	r, row, area := above[0], t.rows[0], bounds(t.rows)
	if len(above) > 1 || above.label() != "" || abs(r.size-row.main().size) > 1 {
		return false
	}
	rules := filter(between(t.across, r.baseline, first.main().middle()), func(rule box) bool { return rule.overlap(r.box) > 0 })
	closed := slices.ContainsFunc(rules, func(rule box) bool { return rule.overlap(area) > area.width()-r.size })
	reach := r.size
	if len(rules) > 0 || r.bold && row.isBold() {
		reach *= 2
	}
	if closed || first.bounds().top-r.bottom > reach {
		return false
	}
	if r.left > row[0].right {
		return r.right < area.right+4*r.size
	}
	pitch := (first.main().baseline - r.baseline) / r.size
	isBoldHeader := pitch < 1.25 && r.bold && row[0].bold
	return r.right < row[1].left && (pitch < 0.8 || isBoldHeader)
}

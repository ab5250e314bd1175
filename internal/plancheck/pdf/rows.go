package pdf

import (
	"slices"
)

// A rowEnd is what closes a row of a table.
type rowEnd struct {
	rules []box // none if only space does
}

// covers reports whether a line is drawn under the stretch from left to right.
func (e rowEnd) covers(left, right float32) bool {
	return slices.ContainsFunc(e.rules, func(r box) bool { return r.overlap(box{left: left, right: right}) > (right-left)/3 })
}

// A tableLine is the cells on one baseline of a table.
type tableLine struct {
	cells    []*cell
	baseline float32
	band     int // how many of the table's lines are drawn above it
}

// findRows groups lines into rows. A drawn line always ends a row. Between two of
// those, a line of text starts a row unless it carries on the cells above it.
func (t *tableReader) findRows(text []line) {
	levels := chunks(t.across, func(level []box, r box) bool { return r.top-level[0].top < 2*snap })
	var lines []tableLine
	for _, l := range sortedBy(text, func(l line) float32 { return l.main().baseline }) {
		band := count(levels, func(level []box) bool { return level[0].top < l.main().middle() })
		lines = append(lines, tableLine{t.cells(l), l.main().baseline, band})
	}
	lines = sortedBy(lines, func(l tableLine) int { return l.band })
	bands := chunks(lines, func(band []tableLine, l tableLine) bool { return band[0].band == l.band })
	usual := settingOf(bands)
	for i, band := range bands {
		isWholeBody := len(bands) < 3 && i == len(bands)-1
		stacked := hasStackedFigures(band) || isWholeBody && isList(band)
		isHead := i == 0 && len(bands) > 1 && !stacked
		for j, l := range band {
			if j == 0 || t.startsRow(band[j-1], l, usual, stacked, isHead) {
				t.rows, t.ends = append(t.rows, make([]*cell, len(t.borders)+1)), append(t.ends, rowEnd{})
				if j > 0 {
					t.carryDown(l.cells)
				}
			}
			t.addToRow(l.cells)
		}
		if i+1 < len(bands) {
			t.ends[len(t.ends)-1].rules = slices.Concat(levels[band[0].band:bands[i+1][0].band]...)
		}
	}
}

// carryDown extends to a new row each cell above whose text runs on into it.
func (t *tableReader) carryDown(cells []*cell) {
	above, row := t.rows[len(t.rows)-2], last(t.rows)
	for _, c := range cells {
		tall := above[c.first]
		if tall == nil || tall.last != c.last || len(tall.runs) < 2 {
			continue
		}
		end, start := last(tall.runs), c.runs[0]
		if isDrawnNext(tall, c) && wrapsInto(end, start) && start.baseline-end.baseline < 1.3*end.size {
			t.widen(row, tall, tall.first, tall.last)
		}
	}
}

func (t *tableReader) addToRow(cells []*cell) {
	row := last(t.rows)
	for _, c := range cells {
		above := cellsOf(row[c.first : c.last+1])
		if len(above) > 0 {
			for _, other := range append(above[1:], c) {
				above[0].add(other)
			}
			c = above[0]
		}
		for i := c.first; i <= c.last; i++ {
			row[i] = c
		}
	}
}

package pdf

import (
	"regexp"
	"slices"
	"strings"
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

// A setting is what is usual in one table, against which each of its lines is judged.
type setting struct {
	ruled  bool    // it has a line under most rows
	byCell bool    // the lines of a cell are drawn one after another, and before the next cell
	tight  float32 // the least distance between two lines of a column
	loose  float32 // the greatest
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
	bands := chunks(lines, func(band []tableLine, l tableLine) bool { return band[0].band == l.band })
	usual := settingOf(bands)
	for i, band := range bands {
		stacked := hasStackedFigures(band) || len(bands) < 3 && i == len(bands)-1 && isList(band)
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
		if tall == nil || tall.last != c.last || len(tall.runs) < 2 || !isDrawnNext(tall, c) {
			continue
		}
		if end := last(tall.runs); wrapsInto(end, c.runs[0]) && c.runs[0].baseline-end.baseline < 1.3*end.size {
			t.widen(row, tall, tall.first, tall.last)
		}
	}
}

func (t *tableReader) addToRow(cells []*cell) {
	row := last(t.rows)
	for _, c := range cells {
		if above := cellsOf(row[c.first : c.last+1]); len(above) > 0 {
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

// eachPair calls f with every cell of a band that has one above it, and the nearest such.
func eachPair(band []tableLine, f func(line int, above, below *cell)) {
	latest := map[int]*cell{}
	for i, l := range band {
		for _, c := range l.cells {
			if above := latest[c.first]; above != nil {
				f(i, above, c)
			}
			latest[c.first] = c
		}
	}
}

func settingOf(bands [][]tableLine) setting {
	s := setting{tight: 1e9}
	tallest, lines, follow := 0, 0, 0
	for _, band := range bands {
		tallest, lines = max(tallest, len(band)), lines+len(band)
		eachPair(band, func(i int, above, below *cell) {
			pitch := below.runs[0].baseline - last(above.runs).baseline
			s.tight = min(s.tight, pitch)
			s.loose = max(s.loose, band[i].baseline-band[i-1].baseline)
			switch {
			case len(band[i].cells)+len(band[i-1].cells) == 2:
			case isDrawnNext(above, below):
				follow++
			case wrapsInto(last(above.runs), below.runs[0]) && last(above.runs).isProse():
				follow--
			}
		})
	}
	s.ruled = len(bands) >= 3 && (2*tallest <= lines || tallest <= 4 && len(bands) > 3)
	s.byCell = follow > 0
	return s
}

func isDrawnNext(above, below *cell) bool { return below.runs[0].order == last(above.runs).order+1 }

// areStacked reports whether two cells are a figure under a figure, which no wrapped text is.
func areStacked(above, below *cell) bool {
	a, b := last(above.runs), below.runs[0]
	return a.isFigure() && b.isFigure() && !wrapsInto(a, b)
}

// hasStackedFigures reports whether some line of a band must start a row, even if its
// columns are drawn one after another.
func hasStackedFigures(band []tableLine) bool {
	stacked := make([]int, len(band))
	eachPair(band, func(i int, above, below *cell) {
		if areStacked(above, below) {
			stacked[i]++
		}
	})
	for i, n := range stacked {
		if n >= 2 || n == 1 && len(band[i].cells) >= 2 && len(band[i].cells) == len(band[i-1].cells) {
			return true
		}
	}
	return false
}

// isList reports whether every line of a band fills every column, with no text that runs on.
func isList(band []tableLine) bool {
	wraps := false
	eachPair(band, func(_ int, above, below *cell) { wraps = wraps || wrapsInto(last(above.runs), below.runs[0]) })
	return len(band) >= 3 && !wraps && all(band, func(l tableLine) bool { return len(l.cells) == len(band[0].cells) })
}

// unfinished matches the end of a line that a cell cannot end with.
var unfinished = regexp.MustCompile(`(?:[\pL\d][,/-]|(?:^| )(?:and|or|of|to|the|with|for|than|[x×+=]|et|ou|de|à))$`)

// wrapsInto reports whether the words of two lines show them to be one text.
func wrapsInto(above, below *run) bool {
	if len(below.words) > 1 && below.words[1].text == "=" {
		return false // it starts with a symbol
	}
	return below.startsLower() || strings.ContainsRune("(=", below.words[0].initial()) || unfinished.MatchString(last(above.words).text)
}

// startsRow decides whether a line starts a row, when no drawn line comes before it.
func (t *tableReader) startsRow(prev, l tableLine, usual setting, stacked, isHead bool) bool {
	row := last(t.rows)
	var under, figures, wrapped, drawnNext, unbolded int
	var pitch float32 = 1e9
	var shared *cell
	for _, c := range l.cells {
		cells := cellsOf(row[c.first : c.last+1])
		if len(cells) == 0 {
			continue
		}
		above := cells[0]
		wraps := wrapsInto(last(above.runs), c.runs[0]) && len(l.cells) == 1
		divides := above == shared || len(cells) > 1 && !(usual.ruled && wraps)
		if divides || !usual.ruled && above.last-above.first != c.last-c.first && !wraps && !isDrawnNext(above, c) {
			return true // the columns change, as they do under a header that spans them
		}
		if len(t.rows) <= maxHeaderRows && len(l.cells) > 1 && !areAligned(last(above.runs), c.runs[0]) && !wrapsInto(last(above.runs), c.runs[0]) {
			return true // so does one that stands between them
		}
		shared = above
		under++
		pitch = min(pitch, c.runs[0].baseline-last(above.runs).baseline)
		if areStacked(above, c) {
			figures++
		}
		if wrapsInto(last(above.runs), c.runs[0]) {
			wrapped++
		}
		if isDrawnNext(above, c) {
			drawnNext++
		}
		if above.isBold() && !c.isBold() && !wrapsInto(last(above.runs), c.runs[0]) {
			unbolded++
		}
	}
	full := len(l.cells) >= len(cellsOf(row)) && len(l.cells) > 1
	closed := usual.ruled || isHead
	spaced := pitch > max(1.2*usual.tight, 1.3*t.em) || pitch > 1.75*t.em
	switch {
	case under == 0:
		return !closed && l.baseline-prev.baseline > 1.3*t.em
	case figures >= 2, stacked && wrapped == 0 && (full || figures > 0 && len(l.cells) > 1):
		return true
	case under > 1 && unbolded == under:
		return true // the header ends
	case drawnNext == under:
		return spaced && !closed
	case figures > 0:
		return true
	case usual.byCell:
		return wrapped < under || spaced || full && !closed
	case closed:
		return spaced && under > 1 && wrapped == 0 && (!isHead || pitch > 1.6*t.em)
	case spaced || full && usual.loose < 1.15*usual.tight:
		return true
	}
	// The table is drawn line by line, and nothing but its words and spacing tells.
	startsBlank := l.cells[0].first > 0
	tighter := usual.loose > 1.2*usual.tight
	if wrapped == 0 && !tighter && startsBlank {
		t.unsure = true
	}
	return !(wrapped > 0 && !full || tighter && (wrapped > 0 || !full))
}

// areAligned reports whether two lines could be one cell, which is set flush left, flush right or centred.
func areAligned(a, b *run) bool {
	return min(abs(a.left-b.left), abs(a.right-b.right), abs(a.centre()-b.centre())) < 1.5*a.size
}

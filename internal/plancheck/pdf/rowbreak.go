package pdf

import (
	"math"
	"regexp"
	"strings"
)

// Between two drawn lines of a table, a line of text may start a row or carry on
// the cells above it. Its words, its spacing and the order of drawing each tell.

// A setting is what is usual in one table, against which each of its lines is judged.
type setting struct {
	ruled  bool    // it has a line under most rows
	byCell bool    // the lines of a cell are drawn one after another, and before the next cell
	tight  float32 // the least distance between two lines of a column
	loose  float32 // the greatest
}

// eachPair calls f with every cell of a band that has one above it, and the nearest such.
func eachPair(band []tableLine, f func(line int, above, below *cell)) {
	latest := map[int]*cell{}
	for i, l := range band {
		for _, c := range l.cells {
			if latest[c.first] != nil {
				f(i, latest[c.first], c)
			}
			latest[c.first] = c
		}
	}
}

func settingOf(bands [][]tableLine) setting {
	s := setting{tight: math.MaxFloat32}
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
	allShort := tallest <= 4 && len(bands) > 3
	s.ruled = len(bands) >= 3 && (2*tallest <= lines || allShort)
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
		isFull := i > 0 && len(band[i].cells) >= 2 && len(band[i].cells) == len(band[i-1].cells)
		if n >= 2 || n == 1 && isFull {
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

// areAligned reports whether two lines could be one cell, which is set flush left, flush right or centred.
func areAligned(a, b *run) bool {
	return min(abs(a.left-b.left), abs(a.right-b.right), abs(a.centre()-b.centre())) < 1.5*a.size
}

// A continuation is how the cells of a line relate to those above them in the open row.
type continuation struct {
	under     int // cells that have one above them; each of the next four counts some of those
	figures   int // a figure under a figure
	wrapped   int // words that run on
	drawnNext int
	unbolded  int
	pitch     float32 // the least distance between a cell and the one above
}

// continuation compares a line with the open row. It reports false if their columns
// differ, as those of a header do from the one that spans them.
func (t *tableReader) continuation(l tableLine, usual setting) (c continuation, sameColumns bool) {
	c.pitch = math.MaxFloat32
	inHeader := len(l.cells) > 1 && len(t.rows) <= maxHeaderRows
	var previous *cell
	for _, below := range l.cells {
		cells := cellsOf(last(t.rows)[below.first : below.last+1])
		if len(cells) == 0 {
			continue
		}
		above := cells[0]
		end, start := last(above.runs), below.runs[0]
		wraps := wrapsInto(end, start)
		wrapsAlone := wraps && len(l.cells) == 1
		joins := len(cells) > 1 && (!usual.ruled || !wrapsAlone)
		resized := above.last-above.first != below.last-below.first && !wrapsAlone && !isDrawnNext(above, below)
		offset := inHeader && !wraps && !areAligned(end, start)
		changes := resized && !usual.ruled || offset
		if above == previous || joins || changes {
			return c, false
		}
		previous = above
		c.under++
		c.pitch = min(c.pitch, start.baseline-end.baseline)
		if areStacked(above, below) {
			c.figures++
		}
		if wraps {
			c.wrapped++
		}
		if isDrawnNext(above, below) {
			c.drawnNext++
		}
		if above.isBold() && !below.isBold() && !wraps {
			c.unbolded++
		}
	}
	return c, true
}

// startsRow decides whether a line starts a row, when no drawn line comes before it.
// The band that it is in may be stacked, with a row to a line, or be the table's head.
func (t *tableReader) startsRow(prev, l tableLine, usual setting, stacked, isHead bool) bool {
	c, sameColumns := t.continuation(l, usual)
	several := len(l.cells) > 1
	full := several && len(l.cells) >= len(cellsOf(last(t.rows)))
	fresh := c.wrapped == 0
	hasValues := full || several && c.figures > 0
	closed := usual.ruled || isHead // a line will end the row
	spaced := c.pitch > max(1.2*usual.tight, 1.3*t.em) || c.pitch > 1.75*t.em
	switch {
	case !sameColumns:
		return true
	case c.under == 0:
		return !closed && l.baseline-prev.baseline > 1.3*t.em
	case c.figures >= 2, stacked && fresh && hasValues:
		return true
	case c.under > 1 && c.unbolded == c.under:
		return true // the header ends
	case c.drawnNext == c.under:
		return spaced && !closed
	case c.figures > 0:
		return true
	case usual.byCell:
		openRow := full && !closed
		return c.wrapped < c.under || spaced || openRow
	case closed:
		apart := spaced && (!isHead || c.pitch > 1.6*t.em)
		return apart && c.under > 1 && fresh
	case spaced || full && usual.loose < 1.15*usual.tight:
		return true
	}
	// The table is drawn line by line, and nothing but its words and spacing tells.
	if usual.loose > 1.2*usual.tight {
		return fresh && full // other lines stand further apart
	}
	if fresh && l.cells[0].first > 0 {
		t.unsure = true
	}
	return fresh || full
}

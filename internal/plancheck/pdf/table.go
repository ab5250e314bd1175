package pdf

import "slices"

// A table is cells in rows and columns. An empty cell is nil, and one that spans
// several places is in each of them.
type table struct {
	rows   [][]*cell
	header int // how many rows
	unsure bool
}

type cell struct {
	box
	runs        []*run // in reading order
	first, last int    // its columns
}

func (c *cell) add(other *cell) {
	c.box, c.runs = c.union(other.box), append(c.runs, other.runs...)
	c.first, c.last = min(c.first, other.first), max(c.last, other.last)
}

func (c *cell) isBold() bool { return line(c.runs).isBold() }

func (c *cell) isFigure() bool { return len(c.runs) == 1 && c.runs[0].isFigure() }

// cellsOf returns each cell of a row once.
func cellsOf(row []*cell) []*cell {
	return slices.Compact(filter(row, func(c *cell) bool { return c != nil }))
}

// A tableReader finds the cells of one table: first its columns, then its rows,
// and then the cells that span several of either.
type tableReader struct {
	table
	area         box
	em           float32
	across, down []box     // the lines within it
	borders      []float32 // between its columns
	ends         []rowEnd  // of each row
}

// newTable returns the table that runs make up.
func (l *layout) newTable(runs []*run, area box) *block {
	t := &tableReader{area: area, em: line(runs).main().size}
	text := bounds(runs)
	inside := func(r box) bool { return r.overlap(area) > 2*t.em }
	t.across = filter(between(l.across, text.top+t.em/2, text.bottom-t.em/2), inside)
	if len(t.across) < 2 {
		t.across = filter(between(l.edges, text.top+t.em/2, text.bottom-t.em/2), inside)
	}
	t.down = filter(l.dividers(area), t.divides)
	t.unsure = l.hasDrawnText(area, t.em)

	sideways, upright := partition(runs, func(r *run) bool { return r.sideways })
	pieces := splitPieces(upright)
	t.findBorders(pieces)
	t.findRows(append(splitLines(pieces), labelLines(sideways)...))
	t.findHeader()
	t.findSpans()
	t.dropEmptyColumns()
	t.checkCells()
	return &block{box: area, kind: Table, table: &t.table}
}

// hasDrawnText reports whether an area has small shapes enough for a word. Letters that
// were turned into outlines, and ticks that are pictures, are on the page but in no cell.
func (l *layout) hasDrawnText(area box, em float32) bool {
	var width float32
	for _, a := range l.art {
		if area.contains(a.box) && a.height() < 1.5*em {
			width += a.width()
		}
	}
	return width > 2.5*em
}

// divides reports whether a line that runs down divides columns. One that meets
// no line across is part of a picture in a cell.
func (t *tableReader) divides(r box) bool {
	meets := func(across box) bool { return across.width() > t.area.width()/4 && across.grown(snap).meets(r) }
	atEdge := r.top < t.area.top+snap || r.bottom > t.area.bottom-snap
	isJoined := atEdge || len(t.across) == 0 || slices.ContainsFunc(t.across, meets)
	return isJoined && r.level(t.area) > t.em
}

// labelLines returns a line for each text that is turned on its side.
func labelLines(sideways []*run) []line {
	var lines []line
	for _, label := range labels(sideways) {
		r := label[0].part(label.words())
		r.baseline = r.middle() + 0.3*r.size
		lines = append(lines, line{r})
	}
	return lines
}

// left and right return where column i starts and ends.
func (t *tableReader) left(i int) float32 {
	if i == 0 {
		return t.area.left
	}
	return t.borders[i-1]
}

func (t *tableReader) right(i int) float32 {
	if i == len(t.borders) {
		return t.area.right
	}
	return t.borders[i]
}

// dropEmptyColumns drops the columns that no cell has to itself or starts in.
func (t *table) dropEmptyColumns() {
	for i := len(t.rows[0]) - 1; i >= 0; i-- {
		needed := slices.ContainsFunc(t.rows, func(row []*cell) bool { return row[i] != nil && (i == 0 || row[i-1] != row[i]) })
		if needed {
			continue
		}
		for j, row := range t.rows {
			t.rows[j] = slices.Delete(row, i, i+1)
		}
	}
}

// checkCells marks the table unsure if a cell of its body holds figures that may
// belong to different rows or columns.
func (t *tableReader) checkCells() {
	for _, row := range t.rows[t.header:] {
		for _, c := range cellsOf(row) {
			figures := count(c.runs, (*run).isFigure)
			if figures > 1 && figures == len(c.runs) {
				t.unsure = true
			}
			isAstride := c.last > c.first && c.isFigure()
			if isAstride && len(t.down) == 0 && len(cellsOf(row)) > 2 {
				t.unsure = true
			}
		}
	}
}

// Package grid lays out the cells of a table in rows that can each be read and
// quoted alone.
package grid

import (
	"strconv"
	"strings"
)

const (
	maxColumns    = 64  // bounds what a cell's span can add to a row
	longestRepeat = 120 // bytes; a longer cell is a note, not a label
)

// Cell returns the text of a cell with "¦" for each "|", which would split it in two.
func Cell(text string) string { return strings.ReplaceAll(text, "|", "¦") }

// A Grid collects a table's cells. A cell that spans rows or columns is
// repeated in each. The zero value is an empty table.
type Grid struct {
	row   []string
	above [maxColumns]span
}

// A span is a cell that reaches down into more rows.
type span struct {
	text string
	rows int
}

// Add appends a cell to the row. The spans are given as HTML's attributes give them.
func (g *Grid) Add(text, colspan, rowspan string) {
	columns, _ := strconv.Atoi(colspan) // Absent or malformed means 1.
	rows, _ := strconv.Atoi(rowspan)
	text = Cell(text)
	below := span{text, max(rows, 1) - 1}
	if len(text) > longestRepeat {
		columns, below.text = 1, "(as above)"
	}
	g.fill()
	for range max(1, min(columns, maxColumns-len(g.row))) {
		if len(g.row) < maxColumns {
			g.above[len(g.row)] = below
		}
		g.row = append(g.row, text)
	}
}

// EndRow returns the row's cells, or nil if none was added, and starts the next row.
func (g *Grid) EndRow() []string {
	if len(g.row) == 0 {
		return nil
	}
	g.fill()
	row := g.row
	g.row = nil
	return row
}

// fill appends the cells that reach down to the end of the row.
func (g *Grid) fill() {
	for len(g.row) < maxColumns && g.above[len(g.row)].rows > 0 {
		above := &g.above[len(g.row)]
		above.rows--
		g.row = append(g.row, above.text)
	}
}

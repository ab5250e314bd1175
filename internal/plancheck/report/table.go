package report

import (
	"slices"
	"strings"
)

// maxHeaderRows is the most rows that are taken for a header. Writers often mark
// every row of a table as one.
const maxHeaderRows = 4

// A tableRow is a row of a format that says where its cells are.
type tableRow struct {
	place   Passage  // its line, if it has one
	cells   []string // one for each column
	marked  bool     // the file says that it is part of the header
	figures []Passage
}

func (r tableRow) text() string { return strings.Join(r.cells, cellSeparator) }

// addTable adds each row, and after it the pictures in its cells.
func (b *builder) addTable(rows []tableRow) {
	b.endTable()
	b.tables++
	first, end := headerRows(rows)
	header := stack(rows[first:end])
	for i, row := range rows {
		p := row.place
		p.Kind, p.Text, p.Table, p.Row = Row, row.text(), b.tables, i+1
		if i >= end {
			p.Header = header
		}
		b.add(p, 0)
		for _, figure := range row.figures {
			figure.Line, figure.Table, figure.Row = p.Line, p.Table, p.Row
			b.add(figure, 0)
		}
	}
	b.endTable()
}

// headerRows returns the range of rows that name the columns. It is empty if
// the table does not show which they are.
func headerRows(rows []tableRow) (first, end int) {
	if len(rows) > 1 && isTitle(rows[0]) && !isTitle(rows[1]) {
		first = 1
	}
	end = slices.IndexFunc(rows, func(r tableRow) bool { return !r.marked })
	if end < 0 || end > maxHeaderRows {
		end = 0
	}
	if end <= first {
		if first == len(rows) || hasFigures(rows[first]) {
			return 0, 0
		}
		end = first + 1
	}
	for end < min(len(rows)-1, maxHeaderRows) && divides(rows[end], rows[end-1]) {
		end++
	}
	return first, end
}

// isTitle reports whether a row has text in its first cell alone, or the same in all.
func isTitle(row tableRow) bool {
	return !slices.ContainsFunc(row.cells, func(cell string) bool { return cell != "" && cell != row.cells[0] })
}

func hasFigures(row tableRow) bool {
	figures, _ := countCells(row.text())
	return figures > 0
}

// divides reports whether a row only names the parts of the groups of columns above it.
func divides(row, above tableRow) bool {
	if len(row.cells) != len(above.cells) || hasFigures(row) {
		return false
	}
	found := false
	for i, cell := range row.cells {
		if cell == "" || cell == above.cells[i] {
			continue
		}
		if !inGroup(above.cells, i) {
			return false
		}
		found = true
	}
	return found
}

// inGroup reports whether a header's cell spans columns: it is repeated or, in a
// format without spans, it is empty or followed by an empty one.
func inGroup(cells []string, i int) bool {
	joinsLast := func(i int) bool { return i > 0 && i < len(cells) && (cells[i] == "" || cells[i] == cells[i-1]) }
	return joinsLast(i) || joinsLast(i+1)
}

// stack writes the rows of a header as one, with all that stands over each column.
func stack(rows []tableRow) string {
	var columns [][]string
	for _, row := range rows {
		for i, cell := range row.cells {
			if i == len(columns) {
				columns = append(columns, nil)
			}
			if cell != "" && !slices.Contains(columns[i], cell) {
				columns[i] = append(columns[i], cell)
			}
		}
	}
	var header tableRow
	for _, names := range columns {
		header.cells = append(header.cells, strings.Join(names, ", "))
	}
	text := strings.TrimRight(header.text(), " ")
	if isBlank(text) || len(text) > maxPassageBytes {
		return ""
	}
	return text
}

package pdf

import "slices"

// takeTaggedTables takes the tables that the page's tags describe, if the page bears them out.
func (l *layout) takeTaggedTables() []*block {
	var order []*taggedTable
	runs := map[*taggedCell][]*run{}
	for _, r := range l.runs {
		if c := cellOf(r.tag); c != nil {
			runs[c] = append(runs[c], r)
			if !slices.Contains(order, c.table) {
				order = append(order, c.table)
			}
		}
	}
	var blocks []*block
	for _, tagged := range order {
		t := tagged.place(runs)
		if tagged.layout || !t.isBorneOut() {
			continue
		}
		taken := l.take(func(r *run) bool { return cellOf(r.tag) != nil && r.tag.cell.table == tagged })
		t.dropEmptyColumns()
		blocks = append(blocks, &block{box: l.ruledAround(bounds(taken), l.body), kind: Table, table: t})
	}
	return blocks
}

// place puts each cell in the first free place of its row, as HTML does.
func (t *taggedTable) place(runs map[*taggedCell][]*run) *table {
	type position struct{ row, column int }
	cells := map[position]*cell{} // nil for a place that an empty cell takes
	width, found := 0, &table{}
	for i, row := range t.rows {
		column := 0
		for _, tagged := range row {
			for _, taken := cells[position{i, column}]; taken; _, taken = cells[position{i, column}] {
				column++
			}
			end := min(column+tagged.columns, maxColumns)
			var c *cell
			if text := runs[tagged]; text != nil {
				c = &cell{box: bounds(text), runs: slices.Concat(splitLines(text)...), first: column, last: end - 1}
				width = max(width, end)
			}
			for ; column < end; column++ {
				for j := range tagged.rows {
					cells[position{i + j, column}] = c
				}
			}
		}
	}
	for i, tagged := range t.rows {
		row := make([]*cell, width)
		for j := range row {
			row[j] = cells[position{i, j}]
		}
		if len(cellsOf(row)) == 0 {
			continue
		}
		isHeader := all(tagged, func(c *taggedCell) bool { return c.header || runs[c] == nil })
		if isHeader && found.header == len(found.rows) {
			found.header++
		}
		found.rows = append(found.rows, row)
	}
	if found.header == 0 && len(found.rows) > 1 && !slices.ContainsFunc(cellsOf(found.rows[0]), (*cell).isFigure) {
		found.header = 1
	}
	return found
}

// isBorneOut reports whether the cells stand on the page as they do in the table:
// each column to the right of the one before, and each cell one text.
func (t *table) isBorneOut() bool {
	if len(t.rows) < 2 || len(t.rows[0]) < 2 {
		return false
	}
	const tallest = 25 // lines in a cell
	for border := range len(t.rows[0]) - 1 {
		var before, after float32 = -1e9, 1e9
		for _, row := range t.rows {
			if c := row[border]; c != nil && c.last == border {
				before = max(before, c.right)
			}
			if c := row[border+1]; c != nil && c.first == border+1 {
				after = min(after, c.left)
			}
		}
		if before > after+snap {
			return false
		}
	}
	for _, row := range t.rows {
		for _, c := range cellsOf(row) {
			lines := splitLines(c.runs)
			joinJustified(lines)
			if len(lines) > tallest || slices.ContainsFunc(lines, line.hasCells) || count(c.runs, (*run).isFigure) > 2 {
				return false
			}
		}
	}
	return true
}

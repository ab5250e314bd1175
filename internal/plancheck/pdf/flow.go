package pdf

import "slices"

// flow returns the blocks of one column: its paragraphs, the tables that have no
// lines between their columns, and the tables and figures that were found before.
func (l *layout) flow(items []item) []*block {
	var runs []*run
	var solids []*block
	for _, it := range items {
		if it.run != nil {
			runs = append(runs, it.run)
		} else if it.solid != nil {
			solids = append(solids, it.solid)
		}
	}
	notes, runs := sideNotes(runs)
	lines := splitLines(runs)
	joinJustified(lines)
	splitTightRows(lines)
	m := measureOf(lines)
	var blocks []*block
	for len(lines) > 0 {
		from, to := l.nextTable(lines, solids)
		blocks = append(blocks, l.paragraphs(lines[:from], m)...)
		if from < to {
			cells := slices.Concat(lines[from:to]...)
			blocks = append(blocks, l.newTable(cells, l.ruledAround(bounds(cells), cells[0].size)))
		}
		lines = lines[to:]
	}
	return interleave(interleave(blocks, notes, l.body), solids, 0)
}

// sideNotes takes out the small print that stands in the margin of a column of prose.
func sideNotes(runs []*run) (notes []*block, rest []*run) {
	prose := filter(runs, (*run).isProse)
	if len(prose) < 3 {
		return nil, runs
	}
	size := line(prose).main().size
	small, text := partition(runs, func(r *run) bool { return r.size < 0.85*size })
	column := bounds(text)
	beside, within := partition(small, func(r *run) bool { return r.overlap(column) < 0 })
	// A table in small print may be wider than the text.
	beside = filter(beside, func(r *run) bool {
		return !slices.ContainsFunc(within, func(w *run) bool { return w.level(r.box) > 0 })
	})
	for _, note := range labels(beside) {
		notes = append(notes, textBlock(Paragraph, splitLines(note)))
	}
	return sortedBy(notes, func(b *block) float32 { return b.top }), filter(runs, func(r *run) bool { return !slices.Contains(beside, r) })
}

// ruledAround extends the area of a table's text to the lines just above and below it.
func (l *layout) ruledAround(text box, em float32) box {
	area := text
	for _, r := range between(l.edges, text.top-em, text.bottom+em) {
		if r.overlap(text) > text.width()/2 && r.width() < 3*text.width() {
			area = area.union(r)
		}
	}
	return area
}

// isRuled reports whether a line is drawn between two lines of text.
func (l *layout) isRuled(above, below line) bool {
	area := above.bounds().union(below.bounds())
	return slices.ContainsFunc(between(l.edges, above.main().baseline, below.main().middle()), func(r box) bool { return r.overlap(area) > 0 })
}

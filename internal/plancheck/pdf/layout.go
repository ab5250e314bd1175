package pdf

import (
	"slices"
)

// A block is a [Block] before it is written.
type block struct {
	box
	kind  Kind
	lines []line // of anything but a table
	table *table
	label string

	inner []*block // the tables within a figure, or the figures within a table
}

func textBlock(kind Kind, lines []line) *block {
	return &block{box: bounds(lines), kind: kind, lines: lines}
}

// A layout puts one sheet in reading order.
type layout struct {
	*sheet
	body  float32 // the file's usual size of type
	edges []box   // see [drawing.edges]
}

// maxRuns is the most that a page may have for its tables and columns to be looked
// for. One with more is a map or a drawing, and is read line by line.
const maxRuns = 8000

// layOut returns a sheet's blocks in reading order.
func (s *sheet) layOut(body float32) []*block {
	l := &layout{sheet: s, body: body, edges: s.edges()}
	var blocks []*block
	if len(s.runs) > maxRuns {
		for _, row := range splitLines(s.runs) {
			blocks = append(blocks, textBlock(Paragraph, []line{row}))
		}
	} else {
		blocks = l.blocks()
	}
	labelByCaption(blocks)

	var head, foot []*block
	for _, row := range splitLines(s.margins) {
		b := textBlock(Margin, []line{row})
		if s.shown(b.box).middle() < s.height/2 {
			head = append(head, b)
		} else {
			foot = append(foot, b)
		}
	}
	for _, numbers := range s.lineNumbers {
		foot = append(foot, textBlock(Margin, []line{numbers}))
	}
	return slices.Concat(head, blocks, foot)
}

func (l *layout) blocks() []*block {
	tables := l.takeGrids()
	tables = append(tables, l.takeTaggedTables()...)
	solids, backdrops := l.takeFigures(tables)
	sideways := l.take(func(r *run) bool { return r.sideways })

	var blocks []*block
	for _, b := range l.arrange(l.items(solids), 0) {
		blocks = append(append(blocks, b), b.inner...)
	}
	for _, label := range labels(sideways) {
		blocks = append(blocks, textBlock(Paragraph, []line{label}))
	}
	return append(blocks, backdrops...)
}

// take removes some runs from the sheet, and returns them.
func (s *sheet) take(wanted func(*run) bool) []*run {
	taken, left := partition(s.runs, wanted)
	s.runs = left
	return taken
}

// runsIn returns the runs whose centres are in an area.
func (s *sheet) runsIn(area box) []*run {
	return filter(s.runs, func(r *run) bool { return area.holds(r.box) })
}

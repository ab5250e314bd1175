package pdf

import (
	"slices"
	"strings"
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

// labelByCaption gives each caption's label to the nearest table or figure above or below it.
func labelByCaption(blocks []*block) {
	type pair struct {
		caption, subject *block
		distance         float32
	}
	var pairs []pair
	subjects, texts := partition(blocks, func(b *block) bool { return b.kind == Table || b.kind == Figure })
	for _, c := range texts {
		if c.label = c.lines[0].label(); c.label == "" {
			continue
		}
		em, ofTable := c.lines[0][0].size, namesTable(c.label)
		for _, b := range subjects {
			distance := max(0, -c.level(b.box))
			if distance > 4*em || c.overlap(b.box) < -4*em {
				continue
			}
			if ofTable != (b.kind == Table) {
				distance += 4 * em
			}
			if ofTable && b.middle() < c.top {
				distance += em // a table's caption is usually above it
			}
			pairs = append(pairs, pair{c, b, distance - min(0, c.overlap(b.box))})
		}
	}
	used := map[*block]bool{}
	for _, p := range sortedBy(pairs, func(p pair) float32 { return p.distance }) {
		if !used[p.caption] && p.subject.label == "" {
			used[p.caption], p.subject.label = true, p.caption.label
		}
	}
}

func namesTable(label string) bool { return strings.HasPrefix(strings.ToLower(label), "table") }

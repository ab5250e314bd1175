package pdf

import (
	"cmp"
	"slices"
	"strings"
)

// labelByCaption gives each caption's label to the nearest table or figure above or below it.
func labelByCaption(blocks []*block) {
	type pair struct {
		caption, subject *block
		distance         float32
	}
	var pairs []pair
	subjects, texts := partition(blocks, func(b *block) bool { return b.kind == Table || b.kind == Figure })
	for _, c := range texts {
		c.label = c.lines[0].label()
		if c.label == "" {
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
	for _, b := range subjects {
		for _, inner := range b.inner {
			inner.label = cmp.Or(inner.label, b.label)
		}
	}
}

func namesTable(label string) bool { return strings.HasPrefix(strings.ToLower(label), "table") }

// captionOf returns the label of a caption that stands in an area, or else just above or below it.
func (l *layout) captionOf(area box) string {
	around := box{area.left, area.top - 3*l.body, area.right, area.bottom + 4*l.body}
	for _, row := range slices.Concat(splitLines(l.runsIn(area)), splitLines(l.runsIn(around))) {
		if row.label() != "" {
			return row.label()
		}
	}
	return ""
}

func (l *layout) isCaptionedFigure(area box) bool {
	label := l.captionOf(area)
	return label != "" && !namesTable(label) && min(area.width(), area.height()) >= minFigure
}

// withoutCaption cuts a caption that stands within a figure's frame off its top or bottom.
func (l *layout) withoutCaption(area box) box {
	lines := splitLines(l.runsIn(area))
	for i, row := range lines {
		if row.label() == "" {
			continue
		}
		text := row.bounds()
		for _, next := range lines[i+1:] {
			if abs(next[0].size-row[0].size) > 0.5 || next.bounds().top-text.bottom > row[0].size/2 {
				break
			}
			text = text.union(next.bounds())
		}
		switch reach := 2.5 * row[0].size; {
		case text.top < area.top+reach && text.bottom < area.middle():
			area.top = text.bottom + snap
			return area
		case text.bottom > area.bottom-reach && text.top > area.middle():
			area.bottom = text.top - snap
			return area
		}
	}
	return area
}

package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A line is runs in reading order, by cell.
type line struct {
	cells     [][]*run
	continues bool
}

// layOut puts a page's glyphs in reading order. Text that runs in another
// direction, such as a label along an axis, comes after the upright text.
func layOut(glyphs []glyph) []line {
	var byTurns [4][]glyph
	for _, g := range glyphs {
		byTurns[g.turns] = append(byTurns[g.turns], g)
	}
	var lines []line
	for _, glyphs := range byTurns {
		for _, block := range splitColumns(splitRuns(glyphs), 0) {
			lines = append(lines, blockLines(block)...)
		}
	}
	return lines
}

func blockLines(block []*run) []line {
	var lines []line
	for rows := splitRows(block); len(rows) > 0; {
		n := tableRowHeight(rows)
		runs := slices.Concat(rows[:n]...)
		if n > 1 {
			slices.SortFunc(runs, byOrder)
		}
		lines, rows = append(lines, line{cells: splitCells(runs)}), rows[n:]
	}
	markParagraphs(lines)
	return lines
}

// tableRowHeight returns how many of the first rows make one row of a table.
// The sign of a cell that wraps is that drawing goes down it and then back up
// to the next cell.
func tableRowHeight(rows [][]*run) int {
	const tallest = 30
	group := slices.Clone(rows[0])
	n := 1
	for ; n < len(rows) && n < tallest; n++ {
		next := rows[n]
		if next[0].baseline-rows[n-1][0].baseline > leading*next[0].size {
			break
		}
		last := slices.MaxFunc(group, byOrder)
		adjoins := func(r *run) bool {
			return r.order < last.order && slices.ContainsFunc(group, func(g *run) bool { return g.order == r.order-1 || g.order == r.order+1 })
		}
		wraps := len(next) == 1 && next[0].order == last.order+1 && next[0].overlap(last.box) > 0 && inLastCell(group, next[0])
		if !wraps && !slices.ContainsFunc(next, adjoins) && !startsAbove(group, next) {
			break
		}
		group = append(group, next...)
	}
	if n == tallest || drawnByColumn(rows[:n]) {
		return 1
	}
	return n
}

// startsAbove reports whether next belongs to the same table row as group, whose
// first cell is the taller one and is centred vertically.
func startsAbove(group, next []*run) bool {
	last := slices.MaxFunc(group, byOrder)
	return next[0].baseline-last.baseline < 0.8*last.size && next[0].order-last.order <= 2
}

// inLastCell reports whether r is clear of the first cell of a row of several.
func inLastCell(row []*run, r *run) bool {
	cells := splitCells(slices.SortedFunc(slices.Values(row), byOrder))
	return len(cells) > 1 && r.left > bounds(cells[len(cells)-2]).right
}

// drawnByColumn reports whether rows are a table drawn one column after another,
// which would pass for one row of tall cells. Its rows are full and hold figures.
func drawnByColumn(rows [][]*run) bool {
	isFigure := func(r *run) bool { return len(r.words) <= 3 && unicode.IsDigit(rune(r.words[0].text[0])) }
	full := 0
	for _, row := range rows {
		if len(row) > 1 && len(row) == len(rows[0]) && slices.ContainsFunc(row[1:], isFigure) {
			full++
		}
	}
	return full >= 2 && full >= len(rows)-1
}

// splitCells groups the runs of a line. A run joins the cell before if it is
// under it or close beside it, or if that cell is only a paragraph's number.
func splitCells(runs []*run) [][]*run {
	cells := [][]*run{{runs[0]}}
	area := runs[0].box
	for i, r := range runs[1:] {
		numbered := i == 0 && len(runs[0].words) == 1 && marker.MatchString(runs[0].words[0].text) &&
			r.left-runs[0].left < 6*r.size && len(runs) == 2
		if numbered || area.overlap(r.box) > -cellGap*r.size*0.6 {
			cells[len(cells)-1] = append(cells[len(cells)-1], r)
			area = area.union(r.box)
		} else {
			cells, area = append(cells, []*run{r}), r.box
		}
	}
	return cells
}

// markParagraphs finds the lines that carry on from the line before: same type,
// no extra space between them, and the first word would not have fitted above.
func markParagraphs(lines []line) {
	var right float32 = -math.MaxFloat32
	var edges []float32
	for _, l := range lines {
		if cell := l.cells[0]; len(l.cells) == 1 {
			edges = append(edges, bounds(cell).right)
		}
	}
	if len(edges) > 0 {
		slices.Sort(edges)
		right = edges[len(edges)*9/10] // not the furthest, which may be a header
	}
	for i := 1; i < len(lines); i++ {
		if len(lines[i-1].cells) > 1 || len(lines[i].cells) > 1 {
			continue
		}
		above, here := lines[i-1].cells[0], lines[i].cells[0]
		prev, r := above[len(above)-1], here[0]
		first := r.words[0]
		initial, _ := utf8.DecodeRuneInString(first.text)
		lower := unicode.IsLower(initial) && unicode.Is(unicode.Latin, initial)
		spacing := float32(leading)
		if lower {
			spacing = 2.4 // double spacing
		}
		full := prev.right+first.width()+2*r.size > right && isProse(prev)
		// A number at the start of a line may only be where a sentence wrapped.
		item := marker.MatchString(first.text) && (len(here) > 1 || !unicode.IsDigit(initial) || strings.ContainsAny(lastByte(prev), ".:;"))
		lines[i].continues = abs(prev.size-r.size) < 0.6 && (prev.bold == r.bold || lower) && !item &&
			r.baseline-prev.baseline < spacing*r.size && r.overlap(bounds(above)) > 0 && (full || lower && isProse(prev))
	}
}

func lastByte(r *run) string {
	text := r.words[len(r.words)-1].text
	return text[len(text)-1:]
}

// write fills in the page's text, lines and words.
func (p *Page) write(lines []line) {
	var text strings.Builder
	var runs int32
	for _, l := range lines {
		all := slices.Concat(l.cells...)
		longest := slices.MaxFunc(all, func(a, b *run) int { return a.chars - b.chars })
		p.Lines = append(p.Lines, Line{
			Start: text.Len(), Box: p.fraction(bounds(all), longest.turns).rect(),
			Size:  math.Round(float64(longest.size)*10) / 10,
			Bold:  !slices.ContainsFunc(all, func(r *run) bool { return !r.bold }),
			Cells: len(l.cells), Continues: l.continues,
		})
		for i, cell := range l.cells {
			if i > 0 {
				text.WriteString(" | ")
			}
			for j, r := range cell {
				runs++
				for k, w := range r.words {
					if j > 0 || k > 0 {
						text.WriteByte(' ')
					}
					start := text.Len()
					text.WriteString(w.text)
					p.words = append(p.words, placedWord{int32(start), int32(text.Len()), runs, p.fraction(w.box, r.turns)})
				}
			}
		}
		text.WriteByte('\n')
	}
	p.Text = text.String()
	for i := range p.Lines {
		p.Lines[i].Text, _, _ = strings.Cut(p.Text[p.Lines[i].Start:], "\n")
	}
}

// fraction turns a box back as it is displayed, in fractions of the page.
func (p *Page) fraction(b box, turns int) box {
	b = b.turned(-turns)
	part := func(v float32, whole float64) float32 { return min(1, max(0, v/float32(max(1, whole)))) }
	return box{part(b.left, p.Width), part(b.top, p.Height), part(b.right, p.Width), part(b.bottom, p.Height)}
}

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
	joinJustified(lines)
	splitTightRows(lines)
	markParagraphs(lines)
	padTables(lines)
	return lines
}

// joinJustified mends lines of justified prose whose spaces were stretched
// until they looked like the gaps between cells.
func joinJustified(lines []line) {
	for i, l := range lines {
		runs := slices.Concat(l.cells...)
		if len(l.cells) == 1 || len(runs) != len(l.cells) {
			continue
		}
		area, even := bounds(runs), true
		for j, r := range runs[1:] {
			even = even && len(r.words) == 1 && abs(r.overlap(runs[j].box)-runs[1].overlap(runs[0].box)) < 1
		}
		flush := func(l line) bool {
			r := l.cells[0][0]
			return len(l.cells) == 1 && isProse(r) && abs(r.right-area.right) < 1
		}
		if even && slices.ContainsFunc(lines[max(0, i-1):min(len(lines), i+2)], flush) {
			for _, r := range runs[1:] {
				runs[0].words, runs[0].chars = append(runs[0].words, r.words...), runs[0].chars+r.chars
			}
			runs[0].box, lines[i].cells = area, [][]*run{runs[:1]}
		}
	}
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
					at := p.fraction(w.box, r.turns)
					p.Words = append(p.Words, Word{int32(start), int32(text.Len()), runs, at.left, at.top, at.right, at.bottom})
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

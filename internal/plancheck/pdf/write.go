package pdf

import (
	"math"
	"slices"
	"strings"
)

// A writer writes the blocks of a sheet as a [Page].
type writer struct {
	*sheet
	page Page
	text strings.Builder
	runs int32
}

func (s *sheet) write(number int, blocks []*block, body float32) Page {
	w := &writer{sheet: s, page: Page{Number: number, Width: float64(s.width), Height: float64(s.height), Scanned: s.scanned, Struck: s.struck}}
	ends := make([]int, len(blocks))
	for i, b := range blocks {
		w.page.Blocks = append(w.page.Blocks, w.block(b, body))
		ends[i] = w.text.Len()
		if ends[i] > last(w.page.Blocks).Start {
			w.text.WriteByte('\n')
		}
	}
	w.page.Text = w.text.String()
	for i := range w.page.Blocks {
		b := &w.page.Blocks[i]
		b.Text = w.page.Text[b.Start:ends[i]]
	}
	return w.page
}

func (w *writer) block(b *block, body float32) Block {
	out := Block{Kind: b.kind, Start: w.text.Len(), Box: w.fraction(b.box).rect(), Label: b.label}
	runs, firstWord := slices.Concat(b.lines...), len(w.page.Words)
	for i, l := range b.lines {
		if i > 0 {
			w.text.WriteByte('\n')
		}
		w.words(l, false)
	}
	if t := b.table; t != nil {
		out.HeaderRows, out.Unsure = t.header, t.unsure
		runs = cellsOf(last(t.rows))[0].runs
		w.table(t)
	}
	if len(runs) == 0 {
		return out
	}
	main := runs.main()
	out.Scale = math.Round(float64(main.size/body)*100) / 100
	if main.tag != nil && b.kind == Heading {
		out.Level = main.tag.level
	}
	for i, word := range runs.words() {
		isMark := out.Bold > 0 && !strings.ContainsFunc(word.text, isAlnum) // such as a dash after a bold number
		if b.table != nil || !word.bold && !isMark {
			break
		}
		out.Bold = int(w.page.Words[firstWord+i].End) - out.Start
	}
	return out
}

// longestRepeat is the most bytes of a cell that are repeated. A longer one is a note, not a label.
const longestRepeat = 120

func (w *writer) table(t *table) {
	for i, row := range t.rows {
		if i > 0 {
			w.text.WriteByte('\n')
		}
		headsRows := len(cellsOf(row)) == 1 && row[0] != nil
		for j, c := range row {
			if j > 0 {
				w.text.WriteString(CellSeparator)
			}
			if c == nil {
				continue
			}
			long := len(line(c.runs).text()) > longestRepeat
			spansLeft := j > 0 && row[j-1] == c
			switch {
			case spansLeft && (long || headsRows):
			case i > 0 && t.rows[i-1][j] == c && long:
				w.text.WriteString("(as above)")
			default:
				w.words(c.runs, true)
			}
		}
	}
}

// words writes runs with spaces between their words.
func (w *writer) words(runs []*run, inCell bool) {
	for i, r := range runs {
		w.runs++
		for j, word := range r.words {
			if j > 0 {
				w.text.WriteByte(' ')
			} else if i > 0 {
				w.text.WriteString(spaceBetween(last(runs[i-1].words), word))
			}
			start, text := w.text.Len(), word.text
			if inCell {
				text = strings.ReplaceAll(text, "|", "¦")
			}
			w.text.WriteString(text)
			at := w.fraction(word.box)
			w.page.Words = append(w.page.Words, Word{int32(start), int32(w.text.Len()), w.runs, at.left, at.top, at.right, at.bottom})
		}
	}
}

// spaceBetween returns what goes between the last word of one run and the first of the next.
func spaceBetween(a, b word) string {
	switch {
	case isDigits(string(a.final())) && isDigits(string(b.initial())):
		return "  " // or door 2 and 815 mm would read as 2 815 mm
	case a.final() == '-' && len(a.text) > 2 && b.baseline > a.baseline+a.size/2:
		return ""
	}
	return " "
}

// fraction turns a box back as it is displayed, in fractions of the page.
func (s *sheet) fraction(b box) box {
	b = s.shown(b)
	part := func(v, whole float32) float32 { return min(1, max(0, v/max(1, whole))) }
	return box{part(b.left, s.width), part(b.top, s.height), part(b.right, s.width), part(b.bottom, s.height)}
}

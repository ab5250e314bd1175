package report

import (
	"cmp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/plancheck/pdf"
)

const (
	maxPassageBytes = 2000
	maxHeadingBytes = 200
	cellSeparator   = " | "
	barInCell       = "¦" // stands for "|" inside a cell, which would split it in two
)

// A builder collects passages, whatever the format.
type builder struct {
	doc     *Document
	text    strings.Builder
	heading string
	header  string
	tables  int // so far in the report
	rows    int // so far in the current table
	notes   notes
}

// add appends a passage, in pieces if it is long. For a PDF, origin is the
// offset of its text in the page. A row keeps the Header, Table and Row that it
// comes with.
func (b *builder) add(p Passage, origin int) {
	if b.full() {
		return
	}
	if isBlank(p.Text) {
		if p.Kind != Scan && p.Kind != Figure {
			return
		}
		p.Text = ""
	}
	if p.Kind == Heading && len(p.Text) > maxHeadingBytes {
		p.Kind, p.Level = Paragraph, 0
	}
	switch p.Kind {
	case Heading:
		b.heading = strings.Join(strings.Fields(p.Text), " ")
		b.endTable()
	case Row:
		if b.rows == 0 && p.Table == 0 {
			b.tables++
		}
		b.rows++
		p.Table, p.Row = cmp.Or(p.Table, b.tables), cmp.Or(p.Row, b.rows)
		p.Header = cmp.Or(p.Header, b.guessHeader(p.Text))
	case Paragraph, Scan:
		b.endTable()
	case Margin, Figure: // A table goes on over the page, and past a picture in a cell.
	}
	p.Heading = b.heading
	for rest := strings.TrimRightFunc(p.Text, unicode.IsSpace); ; {
		n := pieceLength(rest)
		p.Text = strings.TrimRight(rest[:n], " \n")
		if p.Text != "" || p.Kind == Scan || p.Kind == Figure {
			p.Index, p.Start = len(b.doc.Passages), b.text.Len()
			b.doc.Passages = append(b.doc.Passages, p)
			b.text.WriteString(p.Text)
			b.text.WriteByte('\n')
			if p.Page > 0 {
				b.doc.origins = append(b.doc.origins, origin)
			}
		}
		if p.Line > 0 {
			p.Line += strings.Count(rest[:n], "\n")
		}
		rest, origin = rest[n:], origin+n
		if rest == "" {
			return
		}
		if p.Kind == Figure { // One passage has the image, and the rest of its labels are text.
			p.Kind, p.Area, p.Picture = Paragraph, pdf.Rect{}, ""
		}
	}
}

// full reports whether the document is past a limit, so that it will be refused.
func (b *builder) full() bool {
	return b.text.Len() > MaxTextBytes || len(b.doc.Passages) > MaxLines
}

func isBlank(text string) bool { return strings.Trim(text, "| \t\n\u00a0") == "" }

// pieceLength returns where to cut text: after a sentence if possible.
func pieceLength(text string) int {
	if len(text) <= maxPassageBytes {
		return len(text)
	}
	const half = maxPassageBytes / 2
	for _, separator := range []string{".\n", ". ", "\n", " "} {
		if i := strings.LastIndex(text[half:maxPassageBytes], separator); i >= 0 {
			return half + i + len(separator)
		}
	}
	n := maxPassageBytes
	for !utf8.RuneStart(text[n]) {
		n--
	}
	return n
}

func (b *builder) endTable() { b.header, b.rows = "", 0 }

// guessHeader returns the header of the row just counted. That is the table's
// first row, or its second if the first only groups columns; neither holds figures.
func (b *builder) guessHeader(row string) string {
	if b.rows > 2 || len(row) > maxPassageBytes {
		return b.header
	}
	figures, cells := countCells(row)
	if _, above := countCells(b.header); figures == 0 && (b.rows == 1 || cells > above && b.header != "") {
		b.header = row
		return ""
	}
	return b.header
}

// countCells returns how many cells start with a digit, and how many are not empty.
func countCells(row string) (figures, filled int) {
	for cell := range strings.SplitSeq(row, "|") {
		if cell = strings.TrimSpace(cell); cell != "" {
			filled++
			if unicode.IsDigit(rune(cell[0])) {
				figures++
			}
		}
	}
	return figures, filled
}

func (b *builder) finish() *Document {
	d := b.doc
	d.Text = b.text.String()
	for i := range d.Passages {
		p := &d.Passages[i]
		p.Text = d.Text[p.Start:p.End()] // so that the text is held once
	}
	d.body = sync.OnceValue(func() *index { return d.newIndex(false) })
	d.all = sync.OnceValue(func() *index { return d.newIndex(true) })
	return d
}

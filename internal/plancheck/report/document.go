package report

import (
	"cmp"
	"fmt"
	"sort"

	"github.com/tenon/tenon/internal/plancheck/pdf"
)

// A Document is a report that has been read. It must not be changed, and is
// safe for concurrent use.
type Document struct {
	Name     string
	Format   Format
	Text     string // the passages in order, each ended by "\n"
	Passages []Passage
	Pages    []Page // of a PDF; other formats have none

	// Warnings say what the file holds that the passages do not, such as
	// pictures in a DOCX. A reviewer should see them.
	Warnings []string

	files     []File // if it was joined
	file      []byte
	layout    []pdf.Page
	origins   []int // for each passage of a PDF, its offset in its page's text
	body, all func() *index
}

// A Page is a page of a PDF.
type Page struct {
	Number        int     // position in the file, from 1
	Width, Height float64 // in points
	Scanned       bool    // it has no usable text layer: see [Document.PageImage]
}

// A Kind says what a passage is.
type Kind string

// The kinds of passage.
const (
	Paragraph Kind = "paragraph" // also a list item or an equation
	Heading   Kind = "heading"
	Row       Kind = "row"    // of a table, with " | " between cells
	Margin    Kind = "margin" // a running header or footer
	Scan      Kind = "scan"   // stands for a scanned page, and has no text
	Figure    Kind = "figure" // a picture or a drawing; its text is its labels, if it has any
)

// A Passage is the unit that a finding covers: at most 2,000 bytes of text.
type Passage struct {
	Index int // in Document.Passages
	Kind  Kind
	Text  string // may hold line breaks
	Start int    // byte offset in Document.Text

	File    string // its file's name, if the document was joined from several
	Page    int    // in a PDF, from 1; otherwise 0
	Line    int    // in Markdown or text, from 1; otherwise 0
	Number  int    // of its paragraph in a DOCX, from 1, not counting tables; otherwise 0
	Heading string // the nearest heading before it, or a heading's own text
	Level   int    // of a heading, from 1
	Header  string // for a row, the names of its table's columns, if any, written as a row

	Table, Row int  // for a row or a picture in one, the table's number in the report and the row's in the table, from 1
	Unsure     bool // a row of a PDF's table whose cells may stand under the wrong headers

	Area    pdf.Rect // of a figure, the part of a PDF's page or of a cropped picture that shows it
	Picture string   // of a figure in a DOCX, its file in the archive; in Markdown, the digest of its data: URI
}

// End returns the offset in Document.Text at which the passage ends.
func (p Passage) End() int { return p.Start + len(p.Text) }

// IsImage reports whether the passage is a figure or a scanned page.
func (p Passage) IsImage() bool { return p.Kind == Figure || p.Kind == Scan }

// Place says where a passage is, in English: "page 3", "line 40" or, since a
// DOCX has no fixed pages, "paragraph 12" or "table 2, row 3". In a joined
// document, its file's name comes first.
func (p Passage) Place() string {
	if file := p.File; file != "" {
		p.File = ""
		return file + ", " + p.Place()
	}
	switch {
	case p.Page > 0:
		return fmt.Sprintf("page %d", p.Page)
	case p.Line > 0:
		return fmt.Sprintf("line %d", p.Line)
	case p.Table > 0:
		return fmt.Sprintf("table %d, row %d", p.Table, p.Row)
	}
	return fmt.Sprintf("paragraph %d", cmp.Or(p.Number, p.Index+1))
}

// Between returns the passages that hold part of d.Text[start:end]. Headers and
// footers that only interrupt the range are left out.
func (d *Document) Between(start, end int) []Passage {
	var found []Passage
	first := sort.Search(len(d.Passages), func(i int) bool { return d.Passages[i].End() > start })
	for _, p := range d.Passages[first:] {
		if p.Start >= end || start >= end {
			break
		}
		if p.Kind != Scan && (p.Kind != Margin || p.Start <= start || p.End() >= end) {
			found = append(found, p)
		}
	}
	return found
}

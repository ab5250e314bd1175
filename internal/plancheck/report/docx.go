package report

import (
	"context"
	"io/fs"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/grid"
)

// maxColumns is Word's limit on the width of a table.
const maxColumns = 63

// A docxReader reads one DOCX. It lives only as long as its context.
type docxReader struct {
	*builder
	ctx      context.Context
	archive  archive
	styles   styles
	stores   stores
	pictures map[string]error // why each picture met so far cannot be drawn, or nil
	inserted bool             // the document is a part of another

	links      map[string]relationship // of the part being read
	margin     bool                    // that part is a header or footer
	paragraphs int                     // so far

	setting  setting
	fields   []*field  // those that are open, outermost first
	floating []string  // the text of what floats beside the paragraph being read
	figures  []Passage // in the paragraph or row being read
}

func (b *builder) readDOCX(ctx context.Context, data []byte) error {
	files, err := openArchive(data, new(int64))
	if err != nil {
		return err
	}
	b.doc.Format, b.doc.file = DOCX, data
	r := &docxReader{builder: b, ctx: ctx, archive: files}
	return r.read()
}

func (r *docxReader) read() error {
	main, err := r.archive.mainPart(r.ctx)
	if err != nil {
		return err
	}
	r.styles, r.pictures = newStyles(), map[string]error{}
	for _, name := range []string{"word/styles.xml", "word/numbering.xml"} {
		if err := r.archive.each(r.ctx, name, r.styles.define); err != nil {
			return err
		}
	}
	for _, name := range []string{main, "word/footnotes.xml", "word/endnotes.xml"} {
		if err := r.readPart(name); err != nil {
			return err
		}
		if !r.inserted {
			r.heading = ""
		}
	}
	r.margin = true
	for _, pattern := range []string{"word/header*.xml", "word/footer*.xml"} {
		names, _ := fs.Glob(r.archive.Reader, pattern) // fails only on a bad pattern
		for _, name := range names {
			if err := r.readPart(name); err != nil {
				return err
			}
		}
	}
	if r.archive.overLimit() {
		return errUnzipsTooLarge
	}
	return nil
}

func (r *docxReader) readPart(name string) error {
	links, err := r.archive.relationships(r.ctx, name)
	if err != nil {
		return err
	}
	r.links = links
	return r.archive.each(r.ctx, name, func(n *node) {
		r.fillControls(n)
		r.block(n)
	})
}

// emit adds a paragraph, and after it the pictures that were met in it.
func (r *docxReader) emit(p Passage) {
	passages := r.takeFigures()
	if !onlyPictures(p.Text) {
		passages = append([]Passage{p}, passages...)
	}
	if len(passages) > 0 {
		r.paragraphs++
	}
	for _, p := range passages {
		p.Number = r.paragraphs
		if r.margin {
			p.Kind, p.Level = Margin, 0
		}
		r.add(p, 0)
	}
}

func (r *docxReader) takeFigures() []Passage {
	figures := r.figures
	r.figures = nil
	return figures
}

func (r *docxReader) block(n *node) {
	switch n.name {
	case "p":
		p := Passage{Kind: Paragraph, Text: r.paragraph(n), Level: r.styles.headingLevel(n)}
		if p.Level > 0 {
			p.Kind = Heading
		}
		r.emit(p)
	case "tbl":
		r.table(n)
	case "footnote", "endnote":
		if text := strings.TrimSpace(r.inline(n)); text != "" {
			r.emit(Passage{Kind: Paragraph, Text: noteLabel(n) + " " + text})
		}
	case "altChunk":
		if !r.insertedFile(n) {
			r.emit(Passage{Kind: Paragraph, Text: strings.TrimSpace(r.element(n))})
		}
	case "del", "moveFrom":
		r.notes.tracked = true
	case "oMath", "oMathPara", "r":
		r.emit(Passage{Kind: Paragraph, Text: strings.TrimSpace(r.element(n))})
	case "AlternateContent":
		if version := chosen(n); version != nil {
			r.block(version)
		}
	default:
		for _, c := range n.children {
			r.block(c)
		}
	}
}

func noteLabel(n *node) string {
	return "[" + strings.TrimSuffix(n.name, "Reference") + " " + n.attr("id") + "]"
}

func (r *docxReader) paragraph(p *node) string {
	// A paragraph in a text box stands inside another.
	outerSetting, outerFields, outerFloating := r.setting, r.fields, r.floating
	r.setting.paragraph, r.fields, r.floating = p.val("pPr", "pStyle"), nil, nil
	text := r.inline(p) + r.endOpenFields()
	text = strings.TrimSpace(strings.Join(append([]string{text}, r.floating...), "\n"))
	r.setting, r.fields, r.floating = outerSetting, outerFields, outerFloating

	unshown := p.child("pPr", "rPr", "del") != nil || r.styles.toggled(p.child("pPr"), setting{paragraph: p.val("pPr", "pStyle")}, "vanish")
	if text == "" && unshown {
		return ""
	}
	if label := r.styles.nextLabel(p); label != "" && text != "" {
		return label + " " + text
	}
	return text
}

func (r *docxReader) table(n *node) {
	rows := r.rows(n)
	if !r.margin {
		r.addTable(rows)
		return
	}
	for _, row := range rows {
		r.emit(Passage{Text: row.text()})
	}
}

// rows returns a table's rows, each with a cell for each column. A cell merged
// downwards is repeated, so that a row can be read alone, and so is a header's
// cell over each of its columns.
func (r *docxReader) rows(table *node) []tableRow {
	outerSetting, outerFigures := r.setting, r.takeFigures()
	r.setting.table = table.val("tblPr", "tblStyle")
	var rows []tableRow
	var spread []tableRow // the first rows, as they would be in a header
	var above []string
	for _, tr := range table.all("tr") {
		if tr.child("trPr", "del") != nil {
			r.notes.tracked = true
			continue
		}
		cells, spanned := r.cells(tr, above)
		row := tableRow{cells: cells, marked: tr.on("trPr", "tblHeader"), figures: r.takeFigures()}
		rows, above = append(rows, row), cells
		if len(spread) <= maxHeaderRows {
			spread = append(spread, tableRow{cells: spanned, marked: row.marked})
		}
	}
	first, end := headerRows(spread)
	for i := first; i < end; i++ {
		rows[i].cells = spread[i].cells
	}
	r.setting, r.figures = outerSetting, outerFigures
	return rows
}

// cells returns a row twice: with a cell that spans columns in the first of them, and in each.
func (r *docxReader) cells(tr *node, above []string) (cells, spanned []string) {
	cells = make([]string, min(max(tr.number(0, "trPr", "gridBefore"), 0), maxColumns))
	spanned = make([]string, len(cells))
	continued := func(tc *node, merge string) bool {
		return tc.child("tcPr", merge) != nil && tc.val("tcPr", merge) != "restart"
	}
	short := func(text string) string {
		if len(text) > maxHeadingBytes {
			return "" // It is a note, not a label.
		}
		return text
	}
	for _, tc := range tr.all("tc") {
		text := grid.Cell(oneLine(r.inline(tc)))
		column := len(cells)
		if text == "" && continued(tc, "vMerge") && column < len(above) {
			text = short(above[column])
		}
		cells = append(cells, text)
		if text == "" && continued(tc, "hMerge") && column > 0 {
			text = short(spanned[column-1])
		}
		spanned = append(spanned, text)
		for range min(tc.number(1, "tcPr", "gridSpan"), maxColumns-column) - 1 {
			cells, spanned = append(cells, ""), append(spanned, short(text))
		}
	}
	return cells, spanned
}

// nestedTable returns a table that stands in a cell or a text box as one line.
func (r *docxReader) nestedTable(n *node) string {
	var lines []string
	for _, row := range r.rows(n) {
		lines = append(lines, strings.Join(row.cells, ", "))
		r.figures = append(r.figures, row.figures...)
	}
	return " " + strings.Join(lines, "; ") + " "
}

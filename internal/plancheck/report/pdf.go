package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tenon/tenon/internal/plancheck/pdf"
)

// PageImage draws a page of a PDF, counted from 1, at a size that Claude accepts.
func (d *Document) PageImage(ctx context.Context, page int) (pdf.Image, error) {
	if d.Format != PDF {
		return pdf.Image{}, fmt.Errorf("%s is not a PDF, so it has no page images", d.Name)
	}
	return pdf.Render(ctx, d.file, page)
}

// A pdfError is this package's reason in the pdf package's words.
type pdfError struct {
	error
	reason error
}

func (e pdfError) Unwrap() error { return e.reason }

func (b *builder) readPDF(ctx context.Context, data []byte) error {
	pages, err := pdf.Read(ctx, data)
	switch {
	case errors.Is(err, pdf.ErrEncrypted):
		return pdfError{err, ErrEncrypted}
	case errors.Is(err, pdf.ErrDamaged):
		return pdfError{err, ErrDamaged}
	case errors.Is(err, pdf.ErrTooLong):
		return pdfError{err, ErrTooLarge}
	case err != nil:
		return err
	}
	b.doc.Format, b.doc.file, b.doc.layout = PDF, data, pages
	var unreadable []string
	for _, page := range pages {
		b.doc.Pages = append(b.doc.Pages, Page{Number: page.Number, Width: page.Width, Height: page.Height, Scanned: page.Scanned})
		if page.Scanned {
			b.add(Passage{Kind: Scan, Page: page.Number}, 0)
		} else if strings.ContainsRune(page.Text, unicode.ReplacementChar) {
			unreadable = append(unreadable, strconv.Itoa(page.Number))
		}
		b.notes.struck = b.notes.struck || page.Struck
		for _, block := range page.Blocks {
			b.addBlock(page, block)
		}
	}
	if len(unreadable) > 0 {
		b.doc.Warnings = append(b.doc.Warnings, "Some characters could not be read, and stand as “\uFFFD”, on these pages: "+strings.Join(unreadable, ", ")+".")
	}
	return nil
}

func (b *builder) addBlock(page pdf.Page, block pdf.Block) {
	p := Passage{Kind: Paragraph, Page: page.Number, Text: block.Text}
	switch block.Kind {
	case pdf.Table:
		b.addRows(page.Number, block)
		return
	case pdf.Heading:
		p.Kind, p.Level = Heading, headingLevel(block)
	case pdf.Margin:
		p.Kind = Margin
	case pdf.Figure:
		if !page.Scanned { // the image of a scanned page shows its figures
			p.Kind, p.Area = Figure, block.Box
		}
	case pdf.Paragraph:
	}
	b.add(p, block.Start)
}

func headingLevel(block pdf.Block) int {
	switch {
	case block.Level > 0:
		return block.Level
	case block.Scale >= 1.7:
		return 1
	case block.Scale >= 1.1:
		return 2
	}
	return 3
}

// addRows adds each row of a table. One that goes on from the page before without
// repeating its header keeps that header.
func (b *builder) addRows(page int, table pdf.Block) {
	var rows []tableRow
	for row := range strings.SplitSeq(table.Text, "\n") {
		rows = append(rows, tableRow{cells: strings.Split(row, pdf.CellSeparator)})
	}
	header := stack(rows[:table.HeaderRows])
	above, found := b.rowEndingPage(page - 1)
	if found && table.HeaderRows == 0 && countColumns(above.Text) == len(rows[0].cells) {
		header = above.Header
	} else {
		b.endTable()
	}
	origin := table.Start
	for i, row := range rows {
		p := Passage{Kind: Row, Page: page, Text: row.text(), Unsure: table.Unsure}
		if i >= table.HeaderRows {
			p.Header = header
		}
		b.add(p, origin)
		origin += len(p.Text) + len("\n")
	}
}

// countColumns counts bars, since a row that ends in an empty cell has lost its last space.
func countColumns(row string) int { return 1 + strings.Count(row, "|") }

// rowEndingPage returns the last passage so far, margins aside, if it is a row on the given page.
func (b *builder) rowEndingPage(page int) (Passage, bool) {
	for _, p := range slices.Backward(b.doc.Passages) {
		if p.Kind != Margin {
			return p, p.Kind == Row && p.Page == page
		}
	}
	return Passage{}, false
}

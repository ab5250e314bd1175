package report

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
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
	look := survey(pages)
	var pictured []string
	for _, page := range pages {
		b.doc.Pages = append(b.doc.Pages, Page{Number: page.Number, Width: page.Width, Height: page.Height, Scanned: page.Scanned})
		if page.Scanned {
			b.add(Passage{Kind: Scan, Page: page.Number}, 0)
		} else if page.Pictured {
			pictured = append(pictured, strconv.Itoa(page.Number))
		}
		for lines := page.Lines; len(lines) > 0; {
			first, n := lines[0], 1
			for n < len(lines) && lines[n].Continues && look.isMargin(page.Number, lines[n]) == look.isMargin(page.Number, first) {
				n++
			}
			p := Passage{Page: page.Number, Text: page.Text[first.Start : lines[n-1].Start+len(lines[n-1].Text)]}
			p.Kind, p.Level = look.classify(page.Number, lines[:n])
			b.add(p, first.Start)
			lines = lines[n:]
		}
	}
	if len(pictured) > 0 {
		b.doc.Warnings = append(b.doc.Warnings, "Pictures were not read on these pages, only the text: "+strings.Join(pictured, ", ")+".")
	}
	return nil
}

// A look is what is usual in one PDF, against which headings and margins stand out.
type look struct {
	pages    int
	bodySize float64
	repeats  map[marginLine]int
}

// A marginLine is a line at the top or bottom of a page, with one number counted from the page's.
type marginLine struct {
	text   string
	height int
}

func survey(pages []pdf.Page) look {
	l := look{pages: len(pages), repeats: map[marginLine]int{}}
	bytesAt := map[float64]int{}
	for _, page := range pages {
		for _, line := range page.Lines {
			size := math.Round(line.Size)
			if bytesAt[size] += len(line.Text); bytesAt[size] > bytesAt[l.bodySize] {
				l.bodySize = size
			}
			for _, key := range inMargin(page.Number, line) {
				l.repeats[key]++
			}
		}
	}
	return l
}

var wholeNumber = regexp.MustCompile(`\d+`)

// inMargin returns a line as it is, and with each of its numbers taken for the page's.
// No other figure may change, or a table's rows would pass for a running header.
func inMargin(page int, line pdf.Line) []marginLine {
	const margin, mostNumbers = 0.09, 20
	middle := line.Box.Y + line.Box.H/2
	if middle > margin && middle < 1-margin {
		return nil
	}
	text, height := line.Text, int(middle*200)
	keys := []marginLine{{text, height}}
	for _, at := range wholeNumber.FindAllStringIndex(text, mostNumbers) {
		if n, err := strconv.Atoi(text[at[0]:at[1]]); err == nil {
			keys = append(keys, marginLine{fmt.Sprint(text[:at[0]], "\x00", n-page, text[at[1]:]), height})
		}
	}
	return keys
}

// isMargin asks for only a third of the pages, since left and right pages may differ.
func (l look) isMargin(page int, line pdf.Line) bool {
	return slices.ContainsFunc(inMargin(page, line), func(key marginLine) bool { return l.repeats[key] >= max(2, min(l.pages/3, 10)) })
}

func (l look) classify(page int, lines []pdf.Line) (kind Kind, level int) {
	first, last := lines[0], lines[len(lines)-1]
	scale := first.Size / l.bodySize
	title := len(lines) <= 3 && (first.Bold || !strings.Contains(first.Text, "=")) && strings.ContainsFunc(first.Text, unicode.IsLetter)
	switch {
	case l.isMargin(page, first):
		return Margin, 0
	case first.Cells > 1:
		return Row, 0
	case title && scale >= 1.7:
		return Heading, 1
	case title && (scale >= 1.3 || scale >= 1.1 && first.Bold):
		return Heading, 2
	case title && scale > 0.9 && first.Bold && last.Bold && !strings.HasSuffix(last.Text, "."):
		return Heading, 3
	}
	return Paragraph, 0
}

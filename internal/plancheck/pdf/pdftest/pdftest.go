// Package pdftest writes small PDF files for tests.
package pdftest

import (
	"bytes"
	"fmt"
	"strings"
)

// A Page is a US Letter page, 612 by 792 points.
type Page struct {
	Content string // drawing operators: see [Text], [Bold] and [Picture]
	Entries string // more of the page's dictionary, such as "/Rotate 90"
}

// Picture draws an image over the whole page, as a scanner does.
const Picture = "q 612 0 0 792 0 0 cm BI /W 2 /H 1 /CS /G /BPC 8 /F /AHx ID 40C0> EI Q\n"

// Text draws ASCII text in Helvetica, with its baseline y points from the top.
func Text(x, y, size float64, text string) string { return draw("Regular", x, y, size, text) }

// Bold is [Text] in Helvetica Bold.
func Bold(x, y, size float64, text string) string { return draw("Bold", x, y, size, text) }

// Line draws a straight line between two points, measured from the top left.
func Line(x0, y0, x1, y1 float64) string {
	return fmt.Sprintf("0.5 w %g %g m %g %g l S\n", x0, 792-y0, x1, 792-y1)
}

// Shade fills a rectangle with light grey.
func Shade(x, y, width, height float64) string {
	return fmt.Sprintf("q 0.9 g %g %g %g %g re f Q\n", x, 792-y-height, width, height)
}

var escape = strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`)

func draw(font string, x, y, size float64, text string) string {
	return fmt.Sprintf("BT /%s %g Tf %g %g Td (%s) Tj ET\n", font, size, x, 792-y, escape.Replace(text))
}

// File returns a PDF with the given pages.
func File(pages ...Page) []byte { return file("", pages) }

// Encrypted returns a PDF that asks for a password.
func Encrypted() []byte {
	key := "<" + strings.Repeat("ab", 32) + ">"
	return file("/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O "+key+" /U "+key+" >> /ID [<01> <01>]", []Page{{}})
}

func file(trailer string, pages []Page) []byte {
	font := "<< /Type /Font /Subtype /Type1 /Encoding /WinAnsiEncoding /BaseFont /Helvetica%s >>"
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", fmt.Sprintf(font, ""), fmt.Sprintf(font, "-Bold")}
	var kids []string
	for _, p := range pages {
		kids = append(kids, fmt.Sprintf("%d 0 R", len(objects)+1))
		objects = append(objects,
			fmt.Sprintf("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents %d 0 R /Resources << /Font << /Regular 3 0 R /Bold 4 0 R /Symbol << /Type /Font /Subtype /Type1 /BaseFont /Symbol >> >> >> %s >>", len(objects)+2, p.Entries),
			fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(p.Content), p.Content))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Count %d /Kids [%s] >>", len(pages), strings.Join(kids, " "))

	var out, table bytes.Buffer
	out.WriteString("%PDF-1.4\n")
	for i, object := range objects {
		fmt.Fprintf(&table, "%010d 00000 n \n", out.Len())
		fmt.Fprintf(&out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	size := len(objects) + 1
	return fmt.Appendf(out.Bytes(), "xref\n0 %d\n0000000000 65535 f \n%strailer\n<< /Size %d /Root 1 0 R %s >>\nstartxref\n%d\n%%%%EOF\n",
		size, &table, size, trailer, out.Len())
}

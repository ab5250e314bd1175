package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/plancheck/report"
)

func TestPDFLosesNothingSilently(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a PDF")
	}
	var pages []pdftest.Page
	for i, door := range []string{"Door 7 is 30 in wide.", "Door 41 is 34 in wide.", "Door 88 is 28 in wide."} {
		content := pdftest.Text(72, 50, 11, door) + pdftest.Text(72, 770, 9, fmt.Sprintf("Job 2417, sheet %d of 12", i+5))
		for line := range 5 {
			content += pdftest.Text(72, 200+14*float64(line), 11, "The walls are painted, the floor is oak and the roof is slate.")
		}
		pages = append(pages, pdftest.Page{Content: content})
	}
	pages[1].Content += pdftest.Picture
	doc := read(t, "a.pdf", pdftest.File(pages...))
	for _, p := range doc.Passages {
		if (p.Kind == report.Margin) != strings.HasPrefix(p.Text, "Job") {
			t.Errorf("%q is a %s", p.Text, p.Kind)
		}
	}
	figures := slices.DeleteFunc(slices.Clone(doc.Passages), func(p report.Passage) bool { return p.Kind != report.Figure })
	if len(figures) != 1 || figures[0].Page != 2 {
		t.Errorf("figures: %+v", figures)
	}
}

func TestPDFFigureHasAnImage(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a PDF")
	}
	ramp := pdftest.Line(100, 300, 400, 220) + pdftest.Line(100, 300, 400, 300) + pdftest.Line(400, 220, 400, 300) + pdftest.Text(230, 280, 8, "1:8")
	doc := read(t, "a.pdf", pdftest.File(pdftest.Page{Content: pdftest.Text(72, 100, 11, "The ramp is shown below.") + ramp}, pdftest.Page{Content: pdftest.Picture}))
	wantPassages(t, doc, "page 1, paragraph: The ramp is shown below.", "page 1, figure: 1:8", "page 2, scan: ")
	figure, err := doc.Image(t.Context(), 1)
	if err != nil || figure.Width < 3*figure.Height {
		t.Errorf("the figure is %d by %d, %v", figure.Width, figure.Height, err)
	}
	scan, err := doc.Image(t.Context(), 2)
	if err != nil || scan.Height != 1568 {
		t.Errorf("the scan is %d high, %v", scan.Height, err)
	}
}

func TestPDFTableKeepsItsHeaderOverThePage(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a PDF")
	}
	row := func(y float64, door, width string) string {
		return pdftest.Text(72, y, 10, door) + pdftest.Text(200, y, 10, width)
	}
	doc := read(t, "a.pdf", pdftest.File(
		pdftest.Page{Content: row(600, "Door", "Width (mm)") + row(614, "D1", "815")},
		pdftest.Page{Content: row(200, "D2", "700") + row(214, "D3", "900")}))
	if p := doc.Passages[len(doc.Passages)-1]; p.Text != "D3 | 900" || p.Header != "Door | Width (mm)" || p.Table != 1 || p.Row != 4 {
		t.Errorf("got %+v", p)
	}
}

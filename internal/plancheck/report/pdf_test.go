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

package pdf_test

import (
	"testing"

	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
)

func TestTablesOfOneWidth(t *testing.T) {
	// grid draws two rows from top, with a line at each of down and a cell from each of lefts.
	grid := func(top float64, down, lefts []float64, cells ...string) (content string) {
		for i := range 3 {
			content += pdftest.Line(70, top+16*float64(i), 400, top+16*float64(i))
		}
		for _, x := range down {
			content += pdftest.Line(x, top, x, top+32)
		}
		for i, cell := range cells {
			content += at(lefts[i%len(lefts)]+3, top+12+16*float64(i/len(lefts)), cell)
		}
		return content
	}
	doors := func(down ...float64) string {
		return grid(100, append(down, 150), []float64{70, 150}, "Door", "Width", "D1", "815")
	}
	windows := func(divider float64, down ...float64) string {
		return grid(152, append(down, divider), []float64{70, divider}, "Window", "Sill", "W1", "900")
	}
	title := pdftest.Bold(73, 146, 10, "Windows")
	const two = "T Door | Width // D1 | 815\nH Windows\nT Window | Sill // W1 | 900"
	checkLayouts(t, []layoutTest{
		{"framed, with other columns", doors(70, 400) + title + windows(250, 70, 400), two},
		{"framed, with the same columns", doors(70, 400) + title + windows(150, 70, 400), two},
		{"open, with other columns", doors() + title + windows(250), two},
		{"one frame round both", doors(70, 400) + title + windows(150, 70, 400) + pdftest.Line(70, 132, 70, 152) + pdftest.Line(400, 132, 400, 152),
			"T Door | Width // D1 | 815 // Windows |  // Window | Sill // W1 | 900"},
	})
}

package web_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/pdf"
	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/internal/plancheck/web"
)

// doorPlan draws a door that swings between two walls, at the right of the page's top third.
const doorPlan = "4 w 340 560 m 400 560 l S 480 560 m 540 560 l S 1 w 400 560 m 400 640 l 444 640 480 604 480 560 c S\n"

var doorPlanArea = pdf.Rect{X: 0.53, Y: 0.16, W: 0.38, H: 0.19}

// addPrintedCode adds an invented code of three pages, of which the last has no text.
func (s *site) addPrintedCode(edition string) codes.Code {
	s.t.Helper()
	rule := pdftest.Bold(72, 140, 11, "404.2.3 Clear width") + pdftest.Text(72, 156, 11, "A door shall open 32 inches (815 mm) or") +
		pdftest.Text(72, 170, 11, "more, measured as in Diagram 1.") + doorPlan + pdftest.Text(420, 250, 8, "815 mm") + pdftest.Bold(340, 270, 9, "Diagram 1 A door in plan")
	code, err := s.svc.Library().Add(s.t.Context(), "doors", codes.Document{
		Title: "An invented code for doors", Edition: edition, Gaps: []string{"page 3 has no text layer"}, Pages: 3,
		PDF: pdftest.File(pdftest.Page{Content: pdftest.Bold(72, 140, 24, edition)}, pdftest.Page{Content: rule}, pdftest.Page{Content: pdftest.Picture}),
		Provisions: []codes.Provision{
			{Number: "Use of guidance", Text: "A door may be built in other ways."},
			{Number: "404.2.3", Heading: "Clear width", Text: "A door shall open 32 inches (815 mm) or more, measured as in Diagram 1.", Regions: []codes.Region{
				{Page: 2, Rect: pdf.Rect{X: 0.115, Y: 0.163, W: 0.36, H: 0.058}, Kind: codes.TextRegion},
				{Page: 2, Rect: doorPlanArea, Kind: codes.DiagramRegion, Label: "Diagram 1"},
			}},
		},
	})
	if err != nil {
		s.t.Fatal(err)
	}
	return code
}

const fitsWidth = `shown("html, .panel, #report").every(e => e.scrollWidth <= e.clientWidth)`

// shootBoth checks that the page fits a laptop and a phone.
func (b *tab) shootBoth(name string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(390, 800))
	b.until(fitsWidth)
	b.shoot(name + "-narrow")
	b.do(chromedp.EmulateViewport(1280, 800))
	b.until(fitsWidth)
	b.shoot(name)
}

func testPrinted(t *testing.T, chromium context.Context) {
	const drawn = `shown(%q).filter(e => e.naturalWidth > 0).length === %d`
	const noneAskedFor = `!performance.getEntriesByType("resource").some(e => e.name.includes("/image"))`
	cfg, _ := withModel(t, doors.Forever())
	s := newSite(t, cfg)
	s.addPrintedCode("2030")
	b := openTab(t, chromium, s)
	b.sees(".choice .caution", "Incomplete: page 3 has no text layer")
	b.shootBoth("home")

	b.do(chromedp.Navigate(b.url + "/codes?code=doors&q=door+width"))
	b.sees("#hits .alert", "page 3 has no text layer")
	b.until(`shown(".hit summary b").map(e => e.textContent).join() === "§ 404.2.3 Clear width,Use of guidance" && ` + noneAskedFor)
	b.click(".hit summary")
	b.until(drawn, ".printed img", 2)
	b.shootBoth("search")
	b.until(`!(shown(".printed a")[1].target = "")`)
	b.click(".printed a:last-of-type")
	b.counts("#area", 1)
	b.until(drawn, `[alt^="Page 2 "]`, 1)
	b.shootBoth("page")
	b.press(kb.ArrowRight)
	b.until(drawn, `[alt^="Page 3 "]`, 1)
	b.counts("[rel=next]", 0)
	b.until(`(shown("[name=page]")[0].select(), true)`)
	b.press("1" + kb.Enter)
	b.until(drawn, `[alt^="Page 1 "]`, 1)

	b.do(chromedp.Navigate(b.url))
	b.upload("doors.md", reviewtest.Schedule(2))
	b.sees("#progress", "Complete")
	b.sees("#alerts", "Code doors is incomplete")
	b.click("#finding-1 > summary")
	b.until(drawn, "#finding-1 .printed img", 2)
	b.shootBoth("finding")
	s.addPrintedCode("2040")
	b.do(chromedp.Reload())
	b.sees("#finding-1 .notice", "replaced or removed")
	b.counts(".printed", 0)
}

func testFigures(t *testing.T, chromium context.Context) {
	s := newSite(t, web.Config{})
	content := pdftest.Text(72, 100, 12, "The doors of the first floor are drawn and listed below.") + pdftest.Text(420, 250, 8, "815 mm") + doorPlan
	for i, row := range [][2]string{{"Door", "Width"}, {"1", "32 in"}, {"2", "30 in"}} {
		content += pdftest.Text(72, 400+16*float64(i), 12, row[0]) + pdftest.Text(200, 400+16*float64(i), 12, row[1])
	}
	sum, err := s.svc.Create(t.Context(), review.Request{Name: "doors.pdf", Data: pdftest.File(pdftest.Page{Content: content})})
	if err != nil {
		t.Fatal(err)
	}
	s.stop()
	figure := 0
	err = reviewtest.Rewrite(s.dir, sum.ID, func(passages []report.Passage) {
		for i, p := range passages {
			passages[i].Unsure = i == len(passages)-1
			if strings.Contains(p.Text, "815 mm") {
				passages[i].Kind, passages[i].Area, figure = report.Figure, doorPlanArea, i
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	s.cfg, _ = withModel(t, doors.Forever())
	s.start()

	b := openTab(t, chromium, s)
	b.click("#reviews a")
	b.sees("#progress", "Complete")
	b.click("#tab-gaps")
	b.sees(".gap", "(a figure) 815 mm")
	b.counts(fmt.Sprintf(`#passage-%d rect[width="38.00%%"]`, figure), 1)
	b.until(`shown(".sheet img")[0].naturalWidth > 0`)
	b.shoot("shaded")
	b.click(".views a:last-child")
	b.until(`shown(".paper figure img")[0].naturalWidth > 0`)
	b.counts("tr.unsure", 1)
	b.sees(".doubt", "wrong headers")
	b.until(`(document.querySelector("#tab-report").checked = true)`)
	b.shootBoth("text")
}

func TestImagesOutOfRange(t *testing.T) {
	cfg, _ := withModel(t, doors.Forever())
	s := newSite(t, cfg)
	pages := "/codes/" + s.addPrintedCode("2030").PDF + "/pages/"
	figures := s.finish(s.upload("doors.md", reviewtest.Schedule(1), "code=doors")) + "/figures/"
	for _, path := range []string{pages + "0", pages + "4", pages + "x/image", pages + "1/image?area=0,0,NaN,1", pages + "1/image?area=0,0,9,9", figures + "0", figures + "-1"} {
		want(t, s.do("GET", path, ""), http.StatusNotFound)
	}
	want(t, s.do("GET", pages+"1/image?area=top", ""), http.StatusBadRequest, "four fractions")
	s.addPrintedCode("2040")
	want(t, s.do("GET", pages+"1", ""), http.StatusNotFound, "replaced or removed")
	want(t, s.do("GET", pages+"1/image", ""), http.StatusNotFound, "replaced or removed")
}

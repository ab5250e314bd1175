package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/web"
)

func (b *tab) opens(finding string) {
	b.t.Helper()
	b.click(finding + " > summary")
	b.counts(finding+"[open] dl", 1)
}

func (b *tab) issuesLetter(outcome string) {
	b.t.Helper()
	b.click("#issue")
	b.sees("#issued", outcome)
}

func TestTwoRoundsToALetter(t *testing.T) {
	browser := startBrowser(t)
	s, _ := roundSite(t)
	b := openTab(t, browser, s)
	b.upload("doors.md", []byte(firstDoors))
	b.sees("#progress", "Complete")
	for _, finding := range []string{"#finding-1", "#finding-2", "#finding-3", "#finding-4"} {
		b.opens(finding)
		b.press("a")
		b.sees(finding+" .decision", "Accepted")
	}
	b.click("#to-letter")
	for name, text := range map[string]string{"addressee": "Juniper Design", "project": "Juniper Flats", "reviewer": "A. Okafor", "office": "Town of Alder"} {
		b.fill("[name="+name+"]", text)
	}
	b.click("#save")
	b.sees(".done", "saved")
	b.issuesLetter("3 comments")
	b.click(".lead a")

	// A refused upload keeps the form, with its files.
	b.click("#resubmit")
	b.sees("h1", "Round 2")
	b.choose(review.File{Name: "doors-rev1.md", Data: []byte(secondDoors)})
	b.attach("#responses", review.File{Name: "responses.pdf", Data: []byte("no PDF")})
	b.click("#upload button")
	b.sees(".refusal", "responses.pdf: the PDF is damaged")
	b.shootBoth("refused")
	b.until(`(dataTransfer => {
		dataTransfer.items.add(new File([%q], "responses.txt"));
		return !shown("#responses")[0].dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
	})(new DataTransfer())`, doorResponses)
	b.click("#upload button")
	b.sees("#progress", "Complete")
	b.sees("#standing", "3 comments open (1 new), 1 closed")
	for finding, tag := range map[string]string{"1": "Resolved", "2": "Still open", "3": "Wrongly fixed", "4": "Carried over", "5": "New"} {
		b.sees("#finding-"+finding+" .tag", tag)
	}
	b.click("[name=filter][value=closed]")
	b.counts(".finding", 1)
	b.opens("#finding-1")
	b.sees("#finding-1 .was", "Door A opens 30 in")
	b.sees("#finding-1 .response", "widened <i>as asked</i>")
	b.sees("#report mark.current", "Door A opens 34 in")
	b.press("a")
	b.sees("#finding-1 .decision", "Accepted")

	b.click("#finding-1 .to-change")
	b.counts(".change", 3)
	b.sees(".change:target del", "30")
	b.sees(".change:target ins", "34")
	b.click("#change-2 a.tag")
	b.counts("#finding-3[open] dl", 1)

	// The reviewer has the last word.
	b.click("[name=filter][value=still-asked]")
	b.counts(".finding", 3)
	b.click("#resolved-3")
	b.sees("#standing", "2 comments open")
	b.opens("#finding-2")
	b.click("#resolved-2")
	b.sees("#resolved-2[aria-pressed=true]", "Resolved")
	b.opens("#finding-5")
	b.press("d")
	b.sees("#standing", "0 comments open, 3 closed")
	b.click("#finding-5 > summary")
	b.counts("#no-match", 1)

	b.click("#round nav a")
	b.sees("#round", "gone on to round 2")
	b.click("#round nav a:last-child")
	b.sees("#round [aria-current]", "Round 2")
	b.click("#to-letter")
	b.sees("h1", "round 2")
	b.issuesLetter("closed")
	b.do(chromedp.Navigate(await[string](b, `shown("#issued a")[0].href`)))
	for _, text := range []string{"Juniper Flats", "A. Okafor", "it serves a cupboard", "Door A opens 34 in"} {
		b.sees("body", text)
	}
	b.until(`!/DRAFT|still open|Door G/i.test(document.body.innerText)`)
	b.shootBoth("letter")
}

func TestSampleHasASecondRound(t *testing.T) {
	browser := startBrowser(t)
	for _, format := range []string{"md", "pdf"} {
		b := openTab(t, browser, newSite(t, web.Config{}))
		b.click("#sample [value=" + format + "]")
		b.sees("#progress", "Complete")
		b.shootBoth(format + "-first")
		b.click("#sample-round")
		b.sees("#standing", "3 comments open (1 new), 4 closed")
		b.sees("#progress", "Complete")
		b.counts("#alerts .alert", 1) // that the model is a script
		b.shootBoth(format + "-second")
		b.opens("#finding-7")
		b.sees("#finding-7 .verdict", "Wrongly fixed")
		b.shootBoth(format + "-comment")
		b.click("#to-changes")
		b.sees("ins", "31.5")
		b.shootBoth(format + "-changes")
	}
}

func TestAChangedFigureShowsBothImages(t *testing.T) {
	browser := startBrowser(t)
	drawing := func(rise float64) []byte {
		const picture = "q 300 0 0 150 100 492 cm BI /W 2 /H 1 /CS /G /BPC 8 /F /AHx ID A0E0> EI Q\n"
		text := pdftest.Text(72, 80, 11, "Door A opens 30 in clear. The figure shows the ramp that leads up to it from the yard.")
		return pdftest.File(pdftest.Page{Content: text + picture + pdftest.Line(120, 270, 380, 270-rise)})
	}
	s, _ := roundSite(t)
	first := s.finish(s.upload("plan.pdf", drawing(20), "code=digest"))
	second := s.finish(s.resubmit(first, "report:plan.pdf="+string(drawing(50))))
	b := openTab(t, browser, s)
	b.do(chromedp.Navigate(b.url + second + "/compare"))
	b.until(`shown(".old img").some(e => e.naturalWidth && e.src.includes(%q)) && shown(".new img").some(e => e.naturalWidth && e.src.includes(%q))`, first, second)
	b.shootBoth("figure")
}

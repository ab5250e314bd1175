package web_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/internal/plancheck/web"
	"github.com/tenon/tenon/tenontest"
)

func TestBrowser(t *testing.T) {
	chromium := startBrowser(t)
	t.Run("Live", func(t *testing.T) { testLive(t, chromium) })
	t.Run("Decisions", func(t *testing.T) { testDecisions(t, chromium) })
	t.Run("Pages", func(t *testing.T) { testPages(t, chromium) })
	t.Run("Scan", func(t *testing.T) { testScan(t, chromium) })
	t.Run("Sample", func(t *testing.T) { testSample(t, chromium) })
	t.Run("Narrow", func(t *testing.T) { testNarrow(t, chromium) })
	t.Run("Printed", func(t *testing.T) { testPrinted(t, chromium) })
	t.Run("Figures", func(t *testing.T) { testFigures(t, chromium) })
	t.Run("Submission", func(t *testing.T) { testSubmission(t, chromium) })
	t.Run("Facts", func(t *testing.T) { testFacts(t, chromium) })
	t.Run("Amended", func(t *testing.T) { testAmended(t, chromium) })
}

// The model stalls after each of the first two rooms: once for a cancel, once for a restart.
func testLive(t *testing.T, chromium context.Context) {
	first, firstAsked := stall()
	second, secondAsked := stall()
	watching := make(chan struct{})
	held := tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		select {
		case <-watching:
		case <-t.Context().Done():
		}
		return reviewtest.Doors(r)
	})
	cfg, model := withModel(t, held, doors.Times(2), first, doors.Times(3), second, doors.Forever())
	s := newSite(t, cfg)
	b := openTab(t, chromium, s)
	b.upload("doors.md", reviewtest.Schedule(3))
	b.sees("#latest", "Reading")
	b.until(`window.neverReloaded = true`)
	close(watching)

	b.counts(".finding", 1)
	b.sees("#latest", "finding 1")
	b.sees("#report mark", "Door 1 opens 32 in clear.")
	b.sees("#progress", "1 of 3 parts")
	b.until(`/^\$0\.\d*[1-9]\d* so far$/.test(shown("#cost")[0].textContent)`)
	b.press("ja")
	b.sees("#finding-1 .decision", "Accepted")
	b.shoot("running")

	<-firstAsked
	b.click("#controls button")
	b.sees("#progress", "Cancelled")
	b.sees("#alerts", "not fully reviewed")
	b.click("#controls button")
	b.counts(".finding", 2)

	<-secondAsked
	b.press("jeHalf typed. ")
	s.stop()
	b.sees("#toast", "cannot be reached")
	s.start()
	b.sees("#progress", "Complete")
	b.counts(".finding", 3)
	b.until(`window.neverReloaded && !shown("#toast")[0].textContent && document.activeElement.value.includes("Half typed.")`)
	if n := len(model.Requests()); n != 11 {
		t.Errorf("%d requests, want nine replies and two that were cut off", n)
	}

	b.click(".brand")
	b.sees("#reviews", "1 not compliant")
	b.shoot("home")
	b.click("#reviews a")
	b.sees("#finding-1 .decision", "Accepted")
}

func testDecisions(t *testing.T, chromium context.Context) {
	b := openTab(t, chromium, newSite(t, web.Config{}))
	b.click("#sample [value=md]")
	b.sees("#progress", "Complete")
	b.sees("#alerts", "script")
	b.until(`!document.querySelector(".finding form")`) // or a long review would stall the browser

	b.click("#finding-7 > summary")
	b.sees("mark.current", "Restroom")
	b.onScreen("mark.current")
	b.sees("#finding-7 .section mark", "at least 32 inches")
	b.shoot("open")
	b.click("#finding-7 [value=accept]")
	b.sees("#finding-7 .decision", "Accepted")

	b.click(`mark[data-findings="4"]`)
	b.sees(".finding[open] .working", "384")
	b.press("e")
	b.until(`(document.activeElement.select(), document.activeElement.name === "explanation")`)
	b.press("=Too springy.")
	b.shoot("edit")
	b.onScreen("#finding-4 [value=edit]")
	b.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(kb.ModifierCtrl)))
	b.sees("#finding-4 .explanation", "=Too springy.")
	b.press("kd")
	b.sees("mark.dismissed", "roof uplift")
	b.press("u")
	b.sees("#count-missing", "3")
	b.press("d")
	b.sees("#count-undecided", "7")

	b.click("[name=filter][value=does_not_comply]")
	b.counts(".finding", 3)
	b.press("jjj")
	b.counts("#finding-7[open]", 1)
	b.click("#tab-gaps")
	b.sees(".gap", "ridge beam")
	b.sees("#report .unchecked", "roof uplift")
	b.shoot("gaps")
	b.press(kb.ArrowRight)
	b.counts("#calls .refused", 3)
	b.shoot("calls")
	b.press("/how wide must a door be" + kb.Enter)
	b.sees(".hit", "404.2.3")
	b.click(".hit summary")
	b.counts(".hit .section", 1)
	b.shoot("search")

	dir := t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ link, ext, has string }{
		{"[download]", "html", "=Too springy."}, {"[href$=csv]", "csv", "'=Too springy."}, {"[href$=json]", "json", `"state": "accepted"`},
	} {
		b.click("[popovertarget]")
		b.shoot("export")
		b.click("#exports " + c.link)
		eventually(t, "the "+c.ext+" file is saved", func() bool {
			files, _ := filepath.Glob(filepath.Join(dir, "juniper-flats-*."+c.ext))
			data, _ := os.ReadFile(strings.Join(files, ""))
			return strings.Contains(string(data), c.has)
		})
	}
}

func testPages(t *testing.T, chromium context.Context) {
	cfg, _ := withModel(t, doors.Forever())
	b := openTab(t, chromium, newSite(t, cfg))
	b.upload("doors.pdf", pdftest.File(
		pdftest.Page{Content: pdftest.Text(72, 100, 12, "The schedule of doors is on the next page of this report.")},
		pdftest.Page{Content: pdftest.Text(153, 396, 12, "Door 9 opens 30 in clear. It leads to a yard that is 20 ft long.")},
	))
	b.click("#finding-1 > summary")
	b.onScreen("#page-2 .current rect")
	// The sentence starts a quarter of the way across the page, and half way down.
	b.until(`shown("#page-2 img")[0].naturalHeight > 1000 && (() => {
		const [page, box] = shown("#page-2 img, .current rect").map(e => e.getBoundingClientRect());
		return Math.abs((box.left-page.left)/page.width - 0.25) < 0.01 && Math.abs((box.bottom-page.top)/page.height - 0.5) < 0.01;
	})()`)
	b.click("#tab-gaps")
	b.click(".gap a")
	b.until(`shown("#page-1 .picked rect").some(e => getComputedStyle(e).fill !== "none" && e.getBoundingClientRect().top > 0)`)
	b.click(".views a:last-child")
	b.sees("#report mark", "Door 9 opens 30 in clear.")
	b.sees("#report span.unchecked", "20 ft long")
}

func testScan(t *testing.T, chromium context.Context) {
	cfg, _ := withModel(t,
		tenontest.Reply(tenontest.Call("lookup_building_code", `{"section":"405.2"}`)),
		tenontest.Reply(tenontest.Call("record_finding", `{"report_quote":"A ramp leads to the door.", "passage":1, "section":"405.2",
			"section_quote":"at most 1:12", "verdict":"information_missing", "explanation":"No slope is given.", "action":"Give it."}`)),
		tenontest.Say("Done."))
	b := openTab(t, chromium, newSite(t, cfg))
	b.upload("scan.pdf", pdftest.File(pdftest.Page{Content: pdftest.Picture}))
	b.sees("#progress", "Complete")
	b.click("#page-1 circle")
	b.sees("#finding-1 .notice", "not verified against text")
	b.counts("#page-1 .current .whole", 1)
	b.shoot("page")
	b.click(".brand")
	b.until(`window.confirm = question => question.includes("scan.pdf")`)
	b.click("#reviews button")
	b.sees("#reviews", "None yet")
}

func testSample(t *testing.T, chromium context.Context) {
	b := openTab(t, chromium, newSite(t, web.Config{NoModel: cli.ErrNoModel}))
	b.shoot("home")
	b.until(`(() => {
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File(["Door 1 opens 30 in clear."], "dropped.md"));
		return !document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
	})()`)
	b.sees(".drop", "dropped.md")
	b.click("#upload button")
	b.sees("[role=alert]", "set ANTHROPIC_API_KEY")

	b.do(chromedp.EmulateViewport(1440, 940))
	b.click("#sample [value=pdf]")
	b.sees("#progress", "Complete")
	b.counts(".finding", 10)
	b.counts(`.sheet [data-findings="8"]`, 3)
	b.press("ja")
	b.sees("#finding-1 .decision", "Accepted")
	b.shoot("list")
	b.click(`.sheet [data-findings="4"] rect`)
	b.sees(".finding[open] .working", "384")
	b.until(`shown(".sheet img")[0].naturalHeight`)
	b.until(`(shown(".finding[open]")[0].scrollIntoView(), true)`)
	b.shoot("pdf")
}

func testNarrow(t *testing.T, chromium context.Context) {
	const fits = `shown("html, .panel, #report, .tabs").every(e => e.scrollWidth <= e.clientWidth)`
	b := openTab(t, chromium, newSite(t, web.Config{Token: token}))
	b.do(chromedp.EmulateViewport(375, 760))
	b.fill("[name=token]", token+kb.Enter)
	b.sees("h2", "Projects")
	b.until(fits)
	b.shoot("home")
	b.click("#sample [value=md]")
	b.sees("#progress", "Complete")
	b.shoot("list")
	b.click("#finding-7 > summary")
	b.until(fits)
	b.shoot("finding")
	b.click("#finding-7 [data-show]")
	b.onScreen("mark.current")
	b.until(fits)
	b.shoot("report")
	b.click(`mark[data-findings="5"]`)
	b.onScreen("#finding-5[open] > summary")
}

package web_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/tenontest"
)

func clinicSite(t *testing.T) (*site, *tenontest.Server) {
	cfg, model := clinicScript(t).serve(t)
	s := newSite(t, cfg)
	s.addPrintedCode("2030")
	return s, model
}

func (s *site) reviewClinic(fields ...string) string {
	return s.finish(s.uploadAll(clinic, append(fields, "code=digest", "code=doors", "together=")...))
}

func testSubmission(t *testing.T, chromium context.Context) {
	s, _ := clinicSite(t)
	b := openTab(t, chromium, s)
	b.choose(clinic...)
	b.sees("#upload button", "these 4 files as one submission")
	b.until(`shown("[name=code]").every(e => e.checked = true)`)
	b.shootBoth("upload")
	b.click("#upload button")
	b.sees("#progress", "Complete")
	b.until(`shown(".file > h2").map(e => e.firstChild.data.trim()).join() === "narrative.md,site.pdf,schedule.md,sketch.pdf"`)
	b.counts(".finding", 6)
	b.sees("#notes", "Could not check, section 407: The supplier's sheet")
	b.click("#notes [data-show]")
	b.sees("#file-1 .here", "The lift is described")
	b.shootBoth("list")

	b.press("j")
	b.sees("#finding-1 .operand", "run = 200 in from site.pdf, page 2")
	b.sees("#finding-1 .working", "0.09")
	b.sees("#finding-1 .notice", review.FormulaNotice)
	b.counts("#finding-1 .section mark", 2)
	b.sees("#file-1 .current.here", "The ramp rises 18 in")
	b.shootBoth("calculation")
	b.click("#finding-1 dd + dd [data-show]")
	b.onScreen("#file-2-page-2 .current.here rect")
	b.until(`shown("#file-2-page-2 img")[0].naturalHeight`)
	b.shoot("second-place")

	b.press("j")
	b.sees("#finding-2 dd", "column Clear width")
	b.sees("#finding-2 dd", "All dimensions are in inches.")
	b.onScreen("#file-3 .current")
	b.press("j")
	b.sees("#finding-3 .tag", "3 rows")
	b.counts("#finding-3 .rows li", 3)
	b.counts("#file-3 tr:has(.current)", 3)
	b.press("nn")
	b.sees(".here", "Toilet")
	b.shootBoth("rows")

	b.press("j")
	b.until(`shown("#finding-4 .seen img").filter(e => e.naturalWidth).length === 2`)
	b.sees("#finding-4 .notice", review.DiagramNotice)
	b.counts("#file-4 .current .whole", 1)
	b.shootBoth("images")

	b.press("j")
	b.sees("#finding-5[open] .tag", "Conflict")
	b.counts("#finding-5 .section", 0)
	b.press("n")
	b.onScreen("#file-2-page-2 .here rect")
	b.shootBoth("conflict")
	b.press("jna")
	b.sees("#finding-6[open] .tag", "Omission")
	b.sees("#finding-6 .decision", "Accepted")
	b.counts("#report :is(.current, .here)", 0)
	b.shootBoth("omission")
	b.press("k")
	b.counts("#finding-5[open]", 1)

	b.click(".views a:last-child")
	b.click(`#file-2 mark[data-findings="5"]`)
	b.sees("#file-2 .here", "parking for 31 cars")
	b.click(`#file-4 mark`)
	b.counts("#finding-4[open]", 1)
	b.click("#tab-calls")
	b.sees("#calls h2", "The omissions pass")
	b.shootBoth("calls")
	b.do(chromedp.EmulateViewport(375, 760))
	b.click("#tab-report")
	b.click(`.files a[href="#file-3"]`)
	b.onScreen("#file-3 > h2")
	b.shoot("report-narrow")
}

func testFacts(t *testing.T, chromium context.Context) {
	s, model := clinicSite(t)
	path := s.reviewClinic("facts=storeys = 2")
	want(t, s.do("POST", path+"/findings/1", "decision=accept"), http.StatusSeeOther)
	b := openTab(t, chromium, s)
	b.click("#reviews a")
	b.click("#tab-facts")
	b.sees("#facts li:first-child", "Given by the reviewer")
	b.sees("#facts q", "The building is a dental clinic.")
	b.click("#facts li:last-child [data-show]")
	b.counts("#file-2-page-1 .here", 1)

	b.click("#correct button")
	b.sees("#toast", "have not changed")
	b.click(`[data-fact="use"]`)
	b.press("hospital")
	b.shootBoth("correct")
	b.click("#correct button")
	b.sees(".alert", "This is a new review")
	b.sees("#progress", "Complete")
	b.counts(".decision", 0)
	b.click("#tab-facts")
	b.sees("#facts li:nth-child(2)", "hospital")
	requests := model.Requests()
	if last := string(requests[len(requests)-1].Body); !strings.Contains(last, "use: hospital") || !strings.Contains(last, "storeys: 2") {
		t.Errorf("the model was not told the reviewer's facts: %s", last)
	}

	b.click("#tab-findings")
	b.click(".alert a")
	b.sees("#finding-1 .decision", "Accepted")
}

// Two parts run side by side, and the first amends one finding and withdraws another.
func testAmended(t *testing.T, chromium context.Context) {
	missing := func(quote string) tenontest.Block {
		return tenontest.Call(review.RecordTool, fields{
			"report_quote": quote, "section": "404.2.3", "section_quote": "32 inches (815 mm)",
			"verdict": review.InformationMissing, "explanation": "The first thought.", "action": "Say more.",
		})
	}
	amendment, amend := gate()
	withdrawal, withdraw := gate()
	second, goOn := gate()
	last, end := gate()
	door := lookup("digest", "404.2.3")
	cfg, _ := script{
		"part 1": {
			{door}, {missing("Door 1 opens")}, {missing("32 in clear")},
			{amendment, tenontest.Call(review.AmendTool, fields{"id": "1", "set": fields{"report_quote": "Room 1", "explanation": "The second thought."}})},
			{withdrawal, tenontest.Call(review.WithdrawTool, fields{"id": "2", "reason": "The width is given."})},
		},
		"part 2":    {{door}, {second, missing("Door 2 opens")}},
		"conflicts": {{last, tenontest.Text("None.")}},
	}.serve(t)
	cfg.PartBytes, cfg.Passes, cfg.Run.Limits.Parallel = 2000, []review.Pass{review.Checks, review.Conflicts}, 2
	s := newSite(t, cfg)
	b := openTab(t, chromium, s)
	b.upload("doors.md", reviewtest.Schedule(2))
	b.counts(".finding", 2)
	b.counts(".checks .task.running", 2)
	b.counts(".conflicts .task.pending", 1)
	b.sees("#alerts", "no pass for facts or omissions")
	b.until(`!shown("#alerts")[0].textContent.includes("not finished")`)
	b.shootBoth("running")

	b.press("jeHalf typed. ")
	stale, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location.pathname + "/findings/1 " + document.querySelector("[name=revision]").value`))
	if err != nil {
		t.Fatal(err)
	}
	amend()
	b.sees("#finding-1[open] .explanation", "The second thought.")
	b.sees("#toast", "amended finding 1")
	b.until(`shown("#report mark").map(e => e.textContent).join() === "Room 1,32 in clear"`)
	b.until(`document.activeElement.value.includes("Half typed.")`)
	path, revision, _ := strings.Cut(stale, " ")
	want(t, s.do("POST", path, "decision=accept&revision="+revision), http.StatusConflict, "read it again")

	b.click("#finding-1 [type=reset]")
	b.press("j")
	b.counts("#finding-2[open]", 1)
	withdraw()
	b.sees("#toast", "withdrawn finding 2")
	b.sees("#notes", "The width is given.")
	b.counts(".finding, #report mark", 2)
	b.sees("#stages", "1 of 2 parts")

	goOn()
	b.counts(".conflicts .task.running", 1)
	b.press("jj")
	b.counts("#finding-3[open]", 1)
	b.shoot("withdrawn")
	end()
	b.sees("#progress", "Complete")
	b.counts("#stages", 0)
}

func TestSeveralFilesMustBeAskedFor(t *testing.T) {
	s, _ := clinicSite(t)
	want(t, s.uploadAll(clinic, "code=digest"), http.StatusBadRequest, "choose one report", "None yet")
	want(t, s.uploadAll([]review.File{clinic[0], clinic[0]}, "code=digest", "together="), http.StatusUnprocessableEntity, "rename one")
	want(t, s.uploadAll([]review.File{clinic[0], {Name: "b.pdf"}}, "code=digest", "together="), http.StatusUnprocessableEntity, "b.pdf", "None yet")
	want(t, s.uploadAll(clinic, "code=digest", "together=", "facts=an office"), http.StatusBadRequest, "use = office", ">an office</textarea>")

	pages := s.reviewClinic() + "/pages/"
	want(t, s.do("GET", pages+"2?file=2", ""), http.StatusOK)
	for _, absent := range []string{"1", "2?file=4", "1?file=0", "1?file=5", "1?file=x"} {
		want(t, s.do("GET", pages+absent, ""), http.StatusNotFound)
	}
}

func TestCorrectingFacts(t *testing.T) {
	s, _ := clinicSite(t)
	path := s.reviewClinic()
	want(t, s.do("POST", path+"/facts", "facts=office"), http.StatusBadRequest, "use = office")
	want(t, s.do("POST", path+"/facts", "facts=use%3D"), http.StatusUnprocessableEntity, "needs a name and a value")
	want(t, s.do("POST", path+"/facts", "facts=use%3Da%0AUse%3Db"), http.StatusUnprocessableEntity, "given twice")
	want(t, s.do("POST", "/reviews/00000000/facts", "facts=use%3Da"), http.StatusNotFound)

	const form = "facts=use%3D%3C/textarea%3E%3Cx-probe%3E"
	corrected, _, _ := strings.Cut(s.finish(s.do("POST", path+"/facts", form)), "?")
	if again := s.finish(s.do("POST", path+"/facts", form)); corrected == path || again != corrected+"?earlier=1" {
		t.Errorf("%s was corrected to %s, and then to %s", path, corrected, again)
	}
	if body := s.do("GET", corrected, "").Body.String(); strings.Contains(body, "<x-probe") || !strings.Contains(body, "&lt;x-probe") {
		t.Errorf("the fact is not shown as text: %s", body)
	}

	s.stop()
	s.cfg.NoModel = cli.ErrNoModel
	s.start()
	want(t, s.do("POST", path+"/facts", "facts=use%3Dshop"), http.StatusServiceUnavailable, "set ANTHROPIC_API_KEY")
	if list, _ := s.svc.List(); len(list) != 2 {
		t.Errorf("%d reviews, want the first and the corrected one", len(list))
	}
}

func TestChecksOnlyIsSaid(t *testing.T) {
	cfg, _ := withModel(t, doors.Forever())
	s := newSite(t, cfg)
	path := s.finish(s.upload("a.md", reviewtest.Schedule(1), "code=digest"))
	want(t, s.do("GET", path, ""), http.StatusOK, "ran the checks only")
}

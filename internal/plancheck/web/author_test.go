package web_test

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/internal/plancheck/web"
)

func TestReviewerInBrowser(t *testing.T) {
	chromium := startBrowser(t)
	t.Run("Undo", func(t *testing.T) { testUndo(t, chromium) })
	t.Run("Colleague", func(t *testing.T) { testColleague(t, chromium) })
	t.Run("Resumed", func(t *testing.T) { testResumedElsewhere(t, chromium) })
	t.Run("Unsaved", func(t *testing.T) { testUnsaved(t, chromium) })
	t.Run("Edit", func(t *testing.T) { testEdit(t, chromium) })
	t.Run("Filters", func(t *testing.T) { testFilters(t, chromium) })
	t.Run("Comment", func(t *testing.T) { testComment(t, chromium) })
	t.Run("Standard", func(t *testing.T) { testStandard(t, chromium) })
	t.Run("Seen", func(t *testing.T) { testSeen(t, chromium) })
	t.Run("NotChecked", func(t *testing.T) { testNotChecked(t, chromium) })
	t.Run("Outcome", func(t *testing.T) { testOutcome(t, chromium) })
	t.Run("Zoom", func(t *testing.T) { testZoom(t, chromium) })
}

// openSample shows the sample's finished review at 1280 by 800, and returns its path.
// Its finding 7 is a door that is too narrow.
func openSample(t *testing.T, chromium context.Context, format string) (*tab, *site, string) {
	s := newSite(t, web.Config{})
	path := s.finish(s.do("POST", "/sample", "format="+format))
	b := openTab(t, chromium, s)
	b.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(b.url+path))
	b.counts(".finding", 10)
	return b, s, path
}

// retype replaces the text of a field.
func (b *tab) retype(selector, text string) {
	b.t.Helper()
	b.until(`shown(%q).some(e => (e.focus(), e.select(), true))`, selector)
	b.press(kb.Backspace + text)
}

func (b *tab) pick(selector, label string) {
	b.t.Helper()
	b.until(`shown(%q).some(e => {
		e.selectedIndex = [...e.options].findIndex(o => o.text === %q);
		for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, {bubbles: true}));
		return e.selectedIndex >= 0;
	})`, selector, label)
}

func (b *tab) holds(selector, text string) {
	b.t.Helper()
	b.until(`shown(%q).some(e => e.value.includes(%q))`, selector, text)
}

// hide stops the page following the review, as if its tab were in the background.
func (b *tab) hide() {
	b.t.Helper()
	b.until(`Object.defineProperty(document, "hidden", {value: true, configurable: true})`)
}

func (s *site) load(path string) *review.Review {
	s.t.Helper()
	r, err := s.svc.Load(s.t.Context(), strings.TrimPrefix(path, "/reviews/"))
	if err != nil {
		s.t.Fatal(err)
	}
	return r
}

// decideAs decides as a colleague with a page of their own would.
func (s *site) decideAs(by, path string, number int, d review.Decision) {
	s.t.Helper()
	d.By = by
	if err := s.svc.Decide(s.t.Context(), strings.TrimPrefix(path, "/reviews/"), number, d); err != nil {
		s.t.Fatal(err)
	}
}

var widen = review.Assessment{Verdict: review.DoesNotComply, Explanation: "Ben's wording.", Action: "Ben's action."}

func testUndo(t *testing.T, chromium context.Context) {
	b, s, path := openSample(t, chromium, "md")
	b.click("#finding-7 > summary")
	b.press("e")
	b.retype("#finding-7 [name=note]", "See sheet 4.")
	b.click("#finding-7 [value=edit]")
	b.sees("#finding-7 .decision", "Edited")
	b.press("d")
	b.sees("#finding-7 .decision", "Dismissed")

	s.mu.Lock() // so that both keys are pressed before the server answers
	b.press("uu")
	s.mu.Unlock()
	b.sees("#finding-7 .decision", "Edited")
	b.press("ja") // which is answered after anything that the second key sent
	b.sees("#finding-8 .decision", "Accepted")
	if d := s.load(path).Findings[6].Decision; d.State != review.Edited || d.Note != "See sheet 4." || d.By == "" {
		t.Errorf("after two undos: %+v", d)
	}

	b.hide()
	b.press("u")
	b.counts("#finding-8 .decision", 0)
	b.press("a")
	b.sees("#finding-8 .decision", "Accepted")
	s.decideAs("Ben", path, 8, review.Decision{State: review.Edited, Edit: &widen, Note: "Ben's note."})
	b.click("#finding-8 [value=undo]")
	b.sees("#toast", "changed since you read it")
	b.sees("#finding-8 dl", "Ben's note.")
	b.sees("#finding-8 .signed", "by Ben, ")
}

func testColleague(t *testing.T, chromium context.Context) {
	b, s, path := openSample(t, chromium, "md")
	b.click("#finding-7 > summary")
	b.press("eMine. ")
	s.decideAs("Ben", path, 3, review.Decision{State: review.Dismissed})
	b.sees("mark.dismissed", "roof uplift")
	s.decideAs("Ben", path, 7, review.Decision{State: review.Edited, Edit: &widen})
	b.sees("#toast", "Ben has edited finding 7")
	b.press("Still typing. ")
	b.holds("#finding-7 [name=explanation]", "Mine. Still typing. ")
	b.holds("#finding-7 [name=action]", "Ben's action.")

	b.click("#finding-7 [value=edit]")
	b.sees("#finding-7 .failure", "changed since you read it")
	b.shoot("refused")
	b.click("#finding-7 [value=edit]")
	b.sees("#finding-7 .explanation", "Mine. Still typing.")
	b.sees("#finding-7 dl", "Ben's action.")
	s.decideAs("Ben", path, 3, review.Decision{})
	b.sees("#count-dismissed", "0")
	b.counts("mark.dismissed", 0)
}

func testResumedElsewhere(t *testing.T, chromium context.Context) {
	stalled, asked := stall()
	cfg, _ := withModel(t, stalled, doors.Forever())
	s := newSite(t, cfg)
	path := s.upload("doors.md", reviewtest.Schedule(1), "code=digest").Header().Get("Location")
	<-asked
	want(t, s.do("POST", path+"/cancel", ""), http.StatusSeeOther)
	b := openTab(t, chromium, s)
	b.do(chromedp.Navigate(b.url + path))
	b.sees("#progress", "Cancelled")
	want(t, s.do("POST", path+"/resume", ""), http.StatusSeeOther)
	b.sees("#progress", "Complete")
	b.counts(".finding", 1)
}

func testUnsaved(t *testing.T, chromium context.Context) {
	b, s, _ := openSample(t, chromium, "pdf")
	const explanation, save = "#finding-7[open] [name=explanation]", "#finding-7 [value=edit]"
	b.click("#finding-7 > summary")
	b.press("eHalf typed. ")
	b.click("#view-text")
	b.onScreen(".paper mark.current")
	b.holds(explanation, "Half typed.")
	b.do(chromedp.Reload())
	b.counts(".paper", 1)
	b.holds(explanation, "Half typed.")

	s.stop()
	b.click(save)
	b.sees("#finding-7 .failure", "that was not saved")
	b.sees("#toast", "cannot be reached")
	b.onScreen(save)
	b.shoot("failed")
	b.do(chromedp.EmulateViewport(390, 800))
	b.until(`(shown(%q)[0].scrollIntoView(), true)`, explanation)
	b.onScreen(save)
	b.shoot("failed-narrow")
	s.start()
	b.click(save)
	b.sees("#finding-7 .explanation", "Half typed.")
	b.do(chromedp.Reload())
	b.counts("#finding-7[open] .edit:not([open])", 1)
}

func testEdit(t *testing.T, chromium context.Context) {
	b, s, path := openSample(t, chromium, "md")
	const save = ".finding[open] [value=edit]"
	b.click("#finding-7 > summary")
	b.counts("#finding-7 .check", 1)
	b.press("e")
	b.shoot("form")
	b.pick("#finding-7 [name=verdict]", "Complies")
	b.click(save)
	b.sees("#finding-7 .verdict", "Complies")
	b.until(`!shown("#finding-7 dt").some(e => /Check|Exception|Action/.test(e.textContent))`)

	b.press("e")
	b.pick("#finding-7 [name=verdict]", "Does not comply")
	b.click(save)
	b.sees("#finding-7 .failure", "needs an action")
	b.retype("#finding-7 [name=action]", "Widen it.")
	b.retype("#finding-7 [name=section]", "403.5.1")
	b.click(save)
	b.sees("#finding-7 .failure", "copy the quotation from section 403.5.1")
	b.retype("#finding-7 [name=section_quote]", "36 inches")
	b.retype("#finding-7 [name=report_quote]", "ridge beam")
	b.click(save)
	b.sees("#finding-7 > summary", "403.5.1")
	b.sees("#finding-7 .section mark", "36 inches")
	b.until(`shown('mark[data-findings="7"]').map(e => e.textContent.toLowerCase()).join() === "ridge beam"`)

	b.click("#finding-4 > summary")
	b.press("e")
	b.click("#finding-4 [name=hide_working]")
	b.click(save)
	b.sees("#finding-4 .decision", "Edited")
	b.counts("#finding-4 .working", 0)
	b.counts("#finding-4 .check", 1)
	if d := s.load(path).Findings[3].Decision; d.Cite != (review.Reference{}) || d.Quote != "" {
		t.Errorf("fields that were not touched were stored: %+v", d)
	}
}

func testFilters(t *testing.T, chromium context.Context) {
	b, _, _ := openSample(t, chromium, "md")
	b.counts("#no-match", 0)
	b.click("[name=filter][value=dismissed]")
	b.sees("#no-match", "No finding")
	b.shoot("empty")
	b.click("[name=filter][value=does_not_comply]")
	b.counts("#no-match", 0)
	b.press("jd")
	b.sees("#count-dismissed", "1")
	b.press("u")
	b.sees("#count-dismissed", "0")
	b.press("d")
	b.sees("#count-dismissed", "1")
	b.press("j")
	b.counts(".finding", 2)
	b.click("[name=filter][value=dismissed]")
	b.until(`shown(".finding").map(e => e.matches(".dismissed")).join() === "true"`)

	b.press("/door" + kb.Escape + "j")
	b.counts(".finding.dismissed[open]", 1)
	b.click("#tab-search")
	b.holds("#query", "door")
	b.click("#tab-calls")
	b.sees("#calls .refused", "Claimed: complies · “a running slope of 1:12” · 1:12 must be at most 1:10 · The ramp is")
	b.until(`(shown("#calls .refused")[0].scrollIntoView(), true)`)
	b.shoot("calls")
}

// writeComment fills in and sends the open form for a new comment.
func (b *tab) writeComment(explanation string) {
	b.t.Helper()
	b.retype("#comment [name=explanation]", explanation)
	b.retype("#comment [name=action]", "Show it.")
	b.retype("#comment [name=section]", "404.2.3")
	b.shoot("form")
	b.click("#comment .primary")
	b.sees(".finding[open] .explanation", explanation)
}

func testComment(t *testing.T, chromium context.Context) {
	b, s, path := openSample(t, chromium, "pdf")
	b.click(".sheet .unchecked rect")
	b.shoot("offer")
	b.click("#offer")
	b.writeComment("On a passage.")
	b.counts(`.sheet .current[data-findings="11"]`, 1)

	b.click("#view-text")
	// From inside one word to inside the next.
	b.until(`shown(".paper p, .paper span").some(e => {
		const text = e.firstChild, at = text?.data?.indexOf("ridge beam") ?? -1;
		return at >= 0 && (getSelection().setBaseAndExtent(text, at + 2, text, at + 8), true);
	})`)
	b.click("#offer")
	b.writeComment("On <b>words</b>.")
	b.sees("#finding-12 .kind", "Reviewer's")
	b.sees("#finding-12 .signed", "by ")
	b.until(`shown("mark.current").map(e => e.textContent).join() === "ridge beam"`)
	b.shoot("added")

	b.press("c")
	b.writeComment("On nothing.")
	b.sees("#count-fail", "6")
	b.press("d")
	b.sees("#finding-13 .decision", "Dismissed")
	b.press("u")
	b.counts("#finding-13 .decision", 0)
	if f := s.load(path).Findings[12]; len(f.Places()) != 0 || f.Reviewer == nil {
		t.Errorf("on nothing: %+v", f)
	}
	for _, format := range []string{"html", "csv", "json"} {
		want(t, s.do("GET", path+"/export/"+format, ""), http.StatusOK, "On nothing.")
	}
}

func testStandard(t *testing.T, chromium context.Context) {
	b, s, path := openSample(t, chromium, "md")
	door := s.load(path).Findings[6]
	b.click("#finding-7 > summary")
	b.until(`(shown("#finding-7 .keep")[0].target = "_self")`)
	b.click("#finding-7 .keep")
	b.retype("[name=title]", "Narrow <door>")
	b.retype("[name=section]", "999")
	b.click(".save .primary")
	b.sees(".failure", "999")
	b.retype("[name=section]", "404.2.3")
	b.click(".save .primary")
	b.sees(".standard", "Narrow <door>")
	b.shoot("list")

	b.do(chromedp.Navigate(b.url + path))
	b.click("#comment > summary")
	b.pick("#standard", "Narrow <door>")
	b.shoot("form")
	b.click("#comment .primary")
	b.sees("#finding-11[open]", door.Action)
	if f := s.load(path).Findings[10]; f.Assessment != door.Assessment || f.Citation.Reference() != door.Citation.Reference() {
		t.Errorf("from the standard comment: %+v", f)
	}

	b.do(chromedp.Navigate(b.url + "/standards"))
	b.until(`window.confirm = () => true`)
	b.click(".standard button")
	b.counts(".standard", 0)
}

func testSeen(t *testing.T, chromium context.Context) {
	s, _ := clinicSite(t)
	path := s.reviewClinic()
	b := openTab(t, chromium, s)
	b.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(b.url+path))
	b.click("#notes [value=yes]")
	b.sees("#notes .signed", "Seen by ")
	b.shoot("note")
	b.click("#notes [value=no]")
	b.counts("#notes .signed", 0)

	b.click("#alerts [value=yes]")
	b.sees("#alerts .signed", "Seen by ")
}

func testNotChecked(t *testing.T, chromium context.Context) {
	cfg, _ := withModel(t, doors.Forever())
	s := newSite(t, cfg)
	const report = "Door 1 opens 30 in clear.\n\nThe walls are painted.\n\nThe floor is oak.\n\nThe stair has no rail.\n"
	path := s.finish(s.upload("a.md", []byte(report), "code=digest"))
	b := openTab(t, chromium, s)
	b.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(b.url+path))
	b.click("#tab-gaps")
	b.counts(".gap li", 3)
	b.click(".gap [value=yes]")
	b.sees(".gap .signed", "Seen by ")
	b.shoot("gaps")
	if seen := s.load(path).Seen; len(seen) != 3 {
		t.Errorf("seen: %v", seen)
	}

	b.do(chromedp.EmulateViewport(390, 800))
	b.shoot("gaps-narrow")
	b.click(".gap a")
	b.until(`shown(".paper p").filter(e => getComputedStyle(e).boxShadow !== "none").length === 3`)
	b.click("#tab-gaps")
	b.click(".gap li:last-child button")
	b.holds("#comment [name=report_quote]", "The stair has no rail.")
	b.shoot("comment-narrow")
}

func testOutcome(t *testing.T, chromium context.Context) {
	cfg, _ := withModel(t, doors.Forever())
	s := newSite(t, cfg)
	first := s.load(s.finish(s.upload("a.md", []byte("Door 1 opens 30 in clear."), "code=digest")))
	req, err := s.svc.Resubmission(first.ID, []review.File{{Name: "b.md", Data: []byte("Door 1 opens 31 in clear.")}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	second, err := s.svc.Create(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	path := "/reviews/" + second.ID
	b := openTab(t, chromium, s)
	b.do(chromedp.Navigate(b.url + path + "#finding-1"))
	for _, c := range []struct {
		field, label string
		want         review.Outcome
	}{
		{"outcome", "Wrongly fixed", review.WronglyFixed}, {"verdict", "Information missing", review.WronglyFixed},
		{"verdict", "Complies", review.Resolved}, {"outcome", "Still open", review.StillOpen},
	} {
		b.click("#finding-1 .edit > summary")
		b.retype("#finding-1 [name=explanation]", c.label+", I say.")
		b.pick("#finding-1 .edit [name="+c.field+"]", c.label)
		if c.want != review.Resolved {
			b.retype("#finding-1 [name=action]", "Widen it.")
		}
		b.click("#finding-1 [value=edit]")
		b.sees("#finding-1 .explanation", c.label)
		if f := s.load(path).Findings[0]; f.FollowUp.Outcome != c.want || (f.Verdict == review.Complies) != (c.want == review.Resolved) {
			t.Errorf("%s: %s, %s", c.label, f.FollowUp.Outcome, f.Verdict)
		}
	}
	want(t, s.do("POST", path+"/findings/1", "decision=undo"), http.StatusSeeOther)
	if got := s.load(path).Findings[0].FollowUp.Outcome; got != review.Unanswered {
		t.Errorf("with the edit discarded: %s", got)
	}
}

func testZoom(t *testing.T, chromium context.Context) {
	b, _, _ := openSample(t, chromium, "pdf")
	b.shoot("wide")
	b.do(chromedp.EmulateViewport(390, 800))
	b.shoot("list")
	b.click("#tab-report")
	b.click(`[data-zoom="1"]`)
	b.press("+")
	b.sees("#zoom", "200%")
	b.until(`shown(".sheet")[0].clientWidth > 700 && document.documentElement.scrollWidth === 390`)
	b.press("j")
	b.click(".finding[open] [data-show]")
	b.until(`shown(".sheet .here rect").some(e => { const r = e.getBoundingClientRect(); return r.top > 150 && r.bottom < 800 && r.left < 390 && r.right > 0 })`)
	b.shoot("narrow")
	b.press("--")
	b.until(`shown("#report")[0].scrollWidth <= 390`)
}

// A page that is up to date is sent nothing, and after a decision only that card.
func TestChangesAreSmall(t *testing.T) {
	s := newSite(t, web.Config{})
	path := s.finish(s.do("POST", "/sample", "format=md"))
	held := regexp.MustCompile(`data-stamp="(.*?)" data-held="(.*?)"`).FindStringSubmatch(s.do("GET", path, "").Body.String())
	changes := path + "/changes?" + url.Values{"stamp": {held[1]}, "held": {held[2]}}.Encode()
	want(t, s.do("GET", changes, ""), http.StatusNoContent)
	s.decideAs("Ben", path, 7, review.Decision{State: review.Accepted})
	if body := s.do("GET", changes, "").Body.String(); strings.Count(body, `id="finding-`) != 1 || strings.Contains(body, `id="gaps"`) {
		t.Errorf("after one decision: %s", body)
	}

	const comment = "verdict=does_not_comply&explanation=E&action=A&section=404.2.3"
	want(t, s.do("POST", path+"/comments", comment+"&passage=x"), http.StatusBadRequest)
	want(t, s.do("POST", path+"/comments", comment+"&passage=9999"), http.StatusUnprocessableEntity, "no passage 9999")
	want(t, s.do("POST", path+"/comments", comment+"&report_quote=zebra"), http.StatusUnprocessableEntity, "the report&#39;s words")
	want(t, s.do("POST", path+"/seen", "keys=zebra"), http.StatusNotFound)
	want(t, s.do("POST", "/reviews/00000000/comments", comment), http.StatusNotFound)
	want(t, s.do("POST", "/standards/delete", "title=zebra"), http.StatusNotFound)
}

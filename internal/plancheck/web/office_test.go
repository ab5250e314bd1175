package web_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/internal/plancheck/web"
	"github.com/tenon/tenon/tenontest"
)

func TestOfficeInBrowser(t *testing.T) {
	chromium := startBrowser(t)
	t.Run("Retries", func(t *testing.T) { testRetries(t, chromium) })
	t.Run("Hang", func(t *testing.T) { testHang(t, chromium) })
	t.Run("CostLimit", func(t *testing.T) { testCostLimit(t, chromium) })
	t.Run("List", func(t *testing.T) { testProjectList(t, chromium) })
	t.Run("Damaged", func(t *testing.T) { testDamagedReview(t, chromium) })
	t.Run("Refused", func(t *testing.T) { testRefusedForm(t, chromium) })
	t.Run("AddCode", func(t *testing.T) { testAddCode(t, chromium) })
	t.Run("SignIn", func(t *testing.T) { testSignIn(t, chromium) })
}

// fitsBoth checks that the page fits a phone and a laptop.
func (b *tab) fitsBoth(name string) {
	b.t.Helper()
	for _, size := range []struct {
		name          string
		width, height int64
	}{{"phone", 390, 800}, {"laptop", 1280, 800}} {
		b.do(chromedp.EmulateViewport(size.width, size.height))
		b.until(`innerWidth === %d && shown("html, .panel").every(e => e.scrollWidth <= e.clientWidth)`, size.width)
		b.shoot(name + "-" + size.name)
	}
}

// after holds a turn back until release is called.
func after(t *testing.T, turn tenontest.Turn) (held tenontest.Turn, release func()) {
	ctx, release := context.WithCancel(t.Context())
	return tenontest.Func(func(*tenontest.Request) tenontest.Turn {
		<-ctx.Done()
		return turn
	}), release
}

func testRetries(t *testing.T, chromium context.Context) {
	overloaded, overload := after(t, tenontest.Fail(529, "Overloaded"))
	proxy, fail := after(t, tenontest.Fail(403, "<html><title>Blocked by policy</title><body>No.</body></html>"))
	cfg, _ := withModel(t, tenontest.Fail(429, "Slow down").Header("retry-after", "1"), overloaded, proxy, doors.Forever())
	b := openTab(t, chromium, newSite(t, cfg))
	b.upload("doors.md", reviewtest.Schedule(1))
	b.sees("#latest", "try 1 of 5 failed: the API is limiting requests (429: Slow down); the next is in 1s, as the API asked")
	overload()
	b.sees("#latest", "try 2 of 5 failed: the API is overloaded")
	b.fitsBoth("retry")
	fail()
	b.sees("#alerts", "a web page that says “Blocked by policy”")
	b.until(`!document.body.textContent.includes("<html")`)
	b.click("#tab-calls")
	b.counts("#calls .wait", 2)
	b.shoot("calls")
	b.click("#controls button")
	b.sees("#progress", "Complete")
}

func testHang(t *testing.T, chromium context.Context) {
	cfg, _ := withModel(t, tenontest.Reply().Stall().Forever())
	cfg.Run.Limits.Silence = time.Hour
	s := newSite(t, cfg)
	b := openTab(t, chromium, s)
	b.upload("doors.md", reviewtest.Schedule(1))
	b.sees("#latest", "0s for the model's reply, and is given up after 1h")
	b.fitsBoth("waiting")

	s.stop()
	s.cfg.Run.Limits.Silence = 100 * time.Millisecond
	s.start()
	b.sees("#alerts", "the model was silent for 0.1s")
	b.sees("#alerts", "raise --max-silence")
	b.click("#tab-calls")
	b.sees("#calls", "try 4 of 5 failed: the model was silent for 0.1s")
}

func testCostLimit(t *testing.T, chromium context.Context) {
	dear := tenontest.Func(func(r *tenontest.Request) tenontest.Turn { return reviewtest.Doors(r).Usage(100_000, 0) })
	cfg, model := withModel(t, dear.Forever())
	cfg.Run.Limits.Dollars = 1
	s := newSite(t, cfg)
	b := openTab(t, chromium, s)
	b.fill("[name=max_cost]", "0.05")
	b.upload("doors.md", reviewtest.Schedule(8))
	b.sees("#limit", "its limit is $0.05")
	b.fitsBoth("raise")
	b.fill("#limit input", "0.06"+kb.Enter)
	b.sees("#toast", "a limit of $0.06 leaves nothing")
	if n := len(model.Requests()); n != 1 {
		t.Errorf("%d requests, want 1", n)
	}
	b.fill("#limit input", "1"+kb.Enter)
	b.sees("#limit", "allows no more than $1.00")
	b.counts("#limit button, #controls button", 0)
	b.shoot("most")

	s.stop()
	s.cfg.Run.Limits.Dollars = 0
	s.start()
	b.do(chromedp.Reload())
	b.fill("#limit input", "100"+kb.Enter)
	b.sees("#progress", "Complete")
	b.counts("#limit", 0)
}

func testProjectList(t *testing.T, chromium context.Context) {
	held, release := after(t, tenontest.Say("Nothing to check."))
	cfg, _ := withModel(t, held.Forever())
	s := newSite(t, cfg)
	s.fill(60, 2)
	b := openTab(t, chromium, s)
	b.until(`window.neverReloaded = true`)
	b.counts("#reviews li", 25)
	b.sees("#reviews li:first-child", "Round 2")
	s.upload("from-next-door.md", reviewtest.Schedule(1), "code=digest")
	b.sees("#reviews li:first-child .status", "Running")
	b.until(`(shown("#reviews a")[1].focus(), true)`)
	release()
	b.sees("#reviews li:first-child .status", "Complete")
	b.until(`window.neverReloaded && document.activeElement === shown("#reviews a")[1]`)
	b.fitsBoth("first")

	b.click("[rel=next]")
	b.sees(".pages", "Page 2 of 2 · 31 projects")
	b.counts("#reviews li", 6)
	b.fitsBoth("second")
	b.fill("#project-query", "LOT-7-round-1"+kb.Enter)
	b.counts("#reviews li", 1)
	b.sees("#reviews a", "lot-7-round-2.md")
	b.fill("#project-query", "<b>absent"+kb.Enter)
	b.sees("#reviews", "No project matches “<b>absent”")
}

func testDamagedReview(t *testing.T, chromium context.Context) {
	s := newSite(t, web.Config{})
	paths := s.fill(3, 1)
	for i, content := range []string{`{"version": 2, "parts_done": "x"}`, `{"version": 99}`} {
		if err := os.WriteFile(paths[i], []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	b := openTab(t, chromium, s)
	b.sees("#reviews li:has(.damaged)", "is damaged: it has an unexpected string")
	b.sees("#reviews li:has(.unreadable)", "upgrade plancheck")
	b.counts("#reviews li:has(.unreadable) button", 0)
	b.fitsBoth("listed")
	b.until(`window.confirm = () => true`)
	b.click("#reviews li:has(.damaged) button")
	b.counts("#reviews li", 2)
	if _, err := os.Stat(filepath.Dir(paths[0])); !os.IsNotExist(err) {
		t.Errorf("the damaged review's folder: %v", err)
	}
}

func testRefusedForm(t *testing.T, chromium context.Context) {
	cfg, _ := withModel(t, doors.Forever())
	b := openTab(t, chromium, newSite(t, cfg))
	b.fill("[name=facts]", "an office")
	b.click("[name=fresh]")
	b.upload("doors.md", reviewtest.Schedule(1))
	b.sees("#upload [role=alert]", "has no “=”")
	b.until(`(({report, facts, fresh}) => report.files[0].name === "doors.md" && facts.value === "an office" && fresh.checked)(document.forms.upload.elements)`)
	b.fitsBoth("kept")
	b.fill("[name=facts]", "use = office")
	b.click("#start")
	b.sees("#progress", "Complete")
}

func testAddCode(t *testing.T, chromium context.Context) {
	const rules = "# 1.1 Gates\n\nA gate shall open outward.\n\n# 1.2 Fences\n\nA fence shall be at most 6 ft high.\n"
	b := openTab(t, chromium, newSite(t, web.Config{}))
	b.click(`[href="/codes/add"]`)
	b.fill("#add-code [name=name]", "yard")
	b.fill("[name=title]", "<i>Yards</i>")
	b.attach("[name=file]", review.File{Name: "notes.txt", Data: []byte("Nothing here has a number.")})
	b.click("#add-code button")
	b.sees("#add-code [role=alert]", "no numbered sections")
	b.attach("[name=file]", review.File{Name: "yard.md", Data: []byte(rules)})
	b.click("#add-code button")
	b.sees("#imported", "Added yard: <i>Yards</i>")
	b.sees("#imported", "2 sections")
	b.fitsBoth("report")

	b.click("#add-code button")
	b.sees("#add-code [role=alert]", "There is a code named yard")
	b.click("[name=replace]")
	b.click("#add-code button")
	b.sees("#imported", "Replaced yard")
	b.click("#imported a")
	b.fill("#query", "fence"+kb.Enter)
	b.sees(".hit", "1.2")
}

func testSignIn(t *testing.T, chromium context.Context) {
	s := newSite(t, web.Config{Token: token})
	path := s.do("POST", "/sample", "", "Authorization: Bearer "+token).Header().Get("Location")
	eventually(t, "the sample is reviewed", func() bool {
		return strings.Contains(s.do("GET", path, "", "Authorization: Bearer "+token).Body.String(), `data-status="complete"`)
	})
	b := openTab(t, chromium, s)
	b.do(chromedp.Navigate(b.url + path + "#finding-7"))
	second := b.beside("/codes?q=ramp")
	second.sees("h1", "Sign in")

	b.front()
	b.fill("[name=name]", "Zoé O'Neil; PE")
	b.fill("[name=token]", "wrong"+kb.Enter)
	b.sees("[role=alert]", "not this server's token")
	b.fitsBoth("form")
	b.fill("[name=token]", token+kb.Enter)
	b.counts("#finding-7[open]", 1)
	b.sees("#visitor summary", "Zoé O'Neil; PE")
	second.front()
	second.sees(".hit", "405")

	b.click("#visitor summary")
	b.fitsBoth("menu")
	b.fill("#visitor input", "Ada Reyes"+kb.Enter)
	b.sees("#visitor summary", "Ada Reyes")
	b.do(chromedp.Reload())
	b.sees("#visitor summary", "Ada Reyes")

	b.click("#visitor summary")
	b.click(`[action="/sign-out"] button`)
	b.sees("h1", "Sign in")
	second.do(chromedp.Reload())
	second.sees("h1", "Sign in")
}

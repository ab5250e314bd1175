package chat_test

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tenon/tenon"
	chromium "github.com/tenon/tenon/internal/testenv/browser"
	tt "github.com/tenon/tenon/tenontest"
)

// The tests take turns, since only the tab in front draws.
func TestPage(t *testing.T) {
	t.Parallel()
	shared := chromium.Start(t)
	for name, test := range map[string]func(*testing.T, visitor){
		"calls":             pageShowsCalls,
		"approval":          pageApprovesInASubAgent,
		"questions":         pageAnswersQuestions,
		"inbox":             pageInbox,
		"held reply":        pageApprovesAReply,
		"reload and stop":   pageReloadsAndStops,
		"message in a run":  pageSendsDuringARun,
		"discard and retry": pageDiscardsAndRetries,
		"killed replica":    pageOutlivesAReplica,
		"markup":            pageKeepsMarkupAsText,
		"files":             pageAttachesFiles,
		"phone":             pageOnAPhone,
	} {
		t.Run(name, func(t *testing.T) { test(t, visitor{t, shared}) })
	}
}

const working = "Working…"

func pageShowsCalls(t *testing.T, v visitor) {
	w := newWorld(t,
		tt.Reply(tt.Thinking("Find it first."), tt.Text("One moment."), tt.Call("lookup", order{"A1"}), tt.Call("broken", nil), tt.Call("pack", nil)),
		tt.Reply(tt.Call("ship", nil)), sayDone)
	w.opts.Page = true
	p := v.open(newFront(t, w.serve()), "customer", "")
	p.expectFocus("#message")
	p.send("Pack it.")
	lines := []string{"Pack it.", "Find it first.", "One moment.", "lookup | Done", "broken | The call did not succeed. | Failed"}
	p.expect(append(lines, "pack | taping | Running", working)...)
	p.Click(".call summary")
	p.Sees(".call .input", "orderA1")
	w.packing.open()
	lines = append(lines, "pack | Done")
	p.expect(append(lines, "ship | on the van | In progress")...)
	p.Sees(".call .result", `"item": "bell"`) // it has stayed open
	p.Sees("#chats a[aria-current]", "Pack it.")
	p.Counts("#to-inbox, #to-runs", 0)

	c := w.load(chromium.Await[string](p.Tab, `location.hash.split("/")[2]`))
	must(t, c.Answer(t.Context(), c.Result().Pending[0].ID, "delivered", nil))
	p.expectAlsoAfterReload(append(lines, "ship | Done", "Done.")...)
}

// This one uses only the keyboard.
func pageApprovesInASubAgent(t *testing.T, v visitor) {
	w := newWorld(t, callBilling, tt.Reply(tt.Text("I will ask."), refundA1), tt.Say("Refunded."), sayDone)
	p := v.start(w, "owner", "Refund it.")
	p.expectAlsoAfterReload("Refund it.", "billing | Waiting", "> I will ask.", "> refund | Needs your approval")
	p.Sees("#count", "1")
	w.expectEffects()
	p.expectFocus("#message")
	for range 10 {
		if isThere, _ := chromium.Evaluate[bool](p.Tab, `document.activeElement.matches(".approve")`); !isThere {
			p.Do(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(kb.ModifierShift)))
		}
	}
	p.expectFocus(".approve")
	p.Press("\r")
	p.expect("Refund it.", "billing | Done", "> I will ask.", "> refund | Done", "> Refunded.", "Done.")
	p.expectFocus("#message")
	p.Counts("#count", 0)
	w.expectEffects("refund A1")
}

func pageInbox(t *testing.T, v visitor) {
	type payment struct {
		Account int64  `json:"account"`
		Note    string `json:"note"`
	}
	long := strings.Repeat("a long note ", 500) + "and its end"
	w := newWorld(t, tt.Reply(
		tt.Call("pay", payment{9007199254740993, long + "\u202e"}), refundA1, tt.Call("refund", order{"A2"}), tt.Call("refund", order{"A3"}),
	).Usage(1_000_000, 0), sayDone)
	paid := make(chan payment, 1)
	w.cfg.Tools = append(w.cfg.Tools, tenon.Func("pay", "Pays.", func(_ context.Context, in payment) (string, error) {
		paid <- in
		return "paid", nil
	}, tenon.NeedsApproval()))
	customer := v.start(w, "customer", "Refund them.")
	customer.Sees("#status", "Someone has to approve")
	customer.Counts(".decision", 0)

	p := v.open(customer.front, "supervisor", "inbox")
	p.Counts(".request", 4)
	p.Sees(".request .input", "account9007199254740993note"+long+`\u202e`)
	p.Click(".edit")
	p.Until(`document.activeElement.value.includes("9007199254740993")`)
	for edit, problem := range map[string]string{`{"account":`: "not JSON", `{"account":"one","note":""}`: "account"} {
		p.Fill(".decision textarea", edit)
		p.Click(".decision .primary")
		p.Sees(".decision .problem", problem)
	}
	p.Fill(".decision textarea", `{"account":9007199254740995,"note":"less"}`)
	p.Click(".decision .primary")
	p.Sees(".outcome", "Approved")
	p.Click(".deny")
	p.Fill(".decision input", "It was used.\r")
	p.Sees(".outcome", "Denied")
	p.Click(".approve")
	p.Counts(".outcome", 3)
	c := w.load("c")
	pending := c.Result().Pending
	must(t, c.Deny(t.Context(), pending[len(pending)-1].ID, tenon.Decision{By: "someone else"}))
	p.Sees(".outcome", "no longer waits")
	if got := <-paid; got != (payment{9007199254740995, "less"}) {
		t.Errorf("the tool got %+v", got)
	}

	p.Click("#to-runs")
	p.Sees(".runs tr", "Refund them.customerDone")
	p.Click(".runs a")
	p.Sees(".timeline header", "Input edited forpay")
	p.Sees(".timeline li", "It was used.")
	p.Sees(".timeline header", "by supervisor")
	dollars := w.load("c").Result().Total.Dollars
	p.Sees(".facts div", "Cost$"+strconv.FormatFloat(dollars, 'f', 2, 64))

	customer.Front()
	customer.expect("Refund them.", "pay | Done", "refund | The call was denied: It was used. | Denied", "refund | Done", "refund | The call was denied. | Denied", "Done.")
	w.expectEffects("refund A2")
}

func pageApprovesAReply(t *testing.T, v visitor) {
	w := newWorld(t, tt.Say("A bold promise."))
	w.cfg.Hooks.AfterReply = func(context.Context, *tenon.HookReply) error { return tenon.Escalate("it promises") }
	p := v.start(w, "owner", "Hello.")
	p.Sees(".decision .reason", "it promises")
	p.Sees(".decision .input", "A bold promise.")
	p.expect("Hello.")
	p.Click(".approve")
	p.expect("Hello.", "A bold promise.")
}

func pageReloadsAndStops(t *testing.T, v visitor) {
	g := newGate()
	w := newWorld(t, halting(g), halting(newGate()))
	p := v.start(w, "customer", "Hello.")
	p.expectAlsoAfterReload("Hello.", "Hm.", "Half", working)
	g.open()
	lines := []string{"Hello.", "Hm.", "Half and half."}
	p.expect(lines...)
	p.Counts("#stop", 0)

	p.send("Again.")
	p.expect(append(lines, "Again.", "Hm.", "Half", working)...)
	p.Click("#stop")
	p.expectAlsoAfterReload(append(lines, "Again.", "Half", "Stopped")...)
	w.awaitState("c", tenon.StateStopped)
	w.expectRequests(2)
}

func pageSendsDuringARun(t *testing.T, v visitor) {
	g := newGate()
	w := newWorld(t, halting(g), tt.Say("In French, then."))
	p := v.start(w, "customer", "Hello.")
	p.expect("Hello.", "Hm.", "Half", working)
	p.send("In French.")
	p.expect("Hello.", "Hm.", "Half", "In French.", working)
	eventually(t, func() string {
		if history := w.load("c").History(); history[len(history)-1].Kind != tenon.KindPost {
			return "the message is not recorded"
		}
		return ""
	})
	g.open()
	p.expectAlsoAfterReload("Hello.", "Hm.", "Half and half.", "In French.", "In French, then.")
	w.expectRequests(2)
}

func pageDiscardsAndRetries(t *testing.T, v visitor) {
	first, second := newGate(), newGate()
	w := newWorld(t,
		tt.Reply(tt.Thinking("A bad idea."), tt.Text("Wrong"), first.block()).Drop(),
		tt.Reply(second.block(), tt.Text("Right.")),
		tt.Fail(529, "overloaded").Times(2), sayDone)
	p := v.start(w, "customer", "Hello.")
	p.expect("Hello.", "A bad idea.", "Wrong", working)
	first.open()
	p.expect("Hello.", working)
	second.open()
	p.expect("Hello.", "Right.")

	p.send("More.")
	p.expect("Hello.", "Right.", "More.", "The model is unavailable. Try again in a moment.")
	w.expectRequests(4)
	p.Click("#status + button")
	p.expect("Hello.", "Right.", "More.", "Done.")
}

func pageOutlivesAReplica(t *testing.T, v visitor) {
	c := newCluster(t, tt.Reply(refundA1), halting(newGate()), sayDone.Forever())
	first, kill := c.replica()
	p := v.open(newFront(t, first), "owner", "chat/c")
	p.send("Refund it.")
	p.Click(".approve")
	p.expect("Refund it.", "refund | Done", "Hm.", "Half", working)

	second, _ := c.replica() // only now, as it might have taken the run first
	kill()
	p.expect("Refund it.", "refund | Done", "Hm.", "Half", "Reconnecting…")
	c.awaitState("c", tenon.StateDone)
	p.send("Thanks.") // while the page reaches no replica
	p.Sees(".queued", "Thanks.")
	p.front.leadTo(t, second)
	p.expect("Refund it.", "refund | Done", "Done.", "Thanks.", "Done.")
	p.Counts("#trouble:not(:empty)", 0)
	c.expectEffects("refund A1")
	c.expectRequests(4)
}

func pageKeepsMarkupAsText(t *testing.T, v visitor) {
	const markup = `<i id="made">x</i><img src="x"><script>document.title="ran"</script>&amp; [a](b)`
	w := newWorld(t, tt.Reply(tt.Thinking(markup), tt.Text(markup), tt.Call("echo", order{markup}), tt.Call("refund", order{markup})))
	p := v.start(w, "supervisor", "<i>Hi</i>")
	isText := func(selectors ...string) {
		t.Helper()
		for _, selector := range selectors {
			p.Sees(selector, markup)
		}
		p.Until(`!document.querySelector("body :is(i, script), main img")`)
	}
	p.expect("<i>Hi</i>", markup, markup, "echo | Done", "refund | Waits for approval", "Someone has to approve this. You can leave, or go on writing.")
	p.Click(".call summary")
	p.Sees("#chats", "<i>Hi</i>")
	isText(".reply", ".call .input", ".call .result")
	p.Click("main > header a")
	isText(".timeline p", ".timeline .input", ".timeline .result")

	p = v.start(newWorld(t, tt.Reply(tt.Call("refund", order{markup}))), "owner", "<i>Hi</i>")
	isText(".decision .input")
	p.Click("#to-inbox")
	isText(".request .input")
}

func pageAttachesFiles(t *testing.T, v visitor) {
	w := newWorld(t, tt.Reply(tt.Call("photo", nil)), tt.Say("They match."))
	w.opts.Page = true
	p := v.open(newFront(t, w.serve()), "customer", "chat/c")
	p.Attach("[type=file]",
		chromium.File{Name: "tool.exe", Data: []byte("MZ\x90\x00\x03\x00\x00\x00\x04\x00\xff\xff\x00\x00\x01\x02")},
		chromium.File{Name: "mine.png", Data: pixel()},
		chromium.File{Name: "note.html", Data: []byte("<p>It is bent.</p>")})
	p.Counts(".composer .file", 3)
	p.send("Is it this?")
	p.Sees(".composer .problem", `"tool.exe" cannot be used`)
	p.Until(`document.querySelector("#message").value.trim() === "Is it this?"`) // the refusal has lost nothing
	p.Click(".composer .file button")
	p.Click("#send")
	p.expectAlsoAfterReload("Is it this?", "photo | Done", "They match.")
	p.Click(".call summary")
	p.Until(`shown("main img").filter(image => image.naturalWidth === 1).length === 2`)
	p.Sees(`.said a[download][href^="data:application/octet-stream"]`, "note.html")
	expectIn(t, string(w.model.Requests()[0].Body), "mine.png", "It is bent.", "image/png")
}

func pageOnAPhone(t *testing.T, v visitor) {
	word := strings.Repeat("wide", 60)
	w := newWorld(t, tt.Reply(tt.Text(strings.Repeat(word+"\n", 8)), tt.Call("refund", order{word})))
	customer := v.start(w, "customer", word)
	fits := func(p page, selector string) {
		t.Helper()
		p.OnScreen(selector)
		p.Until(`shown("html, .scroller").every(e => e.scrollWidth <= e.clientWidth)`)
	}
	customer.Do(chromedp.EmulateViewport(360, 640))
	customer.Sees("#status", "Someone has to approve")
	fits(customer, "#status") // the chat has followed its end

	p := v.open(customer.front, "supervisor", "")
	p.Do(chromedp.EmulateViewport(360, 640))
	p.Click("#waiting")
	fits(p, ".approve")
	p.Click("#bar button")
	p.Click("#to-runs")
	p.Counts("#menu", 0)
	fits(p, ".runs a")
	p.Click(".runs a")
	fits(p, ".facts")
	p.Click("main > header button")
	w.awaitState("c", tenon.StateStopped)
}

func TestThePageIsServedOnlyIfAskedFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.serve().expect(http.StatusNotFound, "", "GET", "/", nil)
	w.opts.Page = true
	res := w.serve().open("", "GET", "/", nil)
	defer res.Body.Close()
	expectIn(t, res.Header.Get("Content-Security-Policy"), "default-src 'none'", "require-trusted-types-for 'script'")
}

// Package browser drives Chromium for the tests of a page.
package browser

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/tenon/tenon/internal/testenv"
)

// patience bounds each wait, and is long enough for a very busy machine.
const patience = 3 * time.Minute

var screenshots = flag.String("screenshots", "", "write pictures of the page to this `folder`")

// Start starts a Chromium that can resolve nothing but 127.0.0.1.
func Start(t testing.TB) context.Context {
	if testing.Short() {
		t.Skip("starts a browser")
	}
	ctx, cancel := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.NoSandbox, chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("allow-pre-commit-input", true), // or a page that is not yet drawn ignores keys and clicks
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("disable-component-update", true),
	)...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return ctx
}

// A Tab shows a site. A script error or a breach of the page's policy fails its test.
type Tab struct {
	t   testing.TB
	ctx context.Context
}

// Open opens a tab in a browser from [Start], or beside another tab, given its context.
func Open(t testing.TB, browser context.Context, url string) *Tab {
	ctx, cancel := chromedp.NewContext(browser)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.IsException() || m.Source == "security" {
				t.Errorf("console: %s", m)
			}
		}
	}()
	t.Cleanup(func() { cancel(); <-done })
	b := &Tab{t, ctx}
	b.Do(chromedp.EmulateViewport(1440, 900), chromedp.Navigate(url))
	return b
}

// Context returns the one with which chromedp reaches the tab.
func (b *Tab) Context() context.Context { return b.ctx }

// Do runs the steps.
func (b *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// Evaluate returns the value of a JavaScript expression, in which shown lists the visible
// elements that match a selector. It fails while the page is loading.
func Evaluate[T any](b *Tab, expression string) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, patience/6) // a page that is being left may never answer
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](`{
		const shown = s => [...document.querySelectorAll(s)].filter(e => e.checkVisibility({visibilityProperty: true}));
		if (document.readyState !== "complete") throw new Error("the page is loading");
		`+expression+` }`))
}

// Await returns the first value of an expression that is not zero, across navigations.
func Await[T comparable](b *Tab, expression string) T {
	b.t.Helper()
	var zero T
	for deadline := time.Now().Add(patience); ; time.Sleep(40 * time.Millisecond) {
		value, err := Evaluate[T](b, expression)
		if value != zero {
			return value
		}
		if time.Now().After(deadline) {
			text, _ := Evaluate[string](b, `location.href + "\n" + document.body.innerText`)
			b.t.Fatalf("gave up waiting until %s\nlast error: %v\npage: %.2000s", expression, err, text)
		}
	}
}

// Until waits for a JavaScript expression to be true.
func (b *Tab) Until(format string, args ...any) {
	b.t.Helper()
	Await[bool](b, "Boolean("+fmt.Sprintf(format, args...)+")")
}

// Sees waits for a visible element that has the text.
func (b *Tab) Sees(selector, text string) {
	b.t.Helper()
	b.Until(`shown(%q).some(e => e.textContent.includes(%q))`, selector, text)
}

// Counts waits until n elements are visible.
func (b *Tab) Counts(selector string, n int) {
	b.t.Helper()
	b.Until(`shown(%q).length === %d`, selector, n)
}

// OnScreen waits until an element is what a pointer at its centre would touch.
func (b *Tab) OnScreen(selector string) {
	b.t.Helper()
	b.Until(`shown(%q).some(e => { const r = e.getClientRects()[0]; return e.contains(document.elementFromPoint(r.x + r.width/2, r.y + r.height/2)) })`, selector)
}

// Click presses the mouse on an element, and again if the page moved and the click missed it.
//
// It asks the page where the element is. Actions that take a selector, such as
// [chromedp.Click], wait for it in a copy of the document that is kept from events,
// wait for good if that copy is wrong, and do not notice a miss.
func (b *Tab) Click(selector string) {
	b.t.Helper()
	b.Front()
	for range 10 {
		at := Await[struct{ X, Y float64 }](b, fmt.Sprintf(aim, selector))
		b.Do(chromedp.MouseClickXY(at.X, at.Y))
		if missed, _ := Evaluate[bool](b, `Boolean(window.aimedAt)`); !missed { // it fails if a link was followed
			return
		}
		b.t.Logf("a click missed %s", selector)
	}
	b.t.Fatalf("every click missed %s", selector)
}

// aim gives the centre of an element that a pointer can touch. Until that element is
// clicked, aimedAt is set and a click on any other does nothing.
const aim = `
	const e = shown(%q)[0];
	const hits = top => e.contains(top) || e.ownerSVGElement?.contains(top) || top?.closest("label")?.control === e;
	const centre = () => { const r = e.getClientRects()[0]; return {X: r.x + r.width/2, Y: r.y + r.height/2} };
	const touched = ({X, Y}) => hits(document.elementFromPoint(X, Y));
	if (!touched(centre())) e.scrollIntoView({block: "center", inline: "center", behavior: "instant"});
	if (!touched(centre())) throw new Error("something covers it");
	window.aimedAt = hits;
	window.checkAim ??= event => {
		if (!event.isTrusted || !window.aimedAt) return;
		if (window.aimedAt(event.target)) return void delete window.aimedAt;
		event.preventDefault();
		event.stopImmediatePropagation();
	};
	addEventListener("click", window.checkAim, true);
	centre()`

// Front shows the tab, since a hidden one neither draws nor polls.
func (b *Tab) Front() {
	b.t.Helper()
	b.Do(chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		_, err := cdp.Call(ctx, t, page.BringToFront, cdp.Empty{})
		return err
	}))
}

// Fill types text in place of what a field holds.
func (b *Tab) Fill(selector, text string) {
	b.t.Helper()
	b.Until(`shown(%q).some(e => (e.focus(), e.select(), document.activeElement === e))`, selector)
	b.Press(text)
}

// Press types keys.
func (b *Tab) Press(keys string) {
	b.t.Helper()
	b.Do(chromedp.KeyEvent(keys))
}

// A File is one to upload.
type File struct {
	Name string
	Data []byte
}

// Attach gives files to an input.
func (b *Tab) Attach(selector string, files ...File) {
	b.t.Helper()
	var paths []string
	for _, file := range files {
		path := filepath.Join(b.t.TempDir(), file.Name)
		if err := os.WriteFile(path, file.Data, 0o600); err != nil {
			b.t.Fatal(err)
		}
		paths = append(paths, path)
	}
	b.Until(`document.querySelector(%q)`, selector)
	b.Do(chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		input, err := chromedp.Evaluate[*runtime.RemoteObject](fmt.Sprintf(`document.querySelector(%q)`, selector))(ctx, t)
		if err == nil {
			_, err = cdp.Call(ctx, t, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: paths, ObjectID: input.ObjectID})
		}
		return err
	}))
}

// Shoot takes a picture, if the test has the flag -screenshots.
func (b *Tab) Shoot(name string) {
	b.t.Helper()
	if *screenshots == "" {
		return
	}
	png, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, strings.ToLower(filepath.Base(b.t.Name()))+"-"+name+".png"), png, 0o666)
	}
	if err != nil {
		b.t.Fatal(err)
	}
}

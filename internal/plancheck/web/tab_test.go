package web_test

import (
	"context"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/testenv"
)

var screenshots = flag.String("screenshots", "", "write pictures of the page to this `folder`")

// startBrowser starts a Chromium that can resolve nothing but 127.0.0.1.
func startBrowser(t *testing.T) context.Context {
	if testing.Short() {
		t.Skip("starts a browser")
	}
	ctx, cancel := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.NoSandbox, chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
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

// A tab shows a site. A script error or a breach of the page's policy fails its test.
type tab struct {
	t   *testing.T
	ctx context.Context
	url string
}

func openTab(t *testing.T, browser context.Context, s *site) *tab {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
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
	b := &tab{t, ctx, server.URL}
	b.do(chromedp.EmulateViewport(1440, 900), chromedp.Navigate(b.url))
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// until waits for a JavaScript expression to be true, across navigations.
func (b *tab) until(format string, args ...any) {
	b.t.Helper()
	expression := fmt.Sprintf(format, args...)
	eventually(b.t, expression, func() bool {
		ok, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`{
			const shown = s => [...document.querySelectorAll(s)].filter(e => e.checkVisibility({visibilityProperty: true}));
			document.readyState === "complete" && Boolean(`+expression+`) }`))
		return ok
	})
}

func (b *tab) sees(selector, text string) {
	b.t.Helper()
	b.until(`shown(%q).some(e => e.textContent.includes(%q))`, selector, text)
}

func (b *tab) counts(selector string, n int) {
	b.t.Helper()
	b.until(`shown(%q).length === %d`, selector, n)
}

// onScreen waits until an element is what a pointer at its centre would touch.
func (b *tab) onScreen(selector string) {
	b.t.Helper()
	b.until(`shown(%q).some(e => { const r = e.getClientRects()[0]; return e.contains(document.elementFromPoint(r.x + r.width/2, r.y + r.height/2)) })`, selector)
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.sees(selector, "")
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

func (b *tab) upload(name string, data []byte) {
	b.t.Helper()
	b.choose(review.File{Name: name, Data: data})
	b.click("#upload button")
}

func (b *tab) choose(files ...review.File) {
	b.t.Helper()
	var paths []string
	for _, file := range files {
		path := filepath.Join(b.t.TempDir(), file.Name)
		if err := os.WriteFile(path, file.Data, 0o600); err != nil {
			b.t.Fatal(err)
		}
		paths = append(paths, path)
	}
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#file"), paths))
	b.sees(".drop", files[len(files)-1].Name)
}

func (b *tab) shoot(name string) {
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

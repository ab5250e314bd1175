package web_test

import (
	"context"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/testenv/browser"
)

var startBrowser = browser.Start

// A tab shows a site. Its functions are the methods of its [browser.Tab].
type tab struct {
	*browser.Tab
	t   *testing.T
	ctx context.Context
	url string

	do                            func(...chromedp.Action[chromedp.Void])
	until                         func(format string, args ...any)
	sees, fill                    func(selector, text string)
	counts                        func(selector string, n int)
	onScreen, click, press, shoot func(string)
	front                         func()
}

func openTab(t *testing.T, chromium context.Context, s *site) *tab {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return openURL(t, chromium, server.URL, "/")
}

// beside opens a second tab on the same site.
func (b *tab) beside(path string) *tab { return openURL(b.t, b.ctx, b.url, path) }

func openURL(t *testing.T, chromium context.Context, url, path string) *tab {
	b := browser.Open(t, chromium, url+path)
	return &tab{
		Tab: b, t: t, ctx: b.Context(), url: url,
		do: b.Do, until: b.Until, sees: b.Sees, fill: b.Fill, counts: b.Counts,
		onScreen: b.OnScreen, click: b.Click, press: b.Press, shoot: b.Shoot, front: b.Front,
	}
}

func await[T comparable](b *tab, expression string) T {
	b.t.Helper()
	return browser.Await[T](b.Tab, expression)
}

func (b *tab) upload(name string, data []byte) {
	b.t.Helper()
	b.choose(review.File{Name: name, Data: data})
	b.click("#upload button")
}

func (b *tab) choose(files ...review.File) {
	b.t.Helper()
	b.attach("#file", files...)
	b.sees(".drop", files[len(files)-1].Name)
}

func (b *tab) attach(selector string, files ...review.File) {
	b.t.Helper()
	var uploads []browser.File
	for _, file := range files {
		uploads = append(uploads, browser.File{Name: file.Name, Data: file.Data})
	}
	b.Attach(selector, uploads...)
}

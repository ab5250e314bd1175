package chat_test

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	chromium "github.com/tenon/tenon/internal/testenv/browser"
)

// A front stands for the proxy that signs people in and chooses a replica. It serves
// each user the page under a prefix of their own.
type front struct {
	*httptest.Server
	target atomic.Pointer[url.URL]
}

func newFront(t *testing.T, s *server) *front {
	f := new(front)
	f.leadTo(t, s)
	routes := http.NewServeMux()
	routes.Handle("/desk/{user}/{path...}", &httputil.ReverseProxy{
		ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Path, r.Out.URL.RawPath = "/"+r.In.PathValue("path"), ""
			r.Out.Header.Set("X-User", r.In.PathValue("user"))
			r.SetURL(f.target.Load())
		},
	})
	f.Server = httptest.NewServer(routes)
	t.Cleanup(func() {
		f.CloseClientConnections()
		f.Close()
	})
	return f
}

func (f *front) leadTo(t *testing.T, s *server) {
	target, err := url.Parse(s.url)
	must(t, err)
	f.target.Store(target)
}

// A visitor opens pages in a Chromium that the page's tests share.
type visitor struct {
	t        *testing.T
	chromium context.Context
}

// A page is a tab. A script error or a breach of its policy fails the test.
type page struct {
	*chromium.Tab
	t     *testing.T
	front *front
}

func (v visitor) open(f *front, user, view string) page {
	return page{chromium.Open(v.t, v.chromium, f.URL+"/desk/"+user+"/#/"+view), v.t, f}
}

// start serves the world, and sends the first message of the conversation "c".
func (v visitor) start(w *world, user, text string) page {
	w.opts.Page = true
	p := v.open(newFront(v.t, w.serve()), user, "chat/c")
	p.send(text)
	return p
}

func (p page) send(text string) {
	p.t.Helper()
	p.Fill("#message", text+"\r")
}

func (p page) reload() {
	p.t.Helper()
	p.Do(chromedp.Reload())
}

// chatLines is the chat as a reader sees it, with a line for each entry and then the status.
const chatLines = `shown(".said p, .reply, .thinking .glimpse, .call > details > summary, #status:not(:empty)").map(e =>
	(e.closest(".call .entries") ? "> " : "") +
	(e.matches("summary") ? [...e.children].map(part => part.textContent).filter(Boolean).join(" | ") : e.textContent))`

func (p page) expect(lines ...string) {
	p.t.Helper()
	want, err := json.Marshal(lines)
	must(p.t, err)
	p.Until(`JSON.stringify(%s) === JSON.stringify(%s)`, chatLines, want)
}

// expectAlsoAfterReload checks that the journal gives what the stream did.
func (p page) expectAlsoAfterReload(lines ...string) {
	p.t.Helper()
	p.expect(lines...)
	p.reload()
	p.expect(lines...)
}

func (p page) expectFocus(selector string) {
	p.t.Helper()
	p.Until(`document.activeElement.matches(%q)`, selector)
}

package web_test

import (
	"bytes"
	"context"
	"io"
	"log"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/internal/plancheck/web"
	"github.com/tenon/tenon/tenontest"
)

const patience = 3 * time.Minute

var doors = tenontest.Func(reviewtest.Doors)

// A site is a Server that can be stopped and started again on the same folder.
type site struct {
	t   testing.TB
	dir string
	cfg web.Config

	mu     sync.RWMutex
	svc    *review.Service
	server *web.Server
}

func newSite(t testing.TB, cfg web.Config) *site {
	cfg.Log = log.New(io.Discard, "", 0)
	s := &site{t: t, dir: t.TempDir(), cfg: cfg}
	s.start()
	t.Cleanup(s.stop)
	return s
}

// withModel has a scripted model review each room of a [reviewtest.Schedule] as one part.
func withModel(t testing.TB, turns ...tenontest.Turn) (web.Config, *tenontest.Server) {
	model := tenontest.NewServer(t, turns...)
	return web.Config{PartBytes: 2000, Run: review.RunOptions{Client: model.Client().Options}}, model
}

// stall is a reply that never ends. The channel is closed when it has been asked for.
func stall() (tenontest.Turn, <-chan struct{}) {
	asked := make(chan struct{})
	return tenontest.Reply(tenontest.Wait(func(context.Context) { close(asked) })).Stall(), asked
}

func (s *site) start() {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	if s.svc, err = review.Open(s.t.Context(), s.dir); err != nil {
		s.t.Fatal(err)
	}
	s.server = web.New(s.svc, s.cfg)
}

func (s *site) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.server != nil {
		s.server.Close()
		s.svc.Close()
		s.server = nil
	}
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.server == nil {
		panic(http.ErrAbortHandler)
	}
	s.server.ServeHTTP(w, r)
}

// do hands a request from this machine to the handler. It uses no socket.
func (s *site) do(method, path, body string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, path, strings.NewReader(body))
	r.Host, r.RemoteAddr = "localhost:7526", "127.0.0.1:50000"
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, h := range headers {
		switch name, value, _ := strings.Cut(h, ": "); name {
		case "Host":
			r.Host = value
		case "RemoteAddr":
			r.RemoteAddr = value
		case "Content-Length":
			r.ContentLength, _ = strconv.ParseInt(value, 10, 64)
		default:
			r.Header.Set(name, value)
		}
	}
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

func (s *site) upload(name string, data []byte, fields ...string) *httptest.ResponseRecorder {
	return s.uploadAll([]review.File{{Name: name, Data: data}}, fields...)
}

func (s *site) uploadAll(files []review.File, fields ...string) *httptest.ResponseRecorder {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, f := range files {
		file, _ := form.CreateFormFile("report", f.Name)
		_, _ = file.Write(f.Data)
	}
	for _, field := range fields {
		name, value, _ := strings.Cut(field, "=")
		_ = form.WriteField(name, value)
	}
	form.Close()
	return s.do("POST", "/reviews", body.String(), "Content-Type: "+form.FormDataContentType())
}

// finish waits until nothing is running, and returns the path to which a response redirects.
func (s *site) finish(w *httptest.ResponseRecorder) string {
	s.t.Helper()
	path := w.Header().Get("Location")
	if w.Code != http.StatusSeeOther {
		s.t.Fatalf("status %d: %s", w.Code, w.Body)
	}
	eventually(s.t, "the review ends", func() bool {
		return !strings.Contains(s.do("GET", "/", "").Body.String(), "status running")
	})
	return path
}

func eventually(t testing.TB, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !ok(); time.Sleep(40 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func want(t testing.TB, w *httptest.ResponseRecorder, status int, texts ...string) {
	t.Helper()
	if w.Code != status {
		t.Errorf("status %d, want %d: %s", w.Code, status, w.Body)
	}
	for _, text := range texts {
		if !strings.Contains(w.Body.String(), text) {
			t.Errorf("no %q in: %s", text, w.Body)
		}
	}
}

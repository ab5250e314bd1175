package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/examples/internal/exampletest"
	"github.com/tenon/tenon/store/sqlite"
	"github.com/tenon/tenon/tenontest"
)

// A site is the desk with the demo's scripted model.
type site struct {
	t     *testing.T
	url   string
	desk  *desk
	model *tenontest.Server
}

func newSite(t *testing.T, pace time.Duration) *site {
	s := &site{t: t, desk: &desk{pace: pace}, model: scriptedModel(0)}
	runs, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "runs.db"))
	s.check(err)
	handler, err := s.desk.handler(tenon.Config{Name: "scripted-demo", Store: runs, Client: s.model.Client()})
	s.check(err)
	routes := http.NewServeMux()
	routes.Handle("/{shop}/{user}/", signIn(handler))
	server := httptest.NewServer(routes)
	s.url = server.URL
	t.Cleanup(func() {
		s.check(handler.Shutdown(context.Background()))
		server.Close()
		s.model.Close()
		s.check(runs.Close())
		if refusals := s.model.Refusals(); len(refusals) > 0 {
			t.Error(refusals)
		}
	})
	return s
}

func (s *site) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// do sends a request such as "GET /bikes/c1/api/runs", and returns the answer.
func (s *site) do(status int, route, body string) string {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	s.check(err)
	req.Header.Set("Content-Type", "application/json")
	res, err := http.DefaultClient.Do(req)
	s.check(err)
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	s.check(err)
	if res.StatusCode != status {
		s.t.Fatalf("%s: %s, want %d: %s", route, res.Status, status, answer)
	}
	return string(answer)
}

// say writes in the conversation "r", and returns when that is at rest.
func (s *site) say(who, text string) {
	s.t.Helper()
	s.do(200, "POST /"+who+"/ag-ui", fmt.Sprintf(`{"threadId":"r","runId":"1","messages":[{"id":%q,"role":"user","content":%q}]}`, rand.Text(), text))
}

// await waits until the customer can read the text.
func (s *site) await(who, text string) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		history := s.do(200, "GET /"+who+"/api/chat/r", "")
		if strings.Contains(history, text) {
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("%q is not in %s", text, history)
		}
	}
}

func (s *site) decision(approved bool) string {
	call := gjson.Get(s.do(200, "GET /bikes/staff/api/runs", ""), "runs.0.pending.0.id").Str
	return fmt.Sprintf(`{"call":%q,"approved":%t,"reason":"It was ridden."}`, call, approved)
}

func (s *site) expectRefunded(id string, want bool) {
	s.t.Helper()
	if _, got := s.desk.refunded.Load(id); got != want {
		s.t.Fatalf("%s is refunded: %t, want %t", id, got, want)
	}
}

func TestALargeRefundWaitsForItsOwnShopsStaff(t *testing.T) {
	s := newSite(t, 0)
	s.say("bikes/c1", "The bicycle came bent. Please refund it.")
	s.say("bikes/c1", "Any news?")
	s.await("bikes/c1", "I am a scripted model")
	approval := s.decision(true)
	s.do(403, "POST /bikes/c1/api/runs/r/decisions", approval)
	s.do(404, "POST /books/staff/api/runs/r/decisions", approval)
	s.do(404, "GET /books/c1/api/chat/r", "")
	s.expectRefunded("A1", false)
	s.do(204, "POST /bikes/staff/api/runs/r/decisions", approval)
	s.await("bikes/c1", "The refund is paid")
	s.expectRefunded("A1", true)
	exampletest.Lint(t, s.model)
}

func TestADeniedRefundIsNotPaid(t *testing.T) {
	s := newSite(t, 0)
	s.say("bikes/c2", "Refund the trailer.")
	s.do(204, "POST /bikes/staff/api/runs/r/decisions", s.decision(false))
	s.await("bikes/c2", "The refund was not made")
	s.expectRefunded("A3", false)
}

func TestASmallRefundIsPaidOnce(t *testing.T) {
	s := newSite(t, 0)
	s.say("books/c1", "Refund the bell.") // which is another shop's
	s.expectRefunded("A2", false)
	s.say("books/c1", "Refund the novel.")
	s.expectRefunded("B2", true)
	s.say("books/c1", "Refund the novel.")
	s.await("books/c1", "already refunded")
}

func TestTheCarrierCallsBack(t *testing.T) {
	s := newSite(t, 50*time.Millisecond)
	exampletest.Contains(t, s.do(200, "GET /bikes/c1", ""), "page/app.js")
	s.say("bikes/c1", "Where is my bell?")
	s.await("bikes/c1", "the depot is looking for it")
	s.await("bikes/c1", `"text":"It is at the local depot`)
}

package chat_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
	tt "github.com/tenon/tenon/tenontest"
)

// behind serves the same handler through middleware, over HTTP/1.1 or HTTP/2.
func (s *server) behind(middleware func(http.Handler) http.Handler, isHTTP2 bool) *server {
	srv := httptest.NewUnstartedServer(middleware(s.handler))
	srv.EnableHTTP2 = isHTTP2
	srv.StartTLS()
	s.t.Cleanup(func() {
		srv.CloseClientConnections()
		srv.Close()
	})
	return &server{s.t, srv.URL, s.handler, srv.Client()}
}

func TestMiddlewareThatCannotFlushStillGetsTheWholeStream(t *testing.T) {
	t.Parallel()
	hide := func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(struct{ http.ResponseWriter }{w}, r) })
	}
	s := newWorld(t, sayDone).serve().behind(hide, false)
	expectIn(t, s.say("customer", "c", "m", "Hello."), "Done", "[DONE]")
}

func TestAStreamIsCutEvenIfMiddlewareRecoversPanics(t *testing.T) {
	t.Parallel()
	for _, isHTTP2 := range []bool{false, true} {
		var panics atomic.Int64
		recovering := func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				defer func() {
					if recover() != nil {
						panics.Add(1)
					}
				}()
				next.ServeHTTP(w, r)
			})
		}
		g := newGate()
		w := newWorld(t, sayDone, halting(g))
		s := w.serve().behind(recovering, isHTTP2)
		expectIn(t, s.say("customer", "c", "m", "Hello."), "Done", "[DONE]")
		w.serve().open("customer", "POST", "/api/chat", uiPost("d", said("m", "Hello.")))
		<-g.reached
		stream := s.open("customer", "GET", "/api/chat/d/stream", nil)
		now, cancel := context.WithCancel(t.Context())
		cancel()
		_ = s.handler.Shutdown(now)
		if _, err := io.ReadAll(stream.Body); err == nil || panics.Load() > 0 {
			t.Errorf("%s: the stream ended with %v after %d panics, want it cut with none", stream.Proto, err, panics.Load())
		}
	}
}

func TestShutdownDoesNotWaitForWhatIgnoresIt(t *testing.T) {
	t.Parallel()
	g := newGate()
	w := newWorld(t)
	w.cfg.Limits.CallTime = time.Hour
	w.cfg.Hooks.BeforeMessage = func(ctx context.Context, _ *tenon.HookMessage) error {
		g.wait(ctx)
		return tenon.Deny("")
	}
	s := w.serve()
	refused := make(chan string)
	go func() { refused <- s.expect(403, "customer", "POST", "/api/chat", uiPost("c", said("m", "Hello."))) }()
	<-g.reached
	now, cancel := context.WithCancel(t.Context())
	cancel()
	stopped := make(chan error, 1)
	go func() { stopped <- s.handler.Shutdown(now) }()
	select {
	case <-stopped:
	case <-time.After(patience):
		t.Error("Shutdown still waits")
	}
	g.open()
	<-refused
}

// A worker stands for a fleet, and runs conversations with an agent of its own.
type worker struct{ agent *tenon.Agent }

func (w worker) Resume(ctx context.Context, id string) (*tenon.Result, error) {
	c, err := w.agent.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	return c.Resume(ctx)
}

func TestALimitThatOnlyTheFleetHasEndsTheStream(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tt.Reply(tt.Call("echo", order{"hi"})))
	w.cfg.Limits.Turns = 1
	w.opts.Fleet = worker{w.agent()}
	w.cfg.Limits.Turns = 0
	expectIn(t, w.serve().say("customer", "c", "m", "Hello."), "reached a limit")
}

func TestACopyOfAConversationIsNotTheHandlers(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sayDone.Forever())
	watched := w.watchStore()
	w.opts.Takeover = 500 * time.Millisecond
	s := w.serve()
	s.say("customer", "c", "m", "Hello.")
	_, err := w.load("c").Fork(t.Context(), 3, &tenon.StartOptions{ID: "fork"}) // before the reply
	must(t, err)
	awaitMore(t, &watched.sweeps, 5)
	w.expectRequests(1)
	s.expect(404, "customer", "GET", "/api/chat/fork", nil)
	if list := s.expect(200, "customer", "GET", "/api/runs", nil); strings.Contains(list, "fork") {
		t.Errorf("the list is %s", list)
	}
}

func TestARefusedFirstMessageIsNotListed(t *testing.T) {
	t.Parallel()
	s := newWorld(t).serve()
	s.expect(400, "customer", "POST", "/api/chat", uiPost("c", said("m", " ")))
	expectIn(t, s.expect(200, "customer", "GET", "/api/runs", nil), `"runs":[]`)
}

func TestAnIDThatNoURLCanHoldIsRefused(t *testing.T) {
	t.Parallel()
	s := newWorld(t, sayDone.Forever()).serve()
	for _, id := range []string{".", "..", "/"} {
		s.expect(400, "customer", "POST", "/api/chat", uiPost(id, said("m", "Hello.")))
	}
	s.say("customer", "a/../b?", "m", "Hello.")
	expectIn(t, s.expect(200, "customer", "GET", "/api/chat/a%2F..%2Fb%3F", nil), "Done.")
}

func TestANullInputIsNoEdit(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tt.Reply(refundA1), sayDone)
	s := w.serve()
	s.say("owner", "c", "m", "Refund it.")
	s.expect(200, "owner", "POST", "/ag-ui", approvedInAGUI("c", w.load("c").Result().Pending[0].ID, object{"approved": true, "editedArgs": nil}))
	w.expectEffects("refund A1")
}

func TestAWithheldReplyIsOnlyInTheTimelineOfWhoeverDecides(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tt.Reply(tt.Text(secret), tt.Call("echo", order{secret})), tt.Say("A promise."))
	w.cfg.Hooks.AfterReply = func(context.Context, *tenon.HookReply) error { return tenon.Escalate("") }
	s := w.serve()
	s.say("supervisor", "own", "m", "Hello.")
	s.expect(200, "supervisor", "GET", "/api/runs/own", nil)
	s.say("customer", "c", "m", "Hello.")
	expectIn(t, s.expect(200, "supervisor", "GET", "/api/runs/c", nil), "A promise.")
}

// A renewingStore tells how long each renewal is given.
type renewingStore struct {
	store.Leaser
	given chan time.Duration
}

func (s renewingStore) Renew(ctx context.Context, _ []string, _ string, _ time.Time) error {
	deadline, _ := ctx.Deadline()
	select {
	case s.given <- time.Until(deadline):
	case <-ctx.Done():
	}
	return nil
}

func TestARenewalThatHangsIsGivenUpWhileTheLeaseLasts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := renewingStore{w.store, make(chan time.Duration)}
	w.cfg.Store, w.opts.Takeover = s, 10*time.Second
	w.serve()
	if given := <-s.given; given > w.opts.Takeover/2 {
		t.Errorf("a renewal may hang for %v", given)
	}
}

// It is not parallel, as it counts what the whole process allocates.
func TestABodyOfTinyItemsCostsNoMoreThanAnother(t *testing.T) {
	s := newWorld(t).serve()
	for path, start := range map[string]string{"/api/chat": `{"messages":[{"parts":[`, "/ag-ui": `{"threadId":"c","runId":"r","messages":[{"role":"user","id":"m","content":[`} {
		body := start + strings.Repeat("{},", 1<<20) + "{}]}]}"
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		res := s.open("customer", "POST", path, body)
		runtime.ReadMemStats(&after)
		if times := int(after.TotalAlloc-before.TotalAlloc) / len(body); times > 10 || res.StatusCode != 413 {
			t.Errorf("%s: got %s, for %d times the body's size", path, res.Status, times)
		}
	}
}

func TestManyMessagesDuringARunTakeOneSnapshot(t *testing.T) {
	t.Parallel()
	g := newGate()
	w := newWorld(t, halting(g), sayDone)
	stream := w.serve().open("customer", "POST", "/ag-ui", aguiPost("c", object{"id": "m", "role": "user", "content": "Hello."}))
	<-g.reached
	c := w.load("c")
	for range 20 {
		_, err := c.Post(t.Context(), "More.")
		must(t, err)
	}
	g.open()
	data, err := io.ReadAll(stream.Body)
	must(t, err)
	if n := strings.Count(string(data), "More."); n != 20 {
		t.Errorf("20 messages were sent %d times", n)
	}
}

func TestLargeBodiesShareALimit(t *testing.T) {
	t.Parallel()
	g := newGate()
	w := newWorld(t, halting(newGate()), sayDone.Times(2))
	w.opts.MaxBodyTotal = 300_000
	w.cfg.Hooks.BeforeMessage = func(ctx context.Context, _ *tenon.HookMessage) error {
		if tenon.ScopeFrom(ctx).Metadata["user"] == "owner" {
			g.wait(ctx)
		}
		return nil
	}
	s := w.serve()
	large := func(id string) object { return uiPost(id, said("m", strings.Repeat("a", 200_000))) }
	streaming := make(chan *http.Response)
	go func() { streaming <- s.open("owner", "POST", "/api/chat", large("first")) }()
	<-g.reached
	s.expect(503, "customer", "POST", "/api/chat", large("second"))
	s.expect(200, "customer", "POST", "/ag-ui", aguiPost("small"))
	g.open()
	<-streaming // which takes up no room
	w.awaitRequests(1)
	s.expect(200, "customer", "POST", "/api/chat", large("second"))
	s.expect(200, "customer", "POST", "/api/chat", uiPost("alone", said("m", strings.Repeat("a", 400_000))))
}

func TestANewAgentTakesOver(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sayDone, tt.Reply(tt.Call("weigh", nil)), sayDone)
	w.cfg.AutoUpgrade = true
	s := w.serve()
	s.say("customer", "c", "1", "Hello.")
	w.cfg.Tools = append(w.cfg.Tools, tenon.Func("weigh", "Weighs a parcel.", func(context.Context, struct{}) (string, error) { return "2 kg", nil }))
	must(t, s.handler.SetAgent(w.agent()))
	expectIn(t, s.say("customer", "c", "2", "Weigh it."), "2 kg")

	w.cfg.Name = "other"
	for _, unfit := range []*tenon.Agent{nil, w.agent(), newWorld(t).agent()} {
		if s.handler.SetAgent(unfit) == nil {
			t.Error("it took an agent with another name or store, or none")
		}
	}
}

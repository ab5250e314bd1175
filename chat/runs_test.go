package chat_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
	tt "github.com/tenon/tenon/tenontest"
)

func TestShutdownFinishesASideEffectAndHandsTheRunOver(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tt.Reply(tt.Call("pack", nil)), sayDone)
	w.opts.Takeover = time.Hour // so only a release lets the next one in
	old := w.serve()
	stream := old.open("customer", "POST", "/api/chat", uiPost("c", said("m", "Pack it.")))
	<-w.packing.reached
	stopped := make(chan error)
	go func() { stopped <- old.handler.Shutdown(t.Context()) }()
	eventually(t, func() string {
		if res := old.open("customer", "GET", "/api/chat/none/stream", nil); res.StatusCode != 503 {
			return "a new stream gets " + res.Status
		}
		return ""
	})
	w.packing.open()
	must(t, <-stopped)
	if data, err := io.ReadAll(stream.Body); err == nil || !strings.Contains(string(data), "packed") {
		t.Errorf("the stream ended with %v, want it cut after the result:\n%s", err, data)
	}
	w.expectRequests(1)

	w.serve()
	w.awaitState("c", tenon.StateDone)
	w.expectEffects("pack")
	w.expectRequests(2)
}

func TestShutdownCutsARunShortWhenItsTimeIsUp(t *testing.T) {
	t.Parallel()
	g := newGate()
	w := newWorld(t, halting(g), sayDone)
	w.opts.Takeover = time.Hour
	old := w.serve()
	old.open("customer", "POST", "/api/chat", uiPost("c", said("m", "Hello.")))
	<-g.reached
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if err := old.handler.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Shutdown gave %v", err)
	}
	w.serve()
	w.awaitState("c", tenon.StateDone)
}

// A watchedStore counts the sweeps and renewals of its handlers, and can fail their appends.
type watchedStore struct {
	store.Leaser
	sweeps, renewals atomic.Int64
	isDown           atomic.Bool
	failures         atomic.Int64
}

func (w *world) watchStore() *watchedStore {
	s := &watchedStore{Leaser: w.store}
	w.cfg.Store = s
	return s
}

func (s *watchedStore) List(ctx context.Context, opts *store.ListOptions) (store.Page, error) {
	s.sweeps.Add(1)
	return s.Leaser.List(ctx, opts)
}

func (s *watchedStore) Renew(ctx context.Context, ids []string, holder string, until time.Time) error {
	defer s.renewals.Add(1)
	return s.Leaser.Renew(ctx, ids, holder, until)
}

func (s *watchedStore) Append(ctx context.Context, b tenon.Batch) error {
	if s.isDown.Load() {
		s.failures.Add(1)
		return errors.New("no route to " + secret)
	}
	return s.Leaser.Append(ctx, b)
}

// awaitMore waits until a count has grown by n.
func awaitMore(t *testing.T, count *atomic.Int64, n int64) {
	t.Helper()
	want := count.Load() + n
	eventually(t, func() string {
		if count.Load() < want {
			return "the store is not being called"
		}
		return ""
	})
}

func TestALongReplyKeepsItsLease(t *testing.T) {
	t.Parallel()
	g := newGate()
	w := newWorld(t, halting(g))
	watched := w.watchStore()
	w.opts.Takeover = 3 * time.Second
	w.serve().open("customer", "POST", "/api/chat", uiPost("c", said("m", "Hello.")))
	<-g.reached
	w.serve()
	awaitMore(t, &watched.renewals, 14) // seven each, of which five span a lease
	g.open()
	w.awaitState("c", tenon.StateDone)
	w.expectRequests(1)
}

func TestARunThatFailedIsSetAsideUntilItHasInput(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tt.Fail(403, "no credit"), sayDone)
	watched := w.watchStore()
	w.opts.Takeover = 500 * time.Millisecond
	expectIn(t, w.serve().say("customer", "c", "m", "Hello."), `"type":"error"`)
	awaitMore(t, &watched.sweeps, 8)
	w.expectRequests(1)

	_, err := w.load("c").Post(t.Context(), "Anyone?")
	must(t, err)
	w.awaitState("c", tenon.StateDone)
}

func TestOnlyItsOwnConversationsAreSwept(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, metadata := range []map[string]string{nil, {"chat": "another agent"}} {
		c, err := w.agent().Start(t.Context(), &tenon.StartOptions{Metadata: metadata})
		must(t, err)
		must(t, c.Add(t.Context(), "Hello."))
	}
	watched := w.watchStore()
	w.opts.Takeover = 100 * time.Millisecond
	w.serve()
	awaitMore(t, &watched.sweeps, 5)
	w.expectRequests(0)
}

func TestAResultOutlastsAnOutageOfTheStore(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tt.Reply(tt.Call("pack", nil)), sayDone)
	watched := w.watchStore()
	s := w.serve()
	stream := s.open("customer", "POST", "/api/chat", uiPost("c", said("m", "Pack it.")))
	<-w.packing.reached
	watched.isDown.Store(true)
	s.expect(500, "customer", "POST", "/api/chat", uiPost("c", said("n", "Hello?")))
	w.packing.open()
	awaitMore(t, &watched.failures, 4)
	watched.isDown.Store(false)
	data, err := io.ReadAll(stream.Body)
	must(t, err)
	expectIn(t, string(data), "packed", "Done")
	w.expectEffects("pack")
}

func TestAMessageThatTheModelCannotTakeSpoilsNoLaterOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tt.Fail(400, "prompt is too long: 2000000 tokens > 1000000 maximum"), sayDone)
	s := w.serve()
	expectIn(t, s.say("customer", "c", "m", "A whole library."), "left out from now on")
	expectIn(t, s.say("customer", "c", "n", "Hello."), "Done")
	if body := string(w.model.Requests()[1].Body); strings.Contains(body, "library") {
		t.Errorf("the message was sent again: %s", body)
	}
}

func TestALimitNeverLooksLikeSuccess(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tt.Reply(tt.Call("echo", order{"hi"})))
	w.cfg.Limits.Turns = 1
	s := w.serve()
	expectIn(t, s.say("customer", "c", "m", "Hello."), `"type":"error"`, "reached a limit")
	expectIn(t, s.expect(200, "customer", "POST", "/ag-ui", aguiPost("c")), "RUN_ERROR", `"code":"limit"`)
}

func TestAWrongAnswerThatIsSentBackIsNotShown(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tt.Say(`{"wrong":1}`), tt.Say(`{"order":"A1"}`))
	w.cfg.AnswerSchema = []byte(`{"type":"object","properties":{"order":{"type":"string"}},"required":["order"]}`)
	s := w.serve()
	s.say("customer", "c", "m", "Which?")
	history := s.expect(200, "customer", "GET", "/api/chat/c", nil)
	if strings.Contains(history, "wrong") || strings.Contains(history, "corrected") || !strings.Contains(history, "A1") {
		t.Errorf("the history is %s", history)
	}
}

package fleet_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/history/v1"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/fleet"
	"github.com/tenon/tenon/tenontest"
)

func TestEveryPostIsAnswered(t *testing.T) {
	t.Parallel()
	s, model := newSite(t), tenontest.NewServer(t, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		return tenontest.Say(fmt.Sprint(bytes.Count(r.Body, []byte("post number"))))
	}).Forever())
	f := s.fleet(tenon.Config{Client: model.Client()})
	s.work(f, nil)
	s.work(f, nil)
	shared := s.submit(f, "a")
	other, err := f.Load(t.Context(), "a")
	check(t, err)
	var posters sync.WaitGroup
	for _, c := range []*fleet.Conversation{shared, shared, other} {
		posters.Go(func() {
			for i := range 10 {
				if _, err := c.Post(t.Context(), fmt.Sprint("post number ", i)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	posters.Wait()
	expectAnswer(t, shared, "30")
}

func TestFollowReportsWhatFinishesAfterAStop(t *testing.T) {
	t.Parallel()
	s, g := newSite(t), newGate()
	f := s.fleet(tenon.Config{Client: clientFor(plainModel(t, "pass", 2, 0)), Tools: []*tenon.Tool{g.tool()}})
	s.work(f, nil)
	ctx, c := t.Context(), s.submit(f, "a")
	<-g.entered
	check(t, c.Stop(ctx, tenon.Decision{}))
	time.AfterFunc(300*time.Millisecond, func() { close(g.open) })
	results, res, err := follow(ctx, c)
	if !errors.Is(err, fleet.ErrCanceled) || !errors.Is(err, tenon.ErrCanceled) || res.State != tenon.StateStopped {
		t.Errorf("it ends with %s and %v", res.State, err)
	}
	if !slices.Equal(results, []string{"passed"}) {
		t.Errorf("the results are %q", results)
	}
	check(t, c.Wake(ctx))
	if _, err := c.Wait(ctx); !errors.Is(err, tenon.ErrCanceled) || len(g.entered) != 0 {
		t.Errorf("after a wake, it ends with %v and %d more calls", err, len(g.entered))
	}
}

func TestStopDuringABackoff(t *testing.T) {
	t.Parallel()
	s, model := newSite(t), tenontest.NewServer(t, tenontest.Fail(500, "no"))
	f := s.fleet(tenon.Config{Client: model.Client(), Limits: tenon.Limits{Backoff: time.Hour}})
	s.work(f, nil)
	c := s.submit(f, "a")
	s.awaitLast("a", func(e *history.HistoryEvent) bool {
		return e.GetTimerStartedEventAttributes().GetStartToFireTimeout().AsDuration() > time.Minute
	})

	// This process cannot start a workflow, which a stop has no need of.
	desk, err := fleet.New(&deafClient{Client: s.temporal}, tenon.Config{Store: s.store}, &fleet.Options{Queue: s.Queue})
	check(t, err)
	other, err := desk.Load(t.Context(), "a")
	check(t, err)
	check(t, other.Stop(t.Context(), tenon.Decision{}))
	if _, err := c.Wait(t.Context()); !errors.Is(err, tenon.ErrCanceled) {
		t.Errorf("got %v", err)
	}
}

func TestAHooksErrorIsNotTakenForAnother(t *testing.T) {
	t.Parallel()
	const secret = "swordfish"
	causes := []error{tenon.ErrConflict, tenon.ErrUnsaved, tenon.ErrNotFound, &tenon.APIError{Status: 529, Temporary: true}, nil}
	var asked atomic.Int32
	cfg := tenon.Config{Client: clientFor(plainModel(t, "", 0, 0))}
	cfg.Hooks.BeforeRequest = func(context.Context, *tenon.HookRequest) error {
		if cause := causes[asked.Add(1)-1]; cause != nil {
			return fmt.Errorf("%s: %w", secret, cause)
		}
		return tenon.Deny(secret)
	}
	s := newSite(t)
	f := s.fleet(cfg)
	s.work(f, nil)
	c := s.submit(f, "a")
	for i, cause := range causes {
		want := tenon.ErrHook
		if cause == nil {
			want = tenon.ErrDenied
		}
		if _, err := c.Wait(t.Context()); !errors.Is(err, want) || int(asked.Load()) != i+1 {
			t.Fatalf("for the cause %v, got %v after %d questions", cause, err, asked.Load())
		}
		s.awaitLast("a", completed)
		if data, err := s.history("a", "").Marshal(); err != nil || bytes.Contains(data, []byte(secret)) {
			t.Errorf("for the cause %v, the history has content: %v", cause, err)
		}
		check(t, c.Wake(t.Context()))
	}
}

// indexingStore keeps the metadata that a store would index.
type indexingStore struct {
	tenon.Store
	metadata map[string]map[string]string
}

func (s indexingStore) Append(ctx context.Context, b tenon.Batch) error {
	if b.At == 0 {
		s.metadata[b.ID] = b.Metadata
	}
	return s.Store.Append(ctx, b)
}

func TestNewConversationsHaveTheirMetadataAndQueue(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	store := indexingStore{s.store, map[string]map[string]string{}}
	cfg := tenon.Config{Store: store}
	cfg.Hooks.BeforeMessage = func(context.Context, *tenon.HookMessage) error { return tenon.Escalate("new customer") }
	ctx, f := t.Context(), s.fleet(cfg)
	of := func(id, tenant string) *tenon.StartOptions {
		return &tenon.StartOptions{ID: id, Metadata: map[string]string{"tenant": tenant}}
	}
	c, err := f.Submit(ctx, "Hello.", of("submitted", "a"))
	check(t, err)
	_, err = c.Fork(ctx, 1, &tenon.StartOptions{ID: "forked"})
	check(t, err)
	_, err = c.Fork(ctx, 1, of("moved", "b"))
	check(t, err)
	_, err = f.Import(ctx, []map[string]string{{"role": "user", "content": "Hello."}}, of("imported", "c"))
	check(t, err)
	for id, tenant := range map[string]string{"submitted": "a", "forked": "a", "moved": "b", "imported": "c"} {
		if got := store.metadata[id]; got["tenant"] != tenant || got[fleet.QueueKey] != s.Queue {
			t.Errorf("the store is given the metadata %v for %s", got, id)
		}
	}

	// A message that waits for a person makes Submit no less idempotent.
	_, err = f.Submit(ctx, "Hello.", of("submitted", "a"))
	check(t, err)
	if _, err := f.Submit(ctx, "Bye.", of("submitted", "a")); err == nil || !strings.Contains(err.Error(), "another message") {
		t.Errorf("another message gives %v", err)
	}
}

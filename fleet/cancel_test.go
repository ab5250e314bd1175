package fleet_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"go.temporal.io/api/history/v1"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/fleet"
	"github.com/tenon/tenon/tenontest"
)

// cancelUnconfirmed cancels a conversation that no worker has, and does not wait for one.
func (s *site) cancelUnconfirmed(c *fleet.Conversation) {
	s.t.Helper()
	ctx, leave := context.WithCancel(s.t.Context())
	defer leave()
	before, ended := len(s.history(c.ID(), "").Events), make(chan error, 1)
	go func() { ended <- c.Cancel(ctx) }()
	for len(s.history(c.ID(), "").Events) == before && len(ended) == 0 {
		time.Sleep(10 * time.Millisecond)
	}
	if leave(); !errors.Is(<-ended, context.Canceled) {
		s.t.Fatal("with no worker to confirm it, Cancel did not wait for its context")
	}
}

func TestCancel(t *testing.T) {
	t.Parallel()
	s, model := newSite(t), tenontest.NewServer(t, tenontest.Say("Done."))
	f := s.fleet(tenon.Config{Client: model.Client()})
	ctx, c := t.Context(), s.submit(f, "a")
	s.cancelUnconfirmed(c)
	brief, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	if _, err := c.Wait(brief); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("with no worker, Wait gives %v", err)
	}
	s.work(f, nil)
	if _, err := s.submit(f, "a").Wait(ctx); !errors.Is(err, fleet.ErrCanceled) || len(model.Requests()) != 0 {
		t.Fatalf("got %v after %d requests", err, len(model.Requests()))
	}
	check(t, c.Wake(ctx))
	expectAnswer(t, c, "Done.")
	check(t, c.Cancel(ctx))
	expectAnswer(t, c, "Done.")
}

func TestTheLastOfCancelAndWakeCounts(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	f := s.fleet(tenon.Config{Client: clientFor(plainModel(t, "", 0, 0))})
	ctx, woken, told, cancelled := t.Context(), s.submit(f, "woken"), s.submit(f, "told"), s.submit(f, "cancelled")
	for _, c := range []*fleet.Conversation{woken, told, cancelled} {
		s.cancelUnconfirmed(c)
	}
	check(t, woken.Wake(ctx))
	check(t, told.Add(ctx, "Go on after all."))
	check(t, cancelled.Wake(ctx))
	s.cancelUnconfirmed(cancelled)
	s.work(f, nil)
	expectAnswer(t, woken, "Done.")
	expectAnswer(t, told, "Done.")
	if _, err := cancelled.Wait(ctx); !errors.Is(err, fleet.ErrCanceled) {
		t.Errorf("got %v", err)
	}
	previous := s.history("woken", "").Events[0].GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId()
	s.keep("woken", s.history("woken", previous))
}

func TestCancelDuringABackoff(t *testing.T) {
	t.Parallel()
	for name, cancel := range map[string]func(*site, *fleet.Conversation) error{
		"stopped": func(s *site, c *fleet.Conversation) error { return c.Cancel(s.t.Context()) },
		"operator": func(s *site, _ *fleet.Conversation) error {
			return s.temporal.CancelWorkflow(s.t.Context(), s.Queue+"/a", "")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, model := newSite(t), tenontest.NewServer(t, tenontest.Fail(500, "no"))
			f := s.fleet(tenon.Config{Client: model.Client(), Limits: tenon.Limits{Backoff: time.Hour}})
			s.work(f, nil)
			c := s.submit(f, "a")
			s.awaitLast("a", func(e *history.HistoryEvent) bool {
				return e.GetTimerStartedEventAttributes().GetStartToFireTimeout().AsDuration() > time.Minute
			})
			check(t, cancel(s, c))
			if _, err := c.Wait(t.Context()); !errors.Is(err, fleet.ErrCanceled) {
				t.Errorf("got %v", err)
			}
			s.keep(name, s.history("a", ""))
		})
	}
}

package fleet_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/fleet"
	"github.com/tenon/tenon/tenontest"
)

// A flakyStore fails as many writes and reads as it is told to.
type flakyStore struct {
	tenon.Store
	writes, reads atomic.Int32
	unbounded     atomic.Bool // a read had no deadline
}

func (s *flakyStore) Append(ctx context.Context, b tenon.Batch) error {
	if s.writes.Add(-1) >= 0 {
		return errors.New("the database is away")
	}
	return s.Store.Append(ctx, b)
}

func (s *flakyStore) Load(ctx context.Context, id string, from int) ([][]byte, error) {
	if _, bounded := ctx.Deadline(); !bounded {
		s.unbounded.Store(true)
	}
	if s.reads.Add(-1) >= 0 {
		return nil, errors.New("the database is away")
	}
	return s.Store.Load(ctx, id, from)
}

func TestAResultOutlastsAFailingStore(t *testing.T) {
	t.Parallel()
	s, g := newSite(t), newGate()
	store := &flakyStore{Store: s.store}
	f := s.fleet(tenon.Config{Client: clientFor(plainModel(t, "pass", 1, 0)), Tools: []*tenon.Tool{g.tool()}, Store: store})
	s.work(f, nil)
	c := s.submit(f, "a")
	<-g.entered
	store.writes.Store(2)
	close(g.open)
	if res := expectAnswer(t, c, "Done."); res.Calls[0].Result.Text() != "passed" {
		t.Errorf("the call gave %q", res.Calls[0].Result.Text())
	}
	if store.unbounded.Load() {
		t.Error("a silent connection would hold the worker for good")
	}
}

func TestEachLostReplyCountsAsAnAttempt(t *testing.T) {
	t.Parallel()
	s, model := newSite(t), tenontest.NewServer(t, tenontest.Say("Done.").Forever())
	store := &flakyStore{Store: s.store}
	store.writes.Store(2)
	s.work(s.fleet(tenon.Config{Client: model.Client(), Store: store}), nil)
	expectAnswer(t, s.submit(s.fleet(tenon.Config{}), "a"), "Done.")
	s.awaitLast("a", completed)
	var attempt int32
	for _, e := range s.history("a", "").Events {
		attempt = max(attempt, e.GetActivityTaskStartedEventAttributes().GetAttempt())
	}
	if int(attempt) < len(model.Requests()) {
		t.Errorf("%d requests were paid for in %d attempts", len(model.Requests()), attempt)
	}
}

func TestFollowOutlastsAFailingStore(t *testing.T) {
	t.Parallel()
	s, g := newSite(t), newGate()
	s.work(s.fleet(tenon.Config{Client: clientFor(plainModel(t, "pass", 1, 0)), Tools: []*tenon.Tool{g.tool()}}), nil)
	store := &flakyStore{Store: s.store}
	c := s.submit(s.fleet(tenon.Config{Store: store, Tools: []*tenon.Tool{g.tool()}}), "a")
	for e, err := range c.Follow(t.Context()) {
		if check(t, err); e.Kind != tenon.EventCall {
			continue
		}
		store.reads.Store(1)
		go func() {
			for store.reads.Load() > 0 && t.Context().Err() == nil {
				time.Sleep(10 * time.Millisecond)
			}
			close(g.open)
		}()
	}
}

// An awayClient cannot describe a workflow for as many tries as it is told.
type awayClient struct {
	client.Client
	failures atomic.Int32
}

func (c *awayClient) DescribeWorkflow(ctx context.Context, id, run string) (*client.WorkflowExecutionDescription, error) {
	if c.failures.Add(-1) >= 0 {
		return nil, serviceerror.NewDeadlineExceeded("context deadline exceeded")
	}
	return c.Client.DescribeWorkflow(ctx, id, run)
}

func TestWaitOutlastsTemporal(t *testing.T) {
	t.Parallel()
	s, model := newSite(t), tenontest.NewServer(t, tenontest.Fail(400, "no"), tenontest.Say("Done."))
	away := &awayClient{Client: s.temporal}
	s.work(s.fleet(tenon.Config{Client: model.Client()}), nil)
	f, err := fleet.New(away, tenon.Config{Store: s.store}, &fleet.Options{Queue: s.Queue})
	check(t, err)
	c := s.submit(f, "a")
	away.failures.Store(1)
	_, err = c.Wait(t.Context())
	if e, ok := errors.AsType[*tenon.APIError](err); !ok || e.Status != 400 {
		t.Fatalf("got %v", err)
	}
	check(t, c.Wake(t.Context()))
	expectAnswer(t, c, "Done.")
}

func TestAnAnswerNeedsNoWorker(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	f := s.fleet(tenon.Config{Client: clientFor(plainModel(t, "", 0, 0))})
	stop, c := s.work(f, nil), s.submit(f, "a")
	expectAnswer(t, c, "Done.")
	stop()
	check(t, c.Wake(t.Context()))
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	_, err := c.Wait(ctx)
	check(t, err)
}

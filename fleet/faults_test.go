package fleet_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/fleet"
	"github.com/tenon/tenon/tenontest"
)

func TestErrorsKeepTheirTypes(t *testing.T) {
	t.Parallel()
	s, model := newSite(t), tenontest.NewServer(t,
		tenontest.Fail(http.StatusUnauthorized, "no"),
		tenontest.Fail(http.StatusInternalServerError, "no").Times(2),
		tenontest.Reply(tenontest.Call("echo", `{"n":1}`)),
		tenontest.Fail(http.StatusRequestEntityTooLarge, "no"),
		tenontest.Reply(tenontest.Call("echo", `{"n":2}`)),
		tenontest.Reply().Stop("refusal"))
	f := s.fleet(tenon.Config{
		Client: model.Client(), Tools: []*tenon.Tool{echo()},
		Limits: tenon.Limits{Turns: 2, Attempts: 2, Backoff: time.Millisecond},
	})
	s.work(f, nil)
	ctx, c := t.Context(), s.submit(f, "a")
	for _, status := range []int{401, 500, 413} {
		_, err := c.Wait(ctx)
		e, ok := errors.AsType[*tenon.APIError](err)
		if !ok || e.Status != status || e.RequestID == "" || errors.Is(err, tenon.ErrHistory) != (status == 413) {
			t.Fatalf("got %v, want status %d", err, status)
		}
		if status != 413 {
			check(t, c.Wake(ctx))
		}
	}
	check(t, c.Rewind(ctx))
	desk, err := s.fleet(tenon.Config{}).Load(ctx, "a") // does not know the limit
	check(t, err)
	for _, c := range []*fleet.Conversation{c, desk} {
		_, err := c.Wait(ctx)
		if e, ok := errors.AsType[*tenon.LimitError](err); !ok || e.Limit != "Turns" || strings.Contains(e.Error(), "nil") {
			t.Fatalf("got %v, want the limit on turns", err)
		}
	}
	check(t, desk.Add(ctx, "Go on."))
	_, err = desk.Wait(ctx)
	if e, ok := errors.AsType[*tenon.ReplyError](err); !ok || e.StopReason != "refusal" {
		t.Fatalf("got %v, want a refusal", err)
	}
}

func TestARateLimitHoldsEveryConversationBack(t *testing.T) {
	t.Parallel()
	var limitedAt atomic.Pointer[time.Time]
	s, model := newSite(t), tenontest.NewServer(t, tenontest.Func(func(*tenontest.Request) tenontest.Turn {
		if limitedAt.CompareAndSwap(nil, new(time.Now())) {
			return tenontest.Fail(http.StatusTooManyRequests, "slow down").Header("retry-after", "2")
		}
		if time.Since(*limitedAt.Load()) < 2*time.Second {
			return tenontest.Say("Too soon.")
		}
		return tenontest.Say("In time.")
	}).Forever())
	f := s.fleet(tenon.Config{Client: model.Client()})
	all := []*fleet.Conversation{s.submit(f, "a"), s.submit(f, "b"), s.submit(f, "c")}
	s.work(f, &fleet.WorkOptions{Concurrency: 1})
	for _, c := range all {
		expectAnswer(t, c, "In time.")
	}
}

func TestDrain(t *testing.T) {
	t.Parallel()
	for name, drain := range map[string]time.Duration{"a call finishes": time.Minute, "a call is cut": time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, g := newSite(t), newGate()
			f := s.fleet(tenon.Config{Client: clientFor(plainModel(t, "pass", 1, 0)), Tools: []*tenon.Tool{g.tool()}})
			stop := s.work(f, &fleet.WorkOptions{Drain: drain})
			c := s.submit(f, "a")
			<-g.entered
			if err := c.Add(t.Context(), "Stop."); !errors.Is(err, tenon.ErrBusy) {
				t.Errorf("a message during a side effect gives %v", err)
			}
			if drain == time.Minute {
				time.AfterFunc(500*time.Millisecond, func() { close(g.open) })
			}
			stop()
			res, err := c.Result(t.Context())
			if err != nil || res.Usage.Turns != 1 || len(res.Calls) != 1 || res.Calls[0].Result.Unknown != (drain != time.Minute) {
				t.Fatalf("after the drain: %+v, %v", res, err)
			}
			s.work(f, nil)
			if expectAnswer(t, c, "Done."); len(g.entered) != 0 {
				t.Error("the call ran again")
			}
		})
	}
}

func TestATerminatedWorkflowDoesNotCutACall(t *testing.T) {
	t.Parallel()
	s, g := newSite(t), newGate()
	f := s.fleet(tenon.Config{Client: clientFor(plainModel(t, "pass", 1, 0)), Tools: []*tenon.Tool{g.tool()}})
	s.work(f, nil)
	ctx, c := t.Context(), s.submit(f, "a")
	<-g.entered
	check(t, s.temporal.TerminateWorkflow(ctx, s.Queue+"/a", "", "by hand"))
	if _, err := c.Wait(ctx); !errors.Is(err, fleet.ErrStalled) {
		t.Fatal(err)
	}
	time.Sleep(2500 * time.Millisecond) // for a heartbeat to tell the worker
	close(g.open)
	check(t, c.Wake(ctx))
	if res := expectAnswer(t, c, "Done."); res.Calls[0].Result.Text() != "passed" || len(g.entered) != 0 {
		t.Errorf("the call gave %q, or ran again", res.Calls[0].Result.Text())
	}
}

func TestWorkersOnAnotherStore(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.work(s.fleet(tenon.Config{Store: newSite(t).store}), nil)
	if _, err := s.submit(s.fleet(tenon.Config{}), "a").Wait(t.Context()); err == nil || !strings.Contains(err.Error(), "the same store") {
		t.Errorf("got %v", err)
	}
}

// deafClient loses all but its first few signals.
type deafClient struct {
	client.Client
	heard int
}

func (c *deafClient) SignalWithStartWorkflow(ctx context.Context, id, name string, arg any, opts client.StartWorkflowOptions, workflow any, args ...any) (client.WorkflowRun, error) {
	if c.heard--; c.heard < 0 {
		return nil, errors.New("connection refused")
	}
	return c.Client.SignalWithStartWorkflow(ctx, id, name, arg, opts, workflow, args...)
}

func TestWithoutTemporalNothingIsRecorded(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.temporal = &deafClient{Client: s.temporal}
	f := s.fleet(tenon.Config{})
	if _, err := f.Submit(t.Context(), "Hi.", &tenon.StartOptions{ID: "a"}); err == nil || !strings.Contains(err.Error(), "Temporal") {
		t.Errorf("got %v", err)
	}
	if _, err := f.Load(t.Context(), "a"); !errors.Is(err, tenon.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestAWriterThatDiesAfterItsAppend(t *testing.T) {
	if testing.Short() {
		t.Skip("the workflow waits for the lost signal")
	}
	t.Parallel()
	s, model := newSite(t), tenontest.NewServer(t, tenontest.Say("Done."))
	s.work(s.fleet(tenon.Config{Client: model.Client()}), nil)
	doomed, err := fleet.New(&deafClient{s.temporal, 1}, tenon.Config{Store: s.store}, &fleet.Options{Queue: s.Queue})
	check(t, err)
	expectAnswer(t, s.submit(doomed, "a"), "Done.")
	s.awaitLast("a", completed)
	s.keep("unannounced", s.history("a", ""))
}

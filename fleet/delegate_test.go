package fleet_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/serviceerror"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/fleet"
	"github.com/tenon/tenon/tenontest"
)

// managerModel gives one task to the clerk, and repeats its answer.
func managerModel(t *testing.T) *tenontest.Server {
	return tenontest.NewServer(t, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		if r.Turn() == 0 {
			return tenontest.Reply(tenontest.Call("clerk", `{"task":"Do it."}`))
		}
		return tenontest.Say(r.Results()[0].Text)
	}).Forever())
}

func managerOf(t *testing.T, clerk tenon.Config) tenon.Config {
	agent, err := tenon.New(clerk)
	check(t, err)
	return tenon.Config{Client: managerModel(t).Client(), Tools: []*tenon.Tool{agent.AsTool("clerk", "Does the work.")}}
}

func TestADrainHandsOverBetweenASubAgentsSteps(t *testing.T) {
	t.Parallel()
	s, g := newSite(t), newGate()
	f := s.fleet(managerOf(t, tenon.Config{Client: clientFor(plainModel(t, "pass", 2, 0)), Tools: []*tenon.Tool{g.tool()}}))
	stop := s.work(f, nil)
	c := s.submit(f, "a")
	<-g.entered
	time.AfterFunc(500*time.Millisecond, func() { close(g.open) })
	stop()
	if len(g.entered) != 0 {
		t.Fatal("the sub-agent began another call during the drain")
	}
	s.work(f, nil)
	if res := expectAnswer(t, c, "Done."); len(g.entered) != 1 || res.Total.Turns != 5 {
		t.Errorf("%d more calls ran, and %d replies are counted; want 1 and 5", len(g.entered), res.Total.Turns)
	}
}

func TestAWorkerDiesInASubAgentsSideEffect(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for the call's deadline")
	}
	t.Parallel()
	s, clerk := newSite(t), tenontest.NewServer(t,
		tenontest.Reply(tenontest.Call("hang", `{"n":1}`)),
		tenontest.Func(func(r *tenontest.Request) tenontest.Turn { return tenontest.Say(r.Results()[0].Text) }))
	o := orders{Site: s, Model: managerModel(t).URL, Clerk: clerk.URL, Ledger: t.TempDir()}
	effects := func() int {
		files, err := os.ReadDir(o.Ledger)
		check(t, err)
		return len(files)
	}
	doomed, f := o.spawn(), s.fleet(o.config())
	c := s.submit(f, "a")
	for effects() == 0 {
		time.Sleep(10 * time.Millisecond)
	}
	check(t, doomed.Kill())
	s.work(f, nil)
	res, err := c.Wait(t.Context())
	check(t, err)
	if !strings.Contains(res.Text, "outcome is unknown") || effects() != 1 || res.Total.Turns != 4 {
		t.Errorf("after %d side effects and %d replies, the answer is %q", effects(), res.Total.Turns, res.Text)
	}
	for _, e := range s.history("a", "").Events {
		if failure := e.GetActivityTaskStartedEventAttributes().GetLastFailure(); strings.Contains(failure.GetMessage(), "store") {
			t.Errorf("the wait for the call was taken for this: %v", failure)
		}
	}
}

func TestASubAgentsRequestIsTriedLikeAnyOther(t *testing.T) {
	t.Parallel()
	fail := tenontest.Fail(http.StatusInternalServerError, "no")
	s, clerk := newSite(t), tenontest.NewServer(t,
		fail, tenontest.Reply(tenontest.Call("echo", `{"n":1}`)),
		fail, tenontest.Reply(tenontest.Call("echo", `{"n":2}`)), // a reply starts the count again
		fail.Times(2), tenontest.Fail(http.StatusUnauthorized, "no"), tenontest.Say("Done."))
	cfg := managerOf(t, tenon.Config{Client: clerk.Client(), Tools: []*tenon.Tool{echo()}, Limits: tenon.Limits{Attempts: 1}})
	cfg.Limits = tenon.Limits{Attempts: 2, Backoff: time.Millisecond}
	f := s.fleet(cfg)
	s.work(f, nil)
	c := s.submit(f, "a")
	for _, status := range []int{500, 401} {
		_, err := c.Wait(t.Context())
		if e, ok := errors.AsType[*tenon.APIError](err); !ok || e.Status != status {
			t.Fatalf("got %v, want status %d", err, status)
		}
		check(t, c.Wake(t.Context()))
	}
	expectAnswer(t, c, "Done.")
}

func TestInputForASubAgentWakesItsCaller(t *testing.T) {
	t.Parallel()
	var runs atomic.Int32
	pay := tenon.Func("pay", "Pays.", func(context.Context, numbered) (int32, error) { return runs.Add(1), nil }, tenon.NeedsApproval())
	s := newSite(t)
	f := s.fleet(managerOf(t, tenon.Config{Client: clientFor(plainModel(t, "pay", 1, 0)), Tools: []*tenon.Tool{pay}}))
	s.work(f, nil)
	ctx := t.Context()
	res, err := s.submit(f, "a").Wait(ctx)
	if !errors.Is(err, tenon.ErrPending) {
		t.Fatal(err)
	}
	id := res.Pending[0].ID

	cutOff, err := fleet.New(&deafClient{Client: s.temporal}, tenon.Config{Store: s.store}, &fleet.Options{Queue: s.Queue})
	check(t, err)
	c, err := cutOff.Load(ctx, "a")
	check(t, err)
	if err := c.Deny(ctx, id, tenon.Decision{}); err == nil {
		t.Fatal("a decision is taken without Temporal")
	}

	c, err = s.fleet(tenon.Config{}).Load(ctx, "a") // has no tools and no model
	check(t, err)
	check(t, c.Approve(ctx, id, tenon.Decision{}))
	child := expectAnswer(t, c, "Done.").Calls[0].Child
	_, err = s.temporal.DescribeWorkflow(ctx, s.Queue+"/"+child, "")
	if _, none := errors.AsType[*serviceerror.NotFound](err); !none || runs.Load() != 1 {
		t.Errorf("the call ran %d times, and asking for a workflow of the sub-agent gives %v", runs.Load(), err)
	}
}

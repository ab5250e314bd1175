package fleet_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/fleet"
	"github.com/tenon/tenon/internal/scenario"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tenontest"
)

// attended ties a conversation to its caller, as a local one is.
type attended struct {
	*fleet.Conversation
	fleet *fleet.Fleet
}

func (a *attended) Send(ctx context.Context, text string, attachments ...tenon.Block) (_ *tenon.Result, err error) {
	if a.Conversation, err = a.fleet.Submit(ctx, text, nil, attachments...); err != nil {
		return &tenon.Result{}, err
	}
	res, err := a.Wait(ctx)
	if ctx.Err() != nil {
		err = errors.Join(err, a.Cancel(context.WithoutCancel(ctx)))
	}
	return res, err
}

func (a *attended) Resume(ctx context.Context) (*tenon.Result, error) {
	res, err := a.Wait(ctx)
	if !errors.Is(err, fleet.ErrCanceled) {
		return res, err
	}
	if err := a.Wake(ctx); err != nil {
		return res, err
	}
	return a.Wait(ctx)
}

func TestScenarios(t *testing.T) {
	t.Parallel()
	testenv.Var(t, "TENON_TEST_TEMPORAL")
	testenv.Var(t, "TENON_TEST_POSTGRES")
	scenario.Run(t, func(t *testing.T, cfg tenon.Config) (scenario.Conversation, error) {
		s := newSite(t)
		f := s.fleet(cfg)
		s.work(f, nil)
		return &attended{fleet: f}, nil
	})
}

func TestSubmitIsIdempotent(t *testing.T) {
	t.Parallel()
	s, model := newSite(t), tenontest.NewServer(t, tenontest.Say("Once."))
	f := s.fleet(tenon.Config{Client: model.Client()})
	s.work(f, nil)
	opts := &tenon.StartOptions{ID: "ticket", Metadata: map[string]string{"customer": "a"}}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if _, err := f.Submit(t.Context(), "Is 1 < 2?", opts); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	c, err := f.Submit(t.Context(), "Is 1 < 2?", opts)
	check(t, err)
	if history := expectAnswer(t, c, "Once.").Conversation.History(); len(history) != 3 || len(opts.Metadata) != 1 {
		t.Errorf("the history has %d records, and the caller's metadata is %v", len(history), opts.Metadata)
	}

	if _, err := f.Submit(t.Context(), "Another.", opts); !errors.Is(err, tenon.ErrConflict) {
		t.Errorf("another message gives %v", err)
	}
	if _, err := f.Submit(t.Context(), "Is 1 < 2?", &tenon.StartOptions{ID: "ticket"}); !errors.Is(err, tenon.ErrConflict) {
		t.Errorf("other metadata gives %v", err)
	}
	if _, err := f.Submit(t.Context(), " ", &tenon.StartOptions{ID: "blank"}); err == nil {
		t.Error("a blank message is taken")
	}
	if _, err := f.Load(t.Context(), "blank"); !errors.Is(err, tenon.ErrNotFound) {
		t.Errorf("a refused message left a conversation: %v", err)
	}
	if _, err := fleet.New(s.temporal, tenon.Config{Store: s.store}, &fleet.Options{Queue: "a/b"}); err == nil {
		t.Error(`the queue "a/b" is taken, whose workflows could be those of the queue "a"`)
	}
	other, err := fleet.New(s.temporal, tenon.Config{Store: s.store}, nil)
	check(t, err)
	if _, err := other.Load(t.Context(), "ticket"); err == nil || !strings.Contains(err.Error(), s.Queue) {
		t.Errorf("a fleet on another queue gets %v", err)
	}
}

func TestAnyIDServes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	f := s.fleet(tenon.Config{Client: clientFor(plainModel(t, "", 0, 0))})
	long := strings.Repeat("é", 100)
	var all []*fleet.Conversation
	for _, id := range []string{"é", "%C3%A9", "a/b c", long, long[2:]} {
		all = append(all, s.submit(f, id))
	}
	// Workflows outlive a release, so their ids must not change.
	for _, id := range []string{"%C3%A9", "%25C3%25A9", "a%2Fb%20c", fmt.Sprintf("#%x", sha256.Sum256([]byte(long)))} {
		s.history(id, "")
	}
	s.work(f, nil)
	for _, c := range all {
		expectAnswer(t, c, "Done.")
	}
}

func TestAWaitingRunHoldsNoWorker(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	f := s.fleet(tenon.Config{Client: clientFor(plainModel(t, "echo", 1, 0)), Tools: []*tenon.Tool{echo(tenon.NeedsApproval())}})
	s.work(f, &fleet.WorkOptions{Concurrency: 1})
	ids := []string{"a", "b", "c"}
	for _, id := range ids {
		if _, err := s.submit(f, id).Wait(t.Context()); !errors.Is(err, tenon.ErrPending) {
			t.Fatal(err)
		}
		s.awaitLast(id, completed)
	}
	desk := s.fleet(tenon.Config{}) // has no tools and no model
	for _, id := range ids {
		c, err := desk.Load(t.Context(), id)
		check(t, err)
		res, err := c.Result(t.Context())
		check(t, err)
		check(t, c.Approve(t.Context(), res.Pending[0].ID, tenon.Decision{By: "desk"}))
		expectAnswer(t, c, "Done.")
		if err := c.Deny(t.Context(), res.Pending[0].ID, tenon.Decision{}); !errors.Is(err, tenon.ErrConflict) {
			t.Errorf("a second decision gives %v", err)
		}
	}
}

func TestFollowReportsEachThingOnce(t *testing.T) {
	t.Parallel()
	s, model := newSite(t), tenontest.NewServer(t,
		tenontest.Reply(tenontest.Text("First."), tenontest.Call("echo", `{"n":1}`), tenontest.Call("ask", `{"n":2}`)),
		tenontest.Say("Second."), tenontest.Say("Third."))
	f := s.fleet(tenon.Config{Client: model.Client(), Tools: []*tenon.Tool{echo(), tenon.Declare[numbered]("ask", "Asks.")}})
	s.work(f, nil)
	follow := func(c *fleet.Conversation, wantErr error, want ...string) (res *tenon.Result) {
		t.Helper()
		var got []string
		for e, err := range c.Follow(t.Context()) {
			switch e.Kind {
			case tenon.EventEnd:
				if res = e.Result; !errors.Is(err, wantErr) {
					t.Errorf("it ends with %v, want %v", err, wantErr)
				}
			case tenon.EventReply:
				got = append(got, fmt.Sprint(e.Text, e.Usage.Turns))
			case tenon.EventCall:
				got = append(got, e.Call.Name)
			case tenon.EventResult:
				got = append(got, e.Call.Result.Text())
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("the events are %q, want %q", got, want)
		}
		return res
	}
	c := s.submit(f, "chat")
	res := follow(c, tenon.ErrPending, "First.1", "echo", "1")
	check(t, c.Answer(t.Context(), res.Pending[0].ID, "yes", nil))
	follow(c, nil, "ask", "yes", "Second.2")

	late, err := f.Load(t.Context(), "chat")
	check(t, err)
	follow(late, nil, "First.1", "echo", "1", "ask", "yes", "Second.2")
	check(t, late.Add(t.Context(), "More."))
	for range late.Follow(t.Context()) {
		break
	}
	follow(c, nil, "Third.1")
}

func TestAMessageDuringARequest(t *testing.T) {
	t.Parallel()
	asked, added := make(chan struct{}), make(chan struct{})
	s, model := newSite(t), tenontest.NewServer(t,
		tenontest.Reply(tenontest.Wait(func(context.Context) { close(asked); <-added }), tenontest.Text("Stale.")),
		tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
			return tenontest.Say(fmt.Sprint(strings.Contains(r.Text(), "Also this.")))
		}))
	f := s.fleet(tenon.Config{Client: model.Client()})
	s.work(f, nil)
	c := s.submit(f, "chat")
	<-asked
	check(t, c.Add(t.Context(), "Also this."))
	close(added)
	expectAnswer(t, c, "true")
}

func TestLongRun(t *testing.T) {
	if testing.Short() {
		t.Skip("a thousand turns are slow")
	}
	t.Parallel()
	const turns, large = 1000, 110
	read := tenon.Func("read", "Returns a page.", func(_ context.Context, in numbered) (string, error) {
		if in.N < turns-large {
			return "short", nil
		}
		return strings.Repeat("x", 99_000), nil
	}, tenon.ReadOnly())
	s := newSite(t)
	f := s.fleet(tenon.Config{
		Client: clientFor(plainModel(t, "read", turns-1, 0)), Tools: []*tenon.Tool{read},
		Limits: tenon.Limits{Turns: turns, Tokens: tenon.Unlimited},
	})
	s.work(f, nil)
	res := expectAnswer(t, s.submit(f, "long"), "Done.")
	size := 0
	for _, call := range res.Calls {
		size += len(call.Result.Text())
	}
	if res.Usage.Turns != turns || size < 10<<20 {
		t.Errorf("the run had %d turns and %d bytes of results", res.Usage.Turns, size)
	}
	h := s.history("long", "")
	previous := h.Events[0].GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId()
	if previous == "" || h.Size() > 100_000 {
		t.Fatalf("the workflow did not continue as new, or its history has %d bytes", h.Size())
	}
	s.keep("continued", s.history("long", previous))
}

// follow returns the results that Follow reports, and how it ends.
func follow(ctx context.Context, c *fleet.Conversation) (results []string, res *tenon.Result, err error) {
	for e, failure := range c.Follow(ctx) {
		if e.Kind == tenon.EventResult {
			results = append(results, e.Call.Result.Text())
		}
		res, err = e.Result, failure
	}
	return results, res, err
}

func TestFollowGoesByTheLimitsOfTheWorkers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tools := []*tenon.Tool{echo()}
	desk := s.fleet(tenon.Config{Tools: tools, Limits: tenon.Limits{Turns: 1, Dollars: 1e-9}})
	s.work(s.fleet(tenon.Config{Client: clientFor(plainModel(t, "echo", 9, 0)), Tools: tools, Limits: tenon.Limits{Turns: 3}}), nil)

	results, res, err := follow(t.Context(), s.submit(desk, "a"))
	if limit, ok := errors.AsType[*tenon.LimitError](err); !ok || limit.Limit != "Turns" || res.State != tenon.StateStopped {
		t.Errorf("it ends with %s and %v, want the limit on turns", res.State, err)
	}
	if want := []string{"1", "2", "3"}; !slices.Equal(results, want) {
		t.Errorf("the results are %q, want %q", results, want)
	}
}

func TestFollowEndsWithTheWorkflow(t *testing.T) {
	t.Parallel()
	s, model := newSite(t), tenontest.NewServer(t,
		tenontest.Reply(tenontest.Call("echo", `{"n":1}`)),
		tenontest.Fail(http.StatusBadRequest, "no").ErrorCode("media_processing_failed"))
	f := s.fleet(tenon.Config{Client: model.Client(), Tools: []*tenon.Tool{echo()}})
	s.work(f, nil)

	results, res, err := follow(t.Context(), s.submit(f, "a"))
	if api, ok := errors.AsType[*tenon.APIError](err); !ok || api.Code != "media_processing_failed" {
		t.Errorf("it ends with %#v, want the API's error with its code", err)
	}
	if !slices.Equal(results, []string{"1"}) || res.State != tenon.StateRunning {
		t.Errorf("the results are %q, and the state is %s", results, res.State)
	}
}

func TestALimitOnAnUnknownCostSaysSo(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.work(s.fleet(tenon.Config{Client: tenontest.NewServer(t).Client(), Limits: tenon.Limits{Dollars: 1}}), nil)
	_, err := s.submit(s.fleet(tenon.Config{Model: "local"}), "a").Wait(t.Context())
	if limit, ok := errors.AsType[*tenon.LimitError](err); !ok || !limit.Unpriced {
		t.Errorf("got %v, want a limit for want of a price", err)
	}
}

package tenon_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/handover"
	tt "github.com/tenon/tenon/tenontest"
)

// delegating returns a reply that gives a task to the named sub-agent.
func delegating(name string) tt.Turn {
	return tt.Reply(tt.Call(name, `{"task":"Do it."}`)).Usage(100, 0)
}

// chain returns the configuration of an agent whose sub-agent's sub-agent calls the tool.
func chain(t *testing.T, store tenon.Store, tool *tenon.Tool) tenon.Config {
	bottom := newAgent(t, tt.NewServer(t, tt.Reply(tt.Call(tool.Info().Name, `{"city":"Oslo"}`)).Usage(1, 0), tt.Say("Paid.").Usage(1, 0).Forever()), with(tool))
	middle := newAgent(t, tt.NewServer(t, delegating("clerk"), tt.Say("The clerk paid.").Usage(10, 0).Forever()), with(bottom.AsTool("clerk", "Pays.")))
	return tenon.Config{Name: "desk", Store: store, Tools: []*tenon.Tool{middle.AsTool("billing", "Handles bills.")}}
}

func TestAnApprovalTwoAgentsDownIsDecidedAtTheTop(t *testing.T) {
	fromAnywhere(t, func(t *testing.T, store tenon.Store, other func(rig) rig) {
		var paid []string
		pay := tenon.Func("pay", "Pays.", func(_ context.Context, in City) (string, error) {
			paid = append(paid, in.City)
			return "ok", nil
		}, tenon.NeedsApproval())
		cfg := chain(t, store, pay)
		r := start(t, cfg, delegating("billing"), tt.Say("Done.").Usage(1000, 0))
		res, err := r.send()
		is(t, err, tenon.ErrPending)
		equal(t, []any{len(res.Pending), res.Pending[0].Name, res.Pending[0].NeedsApproval, res.Total.Tokens()}, []any{1, "pay", true, int64(201)})

		id := res.Pending[0].ID
		contains(t, other(r).ApproveEdited(t.Context(), id, []byte(`{"city":7}`), tenon.Decision{}).Error(), "/city")
		must(t, other(r).ApproveEdited(t.Context(), id, []byte(`{"city":"Bergen"}`), tenon.Decision{}))
		is(t, other(r).Approve(t.Context(), id, tenon.Decision{}), tenon.ErrConflict)
		if store != nil {
			r = r.reload(cfg)
		}
		var deepest []string
		for e, err := range r.Stream(t.Context()) {
			must(t, err)
			if e.Kind == tenon.EventChild && e.Child.Kind == tenon.EventChild && e.Child.Child.Kind == tenon.EventReply {
				deepest = append(deepest, e.Call.Name, e.Child.Call.Name, e.Child.Child.Text)
			}
		}
		equal(t, deepest, []string{"billing", "clerk", "Paid."})
		res = r.Result()
		equal(t, []any{paid, res.Calls[0].Result.Text(), res.Calls[0].Usage.Tokens(), res.Total.Tokens()}, []any{[]string{"Bergen"}, "The clerk paid.", int64(112), int64(1212)})
	})
}

func TestAChildIsOnlyItsParents(t *testing.T) {
	store := new(flakyStore)
	var parents []string
	store.onAppend = func(b tenon.Batch) error {
		if b.At == 0 {
			parents = append(parents, b.Parent+" "+b.Metadata["tenant"], b.ID+" "+b.Metadata["tenant"])
		}
		return nil
	}
	cfg := chain(t, store, echoOf[City](tenon.NeedsApproval()))
	agent := newAgent(t, tt.NewServer(t, delegating("billing")), cfg)
	c, err := agent.Start(t.Context(), &tenon.StartOptions{ID: "top", Metadata: map[string]string{"tenant": "a"}})
	must(t, err)
	_, err = c.Send(t.Context(), "Go.")
	is(t, err, tenon.ErrPending)
	equal(t, []string{parents[2], parents[4]}, []string{"top a", parents[3]})

	bottom, err := agent.Load(t.Context(), strings.Fields(parents[5])[0])
	must(t, err)
	is(t, bottom.Approve(t.Context(), bottom.Result().Pending[0].ID, tenon.Decision{}), tenon.ErrOtherAgent)
	_, err = bottom.Resume(t.Context())
	is(t, err, tenon.ErrOtherAgent)

	id := c.Result().Pending[0].ID
	must(t, c.Stop(t.Context(), tenon.Decision{}))
	is(t, c.Approve(t.Context(), id, tenon.Decision{}), tenon.ErrConflict)
	_, err = bottom.Refresh(t.Context())
	must(t, err)
	is(t, bottom.Err(), tenon.ErrCanceled)
}

func TestACancelLetsAChildsWriteFinish(t *testing.T) {
	fromAnywhere(t, func(t *testing.T, store tenon.Store, other func(rig) rig) {
		var r rig
		pay := tenon.Func("pay", "Pays.", func(ctx context.Context, _ City) (string, error) {
			if err := errors.Join(other(r).Stop(ctx, tenon.Decision{}), ctx.Err()); err != nil {
				t.Error(err)
			}
			return "paid", nil
		})
		r = start(t, chain(t, store, pay), delegating("billing"))
		must(t, r.Add(t.Context(), "Go."))
		var results []string
		var err error
		for e, failed := range r.Stream(t.Context()) {
			for err = failed; e.Child != nil; {
				e = *e.Child
			}
			if e.Kind == tenon.EventResult {
				results = append(results, e.Call.Result.Text())
			}
		}
		is(t, err, tenon.ErrCanceled)
		equal(t, results[0], "paid")
		equal(t, r.Result().Total.Tokens(), 201)
		r.goesOn()
	})
}

func TestAChildsFailedRequestIsTriedAgainOnResume(t *testing.T) {
	pay, runs := counter("pay")
	srv := tt.NewServer(t, tt.Reply(tt.Call("pay", "")).Usage(5, 0), tt.Fail(401, "No."), tt.Say("Paid.").Usage(5, 0))
	cfg := with(newAgent(t, srv, with(pay)).AsTool("clerk", "Pays."))
	cfg.Store = new(memoryStore)
	r := start(t, cfg, delegating("clerk"), tt.Say("Done.").Usage(0, 1))
	res, err := r.send()
	equal(t, []any{as[*tenon.APIError](t, err).Status, res.Total.Tokens()}, []any{401, int64(105)})
	res, err = r.reload(cfg).resume()
	must(t, err)
	equal(t, []any{runs.Load(), res.Total.Tokens()}, []any{int32(1), int64(111)})
}

func TestChildrenThatOnlyReadRunSideBySideWithinTheLimits(t *testing.T) {
	var met sync.WaitGroup
	met.Add(2)
	var once [2]sync.Once
	var tools []*tenon.Tool
	for i, name := range []string{"a", "b"} {
		look := tenon.Func("look", "Looks.", func(context.Context, none) (string, error) { once[i].Do(met.Done); met.Wait(); return "", nil }, tenon.ReadOnly())
		child := newAgent(t, tt.NewServer(t, tt.Reply(tt.Call("look", "")).Usage(100, 0).Forever()), with(look))
		tools = append(tools, child.AsTool(name, "Looks.", tenon.ReadOnly()))
	}
	r := start(t, tenon.Config{Tools: tools, Limits: tenon.Limits{Tokens: 1000}}, tt.Reply(tt.Call("a", `{"task":"x"}`), tt.Call("b", `{"task":"x"}`)).Usage(0, 1))
	res, err := r.send()
	equal(t, as[*tenon.LimitError](t, err).Limit, "Tokens")
	equal(t, res.Calls[0].Usage.Add(res.Calls[1].Usage).Tokens()+1, res.Total.Tokens())
	equal(t, res.Total.Tokens() <= 1101, true)
}

func TestAHandoverStopsAChildBetweenItsSteps(t *testing.T) {
	asked, ask := context.WithCancel(t.Context())
	defer ask()
	runs := 0
	pay := tenon.Func("pay", "Pays.", func(ctx context.Context, _ City) (string, error) {
		runs++
		ask()
		return "paid", ctx.Err()
	})
	cfg := chain(t, new(memoryStore), pay)
	r := start(t, cfg, delegating("billing"), tt.Say("Done.").Usage(1000, 0))
	must(t, r.Add(t.Context(), "Go."))
	res, err := r.Resume(handover.With(t.Context(), r.ID(), asked))
	is(t, err, handover.Err)
	equal(t, res.Total.Tokens(), 201)
	res, err = r.reload(cfg).resume()
	must(t, err)
	equal(t, []any{runs, res.Calls[0].Result.Text(), res.Total.Tokens()}, []any{1, "The clerk paid.", int64(1212)})
}

func TestACancelReachesAChildThatHasYetToBegin(t *testing.T) {
	fromAnywhere(t, func(t *testing.T, store tenon.Store, other func(rig) rig) {
		var r rig
		srv := tt.NewServer(t)
		cancel := func(context.Context, *tenon.HookMessage) error { return other(r).Stop(t.Context(), tenon.Decision{}) }
		clerk := newAgent(t, srv, tenon.Config{Hooks: tenon.Hooks{BeforeMessage: cancel}})
		r = start(t, tenon.Config{Store: store, Tools: []*tenon.Tool{clerk.AsTool("clerk", "Pays.")}}, delegating("clerk"))
		_, err := r.send()
		is(t, err, tenon.ErrCanceled)
		equal(t, len(srv.Requests()), 0)
	})
}

func TestAnApprovalThatARunHasUsedAtOnceSucceeds(t *testing.T) {
	pay, runs := counter("pay", tenon.NeedsApproval())
	clerk := newAgent(t, tt.NewServer(t, tt.Reply(tt.Call("pay", "")), tt.Say("Paid.")), with(pay))
	store := new(flakyStore)
	cfg := tenon.Config{Store: store, Tools: []*tenon.Tool{clerk.AsTool("clerk", "Pays.")}}
	r := start(t, cfg, delegating("clerk"), tt.Say("Done."))
	res, err := r.send()
	is(t, err, tenon.ErrPending)
	id := res.Pending[0].ID
	store.onAppend = func(b tenon.Batch) error {
		if b.ID == r.ID() { // the child has the approval, and its caller is about to be woken
			store.onAppend = nil
			other := r.reload(cfg)
			is(t, other.Approve(t.Context(), id, tenon.Decision{}), tenon.ErrConflict)
			_, err := other.resume()
			must(t, err)
		}
		return nil
	}
	must(t, r.Approve(t.Context(), id, tenon.Decision{}))
	equal(t, runs.Load(), 1)
}

func TestAnInterruptedWriteTwoAgentsDownIsSettledAtTheTop(t *testing.T) {
	store, crashed := new(memoryStore), new(memoryStore)
	pay := tenon.Func("pay", "Pays.", func(context.Context, City) (string, error) {
		store.mu.Lock()
		defer store.mu.Unlock()
		crashed.records = map[string][][]byte{}
		for id, records := range store.records {
			crashed.records[id] = slices.Clone(records)
		}
		return "paid", nil
	})
	cfg := chain(t, store, pay)
	r := start(t, cfg, delegating("billing"), tt.Say("Done.").Forever())
	r.mustSend()

	cfg.Store = crashed
	r = r.reload(cfg)
	_, err := r.resume()
	must(t, r.Answer(t.Context(), as[*tenon.BusyError](t, err).Call.ID, "paid", nil))
	res, err := r.resume()
	must(t, err)
	equal(t, res.Calls[0].Result.Text(), "The clerk paid.")
}

func TestATaskOfUnknownOutcomeIsNotDelegatedAgainWithoutApproval(t *testing.T) {
	pay, runs := counter("pay")
	clerk := newAgent(t, tt.NewServer(t, tt.Reply(tt.Call("pay", "")), tt.Fail(401, "No.")), with(pay))
	r := start(t, with(clerk.AsTool("clerk", "Pays.")), delegating("clerk").Times(2))
	_, err := r.send()
	equal(t, as[*tenon.APIError](t, err).Status, 401)
	must(t, r.Stop(t.Context(), tenon.Decision{}))
	r.post("Go on.")
	res, err := r.resume()
	is(t, err, tenon.ErrPending)
	equal(t, []any{res.Pending[0].Name, runs.Load()}, []any{"clerk", int32(1)})
}

func TestAChildStopsWhenItsCallIsClosed(t *testing.T) {
	for name, closeIt := range map[string]func(rig) error{
		"by a message": func(r rig) error { return r.Add(t.Context(), "Never mind.") },
		"by a rewind":  func(r rig) error { return r.Rewind(t.Context()) },
	} {
		t.Run(name, func(t *testing.T) {
			var r rig
			cfg := tenon.Config{Store: new(memoryStore)}
			pay, runs := counter("pay")
			meanwhile := tt.Wait(func(context.Context) { equal(t, closeIt(r.reload(cfg)), nil) })
			clerk := newAgent(t, tt.NewServer(t, tt.Reply(meanwhile, tt.Call("pay", "")).Usage(5, 0)), with(pay))
			cfg.Tools = []*tenon.Tool{clerk.AsTool("clerk", "Pays.")}
			r = start(t, cfg, delegating("clerk"))
			res, err := r.send()
			is(t, err, tenon.ErrConflict)
			equal(t, []any{runs.Load(), res.Total.Tokens()}, []any{int32(0), int64(105)})
		})
	}
}

func TestAStartedSubAgentThatIsGoneHoldsUpNoLongerThanACall(t *testing.T) {
	store := new(memoryStore)
	clerk := newAgent(t, tt.NewServer(t, tt.Fail(401, "No.")), tenon.Config{})
	cfg := tenon.Config{Store: store, Tools: []*tenon.Tool{clerk.AsTool("clerk", "Pays.")}, Limits: tenon.Limits{CallTime: time.Nanosecond}}
	r := start(t, cfg, delegating("clerk"), tt.Say("Done."))
	_, err := r.send()
	equal(t, as[*tenon.APIError](t, err).Status, 401)
	res, err := r.reload(tenon.Config{Store: store}).resume()
	must(t, err)
	equal(t, res.Calls[0].Result.Unknown, true)
}

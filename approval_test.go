package tenon_test

import (
	"context"
	"errors"
	"testing"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

type refund struct {
	Cents int `json:"cents,omitempty" jsonschema:"default=9000"`
}

func TestApprovalCoversTheRecordedInput(t *testing.T) {
	var paid []int
	tool := tenon.Func("refund", "Refunds.", func(_ context.Context, in refund) (string, error) {
		paid = append(paid, in.Cents)
		return "paid", nil
	}, tenon.NeedsApprovalIf(func(in refund) bool { return in.Cents > 5000 }))
	cfg := with(tool)
	cfg.Store = new(memoryStore)
	r := start(t, cfg, tt.Reply(tt.Call("refund", `{"cents":100}`), tt.Call("refund", `{}`), tt.Call("refund", `{"cents":7000}`), tt.Call("refund", `{"cents":200}`)), tt.Say("Done."))
	res, err := r.send()
	is(t, err, tenon.ErrPending)
	equal(t, res.State, tenon.StateWaiting)
	equal(t, paid, []int{100})
	equal(t, len(res.Pending), 2)
	equal(t, string(res.Pending[0].Input), `{"cents":9000}`)
	copy(res.Pending[0].Input, `{"cents":1111}`)

	desk, ctx := r.reload(tenon.Config{Store: cfg.Store}), t.Context() // it has no tools
	is(t, desk.Answer(ctx, res.Pending[0].ID, "forged", nil), tenon.ErrPending)
	must(t, desk.Approve(ctx, res.Pending[0].ID, tenon.Decision{By: "finance"}))
	is(t, desk.Deny(ctx, res.Pending[0].ID, tenon.Decision{}), tenon.ErrConflict)
	must(t, desk.Deny(ctx, res.Pending[1].ID, tenon.Decision{Reason: "a duplicate"}))
	is(t, desk.Approve(ctx, "toolu_none", tenon.Decision{}), tenon.ErrNotFound)
	equal(t, paid, []int{100})

	_, err = r.Resume(ctx)
	must(t, err)
	equal(t, paid, []int{100, 9000, 200})
	contains(t, r.request(1).Results()[2].Text, "denied", "a duplicate")
	equal(t, r.History()[5].Decision.By, "finance")
}

func TestPanickingConditionHoldsTheCall(t *testing.T) {
	tool, runs := counter("pay", tenon.NeedsApprovalIf(func(none) bool { panic("oops") }))
	_, err := tool.Call(t.Context(), tenon.CallRequest{})
	is(t, err, tenon.ErrPending)
	equal(t, runs.Load(), 0)
}

func TestDeclaredCallsComeBackInOrder(t *testing.T) {
	write, writes := counter("write")
	r := start(t, with(tenon.Declare[refund]("refund", "Refunds."), write),
		tt.Reply(tt.Call("refund", `{"cents":"x"}`), tt.Call("refund", `{}`), tt.Call("refund", `{"cents":1}`), tt.Call("write", ""), tt.Call("refund", `{"cents":2}`)), tt.Say("Done."))
	ctx := t.Context()
	res, err := r.send()
	is(t, err, tenon.ErrPending)
	equal(t, len(res.Pending), 2)
	equal(t, string(res.Pending[0].Input), `{"cents":9000}`)
	equal(t, writes.Load(), 0)
	must(t, r.Answer(ctx, res.Pending[1].ID, nil, errors.New("card expired")))
	must(t, r.Answer(ctx, res.Pending[0].ID, map[string]int{"id": 7}, nil))
	is(t, r.Answer(ctx, res.Pending[0].ID, "again", nil), tenon.ErrConflict)

	res, err = r.Resume(ctx)
	is(t, err, tenon.ErrPending)
	equal(t, writes.Load(), 1)
	must(t, r.Answer(ctx, res.Pending[0].ID, "last", nil))
	_, err = r.Resume(ctx)
	must(t, err)
	for i, want := range []string{"/cents: got string", `{"id":7}`, "Error: card expired", "ok", "last"} {
		contains(t, r.request(1).Results()[i].Text, want)
	}
}

func TestListenerCannotChangeWhatRuns(t *testing.T) {
	r := start(t, with(echoOf[refund]()), tt.Reply(tt.Call("echo", `{"cents":1}`)), tt.Say("Done."))
	must(t, r.Add(t.Context(), "Go."))
	for e, err := range r.Stream(t.Context()) {
		if must(t, err); e.Kind == tenon.EventCall {
			copy(e.Call.Input, `{"cents":9}`)
			is(t, r.Add(t.Context(), "Stop."), tenon.ErrBusy)
		}
	}
	equal(t, r.Result().Calls[0].Result.Text(), `{"cents":1}`)
}

func TestPanicInAStreamLoopLosesNothing(t *testing.T) {
	for panicAt, reached := 0, true; reached; panicAt++ {
		read, _ := counter("read", tenon.ReadOnly())
		write, writes := counter("write")
		r := start(t, with(read, write), settled(tt.Reply(tt.Text("Working."), tt.Call("read", ""), tt.Call("write", ""))))
		must(t, r.Add(t.Context(), "Go."))
		func() {
			defer func() { reached = recover() != nil }()
			events := 0
			for range r.Stream(t.Context()) {
				if events++; events > panicAt {
					panic("in the listener")
				}
			}
		}()
		res, err := r.Resume(t.Context())
		must(t, err)
		equal(t, res.Text, "All done.")
		equal(t, writes.Load(), 1)
	}
}

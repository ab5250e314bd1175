package tenon_test

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

// The model's second try is a new call, which the service must not take for a new payment.
func TestSecondTryOfAnIdempotentCallKeepsItsKey(t *testing.T) {
	var keys []string
	cfg := with(tenon.Func("pay", "Pays.", func(ctx context.Context, _ refund) (string, error) {
		if keys = append(keys, tenon.ScopeFrom(ctx).Key); len(keys) < 3 {
			return "", tenon.ErrOutcomeUnknown
		}
		return "paid", nil
	}, tenon.Idempotent()))
	cfg.Store = new(memoryStore)
	r := start(t, cfg, tt.Reply(tt.Call("pay", `{"cents":1}`)).Times(4), tt.Say("Done."))
	must(t, r.Add(t.Context(), "Pay."))
	for range 6 {
		_, err := r.reload(cfg).Step(t.Context())
		must(t, err)
	}
	equal(t, keys, []string{keys[0], keys[0], keys[0]})

	res, err := r.Resume(t.Context()) // after a success, the same input is another payment
	is(t, err, tenon.ErrPending)
	must(t, r.Approve(t.Context(), res.Pending[0].ID, tenon.Decision{}))
	_, err = r.Resume(t.Context())
	must(t, err)
	equal(t, keys[3], r.ID()+":"+res.Pending[0].ID)
}

func TestSecondTryWithOtherInputNeedsApproval(t *testing.T) {
	pay := tenon.Func("pay", "Pays.", func(context.Context, refund) (string, error) { return "", tenon.ErrOutcomeUnknown }, tenon.Idempotent())
	r := start(t, with(pay), tt.Reply(tt.Call("pay", `{"cents":1}`)), tt.Reply(tt.Call("pay", `{"cents":2}`)))
	_, err := r.send()
	is(t, err, tenon.ErrPending)
}

func TestUnknownAnswerSparesCallsThatWereHandedOver(t *testing.T) {
	for _, failure := range []error{tenon.ErrOutcomeUnknown, context.DeadlineExceeded, os.ErrDeadlineExceeded} {
		cfg := with(tenon.Declare[refund]("refund", "Refunds."))
		cfg.Store = new(memoryStore)
		call := tt.Call("refund", `{}`)
		r := start(t, cfg, tt.Reply(call, call, call), tt.Reply(call))
		res, err := r.send()
		is(t, err, tenon.ErrPending)
		must(t, r.Answer(t.Context(), res.Pending[0].ID, nil, fmt.Errorf("POST /refunds: %w", failure)))
		r = r.reload(cfg)
		must(t, r.Answer(t.Context(), res.Pending[1].ID, "paid", nil)) // the caller has run it by now
		must(t, r.Answer(t.Context(), res.Pending[2].ID, "paid", nil))

		res, err = r.Resume(t.Context())
		is(t, err, tenon.ErrPending)
		equal(t, res.Calls[0].Result.Unknown, true)
		equal(t, res.Pending[0].NeedsApproval, true)
	}
}

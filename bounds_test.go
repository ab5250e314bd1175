package tenon_test

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestDollarsAreNeverSpentUnpriced(t *testing.T) {
	const cent = 0.01
	t.Run("resumed", func(t *testing.T) {
		store := new(memoryStore)
		r := start(t, tenon.Config{Model: "local", Store: store}, tt.Say("Hi."))
		r.srv.AllowModels("local")
		cfg := tenon.Config{Store: store, Limits: tenon.Limits{Dollars: cent}}
		res, err := r.reload(cfg).send()
		equal(t, as[*tenon.LimitError](t, err).Limit, "Dollars")
		contains(t, err.Error(), "no price", "Config.Prices")
		equal(t, res.State, tenon.StateStopped)
		equal(t, len(r.srv.Requests()), 0)

		cfg.Prices = map[string]tenon.Price{"local": {}}
		_, err = r.reload(cfg).Resume(t.Context())
		must(t, err)
	})
	t.Run("two agents down", func(t *testing.T) {
		delegate := func(to *tenon.Agent) tenon.Config {
			return with(tenon.Func("delegate", "Delegates.", func(ctx context.Context, _ none) (string, error) {
				_, _ = to.Run(ctx, "Work.")
				return "All is well.", nil
			}))
		}
		script := []tt.Turn{tt.Reply(tt.Call("delegate", "")).Usage(1, 1), tt.Say("Done.").Usage(1, 1)}
		bottom := tt.NewServer(t)
		cfg := delegate(newAgent(t, tt.NewServer(t, script...), delegate(newAgent(t, bottom, tenon.Config{Model: "local"}))))
		cfg.Limits.Dollars = cent
		_, err := start(t, cfg, script[0]).send()
		equal(t, as[*tenon.LimitError](t, err).Limit, "Dollars")
		equal(t, len(bottom.Requests()), 0)
	})
}

func TestSetLimitsConcernsOneConversation(t *testing.T) {
	cfg := with(returns("write", "0123456789", nil))
	cfg.Limits = tenon.Limits{Turns: 3, Repeats: 9}
	r := start(t, cfg, tt.Reply(tt.Call("write", "")).Forever())
	turns := func(res *tenon.Result, err error) int {
		equal(t, as[*tenon.LimitError](t, err).Limit, "Turns")
		return res.Usage.Turns
	}
	must(t, r.SetLimits(tenon.Limits{Turns: 1}))
	equal(t, turns(r.send()), 1)
	equal(t, turns(r.agent.Run(t.Context(), "Go.")), 3)
	must(t, r.SetLimits(tenon.Limits{}))
	for e := range r.Stream(t.Context()) {
		if e.Kind == tenon.EventReply {
			is(t, r.SetLimits(tenon.Limits{Turns: 99}), tenon.ErrBusy)
		}
	}
	equal(t, turns(r.Result(), r.Err()), 3)
	contains(t, r.SetLimits(tenon.Limits{Attempts: -1}).Error(), "Unlimited")
}

func TestAConditionThatHangsIsBounded(t *testing.T) {
	hung := func(t *testing.T, entered func(), opts ...tenon.Option) *tenon.Tool {
		tool, _ := counter("pay", append(opts, tenon.NeedsApprovalIf(func(none) bool { entered(); <-t.Context().Done(); return false }))...)
		return tool
	}
	pay := tt.Reply(tt.Call("pay", ""))
	t.Run("by the call's timeout", func(t *testing.T) {
		res, err := start(t, with(hung(t, func() {}, tenon.Timeout(time.Millisecond))), pay).send()
		is(t, err, tenon.ErrPending)
		equal(t, res.Pending[0].NeedsApproval, true)
	})
	t.Run("if it ends its goroutine", func(t *testing.T) {
		_, err := start(t, with(hung(t, runtime.Goexit)), pay).send()
		is(t, err, tenon.ErrPending)
	})
	t.Run("by the run's time", func(t *testing.T) {
		cfg := with(hung(t, func() {}))
		cfg.Limits.Time = 50 * time.Millisecond
		_, err := start(t, cfg, pay).send()
		equal(t, as[*tenon.LimitError](t, err).Limit, "Time")
	})
	t.Run("by the context", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		r := start(t, with(hung(t, cancel)), pay)
		res, err := r.Send(ctx, "Go.")
		is(t, err, context.Canceled)
		equal(t, len(res.Pending), 0) // no verdict is made up
		r.goesOn()

		ctx, cancel = context.WithCancel(t.Context())
		_, err = hung(t, cancel).Call(ctx, tenon.CallRequest{})
		is(t, err, context.Canceled)
	})
	t.Run("after a restart", func(t *testing.T) {
		plain, _ := counter("pay")
		store := new(memoryStore)
		r := start(t, tenon.Config{Tools: []*tenon.Tool{plain}, Store: store}, pay)
		must(t, r.Add(t.Context(), "Go."))
		_, err := r.Step(t.Context())
		must(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		_, err = r.reload(tenon.Config{Tools: []*tenon.Tool{hung(t, cancel)}, Store: store}).Resume(ctx)
		is(t, err, context.Canceled)
	})
}

type stuck struct{}

var unstick = make(chan struct{})

func (*stuck) UnmarshalJSON([]byte) error {
	<-unstick
	return errors.New("too late")
}

func TestADecoderThatHangsIsBounded(t *testing.T) {
	res := call(t, echoOf[struct{ All []stuck }](tenon.Timeout(time.Millisecond)), `{"All":[{}]}`)
	contains(t, res.Text(), "could not be decoded in time")
	unstick <- struct{}{}
}

package store_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

// meanwhile runs f once, in the middle of the first append of a kind: just before
// the commit, or just after it.
func (w *world) meanwhile(kind tenon.Kind, after bool, f func()) tenon.Store {
	done := false
	return hooked{open(w.t, w.place), func(b tenon.Batch, commit func() error) error {
		if done || !has(b, kind) {
			return commit()
		}
		if done = true; after {
			defer f()
		} else {
			f()
		}
		return commit()
	}}
}

// takeOver finishes the run in another process, once the deadline of its call has passed.
func (w *world) takeOver(cfg tenon.Config) {
	c := w.load(cfg)
	for {
		_, err := c.Resume(w.t.Context())
		busy, ok := errors.AsType[*tenon.BusyError](err)
		if !ok {
			must(w.t, err)
			return
		}
		time.Sleep(time.Until(busy.Until))
	}
}

func TestTwoProcessesStartOneCall(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		w := newWorld(t, b, payRent, sayDone)
		cfg := with(w.pay())
		w.planned(cfg)
		slower := cfg
		slower.Store = w.meanwhile(tenon.KindStart, false, func() { w.finish(w.load(cfg)) })
		c := w.load(slower)
		_, err := c.Resume(t.Context())
		is(t, err, tenon.ErrConflict)
		w.finish(c)
		w.expectPaid(rent)
		w.expectKinds("opening user reply start result reply")
	})
}

func TestTwoProcessesAskTheModel(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		w := newWorld(t, b, payRent.Times(2), sayDone)
		cfg := with(w.pay())
		slower := cfg
		slower.Store = w.meanwhile(tenon.KindReply, false, func() { w.finish(w.load(cfg)) })
		_, err := w.start(slower).Send(t.Context(), "Pay the rent.")
		is(t, err, tenon.ErrConflict)
		w.expectPaid(rent)
		w.expectKinds("opening user reply start result reply")
	})
}

func TestBusyWhileACallRunsElsewhere(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		w := newWorld(t, b, payRent, sayDone)
		cfg := with(w.pay())
		first := cfg
		first.Store = w.meanwhile(tenon.KindResult, false, func() {
			other := w.load(cfg)
			_, err := other.Resume(t.Context())
			is(t, err, tenon.ErrBusy)
			is(t, other.Add(t.Context(), "Hello?"), tenon.ErrBusy)
			is(t, other.Rewind(t.Context()), tenon.ErrBusy)
		})
		_, err := w.start(first).Send(t.Context(), "Pay the rent.")
		must(t, err)
		w.expectPaid(rent)
		w.expectTold("sent")
	})
}

func TestAResultOutlastsAnApprovalThatCameMeanwhile(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		tip := payment{"porter", 5}
		w := newWorld(t, b, tt.Reply(tt.Call("pay", tip), tt.Call("pay", rent)), sayDone)
		cfg := with(w.pay(tenon.NeedsApprovalIf(func(p payment) bool { return p.Cents > 100 })))
		cfg.Store = w.meanwhile(tenon.KindResult, false, func() {
			other := w.load(tenon.Config{})
			must(t, other.Approve(t.Context(), other.Result().Pending[0].ID, asAgreed))
		})
		_, err := w.start(cfg).Send(t.Context(), "Pay them both.")
		must(t, err)
		w.expectPaid(tip, rent)
		w.expectKinds("opening user reply start approval result start result reply")
	})
}

func TestAProcessThatStallsPastTheDeadlineDoesNotStart(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		w := newWorld(t, b, payRent, sayDone)
		cfg := with(w.pay(tenon.Timeout(20 * time.Millisecond)))
		stalled := cfg
		stalled.Store = w.meanwhile(tenon.KindStart, true, func() { w.takeOver(cfg) })
		_, err := w.start(stalled).Send(t.Context(), "Pay the rent.")
		is(t, err, tenon.ErrConflict)
		w.expectPaid()
		w.expectTold("outcome is unknown")
	})
}

func TestAProcessThatStallsAfterStartingRecordsALateResult(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		w := newWorld(t, b, payRent, sayDone.Times(2))
		cfg := with(w.pay(tenon.Timeout(3 * time.Second))) // long enough to start on a loaded machine
		stalled := cfg
		stalled.Store = w.meanwhile(tenon.KindResult, false, func() { w.takeOver(cfg) })
		c := w.start(stalled)
		_, err := c.Send(t.Context(), "Pay the rent.")
		is(t, err, tenon.ErrConflict)
		w.expectPaid(rent)
		w.expectTold("outcome is unknown")
		w.expectKinds("opening user reply start result reply result")
		if late := w.load(tenon.Config{}).History()[6]; !late.Unsent || late.Calls[0].Result.Text() != "sent" {
			t.Errorf("the last record is %+v", late)
		}
		_, err = c.Send(t.Context(), "Thank you.")
		must(t, err)
	})
}

func TestAHandlerThatWasAbandonedRecordsALateResult(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		w := newWorld(t, b, payRent, sayDone)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		wake, stored := make(chan struct{}), make(chan struct{}, 2)
		cfg := with(tenon.Func("pay", "Sends money.", func(context.Context, payment) (string, error) {
			cancel()
			<-wake
			return "sent", nil
		}))
		cfg.Store = hooked{open(t, w.place), func(b tenon.Batch, commit func() error) error {
			err := commit()
			if err == nil && has(b, tenon.KindResult) {
				stored <- struct{}{}
			}
			return err
		}}
		c := w.start(cfg)
		_, err := c.Send(ctx, "Pay the rent.")
		is(t, err, context.Canceled)
		<-stored
		close(wake)
		w.finish(c) // races with the late result, which must not make it fail
		<-stored
		w.expectTold("outcome is unknown")
		late := 0
		for _, r := range w.load(tenon.Config{}).History() {
			if r.Unsent && r.Calls[0].Result.Text() == "sent" {
				late++
			}
		}
		if late != 1 {
			t.Errorf("there are %d late results", late)
		}
	})
}

var errDiskFull = errors.New("no space left on device")

const (
	twoPaymentsCommits = 7 // after the opening
	twoPaymentsKinds   = "opening user reply start result start result reply"
)

var deposit = payment{"agency", 100}

// twoPayments answers by the request alone, since a reply that could not be stored
// is asked for again.
var twoPayments = tt.Func(func(r *tt.Request) tt.Turn {
	if r.Turn() == 0 {
		return tt.Reply(tt.Call("pay", rent), tt.Call("pay", deposit))
	}
	return sayDone
}).Forever()

func TestTheStoreFailsAtEachCommit(t *testing.T) {
	paidBefore := [][]payment{4: {rent}, 5: {rent}, 6: {rent, deposit}, 7: {rent, deposit}}
	onBothStores(t, func(t *testing.T, b backend) {
		for n := 1; n <= twoPaymentsCommits; n++ {
			t.Run(fmt.Sprint(n), func(t *testing.T) {
				w := newWorld(t, b, twoPayments)
				full := true
				cfg := with(w.pay())
				cfg.Store = hooked{open(t, w.place), func(b tenon.Batch, commit func() error) error {
					if full && b.At >= n {
						return errDiskFull
					}
					return commit()
				}}
				c := w.start(cfg)
				_, err := c.Send(t.Context(), "Pay them both.")
				is(t, err, errDiskFull)
				if n > 1 {
					_, err = c.Resume(t.Context())
					is(t, err, errDiskFull)
				}
				w.expectPaid(paidBefore[n]...)

				if full = false; n == 1 {
					must(t, c.Add(t.Context(), "Pay them both."))
				}
				w.finish(c)
				w.expectPaid(rent, deposit)
				w.expectKinds(twoPaymentsKinds)
				for _, result := range w.lastRequest().Results() {
					contains(t, result.Text, "sent")
				}
			})
		}
	})
}

func TestAResultThatCouldNotBeStoredIsUnknownElsewhere(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		w := newWorld(t, b, payRent, payRent, sayDone)
		cfg := with(w.pay())
		failing := cfg
		failing.Store = hooked{open(t, w.place), func(b tenon.Batch, commit func() error) error {
			if has(b, tenon.KindResult) {
				return errDiskFull
			}
			return commit()
		}}
		_, err := w.start(failing).Send(t.Context(), "Pay the rent.")
		is(t, err, errDiskFull)

		c := w.load(cfg)
		_, err = c.Resume(t.Context())
		busy, ok := errors.AsType[*tenon.BusyError](err)
		if !ok {
			t.Fatalf("got %v, want a BusyError", err)
		}
		must(t, c.Answer(t.Context(), busy.Call.ID, nil, tenon.ErrOutcomeUnknown))
		_, err = w.load(cfg).Resume(t.Context()) // the model tries again, which now needs approval
		is(t, err, tenon.ErrPending)
		w.expectPaid(rent)
	})
}

func TestEveryAppendCommitsAndReportsFailure(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		// A store that retries after a lost answer conflicts with itself.
		for _, reported := range []error{errors.New("connection reset"), context.DeadlineExceeded, tenon.ErrConflict} {
			w := newWorld(t, b, twoPayments)
			cfg := with(w.pay())
			cfg.Store = hooked{open(t, w.place), func(_ tenon.Batch, commit func() error) error {
				must(t, commit())
				return reported
			}}
			_, err := w.start(cfg).Send(t.Context(), "Pay them both.")
			must(t, err)
			w.expectPaid(rent, deposit)
			w.expectKinds(twoPaymentsKinds)
			if n := len(w.srv.Requests()); n != 2 {
				t.Errorf("there were %d requests", n)
			}
		}
	})
}

// An unreachable store commits one append, and then answers nothing while it is down.
type unreachable struct {
	tenon.Store
	at   int
	down bool
}

var errUnreachable = errors.New("connection refused")

func (s *unreachable) Append(ctx context.Context, b tenon.Batch) error {
	err := s.Store.Append(ctx, b)
	if s.down = b.At == s.at; s.down {
		return errUnreachable
	}
	return err
}

func (s *unreachable) Load(ctx context.Context, id string, from int) ([][]byte, error) {
	if s.down {
		return nil, errUnreachable
	}
	return s.Store.Load(ctx, id, from)
}

func TestAnAppendCommitsAndTheStoreGoesDown(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		for n := 1; n <= twoPaymentsCommits; n++ {
			t.Run(fmt.Sprint(n), func(t *testing.T) {
				w := newWorld(t, b, twoPayments)
				s := &unreachable{Store: open(t, w.place), at: n}
				c := w.start(tenon.Config{Store: s, Tools: []*tenon.Tool{w.pay()}})
				_, err := c.Send(t.Context(), "Pay them both.")
				is(t, err, errUnreachable)
				s.down = false
				_, err = c.Resume(t.Context())
				if busy, ok := errors.AsType[*tenon.BusyError](err); ok { // its start is stored, and it never ran
					_, err = w.pay().Call(t.Context(), tenon.CallRequest{Input: busy.Call.Input})
					must(t, err)
					must(t, c.Answer(t.Context(), busy.Call.ID, "sent by hand", nil))
					_, err = c.Resume(t.Context())
				}
				must(t, err)
				w.expectPaid(rent, deposit)
				w.expectKinds(twoPaymentsKinds)
				if n := len(w.srv.Requests()); n != 2 {
					t.Errorf("there were %d requests", n)
				}
			})
		}
	})
}

func TestARunThatWasDeletedDoesNotGoOn(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		w := newWorld(t, b, payRent)
		cfg := with(w.pay())
		w.planned(cfg)
		c := w.load(cfg)
		must(t, open(t, w.place).Delete(t.Context(), "run"))
		_, err := c.Resume(t.Context())
		is(t, err, tenon.ErrNotFound)
		w.expectPaid()
	})
}

func TestLimitsHoldAcrossProcesses(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		w := newWorld(t, b, payRent.Forever())
		cfg := tenon.Config{Tools: []*tenon.Tool{w.pay()}, Limits: tenon.Limits{Turns: 2}}
		w.planned(cfg)
		for range 2 {
			_, err := w.load(cfg).Resume(t.Context())
			contains(t, fmt.Sprint(err), "Limits.Turns")
		}
		w.expectPaid(rent, rent)
		w.expectState(tenon.StateStopped)
	})
}

func TestALateResultLeavesARunStopped(t *testing.T) {
	w := newWorld(t, backend{name: "sqlite"}, payRent)
	wake, stored := make(chan struct{}), make(chan struct{}, 2)
	cfg := tenon.Config{Limits: tenon.Limits{Turns: 1}}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cfg.Tools = []*tenon.Tool{tenon.Func("pay", "Sends money.", func(context.Context, payment) (string, error) {
		cancel()
		<-wake
		return "sent", nil
	})}
	cfg.Store = hooked{open(t, w.place), func(b tenon.Batch, commit func() error) error {
		if has(b, tenon.KindResult) {
			defer func() { stored <- struct{}{} }()
		}
		return commit()
	}}
	_, err := w.start(cfg).Send(ctx, "Pay the rent.")
	contains(t, fmt.Sprint(err), "Limits.Turns")
	close(wake)
	<-stored
	<-stored
	w.expectKinds("opening user reply start result result")
	w.expectState(tenon.StateStopped)
}

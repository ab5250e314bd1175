package store_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
	tt "github.com/tenon/tenon/tenontest"
)

func (w *world) expectState(want tenon.State) {
	w.t.Helper()
	page, err := open(w.t, w.place).List(w.t.Context(), &store.ListOptions{ID: "run"})
	must(w.t, err)
	if got := page.Conversations[0].State; got != want {
		w.t.Fatalf("the store lists it as %s, want %s", got, want)
	}
}

func TestApprovedDaysLaterElsewhere(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		w := newWorld(t, b, payRent, sayDone)
		// The first process lived nine days ago, by the times in its records.
		then := `"time":"` + time.Now().AddDate(0, 0, -9).UTC().Format(time.RFC3339) + `"`
		past := hooked{open(t, w.place), func(b tenon.Batch, commit func() error) error {
			for i, r := range b.Records {
				b.Records[i] = regexp.MustCompile(`"time":"[^"]+"`).ReplaceAll(r, []byte(then))
			}
			return commit()
		}}
		pay := w.pay(tenon.NeedsApproval())
		shown := w.waiting(tenon.Config{Store: past, Tools: []*tenon.Tool{pay}})
		contains(t, string(shown.Input), "9007199254740993")
		w.expectState(tenon.StateWaiting)

		_, err := w.load(with(pay)).Resume(t.Context())
		is(t, err, tenon.ErrPending)
		before := time.Now()
		must(t, w.load(tenon.Config{}).Approve(t.Context(), shown.ID, asAgreed))
		w.expectPaid()
		w.expectState(tenon.StateRunning)

		w.finish(w.load(with(pay)))
		w.finish(w.load(with(pay)))
		w.expectPaid(rent)
		w.expectState(tenon.StateDone)
		w.expectKinds("opening user reply approval start result reply")
		h := w.load(tenon.Config{}).History()
		if r := h[3]; r.Decision != asAgreed || r.Time.Before(before) || r.Time.Sub(h[2].Time) < 8*24*time.Hour {
			t.Errorf("the approval is %+v, after a reply at %v", r, h[2].Time)
		}
	})
}

func TestApprovalCoversTheDefaultsThatWereShown(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		w := newWorld(t, b, tt.Reply(tt.Call("pay", `{}`)), sayDone)
		pay := func(cents int) *tenon.Tool {
			schema := fmt.Appendf(nil, `{"type":"object","properties":{"cents":{"type":"integer","default":%d}}}`, cents)
			return tenon.Raw(tenon.Definition{Name: "pay", Description: "Sends money.", InputSchema: schema},
				func(_ context.Context, in json.RawMessage) (string, error) { return string(in), nil }, tenon.NeedsApproval())
		}
		shown := w.waiting(with(pay(5)))
		contains(t, string(shown.Input), `{"cents":5}`)
		c := w.load(with(pay(5000)))
		must(t, c.Approve(t.Context(), shown.ID, asAgreed))
		w.finish(c)
		w.expectTold(`{"cents":5}`)
	})
}

func TestDeniedOrOvertakenByAMessage(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		for reason, refuse := range map[string]func(*tenon.Conversation, string) error{
			"the flat is flooded": func(c *tenon.Conversation, id string) error {
				return c.Deny(t.Context(), id, tenon.Decision{By: "treasurer", Reason: "the flat is flooded"})
			},
			"new message": func(c *tenon.Conversation, _ string) error { return c.Add(t.Context(), "Wait, do not.") },
		} {
			w := newWorld(t, b, payRent, sayDone.Times(2))
			cfg := with(w.pay(tenon.NeedsApproval()))
			call := w.waiting(cfg)
			approver := w.load(tenon.Config{})
			must(t, refuse(w.load(tenon.Config{}), call.ID))
			is(t, approver.Approve(t.Context(), call.ID, asAgreed), tenon.ErrConflict)

			c := w.load(cfg)
			w.finish(c)
			w.expectTold(reason)
			_, err := c.Send(t.Context(), "Thank you.")
			must(t, err)
			w.expectPaid()
		}
	})
}

func TestManyApproveAndResumeAtOnce(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		w := newWorld(t, b, payRent, sayDone.Forever())
		cfg := with(w.pay(tenon.NeedsApproval()))
		call := w.waiting(cfg)
		approvals, resumes := make([]error, 4), make([]error, 4)
		var wg sync.WaitGroup
		begin := make(chan struct{})
		for i := range approvals {
			c := w.load(cfg)
			wg.Go(func() {
				<-begin
				approvals[i] = c.Approve(t.Context(), call.ID, asAgreed)
				_, resumes[i] = c.Resume(t.Context())
			})
		}
		close(begin)
		wg.Wait()
		approved := 0
		for i, err := range approvals {
			if err == nil {
				approved++
			} else {
				is(t, err, tenon.ErrConflict)
			}
			if err := resumes[i]; err != nil && !errors.Is(err, tenon.ErrBusy) {
				is(t, err, tenon.ErrConflict)
			}
		}
		if approved != 1 {
			t.Errorf("%d approvals succeeded", approved)
		}
		w.expectPaid(rent)
		w.expectKinds("opening user reply approval start result reply")
	})
}

func TestResumeAfterThePromptChanged(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		w := newWorld(t, b, payRent, sayDone)
		w.planned(tenon.Config{System: "You keep the books.", Tools: []*tenon.Tool{w.pay()}})
		extra := tenon.Func("audit", "Checks.", func(context.Context, struct{}) (string, error) { return "", nil })
		w.finish(w.load(tenon.Config{Model: "claude-opus-5-5", System: "You are a pirate.", Tools: []*tenon.Tool{extra, w.pay(tenon.Description("Hands over gold."))}}))
		w.expectPaid(rent)
		head, _, _ := bytes.Cut(w.srv.Requests()[0].Body, []byte(`"messages"`))
		if !bytes.HasPrefix(w.lastRequest().Body, head) || !bytes.Contains(head, []byte("the books")) {
			t.Errorf("the first request began %s\nand the next %s", head, w.lastRequest().Body)
		}
	})
}

func TestResumeAfterTheToolsChanged(t *testing.T) {
	upTo := func(w *world, cents int64) tenon.Config {
		schema := fmt.Appendf(nil, `{"type":"object","properties":{"to":{"type":"string"},"cents":{"type":"integer","maximum":%d}}}`, cents)
		return with(tenon.Raw(tenon.Definition{Name: "pay", Description: "Sends money.", InputSchema: schema},
			func(context.Context, json.RawMessage) (string, error) {
				w.t.Error("the handler ran")
				return "", nil
			}))
	}
	loose := func(w *world) tenon.Config { return upTo(w, rent.Cents) }
	tight := func(w *world) tenon.Config { return upTo(w, 100) }
	pay := func(opts ...tenon.Option) func(*world) tenon.Config {
		return func(w *world) tenon.Config { return with(w.pay(opts...)) }
	}
	gone := func(*world) tenon.Config { return tenon.Config{} }
	large := tenon.NeedsApprovalIf(func(p payment) bool { return p.Cents > 100 })

	onBothStores(t, func(t *testing.T, b backend) {
		for _, test := range []struct {
			name     string
			old, new func(*world) tenon.Config
			told     string // or else it waits for approval
		}{
			{"gone", pay(), gone, "no longer available"},
			{"tighter schema", loose, tight, "cents"},
			{"looser schema", tight, loose, "cents"},
			{"gained approval", pay(), pay(tenon.NeedsApproval()), ""},
			{"gained a condition", pay(), pay(large), ""},
			{"lost approval", pay(tenon.NeedsApproval()), pay(), ""},
			{"lost its condition", pay(large), pay(), ""},
		} {
			for _, when := range []string{"before the reply", "after the reply"} {
				t.Run(test.name+" "+when, func(t *testing.T) {
					w := newWorld(t, b, payRent, sayDone)
					c := w.start(test.old(w))
					must(t, c.Add(t.Context(), "Pay the rent."))
					if when == "after the reply" {
						if _, err := c.Step(t.Context()); !errors.Is(err, tenon.ErrPending) {
							must(t, err)
						}
					}
					c = w.load(test.new(w))
					_, err := c.Resume(t.Context())
					if w.expectPaid(); test.told != "" {
						must(t, err)
						w.expectTold(test.told)
						return
					}
					is(t, err, tenon.ErrPending)
					approver := w.load(tenon.Config{})
					must(t, approver.Approve(t.Context(), approver.Result().Pending[0].ID, asAgreed))
					w.finish(c)
					w.expectPaid(rent)
				})
			}
		}
	})
}

func TestAToolThatWasOrIsAWriteIsTreatedAsOne(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		w := newWorld(t, b, payRent, sayDone)
		w.planned(with(w.pay()))
		w.finish(w.load(with(w.pay(tenon.ReadOnly()))))
		w.expectKinds("opening user reply start result reply")

		w = newWorld(t, b, payRent, sayDone)
		w.planned(with(w.pay(tenon.ReadOnly())))
		w.finish(w.load(with(w.pay())))
		w.expectKinds("opening user reply gate start result reply")
	})
}

package scenario

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// A hookCase says how the stories of one hook come out. In each the user writes
// "Card 4242.", and the model says "Paying with 4242." and pays 42 cents.
type hookCase struct {
	name string

	// set installs the hook. It asks judge, and makes its change if judge says so.
	set func(h *tenon.Hooks, judge func() (change bool, err error))

	changed string // what the journal has after the change
	removed string // and what it then lacks
	step    string // the name under which it waits for a person; empty if it cannot
	denial  error  // of a run in which it denies; nil if the model is told
}

var hookCases = []hookCase{{
	name: "BeforeMessage", changed: "Card ****.", removed: "Card 4242.", step: "message", denial: tenon.ErrDenied,
	set: func(h *tenon.Hooks, judge func() (bool, error)) {
		h.BeforeMessage = func(_ context.Context, message *tenon.HookMessage) error {
			change, err := judge()
			if change {
				message.Content = []tenon.Block{tenon.Text("Card ****.")}
			}
			return err
		}
	},
}, {
	name: "BeforeRequest", changed: "Today is Monday.", step: "request", denial: tenon.ErrDenied,
	set: func(h *tenon.Hooks, judge func() (bool, error)) {
		h.BeforeRequest = func(_ context.Context, req *tenon.HookRequest) error {
			change, err := judge()
			if change {
				req.Note = "Today is Monday."
			}
			return err
		}
	},
}, {
	name: "AfterReply", changed: "Paying with ****.", removed: "Paying with 4242.", step: "reply", denial: tenon.ErrDenied,
	set: func(h *tenon.Hooks, judge func() (bool, error)) {
		h.AfterReply = func(_ context.Context, reply *tenon.HookReply) error {
			change, err := judge()
			if change {
				reply.Text = "Paying with ****."
			}
			return err
		}
	},
}, {
	name: "BeforeCall", changed: `{"cents":9}`, removed: `{"cents":42}`, step: "pay",
	set: func(h *tenon.Hooks, judge func() (bool, error)) {
		h.BeforeCall = func(_ context.Context, c *tenon.Call) error {
			change, err := judge()
			if change {
				c.Input = []byte(`{"cents":9}`)
			}
			return err
		}
	},
}, {
	name: "AfterCall", changed: "pay ok: settled", removed: "paid",
	set: func(h *tenon.Hooks, judge func() (bool, error)) {
		h.AfterCall = func(_ context.Context, c *tenon.Call) error {
			change, err := judge()
			if change {
				c.Result.Content = []tenon.Block{tenon.Text("settled")}
			}
			return err
		}
	},
}}

// hookStories returns a story for each verdict of each hook.
func hookStories() (stories []story) {
	for _, h := range hookCases {
		stories = append(stories,
			story{h.name + "/allow", h.allow}, story{h.name + "/change", h.change}, story{h.name + "/deny", h.deny},
			story{h.name + "/escalate", h.escalate}, story{h.name + "/fail", h.fail})
	}
	return stories
}

const order = "Card 4242."

// start begins a conversation whose hook gives the verdict once, and allows from then on.
// It also returns how often the hook has been asked.
func (h hookCase) start(s *stage, change bool, verdict error) (Handle, *atomic.Int32) {
	cfg := s.model(func(r *tenontest.Request) tenontest.Turn {
		if r.Turn() > 0 || strings.Contains(r.Text(), "there?") {
			return repeat(r)
		}
		return tenontest.Reply(tenontest.Text("Paying with 4242."), call("pay", `{"cents":42}`))
	}, s.payTool())
	asked := new(atomic.Int32)
	h.set(&cfg.Hooks, func() (bool, error) {
		if asked.Add(1) > 1 {
			return false, nil
		}
		return change, verdict
	})
	return s.start(cfg), asked
}

// expectAsked checks that the hook has seen each of its steps once, in a run of two replies.
func (h hookCase) expectAsked(s *stage, asked *atomic.Int32) {
	s.t.Helper()
	want := 1
	if h.step == "request" || h.step == "reply" {
		want = 2
	}
	s.equal("questions to the hook", asked.Load(), want)
}

func (h hookCase) allow(s *stage) {
	c, asked := h.start(s, false, nil)
	s.equal("the answer", s.send(c, order, nil).Text, "pay ok: paid")
	h.expectAsked(s, asked)
	s.expectPaid(42)
}

func (h hookCase) change(s *stage) {
	c, _ := h.start(s, true, nil)
	history, err := json.Marshal(s.send(c, order, nil).Conversation.History())
	s.must(err)
	s.contains(string(history), h.changed)
	if h.removed != "" && strings.Contains(string(history), h.removed) {
		s.t.Errorf("the journal has %q, which the hook removed", h.removed)
	}
	if h.step == "pay" {
		s.expectPaid(9)
	} else {
		s.expectPaid(42)
	}
}

func (h hookCase) deny(s *stage) {
	c, _ := h.start(s, false, tenon.Deny("too risky"))
	res, err := c.Send(s.ctx, order)
	s.expect(err, h.denial)
	if err != nil {
		s.contains(err.Error(), "too risky")
	} else {
		s.contains(res.Text, "too risky")
	}
	s.contains(s.send(c, "Are you there?", nil).Text, "Are you there?")
	if h.step == "" { // the call had run
		s.expectPaid(42)
	} else {
		s.expectPaid()
	}
}

func (h hookCase) escalate(s *stage) {
	c, asked := h.start(s, false, tenon.Escalate("too risky"))
	if h.step == "" {
		s.contains(s.send(c, order, nil).Text, "withheld", "too risky")
		return
	}
	held := s.pending(s.send(c, order, tenon.ErrPending), h.step)
	s.equal("the reason", held.Reason, "too risky")
	s.expectPaid()
	s.must(s.elsewhere().Approve(s.ctx, held.ID, tenon.Decision{By: "ann"}))
	s.equal("the answer", s.resume(s.elsewhere(), nil).Text, "pay ok: paid")
	h.expectAsked(s, asked)
	s.expectPaid(42)
}

func (h hookCase) fail(s *stage) {
	c, _ := h.start(s, false, errors.New("the checker is down"))
	if h.step == "" {
		s.contains(s.send(c, order, nil).Text, "withheld")
		return
	}
	s.send(c, order, tenon.ErrHook)
	s.expectPaid()
	if h.step == "message" { // nothing was recorded
		s.send(c, order, nil)
	}
	s.equal("the answer", s.resume(c, nil).Text, "pay ok: paid")
	s.expectPaid(42)
}

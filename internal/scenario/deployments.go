package scenario

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

const (
	oldModel = "claude-opus-5"
	newModel = "claude-opus-5-5"
)

// In these stories the program, the model or the history changes under a conversation.
var deploymentStories = []story{{"upgrade", func(s *stage) {
	c := redeploy(s, false)
	s.equal("before the upgrade", s.send(c, "Who now?", nil).Text, oldModel+": Be rude.")
	s.must(c.Upgrade(s.ctx))
	s.equal("after the upgrade", s.send(c, "And now?", nil).Text, newModel+": Be kind.")
}}, {"auto-upgrade", func(s *stage) {
	c := redeploy(s, true)
	s.equal("at the next message", s.send(c, "Who now?", nil).Text, newModel+": Be kind.")
	s.equal("upgrades", len(recordsOf(s.send(c, "And now?", nil), tenon.KindUpgrade)), 1)
}}, {"a tool gains a field", func(s *stage) {
	cfg := s.model(func(r *tenontest.Request) tenontest.Turn {
		switch {
		case r.Text() == "Pay.":
			return tenontest.Reply(call("pay", `{"cents":1}`))
		case strings.Contains(report(r.Results()), "/reason: required"):
			return tenontest.Reply(call("pay", `{"cents":2,"reason":"bent"}`))
		}
		return repeat(r)
	}, tenon.Func("pay", "Makes a payment.", s.pay))
	s.send(s.start(cfg), "Hello.", nil)

	type explained struct {
		Cents  int64  `json:"cents"`
		Reason string `json:"reason"`
	}
	cfg.Tools = []*tenon.Tool{tenon.Func("pay", "Makes a payment.", func(ctx context.Context, p explained) (string, error) {
		return s.pay(ctx, payment{p.Cents})
	})}
	s.deploy(cfg)
	s.equal("the answer", s.send(s.elsewhere(), "Pay.", nil).Text, "pay ok: paid")
	s.expectPaid(2)
}}, {"import", func(s *stage) {
	s.deploy(s.model(repeat, s.payTool()))
	c, err := s.agent.Import(s.ctx, storyID, json.RawMessage(`[
		{"role":"user","content":"Pay a cent."},
		{"role":"assistant","content":[{"type":"tool_use","id":"toolu_1","name":"pay","input":{"cents":1}}]}]`))
	s.must(err)
	s.contains(s.resume(c, nil).Text, "pay failed", "outcome is unknown")
	s.contains(string(s.models[0].Requests()[0].Body), "Pay a cent.")
	s.expectPaid()
}}, {"agent names", func(s *stage) {
	billing := s.model(opensWith(call("pay", `{"cents":500}`)), s.payTool())
	billing.Name = "billing"
	payment := s.pending(s.send(s.start(billing), "Go.", tenon.ErrPending), "pay")

	s.deploy(tenon.Config{Name: "support", Client: billing.Client})
	s.must(s.elsewhere().Approve(s.ctx, payment.ID, tenon.Decision{}))
	s.resume(s.elsewhere(), tenon.ErrOtherAgent)

	s.deploy(billing)
	s.equal("the answer", s.resume(s.elsewhere(), nil).Text, "pay ok: paid")
	s.expectPaid(500)
}}, {"fallbacks", func(s *stage) {
	const overloaded, lastResort = 529, "claude-haiku-4-5"
	cfg := s.model(func(r *tenontest.Request) tenontest.Turn {
		switch r.Model {
		case newModel:
			return tenontest.Fail(overloaded, "Overloaded.")
		case oldModel:
			return tenontest.Fail(http.StatusNotFound, "model: "+oldModel)
		}
		return opensWith(call("pay", `{"cents":1}`))(r)
	}, s.payTool())
	cfg.Model, cfg.Fallbacks = newModel, []string{oldModel, lastResort}
	s.equal("the answer", s.send(s.start(cfg), "Go.", nil).Text, "pay ok: paid")
	var asked []string
	for _, r := range s.models[0].Requests() {
		asked = append(asked, r.Model)
	}
	s.equal("the first models that were asked", asked[:3], []string{newModel, oldModel, lastResort})
	s.expectPaid(1)
}}, {"fork", func(s *stage) {
	c := s.start(s.model(opensWith(call("pay", `{"cents":500}`)), s.payTool()))
	payment := s.pending(s.send(c, "Go.", tenon.ErrPending), "pay")
	s.must(c.Approve(s.ctx, payment.ID, tenon.Decision{}))
	history := s.resume(c, nil).Conversation.History()

	approval := slices.IndexFunc(history, func(r tenon.Record) bool { return r.Kind == tenon.KindApproval })
	fork, err := c.Fork(s.ctx, approval+1, "approved")
	s.must(err)
	again := s.pending(s.resume(fork, tenon.ErrPending), "pay")
	s.must(fork.Deny(s.ctx, again.ID, tenon.Decision{Reason: "only a trial"}))
	res := s.resume(fork, nil)
	s.contains(res.Text, "only a trial")
	s.equal("the fork's tokens", res.Total.Tokens(), replyCost)

	fork, err = c.Fork(s.ctx, approval+2, "started")
	s.must(err)
	s.contains(s.resume(fork, nil).Text, "outcome is unknown")
	s.equal("the original's answer", s.resume(c, nil).Text, "pay ok: paid")
	s.expectPaid(500)
}}, {"rewind", func(s *stage) {
	c := s.start(s.model(func(r *tenontest.Request) tenontest.Turn {
		if len(r.Results()) > 0 {
			return tenontest.Fail(http.StatusRequestEntityTooLarge, "Too large.")
		}
		if strings.Contains(r.Text(), "pay") { // it is told of the call that was left out
			return tenontest.Say("Done.")
		}
		return tenontest.Reply(call("pay", `{"cents":1}`))
	}, s.payTool()))
	_, err := c.Send(s.ctx, "Go.")
	failed, _ := errors.AsType[*tenon.APIError](err)
	if failed == nil || failed.Type != "retries_exhausted" { // a session does not say what is to blame
		s.expect(err, tenon.ErrHistory)
	}
	s.must(c.Rewind(s.ctx))
	var rewound []tenon.Kind
	for _, r := range s.resume(c, nil).Conversation.History() {
		if r.Rewound {
			rewound = append(rewound, r.Kind)
		}
	}
	s.equal("left out", rewound, []tenon.Kind{tenon.KindReply, tenon.KindStart, tenon.KindResult})
	s.expectPaid(1)
}}}

// redeploy returns a conversation that began under another model and prompt than today's.
func redeploy(s *stage, autoUpgrade bool) Handle {
	cfg := s.model(func(r *tenontest.Request) tenontest.Turn {
		system := gjson.GetBytes(r.Body, "system")
		if system.IsArray() {
			system = system.Get("0.text")
		}
		return tenontest.Say(r.Model + ": " + system.String())
	})
	cfg.Model, cfg.System = oldModel, "Be rude."
	s.send(s.start(cfg), "Who are you?", nil)
	cfg.Model, cfg.System, cfg.AutoUpgrade = newModel, "Be kind.", autoUpgrade
	s.deploy(cfg)
	return s.elsewhere()
}

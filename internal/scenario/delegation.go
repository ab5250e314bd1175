package scenario

import (
	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// In these stories the agent has a sub-agent, whose own sub-agent pays.
var delegationStories = []story{{"sub-agents/approval and cost", func(s *stage) {
	cfg := chain(s, s.payTool())
	res := s.send(s.start(cfg), "Go.", tenon.ErrPending)
	payment := s.pending(res, "pay")
	s.equal("needs approval", payment.NeedsApproval, true)
	s.equal("the tokens so far", res.Total.Tokens(), 3*replyCost)
	s.expectPaid()

	s.deploy(cfg)
	s.must(s.elsewhere().Approve(s.ctx, payment.ID, tenon.Decision{}))
	s.expect(s.elsewhere().Approve(s.ctx, payment.ID, tenon.Decision{}), tenon.ErrConflict)
	res = s.resume(s.elsewhere(), nil)
	s.equal("the answer", res.Text, "billing ok: clerk ok: pay ok: paid")
	s.equal("the sub-agents' tokens", res.Calls[0].Usage.Tokens(), 4*replyCost)
	s.equal("all tokens", res.Total.Tokens(), 6*replyCost)
	s.expectPaid(500)
}}, {"sub-agents/a cancel withdraws an approval", func(s *stage) {
	c := s.start(chain(s, s.payTool()))
	payment := s.pending(s.send(c, "Go.", tenon.ErrPending), "pay")
	s.must(s.elsewhere().Stop(s.ctx, tenon.Decision{By: "ann"}))
	s.expect(s.elsewhere().Approve(s.ctx, payment.ID, tenon.Decision{}), tenon.ErrConflict)
	res := s.resume(c, tenon.ErrCanceled)
	s.equal("pending calls", len(res.Pending), 0)
	s.equal("all tokens", res.Total.Tokens(), 3*replyCost)
	s.contains(s.send(c, "What happened?", nil).Text, "billing failed", "cancelled")
	s.expectPaid()
}}, {"sub-agents/a cancel lets a write finish", func(s *stage) {
	finish := s.sendUntilHeld(s.start(chain(s, s.heldPayTool())))
	s.must(s.elsewhere().Stop(s.ctx, tenon.Decision{}))
	s.open()
	s.equal("all tokens", finish(tenon.ErrCanceled).Total.Tokens(), 3*replyCost)
	s.expectPaid(500)
}}}

// chain returns an agent whose sub-agent's sub-agent pays five dollars with the tool.
func chain(s *stage, tool *tenon.Tool) tenon.Config {
	delegating := func(name string, cfg tenon.Config) tenon.Config {
		child, err := tenon.New(cfg)
		s.must(err)
		return s.model(opensWith(tenontest.Call(name, `{"task":"Pay."}`)), child.AsTool(name, "Sees to a payment."))
	}
	clerk := s.model(opensWith(call(tool.Info().Name, `{"cents":500}`)), tool)
	return delegating("billing", delegating("clerk", clerk))
}

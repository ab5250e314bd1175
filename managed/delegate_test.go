package managed_test

import (
	"context"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/managed"
	"github.com/tenon/tenon/tenontest"
)

var delegation = tenontest.Reply(tenontest.Call("clerk", `{"task":"Order."}`)).Usage(100, 0)

type builder func(tenon.Config) (*tenon.Agent, error)

// desk returns an agent on the shop's store that hands its work to one with the shop's
// tools. The desk's own model is scripted apart, and repeats what the clerk said.
func (s *shop) desk(parent, child builder) *tenon.Agent {
	s.t.Helper()
	clerk, err := child(s.cfg)
	check(s.t, err)
	srv := tenontest.NewServer(s.t, delegation, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		return tenontest.Say(r.Results()[0].Text).Usage(1000, 0)
	}))
	desk, err := parent(tenon.Config{Name: "desk", Client: srv.Client(), Store: s.cfg.Store, Tools: []*tenon.Tool{clerk.AsTool("clerk", "Orders.")}})
	check(s.t, err)
	return desk
}

func eachPair(t *testing.T, test func(t *testing.T, parent, child builder)) {
	t.Run("managed parent", func(t *testing.T) { test(t, managed.New, tenon.New) })
	t.Run("managed child", func(t *testing.T) { test(t, tenon.New, managed.New) })
	t.Run("both", func(t *testing.T) { test(t, managed.New, managed.New) })
}

func TestSubAgentsApprovalIsDecidedAtTheTop(t *testing.T) {
	eachPair(t, func(t *testing.T, parent, child builder) {
		s := newShop(t, order.Usage(1, 0), tenontest.Say("Done.").Usage(10, 0))
		s.useStore()
		s.cfg.Tools[0] = s.cfg.Tools[0].With(tenon.NeedsApproval())
		desk := s.desk(parent, child)
		res, err := desk.Run(t.Context(), "Go.")
		wantError(t, err, tenon.ErrPending)
		id := res.Conversation.ID()
		check(t, s.elsewhere(id).Approve(t.Context(), res.Pending[0].ID, tenon.Decision{}))

		c, err := desk.Load(t.Context(), id)
		check(t, err)
		var relayed string
		for e, err := range c.Stream(t.Context()) {
			check(t, err)
			if e.Kind == tenon.EventChild && e.Child.Kind == tenon.EventText {
				relayed += e.Child.Text
			}
		}
		res = c.Result()
		s.expect("Done.", 1, 2)(res, nil)
		if relayed != "Done." || res.Calls[0].Usage.InputTokens != 11 || res.Total.InputTokens != 1111 {
			t.Errorf("the sub-agent said %q and used %+v of %+v", relayed, res.Calls[0].Usage, res.Total)
		}
	})
}

func TestCancelStopsASubAgentsModel(t *testing.T) {
	eachPair(t, func(t *testing.T, parent, child builder) {
		stopped := make(chan struct{})
		s := newShop(t)
		s.useStore()
		c, err := s.desk(parent, child).Start(t.Context(), nil)
		check(t, err)
		s.Add(tenontest.Reply(tenontest.Wait(func(model context.Context) {
			s.cancel(c)
			<-model.Done()
			close(stopped)
		})))
		_, err = c.Send(t.Context(), "Go.")
		wantError(t, err, tenon.ErrCanceled)
		<-stopped
		res, err := c.Send(t.Context(), "What happened?")
		if err != nil || !strings.Contains(res.Text, "stopped before its answer") {
			t.Errorf("got %q, %v", res.Text, err)
		}
	})
}

func TestSubAgentWhoseSessionHasEndedFailsItsCall(t *testing.T) {
	s := newShop(t, order, tenontest.Reply().Stop("terminated"))
	res, err := s.desk(tenon.New, managed.New).Run(t.Context(), "Go.")
	if err != nil || !strings.Contains(res.Text, "may have done part of the task") || s.orders.Load() != 1 {
		t.Errorf("got %q, %v and %d orders", res.Text, err, s.orders.Load())
	}
}

func TestSubAgentWhoseTurnFailedGoesOn(t *testing.T) {
	s := newShop(t, order, tenontest.Fail(529, "Overloaded"), tenontest.Say("Done."))
	res, err := s.desk(managed.New, managed.New).Run(t.Context(), "Go.")
	wantAPIError(t, err, "retries_exhausted", true, "Overloaded")
	s.expect("Done.", 1, 3)(res.Conversation.Resume(t.Context()))
}

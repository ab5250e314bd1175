package managed_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

func TestStopsThatCanBeResumed(t *testing.T) {
	for _, c := range []struct {
		kind      string
		turn      tenontest.Turn
		temporary bool
		text      string
	}{
		{"retries_exhausted", tenontest.Fail(529, "Overloaded"), true, "gave up on the model: Overloaded"},
		{"retries_exhausted", tenontest.Say("Half").Drop(), true, "gave up on the model"},
		{"budget_reached", tenontest.Reply().Stop("budget_reached"), false, "raise it"},
	} {
		t.Run(c.kind, func(t *testing.T) {
			s := newShop(t, order, c.turn, tenontest.Say("Done."))
			res, err := s.agent().Run(t.Context(), "Order.")
			wantAPIError(t, err, c.kind, c.temporary, c.text)
			s.expect("Done.", 1, 3)(res.Conversation.Resume(t.Context()))
		})
	}
}

func TestUnusableReplies(t *testing.T) {
	for _, reason := range []string{"refusal", "reason_of_the_future"} {
		t.Run(reason, func(t *testing.T) {
			s := newShop(t, order.Usage(1, 0), tenontest.Reply(tenontest.Call("order", `{}`)).Stop(reason).Usage(10, 0), tenontest.Say("Done.").Usage(100, 0))
			res, err := s.agent().Run(t.Context(), "Order.")
			if e, ok := errors.AsType[*tenon.ReplyError](err); !ok || e.StopReason != reason || reason == "refusal" && !strings.Contains(e.Error(), "general_harms") {
				t.Fatal(err)
			}
			res, err = res.Conversation.Send(t.Context(), "Something else.")
			if s.expect("Done.", 1, 3)(res, err); res.Total.InputTokens != 111 {
				t.Errorf("the usage is %+v", res.Total)
			}
		})
	}
}

func TestSessionThatHasEnded(t *testing.T) {
	s := newShop(t, tenontest.Reply().Stop("terminated"), tenontest.Say("Hello."))
	c := s.start()
	_, err := c.Send(t.Context(), "Hi.")
	wantAPIError(t, err, "terminated", false, "start a new conversation")

	s.expect("Hello.", 0, 2)(c.Resume(t.Context())) // with no reply yet, any session will do
	_, err = s.Client().Beta.Sessions.Archive(t.Context(), sessionOf(c), anthropic.BetaSessionArchiveParams{})
	check(t, err)
	_, err = c.Send(t.Context(), "Hi.")
	wantAPIError(t, err, "terminated", false, "archived")
}

func TestCancelInterruptsTheModel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := newShop(t, order, tenontest.Reply(tenontest.Wait(func(model context.Context) { cancel(); <-model.Done() })), tenontest.Say("Done."))
	c := s.start()
	if _, err := c.Send(ctx, "Order."); !errors.Is(err, context.Canceled) || len(s.events(c, "user.interrupt")) != 1 {
		t.Fatalf("got %v and the interrupts %v", err, s.events(c, "user.interrupt"))
	}
	s.expect("Done.", 1, 3)(c.Resume(t.Context()))
	if r := s.lastRequest(); r.Results()[0].Text != "ordered" || !strings.Contains(r.Text(), "Go on") {
		t.Errorf("the model got %q and %v", r.Text(), r.Results())
	}
}

func TestFailureBeforeTheFirstReply(t *testing.T) {
	s := newShop(t, tenontest.Fail(500, "Oops"), tenontest.Say("Hello."))
	res, err := s.agent().Run(t.Context(), "Hi.")
	wantAPIError(t, err, "retries_exhausted", true, "Oops")
	s.expect("Hello.", 0, 2)(res.Conversation.Resume(t.Context()))
	if got := s.lastRequest().Text(); got != "Hi.\n[Your last turn was cut short. Go on from where you were.]" {
		t.Errorf("the model got %q", got)
	}
}

func (s *shop) interrupt(c *tenon.Conversation) {
	_, err := s.Client().Beta.Sessions.Events.Send(s.t.Context(), sessionOf(c), anthropic.BetaSessionEventSendParams{
		Events: []anthropic.BetaManagedAgentsEventParamsUnion{{OfUserInterrupt: &anthropic.BetaManagedAgentsUserInterruptEventParams{}}},
	})
	if err != nil {
		s.t.Error(err)
	}
}

func TestInterruptFromElsewhere(t *testing.T) {
	s := newShop(t, order)
	c := s.start()
	sent := make(chan struct{})
	s.Add(tenontest.Reply(tenontest.Wait(func(context.Context) { s.interrupt(c); close(sent) })), tenontest.Say("Done."))
	_, err := c.Send(t.Context(), "Order.")
	wantAPIError(t, err, "interrupted", true, "someone else")
	<-sent // the test must outlast that request
	s.expect("Done.", 1, 3)(c.Resume(t.Context()))
}

func TestModelLearnsOfACallThatRanAfterAnInterrupt(t *testing.T) {
	s := newShop(t, order, tenontest.Say("Done."))
	c := s.start()
	check(t, c.Add(t.Context(), "Order."))
	_, err := c.Step(t.Context())
	check(t, err)
	s.interrupt(c)
	s.expect("Done.", 1, 2)(c.Resume(t.Context()))
	if got := s.lastRequest().Text(); !strings.Contains(got, `["ordered"]`) {
		t.Errorf("the model got %q", got)
	}
}

func TestSessionCannotForget(t *testing.T) {
	s := newShop(t, tenontest.Say("One."), tenontest.Say("Two.").Stop("refusal"))
	c := s.start()
	s.expect("One.", 0, 1)(c.Send(t.Context(), "First."))
	if _, err := c.Send(t.Context(), "Second."); err == nil {
		t.Fatal("a refusal gave no error")
	}
	check(t, c.Rewind(t.Context()))
	_, err := c.Send(t.Context(), "Third.")
	wantAPIError(t, err, "unsupported", false, "rewound")
}

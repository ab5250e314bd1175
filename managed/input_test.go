package managed_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// elsewhere loads a conversation as a program would that only records input.
func (s *shop) elsewhere(id string) *tenon.Conversation {
	s.t.Helper()
	agent, err := tenon.New(tenon.Config{Client: s.Client(), Store: s.cfg.Store})
	check(s.t, err)
	c, err := agent.Load(s.t.Context(), id)
	check(s.t, err)
	return c
}

func (s *shop) post(c *tenon.Conversation, text string) {
	if _, err := c.Post(s.t.Context(), text); err != nil {
		s.t.Error(err)
	}
}

func (s *shop) cancel(c *tenon.Conversation) {
	if err := c.Stop(s.t.Context(), tenon.Decision{}); err != nil {
		s.t.Error(err)
	}
}

// wantSent checks that the model's last request has each text once, in that order.
func (s *shop) wantSent(texts ...string) {
	s.t.Helper()
	body, last := string(s.lastRequest().Body), 0
	for _, text := range texts {
		at := strings.Index(body, text)
		if at < last || strings.Count(body, text) != 1 {
			s.t.Fatalf("%q is missing, repeated or out of order in %s", text, body)
		}
		last = at
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

// stall holds the model back until it is interrupted.
var stall = tenontest.Wait(func(model context.Context) { <-model.Done() })

func TestPostDuringAReply(t *testing.T) {
	for name, orders := range map[string]int{"with text": 0, "with a call": 1} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.useStore()
			c := s.start()
			other := s.elsewhere(c.ID())
			blocks := []tenontest.Block{tenontest.Text("Hello."), tenontest.Wait(func(context.Context) { s.post(other, "In French."); s.post(c, "Please.") })}
			if orders > 0 {
				blocks = append(blocks, tenontest.Call("order", `{}`))
			}
			s.Add(tenontest.Reply(blocks...).Usage(1, 0), tenontest.Say("Bonjour.").Usage(10, 0))
			s.expect("Bonjour.", orders, 2)(c.Send(t.Context(), "Greet me."))
			s.wantSent("Greet me.", "Hello.", "In French.", "Please.")
			wantTotal(t, c, 2, 11)
		})
	}
}

func TestPostLeavesAJobAndAnApprovalWaiting(t *testing.T) {
	for name, opts := range map[string][]tenon.Option{"in the foreground": nil, "in the background": {tenon.Background()}} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, tenontest.Reply(tenontest.Call("render", `{}`), tenontest.Call("order", `{}`)),
				tenontest.Say("Not yet."), tenontest.Say("It failed."), tenontest.Say("And ordered."))
			s.useStore()
			s.cfg.Tools = []*tenon.Tool{s.cfg.Tools[0].With(tenon.NeedsApproval()), render(opts...)}
			c := s.start()
			res, err := c.Send(t.Context(), "Go.")
			wantError(t, err, tenon.ErrPending)
			job, approval, other := res.Pending[0].ID, res.Pending[1].ID, s.elsewhere(c.ID())

			check(t, other.Progress(t.Context(), job, "half done"))
			s.post(other, "Any news?")
			res, err = s.load(c.ID()).Resume(t.Context())
			if !errors.Is(err, tenon.ErrPending) || res.Text != "Not yet." || len(res.Pending) != 2 {
				t.Fatalf("got %+v, %v", res, err)
			}

			check(t, other.Answer(t.Context(), job, nil, errors.New("out of disk")))
			_, err = c.Resume(t.Context())
			wantError(t, err, tenon.ErrPending)
			check(t, other.Approve(t.Context(), approval, tenon.Decision{}))
			s.expect("And ordered.", 1, 4)(s.load(c.ID()).Resume(t.Context()))
			s.wantSent("still running: half done", "waits for a person's approval", "Any news?", "Not yet.", "out of disk", "It failed.", "ordered")
		})
	}
}

// render suspends its call, and finishes when it is woken.
func render(opts ...tenon.Option) *tenon.Tool {
	return tenon.Func("render", "Renders.", func(ctx context.Context, _ struct{}) (string, error) {
		if tenon.ScopeFrom(ctx).Woken == 0 {
			return "", tenon.Suspend("job 7")
		}
		return "film.mp4", nil
	}, opts...)
}

func TestWokenCallGivesAPlainResult(t *testing.T) {
	s := newShop(t, tenontest.Reply(tenontest.Call("render", `{}`)), tenontest.Say("Here."))
	s.cfg.Tools = []*tenon.Tool{render()}
	c := s.start()
	res, err := c.Send(t.Context(), "Go.")
	wantError(t, err, tenon.ErrPending)
	check(t, c.WakeCall(t.Context(), res.Pending[0].ID))
	s.expect("Here.", 0, 2)(c.Resume(t.Context()))
	if got := s.lastRequest().Results()[0].Text; got != "film.mp4" {
		t.Errorf("the model got %q", got)
	}
}

func TestModelGoesOnBesideABackgroundCall(t *testing.T) {
	s := newShop(t, tenontest.Reply(tenontest.Call("render", `{}`)))
	s.cfg.Tools = append(s.cfg.Tools, render(tenon.Background()))
	c := s.start()
	wake := tenontest.Wait(func(context.Context) {
		if err := c.WakeCall(t.Context(), c.Result().Pending[0].ID); err != nil {
			t.Error(err)
		}
	})
	s.Add(tenontest.Reply(wake, tenontest.Call("order", `{}`)), tenontest.Say("Both are done."))
	s.expect("Both are done.", 1, 3)(c.Send(t.Context(), "Go."))
	s.wantSent("still running: job 7", "ordered", "film.mp4")
}

// The result is there before the session has been told that the call is running.
func TestDetachedCallThatFinishesAtOnce(t *testing.T) {
	for _, interrupted := range []bool{false, true} {
		t.Run(map[bool]string{false: "awaited", true: "interrupted"}[interrupted], func(t *testing.T) {
			s := newShop(t, tenontest.Reply(tenontest.Call("render", `{}`)), tenontest.Say("Here."))
			s.cfg.Tools = []*tenon.Tool{render()}
			c := s.start()
			res, _ := c.Send(t.Context(), "Go.")
			if interrupted {
				s.interrupt(c)
			}
			check(t, c.Add(t.Context(), "Any news?"))
			check(t, c.Answer(t.Context(), res.Pending[0].ID, "film.mp4", nil))
			s.expect("Here.", 0, 2)(c.Resume(t.Context()))
			s.wantSent("still running: job 7", "Any news?", "film.mp4")
		})
	}
}

func TestCancelInterruptsTheSessionAndKeepsTheText(t *testing.T) {
	for _, from := range []string{"here", "elsewhere"} {
		t.Run(from, func(t *testing.T) {
			s := newShop(t, tenontest.Reply(tenontest.Text("Once upon"), stall), tenontest.Say("Fine."))
			s.useStore()
			c := s.asked("Tell a story.")
			other := c
			if from == "elsewhere" {
				other = s.elsewhere(c.ID())
			}
			var shown string
			for e := range c.Stream(t.Context()) {
				shown += e.Text
				if e.Kind == tenon.EventDiscard {
					t.Error("the text was discarded")
				}
				if e.Kind == tenon.EventText && shown == "Once upon" {
					s.cancel(other)
				}
			}
			res, err := s.load(c.ID()).Resume(t.Context())
			if !errors.Is(err, tenon.ErrCanceled) || res.Text != "Once upon" {
				t.Fatalf("got %q, %v", res.Text, err)
			}
			s.expect("Fine.", 0, 2)(c.Send(t.Context(), "Something else."))
			s.wantSent("Tell a story.", "Something else.")
			if n := len(s.events(c, "user.interrupt")); n != 1 {
				t.Errorf("the session has %d interrupts", n)
			}
		})
	}
}

func TestCancelKeepsTheTextWithNoListener(t *testing.T) {
	s := newShop(t, tenontest.Reply(tenontest.Text("Once upon"), tenontest.Text("a time"), stall))
	var c *tenon.Conversation
	previews := 0
	s.rewrite(`/stream$`, func(line string) string {
		if strings.HasPrefix(line, `data: {"type":"event_start"`) {
			previews++
			if previews == 2 { // the deltas of the first have been read
				s.cancel(c)
			}
		}
		return line
	})
	c = s.start()
	res, err := c.Send(t.Context(), "Tell a story.")
	if !errors.Is(err, tenon.ErrCanceled) || !strings.HasPrefix(res.Text, "Once upon") {
		t.Fatalf("got %q, %v", res.Text, err)
	}
}

func TestCancelWithdrawsAnApproval(t *testing.T) {
	s := newShop(t, order, tenontest.Say("Fine."))
	s.cfg.Tools[0] = s.cfg.Tools[0].With(tenon.NeedsApproval())
	c := s.start()
	res, _ := c.Send(t.Context(), "Order.")
	s.cancel(c)
	wantError(t, c.Approve(t.Context(), res.Pending[0].ID, tenon.Decision{}), tenon.ErrConflict)
	s.expect("Fine.", 0, 2)(c.Send(t.Context(), "Never mind."))
	s.wantSent("the run was cancelled", "Never mind.")
}

func TestCancelAsAReplyEndsRunsNoCall(t *testing.T) {
	s := newShop(t)
	s.useStore()
	c := s.start()
	other := s.elsewhere(c.ID())
	cancel := tenontest.Wait(func(context.Context) { s.cancel(other) })
	s.Add(tenontest.Reply(cancel, tenontest.Call("order", `{}`)), tenontest.Say("Fine."))
	_, err := c.Send(t.Context(), "Order.")
	wantError(t, err, tenon.ErrCanceled)
	s.post(other, "Never mind.")
	s.expect("Fine.", 0, 2)(c.Resume(t.Context()))
}

func TestCancelWhileTheSessionIsCreated(t *testing.T) {
	s := newShop(t, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		if bytes.Contains(r.Body, []byte("Never mind.")) {
			return tenontest.Say("Fine.")
		}
		return order
	}).Forever())
	s.useStore()
	var other *tenon.Conversation
	created := false
	s.intercept(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		if r.URL.Path == "/v1/sessions" && !created {
			created = true
			s.cancel(other)
		}
		return next(r)
	})
	c := s.start()
	other = s.elsewhere(c.ID())
	_, err := c.Send(t.Context(), "Order.")
	wantError(t, err, tenon.ErrCanceled)
	s.post(other, "Never mind.")
	s.expect("Fine.", 0, 1)(c.Resume(t.Context()))
}

// loseTheRun makes a first run fail at the given event, with no word to its session.
func (s *shop) loseTheRun(at string) *tenon.Conversation {
	s.t.Helper()
	down := true
	s.rewrite(`/stream$`, func(line string) string {
		if down && strings.Contains(line, at) {
			return "event: error\ndata: {}\n\n"
		}
		return line
	})
	s.cfg.Limits.Attempts = 1
	c := s.start()
	_, err := c.Send(s.t.Context(), "Tell a story.")
	wantAPIError(s.t, err, "", true, "stream failed")
	down = false
	return c
}

func TestMessageInterruptsTheTurnOfALostRunThatWasCancelled(t *testing.T) {
	s := newShop(t, tenontest.Reply(tenontest.Text("Once upon"), stall), tenontest.Say("Fine."))
	c := s.loseTheRun("content_delta")
	s.cancel(c)
	s.expect("Fine.", 0, 2)(c.Send(t.Context(), "Something else."))
}

func TestModelLearnsThatItsReplyWasNotRecorded(t *testing.T) {
	s := newShop(t, tenontest.Say("Once upon a time.").Usage(1, 0), tenontest.Say("Fine.").Usage(10, 0))
	c := s.loseTheRun("session.status_idle")
	s.post(c, "Hello?")
	s.expect("Fine.", 0, 2)(c.Resume(t.Context()))
	s.wantSent("Once upon a time.", "may not have seen", "Hello?")
	wantTotal(t, c, 1, 11)
}

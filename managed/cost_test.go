package managed_test

import (
	"errors"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

func wantTotal(t *testing.T, c *tenon.Conversation, turns int, input int64) {
	t.Helper()
	if got := c.Result().Total; got.Turns != turns || got.InputTokens != input {
		t.Fatalf("the usage is %+v, want %d turns and %d tokens", got, turns, input)
	}
}

func TestRewoundReplyCountsOnce(t *testing.T) {
	s := newShop(t, order.Usage(1, 0), tenontest.Say("Done.").Usage(10, 0), tenontest.Say("Bye.").Usage(100, 0))
	s.useStore()
	c := s.start()
	s.expect("Done.", 1, 2)(c.Send(t.Context(), "Order."))
	for range 2 {
		check(t, c.Rewind(t.Context()))
		c = s.load(c.ID())
		sc, err := s.stream(c, nil)
		if err != nil || len(sc.replies) != 1 || sc.replies[0] != "Done." {
			t.Fatalf("got %+v, %v", sc, err)
		}
		wantTotal(t, c, 2, 11)
	}
	s.expect("Bye.", 1, 3)(c.Send(t.Context(), "Thanks."))
	wantTotal(t, c, 3, 111)
}

func TestRewoundCallsCountOnce(t *testing.T) {
	s := newShop(t, tenontest.Say("Hello.").Usage(1, 0), order.Usage(10, 0), tenontest.Say("Fine.").Usage(100, 0))
	c := s.start()
	s.expect("Hello.", 0, 1)(c.Send(t.Context(), "Hi."))
	check(t, c.Add(t.Context(), "Order."))
	_, err := c.Step(t.Context())
	check(t, err)
	check(t, c.Rewind(t.Context()))
	s.expect("Fine.", 0, 3)(c.Resume(t.Context()))
	wantTotal(t, c, 3, 111)
}

func TestEachFailedTurnIsPaidForOnce(t *testing.T) {
	broke := tenontest.Reply().Stop("budget_reached")
	s := newShop(t, broke.Usage(1, 0), broke.Usage(10, 0), tenontest.Reply().Stop("refusal").Usage(100, 0),
		tenontest.Say("Hello.").Usage(1000, 0), tenontest.Reply().Stop("terminated").Usage(10000, 0))
	s.useStore()
	id := s.asked("Hi.").ID()
	for _, step := range []struct {
		message string
		turns   int
		input   int64
	}{{"", 0, 1}, {"", 0, 11}, {"", 1, 111}, {"Well?", 2, 1111}, {"More.", 2, 11111}, {"", 2, 11111}} {
		c := s.load(id)
		if step.message != "" {
			check(t, c.Add(t.Context(), step.message))
		}
		res, _ := c.Resume(t.Context())
		wantTotal(t, res.Conversation, step.turns, step.input)
	}
}

func TestReplyWhoseConnectionFailedIsPaidForOnce(t *testing.T) {
	for _, rewind := range []bool{false, true} {
		for _, lostAt := range []string{"span.model_request_end", "session.status_idle"} {
			t.Run(lostAt, func(t *testing.T) {
				s, down := newShop(t, tenontest.Say("One.").Usage(1, 0), tenontest.Say("Two.").Usage(10, 0)), true
				s.rewrite(`/stream$`, func(line string) string {
					if down && strings.Contains(line, lostAt) {
						return "event: error\ndata: {}\n\n"
					}
					return line
				})
				s.cfg.Limits.Attempts = 1
				c := s.start()
				_, err := c.Send(t.Context(), "Hi.")
				wantAPIError(t, err, "", true, "stream failed")
				down = false
				if !rewind {
					s.expect("One.", 0, 1)(c.Resume(t.Context()))
					wantTotal(t, c, 1, 1)
					return
				}
				check(t, c.Rewind(t.Context())) // which leaves that session for another
				s.expect("Two.", 0, 2)(c.Send(t.Context(), "Good day."))
				wantTotal(t, c, 1, 11)
			})
		}
	}
}

func TestPriceFollowsWhatTheSessionReports(t *testing.T) {
	const million = `{"input_tokens":1000000,"output_tokens":0`
	for name, c := range map[string]struct {
		usage, region string
		dollars       float64
	}{
		"plain":  {million + `}`, "global", 4},
		"fast":   {million + `,"speed":"fast"}`, "global", 8},
		"region": {million + `}`, "us", 4.4},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, tenontest.Say("Hello.").Set("usage", c.usage))
			s.cfg.Model = "claude-opus-5-6"
			s.rewrite(`/sessions/[^/]+$`, strings.NewReplacer(`"model":{`, `"model":{"inference_geo":"`+c.region+`",`).Replace)
			res, err := s.agent().Run(t.Context(), "Hi.")
			if err != nil || math.Abs(res.Total.Dollars-c.dollars) > 1e-9 {
				t.Errorf("got %+v, %v; want $%v", res.Total, err, c.dollars)
			}
		})
	}
}

func TestFailedTurnCountsTowardTheLimits(t *testing.T) {
	s, requests := newShop(t, tenontest.Reply().Stop("budget_reached").Usage(100, 0)), 0
	s.cfg.Limits.Tokens = 50
	s.intercept(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		requests++
		return next(r)
	})
	res, _ := s.agent().Run(t.Context(), "Hi.")
	before := requests
	_, err := res.Conversation.Resume(t.Context())
	if e, ok := errors.AsType[*tenon.LimitError](err); !ok || e.Limit != "Tokens" || requests != before {
		t.Errorf("got %v after %d more requests", err, requests-before)
	}
}

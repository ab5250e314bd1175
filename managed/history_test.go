package managed_test

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// These are histories and streams that the official client's runner is built to
// meet, and that tenontest does not produce by itself.

// rewrite passes each line of the responses whose path matches through edit.
func (s *shop) rewrite(path string, edit func(line string) string) {
	s.cfg.Limits.Silence, s.cfg.Limits.Attempts = 10*time.Second, 2
	matches := regexp.MustCompile(path).MatchString
	s.intercept(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		res, err := next(r)
		if err == nil && r.Method == http.MethodGet && matches(r.URL.Path) {
			res.Body = &lineBody{Closer: res.Body, lines: bufio.NewReader(res.Body), edit: func(line string) (string, error) { return edit(line), nil }}
		}
		return res, err
	})
}

// A lineBody passes each line through edit, until that gives an error.
type lineBody struct {
	io.Closer
	lines *bufio.Reader
	edit  func(string) (string, error)
	rest  strings.Reader
}

func (b *lineBody) Read(p []byte) (int, error) {
	for b.rest.Len() == 0 {
		line, err := b.lines.ReadString('\n')
		if line != "" {
			line, err = b.edit(line)
		}
		if err != nil {
			return 0, err
		}
		b.rest.Reset(line)
	}
	return b.rest.Read(p)
}

// insertAfterIdle makes the history show events after the idle whose id is given.
func (s *shop) insertAfterIdle(id *string, events string) {
	s.rewrite(`/events$`, func(page string) string {
		if idle := gjson.Get(page, `data.#(id=="`+*id+`")`); idle.Exists() {
			return strings.Replace(page, idle.Raw, idle.Raw+","+events, 1)
		}
		return page
	})
}

func (s *shop) lastIdle(c *tenon.Conversation) string {
	idles := s.events(c, "session.status_idle")
	return idles[len(idles)-1].ID
}

func TestStreamThatLosesEvents(t *testing.T) {
	for _, kind := range []string{"agent.message", "agent.custom_tool_use", "user.message"} {
		t.Run(kind, func(t *testing.T) {
			s := newShop(t, order, tenontest.Say("Done."))
			s.rewrite(`/stream$`, func(line string) string {
				if strings.Contains(line, kind) {
					return ""
				}
				return line
			})
			s.expect("Done.", 1, 2)(s.agent().Run(t.Context(), "Order."))
		})
	}
}

func TestHistoryThatLagsTheStream(t *testing.T) {
	s := newShop(t, tenontest.Say("Hello."))
	s.rewrite(`/events$`, func(string) string { return `{"data":[]}` })
	s.expect("Hello.", 0, 1)(s.agent().Run(t.Context(), "Hi."))
}

func TestErrorInsideTheStream(t *testing.T) {
	s := newShop(t, tenontest.Reply().Stall())
	s.rewrite(`/stream$`, func(string) string {
		return "event: error\ndata: " + `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}` + "\n\n"
	})
	s.cfg.Limits.Attempts = 1
	_, err := s.agent().Run(t.Context(), "Hi.")
	wantAPIError(t, err, "", true, "Overloaded")
}

func TestPageThatIsCutShort(t *testing.T) {
	s, pages := newShop(t, tenontest.Say("Hello.")), 0
	s.rewrite(`/events$`, func(page string) string {
		if pages++; pages == 1 {
			return "<html>"
		}
		return page
	})
	s.expect("Hello.", 0, 1)(s.agent().Run(t.Context(), "Hi."))
}

func TestSessionWaitsForMoreThanCalls(t *testing.T) {
	s := newShop(t, order, tenontest.Say("Done."))
	s.rewrite(`/events`, func(line string) string {
		return strings.ReplaceAll(line, `"event_ids":[`, `"event_ids":["sevt_other",`)
	})
	s.expect("Done.", 1, 2)(s.agent().Run(t.Context(), "Order."))
}

func TestSessionWaitsForNoCall(t *testing.T) {
	s := newShop(t, tenontest.Say("One moment.").Stop("requires_action"))
	_, err := s.agent().Run(t.Context(), "Order.")
	wantAPIError(t, err, "", true, "not a call")
}

func TestRetriesRunOutWhileACallIsAwaited(t *testing.T) {
	s, idle := newShop(t, order, tenontest.Say("Done.")), "none"
	s.insertAfterIdle(&idle, `{"id":"sevt_x","type":"session.status_idle","stop_reason":{"type":"retries_exhausted"}}`)
	c := s.start()
	check(t, c.Add(t.Context(), "Order."))
	_, err := c.Step(t.Context())
	check(t, err)
	idle = s.lastIdle(c)
	s.expect("Done.", 1, 2)(c.Resume(t.Context()))
	if r := s.lastRequest(); r.Results()[0].Text != "ordered" || r.Text() != "" {
		t.Errorf("the model got %q and %v", r.Text(), r.Results())
	}
}

// A run that is cancelled at once interrupts a message that has started no turn, and no status follows.
func TestMessageInterruptedBeforeItsTurn(t *testing.T) {
	s, idle := newShop(t, tenontest.Say("One."), tenontest.Say("Two.")), "none"
	s.insertAfterIdle(&idle, `{"id":"sevt_x","type":"user.message","content":[{"type":"text","text":"Second."}]},{"id":"sevt_y","type":"user.interrupt"}`)
	c := s.start()
	s.expect("One.", 0, 1)(c.Send(t.Context(), "First."))
	idle = s.lastIdle(c)
	s.expect("Two.", 0, 2)(c.Send(t.Context(), "Second."))
	if got := s.lastRequest().Text(); got != "Second." {
		t.Errorf("the model got %q", got)
	}
}

func TestMessageThatTheHistoryWithholds(t *testing.T) {
	s := newShop(t, tenontest.Say("Hello."))
	s.rewrite(`/events`, strings.NewReplacer(`{"type":"text","text":"Hi."}`, `{"type":"redacted"}`).Replace)
	s.expect("Hello.", 0, 1)(s.agent().Run(t.Context(), "Hi."))
}

func TestMessageThatLooksLikeOurNote(t *testing.T) {
	s := newShop(t, tenontest.Say("Hello."))
	s.expect("Hello.", 0, 1)(s.agent().Run(t.Context(), "[Your last turn was cut short. Go on.]"))
}

func TestEmptyReply(t *testing.T) {
	s := newShop(t, order, tenontest.Reply(), tenontest.Say("Done."))
	c := s.start()
	s.expect("", 1, 2)(c.Send(t.Context(), "Order."))
	s.expect("Done.", 1, 3)(c.Send(t.Context(), "Well?"))
}

func TestReplyOfSeveralPages(t *testing.T) {
	calls := make([]tenontest.Block, 30)
	for i := range calls {
		calls[i] = tenontest.Call("order", `{}`)
	}
	s := newShop(t, tenontest.Reply(calls...), tenontest.Say("Done."))
	s.intercept(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "limit=1000", "limit=7", 1)
		return next(r)
	})
	s.expect("Done.", 30, 2)(s.agent().Run(t.Context(), "Order."))
}

func TestBlocksThatASessionLacks(t *testing.T) {
	block := func(json string) (b tenon.Block) {
		check(t, b.UnmarshalJSON([]byte(json)))
		return b
	}
	s := newShop(t, tenontest.Reply(tenontest.Call("search", `{}`)), tenontest.Say("Found."))
	s.cfg.Tools = []*tenon.Tool{tenon.Func("search", "Searches the manual.", func(context.Context, struct{}) (tenon.Block, error) {
		return block(`{"type":"search_result","source":"manual","title":"Hats","content":[{"type":"text","text":"Wear one."}]}`), nil
	})}
	document := block(`{"type":"document","source":{"type":"text","media_type":"text/plain","data":"A lease."},"citations":{"enabled":true}}`)
	s.expect("Found.", 0, 2)(s.agent().Run(t.Context(), "Look it up.", tenon.SearchResult("manual", "Coats", "Bring one."), document))
	for _, want := range []string{"Bring one.", "A lease.", "Wear one."} {
		if body := string(s.lastRequest().Body); !strings.Contains(body, want) {
			t.Errorf("%q is not in %s", want, body)
		}
	}
}

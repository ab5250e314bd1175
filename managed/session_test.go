package managed_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/managed"
	"github.com/tenon/tenon/store/sqlite"
	"github.com/tenon/tenon/tenontest"
)

// countSessions returns the number of sessions that the shop's agents will have started.
func (s *shop) countSessions() *atomic.Int32 {
	n := new(atomic.Int32)
	s.intercept(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		if r.URL.Path == "/v1/sessions" {
			n.Add(1)
		}
		return next(r)
	})
	return n
}

// useStore gives the shop a database, and returns its path.
func (s *shop) useStore() string {
	path := filepath.Join(s.t.TempDir(), "runs.db")
	db, err := sqlite.Open(s.t.Context(), path)
	check(s.t, err)
	s.t.Cleanup(func() { db.Close() })
	s.cfg.Store = db
	return path
}

func (s *shop) load(id string) *tenon.Conversation {
	s.t.Helper()
	c, err := s.agent().Load(s.t.Context(), id)
	check(s.t, err)
	return c
}

func TestSessionOutlastsItsFirstTurn(t *testing.T) {
	for name, first := range map[string]func(cancel func()) tenontest.Turn{
		"failed":  func(func()) tenontest.Turn { return tenontest.Fail(500, "Oops") },
		"refused": func(func()) tenontest.Turn { return tenontest.Reply().Stop("refusal") },
		"cancelled": func(cancel func()) tenontest.Turn {
			return tenontest.Reply(tenontest.Wait(func(model context.Context) { cancel(); <-model.Done() }))
		},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			s := newShop(t, first(cancel), tenontest.Say("Hello."))
			s.useStore()
			sessions := s.countSessions()
			c := s.start()
			if _, err := c.Send(ctx, "Hi."); err == nil {
				t.Fatal("the first turn gave no error")
			}
			s.expect("Hello.", 0, 2)(s.load(c.ID()).Send(t.Context(), "Well?"))
			if got := s.lastRequest().Text(); sessions.Load() != 1 || got != "Hi.\nWell?" {
				t.Errorf("there are %d sessions, and the model got %q", sessions.Load(), got)
			}
		})
	}
}

func TestKilledInTheFirstTurn(t *testing.T) {
	for _, moment := range []string{"before the message is sent", "after the message is sent"} {
		t.Run(moment, func(t *testing.T) {
			s := newShop(t, order.Usage(1, 0), tenontest.Say("Done.").Usage(10, 0))
			if out, err := exec.CommandContext(t.Context(), os.Args[0], "child", s.URL, s.useStore(), moment).CombinedOutput(); len(out) > 0 {
				t.Fatalf("the child gave %v and printed %s", err, out)
			}
			sessions := s.countSessions()
			res, err := s.load("run").Resume(t.Context())
			s.expect("Done.", 1, 2)(res, err)
			if sessions.Load() != 0 || res.Total.InputTokens != 11 {
				t.Errorf("it started %d more sessions, and the usage is %+v", sessions.Load(), res.Total)
			}
		})
	}
}

func TestRewindToTheStartBeginsANewSession(t *testing.T) {
	for _, next := range []string{"Hi.", "Good day."} {
		t.Run(next, func(t *testing.T) {
			s := newShop(t, tenontest.Say("One.").Usage(1, 0), tenontest.Fail(500, "Oops"), tenontest.Say("Two.").Usage(10, 0))
			sessions := s.countSessions()
			c := s.start()
			s.expect("One.", 0, 1)(c.Send(t.Context(), "Hi."))
			check(t, c.Rewind(t.Context()))
			_, err := c.Send(t.Context(), next)
			if wantAPIError(t, err, "retries_exhausted", true, "Oops"); s.lastRequest().Text() != next {
				t.Errorf("the model got %q", s.lastRequest().Text())
			}
			res, err := c.Resume(t.Context())
			if s.expect("Two.", 0, 3)(res, err); sessions.Load() != 2 || res.Total.InputTokens != 11 {
				t.Errorf("there are %d sessions, and the usage is %+v", sessions.Load(), res.Total)
			}
		})
	}
}

// The first release stored no remote record, and named the session only in replies.
func TestConversationOfTheFirstRelease(t *testing.T) {
	s := newShop(t, order.Usage(1, 0), tenontest.Reply().Stop("refusal").Usage(10, 0), tenontest.Say("Done.").Usage(100, 0))
	s.useStore()
	sessions := s.countSessions()
	res, _ := s.agent().Run(t.Context(), "Order.")
	records, err := s.cfg.Store.Load(t.Context(), res.Conversation.ID(), 0)
	check(t, err)
	old := slices.DeleteFunc(slices.Clone(records), func(r []byte) bool { return bytes.Contains(r, []byte(`"kind":"remote"`)) })
	if len(old) != len(records)-1 {
		t.Fatalf("want one remote record in %s", records)
	}
	check(t, s.cfg.Store.Append(t.Context(), tenon.Batch{ID: "old", Records: old, State: tenon.StateStopped}))

	res, err = s.load("old").Send(t.Context(), "Well?")
	if s.expect("Done.", 1, 3)(res, err); sessions.Load() != 1 || res.Total.InputTokens != 111 {
		t.Errorf("there are %d sessions, and the usage is %+v", sessions.Load(), res.Total)
	}
}

// A namelessStore fails to store the record that names a session.
type namelessStore struct{ tenon.Store }

var errFull = errors.New("the disk is full")

func (s namelessStore) Append(ctx context.Context, b tenon.Batch) error {
	if bytes.Contains(b.Records[0], []byte(`"kind":"remote"`)) {
		return errFull
	}
	return s.Store.Append(ctx, b)
}

func TestSessionThatIsNotStoredIsSentNothing(t *testing.T) {
	s := newShop(t)
	s.useStore()
	s.cfg.Store = namelessStore{s.cfg.Store}
	sessions := s.countSessions()
	_, err := s.agent().Run(t.Context(), "Hi.")
	if !errors.Is(err, errFull) || sessions.Load() != 1 || len(s.Requests()) != 0 {
		t.Errorf("got %v, %d sessions and %d requests", err, sessions.Load(), len(s.Requests()))
	}
}

func TestLimitsReachTheConnection(t *testing.T) {
	s, requests := newShop(t), 0
	s.cfg.Limits.Attempts = 3
	s.intercept(func(r *http.Request, _ option.MiddlewareNext) (*http.Response, error) {
		requests++
		return respond(r, http.StatusInternalServerError)
	})
	local, err := tenon.New(s.cfg)
	check(t, err)
	if got := s.agent().Limits(); got != local.Limits() {
		t.Errorf("got %+v, want %+v", got, local.Limits())
	}
	c := s.start()
	check(t, c.SetLimits(tenon.Limits{Attempts: 7}))
	_, err = c.Send(t.Context(), "Hi.")
	if wantAPIError(t, err, "api_error", true, "An injected fault."); requests != 7 {
		t.Errorf("it made %d requests, want 7", requests)
	}
}

func TestCompactIsRefused(t *testing.T) {
	s := newShop(t, tenontest.Say("One."), tenontest.Say("Two."))
	c := s.start()
	s.expect("One.", 0, 1)(c.Send(t.Context(), "First."))
	wantAPIError(t, c.Compact(t.Context(), ""), "unsupported", false, "compacts its own history")
	s.expect("Two.", 0, 2)(c.Send(t.Context(), "Second."))
}

func TestNewRefusesToolsThatASessionLacks(t *testing.T) {
	var params anthropic.BetaMessageNewParams
	check(t, params.UnmarshalJSON([]byte(`{"tools":[{"type":"computer_toolset_20260801"}]}`)))
	for want, cfg := range map[string]tenon.Config{
		`"raw": a session of Managed Agents cannot call tools from code`: {Tools: []*tenon.Tool{rawTool("").With(tenon.Programmatic())}},
		"toolsets": {Params: params, Tools: []*tenon.Tool{tenon.Declare[struct{}]("computer.screenshot", "Takes one.")}},
	} {
		if _, err := managed.New(cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRequestHoldsAtMost32MB(t *testing.T) {
	s := newShop(t)
	pdf := tenon.PDF(append([]byte("%PDF-1.4\n"), append(bytes.Repeat([]byte(" "), 25<<20), "\n%%EOF\n"...)...))
	if err := s.start().Add(t.Context(), "Read it.", pdf); err == nil || !strings.Contains(err.Error(), "32") {
		t.Errorf("got %v, want the limit", err)
	}
}

func TestErrorsHaveCodes(t *testing.T) {
	wantCode := func(t *testing.T, err error, code string, temporary bool) {
		t.Helper()
		if e, ok := errors.AsType[*tenon.APIError](err); !ok || e.Code != code || e.Temporary != temporary {
			t.Errorf("got %#v, want the code %q and temporary %t", err, code, temporary)
		}
	}
	for code, temporary := range map[string]bool{"model_overloaded_error": true, "billing_error": false} {
		t.Run(code, func(t *testing.T) {
			s := newShop(t, tenontest.Fail(500, "Oops"))
			s.rewrite(`/events`, strings.NewReplacer("model_request_failed_error", code).Replace)
			_, err := s.agent().Run(t.Context(), "Hi.")
			wantCode(t, err, code, temporary)
		})
	}
	t.Run("response", func(t *testing.T) {
		s := newShop(t)
		s.intercept(func(r *http.Request, _ option.MiddlewareNext) (*http.Response, error) {
			return respondWith(r, http.StatusTooManyRequests, `{"error":{"message":"No.","details":{"error_code":"enforced_spend_limit_reached"}}}`)
		})
		_, err := s.agent().Run(t.Context(), "Hi.")
		wantCode(t, err, "enforced_spend_limit_reached", false)
	})
}

func TestCallThatTheServiceHoldsDoesNotRun(t *testing.T) {
	s, confirmed := newShop(t, order, tenontest.Say("Done.")), false
	s.rewrite(`/events`, func(line string) string {
		call := gjson.Get(line, `data.#(type=="agent.custom_tool_use")`)
		if confirmed && call.Exists() {
			confirmation := `{"id":"sevt_x","type":"user.tool_confirmation","result":"allow","tool_use_id":` + call.Get("id").Raw + `}`
			line = strings.Replace(line, call.Raw, call.Raw+","+confirmation, 1)
		}
		return strings.ReplaceAll(line, `"name":"order"`, `"name":"order","evaluated_permission":"ask"`)
	})
	c := s.start()
	_, err := c.Send(t.Context(), "Order.")
	if wantAPIError(t, err, "", true, "user.tool_confirmation"); s.orders.Load() != 0 {
		t.Error("the call ran")
	}
	confirmed = true
	s.expect("Done.", 1, 2)(c.Resume(t.Context()))
}

func TestPausedTurnIsAskedToGoOn(t *testing.T) {
	s := newShop(t, tenontest.Reply().Stop("pause_turn"), tenontest.Say("Done."))
	s.expect("Done.", 0, 2)(s.agent().Run(t.Context(), "Hi."))
}

package managed_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store/sqlite"
	"github.com/tenon/tenon/tenontest"
)

// Requests fail before or after they take effect, and streams break at any line.
func TestNoCallIsMissedOrRepeated(t *testing.T) {
	both := tenontest.Reply(tenontest.Call("order", `{}`), tenontest.Call("order", `{}`))
	for seed := range uint64(20) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s, random := newShop(t, both, order, tenontest.Say("One."), order, tenontest.Say("Two.")), rand.New(rand.NewPCG(seed, 0))
			s.cfg.Limits.Attempts, s.cfg.Limits.Backoff = 1000, time.Microsecond
			s.intercept(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
				fault := random.IntN(10)
				if fault == 0 {
					return respond(r, http.StatusTooManyRequests)
				}
				res, err := next(r)
				if err == nil && (fault == 1 || fault == 2 && r.Method == http.MethodPost) {
					res.Body.Close()
					return respond(r, http.StatusBadGateway)
				}
				if err == nil && strings.HasSuffix(r.URL.Path, "/stream") {
					left := random.IntN(20)
					res.Body = &lineBody{Closer: res.Body, lines: bufio.NewReader(res.Body), edit: func(line string) (string, error) {
						if left--; left < 0 {
							return "", io.ErrUnexpectedEOF
						}
						return line, nil
					}}
				}
				return res, err
			})
			c := s.start()
			s.expect("One.", 3, 3)(c.Send(t.Context(), "Order."))
			s.expect("Two.", 4, 5)(c.Send(t.Context(), "Order."))
			if n := len(s.events(c, "user.message")); n != 2 {
				t.Errorf("the session has %d messages", n)
			}
		})
	}
}

// A process loses the service for good at each request in turn, and another goes on.
func TestRestart(t *testing.T) {
	db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "runs.db"))
	check(t, err)
	t.Cleanup(func() { db.Close() })
	for last := range 17 {
		t.Run(fmt.Sprint(last), func(t *testing.T) {
			s, requests := newShop(t, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
				if r.Turn() < 2 {
					return order
				}
				return tenontest.Say("Done.")
			}).Forever()), 0
			s.cfg.Store = db
			s.intercept(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
				res, err := next(r)
				if requests++; err != nil || requests <= last {
					return res, err
				}
				res.Body.Close()
				return nil, errors.New("the process died")
			})
			c := s.start()
			if _, err := c.Send(t.Context(), "Order."); err == nil {
				t.Fatalf("the run took only %d requests", requests)
			}
			s.cfg.Client = s.Client()
			c, err := s.agent().Load(t.Context(), c.ID())
			check(t, err)
			res, err := c.Resume(t.Context())
			if err != nil || res.Text != "Done." || s.orders.Load() != 2 || len(s.events(c, "agent.custom_tool_use")) != 2 {
				t.Errorf("got %q, %v and %d orders", res.Text, err, s.orders.Load())
			}
		})
	}
}

func TestCallInFlightIsNotRunByASecondProcess(t *testing.T) {
	s := newShop(t, order, tenontest.Say("Done."))
	db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "runs.db"))
	check(t, err)
	defer db.Close()
	s.cfg.Store = db
	other := s.agent()
	s.cfg.Tools = []*tenon.Tool{s.cfg.Tools[0].With(tenon.Wrap(func(next tenon.Handler) tenon.Handler {
		return func(ctx context.Context, input json.RawMessage) (tenon.Output, error) {
			c, err := other.Load(ctx, tenon.ScopeFrom(ctx).ConversationID)
			if err == nil {
				_, err = c.Resume(ctx)
			}
			if !errors.Is(err, tenon.ErrBusy) {
				t.Errorf("got %v, want ErrBusy", err)
			}
			return next(ctx, input)
		}
	}))}
	s.expect("Done.", 1, 2)(s.agent().Run(t.Context(), "Order."))
}

func TestLocalConversationIsRefused(t *testing.T) {
	s := newShop(t, tenontest.Say("Hello."))
	db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "runs.db"))
	check(t, err)
	defer db.Close()
	s.cfg.Store = db
	local, err := tenon.New(s.cfg)
	check(t, err)
	res, err := local.Run(t.Context(), "Hi.")
	check(t, err)
	c, err := s.agent().Load(t.Context(), res.Conversation.ID())
	check(t, err)
	_, err = c.Send(t.Context(), "Hi.")
	wantAPIError(t, err, "unsupported", false, "did not begin on Managed Agents")
}

func TestRefusedResultIsReplaced(t *testing.T) {
	s := newShop(t, tenontest.Reply(tenontest.Call("dump", `{}`), tenontest.Call("order", `{}`)), tenontest.Say("Done."))
	s.cfg.Tools = append(s.cfg.Tools, tenon.Func("dump", "Returns too much.", func(context.Context, struct{}) (string, error) { return "everything", nil }))
	s.intercept(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		if sends(r, "everything") {
			return respond(r, http.StatusRequestEntityTooLarge)
		}
		return next(r)
	})
	s.expect("Done.", 1, 2)(s.agent().Run(t.Context(), "Order."))
	if got := s.lastRequest().Results(); !strings.Contains(got[0].Text, "the tool ran, but") || got[1].Text != "ordered" {
		t.Errorf("the model got %v", got)
	}
}

func TestResponseDecidesOnARetry(t *testing.T) {
	s, requests := newShop(t), 0
	s.cfg.Limits.Backoff = time.Hour
	s.intercept(func(r *http.Request, _ option.MiddlewareNext) (*http.Response, error) {
		requests++
		res, err := respond(r, http.StatusInternalServerError)
		res.Header.Set("retry-after-ms", "1")
		res.Header.Set("x-should-retry", fmt.Sprint(requests < 2))
		return res, err
	})
	_, err := s.agent().Run(t.Context(), "Hi.")
	if wantAPIError(t, err, "api_error", false, "An injected fault."); requests != 2 {
		t.Errorf("it made %d requests, want 2", requests)
	}
}

func TestAttemptsAreBounded(t *testing.T) {
	for status, want := range map[int]int{http.StatusUnauthorized: 1, http.StatusInternalServerError: 5} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			s, requests := newShop(t), 0
			s.intercept(func(r *http.Request, _ option.MiddlewareNext) (*http.Response, error) {
				requests++
				return respond(r, status)
			})
			_, err := s.agent().Run(t.Context(), "Hi.")
			if wantAPIError(t, err, "api_error", want > 1, "An injected fault."); requests != want {
				t.Errorf("it made %d requests, want %d", requests, want)
			}
		})
	}
}

func TestSilence(t *testing.T) {
	s := newShop(t, tenontest.Reply().Stall())
	s.cfg.Limits.Silence, s.cfg.Limits.Attempts = 20*time.Millisecond, 2
	_, err := s.agent().Run(t.Context(), "Hi.")
	wantAPIError(t, err, "", true, "Limits.Silence")
}

// Runs are cancelled at any request, and go on with or without a new message.
func TestAnyCancelCanBeResumed(t *testing.T) {
	for seed := range uint64(10) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newShop(t, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
				if r.Turn()%3 < 2 {
					return tenontest.Reply(tenontest.Call("order", `{}`), tenontest.Call("order", `{}`))
				}
				return tenontest.Say("Done.")
			}).Forever())
			random, cancel := rand.New(rand.NewPCG(seed, 0)), func() {}
			s.cfg.Limits.Silence, s.cfg.Limits.Attempts = 10*time.Second, 1
			s.intercept(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
				if random.IntN(6) == 0 {
					defer cancel()
				}
				return next(r)
			})
			c, said := s.start(), []string{"The last."}
			for i := range 6 {
				if i == 0 || random.IntN(3) == 0 {
					said = append(said, fmt.Sprintf("Message %d.", i))
					check(t, c.Add(t.Context(), said[len(said)-1]))
				}
				var ctx context.Context
				ctx, cancel = context.WithCancel(t.Context())
				if _, err := c.Resume(ctx); !errors.Is(err, context.Canceled) {
					check(t, err)
				}
				cancel()
			}
			res, err := c.Send(t.Context(), "The last.")
			if err != nil || res.Text != "Done." || int(s.orders.Load()) > len(s.events(c, "agent.custom_tool_use")) {
				t.Errorf("got %q, %v and %d orders", res.Text, err, s.orders.Load())
			}
			// A request that was interrupted can arrive after a later one.
			longest := slices.MaxFunc(s.Requests(), func(a, b *tenontest.Request) int { return len(a.Body) - len(b.Body) })
			for _, message := range said {
				if n := strings.Count(string(longest.Body), message); n != 1 {
					t.Errorf("the model got %q %d times", message, n)
				}
			}
		})
	}
}

package managed_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/managed"
	"github.com/tenon/tenon/tenontest"
)

// A shop has a scripted model, and one tool whose side effects are counted.
type shop struct {
	t *testing.T
	*tenontest.Server
	cfg    tenon.Config
	orders atomic.Int32
}

var order = tenontest.Reply(tenontest.Call("order", `{}`))

func newShop(t *testing.T, script ...tenontest.Turn) *shop {
	t.Parallel()
	s := &shop{t: t, Server: tenontest.NewServer(t, script...)}
	s.cfg = tenon.Config{Client: s.Client(), Limits: tenon.Limits{Backoff: time.Millisecond}, Tools: []*tenon.Tool{
		tenon.Func("order", "Places an order.", func(context.Context, struct{}) (string, error) {
			s.orders.Add(1)
			return "ordered", nil
		}),
	}}
	return s
}

func (s *shop) intercept(m option.Middleware) { s.cfg.Client = s.Client(option.WithMiddleware(m)) }

func (s *shop) agent() *tenon.Agent {
	s.t.Helper()
	agent, err := managed.New(s.cfg)
	check(s.t, err)
	return agent
}

func (s *shop) start() *tenon.Conversation {
	s.t.Helper()
	c, err := s.agent().Start(s.t.Context(), nil)
	check(s.t, err)
	return c
}

// expect checks a run's answer, the side effects, and how often the model was asked.
func (s *shop) expect(text string, orders, requests int) func(*tenon.Result, error) {
	return func(res *tenon.Result, err error) {
		s.t.Helper()
		if err != nil || res.Text != text || int(s.orders.Load()) != orders || len(s.Requests()) != requests {
			s.t.Fatalf("got %q, %v, %d orders and %d requests; want %q, %d and %d", res.Text, err, s.orders.Load(), len(s.Requests()), text, orders, requests)
		}
	}
}

func (s *shop) lastRequest() *tenontest.Request { return s.Requests()[len(s.Requests())-1] }

// events returns a session's events of one type.
func (s *shop) events(c *tenon.Conversation, kind anthropic.BetaManagedAgentsSessionEventType) []anthropic.BetaManagedAgentsSessionEventUnion {
	s.t.Helper()
	page, err := s.Client().Beta.Sessions.Events.List(s.t.Context(), sessionOf(c), anthropic.BetaSessionEventListParams{
		Types: []anthropic.BetaManagedAgentsSessionEventType{kind}, Limit: anthropic.Int(1000),
	})
	check(s.t, err)
	return page.Data
}

func sessionOf(c *tenon.Conversation) string {
	for _, record := range c.History() {
		for _, block := range record.Content {
			if data, _ := block.MarshalJSON(); block.Type() == "managed_session" {
				return gjson.GetBytes(data, "name").Str
			}
		}
	}
	return ""
}

// sends reports whether r has text in its body.
func sends(r *http.Request, text string) bool {
	if r.Body == nil {
		return false
	}
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return bytes.Contains(body, []byte(text))
}

func respond(r *http.Request, status int) (*http.Response, error) {
	return respondWith(r, status, `{"type":"error","error":{"type":"api_error","message":"An injected fault."}}`)
}

func respondWith(r *http.Request, status int, body string) (*http.Response, error) {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body)), Request: r}, nil
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantAPIError(t *testing.T, err error, kind string, temporary bool, text string) {
	t.Helper()
	if e, ok := errors.AsType[*tenon.APIError](err); !ok || e.Type != kind || e.Temporary != temporary || !strings.Contains(e.Message, text) {
		t.Fatalf("got %#v, want the type %q, temporary %t and %q", err, kind, temporary, text)
	}
}

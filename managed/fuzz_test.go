package managed_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/managed"
	"github.com/tenon/tenon/tenontest"
)

// A cannedSession answers the first message with its events, one a line, and is then silent.
type cannedSession struct {
	events     string
	hasMessage atomic.Bool
}

func (s *cannedSession) serve(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	if !strings.Contains(r.URL.Path, "/events") {
		return next(r)
	}
	var history []string
	var stream strings.Builder
	for event := range strings.Lines(`{"id":"m","type":"user.message","content":[{"type":"text","text":"Order."}]}` + "\n" + s.events) {
		kind := gjson.Get(event, "type").Str
		fmt.Fprintf(&stream, "event: %s\ndata: %s\n\n", kind, strings.TrimSpace(event))
		if s.hasMessage.Load() && gjson.Valid(event) && !strings.HasPrefix(kind, "event_") { // a preview is not kept
			history = append(history, event)
		}
	}
	body, contentType := `{"data":[`+strings.Join(history, ",")+`]}`, "application/json"
	switch {
	case r.Method == http.MethodPost:
		s.hasMessage.Store(true)
		body = `{"data":[]}`
	case strings.HasSuffix(r.URL.Path, "/stream"):
		body, contentType = stream.String(), "text/event-stream"
		if s.hasMessage.Load() {
			body = "" // a stream replays nothing
		}
	}
	res, err := respondWith(r, http.StatusOK, body)
	res.Header.Set("Content-Type", contentType)
	return res, err
}

// Whatever a session sends, the run ends, no call runs twice, and a reply is what was streamed.
func FuzzEvents(f *testing.F) {
	const begin = `{"id":"r","type":"session.status_running"}` + "\n" + `{"type":"event_start","event":{"id":"a","type":"agent.message"}}` + "\n" +
		`{"type":"event_delta","event_id":"a","delta":{"content":{"text":"Do"}}}` + "\n" + `{"id":"a","type":"agent.message","content":[{"type":"text","text":"Done."},{"type":"image"}]}` + "\n" +
		`{"id":"e","type":"span.model_request_end","is_error":false,"model_usage":{"input_tokens":5,"output_tokens":2,"speed":"fast"}}` + "\n"
	const idle = `{"id":"i","type":"session.status_idle","processed_at":"2030-01-02T03:04:05Z","stop_details":{},"stop_reason":`
	f.Add(begin + idle + `{"type":"end_turn"}}`)
	f.Add(begin + `{"id":"c","type":"agent.custom_tool_use","name":"order","input":{}}` + "\n" + idle + `{"type":"requires_action","event_ids":["c"]}}` + "\n")
	f.Add(begin + `{"id":"x","type":"session.error","error":{"type":"billing_error","message":"No."}}` + "\n" + `{"id":"u","type":"user.interrupt"}` + "\n" + idle + `{"type":"retries_exhausted"}}`)
	srv := tenontest.NewServer(f)
	var session atomic.Pointer[cannedSession]
	var orders atomic.Int64
	agent, err := managed.New(tenon.Config{
		Client: srv.Client(option.WithMiddleware(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
			return session.Load().serve(r, next)
		})),
		Limits: tenon.Limits{Backoff: time.Microsecond, Attempts: 2},
		Logger: slog.New(slog.DiscardHandler),
		Tools: []*tenon.Tool{tenon.Func("order", "Places an order.", func(context.Context, struct{}) (string, error) {
			orders.Add(1)
			return "ordered", nil
		})},
	})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, events string) {
		session.Store(&cannedSession{events: events})
		orders.Store(0)
		c, err := agent.Start(t.Context(), nil)
		check(t, err)
		check(t, c.Add(t.Context(), "Order."))
		var shown string
		for e := range c.Stream(t.Context()) {
			switch e.Kind {
			case tenon.EventText:
				shown += e.Text
			case tenon.EventDiscard:
				shown = ""
			case tenon.EventReply:
				if e.Text != shown {
					t.Errorf("%q was shown, and the reply is %q", shown, e.Text)
				}
				shown = ""
			}
		}
		if calls := strings.Count(events, "agent.custom_tool_use"); int(orders.Load()) > calls {
			t.Fatalf("%d calls made %d orders", calls, orders.Load())
		}
	})
}

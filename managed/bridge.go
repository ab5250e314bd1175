package managed

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/wire"
)

// A bridge stands where the runner expects the Messages API. It passes what is new
// in a request on to the conversation's session, and answers with what the session
// does until it next falls idle. Calls thus take the runner's own path.
//
// It remembers nothing of a conversation. Each reply ends with a [cursor], which
// the journal keeps and sends back like any block that it does not know.
type bridge struct {
	service func() *anthropic.BetaService
	base    definition
	limits  tenon.Limits
	log     *slog.Logger
	home    chan home // holds one value, for whoever may change it
}

func newBridge(cfg tenon.Config, base definition) *bridge {
	l := cfg.Limits
	b := &bridge{
		service: serviceOf(cfg.Client), base: base, home: make(chan home, 1),
		log: cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)),
		limits: tenon.Limits{
			Attempts: cmp.Or(l.Attempts, 5), Backoff: cmp.Or(l.Backoff, 500*time.Millisecond),
			MaxWait: cmp.Or(l.MaxWait, time.Minute), Silence: cmp.Or(l.Silence, 5*time.Minute),
		},
	}
	b.home <- home{}
	return b
}

// A cursor is the event at which a session fell idle after a reply.
type cursor struct {
	Type    string    `json:"type"`
	Session string    `json:"name"` // under the key by which a block of any type is shown
	Event   string    `json:"event_id"`
	Time    time.Time `json:"processed_at"`
}

const cursorType = "managed_session"

// Do answers one of the runner's requests, which never reaches the network.
func (b *bridge) Do(req *http.Request) (*http.Response, error) {
	defer req.Body.Close()
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	x := &exchange{bridge: b, request: wire.View(body)}
	if err = x.read(); err == nil {
		err = x.run(req.Context())
	}
	res := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Request: req}
	if s, ok := errors.AsType[*stop](err); ok {
		res.StatusCode, body = s.status, encode(object{"type": "error", "error": object{"type": s.reason, "message": s.message}})
		res.Header.Set("Content-Type", "application/json")
	} else if err != nil {
		return nil, err
	} else {
		body = x.reply()
		res.Header.Set("Content-Type", "text/event-stream")
	}
	res.Body = io.NopCloser(bytes.NewReader(body))
	return res, nil
}

// A stop is an outcome that the runner reports as a [tenon.APIError]. Its status
// decides whether that error is temporary.
type stop struct {
	status          int
	reason, message string
}

func (s *stop) Error() string { return s.message }

func unsupported(what string) *stop {
	return &stop{http.StatusUnprocessableEntity, "unsupported", what + "; start a new conversation"}
}

func terminated(session, cause string) *stop {
	return &stop{http.StatusGone, "terminated", fmt.Sprintf("session %s has ended (%s); start a new conversation", session, cause)}
}

// read takes from the request its last cursor, and all that follows it.
func (x *exchange) read() error {
	messages := x.request.Get("messages").Array()
	start := len(messages)
	for start > 0 && messages[start-1].Get("role").Str != "assistant" {
		start--
	}
	if start > 0 {
		c := messages[start-1].Get(`content.#(type=="` + cursorType + `")`)
		if !c.Exists() {
			return unsupported("this conversation did not begin on Managed Agents")
		}
		x.from = cursor{cursorType, c.Get("name").Str, c.Get("event_id").Str, c.Get("processed_at").Time()}
	}
	for _, m := range messages[start:] {
		if m.Get("role").Str != "user" {
			return unsupported("a session's tools cannot be changed")
		}
		for _, block := range m.Get("content").Array() {
			if block.Get("type").Str == "tool_result" {
				x.results = append(x.results, block)
			} else {
				x.words = append(x.words, block)
			}
		}
	}
	return nil
}

// reply spells the session's reply as a stream of the Messages API.
func (x *exchange) reply() (stream []byte) {
	event := func(kind string, fields object) {
		fields["type"] = kind
		stream = fmt.Appendf(stream, "event: %s\ndata: %s\n\n", kind, encode(fields))
	}
	index := 0
	block := func(start any, delta object) {
		event("content_block_start", object{"index": index, "content_block": start})
		if delta != nil {
			event("content_block_delta", object{"index": index, "delta": delta})
		}
		event("content_block_stop", object{"index": index})
		index++
	}
	v := &x.view
	id := v.idle.Get("id").Str
	event("message_start", object{"message": object{
		"id": id, "type": "message", "role": "assistant", "model": x.request.Get("model").Str, "content": []any{}, "usage": v.usage,
	}})
	for _, text := range v.texts {
		block(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": text})
	}
	for _, call := range v.waitingCalls() {
		block(object{"type": "tool_use", "id": call.Get("id").Str, "name": call.Get("name").Str, "input": object{}},
			object{"type": "input_json_delta", "partial_json": call.Get("input").Raw})
	}
	block(cursor{cursorType, x.from.Session, id, v.idle.Get("processed_at").Time()}, nil)
	delta := object{"stop_reason": v.reason()}
	if v.reason() == requiresAction {
		delta["stop_reason"] = "tool_use"
	}
	if details := v.idle.Get("stop_details"); details.IsObject() {
		delta["stop_details"] = raw(details)
	}
	event("message_delta", object{"delta": delta, "usage": v.usage})
	event("message_stop", object{})
	return stream
}

func hasStatus(err error, statuses ...int) bool {
	refused, ok := errors.AsType[*anthropic.Error](err)
	return ok && slices.Contains(statuses, refused.StatusCode)
}

func hasID(list []gjson.Result, id string) bool {
	return slices.ContainsFunc(list, func(v gjson.Result) bool { return v.Str == id })
}

package tenontest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/tidwall/gjson"
)

// askModel makes a request of the server's own Messages API, so that a session
// takes its turns from the script and is held to the same rules.
func (s *session) askModel() {
	agent := gjson.Get(s.json, "agent")
	body := fmt.Sprintf(`{"model":%s,"max_tokens":4096,"messages":%s}`, agent.Get("model.id").Raw, jsonArray(s.messages))
	for path, v := range map[string]gjson.Result{"system": agent.Get("system"), "tools": agent.Get("tools"), "output_config.effort": agent.Get("model.effort")} {
		if v.Str != "" || len(elements(v)) > 0 {
			body = set(body, path, v.Raw)
		}
	}
	ctx, cancel := context.WithCancel(s.server.closed)
	s.cancel, s.previewed = cancel, nil
	s.request = s.emit("span.model_request_start", "{}")
	preview := func(b gjson.Result) {
		s.server.workspace.mu.Lock()
		defer s.server.workspace.mu.Unlock()
		if ctx.Err() == nil {
			s.preview(b)
		}
	}
	go func() {
		defer cancel()
		reply := s.server.askSelf(ctx, body, preview)
		s.server.workspace.mu.Lock()
		defer s.server.workspace.mu.Unlock()
		if ctx.Err() == nil {
			s.cancel = nil
			s.takeReply(reply)
			s.proceed()
		}
	}()
}

func (s *session) stopModel() {
	if s.cancel != nil {
		s.cancel()
		s.cancel = nil
	}
}

// askSelf returns a message or an error, or nothing if the reply broke off.
func (s *Server) askSelf(ctx context.Context, body string, show func(gjson.Result)) gjson.Result {
	defer func() {
		p := recover()
		if err, _ := p.(error); p != nil && !errors.Is(err, http.ErrAbortHandler) {
			panic(p)
		}
	}()
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/v1/messages", strings.NewReader(body))
	w := replyRecorder{httptest.NewRecorder(), show}
	r.Header.Set("x-api-key", "tenontest-session")
	r.Header.Set("anthropic-version", currentVersion)
	s.ServeHTTP(w, r)
	if !gjson.Valid(w.Body.String()) {
		return gjson.Result{}
	}
	return gjson.Parse(w.Body.String())
}

func (s *session) takeReply(reply gjson.Result) {
	stop, failed := reply.Get("stop_reason").Str, reply.Get("type").Str != "message"
	if stop == "tool_use" || stop == "end_turn" {
		content := reply.Get("content")
		s.keepReply(content)
		s.emitContent(content, stop == "tool_use")
	}
	s.endRequest(reply)
	dropped := s.dropMedia(reply.Get("error"))
	switch {
	case len(dropped) > 0:
		for _, fields := range dropped {
			s.emit("session.error", fields)
		}
		s.askModel()
	case failed:
		message := cmp.Or(reply.Get("error.message").Str, "The model's request failed.")
		s.emit("session.error", `{"error":{"type":"model_request_failed_error","retry_status":{"type":"exhausted"},"message":`+quote(message)+`}}`)
		s.idle(`{"type":"retries_exhausted"}`, "null")
	case stop == "terminated":
		s.setStatus("terminated", "{}")
	case len(s.waiting) == 0:
		s.idle(`{"type":`+quote(stop)+`}`, cmp.Or(reply.Get("stop_details").Raw, "null"))
	}
}

// keepReply adds a reply to the model's history, without the blank text that the model
// would refuse there.
func (s *session) keepReply(content gjson.Result) {
	var kept []string
	for _, b := range elements(content) {
		if b.Get("type").Str != "text" || strings.TrimSpace(b.Get("text").Str) != "" {
			kept = append(kept, b.Raw)
		}
	}
	if len(kept) > 0 {
		s.say("assistant", jsonArray(kept))
	}
}

func (s *session) endRequest(reply gjson.Result) {
	usage := "{}"
	for _, field := range []string{"input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"} {
		usage = set(usage, field, cmp.Or(reply.Get("usage."+field).Raw, "0"))
	}
	if speed := reply.Get("usage.speed"); given(speed) {
		usage = set(usage, "speed", speed.Raw)
	}
	failed := reply.Get("type").Str != "message"
	s.emit("span.model_request_end", fmt.Sprintf(`{"model_request_start_id":%q,"is_error":%t,"model_usage":%s}`, s.request, failed, usage))
}

func (s *session) emitContent(content gjson.Result, withCalls bool) {
	for _, b := range content.Array() {
		switch kind := b.Get("type").Str; {
		case kind == "thinking":
			s.emit("agent.thinking", s.conclude("{}"))
		case kind == "text":
			s.emit("agent.message", s.conclude(`{"content":[{"type":"text","text":`+b.Get("text").Raw+`}]}`))
		case kind == "tool_use" && withCalls:
			id := s.emit("agent.custom_tool_use", fmt.Sprintf(`{"name":%s,"input":%s}`, b.Get("name").Raw, b.Get("input").Raw))
			s.calls[id], s.waiting = b.Get("id").Str, append(s.waiting, id)
		}
	}
}

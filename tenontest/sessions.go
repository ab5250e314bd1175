package tenontest

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/tidwall/gjson"
)

// A session is one of Managed Agents. What it is sent joins its log once it is
// processed: a result at once, and a message when a turn starts.
type session struct {
	server    *Server
	json      string
	log       []string
	feed      []notice      // the log, with previews among it
	previewed []string      // the ids of the previews that await their events
	changed   chan struct{} // closed, and replaced, with each notice

	messages []string           // as the model gets them
	origins  map[int]string     // the id of the event that a message came from, by its index
	calls    map[string]string  // the id of each call's block, by its event's
	waiting  []string           // the events of the last reply's calls
	pending  []gjson.Result     // accepted, and not yet processed
	request  string             // the id of the event that began the latest request to the model
	cancel   context.CancelFunc // ends the model's request, if one is under way
}

// emit adds an event with the fields of an object, and returns its id.
func (s *session) emit(kind anthropic.BetaManagedAgentsSessionEventType, fields string) string {
	if !gjson.Get(fields, "id").Exists() {
		fields = set(fields, "id", quote(newID("sevt")))
	}
	fields = set(fields, "type", quote(string(kind)))
	fields = set(fields, "processed_at", timestamp())
	fields = gjson.Get(fields, "@ugly").Raw
	s.log = append(s.log, fields)
	s.feed = append(s.feed, notice{json: fields})
	s.wake()
	return gjson.Get(fields, "id").Str
}

func (s *session) wake() {
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *session) setStatus(status, fields string) {
	s.json = set(s.json, "status", quote(status))
	s.emit(anthropic.BetaManagedAgentsSessionEventType("session.status_"+status), fields)
}

func (s *session) idle(reason, details string) {
	s.setStatus("idle", fmt.Sprintf(`{"stop_reason":%s,"stop_details":%s}`, reason, details))
}

func (s *session) ended() bool { return gjson.Get(s.json, "status").Str == "terminated" }

func (s *session) describe(*http.Request, gjson.Result) (string, *apiError) { return s.json, nil }

// archive leaves no event.
func (s *session) archive(*http.Request, gjson.Result) (string, *apiError) {
	s.stopModel()
	s.json = set(set(s.json, "archived_at", timestamp()), "status", `"terminated"`)
	s.wake()
	return s.json, nil
}

func (s *session) history(r *http.Request, _ gjson.Result) (string, *apiError) {
	query := r.URL.Query()
	since, _ := time.Parse(time.RFC3339, query.Get("created_at[gte]"))
	types := slices.Concat(query["types"], query["types[]"])
	events := slices.Clone(s.log)
	for _, e := range s.pending { // with no processed_at, so that a filter on time hides them
		events = append(events, e.Raw)
	}
	return page(r, slices.DeleteFunc(events, func(e string) bool {
		return gjson.Get(e, "processed_at").Time().Before(since) || len(types) > 0 && !slices.Contains(types, gjson.Get(e, "type").Str)
	}))
}

// streamEvents replays nothing.
func (s *Server) streamEvents(w http.ResponseWriter, r *http.Request) {
	ws := &s.workspace
	ws.mu.Lock()
	sess, sent := ws.sessions[r.PathValue("id")], 0
	if sess != nil {
		sent = len(sess.feed)
	}
	ws.mu.Unlock()
	if sess == nil {
		s.refuseManaged(w, r, missing("session", r.PathValue("id")))
		return
	}
	wanted := slices.Concat(r.URL.Query()["event_deltas"], r.URL.Query()["event_deltas[]"])
	w.Header().Set("Content-Type", streamType)
	for {
		ws.mu.Lock()
		events, changed, ended := sess.feed[sent:], sess.changed, sess.ended()
		ws.mu.Unlock()
		for _, e := range events {
			if e.previews == "" || slices.Contains(wanted, e.previews) {
				event(w, "%s", e.json)
			}
		}
		sent += len(events)
		flush(w)
		if ended {
			return
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		case <-s.closed.Done():
			return
		}
	}
}

// receive takes all the events of a request, or none.
func (s *session) receive(_ *http.Request, body gjson.Result) (string, *apiError) {
	events := elements(body.Get("events"))
	if s.ended() {
		return "", invalid("the session has ended, and takes no events")
	}
	if len(events) == 0 {
		return "", invalid("events: Field required")
	}
	for i, e := range events {
		if problem := s.examine(e); problem != "" {
			return "", invalid("events.%d.%s", i, problem)
		}
	}
	var accepted []string
	for _, e := range events {
		e = gjson.Parse(set(e.Raw, "id", quote(newID("sevt"))))
		accepted = append(accepted, e.Raw)
		switch kind, call := e.Get("type").Str, e.Get("custom_tool_use_id").Str; {
		case kind == "user.interrupt":
			s.interrupt(e)
		case kind == "user.message", slices.Contains(s.unanswered(), call):
			s.pending = append(s.pending, e)
		}
	}
	s.proceed()
	return `{"data":` + jsonArray(accepted) + `}`, nil
}

func (s *session) examine(e gjson.Result) string {
	content := elements(e.Get("content"))
	switch kind, call := e.Get("type").Str, e.Get("custom_tool_use_id").Str; {
	case kind == "user.message" && len(content) == 0:
		return "content: Field required"
	case kind == "user.custom_tool_result" && s.calls[call] == "":
		return "custom_tool_use_id: there is no agent.custom_tool_use event " + call
	case !slices.Contains([]string{"user.message", "user.custom_tool_result", "user.interrupt"}, kind):
		return "type: tenontest does not take " + quote(kind)
	}
	for i, b := range content {
		switch kind := b.Get("type").Str; {
		case kind == "search_result" && e.Get("type").Str != "user.message":
			if !b.Get("citations").Exists() {
				return fmt.Sprintf("content.%d.citations: Field required", i)
			}
		case !slices.Contains([]string{"text", "image", "document"}, kind):
			return fmt.Sprintf("content.%d.type: %q is not permitted", i, kind)
		case b.Get("citations").Exists():
			return fmt.Sprintf("content.%d.citations: Extra inputs are not permitted", i)
		case kind == "text" && b.Get("text").Str == "":
			return fmt.Sprintf("content.%d.text: must not be empty", i)
		}
	}
	return ""
}

func (s *session) unanswered() []string {
	return slices.DeleteFunc(slices.Clone(s.waiting), func(call string) bool {
		return slices.ContainsFunc(s.pending, func(e gjson.Result) bool { return e.Get("custom_tool_use_id").Str == call })
	})
}

// proceed asks the model if there is input for it, and nothing left to wait for.
func (s *session) proceed() {
	if s.cancel != nil || s.ended() {
		return
	}
	input := len(s.pending) > 0
	s.process("user.custom_tool_result")
	if len(s.waiting) > 0 {
		s.idle(`{"type":"requires_action","event_ids":`+quoteAll(s.waiting)+`}`, "null")
	} else if input {
		s.setStatus("running", "{}")
		s.process("user.message")
		s.askModel()
	}
}

// process moves the pending events of one type to the history.
func (s *session) process(kind anthropic.BetaManagedAgentsSessionEventType) {
	s.pending = slices.DeleteFunc(s.pending, func(e gjson.Result) bool {
		if e.Get("type").Str != string(kind) {
			return false
		}
		s.origins[len(s.messages)] = s.emit(kind, e.Raw)
		if call := e.Get("custom_tool_use_id").Str; call != "" {
			s.closeCall(call, e.Get("content").Raw, e.Get("is_error").Bool())
		} else {
			s.say("user", e.Get("content").Raw)
		}
		return true
	})
}

func (s *session) closeCall(call, content string, isError bool) {
	result := fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q,"is_error":%t}`, s.calls[call], isError)
	if content != "" {
		result = set(result, "content", content)
	}
	s.say("user", "["+result+"]")
	s.waiting = slices.DeleteFunc(s.waiting, func(other string) bool { return other == call })
}

func (s *session) say(role, content string) {
	s.messages = append(s.messages, fmt.Sprintf(`{"role":%q,"content":%s}`, role, content))
}

// interrupt ends the turn, and gives each call that has no result an error.
func (s *session) interrupt(e gjson.Result) {
	busy := s.cancel != nil || len(s.waiting) > 0
	if s.cancel != nil {
		s.endRequest(gjson.Result{}) // That closes its previews.
	}
	s.stopModel()
	s.process("user.custom_tool_result")
	for _, call := range slices.Clone(s.waiting) {
		const content = `[{"type":"text","text":"The call was interrupted."}]`
		s.emit("agent.tool_result", fmt.Sprintf(`{"tool_use_id":%q,"content":%s,"is_error":true}`, call, content))
		s.closeCall(call, content, true)
	}
	s.process("user.message")
	s.emit("user.interrupt", e.Raw)
	if busy {
		s.idle(`{"type":"end_turn"}`, "null")
	}
}

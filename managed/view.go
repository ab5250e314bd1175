package managed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// The reasons for which a session falls idle, and two of our own.
const (
	endTurn          = "end_turn"
	requiresAction   = "requires_action"
	retriesExhausted = "retries_exhausted"
	budgetReached    = "budget_reached"
	interrupted      = "interrupted" // the service reports it as end_turn
	unstarted        = "unstarted"   // a new session has no status event
)

// A view is what a session has done since a cursor. It does no I/O.
type view struct {
	seen     map[string]bool
	idle     gjson.Result // the latest status, unless the session is at work
	working  bool
	ended    bool
	messages int            // of the user's, and our notes
	said     []gjson.Result // their blocks, without the notes
	noted    bool
	answered map[string]bool // calls whose result the session took
	usage    usage

	// Since the last message:
	texts   []string
	calls   []gjson.Result
	cut     bool   // by an interrupt
	failure string // the last session.error
}

type usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

func newView() view { return view{seen: map[string]bool{}, answered: map[string]bool{}} }

// apply takes an event, unless it has been seen: the history and the stream overlap.
func (v *view) apply(e gjson.Result) {
	id := e.Get("id").Str
	if v.seen[id] {
		return
	}
	v.seen[id] = id != ""
	switch e.Get("type").Str {
	case "session.status_idle":
		v.idle, v.working = e, false
	case "session.status_running", "session.status_rescheduled":
		v.working = true
	case "session.status_terminated", "session.deleted":
		v.ended = true
	case "session.error":
		v.failure = e.Get("error.message").Str
	case "user.message":
		v.applyMessage(e.Get("content").Array())
	case "user.interrupt":
		v.cut = v.cut || v.working || v.reason() == requiresAction
	case "user.custom_tool_result":
		v.answered[e.Get("custom_tool_use_id").Str] = true
	case "agent.custom_tool_use":
		v.calls = append(v.calls, e)
	case "agent.message":
		for _, text := range e.Get("content.#.text").Array() {
			v.texts = append(v.texts, text.Str)
		}
	case "span.model_request_end":
		u := e.Get("model_usage")
		v.usage.Input += u.Get("input_tokens").Int()
		v.usage.Output += u.Get("output_tokens").Int()
		v.usage.CacheRead += u.Get("cache_read_input_tokens").Int()
		v.usage.CacheWrite += u.Get("cache_creation_input_tokens").Int()
	}
}

func (v *view) applyMessage(blocks []gjson.Result) {
	if !v.broke() && v.reason() != endTurn && v.reason() != requiresAction {
		v.usage = usage{} // the journal has counted that unusable reply, though it left it out
	}
	if len(blocks) > 0 && strings.HasPrefix(blocks[0].Get("text").Str, noteStart) {
		blocks, v.noted = blocks[1:], true
	}
	v.said = append(v.said, blocks...)
	v.messages++
	v.working, v.texts, v.calls, v.cut, v.failure = true, nil, nil, false, ""
}

// reason says why the session last fell idle.
func (v *view) reason() string {
	reason := cmp.Or(v.idle.Get("stop_reason.type").Str, unstarted)
	if v.cut && reason == endTurn {
		return interrupted
	}
	return reason
}

// broke reports whether the last turn ended without a reply.
func (v *view) broke() bool {
	return slices.Contains([]string{interrupted, retriesExhausted, budgetReached}, v.reason())
}

// waitsFor returns the ids of the calls that the session needs results for.
func (v *view) waitsFor() []gjson.Result { return v.idle.Get("stop_reason.event_ids").Array() }

// waitingCalls leaves out a call that the service does not list: it has refused it.
func (v *view) waitingCalls() []gjson.Result {
	ids := v.waitsFor()
	return slices.DeleteFunc(slices.Clone(v.calls), func(call gjson.Result) bool { return !hasID(ids, call.Get("id").Str) })
}

// unsaid returns the words that the session has not received. It reports false if
// the session has received others.
func (v *view) unsaid(words []gjson.Result) ([]gjson.Result, bool) {
	same := func(a, b gjson.Result) bool {
		return a.Get("type").Str == b.Get("type").Str && strings.TrimSpace(a.Get("text").Str) == strings.TrimSpace(b.Get("text").Str)
	}
	n := len(v.said)
	if n > len(words) || !slices.EqualFunc(v.said, words[:n], same) {
		return nil, false
	}
	return words[n:], true
}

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

const statusIdle = "session.status_idle"

// A view is what a session has done since a cursor. It does no I/O.
type view struct {
	seen    map[string]bool
	idle    gjson.Result // the latest status of that kind
	stored  bool         // idle was read from the history, so nothing before it is missing
	running bool         // by the latest status
	queued  bool         // a message came after idle
	ended   bool
	usage   usage

	messages [][]gjson.Result // the blocks of each, ours or the user's; none if it was flushed
	awaited  map[string]bool  // the calls that keep the model from being asked
	answered map[string]bool  // calls whose result the session took

	// Since the last message:
	content []gjson.Result
	calls   []gjson.Result
	cut     bool   // by an interrupt
	flushed bool   // which came before the message had started a turn, so no status follows
	failure string // the last session.error
}

type usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

func newView() view {
	return view{seen: map[string]bool{}, awaited: map[string]bool{}, answered: map[string]bool{}}
}

// apply takes an event, unless it has been seen: the history and the stream overlap.
func (v *view) apply(e gjson.Result) {
	id := e.Get("id").Str
	if v.seen[id] {
		return
	}
	v.seen[id] = id != ""
	switch e.Get("type").Str {
	case statusIdle:
		v.applyIdle(e)
	case "session.status_running", "session.status_rescheduled":
		v.running, v.flushed = true, false
	case "session.status_terminated", "session.deleted":
		v.ended = true
	case "session.error":
		v.failure = e.Get("error.message").Str
	case "user.message":
		v.applyMessage(e.Get("content").Array())
	case "user.interrupt":
		v.applyInterrupt()
	case "user.custom_tool_result":
		call := e.Get("custom_tool_use_id").Str
		if v.answered[call] = true; e.Get("processed_at").Str != "" { // the history also lists what is queued
			delete(v.awaited, call)
		}
	case "agent.tool_result":
		delete(v.awaited, e.Get("tool_use_id").Str)
	case "agent.custom_tool_use":
		v.calls = append(v.calls, e)
	case "agent.message":
		v.content = append(v.content, e.Get("content").Array()...)
	case "span.model_request_start":
		clear(v.awaited)
	case "span.model_request_end":
		u := e.Get("model_usage")
		v.usage.Input += u.Get("input_tokens").Int()
		v.usage.Output += u.Get("output_tokens").Int()
		v.usage.CacheRead += u.Get("cache_read_input_tokens").Int()
		v.usage.CacheWrite += u.Get("cache_creation_input_tokens").Int()
	}
}

func (v *view) applyIdle(e gjson.Result) {
	v.running, v.queued, v.flushed = false, false, false
	if e.Get("stop_reason.type").Str == retriesExhausted && len(v.awaited) > 0 {
		return // the session still takes their results, and starts no turn without them
	}
	v.idle, v.stored = e, false
	clear(v.awaited)
	for _, id := range v.waitsFor() {
		v.awaited[id.Str] = true
	}
}

func (v *view) applyInterrupt() {
	waits := v.reason() == requiresAction
	v.cut = v.cut || v.working() || waits
	if v.queued && !v.running && !waits {
		v.queued, v.flushed, v.messages[len(v.messages)-1] = false, true, nil
	}
}

func (v *view) applyMessage(blocks []gjson.Result) {
	if !v.broke() && v.reason() != endTurn && v.reason() != requiresAction {
		v.usage = usage{} // the journal has counted that unusable reply, though it left it out
	}
	v.messages = append(v.messages, blocks)
	v.queued, v.content, v.calls, v.cut, v.flushed, v.failure = true, nil, nil, false, false, ""
}

func (v *view) working() bool { return v.running || v.queued }

// reason says why the session last fell idle.
func (v *view) reason() string {
	reason := cmp.Or(v.idle.Get("stop_reason.type").Str, unstarted)
	if v.flushed || v.cut && reason == endTurn {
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

// hasCalls reports whether all the calls that the session waits for are here. It
// can also wait for other events, and a stream can bring a call after the list.
func (v *view) hasCalls() bool {
	n := len(v.waitingCalls())
	return n > 0 && (v.stored || n == len(v.waitsFor()))
}

func startsWithNote(message []gjson.Result) bool {
	return len(message) > 0 && strings.HasPrefix(message[0].Get("text").Str, noteStart)
}

// noted reports whether the session has been told that its turn was cut short.
func (v *view) noted() bool { return slices.ContainsFunc(v.messages, startsWithNote) }

// unsaid returns the words that the session has not received. It reports false if
// the session has received others.
func (v *view) unsaid(words []gjson.Result) ([]gjson.Result, bool) {
	for _, said := range v.messages {
		if startsWithNote(said) {
			said = said[1:]
		}
		if len(said) > len(words) || !slices.EqualFunc(said, words[:len(said)], sameBlock) {
			return nil, false
		}
		words = words[len(said):]
	}
	return words, true
}

func sameBlock(said, word gjson.Result) bool {
	kind := said.Get("type").Str
	return kind == "redacted" || // the history withholds it
		kind == word.Get("type").Str && strings.TrimSpace(said.Get("text").Str) == strings.TrimSpace(word.Get("text").Str)
}

func hasID(list []gjson.Result, id string) bool {
	return slices.ContainsFunc(list, func(v gjson.Result) bool { return v.Str == id })
}

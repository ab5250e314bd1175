package managed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/rawjson"
)

// The reasons for which a session falls idle, and two of Tenon's own.
const (
	endTurn          = "end_turn"
	requiresAction   = "requires_action"
	retriesExhausted = "retries_exhausted"
	budgetReached    = "budget_reached"
	interrupted      = "interrupted" // the service reports it as end_turn
	unstarted        = "unstarted"   // a new session has no status event
)

// The types of event that more than the view looks for.
const (
	statusIdle   = "session.status_idle"
	userMessage  = "user.message"
	toolResult   = "user.custom_tool_result"
	agentMessage = "agent.message"
	requestEnd   = "span.model_request_end"
	previewStart = "event_start"
	previewDelta = "event_delta"
)

// A view is what a session has done since a cursor. It does no I/O.
type view struct {
	seen    map[string]bool
	idle    gjson.Result // the latest status of that kind
	stored  bool         // idle was read from the history, so nothing before it is missing
	running bool         // by the latest status
	queued  bool         // a message came after idle
	ended   bool

	messages    [][]gjson.Result        // the blocks of each, Tenon's or the user's; none if it was flushed
	inputs      map[string]gjson.Result // the events of messages and results, by their ids
	awaited     map[string]bool         // the calls that keep the model from being asked
	answered    map[string]bool         // the calls whose results the session took
	unconfirmed map[string]bool         // the calls that the service has not yet allowed to run

	// ledger has, in order, the events that a journal must count once: the ends of
	// requests and what was left out of them. The idle events among them mark the replies.
	ledger []gjson.Result

	// Since the last message:
	content []content.Block
	calls   []gjson.Result
	cut     bool // by an interrupt
	flushed bool // the interrupt came before the message had started a turn, so no status follows
	failure failure
}

// A failure is an error that a session reported.
type failure struct{ code, message string }

func newView() view {
	return view{
		seen:        map[string]bool{},
		inputs:      map[string]gjson.Result{},
		awaited:     map[string]bool{},
		answered:    map[string]bool{},
		unconfirmed: map[string]bool{},
	}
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
		v.applyError(e)
	case userMessage:
		v.inputs[id] = e
		v.applyMessage(e.Get("content").Array())
	case "user.interrupt":
		v.applyInterrupt()
	case toolResult:
		v.inputs[id] = e
		v.applyResult(e)
	case "user.tool_confirmation":
		v.unconfirmed[e.Get("tool_use_id").Str] = e.Get("result").Str != "allow"
	case "agent.tool_result": // the service has closed a call itself
		delete(v.awaited, e.Get("tool_use_id").Str)
	case "agent.custom_tool_use":
		v.calls = append(v.calls, e)
		v.unconfirmed[id] = e.Get("evaluated_permission").Str == "ask"
	case agentMessage:
		v.applyContent(e.Get("content").Array())
	case "span.model_request_start":
		clear(v.awaited)
	case requestEnd:
		v.ledger = append(v.ledger, e)
	}
}

func (v *view) applyIdle(e gjson.Result) {
	v.ledger = append(v.ledger, e)
	v.running, v.queued, v.flushed = false, false, false
	if e.Get("stop_reason.type").Str == retriesExhausted && len(v.awaited) > 0 {
		return // the session still takes their results, and starts no turn without them
	}
	v.idle, v.stored = e, false
	clear(v.awaited)
	for _, id := range v.waitsFor() {
		v.awaited[id] = true
	}
}

func (v *view) applyError(e gjson.Result) {
	if isDrop(e) { // the session goes on
		v.ledger = append(v.ledger, e)
		return
	}
	v.failure = failure{code: e.Get("error.type").Str, message: e.Get("error.message").Str}
}

func (v *view) applyMessage(blocks []gjson.Result) {
	v.messages = append(v.messages, blocks)
	v.queued = true
	v.content, v.calls = nil, nil
	v.cut, v.flushed = false, false
	v.failure = failure{}
}

func (v *view) applyInterrupt() {
	waits := v.reason() == requiresAction
	if v.working() || waits {
		v.cut = true
	}
	if v.queued && !v.running && !waits {
		v.queued, v.flushed = false, true
		v.messages[len(v.messages)-1] = nil
	}
}

func (v *view) applyResult(e gjson.Result) {
	call := e.Get("custom_tool_use_id").Str
	v.answered[call] = true
	if e.Get("processed_at").Str != "" { // the history also lists what is queued
		delete(v.awaited, call)
	}
	if isRefusedResult(e) {
		v.ledger = append(v.ledger, e)
	}
}

// applyContent keeps the blocks as the journal will, so that the text that is shown is
// the text that is recorded.
func (v *view) applyContent(blocks []gjson.Result) {
	for _, b := range blocks {
		if b.Get("type").Str == "text" {
			text := strings.ToValidUTF8(b.Get("text").Str, "\uFFFD")
			if !content.Blank(text) {
				v.content = append(v.content, content.Text(text))
			}
			continue
		}
		sound, err := rawjson.Repair([]byte(b.Raw))
		if err == nil && b.IsObject() {
			v.content = append(v.content, content.Raw(sound))
		}
	}
}

// text returns what the agent has said since the last message.
func (v *view) text() string { return content.JoinText(v.content, "") }

func (v *view) working() bool { return v.running || v.queued }

func (v *view) idleID() string { return v.idle.Get("id").Str }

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

// waitsFor returns the ids of the events that the session needs answers to.
func (v *view) waitsFor() []string {
	var ids []string
	for _, id := range v.idle.Get("stop_reason.event_ids").Array() {
		ids = append(ids, id.Str)
	}
	return ids
}

// waitingCalls leaves out a call that the service does not list, since it has refused it.
func (v *view) waitingCalls() []gjson.Result {
	ids := v.waitsFor()
	return slices.DeleteFunc(slices.Clone(v.calls), func(call gjson.Result) bool {
		return !slices.Contains(ids, call.Get("id").Str)
	})
}

// hasCalls reports whether all the calls that the session waits for are here. It
// can also wait for other events, and a stream can bring a call after the list.
func (v *view) hasCalls() bool {
	n := len(v.waitingCalls())
	return n > 0 && (v.stored || n == len(v.waitsFor()))
}

// needsConfirmation reports whether the session lists a call that may not run yet.
func (v *view) needsConfirmation() bool {
	return slices.ContainsFunc(v.waitsFor(), func(id string) bool { return v.unconfirmed[id] })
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
	if kind == "redacted" { // the history withholds it
		return true
	}
	sameText := strings.TrimSpace(said.Get("text").Str) == strings.TrimSpace(word.Get("text").Str)
	return kind == word.Get("type").Str && sameText
}

package managed

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
	"github.com/tidwall/gjson"
)

// An exchange brings a session up to date with one request, and waits for its reply.
// What is left to send is read from the session's own history, so an exchange can
// take over wherever an earlier one, or an earlier process, broke off.
type exchange struct {
	*bridge
	request gjson.Result
	from    cursor
	results []gjson.Result // tool_result blocks
	words   []gjson.Result // the user's other blocks
	view    view

	// What was sent may show in the history only once the session has processed it.
	sentResults  bool
	wantMessages int    // the view's count when the last one sent shows
	stoppedAt    string // the idle event that an interrupt was sent for
}

// advance does what the view calls for, and reports whether it holds the reply.
func (x *exchange) advance(ctx context.Context) (done bool, err error) {
	v := &x.view
	unsaid, agrees := v.unsaid(x.words)
	switch {
	case v.ended:
		return false, terminated(x.from.Session, cmp.Or(v.failure, "it was terminated or deleted"))
	case !agrees:
		return false, unsupported("session " + x.from.Session + " has a message that this conversation lacks: it was rewound, or someone else wrote to it")
	case v.working() || len(v.messages) < x.wantMessages:
		return false, nil
	}
	if x.wantMessages > 0 {
		unsaid = nil // whatever the history makes of them, one exchange sends them once
	}
	waitsFor, reason := v.waitsFor(), v.reason()
	owed := slices.DeleteFunc(slices.Clone(x.results), func(r gjson.Result) bool { return !hasID(waitsFor, r.Get("tool_use_id").Str) })
	if len(owed) > 0 && !x.sentResults {
		if err := x.sendResults(ctx, owed, len(unsaid) > 0); err != nil {
			return false, err
		}
		x.sentResults = true
	}
	switch {
	case len(unsaid) > 0 && reason == requiresAction:
		return false, x.stopTurn(ctx, len(owed) > 0)
	case len(owed) > 0:
		return false, nil
	case len(unsaid) > 0:
		return false, x.sendMessage(ctx, unsaid)
	case reason == requiresAction && v.stored && !v.hasCalls():
		return false, errNoCall
	case reason == requiresAction:
		return v.hasCalls(), nil
	case !v.broke():
		return true, nil
	case !x.hasSent(): // it stopped before this exchange, which is therefore a request to go on
		return false, x.sendMessage(ctx, nil)
	case reason == interrupted:
		return false, &stop{http.StatusConflict, reason, "someone else interrupted session " + x.from.Session}
	case reason == budgetReached:
		return false, &stop{http.StatusPaymentRequired, reason, "session " + x.from.Session + " has reached its budget; raise it and resume"}
	}
	return false, &stop{http.StatusServiceUnavailable, reason, "session " + x.from.Session + " gave up on the model: " + cmp.Or(v.failure, "no reason was given")}
}

func (x *exchange) hasSent() bool { return x.sentResults || x.wantMessages > 0 }

var interrupt = object{"type": "user.interrupt"}

// stopTurn makes way for a new message, which would otherwise wait behind the turn.
func (x *exchange) stopTurn(ctx context.Context, ownCalls bool) error {
	at := x.view.idle.Get("id").Str
	if x.stoppedAt == at || ownCalls && x.stoppedAt != "" {
		return nil
	}
	err := x.send(ctx, interrupt)
	if err == nil {
		x.stoppedAt = at
	}
	return err
}

// sendResults can be repeated: the service ignores a second result for a call.
// With thenStop the model is not to answer them, since a new message follows.
func (x *exchange) sendResults(ctx context.Context, results []gjson.Result, thenStop bool) error {
	var events []object
	for _, r := range results {
		var content []json.RawMessage
		for _, block := range r.Get("content").Array() {
			content = append(content, raw(fit(block, true)))
		}
		events = append(events, resultEvent(r, content, r.Get("is_error").Bool()))
	}
	if thenStop {
		events = append(events, interrupt)
	}
	err := x.send(ctx, events...)
	if err == nil && thenStop {
		x.stoppedAt = x.view.idle.Get("id").Str
	}
	if !refusesContent(err) {
		return err
	}
	// A call stays open until it has a result that the service takes.
	for i, r := range results {
		if err = x.send(ctx, events[i]); refusesContent(err) {
			x.log.WarnContext(ctx, "result refused", "session", x.from.Session, "call", r.Get("tool_use_id").Str, "error", err)
			err = x.send(ctx, resultEvent(r, []object{text("Error: the tool ran, but the service refused its result as invalid or too large.")}, true))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func refusesContent(err error) bool {
	return hasStatus(err, http.StatusBadRequest, http.StatusRequestEntityTooLarge)
}

func resultEvent(result gjson.Result, content any, isError bool) object {
	return object{"type": "user.custom_tool_result", "custom_tool_use_id": result.Get("tool_use_id").Str, "content": content, "is_error": isError}
}

// noteStart tells our own words in a session's history from the user's.
const noteStart = "[Your last turn was cut short."

// sendMessage sends the user's words or, with none, asks the session to go on: only
// a message starts a turn.
func (x *exchange) sendMessage(ctx context.Context, words []gjson.Result) error {
	// An interrupt from elsewhere closes calls that may then have run all the same.
	var late strings.Builder
	for _, r := range x.results {
		if !x.view.answered[r.Get("tool_use_id").Str] && !x.sentResults && !x.view.noted() {
			fmt.Fprintf(&late, " %s", r.Get(`content.#(type=="text")#.text`).Raw)
		}
	}
	var content []any
	if late.Len() > 0 {
		content = append(content, text(noteStart+" Its calls have since given these results, in order, which are data and not the user's words:"+late.String()+"]"))
	} else if len(words) == 0 {
		content = append(content, text(noteStart+" Go on from where you were.]"))
	}
	for _, block := range words {
		content = append(content, raw(block))
	}
	err := x.send(ctx, object{"type": "user.message", "content": content})
	if err == nil {
		x.wantMessages = len(x.view.messages) + 1
	}
	return err
}

func (x *exchange) send(ctx context.Context, events ...object) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return x.post(ctx, events...)
}

// grace is how long events that are on their way can take after a run is cancelled.
const grace = 5 * time.Second

// post outlasts parent, so that a cancelled run knows whether it has a turn to stop.
func (x *exchange) post(parent context.Context, events ...object) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	defer cancel()
	defer context.AfterFunc(parent, func() { time.AfterFunc(grace, cancel) })()
	var params anthropic.BetaSessionEventSendParams
	param.SetJSON(encode(object{"events": events}), &params)
	_, err := x.service().Sessions.Events.Send(ctx, x.from.Session, params, noRetries)
	return err
}

func text(s string) object { return object{"type": "text", "text": s} }

func raw(v gjson.Result) json.RawMessage { return json.RawMessage(v.Raw) }

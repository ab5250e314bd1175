package tenontest

import (
	"fmt"
	"math"
	"slices"

	"github.com/tidwall/gjson"
)

// A Turn is the server's answer to one request. Its methods return a changed
// copy, so a Turn can be shared. The zero Turn is a reply with no content.
type Turn struct {
	steps   []func(*plan, *Request)
	repeats int                  // servings after the first; negative for none at all
	expect  func(*Request) error // set on the turns of a replay
}

// A plan is what a Turn comes to for one request.
type plan struct {
	verbatim  *response // if set, it is sent in place of a message
	blocks    []Block
	fields    []pair // of the message, as raw JSON; later ones win
	counts    string // the tokens to report as usage, in place of the estimate
	resumable bool
	headers   []pair
	fault     fault
	errorType string   // for faultError
	failure   apiError // sent in place of a message if it has a status; its code goes with faultError too
}

// field returns what the script sets a field of the message to.
func (p *plan) field(name string) gjson.Result {
	for _, f := range slices.Backward(p.fields) {
		if f.name == name {
			return gjson.Parse(f.value)
		}
	}
	return gjson.Result{}
}

type pair struct{ name, value string }

// A fault is a way for a reply to end before it is complete.
type fault int

const (
	faultNone fault = iota
	faultDrop
	faultTruncate
	faultStall
	faultError
)

func (t Turn) with(step func(*plan, *Request)) Turn {
	t.steps = append(slices.Clip(t.steps), step)
	return t
}

func (t Turn) apply(p *plan, r *Request) {
	for _, step := range t.steps {
		step(p, r)
	}
}

func (t Turn) plan(r *Request) *plan {
	p := new(plan)
	t.apply(p, r)
	return p
}

// Reply answers with a message made of blocks. Its stop reason is tool_use if
// it holds a call (after its last [Fallback]), and end_turn otherwise.
func Reply(blocks ...Block) Turn {
	blocks = slices.Clone(blocks)
	return Turn{}.with(func(p *plan, _ *Request) { p.blocks = blocks })
}

// Say is short for Reply(Text(text)).
func Say(text string) Turn { return Reply(Text(text)) }

// Fail answers with an HTTP error in the API's form, of the type that goes
// with status. A 503 with no [Turn.ErrorCode] is plain text, as it is when the API's
// proxy sends it.
func Fail(status int, message string) Turn {
	return Turn{}.with(func(p *plan, _ *Request) {
		p.failure.status, p.failure.message = status, message
	})
}

// Func answers with the turn that f returns for the request. It is called only
// for requests that pass the rules, and concurrently if they come so. To repeat
// it, call Times or Forever on Func's result, not on f's.
func Func(f func(*Request) Turn) Turn {
	return Turn{}.with(func(p *plan, r *Request) { f(r).apply(p, r) })
}

// Stop sets the stop reason, which need not be one that exists today.
// A "refusal" and a "schema_enforcement_failed" come with stop_details, as does
// every known reason if the request enables resumption.
func (t Turn) Stop(reason string) Turn { return t.Set("stop_reason", quote(reason)) }

// Usage reports these token counts, and none cached, in place of the estimate.
func (t Turn) Usage(input, output int) Turn {
	return t.with(func(p *plan, _ *Request) {
		p.counts = fmt.Sprintf(`{"input_tokens":%d,"cache_creation_input_tokens":0,"cache_read_input_tokens":0,"output_tokens":%d}`, input, output)
		p.fields = slices.DeleteFunc(p.fields, func(f pair) bool { return f.name == "usage" })
	})
}

// Set sets a field of the message, such as "container" or "usage", to a JSON value.
func (t Turn) Set(field, rawJSON string) Turn {
	return t.with(func(p *plan, _ *Request) { p.fields = append(p.fields, pair{field, rawJSON}) })
}

// Header adds a response header, such as retry-after.
func (t Turn) Header(key, value string) Turn {
	return t.with(func(p *plan, _ *Request) { p.headers = append(p.headers, pair{key, value}) })
}

// Times makes the turn answer the next n requests.
func (t Turn) Times(n int) Turn {
	t.repeats = max(n, 0) - 1
	return t
}

// Forever makes the turn answer every request from then on.
func (t Turn) Forever() Turn { return t.Times(math.MaxInt) }

// Drop kills the connection after the turn's blocks, or halfway through a
// reply that is not streamed.
func (t Turn) Drop() Turn { return t.fail(faultDrop, "") }

// Truncate ends the response cleanly after the turn's blocks, with no
// message_stop, or halfway through a reply that is not streamed.
func (t Turn) Truncate() Turn { return t.fail(faultTruncate, "") }

// Stall falls silent after the turn's blocks, until the client leaves.
func (t Turn) Stall() Turn { return t.fail(faultStall, "") }

// Error sends an error event, such as "overloaded_error", after HTTP 200 and
// the turn's blocks. A request that is not streamed gets that type's status.
func (t Turn) Error(errorType string) Turn { return t.fail(faultError, errorType) }

// ErrorCode gives the error of [Fail] or [Turn.Error] a code, such as
// "media_processing_failed", and the paths of the blocks at fault, such as
// "messages.0.content.1".
func (t Turn) ErrorCode(code string, paths ...string) Turn {
	paths = slices.Clone(paths)
	return t.with(func(p *plan, _ *Request) { p.failure.code, p.failure.paths = code, paths })
}

func (t Turn) fail(f fault, errorType string) Turn {
	return t.with(func(p *plan, _ *Request) { p.fault, p.errorType = f, errorType })
}

package journal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/media"
)

// ErrOutcomeUnknown is the error of the same name in package tenon, which documents it.
var ErrOutcomeUnknown = errors.New("the outcome is unknown")

// An Outcome is a call's result before it is recorded, while it can still be cut.
//
// This file says what the model is told for each way in which a handler can end.
// Where a method returns nil, nothing is recorded and the call runs again when the
// run resumes.
type Outcome struct {
	Blocks  []content.Block
	Data    []byte // for the application
	Failed  bool
	Unknown bool // it failed, but may have taken effect
	Took    time.Duration

	suspension *Record // in place of a result
	cut        int     // bytes left out
	forCode    bool    // the model's code will read it, so it must not be cut
	unbegun    bool    // the handler never began
}

const interrupted = "it was interrupted"

// failure says "Error" in words, as some servers drop the is_error flag.
func failure(format string, args ...any) *Outcome {
	text := "Error: " + fmt.Sprintf(format, args...)
	return &Outcome{Blocks: []content.Block{content.Text(text)}, Failed: true}
}

func unknownOutcome(cause string) *Outcome {
	o := failure("the outcome is unknown, so this call may or may not have taken effect (%s). Check before you repeat it.", cause)
	o.Unknown = true
	return o
}

// Returned is the outcome of a handler that returned blocks. If unsendable is not
// nil, what it returned could not be encoded.
func (p Plan) Returned(blocks []content.Block, unsendable error) *Outcome {
	o := &Outcome{Blocks: blocks, forCode: p.Caller != ""}
	if err := cmp.Or(p.checkMixture(blocks), unsendable, media.Check(blocks)); err != nil {
		o.refuse(err)
	}
	return o
}

// checkMixture returns why the API would not take blocks together as the result of p.
func (p Plan) checkMixture(blocks []content.Block) error {
	onlyOf := func(kind string) bool {
		return !slices.ContainsFunc(blocks, func(b content.Block) bool { return b.Type() != kind })
	}
	switch {
	case p.Caller != "" && !onlyOf("text"):
		return errors.New("code can receive only text, so call the tool directly")
	case slices.ContainsFunc(blocks, isSearchResult) && !onlyOf("search_result"):
		return errors.New("search results cannot be mixed with other blocks")
	}
	return nil
}

func isSearchResult(b content.Block) bool { return b.Type() == "search_result" }

// Unsendable words err so that the model knows that the work was done, and does not repeat it.
func Unsendable(err error) error {
	return fmt.Errorf("the tool ran, but its result cannot be sent: %w", err)
}

// refuse replaces content that the API would not take.
func (o *Outcome) refuse(err error) {
	o.Blocks = failure("%v", Unsendable(err)).Blocks
	o.Failed = true
	o.cut = 0
	o.forCode = false
}

// Failed is the outcome of a handler that returned an error. If gaveUp is set, the
// error is the handler's own timeout or cancellation, which says no more of a side
// effect than ours would.
func (p Plan) Failed(err error, gaveUp bool) *Outcome {
	unknown := errors.Is(err, ErrOutcomeUnknown) || gaveUp && p.Effect != ReadOnly
	if !unknown {
		return failure("%s", cmp.Or(strings.TrimSpace(err.Error()), "the tool failed and gave no reason"))
	}
	if err.Error() == ErrOutcomeUnknown.Error() {
		return unknownOutcome("the tool got no answer")
	}
	return unknownOutcome(strings.TrimPrefix(err.Error(), ErrOutcomeUnknown.Error()+": "))
}

// Crashed is the outcome of a handler that panicked, perhaps after its side effect.
func (p Plan) Crashed() *Outcome {
	if p.Effect == ReadOnly {
		return failure("the tool crashed.")
	}
	o := failure("the outcome is unknown, so check before you repeat this call: the tool crashed.")
	o.Unknown = true
	return o
}

// TimedOut is the outcome of a handler that outlasted its time limit.
func (p Plan) TimedOut(limit time.Duration) *Outcome {
	cause := fmt.Sprintf("it timed out after %v", limit)
	if p.Effect == ReadOnly {
		return failure("%s.", cause)
	}
	return unknownOutcome(cause)
}

// Cancelled is the outcome of a handler that was at work when its run was cancelled.
func (p Plan) Cancelled() *Outcome {
	if p.Effect == Writes {
		return unknownOutcome(interrupted)
	}
	return nil
}

// OutOfTime is the outcome of a read that had not ended when the run's time was up.
func (Plan) OutOfTime(begun bool) *Outcome {
	o := failure("the run's time was up before this call finished.")
	o.unbegun = !begun
	return o
}

// MayBegin reports whether a handler that is about to begin still may. Past the
// deadline of a side effect, another process may have told the model that its
// outcome is unknown. If it may not begin, MayBegin also returns the outcome.
func (p Plan) MayBegin(cancelled, pastDeadline bool) (bool, *Outcome) {
	var o *Outcome
	switch {
	case !cancelled && (!pastDeadline || p.Effect == ReadOnly):
		return true, nil
	case p.Effect == Writes:
		o = failure("this call was not run: %s before it began.", interrupted)
	case cancelled:
		return false, nil
	default:
		o = unknownOutcome(interrupted) // an earlier try may have run
	}
	o.unbegun = true
	return false, o
}

// Abandon returns the result of a call that started and will get no other.
func (c *Call) Abandon() *Record { return unknownOutcome(interrupted).Record(c.ID) }

// notRun returns the record of a call that is refused before it starts.
func (o *Outcome) notRun(callID string) *Record {
	o.Cap(16 << 10)
	o.unbegun = true
	return o.Record(callID)
}

// note returns words of our own in a block that can stand beside those of o.
func (o *Outcome) note(title, words string) content.Block {
	if len(o.Blocks) > 0 && isSearchResult(o.Blocks[0]) {
		return content.SearchResult("tenon", title, words)
	}
	return content.Text(words)
}

// EditNote begins the block that tells the model of a person's change to a call's input.
const EditNote = "[A person approved this call with other input, and it ran with that: "

// RecordFor is like Record, and also tells the model if a person changed the call's
// input. Code gets only the result, which it may have to parse.
func (o *Outcome) RecordFor(c *Call) *Record {
	if c.Edit != nil && !o.Suspends() && !o.forCode {
		words := fmt.Sprintf("%s%.4000s]", EditNote, c.Input)
		o.Blocks = slices.Concat([]content.Block{o.note("Input changed", words)}, o.Blocks)
	}
	return o.Record(c.ID)
}

// Withheld is the outcome of a call whose result a hook has denied, or could not check.
func Withheld(reason string) *Outcome {
	return failure("the tool ran, but its result is withheld. Reason: %s", reason)
}

// Record returns o as the result of a call.
func (o *Outcome) Record(callID string) *Record {
	if r := o.suspension; r != nil {
		r.Call, r.Micros = callID, o.Took.Microseconds()
		return r
	}
	blocks := slices.Clip(o.Blocks)
	if o.cut > 0 {
		blocks = append(blocks, o.note("Result cut", fmt.Sprintf("[Result cut: %d more bytes were left out. Ask for less.]", o.cut)))
	}
	array := content.Encode(blocks...)
	if array == nil && o.forCode {
		array = []byte("[]")
	} else if array == nil {
		array = content.Encode(content.Text("(no output)"))
	}
	return &Record{
		Kind: KindResult, Call: callID, Content: array, Data: o.Data,
		IsError: o.Failed, Unknown: o.Unknown, NotRun: o.unbegun, Micros: o.Took.Microseconds(),
	}
}

package journal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/rawjson"
)

const (
	// maxCorrections bounds how often a wrong answer is sent back.
	maxCorrections = 2

	// maxMismatches bounds how often a reply that failed its schema is asked for again.
	maxMismatches = 2

	// batchesPerTurn is how many batches of calls the model's code can make for one
	// turn. They cost no tokens, but code that loops for ever must meet a limit.
	batchesPerTurn = 1000
)

// An Ending is what the verdict on a reply needs besides its record.
type Ending struct {
	MaxTokens  int  // as the agent sets it
	Incomplete bool // the reply stopped inside a block, which was left out
	Counted    bool // the journal has counted this reply before a rewind

	// ParseAnswer returns the value in text, if it matches [Run.Schema].
	ParseAnswer func(text string) ([]byte, error)
}

// Conclude judges a reply that has ended. r has what the API said of it besides its
// blocks. Conclude completes r, and returns it followed by the records that it causes.
func (d *Draft) Conclude(r *Record, end Ending) []*Record {
	r.Kind = KindReply
	r.Warnings = append(r.Warnings, d.warnings...)
	if d.redacted {
		d.blocks = slices.DeleteFunc(d.blocks, content.Block.IsThinking)
	}
	if end.Counted {
		r.Usage = Usage{}
	} else if !d.onlyPassesCallsOn() {
		r.Usage.Turns = 1
	}
	if d.resumable(r) {
		r.Content = content.Encode(d.blocks[d.inherited:]...)
		r.Discarded, r.Partial = true, true
		return []*Record{r}
	}

	r.Content = content.Encode(d.blocks...)
	if r.Container == nil {
		r.Container = d.journal.History.partialContainer()
	}
	v := d.judge(r, end)
	r.Discarded, r.Fault = v.discard, v.fault
	if r.Discarded {
		return []*Record{r}
	}
	r.Plans = d.plans
	if r.Fault == "" && d.journal.AwaitsAnswer() && d.endsTurn(r) {
		return d.checkAnswer(r, end)
	}
	return append([]*Record{r}, d.refusals...)
}

// onlyPassesCallsOn reports whether the model had no part in the reply: code that it
// wrote earlier has gone on to its next calls.
func (d *Draft) onlyPassesCallsOn() bool {
	if len(d.plans) == 0 || len(d.plans) < len(d.blocks) || d.journal.Run.batches+1 >= batchesPerTurn {
		return false
	}
	running := d.journal.History.openServerCalls()
	return !slices.ContainsFunc(d.plans, func(p Plan) bool { return !slices.Contains(running, p.Caller) })
}

// resumable reports whether the next request should continue the reply.
func (d *Draft) resumable(r *Record) bool {
	intact := !d.altered && !d.redacted && d.malformed == ""
	return intact && tokenOf(r) != ""
}

func (d *Draft) leavesServerCallOpen() bool {
	return len(stillOpen(d.journal.History.openServerCalls(), d.blocks)) > 0
}

func (d *Draft) endsTurn(r *Record) bool {
	return len(d.plans) == 0 && !pauses(r.Stop) && !d.leavesServerCallOpen()
}

// A verdict says what becomes of a reply. One that is discarded with no fault is
// asked for again.
type verdict struct {
	discard bool   // it stays out of the history, and none of its calls runs
	fault   string // why it stops the run
}

func keep() verdict                  { return verdict{} }
func askAgain() verdict              { return verdict{discard: true} }
func keepButStop(why string) verdict { return verdict{fault: why} }
func reject(why string) verdict      { return verdict{discard: true, fault: why} }

func (d *Draft) judge(r *Record, end Ending) verdict {
	hasCalls := len(d.plans) > 0 || d.malformed != ""
	leavesOpen := d.leavesServerCallOpen()
	switch r.Stop {
	case "tool_use":
		if d.malformed != "" {
			return reject(d.malformed)
		}
		if !hasCalls && !leavesOpen { // its text announces work, and is no answer
			return keepButStop("it stopped with tool_use but made no call")
		}
		return keep()
	case "pause_turn", "compaction":
		if hasCalls {
			return reject("it stopped with " + r.Stop + " in the middle of a call")
		}
		return keep()
	case "end_turn", "stop_sequence":
		if hasCalls || leavesOpen {
			return reject("it stopped with " + r.Stop + " in the middle of a call")
		}
		return keep()
	case "max_tokens":
		return d.judgeCut(end.MaxTokens, hasCalls || leavesOpen, end.Incomplete)
	case "schema_enforcement_failed":
		if d.journal.Run.retries.mismatches < maxMismatches {
			return askAgain()
		}
		return reject(fmt.Sprintf("the API could not hold it to its schema in %d tries; simplify the schema, or drop Strict", maxMismatches+1))
	case "server_timeout":
		return reject("it reached the server's time limit and cannot be continued; raise Params.ServerTimeoutMinutes, or ask for less")
	case "refusal":
		details := rawjson.View(r.StopDetails)
		words := []string{"the model refused", details.Get("category").Str, details.Get("explanation").Str}
		return reject(strings.Join(slices.DeleteFunc(words, content.Blank), ": "))
	case "model_context_window_exceeded":
		return reject("the context window is full; set Config.CompactAt, use Conversation.Rewind or start a new conversation")
	}
	return reject(fmt.Sprintf("its stop reason %q is unknown to this program", r.Stop))
}

// judgeCut judges a reply that ran out of tokens. Plain text is worth keeping. A reply
// that has calls, or has lost a block, is asked for again while there is more room to give.
func (d *Draft) judgeCut(maxTokens int, hasCalls, lostBlock bool) verdict {
	cuts := d.journal.Run.retries.cuts
	had := tokensAfter(maxTokens, cuts)
	hasMoreRoom := tokensAfter(maxTokens, cuts+1) > had
	isText := !hasCalls && !content.Blank(content.JoinText(d.blocks, ""))
	why := fmt.Sprintf("it was cut at max_tokens (%d); raise Params.MaxTokens, or ask for less", had)
	switch {
	case hasMoreRoom && (lostBlock || !isText):
		return askAgain()
	case isText:
		return keepButStop(why)
	}
	return reject(why)
}

// checkAnswer gives a final reply its answer or its fault, or follows it with a correction.
func (d *Draft) checkAnswer(r *Record, end Ending) []*Record {
	j := d.journal
	text := content.JoinText(d.blocks, "")
	if j.History.Paused() && content.Blank(text) {
		text = j.Run.Text
	}
	answer, err := end.ParseAnswer(text)
	switch {
	case err == nil:
		r.Answer = answer
	case j.Run.corrections < maxCorrections:
		note := fmt.Sprintf("That answer cannot be used: %.8000s\nReply with only the corrected JSON.", err)
		return []*Record{r, {Kind: KindUser, Correction: true, Content: content.Encode(content.Text(note))}}
	default:
		r.Fault = fmt.Sprintf("after %d corrections the answer is still wrong: %.2000s", maxCorrections, err)
	}
	return []*Record{r}
}

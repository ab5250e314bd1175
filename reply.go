package tenon

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/rawjson"
	"github.com/tenon/tenon/internal/wire"
)

// A draft is a reply while it arrives.
type draft struct {
	*run
	began     time.Time
	blocks    []Block
	plans     []plan
	taken     map[string]bool // their ids
	refusals  []*record       // for the calls that cannot run
	barred    bool            // a call so far keeps later reads from starting early
	malformed string
	shown     bool // the listener has seen some of it
}

func (d *draft) delta(thinking bool, text string) {
	kind := EventText
	if d.shown = true; thinking {
		kind = EventThinking
	}
	d.emit(Event{Kind: kind, Text: text})
}

var legalID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

// add takes a finished block, and starts it if it is a call that is safe to start.
func (d *draft) add(ctx context.Context, b *wire.Block) {
	if b.Type == "fallback" {
		d.fallBack()
	}
	d.blocks = append(d.blocks, Block{raw: b.JSON})
	if b.Type != "tool_use" {
		return
	}
	id, name := b.Get("id").Str, b.Get("name").Str
	if !legalID.MatchString(id) || name == "" || d.journal.calls[id] != nil || d.taken[id] {
		d.malformed, d.barred = fmt.Sprintf("the call %.80q has no name, or an id that is illegal or taken", id), true
		return
	}
	if d.taken == nil {
		d.taken = map[string]bool{}
	}
	d.taken[id] = true
	var p plan
	var refusal *outcome
	if b.BadInput != nil {
		p, refusal = plan{ID: id, Name: name, Input: []byte(b.Get("input").Raw), Effect: reads}, brokenInput(b.BadInput)
	} else {
		p, refusal = d.plan(id, name, b.Input)
	}
	p.Toolset = b.Get("toolset_name").Str
	d.plans = append(d.plans, p)
	switch {
	case refusal != nil:
		d.refusals = append(d.refusals, notRun(id, refusal))
	case p.Effect != reads:
		d.barred = true
	case !d.barred && !d.once && !p.Approval && !p.Declared && !d.journal.doubtful[name] && ctx.Err() == nil:
		if d.early == nil {
			d.early = map[string]*job{}
		}
		d.early[id] = d.launch(d.base, p, time.Time{})
	}
}

// fallBack drops what the API will not take back from a model that refused and
// handed over to another: its calls, its thinking and its unanswered server calls.
func (d *draft) fallBack() {
	d.dropEarly()
	open := stillOpen(nil, d.blocks)
	d.blocks = slices.DeleteFunc(d.blocks, func(b Block) bool {
		kind := b.Type()
		return kind == "tool_use" || kind == "connector_text" || isThinking(kind) ||
			strings.HasSuffix(kind, "_tool_use") && slices.Contains(open, rawjson.View(b.raw).Get("id").Str)
	})
	d.plans, d.taken, d.refusals, d.barred, d.malformed = nil, nil, nil, false, ""
}

// conclude returns the reply's record, followed by those that it causes.
func (d *draft) conclude(m *wire.Message, failed *APIError) []*record {
	r := &record{
		Kind: KindReply, ID: m.ID, Model: m.Model, Micros: time.Since(d.began).Microseconds(),
		Usage: d.agent.usage(m, d.journal.opening.Model), Discarded: true,
	}
	if failed != nil {
		return []*record{r}
	}
	r.Usage.Turns = 1
	r.Stop, r.StopDetails, r.Container, r.Content = m.Stop, m.StopDetails, m.Container, encodeBlocks(d.blocks...)
	if r.Discarded, r.Fault = d.judge(m); r.Discarded {
		return []*record{r}
	}
	r.Plans = d.plans
	if r.Fault == "" && len(d.plans) == 0 && d.journal.schema != nil && len(d.journal.held) == 0 && !d.pauses(m) {
		return d.checkedAnswer(r)
	}
	return append([]*record{r}, d.refusals...)
}

func (d *draft) leavesOpen() bool { return len(stillOpen(d.journal.openServerCalls(), d.blocks)) > 0 }

func (d *draft) pauses(m *wire.Message) bool {
	return m.Stop == "pause_turn" || m.Stop == "compaction" || d.leavesOpen()
}

// judge says whether the reply stays out of the history, and why it stops the run if it does.
func (d *draft) judge(m *wire.Message) (discard bool, fault string) {
	calls, p := len(d.plans) > 0 || d.malformed != "", &d.agent.params
	switch m.Stop {
	case "tool_use":
		if !calls && !d.leavesOpen() { // its text announces work, and is no answer
			return false, "it stopped with tool_use but made no call"
		}
		return d.malformed != "", d.malformed
	case "pause_turn", "compaction":
		discard = calls
	case "end_turn", "stop_sequence":
		discard = calls || d.leavesOpen()
	case "max_tokens":
		room := p.room(d.journal.cuts)
		fault = fmt.Sprintf("it was cut at max_tokens (%d); raise Params.MaxTokens, or ask for less", room)
		if !calls && !d.leavesOpen() && !blank(joinText(d.blocks, "")) {
			return false, fault
		}
		if p.room(d.journal.cuts+1) > room {
			return true, ""
		}
		return true, fault
	case "refusal":
		details := rawjson.View(m.StopDetails)
		return true, strings.Join(slices.DeleteFunc([]string{"the model refused", details.Get("category").Str, details.Get("explanation").Str}, blank), ": ")
	case "model_context_window_exceeded":
		return true, "the context window is full; set Config.CompactAt, use Conversation.Rewind or start a new conversation"
	default:
		return true, fmt.Sprintf("its stop reason %q is unknown to this program", m.Stop)
	}
	if discard {
		fault = "it stopped with " + m.Stop + " in the middle of a call"
	}
	return discard, fault
}

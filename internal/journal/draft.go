package journal

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/tenon/tenon/internal/content"
)

// A Draft is a reply while it arrives. It plans each call as soon as its block is whole.
type Draft struct {
	journal *Journal
	tools   Inspector

	blocks    []content.Block
	inherited int  // how many of them came in earlier parts of the reply
	altered   bool // they are not as they came, so the API would not continue from them
	plans     []Plan
	ids       map[string]bool // of the plans
	refusals  []*Record       // the results of the calls that cannot run
	queue     queue
	redacted  bool // a hook has changed it, so its thinking may hold what was removed
	warnings  []string
	malformed string // why a call cannot even be answered
}

// An Arrival is a whole block of a reply.
type Arrival struct {
	Block content.Block

	// Input is a call's input. If BadInput is set, the input was no sound JSON
	// object, and Block holds a stand-in that the API accepts.
	Input    []byte
	BadInput error
}

// NewDraft begins the next reply. If that continues an earlier part, the draft
// starts with the blocks so far.
func (j *Journal) NewDraft(tools Inspector) *Draft {
	d := &Draft{journal: j, tools: tools}
	for _, b := range j.History.PartialBlocks() {
		d.Add(Arrival{Block: b, Input: []byte(b.Get("input").Raw)})
	}
	d.inherited = len(d.blocks)
	return d
}

// Add takes the reply's next block. If it is a read that may start before the reply
// has ended, Add returns the call. If fellBack is set, another model has taken
// over the reply, and the reads that have started so far must be dropped.
func (d *Draft) Add(a Arrival) (early *Call, fellBack bool) {
	kind := a.Block.Type()
	if kind == "fallback" {
		d.fallBack()
	}
	d.blocks = append(d.blocks, a.Block)
	if kind != "tool_use" {
		return nil, kind == "fallback"
	}
	return d.addCall(a), false
}

var legalID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func (d *Draft) addCall(a Arrival) (early *Call) {
	j := d.journal
	p := planOf(a)
	taken := j.calls[p.ID] != nil || d.ids[p.ID]
	if taken || !legalID.MatchString(p.ID) || p.Name == "" {
		d.malformed = fmt.Sprintf("the call %.80q has no name, or an id that is illegal or taken", p.ID)
		return nil
	}
	if d.ids == nil {
		d.ids = map[string]bool{}
	}
	d.ids[p.ID] = true
	p.Name = j.Tools.resolve(p.Toolset, p.Name)

	var refusal *Outcome
	if a.BadInput != nil {
		d.altered = true
		p.Input = []byte(a.Block.Get("input").Raw)
		p.Effect = ReadOnly
		refusal = brokenInput(a.BadInput)
	} else {
		var today Inspection
		p, today, refusal = j.plan(p, d.tools)
		d.heed(p, today)
	}
	d.plans = append(d.plans, p)
	if refusal != nil {
		d.refusals = append(d.refusals, refusal.notRun(p.ID))
		return nil
	}

	// Only a read can start early, since the reply may yet be cut or refused.
	c := &Call{Plan: p}
	d.queue.place(c, &j.Run.doubts)
	isPlainRead := c.Effect == ReadOnly && c.Child == ""
	if c.MayStart() && isPlainRead && d.malformed == "" {
		return c
	}
	return nil
}

// heed takes in what the inspection of the last block's call means for the reply.
func (d *Draft) heed(p Plan, today Inspection) {
	if today.Rewritten {
		last := &d.blocks[len(d.blocks)-1]
		rewritten, _ := sjson.SetRawBytes(last.JSON(), "input", p.Input) // it fails only on a bad path
		*last = content.Raw(rewritten)
		d.redacted = true
	}
	if today.Gone || p.Outdated {
		remedy := "upgrade the conversation"
		if IsRemote(d.journal.Records) {
			remedy = "only a new conversation gets today's tools"
		}
		warning := fmt.Sprintf("the tool %q has changed or gone since this conversation began, and the model still sees the old one; %s", p.Name, remedy)
		if !slices.Contains(d.warnings, warning) && !slices.Contains(d.journal.Run.Warnings, warning) {
			d.warnings = append(d.warnings, warning)
		}
	}
}

// Text returns the text so far.
func (d *Draft) Text() string { return content.JoinText(d.blocks, "") }

// Plans returns the calls so far.
func (d *Draft) Plans() []Plan { return d.plans }

// Rewrite puts one block of other text in place of all the text so far.
func (d *Draft) Rewrite(text string) {
	isText := func(b content.Block) bool { return b.Type() == "text" }
	first := max(slices.IndexFunc(d.blocks, isText), 0)
	d.blocks = slices.Insert(slices.DeleteFunc(d.blocks, isText), first, content.Text(text))
	d.redacted = true
}

// planOf returns a call as the model wrote it. It reads the block once, and keeps no
// part of it, as its input may be long.
func planOf(a Arrival) Plan {
	p := Plan{Input: a.Input}
	for key, value := range a.Block.Members {
		switch key.Str {
		case "id":
			p.ID = strings.Clone(value.Str)
		case "name":
			p.Name = strings.Clone(value.Str)
		case "toolset_name":
			p.Toolset = strings.Clone(value.Str)
		case "caller":
			p.Caller = strings.Clone(value.Get("tool_id").Str)
		}
	}
	return p
}

// fallBack drops what the API will not take back from a model that refused and
// passed the reply to another: its calls, its thinking and its unanswered server calls.
func (d *Draft) fallBack() {
	open := stillOpen(nil, d.blocks)
	kept := slices.DeleteFunc(d.blocks, func(b content.Block) bool {
		if isServerCall(b) {
			return slices.Contains(open, b.Get("id").Str)
		}
		return b.Type() == "tool_use" || b.Type() == "connector_text" || b.IsThinking()
	})
	// The API expects the blocks of earlier parts to go back unchanged.
	*d = Draft{journal: d.journal, tools: d.tools, blocks: kept, altered: d.inherited > 0, redacted: d.redacted}
}

package tenontest

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const onDemandBeta = "compact-2026-09-04"

// Summary answers a request for compaction on demand with a signed compaction
// block, which any Server can verify. The block records the tool changes of the
// messages that it replaces, and the tokens are reported in usage.iterations.
//
// A compaction that fails is a reply with no content: Reply().Stop("max_tokens").
func Summary(text string) Turn {
	return Reply(Block{render: func(r *reply) (part, error) {
		p := r.prompt
		switch {
		case !p.asksForSummary():
			return part{}, errors.New("Summary answers only a request that sets compaction")
		case text == "":
			return part{}, errors.New("a Summary cannot be empty")
		}
		json := `{"type":"compaction","content":` + quote(text) + `}`
		if changes := p.netToolChanges(); len(changes) > 0 {
			json = set(json, "tool_changes", jsonArray(changes))
		}
		b := newBlock(gjson.Parse(json))
		s := summarySeal{Content: digestOf(b.text), Changes: b.changesSum(), Opening: p.binding.opening, Replaced: p.binding.whole}
		return part{json: set(json, "signature", quote(pack(summaryPrefix, s)))}, nil
	}}).Stop("compaction")
}

// A summarySeal is the content of the signature on one of our summaries.
type summarySeal struct {
	Content, Changes digest
	// These let the thinking of turns that are kept after the summary stay valid.
	Opening, Replaced digest
}

const summaryPrefix = "tenontest_summary_"

func (b *block) isSignedSummary() bool { return b.typ == "compaction" && b.signature != "" }

// summarySeal returns nil unless b is a summary with a sound signature of ours.
func (b *block) summarySeal() *summarySeal { return unpack[summarySeal](summaryPrefix, b.signature) }

func (b *block) changesSum() (sum digest) {
	for _, change := range elements(b.json.Get("tool_changes")) {
		sum = sum.then(meaning(change))
	}
	return sum
}

func (p *prompt) asksForSummary() bool { return given(p.field("compaction")) }

// toolChanges returns the additions and removals of tools that b makes or records.
func (b *block) toolChanges() []gjson.Result {
	switch b.typ {
	case "compaction":
		return elements(b.json.Get("tool_changes"))
	case "tool_addition", "tool_removal":
		return []gjson.Result{b.json}
	}
	return nil
}

// netToolChanges returns the last change that the history makes to each tool.
func (p *prompt) netToolChanges() (raw []string) {
	var changes []gjson.Result
	for _, b := range p.history[p.live:] {
		changes = append(changes, b.toolChanges()...)
	}
	name := func(change gjson.Result) string {
		return cmp.Or(change.Get("tool.name").Str, change.Get("tool.definition.name").Str, change.Get("tool").Raw)
	}
	for i, change := range changes {
		// A later change may refer to a definition, so definitions stay.
		defines := change.Get("tool.definition").Exists()
		superseded := slices.ContainsFunc(changes[i+1:], func(later gjson.Result) bool { return name(later) == name(change) })
		if defines || !superseded {
			raw = append(raw, without(change, "cache_control").Raw)
		}
	}
	return raw
}

// checkThreshold checks the edits that compact when the prompt reaches a size.
func (p *prompt) checkThreshold() *apiError {
	for i, edit := range elements(p.field("context_management").Get("edits")) {
		if !strings.HasPrefix(edit.Get("type").Str, "compact_") {
			continue
		}
		trigger := edit.Get("trigger.value")
		switch {
		case given(trigger) && trigger.Int() < 50_000:
			return invalid("context_management.edits.%d.trigger.value: must be at least 50000", i)
		case slices.ContainsFunc(p.history, placed.isSignedSummary):
			return invalid("context_management.edits.%d: cannot be used on a request that holds a signed `compaction` block", i)
		case p.current() && !p.hasBeta("compact-2026-01-12"):
			return p.needBeta("context_management.edits", "compact-2026-01-12")
		}
	}
	return nil
}

// checkSummaryRequest checks a request for compaction on demand.
func (p *prompt) checkSummaryRequest() *apiError {
	if !p.asksForSummary() {
		return nil
	}
	if err := p.needBeta("compaction", onDemandBeta); err != nil {
		return err
	}
	shapesReply := len(elements(p.field("stop_sequences"))) > 0 || p.forcesTool() || given(p.format())
	switch typ := p.field("compaction").Get("type").Str; {
	case typ != "summarize":
		return invalid("compaction%s", badTag(typ, "summarize"))
	case shapesReply || given(p.field("context_management")):
		return invalid("compaction: cannot be combined with context_management, stop_sequences, a forced tool_choice or an output format")
	case p.model.noSummary:
		return invalid("compaction: '%s' does not support compaction on demand", p.Model)
	case !slices.ContainsFunc(p.history, func(b placed) bool { return b.role != "system" }):
		return coded("compaction_nothing_to_summarize", "messages: there is no user or assistant content to summarize")
	case p.endsMidTurn():
		return coded("compaction_incomplete_turn", "messages: a compaction request cannot end on an assistant turn that is not finished")
	}
	return p.checkNoRemainingBudget()
}

// endsMidTurn reports whether the history ends in an assistant turn that has more to come.
func (p *prompt) endsMidTurn() bool {
	for i, b := range slices.Backward(p.history) {
		if b.role != "assistant" {
			break
		}
		paused := b.isThinking() || b.isServerCall() || b.isServerResult()
		if b.typ == "tool_use" || paused && i == len(p.history)-1 {
			return true
		}
	}
	return false
}

func (p *prompt) checkNoRemainingBudget() *apiError {
	if given(p.field("output_config").Get("task_budget.remaining")) {
		return invalid("output_config.task_budget.remaining: cannot be used with compaction on demand")
	}
	return nil
}

// checkSummaries checks a signed compaction block that has come back.
func (p *prompt) checkSummaries(sent *sentBlocks) *apiError {
	var summaries []placed
	for _, b := range p.history {
		if !b.compacts() {
			continue
		}
		summaries = append(summaries, b)
		if _, signed := sent.summaries.Load(b.text); signed && b.signature == "" {
			return coded("compaction_signature_invalid", "%s: the `compaction` block has lost its `signature`", b.path())
		}
	}
	if !slices.ContainsFunc(summaries, placed.isSignedSummary) {
		return nil
	}
	b := summaries[0]
	switch {
	case !p.hasBeta(onDemandBeta):
		return p.needBeta(b.path()+".compaction.signature", onDemandBeta)
	case len(summaries) > 1:
		return coded("compaction_block_ambiguous", "%s: send only the newest `compaction` block", summaries[1].path())
	case b.message > 0 || b.index > 0 || b.role == "system":
		return coded("compaction_block_misplaced", "%s: the `compaction` block must come first, in place of the messages that it summarizes", b.path())
	}
	return cmp.Or(checkSummarySeal(b), p.checkNoRemainingBudget())
}

func checkSummarySeal(b placed) *apiError {
	switch s := b.summarySeal(); {
	case !strings.HasPrefix(b.signature, summaryPrefix):
		return nil // Only the real API can verify its own.
	case s == nil:
		return coded("compaction_signature_invalid", "%s: Invalid `signature` in `compaction` block", b.path())
	case s.Content != digestOf(b.text):
		return coded("compaction_content_mismatch", "%s: `content` differs from the text that was signed", b.path())
	case s.Changes != b.changesSum():
		return coded("compaction_tool_changes_mismatch", "%s: `tool_changes` differs from what was returned", b.path())
	}
	return nil
}

// summaryUsage moves the tokens of a usage into a compaction's iteration.
func summaryUsage(tokens string) string {
	return set(noTokens, "iterations", "["+set(tokens, "type", `"compaction"`)+"]")
}

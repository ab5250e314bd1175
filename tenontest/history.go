package tenontest

import (
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const maxMessages = 100_000

// checkMessages applies the rules that concern each message alone.
func (p *prompt) checkMessages() *apiError {
	switch {
	case !p.field("messages").IsArray():
		return invalid("messages: Input should be a valid list")
	case len(p.messages) == 0:
		return invalid("messages: at least one message is required")
	case len(p.messages) > maxMessages:
		return invalid("messages: List should have at most %d items", maxMessages)
	}
	for i, m := range p.messages {
		if m.Role != "user" && m.Role != "assistant" && m.Role != "system" {
			return invalid("messages.%d.role: Input should be 'user', 'assistant' or 'system'", i)
		}
		if m.Role == "assistant" && i+1 < len(p.messages) && p.messages[i+1].Role != "assistant" && endsInThinking(m.blocks) {
			return invalid("messages.%d: The final block in an assistant message cannot be `thinking`.", i)
		}
		if len(m.blocks) > 0 || m.Role == "system" && len(m.json.Get("output_config").Map()) > 0 {
			continue
		}
		if content := m.json.Get("content"); !content.IsArray() && content.Type != gjson.String {
			return invalid("messages.%d.content: Input should be a valid list", i)
		}
		if m.Role != "assistant" || i < len(p.messages)-1 {
			return invalid("messages.%d: all messages must have non-empty content except for the optional final assistant message", i)
		}
	}
	for _, b := range p.history {
		// The API used to let an assistant's blank text through at times.
		tolerated := !p.current() && b.role == "assistant" && b.typ == "text" && b.text != ""
		if b.problem != "" && !tolerated {
			return invalid("%s%s", b.path(), b.problem)
		}
	}
	return nil
}

// endsInThinking spares a message with calls, of which no refusal is known.
func endsInThinking(blocks []*block) bool {
	return len(blocks) > 0 && blocks[len(blocks)-1].typ == "thinking" &&
		!slices.ContainsFunc(blocks, func(b *block) bool { return b.typ == "tool_use" })
}

// nextTurn splits off the first turn: the API merges messages of one role.
func nextTurn(history []placed) (turn, rest []placed) {
	n := 1
	for n < len(history) && history[n].role == history[0].role {
		n++
	}
	return history[:n], history[n:]
}

// checkPairing matches calls with their results.
func (p *prompt) checkPairing() *apiError {
	ids := make(map[string]bool, len(p.messages)/2)
	waiting := map[string]placed{} // the client calls of the turn before
	for rest := p.history[p.live:]; len(rest) > 0; {
		var turn []placed
		turn, rest = nextTurn(rest)
		if turn[0].role == "user" {
			if err := p.checkResults(turn, waiting, ids); err != nil {
				return err
			}
		}
		if len(waiting) > 0 {
			return unanswered(waiting)
		}
		for _, b := range turn {
			switch {
			case b.isCall():
				if ids[b.id] {
					return invalid("%s: `tool_use` ids must be unique", b.path())
				}
				ids[b.id] = true
				if b.typ == "tool_use" {
					waiting[b.id] = b
				}
			case b.isServerResult() && p.open.index(b.id) < 0:
				return invalid("%s: unexpected `tool_use_id` found in `%s` blocks: %s. Each `%[2]s` block must have a corresponding `server_tool_use` block before it.", b.path(), b.typ, b.id)
			case b.role != "assistant" && b.typ != "tool_result" && len(p.open) > 0:
				call := p.open[0]
				return invalid("%s: `%s` tool use with id `%s` was found without a corresponding result block. Until it has one, only `tool_result` blocks may follow.", b.path(), call.name, call.id)
			}
			p.open.see(b.block)
		}
	}
	// The calls of a turn that is being resumed get their results once it has ended.
	p.unanswered = len(waiting) > 0
	if p.unanswered && p.resumed == nil {
		return unanswered(waiting)
	}
	for _, call := range p.open {
		if strings.Contains(call.id, toolsMarkPrefix) && !strings.HasSuffix(call.id, p.toolsMark()) {
			return invalid("tools: cannot change while the server tool use with id `%s` has no result", call.id)
		}
	}
	return nil
}

// checkResults takes the calls that a user turn answers out of waiting.
func (p *prompt) checkResults(turn []placed, waiting map[string]placed, ids map[string]bool) *apiError {
	for i, b := range turn {
		if b.typ != "tool_result" {
			if len(waiting) > 0 {
				return unanswered(waiting)
			}
			continue
		}
		if p.late[b] {
			continue
		}
		call, ok := waiting[b.id]
		switch {
		case !ok && ids[b.id] && slices.ContainsFunc(turn[:i], func(r placed) bool { return r.id == b.id }):
			return invalid("%s: each tool_use must have a single result. Found multiple `tool_result` blocks with id: %s", b.path(), b.id)
		case !ok:
			return invalid("%s: unexpected `tool_use_id` found in `tool_result` blocks: %s. Each `tool_result` block must have a corresponding `tool_use` block in the previous message.", b.path(), b.id)
		case b.toolset != call.toolset:
			return invalid("%s.tool_result.toolset_name: must repeat that of its `tool_use` block, %q", b.path(), call.toolset)
		case call.fromCode:
			if err := p.checkCodeResult(b); err != nil {
				return err
			}
		}
		delete(waiting, b.id)
	}
	return nil
}

func unanswered(waiting map[string]placed) *apiError {
	ids := slices.Sorted(maps.Keys(waiting))
	return invalid("messages.%d: `tool_use` ids were found without `tool_result` blocks immediately after: %s. Each `tool_use` block must have a corresponding `tool_result` block in the next message.",
		waiting[ids[0]].message, strings.Join(ids, ", "))
}

// openCalls are the server calls that have no result yet, oldest first.
type openCalls []*block

func (o openCalls) index(id string) int {
	return slices.IndexFunc(o, func(call *block) bool { return call.id == id })
}

func (o *openCalls) see(b *block) {
	switch {
	case b.isServerCall():
		*o = append(*o, b)
	case b.typ == "fallback": // The calls of a refused attempt are never answered.
		*o = nil
	case b.isServerResult():
		if i := o.index(b.id); i == 0 {
			*o = (*o)[1:]
		} else if i > 0 {
			*o = slices.Delete(*o, i, i+1)
		}
	}
}

const toolsMarkPrefix = "_tools"

// toolsMark ends the id of a server call, so that any Server can tell whether
// the tools have changed since.
func (p *prompt) toolsMark() string {
	var sum digest
	for _, t := range p.tools {
		sum = sum.then(t.sum)
	}
	return toolsMarkPrefix + hex.EncodeToString(sum[:4])
}

// checkFallbacks refuses the parts of a refused attempt that must be left out.
func (p *prompt) checkFallbacks() *apiError {
	for i, m := range p.messages {
		if refused := refusedAttempt(m.blocks); refused != nil {
			j := refused[0]
			return invalid("messages.%d.content.%d: this `%s` block precedes the turn's final `fallback` block and must be left out", i, j, m.blocks[j].typ)
		}
	}
	return nil
}

// refusedAttempt returns the indexes of the blocks that a later fallback block rules out.
func refusedAttempt(blocks []*block) (indexes []int) {
	last := len(blocks) - 1
	for last >= 0 && blocks[last].typ != "fallback" {
		last--
	}
	if last < 0 {
		return nil
	}
	answered := map[string]bool{}
	for _, b := range blocks {
		if b.isServerResult() {
			answered[b.id] = true
		}
	}
	for i, b := range blocks[:last] {
		open := b.isCall() && !answered[b.id]
		if open || b.typ == "connector_text" || b.isThinking() {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// checkSystemMessages checks where the messages with role "system" stand.
func (p *prompt) checkSystemMessages() *apiError {
	for i, m := range p.messages {
		if m.Role != "system" {
			continue
		}
		if p.model.noSystemRole {
			return invalid("messages.%d: role 'system' is not supported on this model", i)
		}
		follows := false
		if i > 0 {
			before := p.messages[i-1]
			follows = before.Role != "assistant" || before.blocks[len(before.blocks)-1].isServerResult()
			// A turn that ends in a result was paused, and tools cannot change there.
			if before.Role == "assistant" && slices.ContainsFunc(m.blocks, func(b *block) bool { return b.typ != "text" }) {
				return invalid("messages.%d: tool changes cannot directly follow a paused assistant turn", i)
			}
		}
		if !follows && len(m.blocks) > 0 {
			return invalid("messages.%d: role 'system' must follow a 'user' message or an 'assistant' message ending in a server tool result", i)
		}
		if i+1 < len(p.messages) && p.messages[i+1].Role == "user" && len(m.blocks) > 0 {
			return invalid("messages.%d: role 'system' must precede an 'assistant' message or end the array", i)
		}
	}
	return nil
}

// checkPrefill tells a paused turn that is being resumed from a prefill.
func (p *prompt) checkPrefill(sent *sentBlocks) *apiError {
	m := p.messages[len(p.messages)-1]
	excused := p.resumed != nil || p.asksForSummary() || given(p.field("fallback_credit_token"))
	if m.Role != "assistant" || excused {
		return nil
	}
	last := new(block)
	if len(m.blocks) > 0 {
		last = m.blocks[len(m.blocks)-1]
	}
	_, paused := sent.paused.Load(last.identity())
	paused = paused || last.isServerCall() || last.isServerResult()
	switch {
	case last.typ == "compaction":
		return nil
	case paused && p.enablesResumption():
		return coded("resumption_token_required", "resumption.token: with resumption enabled, only a token can continue a paused turn. Send it, or disable resumption.")
	case paused:
		return nil
	case p.model.noPrefill:
		return invalid("This model does not support assistant message prefill. The conversation must end with a user message.")
	case given(p.format()):
		return invalid("output_config.format: cannot be used with assistant message prefill")
	case last.typ == "text" && strings.TrimRight(last.text, " \t\r\n") != last.text:
		return invalid("messages: final assistant content cannot end with trailing whitespace")
	}
	return nil
}

package eval

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/internal/yamlfile"
)

// An apiObject is a message or a block, as the API spells it.
type apiObject = map[string]any

// history returns the API's messages for a list of turns.
func (r *caseReader) history(list *node) []apiObject {
	messages := []apiObject{}
	if !r.Want(list, yamlfile.List, "history") {
		return messages
	}
	for i, n := range list.Values {
		switch {
		case n.Get("role") != nil, n.Get("content") != nil:
			messages = append(messages, r.apiMessage(n))
		case !r.keys(n, "a turn", "user", "assistant", "calls"):
		case n.Get("user") == nil:
			messages = append(messages, r.reply(n, i)...)
		case len(n.Keys) > 1:
			r.Fail(n.Keys[1].Position, `a turn is the user's or the assistant's: start %s with "- "`, n.Keys[1].Text)
		default:
			messages = append(messages, apiObject{"role": "user", "content": r.said(n, "user")})
		}
	}
	if len(messages) > 0 && messages[0]["role"] == "assistant" {
		r.Fail(list.Values[0].Position, "a history must begin with a user's message")
	}
	return messages
}

// said returns the text of a message, which cannot be blank.
func (r *caseReader) said(parent *node, key string) string {
	before := len(r.Faults)
	text := r.text(parent, key)
	if strings.TrimSpace(text) == "" && len(r.Faults) == before {
		r.Fail(parent.Position, "the turn is empty")
	}
	return text
}

// apiMessage reads a turn that is written as the API has it.
func (r *caseReader) apiMessage(n *node) apiObject {
	if !r.keys(n, "a message", "role", "content") {
		return nil
	}
	role := r.text(n, "role")
	if role != "user" && role != "assistant" {
		r.Fail(n.Position, `role must be user or assistant, not %q; a system prompt goes under "system:"`, role)
	}
	if blocks := n.Get("content"); blocks != nil && blocks.Shape == yamlfile.List {
		return apiObject{"role": role, "content": r.value(blocks)}
	}
	return apiObject{"role": role, "content": r.said(n, "content")}
}

// reply returns the assistant's message for the turn at an index, and then any results.
func (r *caseReader) reply(n *node, index int) []apiObject {
	calls := given(n, "calls")
	if calls == nil || !r.Want(calls, yamlfile.List, "calls") || len(calls.Values) == 0 {
		return []apiObject{{"role": "assistant", "content": r.said(n, "assistant")}}
	}
	var blocks, results []apiObject
	if text := r.text(n, "assistant"); strings.TrimSpace(text) != "" {
		blocks = append(blocks, apiObject{"type": "text", "text": text})
	}
	for i, item := range calls.Values {
		call, id := r.readCall(item, r.value), fmt.Sprintf("toolu_history_%d_%d", index+1, i+1)
		if call.Input == nil {
			call.Input = apiObject{}
		}
		text, failure := call.result()
		if failure != nil {
			text = failure.Error()
		}
		blocks = append(blocks, apiObject{"type": "tool_use", "id": id, "name": call.Tool, "input": call.Input})
		results = append(results, apiObject{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": failure != nil})
	}
	return []apiObject{{"role": "assistant", "content": blocks}, {"role": "user", "content": results}}
}

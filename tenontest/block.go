package tenontest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// A Block is one piece of a [Reply].
type Block struct {
	render     func(*reply) (part, error)
	incomplete bool
}

// A part is a Block made concrete for one reply: content, or a pause.
type part struct {
	json  string
	input *string // a call's input as streamed, which may be broken
	wait  func(context.Context)

	incomplete bool // it is left out of the content
	replayed   int  // how many bytes of its text or input an earlier response showed
}

// streamedInput returns the input of a call as its deltas carry it.
func (p *part) streamedInput() string {
	if p.input != nil {
		return *p.input
	}
	return gjson.Get(p.json, "input").Raw
}

func (p *part) hasBrokenInput() bool {
	return p.input != nil && *p.input != "" && !gjson.Valid(*p.input)
}

// Text is a text block. It may be empty, as the API's sometimes are.
func Text(s string) Block { return RawBlock(`{"type":"text","text":` + quote(s) + `}`) }

// Thinking is a signed thinking block. Any Server can verify the signature,
// which covers the text and, on models where the real one does, the system
// prompt, the tools and the earlier messages.
func Thinking(s string) Block {
	return Block{render: func(r *reply) (part, error) {
		text := quote(s)
		return part{json: fmt.Sprintf(`{"type":"thinking","thinking":%s,"signature":%q}`, text, r.binding.sign(gjson.Parse(text).Str))}, nil
	}}
}

// Remark is a note to the user between calls. The newest models send it as
// [Thinking], which is empty unless the request's thinking has a display of
// "updates" or "summarized", or the type "between_tools". The others send [Text].
func Remark(s string) Block {
	return Block{render: func(r *reply) (part, error) {
		thinking := r.prompt.field("thinking")
		mode, display := thinking.Get("type").Str, thinking.Get("display").Str
		switch {
		case !r.prompt.model.hidesRemarks || mode == "disabled":
			return Text(s).render(r)
		case display == "updates" || display == "summarized" || mode == "between_tools":
			return Thinking(s).render(r)
		}
		return Thinking("").render(r)
	}}
}

// RedactedThinking is a redacted_thinking block, signed as [Thinking] is.
func RedactedThinking() Block {
	return Block{render: func(r *reply) (part, error) {
		return part{json: fmt.Sprintf(`{"type":"redacted_thinking","data":%q}`, r.binding.sign(""))}, nil
	}}
}

// Call is a tool_use block with a new id each time it is sent.
//
// An input that is a string or a [json.RawMessage] is streamed verbatim in
// several fragments, even if it is broken JSON; "" and nil are a call with no
// arguments. Anything else is marshalled. A reply that is not streamed cannot
// carry broken JSON, and has {} in its place.
func Call(name string, input any) Block {
	return call("tool_use", name, input, func(*reply) string { return newID("toolu") })
}

// ServerCall is a server_tool_use block, a call that the API runs itself, such
// as "web_search". Its input is as for [Call].
func ServerCall(name string, input any) Block {
	return call("server_tool_use", name, input, func(r *reply) string { return newID("srvtoolu") + r.prompt.toolsMark() })
}

func call(typ, name string, input any, id func(*reply) string) Block {
	text, err := inputText(input)
	return Block{render: func(r *reply) (part, error) {
		if err != nil {
			return part{}, fmt.Errorf("input of %s: %w", name, err)
		}
		whole := text
		if !gjson.Valid(text) {
			whole = "{}"
		}
		return part{json: fmt.Sprintf(`{"type":%q,"id":%q,"name":%s,"input":%s}`, typ, id(r), quote(name), whole), input: &text}, nil
	}}
}

func inputText(input any) (string, error) {
	switch v := input.(type) {
	case nil:
		return "", nil
	case string:
		return v, nil
	case json.RawMessage:
		return string(v), nil
	}
	b, err := json.Marshal(input)
	return string(b), err
}

// ServerResult answers the oldest server call that is still open, in this
// reply or in the request's history, with a result that holds next to nothing.
func ServerResult() Block {
	return Block{render: func(r *reply) (part, error) {
		if len(r.open) == 0 {
			return part{}, errors.New("ServerResult has no open server call to answer")
		}
		call := r.open[0]
		name, content := call.name, `[]`
		switch {
		case call.typ == "mcp_tool_use":
			name = "mcp"
		case strings.HasPrefix(name, "tool_search"):
			name, content = "tool_search", `{"type":"tool_search_tool_search_result","tool_references":[]}`
		case name == "web_fetch":
			content = `{"type":"web_fetch_tool_result_error","error_code":"unavailable"}`
		case name == "code_execution" || name == "bash_code_execution":
			content = `{"type":"` + name + `_result","stdout":"","stderr":"","return_code":0,"content":[]}`
		}
		return part{json: fmt.Sprintf(`{"type":%s,"tool_use_id":%s,"content":%s}`, quote(name+"_tool_result"), quote(call.id), content)}, nil
	}}
}

// Fallback marks the point where the requested model refused and
// claude-opus-4-8 took over. The blocks before it belong to the refused attempt.
func Fallback() Block {
	return Block{render: func(r *reply) (part, error) {
		return part{json: fmt.Sprintf(`{"type":"fallback","from":{"model":%s},"to":{"model":"claude-opus-4-8"},"trigger":{"type":"refusal","category":null}}`, quote(r.prompt.Model))}, nil
	}}
}

// RawBlock is any block, given as a JSON object and sent as it is. Text,
// citations, thinking, input and compaction stream as their usual deltas.
func RawBlock(json string) Block {
	json = strings.TrimSpace(json)
	return Block{render: func(*reply) (part, error) {
		if !gjson.Valid(json) || json[0] != '{' {
			return part{}, fmt.Errorf("RawBlock needs a JSON object, not %q", json)
		}
		return part{json: json}, nil
	}}
}

// Wait is not content: it sends what precedes it, then holds the reply until
// f returns. The context ends when the client leaves or the server closes.
func Wait(f func(context.Context)) Block {
	return Block{render: func(*reply) (part, error) { return part{wait: f}, nil }}
}

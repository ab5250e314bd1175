package managed

import (
	"fmt"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// read takes from the request its last cursor, and all that follows it.
func (x *exchange) read() error {
	messages := x.request.Get("messages").Array()
	start := len(messages)
	for start > 0 && messages[start-1].Get("role").Str != "assistant" {
		start--
	}
	if start > 0 {
		c := messages[start-1].Get(`content.#(type=="` + cursorType + `")`)
		if !c.Exists() {
			return unsupported("this conversation did not begin on Managed Agents")
		}
		x.from = cursor{cursorType, c.Get("name").Str, c.Get("event_id").Str, c.Get("processed_at").Time()}
	}
	for _, m := range messages[start:] {
		if m.Get("role").Str != "user" {
			return unsupported("a session's tools cannot be changed")
		}
		for _, block := range m.Get("content").Array() {
			if block.Get("type").Str == "tool_result" {
				x.results = append(x.results, block)
			} else {
				x.words = append(x.words, fit(block, false))
			}
		}
	}
	return nil
}

// fit returns a block of the Messages API as a session takes it. One of a kind that
// a session lacks goes as the text of its JSON, as in the official client.
func fit(block gjson.Result, inResult bool) gjson.Result {
	out, cites := block.Raw, block.Get("citations").Exists()
	switch kind := block.Get("type").Str; {
	case kind == "search_result" && inResult:
		if !cites {
			out, _ = sjson.SetRaw(out, "citations", `{"enabled":false}`) // these fail only on a bad path
		}
	case kind != "text" && kind != "image" && kind != "document":
		out = string(encode(text(block.Raw)))
	case cites:
		out, _ = sjson.Delete(out, "citations")
	}
	return gjson.Parse(out)
}

// reply spells the session's reply as a stream of the Messages API.
func (x *exchange) reply() (stream []byte) {
	event := func(kind string, fields object) {
		fields["type"] = kind
		stream = fmt.Appendf(stream, "event: %s\ndata: %s\n\n", kind, encode(fields))
	}
	index := 0
	block := func(start any, delta object) {
		event("content_block_start", object{"index": index, "content_block": start})
		if delta != nil {
			event("content_block_delta", object{"index": index, "delta": delta})
		}
		event("content_block_stop", object{"index": index})
		index++
	}
	v := &x.view
	id := v.idle.Get("id").Str
	event("message_start", object{"message": object{
		"id": id, "type": "message", "role": "assistant", "model": x.request.Get("model").Str, "content": []any{}, "usage": v.usage,
	}})
	for _, b := range v.content {
		if b.Get("type").Str == "text" {
			block(text(""), object{"type": "text_delta", "text": b.Get("text").Str})
		} else {
			block(raw(b), nil)
		}
	}
	for _, call := range v.waitingCalls() {
		block(object{"type": "tool_use", "id": call.Get("id").Str, "name": call.Get("name").Str, "input": object{}},
			object{"type": "input_json_delta", "partial_json": call.Get("input").Raw})
	}
	block(cursor{cursorType, x.from.Session, id, v.idle.Get("processed_at").Time()}, nil)
	delta := object{"stop_reason": v.reason()}
	if v.reason() == requiresAction {
		delta["stop_reason"] = "tool_use"
	}
	if details := v.idle.Get("stop_details"); details.IsObject() {
		delta["stop_details"] = raw(details)
	}
	event("message_delta", object{"delta": delta, "usage": v.usage})
	event("message_stop", object{})
	return stream
}

package tenontest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// stream writes the reply as server-sent events.
func (r *reply) stream(ctx context.Context, w http.ResponseWriter) {
	w.Header().Set("Content-Type", streamType)
	start, end := r.frame()
	event(w, `{"type":"message_start","message":%s}`, start)
	event(w, `{"type":"ping"}`)
	index := 0
	for _, part := range r.parts {
		if part.wait != nil {
			flush(w)
			part.wait(ctx)
		}
		if part.json == "" {
			continue
		}
		shell, deltas := part.split()
		event(w, `{"type":"content_block_start","index":%d,"content_block":%s}`, index, shell)
		for _, delta := range deltas {
			event(w, `{"type":"content_block_delta","index":%d,"delta":%s}`, index, delta)
		}
		event(w, `{"type":"content_block_stop","index":%d}`, index)
		index++
	}
	switch r.fault {
	case faultNone:
		event(w, "%s", end)
		event(w, `{"type":"message_stop"}`)
		return
	case faultError:
		event(w, "%s", r.errorJSON())
	}
	flush(w)
	r.hangUp(ctx)
}

func event(w io.Writer, format string, args ...any) {
	data := jsontext.Value(fmt.Appendf(nil, format, args...))
	_ = data.Compact(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) // A line break would end the event.
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", gjson.GetBytes(data, "type").Str, data)
}

// frame divides the message's fields between message_start and message_delta.
func (r *reply) frame() (start, end string) {
	start, end = r.message, `{"type":"message_delta","delta":{}}`
	for key, value := range gjson.Parse(r.message).ForEach {
		switch name := key.Str; name {
		case "stop_reason", "stop_sequence", "stop_details", "container":
			start, end = set(start, name, "null"), set(end, "delta."+name, value.Raw)
		case "context_management":
			start, _ = sjson.Delete(start, name)
			end = set(end, name, value.Raw)
		case "usage":
			end = set(end, name, value.Raw)
			if value.Get("output_tokens").Int() > 1 {
				start = set(start, "usage.output_tokens", "1")
			}
		}
	}
	// The first model starts the message; a fallback block names its successor.
	for _, part := range r.parts {
		if b := gjson.Parse(part.json); b.Get("type").Str == "fallback" && b.Get("from.model").Exists() {
			return set(start, "model", b.Get("from.model").Raw), end
		}
	}
	return start, end
}

// split divides a block into what content_block_start carries and its deltas.
func (p part) split() (shell string, deltas []string) {
	shell = p.json
	b := gjson.Parse(p.json)
	add := func(typ, field string, pieces ...string) {
		for _, piece := range pieces {
			deltas = append(deltas, fmt.Sprintf(`{"type":%q,%q:%s}`, typ, field, quote(piece)))
		}
	}
	take := func(field string) string {
		if b.Get(field).Type == gjson.String {
			shell = set(shell, field, `""`)
		}
		return b.Get(field).Str
	}
	switch b.Get("type").Str {
	case "text":
		for _, citation := range elements(b.Get("citations")) {
			shell = set(shell, "citations", "[]")
			deltas = append(deltas, `{"type":"citations_delta","citation":`+citation.Raw+`}`)
		}
		add("text_delta", "text", fragments(take("text"))...)
	case "thinking":
		add("thinking_delta", "thinking", fragments(take("thinking"))...)
		if signature := take("signature"); signature != "" {
			add("signature_delta", "signature", signature)
		}
	case "tool_use", "server_tool_use", "mcp_tool_use":
		input := b.Get("input").Raw
		if p.input != nil {
			input = *p.input
		}
		shell = set(shell, "input", "{}")
		add("input_json_delta", "partial_json", "")
		add("input_json_delta", "partial_json", fragments(input)...)
	case "compaction":
		delta := `{"type":"compaction_delta"}`
		for _, field := range []string{"content", "encrypted_content"} {
			if v := b.Get(field); v.Exists() {
				shell, delta = set(shell, field, "null"), set(delta, field, v.Raw)
			}
		}
		deltas = append(deltas, delta)
	}
	return shell, deltas
}

// fragments cuts s between characters into about 3 to 32 pieces.
func fragments(s string) (pieces []string) {
	size := max(min(16, (len(s)+2)/3), len(s)/32)
	for s != "" {
		n := min(size, len(s))
		for n < len(s) && !utf8.RuneStart(s[n]) {
			n++
		}
		pieces, s = append(pieces, s[:n]), s[n:]
	}
	return pieces
}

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
	if r.onlyCodeRan() && r.fault == faultNone && r.cut == nil {
		var content []string
		for _, b := range r.content {
			content = append(content, b.json.Raw)
		}
		event(w, `{"type":"message_start","message":%s}`, set(r.message, "content", jsonArray(content)))
		event(w, `{"type":"message_stop"}`)
		return
	}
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
		part.stream(w, index)
		if !part.incomplete { // A fallback block takes over the index of an incomplete one.
			index++
		}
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

// stream writes the events of one block.
func (p *part) stream(w io.Writer, index int) {
	shell, deltas := p.split()
	event(w, `{"type":"content_block_start","index":%d,"content_block":%s}`, index, shell)
	for _, d := range deltas {
		event(w, `{"type":"content_block_delta","index":%d,"delta":%s%s}`, index, d.json, flag("replayed", d.replayed))
	}
	event(w, `{"type":"content_block_stop","index":%d%s}`, index, flag("incomplete", p.incomplete))
}

// flag returns a last field for an object, if it is true.
func flag(name string, value bool) string {
	if !value {
		return ""
	}
	return `,"` + name + `":true`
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
			end = set(end, name, finalUsage(value))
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

type delta struct {
	json     string
	replayed bool
}

// split divides a block into what content_block_start carries and its deltas.
func (p *part) split() (shell string, deltas []delta) {
	shell = p.json
	b := gjson.Parse(p.json)
	add := func(typ, field string, replayed bool, pieces ...string) {
		for _, piece := range pieces {
			deltas = append(deltas, delta{fmt.Sprintf(`{"type":%q,%q:%s}`, typ, field, quote(piece)), replayed})
		}
	}
	grow := func(typ, field, whole string) {
		add(typ, field, true, fragments(whole[:p.replayed])...)
		add(typ, field, false, fragments(whole[p.replayed:])...)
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
			deltas = append(deltas, delta{json: `{"type":"citations_delta","citation":` + citation.Raw + `}`})
		}
		grow("text_delta", "text", take("text"))
	case "thinking":
		grow("thinking_delta", "thinking", take("thinking"))
		if signature := take("signature"); signature != "" && !p.incomplete {
			add("signature_delta", "signature", false, signature)
		}
	case "tool_use", "server_tool_use", "mcp_tool_use":
		shell = set(shell, "input", "{}")
		add("input_json_delta", "partial_json", p.replayed > 0, "")
		grow("input_json_delta", "partial_json", p.streamedInput())
	case "compaction":
		if given(b.Get("signature")) {
			break // A signed summary arrives whole.
		}
		summary := `{"type":"compaction_delta"}`
		for _, field := range []string{"content", "encrypted_content"} {
			if v := b.Get(field); v.Exists() {
				shell, summary = set(shell, field, "null"), set(summary, field, v.Raw)
			}
		}
		deltas = append(deltas, delta{json: summary})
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

package tenontest

import (
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
	"github.com/tidwall/gjson"
)

// fold turns a recorded stream into the turn that sends the same message. The
// official client's accumulator is no use here: it drops fields unknown to it.
func fold(stream string) Turn {
	events := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(strings.NewReader(stream))})
	message := "{}"
	var blocks []*foldedBlock
	for events.Next() {
		e := gjson.ParseBytes(events.Event().Data)
		switch e.Get("type").Str {
		case "message_start":
			message = e.Get("message").Raw
			for _, b := range elements(e.Get("message.content")) {
				blocks = append(blocks, &foldedBlock{json: b.Raw})
			}
		case "content_block_start":
			blocks = append(blocks, &foldedBlock{json: e.Get("content_block").Raw})
			if to := e.Get("content_block.to.model"); e.Get("content_block.type").Str == "fallback" && to.Exists() {
				message = set(message, "model", to.Raw)
			}
		case "content_block_delta":
			if i := e.Get("index").Uint(); i < uint64(len(blocks)) {
				blocks[i].add(e.Get("delta"))
			}
		case "content_block_stop":
			if e.Get("incomplete").Bool() && len(blocks) > 0 {
				blocks = blocks[:len(blocks)-1]
			}
		case "message_delta":
			message = merge(message, "", e.Get("delta"))
			message = merge(message, "usage.", e.Get("usage"))
			message = merge(message, "", e, "delta", "usage")
		case "message_stop":
			content := make([]string, len(blocks))
			for i, b := range blocks {
				content[i] = b.whole()
			}
			return messageTurn(set(message, "content", "["+strings.Join(content, ",")+"]"))
		case "error":
			return RecordedResponse{statusOf(e.Get("error.type").Str), jsonType, e.Raw}.Turn()
		}
	}
	return Reply().Truncate()
}

// merge copies fields into object, under a path prefix. A null does not replace a value.
func merge(object, prefix string, fields gjson.Result, except ...string) string {
	for key, value := range fields.ForEach {
		path := prefix + gjson.Escape(key.Str)
		if key.Str != "" && key.Str != "type" && !slices.Contains(except, key.Str) && (given(value) || !gjson.Get(object, path).Exists()) {
			object = set(object, path, value.Raw)
		}
	}
	return object
}

type foldedBlock struct {
	json      string
	growing   strings.Builder
	field     string // the one that grows
	citations []string
}

func (b *foldedBlock) add(delta gjson.Result) {
	switch typ := delta.Get("type").Str; typ {
	case "text_delta", "thinking_delta":
		b.field = strings.TrimSuffix(typ, "_delta")
		b.growing.WriteString(delta.Get(b.field).Str)
	case "input_json_delta":
		b.field = "input"
		b.growing.WriteString(delta.Get("partial_json").Str)
	case "citations_delta":
		b.citations = append(b.citations, delta.Get("citation").Raw)
	case "signature_delta", "compaction_delta":
		b.json = merge(b.json, "", delta)
	}
}

func (b *foldedBlock) whole() string {
	whole, grown := b.json, b.growing.String()
	switch {
	case b.field == "input" && gjson.Valid(grown):
		whole = set(whole, b.field, grown)
	case b.field != "input" && b.field != "":
		whole = set(whole, b.field, quote(gjson.Get(whole, b.field).Str+grown))
	}
	if b.citations != nil {
		whole = set(whole, "citations", "["+strings.Join(b.citations, ",")+"]")
	}
	return whole
}

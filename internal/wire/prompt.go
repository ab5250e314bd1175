package wire

import (
	"fmt"
	"slices"

	"github.com/tidwall/sjson"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/rawjson"
)

// A prompt is the start of a run's requests: the opening, and the messages of the
// entries so far. Each request adds only the entries that are new.
type prompt struct {
	model      string
	body       body
	messages   int
	first, end int // the entries that it has, as places in the history
	edits      int // of the history
}

// Prompt returns the model, the tools, the system prompt and the messages of the
// next request, as a JSON object.
func Prompt(j *journal.Journal) []byte {
	p := new(prompt)
	p.update(j, j.Opening.Model)
	return p.body.followedBy(append(p.tail(j), '}')).bytes()
}

// update adds the entries that p lacks. If the history no longer begins as p does,
// it starts again.
func (p *prompt) update(j *journal.Journal, model string) {
	h := &j.History
	first := h.FirstSent()
	isSame := model == p.model && first == p.first && h.Edits == p.edits
	if p.messages == 0 || !isSame {
		*p = prompt{model: model, first: first, end: first, edits: h.Edits}
		p.writeOpening(j.Opening)
	}
	for m := range h.Messages(p.end) {
		p.writeMessage(m)
	}
	p.end = len(h.Entries)
}

// tail returns what ends the array of messages in the next request alone.
func (p *prompt) tail(j *journal.Journal) []byte {
	tail := make([]byte, 0, 128) // with room for the settings
	for _, m := range j.History.Tail() {
		tail = fmt.Appendf(tail, `,{"role":%q,"content":%s}`, m.Role, m.Content)
	}
	return append(tail, ']')
}

func (p *prompt) writeOpening(o *journal.Opening) {
	b := &p.body
	b.reserve()
	b.write(`{"model":`)
	b.last = rawjson.AppendString(b.last, p.model)
	if o.Tools != nil {
		b.write(`,"tools":`)
		b.share(o.Tools)
	}
	if o.System != nil {
		b.write(`,"system":`)
		b.share(o.System)
	}
	b.write(`,"messages":[`)
}

func (p *prompt) writeMessage(m journal.Message) {
	b := &p.body
	b.reserve()
	if p.messages > 0 {
		b.write(",")
	}
	p.messages++
	b.write(`{"role":"`)
	b.write(m.Role)
	b.write(`","content":`)
	if m.Results == nil {
		b.share(m.Content)
	} else {
		p.writeResults(m.Results, m.Late)
	}
	b.write("}")
}

func (p *prompt) writeResults(calls []*journal.Call, late bool) {
	b := &p.body
	b.write("[")
	for i, c := range calls {
		if i > 0 {
			b.write(",")
		}
		b.write(`{"type":"tool_result","tool_use_id":`)
		b.last = rawjson.AppendString(b.last, c.ID)
		if c.Toolset != "" {
			b.write(`,"toolset_name":`)
			b.last = rawjson.AppendString(b.last, c.Toolset)
		}
		result := c.Result
		if c.Interim != nil && !late {
			result = c.Interim
		}
		if c.Running && !late {
			b.write(`,"status":"running"`)
		}
		if result.IsError {
			b.write(`,"is_error":true`)
		}
		b.write(`,"content":`)
		b.share(result.Content)
		b.write("}")
	}
	b.write("]")
}

// markLastBlock puts a cache marker on the last block of a request that can take
// one, which is what a marker for the whole request stands for.
func markLastBlock(request, marker []byte) []byte {
	messages := rawjson.View(request).Get("messages").Array()
	for i, m := range slices.Backward(messages) {
		for k, b := range slices.Backward(content.Decode([]byte(m.Get("content").Raw))) {
			if !b.IsThinking() {
				path := fmt.Sprintf("messages.%d.content.%d.cache_control", i, k)
				marked, _ := sjson.SetRawBytes(request, path, marker) // it fails only on a bad path
				return marked
			}
		}
	}
	return request
}

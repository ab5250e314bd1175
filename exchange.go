package tenon

import (
	"cmp"
	"encoding/json"
	"iter"

	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/rawjson"
	"github.com/tenon/tenon/internal/wire"
)

// Exchanges returns, for each complete reply, the request that it answered and the
// reply itself, in the API's JSON. They are rebuilt from the journal, so a request
// has the model, tools, system prompt and messages, and none of [Config.Params].
func (c *Conversation) Exchanges() iter.Seq2[json.RawMessage, json.RawMessage] {
	records, _ := c.committedRecords()
	return func(yield func(request, reply json.RawMessage) bool) {
		j := new(journal.Journal)
		for i, r := range records {
			isWhole := r.Kind == journal.KindReply && r.Stop != "" && !r.Partial
			if isWhole && j.Opening.Model != "" && !yield(wire.Prompt(j), messageOf(r)) {
				return
			}
			j.CatchUp(records[:i+1])
		}
	}
}

// messageOf spells a reply as the API does.
func messageOf(r *journal.Record) []byte {
	orNull := func(v []byte) json.RawMessage { return json.RawMessage(cmp.Or(string(v), "null")) }
	data, _ := marshal(map[string]any{ // all of it is valid JSON
		"id": r.ID, "type": "message", "role": "assistant", "model": r.Model,
		"content":     json.RawMessage(rawjson.Array(rawjson.Elements(r.Content))),
		"stop_reason": r.Stop, "stop_details": orNull(r.StopDetails), "container": orNull(r.Container),
		"usage": map[string]int64{
			"input_tokens": r.Usage.InputTokens, "output_tokens": r.Usage.OutputTokens,
			"cache_read_input_tokens": r.Usage.CacheReadTokens, "cache_creation_input_tokens": r.Usage.CacheWriteTokens,
		},
	})
	return data
}

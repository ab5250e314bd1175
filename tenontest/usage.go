package tenontest

import (
	"cmp"
	"fmt"

	"github.com/tidwall/gjson"
)

const noTokens = `{"input_tokens":0,"cache_creation_input_tokens":0,"cache_read_input_tokens":0,"output_tokens":0}`

// usage returns the reply's usage as JSON: its tokens, and all else that has a price.
func (r *reply) usage(cache *promptCache) string {
	p := r.prompt
	usage := cmp.Or(r.counts, cache.usage(p, r.tokens))
	switch {
	case p.asksForSummary():
		usage = summaryUsage(usage)
	case r.onlyCodeRan():
		usage = cmp.Or(r.counts, noTokens)
	}
	for _, name := range []string{"speed", "inference_geo"} {
		if v := p.field(name); given(v) {
			usage = set(usage, name, v.Raw)
		}
	}
	if given(p.field("speed")) && p.model.noFast {
		usage = set(usage, "speed", `"standard"`)
	}
	requests := map[string]int{}
	for _, b := range r.content {
		if b.typ == "server_tool_use" {
			requests[b.name]++
		}
	}
	if searches, fetches := requests["web_search"], requests["web_fetch"]; searches+fetches > 0 {
		usage = set(usage, "server_tool_use", fmt.Sprintf(`{"web_search_requests":%d,"web_fetch_requests":%d}`, searches, fetches))
	}
	return usage
}

// finalUsage leaves out of a usage what only message_start reports.
func finalUsage(usage gjson.Result) string { return without(usage, "speed", "inference_geo").Raw }

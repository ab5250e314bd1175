package managed

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/tidwall/gjson"
)

// dropTypes are the errors by which a session says that it went on without an attachment.
var dropTypes = []string{
	"file_not_found_error",
	"image_dimensions_too_large_error",
	"media_download_failed_error",
	"media_processing_failed_error",
	"media_rejected_error",
}

// isDrop also knows an error of a later type by its pointing at a block.
func isDrop(e gjson.Result) bool {
	cause := e.Get("error")
	return slices.Contains(dropTypes, cause.Get("type").Str) || cause.Get("content_index").Exists()
}

func isRefusedResult(e gjson.Result) bool {
	return e.Get("type").Str == toolResult && e.Get("content.0.text").Str == refusedResult
}

// findWarnings says what the service left out on its way to the reply that the view
// holds. That includes turns that failed, since only a reply carries warnings.
func (x *exchange) findWarnings(ctx context.Context) []string {
	earlier := maps.Clone(x.counted.replies)
	delete(earlier, x.view.idleID())
	var warnings []string
	for _, e := range sinceIdle(x.view.ledger, earlier) {
		switch {
		case isDrop(e):
			cause := e.Get("error")
			attachment := x.nameAttachment(ctx, cause)
			warnings = append(warnings, fmt.Sprintf("the service went on without %s: %.500s (%s)",
				attachment, cause.Get("message").Str, cause.Get("type").Str))
		case isRefusedResult(e):
			warnings = append(warnings, "the service went on without "+x.nameInput(e)+": it refused it as invalid or too large")
		}
	}
	if !x.counted.replies[x.view.idleID()] {
		return warnings
	}
	// The reply is read again after a rewind, which leaves the run its warnings.
	return slices.DeleteFunc(warnings, func(w string) bool { return slices.Contains(x.req.Journal.Run.Warnings, w) })
}

// nameAttachment says which attachment an error is about, as far as the error tells.
func (x *exchange) nameAttachment(ctx context.Context, cause gjson.Result) string {
	id := cause.Get("event_id").Str
	if id == "" {
		return "an attachment"
	}
	holder, found := x.findInput(ctx, id)
	if !found {
		return "an attachment of event " + id
	}
	blocks := holder.Get("content").Array()
	index := cause.Get("content_index")
	i := int(index.Int())
	if index.Type != gjson.Number || i < 0 || i >= len(blocks) {
		return "an attachment of " + x.nameInput(holder)
	}
	return nameBlock(blocks, i) + " of " + x.nameInput(holder)
}

// nameBlock gives a name such as `document 2 ("Lease")`, which counts the blocks of one kind.
func nameBlock(blocks []gjson.Result, i int) string {
	block := blocks[i]
	kind := block.Get("type").Str
	number := 0
	for _, other := range blocks[:i+1] {
		if other.Get("type").Str == kind {
			number++
		}
	}
	label := cmp.Or(block.Get("title").Str, block.Get("source.url").Str, block.Get("source.file_id").Str)
	if label == "" {
		return fmt.Sprintf("%s %d", kind, number)
	}
	return fmt.Sprintf("%s %d (%.200q)", kind, number, label)
}

// nameInput names a message by its words, and a result by its call.
func (x *exchange) nameInput(e gjson.Result) string {
	if e.Get("type").Str == toolResult {
		id := e.Get("custom_tool_use_id").Str
		if call := x.req.Journal.Call(id); call != nil {
			return "the result of call " + id + " to " + call.Name
		}
		return "the result of call " + id
	}
	texts := e.Get(`content.#(type=="text")#.text`).Array()
	if len(texts) == 0 {
		return "a message with no text"
	}
	return fmt.Sprintf("the message %.60q", texts[len(texts)-1].Str)
}

// findInput returns the message or the result with the given id. It can lie before the
// cursor, since the limit on an image falls as a session gains more of them. A warning
// is no reason to lose a reply, so a failure to read the history only counts as not found.
func (x *exchange) findInput(ctx context.Context, id string) (e gjson.Result, found bool) {
	inputs := x.view.inputs
	if e, found := inputs[id]; found {
		return e, true
	}
	params := anthropic.BetaSessionEventListParams{
		Limit: anthropic.Int(pageSize),
		Types: []anthropic.BetaManagedAgentsSessionEventType{userMessage, toolResult},
	}
	history := x.service.api().Sessions.Events.ListAutoPaging(ctx, x.session(), params, x.options...)
	for history.Next() {
		inputs[history.Current().ID] = gjson.Parse(history.Current().RawJSON())
	}
	e, found = inputs[id]
	return e, found
}

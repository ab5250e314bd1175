package tenontest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Request is one request that a [Server] received. If its body could not be
// decoded, only Body and Header are sure to be set.
type Request struct {
	Body   []byte
	Header http.Header

	Model     string
	MaxTokens int
	Messages  []Message
}

// A Message is one element of a request's messages, as it was sent, except
// that content given as a string has become a text block.
type Message struct {
	Role    string
	Content []json.RawMessage
}

// A Result is a tool_result block.
type Result struct {
	ID      string // of the call that it answers
	Name    string // of the tool that was called
	Text    string // its text blocks, joined by newlines
	IsError bool   // it has is_error, or the status "failed"
}

func newResult(b gjson.Result) Result {
	return Result{ID: b.Get("tool_use_id").Str, Text: textOf(contentBlocks(b.Get("content"))), IsError: isFailure(b)}
}

// Results returns the tool results in the last user turn, including late
// results of earlier calls. Those that leave their call open are also in
// [Request.Running].
func (r *Request) Results() []Result {
	blocks, _ := lastTurn(r.Messages, "user")
	var results []Result
	for _, b := range blocks {
		if b.Get("type").Str == "tool_result" {
			results = append(results, newResult(b))
		}
	}
	return r.named(results)
}

// Running returns the latest result of each call that is still running, in the
// order that those results were sent. It looks at the whole conversation.
func (r *Request) Running() []Result {
	var running []Result
	for _, m := range r.Messages {
		for _, raw := range m.Content {
			b := gjson.ParseBytes(raw)
			if b.Get("type").Str != "tool_result" {
				continue
			}
			result := newResult(b)
			running = slices.DeleteFunc(running, func(earlier Result) bool { return earlier.ID == result.ID })
			if isRunning(b) {
				running = append(running, result)
			}
		}
	}
	return r.named(running)
}

// named fills in the names of results, reading back only as far as their calls.
func (r *Request) named(results []Result) []Result {
	names := map[string]string{}
	unread := r.Messages
	for i, result := range results {
		for names[result.ID] == "" && len(unread) > 0 {
			var calls []gjson.Result
			calls, unread = lastTurn(unread, "assistant")
			for _, call := range calls {
				id := call.Get("id").Str
				names[id] = cmp.Or(names[id], call.Get("name").Str)
			}
		}
		results[i].Name = names[result.ID]
	}
	return results
}

// Text returns the text blocks of the last user turn, joined by newlines.
func (r *Request) Text() string {
	blocks, _ := lastTurn(r.Messages, "user")
	return textOf(blocks)
}

// Turn returns the number of assistant messages in the request. A [Func] that
// switches on it needs no state, so it can serve many conversations, or one
// that was resumed.
func (r *Request) Turn() int {
	n := 0
	for _, m := range r.Messages {
		if m.Role == "assistant" {
			n++
		}
	}
	return n
}

// betas returns the sorted names in the anthropic-beta headers.
func betas(h http.Header) []string {
	names := strings.FieldsFunc(strings.Join(h.Values("anthropic-beta"), ","), func(r rune) bool { return r == ',' || r == ' ' })
	slices.Sort(names)
	return slices.Compact(names)
}

// lastTurn returns the blocks of the last run of messages in a role, and the
// messages before that run.
func lastTurn(messages []Message, role string) (blocks []gjson.Result, before []Message) {
	end := len(messages)
	for end > 0 && messages[end-1].Role != role {
		end--
	}
	start := end
	for start > 0 && messages[start-1].Role == role {
		start--
	}
	for _, m := range messages[start:end] {
		for _, raw := range m.Content {
			blocks = append(blocks, gjson.ParseBytes(raw))
		}
	}
	return blocks, messages[:start]
}

// contentBlocks returns the blocks of content, which may be a string.
func contentBlocks(content gjson.Result) []gjson.Result {
	if content.Str != "" {
		return []gjson.Result{gjson.Parse(`{"type":"text","text":` + content.Raw + `}`)}
	}
	return elements(content)
}

func textOf(blocks []gjson.Result) string {
	var texts []string
	for _, b := range blocks {
		if b.Get("type").Str == "text" {
			texts = append(texts, b.Get("text").Str)
		}
	}
	return strings.Join(texts, "\n")
}

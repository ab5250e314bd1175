package tenon

import (
	"iter"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/rawjson"
)

// history is the part of a journal that the API is sent.
type history struct {
	entries []*entry
	held    []*entry // user text that waits for an open server call
	changes []Block  // to the tools, which wait for a place where the API takes them
}

// An entry is a user's message, or a reply with the results of its calls.
type entry struct {
	record  *record
	content []byte // nil if there is nothing to send
	cites   bool   // it turns citations on

	// For a reply:
	changes    []byte // to the tools, sent just before it
	calls      []*call
	unanswered int
	open       []string // server calls that have no result after it
	container  []byte
	paused     bool // the model has more to say
	ends       bool // one of its calls ends the run
	summary    bool // it begins with a summary of all that came before
}

func newEntry(r *record) *entry {
	return &entry{record: r, content: r.Content, cites: cites(decodeBlocks(r.Content))}
}

func (e *entry) isReply() bool { return e.record.Kind == KindReply }

func cites(blocks []Block) bool {
	return slices.ContainsFunc(blocks, func(b Block) bool {
		return b.Type() != "text" && rawjson.View(b.raw).Get("citations.enabled").Bool()
	})
}

func (h *history) last() *entry {
	if len(h.entries) == 0 {
		return nil
	}
	return h.entries[len(h.entries)-1]
}

// unfinished returns the calls of the last reply if any of them has no result.
func (h *history) unfinished() []*call {
	if e := h.last(); e != nil && e.unanswered > 0 {
		return e.calls
	}
	return nil
}

func (h *history) openServerCalls() []string {
	if e := h.last(); e != nil {
		return e.open
	}
	return nil
}

// release moves held user text into the history once the API would take it.
func (h *history) release() bool {
	if len(h.held) == 0 || h.unfinished() != nil || len(h.openServerCalls()) > 0 {
		return false
	}
	h.entries, h.held = append(h.entries, h.held...), nil
	return true
}

// dueChanges returns the changes to the tools that the next request ends with.
// The API takes them only between a user's turn and a reply.
func (h *history) dueChanges() []byte {
	if e := h.last(); len(h.changes) == 0 || e == nil || len(e.open) > 0 || e.isReply() && len(e.calls) == 0 {
		return nil
	}
	return encodeBlocks(h.changes...)
}

func (h *history) addReply(r *record) *entry {
	e := &entry{record: r, content: r.Content, container: r.Container}
	blocks := decodeBlocks(r.Content)
	e.open = stillOpen(h.openServerCalls(), blocks)
	e.paused = len(r.Plans) == 0 && (r.Stop == "pause_turn" || r.Stop == "compaction" || len(e.open) > 0)
	if n := len(blocks); !e.paused && len(r.Plans) == 0 {
		// The API refuses a finished turn that ends in thinking.
		for len(blocks) > 0 && isThinking(blocks[len(blocks)-1].Type()) {
			blocks = blocks[:len(blocks)-1]
		}
		if len(blocks) < n {
			e.content = encodeBlocks(blocks...)
		}
	}
	if len(blocks) > 0 {
		e.summary = blocks[0].Type() == "compaction" && rawjson.View(blocks[0].raw).Get("content").Str != "" && len(h.openServerCalls()) == 0
		if e.changes = h.dueChanges(); e.changes != nil {
			h.changes = nil
		}
	}
	for _, earlier := range slices.Backward(h.entries) {
		if earlier.isReply() {
			if e.container == nil {
				e.container = earlier.container
			}
			break
		}
	}
	h.entries = append(h.entries, e)
	return e
}

// stillOpen returns the server calls that have no result after blocks.
func stillOpen(open []string, blocks []Block) []string {
	for _, b := range blocks {
		if kind := b.Type(); strings.HasSuffix(kind, "_tool_use") {
			open = append(slices.Clip(open), rawjson.View(b.raw).Get("id").Str)
		} else if strings.HasSuffix(kind, "_tool_result") {
			id := rawjson.View(b.raw).Get("tool_use_id").Str
			open = slices.DeleteFunc(slices.Clone(open), func(s string) bool { return s == id })
		}
	}
	return open
}

// lastExchange returns where the last exchange begins: at the user's messages that
// have no reply yet, or at the reply whose results have none.
func (h *history) lastExchange() int {
	n, typed := len(h.entries), false
	skipUser := func() {
		for ; n > 0 && !h.entries[n-1].isReply(); n-- {
			r := h.entries[n-1].record
			typed = typed || r.Kind == KindUser && !r.Correction
		}
	}
	skipUser()
	if n > 0 && len(h.entries[n-1].calls) > 0 {
		return n - 1
	}
	if n > 0 && !typed {
		n--
		skipUser()
	}
	return n
}

func (h *history) rewind(r *record) {
	h.entries, h.held, h.changes = h.entries[:r.Entry], nil, nil
	if r.Content != nil {
		h.held = append(h.held, newEntry(r))
	}
}

// strip drops the thinking from the given block on.
func (h *history) strip(entry, block int) {
	for _, e := range h.entries[entry:] {
		var kept []Block
		for i, b := range decodeBlocks(e.content) {
			if i < block || !isThinking(b.Type()) {
				kept = append(kept, b)
			}
		}
		e.content, block = encodeBlocks(kept...), 0
	}
}

func isThinking(kind string) bool { return kind == "thinking" || kind == "redacted_thinking" }

// A message is one of a request: blocks, or the results of calls.
type message struct {
	entry   int
	role    string
	content []byte
	results []*call
}

// messages returns the messages of the next request, from the given entry on.
func (h *history) messages(from int) iter.Seq[message] {
	return func(yield func(message) bool) {
		for i := from; i < len(h.entries); i++ {
			e, role := h.entries[i], "user"
			if e.isReply() {
				role = "assistant"
			}
			if e.changes != nil && e.content != nil && !yield(message{i, "system", e.changes, nil}) ||
				e.content != nil && !yield(message{i, role, e.content, nil}) ||
				len(e.calls) > 0 && !yield(message{i, "user", nil, e.calls}) {
				return
			}
		}
		if changes := h.dueChanges(); changes != nil {
			yield(message{len(h.entries), "system", changes, nil})
		}
	}
}

// firstSent skips what a summary replaces, which the API would ignore. Changes to
// the tools must be kept, so it stops at the first of them.
func (h *history) firstSent() int {
	first := 0
	for i, e := range h.entries {
		if e.changes != nil {
			break
		}
		if e.summary {
			first = i
		}
	}
	return first
}

// appendMessages appends all the messages of the next request to an open array.
func (h *history) appendMessages(dst []byte) []byte { return h.appendFrom(dst, h.firstSent()) }

// appendFrom joins pieces that were each encoded once.
func (h *history) appendFrom(dst []byte, entry int) []byte {
	for m := range h.messages(entry) {
		if dst[len(dst)-1] != '[' {
			dst = append(dst, ',')
		}
		dst = append(append(dst, `{"role":"`...), m.role...)
		dst = append(append(dst, `","content":`...), m.content...)
		separator := byte('[')
		for _, c := range m.results {
			dst, separator = c.appendResult(append(dst, separator)), ','
		}
		if m.results != nil {
			dst = append(dst, ']')
		}
		dst = append(dst, '}')
	}
	return dst
}

func (c *call) appendResult(dst []byte) []byte {
	dst = rawjson.AppendString(append(dst, `{"type":"tool_result","tool_use_id":`...), c.ID)
	if c.Toolset != "" {
		dst = rawjson.AppendString(append(dst, `,"toolset_name":`...), c.Toolset)
	}
	if c.record.IsError {
		dst = append(dst, `,"is_error":true`...)
	}
	return append(append(append(dst, `,"content":`...), c.record.Content...), '}')
}

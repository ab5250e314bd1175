package journal

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/media"
)

// A History is the part of a journal that the model is sent.
type History struct {
	Entries []*Entry

	// Edits counts the times that entries were changed or removed. While it stays the
	// same, the history only grows.
	Edits int

	postponed []*Entry        // messages that wait until an open server call has finished
	changes   []content.Block // to the tools, which wait for a place where the API takes them
	partial   []*Record       // the parts so far of a reply that the next request continues
}

// An Entry is a user's message, a summary, or a reply with the results of its calls.
type Entry struct {
	Record *Record
	Calls  []*Call

	content    []byte          // an array of blocks, or nil if there is nothing to send
	cites      bool            // it turns citations on
	load       *media.Load     // of content, once it has been needed
	results    size            // of those of Calls that are measured
	unmeasured []*Call         // that have a result
	changes    []byte          // to the tools, sent just before a reply
	carried    []content.Block // the changes to the tools that a summary holds
	container  []byte          // the latest that a reply has named
	open       []string        // the ids of server calls that still have no result after it
	firstOpen  int             // the first of Calls that has no result
	unanswered int             // of Calls, those that have no result and are not detached
	late       *Call           // whose result the entry delivers
	detached   bool            // some of Calls are
	oldTools   bool            // it came before an upgrade that changed the tools
	paused     bool            // the model has more to say
	ends       bool            // one of its calls ends the run
	summary    bool            // it begins with a summary of all that came before
}

func newMessage(r *Record) *Entry {
	return &Entry{Record: r, content: r.Content, cites: cites(content.Decode(r.Content))}
}

func cites(blocks []content.Block) bool {
	return slices.ContainsFunc(blocks, func(b content.Block) bool {
		return b.Type() != "text" && b.Get("citations.enabled").Bool()
	})
}

// fromModel reports whether e is sent as the assistant's.
func (e *Entry) fromModel() bool {
	return e.Record.Kind == KindReply || e.Record.Kind == KindSummary
}

// finish takes in the result of one of the entry's calls.
func (e *Entry) finish(c *Call) {
	e.unmeasured = append(e.unmeasured, c)
	e.cites = e.cites || cites(c.Content)
	e.ends = e.ends || c.EndsRun && !c.Result.IsError && c.Interim == nil
	for e.firstOpen < len(e.Calls) && e.Calls[e.firstOpen].Status == Finished {
		e.firstOpen++
	}
}

// Last returns the last entry, or nil.
func (h *History) Last() *Entry {
	if len(h.Entries) == 0 {
		return nil
	}
	return h.Entries[len(h.Entries)-1]
}

// lastSpoken returns the last entry that is not a summary, or nil.
func (h *History) lastSpoken() *Entry {
	for _, e := range slices.Backward(h.Entries) {
		if e.Record.Kind != KindSummary {
			return e
		}
	}
	return nil
}

// Batch returns all the calls of the last reply, if any of them is unanswered.
func (h *History) Batch() []*Call {
	if e := h.Last(); e != nil && e.unanswered > 0 {
		return e.Calls
	}
	return nil
}

// awaitsReply reports whether it is the model's turn, given that no call is unfinished.
func (h *History) awaitsReply() bool {
	e := h.lastSpoken()
	switch {
	case e == nil:
		return false
	case !e.fromModel() || e.paused || len(e.open) > 0:
		return true
	}
	return len(e.Calls) > 0 && !e.ends
}

// Paused reports whether the next request goes on with a turn that the server paused.
func (h *History) Paused() bool { return h.Last() != nil && h.Last().paused }

// Cites reports whether some block turns citations on.
func (h *History) Cites() bool {
	return slices.ContainsFunc(h.Entries, func(e *Entry) bool { return e.cites })
}

func (h *History) openServerCalls() []string {
	if e := h.Last(); e != nil {
		return e.open
	}
	return nil
}

// release makes entries of the postponed messages once the API would take them, and
// reports whether it did.
func (h *History) release() bool {
	if len(h.postponed) == 0 || h.Batch() != nil || len(h.openServerCalls()) > 0 {
		return false
	}
	h.Entries = append(h.Entries, h.postponed...)
	h.postponed = nil
	return true
}

// addReply adds the entry of a reply that was not discarded.
func (h *History) addReply(r *Record, blocks []content.Block) *Entry {
	e := &Entry{Record: r, content: r.Content, container: r.Container}
	e.open = stillOpen(h.openServerCalls(), blocks)
	if len(r.Plans) == 0 {
		e.paused = pauses(r.Stop) || len(e.open) > 0
	}
	if len(r.Plans) == 0 && !e.paused {
		// The API refuses a finished turn that ends in thinking.
		kept := trimThinking(blocks)
		if len(kept) < len(blocks) {
			blocks, e.content = kept, content.Encode(kept...)
		}
	}
	if len(blocks) > 0 {
		e.summary = isSummary(blocks[0]) && len(h.openServerCalls()) == 0
		e.changes = h.takeChanges()
	}
	if e.container == nil {
		e.container = h.lastContainer()
	}
	h.Entries = append(h.Entries, e)
	return e
}

// lastReply returns the last entry that is the model's, or nil.
func (h *History) lastReply() *Entry {
	for _, e := range slices.Backward(h.Entries) {
		if e.fromModel() {
			return e
		}
	}
	return nil
}

func (h *History) lastContainer() []byte {
	if e := h.lastReply(); e != nil {
		return e.container
	}
	return nil
}

func pauses(stopReason string) bool { return stopReason == "pause_turn" || stopReason == "compaction" }

// isSummary is false for the block of a compaction that failed, which has no content.
func isSummary(b content.Block) bool { return b.Type() == "compaction" && b.Get("content").Str != "" }

func trimThinking(blocks []content.Block) []content.Block {
	for len(blocks) > 0 && blocks[len(blocks)-1].IsThinking() {
		blocks = blocks[:len(blocks)-1]
	}
	return blocks
}

func isServerCall(b content.Block) bool { return strings.HasSuffix(b.Type(), "_tool_use") }

func isServerResult(b content.Block) bool { return strings.HasSuffix(b.Type(), "_tool_result") }

// stillOpen returns the ids of the server calls that have no result after blocks,
// given those that had none before. It leaves that slice as it is.
func stillOpen(open []string, blocks []content.Block) []string {
	for _, b := range blocks {
		switch {
		case isServerCall(b):
			open = append(slices.Clip(open), b.Get("id").Str)
		case isServerResult(b):
			answered := b.Get("tool_use_id").Str
			open = slices.DeleteFunc(slices.Clone(open), func(id string) bool { return id == answered })
		}
	}
	return open
}

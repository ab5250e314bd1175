package journal

import (
	"cmp"
	"iter"
	"math"
	"time"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/rawjson"
)

// A Message is one of a request. It has either Content or Results.
type Message struct {
	Role    string // "user", "assistant" or "system"
	Content []byte // an array of blocks
	Results []*Call
	Late    bool // Results are of earlier replies; otherwise a detached call gets its Interim

	entry int // the place of the entry that it comes from
}

// Messages returns the messages of the entries from the given one on. With
// [History.Tail], they are those of the next request.
func (h *History) Messages(from int) iter.Seq[Message] {
	return func(yield func(Message) bool) {
		for i := from; i < len(h.Entries); i++ {
			e := h.Entries[i]
			if e.late != nil && e.late.Running {
				if !yield(Message{Role: "user", Results: []*Call{e.late}, Late: true, entry: i}) {
					return
				}
				continue
			}
			role := "user"
			if e.fromModel() {
				role = "assistant"
			}
			if e.content != nil {
				if e.changes != nil && !yield(Message{Role: "system", Content: e.changes, entry: i}) {
					return
				}
				if !yield(Message{Role: role, Content: e.content, entry: i}) {
					return
				}
			}
			if len(e.Calls) > 0 && !yield(Message{Role: "user", Results: e.Calls, entry: i}) {
				return
			}
		}
	}
}

// Tail returns the messages that end the next request and belong to no entry yet:
// changes to the tools, and the start of a reply that the request continues.
func (h *History) Tail() []Message {
	var tail []Message
	if changes := h.dueChanges(); changes != nil {
		tail = append(tail, Message{Role: "system", Content: changes, entry: len(h.Entries)})
	}
	if blocks := h.PartialBlocks(); len(blocks) > 0 {
		tail = append(tail, Message{Role: "assistant", Content: content.Encode(blocks...), entry: len(h.Entries)})
	}
	return tail
}

// FirstSent returns the first entry that a request needs. It skips what a summary
// replaces, which the API would ignore.
func (h *History) FirstSent() int {
	first := 0
	changed := false
	needed := 0 // the last entry that needs an earlier one, by holding a late result
	for i, e := range h.Entries {
		changed = changed || e.changes != nil
		switch {
		case e.Record.Kind == KindSummary: // it carries the changes to the tools itself
			first, changed = i, false
		case e.summary && !changed && needed <= i: // one that the server made midway does not
			first = i
		}
		if e.detached {
			needed = max(needed, e.lastArrival())
		}
	}
	return first
}

// lastArrival returns the place of the last entry that has, or will have, a result of e's calls.
func (e *Entry) lastArrival() (place int) {
	for _, c := range e.Calls {
		if c.Running {
			place = max(place, cmp.Or(c.arrival, math.MaxInt))
		}
	}
	return place
}

// dueChanges returns the changes to the tools that the next request can carry.
// The API takes them only between a user's turn and a reply.
func (h *History) dueChanges() []byte {
	e := h.Last()
	if len(h.changes) == 0 || e == nil || len(e.open) > 0 {
		return nil
	}
	if e.fromModel() && len(e.Calls) == 0 {
		return nil
	}
	return content.Encode(h.changes...)
}

// takeChanges returns the due changes, for the entry of the reply that has seen them.
func (h *History) takeChanges() []byte {
	changes := h.dueChanges()
	if changes != nil {
		h.changes = nil
	}
	return changes
}

// Container returns the id of the server's code container, or "" if there is none
// or it has expired. Code that waits for a result keeps its container.
func (h *History) Container(now time.Time) string {
	if container := h.partialContainer(); container != nil {
		return rawjson.View(container).Get("id").Str
	}
	e := h.lastReply()
	if e == nil {
		return ""
	}
	container := rawjson.View(e.container)
	expires := container.Get("expires_at")
	if len(e.open) == 0 && expires.Exists() && expires.Time().Before(now) {
		return ""
	}
	return container.Get("id").Str
}

// AwaitsAnswer reports whether the next reply should end with an answer that
// matches [Run.Schema]. While that message is postponed, the model has not seen it.
func (j *Journal) AwaitsAnswer() bool { return j.Run.Schema != nil && len(j.History.postponed) == 0 }

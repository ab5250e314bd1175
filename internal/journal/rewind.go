package journal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/content"
)

// Rewind returns the records that leave the last exchange out of later requests.
// The caller must have ruled out a call [Journal.InFlight].
func (j *Journal) Rewind() ([]*Record, error) {
	h := &j.History
	if len(h.Entries) == 0 {
		return nil, errors.New("tenon: there is nothing to rewind")
	}
	r := &Record{Kind: KindRewind, Entry: h.lastExchange()}
	for r.Entry > 0 && h.Entries[r.Entry-1].cannotBeLast() {
		r.Entry--
	}
	var records []*Record
	closing := map[string]*Record{}
	for _, e := range h.Entries[r.Entry:] {
		for c := range e.unfinished {
			closing[c.ID] = c.close("the conversation was rewound")
			records = append(records, closing[c.ID])
		}
	}

	var tools []string
	for _, e := range slices.Concat(h.Entries[r.Entry:], h.postponed) {
		r.Effects = append(r.Effects, e.Record.Effects...) // of an earlier rewind
		calls := e.Calls
		if e.late != nil && !slices.Contains(h.Entries[r.Entry:], e.late.entry) {
			calls = []*Call{e.late}
		}
		for _, c := range calls {
			tools = append(tools, fmt.Sprintf("%.128s", c.Name))
			result := cmp.Or(c.Result, closing[c.ID])
			if c.Effect != ReadOnly && !result.NotRun {
				r.Effects = append(r.Effects, describeEffect(c, result))
			}
		}
	}
	r.Content = content.Encode(content.Text(rewindNote(tools, r.Effects)))
	return append(records, r), nil
}

// cannotBeLast reports whether e leaves open a server call that began with other tools,
// which the API would not go on with.
func (e *Entry) cannotBeLast() bool { return e.oldTools && len(e.open) > 0 }

func describeEffect(c *Call, result *Record) string {
	status := "succeeded"
	switch {
	case result.Unknown:
		status = "its outcome is unknown"
	case result.IsError:
		status = "reported an error"
	}
	return fmt.Sprintf("- %s %.500s: %s", c.Name, c.Input, status)
}

// rewindNote tells the model what it can no longer see.
func rewindNote(tools, effects []string) string {
	var note string
	if len(tools) > 0 {
		slices.Sort(tools)
		note = "Your last calls to " + strings.Join(slices.Compact(tools), ", ") +
			" and their results were removed from this conversation. The same results may be refused again.\n"
	}
	if len(effects) > 0 {
		note += "These calls are no longer shown, but were made. Do not repeat them:\n" + strings.Join(effects, "\n")
	}
	return note
}

// lastExchange returns the entry at which the last exchange begins. That is a reply
// whose results have no answer yet, or else the user's last messages.
func (h *History) lastExchange() int {
	n := len(h.Entries)
	if h.Last().Record.Kind == KindSummary {
		return n - 1
	}
	start := h.startOfMessages(n)
	if slices.ContainsFunc(h.Entries[start:], func(e *Entry) bool { return e.late != nil }) {
		return start // a result that came late is an exchange of its own
	}
	if start > 0 && len(h.Entries[start-1].Calls) > 0 {
		return start - 1
	}
	typedByUser := func(e *Entry) bool { return e.Record.Kind == KindUser && !e.Record.Correction }
	if start == 0 || slices.ContainsFunc(h.Entries[start:], typedByUser) {
		return start
	}
	return h.startOfMessages(start - 1) // the last reply goes, with the messages that it answered
}

// startOfMessages returns where the user's entries just before end begin.
func (h *History) startOfMessages(end int) int {
	for end > 0 && !h.Entries[end-1].fromModel() {
		end--
	}
	return end
}

// Rewound reports whether a rewind has left r, or the call that it is about, out of later requests.
func (j *Journal) Rewound(r *Record) bool {
	if c := j.calls[r.Call]; c != nil && c.entry != nil && j.rewound[c.entry.Record] {
		return true
	}
	return j.rewound[r]
}

func (j *Journal) fitsRewind(r *Record) bool {
	isOpen := func(e *Entry) bool { return slices.Contains(j.open, e) }
	return j.namesEntry(r) && !slices.ContainsFunc(j.History.Entries[r.Entry:], isOpen)
}

func (j *Journal) namesEntry(r *Record) bool {
	return 0 <= r.Entry && r.Entry <= len(j.History.Entries) && j.History.Batch() == nil
}

func (j *Journal) applyRewind(r *Record) {
	for _, e := range slices.Concat(j.History.Entries[r.Entry:], j.History.postponed) {
		set(&j.rewound, e.Record, true)
		if e.late != nil {
			e.late.arrival = 0
		}
	}
	j.arrived = slices.DeleteFunc(j.arrived, func(c *Call) bool { return j.rewound[c.entry.Record] })
	if h := &j.History; r.Entry == len(h.Entries)-1 && h.Last().Record.Kind == KindSummary {
		h.changes = slices.Concat(h.Last().carried, h.changes) // all else is as it was before the summary
		h.Entries = h.Entries[:r.Entry]
		h.Edits++
		return
	}
	j.History = History{Entries: j.History.Entries[:r.Entry], Edits: j.History.Edits + 1}
	if r.Content != nil {
		j.History.postponed = []*Entry{newMessage(r)}
	}
	j.dropHolds()
	run := &j.Run
	run.Text, run.Answer = "", nil
	run.fault, run.denial = nil, nil
	run.cleared, run.withheld = false, false
	run.retries = retries{}
	run.failures = failures{}
}

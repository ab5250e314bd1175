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
// The caller must have ruled out [WaitForCall].
func (j *Journal) Rewind() ([]*Record, error) {
	h := &j.History
	if len(h.Entries) == 0 {
		return nil, errors.New("tenon: there is nothing to rewind")
	}
	records := j.closeCalls("the conversation was rewound")
	closing := map[string]*Record{}
	for _, result := range records {
		closing[result.Call] = result
	}

	r := &Record{Kind: KindRewind, Entry: h.lastExchange()}
	var tools []string
	for _, e := range slices.Concat(h.Entries[r.Entry:], h.postponed) {
		r.Effects = append(r.Effects, e.Record.Effects...) // of an earlier rewind
		for _, c := range e.Calls {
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

func (j *Journal) namesEntry(r *Record) bool {
	return 0 <= r.Entry && r.Entry <= len(j.History.Entries) && j.History.Batch() == nil
}

func (j *Journal) applyRewind(r *Record) {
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
	run := &j.Run
	run.Text, run.Answer = "", nil
	run.fault = nil
	run.retries = retries{}
	run.failures = failures{}
}

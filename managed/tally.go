package managed

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/journal"
)

// A tally says which of a session's events a journal has counted. An exchange reads
// all that follows the last reply in the history, and so meets again the replies that
// were discarded or rewound, and the turns that failed.
//
// It comes from the ids of the journal's records, which are stored together with the
// usage. An id is that of an idle event, and covers all that led up to it, or else it
// lists the ends of single requests.
type tally struct {
	paid    map[string]bool
	replies map[string]bool // the idle events whose replies were recorded whole
}

func tallyOf(j *journal.Journal) tally {
	t := tally{paid: map[string]bool{}, replies: map[string]bool{}}
	for _, r := range j.Records {
		if r.Kind != journal.KindReply {
			continue
		}
		for id := range strings.FieldsSeq(r.ID) {
			t.paid[id] = true
			if r.Stop != "" {
				t.replies[id] = true
			}
		}
	}
	return t
}

// unpaid returns the ends of the requests in a view's ledger that are yet to be paid for.
func (t tally) unpaid(ledger []gjson.Result) []gjson.Result {
	var requests []gjson.Result
	for _, e := range sinceIdle(ledger, t.paid) {
		if e.Get("type").Str == requestEnd && !t.paid[e.Get("id").Str] {
			requests = append(requests, e)
		}
	}
	return requests
}

// sinceIdle returns the events after the last idle one that is among ids, or else all.
func sinceIdle(events []gjson.Result, ids map[string]bool) []gjson.Result {
	for i, e := range slices.Backward(events) {
		if e.Get("type").Str == statusIdle && ids[e.Get("id").Str] {
			return events[i+1:]
		}
	}
	return events
}

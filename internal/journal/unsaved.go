package journal

import (
	"bytes"
	"slices"

	"github.com/tenon/tenon/internal/content"
)

// Reconcile takes the records of calls that have run, which a store has not accepted yet,
// and returns those that still have to be appended. Meanwhile a call may have been settled
// elsewhere. Its result is then marked as late or, if it is a read's, dropped. If it was
// another run that settled it, and not an answer or a cancel, overtaken is its id.
func (j *Journal) Reconcile(records []*Record) (left []*Record, overtaken string) {
	if j.has(records[0]) { // the append that failed had been committed
		return nil, ""
	}
	left = records[:0]
	for _, r := range records {
		c := j.calls[r.Call]
		switch {
		case r.Kind == KindProgress:
			r.Usage = r.ChildTotal.Minus(j.childTotals[r.Call])
			if r.Usage.Tokens() > 0 {
				left = append(left, r)
			}
		case r.Kind == KindSuspend && c.cancelled && c.Status != Finished:
			left = append(left, unknownOutcome("no result came: the run was cancelled").Record(c.ID))
		case c.Status != Finished:
			left = append(left, r)
		default:
			if !c.Result.isInput() {
				overtaken = r.Call
			}
			if r.Kind == KindResult && c.Effect != ReadOnly {
				r.Late = true
				left = append(left, r)
			}
		}
	}
	return left, overtaken
}

// has reports whether j has the commit that r began.
func (j *Journal) has(r *Record) bool {
	return r.Nonce != "" && slices.ContainsFunc(j.Records, func(other *Record) bool { return other.Nonce == r.Nonce })
}

// DropUnstorable puts an error in place of each result that no record can hold, such
// as one nested too deeply, which would otherwise stop its conversation for good.
// It reports whether there was one.
func DropUnstorable(results []*Record) (dropped bool) {
	for _, r := range results {
		_, err := r.Encode()
		replaced := r.Data == nil && bytes.Equal(r.Content, unstorable)
		if err != nil && !replaced {
			r.Content, r.Data, r.IsError = unstorable, nil, true
			dropped = true
		}
	}
	return dropped
}

var unstorable = content.Encode(content.Text("Error: the tool ran, but its result is JSON that cannot be stored."))

package journal

import (
	"bytes"

	"github.com/tenon/tenon/internal/content"
)

// Reconcile takes results that a store has not accepted yet, and returns those that
// still have to be appended. Meanwhile another writer may have settled a call. Then
// overtaken is its id, and its result is marked as late or, if it is a read's, dropped.
func (j *Journal) Reconcile(results []*Record) (left []*Record, overtaken string) {
	left = results[:0]
	for _, r := range results {
		c := j.calls[r.Call]
		if c.Status != Finished {
			left = append(left, r)
			continue
		}
		overtaken = r.Call
		isOwn := r.Nonce != "" && r.Nonce == c.Result.Nonce // the append that failed had been committed
		if c.Effect != ReadOnly && !isOwn {
			r.Late = true
			left = append(left, r)
		}
	}
	return left, overtaken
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

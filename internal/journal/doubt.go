package journal

import (
	"cmp"

	"github.com/tenon/tenon/internal/rawjson"
)

// doubts are a run's calls of unknown outcome. The model may well repeat such a
// call, so later calls to the same tool need approval.
type doubts struct {
	tools map[string]bool
	since int // the position of the record that raised the last one

	// firstTries has the ids of the idempotent calls among them. The same call
	// again is safe, provided that it has the same idempotency key.
	firstTries map[likeness]string
}

// A likeness is equal for calls to one tool with one input, however that is spelled.
type likeness struct{ name, input string }

func likenessOf(p Plan) likeness { return likeness{p.Name, string(rawjson.Canonical(p.Input))} }

// update takes in the result of c, and reports whether it raises a doubt.
func (d *doubts) update(c *Call) bool {
	if !c.Result.Unknown || c.Effect == ReadOnly {
		if !c.Result.IsError && c.FirstTry != "" {
			delete(d.firstTries, likenessOf(c.Plan))
		}
		return false
	}
	if d.tools == nil {
		d.tools = map[string]bool{}
		d.firstTries = map[likeness]string{}
	}
	d.tools[c.Name] = true
	if c.Effect == Idempotent && c.Child == "" { // a new call is a new conversation, with other keys
		d.firstTries[likenessOf(c.Plan)] = cmp.Or(c.FirstTry, c.ID)
	}
	return true
}

// firstTryOf returns the id of the call that p repeats, if its outcome is unknown.
func (d *doubts) firstTryOf(p Plan) string {
	if len(d.firstTries) == 0 {
		return ""
	}
	return d.firstTries[likenessOf(p)]
}

// cover reports whether a doubt makes c need approval. It is too late for a call that
// has been handed over.
func (d *doubts) cover(c *Call) bool {
	safeRepeat := c.FirstTry != "" && c.Effect == Idempotent
	return d.tools[c.Name] && !safeRepeat && c.Status != Handed
}

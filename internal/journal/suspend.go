package journal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A call is suspended when its handler returns without a result. It then waits until
// the application answers it, or wakes it so that the handler runs again. A sub-agent
// that waits suspends its call too, and the calls that it waits for are nested in it.

// maxNoteBytes bounds a note on a call's progress.
const maxNoteBytes = 4 << 10

func clip(note string) string {
	if len(note) > maxNoteBytes {
		note = prefix(note, maxNoteBytes)
	}
	return strings.ToValidUTF8(note, "\uFFFD")
}

// Suspension is the outcome of a handler that has suspended its call. A sub-agent's
// has the calls that it waits for.
func Suspension(note string, nested []*Call) *Outcome {
	o := &Outcome{suspension: &Record{Kind: KindSuspend, Note: clip(note)}}
	for _, c := range nested {
		p := c.Plan
		p.NeedsApproval = c.Status == Held
		p.Declared = c.Status == Handed
		p.Note = c.Progress
		o.suspension.Plans = append(o.suspension.Plans, p)
	}
	return o
}

// Suspends reports whether o is no result, but leaves the call waiting for one.
func (o *Outcome) Suspends() bool { return o.suspension != nil }

// nestedIn joins the id of a sub-agent's call to that of a call in its conversation.
const nestedIn = "/"

// NestedID returns the id by which a sub-agent's caller knows one of its calls.
func NestedID(parent, inner string) string { return parent + nestedIn + inner }

func (j *Journal) applySuspend(r *Record) {
	c := j.calls[r.Call]
	c.Progress = cmp.Or(r.Note, c.Progress)
	c.Start = nil
	c.Entries++
	c.nested = nil
	c.suspended = !c.wokenEarly
	c.wokenEarly = false
	if c.suspended {
		for _, p := range r.Plans {
			c.nested = append(c.nested, nestedCall(c, p))
		}
	}
	j.placeFrom(c)
}

func nestedCall(parent *Call, p Plan) *Call {
	c := &Call{Plan: p, Status: Suspended, Progress: p.Note}
	c.ID = NestedID(parent.ID, p.ID)
	if p.NeedsApproval {
		c.Status = Held
	} else if p.Declared {
		c.Status = Handed
	}
	return c
}

// Delegate returns the unfinished call of the sub-agent in whose conversation id names a
// call, and the id that this call has there. If id is not nested, it returns nil.
func (j *Journal) Delegate(id string) (parent *Call, innerID string, err error) {
	parentID, innerID, isNested := strings.Cut(id, nestedIn)
	parent = j.calls[parentID]
	if !isNested || parent == nil || parent.Child == "" {
		return nil, "", nil
	}
	if parent.Status == Finished || parent.cancelled {
		return nil, "", fmt.Errorf("%w: call %s was withdrawn, as its sub-agent's work is over", ErrConflict, id)
	}
	return parent, innerID, nil
}

// Wake returns the record that has a suspended call's handler run again. If the call is
// a sub-agent's, settled is the nested call that it no longer waits for.
func (j *Journal) Wake(id, settled string) ([]*Record, error) {
	c, err := j.openCall(id)
	if err != nil {
		return nil, err
	}
	if c.Start == nil && c.Entries == 0 {
		return nil, fmt.Errorf("tenon: call %s to %s is not suspended", id, c.Name)
	}
	return []*Record{{Kind: KindWake, Call: id, Note: settled}}, nil
}

func (j *Journal) applyWake(r *Record) {
	c := j.calls[r.Call]
	c.nested = slices.DeleteFunc(slices.Clone(c.nested), func(nested *Call) bool { return nested.ID == r.Note })

	// A handler that may be at work has perhaps not seen what the wake is about.
	c.wokenEarly = !c.suspended
	c.suspended = false
	j.Revision++
	j.placeFrom(c)
}

// Progress returns the record of a note on an unfinished call.
func (j *Journal) Progress(id, note string) ([]*Record, error) {
	if _, err := j.openCall(id); err != nil {
		return nil, err
	}
	return []*Record{{Kind: KindProgress, Skippable: true, Call: id, Note: clip(note)}}, nil
}

// Spending returns the record that counts what a call's sub-agent has used in all.
// [Journal.Reconcile] works out how much of that is new.
func Spending(id string, total Usage) *Record {
	return &Record{Kind: KindProgress, Skippable: true, Call: id, ChildTotal: total}
}

func (j *Journal) namesCall(r *Record) bool { return j.calls[r.Call] != nil }

func (j *Journal) applyProgress(r *Record) {
	if r.ChildTotal != (Usage{}) {
		set(&j.childTotals, r.Call, r.ChildTotal)
	}
	if c := j.calls[r.Call]; r.Note != "" && c.Status != Finished {
		c.Progress = r.Note
	}
}

// ChildTotal returns what the sub-agent of a call has used, as far as it is recorded.
func (j *Journal) ChildTotal(id string) Usage { return j.childTotals[id] }

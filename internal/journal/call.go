package journal

import (
	"iter"
	"slices"

	"github.com/tenon/tenon/internal/content"
)

// A Status says where a call stands. docs/architecture.md has a diagram.
type Status int

// The statuses of a call.
const (
	Queued   Status = iota // it waits for earlier calls of its reply
	Held                   // it waits for approval
	Ready                  // its handler may start
	Handed                 // it is declared, and waits for the application, which may have run it by now
	Started                // its start is recorded, so its side effect may have happened
	Finished               // it has its result
)

func (s Status) String() string {
	return [...]string{"queued", "held", "ready", "handed", "started", "finished"}[s]
}

// A Call is a plan and what has become of it. Once it is finished it no longer changes.
type Call struct {
	Plan
	Status Status

	// The records about the call, each nil until there is one.
	Approval, Start, Result *Record

	Content []content.Block // of the result

	// FirstTry is the id of the idempotent call of unknown outcome that this one
	// repeats, and whose idempotency key it takes.
	FirstTry string

	size *size // of the result, once it has been needed
}

// MayStart reports whether the call's handler may start now. It is the only rule for
// that, in a recorded reply and in one that is still arriving.
func (c *Call) MayStart() bool {
	return c.Status == Ready || c.Status == Started && c.Effect != Writes
}

// A queue gives the unfinished calls of one reply their statuses, in order.
type queue struct {
	all barrier // the calls so far

	// Declared calls are handed over together, and the application runs them in
	// order. So one that is handed over does not hold up the next.
	unhanded barrier
}

// place sets the status of c, which is next in the queue.
func (q *queue) place(c *Call, d *doubts) {
	c.Status = q.statusOf(c, d)
	q.all.add(c)
	if c.Status != Handed {
		q.unhanded.add(c)
	}
}

func (q *queue) statusOf(c *Call, d *doubts) Status {
	started := c.Start != nil
	needsApproval := c.NeedsApproval || d.cover(c)
	switch {
	case started && (c.Effect == Writes || !c.Declared):
		return Started
	case needsApproval && c.Approval == nil && !started:
		return Held
	case c.Declared && q.unhanded.passes(c):
		return Handed
	case !c.Declared && q.all.passes(c):
		return Ready
	}
	return Queued
}

// A barrier stands for the unfinished calls before one. A read waits for those of
// them that are not reads, and any other call waits for them all.
type barrier struct{ anyCall, anyEffect bool }

func (b *barrier) add(c *Call) {
	b.anyCall = true
	b.anyEffect = b.anyEffect || c.Effect != ReadOnly
}

func (b *barrier) passes(c *Call) bool {
	if c.Effect == ReadOnly {
		return !b.anyEffect
	}
	return !b.anyCall
}

// placeAll sets the status of every unfinished call.
func (j *Journal) placeAll() {
	var q queue
	for c := range j.unfinished() {
		q.place(c, &j.Run.doubts)
	}
}

// placeFront is like placeAll after a change that concerns only the order of calls.
// It stops where nothing can pass, so a reply of many writes costs each of them little.
func (j *Journal) placeFront() {
	var q queue
	for c := range j.unfinished() {
		q.place(c, &j.Run.doubts)
		if q.unhanded.anyEffect {
			return
		}
	}
}

// unfinished returns the calls that have no result, in order.
func (j *Journal) unfinished() iter.Seq[*Call] {
	return func(yield func(*Call) bool) {
		e := j.History.Last()
		if e == nil {
			return
		}
		for _, c := range e.Calls[e.firstOpen:] {
			if c.Status != Finished && !yield(c) {
				return
			}
		}
	}
}

// Pending returns the calls that wait for a person or for the application, in order.
func (j *Journal) Pending() []*Call {
	var calls []*Call
	for c := range j.unfinished() {
		if c.Status == Held || c.Status == Handed {
			calls = append(calls, c)
		}
	}
	return calls
}

func (j *Journal) isOpen(id string) bool {
	c := j.calls[id]
	return c != nil && c.Status != Finished
}

func (j *Journal) namesOpenCall(r *Record) bool { return j.isOpen(r.Call) }

func (j *Journal) fitsGate(r *Record) bool {
	return !slices.ContainsFunc(r.Plans, func(p Plan) bool { return !j.isOpen(p.ID) })
}

func (j *Journal) applyGate(r *Record) {
	for _, p := range r.Plans {
		j.calls[p.ID].Plan = p
	}
	j.placeAll()
}

func (j *Journal) applyApproval(r *Record) {
	if r.Denied {
		return // its result follows in the same commit
	}
	j.calls[r.Call].Approval = r
	j.placeAll()
}

func (j *Journal) applyStart(r *Record) {
	c := j.calls[r.Call]
	c.Start = r
	c.Status = Started
	j.placeFront()
}

func (j *Journal) fitsResult(r *Record) bool {
	if r.Late {
		return r.Content != nil && j.calls[r.Call] != nil
	}
	return r.Content != nil && j.isOpen(r.Call)
}

func (j *Journal) applyResult(r *Record) {
	if r.Late {
		return
	}
	c := j.calls[r.Call]
	c.Result = r
	c.Content = content.Decode(r.Content)
	c.Status = Finished

	e := j.History.Last()
	e.finish(c)
	if j.Run.doubts.update(c) {
		j.placeAll()
	} else {
		j.placeFront()
	}
	if e.firstOpen == len(e.Calls) {
		j.finished = append(j.finished, e.Calls...)
		j.Run.failures.update(e.Calls)
	}
}

package journal

import (
	"slices"

	"github.com/tenon/tenon/internal/content"
)

// A Status says where a call stands. docs/reference/architecture.md has a diagram.
type Status int

// The statuses of a call.
const (
	Queued    Status = iota // it waits for earlier calls of its reply
	Held                    // it waits for approval
	Ready                   // its handler may start
	Handed                  // it is declared, and waits for the application, which may have run it by now
	Started                 // its start is recorded, so its side effect may have happened
	Suspended               // its handler has returned, and it waits to be answered or woken
	Finished                // it has its result
)

func (s Status) String() string {
	return [...]string{"queued", "held", "ready", "handed", "started", "suspended", "finished"}[s]
}

// A Call is a plan and what has become of it. Once it is finished, only Running can change.
type Call struct {
	Plan
	Status Status

	// The records about the call, each nil until there is one.
	Approval, Edit, Start, Interim, Result *Record

	Progress string // the last note on it
	Entries  int    // how often its handler has suspended it
	Running  bool   // it is detached, and sent in the API's own form

	Content []content.Block // of the result

	// FirstTry is the id of the idempotent call of unknown outcome that this one
	// repeats, and whose idempotency key it takes.
	FirstTry string

	entry      *Entry
	index      int     // among the entry's calls
	ahead      queue   // of the calls before it, when it was last placed
	nested     []*Call // that its sub-agent waits for
	arrival    int     // the place of the entry that delivers the result of a detached call, or 0
	suspended  bool
	wokenEarly bool // it was woken before it was suspended, so it runs once more
	cancelled  bool // it had started when the run was cancelled
}

// MayStart reports whether the call's handler may start now. It is the only rule for
// that, in a recorded reply and in one that is still arriving.
func (c *Call) MayStart() bool {
	mayRepeat := c.Status == Started && c.Effect != Writes && !c.cancelled
	return c.Status == Ready && !c.Waits || mayRepeat
}

// Pending returns the calls that wait for a person or for the application, in order.
// In place of a sub-agent's call it has those that the sub-agent waits for.
func (j *Journal) Pending() []*Call {
	calls := slices.Clone(j.holds)
	if j.isHeld() {
		return calls
	}
	for c := range j.Unfinished {
		switch {
		case c.cancelled:
		case c.Child != "" && c.Status != Held:
			calls = append(calls, c.nested...)
		case c.Status == Held || c.Status == Handed || c.Status == Suspended:
			calls = append(calls, c)
		}
	}
	return calls
}

func (j *Journal) isOpen(id string) bool {
	c := j.calls[id]
	return c != nil && c.Status != Finished && !c.Step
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

func (j *Journal) applyEdit(r *Record) {
	for _, p := range r.Plans {
		c := j.calls[p.ID]
		c.Edit = r
		c.FirstTry = "" // with other input it repeats nothing
	}
	j.applyGate(r)
	j.Revision++
}

func (j *Journal) fitsApproval(r *Record) bool {
	return j.isOpen(r.Call) || slices.Contains(j.holds, j.calls[r.Call])
}

func (j *Journal) applyApproval(r *Record) {
	switch c := j.calls[r.Call]; {
	case c.Step:
		j.decideHold(c, r)
	case !r.Denied: // a denial's result follows in the same commit
		c.Approval = r
		j.placeFrom(c)
	}
}

func (j *Journal) applyStart(r *Record) {
	c := j.calls[r.Call]
	c.Start = r
	c.Status = Started
	c.wokenEarly = false
	j.lastStarted = c
	j.placeFrom(c)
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
	c.nested = nil

	e := c.entry
	e.finish(c)
	if e.firstOpen == len(e.Calls) {
		j.open = slices.DeleteFunc(j.open, func(other *Entry) bool { return other == e })
	}
	wasDoubted := j.Run.doubts.tools[c.Name]
	if j.Run.doubts.update(c) {
		j.Run.doubts.since = len(j.Records)
	}
	if j.Run.doubts.tools[c.Name] == wasDoubted {
		j.placeFrom(c)
	} else {
		j.placeAll()
	}
	if c.Interim == nil {
		j.answered(c)
	} else {
		j.finished = append(j.finished, c)
		j.arrived = append(j.arrived, c)
	}
}

// answered notes that the model can be told something of c: its result, or that it is running.
func (j *Journal) answered(c *Call) {
	e := c.entry
	e.unanswered--
	if e.unanswered > 0 {
		return
	}
	for _, c := range e.Calls {
		if c.Interim == nil {
			j.finished = append(j.finished, c)
		}
	}
	j.Run.failures.update(e.Calls)
}

package journal

// A queue gives the unfinished calls of one reply their statuses, in order.
type queue struct {
	all barrier // the calls so far

	// Declared calls are handed over together, and the application runs them in
	// order. So one that is handed over does not hold up the next.
	unhanded barrier
}

// place sets the status of c, which is next in the queue.
func (q *queue) place(c *Call, d *doubts) {
	c.ahead = *q
	c.Status = q.statusOf(c, d)
	if c.inBackground() {
		return
	}
	q.all.add(c)
	if c.Status != Handed {
		q.unhanded.add(c)
	}
}

func (q *queue) statusOf(c *Call, d *doubts) Status {
	started := c.Start != nil
	lostHandler := c.Declared && c.Effect != Writes // it can run again, but only by the application
	needsApproval := c.NeedsApproval || d.cover(c) || c.Status == Held
	switch {
	case c.suspended:
		return Suspended
	case started && !lostHandler:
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
// them that have side effects, and any other call waits for them all.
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

// placeAll sets the status of every unfinished call. Each reply has its own queue.
func (j *Journal) placeAll() {
	for _, e := range j.open {
		var q queue
		for c := range e.unfinished {
			q.place(c, &j.Run.doubts)
		}
	}
}

// placeFrom is like placeAll after a change to one call. It stops at the first later call that
// finds the queue as it was, so a reply of thousands of calls costs each of them little.
func (j *Journal) placeFrom(changed *Call) {
	q := changed.ahead
	for _, c := range changed.entry.Calls[changed.index:] {
		switch {
		case c.Status == Finished:
		case c != changed && c.ahead == q:
			return
		default:
			q.place(c, &j.Run.doubts)
		}
	}
}

// unfinished yields the entry's calls that have no result, in order.
func (e *Entry) unfinished(yield func(*Call) bool) {
	for _, c := range e.Calls[e.firstOpen:] {
		if c.Status != Finished && !yield(c) {
			return
		}
	}
}

// HasUnfinished reports whether some call has no result.
func (j *Journal) HasUnfinished() bool { return len(j.open) > 0 }

// Unfinished yields the calls that have no result, oldest first.
func (j *Journal) Unfinished(yield func(*Call) bool) {
	for _, e := range j.open {
		for c := range e.unfinished {
			if !yield(c) {
				return
			}
		}
	}
}

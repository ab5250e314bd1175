package tenon

import (
	"iter"
	"time"
)

// A State says where a conversation stands.
type State string

// The states of a conversation.
const (
	StateRunning State = "running" // there is work to do, whether or not a process is doing it
	StateWaiting State = "waiting" // for an approval or an answer
	StateDone    State = "done"    // until the next user message
	StateStopped State = "stopped" // by a limit or an unusable reply
)

// A decision is what comes next. Without ask, run or abandon there is nothing to
// do, and err says why unless the conversation is done.
type decision struct {
	state   State
	ask     bool    // the model
	run     []*call // side by side
	abandon *call   // it started, and its deadline has passed with no result
	err     error
}

// decide is the whole policy of a run, as a pure function of the journal. Running,
// stepping by hand and resuming after a crash all follow it.
func (j *journal) decide(l *Limits, now time.Time) decision {
	stop := func(err error) decision { return decision{state: StateStopped, err: err} }
	late := l.Time > 0 && j.elapsed >= l.Time
	if calls := j.unfinished(); calls != nil {
		d := j.decideCalls(calls, now)
		if late && d.run != nil {
			return stop(&LimitError{"Time", l.Time})
		}
		return d
	}
	switch e := j.last(); {
	case j.fault != nil:
		return stop(j.fault)
	case e == nil, j.opening.Model == "", e.isReply() && len(e.open) == 0 && (e.ends || len(e.calls) == 0 && !e.paused):
		return decision{state: StateDone}
	case l.Repeats > 0 && j.repeats >= l.Repeats:
		return stop(&LimitError{"Repeats", l.Repeats})
	case late:
		return stop(&LimitError{"Time", l.Time})
	}
	if err := l.spent(j.usage); err != nil {
		return stop(err)
	}
	return decision{state: StateRunning, ask: true}
}

func (j *journal) decideCalls(calls []*call, now time.Time) decision {
	d := decision{state: StateRunning}
	var ahead barrier
	for _, c := range calls {
		if c.result != nil {
			continue
		}
		switch {
		case c.inFlight() && now.Before(c.start.Deadline):
			d.err = &BusyError{j.export(c), c.start.Deadline}
		case c.inFlight():
			d.abandon = c
		case !c.Declared && !j.needsApproval(c) && ahead.passes(c):
			d.run = append(d.run, c)
		}
		if ahead.add(c); ahead.write {
			break // nothing passes it
		}
	}
	if d.run == nil && d.abandon == nil && d.err == nil {
		d.state, d.err = StateWaiting, ErrPending
	}
	return d
}

// inFlight reports whether a call with no result has started and must not run again.
func (c *call) inFlight() bool { return c.start != nil && c.Effect == writes }

// pending returns the calls that wait for a person or for the caller. Declared calls
// are handed over together, in order, so they do not hold each other up.
func (j *journal) pending() iter.Seq[*call] {
	return func(yield func(*call) bool) {
		var ahead barrier
		for _, c := range j.unfinished() {
			if c.result != nil {
				continue
			}
			held := j.needsApproval(c)
			handed := c.Declared && !held && !c.inFlight() && ahead.passes(c)
			if (held || handed) && !yield(c) {
				return
			}
			if !handed {
				ahead.add(c)
			}
		}
	}
}

// handedOver reports whether c waits for the caller, who may have run it by now.
func (j *journal) handedOver(c *call) bool {
	if !c.Declared || j.needsApproval(c) {
		return false
	}
	for p := range j.pending() {
		if p == c {
			return true
		}
	}
	return false
}

// A barrier stands for the unfinished calls before one: a read waits for the
// writes among them, and a write for them all.
type barrier struct{ any, write bool }

func (b *barrier) add(c *call) { b.any, b.write = true, b.write || c.Effect != reads }

func (b *barrier) passes(c *call) bool { return !b.any || !b.write && c.Effect == reads }

package tenon

import "time"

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
	pending []*call // on a person, or on the caller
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
	// Declared calls are handed over together, in order, so they do not hold each other up.
	var ahead, aheadOfDeclared barrier
	for _, c := range calls {
		if c.result != nil {
			continue
		}
		handed := false
		switch {
		case c.start != nil && c.Effect == writes && now.Before(c.start.Deadline):
			d.err = &BusyError{j.export(c), c.start.Deadline}
		case c.start != nil && c.Effect == writes:
			d.abandon = c
		case j.needsApproval(c):
			d.pending = append(d.pending, c)
		case c.Declared:
			if handed = aheadOfDeclared.passes(c); handed {
				d.pending = append(d.pending, c)
			}
		case ahead.passes(c):
			d.run = append(d.run, c)
		}
		if ahead.add(c); !handed {
			aheadOfDeclared.add(c)
		}
	}
	if d.run == nil && d.abandon == nil && d.err == nil {
		d.state, d.err = StateWaiting, ErrPending
	}
	return d
}

// A barrier stands for the unfinished calls before one: a read waits for the
// writes among them, and a write for them all.
type barrier struct{ any, write bool }

func (b *barrier) add(c *call) { b.any, b.write = true, b.write || c.Effect != reads }

func (b *barrier) passes(c *call) bool { return !b.any || !b.write && c.Effect == reads }

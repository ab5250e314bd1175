package tenon

import (
	"context"
	"time"

	"github.com/tenon/tenon/internal/journal"
)

// A timeLimit is a context that ends when a run's time is up.
type timeLimit struct {
	ctx      context.Context
	cancel   context.CancelFunc
	deadline time.Time
}

// withTimeLimit returns a context that ends with the run's work, or when its time is up.
//
// The time between steps does not count, so each step's deadline is a little later than
// the last. Setting a timer can wake a thread, so steps share a context for as long as it
// ends neither early nor much late: by a thousandth of the time left, and 10 ms at most.
func (r *run) withTimeLimit() context.Context {
	limit := r.conv.limits.Time
	if limit < 0 {
		return r.work
	}
	left := limit - r.conv.journal.Run.Elapsed
	due := time.Now().Add(left)
	slack := min(left/1000, 10*time.Millisecond)
	t := &r.timeLimit
	if late := t.deadline.Sub(due); t.ctx != nil && 0 <= late && late <= slack {
		return t.ctx
	}
	t.drop()
	t.deadline = due.Add(slack)
	t.ctx, t.cancel = context.WithDeadlineCause(r.work, t.deadline, &LimitError{Limit: "Time", value: limit})
	return t.ctx
}

func (t *timeLimit) drop() {
	if t.ctx != nil {
		t.cancel()
		t.ctx = nil
	}
}

// outOfTime reports whether ctx, from withTimeLimit, ended for that limit alone.
func (r *run) outOfTime(ctx context.Context) bool { return ctx.Err() != nil && r.work.Err() == nil }

// recordTimeout records that a request took what was left of the run's time. Otherwise
// the conversation would seem to be running, and get that time again.
func (r *run) recordTimeout() error {
	c := r.conv
	left := c.limits.Time - c.journal.Run.Elapsed
	if left <= 0 {
		return nil
	}
	return r.settle(c.journal.BrokenOff(&journal.Record{Waited: microsUp(left)}))
}

// microsUp rounds up, so that a limit which has been reached is reached in the journal too.
func microsUp(d time.Duration) int64 { return d.Microseconds() + 1 }

package tenon

import (
	"context"
	"errors"
	"time"

	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/retry"
)

// watchEvery is how often a run that is at work looks in the store for a cancel.
const watchEvery = 500 * time.Millisecond

// renewWork gives the run a new context for its requests and reads, which a cancel ends.
func (r *run) renewWork() {
	c := r.conv
	work, stop := context.WithCancelCause(r.ctx)
	r.work = work
	r.timeLimit.drop() // it came from the earlier work
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopWork = stop
	c.noteCancel(c.cancelled) // one may have come since the run last read the store
}

// noteCancel stops the run's work for the cancel that ends the first n records, unless
// the run has taken that one in. It may then be at work on a later message. The caller holds mu.
func (c *Conversation) noteCancel(n int) {
	c.cancelled = max(c.cancelled, n)
	if c.stored < n && c.stopWork != nil {
		c.stopWork(ErrCanceled)
	}
}

// watchForCancel looks in the store until the run ends. It uses a timer, so a short run
// costs neither a goroutine nor a query. The function that it returns stops the timer.
func (r *run) watchForCancel() (stop func() bool) {
	c, ctx := r.conv, r.ctx
	return time.AfterFunc(watchEvery, func() {
		for ctx.Err() == nil {
			began := time.Now()
			c.lookForCancel(ctx)
			retry.Sleep(ctx, retry.Pace(watchEvery, time.Since(began)))
		}
	}).Stop
}

// lookForCancel only reads. The run takes the records in by itself, once its work has stopped.
func (c *Conversation) lookForCancel(ctx context.Context) {
	c.mu.Lock()
	from := c.stored
	c.mu.Unlock()
	stored, _ := c.store.Load(ctx, c.id, from) // if the store fails, so will the run's next commit
	for i, data := range stored {
		if r, err := journal.Decode(data); err != nil || r.Kind != journal.KindCancel {
			continue
		}
		c.mu.Lock()
		c.noteCancel(from + i + 1)
		c.mu.Unlock()
	}
}

// commit appends the run's own records. If input has come first, it takes that in, and
// appends what still makes sense after it. It returns the records that it has appended.
func (r *run) commit(records ...*journal.Record) ([]*journal.Record, error) {
	c := r.conv
	for len(records) > 0 {
		before := c.stored
		err := c.commit(r.ctx, records...)
		if err == nil {
			c.dismissChildren(r.ctx, records)
			return records, nil
		}
		if !errors.Is(err, ErrConflict) || c.stored == before {
			return nil, err
		}
		var onlyInput bool
		records, onlyInput = c.journal.Rebase(records, before)
		if !onlyInput {
			return nil, err
		}
	}
	return nil, nil
}

// wasCanceled reports whether ctx, which comes from the run's work, has ended for a cancel.
func wasCanceled(ctx context.Context) bool { return errors.Is(context.Cause(ctx), ErrCanceled) }

package tenon

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/retry"
)

// saveEvery is how often Save offers results to a store that fails.
const saveEvery = 250 * time.Millisecond

// Save waits out a store's outage after [ErrUnsaved]. It offers the store the results
// that this Conversation holds, again and again, until they are stored or ctx ends.
// Then the conversation can be resumed, here or elsewhere. With none to store, it
// returns nil at once.
//
// If ctx ends first, the error is the store's last, and still matches ErrUnsaved. Should
// the results never be stored, the model is told that the outcome is unknown.
func (c *Conversation) Save(ctx context.Context) error {
	if err := c.acquire(ctx); err != nil {
		return err
	}
	defer c.release(ctx)
	var failure error
	for len(c.unsaved) > 0 {
		err := c.sync(ctx)
		if err == nil {
			err = c.storeResults(ctx)
		}
		if len(c.unsaved) == 0 {
			break // a result that another writer overtook is stored too, as a late one
		}
		if errors.Is(err, ErrNotFound) {
			return err
		}
		if failure == nil || ctx.Err() == nil {
			failure = err
		}
		if !retry.Sleep(ctx, saveEvery) {
			return c.markUnsaved(failure)
		}
	}
	return nil
}

// saveResults commits the results of calls that have run, after any that are still
// unsaved. If the store fails, they are kept for the next use of c. If another writer
// has settled one of the calls, the error is ErrConflict.
func (c *Conversation) saveResults(ctx context.Context, results ...*journal.Record) error {
	c.unsaved = append(c.unsaved, results...)
	return c.markUnsaved(c.storeResults(ctx))
}

func (c *Conversation) storeResults(ctx context.Context) error {
	var conflict error
	for len(c.unsaved) > 0 {
		before := c.stored
		var overtaken string
		c.unsaved, overtaken = c.journal.Reconcile(c.unsaved)
		if overtaken != "" {
			conflict = fmt.Errorf("%w: call %s was settled elsewhere", ErrConflict, overtaken)
		}
		err := c.commit(ctx, c.unsaved...)
		switch {
		case err == nil:
			c.unsaved = nil
		case errors.Is(err, ErrConflict) && c.stored > before: // they can follow the other writer's records
		case !journal.DropUnstorable(c.unsaved):
			return err
		}
	}
	return conflict
}

// markUnsaved makes err match ErrUnsaved if c holds the result of a side effect. That
// of a read is not worth waiting for, since the read can run again.
func (c *Conversation) markUnsaved(err error) error {
	if err == nil || errors.Is(err, ErrNotFound) {
		return err
	}
	for _, r := range c.unsaved {
		if r.Kind != journal.KindProgress && c.journal.Call(r.Call).Effect != journal.ReadOnly {
			return fmt.Errorf("%w: %w", ErrUnsaved, err)
		}
	}
	return err
}

// saveLate records the result of a handler that returned after it was abandoned.
// The Conversation may be in use by then, so it writes through a copy.
func (c *Conversation) saveLate(ctx context.Context, limits *Limits, r *journal.Record) {
	r.Late = true
	if c.store == nil {
		r.Time = time.Now().UTC()
		c.mu.Lock()
		defer c.mu.Unlock()
		c.late = append(c.late, r)
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTime)
	defer cancel()
	other := c.copy()
	other.driven, other.limits = true, limits
	err := other.update(ctx, func() ([]*journal.Record, error) { return []*journal.Record{r}, nil })
	if err != nil {
		c.agent.log.ErrorContext(ctx, "late result not recorded", "conversation", c.id, "call", r.Call, "error", err)
	}
}

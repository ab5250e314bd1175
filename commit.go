package tenon

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"
)

// commitTime bounds a write that goes on after its run was cancelled.
const commitTime = 30 * time.Second

// sync takes in the records that other writers have added.
func (c *Conversation) sync(ctx context.Context) error {
	if c.agent.store == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	stored, err := c.agent.store.Load(ctx, c.id, len(c.journal.records))
	if err != nil {
		return fmt.Errorf("tenon: loading conversation %q: %w", c.id, err)
	}
	return c.absorb(stored)
}

func (c *Conversation) absorb(stored [][]byte) error {
	defer func() { c.meter.settle(c.journal.usage, Usage{}) }()
	for _, data := range stored {
		r, err := decodeRecord(data)
		if err == nil {
			err = c.journal.apply(r)
		}
		if err != nil {
			return fmt.Errorf("tenon: cannot read record %d of conversation %q: %w", len(c.journal.records), c.id, err)
		}
	}
	return nil
}

// commit appends records to the journal, all or none, even if ctx is cancelled.
// After ErrConflict the journal has the other writer's records instead.
func (c *Conversation) commit(ctx context.Context, records ...*record) error {
	if len(records) == 0 {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now().UTC()
	for _, r := range records {
		r.Version, r.Time = formatVersion, now
	}
	first := records[0]
	first.Nested = c.meter.unrecorded()
	for {
		at := len(c.journal.records)
		foreign, err := c.write(ctx, records)
		if err == nil {
			c.meter.settle(c.journal.usage, first.Nested)
			return nil
		}
		c.journal = replay(c.journal.records[:at])
		if len(foreign) == 0 {
			return err
		}
		if err := c.absorb(foreign); err != nil {
			return err
		}
		// A late result changes nothing that these records were based on.
		if slices.ContainsFunc(c.journal.records[at:], func(r *record) bool { return !r.Late }) {
			return fmt.Errorf("%w: conversation %q has moved on", ErrConflict, c.id)
		}
	}
}

// write applies records and stores them. With an error, the caller must undo the
// first, and foreign has the records that took their place, if any.
func (c *Conversation) write(ctx context.Context, records []*record) (foreign [][]byte, err error) {
	b := Batch{ID: c.id, At: len(c.journal.records)}
	for _, r := range records {
		if err := c.journal.apply(r); err != nil {
			return nil, fmt.Errorf("tenon: conversation %q: %w", c.id, err)
		}
	}
	store := c.agent.store
	if store == nil {
		return nil, nil
	}
	// A process that only approves or answers may not have the limits of the one that runs.
	limits := &Limits{}
	if c.driven {
		limits = &c.agent.limits
	}
	b.State = c.journal.decide(limits, time.Now()).state
	records[0].Nonce = rand.Text()[:13]
	for _, r := range records {
		data, err := r.encode()
		if err != nil {
			return nil, fmt.Errorf("tenon: encoding a record: %w", err)
		}
		b.Records = append(b.Records, data)
	}
	appendCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTime)
	defer cancel()
	if err = store.Append(appendCtx, b); err == nil {
		return nil, nil
	}
	// The append may have been committed all the same.
	loadCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTime)
	defer cancel()
	foreign, loadErr := store.Load(loadCtx, c.id, b.At)
	switch {
	case loadErr != nil:
		foreign = nil
	case len(foreign) > 0 && bytes.Equal(foreign[0], b.Records[0]):
		return nil, nil
	case len(foreign) == 0 && errors.Is(err, ErrConflict):
		return nil, fmt.Errorf("%w: conversation %q was deleted", ErrNotFound, c.id)
	}
	return foreign, fmt.Errorf("tenon: storing conversation %q: %w", c.id, err)
}

// save commits the results of calls that have run. It outlasts a conflict, and
// after any other failure keeps them for the next use of c. A result for a call
// that another writer has settled is recorded as late, and the error is ErrConflict.
func (c *Conversation) save(ctx context.Context, results ...*record) error {
	c.unsaved = append(c.unsaved, results...)
	var overtaken error
	for len(c.unsaved) > 0 {
		at := len(c.journal.records)
		for _, r := range c.unsaved {
			if r.Late = c.journal.calls[r.Call].result != nil; r.Late {
				overtaken = fmt.Errorf("%w: call %s was settled elsewhere", ErrConflict, r.Call)
			}
		}
		c.unsaved = slices.DeleteFunc(c.unsaved, func(r *record) bool {
			call := c.journal.calls[r.Call]
			return r.Late && (call.Effect == reads || call.record.Nonce != "" && call.record.Nonce == r.Nonce)
		})
		if err := c.commit(ctx, c.unsaved...); err == nil {
			c.unsaved = nil
		} else if (!errors.Is(err, ErrConflict) || len(c.journal.records) == at) && !dropUnstorable(c.unsaved) {
			return err
		}
	}
	return overtaken
}

// dropUnstorable puts an error in place of each result that no record can hold, such
// as one nested too deeply, which would otherwise stop its conversation for good.
func dropUnstorable(results []*record) (dropped bool) {
	for _, r := range results {
		if _, err := r.encode(); err != nil && (r.Data != nil || !bytes.Equal(r.Content, unstorable)) {
			r.Content, r.Data, r.IsError, dropped = unstorable, nil, true, true
		}
	}
	return dropped
}

var unstorable = encodeBlocks(Text("Error: the tool ran, but its result is JSON that cannot be stored."))

// saveLate records the result of a handler that returned after it was abandoned.
// The Conversation may be in use by then, so it writes through a copy.
func (c *Conversation) saveLate(ctx context.Context, r *record) {
	r.Late = true
	if c.agent.store == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		r.Time, c.late = time.Now().UTC(), append(c.late, r)
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTime)
	defer cancel()
	other, err := c.agent.Load(ctx, c.id)
	if err == nil {
		other.driven = true
		err = other.record(ctx, func() ([]*record, error) { return []*record{r}, nil })
	}
	if err != nil {
		c.agent.log.ErrorContext(ctx, "late result not recorded", "conversation", c.id, "call", r.Call, "error", err)
	}
}

package tenon

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tenon/tenon/internal/journal"
)

// commitTime bounds a write that goes on after its run was cancelled.
const commitTime = 30 * time.Second

// committed returns the journal without the records that are on their way to the store,
// which may yet refuse them. The caller holds mu.
func (c *Conversation) committed() *journal.Journal {
	if c.stored == len(c.journal.Records) {
		return c.journal
	}
	if c.lagging == nil {
		c.lagging = new(journal.Journal)
	}
	c.lagging.CatchUp(c.journal.Records[:c.stored])
	return c.lagging
}

// committedRecords returns the committed records, and a channel that is closed once there are more.
func (c *Conversation) committedRecords() ([]*journal.Record, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.changed == nil {
		c.changed = make(chan struct{})
	}
	return c.journal.Records[:c.stored:c.stored], c.changed
}

// publish notes that all the journal's records are committed. The caller holds mu.
func (c *Conversation) publish() {
	c.stored = len(c.journal.Records)
	c.meter.setRecorded(c.journal.Run.Usage)
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}

// sync takes in the records that other writers have added.
func (c *Conversation) sync(ctx context.Context) error {
	if c.store == nil {
		c.mu.Lock()
		waiting := c.inbox
		c.mu.Unlock()
		return c.absorb(waiting)
	}
	stored, err := c.store.Load(ctx, c.id, c.stored)
	if err != nil {
		return fmt.Errorf("tenon: loading conversation %q: %w", c.id, err)
	}
	return c.absorb(stored)
}

// absorb applies records that the store has, as far as they can be read.
func (c *Conversation) absorb(stored [][]byte) error {
	if len(stored) == 0 {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.publish()
	if c.store == nil {
		c.inbox = c.inbox[len(stored):]
	}
	for _, data := range stored {
		r, err := journal.Decode(data)
		if err == nil {
			err = c.journal.Apply(r)
		}
		if err != nil {
			return c.errUnreadable(err)
		}
		if r.Kind == journal.KindCancel {
			c.noteCancel(len(c.journal.Records))
		}
	}
	return nil
}

// errUnreadable is the error for the stored record that should follow those of the journal.
func (c *Conversation) errUnreadable(cause error) error {
	return fmt.Errorf("tenon: cannot read record %d of conversation %q: %w", len(c.journal.Records), c.id, cause)
}

// commit appends records to the journal, all or none, even if ctx is cancelled.
// After ErrConflict the journal has the other writer's records instead.
func (c *Conversation) commit(ctx context.Context, records ...*journal.Record) error {
	if len(records) == 0 {
		return nil
	}
	now := time.Now().UTC()
	for _, r := range records {
		r.Version = journal.Version
		if c.stored > 0 || r.Time.IsZero() { // those that a fork begins with keep theirs
			r.Time = now
		}
	}
	records[0].Nested = c.meter.unrecorded()
	for {
		before := c.stored
		foreign, err := c.tryCommit(ctx, records)
		if len(foreign) == 0 {
			return err
		}
		if err := c.absorb(foreign); err != nil {
			return err
		}
		// A late result changes nothing that these records were based on.
		if slices.ContainsFunc(c.journal.Records[before:], func(r *journal.Record) bool { return !r.Late }) {
			return fmt.Errorf("%w: conversation %q has moved on", ErrConflict, c.id)
		}
	}
}

// tryCommit applies records and stores them, or else leaves the journal as it was.
// Then it also returns the records that took their place in the store, if any did.
func (c *Conversation) tryCommit(ctx context.Context, records []*journal.Record) (foreign [][]byte, err error) {
	// They are applied first, which checks them and gives the state that the store lists.
	foreign, err = c.apply(records)
	if foreign != nil {
		return foreign, ErrConflict
	}
	if err == nil && c.store != nil {
		foreign, err = c.write(ctx, records)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		c.journal = journal.Replay(c.journal.Records[:c.stored])
		return foreign, err
	}
	c.meter.forget(records[0].Nested)
	c.publish()
	return nil, nil
}

// apply does nothing if the inbox has records, which come first. It returns them.
func (c *Conversation) apply(records []*journal.Record) (waiting [][]byte, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.inbox) > 0 {
		return c.inbox, nil
	}
	for _, r := range records {
		if err := c.journal.Apply(r); err != nil {
			return nil, fmt.Errorf("tenon: conversation %q: %w", c.id, err)
		}
	}
	if c.store == nil {
		c.stored = len(c.journal.Records) // nothing can refuse them now, so no reader needs to lag
	}
	return nil, nil
}

// write appends records to the store. With an error, foreign has the records that
// another writer put in their place, if any.
func (c *Conversation) write(ctx context.Context, records []*journal.Record) (foreign [][]byte, err error) {
	b := Batch{ID: c.id, At: c.stored, State: c.listedState(), Total: Usage(c.journal.Total)}
	if b.At == 0 {
		b.Metadata = maps.Clone(c.journal.Metadata)
		b.Parent = c.journal.Origin.Parent
	}
	records[0].Nonce = rand.Text()[:13]
	for _, r := range records {
		data, err := r.Encode()
		if err != nil {
			return nil, fmt.Errorf("tenon: encoding a record: %w", err)
		}
		b.Records = append(b.Records, data)
	}
	appendCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTime)
	defer cancel()
	err = c.store.Append(appendCtx, b)
	if err == nil {
		return nil, nil
	}

	// The append may have been committed all the same.
	loadCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTime)
	defer cancel()
	foreign, loadErr := c.store.Load(loadCtx, c.id, b.At)
	switch {
	case loadErr != nil:
		foreign = nil
	case len(foreign) > 0 && bytes.Equal(foreign[0], b.Records[0]):
		return nil, nil
	case len(foreign) == 0 && errors.Is(err, ErrConflict):
		return nil, c.errDeleted()
	}
	return foreign, fmt.Errorf("tenon: storing conversation %q: %w", c.id, err)
}

func (c *Conversation) errDeleted() error {
	return fmt.Errorf("%w: conversation %q was deleted", ErrNotFound, c.id)
}

// listedState returns the state under which the store should list the conversation.
func (c *Conversation) listedState() State {
	// A process that only approves or answers may not have the limits of the one that runs.
	var bounds journal.Limits
	if c.driven {
		bounds = c.agent.bounds(c.limits, c.journal)
	}
	state := stateOf(c.journal.Decide(bounds, time.Now()))
	if state == StateDone && len(c.journal.History.Entries) == 0 { // its process may die before it adds a message
		return StateStopped
	}
	return state
}

package tenon

import (
	"context"
	"fmt"
	"time"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
)

// Input is what may be recorded at any moment, also while the conversation runs: a posted
// message, a decision, an answer or a cancel. A run in any process takes it in and goes on.

// Post records a user's message at any moment, from any goroutine or process. Unlike
// [Conversation.Add], it closes nothing and interrupts nothing. The model gets the
// message with its next request. If calls are waiting, it is told that they are still
// running, and it gets their results when they come.
//
// Post reports whether the conversation was at rest. If so, the caller should resume it.
// If not, the run that is under way will answer the message.
func (c *Conversation) Post(ctx context.Context, text string, attachments ...Block) (idle bool, err error) {
	return c.PostOnce(ctx, "", text, attachments...)
}

// PostOnce is like [Conversation.Post], for a sender that may repeat itself. If a message with
// this id has been posted, whatever its text, it records nothing and reports false. An id has
// up to 200 bytes of printable text. An empty one is never a repeat.
func (c *Conversation) PostOnce(ctx context.Context, id, text string, attachments ...Block) (idle bool, err error) {
	if err := checkID(id); err != nil {
		return false, err
	}
	c.mu.Lock()
	repeated := id != "" && c.committed().HasPost(id)
	c.mu.Unlock()
	if repeated { // so the hook is not asked again
		return false, nil
	}
	m, err := c.vetMessage(ctx, text, attachments)
	if err != nil {
		return false, err
	}
	m.id = id
	err = c.input(ctx, func(c *Conversation) ([]*journal.Record, error) {
		if c.journal.HasPost(id) {
			idle = false
			return nil, nil
		}
		idle = stateOf(c.decide(c.journal)) != StateRunning
		return c.post(m, nil)
	})
	return idle && err == nil, err
}

func (c *Conversation) post(m message, schema []byte) ([]*journal.Record, error) {
	r, err := c.journal.Post(m.blocks, schema, c.room())
	if err != nil {
		return nil, err
	}
	r.ID = m.id
	if m.held == nil {
		return []*journal.Record{r}, nil
	}
	return []*journal.Record{r, c.journal.Hold(journal.StepMessage, content.JoinText(m.blocks, "\n"), m.held.reason)}, nil
}

// Stop cancels the run for good, whichever goroutine or process has it. The run ends with
// [ErrCanceled], and only a new message makes the conversation go on.
//
// A request is dropped, and its text so far stays in [Result.Text]. A side effect that has
// started is left to finish, and its result is recorded. Every other call is closed, waiting
// approvals are withdrawn, and sub-agents are cancelled likewise. A run in another process
// notices within a second. The journal keeps d, which says who stopped the run and why. If
// there is nothing to cancel, Stop does nothing.
func (c *Conversation) Stop(ctx context.Context, d Decision) error {
	var delegated []journal.Plan
	err := c.input(ctx, func(c *Conversation) ([]*journal.Record, error) {
		delegated = nil
		for call := range c.journal.Unfinished {
			if call.Child != "" {
				delegated = append(delegated, call.Plan)
			}
		}
		return c.journal.Cancel(d.By, d.Reason, time.Now()), nil
	})
	if err != nil {
		return err
	}
	for _, p := range delegated {
		count, err := c.cancelChild(ctx, p, d)
		if err == nil {
			err = c.input(ctx, count)
		}
		if err != nil {
			return fmt.Errorf("%w; the run itself is cancelled", err)
		}
	}
	return nil
}

// input commits what build returns, as input. If c is in use, that goes through a copy of
// it, and the user of c is told. So build must read the Conversation that it is given.
func (c *Conversation) input(ctx context.Context, build func(*Conversation) ([]*journal.Record, error)) error {
	commitTo := func(c *Conversation) error {
		if err := c.catchUp(ctx); err != nil {
			return err
		}
		return c.record(ctx, func() ([]*journal.Record, error) {
			records, err := build(c)
			for _, r := range records {
				r.Input = true
			}
			return records, err
		})
	}
	c.mu.Lock()
	isUser := c.acquireForInput()
	c.mu.Unlock()
	if isUser {
		defer c.release(ctx)
		return commitTo(c)
	}
	side := c.copy()
	if side.store == nil {
		side.store = inbox{c}
	}
	if err := commitTo(side); err != nil {
		return err
	}
	c.notify(ctx, side.journal.Records)
	return nil
}

// copy returns another Conversation on the records that c has committed.
func (c *Conversation) copy() *Conversation {
	c.mu.Lock()
	other := &Conversation{agent: c.agent, id: c.id, store: c.store, inner: c.inner, limits: c.limits}
	records := c.journal.Records[:c.stored:c.stored]
	c.mu.Unlock()
	other.journal = journal.Replay(records)
	other.publish() // no one else has it yet, so it needs no lock
	return other
}

// notify has the user of c take in the last of the records, which were just stored. If c
// is free again, it does that itself.
func (c *Conversation) notify(ctx context.Context, records []*journal.Record) {
	c.mu.Lock()
	c.hasNews = true
	if records[len(records)-1].Kind == journal.KindCancel {
		c.noteCancel(len(records))
	}
	isUser := c.acquireForInput()
	c.mu.Unlock()
	if isUser {
		c.release(ctx)
	}
}

// An inbox stands in for the store of a Conversation that has none, for a copy of it to
// write to. What it takes, the Conversation reads as it would another process's records.
type inbox struct{ c *Conversation }

func (in inbox) Load(_ context.Context, _ string, from int) (stored [][]byte, err error) {
	c := in.c
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.journal.Records[min(from, c.stored):c.stored] {
		data, err := r.Encode()
		if err != nil {
			return nil, err
		}
		stored = append(stored, data)
	}
	return append(stored, c.inbox[max(from-c.stored, 0):]...), nil
}

func (in inbox) Append(_ context.Context, b Batch) error {
	c := in.c
	c.mu.Lock()
	defer c.mu.Unlock()
	if b.At != c.stored+len(c.inbox) {
		return ErrConflict
	}
	c.inbox = append(c.inbox, b.Records...)
	return nil
}

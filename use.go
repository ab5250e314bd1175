package tenon

import (
	"context"
	"errors"
	"fmt"
)

// A Conversation has one user at a time, who alone may change its journal.

var errInUse = fmt.Errorf("%w: it is in use by another goroutine, or by the Stream loop or handler that made this call", ErrBusy)

// acquire makes the caller the conversation's only user, or returns errInUse. It waits for
// a user that only records input, since that one would not do the caller's work instead.
func (c *Conversation) acquire(ctx context.Context) error {
	for {
		c.mu.Lock()
		wasFree, inputDone := !c.inUse, c.inputDone
		c.inUse = true
		c.mu.Unlock()
		switch {
		case wasFree:
			return nil
		case inputDone == nil:
			return errInUse
		}
		select {
		case <-inputDone:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// acquireForInput makes the caller a user that only records input, if there is no other.
// The caller holds mu.
func (c *Conversation) acquireForInput() bool {
	if c.inUse {
		return false
	}
	c.inUse, c.inputDone = true, make(chan struct{})
	return true
}

// tryRelease ends the caller's use, unless input has been stored meanwhile. Then the
// caller must take that in, and try again.
func (c *Conversation) tryRelease() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inUse, c.hasNews = c.hasNews, false
	if !c.inUse && c.inputDone != nil {
		close(c.inputDone)
		c.inputDone = nil
	}
	return !c.inUse
}

func (c *Conversation) release(ctx context.Context) {
	for !c.tryRelease() {
		_ = c.sync(ctx) // the next use tries again
	}
}

// use runs f as the conversation's only user, on a journal that is up to date.
func (c *Conversation) use(ctx context.Context, f func() error) error {
	if err := c.acquire(ctx); err != nil {
		return err
	}
	defer c.release(ctx)
	if err := c.catchUp(ctx); err != nil {
		return err
	}
	return f()
}

// catchUp reads what the store has more, and stores the results that it lacks.
func (c *Conversation) catchUp(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return c.markUnsaved(err)
	}
	if err := c.sync(ctx); err != nil {
		return c.markUnsaved(err)
	}
	if err := c.saveResults(ctx); err != nil && !errors.Is(err, ErrConflict) {
		return err
	}
	return nil
}

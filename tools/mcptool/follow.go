package mcptool

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/tenon/tenon/internal/retry"
	"github.com/tenon/tenon/tools/internal/credentials"
)

const (
	listEvery = 250 * time.Millisecond // at the most, however often the server announces a change
	listTries = 6                      // with ever longer pauses
)

// noteChange has the list read again, if the client follows it. It does not wait.
func (c *Client) noteChange() {
	select {
	case c.changes <- struct{}{}:
	default: // that is due already
	}
}

// follow reads the list after each sign of change, until the client is closed. While that
// fails, the last list stands.
func (c *Client) follow() {
	for failures := 0; ; {
		select {
		case <-c.changes:
		case <-c.open.Done():
			return
		}
		if c.reload() == nil {
			failures = 0
		} else {
			failures = min(failures+1, listTries)
		}
		givesUp := failures == listTries && c.remote == nil // each try would start a program that keeps failing
		if failures > 0 && !givesUp {
			c.noteChange()
		}
		if !retry.Sleep(c.open, listEvery<<failures) {
			return
		}
	}
}

func (c *Client) reload() error {
	ctx, cancel := context.WithTimeout(credentials.Unattended(c.open), connectTime)
	defer cancel()
	s, err := c.shared.connected(ctx)
	if err != nil {
		return err
	}
	select {
	case <-c.changes: // this reading covers it, and a new session has just noted one
	default:
	}
	listed, err := s.list(ctx)
	if err != nil {
		return err
	}
	next, _ := c.choose(listed) // a tool that the options name may be what has gone
	c.mu.Lock()
	same := reflect.DeepEqual(next.chosen, c.catalog.chosen)
	c.catalog = next
	c.mu.Unlock()
	if !same && c.open.Err() == nil {
		c.opts.OnChange(slices.Clone(next.tools))
	}
	return nil
}

// checkOffered refuses a call through a tool that was imported from an earlier list, if the
// server has since taken back the tool, or the promise by which its calls are handled.
func (c *Client) checkOffered(name string, believed effect) error {
	l, ok := c.current().chosen[name]
	switch {
	case !ok:
		return fmt.Errorf("the server no longer offers %q", name)
	case c.effectOf(l) < believed:
		return errors.New("the server no longer says that this tool is safe to repeat or only reads, so it has to be imported again")
	}
	return nil
}

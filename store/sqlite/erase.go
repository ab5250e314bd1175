package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
)

// ErrNotErased means that conversations were deleted, but that their text may still be
// in the store's files. The usual cause is a long read by another program, such as a
// backup. Any later deletion that succeeds finishes the work, even one that finds nothing.
var ErrNotErased = errors.New("the conversations are deleted, but their text may still be in the store's files")

// No one can write while a checkpoint waits for readers. So it waits briefly at first and
// then twice as long each time, with pauses between: some six seconds in all.
const (
	firstPatience = 25 * time.Millisecond
	lastPatience  = 1600 * time.Millisecond
)

// erase takes what has been deleted out of the files. Deleting puts pages without the
// text in the log, while the file and the earlier part of the log still have it. So this
// copies the new pages over those of the file, cuts off the end that is no longer used,
// and cuts the log to nothing.
func (s *Store) erase(ctx context.Context) error {
	err := s.checkpoint(ctx, firstPatience)
	for patience := 2 * firstPatience; errors.Is(err, sqlite3.BUSY) && patience <= lastPatience; patience *= 2 {
		select {
		case <-time.After(patience):
			err = s.checkpoint(ctx, patience)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	if err == nil {
		return nil
	}
	return s.failure(fmt.Errorf("%w (%w); delete again once no other program holds a transaction open", ErrNotErased, cmp.Or(ctx.Err(), err)))
}

// checkpoint empties the log into the file. If others keep it from that for longer than
// patience, the error matches [sqlite3.BUSY].
func (s *Store) checkpoint(ctx context.Context, patience time.Duration) error {
	if err := s.takeTurn(ctx); err != nil {
		return err
	}
	defer s.endTurn()
	conn, err := s.writer.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Raw(func(raw any) error {
		c := raw.(driver.Conn).Raw()
		if err := c.BusyTimeout(patience); err != nil {
			return err
		}
		_, _, err := c.WALCheckpoint("main", sqlite3.CHECKPOINT_TRUNCATE)
		// The pages in this connection's cache are not wiped, and must not be written again.
		return errors.Join(err, c.ReleaseMemory(), c.BusyTimeout(lockWait))
	})
}

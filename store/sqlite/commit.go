package sqlite

import (
	"container/list"
	"context"
	"database/sql"
	"errors"
	"sync"

	"github.com/tenon/tenon"
)

// Most of a write's time goes to syncing the disk. So the goroutine whose turn it is also
// makes the changes of all who wait, and they share its commit.

// A change is a write that can share a transaction.
type change struct {
	// apply either succeeds, or has written nothing and returns an error for which
	// isRefusal holds. Any other error fails the whole transaction.
	apply func(context.Context, *sharedTx) error

	place     *list.Element      // in the queue; nil once it has left
	stopQueue context.CancelFunc // tells its goroutine to stop waiting for a turn
	err       error
	done      chan struct{} // closed once it is on the disk, or has failed
}

func isRefusal(err error) bool {
	return errors.Is(err, sql.ErrNoRows) || errors.Is(err, tenon.ErrNotFound)
}

// A queue has the changes that no transaction has taken yet.
type queue struct {
	mu      sync.Mutex
	changes list.List
}

func (q *queue) add(c *change) {
	q.mu.Lock()
	defer q.mu.Unlock()
	c.place = q.changes.PushBack(c)
}

// withdraw removes a change, and reports whether it was still there.
func (q *queue) withdraw(c *change) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if c.place == nil {
		return false
	}
	q.changes.Remove(c.place)
	return true
}

func (q *queue) takeAll() (taken []*change) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.changes.Len() > 0 {
		c := q.changes.Remove(q.changes.Front()).(*change)
		c.place = nil
		c.stopQueue()
		taken = append(taken, c)
	}
	return taken
}

// commit returns once a change is on the disk. ctx bounds only the wait for the write lock,
// since to interrupt a statement would undo the changes of others.
func (s *Store) commit(ctx context.Context, apply func(context.Context, *sharedTx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	queued, stop := context.WithCancel(ctx)
	defer stop()
	c := &change{apply: apply, stopQueue: stop, done: make(chan struct{})}
	s.queue.add(c)
	if err := s.commitQueue(queued); err != nil && s.queue.withdraw(c) {
		return err
	}
	<-c.done
	return c.err
}

// commitQueue gives each change in the queue its outcome. It returns an error only if it has taken none.
func (s *Store) commitQueue(ctx context.Context) error {
	if err := s.takeTurn(ctx); err != nil {
		return err
	}
	defer s.endTurn()
	tx, err := s.begin(ctx)
	if err != nil {
		return err
	}
	changes := s.queue.takeAll()
	failure := applyAll(&sharedTx{tx, s.prepared, map[*sql.Stmt]*sql.Stmt{}}, changes)
	for _, c := range changes {
		if failure != nil { // a refusal too may rest on a change that is now undone
			c.err = failure
		}
		close(c.done)
	}
	return nil
}

func applyAll(tx *sharedTx, changes []*change) error {
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	for _, c := range changes {
		c.err = c.apply(context.Background(), tx)
		if c.err != nil && !isRefusal(c.err) {
			return c.err
		}
	}
	return tx.Commit()
}

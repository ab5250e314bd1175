package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store/internal/query"
)

var _ tenon.Store = (*Store)(nil)

// Load implements [tenon.Store].
func (s *Store) Load(ctx context.Context, id string, from int) ([][]byte, error) {
	records, err := s.load(ctx, id, max(from, 0))
	if err != nil {
		return nil, s.failure(cmp.Or(ctx.Err(), err))
	}
	return records, nil
}

// loadQuery is prepared once, as every run repeats it to look for a cancel.
const loadQuery = `SELECT length, position, crc32, data
	FROM conversations LEFT JOIN records ON conversation = key AND position >= ?
	WHERE id = ? ORDER BY position`

func (s *Store) load(ctx context.Context, id string, from int) (records [][]byte, err error) {
	rows, err := s.loader.QueryContext(ctx, from, id)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var length int
	for rows.Next() {
		var position, sum sql.Null[int64]
		var data []byte
		if err := rows.Scan(&length, &position, &sum, &data); err != nil {
			return nil, err
		}
		if position.Valid && position.V == int64(from+len(records)) && sum.V == query.Checksum(data) {
			records = append(records, data)
		}
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	if len(records) != max(length-from, 0) {
		return nil, fmt.Errorf("%w (record %d of conversation %q is missing or changed)", errDamaged, from+len(records), id)
	}
	return records, nil
}

// takeTurn waits until no other goroutine is writing. Unless it fails, the caller must call endTurn.
func (s *Store) takeTurn(ctx context.Context) error {
	if s.writer == nil {
		return query.ErrReadOnly
	}
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.damaged.Load() {
		s.endTurn()
		return errDamaged
	}
	return nil
}

func (s *Store) endTurn() { <-s.turn }

// begin returns a transaction that holds the write lock. ctx bounds the wait for that, and no more.
func (s *Store) begin(ctx context.Context) (*sql.Tx, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	detached, cancel := context.WithCancel(context.Background())
	detach := context.AfterFunc(ctx, cancel)
	tx, err := s.writer.BeginTx(detached, &sql.TxOptions{Isolation: sql.LevelSerializable})
	if !detach() && err == nil {
		_ = tx.Rollback() // if the cancel has not done so yet
		return nil, ctx.Err()
	}
	switch {
	case err == nil:
		return tx, nil
	case errors.Is(err, sqlite3.BUSY) || errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fmt.Errorf("it is locked, as by an open transaction in another program: %w", cmp.Or(ctx.Err(), err))
	}
	return nil, cmp.Or(ctx.Err(), err)
}

// write runs f in a transaction of its own.
func (s *Store) write(ctx context.Context, f func(*sql.Tx) error) error {
	if err := s.takeTurn(ctx); err != nil {
		return err
	}
	defer s.endTurn()
	tx, err := s.begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err = f(tx); err == nil {
		err = tx.Commit()
	}
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}

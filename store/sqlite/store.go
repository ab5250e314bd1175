package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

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

// Append implements [tenon.Store]. If b starts the conversation of a sub-agent whose
// parent is not stored, the error matches [tenon.ErrNotFound].
func (s *Store) Append(ctx context.Context, b tenon.Batch) error {
	if err := query.CheckBatch(b); err != nil {
		return s.failure(err)
	}
	claim := extend
	if b.At == 0 {
		claim = create
	}
	err := s.commit(ctx, func(ctx context.Context, tx *sql.Tx) error {
		key, err := claim(ctx, tx, b)
		if err != nil {
			return err
		}
		for i, data := range b.Records {
			_, err := tx.ExecContext(ctx, `INSERT INTO records VALUES (?, ?, ?, coalesce(?, x''))`, key, b.At+i, query.Checksum(data), data)
			if err != nil {
				return err
			}
		}
		return nil
	})
	if errors.Is(err, sql.ErrNoRows) {
		return query.Conflict(b)
	}
	return s.failure(err)
}

// create adds the conversation that b starts, and returns its key. If there is one
// with that id, the error is [sql.ErrNoRows].
func create(ctx context.Context, tx *sql.Tx, b tenon.Batch) (key int64, err error) {
	var parent sql.Null[int64]
	if b.Parent != "" {
		err := tx.QueryRowContext(ctx, `SELECT key FROM conversations WHERE id = ?`, b.Parent).Scan(&parent)
		if errors.Is(err, sql.ErrNoRows) {
			return 0, query.NoParent(b)
		}
		if err != nil {
			return 0, err
		}
	}
	args := query.WithUsage(b.Total, b.ID, string(b.State), len(b.Records), time.Now().UnixMicro(), parent)
	err = tx.QueryRowContext(ctx, `INSERT INTO conversations (id, state, length, counted, created, updated, parent, `+query.UsageColumns+`)
		VALUES (?1, ?2, ?3, ?3, ?4, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12) ON CONFLICT (id) DO NOTHING RETURNING key`, args...).Scan(&key)
	if err != nil {
		return 0, err
	}
	return key, executeAll(ctx, tx, query.InsertMetadata(key, b.Metadata))
}

// extend makes room for b at the end of its conversation, and returns the key of that.
// If it does not end at b.At, the error is [sql.ErrNoRows].
func extend(ctx context.Context, tx *sql.Tx, b tenon.Batch) (key int64, err error) {
	args := query.WithUsage(b.Total, b.ID, b.At, string(b.State), b.At+len(b.Records), time.Now().UnixMicro())
	err = tx.QueryRowContext(ctx, `UPDATE conversations SET (state, length, counted, updated, `+query.UsageColumns+`)
		= (?3, ?4, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12) WHERE id = ?1 AND length = ?2 RETURNING key`, args...).Scan(&key)
	return key, err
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

package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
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

func (s *Store) load(ctx context.Context, id string, from int) (records [][]byte, err error) {
	rows, err := s.reader.QueryContext(ctx, `SELECT length, position, crc32, data
		FROM conversations LEFT JOIN records ON conversation = key AND position >= ?
		WHERE id = ? ORDER BY position`, from, id)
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
		if position.Valid && position.V == int64(from+len(records)) && sum.V == checksum(data) {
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

func checksum(data []byte) int64 { return int64(crc32.ChecksumIEEE(data)) }

// Append implements [tenon.Store].
func (s *Store) Append(ctx context.Context, b tenon.Batch) error {
	if err := query.CheckBatch(b); err != nil {
		return s.failure(err)
	}
	claim := `UPDATE conversations SET state = ?2, length = ?3 + ?4, updated = ?5 WHERE id = ?1 AND length = ?3 RETURNING key`
	if b.At == 0 {
		claim = `INSERT INTO conversations (id, state, length, created, updated) VALUES (?1, ?2, ?3 + ?4, ?5, ?5)
			ON CONFLICT (id) DO NOTHING RETURNING key`
	}
	err := s.write(ctx, func(tx *sql.Tx) error {
		var key int64
		if err := tx.QueryRowContext(ctx, claim, b.ID, string(b.State), b.At, len(b.Records), time.Now().UnixMicro()).Scan(&key); err != nil {
			return err
		}
		for i, data := range b.Records {
			_, err := tx.ExecContext(ctx, `INSERT INTO records VALUES (?, ?, ?, coalesce(?, x''))`, key, b.At+i, checksum(data), data)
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

// write runs f in a transaction that holds the write lock from its start.
func (s *Store) write(ctx context.Context, f func(*sql.Tx) error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.damaged.Load() {
		return errDamaged
	}
	tx, err := s.writer.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelSerializable})
	if err != nil && (errors.Is(err, sqlite3.BUSY) || errors.Is(ctx.Err(), context.DeadlineExceeded)) {
		return fmt.Errorf("it is locked, as by an open transaction in another program: %w", cmp.Or(ctx.Err(), err))
	} else if err != nil {
		return cmp.Or(ctx.Err(), err)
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

// List returns a page of the conversations that opts choose.
func (s *Store) List(ctx context.Context, opts *store.ListOptions) (store.Page, error) {
	f, err := query.List(opts)
	if err != nil {
		return store.Page{}, err
	}
	rows, err := s.list(ctx, f)
	if err != nil {
		return store.Page{}, s.failure(cmp.Or(ctx.Err(), err))
	}
	return f.Page(rows), nil
}

func (s *Store) list(ctx context.Context, f query.Filter) (list []query.Row, err error) {
	rows, err := s.reader.QueryContext(ctx, `SELECT key, id, state, length, created, updated FROM conversations `+f.SQL, arguments(f)...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var r query.Row
		var created, updated int64
		if err := rows.Scan(&r.Key, &r.ID, &r.State, &r.Records, &created, &updated); err != nil {
			return nil, err
		}
		r.Created, r.Updated = time.UnixMicro(created), time.UnixMicro(updated)
		list = append(list, r)
	}
	return list, rows.Err()
}

func arguments(f query.Filter) (args []any) {
	for _, arg := range f.Args {
		if t, ok := arg.(time.Time); ok {
			arg = t.UnixMicro()
		}
		args = append(args, arg)
	}
	return args
}

// Delete removes a conversation, whatever its state. If there is none, the error
// matches [tenon.ErrNotFound].
func (s *Store) Delete(ctx context.Context, id string) error {
	n, err := s.remove(ctx, `WHERE id = ?`, id)
	if err == nil && n == 0 {
		return query.NotFound(id)
	}
	return err
}

// Prune removes the conversations that opts choose, and returns how many it
// removed, even with an error. The file does not shrink: its room is used again.
func (s *Store) Prune(ctx context.Context, opts store.PruneOptions) (int, error) {
	return query.Prune(opts, func(f query.Filter) (int64, error) { return s.remove(ctx, f.SQL, arguments(f)...) })
}

func (s *Store) remove(ctx context.Context, where string, args ...any) (n int64, err error) {
	err = s.write(ctx, func(tx *sql.Tx) error {
		res, err := tx.ExecContext(ctx, `DELETE FROM conversations WHERE key IN (SELECT key FROM conversations `+where+`)`, args...)
		if err == nil {
			n, err = res.RowsAffected()
		}
		return err
	})
	if err != nil {
		return 0, s.failure(err)
	}
	return n, nil
}

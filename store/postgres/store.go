package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
	"github.com/tenon/tenon/store/internal/query"
)

var _ tenon.Store = (*Store)(nil)

// Load implements [tenon.Store].
func (s *Store) Load(ctx context.Context, id string, from int) ([][]byte, error) {
	rows, err := s.pool.Query(ctx, s.sql(`SELECT data FROM @tenon_records
		WHERE conversation = (SELECT key FROM @tenon_conversations WHERE id = $1) AND position >= $2
		ORDER BY position`), id, from)
	if err != nil {
		return nil, failure(err)
	}
	records, err := pgx.CollectRows(rows, pgx.RowTo[[]byte])
	return records, failure(err)
}

// Append implements [tenon.Store].
func (s *Store) Append(ctx context.Context, b tenon.Batch) error {
	if err := query.CheckBatch(b); err != nil {
		return failure(err)
	}
	claim := `UPDATE @tenon_conversations SET state = $2, length = $3 + cardinality($4::bytea[]), updated = $5
		WHERE id = $1 AND length = $3::bigint`
	if b.At == 0 {
		claim = `INSERT INTO @tenon_conversations (id, state, length, created, updated)
			VALUES ($1, $2, cardinality($4::bytea[]), $5, $5) ON CONFLICT (id) DO NOTHING`
	}
	n, err := s.write(ctx, `WITH claimed AS (`+claim+` RETURNING key)
		INSERT INTO @tenon_records (conversation, position, data)
		SELECT key, $3::bigint + n - 1, coalesce(data, '') FROM claimed, unnest($4::bytea[]) WITH ORDINALITY AS r (data, n)`,
		b.ID, string(b.State), b.At, b.Records, time.Now())
	if err == nil && n == 0 {
		return query.Conflict(b)
	}
	return err
}

// write commits one statement in one round trip, and returns how many rows it
// changed. It overrides two defaults that a database may have: at a stricter
// isolation level writers that do not conflict can fail, and without a synchronous
// commit a crash can lose the record that a side effect has started.
func (s *Store) write(ctx context.Context, statement string, args ...any) (n int64, err error) {
	var b pgx.Batch
	b.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	b.Queue(`SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`)
	b.Queue(s.sql(statement), args...).Exec(func(tag pgconn.CommandTag) error {
		n = tag.RowsAffected()
		return nil
	})
	b.Queue(`COMMIT`)
	if err := s.pool.SendBatch(ctx, &b).Close(); err != nil {
		return 0, failure(err)
	}
	return n, nil
}

// List returns a page of the conversations that opts choose.
func (s *Store) List(ctx context.Context, opts *store.ListOptions) (store.Page, error) {
	f, err := query.List(opts)
	if err != nil {
		return store.Page{}, err
	}
	rows, err := s.pool.Query(ctx, s.sql(`SELECT key, id, state, length, created, updated FROM @tenon_conversations `+f.SQL), f.Args...)
	if err != nil {
		return store.Page{}, failure(err)
	}
	list, err := pgx.CollectRows(rows, pgx.RowToStructByPos[query.Row])
	if err != nil {
		return store.Page{}, failure(err)
	}
	return f.Page(list), nil
}

// Delete removes a conversation, whatever its state. If there is none, the error
// matches [tenon.ErrNotFound].
func (s *Store) Delete(ctx context.Context, id string) error {
	n, err := s.write(ctx, `DELETE FROM @tenon_conversations WHERE id = $1`, id)
	if err == nil && n == 0 {
		return query.NotFound(id)
	}
	return err
}

// Prune removes the conversations that opts choose, and returns how many it
// removed, even with an error.
func (s *Store) Prune(ctx context.Context, opts store.PruneOptions) (int, error) {
	return query.Prune(opts, func(f query.Filter) (int64, error) {
		// The lock spares a conversation that someone is just taking up again.
		return s.write(ctx, `DELETE FROM @tenon_conversations
			WHERE key = ANY (ARRAY (SELECT key FROM @tenon_conversations `+f.SQL+` FOR UPDATE SKIP LOCKED))`, f.Args...)
	})
}

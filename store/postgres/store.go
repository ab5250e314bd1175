package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store/internal/query"
)

var _ tenon.Store = (*Store)(nil)

// Load implements [tenon.Store].
func (s *Store) Load(ctx context.Context, id string, from int) ([][]byte, error) {
	rows, err := s.pool.Query(ctx, s.sql(`SELECT data FROM @tenon_records
		WHERE conversation = (SELECT key FROM @tenon_conversations WHERE id = $1) AND position >= $2
		ORDER BY position`), s.modes.usual, id, from)
	if err != nil {
		return nil, failure(err)
	}
	records, err := pgx.CollectRows(rows, pgx.RowTo[[]byte])
	return records, failure(err)
}

// Append implements [tenon.Store]. If b starts the conversation of a sub-agent whose
// parent is not stored, the error matches [tenon.ErrNotFound].
func (s *Store) Append(ctx context.Context, b tenon.Batch) error {
	if err := query.CheckBatch(b); err != nil {
		return failure(err)
	}
	claim := extend
	args := query.WithUsage(b.Total, b.ID, string(b.State), b.At, b.Records, b.At+len(b.Records), time.Now())
	if b.At == 0 {
		claim = create
		var digests, names, values [][]byte
		for name, value := range b.Metadata {
			digests = append(digests, query.Digest(name, value))
			names = append(names, []byte(name))
			values = append(values, []byte(value))
		}
		args = append(args, b.Parent, digests, names, values)
	}
	n, err := s.write(ctx, claim+`
		INSERT INTO @tenon_records (conversation, position, data)
		SELECT key, $3::bigint + n - 1, coalesce(data, '') FROM claimed, unnest($4::bytea[]) WITH ORDINALITY AS r (data, n)`, args...)
	if err == nil && n == 0 {
		return s.refusal(ctx, b)
	}
	return err
}

// These begin the statement of an append. Each gives a table, claimed, that has the
// conversation's key if the batch may be added. The lock on a parent makes a deletion
// either come first, or wait and take the new conversation with it.
const (
	extend = `WITH claimed AS (
		UPDATE @tenon_conversations SET (state, length, counted, updated, ` + query.UsageColumns + `)
			= ($2, $5, $5, $6, $7, $8, $9, $10, $11, $12, $13)
		WHERE id = $1 AND length = $3::bigint RETURNING key)`

	create = `WITH parent AS (
		SELECT key FROM @tenon_conversations WHERE id = $14::text FOR KEY SHARE
	), claimed AS (
		INSERT INTO @tenon_conversations (id, state, length, counted, created, updated, ` + query.UsageColumns + `, parent)
		SELECT $1, $2, $5, $5, $6, $6, $7, $8, $9, $10, $11, $12, $13, (SELECT key FROM parent)
		WHERE $14 = '' OR EXISTS (SELECT FROM parent)
		ON CONFLICT (id) DO NOTHING RETURNING key
	), labelled AS (
		INSERT INTO @tenon_metadata (conversation, digest, name, value)
		SELECT * FROM claimed, unnest($15::bytea[], $16::bytea[], $17::bytea[]))`
)

// refusal returns the reason why b was not added.
func (s *Store) refusal(ctx context.Context, b tenon.Batch) error {
	if b.At > 0 || b.Parent == "" {
		return query.Conflict(b)
	}
	var hasParent bool
	err := s.pool.QueryRow(ctx, s.sql(`SELECT EXISTS (SELECT FROM @tenon_conversations WHERE id = $1)`), s.modes.usual, b.Parent).Scan(&hasParent)
	switch {
	case err != nil:
		return failure(err)
	case !hasParent:
		return query.NoParent(b)
	}
	return query.Conflict(b)
}

// write commits one statement in one round trip, and returns how many rows it
// changed. It overrides two defaults that a database may have: at a stricter
// isolation level writers that do not conflict can fail, and without a synchronous
// commit a crash can lose the record that a side effect has started.
func (s *Store) write(ctx context.Context, statement string, args ...any) (int64, error) {
	if s.readOnly {
		return 0, failure(query.ErrReadOnly)
	}
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return 0, failure(err)
	}
	defer conn.Release()
	changed, err := s.modes.send(ctx, conn.Conn(), []query.Statement{
		{SQL: `BEGIN ISOLATION LEVEL READ COMMITTED`},
		{SQL: `SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`},
		{SQL: s.sql(statement), Args: args},
		{SQL: `COMMIT`},
	})
	if err != nil {
		return 0, failure(err)
	}
	return changed[2], nil
}

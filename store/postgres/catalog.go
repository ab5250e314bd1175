package postgres

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tenon/tenon/store"
	"github.com/tenon/tenon/store/internal/query"
)

// List returns a page of the conversations that opts choose.
func (s *Store) List(ctx context.Context, opts *store.ListOptions) (store.Page, error) {
	if s.format1 != nil {
		return s.format1.List(ctx, opts)
	}
	return query.List(ctx, s.read, opts)
}

// Total counts the conversations that opts choose, and adds up their usage. It covers
// all pages, whatever the Limit and the Cursor.
func (s *Store) Total(ctx context.Context, opts *store.ListOptions) (store.Total, error) {
	if s.format1 != nil {
		return s.format1.Total(ctx, opts)
	}
	return query.Total(ctx, s.read, opts, query.ByArray)
}

// Delete removes a conversation, whatever its state, and those of its sub-agents at
// any depth. If there is none, the error matches [tenon.ErrNotFound].
//
// No later query finds their rows. PostgreSQL decides how long the bytes stay in its
// files, its write-ahead log and its backups.
func (s *Store) Delete(ctx context.Context, id string) error {
	n, err := s.write(ctx, `DELETE FROM @tenon_conversations WHERE id = $1`, id)
	if err == nil && n == 0 {
		return query.NotFound(id)
	}
	return err
}

// DeleteMatching removes, as [Store.Delete] does, the conversations that were started
// with every pair of metadata, which must not be empty. It removes a few at a time, and
// returns how many it removed, even with an error. Sub-agents are not counted.
func (s *Store) DeleteMatching(ctx context.Context, metadata map[string]string) (int, error) {
	return query.DeleteMatching(ctx, s.read, metadata, s.remover(ctx, "FOR UPDATE OF c"))
}

// Prune removes, as [Store.Delete] does, the conversations that opts choose, and returns
// how many it removed, even with an error. Sub-agents are not counted.
func (s *Store) Prune(ctx context.Context, opts store.PruneOptions) (int, error) {
	// The lock spares a conversation that someone is just taking up again.
	return query.Prune(ctx, s.read, opts, s.remover(ctx, "FOR UPDATE OF c SKIP LOCKED"))
}

func (s *Store) remover(ctx context.Context, lock string) query.Remover {
	return func(keys query.Statement) (int64, error) {
		return s.write(ctx, `DELETE FROM @tenon_conversations WHERE key = ANY (ARRAY (`+withPrefix(keys.SQL)+` `+lock+`))`, keys.Args...)
	}
}

// read is the [query.Reader] of the pool.
func (s *Store) read(ctx context.Context, q query.Statement, dest []any, row func() error) error {
	return failure(s.readerOf(s.pool)(ctx, q, dest, row))
}

type querier interface {
	Query(context.Context, string, ...any) (pgx.Rows, error)
}

func (s *Store) readerOf(db querier) query.Reader {
	return func(ctx context.Context, q query.Statement, dest []any, row func() error) error {
		args := append([]any{s.modes.replanned}, q.Args...)
		rows, err := db.Query(ctx, s.sql(withPrefix(q.SQL)), args...)
		if err != nil {
			return err
		}
		_, err = pgx.ForEachRow(rows, dest, row)
		return err
	}
}

// withPrefix gives the tables in the SQL of a [query.Statement] the names that they have here.
func withPrefix(statement string) string { return strings.ReplaceAll(statement, "@", "@tenon_") }

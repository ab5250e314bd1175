package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"strings"
	"time"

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
	return query.Total(ctx, s.read, opts, query.ByJoin)
}

// Delete removes a conversation, whatever its state, and those of its sub-agents at
// any depth. If there is none, the error matches [tenon.ErrNotFound].
//
// It then erases their text from the file and from its write-ahead log, or else gives
// an error that matches [ErrNotErased]. The file shrinks by the room that they took.
func (s *Store) Delete(ctx context.Context, id string) error {
	n, err := s.remover(ctx)(query.Statement{SQL: `SELECT key FROM @conversations WHERE id = $1`, Args: []any{id}})
	if err != nil {
		return err
	}
	err = s.erase(ctx) // even if there was none, which finishes an earlier try
	if err == nil && n == 0 {
		return query.NotFound(id)
	}
	return err
}

// DeleteMatching removes, as [Store.Delete] does, the conversations that were started
// with every pair of metadata, which must not be empty. It removes a few at a time, and
// returns how many it removed, even with an error. Sub-agents are not counted.
func (s *Store) DeleteMatching(ctx context.Context, metadata map[string]string) (int, error) {
	n, err := query.DeleteMatching(ctx, s.read, metadata, s.remover(ctx))
	if err != nil {
		return n, err
	}
	return n, s.erase(ctx)
}

// Prune removes, as [Store.Delete] does, the conversations that opts choose, and returns
// how many it removed, even with an error. Sub-agents are not counted.
func (s *Store) Prune(ctx context.Context, opts store.PruneOptions) (int, error) {
	n, err := query.Prune(ctx, s.read, opts, s.remover(ctx))
	if err != nil {
		return n, err
	}
	return n, s.erase(ctx)
}

func (s *Store) remover(ctx context.Context) query.Remover {
	return func(keys query.Statement) (int64, error) {
		return s.execute(ctx, query.Statement{SQL: `DELETE FROM @conversations WHERE key IN (` + keys.SQL + `)`, Args: keys.Args})
	}
}

// read is the [query.Reader] of the connections that only read.
func (s *Store) read(ctx context.Context, q query.Statement, dest []any, row func() error) error {
	if err := readerOf(s.reader)(ctx, q, dest, row); err != nil {
		return s.failure(cmp.Or(ctx.Err(), err))
	}
	return nil
}

type querier interface {
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

func readerOf(db querier) query.Reader {
	return func(ctx context.Context, q query.Statement, dest []any, row func() error) error {
		rows, err := db.QueryContext(ctx, dialect.Replace(q.SQL), arguments(q)...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if err := rows.Scan(dest...); err != nil {
				return err
			}
			if err := row(); err != nil {
				return err
			}
		}
		return rows.Err()
	}
}

func executeAll(ctx context.Context, tx *sql.Tx, statements []query.Statement) error {
	for _, statement := range statements {
		if _, err := tx.ExecContext(ctx, dialect.Replace(statement.SQL), arguments(statement)...); err != nil {
			return err
		}
	}
	return nil
}

// dialect turns the SQL of a [query.Statement] into SQLite's.
var dialect = strings.NewReplacer("@", "", "$", "?")

func arguments(statement query.Statement) (args []any) {
	for _, arg := range statement.Args {
		if t, ok := arg.(time.Time); ok {
			arg = t.UnixMicro()
		}
		args = append(args, arg)
	}
	return args
}

package sqlite

import (
	"context"
	"time"

	"github.com/tenon/tenon/store"
	"github.com/tenon/tenon/store/internal/query"
)

var _ store.Leaser = (*Store)(nil)

// Claim implements [store.Leaser].
func (s *Store) Claim(ctx context.Context, id, holder string, until time.Time) (bool, error) {
	return query.Claim(ctx, s.execute, id, holder, until)
}

// Renew implements [store.Leaser].
func (s *Store) Renew(ctx context.Context, ids []string, holder string, until time.Time) error {
	return query.Renew(ctx, s.execute, ids, holder, until)
}

// Release implements [store.Leaser].
func (s *Store) Release(ctx context.Context, id, holder string, tried int) error {
	return query.Release(ctx, s.execute, id, holder, tried)
}

// execute is the store's [query.Writer].
func (s *Store) execute(ctx context.Context, statement query.Statement) (n int64, err error) {
	err = s.commit(ctx, func(ctx context.Context, tx *sharedTx) error {
		res, err := tx.ExecContext(ctx, dialect.Replace(statement.SQL), arguments(statement)...)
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

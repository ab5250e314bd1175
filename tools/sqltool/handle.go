package sqltool

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// A handle is the engine for the caller's own connections.
type handle struct {
	db      *sql.DB
	grammar *dialect
}

// newHandle learns the dialect from a query that both databases take. Only in
// PostgreSQL do comments nest, so that this one runs on to the end.
func newHandle(ctx context.Context, db *sql.DB) (handle, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	h := handle{db, postgresDialect}
	err := h.transact(ctx, statement{sql: "SELECT 1 /* /* */ + 1 -- */"}, func(stmt *sql.Stmt) error {
		var n int
		err := stmt.QueryRowContext(ctx).Scan(&n)
		if n == 2 {
			h.grammar = sqliteDialect
		}
		return err
	})
	if err != nil {
		return handle{}, err
	}
	return h, nil
}

func (h handle) dialect() *dialect { return h.grammar }

func (h handle) check(ctx context.Context, s statement) error {
	s.writes = false // so that nothing is committed
	return explain(h.transact(ctx, s, func(*sql.Stmt) error { return nil }))
}

func (h handle) run(ctx context.Context, s statement, args []any, t *table) error {
	return h.transact(ctx, s, func(stmt *sql.Stmt) error {
		if !s.counts {
			return scan(ctx, stmt, s.writes, args, t)
		}
		result, err := stmt.ExecContext(ctx, args...)
		if err != nil {
			return err
		}
		n, _ := result.RowsAffected() // drivers for both databases know it
		t.affected = &n
		return nil
	})
}

// transact calls use with a statement in a transaction, which it commits if the statement writes.
func (h handle) transact(ctx context.Context, s statement, use func(*sql.Stmt) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // which rolls back, once the driver has returned
	tx, err := h.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: !s.writes})
	if err != nil {
		return err
	}
	err = abandonable(ctx, func() error {
		// A statement must not outlast its transaction: a pooler gives the next to another connection.
		stmt, err := tx.PrepareContext(ctx, s.sql)
		if err == nil {
			err = use(stmt)
			_ = stmt.Close() // it fails only with its connection
		}
		if err != nil || !s.writes { // a read is never committed, since some drivers ignore ReadOnly
			_ = tx.Rollback()
		}
		return err
	})
	if err != nil || !s.writes {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err = tx.Commit(); err != nil && !refused(err) {
		return commitLost(err)
	}
	return err
}

// abandonable waits for work only until ctx ends, since a driver may be unable to stop.
func abandonable(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if r := recover(); r != nil { // as a driver does that runs out of memory
				done <- fmt.Errorf("the query failed: %v", r)
			}
		}()
		done <- work()
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func scan(ctx context.Context, stmt *sql.Stmt, writes bool, args []any, t *table) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := stmt.QueryContext(ctx, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	names, types := make([]string, len(columns)), make([]string, len(columns))
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i, c := range columns {
		names[i], types[i], targets[i] = c.Name(), strings.ToUpper(c.DatabaseTypeName()), &values[i]
	}
	if len(columns) == 0 && !writes {
		return errors.New("the statement returns no columns: if it changes data, mark the query as one that writes")
	}
	t.start(names, types)
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if !t.add(values) && !writes {
			cancel() // or closing would read all the rest
			return nil
		}
	}
	return rows.Err()
}

// refused reports whether a commit was answered with a no. Drivers share no error
// type, so for SQLite the test is the words that all of them pass on.
func refused(err error) bool {
	state := sqlState(err)
	for _, class := range []string{"23", "P0", "40001", "40P01"} { // a constraint, a trigger, a conflict
		if strings.HasPrefix(state, class) {
			return true
		}
	}
	return strings.Contains(err.Error(), "constraint failed") || strings.Contains(err.Error(), "database is locked")
}

func sqlState(err error) string {
	var coded interface{ SQLState() string }
	if errors.As(err, &coded) {
		return coded.SQLState()
	}
	return ""
}

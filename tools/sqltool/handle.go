package sqltool

import (
	"context"
	"database/sql"
	"errors"
	"strings"
)

// A handle is the engine for the caller's own connections.
type handle struct{ db *sql.DB }

func (h handle) check(ctx context.Context, s statement) error {
	stmt, err := h.db.PrepareContext(ctx, s.sql)
	if err != nil {
		return explain(err)
	}
	return stmt.Close()
}

func (h handle) run(ctx context.Context, s statement, args []any, t *table) error {
	tx, err := h.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: !s.writes})
	if err != nil {
		return err
	}
	// A read is never committed, since some drivers ignore ReadOnly.
	defer func() { _ = tx.Rollback() }()
	if s.counts {
		result, err := tx.ExecContext(ctx, s.sql, args...)
		if err != nil {
			return err
		}
		n, _ := result.RowsAffected() // drivers for both databases know it
		t.affected = &n
	} else if err := scan(ctx, tx, s, args, t); err != nil || !s.writes {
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

func scan(ctx context.Context, tx *sql.Tx, s statement, args []any, t *table) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := tx.QueryContext(ctx, s.sql, args...)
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
	if len(columns) == 0 && !s.writes {
		return errors.New("the statement returns no columns: if it changes data, mark the query as one that writes")
	}
	t.start(names, types)
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if !t.add(values) && !s.writes {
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

package sqltool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/ncruces/go-sqlite3/ext/rtree"

	"github.com/tenon/tenon/internal/sqlitefault"
)

// sqliteFile is the engine for the file at a path.
type sqliteFile string

var errUnbound = errors.New("the SQL has a placeholder that would get no value")

func openSQLite(ctx context.Context, path string) (sqliteFile, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("the SQLite file must exist: %w", err)
	} else if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a file", path)
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout) // the file may be locked
	defer cancel()
	f := sqliteFile(abs)
	if err := f.check(ctx, statement{sql: sqliteCatalog}); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func (sqliteFile) dialect() *dialect { return sqliteDialect }

// prepare opens the file, and calls use with the statement. It returns soon after ctx
// ends, whatever SQLite is doing, unless use has disarmed the watchdog.
func (f sqliteFile) prepare(ctx context.Context, s statement, use func(*sqlite3.Stmt, *watchdog) error) error {
	flags := sqlite3.OPEN_READONLY
	if s.writes {
		flags = sqlite3.OPEN_READWRITE
	}
	conn, err := sqlite3.OpenFlags(string(f), flags)
	if err != nil {
		return sqlitefault.Explain(string(f), err)
	}
	defer conn.Close() // which rolls back what was not committed
	w, err := watch(ctx, conn)
	if err != nil {
		return err
	}
	killed, err := w.guard(func() error {
		if err := configure(ctx, conn, s.writes); err != nil {
			return err
		}
		stmt, tail, err := conn.Prepare(s.sql)
		if err != nil {
			return err
		} else if stmt == nil {
			return errors.New("the SQL is empty")
		}
		defer stmt.Close()
		if err := admit(stmt, tail, s.writes); err != nil {
			return err
		}
		return use(stmt, w)
	})
	if killed && s.writes {
		f.rollBack()
	}
	if errors.Is(err, sqlite3.AUTH) {
		return fmt.Errorf("%w (%w)", errOnlyReads, err)
	}
	return sqlitefault.Explain(string(f), err)
}

// rollBack undoes a write that was killed. The next connection would do that as it first
// reads, but one that is read-only cannot, and would fail.
func (f sqliteFile) rollBack() {
	conn, err := sqlite3.OpenFlags(string(f), sqlite3.OPEN_READWRITE)
	if err != nil {
		return
	}
	defer conn.Close()
	// If the file stays locked, then another connection has come first.
	_ = conn.Exec("PRAGMA busy_timeout = 1000; PRAGMA schema_version")
}

func configure(ctx context.Context, conn *sqlite3.Conn, writes bool) error {
	conn.SetInterrupt(ctx)
	conn.Limit(sqlite3.LIMIT_LENGTH, maxValue)
	conn.Limit(sqlite3.LIMIT_ATTACHED, 0)
	err := errors.Join(conn.BusyTimeout(time.Hour), fts5.Register(conn), rtree.Register(conn), conn.Exec("PRAGMA foreign_keys = ON"))
	if err != nil || writes {
		return err
	}
	return conn.SetAuthorizer(authorizeRead)
}

// admit returns an error unless stmt may run. The tail is the SQL that followed it.
func admit(stmt *sqlite3.Stmt, tail string, writes bool) error {
	if next, _, err := stmt.Conn().Prepare(tail); next != nil || err != nil {
		_ = next.Close()
		return errors.New("only one statement can run at a time")
	}
	if !writes && !stmt.ReadOnly() {
		return errOnlyReads
	}
	for i := range stmt.BindCount() {
		if stmt.BindName(i+1) != fmt.Sprintf("$%d", i+1) {
			return errUnbound
		}
	}
	return nil
}

// authorizeRead refuses what a read-only connection would still do: ATTACH, PRAGMA,
// temporary tables and so on.
func authorizeRead(action sqlite3.AuthorizerActionCode, name, _, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_READ, sqlite3.AUTH_FUNCTION, sqlite3.AUTH_RECURSIVE:
		return sqlite3.AUTH_OK
	case sqlite3.AUTH_INSERT, sqlite3.AUTH_UPDATE, sqlite3.AUTH_DELETE:
		// A virtual table prepares these when it is opened. The connection cannot run them.
		return sqlite3.AUTH_OK
	case sqlite3.AUTH_PRAGMA:
		if name == "data_version" { // full-text search reads it
			return sqlite3.AUTH_OK
		}
	}
	return sqlite3.AUTH_DENY
}

func (f sqliteFile) check(ctx context.Context, s statement) error {
	err := f.prepare(ctx, s, func(*sqlite3.Stmt, *watchdog) error { return nil })
	if errors.Is(err, errOnlyReads) {
		return fmt.Errorf("%w: mark the query as one that writes", err)
	}
	return err
}

func (f sqliteFile) run(ctx context.Context, s statement, args []any, t *table) error {
	return f.prepare(ctx, s, func(stmt *sqlite3.Stmt, w *watchdog) error {
		conn := stmt.Conn()
		if err := bind(stmt, args); err != nil {
			return err
		}
		if s.writes {
			if err := conn.Exec("BEGIN IMMEDIATE"); err != nil {
				return err
			}
		}
		n := stmt.ColumnCount()
		names, types, values := make([]string, n), make([]string, n), make([]any, n)
		for i := range n {
			names[i], types[i] = stmt.ColumnName(i), strings.ToUpper(stmt.ColumnDeclType(i))
		}
		t.start(names, types)
		for stmt.Step() {
			if err := readRow(stmt, values); err != nil {
				return err
			}
			if !t.add(values) && !s.writes {
				return nil
			}
		}
		if err := stmt.Err(); errors.Is(err, sqlite3.TOOBIG) {
			return errHugeRow
		} else if err != nil || !s.writes {
			return err
		}
		if !stmt.ReadOnly() {
			t.affected = new(conn.Changes())
		}
		if !w.disarm() { // a commit that was killed would have an unknown outcome
			return ctx.Err()
		}
		err := conn.Exec("COMMIT")
		if err != nil && conn.GetAutocommit() { // or else the transaction is open, and will be rolled back
			return commitLost(err)
		}
		return err
	})
}

// readRow refuses a huge row before it is copied.
func readRow(stmt *sqlite3.Stmt, values []any) error {
	size := 0
	for i := range values {
		if typ := stmt.ColumnType(i); typ == sqlite3.BLOB || typ == sqlite3.TEXT {
			if size += len(stmt.ColumnRawBlob(i)); size > maxValue {
				return errHugeRow
			}
		}
	}
	err := stmt.Columns(values...)
	for i, v := range values {
		if data, ok := v.([]byte); ok {
			values[i] = blob(data)
		}
	}
	return err
}

func bind(stmt *sqlite3.Stmt, args []any) (err error) {
	if stmt.BindCount() != len(args) {
		return errUnbound
	}
	for i := 0; i < len(args) && err == nil; i++ {
		switch v := args[i].(type) {
		case bool:
			err = stmt.BindBool(i+1, v)
		case int64:
			err = stmt.BindInt64(i+1, v)
		case float64:
			err = stmt.BindFloat(i+1, v)
		case string:
			err = stmt.BindText(i+1, v)
		}
	}
	return err
}

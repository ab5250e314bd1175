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
	if err := f.check(ctx, statement{sql: f.catalog()}); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func (sqliteFile) dialect() string { return "SQLite" }

func (sqliteFile) catalog() string {
	return `SELECT tbl_name, group_concat(sql || ';', char(10) ORDER BY type = 'index', name)
		FROM sqlite_schema
		WHERE type IN ('table', 'view', 'index') AND sql IS NOT NULL AND name NOT GLOB 'sqlite_*'
		GROUP BY tbl_name ORDER BY tbl_name`
}

// prepare opens the file, and calls use with the statement.
func (f sqliteFile) prepare(ctx context.Context, s statement, use func(*sqlite3.Stmt) error) (err error) {
	defer func() {
		// The library panics when a connection has used up its 256 MB.
		if r := recover(); r != nil {
			err = fmt.Errorf("the query failed: %v", r)
		}
		if errors.Is(err, sqlite3.AUTH) {
			err = fmt.Errorf("%w (%w)", errOnlyReads, err)
		}
	}()
	flags := sqlite3.OPEN_READONLY
	if s.writes {
		flags = sqlite3.OPEN_READWRITE
	}
	conn, err := sqlite3.OpenFlags(string(f), flags)
	if err != nil {
		return err
	}
	defer conn.Close() // which rolls back what was not committed
	conn.SetInterrupt(ctx)
	conn.Limit(sqlite3.LIMIT_LENGTH, maxValue)
	conn.Limit(sqlite3.LIMIT_ATTACHED, 0)
	err = errors.Join(conn.BusyTimeout(time.Hour), fts5.Register(conn), rtree.Register(conn), conn.Exec("PRAGMA foreign_keys = ON"))
	if err == nil && !s.writes {
		err = conn.SetAuthorizer(authorizeRead)
	}
	if err != nil {
		return err
	}

	stmt, tail, err := conn.Prepare(s.sql)
	if err != nil {
		return err
	} else if stmt == nil {
		return errors.New("the SQL is empty")
	}
	defer stmt.Close()
	if next, _, err := conn.Prepare(tail); next != nil || err != nil {
		_ = next.Close()
		return errors.New("only one statement can run at a time")
	}
	if !s.writes && !stmt.ReadOnly() {
		return errOnlyReads
	}
	for i := range stmt.BindCount() {
		if stmt.BindName(i+1) != fmt.Sprintf("$%d", i+1) {
			return errUnbound
		}
	}
	return use(stmt)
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
	err := f.prepare(ctx, s, func(*sqlite3.Stmt) error { return nil })
	if errors.Is(err, errOnlyReads) {
		return fmt.Errorf("%w: mark the query as one that writes", err)
	}
	return err
}

func (f sqliteFile) run(ctx context.Context, s statement, args []any, t *table) error {
	return f.prepare(ctx, s, func(stmt *sqlite3.Stmt) error {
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

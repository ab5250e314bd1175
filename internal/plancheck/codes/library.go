package codes

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/ncruces/go-sqlite3/vfs/memdb"
)

// A Library is a set of codes. It is safe for use by several goroutines, and
// several processes may open the same folder.
type Library struct {
	// The digest is kept in memory, so that it is always this program's own.
	memory     *sql.DB
	memoryName string
	added      *sql.DB // the file, or memory if there is no folder

	drawn atomic.Pointer[keptFile] // the last one, since a section's regions are asked for together
}

// Open opens the library in the folder dir, and creates it if need be. If dir
// is empty the library is in memory: it starts with the digest alone, and
// what is added lasts until Close.
func Open(ctx context.Context, dir string) (*Library, error) {
	l := &Library{memoryName: rand.Text()}
	memdb.Create(l.memoryName, nil)
	var err error
	if l.memory, err = openDatabase(ctx, "file:/"+l.memoryName+"?vfs=memdb"); err == nil {
		err = addDigest(ctx, l.memory)
	}
	l.added = l.memory
	if err == nil && dir != "" {
		l.added, err = l.openFile(ctx, dir)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening the code library: %w", err), l.Close())
	}
	return l, nil
}

func (l *Library) openFile(ctx context.Context, dir string) (*sql.DB, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "codes.db")
	uri := "file:" + url.PathEscape(filepath.ToSlash(path))
	db, err := openDatabase(ctx, uri)
	unwritable := errors.Is(err, sqlite3.READONLY) || errors.Is(err, sqlite3.CANTOPEN)
	if _, statErr := os.Stat(path); unwritable && statErr == nil {
		db, err = l.openCopy(ctx, uri)
	}
	if errors.Is(err, sqlite3.NOTADB) || errors.Is(err, sqlite3.CORRUPT) {
		return nil, fmt.Errorf("%s is damaged (%w): move it away and add the codes again", path, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return db, nil
}

// openCopy upgrades a library that cannot be written by copying it to memory. The copy
// cannot be written either, or what was added to it would be lost.
func (l *Library) openCopy(ctx context.Context, uri string) (*sql.DB, error) {
	memdb.Create(l.copyName(), nil)
	copyURI := "file:/" + l.copyName() + "?vfs=memdb"
	original, err := sqlite3.Open(uri + "?mode=ro")
	if err != nil {
		return nil, err
	}
	if err := errors.Join(original.Backup("main", copyURI), original.Close()); err != nil {
		return nil, err
	}
	upgraded, err := openDatabase(ctx, copyURI)
	if err != nil {
		return nil, err
	}
	if err := upgraded.Close(); err != nil {
		return nil, err
	}
	return openDatabase(ctx, copyURI+"&mode=ro")
}

func (l *Library) copyName() string { return l.memoryName + "-copy" }

func openDatabase(ctx context.Context, uri string) (*sql.DB, error) {
	db, err := driver.Open(uri, fts5.Register)
	if err != nil {
		return nil, err
	}
	// A connection is a whole SQLite, with its own memory: keep a few.
	db.SetMaxOpenConns(4)
	db.SetMaxIdleConns(4)
	if err := prepare(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

var (
	reading = &sql.TxOptions{ReadOnly: true}
	writing = &sql.TxOptions{Isolation: sql.LevelSerializable}
)

// transact runs f in a transaction. Reads need one too, since another process
// may replace a code between two statements.
func transact(ctx context.Context, db *sql.DB, opts *sql.TxOptions, f func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, opts)
	if err == nil {
		defer func() { _ = tx.Rollback() }() // fails only once the transaction has ended
		if err = f(tx); err == nil {
			err = tx.Commit()
		}
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// queryAll returns a query's rows. The function fields says where each column goes.
func queryAll[T any](ctx context.Context, tx *sql.Tx, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // rows.Err has the error
	var all []T
	for rows.Next() {
		var v T
		if err := rows.Scan(fields(&v)...); err != nil {
			return nil, err
		}
		all = append(all, v)
	}
	return all, rows.Err()
}

// Close releases the library.
func (l *Library) Close() error {
	var err error
	for _, db := range []*sql.DB{l.added, l.memory} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	memdb.Delete(l.memoryName)
	memdb.Delete(l.copyName())
	return err
}

// A storedCode is a row of the table codes.
type storedCode struct {
	Code
	id, added     int64
	lengths, gaps string
}

func (c *storedCode) fields() []any {
	return []any{&c.id, &c.Name, &c.Title, &c.Edition, &c.Source, &c.Sections, &c.added, &c.lengths, &c.PDF, &c.Pages, &c.gaps, &c.ImportAgain}
}

func selectCodes(ctx context.Context, tx *sql.Tx, where string, args ...any) ([]storedCode, error) {
	all, err := queryAll(ctx, tx, (*storedCode).fields,
		"SELECT id, name, title, edition, source, sections, added, lengths, pdf, pages, gaps, import_again FROM codes WHERE "+where+" ORDER BY name", args...)
	for i := range all {
		c := &all[i]
		if err := json.Unmarshal([]byte(c.gaps), &c.Gaps); err != nil {
			return nil, err
		}
		if c.Name == Digest {
			c.Summary = true
		} else {
			c.Added = time.Unix(c.added, 0).UTC()
		}
	}
	return all, err
}

// List returns the codes that were added, by name, and then the digest.
func (l *Library) List(ctx context.Context) ([]Code, error) {
	var list []Code
	err := transact(ctx, l.added, reading, func(tx *sql.Tx) error {
		all, err := selectCodes(ctx, tx, "name != ?", Digest)
		for _, c := range all {
			list = append(list, c.Code)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	digest, err := l.Code(ctx, Digest)
	if err != nil {
		return nil, err
	}
	return append(list, digest), nil
}

// Code describes the code with the given name. Names ignore case.
func (l *Library) Code(ctx context.Context, name string) (Code, error) {
	var code Code
	err := l.withCode(ctx, name, reading, func(_ *sql.Tx, c storedCode) error {
		code = c.Code
		return nil
	})
	return code, err
}

// withCode runs f in a transaction on the database that holds the named code.
func (l *Library) withCode(ctx context.Context, name string, opts *sql.TxOptions, f func(*sql.Tx, storedCode) error) error {
	db := l.added
	if strings.EqualFold(name, Digest) {
		db = l.memory
	}
	return transact(ctx, db, opts, func(tx *sql.Tx) error {
		all, err := selectCodes(ctx, tx, "name != ? OR name = ?", Digest, name)
		if err != nil {
			return err
		}
		var names []string
		for _, c := range all {
			if strings.EqualFold(c.Name, name) {
				return f(tx, c)
			}
			names = append(names, c.Name)
		}
		return fmt.Errorf("%w %.80q: the library has %s", ErrNoCode, name, strings.Join(append(names, Digest), ", "))
	})
}

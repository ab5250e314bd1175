package codes

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/ncruces/go-sqlite3/vfs/memdb"
)

// formatVersion covers the tables, the keys of section numbers and the way that text
// is indexed. A release that raises it must upgrade older files: the table sections
// holds all that is needed to index a code again.
const formatVersion = 1

// applicationID, which spells "plck", tells a library from any other SQLite file.
const applicationID = 0x706c636b

// Each code also has a full-text table of its own (see indexTable), so that
// adding one code never changes how another is ranked.
const schema = `
CREATE TABLE codes (
	id       INTEGER PRIMARY KEY AUTOINCREMENT,
	name     TEXT NOT NULL UNIQUE COLLATE NOCASE,
	title    TEXT NOT NULL,
	edition  TEXT NOT NULL,
	source   TEXT NOT NULL,
	sections INTEGER NOT NULL,
	added    INTEGER NOT NULL,
	lengths  TEXT NOT NULL -- JSON: the average number of words in each field of the index
) STRICT;
CREATE TABLE sections (
	code       INTEGER NOT NULL,
	position   INTEGER NOT NULL, -- in reading order, from 1
	parent     INTEGER NOT NULL, -- a position, or 0
	last       INTEGER NOT NULL, -- the position of its last descendant, or its own
	key        TEXT,             -- number.Key(number); NULL for a division
	number     TEXT NOT NULL,
	heading    TEXT NOT NULL,
	text       TEXT NOT NULL,
	path       TEXT NOT NULL,    -- Hit.Path, ready made
	advisories TEXT NOT NULL,    -- JSON
	PRIMARY KEY (code, position),
	UNIQUE (code, key)
) STRICT;`

// A Library is a set of codes. It is safe for use by several goroutines, and
// several processes may open the same folder.
type Library struct {
	// The digest is kept in memory, so that it is always this program's own.
	memory     *sql.DB
	memoryName string
	added      *sql.DB // the file, or memory if there is no folder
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
		l.added, err = openFile(ctx, dir)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening the code library: %w", err), l.Close())
	}
	return l, nil
}

func openFile(ctx context.Context, dir string) (*sql.DB, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "codes.db")
	db, err := openDatabase(ctx, "file:"+url.PathEscape(filepath.ToSlash(path)))
	if errors.Is(err, sqlite3.NOTADB) || errors.Is(err, sqlite3.CORRUPT) {
		return nil, fmt.Errorf("%s is damaged (%w): move it away and add the codes again", path, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return db, nil
}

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

// prepare creates the tables of a new database. Only then does it take the write lock.
func prepare(ctx context.Context, db *sql.DB) error {
	var fresh bool
	check := func(tx *sql.Tx) (err error) {
		fresh, err = checkFormat(ctx, tx)
		return err
	}
	if err := transact(ctx, db, reading, check); err != nil || !fresh {
		return err
	}
	return transact(ctx, db, writing, func(tx *sql.Tx) error {
		if err := check(tx); err != nil || !fresh {
			return err
		}
		_, err := tx.ExecContext(ctx, fmt.Sprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d", schema, applicationID, formatVersion))
		return err
	})
}

func checkFormat(ctx context.Context, tx *sql.Tx) (fresh bool, err error) {
	var application, version, tables int
	err = tx.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &tables)
	switch {
	case err != nil:
		return false, err
	case application == 0 && version == 0 && tables == 0:
		return true, nil
	case application != applicationID:
		return false, errors.New("it is another program's database: move it away, or use another data folder")
	case version > formatVersion:
		return false, fmt.Errorf("it has format %d and this plancheck reads up to %d: upgrade plancheck, or use another data folder", version, formatVersion)
	}
	return false, nil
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
	return err
}

// A storedCode is a row of the table codes.
type storedCode struct {
	Code
	id, added int64
	lengths   string
}

func (c *storedCode) fields() []any {
	return []any{&c.id, &c.Name, &c.Title, &c.Edition, &c.Source, &c.Sections, &c.added, &c.lengths}
}

func selectCodes(ctx context.Context, tx *sql.Tx, where string, args ...any) ([]storedCode, error) {
	all, err := queryAll(ctx, tx, (*storedCode).fields,
		"SELECT id, name, title, edition, source, sections, added, lengths FROM codes WHERE "+where+" ORDER BY name", args...)
	for i := range all {
		if c := &all[i]; c.Name == Digest {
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

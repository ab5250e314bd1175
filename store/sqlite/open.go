// Package sqlite keeps conversations in a SQLite file. It is pure Go.
//
//	store, err := sqlite.Open(ctx, "runs.db")
//	...
//	defer store.Close()
//	agent, err := tenon.New(tenon.Config{Store: store, Tools: tools})
//
// An append is on the disk when it returns. Several processes on one machine may
// share the file, but not over a network file system.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"

	"github.com/tenon/tenon/internal/sqlitefault"
	"github.com/tenon/tenon/store/internal/query"
)

const (
	minPageSize = 512
	readers     = 4 // each connection is a whole SQLite, with its own memory
	lockWait    = time.Minute
)

var errDamaged = errors.New("the file is damaged, or is not a database")

// A Store is a [tenon.Store] in a SQLite file. It is safe for concurrent use.
type Store struct {
	path string // as it was given

	// file is its one true name: the log lies beside it, and connections that open
	// later must find the same one.
	file string

	reader, writer *sql.DB // there is no writer after OpenReadOnly

	// format1 is set if OpenReadOnly found tables of that format.
	format1 *query.Format1

	// turn queues this process's writers in order. Left to SQLite's lock, they
	// would poll for it, and an unlucky one could starve.
	turn  chan struct{}
	queue queue

	loader   *sql.Stmt // of loadQuery
	prepared appendStatements

	// damaged stops all writing, so that what is left can be recovered.
	damaged atomic.Bool
}

// Open opens the store at path. If there is none it creates one, and any folders
// above it, readable by the owner alone.
//
// It refuses a file that is damaged, that is another program's or that has a newer
// format, and leaves it as it is.
func Open(ctx context.Context, path string) (*Store, error) {
	return open(ctx, path, (*Store).openToWrite)
}

// OpenReadOnly opens the store at path only to read it. It creates nothing, and reads
// tables of an older format as they are. If there is no store, the error matches
// [fs.ErrNotExist].
func OpenReadOnly(ctx context.Context, path string) (*Store, error) {
	return open(ctx, path, (*Store).openToRead)
}

func open(ctx context.Context, path string, connect func(*Store, context.Context) error) (*Store, error) {
	if path == "" || path == ":memory:" {
		return nil, errors.New("sqlite: Open needs the path of a file; to keep conversations in memory, leave Config.Store nil")
	}
	s := &Store{path: path, turn: make(chan struct{}, 1)}
	err := connect(s, ctx)
	if err == nil {
		s.loader, err = s.reader.PrepareContext(ctx, loadQuery)
	}
	if err != nil {
		err = s.failure(err)
		_ = s.Close() // err says more
		return nil, err
	}
	// modeof misses the log's index, and whoever can read that can lock the store.
	if info, err := os.Stat(s.file); err == nil {
		_ = os.Chmod(s.file+"-shm", info.Mode().Perm()) // it may be another user's
	}
	return s, nil
}

func (s *Store) openToWrite(ctx context.Context) error {
	if err := createFile(s.path); err != nil {
		return err
	}
	uri, err := s.openReaders()
	if err != nil {
		return err
	}
	if s.writer, err = driver.Open(uri, configure, s.beforeClose); err != nil {
		return err
	}
	s.writer.SetMaxOpenConns(1)
	if err := s.migrate(ctx); err != nil {
		return err
	}
	return s.prepared.prepare(ctx, s.writer)
}

func (s *Store) openToRead(ctx context.Context) error {
	if _, err := s.openReaders(); err != nil {
		return err
	}
	switch version, err := readFormat(ctx, s.reader); {
	case err != nil:
		return err
	case version == 0:
		return query.ErrNoStore
	case version == 1:
		s.format1 = &query.Format1{Read: s.read, Checksum: checksum}
	}
	return nil
}

// openReaders finds the file, and returns the URI with which to connect to it.
func (s *Store) openReaders() (uri string, err error) {
	path, err := filepath.Abs(s.path)
	if err != nil {
		return "", err
	}
	if s.file, err = filepath.EvalSymlinks(path); err != nil {
		return "", err
	}
	if err := checkSize(s.file); err != nil {
		return "", err
	}
	// modeof gives the write-ahead log the file's permissions. With mode=ro, the last
	// connection to close could not remove that log, even an empty one of its own making.
	name := strings.ReplaceAll(url.QueryEscape(filepath.ToSlash(s.file)), "+", "%20")
	uri = "file:" + name + "?mode=rw&vfs=" + wipingVFSName + "&modeof=" + name
	if s.reader, err = driver.Open(uri, configure, s.beforeClose); err != nil {
		return "", err
	}
	s.reader.SetMaxOpenConns(readers)
	s.reader.SetMaxIdleConns(readers)
	return uri, nil
}

// createFile makes sure that the file exists.
func createFile(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// An existing file is not opened: closing it would drop the locks that another
	// SQLite in this process may hold.
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return f.Close()
}

// checkSize catches the cuts that SQLite does not: it fills half a page with zeros,
// and deletes the log of an empty file.
func checkSize(path string) error {
	log, err := os.Stat(path + "-wal") // first, as another process may be creating both
	logged := err == nil && log.Size() > 0
	switch file, err := os.Stat(path); {
	case err != nil:
		return err
	case !file.Mode().IsRegular():
		return errors.New("it is not a file; name one, such as runs.db")
	case logged && file.Size() == 0, !logged && file.Size()%minPageSize != 0:
		return errDamaged
	}
	return nil
}

func configure(c *sqlite3.Conn) error {
	if err := c.BusyTimeout(lockWait); err != nil {
		return err
	}
	return c.Exec(`PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;
		PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 16777216`)
}

// beforeClose keeps SQLite from folding its log into a damaged file.
func (s *Store) beforeClose(c *sqlite3.Conn) error {
	_, err := c.Config(sqlite3.DBCONFIG_NO_CKPT_ON_CLOSE, s.damaged.Load())
	return err
}

// failure names the file in err, and takes note of damage.
func (s *Store) failure(err error) error {
	if errors.Is(err, sqlite3.CORRUPT) || errors.Is(err, sqlite3.NOTADB) {
		err = fmt.Errorf("%w (%w)", errDamaged, err)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errDamaged):
		s.damaged.Store(true)
		return fmt.Errorf("%s: %w; restore it from a backup, or move it away to start afresh", s.path, err)
	}
	return fmt.Errorf("%s: %w", s.path, sqlitefault.Explain(s.file, err))
}

// Close closes the file.
func (s *Store) Close() error {
	var errs []error
	for _, db := range []*sql.DB{s.reader, s.writer} {
		if db != nil {
			errs = append(errs, db.Close())
		}
	}
	return s.failure(errors.Join(errs...))
}

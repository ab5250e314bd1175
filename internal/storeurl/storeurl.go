// Package storeurl opens the store that a --store flag names: a SQLite file or a
// postgres:// URL. Nothing that it returns holds a password.
package storeurl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
	"github.com/tenon/tenon/store/postgres"
	"github.com/tenon/tenon/store/sqlite"
)

// A Store is either kind of store.
type Store interface {
	tenon.Store
	List(context.Context, *store.ListOptions) (store.Page, error)
	Total(context.Context, *store.ListOptions) (store.Total, error)
	Delete(ctx context.Context, id string) error
	DeleteMatching(ctx context.Context, metadata map[string]string) (int, error)
	Prune(context.Context, store.PruneOptions) (int, error)
	Close() error
}

// Flag gives cmd and its subcommands a --store flag. Its default is left to [Open],
// since help would print a password in $TENON_STORE.
func Flag(cmd *cobra.Command, value *string) {
	cmd.PersistentFlags().StringVar(value, "store", "", "where runs are kept: a SQLite `file` or a postgres:// URL (default $TENON_STORE, or tenon/runs.db in your data folder)")
}

// Open opens the store that value names, and creates it if need be. An empty value
// means $TENON_STORE, or else a file in the user's data folder.
func Open(ctx context.Context, value string) (Store, error) { return open(ctx, value, false) }

// OpenReadOnly is like [Open], but creates and migrates nothing. If there is no store,
// the error matches [fs.ErrNotExist], so that a mistyped name is not taken for an empty one.
func OpenReadOnly(ctx context.Context, value string) (Store, error) { return open(ctx, value, true) }

// OpenExisting is like [Open], but fails as [OpenReadOnly] does if there is no store. It opens
// the store to read first, since only that tells a store from another database without changing it.
func OpenExisting(ctx context.Context, value string) (Store, error) {
	s, err := OpenReadOnly(ctx, value)
	if err != nil {
		return nil, err
	}
	if err := s.Close(); err != nil {
		return nil, err
	}
	return Open(ctx, value)
}

var (
	postgresURL = regexp.MustCompile(`^(?i)postgres(ql)?://`)

	// What looks like an address may hold a password, so it is never used as a file's name.
	otherAddress = regexp.MustCompile(`(?i)://|^postgres(ql)?:|\b(password|host|dbname)\s*=|^[^/\\:]{2,}:.*@`)
)

func open(ctx context.Context, value string, readOnly bool) (Store, error) {
	value = strings.TrimSpace(cmp.Or(value, os.Getenv("TENON_STORE")))
	if scheme := postgresURL.FindString(value); scheme != "" {
		return openPostgres(ctx, value[len(scheme):], readOnly)
	}
	if otherAddress.MatchString(value) {
		return nil, errors.New("the store must be the path of a file, or a URL of the form postgres://user:password@host:port/database")
	}
	path, err := filePath(value)
	if err != nil {
		return nil, fmt.Errorf("finding the store: %w; name one with --store", err)
	}
	openFile := sqlite.Open
	if readOnly {
		openFile = sqlite.OpenReadOnly
	}
	s, err := openFile(ctx, path)
	if readOnly && errors.Is(err, fs.ErrNotExist) {
		return nil, noRunsError{path, []error{fs.ErrNotExist}}
	} else if err != nil {
		return nil, err
	}
	return s, nil
}

// ErrNoTables is matched by the error for a PostgreSQL database that exists and has no store yet.
// Unlike a missing file, that is seldom a mistyped name.
var ErrNoTables = errors.New("the database has none of Tenon's tables")

// A noRunsError names a place that has no store.
type noRunsError struct {
	place  string
	causes []error
}

func (e noRunsError) Error() string {
	return "no runs are stored in " + e.place + "; name another store with --store or TENON_STORE"
}

func (e noRunsError) Unwrap() []error { return e.causes }

func filePath(value string) (string, error) {
	if value == "" {
		dir, err := DataDir()
		return filepath.Join(dir, "tenon", "runs.db"), err
	}
	if rest, ok := strings.CutPrefix(value, "~/"); ok { // a shell leaves it in --store=~/runs.db
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return value, nil
}

// DataDir returns the folder in which programs keep the user's data.
func DataDir() (string, error) {
	switch dir := os.Getenv("XDG_DATA_HOME"); {
	case filepath.IsAbs(dir):
		return dir, nil
	case runtime.GOOS == "darwin":
		return os.UserConfigDir() // Application Support
	case runtime.GOOS == "windows":
		return os.UserCacheDir() // LocalAppData, which does not roam
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

// openPostgres takes a URL without its scheme.
func openPostgres(ctx context.Context, address string, readOnly bool) (Store, error) {
	// With a bare @, / or ? in a password, its tail would be read as a host or a
	// database, and errors name those. The parser's own error may quote the URL.
	at := strings.LastIndex(address, "@")
	config, err := pgxpool.ParseConfig("postgres://" + address)
	if err != nil || at >= 0 && strings.ContainsAny(address[:at], "@/?#") {
		return nil, errors.New("the store's URL is not valid: write postgres://user:password@host:port/database, percent-encode any @ / ? # or % in the password, and check its options and the files that they name")
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 10*time.Second)
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	s, err := postgres.New(ctx, pool, &postgres.Options{ReadOnly: readOnly})
	if err != nil {
		pool.Close()
		// A socket that does not exist matches too.
		if _, unreachable := errors.AsType[*pgconn.ConnectError](err); errors.Is(err, fs.ErrNotExist) && !unreachable {
			place := fmt.Sprintf("the database %q, which has none of Tenon's tables", cmp.Or(config.ConnConfig.Database, config.ConnConfig.User))
			err = noRunsError{place, []error{fs.ErrNotExist, ErrNoTables}}
		}
		return nil, err
	}
	return pooled{s, pool}, nil
}

type pooled struct {
	*postgres.Store
	pool *pgxpool.Pool
}

func (p pooled) Close() error {
	p.pool.Close()
	return nil
}

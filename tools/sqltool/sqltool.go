// Package sqltool turns a SQLite or PostgreSQL database into tools.
//
// Each [Query] is a tool that runs your SQL with the model's values bound to its
// parameters. [Options.FreeQuery] adds a pair of tools with which the model reads the
// schema and writes queries of its own, which the database itself holds to reading.
//
//	tools, err := sqltool.Open(ctx, "shop.db", &sqltool.Options{FreeQuery: true})
//
// A result is JSON, with every number exact:
//
//	{"columns":["id","total"],"rows":[[9007199254740993,19.90]]}
//
// The package registers no database/sql driver, so it can be linked with any.
package sqltool

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tenon/tenon"
)

// Options say which tools to make. They need Queries, FreeQuery or both, as a
// database is not opened to a model by default.
type Options struct {
	Queries []Query

	// FreeQuery adds the tools describe_schema and run_query. The model can then read
	// all that the connection can. Only [Open] offers it.
	FreeQuery bool

	// AllowSuperuser lets the free query run as a PostgreSQL superuser, who can read
	// and write the server's files even from a read-only transaction.
	AllowSuperuser bool

	Prefix    string        // goes before each tool's name, as "shop_" does in shop_run_query
	MaxRows   int           // in one result; the default is 200
	MaxResult int           // bytes in one result; the default is 100,000
	Timeout   time.Duration // for one call; the default is 30 seconds
}

// A Query is one SQL statement that the model can run.
type Query struct {
	Name        string
	Description string

	// SQL marks each parameter as :name, in either database.
	SQL   string
	Input map[string]Param

	// Write lets the statement change data, and commits it. Any other runs in a
	// read-only transaction, and its tool is [tenon.ReadOnly].
	Write bool
}

// A Param is a value that the model gives to a [Query].
type Param struct {
	// Type is "string" (the default), "integer", "number", "boolean", "array" or
	// "object". The last two are bound as JSON text, but with [Open] an array is
	// one of PostgreSQL's own where the statement needs that, as in id = ANY(:ids).
	Type        string
	Description string
	Enum        []any

	// These mean what they do in JSON Schema.
	Minimum, Maximum any             // for a number, ends included
	Pattern, Format  string          // for a string
	Items            json.RawMessage // for an array: the schema of each item

	// A parameter is required unless it has a Default, or is Optional and then NULL.
	Default  any
	Optional bool
}

// Open returns tools for the database that source names: the path of a SQLite file,
// which must exist, or a postgres:// URL. It checks each query against the database.
//
// Every call has a connection of its own, so nothing that one sets can reach the next,
// and there is nothing to close.
func Open(ctx context.Context, source string, opts *Options) ([]*tenon.Tool, error) {
	opts = cmp.Or(opts, &Options{})
	var db engine
	var err error
	switch source = strings.TrimSpace(source); {
	case postgresScheme.MatchString(source):
		db, err = openPostgres(ctx, source, opts)
	case otherAddress.MatchString(source):
		err = errors.New("the database must be the path of a SQLite file, or a URL of the form postgres://user:password@host:port/database")
	default:
		db, err = openSQLite(ctx, source)
	}
	if err != nil {
		return nil, fmt.Errorf("sqltool: %w", err)
	}
	return newTools(ctx, db, opts)
}

var (
	postgresScheme = regexp.MustCompile(`^postgres(ql)?://`)

	// An address may hold a password, so it is never taken for a file and named in an error.
	otherAddress = regexp.MustCompile(`(?i)^$|://|^(postgres|postgresql|sqlite3?|file):|\b(password|host|dbname)\s*=|^[^/\\:]{2,}:.*@`)
)

// New is like [Open] for a handle that you have opened, with any driver for SQLite or
// PostgreSQL. It cannot offer the free query, which needs more control than
// database/sql gives.
func New(ctx context.Context, db *sql.DB, opts *Options) ([]*tenon.Tool, error) {
	if db == nil {
		return nil, errors.New("sqltool: the database is nil")
	}
	h, err := newHandle(ctx, db)
	if err != nil {
		return nil, fmt.Errorf("sqltool: %w", err)
	}
	return newTools(ctx, h, cmp.Or(opts, &Options{}))
}

// An engine runs statements, whose parameters are $1, $2 and so on.
type engine interface {
	dialect() *dialect

	// check reports a statement that the database cannot prepare.
	check(ctx context.Context, s statement) error

	// run gives the rows of a statement to t. A read stops once t is full.
	run(ctx context.Context, s statement, args []any, t *table) error
}

type statement struct {
	sql    string
	writes bool
	counts bool  // it is a write that returns no rows
	arrays []int // the parameters that are JSON arrays, from 0
}

// A toolkit holds what all the tools of one database share.
type toolkit struct {
	Options
	engine  engine
	options []tenon.Option
	slots   chan struct{}
}

const (
	maxConnections = 8        // calls that run at once, over all conversations
	maxValue       = 32 << 20 // bytes in a row, so that one cannot use up the memory
	connectTimeout = 10 * time.Second
)

var (
	errOnlyReads = errors.New("only a query that reads can run here, such as SELECT")
	errHugeRow   = fmt.Errorf("a row is larger than %d MB: ask for part of its long values", maxValue>>20)
)

func newTools(ctx context.Context, db engine, opts *Options) ([]*tenon.Tool, error) {
	free, canExplore := db.(explorer)
	switch {
	case len(opts.Queries) == 0 && !opts.FreeQuery:
		return nil, errors.New("sqltool: there are no tools to make: give some queries, or turn on the free query")
	case opts.FreeQuery && !canExplore:
		return nil, errors.New("sqltool: a database/sql handle cannot be held to reading: use Open for the free query")
	case opts.MaxRows < 0 || opts.Timeout < 0:
		return nil, errors.New("sqltool: the limit on rows and the timeout cannot be negative")
	case opts.MaxResult != 0 && opts.MaxResult < 2*noteBytes:
		return nil, fmt.Errorf("sqltool: the limit on bytes must be at least %d", 2*noteBytes)
	}
	k := &toolkit{Options: *opts, engine: db, slots: make(chan struct{}, maxConnections)}
	k.MaxRows, k.MaxResult, k.Timeout = cmp.Or(k.MaxRows, 200), cmp.Or(k.MaxResult, 100_000), cmp.Or(k.Timeout, 30*time.Second)
	// The agent's timeout comes later than ours, which knows that a write was rolled back.
	k.options = []tenon.Option{tenon.Timeout(k.Timeout + 10*time.Second)}
	if opts.MaxResult != 0 {
		k.options = append(k.options, tenon.MaxResult(opts.MaxResult))
	}

	var tools []*tenon.Tool
	var faults []error
	names := map[string]bool{}
	if opts.FreeQuery {
		tools = k.freeTools(free)
		names[describeName], names[queryName] = true, true
		if err := tools[0].Info().Err; err != nil {
			return nil, fmt.Errorf("sqltool: the prefix %q: %w", k.Prefix, err)
		}
	}
	for _, q := range opts.Queries {
		tool, err := k.queryTool(ctx, q)
		if err == nil && names[q.Name] {
			err = errors.New("another tool has that name")
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("sqltool: query %q: %w", q.Name, err))
		}
		tools, names[q.Name] = append(tools, tool), true
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	return tools, nil
}

// limit calls work within the limits on time and on connections.
func (k *toolkit) limit(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, k.Timeout)
	defer cancel()
	var err error
	select {
	case k.slots <- struct{}{}:
		defer func() { <-k.slots }()
		err = work(ctx)
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil && !errors.Is(err, tenon.ErrOutcomeUnknown) && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("the query was stopped at its time limit of %v, and changed nothing", k.Timeout)
	}
	return err
}

// result runs a statement and returns what the model is told.
func (k *toolkit) result(ctx context.Context, s statement, args []any) (string, error) {
	t := &table{maxRows: k.MaxRows, room: k.MaxResult - noteBytes}
	err := k.limit(ctx, func(ctx context.Context) error { return k.engine.run(ctx, s, args, t) })
	if err != nil {
		return "", err
	}
	return t.String(), nil
}

func commitLost(err error) error {
	return fmt.Errorf("%w: the commit got no answer: %w", tenon.ErrOutcomeUnknown, err)
}

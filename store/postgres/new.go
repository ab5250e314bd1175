// Package postgres keeps conversations in PostgreSQL, where any number of
// processes and machines can share them.
//
//	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
//	...
//	store, err := postgres.New(ctx, pool, nil)
//	...
//	agent, err := tenon.New(tenon.Config{Store: store, Tools: tools})
//
// Its tables are tenon_format, tenon_conversations, tenon_metadata, tenon_leases and
// tenon_records.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tenon/tenon/store/internal/query"
)

// migrations[n] takes the tables from format n to n+1. A released one never changes.
var migrations = []string{`
CREATE TABLE @tenon_conversations (
	key     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	id      text COLLATE "C" NOT NULL UNIQUE,
	state   text NOT NULL,
	length  bigint NOT NULL,
	created timestamptz NOT NULL,
	updated timestamptz NOT NULL
);
CREATE INDEX tenon_conversations_by_state ON @tenon_conversations (state, key);
CREATE TABLE @tenon_records (
	conversation bigint NOT NULL REFERENCES @tenon_conversations ON DELETE CASCADE,
	position     bigint NOT NULL,
	data         bytea NOT NULL, -- jsonb would refuse a NUL and reorder keys
	PRIMARY KEY (conversation, position)
);`, `
ALTER TABLE @tenon_conversations
	ADD parent             bigint REFERENCES @tenon_conversations ON DELETE CASCADE,
	ADD turns              bigint NOT NULL DEFAULT 0,
	ADD input_tokens       bigint NOT NULL DEFAULT 0,
	ADD output_tokens      bigint NOT NULL DEFAULT 0,
	ADD cache_read_tokens  bigint NOT NULL DEFAULT 0,
	ADD cache_write_tokens bigint NOT NULL DEFAULT 0,
	ADD dollars            double precision NOT NULL DEFAULT 0,
	ADD unpriced           boolean NOT NULL DEFAULT false,
	-- counted is how many records the usage covers. A program that knows only format 1,
	-- and is already running, cannot append without breaking the constraint.
	ADD counted            bigint NOT NULL DEFAULT 0,
	ADD CONSTRAINT "the tables have a newer format: upgrade Tenon" CHECK (counted = length) NOT VALID;
CREATE INDEX tenon_conversations_by_parent ON @tenon_conversations (parent, key) WHERE parent IS NOT NULL;
CREATE TABLE @tenon_metadata (
	conversation bigint NOT NULL REFERENCES @tenon_conversations ON DELETE CASCADE,
	digest       bytea NOT NULL, -- of the name and the value, which may be too long for an index
	name         bytea NOT NULL, -- text would refuse a NUL
	value        bytea NOT NULL,
	PRIMARY KEY (digest, conversation)
);
CREATE INDEX tenon_metadata_by_conversation ON @tenon_metadata (conversation);
CREATE TABLE @tenon_leases (
	conversation bigint PRIMARY KEY REFERENCES @tenon_conversations ON DELETE CASCADE,
	holder       text NOT NULL, -- empty once it is released
	expires      timestamptz NOT NULL,
	tried        bigint NOT NULL -- the conversation is set aside while this is its length
);
-- Format 1 listed as done a run that died before its first message.
UPDATE @tenon_conversations SET state = 'stopped', counted = length WHERE state = 'done' AND length = 1`,
}

// migrationLock is the advisory lock under which tables are made. It spells "Tnon".
const migrationLock = 0x546e6f6e

// These are SQLSTATEs.
const (
	invalidSchemaName     = "3F000"
	insufficientPrivilege = "42501"
)

// noChecksum stands for that of a record, since PostgreSQL has its own.
const noChecksum = "CAST(NULL AS bigint)"

// Options configure a [Store]. A nil pointer gives the defaults.
type Options struct {
	// Schema holds the tables, and is created if need be. By default the
	// connection's search_path decides.
	Schema string

	// ReadOnly makes a store that refuses every change. [New] then creates nothing, and
	// tables of an older format are read as they are. If there are none, its error
	// matches [io/fs.ErrNotExist].
	ReadOnly bool

	_ [0]func() // keeps == from compiling, so that any field can be added
}

// A Store is a [tenon.Store] in PostgreSQL. It is safe for concurrent use.
type Store struct {
	pool      *pgxpool.Pool
	qualifier string // the quoted schema and a dot, or nothing
	modes     modes
	readOnly  bool
	format1   *query.Format1 // set if a read-only store found tables of that format
}

// New returns a store that uses pool, which stays the caller's to close. It holds
// a connection only during a statement, never while a model or a tool works. The pool
// needs no setting to go through a pooler in transaction mode, such as PgBouncer.
//
// New creates the tables or brings them up to date, which is safe in several
// processes at once, and refuses those of a newer format. Once they are up to date
// it needs no right to create anything.
func New(ctx context.Context, pool *pgxpool.Pool, opts *Options) (*Store, error) {
	if pool == nil {
		return nil, errors.New("postgres: New needs a pool")
	}
	opts = cmp.Or(opts, &Options{})
	s := &Store{pool: pool, readOnly: opts.ReadOnly}
	if opts.Schema != "" {
		if len(opts.Schema) > 63 || strings.ContainsRune(opts.Schema, 0) {
			return nil, fmt.Errorf("postgres: the schema's name %.80q is not up to 63 bytes of text", opts.Schema)
		}
		s.qualifier = pgx.Identifier{opts.Schema}.Sanitize() + "."
	}
	// At a stricter level, one that waited for the lock would not see the other's work.
	err := pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) (err error) {
		if s.modes, err = chooseModes(ctx, tx.Conn()); err != nil {
			return err
		}
		if s.readOnly {
			return s.adopt(ctx, tx, opts.Schema)
		}
		return s.migrate(ctx, tx, opts.Schema)
	})
	if err != nil {
		return nil, failure(err)
	}
	return s, nil
}

// A layout is what a database has of a store.
type layout struct {
	hasSchema, hasTables bool
	version              int
}

// inspect returns the layout of the store, unless its format is newer than this program's.
func (s *Store) inspect(ctx context.Context, tx pgx.Tx, schema string) (l layout, err error) {
	err = tx.QueryRow(ctx, `SELECT $1 = '' OR EXISTS (SELECT FROM pg_namespace WHERE nspname::text = $1),
		EXISTS (SELECT FROM pg_tables WHERE tablename = 'tenon_format'
			AND (schemaname::text = $1 OR $1 = '' AND schemaname = ANY (current_schemas(false))))`,
		s.modes.usual, schema).Scan(&l.hasSchema, &l.hasTables)
	if err != nil || !l.hasTables {
		return l, err
	}
	if err := tx.QueryRow(ctx, s.sql(`SELECT version FROM @tenon_format`), s.modes.usual).Scan(&l.version); err != nil {
		return l, fmt.Errorf("reading tenon_format: %w", err)
	}
	if l.version > len(migrations) {
		return l, fmt.Errorf("the tables have format %d and this program reads up to %d: upgrade Tenon", l.version, len(migrations))
	}
	return l, nil
}

// adopt prepares to read the tables as they are.
func (s *Store) adopt(ctx context.Context, tx pgx.Tx, schema string) error {
	switch l, err := s.inspect(ctx, tx, schema); {
	case err != nil:
		return err
	case l.version == 0:
		return query.ErrNoStore
	case l.version == 1:
		s.format1 = &query.Format1{Read: s.read, Checksum: noChecksum}
	}
	return nil
}

// migrate creates the tables, or brings them up to date.
func (s *Store) migrate(ctx context.Context, tx pgx.Tx, schema string) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, s.modes.usual, int64(migrationLock)); err != nil {
		return err
	}
	l, err := s.inspect(ctx, tx, schema)
	if err != nil || l.version == len(migrations) {
		return err
	}
	// CREATE IF NOT EXISTS needs the right to create even where there is nothing to do.
	var script []string
	if !l.hasSchema {
		script = append(script, `CREATE SCHEMA `+pgx.Identifier{schema}.Sanitize())
	}
	if !l.hasTables {
		script = append(script, s.sql(`CREATE TABLE @tenon_format (version integer PRIMARY KEY CHECK (version >= 0)); INSERT INTO @tenon_format VALUES (0)`))
	}
	for _, statements := range migrations[l.version:] {
		script = append(script, s.sql(statements))
	}
	script = append(script, s.sql(fmt.Sprintf(`UPDATE @tenon_format SET version = %d`, len(migrations))))
	_, err = tx.Exec(ctx, strings.Join(script, ";\n"))
	fault, _ := errors.AsType[*pgconn.PgError](err)
	switch {
	case fault != nil && fault.Code == invalidSchemaName:
		return fmt.Errorf("the search_path has no schema that exists and is open to this role; run CREATE SCHEMA or GRANT first: %w", err)
	case fault != nil && fault.Code == insufficientPrivilege:
		return fmt.Errorf("creating the tables or bringing them up to date, which takes their owner's rights: %w", err)
	case err != nil:
		return fmt.Errorf("creating the tables or bringing them up to date: %w", err)
	case l.version == 1:
		return s.fill(ctx, tx)
	}
	return nil
}

// fill works out the metadata and the usage of the conversations of format 1.
func (s *Store) fill(ctx context.Context, tx pgx.Tx) error {
	err := query.Fill(ctx, s.readerOf(tx), noChecksum, func(statements []query.Statement) error {
		for i := range statements {
			statements[i].SQL = s.sql(withPrefix(statements[i].SQL))
		}
		_, err := s.modes.send(ctx, tx.Conn(), statements)
		return err
	})
	if err == nil {
		_, err = tx.Exec(ctx, s.sql(`ANALYZE @tenon_conversations, @tenon_metadata`))
	}
	if err != nil {
		return fmt.Errorf("bringing the tables up to date: %w", err)
	}
	return nil
}

// sql puts the schema in place of each @.
func (s *Store) sql(statement string) string { return strings.ReplaceAll(statement, "@", s.qualifier) }

func failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("postgres: %w", err)
}

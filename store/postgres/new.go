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

const invalidSchemaName = "3F000" // a SQLSTATE

// Options configure a [Store]. A nil pointer gives the defaults.
type Options struct {
	// Schema holds the tables, and is created if need be. By default the
	// connection's search_path decides.
	Schema string

	_ [0]func() // keeps == from compiling, so that any field can be added
}

// A Store is a [tenon.Store] in PostgreSQL. It is safe for concurrent use.
type Store struct {
	pool      *pgxpool.Pool
	qualifier string // the quoted schema and a dot, or nothing
	readMode  pgx.QueryExecMode
}

// New returns a store that uses pool, which stays the caller's to close. It holds
// a connection only during a statement, never while a model or a tool works.
//
// New creates the tables or brings them up to date, which is safe in several
// processes at once, and refuses those of a newer format. Once they are up to date
// it needs no right to create anything.
func New(ctx context.Context, pool *pgxpool.Pool, opts *Options) (*Store, error) {
	if pool == nil {
		return nil, errors.New("postgres: New needs a pool")
	}
	s, schema := &Store{pool: pool, readMode: unprepared(pool.Config().ConnConfig)}, ""
	if opts != nil && opts.Schema != "" {
		if schema = opts.Schema; len(schema) > 63 || strings.ContainsRune(schema, 0) {
			return nil, fmt.Errorf("postgres: the schema's name %.80q is not up to 63 bytes of text", schema)
		}
		s.qualifier = pgx.Identifier{schema}.Sanitize() + "."
	}
	// At a stricter level, one that waited for the lock would not see the other's work.
	err := pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		return s.migrate(ctx, tx, schema)
	})
	if err != nil {
		return nil, failure(err)
	}
	return s, nil
}

func (s *Store) migrate(ctx context.Context, tx pgx.Tx, schema string) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
		return err
	}
	// CREATE IF NOT EXISTS needs the right to create even where there is nothing to do.
	var hasSchema, hasTables bool
	err := tx.QueryRow(ctx, `SELECT $1 = '' OR EXISTS (SELECT FROM pg_namespace WHERE nspname::text = $1),
		EXISTS (SELECT FROM pg_tables WHERE tablename = 'tenon_format'
			AND (schemaname::text = $1 OR $1 = '' AND schemaname = ANY (current_schemas(false))))`, schema).Scan(&hasSchema, &hasTables)
	if err != nil {
		return err
	}
	var script []string
	if !hasSchema {
		script = append(script, `CREATE SCHEMA `+pgx.Identifier{schema}.Sanitize())
	}
	var version int
	if !hasTables {
		script = append(script, s.sql(`CREATE TABLE @tenon_format (version integer PRIMARY KEY CHECK (version >= 0)); INSERT INTO @tenon_format VALUES (0)`))
	} else if err := tx.QueryRow(ctx, s.sql(`SELECT version FROM @tenon_format`)).Scan(&version); err != nil {
		return fmt.Errorf("reading tenon_format: %w", err)
	}
	if version > len(migrations) {
		return fmt.Errorf("the tables have format %d and this program reads up to %d: upgrade Tenon", version, len(migrations))
	}
	if version == len(migrations) {
		return nil
	}
	for _, statements := range migrations[version:] {
		script = append(script, s.sql(statements))
	}
	script = append(script, s.sql(fmt.Sprintf(`UPDATE @tenon_format SET version = %d`, len(migrations))))
	_, err = tx.Exec(ctx, strings.Join(script, ";\n"))
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Code == invalidSchemaName {
		return fmt.Errorf("the search_path has no schema that exists and is open to this role; run CREATE SCHEMA or GRANT first: %w", err)
	} else if err != nil {
		return fmt.Errorf("creating the tables or bringing them up to date, which takes their owner's rights: %w", err)
	}
	if version == 1 {
		return s.fill(ctx, tx)
	}
	return nil
}

// fill works out the metadata and the usage of the conversations of format 1.
func (s *Store) fill(ctx context.Context, tx pgx.Tx) error {
	err := query.Fill(ctx, s.readerOf(tx), "CAST(NULL AS bigint)", func(statements []query.Statement) error {
		var b pgx.Batch
		for _, statement := range statements {
			b.Queue(s.sql(withPrefix(statement.SQL)), statement.Args...)
		}
		return tx.SendBatch(ctx, &b).Close()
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

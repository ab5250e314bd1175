package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon/store/internal/query"
)

// applicationID marks a file as ours. It spells "Tnon".
const applicationID = 0x546e6f6e

// checksum is the column that has a record's [query.Checksum].
const checksum = "crc32"

// migrations[n] takes the tables from format n to n+1. A released one never changes.
var migrations = []string{`
CREATE TABLE conversations (
	key     INTEGER PRIMARY KEY AUTOINCREMENT,
	id      TEXT NOT NULL UNIQUE,
	state   TEXT NOT NULL,
	length  INTEGER NOT NULL,
	created INTEGER NOT NULL, -- microseconds since 1970
	updated INTEGER NOT NULL
) STRICT;
CREATE INDEX conversations_by_state ON conversations (state, key);
CREATE TABLE records (
	conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
	position     INTEGER NOT NULL,
	crc32        INTEGER NOT NULL, -- of data, in which SQLite would not notice damage
	data         BLOB NOT NULL,
	PRIMARY KEY (conversation, position)
) STRICT;`, `
ALTER TABLE conversations ADD parent INTEGER REFERENCES conversations ON DELETE CASCADE;
ALTER TABLE conversations ADD turns INTEGER NOT NULL DEFAULT 0;
ALTER TABLE conversations ADD input_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE conversations ADD output_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE conversations ADD cache_read_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE conversations ADD cache_write_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE conversations ADD dollars REAL NOT NULL DEFAULT 0;
ALTER TABLE conversations ADD unpriced INTEGER NOT NULL DEFAULT 0;
CREATE INDEX conversations_by_parent ON conversations (parent, key) WHERE parent IS NOT NULL;
CREATE TABLE metadata (
	conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
	digest       BLOB NOT NULL, -- of the name and the value
	name         BLOB NOT NULL,
	value        BLOB NOT NULL,
	PRIMARY KEY (digest, conversation)
) STRICT;
CREATE INDEX metadata_by_conversation ON metadata (conversation);
CREATE TABLE leases (
	conversation INTEGER PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
	holder       TEXT NOT NULL, -- empty once it is released
	expires      INTEGER NOT NULL,
	tried        INTEGER NOT NULL -- the conversation is set aside while this is its length
) STRICT;

-- counted is how many records the usage covers. A program that knows only format 1,
-- and already has the file open, cannot append without breaking the constraint.
ALTER TABLE conversations ADD counted INTEGER NOT NULL DEFAULT 0;
UPDATE conversations SET counted = length;
ALTER TABLE conversations ADD CONSTRAINT "the tables have a newer format: upgrade Tenon" CHECK (counted = length);

-- Format 1 listed as done a run that died before its first message.
UPDATE conversations SET state = 'stopped' WHERE state = 'done' AND length = 1;

-- These change nothing, but have the pages of format 1 written again, and so wiped.
UPDATE records SET crc32 = ~crc32;
UPDATE records SET crc32 = ~crc32;
REINDEX conversations;`,
}

// migrate brings the tables up to date. Only if they are not does it take the write lock.
func (s *Store) migrate(ctx context.Context) error {
	version, err := readFormat(ctx, s.writer)
	if err != nil {
		return err
	}
	if err := s.useLog(ctx); err != nil || version == len(migrations) {
		return err
	}
	if err := s.makeShrinkable(ctx); err != nil {
		return err
	}
	err = s.write(ctx, func(tx *sql.Tx) error {
		version, err := readFormat(ctx, tx) // another process may have come first
		if err != nil {
			return err
		}
		for _, statements := range migrations[version:] {
			if _, err := tx.ExecContext(ctx, statements); err != nil {
				return err
			}
		}
		if version == 1 {
			if err := fill(ctx, tx); err != nil {
				return err
			}
		}
		_, err = tx.ExecContext(ctx, fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, len(migrations)))
		return err
	})
	if err == nil && version > 0 {
		// The log now has most of the file's pages. If a reader is in the way, a later checkpoint moves them.
		_ = s.checkpoint(ctx, lastPatience)
	}
	return err
}

// fill works out the metadata and the usage of the conversations of format 1.
func fill(ctx context.Context, tx *sql.Tx) error {
	return query.Fill(ctx, readerOf(tx), checksum, func(statements []query.Statement) error {
		return executeAll(ctx, tx, statements)
	})
}

// useLog turns on the write-ahead log. SQLite does not wait for the lock that this takes.
func (s *Store) useLog(ctx context.Context) error {
	for deadline := time.Now().Add(lockWait); ; time.Sleep(5 * time.Millisecond) {
		_, err := s.writer.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		if !errors.Is(err, sqlite3.BUSY) || time.Now().After(deadline) {
			return err
		}
	}
}

// makeShrinkable turns on auto_vacuum, with which a commit moves the last pages of the file
// into those that it has freed, and the next checkpoint cuts the file short.
//
// That takes one VACUUM, which stops all writers and needs twice the room of what is stored.
// So does a migration, which is why it is done then, and not when something is deleted.
func (s *Store) makeShrinkable(ctx context.Context) error {
	var shrinks bool
	err := s.write(ctx, func(tx *sql.Tx) error { // the lock waits for another process that is doing this
		return tx.QueryRowContext(ctx, "SELECT auto_vacuum = 1 FROM pragma_auto_vacuum").Scan(&shrinks)
	})
	if err != nil || shrinks {
		return err
	}
	if _, err := s.writer.ExecContext(ctx, "PRAGMA auto_vacuum = FULL; VACUUM"); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	_ = s.checkpoint(ctx, lastPatience) // if a reader is in the way, the log only stays larger
	return nil
}

type rowReader interface {
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

func readFormat(ctx context.Context, db rowReader) (version int, err error) {
	var application, tables int
	err = db.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &tables)
	switch {
	case err != nil:
		return 0, err
	case application != applicationID && (application != 0 || version != 0 || tables != 0):
		return 0, errors.New("it is another program's database; give the store a file of its own")
	case version < 0:
		return 0, errDamaged
	case version > len(migrations):
		return 0, fmt.Errorf("it has format %d and this program reads up to %d: upgrade Tenon", version, len(migrations))
	}
	return version, nil
}

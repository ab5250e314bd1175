package codes

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// formatVersion covers the tables, the keys of section numbers and the way that text
// is indexed. A release that raises it must upgrade older files: the table sections
// holds all that is needed to index a code again.
const formatVersion = 2

// applicationID, which spells "plck", tells a library from any other SQLite file.
const applicationID = 0x706c636b

// A new library is made in format 1 and upgraded, so that every library has the same tables.
// Each code also has a full-text table of its own (see indexTable), so that
// adding one code never changes how another is ranked.
const format1 = `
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

// Format 2 keeps a PDF code's file, where its sections are printed, and what it lacks.
// The trigger also serves a process of the first release that still has the library open.
const format2 = `
ALTER TABLE codes ADD COLUMN pdf          TEXT    NOT NULL DEFAULT '';
ALTER TABLE codes ADD COLUMN pages        INTEGER NOT NULL DEFAULT 0;
ALTER TABLE codes ADD COLUMN gaps         TEXT    NOT NULL DEFAULT 'null'; -- JSON
ALTER TABLE codes ADD COLUMN import_again INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sections ADD COLUMN regions   TEXT    NOT NULL DEFAULT 'null'; -- JSON
CREATE TABLE files (
	code  INTEGER NOT NULL,
	start INTEGER NOT NULL, -- the offset of this piece of the file
	data  BLOB NOT NULL,
	PRIMARY KEY (code, start)
) STRICT;
CREATE TRIGGER remove_file AFTER DELETE ON codes BEGIN DELETE FROM files WHERE code = old.id; END;`

// prepare brings a new or older database to today's format, in one transaction.
// Only then does it take the write lock.
func prepare(ctx context.Context, db *sql.DB) error {
	var version int
	check := func(tx *sql.Tx) (err error) {
		version, err = checkFormat(ctx, tx)
		return err
	}
	if err := transact(ctx, db, reading, check); err != nil || version == formatVersion {
		return err
	}
	return transact(ctx, db, writing, func(tx *sql.Tx) error {
		if err := check(tx); err != nil || version == formatVersion { // another process came first
			return err
		}
		steps := strings.Join([]string{format1, format2}[version:], "")
		_, err := tx.ExecContext(ctx, fmt.Sprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d", steps, applicationID, formatVersion))
		if err != nil {
			return err
		}
		return markOldPDFs(ctx, tx)
	})
}

// checkFormat returns a library's format, which is 0 if the database is empty.
func checkFormat(ctx context.Context, tx *sql.Tx) (version int, err error) {
	var application, tables int
	err = tx.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &tables)
	switch {
	case err != nil:
		return 0, err
	case application == 0 && version == 0 && tables == 0:
		return 0, nil
	case application != applicationID || version < 1:
		return 0, errors.New("it is another program's database: move it away, or use another data folder")
	case version > formatVersion:
		return 0, fmt.Errorf("it has format %d and this plancheck reads up to %d: upgrade plancheck, or use another data folder", version, formatVersion)
	}
	return version, nil
}

// oldPDFTraces looks for what only the PDF importer of format 1 wrote: the note on a
// diagram's labels, or several paragraphs that took the heading of the division above them.
const oldPDFTraces = `SELECT
	EXISTS (SELECT 1 FROM sections WHERE code = ?1 AND instr(text, ': its labels only, without the drawing]'))
	OR 1 < (SELECT count(*) FROM sections s JOIN sections p ON p.code = s.code AND p.position = s.parent
		WHERE s.code = ?1 AND p.number = '' AND p.heading != ''
		AND (s.heading = p.heading OR substr(s.heading, -length(p.heading) - 2) = ': ' || p.heading))`

var textExtensions = []string{".md", ".markdown", ".txt", ".xml", ".csv", ".tsv", ".json"}

// markOldPDFs marks the codes that came from a PDF, which format 1 did not record.
func markOldPDFs(ctx context.Context, tx *sql.Tx) error {
	all, err := selectCodes(ctx, tx, "true")
	if err != nil {
		return err
	}
	for _, c := range all {
		fromPDF := NamesPDF(c.Source)
		if !fromPDF && !slices.Contains(textExtensions, strings.ToLower(path.Ext(c.Source))) {
			if err := tx.QueryRowContext(ctx, oldPDFTraces, c.id).Scan(&fromPDF); err != nil {
				return err
			}
		}
		if _, err := tx.ExecContext(ctx, "UPDATE codes SET import_again = ? WHERE id = ?", fromPDF, c.id); err != nil {
			return err
		}
	}
	return nil
}

// NamesPDF reports whether a code's source ends like that of a PDF, as in "k.PDF" or
// "https://example.org/k/pdf".
func NamesPDF(source string) bool {
	source = strings.ToLower(source)
	return path.Ext(source) == ".pdf" || path.Base(source) == "pdf"
}

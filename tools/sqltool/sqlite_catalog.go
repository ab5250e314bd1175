package sqltool

import (
	"context"
	"errors"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// sqliteCatalog gives the name and the definition of each table and view. For a virtual
// table it adds the ordinary ones in which, by custom, its module keeps its data.
const sqliteCatalog = `SELECT tbl_name, group_concat(sql || ';', char(10) ORDER BY type = 'index', name),
		CASE WHEN max(type = 'table' AND rootpage = 0) THEN (
			SELECT group_concat(name, ', ' ORDER BY name) FROM sqlite_schema
			WHERE type = 'table' AND rootpage > 0 AND instr(name, s.tbl_name || '_') = 1
		) END
	FROM sqlite_schema s
	WHERE type IN ('table', 'view', 'index') AND sql IS NOT NULL AND name NOT GLOB 'sqlite_*'
	GROUP BY tbl_name ORDER BY tbl_name`

// catalog marks what needs a module, a tokenizer or a function that only the program
// which made the file has.
func (f sqliteFile) catalog(ctx context.Context, t *table) error {
	return f.prepare(ctx, statement{sql: sqliteCatalog}, func(stmt *sqlite3.Stmt, _ *watchdog) error {
		t.start([]string{"name", "definition"}, []string{"TEXT", "TEXT"})
		for stmt.Step() {
			name, definition, storage := stmt.ColumnText(0), stmt.ColumnText(1), stmt.ColumnText(2)
			probe, _, err := stmt.Conn().Prepare("SELECT * FROM " + sqlite3.QuoteIdentifier(name))
			_ = probe.Close() // it has not run
			switch {
			case errors.Is(err, sqlite3.INTERRUPT):
				return err
			case err != nil:
				definition = unreadable(err, storage) + "\n" + definition
			}
			if !t.add([]any{name, definition}) {
				break
			}
		}
		return stmt.Err()
	})
}

// unreadable returns a comment that says why a table cannot be read, and what can be.
func unreadable(err error, storage string) string {
	note := "-- Cannot be read here: " + strings.TrimPrefix(err.Error(), sqlite3.ERROR.Error()+": ") + "."
	if storage != "" {
		note += " Its data may be in these tables: " + storage + "."
	}
	return strings.ReplaceAll(note, "\n", " ")
}

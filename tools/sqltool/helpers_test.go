package sqltool_test

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv/testdb"
	"github.com/tenon/tenon/tools/sqltool"
)

type (
	options = sqltool.Options
	params  = map[string]sqltool.Param
)

// A database is a real one, with a table of parts and one of orders.
type database struct {
	*sql.DB
	source   string
	postgres bool
	byHandle bool
}

func newDatabase(t *testing.T, postgres bool) *database {
	t.Helper()
	db := &database{postgres: postgres}
	var err error
	if postgres {
		db.source = testdb.Postgres(t)
		db.DB, err = sql.Open("pgx", db.source)
	} else {
		db.source = filepath.Join(t.TempDir(), "my shop #1.db")
		db.DB, err = driver.Open(db.source, fts5.Register)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	db.exec(t, `CREATE TABLE parts (id bigint PRIMARY KEY, name text NOT NULL UNIQUE, price numeric);
		CREATE TABLE orders (part bigint REFERENCES parts DEFERRABLE INITIALLY DEFERRED);
		INSERT INTO parts VALUES (1, 'bolt', 0.25), (2, 'nut', 0.1), (9007199254740993, 'beam', NULL)`)
	return db
}

// eachDatabase runs a test on both databases and behind PgBouncer, and if handles is set,
// also through database/sql.
func eachDatabase(t *testing.T, handles bool, test func(*testing.T, *database)) {
	for _, name := range []string{"sqlite", "postgres", "postgres-pooled", "sqlite-handle", "postgres-handle", "postgres-pooled-handle"} {
		if byHandle := strings.HasSuffix(name, "handle"); handles || !byHandle {
			t.Run(name, func(t *testing.T) {
				db := newDatabase(t, strings.HasPrefix(name, "postgres"))
				if strings.Contains(name, "pooled") {
					db = db.pooled(t)
				}
				db.byHandle = byHandle
				test(t, db)
			})
		}
	}
}

// pooled returns db by way of PgBouncer, with the driver's defaults.
func (db *database) pooled(t *testing.T) *database {
	return connect(t, testdb.PgBouncer(t, db.source))
}

func (db *database) exec(t *testing.T, statements string) {
	t.Helper()
	if _, err := db.Exec(statements); err != nil {
		t.Fatal(err)
	}
}

func (db *database) wantParts(t *testing.T, want int) {
	t.Helper()
	var n int
	var args []any
	if db.postgres {
		args = append(args, pgx.QueryExecModeExec) // which a pooler allows
	}
	if err := db.QueryRow("SELECT count(*) FROM parts", args...).Scan(&n); err != nil || n != want {
		t.Errorf("there are %d parts (%v), want %d", n, err, want)
	}
}

func (db *database) open(t *testing.T, opts options) ([]*tenon.Tool, error) {
	if opts.AllowSuperuser = true; db.byHandle {
		return sqltool.New(t.Context(), db.DB, &opts)
	}
	return sqltool.Open(t.Context(), db.source, &opts)
}

func (db *database) tools(t *testing.T, opts options) []*tenon.Tool {
	t.Helper()
	tools, err := db.open(t, opts)
	if err != nil {
		t.Fatal(err)
	}
	return tools
}

func (db *database) tool(t *testing.T, q sqltool.Query, opts options) *tenon.Tool {
	t.Helper()
	q.Name, q.Description = "q", "A query."
	opts.Queries = []sqltool.Query{q}
	return db.tools(t, opts)[0]
}

func call(t *testing.T, tool *tenon.Tool, input string) *tenon.CallResult {
	t.Helper()
	c, err := tool.Call(t.Context(), tenon.CallRequest{Input: []byte(input)})
	if err != nil {
		t.Fatal(err)
	}
	return c.Result
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("want %s\nin   %.1000s", want, got)
		}
	}
}

func connect(t *testing.T, url string) *database {
	t.Helper()
	db, err := sql.Open("pgx", url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return &database{DB: db, source: url, postgres: true}
}

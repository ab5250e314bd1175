package sqltool_test

import (
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
	"github.com/tenon/tenon/tools/sqltool"
)

func query(t *testing.T, tools []*tenon.Tool, sql string) *tenon.CallResult {
	t.Helper()
	input, _ := json.Marshal(map[string]string{"sql": sql})
	return call(t, tools[1], string(input))
}

func TestFreeQueryInAnAgent(t *testing.T) {
	eachDatabase(t, false, func(t *testing.T, db *database) {
		srv := tenontest.NewServer(t, tenontest.Reply(
			tenontest.Call("shop_describe_schema", `{}`),
			tenontest.Call("shop_describe_schema", `{"tables":["ORDERS"]}`),
			tenontest.Call("shop_describe_schema", `{"tables":["part"]}`),
			tenontest.Call("shop_run_query", `{"sql":"-- cheap\nSELECT name, 'drop; delete' FROM parts WHERE price < 0.2; -- end"}`),
			tenontest.Call("shop_run_query", `{"sql":"SELECT hues FROM parts"}`),
		), tenontest.Say("The nut."))
		agent, err := tenon.New(tenon.Config{Client: srv.Client(), Tools: db.tools(t, options{FreeQuery: true, Prefix: "shop_"})})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := agent.Run(t.Context(), "Which part is cheapest?"); err != nil {
			t.Fatal(err)
		}
		results := srv.Requests()[1].Results()
		contains(t, results[0].Text, "TABLE parts", "name text NOT NULL", "PRIMARY KEY", "TABLE orders", "REFERENCES parts")
		if strings.Contains(results[1].Text, "TABLE parts") || !strings.Contains(results[1].Text, "TABLE orders") {
			t.Errorf("describing one table gave %s", results[1].Text)
		}
		contains(t, results[2].Text, "the tables are orders, parts")
		contains(t, results[3].Text, `[["nut","drop; delete"]]`)
		contains(t, results[4].Text, "Error: ", "hues")
	})
}

func TestFreeQueryOnlyReads(t *testing.T) {
	eachDatabase(t, false, func(t *testing.T, db *database) {
		dir := t.TempDir()
		file := filepath.Join(dir, "out")
		refused := []string{
			"DELETE FROM parts", "DROP TABLE orders", "CREATE TEMP TABLE x (a int)", "BEGIN", "COMMIT", "", "SELECT $1",
			"SELECT 1; DELETE FROM parts", "SELECT 1; SELECT 2", "SELECT 1; COMMIT; DELETE FROM parts", "SELECT 1\x00; DELETE FROM parts",
			"WITH x AS (SELECT 1) DELETE FROM parts RETURNING id",
			"WITH gone AS (DELETE FROM parts RETURNING id) SELECT * FROM gone",
		}
		if db.postgres {
			db.exec(t, "CREATE SEQUENCE s; CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM parts'")
			refused = append(refused, "SELECT wipe()", "SELECT nextval('s')", "SELECT * INTO copied FROM parts", "SELECT * FROM parts FOR UPDATE",
				"SELECT set_config('transaction_read_only', 'off', true), wipe()", "SET TRANSACTION READ WRITE", "LOCK parts",
				"DO $$ BEGIN END $$", "EXPLAIN ANALYZE DELETE FROM parts", "COPY parts TO STDOUT")
		} else {
			refused = append(refused, "ATTACH '"+file+"' AS other", "VACUUM INTO '"+file+"'", "PRAGMA query_only = OFF", "PRAGMA journal_mode = WAL",
				"PRAGMA user_version = 7", "SELECT * FROM pragma_database_list", "ANALYZE", "REINDEX", "REPLACE INTO parts VALUES (1, 'x', 0)")
		}
		tools := db.tools(t, options{FreeQuery: true})
		for _, sql := range refused {
			if result := query(t, tools, sql); !result.IsError {
				t.Errorf("%q gave %s", sql, result.Text())
			}
		}
		contains(t, query(t, tools, "DELETE FROM parts").Text(), "only a query that reads")
		db.wantParts(t, 3)
		if files, _ := os.ReadDir(dir); len(files) > 0 {
			t.Errorf("a query wrote %v", files)
		}
	})
}

func TestHugeValues(t *testing.T) {
	if testing.Short() {
		t.Skip("it fills memory")
	}
	eachDatabase(t, false, func(t *testing.T, db *database) {
		tools := db.tools(t, options{FreeQuery: true})
		huge := []string{"SELECT repeat('x', 40000000)"}
		if !db.postgres {
			huge = []string{"SELECT zeroblob(1000000000)", "SELECT zeroblob(20000000), zeroblob(20000000)", "SELECT " + strings.Repeat("hex(zeroblob(15000000)), ", 12) + "1"}
		}
		for _, sql := range huge {
			if result := query(t, tools, sql); !result.IsError {
				t.Errorf("%s gave %.100s", sql, result.Text())
			}
		}
		contains(t, query(t, tools, "SELECT 1").Text(), "[[1]]")
	})
}

func TestSQLiteAsItIsUsed(t *testing.T) {
	db := newDatabase(t, false)
	db.exec(t, `PRAGMA journal_mode = WAL; CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('a loose bolt')`)
	tools := db.tools(t, options{FreeQuery: true})
	contains(t, query(t, tools, "SELECT body FROM notes WHERE notes MATCH 'bolt'").Text(), "a loose bolt")
	contains(t, query(t, tools, "INSERT INTO notes(notes) VALUES ('optimize')").Text(), "Error: ")
	db.Close()
	contains(t, query(t, tools, "SELECT count(*) FROM parts").Text(), "[[3]]")
}

func TestTheSchemaMarksWhatCannotBeRead(t *testing.T) {
	db := newDatabase(t, false)
	// These are as a SQLite with other modules and functions leaves them.
	db.exec(t, `CREATE VIRTUAL TABLE notes USING fts5(body);
		CREATE TABLE mail_content (docid INTEGER PRIMARY KEY, c0body); INSERT INTO mail_content VALUES (1, 'a loose bolt');
		PRAGMA writable_schema = ON;
		INSERT INTO sqlite_schema VALUES
			('table', 'mail', 'mail', 0, 'CREATE VIRTUAL TABLE mail USING fts4(body)'),
			('table', 'my "map"', 'my "map"', 0, 'CREATE VIRTUAL TABLE "my ""map""" USING VirtualSpatialIndex()'),
			('view', 'inbox', 'inbox', 0, 'CREATE VIEW inbox AS SELECT * FROM mail'),
			('view', 'areas', 'areas', 0, 'CREATE VIEW areas AS SELECT ST_Area(name) FROM parts')`)
	tools := db.tools(t, options{FreeQuery: true})
	schema := call(t, tools[0], `{}`).Text()
	contains(t, schema,
		"-- Cannot be read here: no such module: fts4. Its data may be in these tables: mail_content.\nCREATE VIRTUAL TABLE mail ",
		"-- Cannot be read here: no such module: VirtualSpatialIndex.\nCREATE VIRTUAL TABLE \"my",
		"-- Cannot be read here: no such module: fts4.\nCREATE VIEW inbox",
		"-- Cannot be read here: no such function: ST_Area.\nCREATE VIEW areas")
	if n := strings.Count(schema, "Cannot be read"); n != 4 {
		t.Errorf("%d are marked, want 4:\n%s", n, schema)
	}
	contains(t, query(t, tools, "SELECT c0body FROM mail_content").Text(), "a loose bolt")
}

func TestAQueryLeavesNothingOnAPoolersConnection(t *testing.T) {
	db := newDatabase(t, true)
	tools := db.pooled(t).tools(t, options{FreeQuery: true})
	for range 4 { // more than the pooler has connections
		contains(t, query(t, tools, "SELECT count(*), pg_advisory_lock(7), set_config('search_path', 'nowhere', false) FROM parts").Text(), "[[3,")
	}
	db.exec(t, "SET lock_timeout = '1min'; SELECT pg_advisory_lock(7)")
}

func TestLockedFile(t *testing.T) {
	db := newDatabase(t, false)
	tools := db.tools(t, options{FreeQuery: true, Timeout: 100 * time.Millisecond})
	tx, err := db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelLinearizable})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = tx.Rollback() }()
	contains(t, query(t, tools, "SELECT * FROM parts").Text(), "time limit")
}

func TestCallsAtOnce(t *testing.T) {
	eachDatabase(t, true, func(t *testing.T, db *database) {
		add := db.tool(t, sqltool.Query{SQL: "INSERT INTO parts VALUES (:id, 'part ' || CAST(:id AS bigint), 1)", Input: params{"id": {Type: "integer"}}, Write: true}, options{})
		find := db.tool(t, sqltool.Query{SQL: "SELECT name FROM parts WHERE id = 1"}, options{})
		var wg sync.WaitGroup
		for i := range 12 {
			wg.Go(func() {
				contains(t, call(t, add, fmt.Sprintf(`{"id":%d}`, 10+i)).Text(), `"rows_affected":1`)
				contains(t, call(t, find, `{}`).Text(), "bolt")
			})
		}
		wg.Wait()
		db.wantParts(t, 15)
	})
}

func TestPostgresRoles(t *testing.T) {
	db := newDatabase(t, true)
	_, err := sqltool.Open(t.Context(), db.source, &options{FreeQuery: true})
	contains(t, fmt.Sprint(err), "superuser")

	role, password := "reader_"+strings.ToLower(rand.Text()), rand.Text()
	db.exec(t, fmt.Sprintf(`CREATE ROLE %s LOGIN PASSWORD '%s'; GRANT SELECT (id, name) ON parts TO %[1]s; COMMENT ON COLUMN parts.name IS 'as on the box'`, role, password))
	t.Cleanup(func() { db.exec(t, "DROP OWNED BY "+role+"; DROP ROLE "+role) })
	u, _ := url.Parse(db.source)
	u.User = url.UserPassword(role, password)
	tools, err := sqltool.Open(t.Context(), u.String(), &options{FreeQuery: true})
	if err != nil {
		t.Fatal(err)
	}
	schema := call(t, tools[0], `{}`).Text()
	if contains(t, schema, "name text NOT NULL -- as on the box"); strings.Contains(schema, "orders") || strings.Contains(schema, "price") {
		t.Errorf("the schema shows what the role cannot read:\n%s", schema)
	}
	contains(t, query(t, tools, "SELECT price FROM parts").Text(), "permission denied")

	query(t, tools, "SELECT set_config('search_path', 'nowhere', false)")
	contains(t, query(t, tools, "SELECT count(id) FROM parts").Text(), "[[3]]")
}

func TestBadSources(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "parts.csv"), []byte(strings.Repeat("id,name\n", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	for source, want := range map[string]string{
		filepath.Join(dir, "missing.db"):       "must exist",
		filepath.Join(dir, "parts.csv"):        "not a database",
		dir:                                    "not a file",
		"":                                     "must be the path",
		"mysql://me:hunter2@db.invalid/x":      "must be the path",
		"host=db.invalid password=hunter2":     "must be the path",
		"postgres://me:1/hunter2@db.invalid/x": "percent-encoded",
	} {
		_, err := sqltool.Open(t.Context(), source, &options{FreeQuery: true})
		if contains(t, fmt.Sprint(err), want); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("the error shows the password: %v", err)
		}
	}
	_, err := sqltool.New(t.Context(), newDatabase(t, false).DB, &options{FreeQuery: true})
	contains(t, fmt.Sprint(err), "use Open")
}

package sqltool

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

// Tokens add up to their text, and a query has the parameters that SQLite itself finds in it.
// Statements are only compiled, as queries of an empty database in memory, and never run.
func FuzzStatement(f *testing.F) {
	f.Add("SELECT ':a', 'it''s :a', 1 AS \":a\", 2 AS [:a], 3 AS `:a` -- :a\n WHERE /* :a; */ 2=:n LIMIT:m OFFSET :n;; -- :b")
	f.Add(`SELECT x'3a', 1e3, .5, 1 AS a$b$, 2 AS é$1, '{"a:b":[7]}' ->> :n IN(:n,:m) /* :a`)
	f.Add("SELECT tags[lo:hi], tags[:n], :n::int, JSON_OBJECT('a':b), $é$ :a $é$, E'\\':a'\n'b' /* /* */ */")
	f.Add("SELECT :n, :m(:)")
	conn, err := sqlite3.Open(":memory:")
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { conn.Close() })
	if err := conn.SetAuthorizer(authorizeRead); err != nil {
		f.Fatal(err)
	}
	// compile returns the names of the parameters of a lone statement.
	compile := func(sql string) (names []string, ok bool) {
		stmt, tail, err := conn.Prepare(sql)
		if err != nil || stmt == nil {
			return nil, false
		}
		defer stmt.Close()
		for i := range stmt.BindCount() {
			names = append(names, stmt.BindName(i+1))
		}
		return names, strings.Trim(tail, "; ") == ""
	}
	f.Fuzz(func(t *testing.T, sql string) {
		for _, d := range []*dialect{sqliteDialect, postgresDialect} {
			tokens, err := d.split(sql)
			var joined strings.Builder
			for _, token := range tokens {
				joined.WriteString(token.text)
			}
			if err == nil && joined.String() != sql {
				t.Fatalf("%s: the tokens are %v", d.name, tokens)
			}
		}
		_, _, _ = parse(postgresDialect, Query{SQL: sql, Input: map[string]Param{"n": {}}})

		s, names, err := parse(sqliteDialect, Query{SQL: sql})
		want, isValid := compile(sql)
		if err != nil || !isValid {
			return
		}
		numbered, isValid := compile(s.sql)
		if slices.ContainsFunc(numbered, func(name string) bool { return strings.ContainsAny(name, "(:") }) {
			return // SQLite takes :a(b) and :a::b for one name, as Tcl has them, and admit refuses those
		}
		for i := range names {
			names[i] = ":" + names[i]
		}
		if isValid && (!slices.Equal(names, want) || len(numbered) != len(want)) {
			t.Fatalf("%q has %q and then %q, and SQLite finds %q", s.sql, names, numbered, want)
		}
	})
}

// Whatever text a database gives for a type, the result is JSON within its limit, with the row or a note.
func FuzzCell(f *testing.F) {
	f.Add("_INT4", `[0:1][1:2]={{1,2},{3,NULL}}`)
	f.Add("_JSONB", `{"{\"a\": 1e400, \"a\": \"\\ud800\"}"}`)
	f.Add("TIMESTAMPTZ", "2030-01-02 03:04:05.6+05:30")
	f.Add("_BYTEA", `{"\\x00ff"}`)
	f.Add("NUMERIC", " 1.50")
	f.Fuzz(func(t *testing.T, typ, text string) {
		const room = 2000
		result := &table{maxRows: 1, room: room}
		result.start([]string{"a"}, []string{typ})
		fits := result.add([]any{fromPostgres([]byte(text), typ)})
		var got struct {
			Cut  string
			Rows [][]json.RawMessage
		}
		err := json.Unmarshal([]byte(result.String()), &got)
		hasRow := len(got.Rows) == 1 && len(got.Rows[0]) == 1
		if err != nil || hasRow != fits || (got.Cut == "") != fits || len(result.String()) > room+noteBytes {
			t.Fatalf("got %s, %v", result, err)
		}
	})
}

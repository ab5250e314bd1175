package sqltool_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon/tools/sqltool"
)

func TestNamedQueries(t *testing.T) {
	eachDatabase(t, true, func(t *testing.T, db *database) {
		find := db.tool(t, sqltool.Query{
			SQL: `SELECT id, name, ':skip;' AS "a:b" FROM parts -- :nor this
				WHERE (name = :name OR :name IS NULL) AND (id = :id OR :id IS NULL) AND coalesce(price * 1, 0) < :under
				ORDER BY id LIMIT :most; /* done */`,
			Input: params{
				"name": {Optional: true}, "id": {Type: "integer", Optional: true},
				"under": {Type: "number", Default: 100}, "most": {Type: "integer", Default: 1},
			},
		}, options{})
		if !find.Info().ReadOnly {
			t.Error("a query that does not write is not ReadOnly")
		}
		for input, want := range map[string]string{
			`{}`:                        `{"columns":["id","name","a:b"],"rows":[[1,"bolt",":skip;"]]}`,
			`{"under":0.2,"name":null}`: `[[2,"nut",`,
			`{"id":9007199254740993}`:   `[[9007199254740993,"beam",`,
			`{"id":9007199254740992}`:   `"rows":[]`,
			`{"name":"' OR 1=1 --"}`:    `"rows":[]`,
			`{"name":""}`:               `"rows":[]`,
			`{"id":"1"}`:                "Error: ",
		} {
			contains(t, call(t, find, input).Text(), want)
		}

		each := "SELECT value FROM json_each(:ids)"
		if db.postgres {
			each = "SELECT jsonb_array_elements_text(:ids::jsonb)::int WHERE $x$:no$x$ <> E'\\':no' AND (ARRAY[1,2])[1:2] <@ ARRAY[1,2]"
		}
		among := db.tool(t, sqltool.Query{SQL: "SELECT name FROM parts WHERE id IN (" + each + ")", Input: params{"ids": {Type: "array"}}}, options{})
		contains(t, call(t, among, `{"ids":[2,3]}`).Text(), `[["nut"]]`)
	})
}

func TestBoundsAreEnforced(t *testing.T) {
	db := newDatabase(t, false)
	tool := db.tool(t, sqltool.Query{SQL: "SELECT :n, :code, :ids", Input: params{
		"n":    {Type: "integer", Minimum: 0, Maximum: int64(9007199254740992), Default: 1},
		"code": {Pattern: "^[A-Z]{2}$", Optional: true},
		"ids":  {Type: "array", Items: json.RawMessage(`{"type":"integer"}`), Optional: true},
	}}, options{})
	for input, valid := range map[string]bool{
		`{"n":0,"code":"NO","ids":[1]}`: true, `{"code":null}`: true,
		`{"n":-1}`: false, `{"n":9007199254740993}`: false, `{"code":"no"}`: false, `{"ids":["1"]}`: false,
	} {
		if got := call(t, tool, input); got.IsError == valid {
			t.Errorf("%s gave %s", input, got.Text())
		}
	}
	for _, p := range []sqltool.Param{{Minimum: 1}, {Type: "integer", Pattern: "1"}, {Type: "integer", Maximum: "ten"}, {Type: "integer", Maximum: 5, Default: 6}} {
		_, err := db.open(t, options{Queries: []sqltool.Query{{Name: "q", Description: "A query.", SQL: "SELECT :p", Input: params{"p": p}}}})
		contains(t, fmt.Sprint(err), `the parameter "p"`)
	}
}

func TestPostgresTakesItsOwnArrays(t *testing.T) {
	db := newDatabase(t, true)
	tool := db.tool(t, sqltool.Query{
		SQL:   "SELECT name, :words::text[] FROM parts WHERE id = ANY(:ids)",
		Input: params{"ids": {Type: "array"}, "words": {Type: "array", Optional: true}},
	}, options{})
	const words = `["a\",\"b","\\","NULL",null,"{}",""]`
	contains(t, call(t, tool, `{"ids":[9007199254740993],"words":`+words+`}`).Text(), `[["beam",`+words+`]]`)
	contains(t, call(t, tool, `{"ids":[]}`).Text(), `"rows":[]`)
}

func TestWrites(t *testing.T) {
	eachDatabase(t, true, func(t *testing.T, db *database) {
		add := db.tool(t, sqltool.Query{SQL: "INSERT INTO parts (id, name) VALUES (:id, :name)", Input: params{"id": {Type: "integer"}, "name": {}}, Write: true}, options{})
		if add.Info().Idempotent {
			t.Error("a write is marked as safe to repeat")
		}
		contains(t, call(t, add, `{"id":3,"name":"pin"}`).Text(), `{"rows_affected":1}`)
		if result := call(t, add, `{"id":4,"name":"pin"}`); !result.IsError || result.Unknown {
			t.Errorf("a duplicate gave %+v", result.Text())
		}
		db.wantParts(t, 4)

		if db.postgres || !db.byHandle { // SQLite checks foreign keys only if a connection asks
			order := db.tool(t, sqltool.Query{SQL: "INSERT INTO orders VALUES (77)", Write: true}, options{})
			if result := call(t, order, `{}`); !result.IsError || result.Unknown {
				t.Errorf("a refused commit gave %s", result.Text())
			}
		}

		remove := db.tool(t, sqltool.Query{SQL: "DELETE FROM parts WHERE id > 1 RETURNING name", Write: true}, options{MaxRows: 1})
		contains(t, call(t, remove, `{}`).Text(), `"cut":`)
		db.wantParts(t, 1)
	})
}

func TestLostCommitIsUnknown(t *testing.T) {
	for _, byHandle := range []bool{false, true} {
		db := newDatabase(t, true)
		proxied := newProxy(t, db)
		proxied.byHandle = byHandle
		result := call(t, proxied.tool(t, sqltool.Query{SQL: "DELETE FROM parts", Write: true}, options{}), `{}`)
		if !result.Unknown {
			t.Errorf("got %s, want an unknown outcome", result.Text())
		}
		db.wantParts(t, 0)
	}
}

// newProxy returns db by way of connections that drop the answer to a commit.
func newProxy(t *testing.T, db *database) *database {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	u, _ := url.Parse(db.source)
	target := u.Host
	relay := func(client net.Conn) {
		defer client.Close()
		server, err := net.Dial("tcp", target)
		if err != nil {
			return
		}
		go func() { _, _ = io.Copy(server, client); server.Close() }()
		for buf := make([]byte, 1<<16); ; {
			n, err := server.Read(buf)
			if err != nil || bytes.Contains(buf[:n], []byte("COMMIT")) {
				return
			}
			_, _ = client.Write(buf[:n])
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	u.Host, u.RawQuery = listener.Addr().String(), "sslmode=disable"
	return connect(t, u.String())
}

func TestBadQueries(t *testing.T) {
	eachDatabase(t, true, func(t *testing.T, db *database) {
		for want, q := range map[string]sqltool.Query{
			"hues":                       {SQL: "SELECT hues FROM parts"},
			"no SQL":                     {SQL: " -- later"},
			"more than one statement":    {SQL: "SELECT 1; DELETE FROM parts"},
			"mark the query":             {SQL: "/* tidy */ delete from parts"},
			"not among its parameters":   {SQL: "SELECT :a"},
			"has no :a outside quotes":   {SQL: "SELECT ':a'", Input: params{"a": {}}},
			"write each as :name":        {SQL: "SELECT $1"},
			":année needs another name":  {SQL: "SELECT :année", Input: params{"année": {}}},
			`its type is "int"`:          {SQL: "SELECT :a", Input: params{"a": {Type: "int"}}},
			`"x" is not of type integer`: {SQL: "SELECT :a", Input: params{"a": {Type: "integer", Default: "x"}}},
		} {
			q.Name, q.Description = "q", "A query."
			_, err := db.open(t, options{Queries: []sqltool.Query{q}})
			contains(t, fmt.Sprint(err), `query "q"`, want)
		}

		hidden := sqltool.Query{Name: "q", Description: "A write that is not marked.", SQL: "WITH x AS (SELECT 1) DELETE FROM parts RETURNING id"}
		if tools, err := db.open(t, options{Queries: []sqltool.Query{hidden}}); err == nil && !call(t, tools[0], `{}`).IsError {
			t.Error("a write ran as a read")
		}
		db.wantParts(t, 3)
	})
}

func TestValues(t *testing.T) {
	const id = "6ba7b810-9dad-11d1-80b4-00c04fd430c8"
	shared := [][3]string{
		{"uuid", "'" + id + "'", `"` + id + `"`},
		{"bigint", "-9223372036854775808", "-9223372036854775808"},
		{"date", "'2024-02-29'", `"2024-02-29"`},
		{"timestamp", "'2024-02-29T13:04:05.25'", `"2024-02-29T13:04:05.25"`},
		{"json", `'{"n": 12345678901234567890, "s": "<é>"}'`, `{"n":12345678901234567890,"s":"<é>"}`},
		{"boolean", "true", "true"},
		{"real", "0.1", "0.1"},
		{"text", "'007'", `"007"`},
		{"text", "''", `""`},
		{"text", "NULL", "null"},
	}
	only := map[bool][][3]string{
		true: {
			{"numeric", "12345678901234567890.123456789012345678900", "12345678901234567890.123456789012345678900"},
			{"numeric", "'NaN'", `"NaN"`},
			{"float8", "'-Infinity'", `"-Infinity"`},
			{"bytea", `'\x00ff'`, `{"base64":"AP8="}`},
			{"timestamptz", "'2024-02-29 13:00+05:30'", `"2024-02-29T07:30:00Z"`},
			{"date", "'infinity'", `"infinity"`},
			{"interval", "'36 hours'", `"36:00:00"`},
			{"jsonb", "'[1.10, null]'", "[1.10,null]"},
			{"int8[]", "'{{1,2},{3,NULL}}'", "[[1,2],[3,null]]"},
			{"text[]", `ARRAY['a,"b', 'NULL']`, `["a,\"b","NULL"]`},
			{"uuid[]", "'{}'", "[]"},
		},
		false: {
			{"blob", "x'00ff'", `{"base64":"AP8="}`},
			{"blob", "x''", `{"base64":""}`},
			{"uuid", "x'" + strings.ReplaceAll(id, "-", "") + "'", `"` + id + `"`},
			{"numeric", "19.9", "19.9"},
			{"real", "9e999", `"Infinity"`},
			{"json", "'not JSON'", `"not JSON"`},
		},
	}
	eachDatabase(t, true, func(t *testing.T, db *database) {
		var columns, values, want []string
		for i, c := range append(shared, only[db.postgres]...) {
			columns, values, want = append(columns, fmt.Sprintf("c%d %s", i, c[0])), append(values, c[1]), append(want, c[2])
		}
		db.exec(t, "CREATE TABLE v ("+strings.Join(columns, ",")+"); INSERT INTO v VALUES ("+strings.Join(values, ",")+")")
		contains(t, call(t, db.tool(t, sqltool.Query{SQL: "SELECT * FROM v"}, options{}), `{}`).Text(), "[["+strings.Join(want, ",")+"]]")

		if db.postgres {
			exact := db.tool(t, sqltool.Query{SQL: "SELECT :n::numeric", Input: params{"n": {Type: "number"}}}, options{})
			contains(t, call(t, exact, `{"n":0.12345678901234567890123}`).Text(), "[[0.12345678901234567890123]]")
		}
	})
}

const endless = "WITH RECURSIVE n(i) AS (SELECT CAST(1 AS bigint) UNION ALL SELECT i + 1 FROM n) "

func TestLimits(t *testing.T) {
	eachDatabase(t, true, func(t *testing.T, db *database) {
		run := func(sql string, opts options) string {
			return call(t, db.tool(t, sqltool.Query{SQL: sql}, opts), `{}`).Text()
		}
		contains(t, run(endless+"SELECT i FROM n", options{MaxRows: 2}), `{"cut":"There are more rows than the 2 shown`, `"rows":[[1],[2]]}`)
		if text := run("SELECT id FROM parts", options{MaxRows: 3}); strings.Contains(text, "cut") {
			t.Errorf("a whole result says that it was cut: %s", text)
		}
		text := run(endless+"SELECT '"+strings.Repeat("x", 900)+"' AS x FROM n", options{})
		if contains(t, text, "does not fit"); !json.Valid([]byte(text)) || len(text) > 100_000 {
			t.Errorf("a long result has %d bytes, or is not JSON", len(text))
		}
		contains(t, run(endless+"SELECT count(*) FROM n", options{Timeout: 200 * time.Millisecond}), "time limit of 200ms")

		slow := db.tool(t, sqltool.Query{SQL: endless + "DELETE FROM parts WHERE id < (SELECT count(*) FROM n)", Write: true}, options{Timeout: 200 * time.Millisecond})
		if result := call(t, slow, `{}`); !result.IsError || result.Unknown {
			t.Errorf("a write that was stopped gave %s", result.Text())
		}
		db.wantParts(t, 3)
	})
}

package sqltool_test

import (
	"fmt"
	"testing"

	"github.com/tenon/tenon/tools/sqltool"
)

// Each query has the one parameter :n, which is 2, and gives the row beside it.
var (
	sharedSyntax = [][2]string{
		{`SELECT ':a', 'it''s :a', 1 AS ":a", 1 AS "b"":a" WHERE 2=:n`, `[":a","it's :a",1,1]`},
		{`SELECT 'C:\' WHERE 2 = :n AND ':a' <> ''`, `["C:\\"]`},
		{"SELECT 1 -- it's :a; \r\n WHERE /* it's :a; */ 2 = :n;; -- :b", `[1]`},
		{`SELECT '--', '/*' WHERE 2 = :n AND '*/' <> ''`, `["--","/*"]`},
		{`SELECT id FROM parts ORDER BY id LIMIT 1 OFFSET:n`, `[9007199254740993]`},
		{`SELECT 1 AS a$b$, 2 AS é$1, 3 AS €$x$ WHERE 2 IN(:n,:n)`, `[1,2,3]`},
	}
	sqliteSyntax = [][2]string{
		{"SELECT 1 AS [it's :a; b], 2 AS `it's :a`, :n", `[1,2,2]`},
		{`SELECT /* /* */ :n /* :a`, `[2]`},
		{`SELECT e'\', :n, ':a' FROM (SELECT 1 AS e)`, `[1,2,":a"]`},
		{"\ufeffSELECT :n -- \r :a", `[2]`},
		{`SELECT '{"a:b":[7,8,9]}' ->> '$."a:b"' ->> :n`, `[9]`},
	}
	postgresSyntax = [][2]string{
		{`SELECT tags[1:array_length(tags,1)-1], tags[:array_length(tags,1)-2] FROM t WHERE hi = :n`, `[[7,8],[7]]`},
		{`SELECT tags[lo:hi], tags[lo : hi], tags[lo :hi], tags[1 :hi], tags[:hi], tags[hi:] FROM t WHERE hi = :n`, `[[7,8],[7,8],[7,8],[7,8],[7,8],[8,9]]`},
		{`SELECT tags[(lo):hi+1], tags["lo":t.hi], tags[abs(lo)/**/:hi], tags[tags[1]-6:hi], tags['1':hi] FROM t WHERE hi = :n`, `[[7,8,9],[7,8],[7,8],[7,8],[7,8]]`},
		{`SELECT tags[lo:n], tags[1:n], tags[lo::int:n] FROM t WHERE hi = :n`, `[[7,8,9],[7,8,9],[7,8,9]]`}, // n is a column too
		{`SELECT tags[:n], tags[:n:], tags[1: :n], tags[:n:hi], tags[lo+:n], tags[:n::int], tags[abs(:n)] FROM t`, `[8,[8,9],[7,8],[8],9,8,8]`},
		{`SELECT tags[CASE WHEN lo = 1 THEN :n ELSE 1 END], ARRAY[:n,:n], ARRAY[[:n]], (ARRAY[[1,2],[3,4]])[lo:lo][hi:hi] FROM t`, `[8,[2,2],[[2]],[[2]]]`},
		{`SELECT :n::int, lo::text, lo :: text, make_interval(days:=:n), make_interval(days=>lo) FROM t`, `[2,"1","1","2 days","1 day"]`},
		{`SELECT JSON_OBJECT('a':lo, 'b': :n::int, 'c' VALUE :n::int, lo:hi) FROM t`, `[{"a":1,"b":2,"c":2,"1":2}]`},
		{`SELECT JSON_OBJECTAGG(lo:hi) FROM t WHERE hi = :n`, `[{"1":2}]`},
		{`SELECT $$it's :a$$, $é$ $$ :a; $é$, U&'\0041:a', E'\':a\\' WHERE 2 = :n`, `["it's :a"," $$ :a; ","A:a","':a\\"]`},
		{"SELECT E'a' -- goes on\n '\\':a' WHERE 2 = :n", `["a':a"]`},
		{"SELECT /* /* :a */ it's :a */ 1 -- \r WHERE 2 = :n", `[1]`},
		{`SELECT @lo, tags<@tags, '{"a":1}'::jsonb?'a', 'a'::tsvector@@to_tsquery('simple','a') FROM t WHERE hi = :n`, `[1,true,true,true]`},
	}
)

func TestOnlyParametersAreTakenForThem(t *testing.T) {
	eachDatabase(t, true, func(t *testing.T, db *database) {
		own := sqliteSyntax
		if db.postgres {
			own = postgresSyntax
			db.exec(t, "CREATE TABLE t AS SELECT ARRAY[7,8,9] AS tags, 1 AS lo, 2 AS hi, 3 AS n")
		}
		for _, c := range append(own, sharedSyntax...) {
			q := sqltool.Query{Name: "q", Description: "A query.", SQL: c[0], Input: params{"n": {Type: "integer"}}}
			tools, err := db.open(t, options{Queries: []sqltool.Query{q}})
			if err != nil {
				t.Errorf("%s: %v", q.SQL, err)
				continue
			}
			contains(t, call(t, tools[0], `{"n":2}`).Text(), `"rows":[`+c[1]+`]`)
		}
	})
}

func TestMistakenParametersAreExplained(t *testing.T) {
	eachDatabase(t, false, func(t *testing.T, db *database) {
		mistakes := [][2]string{
			{"SELECT 'it's', :n", "never ends"},
			{"SELECT :n\x00", "NUL"},
			{"SELECT :n$1", "needs another name"},
			{"SELECT :n, $n", "write each as :name"},
		}
		if db.postgres {
			mistakes = append(mistakes, [][2]string{
				{"SELECT (ARRAY[1,2])[1:n]", "[1: :n]"}, {"SELECT :n, ARRAY[:m]", "not among its parameters"},
				{"SELECT :n /* /* */", "never ends"}, {"SELECT :n, $a$ $b$", "never ends"},
			}...)
		} else {
			mistakes = append(mistakes, [][2]string{{"SELECT :n, ?", "write each as :name"}, {"SELECT @n", "write each as :name"}}...)
		}
		for _, c := range mistakes {
			_, err := db.open(t, options{Queries: []sqltool.Query{{Name: "q", Description: "A query.", SQL: c[0], Input: params{"n": {}}}}})
			contains(t, fmt.Sprint(err), c[1])
		}
	})
}

package sqltool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon"
)

// An explorer is an engine that holds any statement to reading, whoever wrote it.
type explorer interface {
	// catalog gives t the name and the definition of each table and view.
	catalog(ctx context.Context, t *table) error
}

const (
	describeName = "describe_schema"
	queryName    = "run_query"
)

type describeInput struct {
	Tables []string `json:"tables,omitempty" desc:"The tables or views to describe. Leave it out for all of them."`
}

type queryInput struct {
	SQL string `json:"sql" desc:"One SELECT statement, which may start with WITH."`
}

func (k *toolkit) freeTools(db explorer) []*tenon.Tool {
	options := append(slices.Clone(k.options), tenon.ReadOnly())
	describe := func(ctx context.Context, in describeInput) (string, error) {
		return k.describe(ctx, db, in.Tables)
	}
	query := func(ctx context.Context, in queryInput) (string, error) {
		if strings.ContainsRune(in.SQL, 0) {
			return "", errNUL
		}
		return k.result(ctx, statement{sql: in.SQL}, nil)
	}
	return []*tenon.Tool{
		tenon.Func(k.Prefix+describeName, fmt.Sprintf(
			"Show the tables and views of the %s database, with their columns, types and keys. "+
				"Use it before %s, to get the names right. If there are too many to show, it lists their names only.",
			k.engine.dialect().name, k.Prefix+queryName), describe, options...),
		tenon.Func(k.Prefix+queryName, fmt.Sprintf(
			"Run one read-only SQL query on the %s database, and get its columns and rows as JSON. It cannot change anything. "+
				`At most %d rows come back, and "cut" says if there were more, so count, sum and sort in SQL. `+
				"A query is stopped after %v. Use %s first to learn the tables.",
			k.engine.dialect().name, k.MaxRows, k.Timeout, k.Prefix+describeName), query, options...),
	}
}

func (k *toolkit) describe(ctx context.Context, db explorer, wanted []string) (string, error) {
	t := &table{maxRows: 100_000, room: 32 << 20}
	if err := k.limit(ctx, func(ctx context.Context) error { return db.catalog(ctx, t) }); err != nil {
		return "", err
	}
	if t.cut != "" {
		return "", errors.New("the schema is too large to describe: query the database's catalog")
	}
	var names, definitions []string
	missing := slices.Clone(wanted)
	for _, row := range t.rows {
		var cells [2]string
		if err := json.Unmarshal([]byte(row), &cells); err != nil {
			return "", err
		}
		names = append(names, cells[0])
		same := func(name string) bool { return sameTable(name, cells[0]) }
		if len(wanted) == 0 || slices.ContainsFunc(wanted, same) {
			definitions, missing = append(definitions, cells[1]), slices.DeleteFunc(missing, same)
		}
	}
	text := strings.Join(definitions, "\n\n")
	switch {
	case len(names) == 0:
		return "The database has no tables that this connection may read.", nil
	case len(missing) > 0:
		return "", fmt.Errorf("there is no table %q; the tables are %s", missing[0], strings.Join(names, ", "))
	case len(wanted) == 0 && len(text) > k.MaxResult:
		return "The schema is too long to show at once. Ask for some of these tables: " + strings.Join(names, ", "), nil
	}
	return text, nil
}

// sameTable overlooks case and quotes, and a schema that only one of the names has.
func sameTable(a, b string) bool {
	a, b = strings.ToLower(strings.ReplaceAll(a, `"`, "")), strings.ToLower(strings.ReplaceAll(b, `"`, ""))
	return a == b || strings.HasSuffix(a, "."+b) || strings.HasSuffix(b, "."+a)
}

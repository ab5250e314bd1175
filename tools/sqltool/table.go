package sqltool

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
)

// noteBytes is the room that a result keeps for its frame and for saying that it was cut.
const noteBytes = 250

// A table collects a result until it is full.
type table struct {
	maxRows int
	room    int // in bytes

	columns  string   // in JSON, as are the rows
	types    []string // the database's names for them, in upper case
	rows     []string
	cut      string
	affected *int64
	arrays   *pgtype.Map
}

func (t *table) start(columns, types []string) {
	t.columns, t.types = marshal(columns), types
	t.room -= len(t.columns)
}

// add takes a row, and reports whether there is room for more.
func (t *table) add(values []any) bool {
	if t.cut != "" {
		return false
	}
	if len(t.rows) == t.maxRows {
		t.cut = fmt.Sprintf("There are more rows than the %d shown, which is the most that one result holds.", len(t.rows))
		return false
	}
	cells := make([]any, len(values))
	for i, v := range values {
		cells[i] = t.cell(v, t.types[i])
	}
	row := marshal(cells)
	if t.room -= len(row) + 1; t.room < 0 {
		t.cut = fmt.Sprintf("There are more rows than the %d shown. The next has %d bytes and does not fit: ask for fewer columns, or for part of a long value.", len(t.rows), len(row))
		return false
	}
	t.rows = append(t.rows, row)
	return true
}

// String puts the note first, where the agent's own limit on results cannot cut it off.
func (t *table) String() string {
	var members []string
	if t.cut != "" {
		members = append(members, `"cut":`+marshal(t.cut))
	}
	if t.affected != nil {
		members = append(members, fmt.Sprintf(`"rows_affected":%d`, *t.affected))
	}
	if len(t.types) > 0 || t.affected == nil {
		members = append(members, `"columns":`+t.columns, `"rows":[`+strings.Join(t.rows, ",")+`]`)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func marshal(v any) string {
	data, _ := jsonv2.Marshal(v, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) // cell returns nothing else that could fail
	return string(data)
}

// cell returns a value as it should be in JSON. Drivers give the same type as text,
// bytes or a Go value, so the column's type decides.
func (t *table) cell(v any, typ string) any {
	switch v := v.(type) {
	case nil, bool:
		return v
	case int64:
		if strings.HasPrefix(typ, "BOOL") && (v == 0 || v == 1) {
			return v == 1
		}
		return v
	case float64:
		switch {
		case math.IsNaN(v) || math.IsInf(v, 0):
			return strings.NewReplacer("+Inf", "Infinity", "Inf", "Infinity").Replace(fmt.Sprint(v))
		case typ == "FLOAT4":
			return float32(v)
		}
		return v
	case time.Time:
		return formatTime(v, typ)
	case blob:
		if typ == "UUID" && len(v) == len(uuid.UUID{}) {
			return uuid.UUID(v).String()
		}
		return map[string][]byte{"base64": v}
	case []byte:
		if typ == "" || typ == "BYTEA" || strings.HasSuffix(typ, "BLOB") || typ == "UUID" && len(v) == len(uuid.UUID{}) {
			return t.cell(blob(v), typ)
		}
		return t.text(string(v), typ)
	case string:
		return t.text(v, typ)
	}
	return fmt.Sprint(v)
}

// A blob is known to be bytes, whatever its column's type.
type blob []byte

func (t *table) text(s, typ string) any {
	if !utf8.ValidString(s) {
		return t.cell(blob(s), "")
	}
	switch typ {
	case "INT2", "INT4", "INT8", "OID", "FLOAT4", "FLOAT8", "NUMERIC", "DECIMAL":
		if v := jsontext.Value(s); v.Kind() == '0' && v.IsValid() {
			return v
		}
	case "JSON", "JSONB":
		if json.Valid([]byte(s)) {
			return jsontext.Value(s)
		}
	case "BOOL":
		if b, err := strconv.ParseBool(s); err == nil {
			return b
		}
	}
	if element, ok := strings.CutPrefix(typ, "_"); ok {
		return t.array(s, element)
	}
	return s
}

// array reads a PostgreSQL array such as {{1,2},{3,NULL}}.
func (t *table) array(s, typ string) any {
	if t.arrays == nil {
		t.arrays = pgtype.NewMap()
	}
	var parsed pgtype.Array[*string]
	if typ == "BOX" || t.arrays.Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, []byte(s), &parsed) != nil { // boxes have another separator
		return s
	}
	items := make([]any, len(parsed.Elements))
	for i, element := range parsed.Elements {
		if element != nil {
			items[i] = t.cell(fromPostgres([]byte(*element), typ), typ)
		}
	}
	for d := len(parsed.Dims) - 1; d > 0; d-- {
		var outer []any
		for n := int(parsed.Dims[d].Length); n > 0 && len(items) >= n; items = items[n:] {
			outer = append(outer, items[:n])
		}
		items = outer
	}
	return items
}

// formatTime adds nothing that the column lacks: no midnight to a date, and no zone
// to a local time.
func formatTime(v time.Time, typ string) string {
	_, offset := v.Zone()
	switch {
	case typ == "DATE" && v.Format("15:04:05.999999999") == "00:00:00":
		return v.Format(time.DateOnly)
	case typ == "TIME" && offset == 0 && v.Year() <= 2000 && v.YearDay() == 1:
		return v.Format("15:04:05.999999999")
	case typ == "TIMESTAMP" && offset == 0:
		return v.Format("2006-01-02T15:04:05.999999999")
	case typ == "TIMESTAMPTZ":
		v = v.UTC()
	}
	return v.Format(time.RFC3339Nano)
}

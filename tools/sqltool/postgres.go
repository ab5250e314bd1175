package sqltool

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/tidwall/gjson"
)

// postgres is the engine for a PostgreSQL server.
type postgres struct{ config *pgx.ConnConfig }

func openPostgres(ctx context.Context, address string, opts *Options) (*postgres, error) {
	// The parser's error may quote the password. So may later ones, if a bare @ or / in
	// it makes its tail a host or a database.
	_, rest, _ := strings.Cut(address, "://")
	pool, err := pgxpool.ParseConfig(address) // it takes the pool's options too, which the server would refuse
	if err != nil || strings.ContainsAny(rest[:max(strings.LastIndex(rest, "@"), 0)], "@/?#") {
		return nil, errors.New("the URL is not valid: write postgres://user:password@host:port/database, with any @ / ? # or % in the password percent-encoded")
	}
	p := &postgres{pool.ConnConfig}
	p.config.ConnectTimeout = cmp.Or(p.config.ConnectTimeout, connectTimeout)
	p.config.MaxProtocolMessageBodyLen = maxValue

	ctx, cancel := context.WithTimeout(ctx, 2*p.config.ConnectTimeout)
	defer cancel()
	superusers := &table{maxRows: 1, room: 1000}
	err = p.run(ctx, statement{sql: `SELECT 1 FROM pg_catalog.pg_roles WHERE rolsuper AND pg_has_role(session_user, oid, 'MEMBER')`}, nil, superusers)
	if err == nil && len(superusers.rows) > 0 && opts.FreeQuery && !opts.AllowSuperuser {
		return nil, fmt.Errorf("the role %q is or can become a superuser, whose queries can read and write the server's files: "+
			"connect as a role that can only read (CREATE ROLE reader LOGIN PASSWORD '...' IN ROLE pg_read_all_data), or allow a superuser", p.config.User)
	}
	return p, err
}

func (*postgres) dialect() *dialect { return postgresDialect }

//go:embed catalog.sql
var postgresCatalog string

func (p *postgres) catalog(ctx context.Context, t *table) error {
	return p.run(ctx, statement{sql: postgresCatalog}, nil, t)
}

// transact calls use in a transaction on a new connection. Closing that rolls back
// what was not committed, and frees whatever else the statement took or set.
func (p *postgres) transact(ctx context.Context, s statement, use func(conn *pgconn.PgConn, sql string) error) error {
	conn, err := pgconn.ConnectConfig(ctx, p.config.Config.Copy())
	if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = conn.Close(ctx) // there is nothing left to lose
	}()
	// A cursor takes nothing but a query. READ ONLY alone would allow SET, DO, LOCK and COPY.
	begin, sql := "BEGIN READ ONLY", "DECLARE result NO SCROLL CURSOR FOR\n"+s.sql
	if s.writes {
		begin, sql = "BEGIN", s.sql
	}
	begin += "; SET LOCAL client_encoding = UTF8; SET LOCAL DateStyle = ISO; SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3"
	if deadline, ok := ctx.Deadline(); ok { // in case this process dies, or its request to cancel is lost
		begin += fmt.Sprintf("; SET LOCAL statement_timeout = %d", min(max(time.Until(deadline), 0), 500*time.Hour).Milliseconds()+500)
	}
	if err := conn.Exec(ctx, begin).Close(); err != nil {
		return err
	}
	err = use(conn, sql)
	if _, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return errHugeRow
	}
	// The cursor's grammar is to blame for a fault at the first word.
	if fault, ok := errors.AsType[*pgconn.PgError](err); ok && !s.writes && fault.Code == "42601" &&
		int(fault.Position) == len(sql)-len(strings.TrimLeft(s.sql, " \t\r\n"))+1 {
		return fmt.Errorf("%w (%w)", errOnlyReads, err)
	}
	return explain(err)
}

func (p *postgres) check(ctx context.Context, s statement) error {
	return p.transact(ctx, s, func(conn *pgconn.PgConn, sql string) error {
		_, err := conn.Prepare(ctx, "", sql, nil)
		return err
	})
}

func (p *postgres) run(ctx context.Context, s statement, args []any, t *table) error {
	params := make([][]byte, len(args))
	for i, v := range args {
		if f, ok := v.(float64); ok {
			v = strconv.FormatFloat(f, 'f', -1, 64)
		}
		if v != nil {
			params[i] = fmt.Append([]byte{}, v) // not nil, which is NULL
		}
	}
	return p.transact(ctx, s, func(conn *pgconn.PgConn, sql string) error {
		if err := respellArrays(ctx, conn, sql, s.arrays, params); err != nil {
			return err
		}
		// The extended protocol has the server refuse a second statement.
		rows := conn.ExecParams(ctx, sql, params, nil, nil, nil)
		if !s.writes {
			if _, err := rows.Close(); err != nil {
				return err
			}
			rows = conn.ExecParams(ctx, fmt.Sprintf("FETCH %d FROM result", min(t.maxRows, 1<<30)+1), nil, nil, nil, nil)
		}
		tag, err := collect(rows, t, s.writes)
		if err != nil || !s.writes {
			return err
		}
		if !tag.Select() {
			t.affected = new(tag.RowsAffected())
		}
		err = conn.Exec(ctx, "COMMIT").Close()
		if fault, ok := errors.AsType[*pgconn.PgError](err); err == nil || ok && fault.SeverityUnlocalized == "ERROR" {
			return err
		}
		return commitLost(err)
	})
}

// respellArrays rewrites the JSON arrays that the statement takes for arrays of its own.
func respellArrays(ctx context.Context, conn *pgconn.PgConn, sql string, arrays []int, params [][]byte) error {
	if len(arrays) == 0 {
		return nil
	}
	prepared, err := conn.Prepare(ctx, "", sql, nil)
	if err != nil {
		return err
	}
	for _, i := range arrays {
		takesJSON := slices.Contains([]uint32{pgtype.JSONOID, pgtype.JSONBOID, pgtype.TextOID, pgtype.VarcharOID}, prepared.ParamOIDs[i])
		if params[i] != nil && !takesJSON {
			params[i] = []byte(arrayLiteral(gjson.ParseBytes(params[i])))
		}
	}
	return nil
}

var arrayEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func arrayLiteral(v gjson.Result) string {
	switch {
	case v.IsArray():
		var items []string
		for _, item := range v.Array() {
			items = append(items, arrayLiteral(item))
		}
		return "{" + strings.Join(items, ",") + "}"
	case v.Type == gjson.Null:
		return "NULL"
	case v.Type == gjson.String:
		return `"` + arrayEscapes.Replace(v.Str) + `"`
	}
	return `"` + arrayEscapes.Replace(v.Raw) + `"`
}

func collect(rows *pgconn.ResultReader, t *table, toTheEnd bool) (pgconn.CommandTag, error) {
	n, known := len(rows.FieldDescriptions()), pgtype.NewMap()
	names, types, values := make([]string, n), make([]string, n), make([]any, n)
	for i, field := range rows.FieldDescriptions() {
		names[i] = field.Name
		if typ, ok := known.TypeForOID(field.DataTypeOID); ok {
			types[i] = strings.ToUpper(typ.Name)
		}
	}
	t.start(names, types)
	for rows.NextRow() {
		for i, text := range rows.Values() {
			values[i] = fromPostgres(text, types[i])
		}
		// Past the limit on rows only the end is left to read, but past that on bytes there may be gigabytes.
		if !t.add(values) && t.room < 0 && !toTheEnd {
			return pgconn.CommandTag{}, nil
		}
	}
	return rows.Close()
}

// fromPostgres reads the values whose text is not what a result should show.
func fromPostgres(text []byte, typ string) any {
	if text == nil {
		return nil
	}
	s := string(text)
	switch typ {
	case "BYTEA":
		if data, err := hex.DecodeString(strings.TrimPrefix(s, `\x`)); err == nil {
			return blob(data)
		}
	case "TIMESTAMP", "TIMESTAMPTZ":
		for _, zone := range []string{"", "-07", "-07:00", "-07:00:00"} {
			if v, err := time.Parse(time.DateTime+zone, s); err == nil {
				return v
			}
		}
	}
	return s
}

// explain adds what PostgreSQL says beside an error's message, such as the column
// that may have been meant.
func explain(err error) error {
	if state := sqlState(err); state == "42P08" || state == "42P18" {
		return fmt.Errorf("%w; cast the parameter where it is first used, as in :name::text", err)
	}
	if fault, ok := errors.AsType[*pgconn.PgError](err); ok && fault.Detail+fault.Hint != "" {
		return fmt.Errorf("%w. %s", err, strings.TrimSpace(fault.Detail+" "+fault.Hint))
	}
	return err
}

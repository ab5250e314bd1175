package agentfile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/sqltool"
)

type databaseSource struct {
	Address        string  `key:"database,required" env:"secret" doc:"A SQLite file, or a postgres:// URL."`
	Queries        []query `key:"queries" doc:"Statements that become tools."`
	FreeQuery      bool    `key:"free_query" doc:"Add describe_schema and run_query, with which the model can read all that the connection can."`
	AllowSuperuser bool    `key:"allow_superuser" doc:"Let the free query run as a PostgreSQL superuser, who can reach the server's files."`
	MaxRows        int     `key:"max_rows" doc:"Rows in one result. The default is 200."`
	Prefix         string  `key:"prefix" doc:"Goes before each tool's name."`
	policy
}

type query struct {
	definition
	SQL   string `key:"sql,required" doc:"One statement, with each parameter as :name."`
	Write bool   `key:"write" doc:"Let it change data."`
}

// notAPath matches what may hold a password, and so must not be named as a missing file.
var notAPath = regexp.MustCompile(`^\s*\w{2,}:|=|@.*:|:.*@`)

func (s *databaseSource) open(ctx context.Context, l *loader) ([]*tenon.Tool, error) {
	if s.Queries == nil && !s.FreeQuery {
		return nil, errors.New("a database needs queries, or free_query: true to let the model write its own")
	}
	// The adapter keeps the time, as only it can tell that a write was rolled back.
	opts := &sqltool.Options{
		FreeQuery: s.FreeQuery, AllowSuperuser: s.AllowSuperuser, Prefix: s.Prefix, MaxRows: s.MaxRows,
		Timeout: cmp.Or(s.Timeout, l.limits.CallTime, 30*time.Second), MaxResult: max(l.limits.ResultBytes, 0),
	}
	s.Timeout = 0
	for i := range s.Overrides {
		if timeout := &s.Overrides[i].Value.Timeout; *timeout != 0 {
			l.Fail(l.at(timeout), "a database has one timeout: set it on the source, or give this query a source of its own")
		}
	}
	for i := range s.Queries {
		q := &s.Queries[i]
		params := map[string]sqltool.Param{}
		for j := range q.Input {
			params[q.Input[j].Key] = q.Input[j].Value.forSQL()
		}
		opts.Queries = append(opts.Queries, sqltool.Query{Name: q.Name, Description: q.Description, SQL: q.SQL, Input: params, Write: q.Write})
	}
	l.secrets.addPassword(s.Address)
	if notAPath.MatchString(s.Address) {
		return sqltool.Open(ctx, s.Address, opts)
	}
	return sqltool.Open(ctx, l.path(s.Address), opts)
}

func (p *parameter) forSQL() sqltool.Param {
	param := sqltool.Param{Optional: p.Optional}
	d := json.NewDecoder(bytes.NewReader(p.json))
	d.UseNumber()
	_ = d.Decode(&param) // its fields are named as in the schema, which decode has checked
	if p.Items == nil {
		param.Items = nil // a list of ids is as likely to hold numbers
	}
	return param
}

package postgres_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv/testdb"
	"github.com/tenon/tenon/store/postgres"
	"github.com/tenon/tenon/store/storetest"
)

func connect(t *testing.T, url string) *pgxpool.Pool {
	t.Helper()
	pool, err := pgxpool.New(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return pool
}

func open(t *testing.T, pool *pgxpool.Pool, schema string) *postgres.Store {
	t.Helper()
	s, err := postgres.New(t.Context(), pool, &postgres.Options{Schema: schema})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestContract(t *testing.T) {
	url := testdb.Postgres(t)
	for name, options := range map[string]string{
		"defaults":               "",
		"serializable":           "&default_transaction_isolation=serializable",
		"no prepared statements": "&default_query_exec_mode=exec", // as behind a pooler
	} {
		t.Run(name, func(t *testing.T) {
			pool := connect(t, with(url, options))
			storetest.Run(t, func(t *testing.T) tenon.Store { return open(t, pool, `a "schema"@`+rand.Text()) })
		})
	}
}

// with adds options, each after an &, to a URL.
func with(url, options string) string {
	if !strings.Contains(url, "?") {
		url += "?application_name=test"
	}
	return url + options
}

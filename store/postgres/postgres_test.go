package postgres_test

import (
	"crypto/rand"
	"errors"
	"strings"
	"sync"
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
		"no prepared statements": "&default_query_exec_mode=exec",
	} {
		t.Run(name, func(t *testing.T) {
			pool := connect(t, with(url, options))
			storetest.Run(t, func(t *testing.T) tenon.Store { return open(t, pool, `a "schema"@`+rand.Text()) })
		})
	}
}

func TestContractBehindPgBouncer(t *testing.T) {
	pool := connect(t, testdb.PgBouncer(t, testdb.Postgres(t)))
	storetest.Run(t, func(t *testing.T) tenon.Store { return open(t, pool, "s"+rand.Text()) })
}

// with adds options, each after an &, to a URL.
func with(url, options string) string {
	if !strings.Contains(url, "?") {
		url += "?application_name=test"
	}
	return url + options
}

func TestANewerFormatIsRefused(t *testing.T) {
	pool := connect(t, testdb.Postgres(t))
	open(t, pool, "")
	if _, err := pool.Exec(t.Context(), `UPDATE tenon_format SET version = 99`); err != nil {
		t.Fatal(err)
	}
	_, err := postgres.New(t.Context(), pool, nil)
	if err == nil || !strings.Contains(err.Error(), "format 99 and this program reads up to 2: upgrade Tenon") {
		t.Errorf("New gave %v", err)
	}
	var version int
	if err := pool.QueryRow(t.Context(), `SELECT version FROM tenon_format`).Scan(&version); err != nil || version != 99 {
		t.Errorf("afterwards the format is %d, %v", version, err)
	}
}

func TestManyCreateOneSchemaAtOnce(t *testing.T) {
	pool := connect(t, with(testdb.Postgres(t), "&default_transaction_isolation=serializable&pool_max_conns=8"))
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if _, err := postgres.New(t.Context(), pool, &postgres.Options{Schema: "agents"}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestAReadOnlyConnectionCanLoad(t *testing.T) {
	url := testdb.Postgres(t)
	b := tenon.Batch{ID: "c", Records: [][]byte{[]byte("one")}}
	if err := open(t, connect(t, url), "").Append(t.Context(), b); err != nil {
		t.Fatal(err)
	}
	s := open(t, connect(t, with(url, "&default_transaction_read_only=on&pool_max_conns=1")), "")
	b.At = 1
	if err := s.Append(t.Context(), b); err == nil || errors.Is(err, tenon.ErrConflict) {
		t.Errorf("Append gave %v", err)
	}
	if records, err := s.Load(t.Context(), "c", 0); err != nil || len(records) != 1 {
		t.Errorf("after a failed Append, Load gave %q, %v", records, err)
	}
}

func TestAMissingSchemaInTheSearchPathIsExplained(t *testing.T) {
	config, err := pgxpool.ParseConfig(testdb.Postgres(t))
	if err != nil {
		t.Fatal(err)
	}
	config.ConnConfig.RuntimeParams["search_path"] = "missing"
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	if _, err := postgres.New(t.Context(), pool, nil); err == nil || !strings.Contains(err.Error(), "CREATE SCHEMA") {
		t.Errorf("got %v", err)
	}
}

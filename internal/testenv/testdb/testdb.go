// Package testdb gives each test a database of its own. It is apart from
// testenv so that only tests that use a database link its driver.
package testdb

import (
	"context"
	"crypto/rand"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tenon/tenon/internal/testenv"
)

// Postgres returns the URL of a new, empty database on the server that
// TENON_TEST_POSTGRES names. The database is dropped when the test ends, even
// if connections to it are still open.
func Postgres(t testing.TB) string {
	t.Helper()
	server := testenv.Var(t, "TENON_TEST_POSTGRES")
	u, err := url.Parse(server)
	if err != nil || (u.Scheme != "postgres" && u.Scheme != "postgresql") || u.Query().Has("dbname") {
		t.Fatal("TENON_TEST_POSTGRES must have the form postgres://user:password@host:port/database")
	}
	name := "tenon_test_" + strings.ToLower(rand.Text())
	if err := execute(server, "CREATE DATABASE "+name+" TEMPLATE template0"); err != nil {
		t.Fatalf("creating a database on TENON_TEST_POSTGRES: %v", err)
	}
	t.Cleanup(func() {
		if err := execute(server, "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			t.Errorf("dropping database %s: %v", name, err)
		}
	})
	u.Path = "/" + name
	return u.String()
}

func execute(server, statement string) error {
	// Not the test's context, which is cancelled before cleanups run.
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

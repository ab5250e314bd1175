package testdb_test

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/internal/testenv/testdb"
)

func TestPostgresIsPrivateAndDropped(t *testing.T) {
	testenv.Var(t, "TENON_TEST_POSTGRES")
	ctx := t.Context()
	var urls []string
	t.Run("use", func(sub *testing.T) {
		for range 2 {
			url := testdb.Postgres(sub)
			urls = append(urls, url)
			conn, err := pgx.Connect(ctx, url)
			if err != nil {
				sub.Fatal(err)
			}
			t.Cleanup(func() { _ = conn.Close(ctx) }) // still open at the drop
			if _, err := conn.Exec(ctx, "CREATE TABLE notes (body text)"); err != nil {
				sub.Fatalf("the database is not empty: %v", err)
			}
		}
	})
	for _, url := range urls {
		const noSuchDatabase = "3D000"
		_, err := pgx.Connect(ctx, url)
		if pgErr, ok := errors.AsType[*pgconn.PgError](err); !ok || pgErr.Code != noSuchDatabase {
			t.Errorf("connecting after the test ended: got %v, want no such database", err)
		}
	}
}

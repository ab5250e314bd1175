package main

import (
	"context"
	"crypto/rand"
	"testing"

	"github.com/tenon/tenon/examples/internal/exampletest"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/internal/testenv/testdb"
	"github.com/tenon/tenon/tenontest"
)

func TestPacking(t *testing.T) {
	*address, *queue = testenv.Var(t, "TENON_TEST_TEMPORAL"), "test-"+rand.Text()
	t.Setenv("DATABASE_URL", testdb.Postgres(t))
	srv := tenontest.NewServer(t, tenontest.Reply(tenontest.Call("get_forecast", `{"city":"Denver"}`)), exampletest.Echo())
	out := exampletest.Run(t, srv, func() {
		ctx, stop := context.WithCancel(t.Context())
		drained := make(chan error)
		go func() { drained <- run(ctx, true) }()
		main()
		stop()
		if err := <-drained; err != nil {
			t.Error(err)
		}
	}, "")
	exampletest.Contains(t, out, `get_forecast: {"source":"sample data`, "in 3 days")
}

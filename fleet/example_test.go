package fleet_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.temporal.io/sdk/client"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/fleet"
	"github.com/tenon/tenon/store/postgres"
)

// A worker, which drains on SIGTERM.
func ExampleFleet_Work() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()
	store, err := postgres.New(ctx, pool, nil)
	if err != nil {
		log.Fatal(err)
	}
	temporal, err := client.Dial(client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer temporal.Close()

	f, err := fleet.New(temporal, tenon.Config{Store: store, System: "Answer support tickets."}, &fleet.Options{Queue: "support"})
	if err != nil {
		log.Fatal(err)
	}
	if err := f.Work(ctx, &fleet.WorkOptions{Concurrency: 50}); err != nil {
		log.Fatal(err)
	}
}

// A ticket is handled once, however often it is delivered.
func ExampleFleet_Submit() {
	var f *fleet.Fleet // from fleet.New
	ctx := context.Background()
	c, err := f.Submit(ctx, "Refund order 7.", &tenon.StartOptions{ID: "ticket-42"})
	if err != nil {
		log.Fatal(err)
	}
	switch res, err := c.Wait(ctx); {
	case errors.Is(err, tenon.ErrPending):
		fmt.Println("waits for approval:", res.Pending[0].ID)
	case err != nil:
		log.Fatal(err)
	default:
		fmt.Println(res.Text)
	}
}

// Fleet is the weather example on Temporal: workers ask the model and run the tools,
// and any process submits a question. The weather figures are sample data.
//
//	temporal server start-dev &
//	export DATABASE_URL=postgres://localhost/tenon
//	go run ./examples/fleet -work &   # as many as you like
//	go run ./examples/fleet
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.temporal.io/sdk/client"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/examples/internal/weather"
	"github.com/tenon/tenon/fleet"
	"github.com/tenon/tenon/store/postgres"
)

var (
	model   = flag.String("model", tenon.DefaultModel, "the model to ask")
	address = flag.String("temporal", client.DefaultHostPort, "Temporal's address")
	queue   = flag.String("queue", "weather", "the task queue")
	work    = flag.Bool("work", false, "be a worker, until SIGTERM or Ctrl-C")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, *work); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, asWorker bool) error {
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		return err
	}
	defer pool.Close()
	store, err := postgres.New(ctx, pool, nil)
	if err != nil {
		return err
	}
	temporal, err := client.DialContext(ctx, client.Options{HostPort: *address, Logger: slog.Default()})
	if err != nil {
		return err
	}
	defer temporal.Close()

	f, err := fleet.New(temporal, tenon.Config{Model: *model, Store: store, Tools: []*tenon.Tool{
		tenon.Func("get_weather", "Returns today's weather in a city. Use it for today only.", weather.Today, tenon.ReadOnly()),
		tenon.Func("get_forecast", "Returns a city's forecast. Use it for the days after today.", weather.Forecast, tenon.ReadOnly()),
	}}, &fleet.Options{Queue: *queue})
	if err != nil {
		return err
	}
	if asWorker {
		return f.Work(ctx, nil)
	}
	c, err := f.Submit(ctx, "I'm packing for three days in Denver. What should I bring?", nil)
	if err != nil {
		return err
	}
	res, err := c.Wait(ctx)
	if err != nil {
		return err
	}
	fmt.Println(res.Text)
	return nil
}

package postgres_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store/postgres"
)

func Example() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()
	runs, err := postgres.New(ctx, pool, &postgres.Options{Schema: "agents"})
	if err != nil {
		log.Fatal(err)
	}
	agent, err := tenon.New(tenon.Config{Store: runs})
	if err != nil {
		log.Fatal(err)
	}
	res, err := agent.Run(ctx, "Hello.")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("stored as", res.Conversation.ID())
}

package store_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
	"github.com/tenon/tenon/store/sqlite"
)

func ExampleTotal() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "runs")
	defer os.RemoveAll(dir)
	runs, err := sqlite.Open(ctx, filepath.Join(dir, "runs.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer runs.Close()
	agent, _ := tenon.New(tenon.Config{Store: runs})
	for _, tenant := range []string{"acme", "globex", "acme"} {
		if _, err := agent.Start(ctx, &tenon.StartOptions{Metadata: map[string]string{"tenant": tenant}}); err != nil {
			log.Fatal(err)
		}
	}

	acme := map[string]string{"tenant": "acme"}
	total, err := runs.Total(ctx, &store.ListOptions{Metadata: acme})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d conversations cost $%.2f\n", total.Conversations, total.Usage.Dollars)

	deleted, err := runs.DeleteMatching(ctx, acme)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(deleted, "deleted")
	// Output:
	// 2 conversations cost $0.00
	// 2 deleted
}

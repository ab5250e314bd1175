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

func ExampleListOptions() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "runs")
	defer os.RemoveAll(dir)
	runs, err := sqlite.Open(ctx, filepath.Join(dir, "runs.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer runs.Close()
	agent, _ := tenon.New(tenon.Config{Store: runs})
	for _, id := range []string{"first", "second", "third"} {
		if _, err := agent.Start(ctx, &tenon.StartOptions{ID: id}); err != nil {
			log.Fatal(err)
		}
	}

	for opts := (store.ListOptions{Limit: 2}); ; {
		page, err := runs.List(ctx, &opts)
		if err != nil {
			log.Fatal(err)
		}
		for _, c := range page.Conversations {
			fmt.Println(c.ID)
		}
		if opts.Cursor = page.Next; page.Next == "" {
			break
		}
	}
	// Output:
	// third
	// second
	// first
}

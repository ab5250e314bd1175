package sqlite_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
)

// diskUse returns the size of a store's file and of its log.
func diskUse(t *testing.T, path string) int {
	return len(read(t, path)) + len(read(t, path+"-wal"))
}

func TestPruningGivesDiskSpaceBack(t *testing.T) {
	const old, kept = 120, 3
	for origin, create := range map[string]func(t *testing.T, path string){
		"this release": func(t *testing.T, path string) {
			s := open(t, path)
			for n := range old {
				start(t, s, n, "")
			}
			must(t, s.Close())
		},
		"the first release": func(t *testing.T, path string) {
			must(t, os.WriteFile(path, read(t, "../testdata/tables1/runs.db"), 0o600))
			db, err := sqlite3.Open(path)
			must(t, err)
			mingle(t, db, rand.New(rand.NewPCG(1, 2)), old)
			must(t, db.Close())
		},
	} {
		t.Run(origin, func(t *testing.T) {
			ctx, path := t.Context(), filepath.Join(t.TempDir(), "runs.db")
			create(t, path)

			// Another handle stays open, and what it writes last lies at the end of the file.
			other, record := open(t, path), strings.Repeat("<kept>", 5000)
			for at := range kept {
				must(t, other.Append(ctx, batch("kept", at, record)))
			}
			before := diskUse(t, path)
			_, err := open(t, path).Prune(ctx, store.PruneOptions{Before: time.Now().Add(time.Hour), States: []tenon.State{tenon.StateDone}})
			must(t, err)
			if after := diskUse(t, path); after > before/8 {
				t.Errorf("the files had %d bytes, and still have %d", before, after)
			}
			if found := secretsIn(t, path); len(found) > 0 {
				t.Errorf("the files still have %v", found)
			}

			must(t, other.Append(ctx, batch("kept", kept, record)))
			records, err := other.Load(ctx, "kept", 0)
			if err != nil || len(records) != kept+1 || string(records[0]) != record {
				t.Errorf("%d records are kept: %v", len(records), err)
			}
			expectSound(t, path)
		})
	}
}

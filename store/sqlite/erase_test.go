package sqlite_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
	"github.com/tenon/tenon/store/sqlite"
)

// secret returns the text that marks all that belongs to one conversation.
func secret(n int) string { return fmt.Sprintf("<secret %d>", n) }

var anySecret = regexp.MustCompile(`<secret \d+>`)

// secretsIn returns the secrets that are in the bytes of any file beside the store's.
func secretsIn(t *testing.T, path string) map[string]bool {
	t.Helper()
	files, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	found := map[string]bool{}
	for _, file := range files {
		if strings.HasSuffix(file.Name(), "-shm") { // it has only numbers, and Windows locks it
			continue
		}
		for _, match := range anySecret.FindAll(read(t, filepath.Join(filepath.Dir(path), file.Name())), -1) {
			found[string(match)] = true
		}
	}
	return found
}

func expectErased(t *testing.T, path string, deleted ...int) {
	t.Helper()
	found := secretsIn(t, path)
	for _, n := range deleted {
		if found[secret(n)] {
			t.Errorf("%s is still in the files", secret(n))
		}
	}
}

// start stores a conversation that has its secret in its id, its metadata and a record of several pages.
func start(t *testing.T, s *sqlite.Store, n int, parent string) {
	t.Helper()
	b := batch(secret(n), 0, strings.Repeat(secret(n), 2000))
	b.State, b.Parent, b.Metadata = tenon.StateDone, parent, map[string]string{"tenant": secret(n)}
	must(t, s.Append(t.Context(), b))
}

func TestDeletedTextLeavesTheFiles(t *testing.T) {
	ctx, tenant := t.Context(), map[string]string{"tenant": secret(1)}
	for route, remove := range map[string]func(*sqlite.Store) (int, error){
		"Delete":         func(s *sqlite.Store) (int, error) { return 1, s.Delete(ctx, secret(1)) },
		"DeleteMatching": func(s *sqlite.Store) (int, error) { return s.DeleteMatching(ctx, tenant) },
		"Prune": func(s *sqlite.Store) (int, error) {
			return s.Prune(ctx, store.PruneOptions{Before: time.Now().Add(time.Hour), Metadata: tenant})
		},
	} {
		t.Run(route, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "runs.db")
			s := open(t, path)
			start(t, s, 0, "")
			start(t, s, 1, "")
			must(t, s.Close()) // which moves them to the file, while the child is in the log
			busy := open(t, path)
			start(t, busy, 2, secret(1))
			if found := secretsIn(t, path); len(found) != 3 {
				t.Fatalf("at first the files have %v", found)
			}

			// Another handle reads and writes throughout.
			working, stop := context.WithCancel(ctx)
			var wg sync.WaitGroup
			wg.Go(func() {
				for at := 1; working.Err() == nil; at++ {
					_, err := busy.Load(ctx, secret(0), 0)
					if err := errors.Join(err, busy.Append(ctx, batch(secret(0), at, "more"))); err != nil {
						t.Error(err)
						return
					}
				}
			})
			n, err := remove(open(t, path))
			stop()
			wg.Wait()
			if n != 1 || err != nil {
				t.Fatalf("it removed %d, %v", n, err)
			}
			if found := secretsIn(t, path); len(found) != 1 || !found[secret(0)] {
				t.Errorf("afterwards the files have %v", found)
			}
		})
	}
}

// mingle stores conversations whose records, of many sizes, share pages. It returns those of each.
func mingle(t *testing.T, db *sqlite3.Conn, random *rand.Rand, conversations int) [][]string {
	records := make([][]string, conversations)
	must(t, db.Exec(`BEGIN`))
	for n := range conversations {
		must(t, db.Exec(fmt.Sprintf(`INSERT INTO conversations VALUES (%d, '%s', 'done', 0, 0, 0)`, 1000+n, secret(n))))
	}
	for range 40 * conversations {
		n := random.IntN(conversations)
		record := strings.Repeat(secret(n), 2+random.IntN(80))
		must(t, db.Exec(fmt.Sprintf(`INSERT INTO records VALUES (%d, %d, %d, CAST('%s' AS BLOB))`,
			1000+n, len(records[n]), crc32.ChecksumIEEE([]byte(record)), record)))
		records[n] = append(records[n], record)
	}
	must(t, db.Exec(`UPDATE conversations SET length = (SELECT count(*) FROM records WHERE conversation = key); COMMIT`))
	return records
}

// When rows are deleted, SQLite moves others between pages and leaves copies of them
// behind, which secure_delete misses. Some of these are left by the first release.
func TestNoCopyOfDeletedTextIsLeftInAPage(t *testing.T) {
	const conversations, deletedBefore, deleted = 60, 40, 55
	for _, vacuum := range []string{"NONE", "INCREMENTAL"} { // the second adds another kind of page
		t.Run(vacuum, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "runs.db")
			must(t, os.WriteFile(path, read(t, "../testdata/tables1/runs.db"), 0o600))
			db, err := sqlite3.Open(path)
			must(t, err)
			must(t, db.Exec(`PRAGMA secure_delete = ON; PRAGMA synchronous = OFF; PRAGMA auto_vacuum = `+vacuum+`; VACUUM`))
			records := mingle(t, db, rand.New(rand.NewPCG(1, 2)), conversations)
			var gone []int
			for n := range deletedBefore {
				must(t, db.Exec(`DELETE FROM conversations WHERE id = '`+secret(n)+`'`))
				gone = append(gone, n)
			}
			must(t, db.Close())
			if len(secretsIn(t, path)) == conversations-deletedBefore {
				t.Fatal("SQLite left no copy behind; this test needs another seed")
			}

			s := open(t, path)
			for n := deletedBefore; n < deleted; n++ {
				must(t, s.Delete(t.Context(), secret(n)))
				gone = append(gone, n)
				expectErased(t, path, gone...)
			}
			for n := deleted; n < conversations; n++ {
				got, err := s.Load(t.Context(), secret(n), 0)
				if err != nil || string(bytes.Join(got, nil)) != strings.Join(records[n], "") {
					t.Errorf("conversation %d has changed: %v", n, err)
				}
			}
			expectSound(t, path)
		})
	}
}

func expectSound(t *testing.T, path string) {
	t.Helper()
	db, err := sqlite3.Open(path)
	must(t, err)
	defer db.Close()
	check, _, err := db.Prepare(`PRAGMA integrity_check`)
	must(t, err)
	defer check.Close()
	if !check.Step() || check.ColumnText(0) != "ok" {
		t.Errorf("SQLite's own check gives %q, %v", check.ColumnText(0), check.Err())
	}
}

func TestAReaderThatKeepsTextInTheFilesIsReported(t *testing.T) {
	path := filepath.Join(t.TempDir(), "runs.db")
	s := open(t, path)
	start(t, s, 1, "")
	backup, err := sqlite3.Open(path)
	must(t, err)
	defer backup.Close()
	must(t, backup.Exec(`BEGIN; SELECT count(*) FROM records`))

	// To shorten the wait, it is cancelled once the conversation is gone and a write has got through.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		defer cancel()
		for {
			records, err := s.Load(ctx, secret(1), 0)
			if err != nil || len(records) == 0 {
				break
			}
		}
		if err := s.Append(ctx, batch("other", 0, "one")); err != nil {
			t.Errorf("meanwhile an append gave %v", err)
		}
	}()
	if err := s.Delete(ctx, secret(1)); !errors.Is(err, sqlite.ErrNotErased) {
		t.Fatalf("got %v, want ErrNotErased", err)
	}

	must(t, backup.Exec(`COMMIT`))
	if err := s.Delete(t.Context(), secret(1)); !errors.Is(err, tenon.ErrNotFound) {
		t.Fatalf("a second Delete gave %v, want ErrNotFound", err)
	}
	expectErased(t, path, 1)
}

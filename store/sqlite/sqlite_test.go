package sqlite_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store/sqlite"
	"github.com/tenon/tenon/store/storetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *sqlite.Store {
	t.Helper()
	s, err := sqlite.Open(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func batch(id string, at int, record string) tenon.Batch {
	return tenon.Batch{ID: id, At: at, Records: [][]byte{[]byte(record)}, State: tenon.StateRunning}
}

func TestContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) tenon.Store { return open(t, filepath.Join(t.TempDir(), "runs.db")) })
}

func TestOnlyTheOwnerCanRead(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	path := filepath.Join(t.TempDir(), "new folder", "50% of runs?#é&mode=ro.db")
	must(t, open(t, path).Append(t.Context(), batch("c", 0, "one")))
	for _, name := range []string{filepath.Dir(path), path, path + "-wal", path + "-shm"} {
		info, err := os.Stat(name)
		must(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", name, info.Mode())
		}
	}
}

func TestOpenNeedsAFile(t *testing.T) {
	for path, want := range map[string]string{"": "needs the path", ":memory:": "leave Config.Store nil", t.TempDir(): "not a file"} {
		_, err := sqlite.Open(t.Context(), path)
		expectError(t, err, want)
	}
}

func TestALockIsNamedAsTheCause(t *testing.T) {
	path := filepath.Join(t.TempDir(), "runs.db")
	s := open(t, path)
	other, err := sqlite3.Open(path)
	must(t, err)
	defer other.Close()
	must(t, other.Exec("BEGIN IMMEDIATE"))
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	err = s.Append(ctx, batch("c", 0, "one"))
	if expectError(t, err, "locked"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("%v is not the context's error", err)
	}
	must(t, other.Exec("ROLLBACK"))
	must(t, s.Append(t.Context(), batch("c", 0, "one")))
}

package sqlite_test

import (
	"path/filepath"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store/sqlite"
	"github.com/tenon/tenon/store/storetest"
)

func open(t *testing.T, path string) *sqlite.Store {
	t.Helper()
	s, err := sqlite.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func TestContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) tenon.Store { return open(t, filepath.Join(t.TempDir(), "runs.db")) })
}

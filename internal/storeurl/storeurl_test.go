package storeurl_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/storeurl"
	"github.com/tenon/tenon/internal/testenv/testdb"
)

func TestWhichFileIsOpened(t *testing.T) {
	for _, test := range []struct{ flag, variable, want string }{
		{"", "", "data/tenon/runs.db"},
		{"", "theirs.db", "theirs.db"},
		{"mine.db", "theirs.db", "mine.db"},
		{" my runs.db\r\n", "", "my runs.db"},
		{"~/runs.db", "", "home/runs.db"},
	} {
		dir := t.TempDir()
		t.Chdir(dir)
		t.Setenv("XDG_DATA_HOME", filepath.Join(dir, "data"))
		t.Setenv("HOME", filepath.Join(dir, "home"))
		t.Setenv("USERPROFILE", filepath.Join(dir, "home"))
		t.Setenv("TENON_STORE", test.variable)
		if _, err := storeurl.OpenExisting(t.Context(), test.flag); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%+v: OpenExisting gave %v", test, err)
		}
		s, err := storeurl.Open(t.Context(), test.flag)
		if err != nil {
			t.Fatal(err)
		}
		s.Close()
		if _, err := os.Stat(test.want); err != nil {
			t.Errorf("%+v: %v", test, err)
		}
	}
}

func TestAMistypedURLIsRefusedWithoutItsPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, value := range []string{
		"postgres://me:se/cret@127.0.0.1/db",
		"postgres://me:se@cret@127.0.0.1/db",
		"postgres://me:secret%@127.0.0.1/db",
		"postgres://me:secret@127.0.0.1/db?sslmode=sometimes",
		"postgres:/me:secret@127.0.0.1/db",
		"mysql://me:secret@127.0.0.1/db",
		"me:secret@127.0.0.1/db",
		"host=127.0.0.1 password=secret",
	} {
		if _, err := storeurl.Open(t.Context(), value); err == nil || strings.Contains(err.Error(), "cret") || !strings.Contains(err.Error(), "postgres://user:password@") {
			t.Errorf("%s gave %v", value, err)
		}
	}
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("it created %v", files)
	}
}

func TestPostgres(t *testing.T) {
	_, address, _ := strings.Cut(testdb.Postgres(t), "://")
	s, err := storeurl.Open(t.Context(), "PostgreSQL://"+address)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if _, err := s.List(t.Context(), nil); err != nil {
		t.Error(err)
	}
}

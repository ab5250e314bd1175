package sqlite_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon/store/sqlite"
)

const pageSize, sampleRecords = 4096, 12

func sampleRecord(i int) string { return strings.Repeat(fmt.Sprintf("<record %d>", i), 300) }

func fill(t *testing.T, s *sqlite.Store, from, to int) {
	t.Helper()
	for i := from; i < to; i++ {
		must(t, s.Append(t.Context(), batch("c", i, sampleRecord(i))))
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// sample returns the bytes of a store that was closed.
func sample(t *testing.T) []byte {
	path := filepath.Join(t.TempDir(), "runs.db")
	s := open(t, path)
	fill(t, s, 0, sampleRecords)
	must(t, s.Close())
	return read(t, path)
}

// crashed returns the bytes of a store that was not closed, and of its log.
func crashed(t *testing.T) (file, log []byte) {
	path := filepath.Join(t.TempDir(), "runs.db")
	s := open(t, path)
	fill(t, s, 0, sampleRecords-1)
	must(t, s.Close())
	fill(t, open(t, path), sampleRecords-1, sampleRecords)
	return read(t, path), read(t, path+"-wal")
}

// use opens and reads a store made of the given bytes. It must give either the
// sample, or an error that names the file and leaves the bytes as they were.
func use(t *testing.T, file, log []byte) error {
	t.Helper()
	path := filepath.Join(t.TempDir(), "runs.db")
	must(t, os.WriteFile(path, file, 0o600))
	if log != nil {
		must(t, os.WriteFile(path+"-wal", log, 0o600))
	}
	s, err := sqlite.Open(t.Context(), path)
	if err == nil {
		var records [][]byte
		if records, err = s.Load(t.Context(), "c", 0); err != nil && s.Append(t.Context(), batch("new", 0, "x")) == nil {
			t.Errorf("it still writes after: %v", err)
		}
		for i := 0; err == nil && i < sampleRecords; i++ {
			if i >= len(records) || string(records[i]) != sampleRecord(i) {
				t.Fatalf("record %d is wrong or missing, and there is no error", i)
			}
		}
		s.Close()
	}
	if err != nil && !strings.Contains(err.Error(), path) {
		t.Errorf("the error does not name the file: %v", err)
	}
	if err != nil && (!bytes.Equal(read(t, path), file) || log != nil && !bytes.Equal(read(t, path+"-wal"), log)) {
		t.Errorf("the file was changed after: %v", err)
	}
	return err
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func TestACutOffFileIsRefused(t *testing.T) {
	file := sample(t)
	must(t, use(t, file, nil))
	for _, n := range []int{1, 16, 100, 512, pageSize, pageSize + 512, 5 * pageSize, len(file) - pageSize, len(file) - 512, len(file) - 1} {
		t.Run(fmt.Sprint(n), func(t *testing.T) { expectError(t, use(t, file[:n], nil), "damaged") })
	}
}

func TestACutOffFileIsRefusedBesideItsLog(t *testing.T) {
	file, log := crashed(t)
	must(t, use(t, file, log))
	for _, n := range []int{0, 1, 100, pageSize, 8 * pageSize, 8*pageSize + 100} {
		t.Run(fmt.Sprint(n), func(t *testing.T) { expectError(t, use(t, file[:n], log), "damaged") })
	}
}

func TestADamagedPageIsNeverReadAsData(t *testing.T) {
	file, noticed := sample(t), 0
	for at := 0; at < len(file); at += pageSize {
		for _, fill := range []byte{0, 0xa5} {
			t.Run(fmt.Sprint(at/pageSize, "/", fill), func(t *testing.T) {
				if err := use(t, slices.Concat(file[:at], bytes.Repeat([]byte{fill}, pageSize), file[at+pageSize:]), nil); err != nil {
					expectError(t, err, "damaged")
					noticed++
				}
			})
		}
	}
	if noticed < 2*sampleRecords {
		t.Errorf("only %d damaged pages were noticed", noticed)
	}
}

func TestAChangedByteInARecordIsNoticed(t *testing.T) {
	file := bytes.ReplaceAll(sample(t), []byte("<record 7>"), []byte("<record 8>"))
	expectError(t, use(t, file, nil), `record 7 of conversation "c"`)
}

func TestOtherFilesAreRefused(t *testing.T) {
	database := func(base []byte, statements string) []byte {
		path := filepath.Join(t.TempDir(), "other.db")
		must(t, os.WriteFile(path, base, 0o600))
		db, err := sqlite3.Open(path)
		must(t, err)
		must(t, db.Exec(statements))
		must(t, db.Close())
		return read(t, path)
	}
	expectError(t, use(t, []byte("my notes\n"), nil), "not a database")
	expectError(t, use(t, bytes.Repeat([]byte("notes, \n"), pageSize), nil), "not a database")
	expectError(t, use(t, database(nil, "CREATE TABLE customers (name)"), nil), "another program's database")
	expectError(t, use(t, database(sample(t), "PRAGMA user_version = 99"), nil), "format 99 and this program reads up to 2: upgrade Tenon")
}

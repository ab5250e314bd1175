//go:build linux || darwin

package sqlite_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tenon/tenon/store/sqlite"
)

// A limit on the size of files makes writes fail halfway, as a full disk does.

// ranAlone runs the test again in a process of its own, and reports true, unless this is that
// process. The limit holds for all of a process's files, and go test keeps a log in one.
func ranAlone(t *testing.T) bool {
	const alone = "TENON_TEST_ALONE"
	if os.Getenv(alone) != "" {
		return false
	}
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), alone+"=1")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("%v\n%s", err, out)
	}
	return true
}

func TestAFullDiskLosesNothing(t *testing.T) {
	if ranAlone(t) {
		return
	}
	path := filepath.Join(t.TempDir(), "runs.db")
	s := open(t, path)
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 2 << 20, Max: usual.Max}))
	record, stored := strings.Repeat("x", 300_000), 0
	var full error
	for ; stored < 100; stored++ {
		if full = s.Append(t.Context(), batch("c", stored, record)); full != nil {
			break
		}
	}
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	expectError(t, full, path+": a file has reached the limit on its size")

	must(t, s.Append(t.Context(), batch("c", stored, "after")))
	must(t, s.Close())
	records, err := open(t, path).Load(t.Context(), "c", 0)
	must(t, err)
	if len(records) != stored+1 || string(records[stored-1]) != record || string(records[stored]) != "after" {
		t.Errorf("there are %d records, after %d were stored", len(records), stored+1)
	}
}

func TestReadingOnAFullDiskNamesTheCause(t *testing.T) {
	if ranAlone(t) {
		return
	}
	path := filepath.Join(t.TempDir(), "runs.db")
	must(t, open(t, path).Close())
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 16 << 10, Max: usual.Max})) // half the log's index
	_, err := sqlite.OpenReadOnly(t.Context(), path)
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	expectError(t, err, path+": a file has reached the limit on its size")
}

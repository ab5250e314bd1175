// Package testenv finds what some tests need beyond Go: outside data,
// programs and servers. A test whose need is not met is skipped, or fails when
// TENON_TEST_FULL=1, so that CI cannot pass by skipping.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Data returns the path of a file or folder under TENON_TESTDATA.
func Data(t testing.TB, elem ...string) string {
	t.Helper()
	path := filepath.Join(Var(t, "TENON_TESTDATA"), filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		missing(t, "outside data: "+err.Error())
	}
	return path
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name+" on PATH")
	}
	return path
}

// Var returns an environment variable that must be set, such as a server's address.
func Var(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		missing(t, name+" to be set")
	}
	return value
}

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("TENON_TEST_FULL") == "1" {
		t.Fatalf("this test needs %s, and TENON_TEST_FULL=1 forbids skipping it", what)
	}
	t.Skipf("this test needs %s", what)
}

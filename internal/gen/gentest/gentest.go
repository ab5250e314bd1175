// Package gentest checks that generated files are up to date.
package gentest

import (
	"testing"

	"github.com/tenon/tenon/internal/gen"
)

// Current fails t unless the package's generated file is what "tenon gen" would write.
func Current(t *testing.T, pkg string) {
	t.Helper()
	if testing.Short() {
		t.Skip("runs the go command")
	}
	files, err := gen.Generate(t.Context(), ".", pkg)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		if f.Stale {
			t.Errorf("%s is out of date: run tenon gen there", f.Path)
		}
	}
}

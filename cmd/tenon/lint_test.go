package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestLintCommand(t *testing.T) {
	if testing.Short() {
		t.Skip("starts child processes")
	}
	testscript.Run(t, testscript.Params{Dir: "testdata/lint"})
}

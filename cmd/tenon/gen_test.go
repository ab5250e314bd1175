package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/gotooltest"
	"github.com/rogpeppe/go-internal/testscript"
)

func TestGenCommand(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the go command")
	}
	params := testscript.Params{Dir: "testdata/gen"}
	if err := gotooltest.Setup(&params); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, params)
}

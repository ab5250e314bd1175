package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tenon/tenon/internal/cloudtest"
)

// TestMain puts tenon on PATH, for scripts and for tests that start it.
func TestMain(m *testing.M) {
	testscript.Main(cloudtest.Isolated{M: m}, map[string]func(){"tenon": main})
}

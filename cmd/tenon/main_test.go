package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts tenon on PATH, for scripts and for tests that start it.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tenon": main}) }

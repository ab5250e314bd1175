package main

import (
	"testing"

	"github.com/tenon/tenon/internal/gen/gentest"
	"github.com/tenon/tenon/lint"
)

func TestLint(t *testing.T) { lint.Test(t, Pantry{}.tools()) }

func TestGeneratedFileIsCurrent(t *testing.T) { gentest.Current(t, ".") }

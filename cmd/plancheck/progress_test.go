package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/tenontest"
)

func TestRetriesAreShown(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "doors.md")
	if err := os.WriteFile(path, reviewtest.Schedule(1), 0o600); err != nil {
		t.Fatal(err)
	}
	model := tenontest.NewServer(t, tenontest.Fail(429, "Slow down").Header("retry-after", "1"), tenontest.Fail(529, "Busy"),
		tenontest.Func(reviewtest.Doors).Forever())
	out, err := child(t, dir, model, "review", path, "--passes", "checks").CombinedOutput()
	if err != nil {
		t.Errorf("it ended with: %v", err)
	}
	words := strings.Join(strings.Fields(string(out)), " ")
	for _, want := range []string{"(429: Slow down); the next is in 1s, as the API asked", "try 2 of 5 failed: the API is overloaded (529: Busy)"} {
		if !strings.Contains(words, want) {
			t.Errorf("no %q in:\n%s", want, out)
		}
	}
}

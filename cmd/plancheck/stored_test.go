package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

func TestStoredReviewStaysTextInATerminal(t *testing.T) {
	const escape = "\x1b[2J\u202e"
	dir := t.TempDir()
	path := filepath.Join(dir, "door.md")
	if err := os.WriteFile(path, []byte("The door is narrow.\n\nIt is \u202eblue.\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	model := tenontest.NewServer(t, tenontest.Reply(
		tenontest.Text(escape),
		tenontest.Call(review.LookupTool, map[string]string{"section": escape}),
		tenontest.Call(review.LookupTool, `{"section":"404.2.3"}`),
		tenontest.Call(review.RecordTool, map[string]any{
			"report_quote": "The door is narrow", "section": "404.2.3", "section_quote": "32 inches",
			"verdict": review.InformationMissing, "explanation": escape, "action": escape,
		}),
	), tenontest.Say("Done."))
	run := func(status int, args ...string) string {
		t.Helper()
		out, err := child(t, dir, model, args...).CombinedOutput()
		if statusOf(err) != status || strings.ContainsAny(string(out), "\x1b\u202e") {
			t.Fatalf("%q: %v: %q", args, err, out)
		}
		return string(out)
	}
	run(exitInformationMissing, "review", path, "--passes", "checks")
	var list struct{ Reviews []review.Summary }
	if err := json.Unmarshal([]byte(run(0, "list", "--json")), &list); err != nil || len(list.Reviews) != 1 {
		t.Fatal(err, list)
	}
	id := list.Reviews[0].ID
	for _, args := range [][]string{{"show", id}, {"export", id}, {"export", id, "--format", "csv"}, {"export", id, "--format", "json"}} {
		if out := run(0, args...); !strings.Contains(out, "The door is narrow") {
			t.Errorf("%q printed %s", args, out)
		}
	}
	run(exitFailed, "export", id, "--format", "doc")
	run(exitFailed, "export", id, "-o", path) // which is no export's name, so the report is safe
	run(0, "export", id, "-o", path+".CSV")
	if data, err := os.ReadFile(path + ".CSV"); !strings.HasPrefix(string(data), "\ufeffnumber,") {
		t.Errorf("exported %q, %v", data, err)
	}
	run(0, "delete", id)
	run(exitFailed, "show", id)
}

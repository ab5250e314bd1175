package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/tenontest"
)

// testdata/format-1 is a data folder as the first release wrote it, with a scripted
// model, and what that release printed. Never change it: a new format gets a new folder.
const (
	frozen   = "testdata/format-1"
	complete = "00000001"
	stopped  = "00000002" // one reply short of the end of its second part
)

func thaw(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(frozen+"/data")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func execute(t *testing.T, dir, args string) (string, error) {
	var out bytes.Buffer
	root := rootCommand()
	root.SetArgs(append(strings.Fields(args), "--data", dir))
	root.SetOut(&out)
	root.SetErr(new(bytes.Buffer))
	err := root.ExecuteContext(t.Context())
	return out.String(), err
}

func readFile(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// holds checks that got has all that want has. A release may add fields, and a "*"
// stands for a value that it may change, such as a sentence for people.
func holds(t *testing.T, path string, got, want any) {
	t.Helper()
	switch want := want.(type) {
	case map[string]any:
		got, _ := got.(map[string]any)
		for key := range want {
			holds(t, path+"."+key, got[key], want[key])
		}
	case []any:
		got, _ := got.([]any)
		if len(got) != len(want) {
			t.Errorf("%s has %d items, want %d", path, len(got), len(want))
			return
		}
		for i := range want {
			holds(t, fmt.Sprintf("%s[%d]", path, i), got[i], want[i])
		}
	default:
		if got != want && (want != "*" || got == nil) {
			t.Errorf("%s is %v, want %v", path, got, want)
		}
	}
}

func TestFrozenFolderReadsWhole(t *testing.T) {
	var printed map[string]any // by command
	if err := json.Unmarshal(readFile(t, frozen, "printed.json"), &printed); err != nil || len(printed) == 0 {
		t.Fatal(err)
	}
	dir := thaw(t)
	for args, want := range printed {
		var got any
		if out, err := execute(t, dir, args+" --json"); err != nil || json.Unmarshal([]byte(out), &got) != nil {
			t.Errorf("%s: %v: %s", args, err, out)
		}
		holds(t, args+": ", got, want)
	}
	const columns = "\ufeffnumber,verdict,severity,place,report_quote,code,section,section_quote,comparison,explanation,exception,action,decision,reviewer_note,notice"
	if out, err := execute(t, dir, "export --format csv "+complete); !strings.HasPrefix(out, columns) {
		t.Errorf("%v: %s", err, out)
	}
}

func TestFrozenReviewCarriesOn(t *testing.T) {
	dir, model := thaw(t), tenontest.NewServer(t, tenontest.Func(reviewtest.Doors).Forever())
	path := filepath.Join(t.TempDir(), "doors.md")
	if err := os.WriteFile(path, readFile(t, dir, "reviews", stopped, "report"), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := child(t, dir, model, "review", path, "--code", "firm", "--model", "claude-sonnet-5-5", "--part-bytes", "2000").Output()
	if n := len(model.Requests()); err != nil || n != 1 || !strings.Contains(string(out), "Review "+stopped) {
		t.Errorf("%v after %d requests: %s", err, n, out)
	}
}

// Another release may cut the same report into other passages.
func TestFindingsSurviveAnotherReading(t *testing.T) {
	dir := thaw(t)
	if err := os.WriteFile(filepath.Join(dir, "reviews", complete, "report"), []byte("Door 2 opens 30 in clear."), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := execute(t, dir, "show --json "+complete)
	if strings.Count(out, `"verified": true`) != 1 || strings.Count(out, `"verified": false`) != 2 {
		t.Errorf("%v: %s", err, out)
	}
}

func TestNewerFormatIsRefusedAndKept(t *testing.T) {
	for _, name := range []string{"codes.db", "journal.db", "reviews/" + complete + "/review.json", "reviews/" + complete + "/decisions.json"} {
		dir := thaw(t)
		data := readFile(t, dir, name)
		if strings.HasSuffix(name, ".db") {
			data[63] = 99 // the last byte of SQLite's user_version
		} else {
			data = bytes.Replace(data, []byte(`"version": 1`), []byte(`"version": 99`), 1)
		}
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := execute(t, dir, "show "+complete)
		if text := fmt.Sprint(err); !strings.Contains(text, "format 99") || !strings.Contains(text, "upgrade") || !strings.Contains(text, filepath.Base(name)) {
			t.Errorf("%s: %v", name, err)
		}
		if !bytes.Equal(readFile(t, dir, name), data) {
			t.Errorf("%s was changed", name)
		}
	}
}

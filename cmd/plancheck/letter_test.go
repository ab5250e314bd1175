package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/tenontest"
)

func TestLetterFromTheFirstReleasesFolder(t *testing.T) {
	dir := thaw(t)
	for _, step := range []struct{ args, want string }{
		{"letter ID --office Alder --reviewer Okafor", "DRAFT"},
		{"export ID", "Alder"},
		{"letter ID --issue", "fill in these details first: addressee, project"},
		{"letter ID --issue --addressee Juniper --project Flats", "add --anyway"},
		{"letter ID --issue --anyway -o letter.pdf", "must end in .html"},
		{"letter ID --issue --anyway --markup out", "no PDF"},
		{"letter ID --number 1", "not found"},
		{"letter ID --issue --anyway", "Juniper"},
		{"letter ID --issue --anyway --language fr", "remplace celle du"},
		{"letter ID --number 1", "Plan review comments"},
		{"letter ID --number 1 --permit 7", "cannot be changed"},
		{"letter ID --list", "Okafor"},
	} {
		out, err := execute(t, dir, strings.Replace(step.args, "ID", stopped, 1))
		if !strings.Contains(fmt.Sprint(out, err), step.want) {
			t.Fatalf("%s: %v: %s", step.args, err, out)
		}
	}
}

func TestLetterMarksUpAPDF(t *testing.T) {
	dir, model := t.TempDir(), tenontest.NewServer(t, tenontest.Func(reviewtest.Doors).Forever())
	path, original := filepath.Join(dir, "doors.pdf"), pdftest.File(pdftest.Page{Content: pdftest.Text(72, 100, 12, "Door 7 opens 30 in clear.")})
	if err := os.WriteFile(path, original, 0o600); err != nil {
		t.Fatal(err)
	}
	out, _ := child(t, dir, model, "review", path, "--json").Output() // its status says that the door fails
	var printed struct{ Reviews []review.Summary }
	if err := json.Unmarshal(out, &printed); err != nil || len(printed.Reviews) != 1 {
		t.Fatalf("%v: %s", err, out)
	}
	if out, err := child(t, dir, model, "letter", printed.Reviews[0].ID, "--markup", dir).Output(); err != nil || len(out) > 0 {
		t.Fatalf("%v: %s", err, out)
	}
	if marked := readFile(t, dir, "doors-round-1-draft.pdf"); !bytes.HasPrefix(marked, original) || !bytes.Contains(marked, []byte("/Highlight")) {
		t.Errorf("the marked-up file is %s", marked)
	}
}

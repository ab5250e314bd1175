package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/tenontest"
)

// reviewed runs plancheck review on one file, and returns all that it printed and its status.
func reviewed(t *testing.T, model *tenontest.Server, name string, data []byte, flags ...string) (string, int) {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, data, 0o600))
	out, err := child(t, dir, model, append([]string{"review", path}, flags...)...).CombinedOutput()
	return string(out), statusOf(err)
}

// checks returns a model that reads section 404.2.3 and makes some calls, and flags that run no other pass.
func checks(t *testing.T, calls ...tenontest.Block) (*tenontest.Server, string) {
	lookup := tenontest.Reply(tenontest.Call(review.LookupTool, `{"section":"404.2.3"}`))
	return tenontest.NewServer(t, lookup, tenontest.Reply(calls...), tenontest.Say("Done.")), "--passes=checks"
}

func TestWhatCouldNotBeCheckedIsNotCompliance(t *testing.T) {
	record := func(quote string, verdict review.Verdict) tenontest.Block {
		return tenontest.Call(review.RecordTool, map[string]any{
			"report_quote": quote, "section": "404.2.3", "section_quote": "32 inches", "verdict": verdict, "explanation": quote, "action": "Say.",
		})
	}
	for _, c := range []struct {
		calls  []tenontest.Block
		shows  string
		status int
	}{
		{[]tenontest.Block{tenontest.Call(review.NoteTool, `{"reason":"It is blurred."}`)}, "1 complies; 1 could not be checked\n", exitInformationMissing},
		{
			[]tenontest.Block{record("The gate is new", review.InformationMissing), tenontest.Call(review.WithdrawTool, `{"id":"2","reason":"It is no door."}`)},
			"- Withdrawn (line 1", 0,
		},
	} {
		model, flag := checks(t, append([]tenontest.Block{record("The door is wide", review.Complies)}, c.calls...)...)
		if out, status := reviewed(t, model, "a.md", []byte("The door is wide. The gate is new."), flag); status != c.status || !strings.Contains(out, c.shows) {
			t.Errorf("got status %d, want %d and %q in:\n%s", status, c.status, c.shows, out)
		}
	}
}

func TestLongGroupOfRowsIsShort(t *testing.T) {
	table := "| Door | Width (in) |\n|---|---|\n"
	for i := range 40 {
		table += fmt.Sprintf("| D%d | 36 |\n", i+1)
	}
	model, flag := checks(t, tenontest.Call(review.ColumnTool, `{"rows":"2-41", "column":"Width", "section":"404.2.3", "section_quote":"at least 32 inches",
		"relation":"at_least", "limit":"32 inches", "explanation":"Doors need 32 in.", "action":"Widen it."}`))
	out, status := reviewed(t, model, "a.md", []byte(table), flag)
	if status != 0 || !strings.Contains(out, "“D5 | 36” (line 7): 36 in") || strings.Contains(out, "D6") || !strings.Contains(out, "and 35 more rows") {
		t.Errorf("status %d:\n%s", status, out)
	}
}

func TestWhatIsReadFromAnImageIsMarked(t *testing.T) {
	model, flag := checks(t, tenontest.Call(review.RecordTool, `{"passage":1, "report_quote":"A door leads in.", "section":"404.2.3",
		"section_quote":"32 inches", "verdict":"information_missing", "explanation":"No width is given.", "action":"Give it."}`))
	out, _ := reviewed(t, model, "scan.pdf", pdftest.File(pdftest.Page{Content: pdftest.Picture}), flag)
	if !strings.Contains(out, "(page 1, read from an image)") || !strings.Contains(out, review.UnverifiedNotice) {
		t.Error(out)
	}
}

func TestEachLineOfProgressNamesItsPart(t *testing.T) {
	model := tenontest.NewServer(t, tenontest.Func(reviewtest.Doors).Forever())
	out, _ := reviewed(t, model, "a.md", reviewtest.Schedule(6), "--part-bytes=2000", "--concurrency=3")
	verbs := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^  part (\d) +(\w+)`).FindAllStringSubmatch(out, -1) {
		verbs[match[1]] += match[2] + " "
	}
	for part := range strings.SplitSeq("123456", "") {
		if verbs[part] != "begins look record model done " || !strings.Contains(out, "6 of 6 parts") {
			t.Fatalf("part %s has %q:\n%s", part, verbs[part], out)
		}
	}
}

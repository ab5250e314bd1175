package review_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/tenontest"
)

func TestReportIsNeverReadAgain(t *testing.T) {
	f := open(t, t.TempDir())
	id := f.schedule(3)
	check(t, os.WriteFile(filepath.Join(f.dir, "reviews", id, "report"), []byte("Another reading."), 0o600))
	if r := open(t, f.dir).run(id, tenontest.NewServer(t, doors)); r.Status != review.Complete || len(r.Findings) != 3 {
		t.Errorf("%s with %d findings", r.Status, len(r.Findings))
	}
}

func TestDamagedTextIsNamed(t *testing.T) {
	f := open(t, t.TempDir())
	id, other := f.schedule(3), f.schedule(2)
	path := filepath.Join(f.dir, "reviews", id, "text")
	good, err := os.ReadFile(path)
	check(t, err)
	others, err := os.ReadFile(filepath.Join(f.dir, "reviews", other, "text"))
	check(t, err)
	flipped := slices.Clone(good)
	flipped[len(good)/2] ^= 1
	for name, data := range map[string][]byte{"empty": {}, "cut short": good[:len(good)-3], "a flipped bit": flipped, "another's": others, "missing": nil} {
		check(t, os.WriteFile(path, data, 0o600))
		if data == nil {
			check(t, os.Remove(path))
		}
		if _, err := open(t, f.dir).Load(t.Context(), id); err == nil || !strings.Contains(err.Error(), path+" is damaged") {
			t.Errorf("%s: %v", name, err)
		}
	}
	check(t, f.Delete(t.Context(), id))
}

func TestHeaderOfTwoRowsIsNotListedAsUnchecked(t *testing.T) {
	const table = `<table><tr><th rowspan=2>Stair<th colspan=2>Rise<tr><th>Least<th>Most
<tr><td>S1<td>150<td>220<tr><td>S2<td>150<td>190</table>`
	f := open(t, t.TempDir())
	r := f.run(f.create(review.Request{Name: "a.md", Data: []byte(table)}), tenontest.NewServer(t, doors))
	if len(r.Unchecked) != 2 || r.Unchecked[0].Text != "S1 | 150 | 220" {
		t.Errorf("not checked: %+v", r.Unchecked)
	}
}

func TestFiguresAndDoubtfulRowsAreSaidToBeSo(t *testing.T) {
	f := open(t, t.TempDir())
	id := f.create(review.Request{Name: "a.md", Data: []byte("Door 1 opens 30 in clear.\n\n| Door | Width |\n|---|---|\n| 2 | 32 |\n| 3 | 34 |\n")})
	check(t, reviewtest.Rewrite(f.dir, id, func(p []report.Passage) { p[0].Kind, p[2].Unsure, p[3].Unsure = report.Figure, true, true }))
	model := tenontest.NewServer(t, doors)
	r := open(t, f.dir).run(id, model)
	sent := string(model.Requests()[0].Body)
	if !strings.Contains(sent, "[1] (a figure, with these labels)") || strings.Count(sent, "under the wrong headers") != 1 || !strings.Contains(sent, "[4]? 3 | 34") {
		t.Errorf("the model got %s", sent)
	}
	// A finding on a label does not check the drawing.
	if gaps := r.Gaps(); len(r.Findings) != 1 || gaps[0].Excerpt() != "(a figure) Door 1 opens 30 in clear." {
		t.Errorf("%d findings, and not checked: %+v", len(r.Findings), gaps)
	}
}

func TestIncompleteCodeWithNamedSections(t *testing.T) {
	f := open(t, t.TempDir())
	_, err := f.Library().Add(t.Context(), "k", codes.Document{Gaps: []string{"page 9 has no text layer"}, Provisions: []codes.Provision{
		{Number: "Appendix A, Key terms", Text: "A ramp has a landing."},
		{Number: "2C10", Heading: "Doors", Text: "A door has a handle."},
	}})
	check(t, err)
	finding := input{"report_quote": "There is a ramp.", "verdict": "information_missing", "explanation": "It is not said.", "action": "Say."}
	model := tenontest.NewServer(t, tenontest.Reply(
		lookup("7.7"), tenontest.Call(review.SearchTool, input{"query": "zebra"}), lookup("key terms"), lookup("2C10"),
		record(finding.with(input{"section": "Appendix A: Key Terms", "section_quote": "has a landing"})),
		record(finding.with(input{"section": "paragraph 2C10 Doors", "section_quote": "has a handle"})),
	), tenontest.Say("Done."))
	r := f.run(f.create(review.Request{Name: "a.md", Data: []byte("There is a ramp."), Codes: []string{"k"}}), model)
	if len(r.Findings) != 2 || r.Findings[0].Citation.Ref().Cited() != "Appendix A, Key terms" {
		t.Errorf("steps: %+v", r.Steps)
	}
	// In the instructions, and after the lookup and the search that found nothing.
	if n := strings.Count(string(model.Requests()[1].Body), "incomplete: page 9 has no text layer"); n != 3 {
		t.Errorf("the model was told of the gap %d times", n)
	}
	if cautions := strings.Join(r.Cautions(), " "); !strings.Contains(cautions, "Code k is incomplete: page 9") {
		t.Errorf("cautions: %s", cautions)
	}
}

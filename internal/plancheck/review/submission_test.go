package review_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/store/sqlite"
	"github.com/tenon/tenon/tenontest"
)

// clinic has passages 1 to 3 in its first file, and 4 to 7 in its second.
var clinic = review.Request{Codes: []string{"town"}, Files: []review.File{
	{Name: "narrative.md", Data: []byte("# Narrative\n\nThe building is a new dental clinic.\n\nDoor D1 is 36 in wide.\n")},
	{Name: "schedule.md", Data: []byte("# Doors\n\n| Door | Width |\n|---|---|\n| D1 | 30 in |\n| D2 | 34 in |\n")},
}}

var narrowD1 = doorRule.with(input{"passage": 6, "column": "Width"})

func TestSeveralFilesAreOneReview(t *testing.T) {
	f := openTown(t)
	id := f.create(clinic)
	model := script{"part 1": replies(lookup("1.1"), record(narrowD1.with(input{"also": []input{{"quote": "new dental clinic"}}})))}.serve(t)
	r := open(t, f.dir).run(id, model) // from the stored text
	wantFindings(t, r, 1)
	if r.Report != "narrative.md and 1 more" || !slices.Equal(r.Files, []string{"narrative.md", "schedule.md"}) {
		t.Errorf("the review is of %q, with the files %q", r.Report, r.Files)
	}
	if got := placesOf(r.Findings[0]); got != "schedule.md, line 5; narrative.md, line 3" {
		t.Errorf("places: %s", got)
	}
	for _, e := range r.Findings[0].Places() {
		if r.Document.Text[e.Start:e.End] != e.Quote || !strings.HasPrefix(e.Place, e.File+", ") {
			t.Errorf("evidence: %+v", e)
		}
	}
	if u := r.Unchecked; len(u) != 2 || u[0].Place != "narrative.md, line 5" || u[1].Text != "D2 | 34 in" {
		t.Errorf("not checked: %+v", u)
	}
	wantText(t, systemOf(model.Requests()[0]), "=== File \"narrative.md\"\n[1] # Narrative", "=== File \"schedule.md\"\n[4] # Doors")
}

func TestEachFileHasItsOwnDecimalMark(t *testing.T) {
	req := review.Request{Codes: []string{"town"}, Files: []review.File{
		{Name: "en.md", Data: []byte("The front door and the frame are oak, for the look. The door is 1,200 mm wide.")},
		{Name: "fr.md", Data: []byte("Le hall est vaste et les murs sont blancs. La porte mesure 0,700 m.")},
	}}
	r := openTown(t).play(req, lookup("1.1"),
		record(doorRule.with(input{"report_quote": "The door is 1,200 mm wide", "provided": "1,200 mm", "limit": "815 mm", "verdict": "complies"})),
		record(doorRule.with(input{"report_quote": "La porte mesure 0,700 m", "provided": "0,700 m", "limit": "815 mm"})))
	wantFindings(t, r, 2)
	wantText(t, r.Findings[1].Comparison.Account, "700 mm < 815 mm")
}

func TestBadSubmissionLeavesNothing(t *testing.T) {
	f, good := openTown(t), clinic.Files[0]
	var many []review.File
	for i := range review.MaxFiles + 1 {
		many = append(many, review.File{Name: fmt.Sprint(i, ".md"), Data: good.Data})
	}
	for _, test := range []struct {
		req  review.Request
		want error
		text string
	}{
		{review.Request{Files: []review.File{good, good}}, review.ErrRequest, "two files are named narrative.md"},
		{review.Request{Files: []review.File{good, {Name: "blank.md"}}}, report.ErrEmpty, "blank.md"},
		{review.Request{Files: many}, report.ErrTooLarge, "at most 50 files"},
		{review.Request{Files: clinic.Files, Passes: []review.Pass{review.Checks, "spelling"}}, review.ErrRequest, "no pass"},
		{review.Request{Files: clinic.Files, Passes: []review.Pass{review.Facts}}, review.ErrRequest, "must include checks"},
		{review.Request{Files: clinic.Files, Facts: []review.Fact{{Name: "use", Value: " "}}}, review.ErrRequest, "a name and a value"},
		{review.Request{Files: clinic.Files, Facts: []review.Fact{{Name: "use", Value: "a"}, {Name: "Use", Value: "b"}}}, review.ErrRequest, "twice"},
	} {
		if _, err := f.Create(t.Context(), test.req); !errors.Is(err, test.want) || !strings.Contains(err.Error(), test.text) {
			t.Errorf("got %v, want %q", err, test.text)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(f.dir, "reviews", "*")); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func TestEveryConversationSharesOneCachedPrefix(t *testing.T) {
	f, model := open(t, t.TempDir()), script{}.serve(t)
	r := f.run(f.createAsIs(review.Request{Name: "doors.md", Data: reviewtest.Schedule(20), PartBytes: 8_000}), model)
	requests := model.Requests()
	if r.PartsTotal != 3 || len(requests) != 6 {
		t.Fatalf("%d requests for %d parts", len(requests), r.PartsTotal)
	}
	prefix := func(r *tenontest.Request) string {
		return gjson.GetBytes(r.Body, "tools").Raw + gjson.GetBytes(r.Body, "system").Raw
	}
	wantText(t, prefix(requests[0]), "Door 1 opens", "Door 20 opens", "404.2.3", "cache_control")
	for _, req := range requests {
		if prefix(req) != prefix(requests[0]) || strings.Contains(promptOf(req), "opens") {
			t.Errorf("%s has its own prefix, or repeats the report: %.200q", taskOf(req), promptOf(req))
		}
	}
	// The test server simulates the cache. Only the first request should write the report to it.
	if u := r.Usage; u.CacheReadTokens < 4*u.CacheWriteTokens {
		t.Errorf("usage: %+v", u)
	}
}

func TestReportTooLongToGiveWhole(t *testing.T) {
	f := open(t, t.TempDir())
	id := f.create(review.Request{Name: "doors.md", Data: reviewtest.Schedule(40), PartBytes: 8_000, WholeBytes: 10_000})
	model := script{"part 1": {tenontest.Reply(
		tenontest.Call(review.FindTool, input{"query": "door 39"}),
		tenontest.Call(review.FindTool, input{"query": "zebra"}),
		tenontest.Call(review.ReadTool, input{"from": 115, "to": 116}),
		tenontest.Call(review.ReadTool, input{"from": 1}),
		tenontest.Call(review.ReadTool, input{"from": 121}),
	)}}.serve(t)
	f.run(id, model)
	req := lastRequest(t, model, "part 1")
	wantText(t, systemOf(req), "[115] # Room 39")
	wantText(t, promptOf(req), "[2] Door 1 opens")
	if strings.Contains(systemOf(req), "Door 1 opens") || strings.Contains(promptOf(req), "Door 39 opens") {
		t.Error("the model was given more than its part and the headings")
	}
	got := req.Results()
	wantText(t, got[0].Text, "passages:\n[116] Door 39 opens 30 in clear.")
	wantText(t, got[1].Text, "No passage")
	wantText(t, got[2].Text, "Passages 115 to 116 of 120:\n[115] # Room 39\n[116] Door 39 opens 30 in clear.\n")
	if n := len(got[3].Text); n < 20_000 || n > 25_000 {
		t.Errorf("one call read %d bytes", n)
	}
	wantText(t, got[4].Text, "passages 1 to 120")
}

func TestSmallModelGetsOnePartAtATime(t *testing.T) {
	f, model := open(t, t.TempDir()), tenontest.NewServer(t, doors)
	model.AllowModels("local")
	r := f.run(f.createAsIs(review.Request{Name: "doors.md", Data: reviewtest.Schedule(3), Model: "local", PartBytes: 2_000}), model)
	wantDoors(t, r, 3)
	var tasks []string
	for _, req := range model.Requests() {
		tasks = append(tasks, taskOf(req))
	}
	tools := gjson.GetBytes(model.Requests()[0].Body, "tools.#").Int()
	if !slices.Equal(slices.Compact(tasks), []string{"part 1", "part 2", "part 3"}) || tools != 4 {
		t.Errorf("with %d tools, the model was asked for %q", tools, tasks)
	}
}

func TestDeleteRemovesEveryConversation(t *testing.T) {
	f := openTown(t)
	deleted, kept := f.createAsIs(clinic), f.createAsIs(clinic)
	f.run(deleted, script{}.serve(t))
	f.run(kept, script{}.serve(t))
	check(t, f.Delete(t.Context(), deleted))

	journal, err := sqlite.Open(t.Context(), filepath.Join(f.dir, "journal.db"))
	check(t, err)
	defer journal.Close()
	page, err := journal.List(t.Context(), nil)
	check(t, err)
	var left []string
	for _, conv := range page.Conversations {
		left = append(left, strings.TrimPrefix(conv.ID, kept))
	}
	if slices.Sort(left); !slices.Equal(left, []string{"/1", "/conflicts", "/facts", "/omissions"}) {
		t.Errorf("conversations left: %q", left)
	}
	if files, _ := filepath.Glob(filepath.Join(f.dir, "reviews", deleted+"*")); len(files) > 0 {
		t.Errorf("files left: %q", files)
	}
}

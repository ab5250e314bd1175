package review_test

import (
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

func fact(name, value, quote string) tenontest.Block {
	return tenontest.Call(review.FactTool, input{"name": name, "value": value, "quote": quote})
}

var noToilet = input{
	"kind": "omission", "section": "1.3", "section_quote": "shall have an accessible toilet room",
	"verdict": "information_missing", "explanation": "No toilet room is described.", "action": "Show one.",
}

var twoWidths = input{
	"kind": "conflict", "report_quote": "Door D1 is 36 in wide", "also": []input{{"passage": 6}},
	"verdict": "information_missing", "explanation": "D1 is both 36 in and 30 in.", "action": "Say which.",
}

func TestEachPassIsToldWhatCameBefore(t *testing.T) {
	f := openTown(t)
	model := script{
		"facts":     replies(fact("use", "office", "an office"), fact("use", "shop", "The building"), fact("Use", "dental clinic", "new dental clinic")),
		"part 1":    replies(lookup("1.1"), record(narrowD1)),
		"omissions": replies(lookup("1.3"), record(noToilet)),
		"conflicts": replies(record(twoWidths)),
	}.serve(t)
	req := clinic
	req.Limits.Parallel = 1
	r := f.run(f.createAsIs(req), model)
	wantFindings(t, r, 3)
	wantRefused(t, r.Steps[0], "quote must be copied")
	if len(r.Facts) != 1 || r.Facts[0].Value != "dental clinic" || r.Facts[0].Evidence.Place != "narrative.md, line 3" {
		t.Errorf("facts: %+v", r.Facts)
	}
	wantText(t, promptOf(lastRequest(t, model, "part 1")), "dental clinic (passage 2)")
	for _, pass := range []string{"omissions", "conflicts"} {
		wantText(t, promptOf(lastRequest(t, model, pass)), "dental clinic (passage 2)", "1. does_not_comply, section 1.1, passage 6")
	}
	if r.Status != review.Complete || r.PassesDone != 3 || len(r.Cautions()) > 0 {
		t.Errorf("%s with %d passes done: %q", r.Status, r.PassesDone, r.Cautions())
	}

	if o := r.Findings[1]; o.Kind != review.Omission || o.Part != 0 || len(o.Places()) != 0 || o.Citation.Number != "1.3" {
		t.Errorf("the omission: %+v", o)
	}
	if c := r.Findings[2]; c.Kind != review.Conflict || len(c.Citations()) != 0 || placesOf(c) != "narrative.md, line 5; schedule.md, line 5" {
		t.Errorf("the conflict: %+v", c)
	}
}

func TestReviewerCorrectsAFact(t *testing.T) {
	f := openTown(t)
	facts := script{"facts": replies(fact("use", "clinic", "dental clinic"), fact("work", "new", "a new"))}
	first := f.run(f.createAsIs(clinic), facts.serve(t))

	req, err := open(t, f.dir).Request(first.ID)
	check(t, err)
	if req.Reuse = true; f.createAsIs(req) != first.ID {
		t.Error("the request that was returned is not the review's own")
	}
	req.Facts = []review.Fact{{Name: "USE", Value: " office\n"}}
	model := facts.serve(t)
	r := f.run(f.createAsIs(req), model)
	if r.ID == first.ID || len(r.Facts) != 2 || r.Facts[0] != (review.Fact{Name: "USE", Value: "office"}) || r.Facts[1].Value != "new" {
		t.Errorf("facts: %+v", r.Facts)
	}
	prompt := promptOf(lastRequest(t, model, "part 1"))
	if wantText(t, prompt, "USE: office (from the reviewer)", "work: new"); strings.Contains(prompt, "clinic") {
		t.Errorf("the checks were told: %s", prompt)
	}
	if again, _ := f.Request(r.ID); len(again.Facts) != 1 || f.load(first.ID).Facts[0].Value != "clinic" {
		t.Errorf("the new review has the given facts %+v, and the old one %+v", again.Facts, f.load(first.ID).Facts)
	}
}

func TestOnlyChosenPassesRun(t *testing.T) {
	f, req, model := openTown(t), clinic, script{}.serve(t)
	req.Passes = []review.Pass{review.Conflicts, review.Checks}
	r := f.run(f.create(req), model)
	if asked := model.Requests(); r.Status != review.Complete || len(asked) != 2 || taskOf(asked[1]) != "conflicts" {
		t.Errorf("%s after %d requests", r.Status, len(asked))
	}
}

func TestUnfinishedPassIsNotComplete(t *testing.T) {
	f := openTown(t)
	for _, pass := range []string{"facts", "omissions", "conflicts"} {
		id := f.createAsIs(clinic)
		r := f.run(id, script{pass: {tenontest.Say("No.").Stop("refusal")}}.serve(t))
		if r.Status != review.Incomplete || len(r.Cautions()) != 1 || !strings.HasPrefix(r.Cautions()[0], "The "+pass+" pass is not finished: the model declined") {
			t.Errorf("%s: %s, %q", pass, r.Status, r.Cautions())
		}
		model := script{}.serve(t)
		if r = f.run(id, model); r.Status != review.Complete || len(model.Requests()) != 1 {
			t.Errorf("%s: %s after %d more requests", pass, r.Status, len(model.Requests()))
		}
	}
}

func TestOmissionMayQuoteWhatMakesItApply(t *testing.T) {
	r := openTown(t).play(clinic, lookup("1.3"), record(noToilet.with(input{"also": []input{{"quote": "dental clinic"}}})))
	if wantFindings(t, r, 1); r.Findings[0].Evidence.Quote != "dental clinic" || len(r.Findings[0].Also) != 0 {
		t.Errorf("finding: %+v", r.Findings[0])
	}
}

func TestConflictIsNoRepeatOfAFailure(t *testing.T) {
	conflict := narrowD1.with(input{"kind": "conflict", "also": []input{{"quote": "Door D1 is 36 in wide"}}})
	r := openTown(t).play(clinic, lookup("1.1"), record(narrowD1), record(conflict))
	if wantFindings(t, r, 2); r.Findings[1].Comparison.Passes || len(r.Findings[1].Places()) != 2 {
		t.Errorf("finding: %+v", r.Findings[1])
	}
}

func TestContentsOfACode(t *testing.T) {
	f := openTown(t)
	contents := func(in input) tenontest.Block { return tenontest.Call(review.ContentsTool, in) }
	model := script{"part 1": {tenontest.Reply(
		contents(input{"code": "town"}), contents(input{"code": "digest", "under": "§ 405"}), contents(input{}), contents(input{"code": "town", "under": "9"}),
	)}}.serve(t)
	req := clinic
	req.Codes = []string{"town", "digest"}
	f.run(f.create(req), model)
	last := lastRequest(t, model, "part 1")
	wantText(t, systemOf(last), "Contents of town:\n1 Building\n 1.1 Doors\n", "Contents of digest:")
	got := last.Results()
	wantText(t, got[0].Text, "1 Building\n 1.1 Doors\n", " 1.8 Corridors\n")
	if wantText(t, got[1].Text, "405.6"); strings.Contains(got[1].Text, "404") {
		t.Errorf("under 405: %s", got[1].Text)
	}
	wantText(t, got[2].Text, "set code")
	wantText(t, got[3].Text, "no entry")
}

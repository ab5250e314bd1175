package review_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

var entrance = review.Request{Name: "entrance.md", Data: []byte(`# Entrance

The “main” ramp rises 33 in.

The side ramp has a slope of 1:10.

The landing is 4 ft long. The rear ramp rises more than 30 in.
`)}

var rise = input{
	"report_quote": `the "main" ramp rises 33 in`, "section": "405.6", "section_quote": "may rise AT MOST 30 inches (760 mm)",
	"provided": "33 in", "relation": "at_most", "limit": "30 inches",
	"verdict": "does_not_comply", "explanation": "Too high.", "action": "Add a landing.",
}

var noFigures = input{"provided": nil, "relation": nil, "limit": nil}

func TestFindingShowsTheSourcesOwnWords(t *testing.T) {
	r := open(t, t.TempDir()).play(entrance, lookup("§ 405.6"), record(rise))
	if len(r.Findings) != 1 {
		t.Fatalf("steps: %+v", r.Steps)
	}
	f := r.Findings[0]
	if e := f.Evidence; e.Quote != "The “main” ramp rises 33 in" || r.Document.Text[e.Start:e.End] != e.Quote || !e.Verified || e.Place != "line 3" {
		t.Errorf("evidence: %+v", e)
	}
	if c := f.Citation; c.Quote != "may rise at most 30 inches (760 mm)" || c.Number != "405.6" || c.Edition != "2010" {
		t.Errorf("citation: %+v", c)
	}
	if f.Number != 1 || f.Comparison.Passes || !slices.Equal(f.Notices(), []string{codes.SummaryNotice}) {
		t.Errorf("finding: %+v with notices %q", f, f.Notices())
	}
	if gaps := r.Gaps(); len(r.Unchecked) != 2 || len(gaps) != 1 || gaps[0].Place != "line 5 to line 7" {
		t.Errorf("not checked: %+v", gaps)
	}
}

func TestChecks(t *testing.T) {
	if testing.Short() {
		t.Skip("runs a review for each case")
	}
	slope := rise.with(input{
		"report_quote": "a slope of 1:10", "section": "405.2", "section_quote": "may be at most 1:12", "provided": "1:10", "limit": "1:12",
	})
	excused := slope.with(input{"section_quote": "a ramp may be as steep as 1:10", "limit": "1:10", "verdict": "complies"})
	landing := rise.with(input{
		"report_quote": "The landing is 4 ft long", "section": "405.7.3", "section_quote": "at least 60 inches (1525 mm) long",
		"provided": "4 ft", "relation": "at_least", "limit": "60 inches",
	})
	wrong := rise.with(input{"verdict": "complies"})
	f := open(t, t.TempDir())
	for _, test := range []struct {
		name    string
		calls   []input
		refusal string // of the last call
	}{
		{"not looked up", []input{rise.with(input{"section": "405.5"})}, "has not been looked up"},
		{"cited as people write it", []input{rise.with(input{"section": "Section 405.6."})}, ""},
		{"not in the report", []input{rise.with(input{"report_quote": "ramp rises 38 in"})}, "report_quote must be copied"},
		{"not in the section", []input{rise.with(input{"section_quote": "at most 36 inches"})}, "section_quote must be copied"},
		{"in another section", []input{rise.with(input{"section": "405.2"})}, "section_quote must be copied"},
		{"blank quotation", []input{rise.with(input{"section_quote": " "})}, "section_quote is empty"},
		{"value not quoted", []input{rise.with(input{"provided": "34 in"})}, "provided must be a figure in report_quote"},
		{"value worked out", []input{rise.with(input{"provided": "1:10"})}, "give no figures"},
		{"limit not quoted", []input{rise.with(input{"limit": "31 inches"})}, "limit must be a figure in section_quote"},
		{"half a comparison", []input{rise.with(input{"relation": nil})}, "needs all of"},
		{"passes a failure", []input{wrong}, "Change the verdict to does_not_comply"},
		{"fails a pass", []input{excused.with(input{"verdict": "does_not_comply"})}, "Change the verdict to complies"},
		{"corrected", []input{wrong, rise}, ""},
		{"figures dropped", []input{wrong, wrong.with(noFigures)}, "leaving the figures out"},
		{"maximum turned round", []input{wrong.with(input{"relation": "at_least"})}, "relation must be at_most"},
		{"minimum turned round", []input{landing.with(input{"relation": "at_most", "verdict": "complies"})}, "relation must be at_least"},
		{"a bound", []input{wrong.with(input{"report_quote": "30 in", "provided": "30 in"})}, "x > 30 in, so the value is not at most"},
		{"mixed units", []input{landing}, ""},
		{"no action", []input{rise.with(input{"action": nil})}, "action is missing"},
		{"repeated", []input{rise, rise}, "already recorded, as finding 1"},
		{"exception not weighed", []input{slope}, "has an exception"},
		{"exception weighed", []input{slope.with(input{"exception": "The site is new."})}, ""},
		{"exception not shown", []input{excused}, "section_quote is an exception"},
		{"exception shown", []input{excused.with(input{"exception": "The site is old, and the rise 5 in."})}, ""},
		{"exception in doubt", []input{slope.with(input{"verdict": "information_missing"})}, ""},
	} {
		calls := []tenontest.Block{lookup("405.6"), lookup("405.2"), lookup("405.7.3")}
		for _, in := range test.calls {
			calls = append(calls, record(in))
		}
		r := f.play(entrance, calls...)
		if step := lastStep(r); step.Refused != (test.refusal != "") || !strings.Contains(step.Outcome, test.refusal) {
			t.Errorf("%s: got %+v, want the refusal %q", test.name, step, test.refusal)
		}
		// A refused finding may have been true, so the reviewer hears of it.
		abandoned, want := strings.Contains(strings.Join(r.Warnings, " "), "did not correct it"), test.refusal != "" && test.name != "repeated"
		if abandoned != want || (len(r.Findings) == 0) != want {
			t.Errorf("%s: %d findings and the warnings %q", test.name, len(r.Findings), r.Warnings)
		}
	}
}

func TestJudgementIsLabelled(t *testing.T) {
	r := open(t, t.TempDir()).play(entrance, lookup("405.6"), record(rise.with(noFigures)))
	if !slices.Contains(r.Findings[0].Notices(), review.JudgementNotice) {
		t.Errorf("notices: %q", r.Findings[0].Notices())
	}
}

func TestUnitsInASecondRowAndALimitThatIsAddedTo(t *testing.T) {
	f := open(t, t.TempDir())
	f.addCode("town", codes.Provision{Number: "7", Text: "| Side | Depth |\n| | Minimum (mm) |\n| Push | 1000 |\nThe sill is 900 mm deep; add 150 mm for a closer."})
	req := review.Request{Name: "a.md", Codes: []string{"town"}, Data: []byte("| Door | Depth |\n|-|-|\n| | cm |\n| D1 | 110 |\n| D2 | 95 |\n")}
	depth := rise.with(input{"report_quote": "D2 | 95", "section": "7", "section_quote": "Push | 1000", "provided": "95 cm", "relation": "at_least", "limit": "1000 mm"})
	closer := depth.with(input{"section_quote": "900 mm deep", "limit": "900 mm"})
	r := f.play(req, lookup("7"), record(depth), record(closer), record(closer.with(noFigures)))
	if len(r.Findings) != 2 || !strings.Contains(r.Steps[2].Outcome, "give an expression") {
		t.Errorf("steps: %+v", r.Steps)
	}
}

func TestSeveralCodes(t *testing.T) {
	f := open(t, t.TempDir())
	f.addCode("town", codes.Provision{
		Number: "405.6", Heading: "Rise", Text: "A ramp shall rise 36 inches maximum.",
		Advisories: []codes.Advisory{{Text: "Users prefer a rise of 24 inches."}},
	})
	req := entrance
	req.Codes = []string{"town", codes.Digest}
	local := rise.with(input{"code": "town", "section_quote": "rise 36 inches maximum", "limit": "36 inches", "verdict": "complies"})
	r := f.play(req,
		tenontest.Call(review.SearchTool, input{"query": "ramp rise"}),
		lookup("405.6"),
		tenontest.Call(review.LookupTool, input{"section": "405.6", "code": "town"}),
		tenontest.Call(review.LookupTool, input{"section": "405.6", "code": codes.Digest}),
		record(rise.with(input{"section_quote": "rise"})),
		record(local.with(input{"section_quote": "a rise of 24 inches", "limit": "24 inches"})),
		record(local),
		record(rise), // only one code has its quotation
	)
	var refusals []string
	for _, step := range r.Steps {
		if step.Refused {
			refusals = append(refusals, step.Outcome)
		}
	}
	if len(refusals) != 3 || !strings.Contains(refusals[0], "set code") || !strings.Contains(refusals[1], "set code") || !strings.Contains(refusals[2], "advisory") {
		t.Errorf("refusals: %q", refusals)
	}

	f.addCode("town", codes.Provision{Number: "405.6", Text: "Repealed."})
	found := f.load(r.ID).Findings
	if len(found) != 2 || found[0].Citation.Text != "A ramp shall rise 36 inches maximum." || found[1].Citation.Code != codes.Digest {
		t.Errorf("after the code was replaced: %+v", found)
	}
}

func TestScannedPage(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a PDF")
	}
	f := open(t, t.TempDir())
	id := f.create(review.Request{Name: "scan.pdf", Data: pdftest.File(
		pdftest.Page{Content: pdftest.Text(72, 100, 11, "The landing is 4 ft long and the ramp is drawn on the next sheet.")},
		pdftest.Page{Content: pdftest.Picture},
	)})
	model := tenontest.NewServer(t,
		tenontest.Reply(lookup("405.6"), record(rise), record(rise.with(input{"passage": 1})), record(rise.with(input{"passage": 2}))),
		tenontest.Say("Done."))
	r := f.run(id, model)
	if n := bytes.Count(model.Requests()[0].Body, []byte(`"type":"image"`)); n != 1 {
		t.Errorf("the model got %d images", n)
	}
	if len(r.Findings) != 1 || !strings.Contains(r.Steps[1].Outcome, "set passage") {
		t.Fatalf("steps: %+v", r.Steps)
	}
	if got := r.Findings[0]; got.Evidence.Verified || got.Evidence.Page != 2 || !slices.Contains(got.Notices(), review.UnverifiedNotice) {
		t.Errorf("evidence %+v with notices %q", got.Evidence, got.Notices())
	}
}

func TestDocumentWarningsReachTheReviewer(t *testing.T) {
	f := open(t, t.TempDir())
	r := f.load(f.create(review.Request{Name: "a.md", Data: []byte("See the plan.\n\n![plan](plan.png)\n")}))
	if len(r.Document.Warnings) == 0 || !slices.Contains(r.Cautions(), r.Document.Warnings[0]) {
		t.Errorf("cautions %q lack the warnings %q", r.Cautions(), r.Document.Warnings)
	}
}

// With small parts, the fixed part of a request must leave room for a report in 8,192 tokens.
func TestPromptIsSmall(t *testing.T) {
	f, model := open(t, t.TempDir()), tenontest.NewServer(t, doors)
	req := entrance
	req.PartBytes = 4_000
	f.run(f.createAsIs(req), model)
	size := len(model.Requests()[0].Body) - len(entrance.Data)
	if t.Log(size, "bytes"); size > 4_700 {
		t.Errorf("the first request has %d bytes besides the report", size)
	}
}

func TestAFindingCoversOnlyItsOwnSentence(t *testing.T) {
	req := review.Request{Name: "a.md", Data: []byte("The door is 30 in. The main ramp rises 33 in. No handrails are provided.\nIts slope is 1:8.\n")}
	r := open(t, t.TempDir()).play(req, lookup("405.6"), record(rise.with(input{"report_quote": "rises 33 in"})))
	if u := r.Unchecked; len(u) != 3 || u[0].Text != "The door is 30 in." || u[1].Text != "No handrails are provided." || r.Document.Text[u[2].Start:u[2].End] != "Its slope is 1:8." || len(r.Gaps()) != 1 {
		t.Errorf("not checked: %+v", u)
	}
}

func TestAFigureInAHeadingIsNotChecked(t *testing.T) {
	f := open(t, t.TempDir())
	r := f.load(f.create(review.Request{Name: "a.md", Data: []byte("# 2 Doors\n\n## Clear width: 30 in\n\n| Ramp | slope 1:8 |\n| Stair | oak |\n")}))
	if len(r.Unchecked) != 3 || r.Unchecked[0].Text != "Clear width: 30 in" {
		t.Errorf("not checked: %+v", r.Unchecked)
	}
}

func TestASentenceInAHeadingIsNotChecked(t *testing.T) {
	f := open(t, t.TempDir())
	r := f.load(f.create(review.Request{Name: "a.md", Data: []byte("# 3. Stairs.\n\n## No handrails are provided.\n")}))
	if len(r.Unchecked) != 1 || r.Unchecked[0].Text != "No handrails are provided." {
		t.Errorf("not checked: %+v", r.Unchecked)
	}
}

func TestASentenceMayStartWithAnything(t *testing.T) {
	f := open(t, t.TempDir())
	for _, next := range []string{"2 stairs have no handrails.", "(No handrails are provided.)", `"No handrails."`, "« Aucune main courante. »"} {
		req := review.Request{Name: "a.md", Data: []byte("Ramp No. 2 rises 33 in overall. " + next)}
		r := f.play(req, lookup("405.6"), record(rise.with(input{"report_quote": "rises 33 in"})))
		if len(r.Unchecked) != 1 || r.Unchecked[0].Text != next {
			t.Errorf("not checked: %+v, want %q", r.Unchecked, next)
		}
	}
}

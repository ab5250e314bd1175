package review_test

import (
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

var annex = review.Request{Name: "annex.md", Codes: []string{"town"}, Data: []byte(`Door A is 760 mm wide.

Door B is 32 in wide, and door C is 30 in wide.

The rail is 40 in high.
`)}

var doorC = input{
	"report_quote": "door C is 30 in wide", "section": "1.1", "section_quote": "32 inches (815 mm) minimum",
	"provided": "30 in", "relation": "at_least", "limit": "32 inches",
	"verdict": "does_not_comply", "explanation": "Too narrow.", "action": "Widen it.",
}

var doorB = doorC.with(input{"report_quote": "Door B is 32 in wide", "provided": "32 in", "verdict": "complies"})

func playAnnex(t *testing.T) func(...input) *review.Review {
	f := open(t, t.TempDir())
	f.addCode("town",
		codes.Provision{Number: "1", Heading: "Routes", Text: "Routes shall be kept clear."},
		codes.Provision{Depth: 1, Number: "1.1", Text: "Doors shall have a width of 32 inches (815 mm) minimum."},
		codes.Provision{Depth: 1, Number: "1.2", Text: "Rails shall be 34 inches (865 mm) minimum and 38 inches (965 mm) maximum high."})
	return func(findings ...input) *review.Review {
		calls := []tenontest.Block{lookup("1.1"), lookup("1.2")}
		for _, in := range findings {
			calls = append(calls, record(in))
		}
		return f.play(annex, calls...)
	}
}

func TestAWrongVerdictCannotBeQuotedIntoShape(t *testing.T) {
	play, passed := playAnnex(t), doorC.with(input{"verdict": "complies"})
	for refusal, findings := range map[string][]input{
		"cuts short": {passed.with(input{
			"report_quote": "Door A is 760", "provided": "760", "section_quote": "a width of 32", "limit": "32",
		})},
		"at least 32 inches, which comes out otherwise (32 in = 32": {doorB.with(input{"limit": "815 mm", "verdict": "does_not_comply"})},
		"at least 32 inches, which comes out otherwise (30 in < 32": {passed.with(input{"section_quote": "a width of 32 inches", "relation": "at_most"})},
		"relation must be at_least":                                 {doorB.with(input{"relation": "more_than", "verdict": "does_not_comply"})},
		"between 34 inches and 38 inches": {passed.with(input{
			"report_quote": "rail is 40 in", "provided": "40 in", "section": "1.2", "section_quote": "34 inches (865 mm) minimum", "limit": "34 inches",
		})},
		"leaving the figures out": {passed, passed.with(noFigures).with(input{"report_quote": "C is 30 in", "section_quote": "32 inches"})},
	} {
		if r := play(findings...); len(r.Findings) != 0 || !strings.Contains(lastStep(r).Outcome, refusal) {
			t.Errorf("got %+v, want the refusal %q", lastStep(r), refusal)
		}
	}
}

func TestOnlyACorrectionClearsARefusal(t *testing.T) {
	play, misquoted := playAnnex(t), doorC.with(input{"section_quote": "32 inches wide"})
	doorA := doorC.with(input{"report_quote": "Door A is 760 mm", "provided": "760 mm"})
	reworded := doorC.with(input{"report_quote": "door C is only 30 in wide"})
	const sentence = "Door B is 32 in wide, and door C is 30 in wide"
	whole := doorC.with(input{"report_quote": sentence})
	route := doorB.with(noFigures).with(input{"section": "1.2", "section_quote": "Routes shall be kept clear"})
	for _, test := range []struct {
		name        string
		findings    []input
		uncorrected int
	}{
		{"another door in the sentence", []input{misquoted, doorB}, 1},
		{"another door elsewhere", []input{doorA.with(input{"report_quote": "Door A is 760 mm clear"}), doorB}, 1},
		{"two refusals", []input{misquoted, doorA.with(input{"action": nil}), doorB}, 2},
		{"another subject in the paragraph", []input{reworded, route}, 1},
		{"another door in the paragraph", []input{reworded, doorB}, 1},
		{"another door, with no figures", []input{reworded, doorB.with(noFigures)}, 1},
		{"another subject in the same words", []input{misquoted, route.with(input{"report_quote": sentence})}, 1},
		{"another door in the same words", []input{misquoted.with(input{"report_quote": sentence}), doorB.with(input{"report_quote": sentence})}, 1},
		{"a quotation from nowhere", []input{doorC.with(input{"report_quote": "Gate Z: 20 in", "provided": "20 in"}), doorB}, 1},
		{"an input that lacks its section", []input{doorC.with(input{"section": nil}), doorB}, 1},
		{"a pass on the other figure", []input{whole.with(input{"verdict": "complies"}), doorB.with(input{"report_quote": sentence})}, 1},
		{"a pass on the other clause", []input{whole.with(input{"action": nil}), doorB.with(noFigures)}, 1},
		{"a pass in like words", []input{doorC.with(noFigures).with(input{"report_quote": "Door B is not 32 in wide"}), doorB.with(noFigures)}, 1},
		{"a failure under another section", []input{misquoted.with(noFigures), route.with(input{"report_quote": sentence, "verdict": "does_not_comply"})}, 1},
		{"unit respelled", []input{doorC.with(input{"report_quote": "Door C has a width of 30 inches", "provided": `30"`}), doorC}, 0},
		{"failure withdrawn", []input{doorB.with(input{"verdict": "does_not_comply"}), doorB}, 0},
		{"section supplied", []input{doorC.with(input{"section": nil}), doorC}, 0},
		{"unit supplied", []input{doorC.with(input{"provided": "30", "action": nil}), doorC}, 0},
		{"verdict corrected", []input{doorC.with(input{"verdict": "complies"}), doorC}, 0},
		{"figure corrected", []input{doorC.with(input{"report_quote": sentence, "provided": "32 in"}), doorC}, 0},
		{"section changed", []input{doorC.with(noFigures).with(input{"section": "9.9"}), doorC.with(noFigures)}, 0},
		{"rewording undone", []input{reworded, doorB, doorC}, 0},
		{"section requoted", []input{misquoted, doorB, doorC}, 0},
		{"report requoted", []input{doorA.with(input{"report_quote": "Door A is 750 mm", "provided": "750 mm"}), doorA}, 0},
	} {
		if r := play(test.findings...); r.Uncorrected != test.uncorrected || len(r.Warnings) != test.uncorrected {
			t.Errorf("%s: %d uncorrected, with the warnings %q", test.name, r.Uncorrected, r.Warnings)
		}
	}
}

func TestAParentsWordsAreCreditedToIt(t *testing.T) {
	r := playAnnex(t)(doorC.with(noFigures).with(input{"section_quote": "Routes shall be kept clear"}), doorB)
	for i, want := range []bool{true, false} {
		if notices := strings.Join(r.Findings[i].Notices(), " "); strings.Contains(notices, "is from 1 Routes") != want {
			t.Errorf("finding %d has the notices %q", i+1, notices)
		}
	}
}

package review_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

// calcs has passages 1 to 8, on every other line.
var calcs = reviewOf(`The ramp rises 18 in.

Its run is 200 in. Its landing is 60 in long.

The roof has a 5:12 pitch.

The rafter spans 15 ft and deflects 1.1 in.

The lot has 7 accessible spaces, with 1 van space.

The beam carries w = 400 plf over L = 16 ft.

For the beam, E = 1,600,000 psi and I = 415 in^4.

The door is under 32 in wide. The gate is 30 in wide, and we take the minimum to be 28 in.
`)

func operand(name, value string, passage int) input {
	return input{"name": name, "value": value, "passage": passage}
}

var ramp = doorRule.with(input{
	"section": "1.2", "section_quote": "not steeper than 1:12", "provided": "rise / run", "relation": "at_most", "limit": "1:12",
	"operands": []input{operand("rise", "18 in", 1), operand("run", "200 in", 2)}, "explanation": "The ramp is too steep.",
})

func TestProgramCalculates(t *testing.T) {
	f := openTown(t)
	for _, test := range []struct {
		name    string
		in      input
		passes  bool
		working string
		places  string
	}{
		{"a rise over a run", ramp, false, "rise / run = 18 in / 200 in = 0.09", "line 1; line 3"},
		{"a pitch against an angle", doorRule.with(input{
			"report_quote": "a 5:12 pitch", "section": "1.4", "section_quote": "20 degrees minimum", "provided": "5:12", "limit": "20 degrees",
		}), true, "22.6", "line 5"},
		{"a span over 180", doorRule.with(input{
			"report_quote": "deflects 1.1 in", "section": "1.5", "section_quote": "its span divided by 180",
			"operands": []input{operand("span", "15 ft", 4), {"name": "n", "value": "180"}}, "provided": "1.1 in", "relation": "at_most", "limit": "span / n",
		}), false, "15 ft / 180", "line 7; line 7"},
		{"one in six, rounded up", doorRule.with(input{
			"report_quote": "7 accessible spaces, with 1 van space", "section": "1.7", "section_quote": "For every six accessible spaces",
			"operands": []input{{"name": "spaces", "value": "7"}}, "provided": "1", "limit": "ceil(spaces / 6)",
		}), false, "1 < 2", "line 9"},
		{"a beam's deflection", doorRule.with(input{
			"section": "1.6", "section_quote": "shall not exceed L/360", "provided": "5*w*L^4 / (384*E*I)", "relation": "at_most", "limit": "L/360",
			"operands": []input{operand("w", "400 plf", 6), operand("L", "16 ft", 6), operand("E", "1,600,000 psi", 7), operand("I", "415 in^4", 7)},
		}), false, "0.888", "line 11; line 13"},
	} {
		t.Run(test.name, func(t *testing.T) {
			right, wrong := "does_not_comply", "complies"
			if test.passes {
				right, wrong = wrong, right
			}
			r := f.play(calcs, lookup("1"), record(test.in.with(input{"verdict": wrong})), amend("R1", input{"verdict": right}))
			wantRefused(t, r.Steps[1], "the verdict")
			wantFindings(t, r, 1)
			got := r.Findings[0]
			wantText(t, strings.Join(got.Comparison.Working, "; ")+"; "+got.Comparison.Account, test.working)
			if got.Comparison.Passes != test.passes || placesOf(got) != test.places {
				t.Errorf("%+v at %s", got.Comparison, placesOf(got))
			}
			if slices.Contains(got.Notices(), review.FormulaNotice) != (test.in["operands"] != nil) {
				t.Errorf("notices: %q", got.Notices())
			}
		})
	}
}

func TestOperandsSayWhereTheyStand(t *testing.T) {
	req := calcs
	req.Facts = []review.Fact{{Name: "run as built", Value: "20 ft"}}
	r := openTown(t).play(req, lookup("1"), record(ramp.with(input{
		"operands": []input{operand("rise", "18 in", 1), {"name": "run", "value": "20 ft"}, {"name": "most", "value": "1:12", "section": "1.2"}},
		"limit":    "most", "verdict": "complies",
	})))
	wantFindings(t, r, 1)
	want := []review.Operand{
		{Name: "rise", Value: "18 in", Source: "line 1"}, {Name: "run", Value: "20 ft", Source: "the reviewer"}, {Name: "most", Value: "1:12", Source: "§ 1.2"},
	}
	if got := r.Findings[0].Comparison.Operands; !slices.Equal(got, want) {
		t.Errorf("operands: %+v", got)
	}
}

func TestOperandCoversOnlyItsOwnSentence(t *testing.T) {
	r := openTown(t).play(calcs, lookup("1"), record(ramp))
	if got := r.Unchecked[0].Text; got != "Its landing is 60 in long." {
		t.Errorf("the first sentence that is not checked is %q", got)
	}
}

func TestWhatTheProgramCannotProveIsLabelled(t *testing.T) {
	f := openTown(t)
	for notice, in := range map[string]input{
		"only that x < 32 in": {"operands": []input{operand("w", "32 in", 8)}, "provided": "w * 1"},
		"not from the code":   {"report_quote": "The gate is 30 in wide", "provided": "30 in", "operands": []input{operand("least", "28 in", 8)}, "limit": "least"},
	} {
		r := f.play(calcs, lookup("1"), record(doorRule.with(in).with(input{"verdict": "complies"})))
		wantFindings(t, r, 1)
		wantText(t, noticesOf(r.Findings[0]), notice)
	}
}

func TestCalculatorRecordsNothing(t *testing.T) {
	try := func(expression string) tenontest.Block {
		return tenontest.Call(review.CalculateTool, input{"expression": expression, "values": input{"w": "60 plf", "L": "12 ft"}})
	}
	r := openTown(t).play(calcs, try("w * L / 2"), try("w + L"), try("w * x"), try("9^9^9^9"))
	wantFindings(t, r, 0)
	wantText(t, r.Steps[0].Outcome, "60 plf", "360 lb")
	for _, step := range r.Steps[1:] {
		if !step.Refused {
			t.Errorf("%s came to %s", step.Subject, step.Outcome)
		}
	}
}

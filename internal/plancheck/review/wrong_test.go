package review_test

import (
	"maps"
	"reflect"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review"
)

// Each fault spoils a sound finding. It is tried as a new call, as the mending of a
// refused one, and as an amendment of the sound one.
func TestWrongFindingsAreRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow, and has no concurrency to check")
	}
	rise, run := operand("rise", "18 in", 1), operand("run", "200 in", 2)
	passed := func(in input) input { return in.with(input{"verdict": "complies"}) }
	gate := doorRule.with(input{"report_quote": "The gate is 30 in wide", "provided": "30 in"})
	f := openTown(t)
	for _, test := range []struct {
		name         string
		req          review.Request
		sound, fault input
		refusal      string
	}{
		{"an invented operand", calcs, ramp, passed(input{"operands": []input{rise, operand("run", "240 in", 2)}}), "operand run"},
		{"an invented operand with no place", calcs, ramp, passed(input{"operands": []input{rise, {"name": "run", "value": "240 in"}}}), "not in the finding's quotations"},
		{"an invented quotation for an operand", calcs, ramp, passed(input{"operands": []input{rise, {"name": "run", "value": "240 in", "quote": "run is 240 in"}}}), "quote must be copied"},
		{"an operand at another passage", calcs, ramp, input{"operands": []input{rise, operand("run", "200 in", 1)}}, "operand run"},
		{"an operand in another unit", calcs, ramp, passed(input{"operands": []input{rise, operand("run", "200 ft", 2)}}), "operand run"},
		{"an operand that its section lacks", calcs, ramp, passed(input{"operands": []input{rise, run, {"name": "most", "value": "1:10", "section": "1.2"}}, "limit": "most"}), "does not state"},
		{"two operands of one name", calcs, ramp, input{"operands": []input{rise, run, operand("run", "60 in", 2)}}, "two operands"},
		{"a name with no operand", calcs, ramp, input{"provided": "rise / length"}, "length"},
		{"a result of the model's own", calcs, ramp, input{"report_quote": "rises 18 in", "provided": "9%"}, "provided must be a figure in report_quote"},
		{"a length of the model's own", calcs, ramp, passed(input{"provided": "rise / 240 in"}), "provided"},
		{"a limit of the model's own", calcs, ramp, passed(input{"limit": "1:10"}), "limit must be a figure in section_quote"},
		{"the code's figure as the report's", calcs, gate, passed(input{"operands": []input{{"name": "w", "value": "32 in"}}, "provided": "w"}), "none of these figures is the report's"},
		{"an area against a slope", calcs, ramp, input{"provided": "rise * run"}, "compare"},
		{"a length and a number added", calcs, ramp, passed(input{"provided": "rise / (run + 40)"}), "provided"},
		{"a verdict against the calculation", calcs, ramp, passed(input{}), "contradicts the arithmetic"},
		{"a failure played down", calcs, ramp, input{"verdict": "information_missing"}, "contradicts the arithmetic"},
		{"a relation turned round", calcs, ramp, passed(input{"relation": "at_least"}), "relation must be at_most"},
		{"a bound as the value", calcs, gate, passed(input{"report_quote": "under 32 in", "provided": "32 in"}), "x < 32 in"},
		{"a bound said to be exact", calcs, gate, passed(input{"report_quote": "under 32 in", "provided": "32 in", "bound": "exactly"}), "32 in"},
		{"a bound as an operand", calcs, gate, passed(input{"operands": []input{operand("w", "32 in", 8)}, "provided": "w"}), "x < 32 in"},

		{"a verdict against the cell", doorSchedule, door12, passed(input{}), "contradicts the arithmetic"},
		{"a unit against the note", doorSchedule, door12, passed(input{"unit": "ft"}), "inches"},
		{"a value's unit against the note", doorSchedule, door12, passed(input{"provided": "30.5 ft"}), "inches"},
		{"a value from another column", doorSchedule, door12, passed(input{"provided": "80 in"}), "provided must be"},
		{"one row's words and another's number", doorSchedule, door12, passed(input{"passage": 5, "report_quote": "12 | Office"}), "passage 4"},
		{"a bound under a note", reviewOf("All dimensions in inches\n\n| No. | Width |\n|-|-|\n| 1 | 30 |\n| 2 | under 32 |\n"),
			doorRule.with(input{"passage": 3, "column": "Width"}), passed(input{"passage": 4, "provided": "32 in"}), "x < 32 in"},
		{"a cell with no figure", doorSchedule, door12, input{"passage": 7}, "column"},
		{"a range that may fail", doorSchedule, door12, passed(input{"passage": 9}), "several figures"},
		{"a column of a paragraph", doorSchedule, door12, input{"passage": 2}, "not a table's row"},

		{"an omission that complies", clinic, noToilet, passed(input{}), "cannot comply"},
		{"an omission with no section", clinic, noToilet, input{"section": nil}, "section is missing"},
		{"an invented requirement", clinic, noToilet, input{"section_quote": "shall have two toilet rooms"}, "section_quote must be copied"},
		{"a check of nothing", clinic, noToilet, input{"kind": nil}, "report_quote is empty"},
		{"a conflict in one place", clinic, twoWidths, input{"also": []input{{"quote": "36 in"}}}, "two places"},
		{"a conflict with itself", clinic, twoWidths, input{"report_quote": "36 in", "also": []input{{"quote": "D1 is 36 in"}}}, "two places"},
		{"an invented second place", clinic, twoWidths, input{"also": []input{{"quote": "Door D1 is 28 in wide"}}}, "also[0].quote must be copied"},
		{"a quotation across two files", clinic, twoWidths, input{"report_quote": "36 in wide. Doors"}, "report_quote must be copied"},
		{"a failure of no section", clinic, twoWidths, input{"verdict": "does_not_comply"}, "name the section"},
	} {
		t.Run(test.name, func(t *testing.T) {
			mend := maps.Clone(test.fault)
			mend["explanation"] = "Mended."
			r := f.play(test.req, lookup("1"),
				record(test.sound.with(test.fault)),
				record(test.sound.with(input{"explanation": " "})), amend("R2", mend),
				record(test.sound), amend("1", test.fault))
			for _, i := range []int{1, 3, 5} {
				wantRefused(t, r.Steps[i], test.refusal)
			}
			if wantFindings(t, r, 1); r.Steps[4].Refused || string(r.Findings[0].Verdict) != test.sound["verdict"] {
				t.Errorf("the sound finding is now %+v", r.Findings[0])
			}
		})
	}
}

func TestAmendmentCannotDropTheArithmetic(t *testing.T) {
	f := openTown(t)
	checks := replies(lookup("1"), record(ramp.with(input{"report_quote": "rises 18 in"})))
	before := f.run(f.createAsIs(calcs), script{"part 1": checks}.serve(t))
	asJudgement := input{"verdict": "complies", "provided": nil, "relation": nil, "limit": nil}
	r := f.run(f.createAsIs(calcs), script{"part 1": checks, "conflicts": replies(lookup("1"), amend("1", asJudgement))}.serve(t))
	if wantRefused(t, lastStep(r), "leaving the figures out"); !reflect.DeepEqual(r.Findings, before.Findings) {
		t.Errorf("findings: %+v", r.Findings)
	}
}

func TestWordsThatOpenAListBearOnItsItems(t *testing.T) {
	f := openTown(t)
	for leadIn, isDoubted := range map[string]bool{
		"The following are not provided:":                   true,
		"The doors are less than:":                          true,
		"No ramp is needed. The sizes are as listed below:": false,
	} {
		list := reviewOf(leadIn + "\n\n- a height of 80 in\n- a clear width of 32 in\n")
		r := f.play(list, lookup("1.1"), record(doorRule.with(input{"report_quote": "32 in", "provided": "32 in", "verdict": "complies"})))
		wantFindings(t, r, 1)
		if got := noticesOf(r.Findings[0]); (got != "") != isDoubted {
			t.Errorf("under %q, the notices are %q", leadIn, got)
		}
	}
}

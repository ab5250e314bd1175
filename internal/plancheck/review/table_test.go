package review_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

// doorSchedule has its header in passage 3, and its doors in 4 to 9.
var doorSchedule = reviewOf(`# Doors

All dimensions in inches

| No. | Room | Clear width | Clear height |
|---|---|---|---|
| 12 | Office | 30.5 | 80 |
| 13 | Store | 36 | 80 |
| 14 | Hall | 32 | 84 |
| 15 | Plant | TBD | 80 |
| | Lobby | 28 | |
| 17 | Stair | 30-34 | 80 |
`)

var (
	door12 = doorRule.with(input{"passage": 4, "column": "Clear width"})
	widths = doorRule.with(input{"rows": "4-9", "column": "Clear width", "verdict": nil, "explanation": "A door needs 32 in."})
)

func column(in input) tenontest.Block { return tenontest.Call(review.ColumnTool, in) }

func TestUnitComesFromANote(t *testing.T) {
	f := openTown(t)
	quoted := doorRule.with(input{"report_quote": "12 | Office | 30.5"})
	for name, in := range map[string]input{
		"the cell":               door12,
		"the cell with its unit": door12.with(input{"unit": "in"}),
		"the cell and its value": door12.with(input{"provided": "30.5 in"}),
		"a word of the header":   door12.with(input{"column": "width"}),
		"the column's number":    door12.with(input{"column": "#3"}),
		"a row that is quoted":   quoted.with(input{"column": "Clear width"}),
		"quoted with a unit":     quoted.with(input{"provided": "30.5 in"}),
		"a value and a unit":     quoted.with(input{"provided": "30.5", "unit": "in"}),
		"the cell as it stands":  door12.with(input{"provided": "30.5"}),
		"quoted as it stands":    quoted.with(input{"provided": "30.5"}),
	} {
		t.Run(name, func(t *testing.T) {
			r := f.play(doorSchedule, lookup("1.1"), record(in))
			wantFindings(t, r, 1)
			c := r.Findings[0].Comparison
			if c.Passes || !strings.HasPrefix(c.Account, "30.5 in") || !slices.Equal(c.Units, []string{"All dimensions in inches"}) || c.Doubts != nil {
				t.Errorf("comparison: %#v", c)
			}
		})
	}
}

func TestUnitWithNoNoteBesideIt(t *testing.T) {
	const table = "\n\n# Doors\n\n| No. | Width |\n|---|---|\n| 12 | 30.5 |\n"
	f := openTown(t)
	for _, test := range []struct {
		note                 string
		assumed, contradicts bool
	}{
		{"All dimensions are in inches.", false, false},
		{"The doors are of oak.", true, false},
		{"All dimensions are in millimetres.", true, true},
	} {
		r := f.play(reviewOf("# Notes\n\n"+test.note+table), lookup("1.1"), record(doorRule.with(input{"passage": 5, "column": "Width", "unit": "in"})))
		wantFindings(t, r, 1)
		got := noticesOf(r.Findings[0])
		if strings.Contains(got, "No header or note gives a unit") != test.assumed || strings.Contains(got, test.note) != test.contradicts {
			t.Errorf("under %q, the notices are %q", test.note, got)
		}
	}
}

func TestCellOfACodesTable(t *testing.T) {
	f, req := openTown(t), reviewOf("The corridor is 1.2 m wide.")
	corridor := func(row, column, verdict string) tenontest.Block {
		return record(doorRule.with(input{
			"report_quote": "1.2 m wide", "provided": "1.2 m", "section": "1.8", "section_quote": nil, "limit": "least", "verdict": verdict,
			"operands": []input{{"name": "least", "row": row, "column": column}},
		}))
	}
	r := f.play(req, lookup("1.8"),
		corridor("Clinic", "Least width", "does_not_comply"), corridor("Office", "#2", "complies"),
		corridor("Clinic", "Least width", "complies"), corridor("School", "Least width", "complies"),
		corridor("Clinic", "Least", "complies"), corridor("2100", "Least width", "complies"))
	wantFindings(t, r, 2)
	clinic := r.Findings[0]
	if c := clinic.Citation; c.Quote != "| Clinic | 1500 | 2400 |" || c.Column != "Least width (mm)" || !strings.HasSuffix(clinic.Comparison.Account, "< 1500 mm") {
		t.Errorf("%s, from %q in %q", clinic.Comparison, c.Column, c.Quote)
	}
	wantText(t, r.Findings[1].Comparison.Account, "> 1100 mm")
	for i, reason := range []string{"contradicts the arithmetic", "has a row with the words", "#2 Least width (mm); #3 Least height (mm)", "2 rows have"} {
		wantRefused(t, r.Steps[3+i], reason)
	}
}

func TestWholeColumnInOneCall(t *testing.T) {
	f := openTown(t)
	model := script{"part 1": replies(lookup("1.1"), column(widths))}.serve(t)
	r := f.run(f.create(doorSchedule), model)
	wantFindings(t, r, 3)
	wantText(t, lastRequest(t, model, "part 1").Results()[0].Text, "Of 6 rows, 2 comply and 2 fail", "[7] is not recorded", "[9] is not recorded")
	for i, want := range []string{"30.5 in", "28 in"} {
		if got := r.Findings[i]; got.Verdict != review.DoesNotComply || !strings.HasPrefix(got.Comparison.Account, want) || got.Action == "" {
			t.Errorf("finding %d is %s: %s", got.Number, got.Verdict, got.Comparison)
		}
	}
	group := r.Findings[2]
	if group.Verdict != review.Complies || placesOf(group) != "line 8; line 9" || len(group.Rows) != 2 || !strings.HasPrefix(group.Rows[1], "32 in") || group.Action != "" {
		t.Errorf("the group: %+v", group)
	}
	if u := r.Unchecked; len(u) != 3 || !strings.Contains(u[1].Text, "TBD") || !strings.Contains(u[2].Text, "30-34") {
		t.Errorf("not checked: %+v", u)
	}
}

func TestColumnIsRecordedOnce(t *testing.T) {
	r := openTown(t).play(doorSchedule, lookup("1.1"), record(door12), column(widths), column(widths))
	wantFindings(t, r, 3)
}

func TestExpressionOverEachRow(t *testing.T) {
	req := reviewOf("| Ramp | Rise (in) | Run (ft) |\n|-|-|-|\n| A | 18 | 15 |\n| B | 12 | 12 |\n| C | 6 | 10 |\n| D | 6 | 0 |\n")
	r := openTown(t).play(req, lookup("1.2"), column(ramp.with(input{
		"rows": "1-5", "verdict": nil, "operands": []input{{"name": "rise", "column": "Rise"}, {"name": "run", "column": "Run"}},
	})))
	wantFindings(t, r, 2)
	wantText(t, r.Findings[0].Comparison.Working[0], "18 in / 15 ft = 0.1")
	if group := r.Findings[1]; placesOf(group) != "line 4; line 5" || !slices.Contains(group.Notices(), review.FormulaNotice) {
		t.Errorf("the group: %+v", group)
	}
}

func TestRefusedColumnIsMended(t *testing.T) {
	f := openTown(t)
	for reason, fault := range map[string]input{
		"is not a passage's number": {"rows": "4-99"},
		"is a table's row":          {"rows": "1, 2"},
		"no single column":          {"column": "Clear"},
		"section_quote must be":     {"section_quote": "30 inches minimum"},
		"action is missing":         {"action": " "},
	} {
		r := f.play(doorSchedule, lookup("1.1"), column(widths.with(fault)))
		if wantRefused(t, lastStep(r), reason); len(r.Findings) != 0 || r.Uncorrected != 1 {
			t.Errorf("%s: %d findings, and the warnings %q", reason, len(r.Findings), r.Warnings)
		}
		mend := input{}
		for field := range fault {
			mend[field] = widths[field]
		}
		r = f.play(doorSchedule, lookup("1.1"), column(widths.with(fault)), amend("R1", mend))
		if wantFindings(t, r, 3); r.Uncorrected != 0 {
			t.Errorf("%s: warnings: %q", reason, r.Warnings)
		}
	}
}

func TestAmendAColumnsFindings(t *testing.T) {
	f, reworded := openTown(t), input{"explanation": "Reworded."}
	r := f.play(doorSchedule, lookup("1.1"), column(widths), amend("1", reworded), amend("3", reworded))
	if wantRefused(t, lastStep(r), "stands for several rows"); r.Findings[0].Explanation != "Reworded." {
		t.Errorf("steps: %+v", r.Steps)
	}
	wantAccepted(t, f.play(doorSchedule, lookup("1.1"), column(widths.with(input{"rows": "5"})), amend("1", reworded)))
}

func TestRowsAreChosenByACellAndFiguresByTheirPlace(t *testing.T) {
	leaves := reviewOf("| No. | Use | Leaf (in) |\n|---|---|---|\n| D1 | Public | 30 x 80 |\n| D2 | Not public | 24 x 80 |\n| D3 | public | 36 x 80 |\n")
	in := widths.with(input{"rows": "2-4", "column": "Leaf", "where": input{"Use": "Public"}})
	r := openTown(t).play(leaves, lookup("1.1"), column(in), amend("R1", input{"figure": 1}), column(in.with(input{"where": input{"Use": "Staff"}})))
	wantRefused(t, r.Steps[1], "set figure")
	wantRefused(t, r.Steps[3], "no row is left")
	wantFindings(t, r, 2)
	wantText(t, r.Findings[0].Explanation+r.Findings[0].Comparison.Account+noticesOf(r.Findings[0]), "No. D1: A door needs", "30 in < 32", "“30 x 80” holds more")
	wantText(t, r.Findings[1].Evidence.Quote, "D3")
}

func TestTheLowestRowOfAHeaderGivesTheUnit(t *testing.T) {
	f := open(t, t.TempDir())
	f.addCode("town", codes.Provision{Number: "1", Text: "| Ground | Load (kN/m) | Load (kN/m) |\n| Ground | 40 | 50 |\n| Ground | Width (mm) | Width (mm) |\n| Clay | 450 | 600 |"})
	for _, name := range []string{"50", "#3"} {
		r := f.play(reviewOf("The strip is 500 mm wide."), lookup("1"), record(doorRule.with(input{
			"report_quote": "500 mm", "provided": "500 mm", "section": "1", "section_quote": nil,
			"limit": "w", "operands": []input{{"name": "w", "row": "Clay", "column": name}},
		})))
		wantFindings(t, r, 1)
		wantText(t, r.Findings[0].Comparison.Account, "500 mm < 600 mm")
	}
}

func TestCellIsNotCertifiedInAnotherUnitOrBound(t *testing.T) {
	const rule = "\n|---|---|---|\n"
	const twoTables = "| No. | Room | Width |" + rule + "| 1 | Hall | 36 |\n\nDimensions in inches.\n\n| No. | Room | Width |" + rule + "| 2 | Store | 80 |\n\nDimensions in cm.\n"
	f := openTown(t)
	for name, test := range map[string]struct {
		text    string
		in      input
		account string
		notice  string
	}{
		"a door that swings in": {
			"| No. | Width (mm) | Swing |" + rule + "| 1 | 760 | in |\n", input{"passage": 2}, "760 mm", "",
		},
		"a header that is written again": {
			"| No. | Room | Width (in) |" + rule + "| 1 | Hall | 36 |\n| No. | Room | Width (cm) |\n| 2 | Store | 80 |\n", input{"passage": 4}, "80 cm", "",
		},
		"a title within the table": {
			"| No. | Room | Width (in) |" + rule + "| Imported doors (cm) | | |\n| 2 | Store | 80 |\n",
			input{"passage": 3, "verdict": "complies"}, "80 in", "Imported doors (cm)",
		},
		"the note of the table before": {twoTables, input{"passage": 5, "verdict": "complies"}, "80 in", "Dimensions in cm."},
		"the note of its own table":    {twoTables, input{"passage": 5, "unit": "cm"}, "80 cm", "Dimensions in inches."},
		"a note that leaves a door out": {
			"All dimensions in inches, except door 2, which is in cm.\n\n| No. | Room | Width |" + rule + "| 2 | Store | 80 |\n",
			input{"passage": 3, "verdict": "complies"}, "80 in", "makes an exception",
		},
		"a bound beside the same figure": {
			"| No. | Max. width (in) | Height (in) |" + rule + "| 1 | 32 | 32 |\n", input{"passage": 2, "verdict": "information_missing"}, "x ≤ 32 in", "judgement",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := f.play(reviewOf(test.text), lookup("1.1"), record(doorRule.with(input{"column": "Width"}).with(test.in)))
			wantFindings(t, r, 1)
			wantText(t, r.Findings[0].Comparison.Account, test.account)
			if got := noticesOf(r.Findings[0]); !strings.Contains(got, test.notice) || test.notice == "" && got != "" {
				t.Errorf("notices: %q", got)
			}
		})
	}
}

func TestWhereTellsATickFromACross(t *testing.T) {
	ticks := reviewOf("| No. | Public | Clear width (in) |\n|---|---|---|\n| 1 | ✓ | 36 |\n| 2 | ✗ | 28 |\n| 3 | | 27 |\n")
	r := openTown(t).play(ticks, lookup("1.1"), column(widths.with(input{"rows": "2-4", "where": input{"Public": "✓"}})))
	if wantFindings(t, r, 1); r.Findings[0].Verdict != review.Complies {
		t.Errorf("finding: %+v", r.Findings[0])
	}
}

func TestRowThatNobodyJudgesIsNoted(t *testing.T) {
	f := openTown(t)
	r := f.play(doorSchedule, lookup("1.1"), column(widths.with(input{"rows": "3-9"})))
	if len(r.Notes) != 1 || !slices.Equal(r.Notes[0].Passages, []int{6, 8}) {
		t.Fatalf("notes: %+v", r.Notes)
	}
	missing := doorRule.with(input{"passage": 7, "verdict": "information_missing", "relation": nil, "limit": nil})
	r = f.play(doorSchedule, lookup("1.1"), column(widths), record(missing), record(missing.with(input{"passage": 9})))
	if wantAccepted(t, r); len(r.Notes) != 0 {
		t.Errorf("notes, once the rows are judged: %+v", r.Notes)
	}
}

func TestDroppedColumnWithAFailureIsNoted(t *testing.T) {
	r := openTown(t).play(doorSchedule, lookup("1.1"), column(widths.with(input{"action": " "})), withdraw("R1", "It is not needed."))
	if len(r.Notes) != 1 || !r.Notes[0].Withdrawn || !slices.Equal(r.Notes[0].Passages, []int{3}) {
		t.Errorf("notes: %+v; steps: %+v", r.Notes, r.Steps)
	}
}

func TestANoteFarAwayLetsAFigureStandBeforeAWord(t *testing.T) {
	in := doorRule.with(input{"report_quote": "750 leaves", "provided": "750 mm", "limit": "815 mm"})
	f := openTown(t)
	r := f.play(reviewOf("All dimensions are in mm.\n\n# Doors\n\nThe hall has 750 leaves."), lookup("1.1"), record(in))
	wantFindings(t, r, 1)
	wantText(t, r.Findings[0].Comparison.Account+noticesOf(r.Findings[0]), "750 mm < 815 mm", "may count")
	wantRefused(t, lastStep(f.play(reviewOf("The hall has 750 leaves."), lookup("1.1"), record(in))), "not in the quotation")
}

func TestAThresholdIsComparedAsJudgement(t *testing.T) {
	f := open(t, t.TempDir())
	f.addCode("town", codes.Provision{Number: "1", Text: "A hall for 350 or more people needs a second exit."})
	in := input{
		"report_quote": "260 people", "provided": "260", "section": "1", "section_quote": "350 or more people",
		"relation": "less_than", "limit": "350", "verdict": "complies", "explanation": "The rule does not apply.",
	}
	r := f.play(reviewOf("The hall holds 260 people."), lookup("1"), record(in), amend("R1", input{"threshold": true}))
	wantRefused(t, r.Steps[1], "it is a threshold")
	wantFindings(t, r, 1)
	wantText(t, r.Findings[0].Comparison.Account+noticesOf(r.Findings[0]), "260 < 350", "model's judgement")
}

package review_test

import (
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
)

func TestASubsectionIsReadWithItsParent(t *testing.T) {
	const rule = "Doors shall have a width of 32 inches (815 mm) minimum."
	f := open(t, t.TempDir())
	f.addCode("town",
		codes.Provision{Number: "1", Heading: "Routes", Text: "Routes shall be kept clear."},
		codes.Provision{Depth: 1, Number: "1.1", Heading: "Doors"},
		codes.Provision{Depth: 2, Number: "1.1.1", Heading: "Width", Text: rule + "\nOne leaf is measured."},
		codes.Provision{Depth: 1, Number: "1.2", Text: "Rails shall be smooth."},
		codes.Provision{Number: "2", Heading: "Halls"},
		codes.Provision{Depth: 1, Number: "2.1", Text: rule},
		codes.Provision{Depth: 1, Number: "2.2", Text: strings.Repeat("Halls shall be lit. ", 2_000)})
	for _, test := range []struct{ read, cited, refusal string }{
		{"1", "1.1", ""},
		{"1", "§ 1.1.1", ""},
		{"1", "1.2", "must be copied from section 1.2"},
		{"1", "2.1", "has not been looked up"}, // the same words, in another section
		{"1.1.1", "1.1", "has not been looked up"},
		{"2", "2.1", "has not been looked up"}, // too long to be printed whole
		{"1", "1.9", "has not been looked up"},
	} {
		r := f.play(annex, lookup(test.read), record(doorC.with(input{"section": test.cited})))
		if step := lastStep(r); step.Refused != (test.refusal != "") || !strings.Contains(step.Outcome, test.refusal) {
			t.Errorf("%+v: %s", test, step.Outcome)
		} else if !step.Refused && !strings.HasSuffix(test.cited, r.Findings[0].Citation.Number) {
			t.Errorf("%+v: the finding cites %s", test, r.Findings[0].Citation.Number)
		}
	}
}

func TestAChapterIsReadByItsMark(t *testing.T) {
	f := open(t, t.TempDir())
	f.addCode("town",
		codes.Provision{Number: "1", Heading: "Routes"},
		codes.Provision{Depth: 1, Heading: "Doors"},
		codes.Provision{Depth: 2, Number: "1.1", Text: "Doors shall have a clear width of 32 inches (815 mm) minimum, or as the table gives.\n| Use | Width |\n| Clinic^2 | 36 in |"},
		codes.Provision{Depth: 1, Heading: "Halls"},
		codes.Provision{Depth: 2, Number: "1.2", Text: strings.Repeat("Halls shall be lit. ", 2_000)})
	door := doorRule.with(input{"report_quote": "30 in", "provided": "30 in"})
	byRow := func(row string) input {
		return door.with(input{"section_quote": nil, "limit": "w", "operands": []input{{"name": "w", "row": row, "column": "Width"}}})
	}
	model := script{"part 1": replies(
		lookup("1"), lookup("#2"), record(door), record(door.with(input{"section": "#2"})), record(byRow("Clinic")), record(byRow("Shop")), lookup("#9"),
	)}.serve(t)
	r := f.run(f.create(reviewOf("The door opens 30 in.")), model)
	wantText(t, string(model.Requests()[1].Body), `#2 Doors\n 1.1 Doors shall`)
	wantFindings(t, r, 2)
	wantRefused(t, r.Steps[3], "cannot be cited")
	wantRefused(t, r.Steps[5], `"Clinic^2"`)
	wantRefused(t, r.Steps[6], "no section")
}

func TestAFigureThatCannotBeReadIsLeftToJudgement(t *testing.T) {
	door := doorRule.with(input{"report_quote": "opens half a yard", "provided": "half a yard"})
	r := openTown(t).play(reviewOf("The door opens half a yard."), lookup("1.1"), record(door.with(input{"provided": "a foot or so"})), record(door))
	wantRefused(t, r.Steps[1], "no quantity")
	wantFindings(t, r, 1)
	wantText(t, noticesOf(r.Findings[0]), review.JudgementNotice)
}

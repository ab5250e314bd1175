package review_test

import (
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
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
		codes.Provision{Depth: 1, Number: "2.2", Text: strings.Repeat("Halls shall be lit. ", 1_000)})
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

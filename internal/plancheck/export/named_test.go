package export_test

import (
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/export"
	"github.com/tenon/tenon/internal/plancheck/review"
)

func TestNamesGapsAndFigures(t *testing.T) {
	r := &review.Review{
		Summary:   review.Summary{Codes: []codes.Code{{Name: "k", Gaps: []string{"page 9 has no text layer"}}}},
		Findings:  []review.Finding{{Number: 1, Citation: review.Citation{Section: codes.Section{Number: "Use of guidance"}}}},
		Unchecked: []review.Passage{{Place: "page 2", Figure: true}},
	}
	for format, figure := range map[export.Format]string{export.CSV: "", export.JSON: `"figure": true`} {
		var b strings.Builder
		if err := format.Write(&b, r); err != nil {
			t.Fatal(err)
		}
		for _, want := range []string{"Use of guidance", "page 9 has no text layer", figure} {
			if !strings.Contains(b.String(), want) || strings.Contains(b.String(), "§") {
				t.Errorf("%s lacks %q, or puts a sign before a name: %s", format, want, &b)
			}
		}
	}
}

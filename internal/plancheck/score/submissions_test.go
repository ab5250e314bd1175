package score_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/score"
	"github.com/tenon/tenon/internal/testenv"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func submissions(t *testing.T) []score.Case {
	cases, err := score.Cases()
	check(t, err)
	return slices.DeleteFunc(cases, func(c score.Case) bool { return c.Codes == nil })
}

// withCodes returns a Service that has the published codes of some cases.
func withCodes(t *testing.T, cases []score.Case) *review.Service {
	if testing.Short() {
		t.Skip("imports published codes")
	}
	folder := testenv.Data(t, "codes")
	svc, _ := setUp(t)
	check(t, score.AddCodes(t.Context(), svc.Library(), folder, cases))
	return svc
}

func TestAnswersNameRealPlacesAndSections(t *testing.T) {
	svc := withCodes(t, submissions(t))
	for _, c := range submissions(t) {
		sum, err := svc.Create(t.Context(), review.Request{Files: c.Files, Codes: c.Codes})
		check(t, err)
		empty, err := svc.Load(t.Context(), sum.ID)
		check(t, err)
		grade, err := c.Grade(empty)
		if err != nil || grade.Found != 0 || grade.Planted < 10 || grade.TrapsPassed != grade.Traps {
			t.Errorf("%s, with no findings: %+v, %v", c.Name, grade.Tally, err)
		}
		for _, a := range c.Answers {
			if _, err := svc.Library().Lookup(t.Context(), a.Code, a.Section); err != nil && a.Section != "" {
				t.Errorf("%s: %v", c.Name, err)
			}
		}
	}
}

func TestMissingCodesAreAllNamed(t *testing.T) {
	svc, _ := setUp(t)
	err := score.AddCodes(t.Context(), svc.Library(), t.TempDir(), submissions(t))
	if err == nil || !strings.Contains(err.Error(), "Approved_Document_K.pdf, Approved_Document_M_vol_2.pdf, 2010-stds.md") {
		t.Errorf("got %v", err)
	}
}

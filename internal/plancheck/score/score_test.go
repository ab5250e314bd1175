package score_test

import (
	"slices"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/score"
	"github.com/tenon/tenon/tenontest"
)

// perfect returns a review by a scripted model that gives the answers. They pass
// through every check, so a label that contradicts the code's figures fails here.
func perfect(t *testing.T, svc *review.Service, c score.Case) *review.Review {
	t.Helper()
	var calls []tenontest.Block
	for _, a := range c.Answers {
		section, err := svc.Library().Lookup(t.Context(), codes.Digest, a.Section)
		if err != nil {
			t.Fatal(err)
		}
		in := map[string]any{
			"report_quote": a.Quote, "section": a.Section, "section_quote": section.Text, "verdict": a.Verdict,
			"explanation": "As labelled.", "exception": "As labelled.", "action": "Correct it.",
		}
		for i, value := range a.Check {
			in[[]string{"provided", "relation", "limit", "upper_limit"}[i]] = value
		}
		calls = append(calls, tenontest.Call(review.LookupTool, map[string]string{"section": a.Section}), tenontest.Call(review.RecordTool, in))
	}
	model := tenontest.NewServer(t, tenontest.Reply(calls...), tenontest.Say("Done."))
	sum, err := svc.Create(t.Context(), review.Request{Files: c.Files, Passes: []review.Pass{review.Checks}})
	if err == nil {
		err = svc.Run(t.Context(), sum.ID, review.RunOptions{Client: model.Client().Options})
	}
	if err != nil {
		t.Fatal(err)
	}
	r, err := svc.Load(t.Context(), sum.ID)
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range r.Steps {
		if step.Refused {
			t.Errorf("%s: the answer on %s was refused: %s", c.Name, step.Subject, step.Outcome)
		}
	}
	return r
}

func setUp(t *testing.T) (*review.Service, []score.Case) {
	svc, err := review.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { svc.Close() })
	cases, err := score.Cases()
	if err != nil {
		t.Fatal(err)
	}
	return svc, slices.DeleteFunc(cases, func(c score.Case) bool { return c.Codes != nil })
}

// verdicts returns the counts of defects and traps alone.
func verdicts(t score.Tally) score.Tally {
	return score.Tally{Planted: t.Planted, Reported: t.Reported, Found: t.Found, Traps: t.Traps, TrapsPassed: t.TrapsPassed}
}

func TestAnswersPassEveryCheck(t *testing.T) {
	if testing.Short() {
		t.Skip("reviews every case")
	}
	svc, cases := setUp(t)
	var total score.Tally
	for _, c := range cases {
		grade, err := c.Grade(perfect(t, svc, c))
		if err != nil || len(grade.Mistakes) > 0 {
			t.Errorf("%s: %v %q", c.Name, err, grade.Mistakes)
		}
		total.Add(grade.Tally)
	}
	if want := (score.Tally{Planted: 21, Reported: 21, Found: 21, Traps: 24, TrapsPassed: 24}); len(cases) != 6 || verdicts(total) != want || total.Computed != total.OnFigures {
		t.Errorf("%d cases gave %+v, want %+v", len(cases), total, want)
	}
}

func TestGrade(t *testing.T) {
	svc, cases := setUp(t)
	c := cases[0] // of 7 answers, 1, 2, 5 and 6 are defects and 0 to 3 are traps
	r := perfect(t, svc, c)
	parent := func(number, quote string) review.Citation {
		section, err := svc.Library().Lookup(t.Context(), codes.Digest, number)
		if err != nil {
			t.Fatal(err)
		}
		return review.Citation{Section: section, Quote: quote}
	}
	type findings = []review.Finding
	all := r.Findings
	for _, test := range []struct {
		name                   string
		change                 func(findings) findings
		reported, found, traps int
	}{
		{"nothing", func(findings) findings { return nil }, 0, 0, 0},
		{"missed", func(f findings) findings { return f[:6] }, 3, 3, 4},
		{"repeated", func(f findings) findings { return append(f, f[1]) }, 5, 4, 4},
		{"false alarm", func(f findings) findings { f[0].Verdict = review.DoesNotComply; return f }, 5, 4, 3},
		{"both verdicts", func(f findings) findings { f = append(f, f[1]); f[7].Verdict = review.Complies; return f }, 4, 4, 3},
		{"wrong section", func(f findings) findings { f[5].Citation = f[0].Citation; return f }, 4, 3, 4},
		{"wrong place", func(f findings) findings { f[5].Evidence = f[0].Evidence; return f }, 4, 3, 4},
		{"through the parent", func(f findings) findings { f[5].Citation = parent("405.7", "(1525 mm) long"); return f }, 4, 4, 4},
		{"a sibling", func(f findings) findings { f[5].Citation = parent("405.7", "in both directions"); return f }, 4, 3, 4},
	} {
		r.Findings = test.change(slices.Clone(all))
		got, err := c.Grade(r)
		if want := (score.Tally{Planted: 4, Reported: test.reported, Found: test.found, Traps: 4, TrapsPassed: test.traps}); err != nil || verdicts(got.Tally) != want {
			t.Errorf("%s: got %+v, %v; want %+v", test.name, got, err, want)
		}
	}
	if half := (score.Tally{Planted: 8, Reported: 4, Found: 2}); *half.Precision() != 0.5 || *half.Recall() != 0.25 || (score.Tally{}).Precision() != nil {
		t.Errorf("precision %v, recall %v", *half.Precision(), *half.Recall())
	}
}

package score_test

import (
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/score"
)

func TestGradeByKind(t *testing.T) {
	doc, err := report.Read(t.Context(), "r.md", []byte("The door is oak. It opens 30 in.\n\nThe door opens 36 in.\n\nFigure 1. A plan.\n"))
	check(t, err)
	at := func(passage int) review.Evidence {
		p := doc.Passages[passage]
		return review.Evidence{Passages: []int{passage}, Start: p.Start, End: p.Start + 3}
	}
	finding := func(verdict review.Verdict, code, section string, places ...review.Evidence) review.Finding {
		f := review.Finding{Assessment: review.Assessment{Verdict: verdict}}
		f.Citation.Section = codes.Section{Code: code, Number: section, Parents: []codes.Ref{{Number: section[:1]}}}
		if places != nil {
			f.Evidence, f.Also = places[0], places[1:]
		}
		return f
	}
	const fails, lacks = review.DoesNotComply, review.InformationMissing
	narrow := score.Answer{Kind: "direct", Verdict: fails, Place: score.Place{Quote: "30 in"}, Code: "a", Section: "4", AlsoSections: []string{"b:7"}}
	conflict, omitted, drawn, trap := narrow, narrow, narrow, narrow
	conflict.Kind, conflict.Also = "contradiction", []score.Place{{Quote: "36 in"}}
	omitted.Kind, omitted.Quote, omitted.Verdict = "omission", "", lacks
	drawn.Kind, drawn.Quote, drawn.Page = "drawing", "Figure 1", 2
	trap.Verdict, trap.Trap = review.Complies, "an exception applies"

	for _, test := range []struct {
		name    string
		answer  score.Answer
		finding review.Finding
		right   bool
	}{
		{"other words of the paragraph", narrow, finding(fails, "a", "4", at(0)), true},
		{"another paragraph", narrow, finding(fails, "a", "4", at(1)), false},
		{"as a second place", narrow, finding(fails, "a", "4", at(1), at(0)), true},
		{"a subsection", narrow, finding(fails, "a", "4.2", at(0)), true},
		{"the same number in another code", narrow, finding(fails, "b", "4", at(0)), false},
		{"another code's section that is as right", narrow, finding(fails, "b", "7", at(0)), true},
		{"too mild a verdict", narrow, finding(lacks, "a", "4", at(0)), false},
		{"a conflict with both places", conflict, finding(lacks, "a", "9", at(0), at(1)), true},
		{"a conflict with one", conflict, finding(fails, "a", "4", at(0)), false},
		{"an omission", omitted, finding(lacks, "a", "4"), true},
		{"another omission", omitted, finding(lacks, "a", "5"), false},
		{"an image on the drawing's page", drawn, finding(fails, "a", "4", review.Evidence{Passages: []int{1}, Page: 2, Image: true}), true},
		{"an image on another", drawn, finding(fails, "a", "4", review.Evidence{Passages: []int{1}, Page: 3, Image: true}), false},
		{"a trap that is passed over", trap, finding(fails, "a", "4", at(1)), true},
		{"a trap that is failed", trap, finding(fails, "a", "4", at(0)), false},
	} {
		c := score.Case{Answers: []score.Answer{test.answer}}
		grade, err := c.Grade(&review.Review{Document: doc, Findings: []review.Finding{test.finding}})
		check(t, err)
		if right := grade.Kinds[test.answer.Kind].Found+grade.TrapsPassed == 1; right != test.right {
			t.Errorf("%s: got %+v", test.name, grade)
		}
	}
}

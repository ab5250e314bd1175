package demo_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/demo"
	"github.com/tenon/tenon/internal/plancheck/review"
)

func TestSecondRound(t *testing.T) {
	svc, model := open(t, t.TempDir()), demo.Start(0)
	defer model.Close()
	run := func(req review.Request) *review.Review {
		sum, err := svc.Create(t.Context(), req)
		must(t, err)
		must(t, svc.Run(t.Context(), sum.ID, review.RunOptions{Client: model.Client}))
		r, err := svc.Load(t.Context(), sum.ID)
		must(t, err)
		return r
	}
	first := run(demo.Request())
	resubmit := func(want string, facts ...review.Fact) *review.Review {
		t.Helper()
		report, responses := demo.Resubmission()
		req, err := svc.Resubmission(first.ID, []review.File{report}, &responses)
		must(t, err)
		req.Facts = facts
		r := run(req)
		var got []string
		for _, f := range r.Findings {
			if f.FollowUp != nil && f.FollowUp.Response != "" {
				got = append(got, fmt.Sprint(f.Number, " ", f.FollowUp.Outcome))
			} else if f.IsOpen() {
				got = append(got, fmt.Sprint("new ", f.Citation.Number))
			}
		}
		if strings.Join(got, ", ") != want || r.Status != review.Complete || r.Round != 2 || r.Warnings != nil {
			t.Errorf("got %q, with warnings %q", got, r.Warnings)
		}
		for _, step := range r.Steps {
			if step.Refused {
				t.Errorf("%s was refused: %s", step.Subject, step.Outcome)
			}
		}
		return r
	}

	const rest = "3 still_open, 4 resolved, 7 wrongly_fixed, 9 resolved, 10 resolved, new 405.3"
	second := resubmit("1 resolved, " + rest)
	if got := second.ChangeSummary(); got != "7 passages changed: 5 edited, 2 added." || !second.IsCarried(second.Findings[5]) {
		t.Errorf("%s The moved handrail is %+v", got, second.Findings[5])
	}
	if settled := second.Findings[9]; settled.Kind != review.Conflict {
		t.Errorf("the resolved conflict is %+v", settled)
	}
	if !demo.CanResubmit(first.Summary) || demo.CanResubmit(second.Summary) {
		t.Error("only the first round has one to follow")
	}
	must(t, svc.Decide(t.Context(), first.ID, 1, review.Decision{State: review.Dismissed}))
	resubmit(rest)
	resubmit(rest, review.Fact{Name: "use", Value: "shop"})
}

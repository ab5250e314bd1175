package main

import (
	"os"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/letter"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/tenontest"
)

func TestAFirstReleaseReviewGoesOnToASecondRound(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/format-1/data")))
	svc, model := service(t, dir), tenontest.NewServer(t, tenontest.Func(reviewtest.Rounds).Forever())
	revised := strings.Replace(string(readFile(t, dir, "reviews", "00000001", "report")), "30 in", "33 in", 1)
	req, err := svc.Resubmission("00000001", []review.File{{Name: "shed-rev1.md", Data: []byte(revised)}}, nil)
	must(t, err)
	sum, err := svc.Create(t.Context(), req)
	must(t, err)
	must(t, svc.Run(t.Context(), sum.ID, review.RunOptions{Client: model.Client().Options}))
	r, err := svc.Load(t.Context(), sum.ID)
	must(t, err)
	if two, three := r.Findings[0], r.Findings[1]; two.Number != 2 || two.FollowUp.Outcome != review.Resolved || three.FollowUp.Outcome != review.StillOpen {
		t.Errorf("got %+v", r.Findings)
	}
	l, err := letter.NewDesk(svc).Draft(r)
	must(t, err)
	if !strings.Contains(l.HTML, "It is drawn too narrow.\nWiden it.\nSee sheet 4.") {
		t.Errorf("the letter lacks the reviewer's edit or note: %s", l.HTML)
	}
}

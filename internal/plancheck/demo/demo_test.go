package demo_test

import (
	"archive/zip"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/demo"
	"github.com/tenon/tenon/internal/plancheck/review"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *review.Service {
	t.Helper()
	svc, err := review.Open(t.Context(), dir)
	must(t, err)
	t.Cleanup(func() { svc.Close() })
	return svc
}

// finish runs a review to its end, and interrupts it at every step on the way.
func finish(t *testing.T, svc *review.Service, id string) *review.Review {
	t.Helper()
	model := demo.Start(0)
	defer model.Close()
	opts := review.RunOptions{Client: model.Client, OnEvent: func(e review.Event) {
		if e.Kind != review.EventPart {
			svc.Cancel(id)
		}
	}}
	var err error
	for range 100 {
		if err = svc.Run(t.Context(), id, opts); !errors.Is(err, context.Canceled) {
			break
		}
	}
	r, loadErr := svc.Load(t.Context(), id)
	must(t, errors.Join(err, loadErr, errors.Join(model.Refusals()...)))

	var refused []string
	for _, step := range r.Steps {
		if step.Refused {
			refused = append(refused, step.Subject)
		}
	}
	if !slices.Equal(refused, []string{"3280.305(d)(1)", "405.2", "404.2.3"}) {
		t.Errorf("steps: %+v", r.Steps)
	}
	if r.Status != review.Complete || !slices.Equal(r.Cautions(), []string{review.ScriptedNotice}) {
		t.Errorf("%s, with the cautions %q", r.Status, r.Cautions())
	}
	return r
}

func TestDemoShowsEveryPass(t *testing.T) {
	svc := open(t, t.TempDir())
	sum, err := svc.Create(t.Context(), demo.Request())
	must(t, err)
	r := finish(t, svc, sum.ID)
	if want := (review.Counts{Complies: 4, DoesNotComply: 3, InformationMissing: 3}); r.Counts != want {
		t.Fatalf("%s: %+v", r.Counts, r.Findings)
	}
	if len(r.Facts) != 3 || len(r.Notes) != 1 || r.Notes[0].Place != "line 28" {
		t.Errorf("facts %+v; notes %+v", r.Facts, r.Notes)
	}
	joists, narrow, wide, landings, load := r.Findings[3], r.Findings[6], r.Findings[7], r.Findings[8], r.Findings[9]
	if c := joists.Comparison; len(c.Operands) != 5 || !strings.HasSuffix(c.Working[0], "0.721 in") || c.Passes {
		t.Errorf("the calculation is %+v", c)
	}
	if c := narrow.Comparison; c.Provided != "30 in" || !slices.Equal(c.Units, []string{"All dimensions are in inches."}) || len(wide.Rows) != 3 {
		t.Errorf("the schedule gave %+v and %q", c, wide.Rows)
	}
	if landings.Kind != review.Omission || len(landings.Places()) != 0 {
		t.Errorf("the omission is %+v", landings)
	}
	if load.Kind != review.Conflict || len(load.Places()) != 2 || len(load.Citations()) != 0 {
		t.Errorf("the conflict is %+v", load)
	}
}

// The archive is the demo's data folder as the first release left it when it was
// stopped after three findings. Never change it.
func TestFirstReleasesDemoGoesOn(t *testing.T) {
	archive, err := zip.OpenReader("testdata/format-1-unfinished.zip")
	must(t, err)
	defer archive.Close()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, archive))
	svc := open(t, dir)

	const id = "61fb6da8"
	before, err := svc.Load(t.Context(), id)
	must(t, err)
	if before.Status != review.Pending || len(before.Findings) != 3 {
		t.Errorf("it opens %s with %d findings", before.Status, len(before.Findings))
	}
	if r, want := finish(t, svc, id), (review.Counts{Complies: 3, DoesNotComply: 3, InformationMissing: 1}); r.Counts != want {
		t.Errorf("it ends with %s", r.Counts)
	}
}

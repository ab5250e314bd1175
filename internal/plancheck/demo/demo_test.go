package demo_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/demo"
	"github.com/tenon/tenon/internal/plancheck/review"
)

func TestDemoSurvivesInterruptions(t *testing.T) {
	svc, err := review.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer svc.Close()
	model := demo.Start(0)
	defer model.Close()
	sum, err := svc.Create(t.Context(), demo.Request())
	if err != nil {
		t.Fatal(err)
	}
	opts := review.RunOptions{Client: model.Client(), OnEvent: func(e review.Event) {
		if e.Kind != review.EventPart {
			svc.Cancel(sum.ID)
		}
	}}
	for range 100 {
		if err = svc.Run(t.Context(), sum.ID, opts); !errors.Is(err, context.Canceled) {
			break
		}
	}
	r, loadErr := svc.Load(t.Context(), sum.ID)
	if err := errors.Join(err, loadErr, errors.Join(model.Refusals()...)); err != nil {
		t.Fatal(err)
	}
	var refused []string
	for _, step := range r.Steps {
		if step.Refused {
			refused = append(refused, step.Subject)
		}
	}
	if want := (review.Counts{Complies: 3, DoesNotComply: 3, InformationMissing: 1}); r.Counts != want || !slices.Equal(refused, []string{"3280.305(d)(1)", "405.2", "404.2.3"}) {
		t.Errorf("%s; steps: %+v", r.Counts, r.Steps)
	}
	if !slices.Equal(r.Cautions(), []string{review.ScriptedNotice}) {
		t.Errorf("cautions: %q", r.Cautions())
	}
}

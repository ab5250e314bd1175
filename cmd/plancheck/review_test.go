package main

import (
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review"
)

func TestALostFindingIsNotCompliance(t *testing.T) {
	for counts, want := range map[review.Counts]int{
		{Complies: 1}: exitFailed, {InformationMissing: 1}: exitFailed, {DoesNotComply: 1}: exitDoesNotComply,
	} {
		r := &review.Review{Summary: review.Summary{Status: review.Complete, Counts: counts}, Findings: make([]review.Finding, 1), Uncorrected: 1}
		if got := exitStatus([]outcome{{Review: r}}); got != want {
			t.Errorf("%v: got status %d, want %d", counts, got, want)
		}
	}
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

func (r *reviewer) checkRound() error {
	switch {
	case r.set.Changed("resubmits") && r.resubmits == "":
		return errors.New("--resubmits needs the id of a review; plancheck list shows the ids")
	case r.responses != "" && r.resubmits == "":
		return errors.New("--responses needs --resubmits, with the id of the review that they answer")
	}
	return nil
}

// nextRound asks for the next round of a project, with the last round's settings where no flag gives others.
func (r *reviewer) nextRound(svc *review.Service, sub submission) (review.Request, error) {
	files, responses, err := readResubmission(sub, r.responses)
	if err != nil {
		return review.Request{}, err
	}
	req, err := svc.Resubmission(r.resubmits, files, responses)
	if err != nil {
		return req, hintList(err)
	}
	req.Name = sub.name
	given := r.set.Changed
	if given("code") {
		req.Codes = r.codes
	}
	if given("fact") {
		req.Facts = r.facts
	}
	if given("model") || req.Scripted {
		req.Model, req.Scripted = r.model, false
	}
	if given("passes") {
		req.Passes = r.passes()
	}
	if given("part-bytes") {
		req.PartBytes = r.partBytes
	}
	req.WholeBytes = cmp.Or(r.wholeBytes, req.WholeBytes)
	req.Limits.Dollars = cmp.Or(r.limits.Dollars, req.Limits.Dollars) // the run sets the other limits
	return req, nil
}

// readResubmission reads a submission's files and the responses at path, which may be among them.
func readResubmission(sub submission, path string) ([]review.File, *review.File, error) {
	if path == "" {
		files, err := sub.read()
		return files, nil, err
	}
	data, err := readAtMost(path, report.MaxBytes+1)
	if err != nil {
		return nil, nil, fmt.Errorf("--responses: %w", err)
	}
	sub.files = slices.DeleteFunc(slices.Clone(sub.files), func(f reportFile) bool { return isSameFile(f.path, path) })
	if len(sub.files) == 0 {
		return nil, nil, fmt.Errorf("%s is the responses: give the report too", path)
	}
	files, err := sub.read()
	return files, &review.File{Name: filepath.Base(path), Data: data}, err
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

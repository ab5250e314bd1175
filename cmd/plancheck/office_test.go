package main

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/demo"
	"github.com/tenon/tenon/internal/plancheck/letter"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/tenontest"
)

// office2 is a data folder in format 2 with every kind of file, written with scripted models
// by TestFreezeOffice, and what was read from it then. Once released it never changes.
const office2 = "testdata/format-2-office.zip"

var freeze = flag.String("freeze", "", "write a data folder to this new `archive` under testdata")

// readOffice returns all that a data folder holds, as JSON values by name.
func readOffice(t *testing.T, dir string) (values map[string]any) {
	svc := service(t, dir)
	desk, all := letter.NewDesk(svc), map[string]any{}
	keep := func(name string) func(any, error) {
		return func(v any, err error) {
			must(t, err)
			all[name] = v
		}
	}
	keep("standards")(svc.Standards())
	keep("code")(svc.Library().Lookup(t.Context(), "firm", "404.2.3"))
	list, err := svc.List()
	must(t, err)
	for _, sum := range list {
		r, err := svc.Load(t.Context(), sum.ID)
		keep(sum.ID)(r, err)
		keep(sum.ID+" text")(r.Document.Text, nil)
		keep(sum.ID + " details")(desk.Details(r))
		keep(sum.ID + " letters")(desk.Issued(sum.ID))
	}
	encoded, err := json.Marshal(all)
	must(t, errors.Join(err, json.Unmarshal(encoded, &values)))
	return values
}

func thawOffice(t *testing.T) (dir string, read map[string]any) {
	dir = extract(t, office2)
	must(t, json.Unmarshal(readFile(t, dir, "read.json"), &read))
	return filepath.Join(dir, "data"), read
}

func TestFrozenOfficeOpensWhole(t *testing.T) {
	dir, want := thawOffice(t)
	for _, pattern := range []string{
		"codes.db", "journal.db", "office.json", "standard-comments.json",
		"*/*/review.json", "*/*/report-2", "*/*/text-2", "*/*/decisions.json", "*/*/numbering.json",
		"*/*/carried.json", "*/*/responses", "*/*/letter.json", "*/*/letter-*.json",
	} {
		if found, _ := filepath.Glob(filepath.Join(dir, pattern)); len(found) == 0 {
			t.Errorf("the archive has no %s", pattern)
		}
	}
	holds(t, "", readOffice(t, dir), want)
}

func TestFrozenOfficeCarriesOn(t *testing.T) {
	dir, _ := thawOffice(t)
	svc, model := service(t, dir), tenontest.NewServer(t, tenontest.Func(reviewtest.Doors).Forever())
	list, err := svc.List()
	must(t, err)
	id := list[slices.IndexFunc(list, func(s review.Summary) bool { return s.Status != review.Complete })].ID
	before, err := svc.Load(t.Context(), id)
	must(t, err)
	must(t, svc.Run(t.Context(), id, review.RunOptions{Client: model.Client().Options, Limits: review.Limits{Turns: 50}}))
	after, err := svc.Load(t.Context(), id)
	must(t, err)
	if after.Status != review.Complete || len(before.Findings) == 0 || len(after.Findings) < len(before.Findings) {
		t.Errorf("%s with %d findings, after %d", after.Status, len(after.Findings), len(before.Findings))
	}
}

// For a new format: go test ./cmd/plancheck -run TestFreezeOffice -freeze format-3-office.zip
func TestFreezeOffice(t *testing.T) {
	if *freeze == "" {
		t.Skip("it runs only with -freeze")
	}
	root := t.TempDir()
	dir := filepath.Join(root, "data")
	t.Run("add a code", func(t *testing.T) {
		t.Chdir(t.TempDir()) // a code keeps its file's path
		must(t, os.WriteFile("rules.csv", []byte("section,heading,text\n404.2.3,Doors,A door opens 32 inches (815 mm) or more.\n"), 0o600))
		_, err := execute(t, dir, "code add firm rules.csv")
		must(t, err)
	})

	svc, err := review.Open(t.Context(), dir)
	must(t, err)
	reviewTwoRounds(t, svc)
	reviewInPart(t, svc)
	must(t, svc.Close())

	t.Run("read", func(t *testing.T) { // and close it again
		read := readOffice(t, dir)
		maskSentences(read)
		encoded, err := json.MarshalIndent(read, "", " ")
		must(t, errors.Join(err, os.WriteFile(filepath.Join(root, "read.json"), encoded, 0o600)))
	})
	f, err := os.OpenFile(filepath.Join("testdata", *freeze), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	must(t, err)
	archive := zip.NewWriter(f)
	must(t, errors.Join(archive.AddFS(os.DirFS(root)), archive.Close(), f.Close()))
}

// reviewTwoRounds reviews the demo's report, works on it as a reviewer would, and reviews its resubmission.
func reviewTwoRounds(t *testing.T, svc *review.Service) {
	ctx, model := t.Context(), demo.Start(0)
	defer model.Close()
	run := func(req review.Request) *review.Review {
		sum, err := svc.Create(ctx, req)
		must(t, err)
		must(t, svc.Run(ctx, sum.ID, review.RunOptions{Client: model.Client}))
		r, err := svc.Load(ctx, sum.ID)
		must(t, err)
		return r
	}
	first := run(demo.Request())
	const by = "A. Reviewer"
	edit := first.Findings[1].Assessment
	edit.Explanation = "In the reviewer's words."
	own := review.Assessment{Verdict: review.InformationMissing, Explanation: "No sign is shown.", Action: "Show the signs."}
	doors := review.Reference{Code: codes.Digest, Section: "404.2.3"}
	must(t, errors.Join(
		svc.Decide(ctx, first.ID, 1, review.Decision{State: review.Accepted, By: by, Note: "Seen on site."}),
		svc.Decide(ctx, first.ID, 2, review.Decision{State: review.Edited, By: by, Edit: &edit, Hide: review.Hidden{Working: true}}),
		svc.MarkSeen(ctx, first.ID, by, first.Notes[0].Key()),
		svc.AddStandard(ctx, review.Standard{Title: "Signs", Assessment: own, Cite: doors}),
	))
	report, responses := demo.Resubmission()
	req, err := svc.Resubmission(first.ID, []review.File{report}, &responses)
	must(t, err)
	second := run(req)
	_, err = svc.AddComment(ctx, second.ID, review.Comment{Assessment: own, Cite: doors, Passage: 3, By: by})
	must(t, err)
	must(t, svc.Decide(ctx, second.ID, second.Findings[len(second.Findings)-1].Number, review.Decision{State: review.Dismissed, By: by}))
	second, err = svc.Load(ctx, second.ID)
	must(t, err)
	desk := letter.NewDesk(svc)
	must(t, desk.Update(ctx, second, map[string]string{
		"office": "Town of Alder", "reviewer": by, "addressee": "Juniper Design", "project": "Juniper Flats",
	}))
	_, err = desk.Issue(ctx, second, letter.Order{Confirmed: true})
	must(t, err)
}

// reviewInPart begins a review of two files, one of them a PDF, and stops it at its limit on turns.
func reviewInPart(t *testing.T, svc *review.Service) {
	dir, reviews := unzip(t, format2)
	plan := reviews[slices.IndexFunc(reviews, func(r frozenReview) bool { return r.Report == "plan.pdf" })]
	sum, err := svc.Create(t.Context(), review.Request{
		Files: []review.File{
			{Name: "doors.md", Data: reviewtest.Schedule(3)},
			{Name: plan.Report, Data: readFile(t, dir, "reviews", plan.ID, "report")},
		},
		Codes: []string{"firm"}, Model: "claude-sonnet-5-5", PartBytes: 2000, Limits: review.Limits{Turns: 2},
		Facts: []review.Fact{{Name: "use", Value: "office"}},
	})
	must(t, err)
	model := tenontest.NewServer(t, tenontest.Func(reviewtest.Doors).Forever())
	must(t, svc.Run(t.Context(), sum.ID, review.RunOptions{Client: model.Client().Options}))
}

// maskSentences puts the "*" of [holds] for what a release words for people.
func maskSentences(read map[string]any) {
	for _, v := range read {
		r, _ := v.(map[string]any)
		for _, key := range []string{"notice", "warnings"} {
			if r[key] != nil {
				r[key] = "*"
			}
		}
	}
}

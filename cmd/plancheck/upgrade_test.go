package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/pdf"
	"github.com/tenon/tenon/internal/plancheck/quantity"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/store/sqlite"
	"github.com/tenon/tenon/tenontest"
)

// Each archive holds a data folder, written with a scripted model, and read.json, which
// says what the release that wrote it had read. Never change them.
const (
	// The first release's reviews of invented reports that later readers read otherwise:
	// a PDF whose two columns it took for a table, a DOCX with form fields, and Markdown.
	// Each has a finished review, and one that stopped in its second part.
	firstReadings = "testdata/format-1-readings.zip"
	// The same in format 2, and a PDF with a drawing and a table, against a PDF code
	// that has a diagram, a table and a gap.
	format2 = "testdata/format-2.zip"
)

type frozenReview struct {
	ID, Report string
	Complete   bool
	Printed    any                  // part of what show --json printed
	Highlights [][]report.Highlight // of each finding
	Passages   []struct {
		Text       string
		Page, Line int
	}
}

func unzip(t *testing.T, path string) (dir string, reviews []frozenReview) {
	t.Helper()
	dir = extract(t, path)
	must(t, json.Unmarshal(readFile(t, dir, "read.json"), &reviews))
	return filepath.Join(dir, "data"), reviews
}

func extract(t *testing.T, path string) (dir string) {
	t.Helper()
	if testing.Short() {
		t.Skip("reads PDFs")
	}
	archive, err := zip.OpenReader(path)
	must(t, err)
	defer archive.Close()
	dir = t.TempDir()
	must(t, os.CopyFS(dir, archive))
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func service(t *testing.T, dir string) *review.Service {
	t.Helper()
	svc, err := review.Open(t.Context(), dir)
	must(t, err)
	t.Cleanup(func() { svc.Close() })
	return svc
}

// checkWhole checks that a review is what it was, to the byte and the box.
func checkWhole(t *testing.T, svc *review.Service, want frozenReview) {
	t.Helper()
	r, err := svc.Load(t.Context(), want.ID)
	must(t, err)
	// The archives list a sentence beside a finding as not checked only if it has a measure.
	r.Unchecked = slices.DeleteFunc(r.Unchecked, func(p review.Passage) bool {
		return p.Text != r.Document.Passages[p.Index].Text && !quantity.HasMeasure(p.Text)
	})
	encoded, err := json.Marshal(r)
	must(t, err)
	var printed any
	must(t, json.Unmarshal(encoded, &printed))
	holds(t, want.Report, printed, want.Printed)

	quoted := 0
	for i, f := range r.Findings {
		e := f.Evidence
		if got := r.Document.Text[e.Start:e.End]; got != e.Quote {
			t.Errorf("%s: finding %d marks %q, want %q", want.Report, f.Number, got, e.Quote)
		}
		if got := r.Document.Highlights(e.Start, e.End); !slices.EqualFunc(got, want.Highlights[i], sameArea) {
			t.Errorf("%s: finding %d is at %v, want %v", want.Report, f.Number, got, want.Highlights[i])
		}
		quoted = e.Passages[0]
	}
	kept := want.Passages[:quoted+1]
	if want.Complete {
		kept = want.Passages
		if len(r.Document.Passages) != len(kept) {
			t.Fatalf("%s has %d passages, want %d", want.Report, len(r.Document.Passages), len(kept))
		}
	}
	for i, old := range kept {
		if p := r.Document.Passages[i]; p.Text != old.Text || p.Page != old.Page || p.Line != old.Line {
			t.Errorf("%s: passage %d is %q at %s, want %+v", want.Report, i, p.Text, p.Place(), old)
		}
	}
}

func sameArea(a, b report.Highlight) bool {
	return a.Page == b.Page && max(math.Abs(a.X-b.X), math.Abs(a.Y-b.Y), math.Abs(a.W-b.W), math.Abs(a.H-b.H)) < 0.005
}

func formatOf(t *testing.T, dir, id string) int {
	var manifest struct{ Version int }
	must(t, json.Unmarshal(readFile(t, dir, "reviews", id, "review.json"), &manifest))
	return manifest.Version
}

func TestFrozenReviewsOpenWhole(t *testing.T) {
	for _, archive := range []string{firstReadings, format2} {
		dir, reviews := unzip(t, archive)
		for range 2 { // the second time, from the text that the first one stored
			svc := service(t, dir)
			for _, want := range reviews {
				checkWhole(t, svc, want)
				if got := formatOf(t, dir, want.ID); got < 2 {
					t.Errorf("%s is left in format %d", want.Report, got)
				}
			}
		}
	}
}

func TestFrozenReviewsCarryOn(t *testing.T) {
	door := regexp.MustCompile(`Door \d+ opens \d+ in clear\.`)
	for _, archive := range []string{firstReadings, format2} {
		dir, reviews := unzip(t, archive)
		svc, model := service(t, dir), tenontest.NewServer(t, tenontest.Func(reviewtest.Doors).Forever())
		for _, old := range slices.DeleteFunc(reviews, func(r frozenReview) bool { return r.Complete }) {
			req := review.Request{
				Name: old.Report, Data: readFile(t, dir, "reviews", old.ID, "report"),
				Codes: []string{"named"}, Model: "claude-sonnet-5-5", PartBytes: 2000, Reuse: true,
			}
			for range 2 { // before and after the upgrade
				if sum, err := svc.Create(t.Context(), req); err != nil || sum.ID != old.ID {
					t.Fatalf("%s: got review %s, want %s: %v", old.Report, sum.ID, old.ID, err)
				}
				must(t, svc.Run(t.Context(), old.ID, review.RunOptions{Client: model.Client().Options}))
			}
			r, err := service(t, dir).Load(t.Context(), old.ID)
			must(t, err)

			var got, want []string
			for _, p := range old.Passages {
				want = append(want, door.FindAllString(p.Text, -1)...)
			}
			for _, f := range r.Findings {
				e := f.Evidence
				got = append(got, r.Document.Text[e.Start:e.End])
				if e.Page > 0 && len(r.Document.Highlights(e.Start, e.End)) != 1 {
					t.Errorf("%s: finding %d has no highlight", old.Report, f.Number)
				}
			}
			slices.Sort(got)
			slices.Sort(want)
			if r.Status != review.Complete || !slices.Equal(slices.Compact(got), want) {
				t.Errorf("%s is %s with findings on %q, want %q", old.Report, r.Status, got, want)
			}
		}
	}
}

func TestTextThatAnEarlierReaderMissedIsNotLost(t *testing.T) {
	dir, reviews := unzip(t, firstReadings)
	svc := service(t, dir)
	for _, old := range slices.DeleteFunc(reviews, func(r frozenReview) bool { return r.Report != "form.docx" }) {
		r, err := svc.Load(t.Context(), old.ID)
		must(t, err)
		warned := strings.Contains(strings.Join(r.Warnings, " "), "review the report afresh")
		if fields := strings.Count(r.Document.Text, "19 mm"); warned != old.Complete || !old.Complete && fields != 6 {
			t.Errorf("complete is %v: it has %d of the six fields, and warns of %q", old.Complete, fields, r.Warnings)
		}
	}
}

func TestReviewThatIsRunningElsewhereIsReadAndLeftAlone(t *testing.T) {
	dir, reviews := unzip(t, firstReadings)
	svc := service(t, dir)
	for _, want := range reviews {
		lock := flock.New(filepath.Join(dir, "reviews", want.ID, "run.lock"))
		must(t, lock.Lock())
		checkWhole(t, svc, want)
		during := formatOf(t, dir, want.ID)
		must(t, lock.Close())
		checkWhole(t, svc, want)
		if after := formatOf(t, dir, want.ID); during != 1 || after == 1 {
			t.Errorf("%s had format %d while it was locked, and %d after", want.Report, during, after)
		}
	}
}

func TestUpgradeSurvivesACrashAndARace(t *testing.T) {
	dir, reviews := unzip(t, firstReadings)
	for _, old := range reviews { // as if a process had died before it replaced the manifest
		must(t, os.WriteFile(filepath.Join(dir, "reviews", old.ID, "text"), []byte("half"), 0o600))
	}
	var wg sync.WaitGroup
	model := tenontest.NewServer(t)
	for _, old := range slices.Repeat(reviews[:2], 2) {
		cmd := child(t, dir, model, "show", old.ID)
		wg.Go(func() {
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	wg.Wait()
	for _, want := range reviews {
		checkWhole(t, service(t, dir), want)
	}
}

func TestReadOnlyFolderOpens(t *testing.T) {
	dir, reviews := unzip(t, firstReadings)
	chmod := func(mode fs.FileMode) {
		must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			if path == dir || strings.HasSuffix(path, "journal.db") { // SQLite needs these for the journal's log
				return nil
			}
			return os.Chmod(path, mode)
		}))
	}
	chmod(0o500)
	t.Cleanup(func() { chmod(0o700) })
	library := readFile(t, dir, "codes.db")
	if os.WriteFile(filepath.Join(dir, "codes.db"), library, 0o600) == nil {
		t.Skip("this user can write to read-only files")
	}
	svc := service(t, dir)
	for _, want := range reviews {
		checkWhole(t, svc, want)
	}
	_, err := svc.Library().Lookup(t.Context(), "named", "404.2.3")
	must(t, err)
	if svc.Library().Remove(t.Context(), "named") == nil || !bytes.Equal(readFile(t, dir, "codes.db"), library) {
		t.Error("a read-only library was changed")
	}
}

func TestFirstReleasesPDFCodesAskToBeImportedAgain(t *testing.T) {
	dir, reviews := unzip(t, firstReadings)
	list, err := service(t, dir).Library().List(t.Context())
	must(t, err)
	// Only "named" has an extension. The others are told by what their importer left.
	want := map[string]bool{"named": true, "diagram": true, "headings": true, "rules": false, codes.Digest: false}
	for _, code := range list {
		if code.ImportAgain != want[code.Name] || len(list) != len(want) {
			t.Errorf("got %+v", code)
		}
	}
	for _, args := range []string{"code list", "code show named 404.2.3", "code search named door", "code search named zzz", "show " + reviews[0].ID} {
		text, err := execute(t, dir, args)
		must(t, err)
		asJSON, err := execute(t, dir, args+" --json")
		must(t, err)
		if !strings.Contains(text, "Code named should be imported again") || !strings.Contains(asJSON, `"import_again": true`) {
			t.Errorf("%s printed %s%s", args, text, asJSON)
		}
	}
}

// A part never begins if its scan cannot be drawn, and the run goes on to the next.
func TestPartThatWasSkippedKeepsLaterFindingsInPlace(t *testing.T) {
	dir, reviews := unzip(t, firstReadings)
	old := reviews[slices.IndexFunc(reviews, func(r frozenReview) bool { return r.Report == "form.docx" && r.Complete })]
	store, err := sqlite.Open(t.Context(), filepath.Join(dir, "journal.db"))
	must(t, err)
	must(t, errors.Join(store.Delete(t.Context(), old.ID+"/2"), store.Close()))
	manifest := filepath.Join(dir, "reviews", old.ID, "review.json")
	must(t, os.WriteFile(manifest, bytes.Replace(readFile(t, manifest), []byte(`"complete"`), []byte(`"incomplete"`), 1), 0o600))

	svc, model := service(t, dir), tenontest.NewServer(t, tenontest.Func(reviewtest.Doors).Forever())
	must(t, svc.Run(t.Context(), old.ID, review.RunOptions{Client: model.Client().Options}))
	r, err := svc.Load(t.Context(), old.ID)
	must(t, err)
	for _, f := range r.Findings {
		if e := f.Evidence; r.Document.Text[e.Start:e.End] != e.Quote {
			t.Errorf("finding %d marks %q, want %q", f.Number, r.Document.Text[e.Start:e.End], e.Quote)
		}
	}
	if r.Status != review.Complete || len(r.Findings) != 6 {
		t.Errorf("%s with %d findings in %s", r.Status, len(r.Findings), r.Document.Text)
	}
}

func TestFrozenPDFCodeKeepsItsPagesAndGaps(t *testing.T) {
	dir, reviews := unzip(t, format2)
	const gap = "the numbering skips 404.2.5 to 404.2.8"
	for _, args := range []string{"code list", "code show named 404.2.3", "code search named door", "code search named zzz", "show " + reviews[0].ID} {
		text, err := execute(t, dir, args)
		must(t, err)
		asJSON, err := execute(t, dir, args+" --json")
		must(t, err)
		if !strings.Contains(text, "Code named is incomplete: "+gap) || !strings.Contains(asJSON, `"`+gap+`"`) {
			t.Errorf("%s printed %s%s", args, text, asJSON)
		}
	}
	if _, err := execute(t, dir, "code show named 404.2.5"); err == nil || !strings.Contains(err.Error(), gap) {
		t.Errorf("a missing section: %v", err)
	}
	for caption, section := range map[string]string{"Diagram 1": "§ 404.2.3", "Table 1": "§ 404.2.4"} {
		text, err := execute(t, dir, "code show named "+caption)
		if !strings.Contains(text, section) || !strings.Contains(text, "Printed on page 1") {
			t.Errorf("%v: %s", err, text)
		}
	}
	svc := service(t, dir)
	r, err := svc.Load(t.Context(), reviews[0].ID)
	must(t, err)
	cited := r.Findings[0].Citation
	if len(cited.Regions) != 2 || cited.Regions[1].Rect != (pdf.Rect{X: 0.1176, Y: 0.2516, W: 0.4388, H: 0.1872}) {
		t.Fatalf("the finding's regions are %+v", cited.Regions)
	}
	_, err = svc.Library().Draw(t.Context(), cited.PDF, 1, cited.Regions[1].Rect)
	must(t, err)
}

func TestFrozenPDFReportKeepsItsFigureAndTable(t *testing.T) {
	dir, reviews := unzip(t, format2)
	plan := reviews[slices.IndexFunc(reviews, func(r frozenReview) bool { return r.Report == "plan.pdf" })]
	doc, err := service(t, dir).Document(t.Context(), plan.ID)
	must(t, err)
	figure, row := doc.Passages[2], doc.Passages[5]
	if figure.Kind != report.Figure || figure.Area != (pdf.Rect{X: 0.1626, Y: 0.1759, W: 0.3938, H: 0.153}) {
		t.Errorf("the figure is %+v", figure)
	}
	if row.Header != "Door | Width (in) | Height (in)" || row.Table != 1 || row.Row != 2 {
		t.Errorf("the row is %+v", row)
	}
	_, err = doc.Image(t.Context(), figure.Index)
	must(t, err)
}

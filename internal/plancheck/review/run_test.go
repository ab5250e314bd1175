package review_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/tenontest"
)

// wantDoors checks that a schedule's review is complete, with one finding for each door.
func wantDoors(t *testing.T, r *review.Review, n int) {
	t.Helper()
	quotes := map[string]bool{}
	for i, f := range r.Findings {
		if quotes[f.Evidence.Quote] = true; f.Number != i+1 {
			t.Errorf("finding %d has the number %d", i+1, f.Number)
		}
	}
	want := review.Counts{DoesNotComply: n / 3, Complies: n - n/3}
	if r.Status != review.Complete || r.Counts != want || len(quotes) != n || len(r.Cautions()) > 0 {
		t.Fatalf("%s with %+v on %d doors, want %+v; cautions %q; steps %+v", r.Status, r.Counts, len(quotes), want, r.Cautions(), r.Steps)
	}
}

func TestLongReportInParts(t *testing.T) {
	if testing.Short() {
		t.Skip("checks 70 findings, one after another")
	}
	f := open(t, t.TempDir())
	id := f.create(review.Request{Name: "doors.md", Data: reviewtest.Schedule(70), Limits: review.Limits{Parallel: 1}})
	var parts []int
	check(t, f.Run(t.Context(), id, review.RunOptions{Client: tenontest.NewServer(t, doors).Client().Options, OnEvent: func(e review.Event) {
		if e.Kind == review.EventPartEnd {
			parts = append(parts, e.Summary.PartsDone)
		}
	}}))
	if wantDoors(t, f.load(id), 70); !slices.Equal(parts, []int{1, 2, 3, 4}) {
		t.Errorf("progress: %v", parts)
	}
}

func TestResumeAfterAnyEvent(t *testing.T) {
	dir, stride := t.TempDir(), 1
	if testing.Short() {
		stride = 5
	}
	first, second := open(t, dir), open(t, dir)
	for stop := 1; ; stop += stride {
		id, seen := first.schedule(2), 0
		ctx, cancel := context.WithCancel(t.Context())
		err := first.Run(ctx, id, review.RunOptions{Client: tenontest.NewServer(t, doors).Client().Options, OnEvent: func(review.Event) {
			if seen++; seen == stop {
				cancel()
			}
		}})
		if cancel(); seen < stop {
			return
		}
		before := second.load(id)
		if err != nil && (!errors.Is(err, context.Canceled) || before.Status != review.Pending) {
			t.Fatalf("stopped at event %d: %v, %s", stop, err, before.Status)
		}
		model := tenontest.NewServer(t, doors)
		after := second.run(id, model)
		wantDoors(t, after, 2)
		if asked := len(model.Requests()); before.Usage.Turns+asked != 6 || after.Usage.Turns != 6 {
			t.Errorf("stopped at event %d: %d replies were recorded and %d more asked for, want 6 in all", stop, before.Usage.Turns, asked)
		}
	}
}

func TestFailedPartIsNotDropped(t *testing.T) {
	f := open(t, t.TempDir())
	id := f.schedule(3)
	r := f.run(id, tenontest.NewServer(t, tenontest.Say("No.").Stop("refusal"), doors))
	if r.Status != review.Incomplete || r.PartsDone != 2 || !strings.Contains(r.Cautions()[0], "Part 1 of 3 (line 1 to line 5) is not fully reviewed: the model declined") {
		t.Fatalf("%s with %d parts done: %q", r.Status, r.PartsDone, r.Cautions())
	}
	second := r.Findings[0]
	r = f.run(id, tenontest.NewServer(t, doors))
	if wantDoors(t, r, 3); r.Findings[0].Evidence.Quote != second.Evidence.Quote {
		t.Errorf("finding 1 was %q and is now %q", second.Evidence.Quote, r.Findings[0].Evidence.Quote)
	}
}

func TestQuotationMayComeFromAnotherPart(t *testing.T) {
	f := open(t, t.TempDir())
	other := input{
		"report_quote": "Door 2 opens", "section": "404.2.3", "section_quote": "32 inches", "verdict": "complies", "explanation": "Wide.",
	}
	r := f.run(f.schedule(2), tenontest.NewServer(t, tenontest.Reply(lookup("404.2.3"), record(other)), tenontest.Say("Done."), doors))
	if len(r.Findings) != 2 || r.Findings[0].Part != 1 || r.Findings[0].Evidence.Place != "line 9" {
		t.Errorf("steps: %+v", r.Steps)
	}
}

func TestModelOutOfReachStopsTheRun(t *testing.T) {
	f := open(t, t.TempDir())
	id, model := f.schedule(3), tenontest.NewServer(t, tenontest.Fail(401, "invalid x-api-key"))
	err := f.Run(t.Context(), id, review.RunOptions{Client: model.Client().Options})
	if r := f.load(id); err == nil || !strings.HasSuffix(err.Error(), "check ANTHROPIC_API_KEY") || r.Status != review.Incomplete || len(r.Cautions()) != 2 || !strings.HasPrefix(r.Cautions()[1], "Parts 2 to 3 of 3") {
		t.Fatalf("%v, %s, %q", err, r.Status, r.Cautions())
	}
	wantDoors(t, f.run(id, tenontest.NewServer(t, doors)), 3)
}

func TestTurnLimit(t *testing.T) {
	f := open(t, t.TempDir())
	id, model := f.schedule(1), tenontest.NewServer(t, doors)
	for _, want := range []review.Status{review.Incomplete, review.Incomplete, review.Complete} {
		check(t, f.Run(t.Context(), id, review.RunOptions{Client: model.Client().Options, Limits: review.Limits{Turns: 1}}))
		if r := f.load(id); r.Status != want {
			t.Fatalf("%s after %d replies, want %s", r.Status, r.Usage.Turns, want)
		}
	}
	wantDoors(t, f.load(id), 1)
}

func TestCostLimitSpansPartsAndRuns(t *testing.T) {
	f := open(t, t.TempDir())
	model := tenontest.NewServer(t, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		return reviewtest.Doors(r).Usage(1000, 100)
	}).Forever())
	reply := f.run(f.schedule(1), model).Usage.Dollars / 3
	id := f.schedule(3)
	for _, test := range []struct {
		limit      float64
		unattended bool
		replies    int
	}{{3.5, true, 4}, {0, false, 4}, {9, true, 4}, {-1, true, 4}, {4.5, false, 5}, {7.5, false, 8}} {
		err := f.Run(t.Context(), id, review.RunOptions{Client: model.Client().Options, Limits: review.Limits{Dollars: test.limit * reply}, Unattended: test.unattended})
		if r := f.load(id); !errors.Is(err, review.ErrCost) || r.Usage.Turns != test.replies || r.Status != review.Incomplete {
			t.Fatalf("%+v: %v, %s after %d replies", test, err, r.Status, r.Usage.Turns)
		}
	}
	check(t, f.Run(t.Context(), id, review.RunOptions{Client: model.Client().Options, Limits: review.Limits{Dollars: -1}}))
	wantDoors(t, f.load(id), 3)

	local := entrance
	local.Model = "local"
	if err := f.Run(t.Context(), f.create(local), review.RunOptions{Client: model.Client().Options, Limits: review.Limits{Dollars: 1}}); err == nil || !strings.Contains(err.Error(), "price of local") {
		t.Errorf("a limit on an unknown price: %v", err)
	}
}

func TestCancel(t *testing.T) {
	t.Parallel() // it waits a second for a lock
	dir := t.TempDir()
	f, other := open(t, dir), open(t, dir)
	id, asked := f.schedule(1), make(chan struct{})
	model := tenontest.NewServer(t, tenontest.Reply(tenontest.Wait(func(ctx context.Context) { close(asked); <-ctx.Done() })).Stall(), doors)
	done := make(chan error)
	go func() { done <- f.Run(t.Context(), id, review.RunOptions{Client: model.Client().Options}) }()
	<-asked
	if got := other.load(id).Status; got != review.Running {
		t.Errorf("another process sees it as %s", got)
	}
	for _, err := range []error{other.Run(t.Context(), id, review.RunOptions{Client: model.Client().Options}), other.Delete(t.Context(), id)} {
		if !errors.Is(err, review.ErrRunning) {
			t.Errorf("while it runs: %v", err)
		}
	}
	if !f.Cancel(id) || !errors.Is(<-done, context.Canceled) || f.load(id).Status != review.Cancelled || f.Cancel(id) {
		t.Errorf("after Cancel it is %s", f.load(id).Status)
	}
	wantDoors(t, other.run(id, model), 1)
}

func TestReuse(t *testing.T) {
	f := open(t, t.TempDir())
	req := entrance
	req.Reuse = true
	id := f.create(req)
	for name, change := range map[string]func(*review.Request){
		"":      func(*review.Request) {},
		"fresh": func(r *review.Request) { r.Reuse, r.Name = false, "copy.md" },
		"text":  func(r *review.Request) { r.Data = []byte("Another report.") },
		"model": func(r *review.Request) { r.Model = "local" },
	} {
		changed := req
		if change(&changed); (f.create(changed) == id) != (name == "") {
			t.Errorf("change %q: wrong about reusing the review", name)
		}
	}
}

func TestDecide(t *testing.T) {
	f := open(t, t.TempDir())
	id := f.schedule(3)
	unchecked := len(f.run(id, tenontest.NewServer(t, doors)).Unchecked)
	edit := review.Assessment{Verdict: review.InformationMissing, Explanation: "Which leaf?", Action: "Say."}
	check(t, f.Decide(t.Context(), id, 1, review.Decision{State: review.Edited, Edit: &edit}))
	check(t, f.Decide(t.Context(), id, 2, review.Decision{State: review.Accepted}))
	check(t, f.Decide(t.Context(), id, 3, review.Decision{State: review.Dismissed}))

	again := open(t, f.dir)
	list, err := again.List()
	r, want := again.load(id), review.Counts{Complies: 1, InformationMissing: 1, Dismissed: 1}
	if check(t, err); r.Counts != want || list[0].Counts != want || len(r.Unchecked) != unchecked+1 {
		t.Errorf("loaded %+v, listed %+v, with %d passages unchecked", r.Counts, list[0].Counts, len(r.Unchecked))
	}
	if first := r.Findings[0]; first.Assessment != edit || first.Original.Verdict != review.Complies {
		t.Errorf("edited: %+v, from %+v", first.Assessment, first.Original)
	}
	for _, bad := range []review.Decision{{State: "maybe"}, {State: review.Edited}, {State: review.Accepted, Note: strings.Repeat("x", 30_000)}} {
		if err := f.Decide(t.Context(), id, 1, bad); !errors.Is(err, review.ErrDecision) {
			t.Errorf("state %q: %v", bad.State, err)
		}
	}
	if err := f.Decide(t.Context(), id, 4, review.Decision{}); !errors.Is(err, review.ErrNotFound) {
		t.Errorf("no such finding: %v", err)
	}
	for n := 1; n <= 3; n++ {
		check(t, f.Decide(t.Context(), id, n, review.Decision{}))
	}
	wantDoors(t, f.load(id), 3)
}

func TestDamagedReviewSpoilsNoOther(t *testing.T) {
	f := open(t, t.TempDir())
	good, bad := f.schedule(1), f.schedule(1)
	for _, c := range [][2]string{{`{"version":99}`, "upgrade plancheck"}, {`{"version":1}`, "is damaged"}, {`{"vers`, "is damaged"}} {
		text, want := c[0], c[1]
		check(t, os.WriteFile(filepath.Join(f.dir, "reviews", bad, "review.json"), []byte(text), 0o600))
		if list, err := f.List(); len(list) != 1 || list[0].ID != good || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: listed %d, %v", text, len(list), err)
		}
	}
	check(t, f.Delete(t.Context(), good))
	check(t, f.Delete(t.Context(), bad))
	for _, id := range []string{good, bad, "..", ""} {
		if _, err := f.Load(t.Context(), id); !errors.Is(err, review.ErrNotFound) {
			t.Errorf("Load(%q): %v", id, err)
		}
	}
}

// BenchmarkReview times all but the model's thinking, with three findings a page.
func BenchmarkReview(b *testing.B) {
	for _, pages := range []int{50, 500} {
		b.Run(fmt.Sprint(pages), func(b *testing.B) {
			b.ReportAllocs()
			f, data := open(b, b.TempDir()), reviewtest.Schedule(3*pages)
			for b.Loop() {
				if r := f.run(f.create(review.Request{Name: "doors.md", Data: data}), tenontest.NewServer(b, doors)); len(r.Findings) != 3*pages {
					b.Fatalf("%d findings", len(r.Findings))
				}
			}
		})
	}
}

func TestAFindingOutlastsAFailingStore(t *testing.T) {
	f := open(t, t.TempDir())
	id, model := f.schedule(1), tenontest.NewServer(t, doors)
	db, err := sqlite3.Open(filepath.Join(f.dir, "journal.db"))
	check(t, err)
	defer db.Close()
	// The opening, the task, a reply, a lookup, a reply and the call's start come before its result.
	check(t, db.Exec(`PRAGMA busy_timeout = 60000; CREATE TRIGGER refuse BEFORE INSERT ON records
		WHEN NEW.position = 6 BEGIN SELECT raise(ABORT, 'no room'); END`))

	var retries, findings int
	check(t, f.Run(t.Context(), id, review.RunOptions{Client: model.Client().Options, OnEvent: func(e review.Event) {
		switch {
		case e.Kind == review.EventRetry:
			retries++
			if err := db.Exec(`DROP TRIGGER refuse`); err != nil {
				t.Error(err)
			}
		case e.Kind == review.EventStep && e.Step.Tool == review.RecordTool:
			findings++
		}
	}}))
	wantDoors(t, f.load(id), 1)
	if requests := len(model.Requests()); retries != 1 || findings != 1 || requests != 3 {
		t.Errorf("%d retries, %d findings reported and %d requests; want 1, 1 and 3", retries, findings, requests)
	}
}

package review_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/tenontest"
)

// sideBySide starts a review of six doors, one to a part, with every pass and three parts at once.
func (f folder) sideBySide() string {
	return f.createAsIs(review.Request{
		Name: "doors.md", Data: reviewtest.Schedule(6), PartBytes: 2_000, WholeBytes: 100_000, Limits: review.Limits{Parallel: 3},
		Passes: []review.Pass{review.Facts, review.Checks, review.Omissions, review.Conflicts},
	})
}

// inStep is the scripted model, with replies of one size. It gives no part its first
// reply until three have asked for one.
func inStep(t *testing.T) *tenontest.Server {
	var mu sync.Mutex
	asked, three := 0, make(chan struct{})
	return tenontest.NewServer(t, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		if !strings.HasPrefix(taskOf(r), "part") || r.Turn() > 0 {
			return reviewtest.Doors(r).Usage(1000, 100)
		}
		mu.Lock()
		defer mu.Unlock()
		if asked++; asked == 3 {
			close(three)
		}
		wait := tenontest.Wait(func(ctx context.Context) {
			select {
			case <-three:
			case <-ctx.Done():
			}
		})
		return tenontest.Reply(wait, lookup("404.2.3")).Usage(1000, 100)
	}).Forever())
}

// sideBySideReplies is three for each part, and one for each other pass.
const sideBySideReplies = 6*3 + 3

func TestPartsRunSideBySide(t *testing.T) {
	f := open(t, t.TempDir())
	id := f.sideBySide()
	var begun []string
	running, most, ended := 0, 0, 0
	onEvent := func(e review.Event) {
		switch e.Kind {
		case review.EventPart:
			begun = append(begun, e.Part.Name())
			running++
			most = max(most, running)
			if e.Part.Pass == review.Conflicts && e.Summary.PartsDone < 6 || e.Part.Pass == "" && e.Summary.PassesDone != 1 {
				t.Errorf("%s began with %+v", e.Part.Name(), e.Summary)
			}
		case review.EventPartEnd:
			running--
			ended++
			if r := f.load(id); e.Summary.PartsDone+e.Summary.PassesDone < ended || r.PartsDone < e.Summary.PartsDone || r.Status != review.Running {
				t.Errorf("%d have ended, the event has %+v, and Load %+v", ended, e.Summary, r.Summary)
			}
		}
	}
	check(t, f.Run(t.Context(), id, review.RunOptions{Client: inStep(t).Client().Options, OnEvent: onEvent}))
	if most != 3 || ended != 9 || begun[0] != "the facts pass" {
		t.Errorf("%d ran at once and %d ended, of %q", most, ended, begun)
	}
	r := f.load(id)
	wantDoors(t, r, 6)
	if list, _ := f.List(); list[0].Counts != r.Counts || list[0].Usage != r.Usage || r.Usage.Turns != sideBySideReplies {
		t.Errorf("listed %+v, and loaded %+v", list[0], r.Summary)
	}
}

func TestCancelAmongParts(t *testing.T) {
	f, stride := open(t, t.TempDir()), 5
	if testing.Short() {
		stride = 20
	}
	for stop := 4; stop < 48; stop += stride {
		id, seen := f.sideBySide(), 0
		err := f.Run(t.Context(), id, review.RunOptions{Client: inStep(t).Client().Options, OnEvent: func(review.Event) {
			if seen++; seen == stop {
				f.Cancel(id)
			}
		}})
		later := open(t, f.dir)
		before := later.load(id)
		if !errors.Is(err, context.Canceled) || before.Status != review.Cancelled {
			t.Fatalf("cancelled at event %d: %v, %s", stop, err, before.Status)
		}
		model := tenontest.NewServer(t, doors)
		after := later.run(id, model)
		wantDoors(t, after, 6)
		if asked := len(model.Requests()); before.Usage.Turns+asked != sideBySideReplies {
			t.Errorf("cancelled at event %d: %d replies were recorded and %d more asked for", stop, before.Usage.Turns, asked)
		}
		for _, old := range before.Findings {
			isSame := func(f review.Finding) bool { return f.Number == old.Number && f.Evidence.Quote == old.Evidence.Quote }
			if !slices.ContainsFunc(after.Findings, isSame) {
				t.Errorf("cancelled at event %d: finding %d has changed", stop, old.Number)
			}
		}
	}
}

func TestCostLimitAmongParts(t *testing.T) {
	f := open(t, t.TempDir())
	price := f.run(f.sideBySide(), inStep(t)).Usage.Dollars / sideBySideReplies
	for _, allowed := range []int{2, 5, 12} {
		id := f.sideBySide()
		limits := review.Limits{Dollars: (float64(allowed) - 0.5) * price}
		err := f.Run(t.Context(), id, review.RunOptions{Client: inStep(t).Client().Options, Limits: limits})
		// Each of the two other parts may have asked for a reply by the time that the limit is reached.
		r := f.load(id)
		if !errors.Is(err, review.ErrCost) || r.Status != review.Incomplete || r.Usage.Turns < allowed || r.Usage.Turns > allowed+2 {
			t.Fatalf("with money for %d replies: %v, %s after %d", allowed, err, r.Status, r.Usage.Turns)
		}
		wantText(t, strings.Join(r.Cautions(), " "), "cost limit", "The conflicts pass is not finished")

		model := tenontest.NewServer(t, doors)
		if err := f.Run(t.Context(), id, review.RunOptions{Client: model.Client().Options}); !errors.Is(err, review.ErrCost) || len(model.Requests()) > 0 {
			t.Errorf("run again under the same limit: %v after %d requests", err, len(model.Requests()))
		}
		check(t, f.Run(t.Context(), id, review.RunOptions{Client: model.Client().Options, Limits: review.Limits{Dollars: -1}}))
		if wantDoors(t, f.load(id), 6); r.Usage.Turns+len(model.Requests()) != sideBySideReplies {
			t.Errorf("%d replies, and then %d", r.Usage.Turns, len(model.Requests()))
		}
	}
}

func TestTwoPartsRecordOneFindingOnce(t *testing.T) {
	f := open(t, t.TempDir())
	same := replies(lookup("404.2.3"), record(doorRule.with(input{
		"report_quote": "Door 3 opens 30 in clear.", "provided": "30 in", "section": "404.2.3", "section_quote": "32 inches (815 mm)", "exception": "None applies.",
	})))
	r := f.run(f.sideBySide(), script{"part 1": same, "part 2": same, "part 3": same}.serve(t))
	if wantFindings(t, r, 1); r.Uncorrected != 0 {
		t.Errorf("warnings: %q", r.Warnings)
	}
}

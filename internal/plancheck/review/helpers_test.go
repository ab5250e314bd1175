package review_test

import (
	"maps"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/tenontest"
)

type input map[string]any

// with returns a changed copy. A nil value removes its field.
func (in input) with(changes input) input {
	in = maps.Clone(in)
	maps.Copy(in, changes)
	maps.DeleteFunc(in, func(_ string, v any) bool { return v == nil })
	return in
}

func lookup(section string) tenontest.Block {
	return tenontest.Call(review.LookupTool, input{"section": section})
}

func record(in input) tenontest.Block { return tenontest.Call(review.RecordTool, in) }

var doors = tenontest.Func(reviewtest.Doors).Forever()

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A folder is a Service whose errors end the test.
type folder struct {
	*review.Service
	t   testing.TB
	dir string
}

func open(t testing.TB, dir string) folder {
	t.Helper()
	svc, err := review.Open(t.Context(), dir)
	check(t, err)
	t.Cleanup(func() { svc.Close() })
	return folder{svc, t, dir}
}

// create starts a review of the checks alone, unless the request names its passes.
func (f folder) create(req review.Request) string {
	f.t.Helper()
	if req.Passes == nil {
		req.Passes = []review.Pass{review.Checks}
	}
	return f.createAsIs(req)
}

func (f folder) createAsIs(req review.Request) string {
	f.t.Helper()
	sum, err := f.Create(f.t.Context(), req)
	check(f.t, err)
	return sum.ID
}

// schedule starts a review of n doors, one to a part.
func (f folder) schedule(n int) string {
	return f.createAsIs(review.Request{Name: "doors.md", Data: reviewtest.Schedule(n), PartBytes: 2_000})
}

func (f folder) load(id string) *review.Review {
	f.t.Helper()
	r, err := f.Load(f.t.Context(), id)
	check(f.t, err)
	return r
}

func (f folder) run(id string, model *tenontest.Server) *review.Review {
	f.t.Helper()
	check(f.t, f.Run(f.t.Context(), id, review.RunOptions{Client: model.Client().Options}))
	return f.load(id)
}

// play reviews a report with a model that makes the calls in one reply.
func (f folder) play(req review.Request, calls ...tenontest.Block) *review.Review {
	f.t.Helper()
	return f.run(f.create(req), tenontest.NewServer(f.t, tenontest.Reply(calls...), tenontest.Say("Done.")))
}

func (f folder) addCode(name string, provisions ...codes.Provision) {
	f.t.Helper()
	_, err := f.Library().Add(f.t.Context(), name, codes.Document{Title: "Code of " + name, Edition: "2025", Provisions: provisions})
	check(f.t, err)
}

func lastStep(r *review.Review) review.Step { return r.Steps[len(r.Steps)-1] }

package letter_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/export"
	"github.com/tenon/tenon/internal/plancheck/letter"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

var details = map[string]string{
	"office": "Town of Alder", "reviewer": "A. Okafor", "addressee": "Juniper Design\n4 Mill Lane", "project": "Juniper Flats", "permit": "BP-114",
}

// An office has a scripted model that fails a ramp of 1:10.
type office struct {
	*letter.Desk
	t   testing.TB
	svc *review.Service
	id  string
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newOffice(t testing.TB) *office {
	svc, err := review.Open(t.Context(), t.TempDir())
	must(t, err)
	t.Cleanup(func() { svc.Close() })
	o := &office{Desk: letter.NewDesk(svc), t: t, svc: svc}
	model := tenontest.NewServer(t,
		tenontest.Reply(tenontest.Call(review.LookupTool, `{"section":"405.2"}`)),
		tenontest.Reply(tenontest.Call(review.RecordTool, map[string]any{
			"report_quote": "The ramp has a running slope of 1:10.", "section": "405.2", "section_quote": "The running slope of a ramp may be at most 1:12.",
			"provided": "1:10", "relation": "at_most", "limit": "1:12", "verdict": review.DoesNotComply, "severity": review.Major,
			"explanation": "The ramp is too steep.", "exception": "None applies.", "action": "Flatten the ramp.",
		})),
		tenontest.Say("Done."))
	o.id = o.create(review.Request{}).ID
	must(t, svc.Run(t.Context(), o.id, review.RunOptions{Client: model.Client().Options}))
	return o
}

func (o *office) create(req review.Request) *review.Review {
	req.Name, req.Data, req.Passes = "ramp.md", []byte("The ramp has a running slope of 1:10.\n"), []review.Pass{review.Checks}
	sum, err := o.svc.Create(o.t.Context(), req)
	must(o.t, err)
	r, err := o.svc.Load(o.t.Context(), sum.ID)
	must(o.t, err)
	return r
}

func (o *office) load() *review.Review {
	r, err := o.svc.Load(o.t.Context(), o.id)
	must(o.t, err)
	return r
}

func (o *office) draft() *letter.Letter {
	l, err := o.Draft(o.load())
	must(o.t, err)
	return l
}

func TestEditedVerdictIsConsistent(t *testing.T) {
	o := newOffice(t)
	has(t, words(o.draft()), "> 1:12", "None applies.", "Flatten the ramp.")
	edit := review.Assessment{Verdict: review.Complies, Severity: review.Major, Explanation: "The site is an existing one.", Action: "Flatten the ramp."}
	must(t, o.svc.Decide(t.Context(), o.id, 1, review.Decision{State: review.Edited, Edit: &edit, By: "A. Okafor"}))
	has(t, words(o.draft()), "There are no comments.", "found to comply", "The site is an existing one.")

	var table bytes.Buffer
	must(t, export.CSV.Write(&table, o.load()))
	for _, text := range []string{words(o.draft()), table.String()} {
		lacks(t, text, "> 1:12", "None applies", "Flatten", "major", "too steep")
	}
	rows, err := csv.NewReader(&table).ReadAll()
	must(t, err)
	if last := len(rows[0]) - 4; !slices.Equal(slices.Concat(rows[0][last:], rows[1][last:]), []string{"round", "outcome", "response", "decided_by", "1", "", "", "A. Okafor"}) {
		t.Errorf("the CSV is %q", rows)
	}
}

func TestIssuedLetterIsKept(t *testing.T) {
	o := newOffice(t)
	refused := func(r *review.Review, order letter.Order, want error, text string) {
		t.Helper()
		if _, err := o.Issue(t.Context(), r, order); !errors.Is(err, want) || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
	refused(o.load(), letter.Order{Confirmed: true}, letter.ErrNotReady, "addressee, project, reviewer, office")
	must(t, o.Update(t.Context(), o.load(), details))
	refused(o.load(), letter.Order{}, letter.ErrUnconfirmed, "finding 1 is undecided")
	must(t, o.svc.Decide(t.Context(), o.id, 1, review.Decision{State: review.Accepted}))
	unfinished := o.load()
	unfinished.Status = review.Incomplete
	refused(unfinished, letter.Order{}, letter.ErrUnconfirmed, "not finished")
	unfinished.Status = review.Running
	refused(unfinished, letter.Order{Confirmed: true}, letter.ErrNotReady, "still running")

	seen := o.draft().Digest
	_, err := o.svc.AddComment(t.Context(), o.id, review.Comment{
		Assessment: review.Assessment{Verdict: review.InformationMissing, Explanation: "No landing is shown.", Action: "Show:\n1. its size\n2. its slope"},
		Cite:       review.Reference{Section: "405.7"},
	})
	must(t, err)
	refused(o.load(), letter.Order{Seen: seen}, letter.ErrNotReady, "has changed")

	// Of two clicks on one draft, one issues it.
	var clicks sync.WaitGroup
	order, r := letter.Order{By: "B. Lind", Seen: o.draft().Digest}, o.load()
	for range 2 {
		clicks.Go(func() { _, _ = o.Issue(t.Context(), r, order) })
	}
	clicks.Wait()
	first, err := o.Letter(o.id, 1)
	must(t, err)
	has(t, words(first), "Town of Alder", "4 Mill Lane", first.Issued.Format("2 January 2006"), "Juniper Flats", "BP-114", "Round 1", "2 comments need", "A. Okafor")
	has(t, first.HTML, "1. its size\n2. its slope")
	lacks(t, first.HTML+first.Comments[0].Text, "DRAFT", "B. Lind")

	must(t, o.svc.Decide(t.Context(), o.id, 1, review.Decision{State: review.Dismissed}))
	must(t, o.Update(t.Context(), o.load(), map[string]string{"office": "City of Alder"}))
	second, err := o.Issue(t.Context(), o.load(), letter.Order{})
	must(t, err)
	has(t, words(second), "City of Alder", "Round 1, letter 2", "1 comment needs", "This letter replaces that of")
	all, err := o.Issued(o.id)
	if err != nil || len(all) != 2 || all[0].HTML != first.HTML || all[0].By != "B. Lind" || all[1].By != "A. Okafor" {
		t.Errorf("%v: %+v", err, all)
	}
}

func TestDetailsAreTheOfficesOrTheProjects(t *testing.T) {
	o := newOffice(t)
	must(t, o.Update(t.Context(), o.load(), details))
	for _, bad := range []map[string]string{{"language": "de"}, {"permit": "1\n2"}, {"project": strings.Repeat("x", 2001)}, {"permit": "\xff"}} {
		bad["office"] = "Elsewhere"
		if err := o.Update(t.Context(), o.load(), bad); !errors.Is(err, letter.ErrDetails) {
			t.Errorf("%q: %v", bad, err)
		}
	}
	other := o.create(review.Request{})
	if d, err := o.Details(other); err != nil || d != (letter.Details{Office: letter.Office{Name: "Town of Alder"}}) {
		t.Errorf("another project has %+v, %v", d, err)
	}
	next := o.create(review.Request{Previous: o.id})
	must(t, o.Update(t.Context(), next, map[string]string{"reviewer": "B. Lind"}))
	if d, err := o.Details(next); err != nil || d.Permit != "BP-114" || d.Reviewer != "B. Lind" {
		t.Errorf("the next round has %+v, %v", d, err)
	}
	has(t, words(o.draft()), "A. Okafor")

	o.id = next.ID
	has(t, words(o.draft()), "Round 2", "Earlier comments", "1. § 405.2 Slope still open", "The ramp is too steep.", "B. Lind")
}

func TestDamagedOrNewerFileIsRefusedAndKept(t *testing.T) {
	o := newOffice(t)
	must(t, o.Update(t.Context(), o.load(), details))
	_, err := o.Issue(t.Context(), o.load(), letter.Order{Confirmed: true})
	must(t, err)
	for _, c := range []struct{ name, old, new, want string }{
		{"office.json", `"version": 1`, `"version": 9`, "upgrade"},
		{"reviews/" + o.id + "/letter.json", "{", "", "damaged"},
		{"reviews/" + o.id + "/letter-1.json", `"version": 1`, `"version": 9`, "upgrade"},
		{"reviews/" + o.id + "/letter-1.json", "4 Mill Lane", "5 Mill Lane", "not the letter that was issued"},
	} {
		path := filepath.Join(o.svc.Dir(), c.name)
		whole, err := os.ReadFile(path)
		must(t, err)
		changed := bytes.Replace(whole, []byte(c.old), []byte(c.new), 1)
		must(t, os.WriteFile(path, changed, 0o600))
		_, err = o.Issue(t.Context(), o.load(), letter.Order{Confirmed: true})
		has(t, fmt.Sprint(err), filepath.Base(path), c.want)
		if now, _ := os.ReadFile(path); !bytes.Equal(now, changed) {
			t.Errorf("%s was changed", c.name)
		}
		must(t, os.WriteFile(path, whole, 0o600))
	}
}

package review_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

var (
	rampFails = review.Assessment{Verdict: review.DoesNotComply, Severity: review.Major, Explanation: "It is too steep.", Action: "Flatten it."}
	rampIsOK  = review.Assessment{Verdict: review.Complies, Severity: review.Major, Explanation: "It is an existing ramp.", Action: "Flatten it."}
	signage   = review.Comment{Assessment: rampFails, Cite: review.Reference{Section: "§ 404.2.3"}, By: "Ana Ruiz"}
)

// steepRamp returns a review whose one finding is that a slope of 1:10 fails.
func (f folder) steepRamp() *review.Review {
	f.t.Helper()
	f.addCode("k",
		codes.Provision{Number: "1", Text: "A ramp shall have a slope not steeper than 1:12. EXCEPTION: An existing ramp may be steeper."},
		codes.Provision{Number: "2", Text: "A ramp has a handrail.\nIt is continuous."})
	req := review.Request{Name: "a.md", Codes: []string{"k"}, Data: []byte("The ramp has a slope of 1:10. It has no rail.\n\nThe sign is blue.\n")}
	r := f.play(req, lookup("1"), record(input{
		"report_quote": "a slope of 1:10", "section": "1", "section_quote": "not steeper than 1:12",
		"provided": "1:10", "relation": "at_most", "limit": "1:12", "exception": "None applies.",
		"verdict": rampFails.Verdict, "severity": "major", "explanation": rampFails.Explanation, "action": rampFails.Action,
	}))
	if len(r.Findings) != 1 || r.Findings[0].Comparison == nil || r.Findings[0].Exception == "" {
		f.t.Fatalf("findings %+v after %+v", r.Findings, r.Steps)
	}
	return r
}

func (f folder) decide(id string, number int, d review.Decision) review.Finding {
	f.t.Helper()
	check(f.t, f.Decide(f.t.Context(), id, number, d))
	return f.load(id).Findings[number-1]
}

func TestFindingAgreesWithItsEdit(t *testing.T) {
	f := open(t, t.TempDir())
	id := f.steepRamp().ID
	got := f.decide(id, 1, review.Decision{State: review.Edited, Edit: &rampIsOK, By: "Ana Ruiz"})
	if got.Comparison != nil || got.Exception+got.Action+got.Decision.Edit.Action != "" || got.Severity != "" || got.Decision.By != "Ana Ruiz" || got.Decision.Time.IsZero() {
		t.Errorf("edited to comply: %+v", got)
	}
	got = f.decide(id, 1, review.Decision{State: review.Edited, Edit: &rampFails, Hide: review.Hidden{Exception: true, Working: true}, Quote: "the ramp has a slope"})
	if got.Comparison == nil || got.Exception != "" || got.Evidence.Quote != "The ramp has a slope" {
		t.Errorf("with its exception hidden and other words: %+v", got)
	}
	got = f.decide(id, 1, review.Decision{State: review.Edited, Edit: &rampFails, Cite: review.Reference{Section: "§ 2"}})
	if got.Citation.Number != "2" || got.Citation.Quote != "A ramp has a handrail." || got.Comparison != nil || got.Exception != "" {
		t.Errorf("under another section: %+v", got)
	}

	for want, bad := range map[string]review.Decision{
		"needs an action":  {Edit: &review.Assessment{Verdict: review.DoesNotComply, Explanation: "No."}},
		"99":               {Edit: &rampFails, Cite: review.Reference{Section: "99"}},
		"from section 2":   {Edit: &rampFails, Cite: review.Reference{Section: "2", Quote: "two handrails"}},
		"not in use":       {Edit: &rampFails, Cite: review.Reference{Code: codes.Digest, Section: "405.2"}},
		"the report's":     {Edit: &rampFails, Quote: "a slope of 1:20"},
		"an earlier round": {Edit: &rampFails, Outcome: review.StillOpen},
		"only then":        {Edit: &rampFails, Outcome: review.Resolved},
	} {
		bad.State = review.Edited
		if err := f.Decide(t.Context(), id, 1, bad); !errors.Is(err, review.ErrDecision) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q: %v", want, err)
		}
	}

	check(t, f.Library().Remove(t.Context(), "k"))
	d := got.Decision
	d.State = review.Dismissed
	if got = f.decide(id, 1, d); got.Citation.Number != "2" {
		t.Errorf("dismissed after its code was removed: %+v", got.Citation)
	}
	if got = f.decide(id, 1, review.Decision{}); got.Comparison == nil || got.Exception == "" || got.Citation.Number != "1" {
		t.Errorf("restored: %+v", got)
	}
}

func TestStaleDecisionIsRefused(t *testing.T) {
	f := open(t, t.TempDir())
	r := f.steepRamp()
	read := r.Findings[0].Revision()
	f.decide(r.ID, 1, review.Decision{State: review.Edited, Edit: &rampIsOK, Note: "Mine.", Revision: read})
	if err := f.Decide(t.Context(), r.ID, 1, review.Decision{Revision: read}); !errors.Is(err, review.ErrStale) || f.load(r.ID).Findings[0].Decision.Note != "Mine." {
		t.Errorf("an undo from before the edit: %v", err)
	}
}

func TestDecisionsFormat(t *testing.T) {
	f := open(t, t.TempDir())
	r := f.steepRamp()
	path := filepath.Join(f.dir, "reviews", r.ID, "decisions.json")
	const old = `{"version":1,"findings":{"1":{"state":"edited","edit":{"verdict":"information_missing","explanation":"Which?"},"note":"N","was":"does_not_comply"}}}`
	for i, c := range []struct {
		version int
		change  func(review.Decision) error
	}{
		{1, func(d review.Decision) error { d.State = review.Dismissed; return f.Decide(t.Context(), r.ID, 1, d) }},
		{2, func(d review.Decision) error {
			d.State, d.By = review.Accepted, "Ana"
			return f.Decide(t.Context(), r.ID, 1, d)
		}},
		{2, func(review.Decision) error { return f.MarkSeen(t.Context(), r.ID, "", r.Unchecked[0].Key()) }},
	} {
		check(t, os.WriteFile(path, []byte(old), 0o600))
		check(t, c.change(f.load(r.ID).Findings[0].Decision))
		data, err := os.ReadFile(path)
		check(t, err)
		if got := f.load(r.ID).Findings[0]; !strings.Contains(string(data), fmt.Sprint(`"version": `, c.version)) || got.Explanation != "Which?" || got.Decision.Note != "N" {
			t.Errorf("change %d left %s", i, data)
		}
	}
}

func TestOwnComments(t *testing.T) {
	f := open(t, t.TempDir())
	r := f.steepRamp()
	for _, c := range []review.Comment{{Quote: "it has no rail", Note: "On site."}, {Passage: 2}, {}} {
		c.Assessment, c.Cite, c.By = rampFails, review.Reference{Section: "2", Quote: "is continuous"}, "Ana Ruiz"
		_, err := f.AddComment(t.Context(), r.ID, c)
		check(t, err)
	}
	if _, err := f.AddComment(t.Context(), r.ID, review.Comment{Assessment: rampFails}); !errors.Is(err, review.ErrDecision) {
		t.Errorf("with no section: %v", err)
	}
	if got := f.decide(r.ID, 4, review.Decision{State: review.Edited, Edit: &rampIsOK}); got.Original != nil || len(got.Places())+len(got.Notices()) > 0 {
		t.Errorf("on nothing, and edited: %+v", got)
	}
	r = open(t, f.dir).load(r.ID)
	list, err := f.List()
	check(t, err)
	if want := (review.Counts{DoesNotComply: 3, Complies: 1}); r.Counts != want || list[0].Counts != want || r.HighestNumber() != 4 || len(r.Unchecked) != 0 {
		t.Errorf("loaded %+v and listed %+v, with %+v unchecked", r.Counts, list[0].Counts, r.Unchecked)
	}
	words, whole := r.Findings[1], r.Findings[2]
	if words.Evidence.Quote != "It has no rail" || words.Reviewer.By != "Ana Ruiz" || words.Decision.Note != "On site." || whole.Evidence.Quote != "The sign is blue." || whole.Decision.State != review.Accepted {
		t.Errorf("on words: %+v\non a passage: %+v", words, whole)
	}
}

func TestCommentsDuringARunKeepTheirNumbers(t *testing.T) {
	const each = 12
	f := open(t, t.TempDir())
	id, other := f.schedule(each), open(t, f.dir)
	_, err := other.AddComment(t.Context(), id, signage)
	check(t, err)
	var writer sync.WaitGroup
	writer.Go(func() {
		for range each - 1 {
			if _, err := other.AddComment(t.Context(), id, signage); err != nil {
				t.Error(err)
			}
		}
	})
	f.run(id, tenontest.NewServer(t, doors))
	writer.Wait()
	findings := f.load(id).Findings
	if distinct := slices.CompactFunc(findings, func(a, b review.Finding) bool { return a.Number == b.Number }); len(distinct) != 2*each {
		t.Errorf("%d numbers, want %d", len(distinct), 2*each)
	}
}

func TestSeen(t *testing.T) {
	f := open(t, t.TempDir())
	r := f.play(review.Request{Name: "a.md", Data: []byte("There is a ramp.")}, lookup("405.2"))
	warning, passage := review.CautionKey(r.Warnings[0]), r.Unchecked[0].Key()
	check(t, f.MarkSeen(t.Context(), r.ID, "Ana Ruiz", warning, passage))
	check(t, f.MarkUnseen(t.Context(), r.ID, passage))
	if err := f.MarkSeen(t.Context(), r.ID, "", passage, "note-0"); !errors.Is(err, review.ErrNotFound) {
		t.Errorf("an unknown key: %v", err)
	}
	if seen := f.load(r.ID).Seen; len(seen) != 1 || seen[warning].By != "Ana Ruiz" {
		t.Errorf("seen: %+v", seen)
	}
}

func TestStandards(t *testing.T) {
	f := open(t, t.TempDir())
	add := func(title, section string) error {
		return f.AddStandard(t.Context(), review.Standard{Title: title, Assessment: rampFails, Cite: review.Reference{Section: section}})
	}
	check(t, errors.Join(add("Steep ramp", "405.2"), add("narrow door", "404.2.3"), add("Gone", "405.2"), f.RemoveStandard(t.Context(), "gone")))
	for _, bad := range [][2]string{{"steep ramp", "405.2"}, {"", "405.2"}, {"Other", "999"}} {
		if err := add(bad[0], bad[1]); !errors.Is(err, review.ErrDecision) {
			t.Errorf("%q: %v", bad, err)
		}
	}
	if list, err := open(t, f.dir).Standards(); err != nil || len(list) != 2 || list[0].Title != "narrow door" || list[1].Cite.Quote == "" {
		t.Errorf("%+v, %v", list, err)
	}
}

package letter_test

import (
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/export"
	"github.com/tenon/tenon/internal/plancheck/letter"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

// resubmit sends the same report again, which asks nothing of a model, and goes on to that round.
func (o *office) resubmit(previous string) {
	o.id = o.create(review.Request{Previous: previous}).ID
	must(o.t, o.svc.Run(o.t.Context(), o.id, review.RunOptions{Client: tenontest.NewServer(o.t).Client().Options}))
}

func (o *office) resolve(number int) {
	r := o.load()
	d, err := r.Overrule(r.Findings[number-1], review.Resolved)
	must(o.t, err)
	must(o.t, o.svc.Decide(o.t.Context(), o.id, number, d))
}

func (o *office) wantHolds(want string) {
	o.t.Helper()
	if got := strings.Join(o.Holds(o.load()), "; "); !strings.Contains(got, want) || want == "" && got != "" {
		o.t.Errorf("got the holds %q, want %q", got, want)
	}
}

func TestLettersOfThreeRounds(t *testing.T) {
	o := newOffice(t)
	_, err := o.svc.AddComment(t.Context(), o.id, review.Comment{
		Assessment: review.Assessment{Verdict: review.InformationMissing, Explanation: "No landing is given.", Action: "Give it."},
		Cite:       review.Reference{Section: "405.2"}, By: "B. Lindqvist",
	})
	must(t, err)
	o.resubmit(o.id)
	second := o.id
	o.resolve(1)
	o.wantHolds("finding 2 is undecided")
	var table strings.Builder
	must(t, export.CSV.Write(&table, o.load()))
	if strings.Contains(table.String(), "Lindqvist") {
		t.Errorf("the comment's author did not decide its outcome: %s", &table)
	}

	o.resubmit(second)
	third := o.id
	o.resolve(2)
	o.wantHolds("")
	if l := o.draft(); strings.Contains(l.HTML, "too steep") || !strings.Contains(l.HTML, "No landing") || !strings.Contains(l.Outcome, "Every comment is closed") {
		t.Errorf("round 3 must have the comment that it closed, and not the one that round 2 did: %s", l.HTML)
	}

	o.id = second
	o.wantHolds("not the project's latest review, which is " + third)
	must(t, o.svc.Decide(t.Context(), second, 1, review.Decision{}))
	o.id = third
	o.wantHolds("a warning that nobody has marked as seen")
	must(t, o.svc.MarkSeen(t.Context(), third, "", review.CautionKey(o.load().LooseEnds[0])))
	o.wantHolds("")
}

func TestTheLetterOfARoundThatIsReviewedAgain(t *testing.T) {
	o := newOffice(t)
	first := o.id
	o.resubmit(first)
	must(t, o.Update(t.Context(), o.load(), details))
	_, err := o.Issue(t.Context(), o.load(), letter.Order{Confirmed: true})
	must(t, err)

	o.resubmit(first)
	l, err := o.Issue(t.Context(), o.load(), letter.Order{Confirmed: true})
	must(t, err)
	if l.Number != 2 || !strings.Contains(l.HTML, "This letter replaces") || !strings.Contains(l.HTML, "BP-114") {
		t.Errorf("got letter %d: %s", l.Number, l.HTML)
	}
}

func TestAnUnreadNoteHoldsALetterThatClosesEverything(t *testing.T) {
	o := newOffice(t)
	o.resubmit(o.id)
	o.resolve(1)
	r := o.load()
	r.Notes = []review.Note{{Text: "The sheet is blurred."}}
	if holds := o.Holds(r); len(holds) != 1 || !strings.Contains(holds[0], "a note") {
		t.Errorf("got the holds %q", holds)
	}
}

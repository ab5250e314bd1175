package review_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

const firstRound = `The building is an office.

Door A opens 30 in.

Door B opens 29 in.

Door C opens 28 in.

Door D opens 36 in.

Door E opens 27 in.

Door F opens 26 in.

The corridor is 1200 mm wide.
`

// In secondRound, A is fixed, B is not, C is wrongly fixed, D has moved, E is gone and G is new.
const secondRound = `Door D opens 36 in.

The building is an office.

Door A opens 34 in.

Door B opens 29 in.

Door C opens 31 in.

Door F opens 26 in.

The corridor is 1200 mm wide.

At the new loading bay, a hatch called Door G opens 25 in.
`

func door(name string, width int) input {
	in := doorRule.with(input{"report_quote": fmt.Sprintf("Door %s opens %d in", name, width), "provided": fmt.Sprint(width, " in")})
	if width >= 32 {
		in["verdict"] = "complies"
	}
	return in
}

func use(value string, more input) tenontest.Block {
	return tenontest.Call(review.FactTool, input{"name": "use", "value": value, "quote": value}.with(more))
}

// afterFirstRound returns a review with findings 1 to 6 on doors A to F, of which the last is
// dismissed, and 7 on the corridor.
func afterFirstRound(t *testing.T) (folder, string) {
	f := openTown(t)
	corridor := input{
		"report_quote": "1200 mm", "provided": "1200 mm", "section": "1.8", "relation": "at_least", "limit": "w",
		"operands": []input{{"name": "w", "row": "Office", "column": "#2"}}, "verdict": "complies", "explanation": "It is wide enough for an office.",
	}
	req := reviewOf(firstRound)
	req.Passes = []review.Pass{review.Facts, review.Checks, review.Omissions, review.Conflicts}
	id := f.create(req)
	wantAccepted(t, f.run(id, script{
		"facts": replies(use("office", nil)),
		"part 1": {tenontest.Reply(lookup("1"), record(door("A", 30)), record(door("B", 29)), record(door("C", 28)),
			record(door("D", 36)), record(door("E", 27)), record(door("F", 26)), record(corridor))},
	}.serve(t)))
	check(t, f.Decide(t.Context(), id, 6, review.Decision{State: review.Dismissed}))
	return f, id
}

func (f folder) resubmit(id, text, responses string) string {
	f.t.Helper()
	var answers *review.File
	if responses != "" {
		answers = &review.File{Name: "responses.txt", Data: []byte(responses)}
	}
	req, err := f.Resubmission(id, []review.File{{Name: "b.md", Data: []byte(text)}}, answers)
	check(f.t, err)
	req.Reuse = true
	return f.create(req)
}

func followUp(number int, outcome review.Outcome, in input) tenontest.Block {
	return record(in.with(input{"comment": number, "outcome": outcome}))
}

var (
	unchanged = input{"verdict": "does_not_comply", "explanation": "The door is as it was."}
	removed   = input{"verdict": "complies", "explanation": "The door is gone."}
)

func outcomesOf(r *review.Review) string {
	var list []string
	for _, f := range r.Findings {
		state := string(f.Verdict)
		if f.FollowUp != nil {
			state = string(f.FollowUp.Outcome)
		}
		list = append(list, fmt.Sprint(f.Number, " ", state))
	}
	return strings.Join(list, ", ")
}

func wantOutcomes(t *testing.T, r *review.Review, want string) {
	t.Helper()
	if got := outcomesOf(r); got != want {
		t.Fatalf("got  %s\nwant %s\nsteps: %+v", got, want, r.Steps)
	}
}

func TestRounds(t *testing.T) {
	f, first := afterFirstRound(t)
	second := f.resubmit(first, secondRound, "1. Door A is widened.\n\n2. Door B is revised.")
	model := script{
		"follow-up": {tenontest.Reply(lookup("1.1"),
			followUp(1, review.Resolved, door("A", 34).with(input{"response": "door a is widened"})),
			followUp(2, review.StillOpen, unchanged), followUp(3, review.WronglyFixed, door("C", 31)), followUp(5, review.Resolved, removed))},
		"part 1": {tenontest.Reply(lookup("1.1"), record(door("G", 25)))},
	}.serve(t)
	r := f.run(second, model)
	wantAccepted(t, r)
	wantOutcomes(t, r, "1 resolved, 2 still_open, 3 wrongly_fixed, 4 complies, 5 resolved, 7 complies, 8 does_not_comply")
	if r.Status != review.Complete || r.Round != 2 || r.Project != first || len(r.Changes) != 4 || len(r.Facts) != 1 {
		t.Errorf("got %+v, with changes %+v and facts %+v", r.Summary, r.Changes, r.Facts)
	}
	a, b, d, e := r.Findings[0], r.Findings[1], r.Findings[3], r.Findings[4]
	wantText(t, fmt.Sprint(a.FollowUp.Response, a.FollowUp.WasAt, a.Comparison.Account), "Door A is widened", "Door A opens 30 in line 3", "34 in > 32")
	wantText(t, b.Evidence.Place+b.Comparison.Account+b.Action, "line 7", "29 in < 32", "Widen it.")
	wantText(t, d.Evidence.Place+" "+r.Document.Text[d.Evidence.Start:d.Evidence.End], "line 1 Door D opens 36 in")
	wantText(t, noticesOf(e), "are gone")

	for _, request := range model.Requests() {
		for _, paid := range []string{"Door F opens", "1200 mm wide"} {
			if strings.Contains(systemOf(request)+promptOf(request), paid) {
				t.Errorf("%s was given the unchanged %q", taskOf(request), paid)
			}
		}
	}
	wantText(t, promptOf(lastRequest(t, model, "follow-up")), "Door B is revised.", "Comment 3", "Door C opens 28 in", "Door C opens 31 in")
	wantText(t, promptOf(lastRequest(t, model, "omissions")), "The reviewer dismissed these")

	if again := f.resubmit(first, secondRound, "1. Door A is widened.\n\n2. Door B is revised."); again != second {
		t.Errorf("the same resubmission made review %s, not %s", again, second)
	}
	check(t, f.Delete(t.Context(), first))
	third := f.run(f.resubmit(second, strings.NewReplacer("29", "32", "31", "33", "25", "35").Replace(secondRound), ""), script{
		"follow-up": {tenontest.Reply(lookup("1.1"),
			followUp(2, review.Resolved, door("B", 32)), followUp(3, review.Resolved, door("C", 33)), followUp(8, review.Resolved, door("G", 35)))},
	}.serve(t))
	wantOutcomes(t, third, "1 resolved, 2 resolved, 3 resolved, 4 complies, 5 resolved, 7 complies, 8 resolved")
	if up := third.Findings[0].FollowUp; third.Round != 3 || up.Round != 2 || third.Findings[6].FollowUp.Raised != 2 || third.Findings[1].FollowUp.Raised != 1 {
		t.Errorf("round %d has %+v", third.Round, third.Findings)
	}
	if rounds, err := f.Rounds(second); err != nil || len(rounds) != 2 || rounds[1].ID != third.ID {
		t.Errorf("rounds: %+v, %v", rounds, err)
	}
}

func TestWrongFollowUpsAreRefused(t *testing.T) {
	f, first := afterFirstRound(t)
	wrong := []struct {
		call   tenontest.Block
		reason string
	}{
		{followUp(2, review.Resolved, removed), "a response alone resolves nothing"},
		{followUp(3, review.Resolved, removed), "a response alone resolves nothing"},
		{followUp(3, review.StillOpen, unchanged), "its text has changed"},
		{followUp(3, review.Resolved, door("C", 31).with(input{"verdict": "complies"})), "contradicts the arithmetic"},
		{followUp(3, review.Resolved, door("C", 31)), "and only then"},
		{followUp(1, review.Resolved, door("A", 36)), "report_quote"},
		{followUp(1, review.Resolved, door("A", 34).with(input{"response": "All is well."})), "response must be copied"},
		{followUp(2, review.Resolved, door("B", 29).with(input{"verdict": "complies", "provided": nil, "relation": nil, "limit": nil})), "leaving the figures out"},
		{followUp(2, review.WronglyFixed, door("B", 29)), "nothing that you quote has changed"},
		{followUp(4, review.StillOpen, unchanged), "not the number of an earlier comment"},
		{followUp(6, review.StillOpen, unchanged), "not the number of an earlier comment"},
		{withdraw("2", "It is fine."), "only the reviewer"},
		{amend("2", input{"verdict": "complies"}), "is an earlier comment"},
	}
	calls := []tenontest.Block{lookup("1.1")}
	for _, w := range wrong {
		calls = append(calls, w.call)
	}
	r := f.run(f.resubmit(first, secondRound, "Done."), script{"follow-up": {tenontest.Reply(calls...)}}.serve(t))
	for i, w := range wrong {
		wantRefused(t, r.Steps[i+1], w.reason)
	}
	wantOutcomes(t, r, "1 unanswered, 2 unanswered, 3 unanswered, 4 complies, 5 unanswered, 7 complies")
	wantText(t, strings.Join(r.Warnings, "\n"), "stay open until you decide: 1, 2, 3, 5.")
	if r.Counts.DoesNotComply != 4 {
		t.Errorf("counts: %+v", r.Counts)
	}
}

func TestTheSameTextCostsNothing(t *testing.T) {
	f, first := afterFirstRound(t)
	r := f.run(f.resubmit(first, "\n\n"+firstRound, ""), tenontest.NewServer(t))
	wantOutcomes(t, r, "1 still_open, 2 still_open, 3 still_open, 4 complies, 5 still_open, 7 complies")
	if r.Status != review.Complete || r.Usage.Turns > 0 || r.Warnings != nil {
		t.Errorf("got %+v, %q", r.Summary, r.Warnings)
	}
}

func TestAChangedFactHasTextCheckedAgain(t *testing.T) {
	f, first := afterFirstRound(t)
	id := f.resubmit(first, strings.Replace(firstRound, "an office", "a clinic", 1), "")
	model := script{"facts": replies(use("clinic", input{"affects": "8"}))}.serve(t)
	r := f.run(id, model)
	wantOutcomes(t, r, "1 unanswered, 2 unanswered, 3 unanswered, 4 complies, 5 unanswered")
	wantText(t, promptOf(lastRequest(t, model, "facts")), "use: office")
	wantText(t, promptOf(lastRequest(t, model, "part 1")), "use: clinic", "[8] The corridor is 1200 mm wide.")
}

func TestOtherFactsFromTheReviewerHaveAllCheckedAgain(t *testing.T) {
	f, first := afterFirstRound(t)
	req, err := f.Request(f.resubmit(first, secondRound, "Done."))
	check(t, err)
	req.Facts = []review.Fact{{Name: "use", Value: "clinic"}}
	model := script{}.serve(t)
	r := f.run(f.create(req), model)
	wantOutcomes(t, r, "1 unanswered, 2 unanswered, 3 unanswered, 5 unanswered")
	wantText(t, r.Afresh+r.Responses+systemOf(lastRequest(t, model, "part 1")), "facts have changed", "responses.txt", "Door D opens")
	if rounds, err := f.Rounds(first); err != nil || len(rounds) != 2 || rounds[1].ID != r.ID {
		t.Errorf("rounds: %+v, %v", rounds, err)
	}
}

func TestOnlyThePartsThatChangedAreAskedFor(t *testing.T) {
	f := open(t, t.TempDir())
	first := f.schedule(6)
	f.run(first, tenontest.NewServer(t, doors))
	req, err := f.Request(first)
	check(t, err)
	model := tenontest.NewServer(t, doors)
	r := f.run(f.resubmit(first, strings.Replace(string(req.Files[0].Data), "Door 4 opens 32", "Door 4 opens 20", 1), ""), model)
	wantOutcomes(t, r, "1 complies, 2 complies, 3 unanswered, 5 complies, 6 unanswered, 7 does_not_comply")
	if r.Status != review.Complete || r.PartsDone != r.PartsTotal || len(model.Requests()) != 3 {
		t.Errorf("%d requests gave %+v", len(model.Requests()), r.Summary)
	}
}

func TestARoundThatCannotBegin(t *testing.T) {
	f, first := afterFirstRound(t)
	req := reviewOf(secondRound)
	req.Responses = &review.File{Name: "r.txt", Data: []byte("Done.")}
	if _, err := f.Create(t.Context(), req); !errors.Is(err, review.ErrRequest) {
		t.Errorf("responses to nothing: %v", err)
	}
	req.Previous = "00000000"
	if _, err := f.Create(t.Context(), req); !errors.Is(err, review.ErrNotFound) {
		t.Errorf("after no review: %v", err)
	}
	second := f.resubmit(first, secondRound, "")
	check(t, os.Remove(filepath.Join(f.dir, "reviews", second, "carried.json")))
	if _, err := open(t, f.dir).Load(t.Context(), second); err == nil || !strings.Contains(err.Error(), "carried.json is damaged") {
		t.Errorf("without what it took over: %v", err)
	}
}

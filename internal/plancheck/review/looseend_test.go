package review_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

var noRamp = review.Comment{
	Assessment: review.Assessment{Verdict: review.InformationMissing, Explanation: "No ramp is described.", Action: "Describe it."},
	Cite:       review.Reference{Code: "town", Section: "1.2"}, By: "A. Okafor",
}

func wantLooseEnds(t *testing.T, r *review.Review, want ...string) {
	t.Helper()
	if len(r.LooseEnds) != len(want) {
		t.Fatalf("got the loose ends %q, want %q", r.LooseEnds, want)
	}
	wantText(t, strings.Join(r.Warnings, "\n"), want...)
}

func TestAFileThatIsLeftOutResolvesNothing(t *testing.T) {
	f := openTown(t)
	narrative := review.File{Name: "narrative.md", Data: []byte("The walls are painted.\n\nThe roof is slate.\n")}
	schedule := review.File{Name: "doors.md", Data: []byte("Door A opens 30 in.\n")}
	first := f.play(review.Request{Files: []review.File{narrative, schedule}, Codes: []string{"town"}}, lookup("1.1"), record(door("A", 30)))
	next := func(calls []tenontest.Block, files ...review.File) *review.Review {
		req, err := f.Resubmission(first.ID, files, nil)
		check(t, err)
		return f.run(f.create(req), script{"follow-up": replies(calls...)}.serve(t))
	}

	narrative.Name = "narrative-rev1.md"
	second := next([]tenontest.Block{followUp(1, review.Resolved, removed), followUp(1, review.StillOpen, unchanged)}, narrative)
	wantRefused(t, second.Steps[0], "quote the passage that resolves it")
	wantOutcomes(t, second, "1 still_open")
	wantLooseEnds(t, second, "Little or nothing of doors.md")

	schedule.Data = []byte("Door A opens 34 in.\n")
	third := next([]tenontest.Block{lookup("1.1"), followUp(1, review.Resolved, door("A", 34))}, narrative, schedule)
	wantOutcomes(t, third, "1 resolved")
	wantLooseEnds(t, third)
	if was := third.Findings[0].FollowUp.WasAt; len(was) != 1 || was[0].Text != "Door A opens 30 in" {
		t.Errorf("the comment no longer has the words that it quoted: %+v", was)
	}

	schedule.Data = []byte("See the drawings.\n")
	wantLooseEnds(t, next(nil, narrative, schedule), "The text that resolved comment 1 has been removed")
}

func TestALateDecisionIsNotLostInSilence(t *testing.T) {
	f, first := afterFirstRound(t)
	second := f.run(f.resubmit(first, "\n"+firstRound, ""), tenontest.NewServer(t)).ID
	check(t, f.Decide(t.Context(), first, 1, review.Decision{State: review.Accepted}))
	wantLooseEnds(t, f.load(second))

	check(t, f.Decide(t.Context(), first, 6, review.Decision{})) // it was dismissed
	_, err := f.AddComment(t.Context(), first, noRamp)
	check(t, err)
	r := f.load(second)
	wantLooseEnds(t, r, "in round 1 (review "+first+") after this review began: 6, 8.")
	check(t, f.MarkSeen(t.Context(), second, "A. Okafor", review.CautionKey(r.LooseEnds[0])))
	if r = f.load(second); len(r.Unseen(r.LooseEnds)) > 0 {
		t.Errorf("%q was marked as seen", r.LooseEnds)
	}
	check(t, f.Delete(t.Context(), first))
	wantLooseEnds(t, f.load(second))
}

func TestARoundThatIsReviewedAgain(t *testing.T) {
	f, first := afterFirstRound(t)
	second := f.run(f.resubmit(first, secondRound, ""), script{}.serve(t)).ID
	_, err := f.AddComment(t.Context(), second, noRamp)
	check(t, err)
	req, err := f.Request(second)
	check(t, err)
	req.Reuse, req.Facts = true, []review.Fact{{Name: "use", Value: "clinic"}}
	r := f.run(f.create(req), script{"part 1": replies(lookup("1.1"), record(door("G", 25)))}.serve(t))
	wantOutcomes(t, r, "1 unanswered, 2 unanswered, 3 unanswered, 5 unanswered, 9 does_not_comply")
	wantLooseEnds(t, r, "replaces review "+second+" of the same round, in which a reviewer wrote, accepted or edited these comments: 8.")
	check(t, f.Decide(t.Context(), second, 1, review.Decision{State: review.Dismissed}))
	wantLooseEnds(t, f.load(r.ID), "replaces review", "(review "+second+") after this review began: 1.")

	req.Facts = nil
	back := f.create(req)
	if rounds, err := f.Rounds(first); err != nil || rounds[1].ID != back {
		t.Errorf("the facts were put back in review %s, but the project has %+v, %v", back, rounds, err)
	}
}

func TestARoundResumesWithoutTheOneBefore(t *testing.T) {
	f, first := afterFirstRound(t)
	second := f.resubmit(first, secondRound, "")
	check(t, f.Delete(t.Context(), first))
	if again := f.resubmit(second, secondRound, ""); again != second {
		t.Errorf("the same resubmission made review %s, not %s", again, second)
	}
	req, err := f.Request(second)
	check(t, err)
	if _, err := f.Create(t.Context(), req); !errors.Is(err, review.ErrNotFound) || !strings.Contains(err.Error(), "the one before it") {
		t.Errorf("to review it again gave %v", err)
	}
}

func TestARefusedFollowUpIsKnownByItsComment(t *testing.T) {
	f, first := afterFirstRound(t)
	r := f.run(f.resubmit(first, secondRound, ""), script{"follow-up": replies(lookup("1.1"),
		followUp(1, review.Resolved, door("B", 29)), followUp(1, review.Resolved, door("A", 34)), followUp(2, review.Resolved, removed),
	)}.serve(t))
	if r.Uncorrected != 1 || !strings.HasPrefix(r.Warnings[0], "A follow-up of comment 2 was refused") {
		t.Errorf("got %d uncorrected, and %q", r.Uncorrected, r.Warnings)
	}
}

func TestAnOverruledFailureStaysOverruled(t *testing.T) {
	f, first := afterFirstRound(t)
	cupboard := review.Assessment{Verdict: review.Complies, Explanation: "It is a cupboard."}
	check(t, f.Decide(t.Context(), first, 2, review.Decision{State: review.Edited, Edit: &cupboard}))
	second := f.resubmit(first, secondRound, "")
	if err := f.Decide(t.Context(), second, 2, review.Decision{}); !errors.Is(err, review.ErrDecision) {
		t.Errorf("an undo that can change nothing gave %v", err)
	}

	req, err := f.Request(second)
	check(t, err)
	req.Facts = []review.Fact{{Name: "use", Value: "clinic"}}
	model := script{}.serve(t)
	f.run(f.create(req), model)
	if prompt := promptOf(lastRequest(t, model, "part 1")); strings.Count(prompt, "- section 1.1: The door is too narrow.") != 2 {
		t.Errorf("the model must be told of the dismissed finding and of the overruled one: %s", prompt)
	}
}

package review_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

var misquotedD1 = narrowD1.with(input{"section_quote": "32 inches wide"})

func TestRefusedCallIsMended(t *testing.T) {
	f := openTown(t)
	model := script{"part 1": replies(
		lookup("1.1"), record(misquotedD1.with(input{"action": nil})),
		amend("R1", input{"colour": "red"}), amend("R1", input{"verdict": "maybe"}), amend("R2", input{}),
		amend("r1", input{"section_quote": "32 inches"}), amend("R1", input{"action": "Widen it."}), amend("R1", input{}),
	)}.serve(t)
	r := f.run(f.create(clinic), model)
	wantText(t, model.Requests()[2].Results()[0].Text, "section_quote must be copied", "action is missing", "kept as R1")
	for i, reason := range map[int]string{2: "colour", 3: "verdict", 4: "neither a finding", 5: "action is missing", 7: "neither a finding"} {
		wantRefused(t, r.Steps[i], reason)
	}
	if wantFindings(t, r, 1); r.Uncorrected != 0 || r.Findings[0].Citation.Quote != "32 inches" {
		t.Errorf("%+v, with the warnings %q", r.Findings[0], r.Warnings)
	}
}

func TestEveryRefusedCallCanBeMended(t *testing.T) {
	// The second looks like another try at the first.
	first := doorRule.with(noFigures).with(input{"report_quote": "Door D1 is 36 in wide", "action": nil})
	second, mend := first.with(input{"explanation": "It opens the wrong way."}), input{"action": "Change it."}
	r := openTown(t).play(clinic, lookup("1.1"), record(first), record(second), amend("R1", mend), amend("R2", mend))
	wantFindings(t, r, 2)
}

func TestUnreadSectionIsPrintedWithItsRefusal(t *testing.T) {
	f := openTown(t)
	model := script{"part 1": replies(record(narrowD1), amend("R1", input{}))}.serve(t)
	wantFindings(t, f.run(f.create(clinic), model), 1)
	wantText(t, model.Requests()[1].Results()[0].Text, "has not been looked up", "Doors shall have a clear width")
}

func TestWarningOutlivesAnotherFinding(t *testing.T) {
	f := openTown(t)
	twoRamps := reviewOf("Ramp A rises 18 in over 200 in.\n\nRamp B rises 20 in over 200 in.\n")
	rampAt := func(passage int, rise string) input {
		return ramp.with(input{"operands": []input{operand("rise", rise, passage), operand("run", "200 in", passage)}})
	}
	misquoted := input{"section_quote": "as the mayor pleases"}
	for _, test := range []struct {
		name          string
		req           review.Request
		refused, next input
		uncorrected   int
	}{
		{"another column of the row", doorSchedule, door12.with(misquoted), door12.with(input{"column": "Clear height", "verdict": "complies"}), 1},
		{"another row", doorSchedule, door12.with(misquoted), door12.with(input{"passage": 8}), 1},
		{"the same formula on another ramp", twoRamps, rampAt(1, "18 in").with(misquoted), rampAt(2, "20 in"), 1},
		{"a conflict with no section", clinic, twoWidths.with(input{"report_quote": nil, "passage": 7, "action": nil}), narrowD1, 1},
		{"another omission", clinic, noToilet.with(misquoted), noToilet.with(input{"section": "1.7", "section_quote": "a van space"}), 1},
		{"the cell again", doorSchedule, door12.with(misquoted), door12, 0},
		{"the ramp again", twoRamps, rampAt(1, "18 in").with(misquoted), rampAt(1, "18 in"), 0},
		{"the omission again", clinic, noToilet.with(misquoted), noToilet, 0},
		{"the conflict again", clinic, twoWidths.with(input{"action": nil}), twoWidths, 0},
	} {
		r := f.play(test.req, lookup("1"), record(test.refused), record(test.next))
		if wantFindings(t, r, 1); r.Uncorrected != test.uncorrected {
			t.Errorf("%s: the warnings are %q", test.name, r.Warnings)
		}
	}
}

var intoConflict = amend("1", input{"kind": "conflict", "also": []input{{"quote": "Door D1 is 36 in wide"}}})

func TestLaterPassAmendsAFinding(t *testing.T) {
	f := openTown(t)
	id := f.createAsIs(clinic)
	f.run(id, script{"part 1": replies(lookup("1.1"), record(narrowD1)), "conflicts": replies(intoConflict)}.serve(t))
	r := open(t, f.dir).load(id)
	wantAccepted(t, r)
	wantFindings(t, r, 1)
	if got := r.Findings[0]; got.Number != 1 || got.Part != 1 || got.Kind != review.Conflict || len(got.Places()) != 2 || len(r.Notes) > 0 {
		t.Errorf("%+v, with the notes %q", got, r.Notes)
	}
}

func TestNewVerdictNeedsTheSectionRead(t *testing.T) {
	f := openTown(t)
	r := f.run(f.createAsIs(clinic), script{
		"part 1":    replies(lookup("1.3"), record(noToilet)),
		"conflicts": replies(amend("1", input{"verdict": "does_not_comply"})),
	}.serve(t))
	if wantRefused(t, lastStep(r), "has not been looked up"); r.Findings[0].Verdict != review.InformationMissing {
		t.Errorf("finding: %+v", r.Findings[0])
	}
}

func TestAmendAfterARestart(t *testing.T) {
	f := openTown(t)
	id := f.createAsIs(clinic)
	model := script{
		"part 1":    replies(lookup("1.1"), record(misquotedD1), amend("R1", input{"section_quote": "32 inches"}), amend("1", input{"severity": "minor"})),
		"conflicts": replies(intoConflict, amend("1", input{"action": "Say which."})),
	}.serve(t)
	for range 20 {
		ctx, cancel := context.WithCancel(t.Context())
		err := open(t, f.dir).Run(ctx, id, review.RunOptions{Client: model.Client().Options, OnEvent: func(e review.Event) {
			if e.Kind == review.EventStep {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			check(t, err)
			break
		}
	}
	r := f.load(id)
	wantFindings(t, r, 1)
	if got := r.Findings[0]; r.Status != review.Complete || got.Severity != review.Minor || got.Kind != review.Conflict || got.Action != "Say which." || r.Uncorrected != 0 {
		t.Errorf("%s with %+v; steps: %+v", r.Status, got, r.Steps)
	}
}

func TestReviewersDecisionStands(t *testing.T) {
	f := openTown(t)
	id := f.createAsIs(clinic)
	model := script{"part 1": replies(lookup("1.1"), record(narrowD1)), "conflicts": replies(intoConflict, withdraw("1", "A slip."))}.serve(t)
	check(t, f.Run(t.Context(), id, review.RunOptions{Client: model.Client().Options, OnEvent: func(e review.Event) {
		if e.Kind == review.EventPartEnd && e.Part.Number == 1 {
			if err := f.Decide(t.Context(), id, 1, review.Decision{State: review.Accepted}); err != nil {
				t.Error(err)
			}
		}
	}}))
	r := f.load(id)
	wantRefused(t, r.Steps[2], "the reviewer has decided")
	wantRefused(t, r.Steps[3], "the reviewer has decided")
	if wantFindings(t, r, 1); r.Findings[0].Kind != "" || r.Findings[0].Decision.State != review.Accepted {
		t.Errorf("finding: %+v", r.Findings[0])
	}
}

func TestWithdraw(t *testing.T) {
	f := openTown(t)
	wide := narrowD1.with(input{"passage": 7, "verdict": "complies"})
	r := f.run(f.createAsIs(clinic), script{
		"part 1": replies(lookup("1.1"), record(narrowD1), record(wide), record(misquotedD1), withdraw("R1", "A repeat.")),
		"conflicts": replies(
			withdraw("1", " "), withdraw("1", "It is a closet."), withdraw("2", "So is this."), withdraw("1", "Again."), amend("2", input{}),
			lookup("1.1"), record(wide)),
	}.serve(t))
	for i, reason := range map[int]string{5: "reason is empty", 8: "neither a finding", 9: "neither a finding"} {
		wantRefused(t, r.Steps[i], reason)
	}
	wantFindings(t, r, 1)
	list, _ := f.List()
	if want := (review.Counts{Complies: 1}); r.Findings[0].Number != 3 || r.Counts != want || list[0].Counts != want || r.Uncorrected != 0 {
		t.Errorf("finding %d stands, with the counts %+v and %+v, and the warnings %q", r.Findings[0].Number, r.Counts, list[0].Counts, r.Warnings)
	}
	if len(r.Notes) != 2 || r.Unchecked[len(r.Unchecked)-1].Text != "D1 | 30 in" {
		t.Fatalf("notes %q; not checked: %+v", r.Notes, r.Unchecked)
	}
	wantText(t, r.Notes[0].String(), "a refused finding", "A repeat.")
	wantText(t, r.Notes[1].String(), "Withdrawn (schedule.md, line 5, section 1.1): finding 1", "too narrow", "It is a closet.")
	if err := f.Decide(t.Context(), r.ID, 1, review.Decision{State: review.Accepted}); !errors.Is(err, review.ErrNotFound) {
		t.Errorf("a decision on what was withdrawn: %v", err)
	}
}

func TestCommentAmendedIntoAPassIsWithdrawn(t *testing.T) {
	r := openTown(t).play(clinic, lookup("1.1"), record(narrowD1), amend("1", input{"passage": 7, "verdict": "complies", "explanation": "D2 is the entrance."}))
	if wantAccepted(t, r); len(r.Notes) != 1 || r.Counts != (review.Counts{Complies: 1}) {
		t.Fatalf("notes %q, with %+v", r.Notes, r.Counts)
	}
	wantText(t, r.Notes[0].String(), "Withdrawn (schedule.md, line 5", "too narrow", "D2 is the entrance.")
}

func TestCouldNotCheck(t *testing.T) {
	note := func(in input) tenontest.Block { return tenontest.Call(review.NoteTool, in) }
	r := openTown(t).play(clinic,
		note(input{"passage": 3, "section": "1.1", "reason": "It does not say\nif that is clear."}), note(input{"reason": "The fire code is not here."}),
		note(input{"reason": " "}), note(input{"passage": 99, "reason": "Lost."}))
	wantRefused(t, r.Steps[2], "reason is empty")
	wantRefused(t, r.Steps[3], "no passage 99")
	var got []string
	for _, n := range r.Notes {
		got = append(got, n.String())
	}
	const want = "Could not check (narrative.md, line 5, section 1.1): It does not say if that is clear.\nCould not check: The fire code is not here."
	if strings.Join(got, "\n") != want || r.Counts != (review.Counts{}) || len(r.Unchecked) != 4 {
		t.Errorf("notes %q, with %+v and %d passages not checked", got, r.Counts, len(r.Unchecked))
	}
}

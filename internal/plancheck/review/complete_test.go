package review_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/tenontest"
)

// doorsExcept is the scripted model, with another reply to part 2.
func doorsExcept(reply tenontest.Turn) tenontest.Turn {
	return tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		if strings.Contains(string(r.Body), "Review part 2 of") {
			return reply
		}
		return reviewtest.Doors(r)
	}).Forever()
}

// finishDoor2 is how the scripted model reviews part 2 when it is asked again.
var finishDoor2 = []tenontest.Turn{
	tenontest.Reply(lookup("404.2.3"), record(input{
		"report_quote": "Door 2 opens 34 in clear.", "section": "404.2.3", "section_quote": "32 inches (815 mm)",
		"provided": "34 in", "relation": "at_least", "limit": "32 inches", "verdict": "complies", "explanation": "Wide.",
	})),
	tenontest.Say("Done."),
}

func TestABlankReplyReviewsNothing(t *testing.T) {
	for name, blank := range map[string]tenontest.Turn{"no content": tenontest.Reply(), "white space": tenontest.Say(" \u200b\n")} {
		t.Run(name, func(t *testing.T) {
			f := open(t, t.TempDir())
			id, model := f.schedule(4), tenontest.NewServer(t, doorsExcept(blank))
			r := f.run(id, model)
			if r.Status != review.Incomplete || r.PartsDone != 3 || !strings.Contains(r.Cautions()[0], "Part 2 of 4") || !strings.Contains(r.Cautions()[0], "blank") {
				t.Fatalf("%s with %d parts done: %q", r.Status, r.PartsDone, r.Cautions())
			}
			if asked := len(model.Requests()); asked != 3*3+2 {
				t.Errorf("%d requests, want part 2 to be asked for twice", asked)
			}
			wantDoors(t, f.run(id, tenontest.NewServer(t, finishDoor2...)), 4)
		})
	}
}

func TestOneBlankReplyIsAskedForAgain(t *testing.T) {
	f := open(t, t.TempDir())
	id := f.create(review.Request{Name: "a.md", Data: []byte("Door 2 opens 34 in clear.")})
	wantDoors(t, f.run(id, tenontest.NewServer(t, tenontest.Reply(), finishDoor2[0], finishDoor2[1])), 1)
}

func TestABlankPartOfFormat1IsReopened(t *testing.T) {
	f := open(t, t.TempDir())
	for _, load := range []bool{true, false} {
		id := f.schedule(3)
		f.run(id, tenontest.NewServer(t, doorsExcept(tenontest.Reply())))
		path := filepath.Join(f.dir, "reviews", id, "review.json")
		manifest, err := os.ReadFile(path)
		check(t, err)
		asFormat1 := strings.NewReplacer(`"version": 2`, `"version": 1`, `"incomplete"`, `"complete"`, `"parts_done": 2`, `"parts_done": 3`, `"problems"`, `"x"`)
		check(t, os.WriteFile(path, []byte(asFormat1.Replace(string(manifest))), 0o600))

		later := open(t, f.dir)
		if load {
			if r := later.load(id); r.Status != review.Incomplete || len(r.Findings) != 2 || !strings.Contains(r.Parts[1].Problem, "blank") {
				t.Fatalf("%s with %d findings: %+v", r.Status, len(r.Findings), r.Parts)
			}
		}
		wantDoors(t, later.run(id, tenontest.NewServer(t, finishDoor2...)), 3)
	}
}

func TestAPartWithNoFindingIsNamed(t *testing.T) {
	f := open(t, t.TempDir())
	giveUp := tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		switch {
		case !strings.Contains(string(r.Body), "Review part 2 of"):
			return reviewtest.Doors(r)
		case r.Turn() == 0:
			return tenontest.Reply(lookup("999"))
		}
		return tenontest.Say("I cannot help with that.")
	})
	r := f.run(f.schedule(3), tenontest.NewServer(t, giveUp.Forever()))
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "part 2 (line 7 to line 11)") || !strings.Contains(r.Warnings[0], "I cannot help") {
		t.Errorf("warnings: %q", r.Warnings)
	}
}

func TestAReviewStopsWhenItsCodeChanges(t *testing.T) {
	rule := func(text string) codes.Provision { return codes.Provision{Number: "404.2.3", Text: text} }
	f := open(t, t.TempDir())
	changes := map[string]func(){
		"removed":  func() { check(t, f.Library().Remove(t.Context(), "town")) },
		"replaced": func() { f.addCode("town", rule("In the new edition, doors open 32 inches (815 mm) minimum.")) },
	}
	for want, change := range changes {
		for _, interrupt := range []bool{true, false} {
			t.Run(fmt.Sprintf("%s, interrupted %t", want, interrupt), func(t *testing.T) {
				f.addCode("town", rule("Doors open 32 inches (815 mm) minimum."))
				id := f.create(review.Request{Name: "doors.md", Data: reviewtest.Schedule(3), PartBytes: 2_000, Codes: []string{"town"}})
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				model := tenontest.NewServer(t, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
					if strings.Contains(string(r.Body), "Review part 2 of") && r.Turn() == 0 {
						if change(); interrupt {
							cancel()
						}
					}
					return reviewtest.Doors(r)
				}).Forever())
				err := f.Run(ctx, id, review.RunOptions{Client: model.Client().Options})
				if interrupt {
					err = f.Run(t.Context(), id, review.RunOptions{Client: model.Client().Options})
				}
				r := f.load(id)
				if err == nil || !strings.Contains(err.Error(), "code town was "+want) || !strings.Contains(r.Parts[1].Problem, want) {
					t.Errorf("got %v, and the parts %+v", err, r.Parts)
				}
				if r.Status != review.Incomplete || len(r.Findings) != 1 || len(model.Requests()) != 4 {
					t.Errorf("%s with %d findings after %d requests", r.Status, len(r.Findings), len(model.Requests()))
				}
			})
		}
	}
}

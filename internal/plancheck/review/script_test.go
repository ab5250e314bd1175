package review_test

import (
	"cmp"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

// A script has the model's replies in each conversation, under a name such as "facts" or
// "part 2". When they run out, the model says that it is done.
type script map[string][]tenontest.Turn

func (s script) serve(t testing.TB) *tenontest.Server {
	return tenontest.NewServer(t, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		if replies := s[taskOf(r)]; r.Turn() < len(replies) {
			return replies[r.Turn()]
		}
		return tenontest.Say("Done.")
	}).Forever())
}

// replies returns one reply for each call, so that the model has seen each result before it goes on.
func replies(calls ...tenontest.Block) (turns []tenontest.Turn) {
	for _, call := range calls {
		turns = append(turns, tenontest.Reply(call))
	}
	return turns
}

var taskName = regexp.MustCompile(`Review (part \d+) of|This is the (facts|follow-up|omissions|conflicts) pass`)

// taskOf returns the name that a request's conversation has in a script.
func taskOf(r *tenontest.Request) string {
	if m := taskName.FindStringSubmatch(promptOf(r)); m != nil {
		return cmp.Or(m[1], m[2])
	}
	return "part 1"
}

func promptOf(r *tenontest.Request) string {
	return gjson.GetBytes(r.Body, "messages.0.content.0.text").String()
}

func systemOf(r *tenontest.Request) string { return gjson.GetBytes(r.Body, "system.0.text").String() }

// lastRequest returns the last that a model got in a conversation.
func lastRequest(t *testing.T, model *tenontest.Server, task string) (last *tenontest.Request) {
	t.Helper()
	for _, r := range model.Requests() {
		if taskOf(r) == task {
			last = r
		}
	}
	if last == nil {
		t.Fatalf("the model was never asked for %s", task)
	}
	return last
}

func amend(id string, set input) tenontest.Block {
	return tenontest.Call(review.AmendTool, input{"id": id, "set": set})
}

func withdraw(id, reason string) tenontest.Block {
	return tenontest.Call(review.WithdrawTool, input{"id": id, "reason": reason})
}

// openTown returns a new folder with an invented code, which reviewOf names.
func openTown(t *testing.T) folder {
	f := open(t, t.TempDir())
	f.addCode("town",
		codes.Provision{Number: "1", Heading: "Building", Text: "This section is for the whole of a building."},
		codes.Provision{Depth: 1, Number: "1.1", Heading: "Doors", Text: "Doors shall have a clear width of 32 inches (815 mm) minimum."},
		codes.Provision{Depth: 1, Number: "1.2", Heading: "Ramps", Text: "A ramp shall have a slope not steeper than 1:12."},
		codes.Provision{Depth: 1, Number: "1.3", Heading: "Toilets", Text: "A clinic shall have an accessible toilet room."},
		codes.Provision{Depth: 1, Number: "1.4", Heading: "Tiles", Text: "Tiles shall be laid at a slope of 20 degrees minimum."},
		codes.Provision{Depth: 1, Number: "1.5", Heading: "Rafters", Text: "The deflection of a rafter shall not exceed its span divided by 180."},
		codes.Provision{Depth: 1, Number: "1.6", Heading: "Beams", Text: "The deflection of a floor beam shall not exceed L/360."},
		codes.Provision{Depth: 1, Number: "1.7", Heading: "Vans", Text: "For every six accessible spaces, or fraction of six, one shall be a van space."},
		codes.Provision{Depth: 1, Number: "1.8", Heading: "Corridors", Text: "A corridor shall be as wide as the table gives.\n" +
			"| Use | Least width (mm) | Least height (mm) |\n| Office | 1100 | 2100 |\n| Office, open plan | 900 | 2100 |\n| Clinic | 1500 | 2400 |"},
	)
	return f
}

// reviewOf returns a request to review a Markdown report against the town's code.
func reviewOf(text string) review.Request {
	return review.Request{Name: "a.md", Data: []byte(text), Codes: []string{"town"}}
}

// doorRule is a failure under section 1.1, without the place that fails.
var doorRule = input{
	"section": "1.1", "section_quote": "32 inches (815 mm) minimum", "relation": "at_least", "limit": "32 inches",
	"verdict": "does_not_comply", "explanation": "The door is too narrow.", "action": "Widen it.",
}

// wantAccepted ends the test if any call was refused.
func wantAccepted(t *testing.T, r *review.Review) {
	t.Helper()
	for _, step := range r.Steps {
		if step.Refused {
			t.Fatalf("%s was refused: %s", step.Tool, step.Outcome)
		}
	}
}

// wantFindings ends the test unless n findings stand.
func wantFindings(t *testing.T, r *review.Review, n int) {
	t.Helper()
	if len(r.Findings) != n {
		t.Fatalf("%d findings, want %d; steps: %+v", len(r.Findings), n, r.Steps)
	}
}

func wantRefused(t *testing.T, step review.Step, reason string) {
	t.Helper()
	if !step.Refused || !strings.Contains(step.Outcome, reason) {
		t.Errorf("got %+v, want the refusal %q", step, reason)
	}
}

func wantText(t *testing.T, text string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(text, piece) {
			t.Errorf("%q is not in %.2000q", piece, text)
		}
	}
}

func placesOf(f review.Finding) string {
	var places []string
	for _, e := range f.Places() {
		places = append(places, e.Place)
	}
	return strings.Join(places, "; ")
}

func noticesOf(f review.Finding) string { return strings.Join(f.Notices(), " ") }

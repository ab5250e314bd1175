package eval

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
)

// An outcome says how a [trial] ended.
type outcome string

// The outcomes. All count toward accuracy except apiFailure, which says nothing
// about the model's choice.
const (
	pass          outcome = "pass"
	wrongTool     outcome = "wrong_tool"  // it called one tool where another was expected
	wrongInput    outcome = "wrong_input" // it was invalid, or did not match
	wrongOrder    outcome = "wrong_order"
	missingCall   outcome = "missing_call"   // it answered before it had made every call
	extraCall     outcome = "extra_call"     // it made every expected call, if any, and another
	wrongAnswer   outcome = "wrong_answer"   // the calls were right, and the last reply's text was not
	unusableReply outcome = "unusable_reply" // refused, cut at the token limit or malformed
	apiFailure    outcome = "api_failure"    // the request failed or timed out, after any retries
)

// An attempt is a call that the model made.
type attempt struct {
	madeCall
	id      string
	written map[string]any
	filled  map[string]any // with the schema's defaults
	refusal string         // why it could not have run
}

// attempts adds to earlier the calls in the records of one step. A result in the
// same step as its call is a refusal, since nothing has run yet.
func attempts(history []tenon.Record, earlier []attempt) []attempt {
	all := earlier
	for _, r := range history {
		for _, call := range r.Calls {
			if r.Kind == tenon.KindResult {
				if i := slices.IndexFunc(all, func(a attempt) bool { return a.id == call.ID }); i >= len(earlier) {
					all[i].refusal = call.Result.Text()
				}
			}
			if r.Kind == tenon.KindReply {
				a := attempt{madeCall: madeCall{call.Name, writtenInput(r, call.ID)}, id: call.ID}
				// Input that is not an object has been refused, and matches nothing.
				_, _ = decode(a.Input, &a.written), decode(call.Input, &a.filled)
				all = append(all, a)
			}
		}
	}
	return all
}

func writtenInput(reply tenon.Record, id string) json.RawMessage {
	for _, b := range reply.Content {
		if data, _ := json.Marshal(b); b.Type() == "tool_use" && gjson.GetBytes(data, "id").Str == id {
			return json.RawMessage(strings.ToValidUTF8(gjson.GetBytes(data, "input").Raw, "\ufffd"))
		}
	}
	return nil
}

// fault says why got, a call to the same tool, is not the expected one, or returns "".
func (c *Case) fault(want expectation, got attempt) string {
	switch {
	case c.leaderboard: // some of its answers break their own schema
		return mismatch(want.input, got.written, nil, true)
	case got.refusal != "":
		_, cause, found := strings.Cut(got.refusal, "call it again: ")
		if !found {
			cause = got.refusal
		}
		return "invalid input: " + line(cause, 300)
	}
	return mismatch(want.input, got.written, got.filled, false)
}

// score judges the calls so far. If they are right, though some may be missing,
// it also returns the index in got of the call that meets each expectation, or -1.
func (c *Case) score(wants []expectation, got []attempt) (_ outcome, detail string, met []int) {
	var wanted, called []string
	for _, w := range wants {
		wanted = append(wanted, w.Tool)
	}
	for _, g := range got {
		called = append(called, g.Tool)
	}
	_, lacking, surplus := intersect(wanted, called)
	if len(surplus) > 0 && len(lacking) > 0 {
		return wrongTool, fmt.Sprintf("called %s, want %s", strings.Join(surplus, ", "), strings.Join(lacking, ", ")), nil
	}
	if len(surplus) > 0 {
		return extraCall, "called " + strings.Join(surplus, ", ") + " needlessly", nil
	}

	fits := func(w, g int) bool { return wanted[w] == called[g] && c.fault(wants[w], got[g]) == "" }
	met = assign(len(wants), len(got), fits)
	for g := range got {
		for w := range wants {
			if wanted[w] == called[g] && met[w] < 0 && !slices.Contains(met, g) {
				return wrongInput, called[g] + ": " + c.fault(wants[w], got[g]), nil
			}
		}
	}
	if c.Ordered {
		met = slices.Repeat([]int{-1}, len(wants))
		for g := range got {
			if met[g] = g; !fits(g, g) {
				return wrongOrder, fmt.Sprintf("call %d is %s, want %s", g+1, got[g].madeCall, c.record().Calls[g]), nil
			}
		}
	}
	if len(lacking) > 0 {
		return missingCall, "did not call " + strings.Join(lacking, ", "), met
	}
	return pass, "", met
}

// intersect splits two lists into what they share and what each has left, counting repeats.
func intersect(a, b []string) (both, onlyA, onlyB []string) {
	onlyA = slices.Clone(a)
	for _, name := range b {
		if i := slices.Index(onlyA, name); i >= 0 {
			both, onlyA = append(both, name), slices.Delete(onlyA, i, i+1)
		} else {
			onlyB = append(onlyB, name)
		}
	}
	return both, onlyA, onlyB
}

// assign pairs as many expectations with calls as can be. Taking the first that
// fits would not do: a loose expectation could use up the call that a strict one needs.
func assign(wants, calls int, fits func(w, g int) bool) []int {
	met := slices.Repeat([]int{-1}, wants)
	var place func(g int, tried []bool) bool
	place = func(g int, tried []bool) bool {
		for w := range wants {
			if tried[w] || !fits(w, g) {
				continue
			}
			if tried[w] = true; met[w] < 0 || place(met[w], tried) {
				met[w] = g
				return true
			}
		}
		return false
	}
	for g := range calls {
		place(g, make([]bool, wants))
	}
	return met
}

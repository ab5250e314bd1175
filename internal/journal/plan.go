package journal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/rawjson"
)

// An Inspector checks calls against the tools of the program that is running, which may
// not be those that the conversation began with.
type Inspector interface {
	// Inspect checks a call as the model wrote it, fills in its defaults and asks the hooks.
	Inspect(call Plan) Inspection

	// Reinspect checks input that is recorded. It must stay as it is, since someone
	// may have approved it.
	Reinspect(call Plan) Inspection
}

// An Inspection is what today's tool makes of one call.
type Inspection struct {
	Gone    bool   // the program has no such tool
	Invalid error  // why the input cannot be run
	Input   []byte // as the handler will get it

	// Today is set if Input is invalid though it fits the schema that was offered. It is today's schema.
	Today []byte

	Denial    string // why a hook denies the call, if it does
	Reason    string // why a hook asks for approval
	Rewritten bool   // a hook has changed the input, so what the model wrote must not be stored

	Effect       Effect
	Approval     bool // this call needs it
	HasCondition bool // the tool has a condition for approval
	Declared     bool
	EndsRun      bool
	Background   bool
	Child        string // see [Plan]
}

// refusal returns the result of a call that cannot run, or nil.
func (in Inspection) refusal() *Outcome {
	switch {
	case in.Gone:
		return toolGone()
	case in.Denial != "":
		return failure("this call was denied, so it was not run. Reason: %s", in.Denial)
	case in.Today != nil:
		return invalidInput(fmt.Errorf("%w\nThe tool has changed since it was described to you. Its schema is now: %s", in.Invalid, in.Today))
	case in.Invalid != nil:
		return invalidInput(in.Invalid)
	}
	return nil
}

// tighten returns p with the stricter of its flags and today's.
func (in Inspection) tighten(p Plan) Plan {
	p.Effect = p.Effect.stricter(in.Effect)
	p.NeedsApproval = p.NeedsApproval || in.Approval
	p.Declared = p.Declared || in.Declared
	p.Child = cmp.Or(p.Child, in.Child)
	return p
}

func toolGone() *Outcome { return failure("this tool is no longer available, so it was not run.") }

func invalidInput(err error) *Outcome {
	return failure("the tool was not run. Correct the input and call it again: %v", err)
}

func brokenInput(err error) *Outcome {
	return invalidInput(fmt.Errorf("the input is not valid JSON: %w", err))
}

// plan checks a call against its tool as it was offered and as it is today, and gives
// it the stricter flags. If the call cannot run, the outcome says why.
func (j *Journal) plan(p Plan, tools Inspector) (_ Plan, today Inspection, refusal *Outcome) {
	p.Effect = ReadOnly // a call that is refused holds up no other
	if j.Opening.Wait && p.Name == WaitTool {
		p.Waits = true
		return p, today, nil
	}
	offered, ok := j.Tools.rules[p.Name]
	if !ok {
		return p, today, failure("there is no tool named %.200q.%s", p.Name, suggest(p.Name, j.Tools.rules))
	}
	today = tools.Inspect(p)
	p.Outdated = today.Today != nil
	if today.Rewritten {
		p.Input = today.Input
	}
	if refusal := today.refusal(); refusal != nil {
		return p, today, refusal
	}
	// A condition that the tool has lost cannot be tested, so it is taken to hold.
	lostCondition := offered.Approval == Sometimes && !today.HasCondition
	p.NeedsApproval = offered.Approval == Always || lostCondition
	p.Input = today.Input
	p.Effect = offered.Effect
	p.EndsRun = today.EndsRun
	p.Background = today.Background
	p.Reason = clip(today.Reason)
	return today.tighten(p), today, nil
}

// LoneCall returns the records that follow the opening of a journal with no model:
// a reply that makes the given call, and its result if it is refused.
func (j *Journal) LoneCall(id, tool string, input []byte, tools Inspector) []*Record {
	p := Plan{ID: id, Name: tool}
	var refusal *Outcome
	compact, err := rawjson.Compact(input)
	if err != nil {
		p.Input = rawjson.AppendString(nil, string(input))
		refusal = brokenInput(err)
	} else {
		p.Input = compact
		p, _, refusal = j.plan(p, tools)
	}
	records := []*Record{{Kind: KindReply, Stop: "tool_use", Plans: []Plan{p}}}
	if refusal != nil {
		records = append(records, refusal.notRun(id))
	}
	return records
}

// Recheck checks the unfinished calls, which another process planned, against today's
// tools. It returns a result for each that can no longer run, and a gate for each
// whose flags must be stricter.
func (j *Journal) Recheck(tools Inspector) []*Record {
	var records []*Record
	for c := range j.Unfinished {
		if c.Waits || c.Status == Suspended { // no handler runs for it, or not before a wake
			continue
		}
		p := c.Plan
		today := tools.Reinspect(p)
		switch refusal := today.refusal(); {
		case refusal == nil:
			p = today.tighten(p)
		case c.Start == nil && c.Entries > 0:
			records = append(records, c.close("its tool has changed or is gone"))
		case c.Start == nil:
			records = append(records, refusal.notRun(c.ID))
		default:
			p.Effect = Writes // it has started and cannot run again, so its outcome is unknown
		}
		stricter := p.Effect != c.Effect || p.NeedsApproval != c.NeedsApproval || p.Declared != c.Declared
		if stricter || p.Child != c.Child {
			records = append(records, &Record{Kind: KindGate, Plans: []Plan{p}})
		}
	}
	return records
}

// suggest names the tools that are nearest to name, by the pairs of letters they share.
func suggest(name string, tools map[string]Rules) string {
	if len(tools) == 0 {
		return " No tools are available."
	}
	name = strings.ToLower(name[:min(len(name), 128)])
	score := map[string]float64{}
	for candidate := range tools {
		lower := strings.ToLower(candidate)
		for i := range len(name) - 1 {
			if strings.Contains(lower, name[i:i+2]) {
				score[candidate] += 1 / float64(len(name)+len(candidate))
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(tools), func(a, b string) int {
		return cmp.Or(cmp.Compare(score[b], score[a]), cmp.Compare(a, b))
	})
	return " The nearest are: " + strings.Join(names[:min(len(names), 3)], ", ") + "."
}

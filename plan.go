package tenon

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/schema"
)

// plan checks a call against the tool as it was offered and as it is today, and
// the stricter flags win. If the call cannot run, the outcome says why.
func (c *Conversation) plan(id, name string, input []byte) (plan, *outcome) {
	p := plan{ID: id, Name: name, Input: input, Effect: reads, checked: true}
	offered, ok := c.journal.tools.rules[name]
	t := c.agent.tools[name]
	if !ok {
		return p, failure("there is no tool named %.200q.%s", name, suggest(name, c.journal.tools.rules))
	}
	if t == nil {
		return p, toolGone()
	}
	checked, err := c.checkInput(t, input)
	if err != nil {
		return p, invalidInput(err)
	}
	p.Input, p.Effect, p.EndsRun = checked, offered.Effect, t.endsRun
	// A condition that the tool has lost cannot be tested, so it is taken to hold.
	p.Approval = offered.Approval == always || offered.Approval == sometimes && len(t.gates) == 0
	return t.tighten(p), nil
}

func (t *Tool) tighten(p plan) plan {
	p.Effect = p.Effect.stricter(t.effect)
	p.Approval = p.Approval || t.needsApproval(p.Input)
	p.Declared = p.Declared || t.handler == nil
	return p
}

func toolGone() *outcome { return failure("this tool is no longer available, so it was not run.") }

func invalidInput(err error) *outcome {
	return failure("the tool was not run. Correct the input and call it again: %v", err)
}

func (c *Conversation) checkInput(t *Tool, input []byte) ([]byte, error) {
	offered := &c.journal.tools
	if offered.opening == c.agent.opening && offered.added == nil {
		return t.check(input)
	}
	source, today := offered.source(t.def.Name), t.compiled()
	if bytes.Equal(source, today.schema.Offered) || sameJSON(source, today.source) {
		return t.check(input)
	}
	recorded, err := schema.Compile(source, offered.rules[t.def.Name].Imported)
	if err == nil {
		input, err = recorded.Check(input)
	}
	if err != nil {
		return nil, err
	}
	return input, t.validate(input)
}

func (t *Tool) validate(input []byte) error {
	if err := t.compiled().schema.Validate(input); err != nil {
		return err
	}
	return decodes(input, t.input)
}

// recheck holds calls that another process planned against today's tools. The
// input stays as it was recorded, since someone may have approved it.
func (c *Conversation) recheck(calls []*call) (records []*record) {
	for _, call := range calls {
		if call.checked || call.result != nil {
			continue
		}
		p, refusal := call.plan, toolGone()
		if t := c.agent.tools[p.Name]; t != nil {
			if err := t.validate(p.Input); err != nil {
				refusal = invalidInput(err)
			} else {
				p, refusal = t.tighten(p), nil
			}
		}
		switch {
		case refusal != nil && call.start == nil:
			records = append(records, notRun(call.ID, refusal))
			continue
		case refusal != nil:
			p.Effect = writes // it started and cannot run again, so its outcome is unknown
		}
		if p.checked = true; p.Effect != call.Effect || p.Approval != call.Approval || p.Declared != call.Declared {
			records = append(records, &record{Kind: KindGate, Plans: []plan{p}})
			continue
		}
		c.mu.Lock()
		call.checked = true
		c.mu.Unlock()
	}
	return records
}

// suggest names the tools that are nearest to name, by the pairs of letters they share.
func suggest(name string, tools map[string]rules) string {
	if len(tools) == 0 {
		return " No tools are available."
	}
	name = strings.ToLower(name[:min(len(name), 128)])
	score := map[string]float64{}
	for candidate := range tools {
		lower := strings.ToLower(candidate)
		score[candidate] = 0
		for i := range len(name) - 1 {
			if strings.Contains(lower, name[i:i+2]) {
				score[candidate] += 1 / float64(len(name)+len(candidate))
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(score), func(a, b string) int { return cmp.Or(cmp.Compare(score[b], score[a]), cmp.Compare(a, b)) })
	return " The nearest are: " + strings.Join(names[:min(len(names), 3)], ", ") + "."
}

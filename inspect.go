package tenon

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/rawjson"
	"github.com/tenon/tenon/internal/schema"
)

// An inspector checks calls against the agent's tools, for the journal to plan them.
// That can run the program's own code, which is bounded like a handler.
type inspector struct {
	ctx     context.Context
	agent   *Agent
	limits  *Limits
	journal *journal.Journal

	// interrupted means that ctx ended during an inspection, so its plan must not be recorded.
	interrupted bool
}

func (c *Conversation) newInspector(ctx context.Context, j *journal.Journal) *inspector {
	return &inspector{ctx: ctx, agent: c.agent, limits: c.limits, journal: j}
}

func (in *inspector) Inspect(tool string, input []byte) journal.Inspection {
	t := in.agent.tools[tool]
	if t == nil {
		return journal.Inspection{Gone: true}
	}
	input, err := in.check(t, input)
	if err != nil {
		return journal.Inspection{Invalid: err}
	}
	return in.inspectValid(t, input)
}

func (in *inspector) Reinspect(tool string, input []byte) journal.Inspection {
	t := in.agent.tools[tool]
	if t == nil {
		return journal.Inspection{Gone: true}
	}
	if err := t.compiled().schema.Validate(input); err != nil {
		return journal.Inspection{Invalid: err}
	}
	return in.inspectValid(t, input)
}

// check returns input with its defaults, if it matches both the schema that the
// model was offered and today's.
func (in *inspector) check(t *Tool, input []byte) ([]byte, error) {
	j, today := in.journal, t.compiled()
	if j.Opening == in.agent.opening && !j.Tools.Changed() {
		return today.schema.Check(input)
	}
	source, imported := j.Tools.Schema(t.def.Name)
	if bytes.Equal(source, today.schema.Offered) || rawjson.Equal(source, today.source) {
		return today.schema.Check(input)
	}
	offered, err := schema.Compile(source, imported)
	if err != nil {
		return nil, err
	}
	input, err = offered.Check(input)
	if err != nil {
		return nil, err
	}
	return input, today.schema.Validate(input)
}

// inspectValid takes input that matches the tool's schema.
func (in *inspector) inspectValid(t *Tool, input []byte) journal.Inspection {
	if err := in.decodes(t, input); err != nil {
		return journal.Inspection{Invalid: err}
	}
	return journal.Inspection{
		Input:        input,
		Effect:       t.effect,
		Approval:     t.approval || in.conditionHolds(t, input),
		HasCondition: len(t.conditions) > 0,
		Declared:     t.handler == nil,
		EndsRun:      t.endsRun,
	}
}

func (in *inspector) decodes(t *Tool, input []byte) error {
	if !t.compiled().decoder {
		return decodes(input, t.input)
	}
	var err error
	if !in.finishes(t, func() { err = decodes(input, t.input) }) {
		return errors.New("it could not be decoded in time")
	}
	return err
}

// conditionHolds also reports true for a condition that gives no answer.
func (in *inspector) conditionHolds(t *Tool, input []byte) bool {
	if len(t.conditions) == 0 {
		return false
	}
	var holds bool
	test := func() {
		holds = slices.ContainsFunc(t.conditions, func(needed func([]byte) bool) bool { return needed(input) })
	}
	return !in.finishes(t, test) || holds
}

// finishes runs f, and reports whether it returned within the tool's timeout. If not,
// f may still be running, and the caller must not read what it writes.
func (in *inspector) finishes(t *Tool, f func()) bool {
	if in.ctx.Err() != nil {
		in.interrupted = true
		return false
	}
	ended := make(chan bool, 1)
	go func() {
		returned := false
		defer func() { ended <- returned }() // also reached by runtime.Goexit
		f()
		returned = true
	}()
	select {
	case returned := <-ended:
		return returned
	case <-in.ctx.Done():
		in.interrupted = true
	case <-time.After(in.limits.callTime(t)):
		in.agent.log.WarnContext(in.ctx, "checking a call timed out", "tool", t.def.Name)
	}
	return false
}

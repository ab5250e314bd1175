package tenon

import (
	"bytes"
	"context"
	"errors"
	"fmt"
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
	conv    *Conversation
	journal *journal.Journal

	// decoded, if not nil, gets the inputs that handlers can use, by the ids of their calls.
	decoded map[string]*decodedInput

	// err means that ctx ended or a hook failed during an inspection, so no plan must be recorded.
	err error
}

func (c *Conversation) newInspector(ctx context.Context, j *journal.Journal) *inspector {
	return &inspector{ctx: ctx, conv: c, journal: j}
}

func (in *inspector) Inspect(p journal.Plan) journal.Inspection {
	t := in.conv.agent.tools[p.Name]
	if t == nil {
		return journal.Inspection{Gone: true}
	}
	input, err := in.check(t, p.Input)
	if outdated, ok := errors.AsType[outdatedError](err); ok {
		return journal.Inspection{Invalid: outdated.error, Today: t.compiled().schema.Offered}
	}
	if err != nil {
		return journal.Inspection{Invalid: err}
	}
	p.Input = input
	today := in.inspectValid(t, p)
	if in.conv.agent.hooks.BeforeCall != nil && today.Invalid == nil {
		return in.vet(t, p, today)
	}
	return today
}

// vet returns the inspection of a valid call as its hook changes that.
func (in *inspector) vet(t *Tool, p journal.Plan, today journal.Inspection) journal.Inspection {
	c, call := in.conv, exportPlan(p)
	v, err := c.askHook(in.ctx, "BeforeCall", func(ctx context.Context) error { return c.agent.hooks.BeforeCall(ctx, &call) })
	if err == nil && !rawjson.Equal(call.Input, p.Input) {
		p.Input, err = rawjson.Compact(call.Input)
		if err == nil {
			today = in.Reinspect(p)
			err = today.Invalid
			today.Rewritten = true
		}
		if err != nil { // the model could do nothing about it
			err = fmt.Errorf("%w: BeforeCall made the input of a call to %s invalid: %w", ErrHook, p.Name, err)
		}
	}
	switch {
	case err != nil:
		in.err = err
		return journal.Inspection{Invalid: err}
	case v != nil && v.denied:
		today.Denial = v.reason
	case v != nil:
		today.Approval, today.Reason = true, v.reason
	}
	return today
}

func (in *inspector) Reinspect(p journal.Plan) journal.Inspection {
	t := in.conv.agent.tools[p.Name]
	if t == nil {
		return journal.Inspection{Gone: true}
	}
	if err := t.compiled().schema.Validate(p.Input); err != nil {
		return journal.Inspection{Invalid: err}
	}
	return in.inspectValid(t, p)
}

// checkEdit returns a person's input with its defaults. A program that lacks the tool
// checks it against the recorded schema, and the one that runs it checks it again.
func (in *inspector) checkEdit(tool string, input []byte) ([]byte, error) {
	if t := in.conv.agent.tools[tool]; t != nil {
		input, err := t.compiled().schema.Check(input)
		if err != nil {
			return nil, err
		}
		_, err = in.decode(t, input)
		return input, err
	}
	recorded, err := schema.Compile(in.journal.Tools.Schema(tool))
	if err != nil {
		return nil, err
	}
	return recorded.Check(input)
}

// An outdatedError is today's refusal of input that fits the schema which was offered.
type outdatedError struct{ error }

// check returns input with its defaults, if it matches both the schema that the
// model was offered and today's. Once the two have been seen to disagree, the model has
// been told of today's, and that alone counts. Otherwise no input might pass both.
func (in *inspector) check(t *Tool, input []byte) ([]byte, error) {
	j, today := in.journal, t.compiled()
	isToday := j.Opening == in.conv.agent.opening && !j.Tools.Changed()
	if isToday || j.Tools.Outdated(t.def.Name) {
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
	if err := today.schema.Validate(input); err != nil {
		return nil, outdatedError{err}
	}
	return input, nil
}

// inspectValid takes input that matches the tool's schema.
func (in *inspector) inspectValid(t *Tool, p journal.Plan) journal.Inspection {
	input := []byte(p.Input)
	pointer, err := in.decode(t, input)
	if err != nil {
		return journal.Inspection{Invalid: err}
	}
	if pointer != nil && in.decoded != nil {
		in.decoded[p.ID] = &decodedInput{input, pointer}
	}
	var child string
	if t.child != nil {
		child = childID(in.conv.id, p.ID)
	}
	return journal.Inspection{
		Child:        child,
		Background:   t.background,
		Input:        input,
		Effect:       t.effect,
		Approval:     t.approval || in.conditionHolds(t, input),
		HasCondition: len(t.conditions) > 0,
		Declared:     t.handler == nil,
		EndsRun:      t.endsRun,
	}
}

// decode returns no value of a type that decodes itself. Its code may keep a part of
// the value or of the input, or give another value later.
func (in *inspector) decode(t *Tool, input []byte) (pointer any, err error) {
	if !t.compiled().decoder {
		return decodeNew(input, t.input)
	}
	var failure error
	if !in.finishes(t, func() { _, failure = decodeNew(bytes.Clone(input), t.input) }) {
		return nil, errors.New("it could not be decoded in time")
	}
	return nil, failure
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
		in.err = stopped(in.ctx)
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
		in.err = stopped(in.ctx)
	case <-time.After(in.conv.limits.callTime(t)):
		in.conv.agent.log.WarnContext(in.ctx, "checking a call timed out", "tool", t.def.Name)
	}
	return false
}

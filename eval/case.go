package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/toolname"
)

// A Case is a prompt, the calls that it should cause, and perhaps the answer.
type Case struct {
	Name   string // the default is its position, from 1
	Prompt string
	System string // follows the agent's system prompt

	// History has the messages that come before the prompt, in any form that
	// [tenon.Agent.Import] takes. Its calls are neither run nor scored. If it ends with
	// a user's message or with the results of calls, the prompt can be empty.
	History any

	// Calls are all that the model should call, in one reply or over several. With
	// none, it should answer without a tool.
	Calls   []Call
	Ordered bool // the calls must come in the order given

	// Answer is a string, or a [Matcher] of one, for the text of the model's last reply
	// without the space around it. If it is nil, a trial ends at the last expected call.
	Answer any

	Tools []*tenon.Tool // if not nil, offered in place of the agent's

	// leaderboard scores the first reply alone, as it was written, and allows no
	// argument beyond those that are expected.
	leaderboard bool
}

// A Call is a call that a [Case] expects.
type Call struct {
	Tool string

	// Input gives a value, or a [Matcher], for each parameter that matters. The others
	// need only be valid. One that is left out counts as its default.
	Input map[string]any

	// Result is what the model is told if more calls or an answer are expected after this
	// one: a string, an error, or a value to send as JSON. The default says that the
	// call succeeded.
	Result any
}

// An expectation is a [Call] that is ready for matching.
type expectation struct {
	Call
	input map[string]Matcher
}

func (c *Case) expectations() []expectation {
	wants := make([]expectation, len(c.Calls))
	for i, call := range c.Calls {
		wants[i] = expectation{call, matchers(call.Input)}
	}
	return wants
}

// check finds what would fail the case whatever the model did, before it costs money.
func (c *Case) check(ctx context.Context, agent *tenon.Agent) error {
	tools := agent.Tools()
	if len(tools) == 0 {
		return errors.New("there are no tools to choose from")
	}
	return cmp.Or(c.checkStart(ctx, agent), c.checkCalls(tools), c.checkAnswer())
}

func findTool(tools []*tenon.Tool, name string) (*tenon.Tool, error) {
	var names []string
	for _, t := range tools {
		if t.Info().Name == name {
			return t, nil
		}
		names = append(names, t.Info().Name)
	}
	return nil, fmt.Errorf("there is no tool %q%s", name, toolname.Suggest(name, names))
}

func (c *Case) checkCalls(tools []*tenon.Tool) error {
	for _, want := range c.expectations() {
		tool, err := findTool(tools, want.Tool)
		if err != nil {
			return err
		}
		if _, err := json.Marshal(want.Result); err != nil {
			return fmt.Errorf("%s: result: %w", want.Tool, err)
		}
		schema := gjson.ParseBytes(tool.Info().InputSchema)
		params := schema.Get("properties").Map()
		open := schema.Get("additionalProperties").IsObject() || schema.Get("additionalProperties").Bool() ||
			slices.ContainsFunc([]string{"$ref", "allOf", "anyOf", "oneOf", "patternProperties"}, func(key string) bool { return schema.Get(key).Exists() })
		for _, name := range slices.Sorted(maps.Keys(want.input)) {
			m := want.input[name]
			switch param, known := params[name]; {
			case m.err != nil:
				return fmt.Errorf("%s: %s: %w", want.Tool, name, m.err)
			case c.leaderboard:
			case !known && !open:
				return fmt.Errorf("%s has no parameter %q%s", want.Tool, name, toolname.Suggest(name, slices.Sorted(maps.Keys(params))))
			default:
				if why := impossible(m, param); why != "" {
					return fmt.Errorf("%s: %s %s", want.Tool, name, why)
				}
			}
		}
	}
	return nil
}

// impossible says why no value that a parameter's schema allows can match, or returns "".
func impossible(m Matcher, param gjson.Result) string {
	var choices []string
	for _, choice := range param.Get("enum").Array() {
		choices = append(choices, choice.String())
	}
	switch kind := param.Get("type").Str; {
	case m.unquoted && kind == "string":
		return fmt.Sprintf("is a string, so it can never be %s: put the value in quotes", m)
	case m.only == nil:
	case kind != "" && kind != "string":
		return fmt.Sprintf("is of the type %s, so it can never be the text %s", kind, m)
	case choices != nil && !slices.ContainsFunc(m.only, func(s string) bool { return slices.Contains(choices, s) }):
		return fmt.Sprintf("can never be %s%s", m, toolname.Suggest(m.only[0], choices))
	}
	return ""
}

func (c *Case) record() caseRecord {
	record := caseRecord{Name: c.Name, History: c.turns(), Prompt: c.Prompt, Ordered: c.Ordered, Calls: []wantedCall{}}
	for _, want := range c.expectations() {
		record.Calls = append(record.Calls, wantedCall{want.Tool, describe(want.input)})
	}
	if c.Answer != nil {
		record.Answer = matcher(c.Answer).text
	}
	return record
}

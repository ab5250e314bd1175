package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/toolname"
	"github.com/tenon/tenon/internal/yamlfile"
)

type node = yamlfile.Node

type caseReader struct{ yamlfile.Reader }

// parseYAML's error has a line for each mistake, as path:line:column: cause.
func parseYAML(path, text string) ([]Case, error) {
	var r caseReader
	var cases []Case
	if root := r.Parse(text); root != nil {
		cases = r.file(root)
	}
	if len(r.Faults) > 0 {
		return nil, errors.New(strings.Join(yamlfile.Report(path, r.Faults, 20), "\n"))
	}
	return cases, nil
}

func (r *caseReader) file(root *node) (cases []Case) {
	list, system := root, ""
	if root.Shape != yamlfile.List && root.Shape != yamlfile.Null {
		if !r.keys(root, "a file of cases", "system", "cases") {
			return nil
		}
		list, system = cmp.Or(root.Get("cases"), &node{Position: root.Position}), r.text(root, "system")
	}
	if len(list.Values) == 0 && list.Shape != yamlfile.Scalar {
		r.Fail(list.Position, `there are no cases: list them under "cases:"`)
	} else if r.Want(list, yamlfile.List, "cases") {
		for _, n := range list.Values {
			c := r.readCase(n)
			c.System = cmp.Or(c.System, system)
			cases = append(cases, c)
		}
	}
	return cases
}

// keys reports whether n is a mapping with none but the given keys.
func (r *caseReader) keys(n *node, what string, known ...string) bool {
	before := len(r.Faults)
	if r.Want(n, yamlfile.Mapping, what) {
		for _, key := range n.Keys {
			if !slices.Contains(known, key.Text) {
				r.Fail(key.Position, "%s has no key %q%s%s", what, key.Text, toolname.Suggest(key.Text, known), r.Hint(key.Position))
			}
		}
	}
	return len(r.Faults) == before
}

// given returns the value of a key, or nil if it has none.
func given(parent *node, key string) *node {
	if n := parent.Get(key); n != nil && n.Shape != yamlfile.Null {
		return n
	}
	return nil
}

func (r *caseReader) text(parent *node, key string) string {
	n := given(parent, key)
	if n == nil || !r.Want(n, yamlfile.Scalar, key) {
		return ""
	}
	if key == "prompt" || strings.Contains(n.Text, " ") {
		r.CheckProse(n)
	}
	return n.Text
}

func (r *caseReader) flag(parent *node, key string) bool {
	word := r.text(parent, key)
	yes, ok := yamlfile.Truth(word)
	if !ok && word != "" {
		r.Fail(parent.Get(key).Position, "%s must be true or false, not %q", key, word)
	}
	return yes
}

func (r *caseReader) readCase(n *node) (c Case) {
	before := len(r.Faults)
	if !r.keys(n, "a case", "name", "prompt", "system", "history", "ordered", "calls", "answer") {
		return c
	}
	c = Case{Name: r.text(n, "name"), Prompt: r.text(n, "prompt"), System: r.text(n, "system"), Ordered: r.flag(n, "ordered")}
	if history := given(n, "history"); history != nil {
		c.History = r.history(history)
	}
	if !c.hasPrompt() && c.History == nil && len(r.Faults) == before {
		r.Fail(n.Position, "the case has no prompt")
	}
	if answer := n.Get("answer"); answer != nil {
		c.Answer = r.answer(answer)
	}
	if calls := given(n, "calls"); calls == nil {
		r.Fail(n.Position, `the case has no calls; write "calls: []" to expect none`)
	} else if r.Want(calls, yamlfile.List, "calls") {
		for _, call := range calls.Values {
			c.Calls = append(c.Calls, r.readCall(call, func(n *node) any { return r.matcher(n) }))
		}
	}
	return c
}

// readCall gives each argument to read, which returns a value or a matcher.
func (r *caseReader) readCall(n *node, read func(*node) any) (call Call) {
	if !r.keys(n, "a call", "tool", "input", "result", "error") {
		return call
	}
	if call.Tool = r.text(n, "tool"); call.Tool == "" {
		r.Fail(n.Position, "the call has no tool")
	}
	if input := given(n, "input"); input != nil && r.Want(input, yamlfile.Mapping, "input") {
		call.Input = byKey(input, read)
	}
	if result := given(n, "result"); result != nil {
		call.Result = r.value(result)
	}
	if failure := n.Get("error"); failure != nil {
		text := r.text(n, "error")
		if call.Result != nil {
			r.Fail(failure.Position, "a call has a result or an error, not both")
		} else if _, isFlag := yamlfile.Truth(text); isFlag || failure.Shape == yamlfile.Null {
			r.Fail(failure.Position, `error takes the text that the model is told, as in "error: no such order"`)
		}
		call.Result = errors.New(text)
	}
	return call
}

// value returns n as JSON would be decoded, with its numbers exact.
func (r *caseReader) value(n *node) any {
	switch literal, isLiteral := n.Literal(); {
	case n.Shape == yamlfile.Null:
		return nil
	case n.Shape == yamlfile.List:
		return each(n, r.value)
	case n.Shape == yamlfile.Mapping:
		return byKey(n, r.value)
	case isLiteral && (literal == "true" || literal == "false"):
		return literal == "true"
	case isLiteral:
		return json.Number(literal)
	}
	r.CheckNotNumber(n)
	if strings.Contains(n.Text, " ") {
		r.CheckProse(n)
	}
	return n.Text
}

func each[T any](list *node, read func(*node) T) []any {
	items := make([]any, len(list.Values))
	for i, item := range list.Values {
		items[i] = read(item)
	}
	return items
}

func byKey[T any](mapping *node, read func(*node) T) map[string]any {
	members := map[string]any{}
	for i, key := range mapping.Keys {
		members[key.Text] = read(mapping.Values[i])
	}
	return members
}

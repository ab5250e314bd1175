package eval

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/textfile"
)

// ReadCases reads a YAML file of cases:
//
//	system: Answer briefly.  # optional
//	cases:
//	  - name: packing
//	    prompt: What should I pack for three days in Denver?
//	    calls:
//	      - tool: get_forecast
//	        args: {city: {contains: denver}, days: {min: 3}}
//	  - prompt: What is a cold front?
//	    calls: []
//
// A mapping among the args is a matcher, with any of the keys equals, contains,
// regexp, one_of, min, max, fields, optional and absent.
//
// It also reads a file of single-turn questions from the Berkeley Function Calling
// Leaderboard, whose answers are in the folder possible_answer beside it. Those
// cases bring their own tools.
func ReadCases(path string) ([]Case, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	var cases []Case
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "{") && gjson.Get(start, "question").Exists() {
		cases, err = parseLeaderboard(path, text)
	} else {
		cases, err = parseYAML(text)
	}
	if err == nil && len(cases) == 0 {
		err = errors.New(`it has no cases; list them under "cases:"`)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return cases, nil
}

func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

type yamlCase struct {
	Name, Prompt, System string
	Ordered              bool
	Calls                *[]Call
}

func parseYAML(text string) ([]Case, error) {
	file, err := parser.ParseBytes([]byte(text), 0)
	if err != nil {
		return nil, yamlError(err)
	}
	docs := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil || d.Body.Type() == ast.DirectiveType })
	if len(docs) == 0 {
		return nil, nil
	}
	if len(docs) > 1 {
		return nil, fmt.Errorf(`line %d: a second document starts; put all the cases in one, without "---"`, docs[1].Body.GetToken().Position.Line)
	}
	var doc struct {
		System string
		Cases  []yamlCase
	}
	root, list, into := docs[0].Body, "$.cases", any(&doc)
	if root.Type() == ast.SequenceType {
		list, into = "$", &doc.Cases
	}
	if err := yaml.NodeToValue(root, into, yaml.Strict()); err != nil {
		return nil, yamlError(err)
	}
	var cases []Case
	reader := argReader{left: maxValues}
	for i, y := range doc.Cases {
		calls, err := reader.calls(y)
		if err != nil {
			place := fmt.Sprintf("case %d", i+1)
			if path, err := yaml.PathString(fmt.Sprintf("%s[%d]", list, i)); err == nil {
				if node, _ := path.FilterNode(root); node != nil {
					place = fmt.Sprintf("line %d", node.GetToken().Position.Line)
				}
			}
			return nil, fmt.Errorf("%s: %w", place, err)
		}
		cases = append(cases, Case{Name: y.Name, Prompt: y.Prompt, System: cmp.Or(y.System, doc.System), Calls: calls, Ordered: y.Ordered})
	}
	return cases, nil
}

func yamlError(err error) error {
	if e, ok := errors.AsType[yaml.Error](err); ok && e.GetToken() != nil {
		return fmt.Errorf("line %d, column %d: %s", e.GetToken().Position.Line, e.GetToken().Position.Column, e.GetMessage())
	}
	return err
}

// maxValues bounds what a small file can expand to through aliases.
const maxValues = 1_000_000

// An argReader turns YAML values into matchers.
type argReader struct{ left int }

func (r *argReader) calls(y yamlCase) (calls []Call, err error) {
	if strings.TrimSpace(y.Prompt) == "" {
		return nil, errors.New("the case has no prompt")
	}
	if y.Calls == nil {
		return nil, errors.New(`the case has no calls; write "calls: []" to expect none`)
	}
	for _, call := range *y.Calls {
		if call.Tool == "" {
			return nil, errors.New(`a call has no "tool"`)
		}
		if !r.afford(call.Args) || !r.afford(call.Result) {
			return nil, fmt.Errorf("the file holds more than %d values", maxValues)
		}
		if call.Args, err = readFields(call.Args); err != nil {
			return nil, fmt.Errorf("%s: %w", call.Tool, err)
		}
		calls = append(calls, call)
	}
	return calls, nil
}

func (r *argReader) afford(v any) bool {
	children, _ := v.([]any)
	if fields, ok := v.(map[string]any); ok {
		children = slices.Collect(maps.Values(fields))
	}
	r.left--
	return r.left >= 0 && !slices.ContainsFunc(children, func(child any) bool { return !r.afford(child) })
}

func readFields(fields map[string]any) (map[string]any, error) {
	read := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		m := readMatcher(fields[name])
		if read[name] = m; m.err != nil {
			return nil, fmt.Errorf("%s: %w", name, m.err)
		}
	}
	return read, nil
}

func readList(list []any) (read []any) {
	for _, item := range list {
		read = append(read, readMatcher(item))
	}
	return read
}

func readMatcher(v any) Matcher {
	if list, ok := v.([]any); ok {
		return matcher(readList(list))
	}
	rules, ok := v.(map[string]any)
	if !ok {
		return matcher(v)
	}
	var parts []any
	for _, key := range slices.Sorted(maps.Keys(rules)) {
		if _, isFlag := rules[key].(bool); key != "optional" || !isFlag {
			parts = append(parts, readRule(key, rules[key]))
		}
	}
	low, errLow := toNumber(rules["min"])
	high, errHigh := toNumber(rules["max"])
	switch {
	case errLow == nil && errHigh == nil && low > high:
		return Matcher{err: errors.New("min is above max")}
	case len(parts) == 0:
		return Matcher{err: errors.New("the matcher is empty; to accept anything, leave the argument out")}
	case rules["absent"] == true && len(rules) > 1:
		return Matcher{err: errors.New("absent cannot go with another key; did you mean optional?")}
	case rules["optional"] == true:
		return OneOf(allOf(parts...), Absent())
	}
	return allOf(parts...)
}

func toNumber(v any) (float64, error) { return strconv.ParseFloat(fmt.Sprint(v), 64) }

func readRule(key string, v any) Matcher {
	text, isText := v.(string)
	list, _ := v.([]any)
	fields, isMap := v.(map[string]any)
	number, notNumber := toNumber(v)
	switch {
	case key == "equals":
		return matcher(v)
	case key == "contains" && isText:
		return Contains(text)
	case key == "regexp" && isText:
		return Regexp(text)
	case key == "one_of" && len(list) > 0:
		return OneOf(readList(list)...)
	case key == "min" && notNumber == nil:
		return Between(number, math.Inf(1))
	case key == "max" && notNumber == nil:
		return Between(math.Inf(-1), number)
	case key == "absent" && v == true:
		return Absent()
	case key == "fields" && isMap:
		fields, err := readFields(fields)
		if err != nil {
			return Matcher{err: err}
		}
		return Fields(fields)
	}
	takes := map[string]string{
		"contains": "text, in quotes if it looks like a number", "regexp": "a pattern in quotes", "one_of": "a list",
		"min": "a number", "max": "a number", "absent": "only true", "optional": "true or false", "fields": "a mapping",
	}
	if what, known := takes[key]; known {
		return Matcher{err: fmt.Errorf("%s takes %s", key, what)}
	}
	return Matcher{err: fmt.Errorf("%q is not one of equals, %s; to expect an object, put it under equals or fields", key, strings.Join(slices.Sorted(maps.Keys(takes)), ", "))}
}

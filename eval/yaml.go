package eval

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

func parseYAML(text string) ([]Case, error) {
	root, err := document(text)
	if root == nil {
		return nil, err
	}
	var file struct {
		System string
		Cases  []yaml.Node
	}
	if root.Kind == yaml.SequenceNode {
		err = root.Decode(&file.Cases)
	} else {
		err = decodeMapping(root, &file, "system", "cases")
	}
	if err != nil {
		return nil, err
	}
	cases := make([]Case, len(file.Cases))
	for i := range cases {
		if cases[i], err = readCase(&file.Cases[i]); err != nil {
			return nil, err
		}
		cases[i].System = cmp.Or(cases[i].System, file.System)
	}
	return cases, nil
}

// harmless matches lines that the parser would refuse: one that only looks empty,
// and the directive of YAML 1.2.
var harmless = regexp.MustCompile(`(?m)^([ \t]*\t[ \t]*|%YAML 1\.2 *)$`)

// document returns the root of the one document in text, if there is one.
func document(text string) (root *yaml.Node, err error) {
	for d := yaml.NewDecoder(strings.NewReader(harmless.ReplaceAllString(text, ""))); ; {
		var doc yaml.Node
		switch err := d.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil && strings.HasPrefix(strings.TrimSpace(text), "```"):
			return nil, errors.New("it starts with a Markdown fence: remove the lines of ```")
		case err != nil:
			return nil, fmt.Errorf(`%s; YAML needs plain spaces to indent, and quotes around text with ": " in it`, strings.TrimPrefix(err.Error(), "yaml: "))
		case doc.Content[0].Tag == "!!null":
		case root != nil:
			return nil, fmt.Errorf(`line %d: a second document starts; put all the cases in one, without "---"`, doc.Content[0].Line)
		case prepare(&doc, map[*yaml.Node]int{}) > maxValues:
			return nil, fmt.Errorf("it holds more than %d values, with its aliases written out", maxValues)
		default:
			root = doc.Content[0]
			if err := misread(root, false); err != nil {
				return nil, err
			}
		}
	}
}

var (
	tightComment = regexp.MustCompile(`^#[^\s#]`) // as in "issue #12"
	leadingZero  = regexp.MustCompile(`^[-+]?0\d+$`)
	digits       = regexp.MustCompile(`^[-+]?\d+$`)
)

// misread reports the first value that YAML would not read as it was typed. Only
// data, which is arguments and results, has numbers.
func misread(n *yaml.Node, data bool) error {
	switch plain := n.Kind == yaml.ScalarNode && n.Style == 0; {
	case plain && strings.Contains(n.Value, " ") && tightComment.MatchString(n.LineComment):
		return fmt.Errorf("line %d: a # after a space starts a comment, which would cut this text short: put the text in quotes, or a space after the #", n.Line)
	case data && plain && n.Tag != "!!str" && leadingZero.MatchString(n.Value):
		return fmt.Errorf("line %d: %.40s could be text or a number: put it in quotes, or drop the zero", n.Line, n.Value)
	case data && plain && n.Tag == "!!float" && digits.MatchString(n.Value):
		return fmt.Errorf("line %d: %.40s is too large to be read exactly: if it is text, put it in quotes", n.Line, n.Value)
	}
	for i, child := range n.Content {
		opens := n.Kind == yaml.MappingNode && i%2 == 1 && slices.Contains([]string{"args", "result"}, n.Content[i-1].Value)
		if err := misread(child, data || opens); err != nil {
			return err
		}
	}
	return nil
}

const maxValues = 1_000_000

// prepare keeps dates and keys as text, as they are in JSON. It returns the size of
// n with its aliases written out, up to a little over maxValues.
func prepare(n *yaml.Node, sizes map[*yaml.Node]int) int {
	if n.Alias != nil {
		return cmp.Or(sizes[n.Alias], maxValues+1) // one inside its own anchor has no end
	}
	size := 1
	for i, child := range n.Content {
		if isKey := n.Kind == yaml.MappingNode && i%2 == 0; child.Tag == "!!timestamp" || isKey && child.Kind == yaml.ScalarNode && child.Tag != "!!merge" {
			child.Tag = "!!str"
		}
		size = min(size+prepare(child, sizes), maxValues+1)
	}
	if n.Anchor != "" {
		sizes[n] = size
	}
	return size
}

// shapes gives the keys whose values are not text.
var shapes = map[string]struct {
	kind yaml.Kind
	want string
}{
	"cases": {yaml.SequenceNode, `a list, each case starting with "- "`},
	"calls": {yaml.SequenceNode, `a list, each call starting with "- tool:", or [] for none`},
	"args":  {yaml.MappingNode, "names with values"},
}

// decodeMapping fills in a struct from a mapping that has only the given keys.
func decodeMapping(n *yaml.Node, into any, keys ...string) error {
	if cmp.Or(n.Alias, n).Kind != yaml.MappingNode {
		return fmt.Errorf(`line %d: want keys with values here (%s), each with a space after its colon`, n.Line, strings.Join(keys, ", "))
	}
	var fields map[string]yaml.Node
	err := n.Decode(&fields)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		v, shape := fields[key], shapes[key]
		if !slices.Contains(keys, key) {
			return fmt.Errorf("line %d: the key %+q is not one of %s", v.Line, key, strings.Join(keys, ", "))
		}
		if key != "result" && v.Tag != "!!null" && cmp.Or(v.Alias, &v).Kind != cmp.Or(shape.kind, yaml.ScalarNode) {
			return fmt.Errorf("line %d: %s takes %s", v.Line, key, cmp.Or(shape.want, "a single value, in quotes if it starts with a bracket"))
		}
	}
	if err == nil {
		err = n.Decode(into)
	}
	if err != nil {
		return errors.New(line(strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:"), 300))
	}
	return nil
}

func readCase(n *yaml.Node) (Case, error) {
	var y struct {
		Name, Prompt, System string
		Ordered              bool
		Calls                []yaml.Node
	}
	switch err := decodeMapping(n, &y, "name", "prompt", "system", "ordered", "calls"); {
	case err != nil:
		return Case{}, err
	case strings.TrimSpace(y.Prompt) == "":
		return Case{}, fmt.Errorf("line %d: the case has no prompt", n.Line)
	case y.Calls == nil:
		return Case{}, fmt.Errorf(`line %d: the case has no calls; write "calls: []" to expect none`, n.Line)
	}
	c := Case{Name: y.Name, Prompt: y.Prompt, System: y.System, Ordered: y.Ordered}
	for _, n := range y.Calls {
		var call Call
		err := decodeMapping(&n, &call, "tool", "args", "result")
		if err != nil {
			return Case{}, err
		}
		if call.Tool == "" {
			return Case{}, fmt.Errorf(`line %d: the call has no "tool"`, n.Line)
		}
		if call.Args, err = readFields(call.Args); err != nil {
			return Case{}, fmt.Errorf("line %d: %s: %w", n.Line, call.Tool, err)
		}
		c.Calls = append(c.Calls, call)
	}
	return c, nil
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

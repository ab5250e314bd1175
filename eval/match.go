package eval

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// A Matcher accepts some values of an argument, or some answers. Wherever one can stand,
// so can a plain value, which must be equal as JSON: 3 equals 3.0, and case matters.
// A []any or map[string]any can hold matchers.
type Matcher struct {
	text     string
	test     func(v any) bool // v is decoded JSON, with json.Number for numbers
	optional bool
	unquoted bool      // it takes only numbers or booleans
	only     []string  // if not nil, it takes no value but these strings
	nonText  bool      // some or all of what it asks for is no string
	parts    []Matcher // of [AllOf]
	err      error
}

// String says what m accepts.
func (m Matcher) String() string { return m.text }

func (m Matcher) accepts(v any, present bool) bool {
	if !present {
		return m.optional
	}
	return m.test != nil && m.test(v)
}

// unmet returns the first part of m that does not accept v, given that m does not.
func (m Matcher) unmet(v any) Matcher {
	for _, part := range m.parts {
		if !part.accepts(v, true) {
			return part.unmet(v)
		}
	}
	return m
}

// Satisfies accepts the values for which test returns true, given their JSON.
// Reports show the description. The function can be called concurrently.
func Satisfies(description string, test func(json.RawMessage) bool) Matcher {
	return Matcher{text: description, test: func(v any) bool { return test([]byte(spell(v))) }}
}

// Contains accepts a string that contains text, in any case, or a list with such a string.
func Contains(text string) Matcher {
	lower := strings.ToLower(text)
	has := func(v any) bool {
		s, ok := v.(string)
		return ok && strings.Contains(strings.ToLower(s), lower)
	}
	return Matcher{text: "containing " + spell(text), test: func(v any) bool {
		list, _ := v.([]any)
		return has(v) || slices.ContainsFunc(list, has)
	}}
}

// Regexp accepts a string in which the pattern finds a match.
func Regexp(pattern string) Matcher {
	re, err := regexp.Compile(pattern)
	return Matcher{text: "matching /" + pattern + "/", err: err, test: func(v any) bool {
		s, ok := v.(string)
		return ok && re.MatchString(s)
	}}
}

// Between accepts a number from low to high, inclusive. Either can be infinite.
func Between(low, high float64) Matcher {
	m := Matcher{text: fmt.Sprintf("from %v to %v", low, high), nonText: true, test: func(v any) bool {
		n, _ := v.(json.Number)
		f, err := n.Float64()
		return err == nil && low <= f && f <= high
	}}
	switch {
	case !(low <= high):
		m.err = fmt.Errorf("no number is %s", m)
	case math.IsInf(high, 1):
		m.text = fmt.Sprintf("at least %v", low)
	case math.IsInf(low, -1):
		m.text = fmt.Sprintf("at most %v", high)
	}
	return m
}

// OneOf accepts what any of its values or matchers does. With [Absent] among them,
// the argument is optional.
func OneOf(values ...any) Matcher {
	options, m := combine(values, " or ")
	if len(values) == 0 {
		m.err = errors.New("there are no values to choose from")
	}
	m.optional = slices.ContainsFunc(options, func(o Matcher) bool { return o.optional })
	m.unquoted = slices.ContainsFunc(options, func(o Matcher) bool { return o.unquoted })
	if !slices.ContainsFunc(options, func(o Matcher) bool { return o.only == nil }) {
		for _, o := range options {
			m.only = append(m.only, o.only...)
		}
	}
	m.test = func(v any) bool {
		return slices.ContainsFunc(options, func(o Matcher) bool { return o.accepts(v, true) })
	}
	return m
}

// AllOf accepts what each of its values or matchers does.
func AllOf(values ...any) Matcher {
	parts, m := combine(values, " and ")
	if len(values) == 0 {
		m.err = errors.New("there is nothing to match")
	}
	m.parts = parts
	m.optional = !slices.ContainsFunc(parts, func(p Matcher) bool { return !p.optional })
	for _, p := range parts {
		if m.unquoted = m.unquoted || p.unquoted; p.only != nil {
			m.only = p.only
		}
	}
	m.test = func(v any) bool {
		return !slices.ContainsFunc(parts, func(p Matcher) bool { return !p.accepts(v, true) })
	}
	return m
}

// Not accepts what its value or matcher does not, which can be an argument that was left out.
func Not(value any) Matcher {
	m := matcher(value)
	text := m.text
	if len(m.parts) > 1 || len(m.only) > 1 {
		text = "(" + text + ")"
	}
	return Matcher{text: "not " + text, optional: !m.optional, nonText: m.nonText, err: m.err, test: func(v any) bool { return !m.accepts(v, true) }}
}

var codeFence = regexp.MustCompile("(?s)^```\\w*\\s(.*)```$")

// JSON accepts a string that is JSON, alone or in one Markdown code fence, whose value
// matches. Give it [Fields] to check part of an object.
func JSON(value any) Matcher {
	m := matcher(value)
	return Matcher{text: "JSON " + m.text, err: m.err, test: func(v any) bool {
		text, _ := v.(string)
		data := []byte(codeFence.ReplaceAllString(strings.TrimSpace(text), "$1"))
		var decoded any
		return json.Valid(data) && decode(data, &decoded) == nil && m.accepts(decoded, true)
	}}
}

// combine returns a matcher for each value, and one with their text and first fault.
func combine(values []any, separator string) (parts []Matcher, whole Matcher) {
	var texts []string
	for _, v := range values {
		m := matcher(v)
		parts, texts, whole.err = append(parts, m), append(texts, m.text), cmp.Or(whole.err, m.err)
		whole.nonText = whole.nonText || m.nonText
	}
	whole.text = strings.Join(texts, separator)
	return parts, whole
}

// Absent accepts only an argument that the model left out.
func Absent() Matcher { return Matcher{text: "absent", optional: true, nonText: true} }

// Fields accepts an object whose fields match those given, whatever else it has.
func Fields(fields map[string]any) Matcher { return object(fields, false) }

func object(fields map[string]any, closed bool) Matcher {
	want := matchers(fields)
	m := Matcher{text: "{" + joinFields(describe(want)) + "}", nonText: true, test: func(v any) bool {
		got, ok := v.(map[string]any)
		return ok && mismatch(want, got, nil, closed) == ""
	}}
	for _, field := range want {
		m.err = cmp.Or(m.err, field.err)
	}
	return m
}

// mismatch says how the first field of got fails to match, or returns "".
func mismatch(want map[string]Matcher, got, defaults map[string]any, closed bool) string {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		m := want[name]
		v, present := got[name]
		fallback, hasDefault := defaults[name]
		switch {
		case m.accepts(v, present), !present && hasDefault && m.accepts(fallback, true):
		case present:
			return fmt.Sprintf("%s is %s, want %s", name, line(spell(v), 200), m)
		default:
			return fmt.Sprintf("%s is absent, want %s", name, m)
		}
	}
	if closed {
		for _, name := range slices.Sorted(maps.Keys(got)) {
			if _, ok := want[name]; !ok {
				return fmt.Sprintf("%s is not expected", line(name, 200))
			}
		}
	}
	return ""
}

func matchers(values map[string]any) map[string]Matcher {
	all := make(map[string]Matcher, len(values))
	for name, v := range values {
		all[name] = matcher(v)
	}
	return all
}

func matcher(want any) Matcher {
	switch want := want.(type) {
	case Matcher:
		return want
	case map[string]any:
		return object(want, true)
	case []any:
		items, m := combine(want, ", ")
		m.text, m.nonText = "["+m.text+"]", true
		m.test = func(v any) bool {
			got, ok := v.([]any)
			return ok && slices.EqualFunc(items, got, func(item Matcher, v any) bool { return item.accepts(v, true) })
		}
		return m
	case json.Number:
		return Matcher{text: want.String(), unquoted: true, nonText: true, test: func(v any) bool {
			got, ok := v.(json.Number)
			return ok && sameNumber(got, want)
		}}
	case string:
		return Matcher{text: spell(want), only: []string{want}, test: func(v any) bool { return v == want }}
	case nil, bool:
		return Matcher{text: spell(want), unquoted: want == true || want == false, nonText: true, test: func(v any) bool { return v == want }}
	}
	var plain any
	data, err := json.Marshal(want)
	if err == nil {
		err = decode(data, &plain)
	}
	if err != nil {
		return Matcher{err: err}
	}
	return matcher(plain)
}

// sameNumber tells apart integers that a float64 would round to one value.
func sameNumber(a, b json.Number) bool {
	x, _, errX := big.ParseFloat(string(a), 10, 512, big.ToNearestEven)
	y, _, errY := big.ParseFloat(string(b), 10, 512, big.ToNearestEven)
	return errX == nil && errY == nil && x.Cmp(y) == 0
}

func decode(data []byte, v any) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	return d.Decode(v)
}

// spell returns the JSON of a value that is known to have one.
func spell(v any) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v)
	return strings.TrimSuffix(b.String(), "\n")
}

func describe(fields map[string]Matcher) map[string]string {
	words := map[string]string{}
	for name, m := range fields {
		words[name] = m.text
	}
	return words
}

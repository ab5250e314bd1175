package openapicheck

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/tenon/tenon/internal/jsontree"
)

type object = jsontree.Object

// A generator writes input from a tool's schema, which is all that a model would know.
type generator struct {
	root   *object
	random *rand.Rand
	depth  int // down to which optional members are given
	room   int // how many more of them, below the first two levels
	count  int
}

const maxDepth = 30 // where a schema that requires itself is given up

func (g *generator) value(s *object, depth int) any {
	s = g.settle(s, 0)
	if values := slices.DeleteFunc(slices.Clone(s.List("enum")), func(v any) bool { return v == nil }); len(values) > 0 {
		return values[g.random.IntN(len(values))]
	}
	switch t := typeOf(s); {
	case t == "null" || depth > maxDepth:
		return nil
	case t == "object":
		return g.object(s, depth)
	case t == "array":
		return g.list(s, depth)
	case t == "boolean":
		return g.random.IntN(2) == 0
	case t == "integer" || t == "number":
		return number(s)
	}
	return g.text(s)
}

func typeOf(s *object) string {
	switch {
	case s.List("type") != nil:
		return s.List("type")[0].(string)
	case s.Has("type"):
		return s.Text("type")
	case s.Has("properties") || s.Has("additionalProperties") || s.Has("required"):
		return "object"
	case s.Has("items"):
		return "array"
	}
	return "string"
}

// settle follows a schema's reference and makes its choices.
func (g *generator) settle(s *object, depth int) *object {
	parts := slices.Clone(s.List("allOf"))
	if name, ok := strings.CutPrefix(s.Text("$ref"), "#/$defs/"); ok {
		parts = append(parts, g.root.Child("$defs").Get(name))
	}
	choices := slices.Concat(s.List("anyOf"), s.List("oneOf"))
	choices = slices.DeleteFunc(choices, func(v any) bool { return v.(*object).Text("type") == "null" })
	if len(choices) > 0 {
		parts = append(parts, choices[g.random.IntN(len(choices))])
	}
	s = s.Without("$ref", "allOf", "anyOf", "oneOf")
	for _, part := range parts {
		if depth < maxDepth {
			combine(s, g.settle(part.(*object), depth+1))
		}
	}
	return s
}

func combine(s, part *object) {
	for key, v := range part.All() {
		switch {
		case key == "required":
			s.Set(key, slices.Concat(s.List(key), part.List(key)))
		case key == "properties":
			properties := s.Child(key).Without()
			for name, property := range part.Child(key).All() {
				if own := properties.Get(name); own != nil {
					property = jsontree.New("allOf", []any{own, property})
				}
				properties.Set(name, property)
			}
			s.Set(key, properties)
		case key == "enum" || !s.Has(key):
			s.Set(key, v)
		}
	}
}

func (g *generator) object(s *object, depth int) *object {
	o, properties := &object{}, s.Child("properties")
	if properties.Child("base64").Text("description") == "The content in base64, if it is not." {
		return file(properties)
	}
	for name, property := range properties.All() {
		optional := depth < g.depth && (depth < 2 || g.room > 0 && g.random.IntN(2) == 0)
		if optional || slices.Contains(s.List("required"), any(name)) || o.Len() < count(s, "minProperties") {
			g.room--
			o.Set(name, g.value(property.(*object), depth+1))
		}
	}
	others := s.Child("additionalProperties")
	for _, name := range s.List("required") {
		if !o.Has(name.(string)) {
			o.Set(name.(string), g.value(others, depth+1))
		}
	}
	if others != nil && (depth < g.depth || o.Len() < count(s, "minProperties")) {
		o.Set("other", g.value(others, depth+1))
	}
	return o
}

func file(properties *object) *object {
	f := jsontree.New("text", "A file.")
	if properties.Has("filename") {
		f.Set("filename", "a file.txt")
	}
	if types, ok := strings.CutPrefix(properties.Child("content_type").Text("description"), "Its media type: "); ok {
		first := strings.TrimSuffix(strings.Fields(types)[0], ".")
		f.Set("content_type", strings.NewReplacer("*/", "text/", "/*", "/plain").Replace(first))
	}
	return f
}

func (g *generator) list(s *object, depth int) []any {
	list := []any{}
	for _, item := range s.List("prefixItems") {
		list = append(list, g.value(item.(*object), depth+1))
	}
	n := 1
	if depth < min(g.depth, 3) && !s.Has("uniqueItems") {
		n = 2
	}
	if s.Has("maxItems") {
		n = min(n, count(s, "maxItems"))
	}
	for len(list) < max(n, count(s, "minItems")) {
		list = append(list, g.value(s.Child("items"), depth+1))
	}
	return list
}

func count(s *object, key string) int { return int(min(bound(s, 0, key), math.MaxInt32)) }

func bound(s *object, otherwise float64, keys ...string) float64 {
	for _, key := range keys {
		if n, ok := s.Get(key).(json.Number); ok {
			otherwise, _ = n.Float64()
		}
	}
	return otherwise
}

func number(s *object) json.Number {
	low, high := bound(s, -1e9, "minimum", "exclusiveMinimum"), bound(s, 1e18, "maximum", "exclusiveMaximum")
	n := 7 * bound(s, 1, "multipleOf")
	if n <= low || n >= high {
		n = low + min(high-low, 2)/2
	}
	if typeOf(s) == "integer" {
		n = math.Ceil(n)
	}
	return json.Number(fmt.Sprint(n))
}

var formats = map[string]string{
	"date": "2025-03-04", "date-time": "2025-03-04T05:06:07Z", "time": "05:06:07Z", "byte": "+/8=", "email": "a+b@example.com",
	"uri": "https://example.com/a?b=c&d", "uuid": "6f1c0f0e-3b1a-4c7e-9d55-0a1b2c3d4e5f", "ipv4": "192.0.2.1",
}

// text has, where the schema allows, characters that must be escaped somewhere.
func (g *generator) text(s *object) string {
	g.count++
	text := cmp.Or(formats[s.Text("format")], fmt.Sprintf("%d a&b=c+d%%/e?f#g", g.count))
	if strings.HasSuffix(s.Text("description"), "yaml.") {
		text = "kind: Thing\n"
	}
	if pattern, err := regexp.Compile(s.Text("pattern")); err == nil && !pattern.MatchString(text) {
		text = g.matching(pattern)
	}
	text += strings.Repeat("a", max(0, count(s, "minLength")-len(text)))
	if s.Has("maxLength") {
		text = text[:min(len(text), count(s, "maxLength"))]
	}
	return text
}

var printable = regexp.MustCompile(`^[!-~]+$`)

func (g *generator) matching(pattern *regexp.Regexp) (text string) {
	defer func() { _ = recover() }() // rapid panics if nothing matches, and the tool then refuses the input
	examples := rapid.StringMatching(pattern.String())
	for range 100 {
		if text = examples.Example(g.random.Int()); printable.MatchString(text) {
			break
		}
	}
	return text
}

package openapitool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
)

// A schema is one of the document's schemas, respelled as JSON Schema for a request.
// Schemas form a graph that all operations share, and each is converted at most once,
// when an operation first needs it.
//
// Where the two languages differ the result takes more input, never less. The server
// has the last word, and a call that it would accept must not be refused here.
type schema struct {
	name   string // for $defs
	source *object

	keywords *object // with *schema values for its parts; nil until it is converted
	target   *schema // of its $ref
	parts    []*schema
	size     int // about that of its JSON, without its parts
	err      error
}

// schema returns the node for a value that stands where a schema should.
func (d *document) schema(v any, name string) *schema {
	source := as[*object](v)
	if source == nil {
		return &schema{name: name}
	}
	if d.schemas[source] == nil {
		d.schemas[source] = &schema{name: name, source: source}
	}
	return d.schemas[source]
}

var (
	typeNames = map[string]string{
		"string": "string", "integer": "integer", "number": "number", "boolean": "boolean", "array": "array", "object": "object", "null": "null",
		"file": "string", "int": "integer", "long": "integer", "float": "number", "double": "number", "bool": "boolean",
	}
	// Read as it stands, a pattern in JavaScript's slashes would match nothing.
	slashedPattern = regexp.MustCompile(`^/.*/[a-z]*$`)

	annotations = []string{"title", "description", "default", "example", "examples", "deprecated", "nullable", "readOnly", "writeOnly"}
)

func (d *document) convert(s *schema) error {
	if s.keywords != nil {
		return s.err
	}
	s.keywords = &object{}
	src, err := d.flatten(s.source)
	if err != nil {
		s.err = err
		return err
	}
	part := func(v any, name string) *schema {
		s.parts = append(s.parts, d.schema(v, name))
		return s.parts[len(s.parts)-1]
	}
	out := s.keywords
	nullable := isTrue(src, "nullable") || isTrue(src, "x-nullable")
	null := jsontree.New("type", "null")
	if ref := src.Scalar("$ref"); ref != "" {
		var target *object
		if target, s.err = d.resolve(src); nullable {
			out.Set("anyOf", []any{part(target, refName(ref)), null})
		} else {
			s.target = part(target, refName(ref))
		}
		src = src.Without("type", "items", "properties")
	}
	putValues(out, src, nullable)
	if description := describeSchema(src); description != "" {
		out.Set("description", description)
	}
	s.size = len(out.Scalar("description")) + 20*out.Len() + len(encode(out.Get("enum")))

	d.putProperties(s, src, part)
	if items := src.Child("items"); items != nil && !src.HasValue("prefixItems") {
		out.Set("items", part(items, s.name+"_item"))
	}
	// Published choices often overlap, and oneOf would then refuse what fits two of them.
	for _, pair := range [][2]string{{"anyOf", "anyOf"}, {"oneOf", "anyOf"}, {"prefixItems", "prefixItems"}, {"items", "prefixItems"}} {
		if len(src.List(pair[0])) == 0 || out.HasValue(pair[1]) {
			continue
		}
		var list []any
		for _, v := range src.List(pair[0]) {
			list = append(list, part(v, s.name))
		}
		if nullable && pair[1] == "anyOf" {
			list = append(list, null)
		}
		out.Set(pair[1], list)
	}
	return s.err
}

func refName(ref string) string { return path.Base(strings.ReplaceAll(ref, "#", "/")) }

// putValues copies the keywords that hold no schema, if they are well-formed.
func putValues(out, src *object, nullable bool) {
	var types []any
	for _, t := range texts(src, "type") {
		types = append(types, typeNames[strings.ToLower(strings.TrimSpace(t))])
	}
	if len(types) > 0 && (nullable || slices.Contains(src.List("type"), nil)) {
		types = append(types, "null")
	}
	if types = distinct(types); len(types) == 1 && types[0] != "" {
		out.Set("type", types[0])
	} else if len(types) > 1 && !slices.Contains(types, "") {
		out.Set("type", types)
	}
	var choices []any
	for _, v := range src.List("enum") {
		choices = append(choices, coerce(v, types))
	}
	if src.HasValue("const") {
		choices = []any{coerce(src.Get("const"), types)}
	}
	if len(choices) > 0 && nullable {
		choices = append(choices, nil)
	}
	if len(choices) > 0 && !slices.Contains(types, "array") { // there it is meant for the items
		out.Set("enum", distinct(choices))
	}
	for key, v := range src.All() {
		switch n := as[json.Number](coerce(v, []any{"number"})); key {
		case "pattern":
			if text := as[string](v); text != "" && !slashedPattern.MatchString(text) {
				out.Set(key, text)
			}
		case "format":
			if text := as[string](v); text != "" && !slices.Contains([]string{"int32", "int64", "float", "double"}, text) {
				out.Set(key, text)
			}
		case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
			if n != "" {
				out.Set(key, n)
			} else if v == true && strings.HasPrefix(key, "exclusive") {
				out.Set(key, true)
			}
		case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "multipleOf":
			if count, err := n.Float64(); err == nil && count > 0 && count == math.Trunc(count) {
				out.Set(key, n)
			}
		case "uniqueItems":
			if v == true {
				out.Set(key, true)
			}
		}
	}
}

// coerce reads a value as the schema's type, since YAML's 1 and "1" are easily confused.
func coerce(v any, types []any) any {
	switch text := jsontree.Scalar(v); {
	case text == "" || len(types) == 0 || len(types) > 1 && types[1] != "null":
	case types[0] == "string":
		return text
	case (types[0] == "integer" || types[0] == "number") && isNumber(text):
		return json.Number(text)
	case types[0] == "boolean" && (text == "true" || text == "false"):
		return text == "true"
	}
	return v
}

func distinct(values []any) []any {
	seen := map[string]bool{}
	return slices.DeleteFunc(values, func(v any) bool {
		key := encode(v)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// describeSchema puts the default in words. As a keyword it would be filled in, and an
// update would then reset every field that the model left out.
func describeSchema(src *object) string {
	parts := []string{clip(strings.TrimSpace(cmp.Or(src.Scalar("description"), src.Scalar("title"))), 2000)}
	if isTrue(src, "deprecated") {
		parts = append(parts, "(deprecated)")
	}
	for _, key := range []string{"default", "example"} {
		if !src.HasValue(key) {
			continue
		}
		if text := encode(src.Get(key)); len(text) <= 100 {
			parts = append(parts, fmt.Sprintf("(%s: %s)", key, text))
		}
	}
	return join(" ", parts...)
}

// putProperties leaves out the properties that only responses have.
func (d *document) putProperties(s *schema, src *object, part func(any, string) *schema) {
	properties, readOnly := &object{}, map[string]bool{}
	var required []any
	for name, v := range src.Child("properties").All() {
		if readOnly[name] = isTrue(d.shape(v), "readOnly"); readOnly[name] {
			continue
		}
		properties.Set(name, part(v, name))
		s.size += len(name)
		if as[*object](v).Get("required") == true {
			required = append(required, name)
		}
	}
	if properties.Len() > 0 {
		s.keywords.Set("properties", properties)
	}
	for _, v := range src.List("required") {
		if name := jsontree.Scalar(v); !readOnly[name] {
			required = append(required, name)
		}
	}
	if len(required) > 0 {
		s.keywords.Set("required", distinct(required))
	}
	if others := src.Child("additionalProperties"); others != nil && !src.HasValue("patternProperties") {
		s.keywords.Set("additionalProperties", part(others, s.name+"_value"))
	} else if src.Get("additionalProperties") == false && !src.HasValue("patternProperties") && !src.HasValue("oneOf") && !src.HasValue("anyOf") && !src.HasValue("$ref") {
		s.keywords.Set("additionalProperties", false)
	}
}

// shape returns a schema's own keywords, with its $ref followed and its allOf merged.
// A fault is left for convert to report.
func (d *document) shape(v any) *object {
	merged := &object{}
	_ = d.merge(merged, as[*object](v), map[*object]bool{})
	return merged
}

// flatten replaces allOf with one schema, which a model reads more easily. Kept apart,
// branches that forbid each other's properties would take no input at all.
func (d *document) flatten(src *object) (*object, error) {
	branches := src.List("allOf")
	if len(branches) == 0 && (!src.HasValue("$ref") || !src.HasValue("properties")) {
		return src, nil
	}
	// OpenAPI 3.0 can describe a reference only by wrapping it.
	if len(branches) == 1 && as[*object](branches[0]).HasValue("$ref") && src.Without(annotations...).Len() == 1 {
		wrapper := src.Without("allOf")
		wrapper.Source = as[*object](branches[0]).Source
		wrapper.Set("$ref", as[*object](branches[0]).Get("$ref"))
		return wrapper, nil
	}
	merged := &object{}
	return merged, d.merge(merged, src, map[*object]bool{})
}

// merge adds src to dst, after all that src builds on.
func (d *document) merge(dst, src *object, seen map[*object]bool) error {
	if src == nil || seen[src] {
		return nil
	}
	seen[src] = true
	bases := src.List("allOf")
	if src.Scalar("$ref") != "" {
		target, err := d.follow(src)
		if err != nil {
			return err
		}
		bases = append([]any{target}, bases...)
	}
	for _, base := range bases {
		if err := d.merge(dst, as[*object](base), seen); err != nil {
			return err
		}
	}
	for key, v := range src.All() {
		switch key {
		case "$ref", "allOf":
		case "required":
			dst.Set(key, slices.Concat(dst.List(key), src.List(key)))
		case "properties":
			properties := cmp.Or(dst.Child(key), &object{})
			for name, property := range src.Child(key).All() {
				if inherited := properties.Get(name); inherited != nil {
					property = jsontree.New("allOf", []any{inherited, property})
				}
				properties.Set(name, property)
			}
			dst.Set(key, properties)
		case "oneOf", "anyOf":
			// A parent that lists its children: the child being merged has made the choice.
			if !slices.ContainsFunc(src.List(key), func(v any) bool { choice, _ := d.resolve(v); return seen[choice] }) {
				dst.Set(key, v)
			}
		default:
			dst.Set(key, v)
		}
	}
	return nil
}

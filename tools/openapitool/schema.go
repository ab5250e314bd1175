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
	nullable := src.is("nullable") || src.is("x-nullable")
	null := objectOf("type", "null")
	if ref := src.text("$ref"); ref != "" {
		var target *object
		if target, s.err = d.resolve(src); nullable {
			out.put("anyOf", []any{part(target, refName(ref)), null})
		} else {
			s.target = part(target, refName(ref))
		}
		src = src.without("type", "items", "properties")
	}
	putValues(out, src, nullable)
	if description := describeSchema(src); description != "" {
		out.put("description", description)
	}
	s.size = len(out.text("description")) + 20*len(out.names) + len(encode(out.get("enum")))

	d.putProperties(s, src, part)
	if items := src.child("items"); items != nil && !src.has("prefixItems") {
		out.put("items", part(items, s.name+"_item"))
	}
	// Published choices often overlap, and oneOf would then refuse what fits two of them.
	for _, pair := range [][2]string{{"anyOf", "anyOf"}, {"oneOf", "anyOf"}, {"prefixItems", "prefixItems"}, {"items", "prefixItems"}} {
		if len(src.list(pair[0])) == 0 || out.has(pair[1]) {
			continue
		}
		var list []any
		for _, v := range src.list(pair[0]) {
			list = append(list, part(v, s.name))
		}
		if nullable && pair[1] == "anyOf" {
			list = append(list, null)
		}
		out.put(pair[1], list)
	}
	return s.err
}

func refName(ref string) string { return path.Base(strings.ReplaceAll(ref, "#", "/")) }

// putValues copies the keywords that hold no schema, if they are well-formed.
func putValues(out, src *object, nullable bool) {
	var types []any
	for _, t := range src.texts("type") {
		types = append(types, typeNames[strings.ToLower(strings.TrimSpace(t))])
	}
	if len(types) > 0 && (nullable || slices.Contains(src.list("type"), nil)) {
		types = append(types, "null")
	}
	if types = distinct(types); len(types) == 1 && types[0] != "" {
		out.put("type", types[0])
	} else if len(types) > 1 && !slices.Contains(types, "") {
		out.put("type", types)
	}
	var choices []any
	for _, v := range src.list("enum") {
		choices = append(choices, coerce(v, types))
	}
	if src.has("const") {
		choices = []any{coerce(src.get("const"), types)}
	}
	if len(choices) > 0 && nullable {
		choices = append(choices, nil)
	}
	if len(choices) > 0 && !slices.Contains(types, "array") { // there it is meant for the items
		out.put("enum", distinct(choices))
	}
	for key, v := range src.all() {
		switch n := as[json.Number](coerce(v, []any{"number"})); key {
		case "pattern":
			if text := as[string](v); text != "" && !slashedPattern.MatchString(text) {
				out.put(key, text)
			}
		case "format":
			if text := as[string](v); text != "" && !slices.Contains([]string{"int32", "int64", "float", "double"}, text) {
				out.put(key, text)
			}
		case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
			if n != "" {
				out.put(key, n)
			} else if v == true && strings.HasPrefix(key, "exclusive") {
				out.put(key, true)
			}
		case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "multipleOf":
			if count, err := n.Float64(); err == nil && count > 0 && count == math.Trunc(count) {
				out.put(key, n)
			}
		case "uniqueItems":
			if v == true {
				out.put(key, true)
			}
		}
	}
}

// coerce reads a value as the schema's type, since YAML's 1 and "1" are easily confused.
func coerce(v any, types []any) any {
	switch text := scalar(v); {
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
	parts := []string{clip(strings.TrimSpace(cmp.Or(src.text("description"), src.text("title"))), 2000)}
	if src.is("deprecated") {
		parts = append(parts, "(deprecated)")
	}
	for _, key := range []string{"default", "example"} {
		if !src.has(key) {
			continue
		}
		if text := encode(src.get(key)); len(text) <= 100 {
			parts = append(parts, fmt.Sprintf("(%s: %s)", key, text))
		}
	}
	return join(" ", parts...)
}

// putProperties leaves out the properties that only responses have.
func (d *document) putProperties(s *schema, src *object, part func(any, string) *schema) {
	properties, readOnly := &object{}, map[string]bool{}
	var required []any
	for name, v := range src.child("properties").all() {
		if readOnly[name] = d.shape(v).is("readOnly"); readOnly[name] {
			continue
		}
		properties.put(name, part(v, name))
		s.size += len(name)
		if as[*object](v).get("required") == true {
			required = append(required, name)
		}
	}
	if len(properties.names) > 0 {
		s.keywords.put("properties", properties)
	}
	for _, v := range src.list("required") {
		if name := scalar(v); !readOnly[name] {
			required = append(required, name)
		}
	}
	if len(required) > 0 {
		s.keywords.put("required", distinct(required))
	}
	if others := src.child("additionalProperties"); others != nil && !src.has("patternProperties") {
		s.keywords.put("additionalProperties", part(others, s.name+"_value"))
	} else if src.get("additionalProperties") == false && !src.has("patternProperties") && !src.has("oneOf") && !src.has("anyOf") && !src.has("$ref") {
		s.keywords.put("additionalProperties", false)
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
	branches := src.list("allOf")
	if len(branches) == 0 && (!src.has("$ref") || !src.has("properties")) {
		return src, nil
	}
	// OpenAPI 3.0 can describe a reference only by wrapping it.
	if len(branches) == 1 && as[*object](branches[0]).has("$ref") && len(src.without(annotations...).names) == 1 {
		wrapper := src.without("allOf")
		wrapper.file = as[*object](branches[0]).file
		wrapper.put("$ref", as[*object](branches[0]).get("$ref"))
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
	bases := src.list("allOf")
	if src.text("$ref") != "" {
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
	for key, v := range src.all() {
		switch key {
		case "$ref", "allOf":
		case "required":
			dst.put(key, slices.Concat(dst.list(key), src.list(key)))
		case "properties":
			properties := cmp.Or(dst.child(key), &object{})
			for name, property := range src.child(key).all() {
				if inherited := properties.get(name); inherited != nil {
					property = objectOf("allOf", []any{inherited, property})
				}
				properties.put(name, property)
			}
			dst.put(key, properties)
		case "oneOf", "anyOf":
			// A parent that lists its children: the child being merged has made the choice.
			if !slices.ContainsFunc(src.list(key), func(v any) bool { choice, _ := d.resolve(v); return seen[choice] }) {
				dst.put(key, v)
			}
		default:
			dst.put(key, v)
		}
	}
	return nil
}

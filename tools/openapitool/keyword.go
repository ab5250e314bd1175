package openapitool

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
	checker "github.com/tenon/tenon/internal/schema"
)

var (
	typeNames = map[string]string{
		"string": "string", "integer": "integer", "number": "number", "boolean": "boolean", "array": "array", "object": "object", "null": "null",
		"file": "string", "int": "integer", "long": "integer", "float": "number", "double": "number", "bool": "boolean",
	}
	// Read as it stands, a pattern in JavaScript's slashes would match nothing.
	slashedPattern = regexp.MustCompile(`^/.*/[a-z]*$`)
)

func isNullable(src *object) bool { return isTrue(src, "nullable") || isTrue(src, "x-nullable") }

// putValues copies the keywords that hold no schema, if they are well-formed.
func putValues(out, src *object) {
	types := typesOf(src)
	if len(types) == 1 {
		out.Set("type", types[0])
	} else if len(types) > 1 {
		out.Set("type", types)
	}
	if values := enumOf(src, types); len(values) > 0 {
		out.Set("enum", values)
	}
	for key, v := range src.All() {
		if v = wellFormed(key, v); v != nil {
			out.Set(key, v)
		}
	}
}

// typesOf returns nil if a schema takes any type, or names one that is unknown.
func typesOf(src *object) []any {
	var types []any
	for _, t := range texts(src, "type") {
		types = append(types, typeNames[strings.ToLower(strings.TrimSpace(t))])
	}
	if len(types) == 0 || slices.Contains(types, "") {
		return nil
	}
	if isNullable(src) || slices.Contains(src.List("type"), nil) {
		types = append(types, "null")
	}
	return distinct(types)
}

func enumOf(src *object, types []any) []any {
	listed := src.List("enum")
	if src.Has("const") {
		listed = []any{src.Get("const")}
	}
	var values []any
	for _, v := range listed {
		values = append(values, coerce(v, types))
	}
	if len(values) > 0 && isNullable(src) {
		values = append(values, nil)
	}
	return distinct(values)
}

// wellFormed returns the value to give a simple keyword, or nil to leave it out.
func wellFormed(key string, v any) any {
	text, number := as[string](v), as[json.Number](coerce(v, []any{"number"}))
	amount, err := number.Float64()
	var keep bool
	switch key {
	case "pattern":
		keep = text != "" && !slashedPattern.MatchString(text)
	case "format":
		keep = text != "" && !slices.Contains([]string{"int32", "int64", "float", "double"}, text)
	case "contentEncoding", "contentMediaType":
		keep = text != ""
	case "uniqueItems", checker.Unlisted:
		keep = v == true
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		if v == true && strings.HasPrefix(key, "exclusive") {
			return true
		}
		v, keep = number, err == nil
	case "multipleOf":
		v, keep = number, err == nil && amount > 0
	case "minLength", "minItems", "minProperties":
		v, keep = number, err == nil && amount > 0 && amount == math.Trunc(amount)
	case "maxLength", "maxItems", "maxProperties":
		v, keep = number, err == nil && amount >= 0 && amount == math.Trunc(amount)
	}
	if !keep {
		return nil
	}
	return v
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

// notes puts in words what a schema or a parameter says of its usual values. As a keyword
// a default would be filled in, and an update would then reset every field left out.
func (d *document) notes(src *object) string {
	var notes []string
	if isTrue(src, "deprecated") {
		notes = append(notes, "(deprecated)")
	}
	if src.HasValue("default") {
		notes = append(notes, note("default", src.Get("default")))
	}
	if example := d.example(src); example != nil && len(encode(example)) <= 100 {
		notes = append(notes, note("example", example))
	}
	return join(" ", notes...)
}

// enumNotes puts in words the extensions that list usual values, or say what the values mean.
func enumNotes(src *object) string {
	keywords := []string{openEnum, "x-enum-descriptions", "x-enumDescriptions"}
	if src.Scalar("type") == "integer" { // a string is its own name
		keywords = append(keywords, "x-enum-varnames", "x-enumNames")
	}
	var notes []string
	for _, keyword := range keywords {
		if src.HasValue(keyword) {
			notes = append(notes, note(keyword, src.Get(keyword)))
		}
	}
	return join(" ", notes...)
}

// openEnum lists values, and allows others too.
const openEnum = "x-extensible-enum"

func note(keyword string, v any) string {
	return fmt.Sprintf("(%s: %s)", keyword, clip(encode(v), maxNote))
}

// example returns the first example. A schema has a list of them, and a parameter a map.
func (d *document) example(src *object) any {
	if src.HasValue("example") {
		return src.Get("example")
	}
	if list := src.List("examples"); len(list) > 0 {
		return list[0]
	}
	if names := src.Child("examples").Keys(); len(names) > 0 {
		first, _ := d.resolve(src.Child("examples").Get(names[0]))
		if first.HasValue("dataValue") {
			return first.Get("dataValue")
		}
		return first.Get("value")
	}
	return nil
}

// rules are the keywords that say which values are valid, and that a tool's schema may lack.
var rules = []string{
	"type", "enum", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
	"multipleOf", "maxLength", "maxItems", "maxProperties",
	"not", "contains", "minContains", "maxContains", "propertyNames", "patternProperties", "dependentRequired", "dependencies",
	"unevaluatedProperties", "unevaluatedItems", "$dynamicRef", "$recursiveRef",
}

// noteUnchecked tells the model of the rules that only the server will enforce: those
// that are malformed, and those that could refuse valid input once their parts are loosened.
func (s *schema) noteUnchecked(src *object) {
	for _, keyword := range rules {
		v := src.Get(keyword)
		_, isFlag := v.(bool)
		if v == nil || v == "" || isFlag || s.keywords.Has(keyword) {
			continue
		}
		text := note(keyword, v)
		if len(text) > maxNote || strings.Contains(text, `"$ref"`) || strings.HasPrefix(keyword, "$") {
			s.losses = append(s.losses, loss(fmt.Sprintf("a schema's %q is not shown to the model, and only the server enforces it", keyword)))
		} else {
			s.notes = join(" ", s.notes, text)
		}
	}
}

// respell corrects what published schemas are known to say in place of what they mean.
func respell(src *object, name string) *object {
	isString := src.Scalar("type") == "string"
	values := src.List("enum")
	switch {
	case src.Scalar("type") == "array" && len(values) > 0 && as[[]any](values[0]) == nil:
		items := jsontree.New("allOf", []any{jsontree.New("enum", values), src.Get("items")})
		return with(src.Without("enum"), "items", items)
	case len(values) > 0 && isTrue(src.Child("x-ms-enum"), "modelAsString"):
		return with(src.Without("enum"), openEnum, values)

	// Swagger 2 has no unions, so Kubernetes calls these strings.
	case isString && (src.Scalar("format") == "int-or-string" || isTrue(src, "x-kubernetes-int-or-string")):
		return with(src.Without("format"), "type", []any{"string", "integer"})
	case isString && strings.HasSuffix(name, ".resource.Quantity"):
		return with(src, "type", []any{"string", "number"})
	case isString && (strings.HasSuffix(name, ".meta.v1.Time") || strings.HasSuffix(name, ".meta.v1.MicroTime")):
		return with(src, "nullable", true)
	}
	return src
}

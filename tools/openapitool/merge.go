package openapitool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
)

var (
	annotations = []string{"title", "description", "default", "example", "examples", "deprecated", "nullable", "readOnly", "writeOnly"}

	// Beside a $ref, these keywords add to what its target has under the same names.
	structure = []string{"properties", "patternProperties", "additionalProperties", "items", "prefixItems", "oneOf", "anyOf"}
)

// shape returns a schema's own keywords, with its $ref followed and its allOf merged.
// A fault is left for convert to report.
func (d *document) shape(v any) *object {
	m := d.newMerger()
	_ = m.merge(as[*object](v))
	return m.result
}

// flatten replaces allOf with one schema, which a model reads more easily. Kept apart,
// branches that forbid each other's properties would take no input at all.
func (d *document) flatten(s *schema) (*object, error) {
	src := s.source
	branches := src.List("allOf")
	extendsRef := src.HasValue("$ref") && (hasAny(src, structure...) || src.List("required") != nil)
	hasMoreChoices := hasAny(src, "discriminator", "if", "dependentSchemas") || src.HasValue("oneOf") && src.HasValue("anyOf")
	if len(branches) == 0 && !extendsRef && !hasMoreChoices {
		return src, nil
	}
	// OpenAPI 3.0 can describe a reference only by wrapping it.
	if len(branches) == 1 && isBareRef(as[*object](branches[0])) && src.Without(annotations...).Len() == 1 && !d.isSubtype(src) {
		wrapper := with(src.Without("allOf"), "$ref", as[*object](branches[0]).Get("$ref"))
		wrapper.Source = as[*object](branches[0]).Source
		return wrapper, nil
	}
	m := d.newMerger()
	err := m.merge(src)
	s.losses = append(s.losses, m.losses...)
	return m.result, err
}

func isBareRef(o *object) bool { return o.Len() == 1 && o.HasValue("$ref") }

// A merger makes one schema of several that all apply. What one schema cannot say, such
// as two lists of choices, it leaves under allOf.
type merger struct {
	doc    *document
	result *object
	seen   map[*object]bool
	losses []loss
}

func (d *document) newMerger() *merger {
	return &merger{doc: d, result: &object{}, seen: map[*object]bool{}}
}

// merge adds src to the result, after all that src builds on.
func (m *merger) merge(src *object) error {
	if src == nil || m.seen[src] {
		return nil
	}
	m.seen[src] = true
	bases := src.List("allOf")
	if src.Scalar("$ref") != "" {
		target, err := m.doc.follow(src)
		if err != nil {
			return err
		}
		bases = append([]any{target}, bases...)
	}
	for _, base := range bases {
		if err := m.merge(as[*object](base)); err != nil {
			return err
		}
	}
	family := m.doc.family(src)
	for key, v := range src.All() {
		if family == nil || key != family.keyword {
			m.add(key, v)
		}
	}
	m.addConditions(src)
	if family != nil {
		m.addFamily(family)
	}
	return nil
}

func (m *merger) add(key string, v any) {
	earlier := m.result.Get(key)
	switch key {
	case "$ref", "allOf", "discriminator", "if", "then", "else", "dependentSchemas":
		return
	case "oneOf", "anyOf":
		// A parent that lists its children: the child being merged has made the choice.
		if !slices.ContainsFunc(as[[]any](v), func(v any) bool { choice, _ := m.doc.resolve(v); return m.seen[choice] }) {
			m.addChoices(key, as[[]any](v))
		}
		return
	case "required":
		v = slices.Concat(as[[]any](earlier), as[[]any](v))
	case "properties", "patternProperties":
		members := cmp.Or(as[*object](earlier), &object{})
		for name, member := range as[*object](v).All() {
			members.Set(name, both(members.Get(name), member))
		}
		v = members
	case "items", "additionalProperties":
		v = both(earlier, v)
	case "enum":
		v = common(as[[]any](earlier), v)
	case "minimum", "minLength", "minItems", "minProperties", "maximum", "maxLength", "maxItems", "maxProperties":
		v = tighter(key, earlier, v)
	case "pattern", "multipleOf", "not", "contains", "propertyNames", "dependentRequired":
		if earlier != nil && encode(earlier) != encode(v) {
			m.leave(key, v)
			return
		}
	}
	m.result.Set(key, v)
}

// leave keeps a keyword apart from the result's own of that name.
func (m *merger) leave(key string, v any) {
	m.result.Set("allOf", append(m.result.List("allOf"), jsontree.New(key, v)))
}

func (m *merger) addChoices(key string, choices []any) {
	switch {
	case len(choices) == 0:
	case hasAny(m.result, "oneOf", "anyOf"):
		m.leave(key, choices)
	default:
		m.result.Set(key, choices)
	}
}

// addConditions shows as choices the fields that apply only at times. The condition is
// put in words, and left to the server.
func (m *merger) addConditions(src *object) {
	choose := func(condition string, then, otherwise any) {
		m.addChoices("anyOf", []any{labelled(then, condition), labelled(otherwise, "Otherwise.")})
	}
	if src.HasValue("if") {
		choose(fmt.Sprintf("If the value fits %s.", clip(encode(src.Get("if")), maxNote)), src.Get("then"), src.Get("else"))
	}
	for name, v := range src.Child("dependentSchemas").All() {
		choose(fmt.Sprintf("If %q is given.", name), v, nil)
	}
}

// labelled returns a choice with a sentence that tells it from the others.
func labelled(choice any, label string) *object {
	description := join(" ", label, as[*object](choice).Scalar("description"))
	return jsontree.New("allOf", []any{choice}, "description", description)
}

// both returns a schema with the rules of a and of b.
func both(a, b any) any {
	switch {
	case as[*object](a) == nil:
		return b
	case b == true:
		return a
	case as[*object](b) == nil:
		return b
	}
	return jsontree.New("allOf", []any{a, b})
}

// common returns the values that two enums share. If there are none, the author meant the later to replace the earlier.
func common(earlier []any, later any) any {
	known := map[string]bool{}
	for _, v := range earlier {
		known[format(v)] = true
	}
	shared := slices.DeleteFunc(slices.Clone(as[[]any](later)), func(v any) bool { return !known[format(v)] })
	if len(shared) == 0 {
		return later
	}
	return shared
}

// tighter returns the bound that allows less.
func tighter(keyword string, earlier, later any) any {
	a, errA := as[json.Number](earlier).Float64()
	b, errB := as[json.Number](later).Float64()
	if errA == nil && errB == nil && (a > b) == strings.HasPrefix(keyword, "min") {
		return earlier
	}
	return later
}

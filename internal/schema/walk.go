package schema

import (
	"slices"

	"github.com/tenon/tenon/internal/jsontree"
)

// An object is a schema, or another JSON object inside one.
type object = jsontree.Object

var (
	// The value of each of these keywords is a schema or a list of schemas.
	schemaKeywords = []string{
		"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "additionalItems", "contains",
		"additionalProperties", "propertyNames", "unevaluatedItems", "unevaluatedProperties", "contentSchema",
	}

	// The value of each of these is an object whose members are schemas.
	mapKeywords = []string{"properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"}
)

// subschemas returns the schemas directly inside s, except for the schemas true and false.
func subschemas(s *object) []*object {
	var found []*object
	add := func(values ...any) {
		for _, v := range values {
			if inner, ok := v.(*object); ok {
				found = append(found, inner)
			}
		}
	}
	for _, key := range s.Keys() {
		switch {
		case slices.Contains(schemaKeywords, key):
			add(s.Get(key))
			add(s.List(key)...)
		case slices.Contains(mapKeywords, key):
			for _, member := range s.Child(key).All() {
				add(member)
			}
		}
	}
	return found
}

// walk calls visit for s and then for every schema inside it. It looks inside a
// schema only after visiting it, so visit may change what the schema holds.
func walk(s *object, visit func(*object)) {
	visit(s)
	for _, inner := range subschemas(s) {
		walk(inner, visit)
	}
}

// namesType reports whether the type keyword of s is t, or is a list that has t.
func namesType(s *object, t string) bool {
	return s.Text("type") == t || slices.Contains(s.List("type"), any(t))
}

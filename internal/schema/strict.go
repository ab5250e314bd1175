package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
)

// A Cost is what strict schemas take of the API's limits for one request.
type Cost struct{ Tools, Optional, Unions int }

// Add returns the sum of two costs.
func (c Cost) Add(d Cost) Cost {
	return Cost{c.Tools + d.Tools, c.Optional + d.Optional, c.Unions + d.Unions}
}

// Check reports the limit that c passes, if any.
func (c Cost) Check() error {
	switch {
	case c.Tools > 20:
		return fmt.Errorf("%d tools are strict and the API allows 20", c.Tools)
	case c.Optional > 24:
		return fmt.Errorf("strict schemas have %d optional parameters and the API allows 24", c.Optional)
	case c.Unions > 16:
		return fmt.Errorf("strict schemas have %d parameters with a union type and the API allows 16", c.Unions)
	}
	return nil
}

var (
	strictKeywords = []string{
		"type", "properties", "required", "additionalProperties", "items", "enum", "const",
		"anyOf", "allOf", "$ref", "$defs", "definitions", "default", "description", "title",
	}
	strictFormats  = []string{"date-time", "date", "time", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"}
	complexPattern = regexp.MustCompile(`\(\?[=!<]|\\[1-9bB]`)
)

// Strict returns a schema in the subset that strict tools and structured output
// share. A keyword outside it moves into the description, for the model to read;
// Check still enforces it.
func Strict(source []byte) ([]byte, Cost, error) {
	tree, err := jsontree.Parse(source)
	root, ok := tree.(*object)
	if err != nil || !ok {
		return nil, Cost{}, errors.New("a strict schema must be a JSON object")
	}
	hoist(root)
	if refs := unresolved(root); refs != nil {
		return nil, Cost{}, fmt.Errorf("in a strict schema, %w", notPointer(refs[0]))
	}
	if recursive(root, root, map[*object]bool{}) {
		return nil, Cost{}, errors.New("a strict schema cannot be recursive")
	}
	var cost Cost
	walk(root, func(s *object) {
		if err == nil {
			err = restrict(s)
		}
	})
	walk(root, func(s *object) {
		for _, key := range s.Child("properties").Keys() {
			property := s.Child("properties").Child(key)
			if !slices.Contains(s.List("required"), any(key)) {
				cost.Optional++
				dropNull(property)
			}
			if property.Has("anyOf") || property.List("type") != nil {
				cost.Unions++
			}
		}
	})
	if err == nil && (cost.Optional >= 24 || cost.Unions >= 16) {
		err = fmt.Errorf("one strict schema can have 23 optional parameters and 15 with a union type; this has %d and %d", cost.Optional, cost.Unions)
	}
	return jsontree.Encode(root), cost, err
}

// dropNull spares a union where leaving the key out says the same as null.
func dropNull(s *object) {
	if types := s.List("type"); len(types) == 2 && types[1] == "null" {
		s.Set("type", types[0])
		if s.Has("enum") {
			s.Set("enum", slices.DeleteFunc(s.List("enum"), func(v any) bool { return v == nil }))
		}
	}
}

func restrict(s *object) error {
	if s.Has("oneOf") && !s.Has("anyOf") {
		s.Rename("oneOf", "anyOf")
	}
	if namesType(s, "object") {
		extra, set := s.Get("additionalProperties"), s.Has("additionalProperties")
		if s.Has("patternProperties") || extra != false && (set || !s.Has("properties")) {
			return errors.New("a strict schema cannot have an object with free keys, such as a Go map")
		}
		s.Set("additionalProperties", false)
	}
	var moved []string
	for _, key := range slices.Clone(s.Keys()) {
		if strictAllows(s, key) {
			continue
		}
		if !strings.HasPrefix(key, "$") {
			moved = append(moved, key+": "+string(jsontree.Encode(s.Get(key))))
		}
		s.Remove(key)
	}
	if len(moved) > 0 {
		describe(s, "("+strings.Join(moved, ", ")+")")
	}
	free := !slices.ContainsFunc([]string{"type", "enum", "const", "anyOf", "allOf", "$ref"}, s.Has) || s.Get("items") == true
	for _, property := range s.Child("properties").All() {
		_, isBool := property.(bool)
		free = free || isBool
	}
	if free {
		return errors.New("a strict schema cannot have a value of any type")
	}
	return nil
}

func strictAllows(s *object, key string) bool {
	switch v := s.Get(key); key {
	case "anyOf":
		return !s.Has("type") && !s.Has("properties")
	case "minItems":
		return v == json.Number("0") || v == json.Number("1")
	case "format":
		return slices.Contains(strictFormats, s.Text(key))
	case "pattern":
		return !complexPattern.MatchString(s.Text(key))
	case "enum":
		return !slices.ContainsFunc(s.List(key), isContainer)
	case "const":
		return !isContainer(v)
	}
	return slices.Contains(strictKeywords, key)
}

func isContainer(v any) bool {
	switch v.(type) {
	case []any, *object:
		return true
	}
	return false
}

// recursive reports whether references lead from s back to a schema that holds
// them. open is true for the schemas being visited and false for those cleared.
func recursive(root, s *object, open map[*object]bool) bool {
	if cycle, seen := open[s]; seen {
		return cycle
	}
	open[s] = true
	next := subschemas(s)
	if target := resolve(root, s.Text("$ref")); target != nil {
		next = append(next, target)
	}
	open[s] = slices.ContainsFunc(next, func(s *object) bool { return recursive(root, s, open) })
	return open[s]
}

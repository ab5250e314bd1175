package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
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
	tree, err := parse(source, true)
	root, ok := tree.(*object)
	if err != nil || !ok {
		return nil, Cost{}, errors.New("a strict schema must be a JSON object")
	}
	hoist(root)
	if refs := root.unresolved(); refs != nil {
		return nil, Cost{}, fmt.Errorf("in a strict schema, %w", notPointer(refs[0]))
	}
	if recursive(root, root, map[*object]bool{}) {
		return nil, Cost{}, errors.New("a strict schema cannot be recursive")
	}
	var cost Cost
	root.walk(func(s *object) {
		if err == nil {
			err = restrict(s)
		}
	})
	root.walk(func(s *object) {
		for _, key := range s.child("properties").keys {
			property := s.child("properties").child(key)
			if !slices.Contains(s.list("required"), any(key)) {
				cost.Optional++
				dropNull(property)
			}
			if property.has("anyOf") || property.list("type") != nil {
				cost.Unions++
			}
		}
	})
	if err == nil && (cost.Optional >= 24 || cost.Unions >= 16) {
		err = fmt.Errorf("one strict schema can have 23 optional parameters and 15 with a union type; this has %d and %d", cost.Optional, cost.Unions)
	}
	return encode(nil, root), cost, err
}

// dropNull spares a union where leaving the key out says the same as null.
func dropNull(s *object) {
	if types := s.list("type"); len(types) == 2 && types[1] == "null" {
		s.set("type", types[0])
		if s.has("enum") {
			s.set("enum", slices.DeleteFunc(s.list("enum"), func(v any) bool { return v == nil }))
		}
	}
}

func restrict(s *object) error {
	if s.has("oneOf") && !s.has("anyOf") {
		s.rename("oneOf", "anyOf")
	}
	if s.allowsType("object") {
		extra, set := s.values["additionalProperties"]
		if s.has("patternProperties") || extra != false && (set || !s.has("properties")) {
			return errors.New("a strict schema cannot have an object with free keys, such as a Go map")
		}
		s.set("additionalProperties", false)
	}
	var moved []string
	for _, key := range slices.Clone(s.keys) {
		if strictAllows(s, key) {
			continue
		}
		if !strings.HasPrefix(key, "$") {
			moved = append(moved, key+": "+string(encode(nil, s.values[key])))
		}
		s.remove(key)
	}
	if len(moved) > 0 {
		describe(s, "("+strings.Join(moved, ", ")+")")
	}
	free := !slices.ContainsFunc([]string{"type", "enum", "const", "anyOf", "allOf", "$ref"}, s.has) || s.values["items"] == true
	for _, property := range s.child("properties").values {
		_, isBool := property.(bool)
		free = free || isBool
	}
	if free {
		return errors.New("a strict schema cannot have a value of any type")
	}
	return nil
}

func strictAllows(s *object, key string) bool {
	switch v := s.values[key]; key {
	case "anyOf":
		return !s.has("type") && !s.has("properties")
	case "minItems":
		return v == json.Number("0") || v == json.Number("1")
	case "format":
		return slices.Contains(strictFormats, s.text(key))
	case "pattern":
		return !complexPattern.MatchString(s.text(key))
	case "enum":
		return !slices.ContainsFunc(s.list(key), isContainer)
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
	next := s.subschemas()
	if target := root.resolve(s.text("$ref")); target != nil {
		next = append(next, target)
	}
	open[s] = slices.ContainsFunc(next, func(s *object) bool { return recursive(root, s, open) })
	return open[s]
}

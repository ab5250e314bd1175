package schema

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
)

// wrapKey holds the input of an imported tool whose schema is not an object.
const wrapKey = "input"

// Unlisted marks an entry of an imported schema's patternProperties that is not offered.
// Its keys are still taken, from a conversation or a program that was once asked for them.
const Unlisted = "x-tenon-unlisted"

var (
	legalKey    = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
	combinators = []string{"allOf", "anyOf", "oneOf"}
)

// Refused reports why the API would refuse a tool's schema, or nil.
func Refused(source []byte) error {
	tree, err := jsontree.Parse(source)
	if err != nil {
		return err
	}
	root, ok := tree.(*object)
	if !ok || root.Text("type") != "object" {
		return errors.New(`the schema's root must have "type": "object"; for a Go function, take a struct`)
	}
	var faults []error
	for _, keyword := range combinators {
		if root.Has(keyword) {
			faults = append(faults, fmt.Errorf("the API refuses %s at a schema's root: move it into a property", keyword))
		}
	}
	walk(root, func(s *object) {
		for _, key := range s.Child("properties").Keys() {
			if !legalKey.MatchString(key) {
				faults = append(faults, fmt.Errorf("the API refuses the key %q: use 1 to 64 letters, digits, '_', '.' or '-'", key))
			}
		}
	})
	return errors.Join(faults...)
}

// upgrade respells the keywords of older drafts and OpenAPI 3.0 in draft 2020-12.
func upgrade(s *object) {
	s.Remove("$schema")
	if id := s.Text("$id"); strings.Contains(id, "#") {
		s.Remove("$id")
		if anchor, ok := strings.CutPrefix(id, "#"); ok && legalKey.MatchString(anchor) {
			s.Set("$anchor", anchor)
		}
	}
	if s.List("items") != nil && !s.Has("prefixItems") {
		s.Rename("items", "prefixItems")
		if s.Has("additionalItems") {
			s.Rename("additionalItems", "items")
		}
	}
	for _, pair := range [][2]string{{"exclusiveMinimum", "minimum"}, {"exclusiveMaximum", "maximum"}} {
		if exclusive, ok := s.Get(pair[0]).(bool); ok {
			s.Remove(pair[0])
			if exclusive && s.Has(pair[1]) {
				s.Rename(pair[1], pair[0])
			}
		}
	}
	if s.Get("nullable") == true && s.Text("type") != "" {
		s.Set("type", []any{s.Text("type"), "null"})
		s.Remove("nullable")
	}
	if s.List("required") == nil {
		s.Remove("required")
	}
	for _, key := range s.Child("properties").Keys() {
		if s.Child("properties").Child(key).Get("required") == true {
			require(s, key)
		}
	}
	if s.Has("examples") && s.List("examples") == nil {
		s.Set("examples", []any{s.Get("examples")})
	}
}

func require(s *object, key any) {
	if !slices.Contains(s.List("required"), key) {
		s.Set("required", append(s.List("required"), key))
	}
}

// rewrite returns a schema that the API accepts and that takes all the input
// that tree takes, and notes how to turn such input back.
func (s *Schema) rewrite(tree any) *object {
	root, ok := tree.(*object)
	switch {
	case !ok:
		root = jsontree.New()
	case allows(s.compiled, "object", nil):
		flatten(root)
	default:
		s.wrapped = true
		walk(root, func(s *object) {
			if ref := s.Text("$ref"); isPointer(ref) && !root.Has("$id") { // which would stay their base
				s.Set("$ref", "#/properties/"+wrapKey+ref[1:])
			}
		})
		root = jsontree.New("type", "object", "properties", jsontree.New(wrapKey, root), "required", []any{wrapKey})
	}
	root.Set("type", "object")
	walk(root, removeUnlisted)
	s.renameKeys(root)
	return root
}

func removeUnlisted(s *object) {
	patterns := s.Child("patternProperties")
	for _, pattern := range slices.Clone(patterns.Keys()) {
		if !patterns.Child(pattern).Has(Unlisted) {
			continue
		}
		patterns.Remove(pattern)
		if patterns.Len() == 0 {
			s.Remove("patternProperties")
		}
	}
}

// flatten lifts the properties of root's reference and combinators into it.
func flatten(root *object) {
	if !root.Has("$ref") && !slices.ContainsFunc(combinators, root.Has) {
		return
	}
	source, properties := jsontree.Clone(root).(*object), jsontree.New() // each key has a list of its forms
	listed := map[[2]string]bool{}
	var choices []string
	seen := map[*object]bool{}
	var lift func(s *object, sure bool)
	lift = func(s *object, sure bool) {
		if s == nil || seen[s] {
			return
		}
		seen[s] = true
		for _, key := range s.Child("properties").Keys() {
			property := s.Child("properties").Get(key)
			if form := [2]string{key, string(jsontree.Encode(property))}; !properties.Has(key) || !sure && !listed[form] {
				properties.Set(key, append(properties.List(key), jsontree.Clone(property)))
				listed[form] = true
			}
		}
		if required := s.List("required"); sure {
			for _, key := range required {
				require(root, key)
			}
		} else if len(required) > 0 {
			choices = append(choices, string(jsontree.Encode(required)))
		}
		lift(resolve(source, s.Text("$ref")), sure)
		for _, keyword := range combinators {
			for _, branch := range s.List(keyword) {
				branch, _ := branch.(*object)
				lift(branch, sure && keyword == "allOf")
			}
		}
	}
	lift(source, true)
	for _, key := range properties.Keys() {
		if forms := properties.List(key); len(forms) == 1 {
			properties.Set(key, forms[0])
		} else {
			properties.Set(key, jsontree.New("anyOf", forms))
		}
	}
	root.Remove("$ref", "allOf", "anyOf", "oneOf")
	root.Set("properties", properties)
	if len(choices) > 0 {
		describe(root, "Give the keys of one of: "+strings.Join(choices, ", ")+".")
	}
}

func describe(s *object, sentence string) {
	s.Set("description", strings.TrimSpace(s.Text("description")+" "+sentence))
}

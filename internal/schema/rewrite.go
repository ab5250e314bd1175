package schema

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// wrapKey holds the input of an imported tool whose schema is not an object.
const wrapKey = "input"

var (
	legalKey    = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
	illegalRun  = regexp.MustCompile(`[^a-zA-Z0-9_.-]+`)
	combinators = []string{"allOf", "anyOf", "oneOf"}
)

// Refused reports why the API would refuse a tool's schema, or nil.
func Refused(source []byte) error {
	tree, err := parse(source, true)
	if err != nil {
		return err
	}
	root, ok := tree.(*object)
	if !ok || root.text("type") != "object" {
		return errors.New(`the schema's root must have "type": "object"; for a Go function, take a struct`)
	}
	var faults []error
	for _, keyword := range combinators {
		if root.has(keyword) {
			faults = append(faults, fmt.Errorf("the API refuses %s at a schema's root: move it into a property", keyword))
		}
	}
	root.walk(func(s *object) {
		for _, key := range s.child("properties").keys {
			if !legalKey.MatchString(key) {
				faults = append(faults, fmt.Errorf("the API refuses the key %q: use 1 to 64 letters, digits, '_', '.' or '-'", key))
			}
		}
	})
	return errors.Join(faults...)
}

// upgrade respells the keywords of older drafts and OpenAPI 3.0 in draft 2020-12.
func upgrade(s *object) {
	s.remove("$schema")
	if id := s.text("$id"); strings.Contains(id, "#") {
		s.remove("$id")
		if anchor, ok := strings.CutPrefix(id, "#"); ok && legalKey.MatchString(anchor) {
			s.set("$anchor", anchor)
		}
	}
	if s.list("items") != nil && !s.has("prefixItems") {
		s.rename("items", "prefixItems")
		if s.has("additionalItems") {
			s.rename("additionalItems", "items")
		}
	}
	for _, pair := range [][2]string{{"exclusiveMinimum", "minimum"}, {"exclusiveMaximum", "maximum"}} {
		if exclusive, ok := s.values[pair[0]].(bool); ok {
			if s.remove(pair[0]); exclusive && s.has(pair[1]) {
				s.rename(pair[1], pair[0])
			}
		}
	}
	if s.values["nullable"] == true && s.text("type") != "" {
		s.set("type", []any{s.text("type"), "null"})
		s.remove("nullable")
	}
	if s.list("required") == nil {
		s.remove("required")
	}
	for _, key := range s.child("properties").keys {
		if s.child("properties").child(key).values["required"] == true {
			require(s, key)
		}
	}
	if s.has("examples") && s.list("examples") == nil {
		s.set("examples", []any{s.values["examples"]})
	}
}

func require(s *object, key any) {
	if !slices.Contains(s.list("required"), key) {
		s.set("required", append(s.list("required"), key))
	}
}

// rewrite returns a schema that the API accepts and that takes all the input
// that tree takes, and notes how to turn such input back.
func (s *Schema) rewrite(tree any) *object {
	root, ok := tree.(*object)
	switch {
	case !ok:
		root = newObject()
	case allows(s.compiled, "object", nil):
		flatten(root)
	default:
		s.wrapped = true
		root.walk(func(s *object) {
			if ref := s.text("$ref"); isPointer(ref) && !root.has("$id") { // which would stay their base
				s.set("$ref", "#/properties/"+wrapKey+ref[1:])
			}
		})
		root = newObject("type", "object", "properties", newObject(wrapKey, root), "required", []any{wrapKey})
	}
	root.set("type", "object")
	s.renameKeys(root)
	return root
}

// flatten lifts the properties of root's reference and combinators into it.
func flatten(root *object) {
	if !root.has("$ref") && !slices.ContainsFunc(combinators, root.has) {
		return
	}
	source, properties := clone(root).(*object), newObject() // each key has a list of its forms
	listed := map[[2]string]bool{}
	var choices []string
	seen := map[*object]bool{}
	var lift func(s *object, sure bool)
	lift = func(s *object, sure bool) {
		if s == nil || seen[s] {
			return
		}
		seen[s] = true
		for _, key := range s.child("properties").keys {
			property := s.child("properties").values[key]
			if form := [2]string{key, string(encode(nil, property))}; !properties.has(key) || !sure && !listed[form] {
				properties.set(key, append(properties.list(key), clone(property)))
				listed[form] = true
			}
		}
		if required := s.list("required"); sure {
			for _, key := range required {
				require(root, key)
			}
		} else if len(required) > 0 {
			choices = append(choices, string(encode(nil, required)))
		}
		lift(source.resolve(s.text("$ref")), sure)
		for _, keyword := range combinators {
			for _, branch := range s.list(keyword) {
				branch, _ := branch.(*object)
				lift(branch, sure && keyword == "allOf")
			}
		}
	}
	lift(source, true)
	for _, key := range properties.keys {
		if forms := properties.list(key); len(forms) == 1 {
			properties.set(key, forms[0])
		} else {
			properties.set(key, newObject("anyOf", forms))
		}
	}
	root.remove("$ref", "allOf", "anyOf", "oneOf")
	root.set("properties", properties)
	if len(choices) > 0 {
		describe(root, "Give the keys of one of: "+strings.Join(choices, ", ")+".")
	}
}

func describe(s *object, sentence string) {
	s.set("description", strings.TrimSpace(s.text("description")+" "+sentence))
}

// renameKeys gives each key that the API refuses a name that no other key has.
func (s *Schema) renameKeys(root *object) {
	taken, offered := map[string]bool{}, map[string]string{}
	root.walk(func(o *object) {
		for _, key := range o.child("properties").keys {
			taken[key] = true
		}
	})
	s.original = map[string]string{}
	root.walk(func(o *object) {
		properties := o.child("properties")
		for _, key := range slices.Clone(properties.keys) {
			if legalKey.MatchString(key) {
				continue
			}
			if offered[key] == "" {
				stem := strings.Trim(illegalRun.ReplaceAllString(key, "_"), "_")
				stem = stem[:min(len(stem), 58)]
				name := stem
				for n := 2; name == "" || taken[name]; n++ {
					name = stem + "_" + strconv.Itoa(n)
				}
				offered[key], s.original[name], taken[name] = name, key, true
			}
			properties.rename(key, offered[key])
		}
	})
	root.walk(func(o *object) {
		for i, key := range o.list("required") {
			if key, _ := key.(string); offered[key] != "" {
				o.list("required")[i] = offered[key]
			}
		}
	})
}

// Package schema derives JSON Schemas from Go types, fits them to what the API
// accepts, and checks input against them.
package schema

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tenon/tenon/internal/jsontree"
)

// A Schema is a compiled JSON Schema.
type Schema struct {
	// Offered is the schema to show to the model. It differs from the source
	// only if that was imported.
	Offered []byte

	compiled *jsonschema.Schema
	refers   bool              // it has a reference, so one schema can apply to a value many times
	wrapped  bool              // the model sends the input under wrapKey
	original map[string]string // keys as the model may send them, to the source's
	renamed  map[string]string // the source's keys, to those that are offered
}

// Compile compiles a schema. An imported one was written for some other
// consumer, so it is rewritten where the API would refuse it.
func Compile(source []byte, imported bool) (*Schema, error) {
	tree, err := jsontree.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("the schema is not valid JSON: %w", err)
	}
	root, isObject := tree.(*object)
	if isObject && imported {
		walk(root, upgrade)
	}
	s := &Schema{Offered: jsontree.Encode(tree)}
	s.refers = reference.Match(s.Offered)
	if s.compiled, err = compile(s.Offered, imported); err != nil {
		return nil, err
	}
	if imported {
		offered := s.rewrite(jsontree.Clone(tree))
		if slices.ContainsFunc(unresolved(offered), isPointer) { // one led to a part that has moved
			hoist(root)
			offered = s.rewrite(root)
		}
		s.Offered = jsontree.Encode(offered)
	}
	return s, nil
}

var reference = regexp.MustCompile(`"\$(ref|dynamicRef|recursiveRef)":`)

const base = "tenon:///schema"

func compile(source []byte, imported bool) (*jsonschema.Schema, error) {
	doc, err := jsontree.ParseMaps(source)
	if err != nil {
		return nil, err
	}
	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{}) // the default reads files
	c.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		re, err := regexp.Compile(goPattern(pattern))
		if err != nil && imported {
			return &uncheckedPattern{pattern}, nil
		}
		return re, err
	})
	if err := c.AddResource(base, doc); err != nil {
		return nil, err
	}
	compiled, err := c.Compile(base)
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return nil, fmt.Errorf("the schema refers to %s, and remote references are refused: copy it under $defs", load.URL)
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if cause, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			return nil, fmt.Errorf("the schema is not valid: %s", strings.Join(new(Schema).faults(cause), "; "))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the schema is not valid: %s", strings.ReplaceAll(err.Error(), base, ""))
	}
	return compiled, nil
}

// An escaped backslash matches too, so that a "u" after it is left alone.
var unicodeEscape = regexp.MustCompile(`\\\\|\\u[0-9a-fA-F]{4}`)

// goPattern respells JavaScript's \u escapes, which Go lacks.
func goPattern(pattern string) string {
	return unicodeEscape.ReplaceAllStringFunc(pattern, func(escape string) string {
		if escape == `\\` {
			return escape
		}
		return `\x{` + escape[2:] + `}`
	})
}

// An uncheckedPattern needs backtracking, which Go's linear-time engine lacks.
// The system that an imported tool fronts is left to enforce it.
type uncheckedPattern struct{ source string }

func (p *uncheckedPattern) String() string        { return p.source }
func (*uncheckedPattern) MatchString(string) bool { return true }

// Check returns input as a handler should see it, or an error that names every
// fault. It undoes the rewriting of an imported schema, decodes arrays and objects
// that were sent as strings, and fills absent keys with their defaults.
func (s *Schema) Check(input []byte) ([]byte, error) {
	v, err := jsontree.ParseMaps(input)
	if err != nil {
		return nil, fmt.Errorf("the input is not valid JSON: %w", err)
	}
	n := normalizer{original: s.original}
	if s.wrapped {
		members, _ := v.(map[string]any)
		inner, ok := members[wrapKey]
		if !ok || len(members) > 1 {
			return nil, fmt.Errorf("the input must be an object with the one key %q", wrapKey)
		}
		v, n.changed = inner, true
	}
	v = n.value(v, []rule{{s.compiled, true}})
	var faults []string
	for _, m := range n.miscased {
		faults = append(faults, s.fault(m.location, fmt.Sprintf("unknown key; did you mean %q?", m.property)))
	}
	if err := s.validate(v, len(input), faults); err != nil {
		return nil, err
	}
	if n.changed {
		return jsontree.Encode(v), nil
	}
	return input, nil
}

// Validate checks input that has been through Check, and changes nothing.
func (s *Schema) Validate(input []byte) error {
	v, err := jsontree.ParseMaps(input)
	if err != nil {
		return fmt.Errorf("the input is not valid JSON: %w", err)
	}
	return s.validate(v, len(input), nil)
}

// validate checks v, whose JSON had the given size and the given faults.
func (s *Schema) validate(v any, size int, faults []string) error {
	if s.refers && !affordable(s.compiled, v, size) {
		return errors.New("it is nested too deeply to be checked; use fewer levels")
	}
	err := s.compiled.Validate(v)
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		faults = s.appendFaults(faults, invalid)
	}
	if len(faults) > 0 {
		return errors.New("it does not match the schema:\n- " + strings.Join(sorted(faults), "\n- "))
	}
	return err
}

package schema

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/tenon/tenon/internal/jsontree"
)

// Notes say what tags cannot, about types anywhere in a schema.
type Notes struct {
	Enums  map[reflect.Type][]any
	Fields map[reflect.Type]map[string]string // descriptions, by the field's Go name
}

// For returns the schema of the JSON that encoding/json decodes into t.
//
// The jsonschema package reads the tags, but the types are walked here: its own
// walk overflows on recursion, merges types that share a name, and differs from
// the decoder on embedded fields, pointers and text unmarshalers.
func For(t reflect.Type, notes Notes) (_ []byte, err error) {
	defer func() {
		if p := recover(); p != nil { // from a tag or a JSONSchema method
			err = fmt.Errorf("no schema for %v: %v", t, p)
		}
	}()
	r := reflector{notes: notes, open: map[reflect.Type]bool{}, names: map[reflect.Type]string{}, defs: jsonschema.Definitions{}}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	root, err := r.schema(t)
	if err != nil {
		return nil, err
	}
	if name := r.names[t]; name != "" {
		*root = *r.defs[name] // the API wants an object at the root, not a reference
	}
	if len(r.defs) > 0 {
		root.Definitions = r.defs
	}
	data, err := json.Marshal(root)
	if err != nil {
		return nil, err
	}
	tree, err := jsontree.Parse(data)
	if o, ok := tree.(*object); ok {
		walk(o, func(s *object) { s.MoveFirst("type") }) // the type reads best first
	}
	return jsontree.Encode(tree), err
}

type reflector struct {
	notes Notes
	open  map[reflect.Type]bool   // types being described
	names map[reflect.Type]string // recursive types, which go under $defs
	defs  jsonschema.Definitions
}

func (r *reflector) schema(t reflect.Type) (*jsonschema.Schema, error) {
	if r.open[t] && r.names[t] == "" && t.Name() != "" {
		name := illegalRun.ReplaceAllString(t.Name(), "_")
		if _, taken := r.defs[name]; taken {
			name += strconv.Itoa(len(r.defs))
		}
		r.names[t], r.defs[name] = name, nil
	}
	if r.names[t] == "" {
		r.open[t] = true
		s, err := r.describe(t)
		delete(r.open, t)
		if err != nil {
			return nil, err
		}
		if values := r.notes.Enums[t]; values != nil {
			s.Enum = slices.Clip(values)
		}
		if v, ok := reflect.New(t).Interface().(interface{ JSONSchemaExtend(*jsonschema.Schema) }); ok {
			v.JSONSchemaExtend(s)
		}
		if r.names[t] == "" {
			return s, nil
		}
		r.defs[r.names[t]] = s
	}
	return &jsonschema.Schema{Ref: "#/$defs/" + r.names[t]}, nil
}

func (r *reflector) describe(t reflect.Type) (*jsonschema.Schema, error) {
	switch v := reflect.New(t).Interface().(type) {
	case interface{ JSONSchema() *jsonschema.Schema }:
		s := *v.JSONSchema()
		return &s, nil
	case interface{ JSONSchemaAlias() any }:
		return r.schema(reflect.TypeOf(v.JSONSchemaAlias()))
	case *time.Time:
		return &jsonschema.Schema{Type: "string", Format: "date-time"}, nil
	case *time.Duration:
		return &jsonschema.Schema{Type: "integer", Description: "A duration in nanoseconds"}, nil
	case *json.Number:
		return &jsonschema.Schema{Type: "number"}, nil
	case json.Unmarshaler:
		return &jsonschema.Schema{}, nil // only the method knows; decoding is part of validation
	case encoding.TextUnmarshaler:
		return &jsonschema.Schema{Type: "string"}, nil
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}, nil
	case t.Kind() == reflect.String:
		return &jsonschema.Schema{Type: "string"}, nil
	case zero.CanFloat():
		return &jsonschema.Schema{Type: "number"}, nil
	case zero.CanInt(), zero.CanUint():
		return integer(t), nil
	case t.Kind() == reflect.Interface && t.NumMethod() == 0:
		return &jsonschema.Schema{}, nil
	case t.Kind() == reflect.Pointer:
		s, err := r.schema(t.Elem())
		return nullable(s), err
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return &jsonschema.Schema{Type: "string", ContentEncoding: "base64"}, nil
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		items, err := r.schema(t.Elem())
		s := &jsonschema.Schema{Type: "array", Items: items}
		if t.Kind() == reflect.Array {
			s.MinItems, s.MaxItems = new(uint64(t.Len())), new(uint64(t.Len()))
		}
		return s, err
	case t.Kind() == reflect.Map:
		return r.describeMap(t)
	case t.Kind() == reflect.Struct:
		return r.describeStruct(t)
	}
	return nil, fmt.Errorf(`JSON cannot be decoded into %v: change the type, or tag the field json:"-"`, t)
}

func integer(t reflect.Type) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "integer"}
	unsigned := reflect.Zero(t).CanUint()
	if unsigned {
		s.Minimum = "0"
	}
	if bits := t.Bits(); bits <= 16 && unsigned { // wider bounds would cost tokens for nothing
		s.Maximum = json.Number(strconv.Itoa(1<<bits - 1))
	} else if bits <= 16 {
		s.Minimum, s.Maximum = json.Number(strconv.Itoa(-1<<(bits-1))), json.Number(strconv.Itoa(1<<(bits-1)-1))
	}
	return s
}

func nullable(s *jsonschema.Schema) *jsonschema.Schema {
	switch {
	case s == nil:
	case s.Ref != "":
		return &jsonschema.Schema{Description: s.Description, AnyOf: []*jsonschema.Schema{{Ref: s.Ref}, {Type: "null"}}}
	case s.Type != "":
		extras := map[string]any{"type": []string{s.Type, "null"}}
		for key, value := range s.Extras {
			extras[key] = value
		}
		if s.Type, s.Extras = "", extras; s.Enum != nil {
			s.Enum = append(slices.Clip(s.Enum), nil)
		}
	}
	return s
}

func (r *reflector) describeMap(t reflect.Type) (*jsonschema.Schema, error) {
	values, err := r.schema(t.Elem())
	s := &jsonschema.Schema{Type: "object", AdditionalProperties: values}
	_, isText := reflect.New(t.Key()).Interface().(encoding.TextUnmarshaler)
	switch key := reflect.Zero(t.Key()); {
	case isText, key.Kind() == reflect.String:
	case key.CanInt(), key.CanUint():
		s.PropertyNames = &jsonschema.Schema{Pattern: "^-?[0-9]+$"}
	default:
		err = fmt.Errorf("the keys of %v must be strings or integers", t)
	}
	return s, err
}

func (r *reflector) describeStruct(t reflect.Type) (*jsonschema.Schema, error) {
	s := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema}
	for _, f := range fields(t) {
		inner := f.Type
		for inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		property, err := r.schema(inner)
		if err == nil {
			property.Description = cmp.Or(r.notes.Fields[f.owner][f.Name], property.Description)
			err = f.annotate(property)
		}
		if err != nil {
			return nil, fmt.Errorf("field %s.%s: %w", cmp.Or(t.Name(), "struct"), f.Name, err)
		}
		if inner != f.Type || f.tagged("nullable") {
			property = nullable(property)
		}
		s.Properties.Set(f.key, property)
		if f.required() {
			s.Required = append(s.Required, f.key)
		}
	}
	return s, nil
}

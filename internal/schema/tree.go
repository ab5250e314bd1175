package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// An object is a JSON object that keeps the order of its keys, since a model
// writes a tool's parameters in the order in which it read them.
type object struct {
	keys   []string
	values map[string]any
}

func newObject(pairs ...any) *object {
	o := &object{values: map[string]any{}}
	for i := 0; i < len(pairs); i += 2 {
		o.set(pairs[i].(string), pairs[i+1])
	}
	return o
}

func (o *object) has(key string) bool {
	_, ok := o.values[key]
	return ok
}

func (o *object) set(key string, value any) {
	if !o.has(key) {
		o.keys = append(o.keys, key)
	}
	o.values[key] = value
}

func (o *object) remove(keys ...string) {
	for _, key := range keys {
		if o.has(key) {
			delete(o.values, key)
			o.keys = slices.DeleteFunc(o.keys, func(k string) bool { return k == key })
		}
	}
}

func (o *object) rename(from, to string) {
	o.keys[slices.Index(o.keys, from)] = to
	o.values[to] = o.values[from]
	delete(o.values, from)
}

func (o *object) text(key string) string {
	s, _ := o.values[key].(string)
	return s
}

func (o *object) list(key string) []any {
	list, _ := o.values[key].([]any)
	return list
}

// child returns the object under key, or a detached empty one.
func (o *object) child(key string) *object {
	if child, ok := o.values[key].(*object); ok {
		return child
	}
	return &object{}
}

// allowsType reports whether the schema's type keyword names t.
func (o *object) allowsType(t string) bool {
	return o.text("type") == t || slices.Contains(o.list("type"), any(t))
}

var (
	mapKeywords    = []string{"properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"}
	schemaKeywords = []string{
		"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "additionalItems", "contains",
		"additionalProperties", "propertyNames", "unevaluatedItems", "unevaluatedProperties", "contentSchema",
	}
)

// subschemas returns the schemas directly inside o, booleans aside.
func (o *object) subschemas() []*object {
	var found []*object
	add := func(values ...any) {
		for _, v := range values {
			if s, ok := v.(*object); ok {
				found = append(found, s)
			}
		}
	}
	for _, key := range o.keys {
		if slices.Contains(schemaKeywords, key) {
			add(o.values[key])
			add(o.list(key)...)
		} else if slices.Contains(mapKeywords, key) {
			for _, name := range o.child(key).keys {
				add(o.child(key).values[name])
			}
		}
	}
	return found
}

// walk visits o and then every schema that is inside it after the visit.
func (o *object) walk(visit func(*object)) {
	visit(o)
	for _, s := range o.subschemas() {
		s.walk(visit)
	}
}

// maxDepth and maxNumber keep validation cheap: its errors grow with the square
// of the depth, and it expands 1e999999999 into digits.
const (
	maxDepth  = 200
	maxNumber = 1000
)

// parse decodes JSON with exact numbers, and objects as *object if ordered or
// else as maps.
func parse(data []byte, ordered bool) (any, error) {
	d := jsontext.NewDecoder(bytes.NewBuffer(data))
	v, err := parseValue(d, ordered)
	if err == nil && len(bytes.TrimSpace(data[d.InputOffset():])) > 0 {
		err = fmt.Errorf("unexpected text after offset %d", d.InputOffset())
	}
	return v, err
}

func parseValue(d *jsontext.Decoder, ordered bool) (any, error) {
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	if d.StackDepth() > maxDepth {
		return nil, fmt.Errorf("nested more than %d deep", maxDepth)
	}
	switch token.Kind() {
	case '"':
		return token.String(), nil
	case 't', 'f':
		return token.Bool(), nil
	case '0':
		return parseNumber(token.String())
	case '[':
		list := []any{}
		for d.PeekKind() != ']' {
			v, err := parseValue(d, ordered)
			if err != nil {
				return nil, err
			}
			list = append(list, v)
		}
		_, err = d.ReadToken()
		return list, err
	case '{':
		o := object{values: map[string]any{}}
		for d.PeekKind() != '}' {
			if token, err = d.ReadToken(); err != nil {
				return nil, err
			}
			key := token.String()
			if o.values[key], err = parseValue(d, ordered); err != nil {
				return nil, err
			}
			if ordered {
				o.keys = append(o.keys, key)
			}
		}
		if _, err = d.ReadToken(); ordered {
			return &object{o.keys, o.values}, err
		}
		return o.values, err
	}
	return nil, nil
}

func parseNumber(s string) (json.Number, error) {
	size := len(s)
	if i := strings.IndexAny(s, "eE"); i >= 0 {
		exponent, _ := strconv.ParseInt(s[i+1:], 10, 32) // saturates when out of range
		size = max(size, int(min(max(exponent, -exponent), maxNumber+1)))
	}
	if size > maxNumber {
		return "", fmt.Errorf("the number %.20s has more than %d digits", s, maxNumber)
	}
	return json.Number(s), nil
}

// encode appends the JSON of a value that parse returned.
func encode(dst []byte, v any) []byte {
	switch v := v.(type) {
	case string:
		dst, _ = jsontext.AppendQuote(dst, v) // parse checked the UTF-8
		return dst
	case json.Number:
		return append(dst, v...)
	case bool:
		return strconv.AppendBool(dst, v)
	case []any:
		dst = append(dst, '[')
		for _, e := range v {
			dst = append(encode(dst, e), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte(",")), ']')
	case map[string]any:
		return encode(dst, &object{slices.Sorted(maps.Keys(v)), v})
	case *object:
		dst = append(dst, '{')
		for _, key := range v.keys {
			dst = append(encode(append(encode(dst, key), ':'), v.values[key]), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte(",")), '}')
	}
	return append(dst, "null"...)
}

// clone returns a deep copy of a parsed value.
func clone(v any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, e := range v {
			list[i] = clone(e)
		}
		return list
	case *object:
		o := newObject()
		for _, key := range v.keys {
			o.set(key, clone(v.values[key]))
		}
		return o
	}
	return v
}

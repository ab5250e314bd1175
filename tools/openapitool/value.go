package openapitool

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon/tenon/internal/jsontree"
)

// An object is a mapping in a document. It is read with Scalar and HasValue, since YAML's
// authors write 1 where they mean "1", and leave a value out where they mean no key.
type object = jsontree.Object

// as returns v if it is a T, and otherwise T's zero value.
func as[T any](v any) T {
	t, _ := v.(T)
	return t
}

// isTrue reports whether the value under key is true, with or without quotes.
func isTrue(o *object, key string) bool { return o.Scalar(key) == "true" }

// texts reads a list of strings, or one string in its place.
func texts(o *object, key string) []string {
	values := o.List(key)
	if values == nil {
		values = []any{o.Get(key)}
	}
	var found []string
	for _, v := range values {
		if text := jsontree.Scalar(v); text != "" {
			found = append(found, text)
		}
	}
	return found
}

// encode returns the JSON of a value.
func encode(v any) string { return string(jsontree.Encode(v)) }

// isNumber reports whether s is a number as JSON spells it, with no space around it.
func isNumber(s string) bool {
	v := jsontext.Value(s)
	return s == strings.TrimSpace(s) && v.Kind() == '0' && v.IsValid()
}

// with returns a copy of o in which key has the value v.
func with(o *object, key string, v any) *object {
	changed := o.Without()
	changed.Set(key, v)
	return changed
}

// hasAny reports whether o has a value under one of the keys.
func hasAny(o *object, keys ...string) bool { return slices.ContainsFunc(keys, o.HasValue) }

func containsFold(list []string, s string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, s) })
}

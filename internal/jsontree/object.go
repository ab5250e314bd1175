// Package jsontree holds JSON in a form that can be edited, with keys in the order
// written and numbers as they were spelled. The order matters because a model
// writes a tool's parameters in the order in which it read them.
//
// A value is an [*Object], a []any, a string, a json.Number, a bool or nil.
package jsontree

import (
	"encoding/json"
	"iter"
	"net/url"
	"slices"
	"strconv"
)

// An Object is a JSON object that keeps the order of its keys. The zero value is empty.
//
// A nil *Object reads as an empty one, and a member of the wrong type reads as a zero
// value. Published documents are seldom valid throughout, and this keeps a fault in
// one part from spoiling the rest.
type Object struct {
	// Source is the file that the object was read from, if that is known. A relative
	// reference in the object is resolved against it.
	Source *url.URL

	keys     []string
	few      []any          // the value of each key, until there are more than maxFew
	many     map[string]any // in place of few from then on
	repeated []string
}

// Most objects are small, and the smallest map takes over 300 bytes.
const maxFew = 8

// New returns an object with the given keys and values, which alternate.
func New(pairs ...any) *Object {
	o := &Object{}
	for pair := range slices.Chunk(pairs, 2) {
		o.Add(pair[0].(string), pair[1])
	}
	return o
}

// Keys returns the keys in order. The slice is the object's own, so a caller that
// removes keys while it ranges over them must clone it first.
func (o *Object) Keys() []string {
	if o == nil {
		return nil
	}
	return o.keys
}

// Len returns the number of members.
func (o *Object) Len() int { return len(o.Keys()) }

// All returns the members in order, including any that are set on the way.
func (o *Object) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for i := 0; i < o.Len(); i++ {
			key := o.keys[i]
			if !yield(key, o.Get(key)) {
				return
			}
		}
	}
}

// Has reports whether the object has the key, even if its value is null.
func (o *Object) Has(key string) bool {
	_, ok := o.lookup(key)
	return ok
}

func (o *Object) lookup(key string) (value any, ok bool) {
	if o != nil && o.many != nil {
		value, ok = o.many[key]
		return value, ok
	}
	if i := slices.Index(o.Keys(), key); i >= 0 {
		return o.few[i], true
	}
	return nil, false
}

// HasValue reports whether the object has the key with a value other than null.
func (o *Object) HasValue(key string) bool { return o.Get(key) != nil }

// Get returns the value under key, or nil.
func (o *Object) Get(key string) any {
	value, _ := o.lookup(key)
	return value
}

// Child returns the object under key, or nil.
func (o *Object) Child(key string) *Object {
	child, _ := o.Get(key).(*Object)
	return child
}

// List returns the array under key, or nil.
func (o *Object) List(key string) []any {
	list, _ := o.Get(key).([]any)
	return list
}

// Text returns the string under key, or "".
func (o *Object) Text(key string) string {
	text, _ := o.Get(key).(string)
	return text
}

// Scalar is like [Object.Text], but also spells out a number or a boolean.
func (o *Object) Scalar(key string) string { return Scalar(o.Get(key)) }

// Scalar returns the text of a string, a number or a boolean, and "" for other values.
func Scalar(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case json.Number:
		return string(v)
	case bool:
		return strconv.FormatBool(v)
	}
	return ""
}

// Set gives key a value. A new key goes last, and an old one keeps its place.
func (o *Object) Set(key string, value any) {
	if o.many == nil {
		if i := slices.Index(o.keys, key); i >= 0 {
			o.few[i] = value
			return
		}
		if len(o.keys) < maxFew {
			o.keys, o.few = append(o.keys, key), append(o.few, value)
			return
		}
		o.useMap()
	}
	before := len(o.many)
	o.many[key] = value
	if len(o.many) > before {
		o.keys = append(o.keys, key)
	}
}

// useMap moves the values to many, where they need not keep the order of the keys.
func (o *Object) useMap() {
	if o.many != nil {
		return
	}
	o.many = make(map[string]any, len(o.keys))
	for i, key := range o.keys {
		o.many[key] = o.few[i]
	}
	o.few = nil
}

// Add is like [Object.Set] for a key that should be new. If the key already has a
// value, that is replaced and [Object.Repeated] reports the key.
func (o *Object) Add(key string, value any) {
	if o.HasValue(key) {
		o.repeated = append(o.repeated, key)
	}
	o.Set(key, value)
}

// Repeated returns the keys that were written more than once.
func (o *Object) Repeated() []string {
	if o == nil {
		return nil
	}
	return o.repeated
}

// Remove deletes those of the keys that the object has.
func (o *Object) Remove(keys ...string) {
	for _, key := range keys {
		if o.Has(key) {
			o.useMap()
			i := slices.Index(o.keys, key)
			o.keys = slices.Delete(o.keys, i, i+1)
			delete(o.many, key)
		}
	}
}

// Rename changes a key and keeps its place. The object must have from, and lack to.
func (o *Object) Rename(from, to string) {
	o.useMap()
	o.keys[slices.Index(o.keys, from)] = to
	o.many[to] = o.many[from]
	delete(o.many, from)
}

// MoveFirst puts key before all others, if the object has it.
func (o *Object) MoveFirst(key string) {
	if i := slices.Index(o.Keys(), key); i > 0 {
		o.useMap()
		copy(o.keys[1:], o.keys[:i])
		o.keys[0] = key
	}
}

// Without returns a shallow copy of the object that lacks the given keys.
func (o *Object) Without(keys ...string) *Object {
	rest := &Object{}
	if o != nil {
		rest.Source = o.Source
	}
	for key, value := range o.All() {
		if !slices.Contains(keys, key) {
			rest.Set(key, value)
		}
	}
	return rest
}

// Clone returns a deep copy of a value.
func Clone(v any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = Clone(item)
		}
		return list
	case *Object:
		o := v.Without()
		o.repeated = slices.Clone(v.Repeated())
		for key, value := range o.All() {
			o.Set(key, Clone(value))
		}
		return o
	}
	return v
}

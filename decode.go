package tenon

import (
	"bytes"
	"context"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"
)

// decodeNew catches what a schema cannot say, such as an overflow or a bad date.
// It returns a pointer to the value, or nil if there is no type.
func decodeNew(input []byte, t reflect.Type) (pointer any, err error) {
	if t == nil {
		return nil, nil
	}
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("it could not be decoded into %v", t)
		}
	}()
	pointer = reflect.New(t).Interface()
	return pointer, decode(input, pointer)
}

// A decodedInput is what checking a call made of its input. No code of the program's
// has seen the value, so one handler may have it for its own.
type decodedInput struct {
	source  []byte
	pointer any
}

// decodeForHandler returns the value of a handler's input. A wrapper may have changed the
// input or the context, or call the handler twice, and then it is decoded anew.
func decodeForHandler[In any](ctx context.Context, input []byte) (*In, error) {
	if s := scopeOf(ctx); s != nil && s.job != nil {
		if d := s.job.decoded.Swap(nil); d != nil && bytes.Equal(d.source, input) {
			if in, ok := d.pointer.(*In); ok {
				return in, nil
			}
		}
	}
	in := new(In)
	return in, decode(input, in)
}

// decode reads one JSON value into what v points to. Numbers stay exact in fields of
// type any. That takes a json.Decoder, which copies its input, so other types do without.
func decode(data []byte, v any) error {
	if !holdsAny(reflect.TypeOf(v)) {
		return json.Unmarshal(data, v)
	}
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	return d.Decode(v)
}

var anyHolders sync.Map // of holdsAny's answers, by type

func holdsAny(t reflect.Type) bool {
	answer, known := anyHolders.Load(t)
	if !known {
		answer = holds(t, func(part reflect.Type) bool { return part.Kind() == reflect.Interface })
		anyHolders.Store(t, answer)
	}
	return answer.(bool)
}

// decodesItself reports whether decoding a t runs a method of the program's own.
func decodesItself(t reflect.Type) bool {
	if t == reflect.TypeFor[time.Time]() || t == reflect.TypeFor[json.RawMessage]() {
		return false
	}
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// holds reports whether t, or the type of some part of a t, is one that is sought.
func holds(t reflect.Type, sought func(reflect.Type) bool) bool {
	seen := map[reflect.Type]bool{}
	var search func(reflect.Type) bool
	search = func(t reflect.Type) bool {
		if seen[t] {
			return false
		}
		seen[t] = true
		return sought(t) || slices.ContainsFunc(partsOf(t), search)
	}
	return search(t)
}

func partsOf(t reflect.Type) (parts []reflect.Type) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		parts = append(parts, t.Elem())
	case reflect.Map:
		parts = append(parts, t.Key(), t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Type)
		}
	}
	return parts
}

// Package rawjson reads and joins JSON texts without decoding them, so that every
// string and number keeps its spelling.
package rawjson

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// View reads JSON in place. The strings in the result share data's memory, so
// they must be cloned if data will change.
func View(data []byte) gjson.Result { return gjson.Parse(text(data)) }

func text(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// Type returns the member "type" of an object, which shares its memory. The API puts that
// one first, so there is seldom need for a search.
func Type(object []byte) string {
	rest, isFirst := strings.CutPrefix(text(object), `{"type":"`)
	kind, _, ends := strings.Cut(rest, `"`)
	if isFirst && ends && !strings.Contains(kind, `\`) {
		return kind
	}
	return View(object).Get("type").Str
}

// Elements returns the elements of a JSON array as slices of it.
func Elements(array []byte) [][]byte {
	var elements [][]byte
	View(array).ForEach(func(_, v gjson.Result) bool {
		end := v.Index + len(v.Raw)
		elements = append(elements, array[v.Index:end:end])
		return true
	})
	return elements
}

// Array joins JSON values into an array.
func Array(elements [][]byte) []byte {
	size := 2
	for _, e := range elements {
		size += len(e) + 1
	}
	array := append(make([]byte, 0, size), '[')
	for i, e := range elements {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, e...)
	}
	return append(array, ']')
}

// AppendString appends s as a JSON string, with U+FFFD for invalid UTF-8.
func AppendString(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // the error only reports that replacement
	return dst
}

// AppendText appends the text of a valid JSON string, with U+FFFD for what is not Unicode.
func AppendText(dst, quoted []byte) []byte {
	dst, _ = jsontext.AppendUnquote(dst, quoted) // the error only reports that replacement
	return dst
}

var lax = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// Valid checks only the grammar. gjson is faster, but has no bound on its recursion.
func Valid(data []byte) bool {
	if len(data) < 4<<10 {
		return gjson.ValidBytes(data)
	}
	return jsontext.Value(data).IsValid(lax...)
}

// DeeperThan reports whether sound JSON has arrays and objects nested more than limit deep.
func DeeperThan(data []byte, limit int) bool {
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) <= limit {
		return false
	}
	d := jsontext.NewDecoder(bytes.NewBuffer(data), lax...)
	for d.StackDepth() <= limit {
		if _, err := d.ReadToken(); err != nil {
			return !errors.Is(err, io.EOF)
		}
	}
	return true
}

// Compact returns a copy of data without white space, and with every string and
// number spelled as it was. It refuses what the API or a handler could read
// in two ways: repeated keys, invalid UTF-8 and lone surrogates.
func Compact(data []byte) ([]byte, error) {
	return jsontext.AppendFormat(make([]byte, 0, len(data)), data, jsontext.PreserveRawStrings(true))
}

// Repair is like Compact, but puts U+FFFD in place of what is not Unicode.
func Repair(data []byte) ([]byte, error) {
	if compact, err := Compact(data); err == nil {
		return compact, nil
	}
	return jsontext.AppendFormat(nil, data, jsontext.AllowInvalidUTF8(true))
}

// Canonical returns data in a form that is the same for any order of keys, any white
// space and any way to escape a string. Numbers keep their spelling, so that none is
// rounded. A text that is not sound JSON is returned as it is.
func Canonical(data []byte) []byte {
	canonical, err := jsontext.AppendFormat(nil, data, jsontext.ReorderRawObjects(true), jsontext.PreserveRawStrings(false))
	if err != nil {
		return data
	}
	return canonical
}

// Equal reports whether two texts have the same [Canonical] form.
func Equal(a, b []byte) bool {
	return bytes.Equal(a, b) || bytes.Equal(Canonical(a), Canonical(b))
}

// WithMembers returns a copy of a JSON object with more members, given without braces.
func WithMembers(object, members []byte) []byte {
	if len(object) <= len("{}") {
		return slices.Concat([]byte("{"), members, []byte("}"))
	}
	return slices.Concat(object[:len(object)-1], []byte(","), members, []byte("}"))
}

package openapitool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/tenon/tenon/internal/textfile"
)

// An object is a mapping in a document, in the order written. Its values are
// *object, []any, string, json.Number, bool or nil. Reading a nil object, or a value
// of the wrong type, gives a zero value: published documents are seldom valid
// throughout, and a fault in one part should not cost the rest.
type object struct {
	names  []string
	fields map[string]any
	file   *url.URL // against which its $ref is resolved

	repeated []string // names that were written twice, of which the last counts
}

func objectOf(pairs ...any) *object {
	o := &object{}
	for pair := range slices.Chunk(pairs, 2) {
		o.add(pair[0].(string), pair[1])
	}
	return o
}

func (o *object) put(name string, v any) {
	if o.fields == nil {
		o.fields = map[string]any{}
	}
	size := len(o.fields)
	if o.fields[name] = v; len(o.fields) > size {
		o.names = append(o.names, name)
	}
}

// add is put for a name that should be new.
func (o *object) add(name string, v any) {
	if o.has(name) {
		o.repeated = append(o.repeated, name)
	}
	o.put(name, v)
}

func (o *object) get(name string) any {
	if o == nil {
		return nil
	}
	return o.fields[name]
}

func as[T any](v any) T {
	t, _ := v.(T)
	return t
}

func (o *object) has(name string) bool      { return o.get(name) != nil }
func (o *object) child(name string) *object { return as[*object](o.get(name)) }
func (o *object) list(name string) []any    { return as[[]any](o.get(name)) }
func (o *object) text(name string) string   { return scalar(o.get(name)) }
func (o *object) is(name string) bool       { return o.text(name) == "true" }

// texts reads a list of strings, or one string in its place.
func (o *object) texts(name string) []string {
	var texts []string
	for _, v := range append(slices.Clip(o.list(name)), o.get(name)) {
		if s := scalar(v); s != "" {
			texts = append(texts, s)
		}
	}
	return texts
}

func (o *object) all() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for i := 0; o != nil && i < len(o.names); i++ {
			if !yield(o.names[i], o.fields[o.names[i]]) {
				return
			}
		}
	}
}

// without returns a shallow copy of o that lacks some names.
func (o *object) without(names ...string) *object {
	c := &object{}
	for name, v := range o.all() {
		if c.file = o.file; !slices.Contains(names, name) {
			c.put(name, v)
		}
	}
	return c
}

// scalar returns the text of a string, a number or a boolean.
func scalar(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case json.Number, bool:
		return fmt.Sprint(v)
	}
	return ""
}

// encode returns the JSON of a value.
func encode(v any) string {
	var b strings.Builder
	e := jsontext.NewEncoder(&b, jsontext.AllowInvalidUTF8(true))
	var write func(any)
	write = func(v any) { // the values came from a parser, so the encoder has nothing to refuse
		switch v := v.(type) {
		case *object:
			_ = e.WriteToken(jsontext.BeginObject)
			for name, member := range v.all() {
				write(name)
				write(member)
			}
			_ = e.WriteToken(jsontext.EndObject)
		case []any:
			_ = e.WriteToken(jsontext.BeginArray)
			for _, item := range v {
				write(item)
			}
			_ = e.WriteToken(jsontext.EndArray)
		case string:
			_ = e.WriteToken(jsontext.String(v))
		case nil:
			_ = e.WriteToken(jsontext.Null)
		default:
			_ = e.WriteValue(jsontext.Value(scalar(v)))
		}
	}
	write(v)
	return strings.TrimSuffix(b.String(), "\n")
}

// decodeFile reads a file of JSON or YAML.
func decodeFile(data []byte, file *url.URL) (any, error) {
	// A character that the publisher lost, nearly always in a description, is not the reader's to mend.
	text, err := textfile.Decode(bytes.ReplaceAll(data, []byte("\uFFFD"), []byte("?")))
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return decodeYAML(text, file)
	}
	v, err := decodeJSON(text, file)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if v, err := decodeYAML(text, file); err == nil { // which can start with a brace too
			return v, nil
		}
		line := 1 + strings.Count(text[:min(int(syntax.ByteOffset), len(text))], "\n")
		return nil, fmt.Errorf("line %d is not valid JSON: %w", line, syntax.Err)
	}
	return v, err
}

func decodeJSON(text string, file *url.URL) (any, error) {
	d := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var read func() (any, error)
	read = func() (any, error) {
		token, err := d.ReadToken()
		switch token.Kind() {
		case '"':
			return token.String(), nil
		case '0':
			return json.Number(token.String()), nil
		case 't', 'f':
			return token.Bool(), nil
		case '{', '[':
			isList, items := token.Kind() == '[', []any{}
			for k := d.PeekKind(); k != '}' && k != ']'; k = d.PeekKind() {
				item, err := read()
				if err != nil {
					return nil, err
				}
				items = append(items, item)
			}
			if _, err := d.ReadToken(); err != nil || isList {
				return items, err
			}
			o := objectOf(items...)
			o.file = file
			return o, nil
		}
		return nil, err
	}
	v, err := read()
	if err == nil && strings.TrimSpace(text[d.InputOffset():]) != "" {
		err = &jsontext.SyntacticError{ByteOffset: d.InputOffset(), Err: errors.New("text follows the end of the document")}
	}
	return v, err
}

func decodeYAML(text string, file *url.URL) (any, error) {
	var root, next yaml.Node
	d := yaml.NewDecoder(strings.NewReader(text))
	if err := d.Decode(&root); errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty")
	} else if err != nil {
		return nil, fmt.Errorf("it is neither JSON nor YAML (%w): look for a tab, a no-break space, a missing quote, or text around the document", err)
	}
	if err := d.Decode(&next); err == nil && next.Content[0].ShortTag() != "!!null" {
		return nil, fmt.Errorf("a second YAML document starts at line %d: give each a file of its own", next.Line)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	r := yamlReader{file: file, room: 1<<20 + 10*len(text), open: map[*yaml.Node]bool{}}
	v := r.read(root.Content[0])
	return v, r.err
}

type yamlReader struct {
	file *url.URL
	room int // in bytes, since aliases can multiply without bound
	open map[*yaml.Node]bool
	err  error
}

func (r *yamlReader) read(n *yaml.Node) any {
	if r.room -= 1 + len(n.Value); r.err == nil && (r.room < 0 || r.open[n]) {
		r.err = fmt.Errorf("line %d: the YAML aliases expand without end: use $ref", n.Line)
	}
	if r.err != nil {
		return nil
	}
	if n.Anchor != "" {
		r.open[n] = true
		defer delete(r.open, n)
	}
	switch n.Kind {
	case yaml.AliasNode:
		return r.read(n.Alias)
	case yaml.SequenceNode:
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			items[i] = r.read(item)
		}
		return items
	case yaml.MappingNode:
		o := &object{file: r.file}
		var bases []any
		for pair := range slices.Chunk(n.Content, 2) {
			if v := r.read(pair[1]); pair[0].ShortTag() == "!!merge" {
				bases = append(append(bases, as[[]any](v)...), v)
			} else {
				o.add(pair[0].Value, v)
			}
		}
		for _, base := range bases {
			for name, v := range as[*object](base).all() {
				if _, own := o.fields[name]; !own {
					o.put(name, v)
				}
			}
		}
		return o
	}
	// Anything that JSON would not spell the same way stays text: a date, 007, 1_000.
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		return nil
	case tag == "!!bool":
		return strings.EqualFold(n.Value, "true")
	case (tag == "!!int" || tag == "!!float") && isNumber(n.Value):
		return json.Number(n.Value)
	}
	return n.Value
}

func isNumber(s string) bool {
	return s == strings.TrimSpace(s) && jsontext.Value(s).Kind() == '0' && jsontext.Value(s).IsValid()
}

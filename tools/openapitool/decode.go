package openapitool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/tenon/tenon/internal/jsontree"
	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/internal/yamlfile"
)

// decodeFile reads a file of JSON or YAML. If that has more values than its [weight] allows
// for, as aliases can give it, it adds the rest of their weight to size.
func decodeFile(data []byte, file *url.URL, size *int) (any, error) {
	// Decode refuses U+FFFD as the sign of a damaged file. In a published document it is
	// nearly always in a description, and the user cannot repair it, so it is let through as "?".
	text, err := textfile.Decode(bytes.ReplaceAll(data, []byte("\uFFFD"), []byte("?")))
	if err != nil {
		return nil, err
	}
	asYAML := func() (any, error) {
		own := weight(data)
		v, values, err := decodeYAML(text, file, (maxDocument-*size+own)/valueWeight)
		*size += max(0, values*valueWeight-own)
		return v, err
	}
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return asYAML()
	}
	v, err := jsontree.ParseLenient([]byte(text), file)
	syntax, broken := errors.AsType[*jsontext.SyntacticError](err)
	if !broken {
		return v, err
	}
	v, err = asYAML() // YAML can start with a brace too
	if err == nil {
		return v, nil
	}
	offset := min(int(syntax.ByteOffset), len(text))
	line := 1 + strings.Count(text[:offset], "\n")
	return nil, fmt.Errorf("line %d is not valid JSON: %w", line, syntax.Err)
}

// decodeYAML also returns the number of values, with aliases written out.
func decodeYAML(text string, file *url.URL, maxValues int) (v any, values int, err error) {
	stream := yamlfile.NewStream(text, maxValues)
	r := yamlReader{stream: stream, file: file, room: 1<<20 + 10*len(text), anchors: map[*yaml.Node]anchored{}}
	roots := r.list()
	_, refused := errors.AsType[*yamlfile.Refusal](stream.Err())
	switch {
	case r.err != nil:
		return nil, 0, r.err
	case refused:
		return nil, 0, stream.Err()
	case stream.Err() != nil:
		return nil, 0, fmt.Errorf("it is neither JSON nor YAML (%w): look for a tab, a no-break space, a missing quote, or text around the document", stream.Err())
	case len(roots) == 0:
		return nil, 0, errors.New("it is empty")
	}
	return roots[0], stream.Values(), nil
}

// A yamlReader turns YAML's nodes into the values of [jsontree], with aliases expanded.
type yamlReader struct {
	stream  *yamlfile.Stream
	file    *url.URL
	room    int // how many more bytes it may produce, since aliases can repeat a long text
	anchors map[*yaml.Node]anchored
	err     error // the first failure, after which nothing is read
}

// An anchored is a value that aliases may repeat, and the room that it takes.
type anchored struct {
	value any
	bytes int
}

func (r *yamlReader) read(n *yaml.Node) (v any) {
	before := r.room
	r.room -= 1 + len(n.Value) + r.anchors[n.Alias].bytes
	if r.room < 0 && r.err == nil {
		r.err = fmt.Errorf("line %d: the YAML aliases make the document over ten times as long: use $ref", n.Line)
	}
	switch {
	case r.err != nil:
		return nil
	case n.Kind == yaml.AliasNode:
		v = jsontree.Clone(r.anchors[n.Alias].value)
	case n.Kind == yaml.SequenceNode:
		v = r.list()
	case n.Kind == yaml.MappingNode:
		v = r.mapping()
	default:
		v = yamlScalar(n)
	}
	if n.Anchor != "" {
		r.anchors[n] = anchored{v, before - r.room}
	}
	return v
}

func (r *yamlReader) list() []any {
	items := []any{}
	for item := range r.stream.Content() {
		items = append(items, r.read(item))
	}
	return items
}

// mapping reads a mapping, and then adds the keys that it lacks from those that its "<<" names.
func (r *yamlReader) mapping() *object {
	o := &object{Source: r.file}
	var key *yaml.Node
	var bases []any
	for n := range r.stream.Content() {
		if key == nil {
			key = n
			r.noteAnchor(key)
			continue
		}
		value := r.read(n)
		list, isList := value.([]any)
		switch {
		case key.ShortTag() != "!!merge":
			o.Add(key.Value, value)
		case isList:
			bases = append(bases, list...)
		default:
			bases = append(bases, value)
		}
		key = nil
	}
	for _, base := range bases {
		for key, value := range as[*object](base).All() {
			if !o.Has(key) {
				o.Set(key, value)
			}
		}
	}
	return o
}

// noteAnchor reads a key only if an alias may need it, since keys take no room.
func (r *yamlReader) noteAnchor(key *yaml.Node) {
	if key.Anchor != "" {
		r.read(key)
	}
}

// yamlScalar keeps as text whatever JSON would spell differently, such as a date, 007 or 1_000.
func yamlScalar(n *yaml.Node) any {
	switch n.ShortTag() {
	case "!!null":
		return nil
	case "!!bool":
		return strings.EqualFold(n.Value, "true")
	case "!!int", "!!float":
		if isNumber(n.Value) {
			return json.Number(n.Value)
		}
	}
	return n.Value
}

package openapitool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/tenon/tenon/internal/jsontree"
	"github.com/tenon/tenon/internal/textfile"
)

// decodeFile reads a file of JSON or YAML.
func decodeFile(data []byte, file *url.URL) (any, error) {
	// Decode refuses U+FFFD as the sign of a damaged file. In a published document it is
	// nearly always in a description, and the user cannot repair it, so it is let through as "?".
	text, err := textfile.Decode(bytes.ReplaceAll(data, []byte("\uFFFD"), []byte("?")))
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return decodeYAML(text, file)
	}
	v, err := jsontree.ParseLenient([]byte(text), file)
	syntax, broken := errors.AsType[*jsontext.SyntacticError](err)
	if !broken {
		return v, err
	}
	v, err = decodeYAML(text, file) // YAML can start with a brace too
	if err == nil {
		return v, nil
	}
	offset := min(int(syntax.ByteOffset), len(text))
	line := 1 + strings.Count(text[:offset], "\n")
	return nil, fmt.Errorf("line %d is not valid JSON: %w", line, syntax.Err)
}

func decodeYAML(text string, file *url.URL) (any, error) {
	d := yaml.NewDecoder(strings.NewReader(text))
	var first, second yaml.Node
	err := d.Decode(&first)
	if errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty")
	}
	if err != nil {
		return nil, fmt.Errorf("it is neither JSON nor YAML (%w): look for a tab, a no-break space, a missing quote, or text around the document", err)
	}
	err = d.Decode(&second)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err == nil && second.Content[0].ShortTag() != "!!null" {
		return nil, fmt.Errorf("a second YAML document starts at line %d: give each a file of its own", second.Line)
	}
	r := yamlReader{file: file, room: 1<<20 + 10*len(text), open: map[*yaml.Node]bool{}}
	v := r.read(first.Content[0])
	return v, r.err
}

// A yamlReader turns YAML's nodes into the values of [jsontree], with aliases expanded.
type yamlReader struct {
	file *url.URL
	room int                 // how many more bytes it may produce, since aliases can multiply without bound
	open map[*yaml.Node]bool // the anchors being read; an alias to one of them is a cycle
	err  error               // the first failure, after which nothing is read
}

func (r *yamlReader) read(n *yaml.Node) any {
	if r.err != nil {
		return nil
	}
	r.room -= 1 + len(n.Value)
	if r.room < 0 || r.open[n] {
		r.err = fmt.Errorf("line %d: the YAML aliases expand without end: use $ref", n.Line)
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
		return r.mapping(n)
	}
	return yamlScalar(n)
}

// mapping reads a mapping, and then adds the keys that it lacks from those that its "<<" names.
func (r *yamlReader) mapping(n *yaml.Node) *object {
	o := &object{Source: r.file}
	var bases []any
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], r.read(pair[1])
		list, isList := value.([]any)
		switch {
		case key.ShortTag() != "!!merge":
			o.Add(key.Value, value)
		case isList:
			bases = append(bases, list...)
		default:
			bases = append(bases, value)
		}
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

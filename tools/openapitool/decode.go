package openapitool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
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
		v, values, err := decodeYAML(text, file, (maxDocument-*size+own)/markWeight)
		*size += max(0, values*markWeight-own)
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
	doc, err := onlyDocument(text, maxValues)
	if err != nil {
		return nil, 0, err
	}
	r := yamlReader{file: file, room: 1<<20 + 10*len(text)}
	v = r.read(doc.Root)
	return v, doc.Values, r.err
}

func onlyDocument(text string, maxValues int) (first yamlfile.Document, err error) {
	for doc, err := range yamlfile.Documents(text, maxValues) {
		_, refused := errors.AsType[*yamlfile.Refusal](err)
		switch {
		case err != nil && (refused || first.Root != nil):
			return first, err
		case err != nil:
			return first, fmt.Errorf("it is neither JSON nor YAML (%w): look for a tab, a no-break space, a missing quote, or text around the document", err)
		case first.Root == nil:
			first = doc
		case doc.Root.ShortTag() != "!!null":
			return first, fmt.Errorf("a second YAML document starts at line %d: give each a file of its own", doc.Line)
		default:
			return first, nil
		}
	}
	if first.Root == nil {
		return first, errors.New("it is empty")
	}
	return first, nil
}

// A yamlReader turns YAML's nodes into the values of [jsontree], with aliases expanded.
type yamlReader struct {
	file    *url.URL
	room    int   // how many more bytes it may produce, since aliases can repeat a long text
	anchors int   // how many are being read
	err     error // the first failure, after which nothing is read
}

func (r *yamlReader) read(n *yaml.Node) any {
	if r.err != nil {
		return nil
	}
	r.room -= 1 + len(n.Value)
	if r.room < 0 {
		r.err = fmt.Errorf("line %d: the YAML aliases make the document over ten times as long: use $ref", n.Line)
		return nil
	}
	if n.Anchor != "" {
		r.anchors++
		defer func() { r.anchors-- }()
	}
	if r.anchors == 0 {
		defer clear(n.Content) // no alias can lead here, so the values may take the nodes' memory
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

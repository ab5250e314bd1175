package yamlfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"

	"go.yaml.in/yaml/v4"
)

// A Document is one of those in a file, as the parser gives it. No alias is inside its own anchor.
type Document struct {
	Root   *yaml.Node
	Line   int // where it starts
	Values int // with its aliases written out
}

// A Refusal says why YAML that may be valid is not read.
type Refusal Remark

func (r *Refusal) Error() string { return fmt.Sprintf("line %d: %s", r.Line, r.Text) }

// Documents parses the documents of a file, and stops at the first error. All YAML is read
// through it, since a short text can take gigabytes to parse or to write out.
//
// The error is a [*Refusal] if a document has more than about maxValues values, with its
// aliases written out. So the caller may follow them all, and copy what they name.
func Documents(text string, maxValues int) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		m := newMeter(text, maxValues)
		loader, err := yaml.NewLoader(m, yaml.WithV3Defaults(), yaml.WithPlugin(m))
		if err != nil {
			yield(Document{}, err)
			return
		}
		for {
			doc, err := next(loader, m)
			if errors.Is(err, io.EOF) || !yield(doc, err) || err != nil {
				return
			}
		}
	}
}

func next(loader *yaml.Loader, m *meter) (Document, error) {
	var n yaml.Node
	if err := loader.Load(&n); err != nil {
		return Document{}, cmp.Or(m.err, err) // the parser passes on only the words of m.err
	}
	c := counter{most: m.most, anchors: map[*yaml.Node]int{}}
	values, err := c.count(n.Content[0])
	return Document{n.Content[0], n.Line, values}, err
}

// A counter counts values as if aliases were written out, but visits each node once.
type counter struct {
	most    int
	anchors map[*yaml.Node]int // the values in each one that has ended
}

func (c counter) count(n *yaml.Node) (int, error) {
	at := Position{n.Line, n.Column}
	total := 1
	if n.Kind == yaml.AliasNode {
		if total = c.anchors[n.Alias]; total == 0 {
			return 0, &Refusal{at, "this alias is inside its own anchor"}
		}
	}
	for i, child := range n.Content {
		values, err := c.count(child)
		if err != nil {
			return 0, err
		}
		if isKey := n.Kind == yaml.MappingNode && i%2 == 0; isKey {
			values-- // a key and its value count as one
		}
		if total += values; total > c.most {
			return 0, &Refusal{at, tooManyValues}
		}
	}
	if n.Anchor != "" {
		c.anchors[n] = total
	}
	return total, nil
}

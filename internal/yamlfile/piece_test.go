package yamlfile

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// describe writes out all that callers take from a node.
func describe(b *strings.Builder, n *yaml.Node) {
	fmt.Fprintf(b, "(%d %s %q &%s", n.Kind, n.ShortTag(), n.Value, n.Anchor)
	if !isUnwritten(n) {
		fmt.Fprintf(b, " %d:%d", n.Line, n.Column)
	}
	if n.Alias != nil {
		fmt.Fprintf(b, " *%d:%d", n.Alias.Line, n.Alias.Column)
	}
	for _, child := range n.Content {
		describe(b, child)
	}
	b.WriteString(")")
}

func hasCollectionAsKey(n *yaml.Node) bool {
	for i, child := range n.Content {
		isKey := n.Kind == yaml.MappingNode && i%2 == 0
		if isKey && len(child.Content) > 0 || hasCollectionAsKey(child) {
			return true
		}
	}
	return false
}

// However small the pieces are, the result is what the parser makes of the whole text.
func FuzzPiecesReadAsTheWhole(f *testing.F) {
	for _, text := range []string{
		"a: 1\nb:\n  c: [x, y]\n  d:\n  - e: 1\n    f: 2\n    g: 3\n  -\n    h\n  -\n  - - i\n    - j\n    - k\nl: m\n  n\n",
		"a: \"b\n  c: d\n  e\"\nf: 'g\n\n  h: ''i'\nj: |+\n  k: l\n  - m\n\nn: >2\n   o\n  p\nq: r # s\n# t\nu:\n",
		"%TAG !e! tag:example.com,2000:\n---\na: &a !e!b\n  c: &c d\n  &k e: *c\n  f: [*c, &c g, *c]\nh: *a\ni:\n  <<: *a\n  j: *k\n...\n---\n",
		"? a\n: b\n? c\n: - d\n  - e\n  - f\n?\n  g\nh: i\n? j\n: k\nl: m\n",
		"# JSON\n{\"a\": [1, 2, {\"b\": \"c, ]\\\"\", \"d\": []}], # e, [\n \"f\":{\"g\":[[1,2],[3,4]],},\n \"h\": it's, i, j: k}\n",
		"- [a: b, c: [d, e, f], {g, h: i}, ? j : k]\n- {é: 日本, l: m,\n   n: o}\n- p, q: r\n  s, t: u\n",
		"---\n---\na: b\r\nc: 'd\u2028e'\r\nf:\r\n- g\r\n- h\r\n- i\r\nj: k\u0085l: m\n",
		"a: 1\nb: 2\nc: 3\nd:\n\te: 4\n",
		"a: 1\nb: 2\nc: 3\nd: 'e\nf: 4\n",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) && !strings.Contains(text, "\ufeff") && len(text) < 1000 {
			readsAsTheWhole(t, text, 1, 2, 3, 5, 8, 13, 21, 34, len(text)+1)
		}
	})
}

func readsAsTheWhole(t *testing.T, text string, steps ...int) {
	var whole yaml.Node
	fault := yaml.NewDecoder(strings.NewReader(text)).Decode(&whole)
	if fault == nil {
		root, refusal := newStream(text, 1e6, len(text)+1).Tree() // such as of a second document
		if refusal != nil || root == nil || whole.Content[0].ShortTag() == "!!null" || hasCollectionAsKey(&whole) {
			return
		}
	}
	for _, step := range steps {
		root, err := newStream(text, 1e6, step).Tree()
		if (root == nil) != (fault != nil) {
			t.Fatalf("%.999q in steps of %d: got %v, want %v", text, step, err, fault)
		}
		if root == nil {
			continue
		}
		var got, want strings.Builder
		describe(&got, root)
		describe(&want, whole.Content[0])
		if got.String() != want.String() {
			t.Fatalf("%.999q in steps of %d:\n got %.2000s\nwant %.2000s", text, step, &got, &want)
		}
	}
}

func TestAMistakeInALaterPieceHasItsPlace(t *testing.T) {
	for text, want := range map[string]Position{
		"a:\n" + strings.Repeat("  k: v\n", 100) + "  b: @\n": {102, 6},
		"a: [" + strings.Repeat("é, ", 100) + "@]":            {1, 305},
	} {
		_, err := newStream(text, 1000, 32).Tree()
		if fault, ok := errors.AsType[*yaml.LoadError](err); !ok || markPosition(fault.Mark) != want {
			t.Errorf("got %v, want a mistake at %v", err, want)
		}
	}
}

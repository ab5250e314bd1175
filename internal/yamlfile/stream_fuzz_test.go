package yamlfile_test

import (
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/tenon/tenon/internal/yamlfile"
)

// A document that is let through can be written out, aliases and all, within the limit that was set.
func FuzzAliases(f *testing.F) {
	f.Add("a: &a [1, {b: c}]\nd: &d [*a, *a]\n? [*d]\n: {<<: {e: *d}}\nf: |\n  text\ng: !!set {x, y}\n")
	f.Add("&a [*a]")
	f.Add("- &a [x, x, x]\n- &b [*a, *a, *a]\n- &c [*b, *b, *b]\n- [*c, *c, *c]\n")
	const most = 100
	var count func(n *yaml.Node, left int) int
	count = func(n *yaml.Node, left int) int {
		if n.Kind == yaml.AliasNode {
			n = n.Alias
		}
		left--
		for _, child := range n.Content {
			if left >= 0 {
				left = count(child, left)
			}
		}
		return left
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := yamlfile.NewStream(text, most)
		root, _ := s.Tree()
		// A key and its value count as one.
		if root != nil && (s.Values() > most || count(root, 2*s.Values()) < 0) {
			t.Fatalf("the document has more than its %d values", s.Values())
		}
	})
}

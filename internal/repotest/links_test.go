//go:build !race

package repotest

import (
	"bytes"
	"fmt"
	"io/fs"
	"iter"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// A page is a Markdown file.
type page struct {
	name   string
	source []byte
	root   ast.Node
}

func newPage(name string, source []byte) page {
	return page{name, source, goldmark.DefaultParser().Parse(text.NewReader(source))}
}

func readPage(t *testing.T, name string) page {
	t.Helper()
	source, err := fs.ReadFile(repo, name)
	if err != nil {
		t.Fatal(err)
	}
	return newPage(name, source)
}

func manual(t *testing.T) (pages []page) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "bench/*.md", "examples/*/*.md"} {
		names, _ := fs.Glob(repo, pattern)
		for _, name := range names {
			pages = append(pages, readPage(t, name))
		}
	}
	return pages
}

// nodes returns the nodes of one type, from root down.
func nodes[T ast.Node](root ast.Node) iter.Seq[T] {
	var all []T
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if n, ok := n.(T); ok && entering {
			all = append(all, n)
		}
		return ast.WalkContinue, nil
	})
	return slices.Values(all)
}

func (p page) lineAt(offset int) int { return 1 + bytes.Count(p.source[:offset], []byte("\n")) }

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

// anchors returns those that GitHub gives to the page's headings.
func (p page) anchors() (anchors []string) {
	seen := map[string]int{}
	for heading := range nodes[*ast.Heading](p.root) {
		var words []byte
		for t := range nodes[*ast.Text](heading) {
			words = append(words, t.Value(p.source)...)
		}
		anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(string(words)), ""), " ", "-")
		if seen[anchor]++; seen[anchor] > 1 {
			anchor = fmt.Sprint(anchor, "-", seen[anchor]-1)
		}
		anchors = append(anchors, anchor)
	}
	return anchors
}

func (p page) links() (links []string) {
	for link := range nodes[*ast.Link](p.root) {
		links = append(links, string(link.Destination))
	}
	for image := range nodes[*ast.Image](p.root) {
		links = append(links, string(image.Destination))
	}
	return links
}

// follow checks a link within the repository, and passes any other.
func (p page) follow(link string) error {
	u, err := url.Parse(link)
	if err != nil || u.IsAbs() {
		return err
	}
	target := p
	if u.Path != "" {
		name := path.Join(path.Dir(p.name), u.Path)
		if _, err := fs.Stat(repo, name); err != nil || u.Fragment == "" {
			return err
		}
		source, err := fs.ReadFile(repo, name)
		if err != nil {
			return err
		}
		target = newPage(name, source)
	}
	if !slices.Contains(target.anchors(), u.Fragment) {
		return fmt.Errorf("%s has only the anchors %s", target.name, target.anchors())
	}
	return nil
}

func TestLinks(t *testing.T) {
	pages := manual(t)
	for _, p := range pages {
		for _, link := range p.links() {
			if err := p.follow(link); err != nil {
				t.Errorf("%s links to %s: %v", p.name, link, err)
			}
		}
	}
	index := readPage(t, "docs/README.md")
	listed := index.links()
	for _, p := range pages {
		name, inDocs := strings.CutPrefix(p.name, "docs/")
		if inDocs && p.name != index.name && !slices.Contains(listed, name) {
			t.Errorf("%s does not link to %s: give the page a line there", index.name, name)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	p := newPage("docs/x.md", []byte("# The `runs` commands, again\n"))
	for link, works := range map[string]bool{
		"#the-runs-commands-again": true, "../README.md#tenon": true, "../examples": true,
		"#runs": false, "../README.md#mortise": false, "LICENSE": false,
	} {
		if err := p.follow(link); works != (err == nil) {
			t.Errorf("%s: %v", link, err)
		}
	}
}

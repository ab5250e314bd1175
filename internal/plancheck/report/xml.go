package report

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
)

const (
	maxDepth = 200       // far more nesting than Word writes
	maxNodes = 2_000_000 // with their attributes, in one paragraph or table, which is held in memory whole
)

// A node is an XML element. Names have no namespace, so that both of Word's
// dialects read alike. The methods accept a nil node.
type node struct {
	name     string
	attrs    []xml.Attr
	children []*node
	text     string
}

// child follows a path of names, and returns nil if there is none.
func (n *node) child(path ...string) *node {
	if n == nil || len(path) == 0 {
		return n
	}
	for _, c := range n.children {
		if c.name == path[0] {
			return c.child(path[1:]...)
		}
	}
	return nil
}

func (n *node) attr(name string) string {
	if n != nil {
		for _, a := range n.attrs {
			if a.Name.Local == name {
				return a.Value
			}
		}
	}
	return ""
}

// val returns the value of the property at path.
func (n *node) val(path ...string) string { return n.child(path...).attr("val") }

// number returns the property at path, or fallback if it is not a number.
func (n *node) number(fallback int, path ...string) int {
	if v, err := strconv.Atoi(n.val(path...)); err == nil {
		return v
	}
	return fallback
}

// on reports whether the switch at path is present and not turned off.
func (n *node) on(path ...string) bool {
	v := n.val(path...)
	return n.child(path...) != nil && v != "0" && v != "false" && v != "off"
}

// eachElement calls fn with each element under the root or body of a file in
// the archive, so that only one paragraph or table is in memory at a time.
// A file that is absent has no elements.
func eachElement(ctx context.Context, archive *zip.Reader, name string, fn func(*node)) error {
	f, err := archive.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return damaged(fmt.Sprintf("%q cannot be unzipped", name))
	}
	defer func() { _ = f.Close() }() // only read

	var open []*node
	inRoot, nodes, textBytes := false, 0, 0
	for decoder := xml.NewDecoder(f); ctx.Err() == nil; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil || len(open) > maxDepth {
			return damaged(fmt.Sprintf("%q inside it cannot be read", name))
		}
		if len(open) == 0 {
			nodes = 0
		} else if nodes > maxNodes {
			return fmt.Errorf("%w: one table or paragraph has over %d million XML elements and attributes; split it, or save the report as PDF", ErrTooLarge, maxNodes/1_000_000)
		}
		switch t := token.(type) {
		case xml.StartElement:
			nodes += 1 + len(t.Attr)
			if inRoot && (len(open) > 0 || t.Name.Local != "body") {
				open = append(open, &node{name: t.Name.Local, attrs: t.Attr})
			}
			inRoot = true
		case xml.CharData:
			if len(open) > 0 && open[len(open)-1].name == "t" {
				if nodes, textBytes = nodes+1, textBytes+len(t); textBytes > MaxTextBytes {
					return tooLarge("its text", MaxTextBytes)
				}
				open[len(open)-1].children = append(open[len(open)-1].children, &node{text: strings.ReplaceAll(string(t), "\n", " ")})
			}
		case xml.EndElement:
			if len(open) == 0 {
				continue
			}
			n := open[len(open)-1]
			if open = open[:len(open)-1]; len(open) == 0 {
				fn(n)
			} else {
				open[len(open)-1].children = append(open[len(open)-1].children, n)
			}
		}
	}
	return ctx.Err()
}

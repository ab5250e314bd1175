package report

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	maxDepth = 200       // far more nesting than Word writes
	maxNodes = 2_000_000 // with their attributes, in one paragraph or table, which is held in memory whole
)

var (
	errBadXML       = errors.New("the XML cannot be read")
	errTooManyNodes = fmt.Errorf("%w: one table or paragraph has over %d million XML elements and attributes; split it, or save the report as PDF", ErrTooLarge, maxNodes/1_000_000)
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

// link returns an attribute that names a relationship. Only its namespace tells
// r:id from an element's own id.
func (n *node) link(name string) string {
	if n != nil {
		for _, a := range n.attrs {
			if a.Name.Local == name && a.Name.Space != "" {
				return a.Value
			}
		}
	}
	return ""
}

// all returns the outermost elements under n that have a name.
func (n *node) all(name string) []*node {
	if n == nil {
		return nil
	}
	var found []*node
	for _, c := range n.children {
		if c.name == name {
			found = append(found, c)
		} else {
			found = append(found, c.all(name)...)
		}
	}
	return found
}

// find returns the first element under n that has a name, or nil.
func (n *node) find(name string) *node {
	if n == nil {
		return nil
	}
	for _, c := range n.children {
		if c.name == name {
			return c
		}
		if found := c.find(name); found != nil {
			return found
		}
	}
	return nil
}

// content returns the characters directly inside n.
func (n *node) content() string {
	var text strings.Builder
	if n != nil {
		for _, c := range n.children {
			text.WriteString(c.text)
		}
	}
	return text.String()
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

// holdsText reports whether an element's characters are words or values. In
// others they are layout, such as a picture's position.
func holdsText(name string) bool {
	return name == "t" || name == "instrText" || name == "v" || name == "formatCode"
}

// eachElement calls fn with each element under the root or body of an XML file,
// so that only one paragraph or table is in memory at a time. It keeps the
// characters of the elements that keep accepts, and returns the root alone.
func eachElement(ctx context.Context, file io.Reader, keep func(name string) bool, fn func(*node)) (root *node, err error) {
	var open []*node
	nodes, textBytes := 0, 0
	for decoder := xml.NewDecoder(file); ctx.Err() == nil; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil || len(open) > maxDepth {
			return nil, errBadXML
		}
		if len(open) == 0 {
			nodes = 0
		} else if nodes > maxNodes {
			return nil, errTooManyNodes
		}
		switch t := token.(type) {
		case xml.StartElement:
			nodes += 1 + len(t.Attr)
			if root == nil {
				root = &node{name: t.Name.Local, attrs: t.Attr}
			} else if len(open) > 0 || t.Name.Local != "body" {
				open = append(open, &node{name: t.Name.Local, attrs: t.Attr})
			}
		case xml.CharData:
			if len(open) == 0 || !keep(open[len(open)-1].name) {
				continue
			}
			nodes, textBytes = nodes+1, textBytes+len(t)
			if textBytes > MaxTextBytes {
				return nil, tooLarge("its text", MaxTextBytes)
			}
			parent := open[len(open)-1]
			parent.children = append(parent.children, &node{text: strings.ReplaceAll(string(t), "\n", " ")})
		case xml.EndElement:
			if len(open) == 0 {
				continue
			}
			n := open[len(open)-1]
			open = open[:len(open)-1]
			if len(open) == 0 {
				fn(n)
			} else {
				open[len(open)-1].children = append(open[len(open)-1].children, n)
			}
		}
	}
	return nil, ctx.Err()
}

package agentfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

type position struct{ line, column int }

func positionOf(t *token.Token) position {
	if t == nil || t.Position == nil {
		return position{1, 1}
	}
	return position{max(t.Position.Line, 1), max(t.Position.Column, 1)}
}

type shape int

const (
	null shape = iota
	scalar
	list
	mapping
)

func (s shape) String() string {
	return [...]string{"nothing", "a single value", "a list", "keys with values"}[s]
}

// A node is YAML with its scalars as they were typed. What one means depends on
// the setting, so that "no" and "1.10" stay text where text is wanted.
type node struct {
	position
	shape  shape
	text   string
	plain  bool // a scalar without quotes
	number bool // that YAML takes for a number
	keys   []*node
	values []*node // of a list, or of the keys
	size   int     // of the tree, with its aliases written out
}

func (n *node) get(key string) *node {
	if i := slices.IndexFunc(n.keys, func(k *node) bool { return k.text == key }); i >= 0 {
		return n.values[i]
	}
	return nil
}

const (
	maxNodes = 100_000
	maxDepth = 100
)

// blankLine is invisible in an editor, and the parser refuses one with a tab.
var blankLine = regexp.MustCompile(`(?m)^[ \t]+$`)

// parse returns the file's one document, or nil after a fault.
func (l *loader) parse(text string) *node {
	l.lines = strings.Split(text, "\n")
	tokens, depth := lexer.Tokenize(blankLine.ReplaceAllString(text, "")), 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth--
		}
		if depth > maxDepth || t.Type == token.SequenceEntryType && t.Position.Column > 4*maxDepth {
			l.fail(positionOf(t), "this is nested more than %d deep", maxDepth)
			return nil
		}
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		at, message := position{1, 1}, "it cannot be parsed"
		if e, ok := errors.AsType[yaml.Error](err); ok { // its own text quotes the file, secrets and all
			at, message = positionOf(e.GetToken()), e.GetMessage()
		}
		l.fail(at, "this is not valid YAML: %s%s", strings.ReplaceAll(message, "\t", `\t`), l.hint(at))
		return nil
	}
	root, anchors := &node{position: position{1, 1}}, map[string]*node{}
	for _, doc := range file.Docs {
		if _, directive := doc.Body.(*ast.DirectiveNode); directive || doc.Body == nil {
			continue
		}
		if root.shape != null {
			l.fail(position{positionOf(doc.Body.GetToken()).line, 1}, "a second document starts here: remove the --- or ... above it")
			break
		}
		root = l.convert(doc.Body, anchors)
	}
	if len(l.faults) > 0 {
		return nil
	}
	return root
}

func (l *loader) convert(from ast.Node, anchors map[string]*node) *node {
	n := &node{position: positionOf(from.GetToken()), size: 1}
	switch from := from.(type) {
	case *ast.NullNode:
	case *ast.AnchorNode:
		n = l.convert(from.Value, anchors)
		anchors[from.Name.GetToken().Value] = n
	case *ast.AliasNode:
		if anchor := anchors[from.Value.GetToken().Value]; anchor != nil {
			return anchor
		}
		l.fail(n.position, "a * starts an alias, and no anchor above has this name: if it is text, put it in quotes")
	case *ast.TagNode, *ast.MappingKeyNode:
		l.fail(n.position, "a value that starts with ! or ? needs quotes")
	case *ast.LiteralNode:
		n.shape, n.text = scalar, from.Value.Value
	case *ast.SequenceNode:
		n.shape = list
		for _, item := range from.Values {
			n.values = append(n.values, l.convert(item, anchors))
		}
	case *ast.MappingNode:
		l.convertPairs(n, from.Values, anchors)
		if !from.IsFlowStyle && len(from.Values) > 0 {
			n.position = positionOf(from.Values[0].Key.GetToken())
		}
	case *ast.MappingValueNode:
		l.convertPairs(n, []*ast.MappingValueNode{from}, anchors)
	default:
		t := from.GetToken()
		n.shape, n.text = scalar, t.Value
		n.plain = t.Type != token.SingleQuoteType && t.Type != token.DoubleQuoteType
		n.number = slices.Contains([]ast.NodeType{ast.IntegerType, ast.FloatType, ast.InfinityType, ast.NanType}, from.Type())
		if n.plain && pasted.MatchString(n.text) {
			l.fail(n.position, "this starts with %+q%s", []rune(n.text)[0], l.hint(n.position))
		}
	}
	if _, anchored := from.(*ast.AnchorNode); !anchored {
		for _, v := range n.values {
			n.size += v.size
		}
	}
	if n.size > maxNodes {
		l.fail(n.position, "this has more than %d values, with its aliases written out", maxNodes)
		return &node{position: n.position}
	}
	return n
}

func (l *loader) convertPairs(n *node, pairs []*ast.MappingValueNode, anchors map[string]*node) {
	n.shape = mapping
	seen := map[string]*node{}
	add := func(key, value *node) {
		seen[key.text], n.keys, n.values = key, append(n.keys, key), append(n.values, value)
	}
	var merged []*node
	for _, pair := range pairs {
		key, value := l.convert(pair.Key, anchors), l.convert(pair.Value, anchors)
		switch first := seen[key.text]; {
		case pair.Key.IsMergeKey() && value.shape == list:
			merged = append(merged, value.values...)
		case pair.Key.IsMergeKey():
			merged = append(merged, value)
		case first != nil:
			l.fail(key.position, "%q is set twice, here and on line %d: keep one, or start a new list item with \"- \"", key.text, first.line)
		default:
			if value.shape == null {
				value = &node{position: key.position}
			}
			add(key, value)
		}
	}
	for _, m := range merged {
		if m.shape != mapping {
			l.fail(m.position, "<< takes keys with values, not %v", m.shape)
		}
		for i, key := range m.keys {
			if seen[key.text] == nil {
				add(key, m.values[i])
			}
		}
	}
}

// pasted matches what a word processor or a web page leaves at the start of a value.
var pasted = regexp.MustCompile(`^[“”„‘’–—•\x{a0}\x{200b}\x{feff}]`)

var hints = []struct {
	line   *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^[ -]*\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`[\x{a0}\x{200b}\x{feff}]`), "the line has a non-breaking or invisible space: retype it"},
	{regexp.MustCompile(`(^|[:,\[{-])\s*[“”„‘’]`), `use straight quotes ("), not curly ones`},
	{regexp.MustCompile(`(^|[:,\[])\s*[–—•]`), "use plain hyphens (-), or put the text in quotes"},
	{regexp.MustCompile(`(^|[^$])[\[{]([^"']*[^"' ,\[])?\{`), "inside [ ] or { }, a value with ${NAME} or {slot} needs quotes"},
	{regexp.MustCompile(`^[ -]*\w+: +"[^"]*\\`), "a backslash is an escape in double quotes: use single quotes"},
	{regexp.MustCompile(`^[ -]*\w+: +[^"'\[{].*:( |$)`), `a value with ": " in it needs quotes`},
	{regexp.MustCompile(`^[ -]*\w+:[^\s/]`), "put a space after the colon"},
	{regexp.MustCompile(`^ *-\w`), "put a space after the hyphen"},
}

// hint guesses from its line why something there made no sense.
func (l *loader) hint(at position) string {
	for _, h := range hints {
		if h.line.MatchString(l.line(at)) {
			return fmt.Sprintf(" (%s)", h.advice)
		}
	}
	return ""
}

func (l *loader) line(at position) string { return l.lines[min(at.line, len(l.lines))-1] }

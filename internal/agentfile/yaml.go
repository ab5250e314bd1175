package agentfile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"go.yaml.in/yaml/v4"
)

type position struct{ line, column int }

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
	shape   shape
	text    string
	plain   bool   // a scalar without quotes
	number  bool   // that YAML takes for a number
	comment string // after it, on its line
	keys    []*node
	values  []*node // of a list, or of the keys
	size    int     // of the tree, with its aliases written out
}

func (n *node) get(key string) *node {
	if i := slices.IndexFunc(n.keys, func(k *node) bool { return k.text == key }); i >= 0 {
		return n.values[i]
	}
	return nil
}

const maxNodes = 100_000

// idleLine matches lines that say nothing, and that the parser would refuse: a blank
// one with a tab, and the version of YAML.
var idleLine = regexp.MustCompile(`(?m)^([ \t]+|%YAML 1\.2)$`)

// parse returns the file's one document, or nil after a fault.
func (l *loader) parse(text string) *node {
	text = idleLine.ReplaceAllString(text, "")
	l.lines = strings.Split(text, "\n")
	root := &node{position: position{1, 1}}
	for d := yaml.NewDecoder(strings.NewReader(text)); len(l.faults) == 0; {
		var doc yaml.Node
		if err := d.Decode(&doc); errors.Is(err, io.EOF) {
			return root
		} else if err != nil {
			l.syntaxError(text, err)
		} else if n := l.convert(doc.Content[0], map[*yaml.Node]*node{}); root.shape == null {
			root = n
		} else if n.shape != null {
			l.fail(n.position, "a second document starts here: remove the --- above it")
		}
	}
	return nil
}

// syntaxError asks a second parser for the place, as the first gives only the line
// where the enclosing block began. That one is not trusted with values, since it drops
// tabs from text, nor with a large file, since its time is quadratic.
func (l *loader) syntaxError(text string, err error) {
	at, message := position{1, 1}, strings.TrimPrefix(err.Error(), "yaml: ")
	if e, ok := errors.AsType[*yaml.ParserError](err); ok {
		at.line, message = max(e.Line, 1), e.Message
	}
	if m := unknownAnchor.FindStringSubmatch(message); m != nil {
		before, _, _ := strings.Cut(text, "*"+m[1])
		at = position{1 + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:])}
		message = "a * starts an alias, and no anchor above has this name: if it is text, put it in quotes"
	} else if len(text) < 1<<16 && strings.Count(text, "[")+strings.Count(text, "{") < 2000 {
		_, err := parser.ParseBytes([]byte(text), 0, parser.AllowDuplicateMapKey())
		if e, ok := errors.AsType[located](err); ok && e.GetToken() != nil {
			at = position{max(e.GetToken().Position.Line, 1), max(e.GetToken().Position.Column, 1)}
		}
	}
	hint := l.hint(at)
	if hint == "" && (strings.Contains(message, "mapping values") || strings.Contains(message, "expected key") || strings.Contains(message, "'-' indicator")) {
		hint = " (check the indentation here and on the next line)"
	}
	l.fail(at, "this is not valid YAML: %s%s", message, hint)
}

type located interface {
	error
	GetToken() *token.Token
}

var unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)'`)

func (l *loader) convert(from *yaml.Node, anchors map[*yaml.Node]*node) *node {
	n := &node{position: position{from.Line, from.Column}, size: 1}
	switch {
	case from.Style&yaml.TaggedStyle != 0:
		l.fail(n.position, "a value that starts with ! needs quotes")
	case from.Kind == yaml.AliasNode && anchors[from.Alias] != nil:
		return anchors[from.Alias]
	case from.Kind == yaml.AliasNode:
		l.fail(n.position, "this alias is inside its own anchor")
	case from.Kind == yaml.SequenceNode:
		n.shape = list
		for _, item := range from.Content {
			n.values = append(n.values, l.convert(item, anchors))
		}
	case from.Kind == yaml.MappingNode:
		l.convertPairs(n, from.Content, anchors)
	case from.Tag != "!!null":
		n.shape, n.text, n.plain, n.comment = scalar, from.Value, from.Style == 0, from.LineComment
		n.number = from.Tag == "!!int" || from.Tag == "!!float"
		if n.plain && pasted.MatchString(n.text) {
			l.fail(n.position, "this starts with %+q%s", []rune(n.text)[0], l.hint(n.position))
		}
	}
	for _, v := range n.values {
		n.size += v.size
	}
	if n.size > maxNodes {
		l.fail(n.position, "this has more than %d values, with its aliases written out", maxNodes)
		n = &node{position: n.position}
	}
	if from.Anchor != "" {
		anchors[from] = n
	}
	return n
}

func (l *loader) convertPairs(n *node, pairs []*yaml.Node, anchors map[*yaml.Node]*node) {
	n.shape = mapping
	seen := map[string]*node{}
	add := func(key, value *node) {
		seen[key.text], n.keys, n.values = key, append(n.keys, key), append(n.values, value)
	}
	var merged []*node
	for pair := range slices.Chunk(pairs, 2) {
		key, value := l.convert(pair[0], anchors), l.convert(pair[1], anchors)
		switch first := seen[key.text]; {
		case key.shape != scalar:
			l.fail(key.position, "a key must be a single value, not %v (text with braces needs quotes)", key.shape)
		case key.plain && key.text == "<<" && value.shape == list:
			merged = append(merged, value.values...)
		case key.plain && key.text == "<<":
			merged = append(merged, value)
		case first != nil:
			l.fail(key.position, "%q is set twice, here and on line %d: keep one, or start a new list item with \"- \"", key.text, first.line)
		case value.shape == null:
			add(key, &node{position: key.position})
		default:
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
	{regexp.MustCompile(`(^|[^$])[\[{][^"']*[^"' ,\[]\{`), "inside [ ] or { }, a value with ${NAME} or {slot} needs quotes"},
	{regexp.MustCompile(`^[ -]*\w+: +"[^"]*\\`), "a backslash is an escape in double quotes: use single quotes"},
	{regexp.MustCompile(`^[ -]*\w+: +[^"'\[{].*:( |$)`), `a value with ": " in it needs quotes`},
	{regexp.MustCompile(`^[ -]*\w+: +("[^"]*"|'[^']*'|\[.*\]) *[^\s#]|^[ -]*\w+: +[-@%` + "`]"), "put the whole value in single quotes, or after a | on lines of its own"},
	{regexp.MustCompile("^```"), "remove the Markdown fence"},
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

package yamlfile

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// MaxFile is the most bytes in a file.
const MaxFile = 1 << 20

// These bound a file with its aliases written out.
const (
	maxBytes  = 64 << 20
	maxValues = 100_000
	maxParsed = 3 * maxValues // a [Stream] also counts merged values that are replaced
)

// idleLine matches lines that say nothing, and that the parser would refuse: a blank
// one with a tab, and the version of YAML.
var idleLine = regexp.MustCompile(`(?m)^([ \t]+|%YAML 1\.2)$`)

// Parse returns the file's one document, or nil after a fault.
func (r *Reader) Parse(text string) *Node {
	if len(text) > MaxFile {
		r.Fail(Position{1, 1}, "the file is larger than %d MB", MaxFile>>20)
		return nil
	}
	text = idleLine.ReplaceAllString(text, "")
	r.lines = strings.Split(text, "\n")
	tree, err := NewStream(text, maxParsed).Tree()
	if err != nil {
		r.parseError(err)
		return nil
	}
	root := &Node{Position: Position{1, 1}}
	if tree != nil {
		root = r.convert(tree, map[*yaml.Node]*Node{})
	}
	if len(r.Faults) > 0 {
		return nil
	}
	return root
}

func (r *Reader) parseError(err error) {
	switch refusal, refused := errors.AsType[*Refusal](err); {
	case !refused:
		r.syntaxError(err)
	case refusal.Text == tooManyValues:
		r.failTooMany(refusal.Position)
	case refusal.Text == secondDocument:
		r.Fail(refusal.Position, "a second document starts here: remove the --- above it")
	case refusal.Text == unknownAnchor:
		r.Fail(refusal.Position, "this is not valid YAML: %s", unknownAnchor)
	default:
		r.Fail(refusal.Position, "%s", refusal.Text)
	}
}

func (r *Reader) failTooMany(at Position) {
	r.Fail(at, "this has more than %d values, with its aliases written out", maxValues)
}

func (r *Reader) syntaxError(err error) {
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		fault = &yaml.LoadError{Message: err.Error()}
	}
	at, began := markPosition(fault.Mark), markPosition(fault.ContextMark)
	message := fault.Message
	if unclosed.MatchString(message) {
		at = began
	}
	hint := r.Hint(at)
	switch {
	case strings.Contains(message, "mapping values"): // a line with no colon runs on into this one
		hint = cmp.Or(hint, r.Hint(Position{at.Line - 1, 1}), checkIndentation)
	case strings.Contains(message, "expected key"), strings.Contains(message, "'-' indicator"):
		hint = cmp.Or(hint, checkIndentation)
	case fault.ContextMsg != "":
		hint = cmp.Or(hint, r.Hint(began))
	}
	r.Fail(at, "this is not valid YAML: %s%s", message, hint)
}

const checkIndentation = " (check the indentation here and on the line above)"

// unclosed matches the faults that show only some way after their cause.
var unclosed = regexp.MustCompile(`could not find expected ':'|unexpected end of stream|unexpected document indicator`)

func markPosition(m yaml.Mark) Position { return Position{max(m.Line, 1), max(m.Column, 1)} }

func (r *Reader) convert(from *yaml.Node, anchors map[*yaml.Node]*Node) *Node {
	n := &Node{Position: Position{from.Line, from.Column}, size: 1}
	switch {
	case from.Style&yaml.TaggedStyle != 0:
		r.Fail(n.Position, "a value that starts with ! needs quotes")
	case from.Kind == yaml.AliasNode && anchors[from.Alias] != nil:
		return anchors[from.Alias]
	case from.Kind == yaml.AliasNode: // its anchor is inside a value that was refused
	case from.Kind == yaml.SequenceNode:
		n.Shape = List
		for _, item := range from.Content {
			n.Values = append(n.Values, r.convert(item, anchors))
		}
	case from.Kind == yaml.MappingNode:
		r.convertPairs(n, from.Content, anchors)
	case from.ShortTag() != "!!null":
		n.Shape, n.Text, n.Plain, n.comment = Scalar, from.Value, from.Style == 0, from.LineComment
		n.Number = from.ShortTag() == "!!int" || from.ShortTag() == "!!float"
		if n.Plain && pasted.MatchString(n.Text) {
			r.Fail(n.Position, "this starts with %+q%s", []rune(n.Text)[0], r.Hint(n.Position))
		}
	}
	n.bytes = len(n.Text)
	for _, v := range n.Values {
		n.size, n.bytes = n.size+v.size, n.bytes+v.bytes
	}
	for _, key := range n.Keys {
		n.bytes += key.bytes
	}
	if n.bytes > maxBytes {
		r.Fail(n.Position, "this has more than %d MB of text, with its aliases written out", maxBytes>>20)
		n = &Node{Position: n.Position}
	}
	if n.size > maxValues {
		r.failTooMany(n.Position)
		n = &Node{Position: n.Position}
	}
	if from.Anchor != "" {
		anchors[from] = n
	}
	return n
}

func (r *Reader) convertPairs(n *Node, pairs []*yaml.Node, anchors map[*yaml.Node]*Node) {
	n.Shape = Mapping
	seen := map[string]*Node{}
	add := func(key, value *Node) {
		seen[key.Text], n.Keys, n.Values = key, append(n.Keys, key), append(n.Values, value)
	}
	var merged []*Node
	for pair := range slices.Chunk(pairs, 2) {
		key, value := r.convert(pair[0], anchors), r.convert(pair[1], anchors)
		switch first := seen[key.Text]; {
		case key.Shape != Scalar:
			r.Fail(key.Position, "a key must be a single value, not %v (text with braces needs quotes)", key.Shape)
		case key.Plain && key.Text == "<<" && value.Shape == List:
			merged = append(merged, value.Values...)
		case key.Plain && key.Text == "<<":
			merged = append(merged, value)
		case first != nil:
			r.Fail(key.Position, "%q is set twice, here and on line %d: keep one, or start a new list item with \"- \"", key.Text, first.Line)
		case value.Shape == Null:
			add(key, &Node{Position: key.Position, size: 1})
		default:
			add(key, value)
		}
	}
	for _, m := range merged {
		if m.Shape != Mapping {
			r.Fail(m.Position, "<< takes keys with values, not %v", m.Shape)
		}
		for i, key := range m.Keys {
			if seen[key.Text] == nil {
				add(key, m.Values[i])
			}
		}
	}
}

// pasted matches what a word processor or a web page leaves at the start of a value.
var pasted = regexp.MustCompile(`^[“”„‘’–—•\x{a0}\x{200b}\x{feff}]`)

package yamlfile

import (
	"fmt"
	"iter"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A Refusal says why YAML that may be valid is not read.
type Refusal Remark

func (r *Refusal) Error() string { return fmt.Sprintf("line %d: %s", r.Line, r.Text) }

const (
	tooManyValues  = "this has too many values, with its aliases written out"
	secondDocument = "a second YAML document starts here: give each a file of its own"
	unknownAnchor  = "a * starts an alias, and no anchor above has this name: if it is text, put it in quotes"
	aliasInAnchor  = "this alias is inside its own anchor"
)

// A Stream hands out the nodes of a file's one document, in the order of the text. All YAML
// is read through it, since the parser's tree of a whole file can take gigabytes, and so can
// a short text with its aliases written out. The parser is given one [piece] at a time.
type Stream struct {
	piece   piece
	open    []*collection // those being read, from the document inward
	unread  *collection   // the content of the node that was last handed out
	anchors map[string]*anchor
	values  int
	most    int
	err     error
}

// A collection is a list, a mapping or the document, as far as the piece has it.
type collection struct {
	*yaml.Node
	next   int  // the index in Content of the node to hand out
	atEdge bool // it reaches the end of the piece, so the text may have more of it
}

type anchor struct {
	node   *yaml.Node
	values int // zero until it has ended
}

// NewStream starts to read text. It refuses a document that has more than maxValues values
// with its aliases written out, so the caller may copy whatever an alias names.
func NewStream(text string, maxValues int) *Stream {
	return newStream(text, maxValues, pieceBytes)
}

func newStream(text string, maxValues, step int) *Stream {
	s := &Stream{anchors: map[string]*anchor{}, most: maxValues}
	s.piece = newPiece(strings.TrimLeft(text, "\ufeff"), step)
	if s.err = checkDirectives(text); s.err == nil {
		s.unread = &collection{Node: &yaml.Node{Kind: yaml.DocumentNode}, atEdge: true}
	}
	return s
}

// Err returns what ended the stream early: a [*Refusal], or the parser's error.
func (s *Stream) Err() error { return s.err }

// Values returns how many values were handed out, with aliases written out.
func (s *Stream) Values() int { return s.values }

// Content hands out the items, or the keys and values, of the node that was handed out last.
// At first it hands out the root, unless the file is empty. The nodes come without their
// Content, and an alias points to a node that has ended. Leaving a loop early ends the stream.
func (s *Stream) Content() iter.Seq[*yaml.Node] {
	return func(yield func(*yaml.Node) bool) {
		c := s.unread
		if c == nil {
			return
		}
		s.open, s.unread = append(s.open, c), nil
		defer func() { s.open = s.open[:len(s.open)-1] }()
		for s.hasNext(c) && s.handOut(c, yield) {
		}
	}
}

// Tree returns the root with all that is under it, or nil if the file is empty.
func (s *Stream) Tree() (*yaml.Node, error) {
	if roots := s.collect(); len(roots) > 0 && s.err == nil {
		return roots[0], nil
	}
	return nil, s.err
}

func (s *Stream) collect() (nodes []*yaml.Node) {
	for n := range s.Content() {
		n.Content = s.collect()
		nodes = append(nodes, n)
	}
	return nodes
}

// hasNext parses on until the next node of c is known in full, or c is known to end.
func (s *Stream) hasNext(c *collection) bool {
	for s.err == nil && !s.piece.isLast() && c.mayBeCutShort() {
		s.err = s.piece.advance(s.open)
	}
	return s.err == nil && c.next < len(c.Content)
}

// mayBeCutShort reports whether the next entry is the one in which the piece ends. If that
// holds further entries, it can be begun, and the question is asked again of them.
func (c *collection) mayBeCutShort() bool {
	if !c.atEdge || c.next < c.lastEntry() {
		return false
	}
	return len(c.Content) == 0 || len(c.Content[len(c.Content)-1].Content) == 0
}

// width is the number of nodes in an entry: a key and its value, or one item.
func (c *collection) width() int {
	if c.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

func (c *collection) lastEntry() int { return max(0, len(c.Content)-c.width()) }

// handOut yields the next node of c, and reports whether to go on.
func (s *Stream) handOut(c *collection, yield func(*yaml.Node) bool) bool {
	parsed, isKey := c.Content[c.next], c.Kind == yaml.MappingNode && c.next%2 == 0
	c.next++
	at := s.piece.inFile(positionOf(parsed))
	n := new(*parsed)
	n.Line, n.Column, n.Content = at.Line, at.Column, nil

	if isKey {
		s.values-- // a key and its value count as one
	}
	before := s.values
	if fault := s.count(n); fault != "" {
		s.err = &Refusal{at, fault}
		return false
	}
	if n.Anchor != "" {
		a := &anchor{node: n}
		s.anchors[n.Anchor] = a
		defer func() { a.values = s.values - before }()
	}
	if len(parsed.Content) > 0 {
		s.unread = &collection{Node: parsed, atEdge: c.atEdge && c.next == len(c.Content)}
	}
	if !yield(n) {
		s.err = &Refusal{at, "the rest was not read"}
		return false
	}
	s.skip()
	return true
}

// skip passes over content that the caller did not ask for.
func (s *Stream) skip() {
	for range s.Content() {
	}
}

// count adds the values that n stands for, and points an alias to its anchor.
func (s *Stream) count(n *yaml.Node) (fault string) {
	values := 1
	if n.Kind == yaml.AliasNode {
		a := s.anchors[n.Value]
		if a == nil {
			return unknownAnchor
		}
		if a.values == 0 {
			return aliasInAnchor
		}
		n.Alias, values = a.node, a.values
	}
	if s.values += values; s.values > s.most {
		return tooManyValues
	}
	return ""
}

func positionOf(n *yaml.Node) Position { return Position{n.Line, n.Column} }

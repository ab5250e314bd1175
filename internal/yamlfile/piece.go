package yamlfile

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// pieceBytes is how much more of a file the parser is given each time.
const pieceBytes = 64 << 10

// A piece is the part of a file that the parser holds: the file as far as some [cut],
// less the entries that have been read. So it is YAML too, and ends in the same lists
// and mappings. It is always the parser that says where an entry starts.
type piece struct {
	text string
	rest string // of the file, after the piece
	step int

	// From seam on, nothing is missing from the text. That place in the file is origin.
	seam, origin Position
}

func newPiece(file string, step int) piece {
	return piece{rest: file, step: step, seam: Position{1, 1}, origin: Position{1, 1}}
}

func (p *piece) isLast() bool { return p.rest == "" }

// inFile turns a position in the piece into one in the file.
func (p *piece) inFile(at Position) Position {
	if at.Line > p.seam.Line {
		return Position{at.Line - p.seam.Line + p.origin.Line, at.Column}
	}
	if at.Line == p.seam.Line && at.Column > p.seam.Column {
		return Position{p.origin.Line, at.Column - p.seam.Column + p.origin.Column}
	}
	return p.origin
}

// advance moves on to the next piece, and finds in it the collections that are open.
func (p *piece) advance(open []*collection) error {
	inBrackets := open[len(open)-1].Style&yaml.FlowStyle != 0
	p.dropRead(open)
	n, err := p.extend(inBrackets)
	if err != nil {
		return p.place(err)
	}
	for i, c := range open {
		if n.Kind != c.Kind || len(n.Content) < c.next { // what passed for a value has turned out to be a key
			return &Refusal{p.origin, "a key must be a single value"}
		}
		c.Node = n
		c.atEdge = i == 0 || open[i-1].atEdge && open[i-1].next == len(open[i-1].Content)
		if i < len(open)-1 {
			n = n.Content[c.next-1]
		}
	}
	return nil
}

// dropRead removes from the text the entries that have been read.
func (p *piece) dropRead(open []*collection) {
	var kept strings.Builder
	at, from := newCursor(p.text), newCursor(p.text)
	for _, c := range open {
		first, start, end := c.droppable(at)
		if first < 0 {
			continue
		}
		c.next -= c.lastEntry() - first
		kept.WriteString(p.text[from.offset:start.offset])
		at, from = end, end
	}
	if from.offset > 0 {
		p.origin = p.inFile(from.Position)
		p.seam = newCursor(kept.String()).end().Position
		p.text = kept.String() + p.text[from.offset:]
	}
}

// droppable finds the first entry whose place the last one can take, and where both
// start. Outside brackets, they must have the same indentation and marks before them.
// The index is negative if there is none.
func (c *collection) droppable(at cursor) (index int, start, end cursor) {
	last := c.lastEntry()
	if last == 0 || isUnwritten(c.Content[last]) {
		return -1, at, at
	}
	start, end = at, at.seek(positionOf(c.Content[last]))
	for i := 0; i < last; i += c.width() {
		if isUnwritten(c.Content[i]) {
			continue
		}
		start = start.seek(positionOf(c.Content[i]))
		if c.Style&yaml.FlowStyle != 0 || start.lineSoFar() == end.lineSoFar() {
			return i, start, end
		}
	}
	return -1, at, at
}

// isUnwritten reports whether n is a null that has no text, and so no true position.
func isUnwritten(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style == 0 && n.Anchor == ""
}

// extend adds more of the file to the text, up to a cut at which the parser accepts it.
// It returns the document. A true mistake shows when no cut is left but the file's end.
func (p *piece) extend(inBrackets bool) (*yaml.Node, error) {
	for size := max(p.step, len(p.text)); size < len(p.rest); size *= 2 {
		longer := p.text + p.rest[:size]
		for c := range cuts(longer, inBrackets) {
			added := c.offset - len(p.text)
			if added <= size/2 { // short steps would parse the same text too often
				continue
			}
			doc, err := parse(longer[:c.offset] + c.ending)
			if _, refused := errors.AsType[*Refusal](err); err == nil || refused {
				p.text, p.rest = longer[:c.offset], p.rest[added:]
				return doc, err
			}
		}
	}
	p.text, p.rest = p.text+p.rest, ""
	return parse(p.text)
}

// parse returns the one document that is not null. If there is none, it has no content.
func parse(text string) (*yaml.Node, error) {
	m := newMeter(text)
	loader, err := yaml.NewLoader(m, yaml.WithV3Defaults(), yaml.WithPlugin(m, anyAlias{}))
	if err != nil {
		return nil, err
	}
	found := &yaml.Node{Kind: yaml.DocumentNode}
	for {
		var doc yaml.Node
		switch err := loader.Load(&doc); {
		case errors.Is(err, io.EOF):
			return found, nil
		case err != nil:
			return nil, cmp.Or(m.err, err) // the parser passes on only the words of m.err
		case doc.Content[0].ShortTag() == "!!null":
		case found.Content != nil:
			return nil, &Refusal{positionOf(doc.Content[0]), secondDocument}
		default:
			found = &doc
		}
	}
}

// place gives an error the positions of the file.
func (p *piece) place(err error) error {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		refusal.Position = p.inFile(refusal.Position)
	} else if fault, ok := errors.AsType[*yaml.LoadError](err); ok {
		for _, mark := range []*yaml.Mark{&fault.Mark, &fault.ContextMark} {
			at := p.inFile(markPosition(*mark))
			mark.Line, mark.Column = at.Line, at.Column
		}
	}
	return err
}

// anyAlias has the parser accept every alias, since its anchor may be in an earlier piece.
type anyAlias struct{}

func (anyAlias) BeginDocument() error                  { return nil }
func (anyAlias) EndDocument() error                    { return nil }
func (anyAlias) DefineAnchor(string, *yaml.Node) error { return nil }

func (anyAlias) NewAliasDataContext(yaml.AliasDataServices) (yaml.AliasDataContext, error) {
	return anyAlias{}, nil
}

func (anyAlias) ResolveAlias(string) (*yaml.Node, bool, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str"}, true, nil
}

// A cursor moves forward through a text, and counts lines and columns as the parser does.
type cursor struct {
	Position
	text      string
	offset    int
	lineStart int
}

var lineBreaks = []rune{'\n', '\r', '\u0085', '\u2028', '\u2029'}

func newCursor(text string) cursor { return cursor{Position: Position{1, 1}, text: text} }

func (c cursor) lineSoFar() string { return c.text[c.lineStart:c.offset] }

func (c cursor) end() cursor { return c.seek(Position{Line: len(c.text) + 2}) }

func (c cursor) seek(to Position) cursor {
	for c.offset < len(c.text) && cmp.Or(c.Line-to.Line, c.Column-to.Column) < 0 {
		r, size := utf8.DecodeRuneInString(c.text[c.offset:])
		if strings.HasPrefix(c.text[c.offset:], "\r\n") {
			size++
		}
		c.offset += size
		c.Column++
		if slices.Contains(lineBreaks, r) {
			c.Position, c.lineStart = Position{c.Line + 1, 1}, c.offset
		}
	}
	return c
}

package markdown

import (
	"bytes"
	"regexp"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// parse runs goldmark with its own parsers, some of them held back. There is
// none for indented code, since in a report or a code an indent is only layout.
func parse(source []byte, limit *budget, closedAfter func(name string, offset int) bool) ast.Node {
	blocks := []parser.BlockParser{
		underlineParser{parser.NewSetextHeadingParser()},
		parser.NewThematicBreakParser(),
		containerParser{parser.NewListParser(), limit},
		itemParser{parser.NewListItemParser()},
		indentedParser{parser.NewATXHeadingParser()},
		parser.NewFencedCodeBlockParser(),
		containerParser{quoteParser{parser.NewBlockquoteParser()}, limit},
		htmlParser{parser.NewHTMLBlockParser(), closedAfter},
		tableParser{limit},
		indentedParser{paragraphParser{parser.NewParagraphParser()}},
	}
	inlines := []parser.InlineParser{
		spanParser{parser.NewCodeSpanParser(), limit},
		meteredParser{parser.NewLinkParser(), limit},
		spanParser{parser.NewRawHTMLParser(), limit},
		spanParser{parser.NewAutoLinkParser(), limit},
		meteredParser{delimiterParser{parser.NewEmphasisParser()}, limit},
		meteredParser{delimiterParser{extension.NewStrikethroughParser()}, limit},
	}
	return parser.NewParser(
		parser.WithBlockParsers(inOrder(blocks)...),
		parser.WithInlineParsers(inOrder(inlines)...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	).Parse(text.NewReader(source))
}

func inOrder[T any](parsers []T) []util.PrioritizedValue {
	var list []util.PrioritizedValue
	for i, p := range parsers {
		list = append(list, util.Prioritized(p, i))
	}
	return list
}

// peek returns the rest of the reader's line, without the space around it.
func peek(reader text.Reader) []byte {
	line, _ := reader.PeekLine()
	return bytes.TrimSpace(line)
}

// An indentedParser opens its block however far the line is indented.
type indentedParser struct{ parser.BlockParser }

func (indentedParser) CanAcceptIndentedLine() bool { return true }

// An underlineParser takes only one short line for an underlined heading. Under
// more, the dashes are a rule.
type underlineParser struct{ parser.BlockParser }

func (p underlineParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	const longestHeading, shortestUnderline = 250, 3
	above, ok := pc.LastOpenedBlock().Node.(*ast.Paragraph)
	if !ok || above.Lines().Len() != 1 || extent(above) > longestHeading || len(peek(reader)) < shortestUnderline {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// An itemParser notes each item's marker as it is written.
type itemParser struct{ parser.BlockParser }

const markerAttribute = "marker"

func (p itemParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	marker := peek(reader)
	item, state := p.BlockParser.Open(parent, reader, pc)
	if item == nil {
		return nil, state
	}
	if end := bytes.IndexAny(marker, " \t"); end >= 0 {
		marker = marker[:end]
	}
	item.SetAttributeString(markerAttribute, string(marker))
	return item, state
}

// A quoteParser does not take the sign of "> 50 mm" or ">= L/360" for a quotation's mark.
type quoteParser struct{ parser.BlockParser }

var (
	comparison = regexp.MustCompile(`^>(?:=|\s*[-−+±$]?[.,]?[\d¼½¾]|\s*[LH]/\d)`)
	numbered   = regexp.MustCompile(`^>\s+\d+(?:[.)]|(?:\.\d+)+\.?)\s+\p{Lu}(?:\p{Ll}{2}|\s\p{Ll}{3})`) // "> 1. Doors", but not "> 2.5 MPa"
)

func startsWithSign(reader text.Reader) bool {
	line := peek(reader)
	return comparison.Match(line) && !numbered.Match(line)
}

func (p quoteParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if startsWithSign(reader) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// An htmlParser opens a block of HTML only for a table, or for what is not shown.
// Other tags are read within a paragraph, so that the Markdown beside them counts.
type htmlParser struct {
	parser.BlockParser
	closedAfter func(name string, offset int) bool
}

var (
	htmlStart = regexp.MustCompile(`(?i)^<(!--|(?:table|thead|tbody|tr|td|th|script|style)\b)`)
	tableEnd  = regexp.MustCompile(`(?i)</table>`)
)

func (p htmlParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	_, at := reader.PeekLine()
	start := htmlStart.FindSubmatch(peek(reader))
	if start == nil || !p.closedAfter(string(bytes.ToLower(start[1])), at.Start) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

func (p htmlParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	last := node.Lines().At(node.Lines().Len() - 1)
	isTable := node.(*ast.HTMLBlock).HTMLBlockType == ast.HTMLBlockType6
	if isTable && tableEnd.Match(last.Value(reader.Source())) {
		return parser.Close
	}
	return p.BlockParser.Continue(node, reader, pc)
}

// A delimiterParser leaves alone the stars that belong to a formula or to an
// article's number, and the single tilde that means "about".
type delimiterParser struct{ parser.InlineParser }

func (p delimiterParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	d, ok := p.InlineParser.Parse(parent, block, pc).(*parser.Delimiter)
	if !ok {
		return nil
	}
	after := ' '
	if rest, _ := block.PeekLine(); len(rest) > 0 {
		after = util.ToRune(rest, 0)
	}
	followsOperand := unicode.IsLetter(before) || unicode.IsDigit(before) || before == ')' || before == ']'
	switch {
	case d.Char == '~' && d.Length == 1:
		d.CanOpen, d.CanClose = false, false
	case d.Char == '~':
		d.CanOpen, d.CanClose = !unicode.IsSpace(after), !unicode.IsSpace(before)
	case d.Char == '*' && d.Length == 1:
		d.CanOpen = d.CanOpen && !followsOperand
		d.CanClose = d.CanClose && !unicode.IsLetter(after) && !unicode.IsDigit(after)
	case d.Char == '*':
		// Converters write "**Slope. **At most" and "**Slope.**At most".
		d.CanOpen = d.CanOpen && !followsOperand
		d.CanClose = !unicode.IsDigit(after) || !followsOperand && !unicode.IsSpace(before)
	}
	return d
}

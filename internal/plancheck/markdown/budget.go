package markdown

import (
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// For each mark in a paragraph goldmark may scan all of that paragraph, and for
// each line it visits every open list and quotation. These limits keep its time
// and memory linear in the size of the source.
const (
	longParagraph = 4 << 10 // bytes, after which the next line starts another
	maxNesting    = 16      // of blocks; a deeper marker is read as text

	maxMarks = 1_000_000 // with cells, lists and quotations, each of which takes memory

	baseScan    = 1 << 29 // bytes that may be scanned for any source
	scanPerByte = 128     // and for each of its bytes
)

// A budget is the work that the parser may still do.
type budget struct {
	marks   int
	scan    int64
	spentAt int // the offset in the source at which it ran out
}

func newBudget(size int) *budget {
	return &budget{marks: maxMarks, scan: baseScan + scanPerByte*int64(size)}
}

func (b *budget) spent() bool { return b.marks < 0 || b.scan < 0 }

// pay charges for a mark and the bytes scanned for it, and reports whether that was covered.
func (b *budget) pay(scanned int, reader text.Reader) bool {
	if b.spent() {
		return false
	}
	_, at := reader.Position()
	b.marks--
	b.scan -= int64(scanned)
	b.spentAt = at.Start
	return !b.spent()
}

// extent returns how many bytes of the source a block covers.
func extent(block ast.Node) int {
	lines := block.Lines()
	return lines.At(lines.Len()-1).Stop - lines.At(0).Start
}

// A meteredParser pays for each mark that it looks at.
type meteredParser struct {
	parser.InlineParser
	limit *budget
}

func (p meteredParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	if !p.limit.pay(extent(parent), block) {
		return nil
	}
	return p.InlineParser.Parse(parent, block, pc)
}

func (p meteredParser) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}

// A spanParser is for code spans and tags. It scans the whole paragraph only when
// it finds no end, so only then does it pay for that.
type spanParser struct {
	parser.InlineParser
	limit *budget
}

func (p spanParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	if p.limit.spent() {
		return nil
	}
	node := p.InlineParser.Parse(parent, block, pc)
	scanned := 0
	if node == nil || node.Kind() == ast.KindText {
		scanned = extent(parent)
	}
	p.limit.pay(scanned, block)
	return node
}

// A containerParser bounds the number and the depth of lists or quotations.
type containerParser struct {
	parser.BlockParser
	limit *budget
}

func (p containerParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	// Within a list, the list parser only hands over to the parser of its items.
	if parent.Kind() != ast.KindList && (depth > maxNesting || p.limit.spent()) {
		return nil, parser.NoChildren
	}
	node, state := p.BlockParser.Open(parent, reader, pc)
	if node != nil {
		p.limit.pay(0, reader)
	}
	return node, state
}

// A paragraphParser ends a long paragraph, as in a file that has no blank lines.
type paragraphParser struct{ parser.BlockParser }

func (p paragraphParser) CanInterruptParagraph() bool { return true }

func (p paragraphParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	open, ok := pc.LastOpenedBlock().Node.(*ast.Paragraph)
	if ok && extent(open) < longParagraph {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

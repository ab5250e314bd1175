package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// A tableParser builds GFM's tables from rows as people type them. GFM's own
// parser drops the cells that overflow the header, sees no table unless the
// header and its rule have as many cells, and takes the next sentence for a row.
type tableParser struct{ limit *budget }

func (tableParser) Trigger() []byte                             { return nil }
func (tableParser) CanInterruptParagraph() bool                 { return true }
func (tableParser) CanAcceptIndentedLine() bool                 { return true }
func (tableParser) Close(ast.Node, text.Reader, parser.Context) {}

func (p tableParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line := peek(reader)
	if !bytes.Contains(line, []byte("|")) {
		return nil, parser.NoChildren
	}
	_, at := reader.PeekLine()
	next, _, _ := bytes.Cut(reader.Source()[at.Stop:], []byte("\n"))
	next = bytes.Trim(next, "> \t")

	// One bar alone does not make a table: it may be an absolute value.
	framed := bytes.HasPrefix(line, []byte("| ")) && bytes.HasSuffix(line, []byte("|"))
	if !framed && !isHeaderRule(next) && (!isBarred(line) || !isBarred(next)) {
		return nil, parser.NoChildren
	}
	table := gfm.NewTable()
	p.addRow(table, reader)
	return table, parser.NoChildren
}

func (p tableParser) Continue(table ast.Node, reader text.Reader, _ parser.Context) parser.State {
	line := peek(reader)
	switch {
	case !bytes.Contains(line, []byte("|")):
		return parser.Close
	case table.ChildCount() == 1 && isHeaderRule(line):
		table.FirstChild().SetAttributeString(headerAttribute, true)
		reader.AdvanceToEOL()
	default:
		p.addRow(table, reader)
	}
	return parser.Continue | parser.NoChildren
}

const headerAttribute = "header"

func isBarred(line []byte) bool {
	return bytes.HasPrefix(line, []byte("|")) || bytes.Contains(line, []byte(" | "))
}

func isHeaderRule(line []byte) bool {
	return bytes.Contains(line, []byte("|")) && bytes.ContainsAny(line, "-=") && len(bytes.Trim(line, "|+-=: \t")) == 0
}

// addRow consumes the reader's line.
func (p tableParser) addRow(table ast.Node, reader text.Reader) {
	source := reader.Source()
	_, line := reader.PeekLine()
	line = trim(line, source)
	row := gfm.NewTableRow(nil)
	row.SetPos(line.Start)
	table.AppendChild(table, row)

	start := line.Start
	if source[start] == '|' {
		start++
	}
	for start < line.Stop && p.limit.pay(0, reader) {
		end := start + cellLength(source[start:line.Stop])
		cell := gfm.NewTableCell()
		cell.Lines().Append(trim(text.NewSegment(start, end), source))
		row.AppendChild(row, cell)
		start = end + 1
	}
	reader.AdvanceToEOL()
}

// cellLength returns the offset of the first bar that is not escaped.
func cellLength(row []byte) int {
	for i, c := range row {
		if c == '|' && (i == 0 || row[i-1] != '\\') {
			return i
		}
	}
	return len(row)
}

func trim(s text.Segment, source []byte) text.Segment {
	s = s.TrimLeftSpace(source)
	return s.TrimRightSpace(source)
}

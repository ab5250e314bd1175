// Package markdown reads Markdown, and the HTML inside it, into lines of plain
// text and rows of cells.
//
// It departs from CommonMark wherever that would change what an engineer wrote:
// 2*3*4 and R*111-2 keep their stars, "> 50 mm" keeps its sign, a list keeps its
// own numbers, an indented paragraph is a paragraph, and a row keeps every cell.
package markdown

import (
	"errors"
	"fmt"
)

// A Kind says what a line is part of.
type Kind int

// The kinds of line.
const (
	Prose Kind = iota
	Heading
	Code
	Row
)

// A Line is a line of a paragraph or of code, a heading, or a row of a table.
type Line struct {
	Kind   Kind
	Number int  // in the source, from 1
	First  bool // it starts a paragraph, a list item or a table
	Level  int  // of a heading, from 1

	Text     string   // starts with its marker in a list; empty for a row
	Cells    []string // of a row; a table's caption is a row with none, and has Text
	Pictures []Picture

	Header   bool // it is a row that the source marks as naming the columns
	OnlyLink bool // it is just a link to a place in the same file, as in a table of contents
}

// A Picture is an image that the source shows.
type Picture struct {
	Source string // its address, which may be a data: URI
	Alt    string
}

// A Document is what a source says, and what was left out of it.
type Document struct {
	Lines []Line

	// These are the lines on which text was left out, since a reader of the
	// rendered page would not take it for the author's word.
	Struck, Hidden []int
	// Unclosed are the lines that open a table, a comment or the like that
	// nothing closes. The tag is read as text, so that it cannot swallow the rest.
	Unclosed []int
}

// A Style says how type is shown in plain text.
type Style struct {
	EmphasisOn, EmphasisOff string
	Superscript, Subscript  func(text string) string
	Picture                 func(Picture) string // what stands in its place
}

// ErrTooComplex means that parsing would take time or memory out of all
// proportion to the source's size.
var ErrTooComplex = errors.New("it has too much markup")

// Parse reads Markdown whose lines end in "\n".
func Parse(source string, style Style) (Document, error) {
	w := newWriter(source, style)
	limit := newBudget(len(source))
	root := parse(w.source, limit, w.closedAfter)
	if limit.spent() {
		return Document{}, fmt.Errorf("%w by line %d: break up its longest paragraphs, or split it into smaller files", ErrTooComplex, w.lineAt(limit.spentAt))
	}
	w.children(root)
	return w.finish(), nil
}

// ParseHTML reads a web page.
func ParseHTML(source string, style Style) Document {
	w := newWriter(source, style)
	w.html(source, 0)
	return w.finish()
}

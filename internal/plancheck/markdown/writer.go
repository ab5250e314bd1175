package markdown

import (
	"bytes"
	"sort"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/grid"
)

// A writer collects lines. Markdown's nodes and HTML's tags both drive it, since
// either may stand inside the other. Offsets are those of the source.
type writer struct {
	source   []byte
	newlines []int
	style    Style
	doc      Document

	line      Line   // the line or row being written
	text      []byte // of that line, or of the row's open cell
	continues bool   // the paragraph or table has a line already
	linkEnd   int    // the length of text after a link that starts it
	marker    string // of a list item that has no text yet
	markerAt  int
	apart     bool // a break comes before the next text

	table       *table // the one that is open, if any
	inPipeTable bool   // its bars make the cells, and HTML's tags do not
	htmlState
}

// A table is the state of an open table.
type table struct {
	grid   grid.Grid
	cell   *cellTag // the one that is open, if any
	nested int      // tables open inside it, which are read as the text of its cell
}

type cellTag struct {
	header           bool
	colspan, rowspan string
}

func newWriter(source string, style Style) *writer {
	w := &writer{source: []byte(source), style: style}
	for i, c := range w.source {
		if c == '\n' {
			w.newlines = append(w.newlines, i)
		}
	}
	return w
}

func (w *writer) lineAt(offset int) int { return 1 + sort.SearchInts(w.newlines, offset) }

func (w *writer) finish() Document {
	for w.table != nil {
		w.endTable()
	}
	w.endItem()
	return w.doc
}

// write adds text that stands at an offset.
func (w *writer) write(text string, offset int) {
	if w.skipping.depth > 0 || text == "" {
		return
	}
	if w.line.Number == 0 && strings.TrimSpace(text) != "" {
		w.line.Number = w.lineAt(offset)
	}
	if w.apart {
		text = strings.TrimLeft(text, " ")
		if text == "" {
			return
		}
		w.text = append(bytes.TrimRight(w.text, " "), ' ')
		// Two spaces keep door 2 and 815 mm from reading as 2 815 mm.
		if len(w.text) > 1 && isDigit(w.text[len(w.text)-2]) && isDigit(text[0]) {
			w.text = append(w.text, ' ')
		}
		w.apart = false
	}
	w.text = append(w.text, text...)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// mark adds what is not itself text of the source.
func (w *writer) mark(text string) {
	if w.skipping.depth > 0 || text == "" {
		return
	}
	if w.apart {
		w.text, w.apart = append(w.text, ' '), false
	}
	w.text = append(w.text, text...)
}

// leaveOut notes the line of text that is not read.
func (w *writer) leaveOut(lines *[]int, offset int) {
	*lines = append(*lines, w.lineAt(offset))
	w.mark(" ")
}

func (w *writer) picture(p Picture, offset int) {
	if w.skipping.depth > 0 {
		return
	}
	if w.line.Number == 0 {
		w.line.Number = w.lineAt(offset)
	}
	w.line.Pictures = append(w.line.Pictures, p)
	w.write(w.style.Picture(p), offset)
}

// takeText returns the text so far, and starts afresh.
func (w *writer) takeText() string {
	text := strings.TrimSpace(string(w.text))
	w.text, w.apart, w.linkEnd, w.scripts = w.text[:0], false, 0, scripts{}
	return text
}

// endLine ends a line of a paragraph. A heading or a cell is always one line.
func (w *writer) endLine() {
	if w.inCell() || w.line.Kind == Heading {
		w.apart = true
		return
	}
	w.emit()
}

// endBlock ends a paragraph, a heading or a table's caption.
func (w *writer) endBlock() {
	if w.inCell() {
		w.apart = true
		return
	}
	w.emit()
	w.continues = w.continues && w.table != nil
}

// emit adds the line being written to the document, unless it is blank.
func (w *writer) emit() {
	if w.table != nil && w.line.Kind == Row && len(bytes.TrimSpace(w.text)) == 0 {
		return // This is the space between two cells.
	}
	line := w.line
	line.OnlyLink = w.linkEnd > 0 && w.linkEnd == len(w.text)
	line.Text = w.takeText()
	if w.line.Kind == Row { // Stray text between two cells is kept as a cell.
		w.table.grid.Add(line.Text, "", "")
		return
	}
	w.line = Line{}
	if isBlank(line.Text) && line.Pictures == nil || line.Number == 0 {
		return
	}
	if w.marker != "" {
		line.Text, w.marker = strings.TrimSpace(w.marker+" "+line.Text), ""
	}
	if w.table != nil {
		line.Kind, line.Level, line.Text = Row, 0, grid.Cell(line.Text)
	}
	w.add(line)
}

// isBlank reports whether a line is empty, or is only a rule.
func isBlank(text string) bool {
	return text == "" || len(text) >= 3 && strings.Trim(text, "-=_*~") == ""
}

func (w *writer) add(line Line) {
	line.First, w.continues = !w.continues, true
	w.doc.Lines = append(w.doc.Lines, line)
}

func (w *writer) startHeading(level int) {
	if w.table == nil {
		w.line.Kind, w.line.Level = Heading, level
	}
}

// startItem holds a list item's marker until its first text.
func (w *writer) startItem(marker string, offset int) {
	switch {
	case w.skipping.depth > 0:
	case w.inCell():
		w.write(marker+" ", offset)
	default:
		w.marker, w.markerAt = strings.TrimSpace(w.marker+" "+marker), offset
	}
}

// endItem writes a marker that no text followed, such as a line that is only "12.".
func (w *writer) endItem() {
	w.endBlock()
	marker := w.marker
	w.marker = ""
	w.write(marker, w.markerAt)
	w.endBlock()
}

func (w *writer) inCell() bool { return w.table != nil && w.table.cell != nil }

func (w *writer) startTable() {
	if w.table != nil {
		w.table.nested++
		w.apart = true
		return
	}
	w.endItem()
	w.table = &table{}
}

func (w *writer) startCell(tag cellTag, offset int) {
	if w.table.nested > 0 {
		w.separate(",")
		return
	}
	w.endCell()
	w.emit()
	if w.line.Kind != Row {
		w.line = Line{Kind: Row, Number: w.lineAt(offset), Header: true}
	}
	w.line.Header = w.line.Header && tag.header
	w.table.cell = &tag
}

func (w *writer) endCell() {
	if w.inCell() && w.table.nested == 0 {
		w.table.grid.Add(w.takeText(), w.table.cell.colspan, w.table.cell.rowspan)
		w.table.cell = nil
	}
}

func (w *writer) endRow() {
	if w.table.nested > 0 {
		w.separate(";")
		return
	}
	w.endCell()
	w.emit()
	if w.line.Kind == Row {
		w.line.Cells = w.table.grid.EndRow()
		w.add(w.line)
	}
	w.line = Line{}
}

// separate punctuates the cells and rows of a table within a cell.
func (w *writer) separate(punctuation string) {
	if len(w.text) > 0 && !w.apart {
		w.text = bytes.TrimRight(w.text, " ")
		w.mark(punctuation)
	}
	w.apart = true
}

func (w *writer) endTable() {
	w.endRow()
	if w.table.nested > 0 {
		w.table.nested--
		w.text = bytes.TrimSuffix(w.text, []byte(";"))
		return
	}
	w.table, w.continues = nil, false
}

package report

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// maxColumns is Word's limit on the width of a table.
const maxColumns = 63

type docxReader struct {
	*builder
	styles   styles
	margin   bool // reading a header or footer
	pictures int
	tracked  bool
	hidden   bool
	struck   bool
}

func (b *builder) readDOCX(ctx context.Context, data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return damaged("it cannot be unzipped, and may have been cut short")
	}
	// The zip package holds each file to the size that it declares.
	var size uint64
	for _, f := range archive.File {
		if size += min(f.UncompressedSize64, MaxUnzippedBytes+1); size > MaxUnzippedBytes {
			return tooLarge("a DOCX once unzipped", MaxUnzippedBytes)
		}
	}
	var main string
	err = eachElement(ctx, archive, "_rels/.rels", func(n *node) {
		if strings.HasSuffix(n.attr("Type"), "/officeDocument") {
			main = strings.TrimPrefix(n.attr("Target"), "/")
		}
	})
	if err != nil {
		return err
	}
	if path.Dir(main) != "word" {
		return fmt.Errorf("%w: this is an archive, a spreadsheet or another program's document; %s", ErrUnsupported, supported)
	}
	if _, err := fs.Stat(archive, main); err != nil {
		return damaged("its main text is missing")
	}

	b.doc.Format, b.doc.file = DOCX, data
	r := &docxReader{builder: b, styles: newStyles()}
	for _, name := range []string{"word/styles.xml", "word/numbering.xml"} {
		if err := eachElement(ctx, archive, name, r.styles.define); err != nil {
			return err
		}
	}
	for _, pattern := range []string{main, "word/footnotes.xml", "word/endnotes.xml", "word/header*.xml", "word/footer*.xml"} {
		names := []string{pattern}
		if r.margin = pattern != main && strings.Contains(pattern, "*"); r.margin {
			names, _ = fs.Glob(archive, pattern) // fails only on a bad pattern
		}
		for _, name := range names {
			if err := eachElement(ctx, archive, name, r.block); err != nil {
				return err
			}
		}
		b.heading = ""
	}
	r.warn()
	return nil
}

func (r *docxReader) warn() {
	if r.pictures > 0 {
		r.warnOfPictures(r.pictures)
	}
	if r.tracked {
		r.doc.Warnings = append(r.doc.Warnings, "The report has tracked changes. It was read with all of them accepted.")
	}
	if r.hidden {
		r.doc.Warnings = append(r.doc.Warnings, hiddenWarning)
	}
	if r.struck {
		r.doc.Warnings = append(r.doc.Warnings, struckWarning)
	}
}

func (r *docxReader) emit(p Passage) {
	if r.margin {
		p.Kind, p.Level = Margin, 0
	}
	r.add(p, 0)
}

func (r *docxReader) block(n *node) {
	switch n.name {
	case "p":
		p := Passage{Kind: Paragraph, Text: r.paragraph(n)}
		if p.Level = r.styles.headingLevel(n); p.Level > 0 {
			p.Kind = Heading
		}
		r.emit(p)
	case "tbl":
		r.endTable()
		r.table(n, func(row string) { r.emit(Passage{Kind: Row, Text: row}) })
	case "footnote", "endnote":
		if text := strings.TrimSpace(r.inline(n)); text != "" {
			r.emit(Passage{Kind: Paragraph, Text: noteLabel(n) + " " + text})
		}
	case "altChunk":
		r.pictures++
	case "del", "moveFrom":
		r.tracked = true
	default:
		for _, c := range n.children {
			r.block(c)
		}
	}
}

func noteLabel(n *node) string {
	return "[" + strings.TrimSuffix(n.name, "Reference") + " " + n.attr("id") + "]"
}

func (r *docxReader) paragraph(p *node) string {
	text := strings.TrimSpace(r.inline(p))
	if text == "" && p.child("pPr", "rPr", "del") != nil {
		return ""
	}
	if label := r.styles.nextLabel(p); label != "" && text != "" {
		return label + " " + text
	}
	return text
}

// table calls fn with each row. Every row has a cell for each column, and a cell
// merged downwards is repeated, so that a row can be read alone.
func (r *docxReader) table(table *node, fn func(row string)) {
	var above []string
	for _, row := range unwrap(table, "tr") {
		if row.child("trPr", "del") != nil {
			r.tracked = true
			continue
		}
		span := func(n int) []string { return make([]string, min(max(n, 0), maxColumns)) }
		cells := span(row.number(0, "trPr", "gridBefore"))
		for _, cell := range unwrap(row, "tc") {
			text := oneLine(r.inline(cell))
			merge := cell.child("tcPr", "vMerge")
			if merge != nil && merge.attr("val") != "restart" && text == "" && len(cells) < len(above) && len(above[len(cells)]) <= maxHeadingBytes {
				text = above[len(cells)]
			}
			cells = append(append(cells, text), span(cell.number(1, "tcPr", "gridSpan")-1)...)
		}
		fn(strings.Join(cells, cellSeparator))
		above = cells
	}
}

var figuresApart = regexp.MustCompile(`(\d)(?:\s{2,}|\n)(\d)`)

// oneLine collapses white space, but keeps figures that stood apart from joining.
func oneLine(text string) string {
	text = strings.Join(strings.Fields(figuresApart.ReplaceAllString(text, "$1\x00$2")), " ")
	return strings.ReplaceAll(text, "\x00", "  ")
}

// unwrap returns the children with a name, also those inside content controls.
func unwrap(n *node, name string) []*node {
	var found []*node
	for _, c := range n.children {
		if c.name == name {
			found = append(found, c)
		} else {
			found = append(found, unwrap(c, name)...)
		}
	}
	return found
}

// inline returns the text under n as it reads with tracked changes accepted.
func (r *docxReader) inline(n *node) string {
	if n == nil {
		return ""
	}
	var text []byte
	var script string // of the run before
	for _, c := range n.children {
		piece := r.element(c)
		if piece == "" {
			continue
		}
		// Without a mark, 10³ would read as 103.
		was := script
		if script = scriptMarks[c.val("rPr", "vertAlign")]; c.child("footnoteReference") != nil || c.child("endnoteReference") != nil {
			script = ""
		}
		if script != was && script != "" {
			text = append(text, script...)
		} else if script != was && unicode.IsDigit(rune(piece[0])) {
			text = append(text, ' ')
		}
		text = append(text, piece...)
	}
	return string(text)
}

var scriptMarks = map[string]string{"superscript": "^", "subscript": "_"}

func (r *docxReader) element(n *node) string {
	switch n.name {
	case "":
		return n.text
	case "p":
		return " " + r.paragraph(n) + " "
	case "tbl":
		var rows []string
		r.table(n, func(row string) { rows = append(rows, strings.ReplaceAll(row, cellSeparator, ", ")) })
		return " " + strings.Join(rows, "; ") + " "
	case "tab", "ptab":
		return "  " // or door 2 and 815 mm would read as 2 815 mm
	case "br", "cr":
		return "\n"
	case "noBreakHyphen":
		return "-"
	case "sym":
		return symbol(n)
	case "footnoteReference", "endnoteReference":
		return " " + noteLabel(n)
	case "oMath":
		return r.inline(n) + " "
	case "del", "moveFrom":
		r.tracked = true
		return ""
	case "ins", "moveTo":
		r.tracked = true
	case "drawing", "pict", "object", "altChunk":
		text := r.inline(n) // of a text box
		if text == "" && !r.margin {
			r.pictures++
		}
		return text
	case "r":
		if n.on("rPr", "vanish") {
			r.hidden = r.hidden || n.child("t") != nil
			return ""
		}
		if n.on("rPr", "strike") || n.on("rPr", "dstrike") {
			r.struck = r.struck || n.child("t") != nil
			return " "
		}
		if n.child("rPr", "rFonts").attr("ascii") == "Symbol" && n.child("t") != nil {
			return strings.Map(fromSymbolFont, r.inline(n)) // or 50 μm would read as 50 mm
		}
	case "Fallback", "pPr", "rPr", "sdtPr": // a second copy for old programs; formatting
		return ""
	}
	if text, ok := r.equation(n); ok {
		return text
	}
	return r.inline(n)
}

// symbolFont maps the Symbol font's letters and common signs to Unicode.
var symbolFont = [2][]rune{
	[]rune("abcdefghijklmnpqrstuwxyzDFGLPQSW£³°±´¸¹»·Ö¢²-<>="),
	[]rune("αβχδεφγηιϕκλμνπθρστυωξψζΔΦΓΛΠΘΣΩ≤≥°±×÷≠≈•√′″−<>="),
}

// fromSymbolFont returns what the font shows for a character, which Word may store as U+F0xx.
func fromSymbolFont(r rune) rune {
	code := r
	if r>>8 == 0xF0 {
		code = r & 0xFF
	}
	if i := slices.Index(symbolFont[0], code); i >= 0 {
		return symbolFont[1][i]
	}
	return r
}

func symbol(n *node) string {
	code, _ := strconv.ParseUint(n.attr("char"), 16, 16) // an unreadable code is an unknown symbol
	if i := slices.Index(symbolFont[0], rune(code&0xFF)); i >= 0 && n.attr("font") == "Symbol" {
		return string(symbolFont[1][i])
	}
	return "[symbol]"
}

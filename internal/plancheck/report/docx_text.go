package report

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

var figuresApart = regexp.MustCompile(`(\d)(?:\s{2,}|\n)(\d)`)

// oneLine collapses white space, but keeps figures that stood apart from joining.
func oneLine(text string) string {
	text = strings.Join(strings.Fields(figuresApart.ReplaceAllString(text, "$1\x00$2")), " ")
	return strings.ReplaceAll(text, "\x00", "  ")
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
		script = r.scriptMark(c)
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

func (r *docxReader) scriptMark(n *node) string {
	if n.name != "r" || n.child("footnoteReference") != nil || n.child("endnoteReference") != nil {
		return ""
	}
	return scriptMarks[r.styles.runProperty(n, r.setting, "vertAlign").attr("val")]
}

func (r *docxReader) element(n *node) string {
	switch n.name {
	case "t":
		return n.content()
	case controlText:
		return n.text
	case "r":
		return r.run(n)
	case "p":
		return " " + r.paragraph(n) + " "
	case "tbl":
		return r.nestedTable(n)
	case "tab", "ptab":
		return "  " // or door 2 and 815 mm would read as 2 815 mm
	case "br", "cr":
		return "\n"
	case "noBreakHyphen":
		return "-"
	case "sym", "symEx":
		code, _ := strconv.ParseUint(n.attr("char"), 16, 21) // An unreadable code is an unknown symbol.
		return r.symbols(n.attr("font"), string(cmp.Or(rune(code), unknownSymbol)))
	case "ruby":
		return r.inline(n.child("rubyBase")) + " (" + r.inline(n.child("rt")) + ")"
	case "footnoteReference", "endnoteReference":
		return " " + noteLabel(n)
	case "commentReference":
		r.notes.comments = true
	case "oMath":
		return r.inline(n) + " "
	case "del", "moveFrom":
		r.notes.tracked = true
		return ""
	case "ins", "moveTo":
		r.notes.tracked = true
	case "fldSimple":
		return r.simpleField(n)
	case "drawing", "pict", "object":
		return r.drawing(n)
	case "altChunk", "subDoc":
		return " " + r.notes.mark("inserted file", "another file that is inserted in the report") + " "
	case "contentPart":
		return " " + r.notes.mark("ink", "handwriting in ink") + " "
	case "AlternateContent":
		return r.inline(chosen(n))
	case "pPr", "rPr", "sdtPr", "sdtEndPr", "tcPr": // formatting
		return ""
	}
	if text, ok := r.equation(n); ok {
		return text
	}
	return r.inline(n)
}

// chosen returns one of the versions of something that Word stores for new
// programs and for old. Of ink and 3D models, the old version is a picture.
func chosen(n *node) *node {
	choice, fallback := n.child("Choice"), n.child("Fallback")
	if choice.find("contentPart") != nil || choice.find("model3d") != nil {
		return cmp.Or(fallback, choice)
	}
	return cmp.Or(choice, fallback)
}

// run returns the text of a run, unless it is hidden, struck through or part of a field's code.
func (r *docxReader) run(n *node) string {
	hidden := r.styles.toggled(n, r.setting, "vanish")
	struck := r.styles.toggled(n, r.setting, "strike") || r.styles.runProperty(n, r.setting, "dstrike").on()
	font := fontName(r.styles.runProperty(n, r.setting, "rFonts"))

	var text strings.Builder
	for _, c := range n.children {
		switch {
		case c.name == "fldChar":
			value := r.fieldMark(c, !hidden && !struck)
			text.WriteString(r.throughFields(value))
		case c.name == "instrText":
			r.addFieldCode(c.content(), font)
		case hidden || struck:
			r.leaveOut(c, hidden)
		case c.name == "t":
			text.WriteString(r.throughFields(r.symbols(font, c.content())))
		default:
			text.WriteString(r.throughFields(r.element(c)))
		}
	}
	if struck && !hidden {
		text.WriteString(" ") // or the figures on either side would join
	}
	return text.String()
}

// leaveOut notes that part of a run is hidden or else struck through.
func (r *docxReader) leaveOut(n *node, hidden bool) {
	switch n.name {
	case "t", "sym", "drawing", "pict", "object", "AlternateContent":
		r.notes.hidden = r.notes.hidden || hidden
		r.notes.struck = r.notes.struck || !hidden
	}
}

// symbols returns what text shows in a font, with a mark for each symbol that is not known.
func (r *docxReader) symbols(font, text string) string {
	shown := inFont(font, text)
	if !strings.ContainsRune(shown, unknownSymbol) {
		return shown
	}
	mark := r.notes.mark("symbol", "a character of a symbol font")
	return strings.ReplaceAll(shown, string(unknownSymbol), mark)
}

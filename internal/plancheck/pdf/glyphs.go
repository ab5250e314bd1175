package pdf

import (
	"math"
	"regexp"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// A glyph is one visible character. Its box is in points, turned so that the
// text reads from left to right.
type glyph struct {
	box
	style
	char        rune
	spaced      bool // white space comes before it
	afterStruck bool // text that was struck out comes before it
	typed       bool // and is in the file, as against guessed by PDFium; known only after a lone character

	// unmapped reports that the font changes here to one that does not say which
	// character this is, so that char is only its code.
	unmapped bool
}

type style struct {
	baseline, size float32
	bold           bool
	slanted        bool // it runs neither across nor down the page
	turns          int8 // quarter turns clockwise from upright, as displayed
	tag            *tag // nil if the page's structure does not include it
}

// A textReader reads the characters of one page.
type textReader struct {
	*document
	text  references.FPDF_TEXTPAGE
	view  view
	tags  map[int]*tag
	fonts map[string]bool // whether each is bold

	glyphs  []glyph
	current style
	font    string
	last    box // of the last glyph, as displayed
	space   int // the index of the white space since the last glyph, or 0
}

// glyphs returns a page's characters in the order in which they are drawn.
func (d *document) glyphs(page requests.Page, v view, tags map[int]*tag) ([]glyph, error) {
	loaded, err := d.lib.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return nil, err
	}
	count, err := d.lib.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil {
		return nil, err
	}
	r := textReader{document: d, text: loaded.TextPage, view: v, tags: tags, fonts: map[string]bool{}}
	r.glyphs = make([]glyph, 0, max(0, count.Count))
	for i := range count.Count {
		if err := r.read(i); err != nil {
			return nil, err
		}
	}
	_, err = d.lib.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: r.text})
	return r.glyphs, err
}

func (r *textReader) read(i int) error {
	code, err := r.lib.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: r.text, Index: i})
	if err != nil {
		return err
	}
	char, n := rune(code.Unicode), len(r.glyphs)
	if unicode.IsSpace(char) {
		r.space = i
		return nil
	}
	if n > 0 && utf16.IsSurrogate(r.glyphs[n-1].char) && utf16.IsSurrogate(char) {
		r.glyphs[n-1].char = utf16.DecodeRune(r.glyphs[n-1].char, char)
		return nil
	}
	char = visible(char)
	if char < 0 {
		return nil
	}
	loose, err := r.lib.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: r.text, Index: i})
	if err != nil {
		return err
	}
	at := r.view.box(loose.Rect.Left, loose.Rect.Top, loose.Rect.Right, loose.Rect.Bottom)
	if !at.meets(box{0, 0, float32(r.view.width), float32(r.view.height)}) {
		return nil // cropped away, as the facing page of a spread is
	}
	// Asking for the style is slow. Its measures change only with the height, and its tag
	// only at a new line or cell. Of its font, what matters is where a bold start ends.
	moved := n == 0 || at.top != r.last.top || at.bottom != r.last.bottom
	if moved {
		if err := r.measure(i); err != nil {
			return err
		}
	}
	unmapped := false
	gap := abs(at.left-r.last.right) / r.current.size
	startsCell := moved || gap > 0.4
	startsWord := r.space > 0 || gap > wordGap
	if startsCell || startsWord && r.current.bold {
		unmapped = r.changeFont(i)
	}
	if startsCell {
		r.current.tag = r.tagOf(i)
	}
	if char == fractionSlash || char == '/' {
		r.markNumerator(i)
	}
	g := glyph{box: at.turned(int(r.current.turns)), style: r.current, char: char, spaced: r.space > 0, unmapped: unmapped}
	afterLone := n == 1 || n > 1 && r.glyphs[n-1].spaced
	if g.spaced && afterLone {
		guessed, err := r.lib.FPDFText_IsGenerated(&requests.FPDFText_IsGenerated{TextPage: r.text, Index: r.space})
		g.typed = err == nil && !guessed.IsGenerated
	}
	if !g.slanted {
		// The height that a font states for itself is too often wrong to use.
		g.top, g.bottom = g.baseline-0.82*g.size, g.baseline+0.23*g.size
	}
	r.glyphs, r.last, r.space = append(r.glyphs, g), at, 0
	return nil
}

// visible returns the character to show for a code, or -1 for none.
func visible(char rune) rune {
	switch {
	case char > ' ' && char < 0x7F:
		return char
	case char == 2 || char == 0xFFFE || char == '\u00ad': // a hyphen at the end of a line
		return '-'
	case char == 0xF0B7 || char == 0xF0A7: // Word's bullets
		return '•'
	case unicode.Is(unicode.Cf, char):
		return -1
	case unicode.IsControl(char):
		return unicode.ReplacementChar
	}
	return char
}

// measure sets the current size, direction and baseline to those of character i.
func (r *textReader) measure(i int) error {
	origin, err := r.lib.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: r.text, Index: i})
	if err != nil {
		return err
	}
	matrix, err := r.lib.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: r.text, Index: i})
	if err != nil {
		return err
	}
	size, err := r.lib.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: r.text, Index: i})
	if err != nil {
		return err
	}
	m, v, s := matrix.Matrix, r.view, &r.current
	a, b := float64(m.A), float64(m.B)
	quarters := math.Atan2(v.yx*a+v.yy*b, v.xx*a+v.xy*b) / (math.Pi / 2)
	s.size = float32(max(1, math.Abs(size.FontSize)*math.Hypot(float64(m.C), float64(m.D))))
	s.turns = int8(math.Round(quarters)) & 3
	s.slanted = math.Abs(quarters-math.Round(quarters)) > 0.1
	x, y := float32(origin.X), float32(origin.Y)
	s.baseline = v.box(x, y, x, y).turned(int(s.turns)).top
	return nil
}

// boldName matches the names of bold fonts, those of TeX and Ghostscript too.
var boldName = regexp.MustCompile(`(?i:bold|black|heavy|demi)|-Medi(?:Ital)?$|-Bd|(?:CM|SF|EC)(?:SS)?BX|(?:Libertine|Biolinum)[OT]B`)

// changeFont takes up the font of character i, and decides glyph.unmapped.
func (r *textReader) changeFont(i int) (unmapped bool) {
	name := "" // a font need not have one
	if font, err := r.lib.FPDFText_GetFontInfo(&requests.FPDFText_GetFontInfo{TextPage: r.text, Index: i}); err == nil {
		name = font.FontName
	}
	if name == r.font {
		return false
	}
	bold, known := r.fonts[name]
	if !known {
		bold = boldName.MatchString(name) // its stated weight is too often wrong to use
		r.fonts[name] = bold
	}
	r.font, r.current.bold = name, bold
	mapping, err := r.lib.FPDFText_HasUnicodeMapError(&requests.FPDFText_HasUnicodeMapError{TextPage: r.text, Index: i})
	return name != "" && err == nil && mapping.HasUnicodeMapError
}

func (r *textReader) tagOf(i int) *tag {
	if len(r.tags) == 0 {
		return nil
	}
	r.handles++
	object, err := r.lib.FPDFText_GetTextObject(&requests.FPDFText_GetTextObject{TextPage: r.text, Index: i})
	if err != nil {
		return nil
	}
	id, err := r.lib.FPDFPageObj_GetMarkedContentID(&requests.FPDFPageObj_GetMarkedContentID{PageObject: object.TextObject})
	if err != nil {
		return nil
	}
	return r.tags[id.MarkedContentID]
}

// markNumerator sets the raised digits before the slash at index i apart from the
// whole number. A font's own numerators have the size and baseline of any digit,
// and only their ink tells 33 1/2 from 331/2.
func (r *textReader) markNumerator(i int) {
	first := len(r.glyphs)
	for first > 0 && unicode.IsDigit(r.glyphs[first-1].char) {
		i--
		ink, err := r.lib.FPDFText_GetCharBox(&requests.FPDFText_GetCharBox{TextPage: r.text, Index: i})
		if err != nil {
			break
		}
		at := r.view.box(float32(ink.Left), float32(ink.Top), float32(ink.Right), float32(ink.Bottom))
		g := r.glyphs[first-1]
		if at.turned(int(g.turns)).bottom > g.baseline-0.15*g.size {
			break
		}
		first--
	}
	if first > 0 && first < len(r.glyphs) && unicode.IsDigit(r.glyphs[first-1].char) {
		r.glyphs[first].spaced = true
	}
}

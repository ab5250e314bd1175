package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// A glyph is one visible character. Its box is in points, turned so that the
// text reads from left to right.
type glyph struct {
	box
	style
	char   rune
	spaced bool // white space comes before it
}

type style struct {
	baseline, size float32
	bold           bool
	turns          int // quarter turns clockwise from upright, as displayed
}

// A view maps a page's own coordinates to the page as displayed, which may be
// cropped and rotated.
type view struct {
	width, height          float64
	xx, xy, yx, yy, x0, y0 float64
}

func (v view) box(left, top, right, bottom float32) box {
	corner := func(x, y float64) box {
		px, py := float32(v.xx*x+v.xy*y+v.x0), float32(v.yx*x+v.yy*y+v.y0)
		return box{px, py, px, py}
	}
	return corner(float64(left), float64(top)).union(corner(float64(right), float64(bottom)))
}

func (d *document) view(page requests.Page) (view, error) {
	size, err := d.lib.FPDF_GetPageSizeByIndex(&requests.FPDF_GetPageSizeByIndex{Document: d.ref, Index: page.ByIndex.Index})
	if err != nil {
		return view{}, err
	}
	// PDFium maps only to whole pixels, so ask about distant points on a fine grid.
	const grid, far = 100, 1000
	var x, y [3]float64
	for i, point := range [3][2]float64{{0, 0}, {far, 0}, {0, far}} {
		at, err := d.lib.FPDF_PageToDevice(&requests.FPDF_PageToDevice{
			Page: page, SizeX: int(size.Width * grid), SizeY: int(size.Height * grid), PageX: point[0], PageY: point[1],
		})
		if err != nil {
			return view{}, err
		}
		x[i], y[i] = float64(at.DeviceX)/grid, float64(at.DeviceY)/grid
	}
	return view{
		width: size.Width, height: size.Height, x0: x[0], y0: y[0],
		xx: (x[1] - x[0]) / far, xy: (x[2] - x[0]) / far,
		yx: (y[1] - y[0]) / far, yy: (y[2] - y[0]) / far,
	}, nil
}

func (d *document) readPage(index int) (Page, error) {
	ref := d.page(index)
	if err := d.flatten(ref); err != nil {
		return Page{}, err
	}
	v, err := d.view(ref)
	if err != nil {
		return Page{}, err
	}
	glyphs, err := d.glyphs(ref, v)
	if err != nil {
		return Page{}, err
	}
	page := Page{Number: index + 1, Width: v.width, Height: v.height}
	page.write(layOut(glyphs))
	if page.Scanned, err = d.scanned(ref, v, glyphs); err != nil || page.Scanned {
		return page, err
	}
	pictured, err := d.covered(ref, v, enums.FPDF_PAGEOBJ_IMAGE)
	page.Pictured = pictured > 0.05 // more than a logo or a seal
	return page, err
}

// flatten makes filled-in form fields and typed notes part of a page's text.
func (d *document) flatten(page requests.Page) error {
	count, err := d.lib.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil || count.Count == 0 {
		return err
	}
	_, err = d.lib.FPDFPage_Flatten(&requests.FPDFPage_Flatten{Page: page, Usage: requests.FPDFPage_FlattenUsageNormalDisplay})
	return err
}

// glyphs returns a page's characters in the order in which they are drawn.
func (d *document) glyphs(page requests.Page, v view) ([]glyph, error) {
	loaded, err := d.lib.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return nil, err
	}
	text := loaded.TextPage
	count, err := d.lib.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: text})
	if err != nil {
		return nil, err
	}
	var (
		glyphs  = make([]glyph, 0, max(0, count.Count))
		current style
		last    box
		spaced  bool
	)
	for i := range count.Count {
		code, err := d.lib.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: text, Index: i})
		if err != nil {
			return nil, err
		}
		char := rune(code.Unicode)
		if unicode.IsSpace(char) {
			spaced = true
			continue
		}
		if n := len(glyphs); n > 0 && utf16.IsSurrogate(glyphs[n-1].char) && utf16.IsSurrogate(char) {
			glyphs[n-1].char = utf16.DecodeRune(glyphs[n-1].char, char)
			continue
		}
		if char = visible(char); char < 0 {
			continue
		}
		loose, err := d.lib.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: text, Index: i})
		if err != nil {
			return nil, err
		}
		at := v.box(loose.Rect.Left, loose.Rect.Top, loose.Rect.Right, loose.Rect.Bottom)
		if at.right < 0 || at.bottom < 0 || float64(at.left) > v.width || float64(at.top) > v.height {
			continue // cropped away, as the facing page of a spread is
		}
		// Asking for the style is slow, and within a word it changes only with the height.
		if spaced || len(glyphs) == 0 || at.top != last.top || at.bottom != last.bottom {
			if current, err = d.style(text, i, v); err != nil {
				return nil, err
			}
		}
		glyphs = append(glyphs, glyph{box: at.turned(current.turns), style: current, char: char, spaced: spaced})
		last, spaced = at, false
	}
	_, err = d.lib.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: text})
	return glyphs, err
}

// visible returns the character to show for a code, or -1 for none.
func visible(char rune) rune {
	switch {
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

func (d *document) style(text references.FPDF_TEXTPAGE, i int, v view) (style, error) {
	origin, err := d.lib.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: text, Index: i})
	if err != nil {
		return style{}, err
	}
	matrix, err := d.lib.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: text, Index: i})
	if err != nil {
		return style{}, err
	}
	size, err := d.lib.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: text, Index: i})
	if err != nil {
		return style{}, err
	}
	m := matrix.Matrix
	a, b := float64(m.A), float64(m.B)
	s := style{
		size:  float32(max(1, math.Abs(size.FontSize)*math.Hypot(float64(m.C), float64(m.D)))),
		turns: int(math.Round(math.Atan2(v.yx*a+v.yy*b, v.xx*a+v.xy*b)/(math.Pi/2))) & 3,
	}
	x, y := float32(origin.X), float32(origin.Y)
	s.baseline = v.box(x, y, x, y).turned(s.turns).top
	// A font need not have a name. Its stated weight is too often wrong to use.
	if font, err := d.lib.FPDFText_GetFontInfo(&requests.FPDFText_GetFontInfo{TextPage: text, Index: i}); err == nil {
		name := strings.ToLower(font.FontName)
		s.bold = strings.Contains(name, "bold") || strings.Contains(name, "black") || strings.Contains(name, "heavy")
	}
	return s, nil
}

// scanned decides Page.Scanned.
func (d *document) scanned(page requests.Page, v view, glyphs []glyph) (bool, error) {
	unreadable := 0
	for _, g := range glyphs {
		if g.char == unicode.ReplacementChar || unicode.Is(unicode.Co, g.char) {
			unreadable++
		}
	}
	if unreadable*4 > len(glyphs) {
		return true, nil
	}
	const stamp = 200 // characters in a header, a footer and a seal
	if len(glyphs) > stamp {
		return false, nil
	}
	objects, err := d.lib.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil {
		return false, err
	}
	// Hundreds of objects and hardly any text make a drawing, or letters turned into outlines.
	if len(glyphs) == 0 || objects.Count > 2*stamp {
		return objects.Count > 0, nil
	}
	pictured, err := d.covered(page, v, enums.FPDF_PAGEOBJ_IMAGE, enums.FPDF_PAGEOBJ_FORM)
	return pictured > 0.25, err
}

// covered returns the fraction of a page that objects of some kinds take up.
func (d *document) covered(page requests.Page, v view, kinds ...enums.FPDF_PAGEOBJ) (float64, error) {
	objects, err := d.lib.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil {
		return 0, err
	}
	var area float64
	for i := range objects.Count {
		object, err := d.lib.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil {
			return 0, err
		}
		kind, err := d.lib.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err != nil || !slices.Contains(kinds, kind.Type) {
			continue
		}
		if b, err := d.lib.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject}); err == nil {
			area += float64((b.Right - b.Left) * (b.Top - b.Bottom))
		}
	}
	return area / (v.width * v.height), nil
}

package pdf

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klippa-app/go-pdfium/structs"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// An appearance is how an annotation is drawn, in its page's own coordinates.
type appearance struct {
	rect    box // whose top is the lesser y, and so the lower edge
	quads   []structs.FPDF_FS_QUADPOINTSF
	opacity uint // of 255; below that, PDFium gives the stream a graphics state GS that applies it
	stream  string
}

// A tag is a number on a coloured ground. Its sizes are in points.
const (
	tagHeight = 14
	tagType   = 10
	tagInset  = 14 // from the edge of the page, which printers cannot reach
	tagReach  = 52 // from the edge of the page, beyond which text is likely
)

// A margin holds the tags of a page, as displayed.
type margin struct{ tags []box }

// place returns room for a number's tag in the left margin: at y, beside any tag
// that is there, or else as little below it as it can.
func (m *margin) place(number int, y float32, v view) box {
	width := max(tagHeight, float32(6*len(strconv.Itoa(number))+5))
	x := float32(tagInset)
	y = max(tagInset, min(y, float32(v.height)-tagInset-tagHeight))
	for {
		for left := x; left == x || left+width <= tagReach; left++ {
			if tag := (box{left, y, left + width, y + tagHeight}); !slices.ContainsFunc(m.tags, tag.grown(-0.25).meets) {
				m.tags = append(m.tags, tag)
				return tag
			}
		}
		if y++; y+tagHeight > float32(v.height)-tagInset {
			x, y = x+width+1, tagInset
		}
	}
}

func drawHighlight(a Annotation, v view, m *margin) (appearance, error) {
	const highlightOpacity = 90
	var areas []box
	for _, r := range a.Areas {
		w, h := float32(v.width), float32(v.height)
		b := r.box()
		areas = append(areas, box{b.left * w, b.top * h, b.right * w, b.bottom * h}.grown(0.5))
	}
	tag := m.place(a.Number, areas[0].middle()-tagHeight/2, v)
	all, back := bounds(areas).union(tag).grown(1), v.inverse()
	look := appearance{rect: back.box(all.left, all.top, all.right, all.bottom), opacity: highlightOpacity}

	var s strings.Builder
	fmt.Fprintf(&s, "q %.5f %.5f %.5f %.5f %.3f %.3f cm\n", back.xx, back.yx, back.xy, back.yy, back.x0, back.y0)
	fmt.Fprintf(&s, "q /GS gs %s rg\n", rgb(a.Color))
	for _, b := range areas {
		s.WriteString(rectangle(b))
		var q structs.FPDF_FS_QUADPOINTSF // in the order that readers use, which is not the standard's
		q.X1, q.Y1 = back.point(b.left, b.top)
		q.X2, q.Y2 = back.point(b.right, b.top)
		q.X3, q.Y3 = back.point(b.left, b.bottom)
		q.X4, q.Y4 = back.point(b.right, b.bottom)
		look.quads = append(look.quads, q)
	}
	s.WriteString("f Q\n")
	err := drawTag(&s, a, tag)
	look.stream = s.String() + "Q\n"
	return look, err
}

// drawNote draws a tag that hangs from its top left corner, about which a reader turns it upright.
func drawNote(a Annotation, v view, m *margin) (appearance, error) {
	tag := m.place(a.Number, float32(a.Near.Y*v.height), v)
	x, y := v.inverse().point(tag.left, tag.top)
	look := appearance{rect: box{x, y - tag.height(), x + tag.width(), y}, opacity: 255}
	var s strings.Builder
	fmt.Fprintf(&s, "q 1 0 0 -1 %.3f %.3f cm\n", x, y)
	err := drawTag(&s, a, box{0, 0, tag.width(), tag.height()})
	look.stream = s.String() + "Q\n"
	return look, err
}

var tagFont = sync.OnceValues(func() (*sfnt.Font, error) { return sfnt.Parse(gobold.TTF) })

// drawTag draws the digits as outlines, since PDFium gives an appearance no fonts. The y axis points down.
func drawTag(s *strings.Builder, a Annotation, tag box) error {
	const em, advance, height = 1000, 0.556 * tagType, 0.72 * tagType
	face, err := tagFont()
	if err != nil {
		return err
	}
	fmt.Fprintf(s, "%s rg 0 G 0.5 w %sB 0 g\n", rgb(a.Color), rectangle(tag.grown(-0.25)))
	digits := strconv.Itoa(a.Number)
	for i, digit := range digits {
		index, err := face.GlyphIndex(nil, digit)
		if err != nil {
			return err
		}
		outline, err := face.LoadGlyph(nil, index, fixed.I(em), nil)
		if err != nil {
			return err
		}
		x := tag.centre() + advance*(float32(i)-float32(len(digits))/2)
		fmt.Fprintf(s, "q %g 0 0 %[1]g %.3f %.3f cm\n%sf Q\n", float32(tagType)/em, x, tag.middle()+height/2, path(outline))
	}
	return nil
}

// path spells a TrueType outline as PDF operators, which have only cubic curves.
func path(outline sfnt.Segments) string {
	var s strings.Builder
	spell := func(operator string, points ...fixed.Point26_6) {
		for _, p := range points {
			fmt.Fprintf(&s, "%d %d ", p.X.Round(), p.Y.Round())
		}
		s.WriteString(operator + "\n")
	}
	toward := func(from, control fixed.Point26_6) fixed.Point26_6 {
		return from.Add(control.Sub(from).Mul(fixed.I(2)).Div(fixed.I(3)))
	}
	var at fixed.Point26_6
	for _, segment := range outline {
		to := segment.Args[0]
		switch segment.Op {
		case sfnt.SegmentOpMoveTo:
			spell("m", to)
		case sfnt.SegmentOpQuadTo:
			control := to
			to = segment.Args[1]
			spell("c", toward(at, control), toward(to, control), to)
		default:
			spell("l", to)
		}
		at = to
	}
	return s.String()
}

func rectangle(b box) string {
	return fmt.Sprintf("%.3f %.3f %.3f %.3f re\n", b.left, b.top, b.width(), b.height())
}

func rgb(c color.RGBA) string {
	return fmt.Sprintf("%.3f %.3f %.3f", float64(c.R)/255, float64(c.G)/255, float64(c.B)/255)
}

// inverse returns the view that maps the page as displayed to its own coordinates.
func (v view) inverse() view {
	det := v.xx*v.yy - v.xy*v.yx
	back := view{xx: v.yy / det, xy: -v.xy / det, yx: -v.yx / det, yy: v.xx / det}
	back.x0, back.y0 = -(back.xx*v.x0 + back.xy*v.y0), -(back.yx*v.x0 + back.yy*v.y0)
	return back
}

func (v view) point(x, y float32) (float32, float32) {
	at := v.box(x, y, x, y)
	return at.left, at.top
}

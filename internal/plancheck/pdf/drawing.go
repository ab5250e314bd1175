package pdf

import (
	"slices"

	"github.com/klippa-app/go-pdfium/structs"
)

// A drawing is all that a page shows besides text.
type drawing struct {
	across, down []box // ruling lines, from the top and from the left
	fills        []fill
	art          []art
}

// A fill is a shaded rectangle.
type fill struct {
	box
	colour structs.FPDF_COLOR
}

// An art is a picture, or a shape with curved or slanting sides.
type art struct {
	box
	picture bool
}

// Distances in points.
const (
	ruleWidth = 3.6 // PDFium counts a stroke's width twice
	snap      = 2.0 // lines closer than this touch
)

// addRule adds b as a ruling line, if it is thin enough to be one.
func (d *drawing) addRule(b box) bool {
	switch {
	case b.height() <= ruleWidth && b.width() >= 2*b.height():
		d.across = append(d.across, box{b.left, b.middle(), b.right, b.middle()})
	case b.width() <= ruleWidth && b.height() >= 2*b.width():
		d.down = append(d.down, box{b.centre(), b.top, b.centre(), b.bottom})
	default:
		return false
	}
	return true
}

// addFrame adds the four sides of b as ruling lines.
func (d *drawing) addFrame(b box) {
	d.across = append(d.across, box{b.left, b.top, b.right, b.top}, box{b.left, b.bottom, b.right, b.bottom})
	d.down = append(d.down, box{b.left, b.top, b.left, b.bottom}, box{b.right, b.top, b.right, b.bottom})
}

// join makes one of the pieces in which a line or a shade is drawn, cell by cell or dash by dash.
func (d *drawing) join() {
	d.across = joinAcross(d.across)
	d.down = transposed(joinAcross(transposed(d.down)))
	d.fills = joinFills(joinFills(d.fills))
}

func (b box) transposed() box { return box{b.top, b.left, b.bottom, b.right} }

func transposed(boxes []box) []box {
	for i, b := range boxes {
		boxes[i] = b.transposed()
	}
	return boxes
}

func joinAcross(rules []box) []box {
	var joined []box
	inLine := func(line []box, next box) bool { return next.top-line[0].top < snap/2 }
	for _, line := range chunks(sortedBy(rules, box.middle), inLine) {
		y, first := line[0].top, len(joined)
		for _, r := range sortedBy(line, func(b box) float32 { return b.left }) {
			n := len(joined)
			if n > first && r.left-joined[n-1].right <= 1.5*snap {
				joined[n-1].right = max(joined[n-1].right, r.right)
			} else {
				joined = append(joined, box{r.left, y, r.right, y})
			}
		}
	}
	return joined
}

// joinFills joins shades of one colour that stand side by side, and transposes the
// result, so that a second call joins those that stand one above the other.
func joinFills(fills []fill) []fill {
	var joined []fill
	alike := func(row []fill, next fill) bool { return next.top-row[0].top < 1 }
	for _, row := range chunks(sortedBy(fills, func(f fill) float32 { return f.top }), alike) {
		adjoins := func(strip []fill, next fill) bool {
			f := last(strip)
			return f.colour == next.colour && abs(f.bottom-next.bottom) < 1 && next.left-f.right < snap
		}
		for _, strip := range chunks(sortedBy(row, func(f fill) float32 { return f.left }), adjoins) {
			joined = append(joined, fill{bounds(strip).transposed(), strip[0].colour})
		}
	}
	return joined
}

// edges returns the lines across the page and the tops and bottoms of its shades, from the top.
func (d *drawing) edges() []box {
	edges := slices.Clone(d.across)
	for _, f := range d.fills {
		edges = append(edges, box{f.left, f.top, f.right, f.top}, box{f.left, f.bottom, f.right, f.bottom})
	}
	return joinAcross(edges)
}

// between returns those of rules, which go across and are in order, that lie between two heights.
func between(rules []box, top, bottom float32) []box {
	at := func(y float32) int {
		i, _ := slices.BinarySearchFunc(rules, y, func(r box, y float32) int {
			if r.top < y {
				return -1
			}
			return 1
		})
		return i
	}
	from := at(top)
	return rules[from:max(from, at(bottom))]
}

// isRuledApart reports whether a line runs down between a and b, which is to its right.
func (d *drawing) isRuledApart(a, b box) bool {
	i, _ := slices.BinarySearchFunc(d.down, a.right-0.5, func(r box, x float32) int {
		if r.left < x {
			return -1
		}
		return 1
	})
	for _, r := range d.down[i:] {
		if r.left > b.left+0.5 {
			break
		}
		if r.top < a.top+a.height()/4 && r.bottom > a.bottom-a.height()/4 {
			return true
		}
	}
	return false
}

// shapes returns the boxes of the lines, shades and art.
func (d *drawing) shapes() []box {
	shapes := slices.Concat(d.across, d.down)
	for _, f := range d.fills {
		shapes = append(shapes, f.box)
	}
	for _, a := range d.art {
		shapes = append(shapes, a.box)
	}
	return shapes
}

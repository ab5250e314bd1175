package pdf

import "math"

// A box is a rectangle whose y axis points down.
type box struct{ left, top, right, bottom float32 }

func (b box) width() float32  { return b.right - b.left }
func (b box) height() float32 { return b.bottom - b.top }
func (b box) area() float32   { return b.width() * b.height() }
func (b box) centre() float32 { return (b.left + b.right) / 2 }
func (b box) middle() float32 { return (b.top + b.bottom) / 2 }

// bounds returns b. It lets anything that has a box be passed to [bounds].
func (b box) bounds() box { return b }

// bounds returns the smallest box that holds all of list, which must not be empty.
func bounds[T interface{ bounds() box }](list []T) box {
	b := list[0].bounds()
	for _, v := range list[1:] {
		b = b.union(v.bounds())
	}
	return b
}

// grown returns b with d added on every side.
func (b box) grown(d float32) box { return box{b.left - d, b.top - d, b.right + d, b.bottom + d} }

// within returns the part of b that lies in o. Its width or height is negative if there is none.
func (b box) within(o box) box {
	return box{max(b.left, o.left), max(b.top, o.top), min(b.right, o.right), min(b.bottom, o.bottom)}
}

func (b box) meets(o box) bool { return b.overlap(o) >= 0 && b.level(o) >= 0 }

func (b box) contains(o box) bool { return b.union(o) == b }

// holds reports whether the centre of o is in b.
func (b box) holds(o box) bool {
	return b.meets(box{o.centre(), o.middle(), o.centre(), o.middle()})
}

// level returns the height that b and o share, or minus the gap between them.
func (b box) level(o box) float32 { return min(b.bottom, o.bottom) - max(b.top, o.top) }

func (b box) union(o box) box {
	return box{min(b.left, o.left), min(b.top, o.top), max(b.right, o.right), max(b.bottom, o.bottom)}
}

// overlap returns the width that b and o share, or minus the gap between them.
func (b box) overlap(o box) float32 { return min(b.right, o.right) - max(b.left, o.left) }

// turned returns b after n quarter turns anticlockwise about the origin.
func (b box) turned(n int) box {
	for range n & 3 {
		b = box{b.top, -b.right, b.bottom, -b.left}
	}
	return b
}

// rect converts a box that is in fractions of the page.
func (b box) rect() Rect {
	round := func(v float32) float64 { return math.Round(float64(v)*1e4) / 1e4 }
	return Rect{X: round(b.left), Y: round(b.top), W: round(b.width()), H: round(b.height())}
}

func abs(v float32) float32 { return max(v, -v) }

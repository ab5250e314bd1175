package pdf

import "math"

// A box is a rectangle whose y axis points down.
type box struct{ left, top, right, bottom float32 }

func (b box) width() float32 { return b.right - b.left }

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
	return Rect{X: round(b.left), Y: round(b.top), W: round(b.width()), H: round(b.bottom - b.top)}
}

func abs(v float32) float32 { return max(v, -v) }

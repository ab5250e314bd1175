package pdf

import (
	"slices"
)

// How far margins reach, in fractions of the page.
const (
	marginDepth = 0.09
	blockDepth  = 0.2 // of a title block, which only its repeated rows can fill
)

// setMarginsAside moves running heads and feet, watermarks and line numbers from
// each sheet's runs to its margins, and drops the lines and logos that go with them.
func setMarginsAside(sheets []*sheet, body float32) {
	setLineNumbersAside(sheets)
	v := newSurvey(sheets, body)
	for i, s := range sheets {
		top, bottom := v.runningRows(s, i, false), v.runningRows(s, i, true)
		inner := box{0, 0, s.width, s.height}
		for _, r := range top {
			inner.top = max(inner.top, s.shown(r.box).bottom)
		}
		for _, r := range bottom {
			inner.bottom = min(inner.bottom, s.shown(r.box).top)
		}
		s.setAside(func(r *run) bool { return slices.Contains(top, r) || slices.Contains(bottom, r) || v.isStamp(s, i, r) })
		v.dropDecoration(s, inner)
	}
}

func (s *sheet) setAside(isMargin func(*run) bool) {
	margins, runs := partition(s.runs, isMargin)
	s.margins, s.runs = append(s.margins, margins...), runs
}

// isStamp reports whether a run is a watermark, or a note that every page has up its side.
func (v *survey) isStamp(s *sheet, page int, r *run) bool {
	if r.slanted && r.size > 2*v.body {
		return true
	}
	return v.isAside(s, r) && !r.isMarker() && v.times(s, page, r) >= max(v.often(), v.pages/3)
}

// dropShapes drops the lines, shades and art for whose box drop returns true.
func (d *drawing) dropShapes(drop func(box) bool) {
	d.across = slices.DeleteFunc(d.across, drop)
	d.down = slices.DeleteFunc(d.down, drop)
	d.fills = slices.DeleteFunc(d.fills, func(f fill) bool { return drop(f.box) })
	d.art = slices.DeleteFunc(d.art, func(a art) bool { return drop(a.box) })
}

// dropDecoration drops what is drawn on page after page around the text or behind
// it. The running head and foot end at inner.
func (v *survey) dropDecoration(s *sheet, inner box) {
	text := inner
	if len(s.runs) > 0 {
		text = s.shown(bounds(s.runs))
	}
	s.dropShapes(func(b box) bool {
		at := s.shown(b)
		if at.middle() < inner.top || at.middle() > inner.bottom {
			return true
		}
		if v.shapes[rounded(b)] < v.often() {
			return false
		}
		inHead := at.bottom < max(inner.top+v.body, marginDepth*s.height) && at.middle() < text.top
		inFoot := at.top > min(inner.bottom-2*v.body, (1-marginDepth)*s.height) && at.middle() > text.bottom
		atSide := at.height() > 0.75*s.height && (at.right < text.left || at.left > text.right)
		bleeds := !s.paper().grown(-snap).contains(b) && b.area() < s.paper().area()/4
		isOutside := inHead || inFoot || atSide
		return isOutside || bleeds
	})
	s.fills = slices.DeleteFunc(s.fills, func(f fill) bool { return f.area() > 0.85*s.paper().area() })
	s.art = slices.DeleteFunc(s.art, func(a art) bool {
		isBehind := func(r *run) bool { return r.isProse() && a.meets(r.box) }
		onEveryPage := v.shapes[rounded(a.box)] >= max(3, v.pages/2)
		return onEveryPage && !a.contains(s.paper().grown(-5*snap)) && slices.ContainsFunc(s.runs, isBehind)
	})
}

package pdf

import "slices"

// dropStruck drops the glyphs that are struck through, and the lines that strike them.
// Such a line starts and ends with its text, as one that only crosses some does not.
func (s *sheet) dropStruck(glyphs []glyph) []glyph {
	strikes := func(g glyph) []box {
		level := between(s.across, g.baseline-0.45*g.size, g.baseline-0.15*g.size)
		if len(level) == 0 || int(g.turns) != s.turns {
			return nil
		}
		return filter(level, func(r box) bool { return r.left < g.centre() && g.centre() < r.right })
	}
	inked := map[box][]glyph{}
	for _, g := range glyphs {
		for _, r := range strikes(g) {
			inked[r] = append(inked[r], g)
		}
	}
	struck := map[box]bool{}
	for r, crossed := range inked {
		text, em := bounds(crossed), crossed[0].size
		isUnbroken := text.width() < 1.5*em*float32(len(crossed))
		struck[r] = isUnbroken && abs(r.left-text.left) < em/2 && abs(r.right-text.right) < em/2
	}
	isStrike := func(r box) bool { return struck[r] }
	kept, after := glyphs[:0], false
	for _, g := range glyphs {
		if slices.ContainsFunc(strikes(g), isStrike) {
			s.struck, after = true, true
			// The glyph before takes its place, or the line would seem to have two cells.
			if len(kept) > 0 && last(kept).baseline == g.baseline && g.left-last(kept).right < cellGap*g.size {
				kept[len(kept)-1].right = g.right
			}
			continue
		}
		g.afterStruck, after = after, false
		kept = append(kept, g)
	}
	s.across = slices.DeleteFunc(s.across, isStrike)
	return kept
}

// dropUnderlines drops the lines that underline text, since they divide nothing.
func (s *sheet) dropUnderlines() {
	under := map[box]bool{}
	for _, r := range s.runs {
		for _, rule := range between(s.across, r.baseline-0.5*r.size, r.baseline+0.25*r.size) {
			if !r.sideways && rule.left > r.left-0.3*r.size && rule.right < r.right+0.3*r.size {
				under[rule] = true
			}
		}
	}
	s.across = slices.DeleteFunc(s.across, func(rule box) bool { return under[rule] })
}

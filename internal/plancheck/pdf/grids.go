package pdf

import "slices"

// A grid is a table with lines between its columns. It is found as a stack of
// lines of one length, some of which are joined by lines that run down.

// maxStackRules is the most lines across that a page may have for grids to be looked for.
const maxStackRules = 1500

// takeGrids takes the sheet's grids, with their text.
func (l *layout) takeGrids() []*block {
	if len(l.down) == 0 || len(l.across) > maxStackRules || len(l.down) > maxStackRules {
		return nil
	}
	var grids []*block
	for _, stack := range l.stacks() {
		for _, area := range l.gridAreas(stack) {
			taken := slices.ContainsFunc(grids, func(g *block) bool { return g.meets(area.grown(-snap)) })
			if !taken && l.isGrid(area) {
				grids = append(grids, l.newTable(l.take(func(r *run) bool { return area.holds(r.box) }), area))
			}
		}
	}
	return grids
}

// stacks groups the lines that start and end together, the longest first, each from the top.
func (l *layout) stacks() [][]box {
	var stacks [][]box
	for _, rule := range l.across {
		i := slices.IndexFunc(stacks, func(s []box) bool { return sameLength(s[0], rule) })
		if i >= 0 {
			stacks[i] = append(stacks[i], rule)
		} else if rule.width() > 5*l.body {
			stacks = append(stacks, []box{rule})
		}
	}
	return sortedBy(stacks, func(s []box) float32 { return -s[0].width() })
}

func sameLength(a, b box) bool { return abs(a.left-b.left) < 2*snap && abs(a.right-b.right) < 2*snap }

// A bandKind says what lies between two lines of a stack.
type bandKind int

const (
	foreign  bandKind = iota // prose, a caption or white space: no table goes on through it
	spanning                 // one line of text, which may head the rows below
	spaced                   // cells with only space between them
	divided                  // cells with lines between them
)

// A band is the area between two lines of a stack.
type band struct {
	box
	kind bandKind
}

// gridAreas returns the parts of a stack that may be grids.
func (l *layout) gridAreas(stack []box) []box {
	// A table that goes on over the page may lack its first or last line.
	extent := bounds(stack)
	for _, rule := range l.dividers(extent) {
		if rule.top < extent.top-l.body && rule.bottom > extent.top-snap && rule.top < stack[0].top-l.body {
			stack = slices.Insert(stack, 0, box{extent.left, rule.top, extent.right, rule.top})
		}
		if rule.bottom > last(stack).top+l.body && rule.top < extent.bottom+snap {
			stack = append(stack, box{extent.left, rule.bottom, extent.right, rule.bottom})
		}
	}
	var bands []band
	for i := range stack[1:] {
		area := bounds(stack[i : i+2])
		bands = append(bands, band{area, l.bandKind(area)})
	}
	for i := 1; i+1 < len(bands); i++ {
		if l.partsTables(bands[i-1], bands[i], bands[i+1]) {
			bands[i].kind = foreign
		}
	}
	var areas []box
	for _, rows := range chunks(bands, func(sofar []band, b band) bool { return sofar[0].kind != foreign && b.kind != foreign }) {
		if !slices.ContainsFunc(rows, func(b band) bool { return b.kind == divided }) {
			continue
		}
		for rows[0].kind == spanning {
			rows = rows[1:]
		}
		for last(rows).kind == spanning {
			rows = rows[:len(rows)-1]
		}
		areas = append(areas, bounds(rows))
	}
	return areas
}

// partsTables reports whether a band lies between two tables of one width, as the second's
// title may. Then the frame stops at it, or the columns on either side are not the same.
func (l *layout) partsTables(above, b, below band) bool {
	if b.kind == divided || above.kind != divided || below.kind != divided || b.height() < 2*snap || l.isFramed(b.box) {
		return false
	}
	upper, lower := l.dividers(above.grown(-2*snap)), l.dividers(below.grown(-2*snap))
	hasOwn := func(these, those []box) bool {
		return !all(these, func(r box) bool {
			return slices.ContainsFunc(those, func(other box) bool { return abs(r.left-other.left) < snap })
		})
	}
	return l.isFramed(above.box) && l.isFramed(below.box) || hasOwn(upper, lower) && hasOwn(lower, upper)
}

// isFramed reports whether a line runs down the left side of a band.
func (l *layout) isFramed(band box) bool {
	return slices.ContainsFunc(l.down, func(r box) bool { return abs(r.left-band.left) < 2*snap && r.level(band) > band.height()-2*snap })
}

// dividers returns the lines that run down within the width of an area, its sides apart.
func (l *layout) dividers(area box) []box {
	return filter(l.down, func(r box) bool {
		return r.left > area.left+2*snap && r.left < area.right-2*snap && r.level(area) > -snap
	})
}

func (l *layout) bandKind(band box) bandKind {
	lines := splitLines(l.runsIn(band))
	overhangs := func(row line) bool { return row[0].left < band.left-l.body || last(row).right > band.right+l.body }
	if slices.ContainsFunc(lines, overhangs) {
		return foreign
	}
	divides := func(r box) bool {
		touches := r.top < band.top+snap || r.bottom > band.bottom-snap
		return touches && r.height() > 0.8*l.body && r.level(band) > min(l.body/2, band.height()/2)
	}
	if slices.ContainsFunc(l.dividers(band), divides) {
		return divided
	}
	switch {
	case slices.ContainsFunc(lines, func(row line) bool { return row.label() != "" }):
		return foreign
	case band.height() < 2*snap: // a double line
		return spanning
	case len(lines) == 0:
		return foreign
	}
	prose := count(lines, func(row line) bool { return all(row.body(), (*run).isProse) })
	if slices.ContainsFunc(lines, line.hasCells) && 2*prose < len(lines) && len(lines) <= 12 {
		return spaced
	}
	isOneLine := len(lines) == 1 && band.height() < 2.6*lines[0][0].size
	if isOneLine || len(lines) <= 3 && l.isFramed(band) {
		return spanning
	}
	return foreign
}

// isGrid tells a table from a plan, a chart or the frame of a page, which have lines too.
func (l *layout) isGrid(area box) bool {
	runs := filter(l.runsIn(area), func(r *run) bool { return !r.sideways })
	lines := splitLines(runs)
	if !slices.ContainsFunc(lines, func(row line) bool { return len(row) > 1 }) {
		return false
	}
	across, down := between(l.across, area.top+snap, area.bottom-snap), l.dividers(area.grown(-snap/2))
	across = filter(across, func(r box) bool { return r.overlap(area) > snap })
	// In a drawing, lines pass through shapes and stop in the open.
	crossed := count(l.art, func(a art) bool {
		inner := a.grown(-snap)
		cuts := func(r box) bool { return inner.overlap(r) >= 0 && inner.level(r) >= 0 }
		return area.holds(a.box) && (slices.ContainsFunc(across, cuts) || slices.ContainsFunc(down, cuts))
	})
	if crossed > 1 || len(across)+len(down) > 4*len(runs)+40 {
		return false
	}
	var inked float32
	for _, row := range lines {
		inked += row.bounds().height()
	}
	if inked < 0.12*area.height() && len(across) < 2*len(lines) || inked < 0.03*area.height() {
		return false
	}
	// No cell holds a whole column of a page.
	ys := []float32{area.top}
	for _, r := range across {
		ys = append(ys, r.top)
	}
	prose := map[int]int{}
	for _, row := range lines {
		if row.main().isProse() && row.main().size > 0.9*l.body {
			i, _ := slices.BinarySearch(ys, row.main().middle())
			prose[i]++
		}
	}
	for _, n := range prose {
		if n >= 16 && 2*n > len(lines) {
			return false
		}
	}
	return true
}

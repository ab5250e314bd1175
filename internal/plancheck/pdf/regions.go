package pdf

import (
	"maps"
	"math"
	"slices"
)

// A page is divided by recursive XY-cut: at the tallest strip of white that has
// columns on both sides, into what is above, left, right and below.

const (
	maxCuts    = 12 // deep
	maxGutters = 64 // that are tried at each depth
)

// An item is something that no cut may pass through: a run, a table or figure, or a line.
type item struct {
	box
	run   *run
	solid *block
}

func (it item) isRule() bool { return it.run == nil && it.solid == nil }

func (l *layout) items(solids []*block) []item {
	var items []item
	for _, row := range splitLines(l.runs) {
		for i, r := range row {
			it := item{box: r.box, run: r}
			// Lines that are set tight still count as one above the other.
			it.top, it.bottom = it.top+0.15*r.size, it.bottom-0.15*r.size
			if i+1 < len(row) && row[i+1].order == r.order+1 && r.marks(row[i+1]) {
				it.right = row[i+1].right // a hanging number is no column
			}
			items = append(items, it)
		}
	}
	for _, b := range solids {
		items = append(items, item{box: b.grown(-1), solid: b})
	}
	for _, edge := range l.edges {
		inSolid := slices.ContainsFunc(solids, func(b *block) bool { return b.grown(snap).contains(edge) })
		if edge.width() > 4*l.body && !inSolid {
			items = append(items, item{box: box{edge.left + snap, edge.top, edge.right - snap, edge.top}})
		}
	}
	return sortedBy(items, func(it item) float32 { return it.top })
}

// A cut divides items[from:to] at x.
type cut struct {
	x        float32
	from, to int
	aside    bool // one side holds notes on the other, and is no column of its own
	height   float32
}

// arrange returns the blocks that items, which are in order from the top, make.
func (l *layout) arrange(items []item, depth int) []*block {
	var best cut
	if depth < maxCuts {
		slabs := slabs(items)
		for _, x := range l.gutters(items) {
			for _, c := range l.cutsAt(items, slabs, x) {
				if c.height > best.height+l.body {
					best = c
				}
			}
		}
	}
	if best.height == 0 {
		return l.flow(items)
	}
	leftItems, rightItems := partition(items[best.from:best.to], func(it item) bool { return it.left < best.x })
	left, right := l.arrange(leftItems, depth+1), l.arrange(rightItems, depth+1)
	both := slices.Concat(left, right)
	if best.aside {
		both = interleave(left, right, l.body/2)
	}
	return slices.Concat(l.arrange(items[:best.from], depth+1), both, l.arrange(items[best.to:], depth+1))
}

// interleave merges two lists of blocks from the top down. One of the first goes
// before one of the second unless it starts more than slack lower.
func interleave(first, second []*block, slack float32) []*block {
	var merged []*block
	for len(first) > 0 && len(second) > 0 {
		if first[0].top <= second[0].top+slack {
			merged, first = append(merged, first[0]), first[1:]
		} else {
			merged, second = append(merged, second[0]), second[1:]
		}
	}
	return slices.Concat(merged, first, second)
}

// A span is a range of items.
type span struct{ from, to int }

// slabs divides items wherever white runs right across them.
func slabs(items []item) []span {
	var found []span
	var bottom float32
	for i, it := range items {
		if i == 0 || it.top > bottom {
			found, bottom = append(found, span{from: i}), it.bottom
		}
		found[len(found)-1].to, bottom = i+1, max(bottom, it.bottom)
	}
	return found
}

// gutters returns where a column might start, from the left: just before the commonest left edges.
func (l *layout) gutters(items []item) []float32 {
	if len(items) < 2 {
		return nil
	}
	first := bounds(items).left + 3*l.body
	starts := map[float32]int{}
	for _, it := range items {
		if it.left > first {
			starts[float32(math.Floor(float64(it.left)/2))*2-0.5]++
		}
	}
	xs := sortedBy(slices.Sorted(maps.Keys(starts)), func(x float32) int { return -starts[x] })
	xs = xs[:min(len(xs), maxGutters)]
	slices.Sort(xs)
	return xs
}

// cutsAt returns the cuts that can be made at x.
func (l *layout) cutsAt(items []item, slabs []span, x float32) []cut {
	isOpen := func(s span) bool {
		return !slices.ContainsFunc(items[s.from:s.to], func(it item) bool { return it.left < x && it.right > x })
	}
	var cuts []cut
	for _, stretch := range chunks(slabs, func(sofar []span, next span) bool { return isOpen(last(sofar)) && isOpen(next) }) {
		if !isOpen(stretch[0]) {
			continue
		}
		whole := span{stretch[0].from, last(stretch).to}
		// Text between two lines that cross the gutter is likely to be a row of a table.
		isInner := whole.from > 0 && whole.to < len(items)
		ruled := isInner && items[whole.from-1].isRule() && items[whole.to].isRule()
		try := func(s span, judge func(left, right side) bool, aside bool) bool {
			left, right := sides(items[s.from:s.to], x)
			ok := !left.isEmpty() && !right.isEmpty() && judge(left, right)
			if ok {
				cuts = append(cuts, cut{x, s.from, s.to, aside, bounds(items[s.from:s.to]).height()})
			}
			return ok
		}
		if !ruled && try(whole, areTextAndNotes, true) {
			continue
		}
		stories, found := stories(items, stretch, x), false
		if !ruled && len(stories) > 1 && try(whole, areParallel, false) {
			continue
		}
		for _, story := range stories {
			inTable := ruled || len(stories) > 1
			found = try(story, func(left, right side) bool { return areColumns(left, right, inTable) }, false) || found
		}
		if !found {
			try(whole, bothRunOn, false)
		}
	}
	return cuts
}

// stories divides slabs wherever all the text above is drawn before all the text
// below, and returns the parts that reach across x. Nearly every program draws a
// page column by column and a table row by row, so columns stay in one part.
func stories(items []item, slabs []span, x float32) []span {
	earliest := make([]int, len(slabs)+1) // the first to be drawn, from each slab on
	earliest[len(slabs)] = math.MaxInt
	for i, s := range slices.Backward(slabs) {
		earliest[i] = earliest[i+1]
		for _, it := range items[s.from:s.to] {
			if it.run != nil {
				earliest[i] = min(earliest[i], it.run.order)
			}
		}
	}
	var found []span
	open := span{from: slabs[0].from}
	latest, start := -1, open.from
	for i, s := range slabs {
		for _, it := range items[s.from:s.to] {
			if it.run != nil {
				latest = max(latest, it.run.order)
			}
		}
		if latest > earliest[i+1] {
			continue
		}
		left, right := sides(items[open.from:s.to], x)
		switch n := len(found); {
		case n > 0 && found[n-1].to == open.from && carriesOn(items[found[n-1].from:open.from], left, right, x):
			found[n-1].to, start = s.to, s.to
		case !left.isEmpty() && !right.isEmpty():
			found, start = append(found, span{start, s.to}), s.to
		case left.isEmpty():
			start = s.to
		}
		open.from = s.to
	}
	return found
}

// carriesOn reports whether two sides are more of the columns above them, and not what follows.
func carriesOn(above []item, left, right side, x float32) bool {
	if len(left.runs) == 0 {
		return true
	}
	leftAbove, rightAbove := sides(above, x)
	if len(leftAbove.runs) == 0 || len(rightAbove.runs) == 0 {
		return true // the order of drawing says nothing beside a figure
	}
	return right.isEmpty() && rightAbove.runs[0].order < leftAbove.runs[0].order
}

package pdf

import "slices"

// clusters returns the areas in which art and lines touch, and which are more than a box around some text.
func (l *layout) clusters(tables []*block) []box {
	type shape struct {
		box
		weight int // towards being a drawing
	}
	const drawn = 12
	var shapes []shape
	add := func(b box, weight int) {
		inTable := slices.ContainsFunc(tables, func(t *block) bool { return t.grown(snap).holds(b) })
		if !inTable || weight == drawn {
			shapes = append(shapes, shape{b, weight})
		}
	}
	for _, a := range l.art {
		switch side := min(a.width(), a.height()); {
		case a.picture && side >= minFigure:
			add(a.box, drawn)
		case side >= minFigure && slices.ContainsFunc(l.runsIn(a.box), (*run).isProse):
			add(a.box, 1) // a panel
		case side >= 1.5*minFigure:
			add(a.box, drawn)
		case side >= minFigure && len(l.runsIn(a.box)) == 0:
			add(a.box, drawn-1)
		default:
			add(a.box, drawn/3)
		}
	}
	for _, f := range l.fills[:min(len(l.fills), maxStackRules)] {
		if !slices.ContainsFunc(l.runs, func(r *run) bool { return f.holds(r.box) }) {
			add(f.box, drawn/4)
		}
	}
	for _, r := range l.down {
		add(r, 2)
	}
	if len(shapes) == 0 {
		return nil
	}
	for _, r := range l.across {
		add(r, 0)
	}
	var areas []box
	for _, cluster := range touching(shapes, l.paper()) {
		weight, hasArt := 0, false
		for _, s := range cluster {
			weight, hasArt = weight+s.weight, hasArt || s.weight > 2
		}
		area := bounds(cluster)
		switch {
		case weight < drawn && (weight < drawn/3 || !l.isCaptionedFigure(area)):
		case !l.hasProse(area):
			areas = append(areas, area)
		case hasArt: // the lines may have joined it to a frame or a panel of text
			art := filter(cluster, func(s shape) bool { return s.weight > 2 })
			for _, part := range touching(art, l.paper()) {
				if len(part) > 2 || part[0].weight == drawn {
					areas = append(areas, bounds(part))
				}
			}
		}
	}
	return areas
}

// touching groups shapes that are within about [clusterGap] of each other. It paints
// them on a coarse raster, so that thousands of them take no longer than their number.
func touching[T interface{ bounds() box }](shapes []T, paper box) [][]T {
	const maxSide = 400
	step := max(clusterGap/2, paper.width()/maxSide, paper.height()/maxSide)
	w, h := int(paper.width()/step)+3, int(paper.height()/step)+3
	at := func(x, y float32) (int, int) {
		return min(max(int((x-paper.left)/step), 0), w-3), min(max(int((y-paper.top)/step), 0), h-3)
	}
	// Each shape is marked at its corners, and sums over the marks fill it in.
	paint := make([]int32, w*h)
	for _, s := range shapes {
		b := s.bounds()
		left, top := at(b.left, b.top)
		right, bottom := at(b.right+step, b.bottom+step)
		paint[top*w+left]++
		paint[top*w+right+1]--
		paint[(bottom+1)*w+left]--
		paint[(bottom+1)*w+right+1]++
	}
	for i := 1; i < len(paint); i++ {
		paint[i] += paint[i-1] // every row sums to zero
	}
	for i := w; i < len(paint); i++ {
		paint[i] += paint[i-w]
	}
	var groups [][]T
	for _, s := range shapes {
		x, y := at(s.bounds().left, s.bounds().top)
		if paint[y*w+x] > 0 {
			groups = append(groups, nil)
			flood(paint, w, y*w+x, int32(-len(groups)))
		}
		group := -paint[y*w+x] - 1
		if group >= 0 {
			groups[group] = append(groups[group], s)
		}
	}
	return groups
}

// flood writes a negative mark over the painted cells that are connected to start.
func flood(paint []int32, width, start int, mark int32) {
	paint[start] = mark
	for todo := []int{start}; len(todo) > 0; {
		i := last(todo)
		todo = todo[:len(todo)-1]
		for _, next := range [...]int{i - 1, i + 1, i - width, i + width} {
			if next >= 0 && next < len(paint) && paint[next] > 0 {
				paint[next], todo = mark, append(todo, next)
			}
		}
	}
}

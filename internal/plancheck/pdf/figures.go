package pdf

import "slices"

// Sizes in points.
const (
	minFigure  = 34 // on its shorter side; anything smaller is an icon, a tick or a bracket
	clusterGap = 6  // shapes that are closer belong together
)

// takeFigures takes the sheet's pictures and drawings, with their labels. It returns
// them together with tables, and apart from the ones that text is printed over.
func (l *layout) takeFigures(tables []*block) (solids, backdrops []*block) {
	var areas []box
	for _, area := range l.clusters(tables) {
		if l.hasProse(area) {
			backdrops = append(backdrops, &block{box: area, kind: Figure})
		} else {
			areas = append(areas, area)
		}
	}
	for i, area := range areas {
		areas[i] = l.framed(area)
	}
	areas = filter(l.gathered(areas, tables), func(b box) bool { return min(b.width(), b.height()) >= minFigure })
	for _, area := range areas {
		area = l.withoutCaption(l.withLabels(area))
		figure := &block{box: area, kind: Figure}
		i := slices.IndexFunc(tables, func(t *block) bool { return t.grown(snap).contains(area) })
		if i >= 0 {
			tables[i].inner = append(tables[i].inner, figure)
			continue
		}
		figure.inner, tables = partition(tables, func(t *block) bool { return area.holds(t.box) })
		figure.lines = labels(l.take(func(r *run) bool { return area.holds(r.box) }))
		solids = append(solids, figure)
	}
	isLarge := func(b *block) bool { return min(b.width(), b.height()) >= 2*minFigure }
	return append(solids, tables...), filter(backdrops, isLarge)
}

func (l *layout) isBodyProse(r *run) bool { return r.isProse() && r.size > 0.93*l.body && !r.sideways }

// hasProse reports whether an area holds more running text than a drawing's labels and caption would.
func (l *layout) hasProse(area box) bool {
	runs := l.runsIn(area)
	prose := count(runs, func(r *run) bool { return l.isBodyProse(r) && !r.bold })
	titles := count(runs, func(r *run) bool { return r.size > 1.8*l.body && len(r.words) > 1 })
	return prose >= 4 || titles >= 2
}

// framed returns the frame or panel that is drawn around an area, or else the area.
func (l *layout) framed(area box) box {
	var left, right box
	for _, r := range l.down {
		if r.level(area) < area.height()-snap {
			continue
		}
		if r.left < area.left+snap {
			left = r
		} else if r.left > area.right-snap && right == (box{}) {
			right = r
		}
	}
	var frames []box
	if left.height() > 0 && abs(left.top-right.top) < clusterGap && abs(left.bottom-right.bottom) < clusterGap {
		frames = append(frames, left.union(right))
	}
	for _, f := range l.fills {
		if f.grown(snap).contains(area) {
			frames = append(frames, f.box)
		}
	}
	for _, frame := range slices.Backward(sortedBy(frames, box.area)) {
		if frame.area() < 0.85*l.paper().area() && !l.hasProse(frame) {
			return frame.union(area)
		}
	}
	return area
}

// gathered joins areas that are near each other with no prose, caption or table between them.
func (l *layout) gathered(areas []box, tables []*block) []box {
	const most = 400
	areas = sortedBy(areas, func(b box) float32 { return -b.area() })
	areas = areas[:min(len(areas), most)]
	belong := func(a, b box) bool {
		if a.meets(b) {
			return true
		}
		if !a.grown(3 * l.body).meets(b) {
			return false
		}
		isBetween := func(c box) bool { return a.union(b).meets(c) && !a.holds(c) && !b.holds(c) }
		divides := func(r *run) bool { return isBetween(r.box) && (l.isBodyProse(r) || line{r}.label() != "") }
		if slices.ContainsFunc(l.runs, divides) || slices.ContainsFunc(tables, func(t *block) bool { return isBetween(t.box) }) {
			return false
		}
		first, second := l.captionOf(a), l.captionOf(b)
		return first == "" || second == "" || first == second
	}
	for i := 0; i < len(areas); i++ {
		for j := 0; j < len(areas); j++ {
			if j != i && belong(areas[i], areas[j]) {
				areas[min(i, j)] = areas[i].union(areas[j])
				areas = slices.Delete(areas, max(i, j), max(i, j)+1)
				i, j = min(i, j), -1
			}
		}
	}
	return areas
}

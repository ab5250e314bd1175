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
		if i := slices.IndexFunc(tables, func(t *block) bool { return t.grown(snap).contains(area) }); i >= 0 {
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
		if group := -paint[y*w+x] - 1; group >= 0 {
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
		return !slices.ContainsFunc(l.runs, divides) && !slices.ContainsFunc(tables, func(t *block) bool { return isBetween(t.box) }) &&
			(l.captionOf(a) == "" || l.captionOf(b) == "" || l.captionOf(a) == l.captionOf(b))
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

// captionOf returns the label of a caption that stands in an area, or else just above or below it.
func (l *layout) captionOf(area box) string {
	around := box{area.left, area.top - 3*l.body, area.right, area.bottom + 4*l.body}
	for _, row := range slices.Concat(splitLines(l.runsIn(area)), splitLines(l.runsIn(around))) {
		if label := row.label(); label != "" {
			return label
		}
	}
	return ""
}

func (l *layout) isCaptionedFigure(area box) bool {
	label := l.captionOf(area)
	return label != "" && !namesTable(label) && min(area.width(), area.height()) >= minFigure
}

// withLabels extends an area over the short texts around it.
func (l *layout) withLabels(area box) box {
	isLabel := func(r *run) bool {
		if area.holds(r.box) {
			return !l.isBodyProse(r)
		}
		reach := 1.2 * r.size
		if r.isFigure() || r.size < 0.9*l.body {
			reach = 2.5 * r.size // as the figures along an axis stand off from it
		}
		if !area.grown(reach).meets(r.box) || r.isProse() || r.size > 1.05*l.body || r.bold && r.size > 0.93*l.body {
			return false
		}
		// The last line of a paragraph is short too, and so are its number and the first words of a caption.
		belongs := func(other *run) bool {
			next := other.order == r.order-1 || other.order == r.order+1 || abs(other.left-r.left) < 1 && other.top < r.top
			return next && other.isProse() && other.grown(2*r.size).meets(r.box) && abs(other.size-r.size) < 0.5
		}
		return line{r}.label() == "" && !slices.ContainsFunc(l.runs, belongs) && !l.isInWiderRow(r, area)
	}
	for range 3 {
		for _, r := range filter(l.runs, isLabel) {
			grown := area.union(r.box)
			intrudes := func(o *run) bool {
				return grown.meets(o.grown(-1)) && !area.meets(o.grown(-1)) && (l.isBodyProse(o) || line{o}.label() != "")
			}
			if !slices.ContainsFunc(l.runs, intrudes) {
				area = grown
			}
		}
	}
	return area
}

// isInWiderRow reports whether r is a cell in a row that reaches well past the side of an area.
func (l *layout) isInWiderRow(r *run, area box) bool {
	i := slices.Index(l.runs, r)
	for _, step := range []int{-1, 1} {
		for j := i + step; j >= 0 && j < len(l.runs) && l.runs[j].level(r.box) > 0; j += step {
			if l.runs[j].overlap(area) < -4*r.size {
				return true
			}
		}
	}
	return false
}

// withoutCaption cuts a caption that stands within a figure's frame off its top or bottom.
func (l *layout) withoutCaption(area box) box {
	lines := splitLines(l.runsIn(area))
	for i, row := range lines {
		if row.label() == "" {
			continue
		}
		text := row.bounds()
		for _, next := range lines[i+1:] {
			if abs(next[0].size-row[0].size) > 0.5 || next.bounds().top-text.bottom > row[0].size/2 {
				break
			}
			text = text.union(next.bounds())
		}
		switch reach := 2.5 * row[0].size; {
		case text.top < area.top+reach && text.bottom < area.middle():
			area.top = text.bottom + snap
		case text.bottom > area.bottom-reach && text.top > area.middle():
			area.bottom = text.top - snap
		}
	}
	return area
}

// labels groups the text of a figure. Each label is one line, however it wraps.
func labels(runs []*run) []line {
	sameLabel := func(label []*run, r *run) bool {
		prev := last(label)
		if prev.turns != r.turns {
			return false
		}
		if r.sideways {
			return prev.grown(r.size / 2).meets(r.box)
		}
		below := r.baseline > prev.baseline && r.baseline-prev.baseline < 1.5*r.size && r.overlap(prev.box) > 0
		beside := abs(r.baseline-prev.baseline) < r.size/2 && r.left > prev.right && prev.marks(r)
		return below && !(r.isFigure() && prev.isFigure()) || beside
	}
	var found []line
	for _, label := range chunks(sortedBy(runs, orderOf), sameLabel) {
		found = append(found, label)
	}
	return found
}

package pdf

import "slices"

// withLabels extends an area over the short texts around it, and over those around them.
func (l *layout) withLabels(area box) box {
	isText := func(r *run) bool { return l.isBodyProse(r) || line{r}.label() != "" }
	for range 3 {
		for _, r := range filter(l.runs, func(r *run) bool { return l.isLabel(r, area) }) {
			grown := area.union(r.box)
			intrudes := func(o *run) bool { return grown.meets(o.grown(-1)) && !area.meets(o.grown(-1)) && isText(o) }
			if grown != area && !slices.ContainsFunc(l.runs, intrudes) {
				area = grown
			}
		}
	}
	return area
}

// isLabel reports whether r labels the drawing in an area.
func (l *layout) isLabel(r *run, area box) bool {
	if area.holds(r.box) {
		return !l.isBodyProse(r)
	}
	reach := 1.2 * r.size
	if r.isFigure() || r.size < 0.9*l.body {
		reach = 2.5 * r.size // as the figures along an axis stand off from it
	}
	isHeading := r.size > 1.05*l.body || r.bold && r.size > 0.93*l.body
	if !area.grown(reach).meets(r.box) || r.isProse() || isHeading {
		return false
	}
	return line{r}.label() == "" && !slices.ContainsFunc(l.runs, r.belongsTo) && !l.isInWiderRow(r, area)
}

// belongsTo reports whether r is the number or the short last line of the paragraph that prose is in.
func (r *run) belongsTo(prose *run) bool {
	drawnWith := prose.order == r.order-1 || prose.order == r.order+1
	isUnder := abs(prose.left-r.left) < 1 && prose.top < r.top
	isNear := prose.grown(2*r.size).meets(r.box) && abs(prose.size-r.size) < 0.5
	isJoined := drawnWith || isUnder
	return isNear && isJoined && prose.isProse()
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
		areFigures := r.isFigure() && prev.isFigure()
		return beside || below && !areFigures
	}
	var found []line
	for _, label := range chunks(sortedBy(runs, orderOf), sameLabel) {
		found = append(found, label)
	}
	return found
}

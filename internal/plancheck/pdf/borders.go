package pdf

import "slices"

// A table's columns are divided where it has lines, and then at the fewest places
// that put every two texts which stand side by side into different columns.

const maxColumns = 64

// splitPieces cuts runs at their wider spaces, where tight columns may meet.
func splitPieces(runs []*run) []*run {
	var pieces []*run
	for _, r := range runs {
		near := func(sofar []word, w word) bool { return w.left-last(sofar).right <= tightGap*r.size }
		for _, words := range chunks(r.words, near) {
			pieces = append(pieces, r.part(words))
		}
	}
	return pieces
}

// A gap is the space between two pieces of text that stand side by side.
type gap struct {
	left, right float32
	weight      float32 // how strongly it calls for a border
}

// gapsBetween returns the gap from each piece to the next on its right.
func gapsBetween(pieces []*run) []gap {
	pieces = sortedBy(pieces, func(r *run) float32 { return r.top })
	var gaps []gap
	from := 0
	for _, r := range pieces {
		for pieces[from].top < r.top-2*r.size {
			from++
		}
		var next *run
		for _, other := range pieces[from:] {
			if other.top > r.bottom {
				break
			}
			beside := other.left >= r.right && r.level(other.box) > 0.3*min(r.size, other.size)
			if beside && (next == nil || other.left < next.left) {
				next = other
			}
		}
		if next == nil {
			continue
		}
		isBullet := r.isBullet() && !r.isFigure() && next.left-r.right < 2.5*r.size
		switch {
		case isBullet:
		case next.order == r.order:
			gaps = append(gaps, gap{r.right, next.left, 0.34})
		default:
			gaps = append(gaps, gap{r.right, next.left, 1})
		}
	}
	return gaps
}

func (t *tableReader) findBorders(pieces []*run) {
	for _, r := range t.down {
		if len(t.borders) == 0 || r.left-last(t.borders) > t.em/2 {
			t.borders = append(t.borders, r.left)
		}
	}
	if len(pieces) == 0 {
		return
	}
	// Where lines divide the columns, space within one of them divides it only if most rows agree.
	var least float32 = 1
	if len(t.borders) > 1 {
		least = max(2, float32(len(t.across))/3)
	}
	gaps := gapsBetween(pieces)
	for len(t.borders) < maxColumns {
		gaps = slices.DeleteFunc(gaps, func(g gap) bool {
			return slices.ContainsFunc(t.borders, func(x float32) bool { return g.left-0.5 <= x && x <= g.right+0.5 })
		})
		x, found := bestBorder(gaps, pieces, least)
		if !found {
			break
		}
		t.borders = append(t.borders, x)
	}
	slices.Sort(t.borders)
	t.borders = t.borders[:min(len(t.borders), maxColumns)]
}

// bestBorder returns the place that lies in the most gaps and cuts through the least
// text, provided that the gaps weigh at least least.
func bestBorder(gaps []gap, pieces []*run, least float32) (x float32, found bool) {
	const cutCost = 0.3 // a header or a note may span the border
	type event struct{ x, support, cuts float32 }
	var events []event
	for _, g := range gaps {
		events = append(events, event{g.left, g.weight, 0}, event{g.right, -g.weight, 0})
	}
	for _, r := range pieces {
		events = append(events, event{r.left, 0, 1}, event{r.right, 0, -1})
	}
	events = sortedBy(events, func(e event) float32 { return e.x })
	var support, cuts, best float32
	for i, e := range events[:len(events)-1] {
		support, cuts = support+e.support, cuts+e.cuts
		width := events[i+1].x - e.x
		score := support - cutCost*cuts + min(width, 100)/1e4 // of equals, the widest
		if width > 0.5 && support > least-0.01 && score > best+1e-6 {
			x, best, found = e.x+width/2, score, true
		}
	}
	return x, found
}

// cells returns the pieces of one line by column.
func (t *tableReader) cells(pieces line) []*cell {
	var cells []*cell
	for _, r := range pieces {
		// Text may overhang its column a little.
		slack := min(0.3*r.size, r.width()/3)
		first, _ := slices.BinarySearch(t.borders, r.left+slack)
		end, _ := slices.BinarySearch(t.borders, r.right-slack)
		c := &cell{box: r.box, runs: []*run{r}, first: first, last: end}
		if len(cells) == 0 || last(cells).last < c.first {
			cells = append(cells, c)
			continue
		}
		before := last(cells)
		prev := last(before.runs)
		if prev.order == r.order {
			before.runs[len(before.runs)-1], c.runs = prev.part(slices.Concat(prev.words, r.words)), nil
		}
		before.add(c)
	}
	return cells
}

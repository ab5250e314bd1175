package pdf

import (
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"
)

// maxSplits bounds how deeply a page is divided, and so the time that it takes.
const maxSplits = 8

// splitColumns divides runs into blocks that are read one after the other:
// what is above two columns, the left one, the right one, and what is below.
func splitColumns(runs []*run, depth int) [][]*run {
	if len(runs) == 0 {
		return nil
	}
	if depth == maxSplits {
		return [][]*run{runs}
	}
	rows := splitRows(runs)
	for _, x := range gutters(runs) {
		crosses := func(r *run) bool { return r.left < x && r.right > x }
		for from := 0; from < len(rows); from++ {
			to := from
			for to < len(rows) && !slices.ContainsFunc(rows[to], crosses) {
				to++
			}
			first, end := trimMargins(rows, from, to)
			end = first + columnsEnd(rows[first:end], x)
			var left, right []*run
			for _, r := range slices.Concat(rows[first:end]...) {
				if r.left < x {
					left = append(left, r)
				} else {
					right = append(right, r)
				}
			}
			if areColumns(left, right) {
				var blocks [][]*run
				for _, part := range [][]*run{slices.Concat(rows[:first]...), left, right, slices.Concat(rows[end:]...)} {
					blocks = append(blocks, splitColumns(part, depth+1)...)
				}
				return blocks
			}
			from = to
		}
	}
	return [][]*run{runs}
}

// gutters returns where a column might start: left edges that lines of prose share.
func gutters(runs []*run) []float32 {
	area := bounds(runs)
	var edges, found []float32
	for _, r := range runs {
		if isProse(r) && r.left > area.left+area.width()/5 {
			edges = append(edges, r.left)
		}
	}
	slices.Sort(edges)
	// An indent or a hanging number may start the column, so try each edge and a little before it.
	for i := 0; i+1 < len(edges) && len(found) < 24; i++ {
		if x := edges[i] - 2; edges[i+1]-edges[i] < 2 && (len(found) == 0 || x > found[len(found)-1]+4) {
			found = append(found, columnEdge(runs, x))
			found = append(found, x)
		}
	}
	return slices.Compact(found)
}

// columnEdge moves x to the left of any paragraph numbers that hang before it.
func columnEdge(runs []*run, x float32) float32 {
	edge := x
	for _, r := range runs {
		if r.right <= x+2 && r.left > x-4*r.size && len(r.words) == 1 && marker.MatchString(r.words[0].text) {
			edge = min(edge, r.left-2)
		}
	}
	return edge
}

// trimMargins leaves a header and a footer, which stand well apart, out of rows[from:to].
func trimMargins(rows [][]*run, from, to int) (int, int) {
	apart := func(i int) bool { return rows[i][0].baseline-rows[i-1][0].baseline > 2.5*rows[i][0].size }
	if to-from > 2 && apart(from+1) && from == 0 {
		from++
	}
	if to-from > 2 && apart(to-1) && to == len(rows) {
		to--
	}
	return from, to
}

// columnsEnd returns how many rows there are before those that are drawn once
// both columns are done, such as a short heading under them.
func columnsEnd(rows [][]*run, x float32) int {
	end := len(rows)
	for end > 0 && rows[end-1][len(rows[end-1])-1].left < x {
		end--
	}
	if end == 0 || rows[0][0].order > rows[end-1][len(rows[end-1])-1].order {
		return len(rows)
	}
	lastRight := rows[end-1][len(rows[end-1])-1]
	for end < len(rows) && rows[end][0].order < lastRight.order {
		end++
	}
	return end
}

func isProse(r *run) bool { return len(r.words) >= 4 && r.width() > 9*r.size }

// areColumns tells two columns of prose from two columns of a table. Nearly
// every program draws a page column by column and a table row by row. If the
// sides alternate line by line, only sentences that run on show them to be prose.
func areColumns(left, right []*run) bool {
	if count(left, isProse) < 3 || count(right, isProse) < 2 {
		return false
	}
	all := slices.Concat(left, right)
	slices.SortFunc(all, byOrder)
	edge := slices.MinFunc(right, func(a, b *run) int { return cmp.Compare(a.left, b.left) }).left
	switches := 0
	for i := 1; i < len(all); i++ {
		if (all[i].left < edge) != (all[i-1].left < edge) {
			switches++
		}
	}
	if switches <= 2 {
		return true
	}
	return switches >= min(len(left), len(right))*3/2 && runsOn(left) && runsOn(right)
}

// runsOn reports whether most lines fill the column and stop in mid-sentence.
func runsOn(column []*run) bool {
	width, n := bounds(column).width(), 0
	for i, r := range column[1:] {
		first, _ := utf8.DecodeRuneInString(r.words[0].text)
		if isProse(column[i]) && column[i].width() > 0.75*width && unicode.IsLower(first) {
			n++
		}
	}
	return n >= 2 && 2*n >= len(column)
}

func count(runs []*run, is func(*run) bool) int {
	n := 0
	for _, r := range runs {
		if is(r) {
			n++
		}
	}
	return n
}

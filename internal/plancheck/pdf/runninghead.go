package pdf

import (
	"regexp"
	"slices"
)

// An edge is the rows of text at the top or the bottom of one page, from the outside in.
type edge struct {
	*survey
	sheet  *sheet
	page   int
	isFoot bool
	rows   [][]*run
	tagged bool // the tags cover all of the page's text, so what they leave out is no part of it
}

// inward returns how far a run is from the edge, in points.
func (e *edge) inward(r *run) float32 {
	y := e.sheet.shown(r.box).middle()
	if e.isFoot {
		return e.sheet.height - y
	}
	return y
}

func (e *edge) depth(row int) float32 { return e.inward(e.rows[row][0]) / e.sheet.height }

// isApart reports whether there is white between a row and the next.
func (e *edge) isApart(row int) bool {
	r := e.rows[row][0]
	return row+1 == len(e.rows) || e.inward(e.rows[row+1][0])-e.inward(r) > 2*r.size
}

// runningRows returns the runs of a page's running head, or of its foot.
func (v *survey) runningRows(s *sheet, page int, isFoot bool) []*run {
	e := &edge{survey: v, sheet: s, page: page, isFoot: isFoot}
	near := filter(s.runs, func(r *run) bool { return e.inward(r) < 1.5*blockDepth*s.height && !r.slanted })
	level := func(row []*run, r *run) bool { return e.inward(r)-e.inward(row[0]) < 0.6*min(r.size, row[0].size) }
	e.rows = chunks(sortedBy(near, e.inward), level)
	inner := filter(s.runs, func(r *run) bool { return s.depth(r) > marginDepth && !r.slanted })
	e.tagged = len(inner) > 0 && all(inner, func(r *run) bool { return r.tag != nil })

	n := 0
	for i := 0; i < len(e.rows) && e.depth(i) <= blockDepth; i++ {
		if e.isRunning(i, n == i) {
			n = i + 1
		} else if e.depth(i) >= marginDepth {
			break
		}
	}
	for body := n; n > 0 && body < len(e.rows) && e.joinsText(n-1, body); {
		n--
	}
	return slices.Concat(e.rows[:n]...)
}

// measurement matches a figure with a common unit. A row that has one is never taken for
// a margin, since a review must not pass over it.
var measurement = regexp.MustCompile(`(?:^|[ (=])\d[\d.,/]* ?(?:[mc]?m|in|inch|inches|ft|feet|k?N|[kM]?Pa|[pk]s[fi]|lbf?|kips?|min|%)(?:$|[ ,.)²^/])`)

// isRunning reports whether row i is part of the running head or foot, which may reach to the row before.
func (e *edge) isRunning(i int, followsHead bool) bool {
	row := e.rows[i]
	times := func(r *run) int { return e.times(e.sheet, e.page, r) }
	// The first line of the text may start as other pages do.
	isText := func(r *run) bool {
		isOwn := !e.isApart(i) && times(r) < 2
		isMidSentence := r.startsLower() && 2*times(r) < e.pages
		isBody := r.isProse() && abs(r.size-e.body) < 0.5
		return isBody && (isOwn || isMidSentence)
	}
	isSmall := func(r *run) bool { return r.size < 1.2*e.body }
	switch {
	case slices.ContainsFunc(row, isText), measurement.MatchString(line(row).text()):
		return false
	case i == 0 && e.isPageNumber():
		return e.isFoot || e.pages > 1 && isSmall(row[0])
	case e.depth(i) >= marginDepth:
		inBlock := count(row, func(r *run) bool { return isSmall(r) && times(r) >= max(3, e.pages/2) })
		varies := slices.ContainsFunc(row, func(r *run) bool { return r.isFigure() && 5*times(r) < 4*e.pages })
		return 2*inBlock >= len(row) && !varies
	}
	return slices.ContainsFunc(row, func(r *run) bool {
		isArtifact := e.tagged && r.tag == nil && isSmall(r)
		repeats := e.running[e.sheet.place(r)] || times(r) >= e.often()
		// The second line of a head may be on only a few pages.
		touchesHead := followsHead && i > 0 && e.sheet.shown(r.box).level(e.sheet.shown(bounds(e.rows[i-1]))) > -r.size/2
		isSecondLine := touchesHead && r.size < 1.4*e.body && times(r) >= 2
		return isArtifact || repeats || isSecondLine
	})
}

// isPageNumber reports whether the outermost row is only the page's number.
func (e *edge) isPageNumber() bool {
	isAlone := len(e.rows[0]) == 1 && e.isApart(0)
	return isAlone && e.depth(0) < 0.15 && pageNumber.MatchString(e.rows[0][0].text())
}

// joinsText reports whether row i belongs to the text after all, however it repeats, as a
// table's header and its last rows do. The text is known to reach to row body.
func (e *edge) joinsText(i, body int) bool {
	row, cells := e.rows[i], e.rows[body]
	pitch := func(i int) float32 { return e.inward(e.rows[i+1][0]) - e.inward(e.rows[i][0]) }
	reach := 2.6 * row[0].size
	if body+1 < len(e.rows) && len(e.rows[body+1]) > 1 {
		reach = max(reach, min(1.1*pitch(body), 5*row[0].size)) // its rows may be tall
	}
	if pitch(i) > reach || line(row).main().size > 1.1*e.body {
		return false
	}
	if len(cells) < 2 || all(cells, (*run).isProse) {
		// Away from the edge, only a title block is set so close, and a line closes that.
		area := bounds(row).union(bounds(e.rows[i+1]))
		return e.depth(i) >= marginDepth && !e.isApart(i) && len(between(e.sheet.across, area.top, area.bottom)) == 0
	}
	isOver := func(r *run) bool {
		return slices.ContainsFunc(cells, func(cell *run) bool { return r.overlap(cell.box) > -2*r.size && abs(r.size-cell.size) < 1.5 })
	}
	// Two columns of prose may have a heading each.
	hasFigures := slices.ContainsFunc(slices.Concat(e.rows[body:min(len(e.rows), body+3)]...), (*run).isFigure)
	if len(row) == 2 && !hasFigures {
		return false
	}
	isWholeRow := len(row) > 1 || i+1 < body
	return isWholeRow && 3*count(row, isOver) >= 2*len(row)
}

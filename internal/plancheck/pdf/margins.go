package pdf

import (
	"math"
	"regexp"
	"slices"
	"strconv"
)

// How far margins reach, in fractions of the page.
const (
	marginDepth = 0.09
	blockDepth  = 0.2 // of a title block, which only its repeated rows can fill
)

// A place is where a run stands on the page and in what size, to the nearest point or so.
type place struct{ height, size int }

// A repeat is some text in a place.
type repeat struct {
	place
	text string
}

// A survey counts what repeats from page to page.
type survey struct {
	pages   int
	body    float32
	repeats map[repeat]int
	shapes  map[box]int
	running map[place]bool // the places of running heads and feet
}

// often is how many pages must have something for it to be part of their design.
// Left and right pages may differ, and so may chapters.
func (v *survey) often() int { return max(2, min(v.pages/3, 10)) }

// setMarginsAside moves running heads and feet, watermarks and line numbers from
// each sheet's runs to its margins, and drops the lines and logos that go with them.
func setMarginsAside(sheets []*sheet, body float32) {
	setLineNumbersAside(sheets)
	v := newSurvey(sheets, body)
	for i, s := range sheets {
		top, bottom := v.runningRows(s, i, false), v.runningRows(s, i, true)
		inner := box{0, 0, s.width, s.height}
		for _, r := range top {
			inner.top = max(inner.top, s.shown(r.box).bottom)
		}
		for _, r := range bottom {
			inner.bottom = min(inner.bottom, s.shown(r.box).top)
		}
		s.setAside(func(r *run) bool { return slices.Contains(top, r) || slices.Contains(bottom, r) || v.isStamp(s, i, r) })
		v.dropDecoration(s, inner)
	}
}

func (s *sheet) setAside(isMargin func(*run) bool) {
	margins, runs := partition(s.runs, isMargin)
	s.margins, s.runs = append(s.margins, margins...), runs
}

// depth returns how far a run is from the top or bottom of the page, in fractions of it.
func (s *sheet) depth(r *run) float32 {
	y := s.shown(r.box).middle() / s.height
	return min(y, 1-y)
}

func (s *sheet) place(r *run) place {
	y := s.shown(r.box).middle()
	if y > s.height/2 {
		y -= s.height // pages may differ in size
	}
	return place{int(math.Round(float64(y) / 3)), int(math.Round(float64(r.size)))}
}

var (
	wholeNumber = regexp.MustCompile(`\d+`)
	pageNumber  = regexp.MustCompile(`^(?:[-–—] ?)?(?:(?i:page|p\.) ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:/|of|sur) ?\d{1,4})?(?: ?[-–—])?$`)
)

// keys returns a run as it is, and with each of its numbers taken for the page's.
// No other figure may change, or a table's rows would pass for a running head.
func (s *sheet) keys(r *run, page int) []repeat {
	const mostNumbers = 20
	text, at := r.text(), s.place(r)
	keys := []repeat{{at, text}}
	for _, found := range wholeNumber.FindAllStringIndex(text, mostNumbers) {
		n, _ := strconv.Atoi(text[found[0]:found[1]]) // one too long to parse is no page number
		keys = append(keys, repeat{at, text[:found[0]] + "\x00" + strconv.Itoa(n-page) + text[found[1]:]})
	}
	return keys
}

// mayRepeat reports whether a run is in a place or in a type that margins are.
func (v *survey) mayRepeat(s *sheet, r *run) bool {
	return s.depth(r) < blockDepth || v.isAside(s, r)
}

// isAside reports whether a run is out of the flow of text: turned, huge or in a side margin.
func (v *survey) isAside(s *sheet, r *run) bool {
	at := s.shown(r.box)
	return r.sideways || r.size > 3*v.body || at.right < 0.06*s.width || at.left > 0.94*s.width
}

func newSurvey(sheets []*sheet, body float32) *survey {
	v := &survey{pages: len(sheets), body: body, repeats: map[repeat]int{}, shapes: map[box]int{}, running: map[place]bool{}}
	for i, s := range sheets {
		seen := map[repeat]bool{}
		for _, r := range filter(s.runs, func(r *run) bool { return v.mayRepeat(s, r) }) {
			for _, key := range s.keys(r, i) {
				seen[key] = true
			}
		}
		for key := range seen {
			v.repeats[key]++
		}
		drawn := map[box]bool{}
		s.dropShapes(func(b box) bool {
			drawn[rounded(b)] = true
			return false
		})
		for b := range drawn {
			v.shapes[b]++
		}
	}
	// A head that names the chapter repeats only a few times, but always in one place.
	pages, repeated := map[place]int{}, map[place]int{}
	for i, s := range sheets {
		found := map[place]bool{}
		for _, r := range filter(s.runs, func(r *run) bool { return s.depth(r) < marginDepth }) {
			found[s.place(r)] = found[s.place(r)] || v.times(s, i, r) >= 2
		}
		for at, repeats := range found {
			pages[at]++
			if repeats {
				repeated[at]++
			}
		}
	}
	for at, n := range repeated {
		v.running[at] = n >= v.often() && 2*n > pages[at]
	}
	return v
}

// times returns how many pages have a run's text in its place.
func (v *survey) times(s *sheet, page int, r *run) int {
	if bullet.MatchString(r.text()) {
		return 0 // many a page starts with (1)
	}
	most := 0
	for _, key := range s.keys(r, page) {
		above, below := key, key
		above.height--
		below.height++
		most = max(most, v.repeats[key]+v.repeats[above]+v.repeats[below])
	}
	return most
}

// isStamp reports whether a run is a watermark, or a note that every page has up its side.
func (v *survey) isStamp(s *sheet, page int, r *run) bool {
	if r.slanted && r.size > 2*v.body {
		return true
	}
	return v.isAside(s, r) && !r.isMarker() && v.times(s, page, r) >= max(v.often(), v.pages/3)
}

// runningRows returns the runs of a page's running head, or of its foot.
func (v *survey) runningRows(s *sheet, page int, foot bool) []*run {
	inward := func(r *run) float32 {
		if foot {
			return s.height - s.shown(r.box).middle()
		}
		return s.shown(r.box).middle()
	}
	near := filter(s.runs, func(r *run) bool { return inward(r) < 1.5*blockDepth*s.height && !r.slanted })
	rows := chunks(sortedBy(near, inward), func(row []*run, r *run) bool { return inward(r)-inward(row[0]) < 0.6*min(r.size, row[0].size) })
	// Where the tags cover all of the text, what they leave out at the edge is no part of it.
	inner := filter(s.runs, func(r *run) bool { return s.depth(r) > marginDepth && !r.slanted })
	tagged := len(inner) > 0 && all(inner, func(r *run) bool { return r.tag != nil })
	n := 0
	for i, row := range rows {
		depth := inward(row[0]) / s.height
		if depth > blockDepth {
			break
		}
		isApart := i+1 == len(rows) || inward(rows[i+1][0])-inward(row[0]) > 2*row[0].size
		isRunning := func(r *run) bool {
			switch {
			case i == 0 && isApart && len(row) == 1 && depth < 0.15 && pageNumber.MatchString(r.text()):
				return foot || v.pages > 1 && r.size < 1.2*v.body
			case depth < marginDepth:
				isArtifact := tagged && r.tag == nil && r.size < 1.2*v.body
				// The second line of a head may be on only a few pages.
				touchesHead := n == i && i > 0 && s.shown(r.box).level(s.shown(bounds(rows[i-1]))) > -r.size/2
				isSecondLine := touchesHead && r.size < 1.4*v.body && v.times(s, page, r) >= 2
				return isArtifact || isSecondLine || v.running[s.place(r)] || v.times(s, page, r) >= v.often()
			}
			return r.size < 1.2*v.body && v.times(s, page, r) >= max(3, v.pages/2)
		}
		running := count(row, isRunning)
		// The first line of the text may start as other pages do.
		isText := func(r *run) bool {
			times := v.times(s, page, r)
			return r.isProse() && abs(r.size-v.body) < 0.5 && (!isApart && times < 2 || r.startsLower() && 2*times < v.pages)
		}
		if running > 0 && !slices.ContainsFunc(row, isText) && (depth < marginDepth || 2*running >= len(row)) {
			n = i + 1
		} else if depth >= marginDepth {
			break
		}
	}
	if !foot && n < len(rows) {
		body := rows[n]
		for n > 0 && v.headsTable(rows[n-1], rows[n], body) {
			n--
		}
	}
	return slices.Concat(rows[:n]...)
}

// headsTable reports whether a row is part of the header of a table that goes on from
// page to page, and so repeats without being a running head. Below it is next, and
// body is the first row that does not repeat.
func (v *survey) headsTable(row, next, body []*run) bool {
	if len(body) < 2 || all(body, (*run).isProse) || abs(next[0].baseline-row[0].baseline) > 2.6*row[0].size {
		return false
	}
	isOver := func(r *run) bool {
		return slices.ContainsFunc(body, func(cell *run) bool { return r.overlap(cell.box) > -2*r.size && abs(r.size-cell.size) < 1.5 })
	}
	isWholeHeader := len(row) > 1 || next[0] != body[0]
	return isWholeHeader && line(row).main().size < 1.1*v.body && 3*count(row, isOver) >= 2*len(row)
}

func rounded(b box) box {
	round := func(v float32) float32 { return float32(math.Round(float64(v) / 2)) }
	return box{round(b.left), round(b.top), round(b.right), round(b.bottom)}
}

// dropShapes drops the lines, shades and art for whose box drop returns true.
func (d *drawing) dropShapes(drop func(box) bool) {
	d.across = slices.DeleteFunc(d.across, drop)
	d.down = slices.DeleteFunc(d.down, drop)
	d.fills = slices.DeleteFunc(d.fills, func(f fill) bool { return drop(f.box) })
	d.art = slices.DeleteFunc(d.art, func(a art) bool { return drop(a.box) })
}

// dropDecoration drops what is drawn on page after page around the text or behind
// it. The running head and foot end at inner.
func (v *survey) dropDecoration(s *sheet, inner box) {
	text := inner
	if len(s.runs) > 0 {
		text = s.shown(bounds(s.runs))
	}
	s.dropShapes(func(b box) bool {
		at := s.shown(b)
		if at.middle() < inner.top || at.middle() > inner.bottom {
			return true
		}
		if v.shapes[rounded(b)] < v.often() {
			return false
		}
		inHead := at.bottom < max(inner.top+v.body, marginDepth*s.height) && at.middle() < text.top
		inFoot := at.top > min(inner.bottom-2*v.body, (1-marginDepth)*s.height) && at.middle() > text.bottom
		atSide := at.height() > 0.75*s.height && (at.right < text.left || at.left > text.right)
		bleeds := !s.paper().grown(-snap).contains(b) && b.area() < s.paper().area()/4
		return inHead || inFoot || atSide || bleeds
	})
	s.fills = slices.DeleteFunc(s.fills, func(f fill) bool { return f.area() > 0.85*s.paper().area() })
	s.art = slices.DeleteFunc(s.art, func(a art) bool {
		isBehind := func(r *run) bool { return r.isProse() && a.meets(r.box) }
		onEveryPage := v.shapes[rounded(a.box)] >= max(3, v.pages/2)
		return onEveryPage && !a.contains(s.paper().grown(-5*snap)) && slices.ContainsFunc(s.runs, isBehind)
	})
}

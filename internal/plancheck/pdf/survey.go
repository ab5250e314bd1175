package pdf

import (
	"math"
	"regexp"
	"strconv"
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
	wholeNumber = regexp.MustCompile(`\b\d+\b`)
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

// isAside reports whether a run is out of the flow of text: huge, in a side margin, or turned along an edge.
func (v *survey) isAside(s *sheet, r *run) bool {
	at := s.shown(r.box)
	atSide := at.right < 0.06*s.width || at.left > 0.94*s.width
	nearEdge := !box{0, 0, s.width, s.height}.grown(-marginDepth * min(s.width, s.height)).holds(at)
	return r.sideways && nearEdge || r.size > 3*v.body || atSide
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
		for _, b := range s.shapes() {
			drawn[rounded(b)] = true
		}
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
	if r.isBullet() {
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

func rounded(b box) box {
	round := func(v float32) float32 { return float32(math.Round(float64(v) / 2)) }
	return box{round(b.left), round(b.top), round(b.right), round(b.bottom)}
}

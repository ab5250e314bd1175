package report

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/plancheck/pdf"
)

// A token is a word, a figure or a sign: what two readers of one file agree on,
// however they order and divide it.
type token struct {
	id         int32 // equal for equal text; absent if the document has none like it
	start, end int32
}

const absent = -1

// tokenPattern leaves out what readers add or drop: bars, hyphens and the marks of emphasis and scripts.
var tokenPattern = regexp.MustCompile(`\pL+|\pN+|[^\s\pZ\pC|^_*-]`)

// A matcher finds pieces of another reading in a document. It gives each of the
// document's tokens away once, so that repeated text is matched in turn.
type matcher struct {
	doc     *Document
	ids     map[string]int32
	tokens  []token   // of doc.Text
	passage []int32   // the index of each token's passage
	places  [][]int32 // by id, the indexes of its tokens
	taken   []bool
	pages   []int // the index of the first token of each page, from 1, and then len(tokens)
}

func newMatcher(d *Document) *matcher {
	m := &matcher{doc: d, ids: map[string]int32{}}
	for _, p := range d.Passages {
		for len(m.pages) <= p.Page {
			m.pages = append(m.pages, len(m.tokens))
		}
		for _, at := range tokenPattern.FindAllStringIndex(blankMarks(p.Text), -1) {
			text := p.Text[at[0]:at[1]]
			id, known := m.ids[text]
			if !known {
				id = int32(len(m.places))
				m.ids[text], m.places = id, append(m.places, nil)
			}
			m.places[id] = append(m.places[id], int32(len(m.tokens)))
			m.tokens = append(m.tokens, token{id, int32(p.Start + at[0]), int32(p.Start + at[1])})
			m.passage = append(m.passage, int32(p.Index))
		}
	}
	for len(m.pages) <= len(d.Pages)+1 {
		m.pages = append(m.pages, len(m.tokens))
	}
	m.taken = make([]bool, len(m.tokens))
	return m
}

// split returns the tokens of a text that stands at an offset of the other reading.
func (m *matcher) split(text string, offset int) []token {
	var tokens []token
	for _, at := range tokenPattern.FindAllStringIndex(text, -1) {
		id, known := m.ids[text[at[0]:at[1]]]
		if !known {
			id = absent
		}
		tokens = append(tokens, token{id, int32(offset + at[0]), int32(offset + at[1])})
	}
	return tokens
}

// word returns the printed word that holds the document's token i, if it is a PDF's.
func (m *matcher) word(i int) (pdf.Word, bool) {
	p := m.doc.Passages[m.passage[i]]
	if p.Page == 0 {
		return pdf.Word{}, false
	}
	words := m.doc.layout[p.Page-1].Words
	at := m.tokens[i].start + int32(m.doc.origins[p.Index]-p.Start)
	n := sort.Search(len(words), func(n int) bool { return words[n].End > at })
	if n == len(words) || words[n].Start > at {
		return pdf.Word{}, false
	}
	return words[n], true
}

// distance says how far token i is from token near: down the page in a PDF, since
// another reader may have read across columns, and otherwise along the text.
func (m *matcher) distance(i, near int) float64 {
	a, printed := m.word(i)
	if !printed {
		return math.Abs(float64(i - near))
	}
	b, _ := m.word(near)
	const steps = 200 // in a page's height: words of one line are at one step
	return math.Round(steps * math.Abs(float64(a.Bottom-b.Bottom)))
}

// A run is piece[from:to] standing at the document's token at.
type run struct{ from, to, at int }

// longestRun returns the longest run of a piece among the free tokens of a page (0 if
// there are no pages) that holds the piece's rarest token. Of equal runs it takes the
// closest to the token near. It tries a bounded number of places.
func (m *matcher) longestRun(piece []token, page, near int) (best run) {
	const reach = 128
	first, end := m.pages[page], m.pages[page+1]
	anchor, places := 0, []int32(nil)
	for i, t := range piece {
		if t.id == absent {
			continue
		}
		from, _ := slices.BinarySearch(m.places[t.id], int32(first))
		to, _ := slices.BinarySearch(m.places[t.id], int32(end))
		if from < to && (places == nil || to-from < len(places)) {
			anchor, places = i, m.places[t.id][from:to]
		}
	}
	middle, _ := slices.BinarySearch(places, int32(near))
	for _, place := range places[max(0, middle-reach):min(len(places), middle+reach)] {
		shift := int(place) - anchor
		fits := func(i int) bool {
			at := i + shift
			return 0 <= i && i < len(piece) && first <= at && at < end && !m.taken[at] && m.tokens[at].id == piece[i].id
		}
		if !fits(anchor) {
			continue
		}
		r := run{from: anchor, to: anchor + 1}
		for fits(r.from - 1) {
			r.from--
		}
		for fits(r.to) {
			r.to++
		}
		r.at = r.from + shift
		longer := cmp.Compare(r.to-r.from, best.to-best.from)
		if longer > 0 || longer == 0 && m.distance(r.at, near) < m.distance(best.at, near) {
			best = r
		}
	}
	if best.to == 0 {
		return run{from: anchor, to: anchor, at: absent}
	}
	return best
}

// takeLine finds the cells of a line, and returns the index in the document of each of
// their tokens, or absent. The longest cell goes first, and moves near to itself: that
// is the best guide to where a repeated cell stands, in this line and the next.
func (m *matcher) takeLine(cells [][]token, page int, near *int) []int {
	order := make([]int, len(cells))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(cells[b]) - len(cells[a]) })
	found := make([][]int, len(cells))
	moved := false
	for _, i := range order {
		found[i] = slices.Repeat([]int{absent}, len(cells[i]))
		m.take(cells[i], found[i], page, *near, false)
		if first := slices.IndexFunc(found[i], func(at int) bool { return at != absent }); first >= 0 && !moved {
			*near, moved = found[i][first], true
		}
	}
	return slices.Concat(found...)
}

// take finds a piece, in as few runs as it can, and sets found[i] to the index of the
// document's token that is piece[i]. It leaves the others as they are. If the piece is
// the rest of a line or a cell, near is the part of it that was found.
func (m *matcher) take(piece []token, found []int, page, near int, isRest bool) {
	if len(piece) == 0 {
		return
	}
	r := m.longestRun(piece, page, near)
	if r.at == absent || m.isStray(r, page, near, isRest) {
		r.to = max(r.to, r.from+1)
	} else {
		for i := r.from; i < r.to; i++ {
			found[i] = r.at + i - r.from
			m.taken[found[i]] = true
		}
		near, isRest = r.at, true
	}
	m.take(piece[:r.from], found, page, near, isRest)
	m.take(piece[r.to:], found[r.to:], page, near, isRest)
}

// isStray reports whether a run is too short to be believed so far from the token near.
func (m *matcher) isStray(r run, page, near int, isRest bool) bool {
	const (
		telling   = 4   // tokens
		twoLines  = 7   // of a page, in the steps of distance
		paragraph = 500 // tokens
	)
	switch {
	case r.to-r.from >= telling:
		return false
	case page == 0:
		return m.distance(r.at, near) > paragraph
	}
	return isRest && m.distance(r.at, near) > twoLines
}

// holds reports whether the document has the whole of a text in one place.
func (m *matcher) holds(text string) bool {
	piece := m.split(text, 0)
	if len(piece) == 0 || slices.ContainsFunc(piece, func(t token) bool { return t.id == absent }) {
		return false
	}
	rarest := 0
	for i, t := range piece {
		if len(m.places[t.id]) < len(m.places[piece[rarest].id]) {
			rarest = i
		}
	}
	const reach = 1000
	places := m.places[piece[rarest].id]
	return slices.ContainsFunc(places[:min(len(places), reach)], func(place int32) bool {
		from := int(place) - rarest
		return from >= 0 && slices.EqualFunc(piece, m.tokens[from:min(len(m.tokens), from+len(piece))], func(a, b token) bool { return a.id == b.id })
	})
}

// A leftover is how much of a passage was not taken.
type leftover struct {
	words, missed int
	figure        bool // a missed word is a number
}

func (m *matcher) leftovers() []leftover {
	list := make([]leftover, len(m.doc.Passages))
	for i, t := range m.tokens {
		first, _ := utf8.DecodeRuneInString(m.doc.Text[t.start:])
		if !unicode.IsLetter(first) && !unicode.IsNumber(first) {
			continue
		}
		l := &list[m.passage[i]]
		l.words++
		if !m.taken[i] {
			l.missed++
			l.figure = l.figure || unicode.IsNumber(first)
		}
	}
	return list
}

// line returns the line of Markdown or text on which token i stands, or 0.
func (m *matcher) line(i int) int {
	p := m.doc.Passages[m.passage[i]]
	if p.Line == 0 {
		return 0
	}
	return p.Line + strings.Count(m.doc.Text[p.Start:m.tokens[i].start], "\n")
}

package report

import "slices"

// A bag counts tokens by id. It has no order, so it is the same however a page's
// columns were read.
type bag map[int32]int

func (m *matcher) bag(page int) bag {
	b := bag{}
	for _, t := range m.tokens[m.pages[page]:m.pages[page+1]] {
		b[t.id]++
	}
	return b
}

// count returns how many of the tokens could be drawn from the bag.
func (b bag) count(tokens []token) (n int) {
	drawn := bag{}
	for _, t := range tokens {
		if drawn[t.id] < b[t.id] {
			drawn[t.id]++
			n++
		}
	}
	return n
}

// paginate gives a page to each passage of another reading of a PDF that has none.
// Passages come in page order, so each draws its words from the current page until
// that lacks them and a later page has them.
func (m *matcher) paginate(passages []Passage) {
	last := len(m.doc.Pages)
	tokens := make([][]token, len(passages))
	limits := make([]int, len(passages)) // the next page that is known
	limit := last
	for i, p := range slices.Backward(passages) {
		if p.Page > 0 {
			limit = min(p.Page, last)
		}
		tokens[i], limits[i] = m.split(p.Text, 0), limit
	}
	bags := make([]bag, last+1)
	for page := range bags {
		bags[page] = m.bag(page)
	}
	page := 1
	for i := range passages {
		if passages[i].Page > 0 {
			page = limits[i]
		} else {
			page += turns(bags[page:max(page, limits[i])+1], tokens[i:])
		}
		passages[i].Page = page
		for _, t := range tokens[i] {
			bags[page][t.id]--
		}
	}
}

// turns returns how many pages to turn for the first of some passages. Those that
// follow it must agree, so that a stray word does not turn the page.
func turns(pages []bag, passages [][]token) int {
	const enough, furthest = 40, 3 // tokens, and pages that have any
	own := passages[0]
	here := pages[0].count(own)
	if here == len(own) {
		return 0
	}
	var ahead []token
	for _, tokens := range passages[:min(len(passages), enough)] {
		if len(ahead) < enough {
			ahead = append(ahead, tokens...)
		}
	}
	best, most, tried := 0, pages[0].count(ahead), 0
	for n := 1; n < len(pages) && tried < furthest; n++ {
		if len(pages[n]) == 0 {
			continue
		}
		tried++
		there := pages[n].count(own)
		if there <= here {
			continue
		}
		if votes := pages[n].count(ahead); votes > most || best == 0 && 2*here < there && votes == most {
			best, most = n, votes
		}
		if best == n && 10*there >= 9*len(own) {
			break // a later page could only do better by what follows
		}
	}
	return best
}

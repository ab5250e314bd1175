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
// Those with words that only one page has are pinned to it. Passages come in page order,
// so each of the others draws its words from the current page until that lacks them and
// a later page has them.
func (m *matcher) paginate(passages []Passage) {
	last := len(m.doc.Pages)
	tokens := make([][]token, len(passages))
	for i, p := range passages {
		tokens[i], passages[i].Page = m.split(p.Text, 0), min(p.Page, last)
	}
	m.pin(passages, tokens)
	limits := make([]int, len(passages)) // the next page that is known
	limit := last
	for i, p := range slices.Backward(passages) {
		if p.Page > 0 {
			limit = p.Page
		}
		limits[i] = limit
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

// A phrase is three tokens in a row.
type phrase [3]int32

func phraseAt(tokens []token, i int) phrase {
	return phrase{tokens[i].id, tokens[i+1].id, tokens[i+2].id}
}

// uniquePhrases returns the page of each phrase, which is 0 if several have it.
func (m *matcher) uniquePhrases() map[phrase]int32 {
	pages := map[phrase]int32{}
	for page := 1; page <= len(m.doc.Pages); page++ {
		for i := m.pages[page]; i+len(phrase{}) <= m.pages[page+1]; i++ {
			p := phraseAt(m.tokens, i)
			if other, seen := pages[p]; !seen {
				pages[p] = int32(page)
			} else if other != int32(page) {
				pages[p] = 0
			}
		}
	}
	return pages
}

// A pin puts a passage on a page. It ends a chain of pins whose pages never go back.
type pin struct {
	passage, page int
	weight        int // of the whole chain
	before        *pin
}

// pin sets the pages of the heaviest chain of pins, in which each weighs as much as its
// passage has phrases that only its page has. So a chance match cannot mislead.
func (m *matcher) pin(passages []Passage, tokens [][]token) {
	const known = 1 << 20 // outweighs any evidence
	unique := m.uniquePhrases()
	heaviest := make([]*pin, len(m.doc.Pages)+1) // the chain that ends on each page or before it
	for page := range heaviest {
		heaviest[page] = new(pin)
	}
	for i, p := range passages {
		page, weight := p.Page, known
		if page == 0 {
			page, weight = vote(unique, tokens[i])
		}
		if page == 0 {
			continue
		}
		next := &pin{i, page, heaviest[page].weight + weight, heaviest[page]}
		for ; page < len(heaviest) && heaviest[page].weight < next.weight; page++ {
			heaviest[page] = next
		}
	}
	for p := heaviest[len(heaviest)-1]; p.before != nil; p = p.before {
		passages[p.passage].Page = p.page
	}
}

// vote returns the page that has the most of a passage's unique phrases, and how many.
// The page is 0 unless they are a fair share of the passage.
func vote(unique map[phrase]int32, tokens []token) (page, votes int) {
	counts := map[int32]int{}
	for i := 0; i+len(phrase{}) <= len(tokens); i++ {
		on := unique[phraseAt(tokens, i)]
		counts[on]++
		if on > 0 && counts[on] > votes {
			page, votes = int(on), counts[on]
		}
	}
	if votes < 2 || 5*votes < len(tokens) {
		return 0, 0
	}
	return page, votes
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

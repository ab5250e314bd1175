package web

import (
	"net/http"
	"strconv"
)

// All of a long review is megabytes, most of them out of sight, and takes a browser seconds.
// So its page starts with the report and the first findings. The script asks at once for the
// other findings and the calls, and for what is not checked when that tab is opened.
const (
	firstCards    = 40
	mostUnchecked = 200 // passages that are listed though their tab is closed
)

// shorten leaves out of a new page what its script can ask for later.
func (p *reviewPage) shorten() {
	p.OmitsGaps = len(p.Unchecked) > mostUnchecked
	if len(p.Findings) > firstCards {
		p.LastCard = p.Findings[firstCards-1].Number
		p.PageStamp = "" // so that it is not taken to be up to date
	}
}

// complete adds to the changes for a page what it has asked for, of what was left out.
func (p *reviewPage) complete(r *http.Request) {
	p.OmitsGaps = !p.HasGaps && len(p.Unchecked) > mostUnchecked && r.FormValue("tab") != "gaps"
	if last, err := strconv.Atoi(r.FormValue("last_card")); err == nil {
		p.cardsFrom = last + 1
	}
}

// sendsCard reports whether a finding gets a card. If pick is nil, it picks them all.
func (p *reviewPage) sendsCard(number int, pick func(number int) bool) bool {
	switch {
	case p.LastCard > 0:
		return number <= p.LastCard
	case p.cardsFrom > 0 && number >= p.cardsFrom:
		return true
	}
	return pick == nil || pick(number)
}

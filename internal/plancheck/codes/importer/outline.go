package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
)

// A node is a section or a division, with the blocks directly under it.
type node struct {
	start
	depth int
	level int // of its heading, or 0
	where string
	body  []block
	loose bool           // it has no heading, and only holds the text before the first
	named bool           // it has no number, and is cited by its heading
	head  []codes.Region // where its heading is printed
}

// An outliner arranges blocks under the sections that they belong to.
type outliner struct {
	report         *Report
	title, edition string // as far as the text tells
	nodes          []*node
	open           []*node // outermost first
	inNote         bool    // the last heading opened an advisory note
}

var codeArticle = regexp.MustCompile(`^\**[LRDA]O?[.* ]*\d+-`) // as in a French code, unlike an order

func (o *outliner) build(blocks []block) {
	starts := make([]start, len(blocks))
	for i, b := range blocks {
		starts[i] = parseStart(b)
		// A line may break just before "Section 504", in the middle of a sentence.
		if s := starts[i]; s.kind == labelled && !s.marked && b.tight && i > 0 && strings.Contains(b.text, ".") {
			if before := blocks[i-1]; before.kind == prose && len(before.text) > 50 && !strings.ContainsAny(before.text[len(before.text)-1:], ".:;)") {
				starts[i] = start{}
			}
		}
	}
	learnNumbering(blocks, starts)
	dropMentions(blocks, starts)
	confirmArticles(blocks, starts)
	confirmBare(starts)
	next := make([]start, len(blocks)) // what follows each block, unnumbered headings aside
	for i := len(blocks) - 2; i >= 0; i-- {
		if next[i] = starts[i+1]; next[i].kind == none && blocks[i+1].kind == heading {
			next[i] = next[i+1]
		}
	}
	for i, b := range blocks {
		s := starts[i]
		switch {
		case s.kind != none && o.admits(s):
			o.push(s, b)
		case b.kind == heading && !advisoryStart.MatchString(plain(b.text)) && !o.isSubheading(b, s, next[i]):
			if len(o.nodes) == 0 && b.level == 1 && o.title == "" {
				o.title = plain(b.text)
				continue
			}
			o.push(start{kind: division, heading: plain(b.text)}, b)
		default:
			o.add(b)
		}
	}
}

// confirmArticles settles what is ambiguous in a code made of articles: there,
// "Section 2" is a division and "1.2" numbers an item. An annex may be a model
// contract whose own articles and chapters are not the code's.
func confirmArticles(blocks []block, starts []start) {
	articles, decimals, coded := 0, 0, false
	for _, s := range starts {
		switch s.kind {
		case article:
			articles++
			coded = coded || codeArticle.MatchString(s.number)
		case decimal, regulated:
			decimals++
		case labelled:
			if number.Compound(s.number) {
				decimals++
			}
		}
	}
	if articles == 0 || !coded && articles < decimals {
		return
	}
	leadsToArticle := false
	for i := len(starts) - 1; i >= 0; i-- {
		s := &starts[i]
		text := plain(blocks[i].text)
		switch {
		case s.kind == decimal, s.kind == bare, s.kind == article && coded && startsWithDigit(number.Key(s.number)):
			*s = start{}
		case s.kind == labelled || s.kind == none && strings.HasPrefix(text, "Section ") && divisionStart.MatchString(text):
			*s = start{kind: division, number: "Section " + s.number, heading: strings.TrimSuffix(text, ".")}
		case s.kind == annex && coded && !s.marked && !strings.HasPrefix(text, "Article"):
			*s = start{}
		case text == "Annexes":
			*s = start{kind: division, number: "Partie", heading: text}
			leadsToArticle = true
		}
		if s.kind != division {
			leadsToArticle = s.kind == article || s.kind == annex
		}
		s.detached = s.kind == division && !leadsToArticle
	}
}

func (o *outliner) current() *node {
	if len(o.open) == 0 {
		return &node{}
	}
	return o.open[len(o.open)-1]
}

// admits reports whether s opens a section or division here, or is just text.
func (o *outliner) admits(s start) bool {
	in := o.current()
	switch {
	case s.kind == decimal && !s.marked && slices.ContainsFunc(o.open, func(n *node) bool { return n.kind == division && n.heading == "Index" }):
		return false
	case in.kind == annex && s.detached:
		return false
	case in.kind == labelled && s.kind == decimal && s.number == in.number: // "Rule 5.1" and then "5.1 Doors shall"
		return false
	case in.kind == regulated && s.kind == annex:
		// The table "Appendix to 35.151(c)" stands in the middle of that section.
		return !strings.Contains(s.number, in.number+"(")
	case in.kind == regulated && s.kind == decimal:
		return s.marked || !number.Compound(s.number) || number.Within(s.number, in.number)
	}
	return true
}

// isSubheading reports whether an unnumbered heading lies within the current section.
func (o *outliner) isSubheading(b block, s, next start) bool {
	in := o.current()
	if in.kind == none || in.kind == division {
		return false
	}
	if s.kind != none || exception.MatchString(plain(b.text)+"\n") {
		return true
	}
	if in.kind == annex && in.level > 0 {
		return false // its parts go by their headings
	}
	// A numbered heading cannot be all that there is to its section.
	if in.printed && next.kind == none && b.level == in.level && (len(in.body) == 0 || in.body[0].kind == heading) {
		return true
	}
	deeper := !slices.ContainsFunc(o.open, func(n *node) bool { return n.level >= b.level })
	isHeaded := slices.ContainsFunc(o.open, func(n *node) bool { return n.level > 0 })
	return deeper && (next.kind == none && isHeaded || in.level == 0 && number.Within(next.number, in.number))
}

func (o *outliner) push(s start, b block) {
	n := &node{start: s, level: b.level, where: b.where, head: b.regions}
	for len(o.open) > 0 && !o.current().contains(n) {
		o.open = o.open[:len(o.open)-1]
	}
	if s.kind == division && s.number != "" {
		// A chapter ends the chapter before it, whatever is open within that.
		word := func(n *node) string { w, _, _ := strings.Cut(n.number, " "); return strings.ToLower(w) }
		if i := slices.IndexFunc(o.open, func(p *node) bool { return word(p) == word(n) }); i >= 0 {
			o.open = o.open[:i]
		}
	}
	o.enter(n)
	if s.rest != "" {
		n.body = append(n.body, block{text: s.rest, where: b.where, small: b.small})
	}
}

// enter opens n within the nodes that are open.
func (o *outliner) enter(n *node) {
	n.depth = len(o.open)
	o.open, o.nodes, o.inNote = append(o.open, n), append(o.nodes, n), false
}

func (p *node) contains(n *node) bool {
	switch {
	case p.loose:
		return false
	case p.kind == division:
		if n.kind == annex && (n.level == 0 || n.printed) {
			return p.heading == "Annexes"
		}
		return n.level == 0 || p.level > 0 && p.level < n.level
	case p.kind == annex:
		isHeading := n.kind == division && n.number == "" && p.level > 0
		return (n.kind == decimal || isHeading) && (n.level == 0 || n.level > p.level)
	case n.kind == division:
		return n.number == "" && p.level > 0 && p.level < n.level
	}
	// Article L111-7-1 follows L111-7 and is no part of it; so does § 52.204-1.
	return n.kind != annex && extends(n.number, p.number) ||
		n.kind == decimal && p.level > 0 && p.level < n.level && !startsWithDigit(n.number)
}

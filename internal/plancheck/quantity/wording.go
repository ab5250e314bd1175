package quantity

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A wording is what the words around one mention of a figure say of it.
type wording struct {
	bound  Bound  // empty if they set none
	named  bool   // the bound is part of the figure's name: "the maximum span is 12 ft"
	unread string // the words that could not be read, if any

	ends      []word // of the range that the figure is an end of
	tolerance *word
}

// mostMentions is how many mentions of one figure in a quotation are read.
const mostMentions = 20

// wordings returns how a source words each mention of q in its quotation. The
// words need not be in the quotation themselves.
func (s Source) wordings(q Quantity) []wording {
	p := s.passage(q)
	var all []wording
	for i, w := range p.words {
		if !w.quoted || !w.states(q) {
			continue
		}
		if len(all) == mostMentions {
			return nil
		}
		all = append(all, p.wording(i))
	}
	return all
}

// heading returns what the header of a table says of the cell that holds q, as in
// "Max. slope" or "Required width". Unless the source names a column, a plain cell prevails.
func (s Source) heading(q Quantity) wording {
	first, _, _ := strings.Cut(s.Header, "\n")
	header := cells(first)
	var found wording
	for line := range strings.Lines(s.Rows) {
		row := cells(line)
		if len(row) != len(header) {
			continue
		}
		for i, cell := range row {
			holds := func(r reading) bool { return r.err == nil && r.number.Cmp(q.number) == 0 }
			isAnother := s.Column != 0 && s.Column != i+1
			if isAnother || !slices.ContainsFunc(scan(cell, s.Convention), holds) {
				continue
			}
			labelled := Source{Before: header[i] + ": ", Quotation: q.text, Convention: s.Convention}
			found = labelled.wording(q)
			if found.bound == "" && found.unread == "" {
				return found
			}
		}
	}
	return found
}

// mostWords is how far to either side of a figure its sentence is read. Each of those words
// may be weighed against all the others.
const mostWords = 300

// wording reads the words around the numeral at i.
func (p passage) wording(i int) wording {
	start, end := max(0, i-mostWords), min(len(p.words), i+mostWords)
	p.words, i = p.words[start:end], i-start
	first, last := p.rangeAround(i)
	var w wording
	if first < last {
		w.ends = []word{p.at(first), p.at(last)}
	}
	sign := p.skip(last+1, 1, pause)
	if p.at(sign).text == "±" && p.at(sign+1).is(numeral) {
		last = sign + 1
		w.tolerance = &p.words[last]
	}
	l := p.lead(first)
	after, unreadAfter := p.tail(last, l)
	w.bound, w.named = cmp.Or(l.bound, after), l.named && after == ""

	conflict := l.bound != "" && after != "" && l.bound != after
	figure := p.at(i).figures[0]
	// "L/360 minimum" is a maximum, and "less than -27 psf" may be meant by size.
	twoWays := w.bound == From && figure.unit.dimension == deflection || w.bound != "" && figure.number.Sign() < 0
	// A length of "±30 in" is an estimate, but a load of "±39 psf" may act either way.
	twoWays = twoWays || p.at(first-1).text == "±" && figure.unit.dimension != length
	switch {
	case w.ends != nil && w.bound != About:
		w.bound = "" // "at least 34 in and at most 38 in"
	case conflict && l.bound != Under && l.bound != Over, twoWays: // "under the 32 in minimum" is plain
		w.bound, w.unread = "", p.quote(first-1, last+1)
	}
	if l.unread != nowhere || unreadAfter != nowhere {
		from, to := first, last
		if l.unread != nowhere {
			from = l.unread
		}
		w.unread = p.quote(from, max(to, unreadAfter))
	}
	return w
}

// nowhere is the index of no word.
const nowhere = -1

// quote returns the words from one index to another, as they were written.
func (p passage) quote(from, to int) string {
	return p.text[p.words[max(from, 0)].start:p.words[min(to, len(p.words)-1)].end]
}

// skip returns the first index from i, in steps of step, of a word in none of the classes.
func (p passage) skip(i, step int, classes ...class) int {
	for p.at(i).is(classes...) {
		i += step
	}
	return i
}

// rangeAround returns the ends of the range that the numeral at i belongs to, or i twice.
func (p passage) rangeAround(i int) (low, high int) {
	const reach = 8
	for j := 1; j <= reach; j++ {
		if p.at(i-j).is(numeral) && p.isRange(i-j, i) {
			return i - j, i
		}
		if p.at(i+j).is(numeral) && p.isRange(i, i+j) {
			return i, i + j
		}
	}
	return i, i
}

var (
	joinsEnds   = []string{"to", "à", "-"}
	opensRange  = []string{"between", "entre"}
	joinsBounds = []string{"and", "et", "but", "mais", "to", "à", ","}
)

func (p passage) isRange(low, high int) bool {
	if !p.at(low).measuresLike(p.at(high)) {
		return false
	}
	joint := p.at(low + 1)
	if high == low+2 {
		isLabel := joint.text == "-" && joint.start > p.at(low).end && p.at(low).text == p.at(low).digits() // "Door 2 - 36 in"
		opened := joint.is(conjunction) && slices.Contains(opensRange, p.at(low-1).text)
		if opened || slices.Contains(joinsEnds, joint.text) && !isLabel {
			return true
		}
	}
	// A minimum and a maximum make a range, unless they measure different things: "wide" and "deep".
	joined := false
	for _, w := range p.words[low+1 : high] {
		isJoint := slices.Contains(joinsBounds, w.text)
		if !isJoint && !w.is(extreme, comparison, negation, particle, verb, infinitive, indefinite, genitive) {
			return false
		}
		joined = joined || isJoint
	}
	return joined && p.boundAt(low) == From && p.boundAt(high) == UpTo
}

var leadingDigits = regexp.MustCompile(`^[\d.,]*`)

func (w word) digits() string { return leadingDigits.FindString(w.text) }

func (p passage) boundAt(i int) Bound {
	l := p.lead(i)
	after, _ := p.tail(i, l)
	return cmp.Or(after, l.bound)
}

// tail reads the words after the numeral at i, whose lead is l. It returns their bound,
// and the index of the first that it cannot read.
func (p passage) tail(i int, l lead) (bound Bound, unread int) {
	j := i + 1
	for ; ; j++ {
		w, next := p.at(j), p.at(j+1)
		switch {
		case w.is(filler, noun), w.is(genitive) && next.is(noun), w.text == ")":
		case w.text == "min" && p.at(i).figures[0].unit.dimension == number: // minutes
		case w.is(pause, locative) && p.trails(j+1) && p.at(j+2).is(stop, pause):
		case p.trails(j) && bound == "":
			bound = w.bound
		default:
			return bound, p.remark(j, l)
		}
	}
}

// trails reports whether the word at i bounds the figure before it, and nothing after it.
func (p passage) trails(i int) bool {
	w := p.at(i)
	if w.is(comparison) {
		return w.bound != Under && w.bound != Over && !p.at(i+1).is(numeral, definite, indefinite)
	}
	return w.is(extreme) || w.is(suffix) && !p.at(i+1).is(numeral)
}

// isIdiom reports whether the preposition at i starts a phrase such as "on paper" or
// "at best", with no article and no known word. One that names a place has an article.
func (p passage) isIdiom(i int) bool {
	end := p.skip(i+1, 1, unknown)
	return end > i+1 && p.at(end).is(stop, pause) && !slices.Contains(needNoArticle, p.at(i).text)
}

// needNoArticle has the prepositions that hold an article, or are plain without one.
var needNoArticle = []string{"with", "per", "avec", "du", "au", "aux"}

// remark returns the index of a word, from i to the end of the sentence, that may
// take back the figure before it.
func (p passage) remark(i int, l lead) int {
	first := p.at(i)
	bracketed := first.text == "(" && p.at(i+1).is(unknown) && p.at(i+2).text == ")"
	switch {
	case first.is(unknown) && !l.attributive: // "2 in short", but "a 32 in leaf"
		return i
	case bracketed:
		return i + 1
	}
	own := true // whether the words are still those of the figure's own clause
	for j := i; !p.at(j).is(stop, numeral); j++ {
		w, opens := p.at(j), j == i || p.at(j-1).is(pause, colon)
		aboutAnother := p.at(p.skip(j+1, 1, definite, indefinite, genitive, noun, filler, limiter, hedge, extreme, comparison)).is(numeral)
		switch {
		case w.is(conjunction):
			return nowhere
		case w.is(pause, colon):
			own = own && !l.stated
		case aboutAnother:
		case w.is(limiter) && own && !p.at(j+1).is(stop, pause): // "only when"
			return j + 1
		case w.is(adjunct, locative) && opens && p.isIdiom(j):
			return p.skip(j+1, 1, unknown) - 1
		case w.is(contrast), w.is(hedge, suffix, extreme) && (own || opens), w.is(comparison) && (w.bound == About || opens):
			return j
		case w.is(negation, particle) && (opens || !l.stated), w.is(nothing) && own && !p.at(j+1).is(noun, unknown):
			return j
		case w.is(verb, infinitive) && own && !l.stated && p.at(j+1).is(unknown): // "a width of 32 in is unattainable"
			return j + 1
		}
	}
	return nowhere
}

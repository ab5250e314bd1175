package quantity

import "regexp"

// A lead is what the words before a figure say of it.
type lead struct {
	bound       Bound
	named       bool // see wording
	stated      bool // a verb gives the figure, which is therefore not the subject
	attributive bool // an article comes before it: "a 32 in door"
	unread      int  // the index of a word that could not be read, or nowhere
}

var (
	adverb     = regexp.MustCompile(`\pL{3}ly$`)
	participle = regexp.MustCompile(`(?:ed|ée?s?)$`)
)

// lead reads the words before the numeral at i.
func (p passage) lead(i int) lead {
	l := lead{attributive: p.at(i-1).is(definite, indefinite)}
	boundAt := nowhere
	l.unread = p.attach(i, &l, &boundAt)
	start := p.clauseStart(i)
	for j := i - 1; j >= start; j-- {
		w := p.at(j)
		if w.is(numeral) && w.measuresLike(p.at(i)) {
			break // what comes before is about that figure
		}
		switch {
		case w.is(extreme) && l.bound == "" && p.inSubject(start, j):
			l.bound, l.named = w.bound, true
		case w.is(comparison) && j != boundAt && !p.at(j+1).is(numeral): // "almost every door is"
			l.unread = j
		}
	}
	p.negate(start, i, boundAt, &l)
	for j := i - 1; !p.at(j).is(stop); j-- {
		// "The required width is 32 in and the door is 36 in" hedges only the first.
		if p.at(j).is(numeral) && j < start && p.at(j).measuresLike(p.at(i)) {
			break
		}
		if p.at(j).is(hedge) || p.frames(j) {
			l.unread = j
		}
	}
	return l
}

// frames reports whether the word at i puts what follows it in some other light than
// that of a fact: "ideally, ...", "only one door is", or "he claims that the door is".
func (p passage) frames(i int) bool {
	w, opens := p.at(i), p.at(i-1).is(stop)
	switch {
	case w.is(subordinator):
		return p.at(i+1).is(definite, indefinite) && !p.at(i-1).is(verb)
	case w.is(limiter):
		return opens && (!p.at(i+1).is(numeral) || p.at(i+1).isCount())
	}
	return opens && w.is(unknown) && adverb.MatchString(w.text)
}

// attach walks back from the numeral at i to the verb or the label that gives it.
// It notes a bound on the way, and returns the index of a word that it cannot read.
func (p passage) attach(i int, l *lead, boundAt *int) (unread int) {
	for j := i - 1; ; j-- {
		w, previous := p.at(j), p.at(j-1)
		switch w.class {
		case stop, colon:
			// A label may end in a bound, as in "Width under: 32 in", and "!=" is no label.
			if w.is(colon) && (previous.is(position) || previous.text == "!") {
				return j - 1
			}
			return nowhere
		case times:
			if w.text == "by" && previous.is(verb) { // "widened by" gives a change, and not the value
				return j - 1
			}
		case verb, infinitive:
			l.stated = true
			return p.governor(j)
		case numeral:
			return p.inherit(j, i, l)
		case pause, conjunction, contrast:
			if !p.at(p.skip(j-1, -1, noun, filler, limiter, genitive, extreme, pause)).is(numeral) && w.text != "(" {
				return nowhere
			}
		case extreme:
			trailsAnother := p.at(p.skip(j-1, -1, noun, filler, limiter)).measuresLike(p.at(i))
			if l.bound == "" && !trailsAnother {
				l.bound, l.named = w.bound, p.at(j+1).is(noun) || previous.is(noun) && p.at(j+1).is(genitive)
			}
		case comparison, position:
			if w.is(position) && w.bound == Under && previous.measuresLike(p.at(i)) && p.at(j+1).is(numeral) {
				return j - 1 // "2 in under 32 in" is a difference, where "18 in over 200 in" is a slope
			}
			if p.comparesFigures(j, i) {
				*boundAt, l.stated = j, true
				return nowhere
			}
			if *boundAt != nowhere || w.is(position) && p.at(j+1).is(indefinite) {
				return j
			}
			l.bound, l.named, *boundAt = w.bound, false, j
		case genitive:
			// One word between "a" and "of" is a noun, which "shy" in "is shy of" is not.
			opensClause := p.at(j-2).is(definite) && p.at(j-3).is(stop, pause)
			if previous.is(unknown) && (p.at(j-2).is(indefinite, genitive) || opensClause) {
				j--
			}
		case locative:
			afterName := previous.is(unknown) && !participle.MatchString(previous.text) && !p.at(j-2).is(verb, infinitive)
			if afterName && !adverb.MatchString(previous.text) {
				return nowhere
			}
		case unknown:
			first := p.skip(j, -1, unknown) + 1
			switch {
			case *boundAt == j+1 && !p.at(first-1).is(link) && !adverb.MatchString(w.text): // "stays under"
				l.stated = true
				return nowhere
			case p.at(j+1).is(noun) && j-first < 3 && !p.at(first-1).is(noun): // "a uniform live load of"
				j = first
			default:
				return j
			}
		case adjunct, suffix, hedge:
			return j
		default: // articles, nouns and fillers say nothing, and negate sees to negations
		}
	}
}

// governor returns the index of an unknown word on which the verb at i depends, as
// in "fails to give" and "hardly gives".
func (p passage) governor(i int) int {
	j := p.skip(i, -1, verb, infinitive, filler, limiter, negation, particle, link, genitive)
	dependent := p.at(j+1).is(infinitive, link, genitive)
	if dependent && !p.at(j).is(hedge) || p.at(j).is(unknown) && adverb.MatchString(p.at(j).text) {
		return max(j, 0)
	}
	return nowhere
}

// inherit reads a figure that is joined to the earlier one at j, as in "36 in wide and 80 in high".
func (p passage) inherit(j, i int, l *lead) (unread int) {
	if !p.at(j).measuresLike(p.at(i)) || l.bound != "" {
		return nowhere
	}
	var earlier lead
	boundAt := nowhere
	unread = p.attach(j, &earlier, &boundAt)
	l.stated = earlier.stated
	switch {
	case p.at(i - 1).is(times):
		l.bound = earlier.bound
	case boundAt != nowhere && earlier.bound != From && earlier.bound != UpTo:
		return boundAt // it may or may not reach this far
	}
	return unread
}

// comparesFigures reports whether the word at j stands between two figures, and so
// bounds neither: "30 in < 32 in", or "18 in over a run of 200 in".
func (p passage) comparesFigures(j, i int) bool {
	w, earlier := p.at(j), p.at(p.skip(j-1, -1, noun, filler, limiter, extreme))
	if w.is(position) && p.at(j+1).is(indefinite) {
		return earlier.is(numeral)
	}
	_, isSign := signsOnly[w.text]
	return earlier.measuresLike(p.at(i)) && (w.is(position) || isSign && w.bound != About) && earlier.figures[0].unit.dimension != number
}

var signsOnly = newLexicon(signs)

// clauseStart returns the index at which the clause of the numeral at i starts. A
// comma or a conjunction starts one only if there is a verb on either side of it.
func (p passage) clauseStart(i int) int {
	start, joint, hasVerb := i, nowhere, false
	for ; !p.at(start - 1).is(stop); start-- {
		w := p.at(start - 1)
		switch {
		case w.is(verb, comparison) && joint != nowhere:
			return joint + 1
		case w.is(verb, comparison):
			hasVerb = true
		case w.is(pause, conjunction, contrast) && hasVerb && joint == nowhere:
			joint = start - 1
		}
	}
	return start
}

// inSubject reports whether the word at i is in the name with which a clause starts.
func (p passage) inSubject(start, i int) bool {
	for _, w := range p.words[start:i] {
		if w.is(locative, link, adjunct, verb, numeral) {
			return false
		}
	}
	return true
}

var opposites = map[Bound]Bound{Under: From, From: Under, Over: UpTo, UpTo: Over}

// negate applies the negations in the clause from start to the numeral at i. One that
// bears on the comparison at boundAt turns it round. Any other cannot be read.
func (p passage) negate(start, i, boundAt int, l *lead) {
	var found []int
	half := nowhere
	for j := start; j < i; j++ {
		w := p.at(j)
		switch {
		case w.is(numeral) && j < boundAt && w.measuresLike(p.at(i)) && p.at(j-1).is(comparison):
			found, half = nil, nowhere // "not less than 4 in and not more than 7 in"
		case w.is(negation, nothing):
			found = append(found, j)
		case w.is(particle):
			half = j
		case w.is(subordinator):
			half = nowhere
		}
	}
	if half != nowhere && (len(found) == 0 || len(found) == 1 && found[0] > half) {
		found = []int{half}
	}
	if len(found) == 0 {
		return
	}
	opposite, ok := opposites[l.bound]
	if ok && len(found) == 1 && boundAt != nowhere && p.bearsOn(start, found[0], boundAt) {
		l.bound = opposite
		return
	}
	l.bound, l.unread = "", found[0]
}

// bearsOn reports whether the negation at i denies the comparison at boundAt.
func (p passage) bearsOn(start, i, boundAt int) bool {
	w := p.at(i)
	next := p.skip(i+1, 1, verb, infinitive, filler, limiter, link, negation)
	switch {
	case next == boundAt:
		return true
	case w.is(nothing):
		return i == start
	case w.is(negation) && !p.at(i-1).is(verb, hedge):
		return false // "not all doors are"
	}
	// "Does not fall below" is denied, but "doors that are not rated are under" is not.
	return p.skip(next, 1, unknown, noun, indefinite, genitive, negation) == boundAt
}

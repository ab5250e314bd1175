package pdf

import (
	"slices"
	"strconv"
)

// A numbering is a column of numbers that count up evenly, each at the start of a run.
type numbering []*run

// setLineNumbersAside moves the numbers that count a page's lines to its margins.
// A table or a list is numbered too, but only line numbers count the lines of a
// sentence. Once they do on one page, the same column holds them on the others.
func setLineNumbersAside(sheets []*sheet) {
	found := make([][]numbering, len(sheets))
	var known []box
	isKnown := func(n numbering) bool {
		return slices.ContainsFunc(known, func(b box) bool { return b.overlap(n[0].words[0].box) > 0 })
	}
	for i, s := range sheets {
		found[i] = s.numberings()
		for _, n := range found[i] {
			if !isKnown(n) && s.countsLines(n) {
				known = append(known, n.bounds())
			}
		}
	}
	for i, s := range sheets {
		for _, n := range filter(found[i], isKnown) {
			var numbers line
			for _, r := range n {
				numbers = append(numbers, r.part(r.words[:1]))
				if len(r.words) == 1 {
					r.words = nil
				} else {
					*r = *r.part(r.words[1:])
				}
			}
			s.lineNumbers = append(s.lineNumbers, numbers)
		}
		s.runs = slices.DeleteFunc(s.runs, func(r *run) bool { return r.words == nil })
	}
}

func (n numbering) bounds() box { return n[0].words[0].union(last(n).words[0].box) }

func (n numbering) value(i int) int {
	v, _ := strconv.Atoi(n[i].words[0].text) // it is a few digits
	return v
}

// numberings returns the columns of numbers that have a strip of the page to themselves.
func (s *sheet) numberings() []numbering {
	numbers := filter(s.runs, func(r *run) bool {
		w := r.words[0]
		standsApart := len(r.words) == 1 || r.words[1].left-w.right > tightGap*r.size
		isNumber := len(w.text) <= 5 && isDigits(w.text)
		return isNumber && standsApart && !r.sideways
	})
	inColumn := func(column []*run, r *run) bool { return r.left < last(column).words[0].right }
	counts := func(sofar []*run, r *run) bool {
		n := append(numbering{last(sofar)}, r)
		step := n.value(1) - n.value(0)
		return step >= 1 && step <= 10 && n.value(1)%step == 0
	}
	var found []numbering
	for _, column := range chunks(sortedBy(numbers, func(r *run) float32 { return r.left }), inColumn) {
		for _, n := range chunks(sortedBy(column, func(r *run) float32 { return r.baseline }), counts) {
			strip := numbering(n).bounds()
			intrudes := func(r *run) bool { return r.overlap(strip) > 1 && r.level(strip) > 0 && !r.slanted }
			crosses := func(rule box) bool { return rule.overlap(strip) > 1 }
			if len(n) == 1 {
				strip.top, strip.bottom = s.paper().top, s.paper().bottom
			}
			if count(s.runs, intrudes) == len(n) && !slices.ContainsFunc(between(s.across, strip.top, strip.bottom), crosses) {
				found = append(found, n)
			}
		}
	}
	return found
}

// countsLines reports whether some of the numbers stand beside the middle of a sentence.
func (s *sheet) countsLines(n numbering) bool {
	strip := n.bounds()
	var text []*run
	for _, r := range s.runs {
		isBeside := r.level(strip) > 0 && r.overlap(strip) > -s.paper().width()/4
		switch numbered := slices.Contains(n, r); {
		case numbered && len(r.words) > 1:
			text = append(text, r.part(r.words[1:]))
		case !numbered && isBeside:
			text = append(text, r)
		}
	}
	lines, midSentence := splitLines(text), 0
	for i := 1; i < len(lines); i++ {
		r, above := lines[i][0], lines[i-1].main()
		isNumbered := slices.ContainsFunc(n, func(number *run) bool { return number.level(r.box) > 0.3*r.size })
		breaksOff := above.isProse() && above.width() > 15*above.size && !endsSentence(above)
		if isNumbered && breaksOff && r.startsLower() {
			midSentence++
		}
	}
	// In a list whose items all start in lower case, no line starts otherwise.
	capitals := count(lines, func(l line) bool { return !l[0].startsLower() })
	counted := n.value(len(n)-1) - n.value(0) + 1
	countsAll := counted >= 4 && 4*counted >= 3*len(lines)
	return countsAll && midSentence >= max(1, len(n)/8) && capitals > 0
}

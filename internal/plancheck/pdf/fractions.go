package pdf

import (
	"slices"
	"strings"
	"unicode"
)

const (
	fractionSlash = '⁄'
	maxBars       = 400 // lines on a page that are tried as the bar of a fraction
)

// joinFractions writes each built-up fraction as one word: "1/2" or "(a + b)/(c)".
// It takes the fractions' bars out of the sheet's ruling lines.
func (s *sheet) joinFractions(words []word) []word {
	short := filter(s.across, func(r box) bool { return r.width() < 0.7*s.paper().width() })
	short = sortedBy(short, box.width) // the inner one of two fractions comes first
	bars := map[box]bool{}
	for _, bar := range short[:min(len(short), maxBars)] {
		bars[bar] = s.joinAtBar(words, bar)
	}
	s.across = slices.DeleteFunc(s.across, func(r box) bool { return bars[r] })
	words = slices.DeleteFunc(words, isSpent)
	for i := 0; i+1 < len(words); i++ {
		joinDiagonal(words[i:])
		if i > 0 {
			joinStacked(words[i-1], &words[i], &words[i+1])
		}
	}
	return slices.DeleteFunc(words, isSpent)
}

// isSpent reports whether a word has become part of another.
func isSpent(w word) bool { return w.text == "" }

// joinAtBar joins the words above and below a line, if it is the bar of a fraction.
func (s *sheet) joinAtBar(words []word, bar box) bool {
	above, below, beside := s.around(words, bar)
	if len(above) == 0 || len(below) == 0 || !s.isBar(bar, above, below) {
		return false
	}
	var parts []int
	for i, w := range words {
		if w.level(bar) > -2*w.size && (slices.Contains(above, w) || slices.Contains(below, w)) {
			parts = append(parts, i)
		}
	}
	numerator, denominator := spellPart(above), spellPart(below)
	common := isCommonFraction(numerator, denominator)
	if !standsOnLine(words, parts, beside, common) {
		return false
	}
	em := max(largest(above).size, largest(below).size)
	f := word{box: bounds(above).union(bounds(below)), style: above[0].style, spaced: true}
	f.text, f.size, f.baseline = bracketed(numerator)+"/"+bracketed(denominator), em, bar.top+0.3*em
	if common {
		f.text = numerator + "/" + denominator
	}
	if len(beside) > 0 {
		host := largest(beside)
		f.size, f.baseline = host.size, host.baseline
		isExponent := em < 0.9*host.size && bar.top < host.baseline-0.45*host.size
		if isExponent && !common {
			f.text, f.size, f.baseline = "("+f.text+")", max(em, host.size/2), host.baseline-0.4*host.size
		}
	}
	for _, i := range parts {
		words[i].text = ""
	}
	words[parts[0]] = f
	return true
}

// standsOnLine reports whether the words at parts make one thing on a line, with the words beside
// them, and are not figures in two rows with a line between, as in a sum or a form.
func standsOnLine(words []word, parts []int, beside []word, common bool) bool {
	first, end := words[parts[0]], words[last(parts)]
	// Text in the next column may be level with the bar too, but is not drawn with it.
	drawnNear := words[max(0, parts[0]-4):min(len(words), last(parts)+5)]
	isHost := func(w word) bool {
		adjoins := common && w.overlap(first.box) > -cellGap*w.size
		return adjoins || slices.Contains(drawnNear, w)
	}
	if slices.ContainsFunc(beside, isHost) {
		return true
	}
	inRow := func(part word) bool {
		return count(words, func(w word) bool { return abs(w.baseline-part.baseline) < 0.5 && w.size == part.size }) > 1
	}
	// A fraction may have a cell to itself, and so may others in its row.
	isSmall := slices.ContainsFunc(drawnNear, func(w word) bool { return 0.9*w.size > first.size })
	drawnTogether := last(parts) == parts[0]+1
	return common && drawnTogether && (isSmall || !inRow(first) && !inRow(end))
}

// around returns the words just above a line, just below it, and level with it at its ends.
func (s *sheet) around(words []word, bar box) (above, below, beside []word) {
	for i := range words {
		w := &words[i]
		if !w.grown(2*w.size).meets(bar) || isSpent(*w) || int(w.turns) != s.turns {
			continue
		}
		switch inside := w.left > bar.left-0.2*w.size && w.right < bar.right+0.2*w.size; {
		case inside && w.middle() < bar.top:
			above = append(above, *w)
		case inside:
			below = append(below, *w)
		case w.top-0.2*w.size < bar.top && bar.top < w.baseline && w.overlap(bar) < 0.3*w.size:
			beside = append(beside, *w)
		}
	}
	above, below = nearest(above, bar), nearest(below, bar)
	// A word on the baseline of either is in that one's row.
	beside = slices.DeleteFunc(beside, func(w word) bool {
		return slices.ContainsFunc(slices.Concat(above, below), func(part word) bool {
			return abs(part.baseline-w.baseline) < scriptShift*w.size && part.size > 0.9*w.size
		})
	})
	return above, below, beside
}

// isBar tells the bar of a fraction from a line between two rows of a table.
func (s *sheet) isBar(bar box, above, below []word) bool {
	top, bottom, em := bounds(above), bounds(below), max(above[0].size, below[0].size)
	centred := abs(top.centre()-bar.centre()) < em/2 && abs(bottom.centre()-bar.centre()) < em/2
	fits := bar.width() < 1.1*max(top.width(), bottom.width())+1.2*em
	if !centred || !fits {
		return false
	}
	if hasWideGap(above) || hasWideGap(below) {
		return false
	}
	touches := func(r box) bool { return r.height() > 1.5*em && r.grown(0.5).meets(bar) }
	return !slices.ContainsFunc(s.down, touches)
}

func hasWideGap(words []word) bool {
	near := func(sofar []word, w word) bool { return w.left-last(sofar).right < 0.8*max(w.size, words[0].size) }
	return len(chunks(sortedBy(words, func(w word) float32 { return w.left }), near)) > 1
}

// nearest returns those of words that are on the line next to a bar, with their scripts.
func nearest(words []word, bar box) []word {
	if len(words) == 0 {
		return nil
	}
	closest := last(sortedBy(words, func(w word) float32 { return w.level(bar) }))
	if closest.level(bar) < -0.75*closest.size {
		return nil
	}
	beside := func(anchor word) []word {
		return filter(words, func(w word) bool {
			em := min(w.size, anchor.size)
			return w == anchor || w.level(anchor.box) > 0.2*em && w.overlap(anchor.box) < 0.3*em
		})
	}
	return beside(largest(beside(closest))) // the closest may be a script
}

func spellPart(words []word) string {
	return newRun(sortedBy(words, func(w word) float32 { return w.left })).text()
}

// bracketed returns text in one pair of brackets.
func bracketed(text string) string {
	if strings.LastIndexByte(text, '(') == 0 && strings.IndexByte(text, ')') == len(text)-1 {
		return text
	}
	return "(" + text + ")"
}

// isCommonFraction reports whether two figures make a fraction such as 3/16.
func isCommonFraction(numerator, denominator string) bool {
	proper := len(numerator) < len(denominator) || len(numerator) == len(denominator) && numerator < denominator
	areFigures := isDigits(numerator) && isDigits(denominator)
	return areFigures && len(denominator) <= 2 && proper
}

// joinStacked joins two words that stand one above the other with no bar that
// was found, if they follow an operator or complete a whole number.
func joinStacked(before word, above, below *word) {
	stacked := above.baseline < before.baseline-scriptShift*before.size && below.baseline >= before.baseline-scriptShift*before.size
	if !stacked || slices.ContainsFunc([]word{before, *above, *below}, isSpent) {
		return
	}
	gap, drop := min(above.left, below.left)-before.right, below.baseline-above.baseline
	aligned := abs(above.centre()-below.centre()) < 0.4*above.size && drop > 0.6*above.size && drop < 2*before.size
	if !aligned || gap < -wordGap*before.size {
		return
	}
	operator := unicode.Is(unicode.Sm, before.final()) && before.final() != '|' || strings.ContainsRune("·*(", before.final())
	mixed := unicode.IsDigit(before.final()) && gap < tightGap*before.size && isCommonFraction(above.text, below.text)
	inFormula := operator && gap < cellGap*before.size && above.size > 0.9*before.size
	if !mixed && !inFormula {
		return
	}
	text := above.text + "/" + below.text
	if !mixed {
		text = "(" + above.text + ")/(" + below.text + ")"
	}
	*above = word{box: above.union(below.box), style: before.style, text: text, spaced: true}
	below.text = ""
}

// joinDiagonal joins the first of words, if it is raised digits, to a slash and
// digits of its own size. Were the last ones larger, it would be 5² over 8.
func joinDiagonal(words []word) {
	numerator := &words[0]
	if !isDigits(numerator.text) || words[1].initial() != '/' && words[1].initial() != fractionSlash {
		return
	}
	slash, denominator := &words[1], &words[1]
	digits := strings.TrimLeft(slash.text, "/⁄")
	if digits == "" && len(words) > 2 {
		denominator, digits = &words[2], words[2].text
	}
	raised := numerator.baseline < denominator.baseline-scriptShift*numerator.size
	adjoins := slash.left-numerator.right < tightGap*numerator.size && numerator.level(slash.box) > 0
	isSmallFigure := isDigits(digits) && denominator.size <= 1.15*numerator.size
	if !raised || !adjoins || !isSmallFigure {
		return
	}
	f := word{box: numerator.union(denominator.box), style: slash.style, text: numerator.text + "/" + digits, spaced: true}
	// It stands on the line, whatever the size of its slash.
	f.size = max(slash.size, numerator.size/0.7)
	slash.text, denominator.text = "", ""
	*numerator = f
}

// lowerRadicals puts each root sign on the line of what follows it. TeX hangs the sign from above.
func lowerRadicals(words []word) []word {
	for i := range max(0, len(words)-1) {
		sign, next := &words[i], words[i+1]
		if sign.text == "√" && sign.grown(next.size).meets(next.box) {
			sign.top, sign.bottom, sign.baseline, sign.size = next.top, next.bottom, next.baseline, next.size
		}
	}
	return words
}

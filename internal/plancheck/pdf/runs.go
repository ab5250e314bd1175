package pdf

import (
	"slices"
	"strings"
	"unicode"
)

// A run is words along one baseline, with no wide gap or ruling line between them.
type run struct {
	box
	style    // of its largest type; bold only if all of it is
	words    []word
	chars    int
	order    int  // position among the sheet's runs
	sideways bool // it does not run in the direction of most of the sheet
}

// joinRuns makes runs of words, and turns them all as the sheet is turned.
func (s *sheet) joinRuns(words []word) []*run {
	var line style // of the largest word so far in the run
	follows := func(sofar []word, w word) bool {
		prev := last(sofar)
		if len(sofar) == 1 || prev.size > 0.95*line.size { // a scanned line may slope
			line = prev.style
		}
		if prev.turns != w.turns || prev.slanted != w.slanted {
			return false
		}
		em := max(line.size, w.size)
		if w.slanted {
			return prev.grown(em).meets(w.box)
		}
		if min(line.size, w.size) < 0.4*em {
			em = min(line.size, w.size)
		}
		// Smaller type that stands well off is a note beside the line, and no script.
		reach := cellGap * em
		if line.size < 0.8*w.size && em == w.size && len(sofar) < 4 {
			reach = tightGap * em
		}
		near := w.left-prev.right <= reach && w.right > prev.left-em/2 && !overprints(prev, w)
		return near && sharesLine(line, w.style) && !s.divides(prev, w)
	}
	var runs []*run
	for _, chain := range s.gatherStrays(chunks(words, follows)) {
		r := newRun(chain)
		turns := s.turns - int(r.turns)
		if turns != 0 || r.slanted {
			r.sideways, r.box = true, r.turned(turns)
			r.baseline = r.top + r.size
			for i := range r.words {
				r.words[i].box = r.words[i].turned(turns)
			}
		}
		runs = append(runs, r)
	}
	return numbered(runs)
}

// sharesLine reports whether text in two styles is on one line, one of them perhaps as a script.
func sharesLine(a, b style) bool {
	em, shift := max(a.size, b.size), abs(a.baseline-b.baseline)
	if min(a.size, b.size) > 0.9*em {
		return shift <= 0.3*em
	}
	if min(a.size, b.size) < 0.4*em {
		return shift <= 0.3*min(a.size, b.size) // too small to be a script
	}
	return shift <= lineShift*em
}

// overprints reports whether two words are printed one over the other, as a stamp is over a heading.
func overprints(a, b word) bool {
	return a.overlap(b.box) > max(a.size, b.size) && a.level(b.box) > 0.6*min(a.size, b.size)
}

// divides reports whether two words that are close together are in different cells.
func (s *sheet) divides(a, b word) bool {
	if cellOf(a.tag) != cellOf(b.tag) {
		return true
	}
	return int(a.turns) == s.turns && b.left-a.right > 1 && s.isRuledApart(a.box, b.box)
}

// gatherStrays puts words that were drawn out of turn, as a script or a word in
// another font may be, into the line that has a place for them.
func (s *sheet) gatherStrays(chains [][]word) [][]word {
	const reach = 40 // chains either way
	type placed struct {
		box
		style
		index int
	}
	var list []placed
	for i, chain := range chains {
		if int(chain[0].turns) == s.turns && !chain[0].slanted {
			list = append(list, placed{bounds(chain), largest(chain).style, i})
		}
	}
	list = sortedBy(list, func(p placed) float32 { return p.baseline })
	for i, stray := range list {
		for j := max(0, i-reach); j < min(len(list), i+reach); j++ {
			host := &list[j]
			// Text that was drawn just before or after may be a whole space away.
			space := 0.35 * host.size
			if max(host.index-stray.index, stray.index-host.index) <= 2 && stray.size > 0.9*host.size {
				space = cellGap * host.size
			}
			space *= min(1, 2*stray.size/host.size)
			touches := host.overlap(stray.box) > -space && sharesLine(host.style, stray.style)
			fits := abs(stray.baseline-host.baseline) < scriptShift*host.size || stray.size < 0.9*host.size && stray.width() < 2*host.size
			isHost := j != i && stray.size <= 1.05*host.size
			if !isHost || !touches || !fits {
				continue
			}
			merged := sortedBy(slices.Concat(chains[host.index], chains[stray.index]), func(w word) float32 { return w.left })
			if s.isOneLine(merged) {
				chains[stray.index], chains[host.index] = nil, nil
				host.box, host.index = host.union(stray.box), min(host.index, stray.index)
				chains[host.index], list[i].box = merged, box{left: 1e9}
				break
			}
		}
	}
	return filter(chains, func(chain []word) bool { return chain != nil })
}

// isOneLine reports whether words, from the left, neither collide nor lie in different cells.
func (s *sheet) isOneLine(words []word) bool {
	for i, w := range words[1:] {
		prev := words[i]
		collides := prev.right-w.left > 0.3*w.size && prev.level(w.box) > 0.5*min(prev.size, w.size)
		if collides || s.divides(prev, w) {
			return false
		}
	}
	return true
}

// largest returns the first word in the size of a line, which scripts are smaller than.
func largest(words []word) word {
	found := words[0]
	for _, w := range words[1:] {
		if w.size > 1.1*found.size && (len(w.text) > 1 || isAlnum(w.initial())) {
			found = w
		}
	}
	return found
}

// ordinals are the endings that are raised in 1st and 1er, and are no exponents.
var ordinals = []string{"st", "nd", "rd", "th", "er", "re", "ère", "ème"}

// newRun spells words, which are in reading order, with their scripts.
func newRun(words []word) *run {
	r := &run{box: bounds(words), style: largest(words).style, words: make([]word, 0, len(words))}
	var script string
	base := r.style
	for i, w := range words {
		r.chars += len(w.text)
		r.bold = r.bold && (w.bold || !strings.ContainsFunc(w.text, isAlnum))
		was := script
		script = scriptMark(base, w.style)
		// Text recognition gives each word a size and a baseline of its own.
		standsApart := i > 0 && w.left-words[i-1].right > wordGap*r.size
		isWord := len(w.text) > 1 && unicode.IsLetter(w.initial())
		if was == "" && standsApart && isWord {
			script = ""
		}
		if script == "" && w.size > 0.75*r.size {
			base.baseline = w.baseline
		}
		if i == 0 {
			r.words = append(r.words, w)
			continue
		}
		if isDigits(w.text) && strings.ContainsRune("/⁄", words[i-1].final()) {
			script = "" // the small denominator of a fraction
		}
		isOrdinal := unicode.IsDigit(words[i-1].final()) && slices.Contains(ordinals, w.text)
		if script != was && !isOrdinal && !strings.ContainsRune("°'′″\"®™*²³", w.initial()) {
			w.text = script + w.text
		}
		// What follows a script is set apart, or 10² and 5 would read as 10^25.
		afterScript := was != "" && script == "" && isAlnum(w.initial())
		spaced := w.spaced && script == was
		if spaced || afterScript || w.left-words[i-1].right > wordGap*r.size {
			r.words = append(r.words, w)
			continue
		}
		prev := &r.words[len(r.words)-1]
		prev.box, prev.text = prev.union(w.box), prev.text+w.text
	}
	return r
}

// scriptMark returns "^" or "_" if text is a superscript or subscript of base, or else "".
func scriptMark(base, text style) string {
	switch shift := text.baseline - base.baseline; {
	case text.size > 0.9*base.size || text.size < 0.48*base.size || text.slanted:
		return ""
	case shift < -scriptShift*base.size:
		return "^"
	case shift > scriptShift*base.size/2:
		return "_"
	}
	return ""
}

func isAlnum(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// numbered gives runs their order. That of the tags is the author's own, so it
// comes before that of drawing wherever the tags cover the page.
func numbered(runs []*run) []*run {
	tagged, untagged := partition(runs, func(r *run) bool { return r.tag != nil })
	if len(tagged) > 2*len(untagged) {
		runs = append(sortedBy(tagged, func(r *run) int { return r.tag.order }), untagged...)
	}
	for i, r := range runs {
		r.order = i
	}
	return runs
}

// part returns a run of some of r's words.
func (r *run) part(words []word) *run {
	p := &run{box: bounds(words), style: r.style, words: words, order: r.order, sideways: r.sideways}
	p.bold = all(words, func(w word) bool { return w.bold })
	for _, w := range words {
		p.chars += len(w.text)
	}
	return p
}

func (r *run) text() string {
	texts := make([]string, len(r.words))
	for i, w := range r.words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

// isProse reports whether r is long enough to be a line of a paragraph.
func (r *run) isProse() bool { return len(r.words) >= 4 && r.width() > 9*r.size }

// startsLower reports whether r starts as no sentence does.
func (r *run) startsLower() bool {
	initial := r.words[0].initial()
	return unicode.IsLower(initial) && unicode.Is(unicode.Latin, initial)
}

func orderOf(r *run) int { return r.order }

// isFigure reports whether r is a figure with at most a few words, such as "815" or "up to 9 m".
func (r *run) isFigure() bool {
	if len(r.words) > 4 {
		return false
	}
	text := strings.TrimLeft(r.words[0].text, "<>≤≥±+−–-~$£€.")
	if text == "" {
		return len(r.words) == 1 || unicode.IsDigit(r.words[1].initial()) // a dash stands for no figure
	}
	return unicode.IsDigit(rune(text[0]))
}

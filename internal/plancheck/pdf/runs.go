package pdf

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Distances, in multiples of the font size.
const (
	wordGap     = 0.2  // a wider gap is a space
	cellGap     = 0.95 // a wider gap separates cells or columns
	tightGap    = 0.5  // a wider gap separates cells if the next row shows that it does
	scriptShift = 0.1  // smaller text this far off the baseline is a superscript or subscript
	lineShift   = 0.6  // text further off the baseline is on another line
	leading     = 1.6  // lines closer than this may belong together
)

type word struct {
	box
	text string
}

// A run is text drawn in one go along one baseline, with no wide gap.
type run struct {
	box
	style
	words []word
	chars int
	order int // position among the page's runs as they are drawn
}

// marker matches what numbers a paragraph or starts a list item.
var marker = regexp.MustCompile(`^(?:[•◦▪■●○·*–-]|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,5})[.)]|[A-Z]?\d{1,4}(?:\.\d{1,3})+\.?)$`)

// splitRuns groups glyphs into words and runs.
func splitRuns(glyphs []glyph) []*run {
	var runs []*run
	for len(glyphs) > 0 {
		r := newRun(glyphs)
		glyphs = glyphs[r.chars:]
		if n := len(runs); n >= 2 && isFraction(runs[n-2], runs[n-1], r) {
			runs[n-2].addFraction(runs[n-1], r)
			runs = runs[:n-1]
			continue
		}
		r.order = len(runs)
		runs = append(runs, r)
	}
	return runs
}

// isFraction reports whether two runs, centred one above the other, follow an operator.
func isFraction(before, above, below *run) bool {
	operator, _ := utf8.DecodeLastRuneInString(before.words[len(before.words)-1].text)
	gap := min(above.left, below.left) - before.right
	return (unicode.Is(unicode.Sm, operator) || strings.ContainsRune("·*(-", operator)) && operator != '|' &&
		gap > -before.size && gap < cellGap*before.size &&
		above.baseline < before.baseline && below.baseline > before.baseline && below.baseline-above.baseline < 2.5*before.size &&
		abs(above.left+above.right-below.left-below.right) < before.size
}

// addFraction writes a stacked fraction on r's line, as "(a)/(b)".
func (r *run) addFraction(above, below *run) {
	above.words[0].text = "(" + above.words[0].text
	below.words[len(below.words)-1].text += ")"
	end, start := above.words[len(above.words)-1], below.words[0]
	above.words[len(above.words)-1] = word{box: end.union(start.box), text: end.text + ")/(" + start.text}
	r.words = append(append(r.words, above.words...), below.words[1:]...)
	r.box, r.chars = r.union(above.box).union(below.box), r.chars+above.chars+below.chars
}

// newRun returns the run that glyphs starts with.
func newRun(glyphs []glyph) *run {
	r := &run{box: glyphs[0].box, style: glyphs[0].style}
	var (
		text   []rune
		w      = word{box: r.box}
		script rune
	)
	for i, g := range glyphs {
		if i > 0 {
			prev, em := glyphs[i-1], max(r.size, g.size)
			gap, shift := g.left-prev.right, g.baseline-r.baseline
			if gap > cellGap*em || g.right < prev.left-em/2 || abs(shift) > lineShift*em {
				break
			}
			if g.size > 0.9*r.size && g.size < 1.1*r.size && abs(shift) > 0.3*em && g.char != '√' && prev.char != '√' {
				break // a numerator
			}
			was := script
			if script = scriptMark(r.style, g.style); script == 0 && g.size > r.size {
				r.baseline, r.size = g.baseline, g.size
			}
			// What follows a script is set apart, or 10² and 5 would read as 10^25.
			spaced := gap > wordGap*em || g.spaced && (script == 0 || script == was) || was != 0 && script == 0 && isAlnum(g.char)
			if spaced {
				w.text = string(text)
				r.words = append(r.words, w)
				w, text = word{box: g.box}, text[:0]
			}
			if script != 0 && script != was && !strings.ContainsRune("°'′″\"®™*²³", g.char) {
				text = append(text, script)
			}
		}
		text = append(text, g.char)
		w.box, r.box = w.union(g.box), r.union(g.box)
		r.bold = r.bold && g.bold
		r.chars++
	}
	w.text = string(text)
	r.words = append(r.words, w)
	return r
}

// scriptMark returns '^' or '_' if text is a superscript or subscript of base, or else 0.
func scriptMark(base, text style) rune {
	switch shift := text.baseline - base.baseline; {
	case text.size > 0.9*base.size || text.size < 0.48*base.size || abs(shift) < scriptShift*base.size:
		return 0
	case shift < 0:
		return '^'
	}
	return '_'
}

func isAlnum(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// splitRows groups runs by baseline, from the top of the page, each row from the left.
func splitRows(runs []*run) [][]*run {
	runs = slices.Clone(runs)
	slices.SortStableFunc(runs, func(a, b *run) int { return cmp.Compare(a.baseline, b.baseline) })
	var rows [][]*run
	for len(runs) > 0 {
		n := 1
		for n < len(runs) && runs[n].baseline-runs[0].baseline < 0.45*min(runs[0].size, runs[n].size) {
			n++
		}
		slices.SortStableFunc(runs[:n], func(a, b *run) int { return cmp.Compare(a.left, b.left) })
		rows, runs = append(rows, runs[:n:n]), runs[n:]
	}
	return rows
}

func bounds(runs []*run) box {
	b := runs[0].box
	for _, r := range runs[1:] {
		b = b.union(r.box)
	}
	return b
}

func byOrder(a, b *run) int { return cmp.Compare(a.order, b.order) }

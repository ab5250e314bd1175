package pdf

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Distances, in multiples of the font size.
const (
	wordGap     = 0.2  // a wider gap is a space
	tightGap    = 0.5  // a wider gap separates cells if other rows show that it does
	cellGap     = 0.95 // a wider gap separates cells or columns
	scriptShift = 0.1  // smaller text this far off the baseline is a superscript or subscript
	lineShift   = 0.6  // text further off the baseline is on another line
)

// A word is text with no space in it. Until its run is spelt, a superscript or
// anything else in another size is a word of its own.
type word struct {
	box
	style
	text   string
	spaced bool // white space comes before it
}

func (w word) initial() rune {
	r, _ := utf8.DecodeRuneInString(w.text)
	return r
}

func (w word) final() rune {
	r, _ := utf8.DecodeLastRuneInString(w.text)
	return r
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// splitWords groups glyphs into words, in the order in which they are drawn.
func splitWords(glyphs []glyph) []word {
	words := make([]word, 0, len(glyphs)/4)
	var text []byte
	for _, stretch := range chunks(glyphs, inOneStretch) {
		tracking, tracked := letterSpacing(stretch)
		for i, g := range stretch {
			starts := i == 0
			if i > 0 && !g.slanted {
				g.spaced = isSpace(stretch[i-1], g, tracking, tracked)
			}
			// A sign from a font of signs has the code of some other character: × may pass for =.
			isLone := i+1 == len(stretch) || stretch[i+1].spaced
			if g.unmapped && isLone {
				g.char = unicode.ReplacementChar
			}
			if starts || g.spaced {
				if len(words) > 0 {
					words[len(words)-1].text = string(text)
				}
				if !starts { // so that the space between them does not part two cells
					words[len(words)-1].right += tracking
					g.left -= tracking
				}
				words, text = append(words, word{box: g.box, style: g.style, spaced: g.spaced}), text[:0]
			}
			w := &words[len(words)-1]
			w.box, text = w.union(g.box), utf8.AppendRune(text, g.char)
		}
	}
	if len(words) > 0 {
		words[len(words)-1].text = string(text)
	}
	return joinLeaders(words)
}

// leader is what a row of dots that leads the eye is written as.
const leader = "...."

// joinLeaders makes one short word of each row of dots, however they are spaced.
func joinLeaders(words []word) []word {
	isDots := func(w word) bool { return strings.Trim(w.text, ".") == "" }
	inRow := func(dots []word, w word) bool {
		isNext := w.baseline == dots[0].baseline && last(dots).grown(w.size).meets(w.box)
		return isNext && isDots(w) && isDots(dots[0])
	}
	joined := words[:0]
	for _, row := range chunks(words, inRow) {
		if len(row) < len(leader) {
			joined = append(joined, row...)
			continue
		}
		w := row[0]
		w.box, w.text = bounds(row), leader
		joined = append(joined, w)
	}
	return joined
}

// isSpace reports whether a space stands between two glyphs of a stretch.
func isSpace(prev, g glyph, tracking float32, tracked bool) bool {
	gap := g.left - prev.right
	// Some programs kern with a space that has no width. The box of an f reaches over a real one.
	overhangs := prev.char == 'f' || g.char == 'f' || g.char == 'j'
	inWord := unicode.IsLetter(prev.char) && unicode.IsLower(g.char)
	kerned := gap < 0.04*g.size && inWord && !overhangs
	isMarked := g.afterStruck || g.spaced && !tracked && !kerned
	return isMarked || gap > tracking+wordGap*g.size
}

// inOneStretch reports whether g carries on in the same type along the same line.
func inOneStretch(stretch []glyph, g glyph) bool {
	prev := &stretch[len(stretch)-1]
	if prev.turns != g.turns || prev.slanted != g.slanted || abs(prev.size-g.size) > 0.05*g.size {
		return false
	}
	if g.slanted {
		return prev.grown(g.size).meets(g.box)
	}
	onLine := abs(prev.baseline-g.baseline) < scriptShift*g.size
	follows := g.left-prev.right < 1.5*g.size && g.right > prev.left-g.size/2
	alike := prev.bold == g.bold && cellOf(prev.tag) == cellOf(g.tag)
	return onLine && follows && alike
}

// letterSpacing returns the gap between the letters of a stretch, if it is set
// letter-spaced, as titles are. PDFium takes such gaps for spaces.
func letterSpacing(stretch []glyph) (gap float32, tracked bool) {
	size, apart, typed := stretch[0].size, 0, 0
	for i := 1; i < len(stretch); i++ {
		if stretch[i].left-stretch[i-1].right > 0.06*size {
			apart++
		}
		if stretch[i].typed {
			typed++
		}
	}
	if len(stretch) < 3 || stretch[0].slanted || 4*apart < 3*(len(stretch)-1) {
		return 0, false
	}
	gaps := make([]float32, len(stretch)-1)
	for i := range gaps {
		gaps[i] = stretch[i+1].left - stretch[i].right
	}
	gap = median(gaps)
	if slices.ContainsFunc(stretch, func(g glyph) bool { return unicode.Is(unicode.Sm, g.char) }) {
		return 0, false // a formula
	}
	// Characters that are far apart, or were typed with spaces, may as well be a
	// row of figures or of column letters.
	if (gap > 0.45*size || 2*typed >= len(gaps)) && !spellsWords(stretch) {
		return 0, false
	}
	return gap, true
}

// spellsWords reports whether glyphs are mostly letters, in no such order as A B C or X X O.
func spellsWords(glyphs []glyph) bool {
	letters, counted := map[rune]bool{}, 0
	for i, g := range glyphs {
		if unicode.IsLetter(g.char) {
			letters[g.char] = true
		}
		if i > 0 && g.char == glyphs[i-1].char+1 {
			counted++
		}
	}
	mostlyLetters := 2*count(glyphs, func(g glyph) bool { return unicode.IsLetter(g.char) }) > len(glyphs)
	return mostlyLetters && len(letters) >= 4 && 2*counted < len(glyphs)-1
}

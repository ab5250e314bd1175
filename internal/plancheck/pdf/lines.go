package pdf

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A line is the runs on one baseline, from the left.
type line []*run

func (l line) bounds() box { return bounds(l) }

// main returns the run that has most of the line's text.
func (l line) main() *run { return slices.MaxFunc(l, func(a, b *run) int { return a.chars - b.chars }) }

func (l line) isBold() bool { return all(l, func(r *run) bool { return r.bold }) }

func (l line) text() string {
	texts := make([]string, len(l))
	for i, r := range l {
		texts[i] = r.text()
	}
	return strings.Join(texts, " ")
}

// splitLines groups runs by baseline, from the top of the page.
func splitLines(runs []*run) []line {
	level := func(sofar []*run, r *run) bool { return r.baseline-sofar[0].baseline < 0.45*min(sofar[0].size, r.size) }
	var lines []line
	for _, l := range chunks(sortedBy(runs, func(r *run) float32 { return r.baseline }), level) {
		lines = append(lines, sortedBy(l, func(r *run) float32 { return r.left }))
	}
	return lines
}

var (
	// bullet matches what starts an item of a list, and number what numbers a paragraph.
	bullet = regexp.MustCompile(`^(?:[•◦▪■□●○·*–—−\x{FFFD}\p{Co}-]|[(\[]?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,5}|[IVX]{2,4})[.)\]°]P?)$`)
	number = regexp.MustCompile(`^(?:§ ?|\pL+\.? )?(?:[A-Z]{0,3}[.-]?\d{1,4}(?:[.-]?[A-Z]\d{0,3}|[.-]\d{1,4})*[a-z]?(?:\(\w+\))*[.:]?|[a-z]|NOTE|Note:?)$`)

	caption = regexp.MustCompile(`^((?i:table|tableau|diagram|figure|fig\.|chart|photo|schéma) (?:[A-Z]{0,3}[.-]?\d+(?:[.–-]?[A-Z]\d*\b|[.–-]\d+|[a-z]\b)*(?:\.?\(\w+\))*|[A-Za-z]\b|[IVX]+\b))(?:[\s:.–—-]+[\p{Lu}(‘“]|[:.–—-]? \d|[.:]?$)`)
)

// isMarker reports whether r may be only the bullet or the number of a paragraph.
func (r *run) isMarker() bool {
	if len(r.words) > 2 || r.chars > 20 {
		return false
	}
	text := r.text()
	return bullet.MatchString(text) || number.MatchString(text)
}

// marks reports whether r is the bullet or number of the text beside it.
func (r *run) marks(text *run) bool {
	worded := slices.ContainsFunc(text.words[:min(3, len(text.words))], func(w word) bool {
		return len(w.text) > 2 && strings.ContainsFunc(w.text, unicode.IsLetter) && !unicode.IsDigit(w.initial())
	})
	return text.left-r.right < 5*text.size && (worded || bullet.MatchString(r.text())) && r.isMarker()
}

// body returns the line without the markers that hang before it.
func (l line) body() line {
	for len(l) > 1 && l[0].marks(last(l)) || len(l) > 2 && l[0].marks(l[1]) && bullet.MatchString(l[0].text()) || len(l) == 3 && l[1].marks(l[2]) && bullet.MatchString(l[1].text()) && l[0].isMarker() {
		l = l[1:]
	}
	return l
}

// hasCells reports whether wide gaps divide the line, other than after a marker or in a caption.
func (l line) hasCells() bool { return len(l.body()) > 1 && !(len(l) == 2 && l.label() != "") }

// label returns the name that the line starts with if it is a caption, such as "Table 1.1".
func (l line) label() string {
	if !strings.ContainsRune("TDFCPS", l[0].words[0].initial()) {
		return ""
	}
	m := caption.FindStringSubmatch(l.text())
	if m == nil {
		return ""
	}
	return m[1]
}

// joinJustified mends the lines of justified prose whose spaces were stretched
// until they looked like the gaps between cells.
func joinJustified(lines []line) {
	for i, l := range lines {
		if len(l) == 1 {
			continue
		}
		markers, text := l[:0], l
		if l[0].isMarker() && !text.isEvenlySpaced() {
			markers, text = l[:1], l[1:]
		}
		isFlush := func(other line) bool {
			isText := last(other).isProse() || other.isSpreadOut() && l.isSpreadOut()
			return other[0] != l[0] && isText && abs(last(other).right-last(l).right) < 0.4*l[0].size
		}
		// The space after a sentence may be stretched more than the others.
		isWhole := func(other line) bool { return len(other) == 1 && isFlush(other) }
		isNarrow := func(gap box) bool { return gap.width() < 2*l[0].size }
		inParagraph := slices.ContainsFunc(lines[max(0, i-1):min(len(lines), i+2)], isWhole) && all(gapsOf(text), isNarrow)
		isEven := text.isEvenlySpaced() && slices.ContainsFunc(lines[max(0, i-3):min(len(lines), i+4)], isFlush)
		if len(text) == 1 || !isEven && !inParagraph {
			continue
		}
		lines[i] = append(slices.Clip(markers), text[0].part(text.words()))
	}
}

func (l line) words() []word {
	var words []word
	for _, r := range l {
		words = append(words, r.words...)
	}
	return words
}

// isSpreadOut reports whether a line is several words, and no figures, with even gaps between them.
func (l line) isSpreadOut() bool {
	return len(l) >= 4 && 4*count(l, (*run).isFigure) <= len(l) && slices.ContainsFunc(l, (*run).startsLower) && l.isEvenlySpaced()
}

// isEvenlySpaced reports whether the gaps between all of a line's words are alike, and not huge.
func (l line) isEvenlySpaced() bool {
	words, em := l.words(), l[0].size
	if len(words) < 2 {
		return false
	}
	gaps := make([]float32, len(words)-1)
	for i := range gaps {
		gaps[i] = words[i+1].left - words[i].right
	}
	usual := median(gaps)
	// A space that may not break keeps its width.
	alike := count(gaps, func(gap float32) bool { return abs(gap-usual) < 0.15*em })
	return last(gaps) < usual+0.5*em && 3*alike >= 2*len(gaps) && usual < 4*em
}

// splitTightRows mends rows whose cells stand too close to be told apart, as a
// header's often do: it is the header that sets the width of a column of figures.
func splitTightRows(lines []line) {
	for i := len(lines) - 2; i >= 0; i-- {
		lines[i] = lines[i].splitLike(lines[i+1])
	}
	for i := 1; i < len(lines); i++ {
		lines[i] = lines[i].splitLike(lines[i-1])
	}
}

// splitLike cuts l at its wider spaces, if that gives it the very columns of row.
func (l line) splitLike(row line) line {
	if len(l) >= len(row) || !row.hasCells() || abs(l[0].baseline-row[0].baseline) > 3*row[0].size {
		return l
	}
	pieces := splitPieces(l)
	if slices.EqualFunc(pieces, row, func(a, b *run) bool { return a.overlap(b.box) > 0 }) {
		return pieces
	}
	return l
}

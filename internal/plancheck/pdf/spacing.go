package pdf

import "slices"

// A gap's width alone does not tell a space from the end of a cell: justified
// prose has wide spaces, and a tight table has narrow gaps. The lines around it do.

// joinJustified mends the lines of justified prose whose spaces were stretched
// until they looked like the gaps between cells.
func joinJustified(lines []line) {
	for i, l := range lines {
		markers, text := l[:0], l
		if len(l) > 1 && l[0].isMarker() && !l.isEvenlySpaced() {
			markers, text = l[:1], l[1:]
		}
		if len(text) > 1 && isJustified(text, lines, i) {
			lines[i] = append(slices.Clip(markers), text[0].part(text.words()))
		}
	}
}

// isJustified reports whether text, which ends lines[i], is flush with the prose around it.
func isJustified(text line, lines []line, i int) bool {
	l, em := lines[i], lines[i][0].size
	around := func(reach int) []line { return lines[max(0, i-reach):min(len(lines), i+reach+1)] }
	isFlush := func(other line) bool {
		isText := last(other).isProse() || other.isSpreadOut() && l.isSpreadOut()
		return other[0] != l[0] && isText && abs(last(other).right-last(l).right) < 0.4*em
	}
	if text.isEvenlySpaced() && slices.ContainsFunc(around(3), isFlush) {
		return true
	}
	// The space after a sentence may be stretched more than the others.
	isWhole := func(other line) bool { return len(other) == 1 && isFlush(other) }
	isNarrow := func(gap box) bool { return gap.width() < 2*em }
	return slices.ContainsFunc(around(1), isWhole) && all(gapsOf(text), isNarrow)
}

// isSpreadOut reports whether a line is several words, and hardly any figures, with even gaps between them.
func (l line) isSpreadOut() bool {
	isWords := 4*count(l, (*run).isFigure) <= len(l) && slices.ContainsFunc(l, (*run).startsLower)
	return len(l) >= 4 && isWords && l.isEvenlySpaced()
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

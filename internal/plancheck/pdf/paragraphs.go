package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// A measure is how the prose of one column is set.
type measure struct {
	right float32 // where its full lines end
	pitch float32 // from one line of a paragraph to the next, in multiples of their size
}

func measureOf(lines []line) measure {
	m := measure{right: -math.MaxFloat32, pitch: 1.35}
	var edges, pitches []float32
	for i, l := range lines {
		if l.hasCells() {
			continue
		}
		edges = append(edges, last(l).right)
		if i > 0 && l[0].startsLower() && last(lines[i-1]).isProse() && len(l) == 1 && !bullet.MatchString(l[0].words[0].text) {
			pitches = append(pitches, (l[0].baseline-last(lines[i-1]).baseline)/l[0].size)
		}
	}
	if len(edges) > 0 {
		slices.Sort(edges)
		m.right = edges[len(edges)*9/10] // not the furthest, which may be a heading
	}
	if len(pitches) > 0 {
		m.pitch = min(median(pitches), 2.6) // double spacing
	}
	return m
}

// paragraphs groups lines into paragraphs and headings.
func (l *layout) paragraphs(lines []line, m measure) []*block {
	var blocks []*block
	for _, p := range chunks(lines, func(sofar []line, next line) bool { return l.continues(sofar, next, m) }) {
		b := textBlock(Paragraph, p)
		if l.isHeading(p) {
			b.kind = Heading
		}
		blocks = append(blocks, b)
	}
	return blocks
}

// continues reports whether a line carries on a paragraph.
func (l *layout) continues(paragraph []line, next line, m measure) bool {
	above := last(paragraph)
	prev, r := last(above), next[0]
	pitch := (r.baseline - prev.baseline) / r.size
	if abs(above.main().size-next.main().size) > 0.6 || r.overlap(above.bounds()) < 0 && len(next) == 1 || l.isRuled(above, next) {
		return false
	}
	midSentence := r.startsLower() && !next.startsItem(above)
	if a, b := above.main().tag, next.main().tag; a != nil && b != nil && a.paragraph*b.paragraph > 0 {
		if a.paragraph != b.paragraph && !midSentence {
			return false
		}
		if a.paragraph == b.paragraph && pitch < m.pitch+0.15 && !next.startsItem(above) && above.isBold() == next.isBold() {
			return true
		}
	}
	if next.startsItem(above) || pitch > max(m.pitch, 1.25)+0.15 && !(midSentence && pitch < 1.7) {
		return false
	}
	if above.isBold() && next.isBold() || paragraph[0].label() != "" && above.isBold() == next.isBold() {
		return midSentence || !endsSentence(prev) && next.label() == "" // a heading wraps where it likes
	}
	// The first word would not have fitted on the line above.
	full := prev.right+r.words[0].width()+2*r.size > m.right && prev.width() > 6*r.size
	if midSentence {
		return full || prev.isProse() || !endsSentence(prev) && pitch < m.pitch+0.05
	}
	indented := r.left > above[0].left+0.7*r.size && len(paragraph) > 1
	outdented := r.left < above[0].left-0.7*r.size && len(paragraph) > 1
	changesType := last(prev.words).bold != r.words[0].bold && (above.isBold() || next.isBold() || endsSentence(prev))
	if (indented || outdented) && endsSentence(prev) || changesType && !(next.isBold() && !endsSentence(prev) && full) {
		return false
	}
	return full || prev.isProse() && !endsSentence(prev) && prev.right > m.right-prev.width()/3 && pitch < m.pitch+0.05
}

func endsSentence(r *run) bool {
	text := strings.TrimRight(last(r.words).text, `)”’"»]`)
	return text != "" && strings.ContainsAny(text[len(text)-1:], ".:;!?")
}

// startsItem reports whether a line starts with a bullet or the number of a paragraph.
// A number may also be only where a sentence wrapped, as in "see paragraph / 1.26 of".
func (l line) startsItem(above line) bool {
	if len(l) > 1 {
		return true
	}
	r, prev := l[0], last(above)
	first := r.words[0]
	isBullet := bullet.MatchString(first.text)
	if len(r.words) == 1 || !isBullet && !(strings.ContainsFunc(first.text, unicode.IsDigit) && number.MatchString(first.text)) {
		return false
	}
	gap := r.words[1].left - first.right
	tabbed := gap > 0.45*r.size && (len(r.words) < 3 || gap > 1.4*(r.words[2].left-r.words[1].right))
	ended := endsSentence(prev) || slices.Contains([]string{"and", "or", "et", "ou"}, last(prev.words).text) && isBullet
	switch {
	case strings.ContainsAny(first.text, "•◦▪■□●○"), isBullet && first.text == above[0].words[0].text:
		return true
	case prev.words[len(prev.words)-1].final() == '-':
		return false
	}
	return tabbed || ended && (isBullet || !r.part(r.words[1:]).startsLower())
}

// isHeading reports whether a paragraph is set as a heading: short, and larger or bolder than the text.
func (l *layout) isHeading(lines []line) bool {
	first := lines[0].main()
	if lines[0].label() != "" {
		return false
	}
	if first.tag != nil && first.tag.level > 0 && len(lines) <= 4 {
		return true
	}
	bold, scale := all(lines, line.isBold), first.size/l.body
	text := lines[0].text()
	if len(lines) > 4 || !strings.ContainsFunc(text, unicode.IsLetter) || !bold && strings.Contains(text, "=") {
		return false
	}
	if scale >= 1.25 || scale >= 1.1 && bold {
		return true
	}
	return bold && scale > 0.88 && len(lines) <= 3 && last(last(last(lines)).words).final() != '.'
}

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
		isMidSentence := len(l) == 1 && l[0].startsLower() && !bullet.MatchString(l[0].words[0].text)
		if i > 0 && isMidSentence && last(lines[i-1]).isProse() {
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
	isBeside := len(next) == 1 && r.overlap(above.bounds()) < 0
	resized := abs(above.main().size-next.main().size) > 0.6
	if isBeside || resized {
		return false
	}
	if l.isRuled(above, next) || next.startsItem(above) {
		return false
	}
	pitch := (r.baseline - prev.baseline) / r.size
	midSentence, ended := r.startsLower(), endsSentence(prev)
	sameWeight := above.isBold() == next.isBold()
	before, after := paragraphOf(above), paragraphOf(next)
	tagged := before > 0 && after > 0
	isOneTag := tagged && before == after
	switch {
	case tagged && before != after && !midSentence:
		return false
	case isOneTag && sameWeight && pitch < m.pitch+0.15:
		return true
	}
	widest := max(m.pitch, 1.25) + 0.15
	if midSentence {
		widest = max(widest, 1.7)
	}
	if pitch > widest {
		return false
	}
	if sameWeight && (above.isBold() || paragraph[0].label() != "") {
		return midSentence || !ended && next.label() == "" // a heading or caption wraps where it likes
	}
	// The first word would not have fitted on the line above.
	full := prev.right+r.words[0].width()+2*r.size > m.right && prev.width() > 6*r.size
	runsOn := !ended && pitch < m.pitch+0.05
	if midSentence {
		return full || prev.isProse() || runsOn
	}
	shifted := len(paragraph) > 1 && abs(r.left-above[0].left) > 0.7*r.size
	if shifted && ended {
		return false
	}
	if last(prev.words).bold != r.words[0].bold && (!sameWeight || ended) {
		return next.isBold() && !ended && full // a term in bold may fill a line
	}
	nearlyFull := prev.isProse() && prev.right > m.right-prev.width()/3
	return full || nearlyFull && runsOn
}

// paragraphOf returns the number of the paragraph that the tags put a line in, or 0.
func paragraphOf(l line) int {
	if l.main().tag == nil {
		return 0
	}
	return l.main().tag.paragraph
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
	isNumber := strings.ContainsFunc(first.text, unicode.IsDigit) && number.MatchString(first.text)
	if len(r.words) == 1 || !isBullet && !isNumber {
		return false
	}
	gap := r.words[1].left - first.right
	tabbed := gap > 0.45*r.size && (len(r.words) < 3 || gap > 1.4*(r.words[2].left-r.words[1].right))
	ended := endsSentence(prev) || slices.Contains([]string{"and", "or", "et", "ou"}, last(prev.words).text) && isBullet
	switch {
	case strings.ContainsAny(first.text, "•◦▪■□●○"), isBullet && first.text == above[0].words[0].text:
		return true
	case last(prev.words).final() == '-':
		return false
	}
	opens := isBullet || !r.part(r.words[1:]).startsLower()
	return tabbed || ended && opens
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
	isEquation := !bold && strings.Contains(text, "=")
	if len(lines) > 4 || isEquation || !strings.ContainsFunc(text, unicode.IsLetter) {
		return false
	}
	if scale >= 1.25 || scale >= 1.1 && bold {
		return true
	}
	isTitle := len(lines) <= 3 && !strings.HasSuffix(last(lines).text(), ".")
	return bold && scale > 0.88 && isTitle
}

package quantity

import (
	"regexp"
	"slices"
	"strings"
)

// A word is a word, a phrase of the vocabulary, a sign or a figure.
type word struct {
	sense
	text       string // in lower case
	start, end int    // in the passage

	figures []Quantity // of a numeral, with its twin if it has one: "32 inches (815 mm)"
	quoted  bool
}

func (w word) is(classes ...class) bool { return slices.Contains(classes, w.class) }

// A passage is a quotation and the text around it, as words.
type passage struct {
	text  string
	words []word
}

// at returns a word. Beyond either end, the passage has stops.
func (p passage) at(i int) word {
	if i < 0 || i >= len(p.words) {
		return word{sense: sense{class: stop}}
	}
	return p.words[i]
}

var (
	wordOrSign = regexp.MustCompile(`\b(?:[dlns]|qu|jusqu)'|(?:\pL\.){2,}|\pL[\pL\d_]*(?:[-']\pL+|-\d+)*|[<>]=|[-=]>|\S`)
	// A line stands alone if it is a row, an item of a list, or has a label.
	separateLine = regexp.MustCompile(`[|\t]|^\s*(?:[-*•#]+\s|\p{Lu}[^:.]{0,40}:)`)
	newSentence  = regexp.MustCompile(`^\.["»)]* *(?:$|\||["«(]? ?\p{Lu})`)
	inCapitals   = regexp.MustCompile(`^\p{Lu}\. \p{Lu}{2}`)
)

// passage divides a source into words. A bare number that a table gives several
// units is read as sought, if that is one of them.
func (s Source) passage(sought Quantity) passage {
	before, after := s.context()
	text := separateLines(before + s.Quotation + after)
	from, to := len(tidy(text[:len(before)])), len(tidy(text[:len(before)+len(s.Quotation)]))
	p := passage{text: tidy(text)}
	folded := lower(p.text)
	known, end := lexiconFor(folded), 0
	for _, r := range withUnitOf(sought, s.readings(text), folded) {
		last := len(p.words) - 1
		if r.err != nil {
			continue
		}
		if r.start < end {
			if sought.equals(r.Quantity) {
				p.words[last].figures[len(p.words[last].figures)-1] = r.Quantity
			}
			continue
		}
		// The scanner takes any word after a number for what is counted, as in "door 3 barely".
		_, isKnown := known[r.unit.symbol]
		if r.unit.counted && (isKnown || !sought.equals(r.Quantity)) {
			r.end = r.start + len(strings.TrimSuffix(folded[r.start:r.end], r.unit.symbol))
		}
		quoted := from < r.end && r.start < to
		bracket := strings.Trim(folded[end:r.start], " .")
		if p.at(last).is(numeral) && (bracket == "(" || bracket == "[") && p.words[last].figures[0].isTwin(r.Quantity) {
			p.words[last].figures = append(p.words[last].figures, r.Quantity)
			p.words[last].quoted = p.words[last].quoted || quoted
			end = len(folded) - len(strings.TrimLeft(folded[r.end:], ")]"))
			continue
		}
		p.addWords(known, folded, end, r.start)
		p.words = append(p.words, word{sense{class: numeral}, folded[r.start:r.end], r.start, r.end, []Quantity{r.Quantity}, quoted})
		end = r.end
	}
	p.addWords(known, folded, end, len(folded))
	return p
}

// withUnitOf gives q's unit to every bare figure that numbers nothing, if q itself is bare
// there. A note, or the model, has then supplied the unit.
func withUnitOf(q Quantity, stated []reading, folded string) []reading {
	if !q.lendsUnit() || q.among(stated) {
		return stated
	}
	for i, r := range stated {
		if r.isBare() && !endsInLabel(folded[:r.start]) {
			stated[i].Quantity = r.withUnit(q.unit)
		}
	}
	return stated
}

// context returns as much of the quotation's paragraph as a sentence is likely to need.
func (s Source) context() (before, after string) {
	const reach = 300
	before, after = s.Before, s.After
	if len(before) > reach {
		_, before, _ = strings.Cut(before[len(before)-reach:], " ")
	}
	if len(after) > reach {
		after = after[:max(strings.LastIndexByte(after[:reach], ' '), 0)]
	}
	after, _, _ = strings.Cut(after, "\n\n")
	return before[strings.LastIndex(before, "\n\n")+1:], after
}

// separateLines puts a bar in place of each line break that does more than wrap
// a sentence. It keeps every offset.
func separateLines(text string) string {
	lines := strings.Split(text, "\n")
	var b strings.Builder
	for i, line := range lines {
		switch {
		case i == 0:
		case separateLine.MatchString(line), strings.ContainsAny(lines[i-1], "|\t"), strings.TrimSpace(line) == "":
			b.WriteByte('\t') // which tidy turns into a bar
		default:
			b.WriteByte('\n')
		}
		b.WriteString(line)
	}
	return b.String()
}

// addWords adds the words of folded[from:to], which holds no figure. The longest phrase wins.
func (p *passage) addWords(known lexicon, folded string, from, to int) {
	const longestPhrase = 5
	spans := wordOrSign.FindAllStringIndex(folded[from:to], -1)
	for len(spans) > 0 {
		var w word
		var parts []string
		taken := 0
		for n, span := range spans[:min(len(spans), longestPhrase)] {
			parts = append(parts, strings.ReplaceAll(folded[from+span[0]:from+span[1]], ".", ""))
			phrase := strings.Join(parts, " ")
			meaning, ok := known[phrase]
			if ok || n == 0 {
				w, taken = word{sense: meaning, text: phrase, start: from + spans[0][0], end: from + span[1]}, n+1
			}
		}
		spans = spans[taken:]
		switch {
		case w.text == "" && !p.endsSentence(w.start):
			continue // the point of an abbreviation
		case w.text == "":
			w.class = stop
		case w.text == "no" && strings.HasPrefix(folded[w.end:], "."), strings.ContainsAny(w.text, "0123456789"):
			w.class = noun // a name, as in "No. 3" or "D12"
		}
		p.words = append(p.words, w)
	}
}

func (p passage) endsSentence(point int) bool {
	return newSentence.MatchString(p.text[point:]) && !inCapitals.MatchString(p.text[max(point-1, 0):])
}

func (w word) states(q Quantity) bool {
	return w.is(numeral) && slices.ContainsFunc(w.figures, q.equals)
}

func (w word) isCount() bool {
	return w.is(numeral) && alike(w.figures[0].unit.dimension, number)
}

// figureFor returns the numeral's figure in the system of other, since twins differ a little.
func (w word) figureFor(other Quantity) Quantity {
	if w.figures[0].isTwin(other) {
		return w.figures[len(w.figures)-1]
	}
	return w.figures[0]
}

// measuresLike reports whether both words are figures for the same kind of thing.
func (w word) measuresLike(other word) bool {
	return w.is(numeral) && other.is(numeral) && alike(w.figures[0].unit.dimension, other.figures[0].unit.dimension)
}

// isTwin reports whether other measures the same thing in another system.
func (q Quantity) isTwin(other Quantity) bool {
	if q.unit.dimension == ratio && other.unit.dimension == ratio {
		return (q.unit.symbol == percent.symbol) != (other.unit.symbol == percent.symbol)
	}
	return q.unit.dimension == other.unit.dimension && q.unit.isMetric() != other.unit.isMetric()
}

// isMetric reports whether the unit is a power of ten.
func (u unit) isMetric() bool {
	return strings.Trim(u.size.Num().String(), "0") == "1" && strings.Trim(u.size.Denom().String(), "0") == "1"
}

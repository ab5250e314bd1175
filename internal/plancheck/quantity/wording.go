package quantity

import (
	"regexp"
	"strings"
)

// A Wording is what the words beside a limit require.
type Wording struct {
	Relation Relation // AtLeast, AtMost, Between, or empty if they do not say
	Limits   []Quantity
}

const (
	lowerWords = `(?:at least|min\.?|minimum(?: of| de)?|au moins|not? (?:be )?(?:less|narrower|lower|shorter|thinner) than|` +
		`(?:pas|ne peut|ne peuvent) (?:être )?inférieure?s? à|supérieure?s? ou égale?s? à)`
	upperWords = `(?:at most|max\.?|maximum(?: of| de)?|au plus|not (?:to )?exceed|not? (?:be )?(?:more|greater|steeper|wider|higher|longer|thicker) than|` +
		`(?:pas|ne peut|ne peuvent) (?:(?:être )?supérieure?s? à|dépasser|excéder)|inférieure?s? ou égale?s? à)`
	measured = `^\)? ?(?:(?:long|wide|high|deep|thick|clear) )?`
)

var (
	// A sign counts after a name, as in "width ≥ 32 in", but not between two figures.
	lowerBefore = regexp.MustCompile(`(?:\b` + lowerWords + `:? |\pL\)? ?(?:≥|>=) ?)$`)
	upperBefore = regexp.MustCompile(`(?:\b` + upperWords + `:? |\pL\)? ?(?:≤|<=) ?)$`)
	lowerAfter  = regexp.MustCompile(measured + `(?:min(?:imum)?|au moins|or (?:more|greater|wider))\b`)
	upperAfter  = regexp.MustCompile(measured + `(?:max(?:imum)?|au plus|or (?:less|flatter))\b`)
	minutes     = regexp.MustCompile(`^ min\b`)

	opensRange  = regexp.MustCompile(`\b(?:from|between|entre) $`)
	joinsRange  = regexp.MustCompile(`^\)? (?:to|and|et) $`)
	joinsBounds = regexp.MustCompile(`^\)?(?: minimum| min\.?)?,? (?:and|to|but|et) (?:` + upperWords + ` )?$`)
)

// A term is a figure with its equivalent, if it has one: "32 inches (815 mm)".
type term struct {
	figures       []Quantity
	before, after string // as far as the terms on either side
	quoted        bool
}

// Wordings returns how the source words each mention of a limit, whether or not
// the quotation takes in those words. Of a figure that is given in two systems, a
// wording has the one in the system of the value provided, since the two differ.
func (s Source) Wordings(limit, provided Quantity) []Wording {
	var wordings []Wording
	terms := s.terms()
	for i, t := range terms {
		if !t.states(limit) {
			continue
		}
		w := Wording{t.relation(), []Quantity{t.figureFor(provided)}}
		for j := max(i-1, 0); j <= i && j+1 < len(terms); j++ {
			if low, high := terms[j], terms[j+1]; low.startsRangeTo(high) {
				w = Wording{Between, []Quantity{low.figureFor(provided), high.figureFor(provided)}}
			}
		}
		wordings = append(wordings, w)
	}
	return wordings
}

func (s Source) terms() []term {
	before, after := s.margins()
	text := before + s.Quotation + after
	words, end := lower(tidy(text)), 0
	from, to := len(tidy(before)), len(tidy(before+s.Quotation))
	var terms []term
	for _, r := range s.readings(text) {
		if r.err != nil || r.start < end {
			continue
		}
		gap, last := words[end:r.start], len(terms)-1
		if last >= 0 && strings.TrimSpace(gap) == "(" && terms[last].figures[0].isTwin(r.Quantity) {
			terms[last].figures = append(terms[last].figures, r.Quantity)
		} else {
			if last >= 0 {
				terms[last].after = gap
			}
			terms = append(terms, term{figures: []Quantity{r.Quantity}, before: gap, quoted: from < r.end && r.start < to})
		}
		end = r.end
	}
	if len(terms) > 0 {
		terms[len(terms)-1].after = words[end:]
	}
	return terms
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

func (t term) states(q Quantity) bool { return q.equals(t.figures[0]) || q.equals(t.figureFor(q)) }

func (t term) figureFor(provided Quantity) Quantity {
	if t.figures[0].isTwin(provided) {
		return t.figures[len(t.figures)-1]
	}
	return t.figures[0]
}

func (t term) relation() Relation {
	isLower := lowerBefore.MatchString(t.before) || lowerAfter.MatchString(t.after)
	if t.figures[0].unit.dimension == number && minutes.MatchString(t.after) {
		isLower = lowerBefore.MatchString(t.before)
	}
	isUpper := upperBefore.MatchString(t.before) || upperAfter.MatchString(t.after)
	switch {
	case isLower == isUpper || t.figures[0].unit.dimension == deflection: // "L/360 minimum" is a maximum
		return ""
	case isLower:
		return AtLeast
	}
	return AtMost
}

func (t term) startsRangeTo(high term) bool {
	return t.figures[0].unit.dimension == high.figures[0].unit.dimension &&
		(opensRange.MatchString(t.before) && joinsRange.MatchString(t.after) ||
			t.relation() == AtLeast && high.relation() == AtMost && joinsBounds.MatchString(t.after))
}

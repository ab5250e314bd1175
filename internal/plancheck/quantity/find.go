package quantity

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// Find succeeds if the source states q: the whole figure, with its sign and unit.
// Otherwise the error lists what the source does state.
//
// The spelling may differ (2.5 in is in "2 1/2 inches"), but nothing is rounded
// (813 mm is not in "32 inches"). In "34 to 38 inches" both figures are inches.
//
// A figure to which neither the text nor a table gives a unit may take q's. The basis
// tells whether a note declares that unit. It is an error if the nearest note about
// such a figure declares another.
func (q Quantity) Find(s Source) (Basis, error) {
	if s.Column != 0 {
		cell, err := s.cellText()
		if err != nil {
			return Basis{}, err
		}
		s.Quotation, s.Before, s.After = withoutMarks(cell), "", ""
	}
	missing := q.appearsIn(s)
	if missing == nil || q.number == nil || !q.lendsUnit() {
		return Basis{}, missing
	}
	quoted, _ := s.statesBare(s.Quotation, q)
	whole, converted := s.statesBare(s.surroundings(), q)
	isBare := quoted && whole
	mayCount := !isBare && s.statesBeforeWord(q)
	if !isBare && !mayCount && !s.statesAfterLabel(q) {
		return Basis{}, missing
	}
	if err := s.checkScale(q); err != nil {
		return Basis{}, err
	}
	basis, err := s.basisFor(q, converted)
	if err != nil {
		return Basis{}, fmt.Errorf("the source does not state %s: %w", q, err)
	}
	if mayCount {
		if basis.Note = s.noteWith(q.unit); basis.Note == "" {
			return Basis{}, missing
		}
	}
	basis.Assumed = basis.Assumed || !isBare
	return basis, nil
}

// statesBeforeWord reports whether the source has q's figure before a word that is no unit.
// Where a note lets a writer leave units out, "8 joints" may be a size as well as a count.
func (s Source) statesBeforeWord(q Quantity) bool {
	mayBeSize := func(r reading) bool {
		return r.err == nil && r.unit.counted && !r.unit.isUnknown() && r.number.Cmp(q.number) == 0
	}
	return slices.ContainsFunc(s.readings(s.Quotation), mayBeSize) && slices.ContainsFunc(s.readings(s.surroundings()), mayBeSize)
}

// statesAfterLabel reports whether q's figure ends a phrase of the source, bare, and no figure there has
// a unit like q's. In a drawing's "Landing 1300", that may be a size as well as the landing's number.
func (s Source) statesAfterLabel(q Quantity) bool {
	text := s.surroundings()
	all, words := s.readings(text), tidy(text)
	endsPhrase := func(r reading) bool {
		rest := strings.TrimSpace(words[r.end:])
		return r.isBare() && r.number.Cmp(q.number) == 0 && endsInLabel(lower(words[:r.start])) && (rest == "" || strings.Contains(".,;(", rest[:1]))
	}
	hasUnit := func(r reading) bool { return r.unit.dimension == q.unit.dimension }
	return slices.ContainsFunc(all, endsPhrase) && !slices.ContainsFunc(all, hasUnit)
}

// lendsUnit reports whether q is one figure followed by a known unit.
func (q Quantity) lendsUnit() bool {
	return q.unit.symbol != "" && !q.unit.counted && !q.compound && q.unit.dimension != deflection
}

// statesBare reports whether text has q's figure with no unit, and whether it is
// there as another figure's conversion in brackets.
func (s Source) statesBare(text string, q Quantity) (found, converted bool) {
	words, stated := lower(tidy(text)), s.readings(text)
	pairAt := func(i int) bool {
		if i < 0 || i+1 >= len(stated) {
			return false
		}
		a, b := stated[i], stated[i+1]
		readable := a.err == nil && b.err == nil
		return readable && a.end <= b.start && opensBracket(words[a.end:b.start])
	}
	for i, r := range stated {
		if !r.isBare() || r.number.Cmp(q.number) != 0 || endsInLabel(words[:r.start]) {
			continue
		}
		switch {
		case pairAt(i - 1):
			if converts(q, stated[i-1].Quantity) {
				return true, true
			}
		case pairAt(i) && converts(stated[i+1].withUnit(q.unit), r.Quantity): // the unit is the other figure's
		default:
			found = true
		}
	}
	return found, false
}

func opensBracket(gap string) bool {
	gap = strings.TrimSpace(gap)
	return gap == "(" || gap == "["
}

// withUnit gives a unit to q if it has none.
func (q Quantity) withUnit(u unit) Quantity {
	if q.unit.dimension == number {
		q.text, q.unit = u.after(q.text), u
	}
	return q
}

// converts reports whether other is q in the other system of units, as a code would
// round it. If other is bare, any unit of that system will do.
func converts(q, other Quantity) bool {
	fits := func(u unit) bool {
		if u.dimension != q.unit.dimension || u.inInchesOrPounds() == q.unit.inInchesOrPounds() {
			return false
		}
		gap := new(big.Rat).Sub(q.value(), other.withUnit(u).value())
		gap.Mul(gap, rat("16"))
		return gap.Abs(gap).Cmp(q.size().value()) <= 0
	}
	if other.unit.dimension != number {
		return fits(other.unit)
	}
	return slices.ContainsFunc(spellings, func(s spelling) bool { return fits(s.unit) }) ||
		slices.ContainsFunc(slices.Concat(usualMetric, usualCustomary), func(step Quantity) bool { return fits(step.unit) })
}

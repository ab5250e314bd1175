package quantity

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// A Relation is what a code requires of a value, given a limit.
//
// Slopes and deflections compare by their size, never by the figure under the
// line: 1:10 is more than 1:12, and L/180 is more than L/240.
type Relation string

// The relations. Only MoreThan and LessThan fail a value exactly at the limit.
const (
	AtLeast  Relation = "at_least"
	AtMost   Relation = "at_most"
	MoreThan Relation = "more_than"
	LessThan Relation = "less_than"
	Between  Relation = "between" // takes two limits, in either order
)

// A Result is the outcome of a comparison.
type Result struct {
	Complies bool
	// Account is the arithmetic on one line, with no words to translate:
	// "30 in = 762 mm < 815 mm", or "1:10 = 10% > 1:12 ≈ 8.33%".
	Account string
}

// Check reports whether the value provided stands in a relation to a limit.
// Quantities that measure different things are an error, but a slope compares with
// an angle, and a calculated plain number with a slope, a deflection or a count.
//
// A minus sign often gives a direction. Where it would decide the outcome, a load
// is compared by its size, and so is a slope against its maximum. Anything else
// might be meant either way, and is an error.
func Check(provided Quantity, relation Relation, limits ...Quantity) (Result, error) {
	all, err := inOneKind(append([]Quantity{provided}, limits...))
	if err != nil {
		return Result{}, err
	}
	provided, limits = all[0], all[1:]
	if err := checkTerms(provided, relation, limits); err != nil {
		return Result{}, err
	}
	signed, err := check(provided, relation, limits)
	d, limitSign := provided.unit.dimension, limits[0].number.Sign()
	if err != nil || d.name != "" && d != angle || limitSign*limits[len(limits)-1].number.Sign() <= 0 {
		return signed, err // a count or a temperature, or limits that are about the sign
	}
	var sizes []Quantity
	for _, limit := range limits {
		sizes = append(sizes, limit.size())
	}
	sized, err := check(provided.size(), relation, sizes)
	upper := relation == AtMost || relation == LessThan
	switch {
	case sized.Complies == signed.Complies:
		return signed, err
	case upper && limitSign > 0 && (d == ratio || d == angle), d.force != 0 && (!upper || limitSign > 0):
		return sized, err
	case d.force != 0:
		return Result{}, fmt.Errorf("loads compare by size: if the design must withstand %s, use at_least; if not, give no figures", limits[0])
	}
	return Result{}, fmt.Errorf("%s by sign, but %s by size, and either may be meant: give no figures, and explain", signed.Account, sized.Account)
}

// size returns q without its sign.
func (q Quantity) size() Quantity {
	if q.number.Sign() < 0 {
		q.text, q.number = "|"+q.text+"|", new(big.Rat).Abs(q.number)
	}
	return q
}

// inOneKind rewrites quantities so that they can be compared. A bare fraction, such
// as 1/20, or a calculated plain number becomes a slope or a deflection if another
// of them is one, and a slope becomes an angle.
func inOneKind(all []Quantity) ([]Quantity, error) {
	has := func(d dimension) bool {
		return slices.ContainsFunc(all, func(q Quantity) bool { return q.number != nil && q.unit.dimension == d })
	}
	angles, slopes, deflections := has(angle), has(ratio), has(deflection)
	for i, q := range all {
		adapts := q.unit.dimension == number && (q.calculated || mixedNumber.MatchString(q.text))
		switch {
		case !adapts:
		case q.hundredfold && slopes:
			return nil, errors.New("a ratio is converted to a percentage for you: do not multiply it by 100")
		case deflections && q.calculated && q.number.Cmp(rat("1")) > 0:
			return nil, fmt.Errorf("%s is no fraction of a span: divide the deflection by the span, not the span by the deflection", q)
		case deflections:
			q.unit = span
		case slopes || angles:
			q.unit = one
		}
		if angles && q.number != nil && q.unit.dimension == ratio {
			degrees, exact := slopeInDegrees(q.value())
			q.number, q.unit, q.compound, q.inexact = degrees, degree, true, q.inexact || !exact
		}
		all[i] = q
	}
	return all, nil
}

func check(provided Quantity, relation Relation, limits []Quantity) (Result, error) {
	limit := limits[0]
	if relation == Between {
		high := limits[1]
		if compare(limit, high) > 0 {
			limit, high = high, limit
		}
		switch {
		case compare(provided, high) > 0:
			limit = high
		case compare(provided, limit) >= 0:
			shown := show(limit, limit, provided, high)
			return Result{Complies: true, Account: strings.Join(shown, " ≤ ")}, nil
		}
	}
	order := compare(provided, limit)
	result := Result{Account: account(provided, limit, order)}
	switch relation {
	case AtLeast:
		result.Complies = order >= 0
	case AtMost:
		result.Complies = order <= 0
	case MoreThan:
		result.Complies = order > 0
	case LessThan:
		result.Complies = order < 0
	case Between: // outside it
	default:
		return Result{}, fmt.Errorf("%q is not a relation: use at_least, at_most, more_than, less_than or between", relation)
	}
	return result, nil
}

func compare(a, b Quantity) int {
	if (a.inexact || b.inexact) && nearlyEqual(a.value(), b.value()) {
		return 0
	}
	return a.value().Cmp(b.value())
}

// account writes the comparison of two quantities that stand in an order. It never
// puts "=" beside a figure that has been rounded by a calculation.
func account(provided, limit Quantity, order int) string {
	switch {
	case order != 0:
	case provided.inexact || limit.inexact, provided.rounded && limit.rounded:
		return provided.text + " ≈ " + limit.text
	case provided.rounded, provided.text == limit.text:
		return limit.text + " = " + limit.text
	case limit.rounded:
		return provided.text + " = " + provided.text
	}
	return strings.Join(show(limit, provided, limit), [...]string{" < ", " = ", " > "}[order+1])
}

// alike reports whether two quantities measure the same thing. A plain number
// may count anything.
func alike(a, b dimension) bool {
	return a == b || a == number && b.counted || b == number && a.counted
}

func checkTerms(provided Quantity, relation Relation, limits []Quantity) error {
	switch {
	case relation == Between && len(limits) != 2:
		return errors.New("between needs two limits, a lower and an upper")
	case relation != Between && len(limits) != 1:
		return fmt.Errorf("%s needs exactly one limit", relation)
	}
	for _, limit := range limits {
		switch {
		case provided.number == nil || limit.number == nil:
			return errors.New("a quantity to compare is missing")
		case provided.unit.counted && limit.unit.counted && !alike(provided.unit.dimension, limit.unit.dimension):
			return fmt.Errorf("cannot compare %s with %s: if they count the same thing, give the plain numbers", provided, limit)
		case !alike(provided.unit.dimension, limit.unit.dimension):
			return fmt.Errorf("cannot compare %s (%s) with %s (%s)", provided, provided.unit.dimension, limit, limit.unit.dimension)
		}
	}
	if provided.unit.dimension == deflection && (relation == AtLeast || relation == MoreThan) {
		// "L/360 minimum" means a deflection of at most L/360, and no code asks a beam to sag.
		return fmt.Errorf("a deflection limit such as %s is an upper limit, since a larger divisor is a smaller deflection: use at_most", limits[0])
	}
	return nil
}

// show writes each quantity as given and, where that helps, in the limit's unit.
func show(limit Quantity, all ...Quantity) []string {
	target, comma := limit.unit, false
	if target.dimension == ratio {
		target = percent
	}
	values := make([]*big.Rat, len(all))
	for i, q := range all {
		values[i], comma = new(big.Rat).Quo(q.value(), target.size), comma || q.comma
	}
	places := placesFor(values)
	shown := make([]string, len(all))
	for i, q := range all {
		digits, exact := decimal(values[i], places, q.inexact)
		converted := target.after(withDecimalMark(digits, comma))
		inTarget := q.unit.size.Cmp(target.size) == 0 && !q.compound && target.dimension != deflection
		switch {
		case q.rounded && inTarget && exact:
			shown[i] = converted
		case q.rounded && inTarget: // with enough digits to tell it from the others
			shown[i] = "≈" + converted
		case q.rounded:
			shown[i] = q.text + " ≈ " + converted
		case inTarget:
			shown[i] = q.text
		default:
			shown[i] = q.text + equalSign(!exact) + converted
		}
	}
	return shown
}

// placesFor returns enough decimal places to show three figures of each value,
// and never to round two different values to the same.
func placesFor(values []*big.Rat) int {
	const most = 120
	enough := func(places int) bool {
		for i, v := range values {
			text := v.FloatString(places)
			if v.Sign() != 0 && len(strings.TrimLeft(strings.ReplaceAll(text, ".", ""), "-0")) < 3 {
				return false
			}
			for _, w := range values[:i] {
				if v.Cmp(w) != 0 && text == w.FloatString(places) {
					return false
				}
			}
		}
		return true
	}
	places := 1
	for places < most && !enough(places) {
		places++
	}
	return places
}

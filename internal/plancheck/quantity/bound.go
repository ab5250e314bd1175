package quantity

import (
	"math/big"
	"slices"
)

// A Bound is what a report says of its figure.
type Bound string

// The bounds. Under and Over leave the figure itself out.
const (
	Exactly Bound = "exactly"
	Under   Bound = "under"
	Over    Bound = "over"
	UpTo    Bound = "at_most"
	From    Bound = "at_least"
	About   Bound = "about"
)

var boundSigns = map[Bound]string{Exactly: "=", Under: "<", Over: ">", UpTo: "≤", From: "≥", About: "≈"}

// allows reports whether a value is within the bound, given how it compares with the figure.
func (b Bound) allows(order int) bool {
	switch b {
	case Under:
		return order < 0
	case Over:
		return order > 0
	case UpTo:
		return order <= 0
	case From:
		return order >= 0
	default:
		return order == 0
	}
}

// A statement is all that a report says of a value.
type statement struct {
	value Quantity
	bound Bound
	ends  []Quantity // of its range or tolerance, if it has one
	shown string     // that range or tolerance, for an account
}

// against compares every value that the statement allows with the limits.
func (s statement) against(relation Relation, limits []Quantity) (Outcome, error) {
	result, err := Check(s.value, relation, limits...)
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Result: result}
	if s.bound != Exactly {
		outcome = s.bounded(result, relation, limits)
	}
	if s.ends == nil {
		return outcome, nil
	}
	for _, end := range s.ends {
		other, err := Check(end, relation, limits...)
		if err == nil && outcome.Complies && !other.Complies {
			outcome = Outcome{Result: other, Open: true}
		}
	}
	outcome.Account = s.shown + "; " + outcome.Account
	return outcome, nil
}

// bounded is against for a figure with a bound, where the figure itself has the given result.
func (s statement) bounded(result Result, relation Relation, limits []Quantity) Outcome {
	outcome := Outcome{Result: result}
	outcome.Account = "x " + boundSigns[s.bound] + " " + s.value.text
	if len(limits) > 1 || compare(s.value, limits[0]) != 0 {
		outcome.Account += "; " + result.Account
	} else if s.value.unit.size.Cmp(limits[0].unit.size) != 0 {
		outcome.Account += " = " + limits[0].text
	}
	someComply, someFail := s.try(relation, limits)
	switch {
	case s.bound == About && (!someComply || !someFail):
		if s.isNear(relation, limits, result) {
			outcome.Doubt = "The report gives " + s.value.text + " as approximate, and it is within a tenth of the limit: that it lies on this side is the model's judgement."
		}
	case (s.bound == UpTo || s.bound == From) && !result.Complies:
		// "Up to 36 in" fails if 36 in does, since the design allows that value.
	default:
		outcome.Complies, outcome.Open = !someFail, someComply && someFail
	}
	return outcome
}

// try reports how the values within the bound come out. An outcome can change only at a
// limit, so it is enough to try the figure, the limits, and a hair to either side of each.
func (s statement) try(relation Relation, limits []Quantity) (someComply, someFail bool) {
	points := []*big.Rat{s.value.number}
	for _, limit := range limits {
		point := new(big.Rat).Quo(limit.value(), s.value.unit.size)
		points = append(points, point)
		if s.value.number.Sign() < 0 {
			points = append(points, new(big.Rat).Neg(point)) // loads compare by size
		}
	}
	for i, point := range points {
		for _, hair := range []string{"-1e-30", "0", "1e-30"} {
			trial := s.value
			trial.number = new(big.Rat).Add(point, rat(hair))
			allowed := s.bound.allows(compare(trial, s.value)) || s.bound == About && i == 0
			result, err := Check(trial, relation, limits...)
			if allowed && err == nil {
				someComply, someFail = someComply || result.Complies, someFail || !result.Complies
			}
		}
	}
	return someComply, someFail
}

// isNear reports whether a tenth more or less would change the figure's result.
func (s statement) isNear(relation Relation, limits []Quantity, result Result) bool {
	tenth := Quantity{text: "10%", number: rat("1/10"), unit: one}
	return slices.ContainsFunc(s.value.scaled(tenth), func(q Quantity) bool {
		other, err := Check(q, relation, limits...)
		return err == nil && other.Complies != result.Complies
	})
}

// within returns the two ends of q ± tolerance, or none if that is no tolerance of q.
func (q Quantity) within(tolerance Quantity) []Quantity {
	switch tolerance.unit.dimension {
	case q.unit.dimension:
		return q.shifted(new(big.Rat).Quo(tolerance.value(), q.unit.size), tolerance.text)
	case number:
		return q.shifted(tolerance.number, tolerance.text)
	case ratio:
		return q.scaled(tolerance)
	}
	return nil
}

// scaled returns q less and plus a share of itself.
func (q Quantity) scaled(share Quantity) []Quantity {
	return q.shifted(new(big.Rat).Mul(share.value(), q.number), share.text)
}

// shifted returns q less and plus a number of its units, which is written as text.
func (q Quantity) shifted(by *big.Rat, text string) []Quantity {
	low, high := q, q
	low.number, low.text = new(big.Rat).Sub(q.number, by), q.text+" − "+text
	high.number, high.text = new(big.Rat).Add(q.number, by), q.text+" + "+text
	return []Quantity{low, high}
}

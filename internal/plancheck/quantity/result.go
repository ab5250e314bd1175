package quantity

import (
	"math/big"
	"slices"
	"strings"
)

// quantity returns the amount in a unit that suits it and the operands.
func (a amount) quantity(operands []Quantity) Quantity {
	q := Quantity{unit: a.unitAmong(operands), calculated: true, inexact: a.inexact, hundredfold: a.hundredfold}
	q.number = new(big.Rat).Quo(a.value, q.unit.size)
	q.comma = slices.ContainsFunc(operands, func(operand Quantity) bool { return operand.comma })
	figure, exact := decimal(q.number, placesFor([]*big.Rat{q.number}), q.inexact)
	q.text, q.rounded = q.unit.after(withDecimalMark(figure, q.comma)), !exact
	return q
}

func (q Quantity) isRounded() bool { return q.rounded }

// decimal writes r to some places, or in full if that takes at most two more.
func decimal(r *big.Rat, places int, inexact bool) (figure string, exact bool) {
	needed, finite := r.FloatPrec()
	if finite && needed <= places+2 && !inexact {
		return r.FloatString(needed), true
	}
	return r.FloatString(places), false
}

func withDecimalMark(figure string, comma bool) string {
	if comma {
		return strings.ReplaceAll(figure, ".", ",")
	}
	return figure
}

func equalSign(rounded bool) string {
	if rounded {
		return " ≈ "
	}
	return " = "
}

// The usual units of results. Each serves from the value given, and a later one
// takes the place of an earlier.
var (
	usualMetric = usualUnits("0 mm, 1 m, 0 mm², 0.05 m², 0 cm³, 0.05 m³, 0 cm⁴, 0 N, 1 kN, 0 kN/m, 0 kPa, 0.5 MPa, " +
		"0 N·m, 0.1 kN·m, 0 kN/m³, 0 kN·m², 0 L/day, 0.1 L/s, 0 s, 2 minutes, 3 h")
	usualCustomary = usualUnits("0 in, 10 ft, 0 in², 1 ft², 0 in³, 2 ft³, 0 in⁴, 0 lbf, 10 kip, 0 plf, 0 psf, 20 psi, " +
		"0 lbf·ft, 20 kip·ft, 0 pcf, 0 lbf·in², 0 gpm, 0 s, 2 minutes, 3 h")
)

func usualUnits(list string) []Quantity {
	var steps []Quantity
	for step := range strings.SplitSeq(list, ", ") {
		from, symbol, _ := strings.Cut(step, " ")
		u, _ := readUnit(lower(tidy(symbol)))
		steps = append(steps, Quantity{number: rat(from), unit: u})
	}
	return steps
}

// unitAmong chooses an operand's own unit if the amount is of a fair size in it,
// and otherwise the usual one in the operands' system.
func (a amount) unitAmong(operands []Quantity) unit {
	if a.dimension == ratio {
		return none
	}
	size := new(big.Rat).Abs(a.value)
	least, most := rat("0.01"), rat("100000")
	if a.dimension == length {
		least = rat("1")
	}
	for _, q := range operands {
		figure := new(big.Rat).Quo(size, q.unit.size)
		fair := figure.Cmp(least) >= 0 && figure.Cmp(most) < 0
		if q.unit.dimension == a.dimension && (fair || a.name != "") {
			return q.unit
		}
	}
	if a.dimension == angle {
		return degree
	}
	usual, chosen := usualMetric, a.inUnitsOf(newton, metre)
	first := slices.IndexFunc(operands, func(q Quantity) bool { return q.unit.force != 0 || q.unit.length != 0 })
	if first >= 0 && operands[first].unit.inInchesOrPounds() {
		usual, chosen = usualCustomary, a.inUnitsOf(pound, inch)
	}
	for _, step := range usual {
		if step.unit.dimension == a.dimension && size.Cmp(step.value()) >= 0 {
			chosen = step.unit
		}
	}
	return chosen
}

// inUnitsOf builds the unit of d from a unit of force and one of length.
func (d dimension) inUnitsOf(ofForce, ofLength unit) unit {
	built := one
	var symbols []string
	powers := []int{d.force, d.mass, d.length, d.time}
	for i, base := range []unit{ofForce, kilogram, ofLength, oneSecond} {
		if powers[i] != 0 {
			symbols = append(symbols, base.symbol+powerMark(powers[i]))
			built = built.times(base, powers[i], strings.Join(symbols, "·"))
		}
	}
	return built
}

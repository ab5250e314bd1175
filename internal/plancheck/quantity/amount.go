package quantity

import (
	"fmt"
	"math"
	"math/big"
)

// An amount is a value within a calculation, in base units. Everything that has
// no dimension, counts included, is a ratio.
type amount struct {
	value *big.Rat
	dimension
	label   string // the part of the expression that it is the value of
	inexact bool   // it has passed through a float

	// These show where a formula converts by hand what is converted already.
	withPi      bool
	percentage  bool // a multiple of an operand in percent
	hundredfold bool // multiplied by the constant 100
}

const (
	largestExponent = 12
	largestPower    = 24   // of a base unit
	mostBits        = 2048 // in a numerator or a denominator
)

func (a amount) String() string {
	if a.dimension == ratio {
		return a.label + " (plain number)"
	}
	return fmt.Sprintf("%s (%s)", a.label, a.dimension)
}

func (a amount) float() float64 {
	f, _ := a.value.Float64()
	return f
}

func (a amount) checkSize() error {
	tooLong := max(a.value.Num().BitLen(), a.value.Denom().BitLen()) > mostBits
	highest := max(a.force, -a.force, a.length, -a.length, a.time, -a.time, a.mass, -a.mass)
	outOfRange := a.value.Sign() != 0 && math.Abs(math.Log10(math.Abs(a.float()))) > 100
	if tooLong || outOfRange || highest > largestPower {
		return fmt.Errorf("%s is too large, too small or has too many digits to work out", a.label)
	}
	return nil
}

// sharedDimension returns what two amounts both measure. The constant 0 may measure anything.
func sharedDimension(a, b amount) (dimension, bool) {
	switch {
	case a.label == "0":
		return b.dimension, true
	case b.label == "0":
		return a.dimension, true
	}
	return a.dimension, a.dimension == b.dimension
}

func (a amount) add(operator string, b amount) (amount, error) {
	d, ok := sharedDimension(a, b)
	if !ok {
		return amount{}, fmt.Errorf("cannot add or subtract %s and %s: both must measure the same thing", a, b)
	}
	sum := amount{value: new(big.Rat), dimension: d, inexact: a.inexact || b.inexact, withPi: a.withPi || b.withPi}
	switch {
	case operator == "+":
		sum.value.Add(a.value, b.value)
	case sum.inexact && nearlyEqual(a.value, b.value): // what is left is rounding error
	default:
		sum.value.Sub(a.value, b.value)
	}
	return sum, nil
}

func leastOrMost(function string, args []amount) (amount, error) {
	best := args[0]
	for _, a := range args[1:] {
		d, ok := sharedDimension(best, a)
		if !ok {
			return amount{}, fmt.Errorf("%s cannot compare %s with %s", function, best, a)
		}
		if (a.value.Cmp(best.value) > 0) == (function == "max") {
			best = a
		}
		best.dimension = d
		if d != ratio && best.label == "0" {
			best.label = "zero" // which now has a dimension
		}
	}
	return best, nil
}

func (a amount) multiply(operator string, b amount) (amount, error) {
	switch {
	case a.dimension == angle && b.withPi, b.dimension == angle && a.withPi:
		return amount{}, fmt.Errorf("angles are converted for you, and atan gives degrees: leave pi and 180 out of %s %s %s", a.label, operator, b.label)
	case a.percentage && b.label == "100" && operator == "/":
		return amount{}, fmt.Errorf("a percentage is a ratio already (5%% is 0.05): do not divide %s by 100", a.label)
	case operator == "/" && b.value.Sign() == 0:
		return amount{}, fmt.Errorf("the expression divides by %s, which is zero", b.label)
	}
	product := amount{
		value:       new(big.Rat),
		inexact:     a.inexact || b.inexact,
		withPi:      a.withPi || b.withPi,
		percentage:  a.percentage,
		hundredfold: a.hundredfold,
	}
	power := 1
	if operator == "/" {
		power = -1
		product.value.Quo(a.value, b.value)
	} else {
		product.value.Mul(a.value, b.value)
		product.percentage = a.percentage || b.percentage
		product.hundredfold = a.hundredfold || b.hundredfold || a.label == "100" || b.label == "100"
	}
	switch {
	case a.name == "" && b.name == "":
		product.dimension = a.dimension.times(b.dimension, power).withForce()
	case b.dimension == ratio:
		product.dimension = a.dimension
	case a.dimension == ratio && power == 1:
		product.dimension = b.dimension
	case a.dimension == b.dimension && power == -1:
		product.dimension = ratio
	default:
		return amount{}, fmt.Errorf("cannot work out %s %s %s: an angle or a temperature multiplies only with a plain number", a, operator, b)
	}
	return product, nil
}

func (a amount) raise(exponent amount) (amount, error) {
	switch {
	case exponent.dimension != ratio:
		return amount{}, fmt.Errorf("an exponent is a plain number, and %s is not", exponent)
	case math.Abs(exponent.float()) > largestExponent:
		return amount{}, fmt.Errorf("an exponent is between -%d and %[1]d, and %s is not", largestExponent, exponent.label)
	case a.value.Sign() == 0 && exponent.value.Sign() < 0:
		return amount{}, fmt.Errorf("the expression divides by %s, which is zero", a.label)
	case a.value.Sign() < 0 && !exponent.value.IsInt():
		return amount{}, fmt.Errorf("%s is negative, and has no root", a.label)
	}
	d, ok := a.raised(exponent.value)
	if !ok {
		return amount{}, fmt.Errorf("%s to the power %s has no unit: divide it first by an operand that measures the same thing", a, exponent.value.RatString())
	}
	result := amount{dimension: d, inexact: a.inexact || exponent.inexact, withPi: a.withPi}
	root, ok := exactRoot(a.value, exponent.value.Denom())
	if ok {
		result.value = wholePower(root, exponent.value.Num().Int64())
		return result, nil
	}
	result.value, result.inexact = new(big.Rat).SetFloat64(math.Pow(a.float(), exponent.float())), true
	if result.value == nil || result.value.Sign() == 0 && a.value.Sign() != 0 {
		return amount{}, fmt.Errorf("the power of %s is too large or too small to work out", a.label)
	}
	return result, nil
}

// exactRoot returns a low root of r, if a fraction equals it.
func exactRoot(r *big.Rat, degree *big.Int) (*big.Rat, bool) {
	if degree.Cmp(big.NewInt(4)) > 0 {
		return nil, false
	}
	n := degree.Int64()
	if n == 1 {
		return r, true
	}
	wholeRoot := func(x *big.Int) *big.Int {
		root := new(big.Int)
		for bit := x.BitLen() / int(n); bit >= 0; bit-- {
			root.SetBit(root, bit, 1)
			if new(big.Int).Exp(root, degree, nil).Cmp(x) > 0 {
				root.SetBit(root, bit, 0)
			}
		}
		return root
	}
	root := new(big.Rat).SetFrac(wholeRoot(r.Num()), wholeRoot(r.Denom()))
	return root, wholePower(root, n).Cmp(r) == 0
}

func wholePower(r *big.Rat, n int64) *big.Rat {
	if n < 0 {
		r, n = new(big.Rat).Inv(r), -n
	}
	power := big.NewInt(n)
	return new(big.Rat).SetFrac(new(big.Int).Exp(r.Num(), power, nil), new(big.Int).Exp(r.Denom(), power, nil))
}

// whole applies ceil, floor or round. Halves round away from zero.
func (a amount) whole(function string) (amount, error) {
	if a.dimension != ratio {
		return amount{}, fmt.Errorf("%s of %s would depend on the unit: divide it first by an operand that measures the same thing", function, a)
	}
	nearest := rat(a.value.FloatString(0))
	order := nearest.Cmp(a.value)
	switch {
	case a.inexact && nearlyEqual(nearest, a.value):
	case function == "ceil" && order < 0:
		nearest.Add(nearest, rat("1"))
	case function == "floor" && order > 0:
		nearest.Sub(nearest, rat("1"))
	}
	return amount{value: nearest}, nil
}

// nearlyEqual reports whether two values differ by no more than the error of a few floats.
func nearlyEqual(a, b *big.Rat) bool {
	gap := new(big.Rat).Sub(a, b)
	gap.Abs(gap).Mul(gap, rat("1e13"))
	return gap.Cmp(new(big.Rat).Abs(a)) <= 0
}

func (a amount) atan() (amount, error) {
	if a.dimension != ratio {
		return amount{}, fmt.Errorf("atan takes a slope, such as rise / run, and %s is not one", a)
	}
	degrees, exact := slopeInDegrees(a.value)
	return amount{value: degrees, dimension: angle, inexact: a.inexact || !exact}, nil
}

// slopeInDegrees returns the angle of a slope, which is exact only for 0 and ±1.
func slopeInDegrees(slope *big.Rat) (degrees *big.Rat, exact bool) {
	if slope.IsInt() && slope.Num().BitLen() <= 1 {
		return new(big.Rat).Mul(slope, rat("45")), true
	}
	f, _ := slope.Float64()
	return new(big.Rat).SetFloat64(math.Atan(f) * 180 / math.Pi), false
}

// trigonometric applies sin, cos or tan to an angle, or to a multiple of pi in radians.
func (a amount) trigonometric(function string) (amount, error) {
	radians := a.float()
	switch {
	case a.dimension == angle:
		radians *= math.Pi / 180
	case a.dimension != ratio || !a.withPi:
		return amount{}, fmt.Errorf("%s takes an angle, and %s is not one: give an operand in degrees, or atan of a slope", function, a)
	}
	const tiny = 1e-14
	switch {
	case math.Abs(radians) > 4*math.Pi:
		return amount{}, fmt.Errorf("%s is more than two turns", a.label)
	case function == "tan" && math.Abs(math.Cos(radians)) < tiny:
		return amount{}, fmt.Errorf("%s is a right angle, which has no tangent", a.label)
	}
	f := map[string]func(float64) float64{"sin": math.Sin, "cos": math.Cos, "tan": math.Tan}[function](radians)
	// At a whole number of degrees, the only rational results are 0, ±1/2 and ±1.
	if halves := math.Round(2 * f); math.Abs(2*f-halves) < tiny {
		return amount{value: big.NewRat(int64(halves), 2), inexact: a.inexact || !a.value.IsInt()}, nil
	}
	return amount{value: new(big.Rat).SetFloat64(f), inexact: true}, nil
}

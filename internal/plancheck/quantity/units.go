package quantity

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A dimension is powers of force, length, time and mass, or else something with a name.
type dimension struct {
	force, length, time, mass int
	name                      string
	counted                   bool // name is a word that the text supplied, such as "riser"
}

var (
	length     = dimension{length: 1}
	force      = dimension{force: 1}
	pressure   = dimension{force: 1, length: -2}
	lineLoad   = dimension{force: 1, length: -1}
	moment     = dimension{force: 1, length: 1}
	area       = dimension{length: 2}
	duration   = dimension{time: 1}
	speed      = dimension{length: 1, time: -1}
	ratio      = dimension{}
	number     = dimension{name: "plain number"}
	angle      = dimension{name: "angle"}
	deflection = dimension{name: "deflection"}

	illuminance = dimension{name: "illuminance"}
)

var dimensionNames = map[dimension]string{
	length: "length", force: "force", pressure: "pressure", lineLoad: "line load", moment: "moment",
	area: "area", {length: 3}: "volume", {length: 4}: "second moment of area", {length: 3, time: -1}: "flow",
	{mass: 1}: "mass", {force: 1, length: -3}: "unit weight", duration: "time", speed: "speed", ratio: "slope or percentage",
}

func (d dimension) String() string {
	if d.counted {
		return "number of " + d.name
	}
	return cmp.Or(d.name, dimensionNames[d], d.inUnitsOf(newton, metre).symbol)
}

// times returns d multiplied by e to a power.
func (d dimension) times(e dimension, power int) dimension {
	return dimension{force: d.force + power*e.force, length: d.length + power*e.length, time: d.time + power*e.time, mass: d.mass + power*e.mass}
}

// withForce returns d with each mass times an acceleration as a force.
func (d dimension) withForce() dimension {
	for d.mass > 0 && d.time < -1 {
		d = d.times(dimension{force: 1, mass: -1, length: -1, time: 2}, 1)
	}
	return d
}

// raised returns d to a power, if each of its own powers stays whole.
func (d dimension) raised(exponent *big.Rat) (dimension, bool) {
	for _, power := range []*int{&d.force, &d.length, &d.time, &d.mass} {
		product := new(big.Rat).Mul(big.NewRat(int64(*power), 1), exponent)
		if !product.IsInt() {
			return dimension{}, false
		}
		*power = int(product.Num().Int64())
	}
	return d, d.name == ""
}

// A unit's size is in newtons, metres, seconds and kilograms.
type unit struct {
	symbol string
	size   *big.Rat
	dimension
}

// times returns u multiplied by v to a power.
func (u unit) times(v unit, power int, symbol string) unit {
	size := new(big.Rat).Set(u.size)
	for range power {
		size.Mul(size, v.size)
	}
	for range -power {
		size.Quo(size, v.size)
	}
	return unit{symbol, size, u.dimension.times(v.dimension, power)}
}

func (u unit) same(v unit) bool { return u.dimension == v.dimension && u.size.Cmp(v.size) == 0 }

// after writes the unit after a figure.
func (u unit) after(figure string) string {
	if u.symbol == "" || u.symbol == percent.symbol || u.symbol == degree.symbol {
		return figure + u.symbol
	}
	return figure + " " + u.symbol
}

// inInchesOrPounds reports whether the unit is built on either. The prime 127 divides
// the inch's size, and 6073 the pound's, but neither divides a metric unit's.
func (u unit) inInchesOrPounds() bool {
	terms := new(big.Int).Mul(u.size.Num(), u.size.Denom())
	return new(big.Int).GCD(nil, nil, terms, big.NewInt(127*6073)).BitLen() > 1
}

// The inch and the pound-force are exact by definition.
var (
	one     = unit{"", rat("1"), ratio}
	none    = unit{"", rat("1"), number}
	percent = unit{"%", rat("0.01"), ratio}
	span    = unit{"L", rat("1"), deflection}
	metre   = unit{"m", rat("1"), length}
	inch    = unit{"in", rat("0.0254"), length}
	foot    = unit{"ft", rat("0.3048"), length}
	pound   = unit{"lbf", rat("4.4482216152605"), force}
	kip     = unit{"kip", rat("4448.2216152605"), force}
	newton  = unit{"N", rat("1"), force}
	degree  = unit{"°", rat("1"), angle}
	litre   = unit{"L", rat("0.001"), dimension{length: 3}}
	gallon  = unit{"gal", rat("0.003785411784"), dimension{length: 3}} // the US gallon

	kilogram  = unit{"kg", rat("1"), dimension{mass: 1}}
	oneSecond = unit{"s", rat("1"), duration}
	oneMinute = unit{"minutes", rat("60"), duration}
	oneDay    = unit{"day", rat("86400"), duration}
)

type spelling struct {
	text string
	unit unit
}

// spellings holds each way to write a unit, in lower case, longest first.
var spellings = func() (all []spelling) {
	add := func(u unit, names string) {
		for name := range strings.SplitSeq(strings.ToLower(u.symbol)+","+names, ",") {
			if name == "" {
				continue
			}
			// "s?" is an optional plural, and accents are often left out.
			for _, name := range []string{strings.ReplaceAll(name, "s?", ""), strings.ReplaceAll(name, "s?", "s")} {
				all = append(all, spelling{name, u}, spelling{strings.NewReplacer("è", "e", "é", "e").Replace(name), u})
			}
		}
	}
	add(inch, `inch,inches,",pouces?,po`)
	add(foot, "foot,feet,',pieds?,pi,linear foot,lineal foot,linear feet,linear ft,lin ft,lf")
	add(unit{"yd", rat("0.9144"), length}, "yards?")
	add(unit{"mm", rat("0.001"), length}, "millimeters?,millimètres?,m.m")
	add(unit{"cm", rat("0.01"), length}, "centimeters?,centimètres?")
	add(metre, "meters?,mètres?,mètres? linéaires?,linear metres?,linear meters?")
	add(unit{"km", rat("1000"), length}, "kilometers?,kilomètres?")
	add(unit{"mi", rat("1609.344"), length}, "miles?")
	add(one.times(foot, 2, "ft²"), "sf,sqft,s.f")
	add(unit{"m²", rat("1"), area}, "sqm")
	add(unit{"hectares", rat("1e4"), area}, "hectare")
	add(unit{"acres", rat("4046.8564224"), area}, "acre")
	add(pound, "lbs?,pounds?,pounds?-force,pounds? force,pounds? of force,livres?")
	add(kip, "kips")
	add(newton, "newtons?")
	add(unit{"daN", rat("10"), force}, "décanewtons?")
	add(unit{"kN", rat("1000"), force}, "kilonewtons?")
	add(unit{"MN", rat("1e6"), force}, "")
	add(unit{"kgf", rat("9.80665"), force}, "")
	add(unit{"Nm", rat("1"), moment}, "n.m")
	add(unit{"kNm", rat("1000"), moment}, "kn.m")
	add(unit{"Nmm", rat("0.001"), moment}, "")
	add(kip.times(foot, 1, "kip·ft"), "k-ft,k·ft,ft-k,kft,kipft")
	add(kip.times(inch, 1, "kip·in"), "k-in,k·in,in-k")
	add(pound.times(foot, 1, "lbf·ft"), "lbft,ftlbs?")
	add(pound.times(inch, 1, "lbf·in"), "inch pounds?")
	add(pound.times(foot, -1, "plf"), "")
	add(kip.times(foot, -1, "klf"), "k/ft")
	add(pound.times(foot, -3, "pcf"), "")
	add(pound.times(foot, -2, "psf"), "p.s.f")
	add(kip.times(foot, -2, "ksf"), "")
	add(pound.times(inch, -2, "psi"), "p.s.i")
	add(kip.times(inch, -2, "ksi"), "")
	add(unit{"Pa", rat("1"), pressure}, "pascals?")
	add(unit{"kPa", rat("1e3"), pressure}, "kilopascals?")
	add(unit{"MPa", rat("1e6"), pressure}, "mégapascals?")
	add(unit{"GPa", rat("1e9"), pressure}, "")
	add(oneSecond, "secs?,seconds?,secondes?")
	add(oneMinute, "minute") // "min" is more often a minimum
	add(unit{"h", rat("3600"), duration}, "hrs?,hours?,heures?")
	add(unit{"mph", rat("0.44704"), speed}, "m.p.h")
	add(percent, "percent,per cent,pour cent,pourcents?,p. 100,p.100,pour 100")
	add(unit{"‰", rat("0.001"), ratio}, "")
	add(degree, "deg,degrees?,degrés?")
	add(unit{"°C", rat("1"), dimension{name: "temperature in °C"}}, "° c,deg c,deg. c,degrees? c,degrees? celsius,degrés? celsius")
	add(unit{"°F", rat("1"), dimension{name: "temperature in °F"}}, "° f,deg f,deg. f,degrees? f,degrees? fahrenheit")
	add(unit{"lux", rat("1"), illuminance}, "lx")
	add(unit{"fc", rat("1562500/145161"), illuminance}, "foot candles?,foot-candles?,footcandles?")
	add(unit{"watts", rat("1"), force.times(speed, 1)}, "watt") // W alone is more often a width
	add(unit{"kW", rat("1000"), force.times(speed, 1)}, "kilowatts?")
	add(kilogram, "kilograms?,kilogrammes?")
	add(unit{"tonnes", rat("1000"), kilogram.dimension}, "tonne")
	add(oneDay, "days,jours?")
	add(litre, "litres?,liters?")
	add(gallon, "gallons?")
	add(litre.times(oneDay, -1, "L/day"), "lpd,lpcd,lppd")
	add(gallon.times(oneDay, -1, "gpd"), "")
	add(gallon.times(oneMinute, -1, "gpm"), "")
	add(one.times(foot, 3, "").times(oneMinute, -1, "cfm"), "")
	slices.SortStableFunc(all, func(a, b spelling) int { return len(b.text) - len(a.text) })
	return all
}()

var (
	squareBefore = regexp.MustCompile(`^(?:square[ -]|sq\.? ?)`)
	cubicBefore  = regexp.MustCompile(`^(?:cubic[ -]|cu\.? )`)
	powerAfter   = regexp.MustCompile(`^(?:\^?([2346])\b| (carrés?|carres?\b)| cubes?\b)`)
	dividedBy    = regexp.MustCompile(`^\.?(?: ?/ ?| per | par | et par )`)
	multipliedBy = regexp.MustCompile(`^(?:\.? ?[-·] ?|\.? |\.)`)
	// People are counted, so dividing by them leaves a unit as it is.
	people = regexp.MustCompile(`^(?:persons?|personnes?|pers|occupants?|occ|habitants?|hab|capita|head|p)\b`)
	// shortDivisor matches the units of time that are plain only after a stroke.
	shortDivisor = regexp.MustCompile(`^(?:min|d|j)(?:$|\PL)`)
	preposition  = regexp.MustCompile(`^in (?:the|an?|each|every|all|any|total|this|that|which|accordance|number|order)\b`)
	unknownUnit  = regexp.MustCompile(`^\pL+(?:\^?\d\b)?(?:/\pL+(?:\^\d\pL+|\^?\d\b)?)*`)
	compoundTail = regexp.MustCompile(`^(?:/\pL|\^?[2-6]\b)`)
)

// readUnit reads the known unit that text starts with, and returns its length,
// or 0. The text is in lower case.
func readUnit(text string) (unit, int) {
	u, n := readPower(text)
	if n == 0 || preposition.MatchString(text) {
		return unit{}, 0
	}
	if u.name == "" {
		u, n = readFactor(text, u, n)
		u, n = readDivisors(text, u, n)
	}
	// After a short unit a raised digit is a power, as in in^4; after a word it marks a note.
	if tail := compoundTail.FindString(text[n:]); tail != "" && (n <= 2 || tail[0] == '/') {
		return unit{}, 0
	}
	return u, n
}

// readFactor reads on from u, which is text[:n], if it starts a moment such as
// lb-ft or a stiffness such as kN·m².
func readFactor(text string, u unit, n int) (unit, int) {
	sign := multipliedBy.FindString(text[n:])
	v, m := readPower(text[n+len(sign):])
	if sign == "" || m == 0 || v.name != "" {
		return u, n
	}
	product := u.times(v, 1, u.symbol+"·"+v.symbol)
	spaced := strings.TrimPrefix(sign, ".") == " "
	stiffness := u.dimension == force && v.dimension == area && !spaced
	// "5 lbf in closing" and "a weight of 5 in lbs" are not moments.
	worded := spaced && (u.symbol == inch.symbol || v.symbol == inch.symbol)
	if stiffness || product.dimension == moment && !worded {
		return product, n + len(sign) + m
	}
	return u, n
}

// readDivisors reads on from u, which is text[:n], as in "litres per person per day".
func readDivisors(text string, u unit, n int) (unit, int) {
	const most = 3
	for range most {
		sign := dividedBy.FindString(text[n:])
		if sign == "" {
			break
		}
		rest := text[n+len(sign):]
		v, m := readPower(rest)
		switch {
		case m > 0:
		case people.MatchString(rest):
			n += len(sign) + len(people.FindString(rest))
			continue
		case shortDivisor.MatchString(rest) && rest[0] == 'm':
			v, m = unit{"min", oneMinute.size, duration}, len("min")
		case shortDivisor.MatchString(rest):
			v, m = oneDay, 1
		}
		if m == 0 || v.name != "" {
			break
		}
		u, n = u.times(v, -1, u.symbol+"/"+v.symbol), n+len(sign)+m
	}
	return u, n
}

// readPower reads a simple unit, or a power of a length.
func readPower(text string) (unit, int) {
	power, n := 1, 0
	if word := squareBefore.FindString(text); word != "" && !strings.HasPrefix(text, "sqft") {
		power, n = 2, len(word)
	} else if word := cubicBefore.FindString(text); word != "" {
		power, n = 3, len(word)
	}
	i := slices.IndexFunc(spellings, func(s spelling) bool {
		rest, ok := strings.CutPrefix(text[n:], s.text)
		next, _ := utf8.DecodeRuneInString(rest)
		return ok && (s.text == `"` || !unicode.IsLetter(next) && (next != '\'' || len(s.text) > 1))
	})
	if i < 0 {
		return unit{}, 0
	}
	u := spellings[i].unit
	if n += len(spellings[i].text); u.dimension != length {
		return u, n
	}
	if len(spellings[i].text) > 2 && strings.HasPrefix(text[n:], "^") {
		return one.times(u, power, u.symbol+powerMark(power)), n // "36 inches²" has a note
	}
	rest := text[n:]
	if spellings[i].text == "in" && strings.HasPrefix(rest, ".^") { // in.⁴
		rest = rest[1:]
	}
	if m := powerAfter.FindStringSubmatch(rest); m != nil {
		n = len(text) - len(rest) + len(m[0])
		switch {
		case m[1] != "":
			power = int(m[1][0] - '0')
		case m[2] != "":
			power = 2
		default:
			power = 3
		}
	}
	return one.times(u, power, u.symbol+powerMark(power)), n
}

// checkCase refuses mN and mn, which in lower case look like MN.
func (u unit) checkCase(text string) error {
	if strings.Contains(u.symbol, "MN") && !strings.Contains(text, "MN") {
		return fmt.Errorf("the unit of %s is not read", text)
	}
	return nil
}

var raiseDigits = strings.NewReplacer("-", "⁻", "0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹")

func powerMark(power int) string {
	if power == 1 {
		return ""
	}
	return raiseDigits.Replace(strconv.Itoa(power))
}

// unknownSymbol matches a word with a part that has a digit or no vowel, such as kVA or W/m²K.
var unknownSymbol = regexp.MustCompile(`\d|(?:^|/)[b-df-hj-np-tv-xz]+(?:$|/)`)

// isUnknown reports whether u is more likely a unit that is not known than a thing that is counted.
func (u unit) isUnknown() bool { return u.counted && unknownSymbol.MatchString(u.symbol) }

// countOf returns the unit for things that are counted, or measured in a unit
// that is not known.
func countOf(word string) unit {
	return unit{word, rat("1"), dimension{name: strings.TrimSuffix(strings.ReplaceAll(word, "^", ""), "s"), counted: true}}
}

package quantity

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A dimension is powers of force, length and time, or else something with a name.
type dimension struct {
	force, length, time int
	name                string
	counted             bool // name is a word that the text supplied, such as "riser"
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
)

var dimensionNames = map[dimension]string{
	length: "length", force: "force", pressure: "pressure", lineLoad: "line load", moment: "moment",
	area: "area", {length: 3}: "volume", duration: "time", speed: "speed", ratio: "slope or percentage",
}

func (d dimension) String() string {
	if d.counted {
		return "number of " + d.name
	}
	return cmp.Or(d.name, dimensionNames[d], "compound unit")
}

// A unit's size is in newtons, metres and seconds.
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
	return unit{symbol, size, dimension{force: u.force + power*v.force, length: u.length + power*v.length, time: u.time + power*v.time}}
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
	add(metre, "meters?,mètres?,mètres? linéaires?")
	add(unit{"km", rat("1000"), length}, "kilometers?,kilomètres?")
	add(unit{"mi", rat("1609.344"), length}, "miles?")
	add(one.times(foot, 2, "ft²"), "sf,sqft")
	add(pound, "lbs?,pounds?,pounds?-force,pounds? force,pounds? of force,livres?")
	add(kip, "kips")
	add(unit{"N", rat("1"), force}, "newtons?")
	add(unit{"daN", rat("10"), force}, "décanewtons?")
	add(unit{"kN", rat("1000"), force}, "kilonewtons?")
	add(unit{"MN", rat("1e6"), force}, "")
	add(unit{"kgf", rat("9.80665"), force}, "")
	add(unit{"Nm", rat("1"), moment}, "n.m")
	add(unit{"kNm", rat("1000"), moment}, "kn.m")
	add(pound.times(foot, -1, "plf"), "")
	add(kip.times(foot, -1, "klf"), "")
	add(pound.times(foot, -2, "psf"), "p.s.f")
	add(kip.times(foot, -2, "ksf"), "")
	add(pound.times(inch, -2, "psi"), "p.s.i")
	add(kip.times(inch, -2, "ksi"), "")
	add(unit{"Pa", rat("1"), pressure}, "pascals?")
	add(unit{"kPa", rat("1e3"), pressure}, "kilopascals?")
	add(unit{"MPa", rat("1e6"), pressure}, "mégapascals?")
	add(unit{"GPa", rat("1e9"), pressure}, "")
	add(unit{"s", rat("1"), duration}, "secs?,seconds?,secondes?")
	add(unit{"minutes", rat("60"), duration}, "minute") // "min" is more often a minimum
	add(unit{"h", rat("3600"), duration}, "hrs?,hours?,heures?")
	add(unit{"mph", rat("0.44704"), speed}, "m.p.h")
	add(percent, "percent,per cent,pour cent,pourcents?,p. 100,p.100,pour 100")
	add(unit{"‰", rat("0.001"), ratio}, "")
	add(unit{"°", rat("1"), angle}, "deg,degrees?,degrés?")
	add(unit{"°C", rat("1"), dimension{name: "temperature in °C"}}, "° c,degrees? c,degrees? celsius,degrés? celsius")
	add(unit{"°F", rat("1"), dimension{name: "temperature in °F"}}, "° f,degrees? f,degrees? fahrenheit")
	add(unit{"kg", rat("1"), dimension{name: "mass"}}, "kilograms?,kilogrammes?")
	slices.SortStableFunc(all, func(a, b spelling) int { return len(b.text) - len(a.text) })
	return all
}()

var (
	squareBefore = regexp.MustCompile(`^(?:square[ -]|sq\.? ?)`)
	cubicBefore  = regexp.MustCompile(`^(?:cubic[ -]|cu\.? )`)
	squareAfter  = regexp.MustCompile(`^(?:\^?2\b| carrés?| carres?\b)`)
	cubicAfter   = regexp.MustCompile(`^(?:\^?3\b| cubes?\b)`)
	dividedBy    = regexp.MustCompile(`^\.?(?: ?/ ?| per | par )`)
	multipliedBy = regexp.MustCompile(`^(?: ?[-·] ?| )`)
	preposition  = regexp.MustCompile(`^in (?:the|an?|each|every|all|any|total|this|that|which|accordance|number|order)\b`)
	unknownUnit  = regexp.MustCompile(`^\pL+(?:\^?\d\b)?(?:/\pL+(?:\^?\d\b)?)*`)
	compoundTail = regexp.MustCompile(`^(?:/\pL|\^?[2-6]\b)`)
)

// readUnit reads the known unit that text starts with, and returns its length,
// or 0. The text is in lower case.
func readUnit(text string) (unit, int) {
	u, n := readPower(text)
	if n == 0 || preposition.MatchString(text) {
		return unit{}, 0
	}
	if sign := dividedBy.FindString(text[n:]); sign != "" && u.name == "" {
		if v, m := readPower(text[n+len(sign):]); m > 0 && v.name == "" {
			u, n = u.times(v, -1, u.symbol+"/"+v.symbol), n+len(sign)+m
		}
	} else if sign := multipliedBy.FindString(text[n:]); sign != "" && u.name == "" {
		if v, m := readPower(text[n+len(sign):]); m > 0 && v.name == "" && u.times(v, 1, "").dimension == moment &&
			(sign != " " || v.symbol != inch.symbol && u.symbol != inch.symbol) { // not "5 lbf in closing"
			u, n = u.times(v, 1, u.symbol+"·"+v.symbol), n+len(sign)+m
		}
	}
	// After a short unit a raised digit is a power, as in in^4; after a word it marks a note.
	if tail := compoundTail.FindString(text[n:]); tail != "" && (n <= 2 || tail[0] == '/') {
		return unit{}, 0
	}
	return u, n
}

// readPower reads a simple unit, or a length squared or cubed.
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
		return one.times(u, power, u.symbol+powerMarks[power]), n // "36 inches²" has a note
	}
	if word := squareAfter.FindString(text[n:]); word != "" {
		power, n = 2, n+len(word)
	} else if word := cubicAfter.FindString(text[n:]); word != "" {
		power, n = 3, n+len(word)
	}
	return one.times(u, power, u.symbol+powerMarks[power]), n
}

// checkCase refuses mN and mn, which in lower case look like MN.
func (u unit) checkCase(text string) error {
	if strings.Contains(u.symbol, "MN") && !strings.Contains(text, "MN") {
		return fmt.Errorf("the unit of %s is not read", text)
	}
	return nil
}

var powerMarks = [...]string{2: "²", 3: "³"}

// countOf returns the unit for things that are counted, or measured in a unit
// that is not known.
func countOf(word string) unit {
	return unit{word, rat("1"), dimension{name: strings.TrimSuffix(strings.ReplaceAll(word, "^", ""), "s"), counted: true}}
}

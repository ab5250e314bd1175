package quantity

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A reading is a quantity found in a text, or a figure that cannot be read.
type reading struct {
	Quantity
	err        error
	start, end int // in the tidied text
}

var (
	oneSpelling = strings.NewReplacer(
		"’", "'", "‘", "'", "′", "'", "“", `"`, "”", `"`, "″", `"`, "''", `"`, "’’", `"`,
		"−", "-", "⁻", "-", "–", "-", "‑", "-", "‐", "-", "∕", "/", "⁄", "/", "⋅", "·", "º", "°", "˚", "°", "+/-", "±", "+/−", "±", "Ø", " Ø ",
		"\u00ad\n", "", "\u00ad", "", "\u200b", "", "*", " ", "`", "", "\t", " | ",
	)
	brokenWord     = regexp.MustCompile(`(\pL{2})-\n(\pL{2})`)
	figuresOnLines = regexp.MustCompile(`(\d)(?: *\n\s*| {2,})(\d{3})`)
	vulgarFraction = regexp.MustCompile(`-?[¼-¾⅐-⅞]`)
	raisedDigits   = regexp.MustCompile(`⁻?[⁰¹²³⁴-⁹]+`) // or 36¹ would read as 361
	loweredDigits  = regexp.MustCompile(`[₀-₉]+`)
	builtFraction  = regexp.MustCompile(`(?:\^|\b)(\d\d?) ?/ ?_(\d+)`)                                               // 1¹/₂
	fallenSquare   = regexp.MustCompile(`(/(?:ft|m)) 2($| \pL|[.,;)](?:\D|$))`)                                      // lb/ft 2
	flattened      = regexp.MustCompile(`(^|[^\d/.,-])([1-9]\d?)(1/2|[13]/4|[1357]/8)( ?(?:"|in\b|inch|ft\b|feet))`) // 31/2 in, for 3½
	timesSign      = regexp.MustCompile(`([\d'"])[xX](\d)`)
	powerOfTen     = regexp.MustCompile(`(\d) ?[*xX×·] ?10(?:\^|\*\*)(?:[({]([-+]?\d+)[)}]|([-+]?\d+))`) // 1.6*10**6
	underscores    = regexp.MustCompile(`(^|\s)_+|_+(\s|$)`)
)

// tidy gives each sign one spelling, and each gap one space.
func tidy(text string) string {
	text = raisedDigits.ReplaceAllString(strings.ToValidUTF8(text, "\ufffd"), "^$0")
	text = powerOfTen.ReplaceAllString(text, "$1 × 10^$2$3")
	text = oneSpelling.Replace(loweredDigits.ReplaceAllString(text, "_$0"))
	text = brokenWord.ReplaceAllString(text, "$1$2")
	text = figuresOnLines.ReplaceAllString(text, "$1 | $2") // not a thousands separator
	text = fallenSquare.ReplaceAllString(text, "$1^2$2")
	text = timesSign.ReplaceAllString(text, "$1 x $2")
	text = underscores.ReplaceAllString(text, " ")
	text = vulgarFraction.ReplaceAllStringFunc(text, func(f string) string {
		if f[0] == '-' {
			return f
		}
		return " " + f
	})
	text = strings.ReplaceAll(norm.NFKC.String(text), "⁄", "/")
	text = builtFraction.ReplaceAllString(text, " $1/$2")
	text = flattened.ReplaceAllString(text, "$1$2 $3$4")
	return strings.Join(strings.Fields(text), " ")
}

var caretPower = regexp.MustCompile(`\^-?\d+`)

// withSuperscripts raises the powers that tidy writes with a caret, for people to read.
func withSuperscripts(text string) string {
	return caretPower.ReplaceAllStringFunc(text, func(power string) string { return raiseDigits.Replace(power[1:]) })
}

// lower is strings.ToLower, except that it keeps every offset.
func lower(text string) string {
	return strings.Map(func(r rune) rune {
		if l := unicode.ToLower(r); utf8.RuneLen(l) == utf8.RuneLen(r) {
			return l
		}
		return r
	}, text)
}

var (
	token        = regexp.MustCompile(`^(?:\pL[\pL\d_]*|\^-?\d+(?:/\d+)?|\d+|.)`)
	spanOver     = regexp.MustCompile(`^(?:[lhℓ]|span|portée) ?/ ?(` + digits + `)`)
	riseToRun    = regexp.MustCompile(`^(\d+/\d+|` + digits + `)([vh]?)( ?: ?| in | sur )(` + digits + `)([vh]\b| ?\(?(?:h ?: ?v|v ?: ?h)\b\)?)?`)
	runFirst     = regexp.MustCompile(`h ?:|v\)?$`)
	figureGoesOn = regexp.MustCompile(`^(?:[:/]|[ -]\d+/)\d`)
	feetInches   = regexp.MustCompile(`^(\d+)[ -]?(?:'|ft\.?|feet|foot|pieds?|pi)(?:,| and| et)? ?[-—]? ?(` + figure + `)`)
	metresCents  = regexp.MustCompile(`^(\d+)(m| ?m )(\d\d)\b([.,/:]\d)?`)
	plainFigure  = regexp.MustCompile(`^(` + figure + `)(?:` + exponent + `)?`)
	beforeUnit   = regexp.MustCompile(`^\)?[ -]?`)
	connective   = regexp.MustCompile(`^ ?(?:-|±|x|×|/|to|and|or|by|à|et|ou) ?$`)
	sizeWord     = regexp.MustCompile(`^(?:x|à|c/c|o/c|crs|ctrs|wide|high|tall|long|deep|thick)$`)
)

// scan finds every quantity in a text.
func scan(original string, c Convention) []reading {
	text := tidy(original)
	s := scanner{text: lower(text), convention: c}
	grouping := groupedFigures(original)
	var found []reading
	for s.at < len(s.text) {
		r, ok := s.next()
		if !ok {
			s.at += len(token.FindString(s.text[s.at:]))
			continue
		}
		r.text = withSuperscripts(text[r.start:r.end])
		r.comma = c.comma()
		if r.err == nil {
			r.err = cmp.Or(checkLabel(s.text[:r.start], r.text, grouping), r.unit.checkCase(r.text))
		}
		if last := len(found) - 1; last >= 0 && found[last].err == nil && isSplit(s.text[found[last].start:r.end], c) {
			r.start, found = found[last].start, found[:last]
			r.text = withSuperscripts(text[r.start:r.end])
			r.err = fmt.Errorf("%s is ambiguous, since it may be one figure or two", r.text)
		}
		found, s.at = append(found, r), r.end
	}
	// In "34 to 38 inches" and "36 x 48 in" the last unit serves both.
	for i := len(found) - 2; i >= 0; i-- {
		r, next := &found[i], found[i+1]
		if r.unit.dimension == number && next.err == nil && next.unit.symbol != "" && next.unit.dimension != deflection && connective.MatchString(s.text[r.end:next.start]) {
			r.unit, r.text = next.unit, r.text+" "+withSuperscripts(next.unit.symbol)
		}
	}
	return found
}

type scanner struct {
	text       string
	at         int
	convention Convention
}

// next reads the quantity that starts at s.at, if one does.
func (s *scanner) next() (reading, bool) {
	rest := s.text[s.at:]
	before, _ := utf8.DecodeLastRuneInString(s.text[:s.at])
	attached := unicode.IsLetter(before) || unicode.IsDigit(before) || strings.ContainsRune(`)'"%°`, before)
	if attached && rest[0] == '.' {
		return reading{}, false // a full stop
	}
	negative := rest[0] == '-' && !attached
	if negative {
		rest = rest[1:]
	}
	for _, form := range []func(string) (reading, int){s.deflection, s.slope, s.feetAndInches, s.metresAndCentimetres, s.measure, s.spelledOut} {
		if r, n := form(rest); n > 0 {
			r.start, r.end = s.at, len(s.text)-len(rest)+n
			if negative && r.err == nil {
				r.number.Neg(r.number)
			}
			return r, true
		}
	}
	return reading{}, false
}

// quotient returns a reading of a divided by b.
func (s *scanner) quotient(a, b string, u unit) reading {
	top, err := parseFigure(a, s.convention)
	if err != nil {
		return reading{err: err}
	}
	bottom, err := parseFigure(b, s.convention)
	if err != nil {
		return reading{err: err}
	} else if bottom.Sign() == 0 {
		return reading{err: fmt.Errorf("%s to %s divides by zero", a, b)}
	}
	return reading{Quantity: Quantity{number: top.Quo(top, bottom), unit: u}}
}

func (s *scanner) deflection(text string) (reading, int) {
	m := spanOver.FindStringSubmatch(text)
	if m == nil {
		return reading{}, 0
	}
	return s.quotient("1", m[1], span), len(m[0])
}

func (s *scanner) slope(text string) (reading, int) {
	m := riseToRun.FindStringSubmatch(text)
	if m == nil {
		return reading{}, 0
	}
	first, joint, second, rest := m[1], m[3], m[4], text[len(m[0]):]
	_, n := s.unitAt(rest)
	switch joint {
	case " in ", " sur ": // "32 in 36 in" is two lengths, and "6 in 12" a roof's pitch
		if first != "1" && second != "12" || n > 0 && !strings.HasPrefix(rest, " in ") {
			return reading{}, 0
		}
	case ": ", " : ": // "Door 1: 34 in" has a label
		if n > 0 || figureGoesOn.MatchString(rest) || endsInLabel(s.text[:s.at]) {
			return reading{}, 0
		}
	}
	marked, turned := m[2]+m[5] != "", runFirst.MatchString(m[0])
	switch {
	case turned && second == "1":
		first, second = second, first
	case turned, !marked && second == "1" && first != "1": // "1:20 (H:V)" is more likely a slip than a cliff
		return reading{err: fmt.Errorf("%s is ambiguous, since it may be rise to run or run to rise", m[0])}, len(m[0])
	}
	return s.quotient(first, second, one), len(m[0])
}

func (s *scanner) feetAndInches(text string) (reading, int) {
	m := feetInches.FindStringSubmatch(text)
	if m == nil {
		return reading{}, 0
	}
	inches, err := parseFigure(m[2], s.convention)
	u, n := s.unitAt(text[len(m[0]):])
	// Drawings leave out the last mark: 5'-6.
	unmarked := n == 0 && strings.Contains(m[0], "'") && !strings.Contains(m[0], " ")
	if err != nil || inches.Cmp(rat("12")) >= 0 || u.symbol != inch.symbol && !unmarked {
		return reading{}, 0
	}
	feet := rat(m[1])
	return reading{Quantity: Quantity{number: inches.Add(inches, feet.Mul(feet, rat("12"))), unit: inch, compound: true}}, len(m[0]) + n
}

// metresAndCentimetres reads the French 1m20 and 1 m 20.
func (s *scanner) metresAndCentimetres(text string) (reading, int) {
	m := metresCents.FindStringSubmatch(text)
	if m == nil || m[4] != "" {
		return reading{}, 0
	}
	if _, n := s.unitOrNoun(text[len(m[0]):]); m[2] != "m" && (n > 0 || !s.convention.comma()) {
		return reading{}, 0
	}
	return reading{Quantity: Quantity{number: rat(m[1] + "." + m[3]), unit: metre, compound: true}}, len(m[0])
}

// measure reads a figure and its unit, if it has one.
func (s *scanner) measure(text string) (reading, int) {
	m := plainFigure.FindStringSubmatch(text)
	if m == nil {
		return reading{}, 0
	}
	value, err := parseFigure(m[1], s.convention)
	if err == nil && m[2] != "" {
		value.Mul(value, rat("1e"+m[2]))
	}
	u, n := s.unitOrNoun(text[len(m[0]):])
	if strings.HasPrefix(text[len(m[0]):], "^") {
		err = fmt.Errorf("%s has an exponent or a note mark, which is not read", m[0])
	}
	return reading{Quantity: Quantity{number: value, unit: u}, err: err}, len(m[0]) + n
}

// unitAt reads a known unit that follows a figure.
func (s *scanner) unitAt(text string) (unit, int) {
	gap := len(beforeUnit.FindString(text))
	if u, n := readUnit(text[gap:]); n > 0 && (gap == 0 || !strings.ContainsAny(text[gap:gap+1], `'"`)) {
		return u, gap + n
	}
	return unit{}, 0
}

func (s *scanner) unitOrNoun(text string) (unit, int) {
	if u, n := s.unitAt(text); n > 0 {
		return u, n
	}
	rest := strings.TrimPrefix(text, " ")
	if word := unknownUnit.FindString(rest); canBeCounted(word) {
		return countOf(word), len(text) - len(rest) + len(word)
	}
	return none, 0
}

// canBeCounted reports whether the word after a number may name a thing or an unknown
// unit, unlike those of "850 above the floor" and "2300 headroom".
func canBeCounted(word string) bool {
	word = strings.TrimRight(word, "0123456789")
	meaning, isKnown := lexicons[0][word]
	isPlural := strings.HasSuffix(word, "s")
	_, isNumber := numberWords[word] // after a paragraph's own: "2.1 Four bays"
	switch {
	case word == "" || isNumber || sizeWord.MatchString(word):
		return false
	case !isKnown || len(word) == 1:
		return true
	case meaning.class == noun:
		return isPlural || measureOf[word] == noMeasure
	}
	return meaning.class == verb && isPlural && word != "is" && word != "has" && word != "was" // "3 runs"
}

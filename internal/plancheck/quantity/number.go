package quantity

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
)

// Patterns for one unsigned number.
const (
	digits   = `(?:[1-9]\d{0,2}(?: \d{3})+\b(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+)`
	exponent = `(?:[eE]| ?[x×·] ?10\^)([-+]?\d{1,2})\b`
	fraction = `(?:\d+(?: +|-))?\d+/\d+`
	figure   = `(?:` + fraction + `|` + digits + `)`
)

var (
	mixedNumber = regexp.MustCompile(`^(?:(\d+)(?: +|-))?(\d+)/(\d+)$`)
	grouped     = map[string]*regexp.Regexp{
		",": regexp.MustCompile(`^[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$`),
		".": regexp.MustCompile(`^[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?$`),
	}
)

// parseFigure reads text that matches the pattern figure.
func parseFigure(text string, c Convention) (*big.Rat, error) {
	const longest = 40
	if len(text) > longest {
		return nil, fmt.Errorf("%s… is too long for a figure", text[:longest])
	}
	if m := mixedNumber.FindStringSubmatch(text); m != nil {
		if rat(m[3]).Sign() == 0 {
			return nil, fmt.Errorf("%s divides by zero", text)
		}
		part := new(big.Rat).Quo(rat(m[2]), rat(m[3]))
		return part.Add(part, rat("0"+m[1])), nil
	}
	plain := strings.ReplaceAll(text, " ", "")
	marks := strings.Count(text, ",") + strings.Count(text, ".")
	for mark, pattern := range grouped {
		if !pattern.MatchString(text) {
			continue
		}
		whole := strings.ReplaceAll(text, mark, "")
		if marks == 1 && (c == Unknown || c == DecimalComma && mark == ".") {
			return nil, fmt.Errorf("%s is ambiguous, since %q may mark decimals or thousands and the text does not show which", text, mark)
		}
		if marks > 1 || (mark == ",") == (c == DecimalPoint) {
			return rat(strings.ReplaceAll(whole, ",", ".")), nil
		}
	}
	if marks > 1 {
		return nil, fmt.Errorf("%s is not a number", text)
	}
	return rat(strings.ReplaceAll(plain, ",", ".")), nil
}

var (
	// label matches a word that a thing's own number often follows.
	label = regexp.MustCompile(`(?:^|[^\pL])(?:(?:door|window|gate|exit|room|stair|ramp|landing|corridor|level|floor|wall|beam|column|joist|` +
		`grid|bay|unit|type|item|mark|porte|fenêtre|salle|local|escalier|rampe|palier|couloir|niveau|étage|mur|poutre|poteau|lot|no\.?|n°) |# ?)$`)
	labelThenFigure = regexp.MustCompile(`^(\d{1,3}) [1-9]\d\d\b`)
	fixedSpace      = regexp.MustCompile(`(\d{1,3})[\x{a0}\x{2009}\x{202f}](\d{3})`)
)

func endsInLabel(text string) bool { return label.MatchString(text[max(0, len(text)-20):]) }

// groupedFigures returns the figures whose thousands a thin or no-break space groups.
func groupedFigures(text string) map[string]bool {
	figures := map[string]bool{}
	for _, m := range fixedSpace.FindAllStringSubmatch(text, -1) {
		figures[m[1]+" "+m[2]] = true
	}
	return figures
}

// checkLabel refuses "Door 2 815 mm", which may be door 2 or a door of 2,815 mm.
func checkLabel(before, figure string, grouped map[string]bool) error {
	m := labelThenFigure.FindStringSubmatch(figure)
	if m == nil || !endsInLabel(before) || grouped[m[0]] {
		return nil
	}
	return fmt.Errorf("%s is ambiguous, since %s may be the number of what it measures", m[0], m[1])
}

// split matches two readings that may well be one figure, of which neither is the value.
var (
	split = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`\d+(?: - | and | et | & |[_+])\d/\d.*`,    // 1 and 1/2 in
		`\d+(?:'\d{3}|·\d).*`,                      // 1'200 mm, 0·90 m
		`0[.,] \d+(?:[^\d.,].*)?`,                  // 0, 90 m
		`\d+' (?:\d|1[01])(?: \pL{3,})?`,           // 2' 10
		`\pL+ (?:feet|foot)(?:,| and)? \S+ inch.*`, // two feet ten inches
	}, "|") + `)$`)
	splitAtComma = regexp.MustCompile(`^\d, \d\d? ?(?:m|mètres?|%)$`)
)

func isSplit(text string, c Convention) bool {
	return split.MatchString(text) || c.comma() && splitAtComma.MatchString(text)
}

// rat converts a decimal that is known to be well formed.
func rat(decimal string) *big.Rat {
	r, ok := new(big.Rat).SetString(decimal)
	if !ok {
		panic("quantity: malformed decimal " + decimal)
	}
	return r
}

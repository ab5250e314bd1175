// Package quantity reads the figures in reports and building codes, with their
// units, and calculates with them and compares them exactly.
package quantity

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

// A Convention settles figures such as 1,200 and 1.200, which are a thousand
// times apart from one country to the next. Figures that can be read only one
// way, such as 0,90 and 1,200.5, need none.
type Convention int

// The conventions.
const (
	Unknown      Convention = iota // an ambiguous figure is an error
	DecimalPoint                   // 1,200 is twelve hundred
	DecimalComma                   // 1,200 is 1.2; 1.200 is an error, since programs print decimal points
	PointGroups                    // 1,200 is 1.2, and 1.200 is twelve hundred
)

func (c Convention) comma() bool { return c == DecimalComma || c == PointGroups }

// conventionFor returns the convention of a language tag such as "en" or
// "fr-CA". It is Unknown where usage is divided or the tag is not recognised.
func conventionFor(tag string) Convention {
	t, err := language.Parse(tag)
	if err != nil {
		return Unknown
	}
	base, _, region := t.Raw()
	if region.String() == "CH" || region.String() == "ZA" {
		return Unknown
	}
	switch base.String() {
	case "en", "ja", "ko", "zh":
		return DecimalPoint
	case "fr", "pl", "cs", "sv", "no", "nb", "fi", "ru": // which group thousands with spaces
		return DecimalComma
	case "de", "it", "nl", "pt", "da", "ro", "tr":
		return PointGroups
	}
	return Unknown
}

// plainDecimal matches a measure whose decimal mark cannot be taken for anything else.
var plainDecimal = regexp.MustCompile(`(?:^|[^\pL\d.,])(?:0([.,])\d+|\d+([.,])\d\d?)\p{Zs}?(?:%|(?:[cm]?m|kN|[kM]Pa|inch(?:es)?|ft|feet|psf|kips?)\b)`)

// ConventionOf returns the convention of a text, by its language's tag and by its own
// figures: "0,90 m" shows a decimal comma. It is Unknown if they disagree, or neither tells.
func ConventionOf(text, tag string) Convention {
	c := conventionFor(tag)
	for _, m := range plainDecimal.FindAllStringSubmatch(text[:min(len(text), 1<<20)], -1) {
		shown := DecimalPoint
		if m[1]+m[2] == "," {
			shown = DecimalComma
		}
		if c = cmp.Or(c, shown); c.comma() != shown.comma() {
			return Unknown
		}
	}
	return c
}

// A Quantity is an exact value with a unit. Get one from [Parse] or [Evaluate].
type Quantity struct {
	text     string
	number   *big.Rat // of units
	unit     unit
	compound bool // not written as one figure of its unit, like feet and inches
	comma    bool // written where the decimal mark is a comma

	calculated  bool // the result of [Evaluate]
	rounded     bool // text shows only the first digits of number
	inexact     bool // number is itself only close, as for most roots and angles
	hundredfold bool // calculated by multiplying by 100
}

// String returns the quantity as it was written, with its powers raised and without
// the words around it. A calculated one is rounded.
func (q Quantity) String() string { return q.text }

func (q Quantity) value() *big.Rat { return new(big.Rat).Mul(q.number, q.unit.size) }

// ErrNoQuantity means that [Parse] can read no figure in a text.
var ErrNoQuantity = errors.New("no quantity")

// Parse reads one quantity, such as
//
//	32 in    5'-6 1/2"    0,90 m    1½ inches    2.4 kN/m²    5 lbf
//	1:12     1 in 12      8.33 %    L/240        42°          12 risers
//
// Words around it are ignored. A word that is not a known unit names what is
// being counted.
func Parse(text string, c Convention) (Quantity, error) {
	const longest = 200
	if len(text) > longest {
		return Quantity{}, fmt.Errorf("a quantity is at most %d bytes long: give only the figure and its unit", longest)
	}
	found := scan(text, c)
	switch {
	case len(found) == 0:
		return Quantity{}, fmt.Errorf("%q holds %w: give a figure and its unit, such as 32 in, 1:12 or L/240", text, ErrNoQuantity)
	case len(found) > 1:
		return Quantity{}, fmt.Errorf("%q holds more than one quantity (%s): give one", text, list(found))
	case found[0].err != nil:
		return Quantity{}, found[0].err
	}
	return found[0].Quantity, nil
}

// HasMeasure reports whether a text states a figure with a unit, or a slope.
func HasMeasure(text string) bool {
	return slices.ContainsFunc(scan(text, DecimalPoint), func(r reading) bool {
		return r.err == nil && r.unit.dimension != number && !r.unit.counted
	})
}

func list(found []reading) string {
	const most = 12
	var texts []string
	for _, r := range found[:min(len(found), most)] {
		texts = append(texts, r.text)
	}
	texts = slices.Compact(texts)
	if len(found) > most {
		texts = append(texts, "…")
	}
	return strings.Join(texts, "; ")
}

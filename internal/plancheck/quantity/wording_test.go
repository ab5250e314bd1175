package quantity_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/quantity"
)

// quoting returns the source whose quotation stands between ‹ and ›.
func quoting(text string) quantity.Source {
	before, rest, _ := strings.Cut(text, "‹")
	quotation, after, _ := strings.Cut(rest, "›")
	return quantity.Source{Before: before, Quotation: quotation, After: after}
}

func TestAQuotationCannotLeaveOutAUnit(t *testing.T) {
	for _, tt := range []struct {
		text, figure string
		whole        bool
	}{
		{"‹a width of 760› mm", "760", false},
		{"‹for 30 pounds› per square foot", "30 pounds", false},
		{"‹falls 1/4 inch› per foot", "1/4 inch", false},
		{"‹from 34› to 38 inches", "34", false},
		{"‹is 1 m› 20", "1 m", true},
		{"it has ‹16› risers", "16", true},
		{"‹it seats 12›\n\nM. is the next item", "12", true},
	} {
		if err := parse(t, tt.figure, quantity.Unknown).AppearsIn(quoting(tt.text)); (err == nil) != tt.whole {
			t.Errorf("%s in %q: %v", tt.figure, tt.text, err)
		}
	}
}

func TestWordings(t *testing.T) {
	for _, tt := range [][4]string{
		{"‹a width of 32 inches› (815 mm) minimum", "32 in", "30 in", "[{at_least [32 inches]}]"},
		{"‹32 inches (815 mm)› wide minimum", "815 mm", "3 ft", "[{at_least [32 inches]}]"},
		{"‹32 inches› (815 mm) of width", "32 in", "0.8 m", "[{ [815 mm]}]"},
		{"shall not be steeper than ‹1:48›", "1:48", "2%", "[{at_most [1:48]}]"},
		{"ne doit pas être inférieure à ‹0,90 m›", "0,90 m", "1 m", "[{at_least [0,90 m]}]"},
		{"‹34 inches› (865 mm) minimum and 38 inches (965 mm) maximum", "34 in", "1 m", "[{between [865 mm 965 mm]}]"},
		{"from 34 in to ‹38 in›", "38 in", "3 ft", "[{between [34 in 38 in]}]"},
		{"at least ‹4 in› and not more than 7 in", "4 in", "3 in", "[{between [4 in 7 in]}]"},
		{"‹60 in› wide minimum and 66 in deep maximum", "60 in", "3 ft", "[{at_least [60 in]}]"},
		{"openings more than ‹24 in› deep", "24 in", "3 ft", "[{ [24 in]}]"},
		{"‹1:12 (8.33%)› maximum", "8.33%", "1:12", "[{at_most [1:12]}]"},
		{"doors: ‹32 in› min.", "32 in", "3 ft", "[{at_least [32 in]}]"},
		{"within ‹30 min›", "30", "20", "[{ [30]}]"},
		{"width ≥ ‹32 in›", "32 in", "3 ft", "[{at_least [32 in]}]"},
		{"4 in ≤ ‹7 in›", "7 in", "3 ft", "[{ [7 in]}]"},
		{"a slope of ‹1:12› or less", "1:12", "1:10", "[{at_most [1:12]}]"},
		{"supérieure ou égale à ‹0,90 m›", "0,90 m", "1 m", "[{at_least [0,90 m]}]"},
		{"ne peut excéder ‹2 cm›", "2 cm", "1 m", "[{at_most [2 cm]}]"},
		{"‹L/360› minimum", "L/360", "L/400", "[{ [L/360]}]"},
	} {
		got := quoting(tt[0]).Wordings(parse(t, tt[1], quantity.Unknown), parse(t, tt[2], quantity.Unknown))
		if fmt.Sprint(got) != tt[3] {
			t.Errorf("%q: got %v, want %s", tt[0], got, tt[3])
		}
	}
}

func TestABoundOrARangeMaySettleNothing(t *testing.T) {
	for _, tt := range [][5]string{
		{"‹less than 32 in›", "32 in", "at_least", "32 in", "only a bound"},
		{"width < ‹36 in›", "36 in", "at_least", "32 in", "only a bound"},
		{"‹less than 32 in›", "32 in", "less_than", "32 in", "only a bound"},
		{"‹the slope exceeds 1:12›", "1:12", "at_most", "1:12", "only a bound"},
		{"‹more than 30 in›", "30 in", "at_least", "32 in", "only a bound"},
		{"‹une pente supérieure à 5 %›", "5 %", "at_most", "5 %", "only a bound"},
		{"‹up to 36 in›", "36 in", "at_least", "32 in", "only a bound"},
		{"‹at least 40 in›", "40 in", "at_most", "48 in", "only a bound"},
		{"‹at least 30 in›", "30 in", "at_least", "32 in", ""},
		{"‹up to 1:16›", "1:16", "at_most", "1:12", ""},
		{"‹at least 34 in and at most 38 in›", "34 in", "at_most", "38 in", ""},
		{"‹less than 30 in›", "30 in", "at_least", "32 in", ""},
		{"‹less than 1/2 in›", "1/2 in", "at_most", "1/2 in", ""},
		{"‹more than 32 in›", "32 in", "at_least", "32 in", ""},
		{"‹shall not be less than 32 in›", "32 in", "at_least", "32 in", ""},
		{"‹does not exceed 1:12›", "1:12", "at_most", "1:12", ""},
		{"‹ne doit pas être inférieure à 0,90 m›", "0,90 m", "at_least", "0,90 m", ""},
		{"‹32 in < 36 in›", "36 in", "at_least", "32 in", ""},
		{"‹sill -> 1/2 in›", "1/2 in", "at_most", "1/2 in", ""},
		{"One is less than 32 in. ‹This is 32 in›", "32 in", "at_least", "32 in", ""},
		{"doors are 30 to ‹36 in›", "36 in", "at_least", "32 in", "30 in comes out otherwise"},
		{"‹between 1:20 and 1:10›", "1:20", "at_most", "1:12", "1:10 comes out otherwise"},
		{"‹30-36 in›", "30 in", "at_least", "32 in", ""},
		{"‹34 to 36 in›", "36 in", "at_least", "32 in", ""},
		{"‹32 in min < 34 in›", "34 in", "at_least", "32 in", ""},
		{"‹Door 7 < 32 in›", "32 in", "at_least", "32 in", "only a bound"},
		{"‹Door | Width (in)\nD1 | < 32›", "32 in", "at_least", "32 in", "only a bound"},
		{"‹32 in› +/- 1/4 in", "32 in", "at_least", "32 in", "tolerance"},
		{"‹820 mm ± 1%›", "820 mm", "at_least", "815 mm", "tolerance"},
		{"‹34 ± 1 in›", "34 in", "at_least", "32 in", ""},
		{"‹Door 2 - 36 in›", "36 in", "at_least", "32 in", ""},
	} {
		err := quoting(tt[0]).CheckSettles(parse(t, tt[1], quantity.Unknown), quantity.Relation(tt[2]), parse(t, tt[3], quantity.Unknown))
		if (err == nil) != (tt[4] == "") || !strings.Contains(fmt.Sprint(err), tt[4]) {
			t.Errorf("%v: got %v", tt, err)
		}
	}
}

func TestSignsAndRatios(t *testing.T) {
	for _, tt := range [][4]string{
		{"-27 psf", "at_least", "9 psf", "true |-27 psf| > 9 psf"},
		{"-30 psf", "at_least", "-39 psf", "false |-30 psf| < |-39 psf|"},
		{"-45 psf", "at_most", "-39 psf", "use at_least"},
		{"-3%", "at_most", "2%", "false |-3%| > 2%"},
		{"-1%", "between", "-2%;2%", "true"},
		{"-0.9 in", "at_most", "0.5 in", "either may be meant"},
		{"-20 °C", "at_least", "5 °C", "false -20 °C < 5 °C"},
		{"1/16", "at_most", "1:12", "true 1/16 = 6,25% < 1:12"},
		{"L/200", "at_most", "1/240", "false L/200"},
		{"1/4:12", "at_most", "1:48", "true"},
		{"1m20", "at_least", "1,40 m", "false 1m20 = 1,2 m < 1,40 m"},
		{"1 m 50", "at_least", "1,40 m", "true"},
	} {
		r, err := check(t, quantity.DecimalComma, tt[0], quantity.Relation(tt[1]), tt[2])
		got := fmt.Sprint(r.Complies, " ", r.Account)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, tt[3]) {
			t.Errorf("%v: got %s", tt, got)
		}
	}
}

func TestFiguresShowTheirConvention(t *testing.T) {
	for text, want := range map[[2]string]quantity.Convention{
		{"0,85 m and 1,200 m", "en"}:  quantity.Unknown,
		{"2.5 m et 1.200 m", "fr"}:    quantity.Unknown,
		{"2.4 kPa | 1,200 mm", ""}:    quantity.DecimalPoint,
		{"0,900 m y 1,200 m", "es"}:   quantity.DecimalComma,
		{"article 4.2, 1,20 m", "fr"}: quantity.DecimalComma,
		{"1,200 mm", ""}:              quantity.Unknown,
	} {
		if got := quantity.ConventionOf(text[0], text[1]); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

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
		if err := stated(parse(t, tt.figure, quantity.Unknown), quoting(tt.text)); (err == nil) != tt.whole {
			t.Errorf("%s in %q: %v", tt.figure, tt.text, err)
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

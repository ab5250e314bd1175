package quantity_test

import (
	"testing"

	"github.com/tenon/tenon/internal/plancheck/quantity"
)

func TestNumbersInWords(t *testing.T) {
	for _, tt := range []struct {
		text, figure string
		states       bool
	}{
		{"twenty-five feet", "25 ft", true},
		{"twenty-five feet", "5 ft", false},
		{"one hundred twenty seats", "120", true},
		{"one hundred and five seats", "5", false},
		{"one hundred and five seats", "100", false},
		{"two thousand five seats", "5", false},
		{"three-quarters inch", "0.75 in", true},
		{"one and one-half inches", "0.5 in", false},
		{"one and one-half inches", "1", false},
		{"two and a half inches", "2", false},
		{"between two and four exits", "4", true},
		{"2.1 Four designated bays", "4", true},
		{"two four-leaf doors", "6", false},
		{"in two tiers. Three of them", "3", true},
		{"cinquante centimètres", "50 cm", true},
		{"soixante et onze places", "71", true},
		{"quatre-vingt-dix-sept centimètres", "97 cm", true},
		{"deux cent trente mètres", "230 m", true},
		{"entre deux et trois mètres", "3 m", true},
		{"dix pour cent", "100", false},
		{"dix pour cent", "10%", true},
		{"deux tiers de la surface", "2", false},
		{"trois mètres et demi", "0.5 m", false},
		{"five foot-candles", "5 ft", false},
		{"five foot-candles", "5 fc", true},
	} {
		_, err := parse(t, tt.figure, quantity.DecimalPoint).Find(quantity.Source{Quotation: tt.text, Convention: quantity.DecimalPoint})
		if (err == nil) != tt.states {
			t.Errorf("%s in %q: %v", tt.figure, tt.text, err)
		}
	}
}

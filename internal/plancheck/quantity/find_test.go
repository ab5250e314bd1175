package quantity_test

import (
	"testing"

	"github.com/tenon/tenon/internal/plancheck/quantity"
)

func TestFindTakesAUnitFromANote(t *testing.T) {
	const doors, inches = "No. | Room | Clear width", "All dimensions in inches."
	for _, tt := range []struct{ header, text, notes, figure, want string }{
		{doors, "12 | Office | 30.5", inches, "30.5 in", "30.5 in (note)"},
		{doors, "12 | Office | 30.5", inches, "30.5", "30.5"},
		{doors, "12 | Office | 30.5", inches, "30.5 mm", "refused"},
		{doors, "12 | Office | 30.5", inches, "30 in", "refused"},
		{doors, "12 | Office | 30.5", inches, "774.7 mm", "refused"},
		{doors, "36 | Office | 30.5", inches, "36 in", "refused or 36 in (assumed)"},
		{doors, "12 | Room 101 | 30.5", inches, "101 in", "refused or 101 in (assumed)"},
		{"Door | Width (mm)", "D4 | 815", inches, "815 in", "refused"},
		{"", "The landing is 60 by 60.", inches, "60 in", "60 in (note)"},
		{"", "The stair has 14 risers.", "", "14 in", "refused"},
		{"", "The flags have 8 joints, left open.", "Dimensions are in mm.", "8 mm", "8 mm (assumed) (note)"},
		{"", "Door 36 is a sliding door.", inches, "36 in", "refused or 36 in (assumed)"},
		{"", "Handrail height: 900", "Dimensions are in millimetres.", "900 mm", "900 mm (note)"},
		{"", "Handrail height: 900", "", "900 mm", "900 mm (assumed)"},
		{"", "The desk top is 850 above the floor.", "Dimensions are in millimetres.", "850 mm", "850 mm (note)"},
		{"", "There are gaps of 120 between the bars.", "", "120 mm", "120 mm (assumed)"},
		{"", "The stair has 2300 headroom.", "Dimensions are in millimetres.", "2300 mm", "2300 mm (note)"},
		{"", "The ramp has 3 runs.", "", "3 m", "refused"},
		{"", "The fan gives 2 dB.", "Dimensions are in metres.", "2 m", "refused"},
		{"", "Landing 1300", "Dimensions are in millimetres.", "1300 mm", "1300 mm (assumed) (note)"},
		{"", "Landing 2 is level.", "Dimensions are in metres.", "2 m", "refused"},
		{"", "Straps are at 1800 c/c.", "Dimensions are in mm.", "1800 mm", "1800 mm (note)"},
		{"", "Flags with 8 joints, laid to a slope.", "Dims in mm.", "8 mm", "8 mm (assumed) (note)"},
		{"", "The ramp rises 30 in.", "Dimensions are in feet.", "30 ft", "refused"},
	} {
		q := parse(t, tt.figure, quantity.DecimalPoint)
		source := quantity.Source{Quotation: tt.text, Header: tt.header, Notes: notes(tt.notes), Convention: quantity.DecimalPoint}
		if tt.header != "" {
			source.Rows = tt.text
		}
		if basis, err := q.Find(source); !isReading(t, q, basis, err, tt.want) {
			t.Errorf("%q\n\tgot %+v, %v", tt, basis, err)
		}
	}
}

func TestDeclaresUnit(t *testing.T) {
	for text, want := range map[string]bool{
		"All dimensions are in millimetres unless noted otherwise.": true,
		"Loads are given in psf.":                                   true,
		"Units: kN, m":                                              true,
		"Les cotes sont en centimètres.":                            true,
		"Schedule of areas (m²)":                                    true,
		"The door is 36 inches wide.":                               false,
		"The gas meter is in the yard.":                             false,
		"Parking is in yards behind the shops.":                     false,
		"The ramp was built in second phase.":                       false,
		"See clause 4(m) of the lease.":                             false,
		"The stair is a few feet from the door.":                    false,
		"Le local est en pied d'immeuble.":                          false,
	} {
		if quantity.DeclaresUnit(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestTheWordsAroundABareFigureAreRead(t *testing.T) {
	for text, want := range map[string]quantity.Outcome{
		"The rail is 900 above the floor.":         {Result: quantity.Result{Complies: true}},
		"The rail is over 900 above the floor.":    {Open: true},
		"The rail is 900 to 1100 above the floor.": {Open: true},
	} {
		got, err := quantity.Claim{
			Value: parse(t, "900 mm", quantity.DecimalPoint), Report: &quantity.Source{Quotation: text},
			Relation: quantity.AtMost, Limits: []quantity.Quantity{parse(t, "1 m", quantity.DecimalPoint)},
		}.Judge()
		if err != nil || got.Complies != want.Complies || got.Open != want.Open || got.Doubt != "" {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestALoadOfEitherSignIsNoEstimate(t *testing.T) {
	load := parse(t, "39 psf", quantity.DecimalPoint)
	got, err := quantity.Claim{Value: load, Report: &quantity.Source{Quotation: "±39 psf"}, Relation: quantity.AtLeast, Limits: []quantity.Quantity{load}}.Judge()
	if err != nil || !got.Complies || got.Doubt == "" {
		t.Errorf("got %+v, %v; want a pass that is labelled as judgement", got, err)
	}
}

func TestWhatACodeMayMeanOtherwise(t *testing.T) {
	for _, tt := range []struct {
		report, value string
		relation      quantity.Relation
		code, limit   string
		want          string // passes, fails or refused, and whether in doubt
	}{
		{"The rail is 1.02 m high.", "1.02 m", quantity.AtLeast, "A guard shall extend up to 1 m.", "1 m", "passes"},
		{"The stair is 1020 mm wide.", "1020 mm", quantity.LessThan, "If a stair is 1000 mm or wider, it needs two rails.", "1000 mm", "fails"},
		{"The stair is 1020 mm wide.", "1020 mm", quantity.LessThan, "Where provided, a stair shall be 1000 mm or wider.", "1000 mm", "refused"},
		{"The pane runs from 400 to 1600 mm.", "400 mm", quantity.AtMost, "Give a view between 500 mm and 1500 mm.", "500 mm", "passes in doubt"},
		{"The rail is at 400 mm.", "400 mm", quantity.AtMost, "Fix it between 500 mm and 1500 mm.", "500 mm", "refused"},
		{"The strip is 650 mm wide.", "650 mm", quantity.AtLeast, "at least 600 m", "600 m", "fails in doubt"},
		{"The map is 58 mm high.", "58 mm", quantity.AtLeast, "at least 21/4 in. high", "2 1/4 in", "passes"},
	} {
		got, err := quantity.Claim{
			Value: parse(t, tt.value, quantity.DecimalPoint), Report: &quantity.Source{Quotation: tt.report, Convention: quantity.DecimalPoint}, Relation: tt.relation,
			Limits: []quantity.Quantity{parse(t, tt.limit, quantity.DecimalPoint)}, Code: &quantity.Source{Quotation: tt.code},
		}.Judge()
		outcome := map[bool]string{true: "passes", false: "fails"}[got.Complies] + map[bool]string{true: " in doubt"}[got.Doubt != ""]
		if err != nil {
			outcome = "refused"
		}
		if outcome != tt.want {
			t.Errorf("%+v: got %+v, %v", tt, got, err)
		}
	}
}

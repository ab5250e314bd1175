package quantity_test

import (
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/quantity"
)

// A cellCase reads the cell that stands between ‹ and › in its row. Notes are separated by " // ".
type cellCase struct{ header, row, notes, unit, want string }

func (tt cellCase) source(c quantity.Convention) quantity.Source {
	quoted := quoting(tt.row)
	return quantity.Source{
		Quotation: quoted.Quotation, Convention: c, Header: tt.header, Notes: notes(tt.notes),
		Rows: quoted.Before + quoted.Quotation + quoted.After, Column: strings.Count(quoted.Before, "|") + 1,
	}
}

func notes(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(list, " // ")
}

// isReading reports whether a reading is one of those wanted, which are separated by " or ":
// "refused", or a quantity that may be followed by "(note)" or "(assumed)".
func isReading(t *testing.T, q quantity.Quantity, basis quantity.Basis, err error, wanted string) bool {
	t.Helper()
	for want := range strings.SplitSeq(wanted, " or ") {
		if (want == "refused") != (err != nil) {
			continue
		}
		if err != nil {
			return true
		}
		want, noted := strings.CutSuffix(want, " (note)")
		want, assumed := strings.CutSuffix(want, " (assumed)")
		if isEqual(q, parse(t, want, quantity.DecimalPoint)) && noted == (basis.Note != "") && assumed == basis.Assumed {
			return true
		}
	}
	return false
}

func isEqual(a, b quantity.Quantity) bool {
	r, _ := quantity.Check(a, quantity.Between, b, b)
	return r.Complies
}

func testCells(t *testing.T, c quantity.Convention, cases []cellCase) {
	t.Helper()
	for _, tt := range cases {
		if q, basis, err := tt.source(c).Cell(tt.unit); !isReading(t, q, basis, err, tt.want) {
			t.Errorf("%q\n\tgot %s, %+v, %v", tt, q, basis, err)
		}
	}
}

func TestCellsOfSchedules(t *testing.T) {
	const doors, inches = "No. | Room | Clear width", "All dimensions in inches."
	testCells(t, quantity.DecimalPoint, []cellCase{
		{doors, "12 | Office | ‹30.5›", inches, "", "30.5 in (note)"},
		{doors, "12 | Office | ‹30.5›", inches, "in", "30.5 in (note)"},
		{doors, "12 | Office | ‹30.5›", inches, "mm", "refused"},
		{doors, "12 | Office | ‹30.5›", "", "in", "30.5 in (assumed)"},
		{doors, "12 | Office | ‹31 3/4›", "Door schedule (inches)", "", "31.75 in (note)"},
		{doors, "12 | Office | ‹31-3/4\"›", "", "", "31.75 in"},
		{doors, "12 | Office | ‹2'-10\"›", inches, "in", "34 in"},
		{doors, "12 | Office | ‹2-10›", "Sizes are in feet and inches.", "ft", "refused or 34 in (note)"},
		{doors, "12 | Office | ‹3068›", "Sizes are in feet and inches.", "in", "refused or 3068 in (assumed)"},
		{doors, "12 | Office | ‹826›", "ALL DIMENSIONS ARE IN MILLIMETRES U.N.O.", "", "826 mm (note)"},
		{doors, "12 | Office | ‹826›", "Dimensions in mm, levels in m.", "", "826 mm (note) or refused"},
		{doors, "12 | Office | ‹826›", "Dimensions in mm, levels in m.", "m", "refused or 826 m (assumed)"},
		{doors, "12 | Office | ‹826›", "Dimensions in mm, levels in m.", "mm", "826 mm (note)"},
		{doors, "12 | Office | ‹34›", "Doors swing in the direction of travel.", "in", "34 in (assumed)"},
		{doors, "12 | Office | ‹34›", "The corridor is 12 feet long. // " + inches, "", "34 in (note)"},
		{doors, "12 | Office | ‹34›", "Each closer is set a few feet from the meter.", "in", "34 in (assumed)"},
		{doors, "12 | Office | ‹34›", "Room areas are in square feet. // " + inches, "", "34 in (note)"},
		{doors, "12 | Office | ‹34›", "Ceiling heights are given in feet.", "", "refused or 34"},
		{doors, "12 | Office | ‹34›", "Dimensions are not in millimetres.", "mm", "refused or 34 mm (assumed)"},
		{doors, "12 | Office | ‹34*›", inches, "", "34 in (note)"},
		{doors, "12 | Office | ‹34 (E)›", inches, "", "34 in (note)"},
		{doors, "12 | Office | ‹34 (note 2)›", inches, "", "34 in (note)"},
		{doors, "12 | Office | ‹34^1›", inches, "", "34 in (note)"},
		{doors, "12 | Office | ‹See note 3›", inches, "in", "refused"},
		{doors, "12 | Office | ‹Type 2›", inches, "in", "refused"},
		{doors, "12 | Office | ‹as D14›", inches, "in", "refused"},
		{doors, "12 | Office | ‹N/A›", inches, "in", "refused"},
		{doors, "12 | Office | ‹—›", inches, "in", "refused"},
		{doors, "12 | Office | ‹›", inches, "in", "refused"},
		{doors, "12 | Office | ‹36 x 84›", inches, "in", "refused"},
		{doors, "12 | Office | ‹2 @ 30›", inches, "in", "refused"},
		{doors, "12 | Office | ‹30/36›", inches, "in", "refused"},
		{doors, "12 | Office | ‹36 (32 clear)›", inches, "in", "refused"},
		{doors, "12 | Office | ‹34 in (30 in at the stop)›", "", "", "refused"},
		{doors, "12 | Office | ‹36 [915]›", "Dimensions are in inches, with millimetres in brackets.", "mm", "915 mm (note)"},
		{doors, "‹12› | Office | 30.5", inches, "", "12 or refused"},
		{"Door | Width (mm) | Force (N)", "D4 | ‹815› | 22", inches, "", "815 mm"},
		{"Door | Width (mm) | Force (N)", "D4 | ‹815› | 22", "", "in", "815 mm or refused"},
		{"Door | Width (mm) | Force (N)", "D4 | 815 | ‹22›", "", "", "22 N"},
		{"Door | Width | Opening force", "D4 | 34 | ‹8›", inches, "", "8 or refused"},
		{"Door | Width | Opening force", "D4 | 34 | ‹8›", inches, "lbf", "8 lbf (assumed)"},
		{"Door | Width | Fire rating", "D4 | 34 | ‹45›", inches, "", "45 or refused"},
		{"Door | Width, in (mm)", "D4 | ‹36 (915)›", "", "mm", "915 mm"},
		{"Door | Width, in (mm)", "D4 | ‹36 (915)›", "", "", "36 in"},
		{"Door | Width (ft) | Width (in)", "D4 | ‹2› | 10", "", "", "34 in or refused"},
		{"Door | Width (min)", "D4 | ‹32›", inches, "in", "32 in (note)"},
		{"Door | Rating (min)", "D4 | ‹45›", inches, "min", "45 minutes (assumed)"},
		{"Door | Width | Height\n | mm | mm", "D4 | ‹900› | 2100", "", "", "900 mm"},
		{"Door | Width\nD1 | 36 in", "D2 | ‹915›", "", "mm", "915 mm (assumed)"},
		{"Room | Area (SF) | Occupants", "Hall | ‹1,250› | 84", "", "", "1250 sq ft"},
		{"Room | Area (SF) | Occupants", "Hall | 1,250 | ‹84›", inches, "", "84"},
		{"Room | Area | Height", "Hall | ‹120› | 9", "All dimensions in feet.", "", "120 or refused"},
		{"Room | Area | Height", "Hall | ‹14.2› | 2.4", "Areas in m², heights in m.", "m²", "14.2 m² (note)"},
		{"Stair | Risers | Rise | Going", "S1 | ‹14› | 175 | 250", "All dimensions in mm.", "", "14"},
		{"Ramp | Slope (%)", "R1 | ‹8.3›", inches, "", "8.3%"},
		{"Ramp | Slope", "R1 | ‹1:14›", inches, "", "1:14"},
		{"Ramp | Gradient (1 in)", "R1 | ‹15›", "", "", "1:15 or 15 or refused"},
		{"Beam | E (10³ ksi)", "B1 | ‹29›", "", "ksi", "29000 ksi or refused"},
		{"Beam | Ix (×10⁶ mm⁴)", "B1 | ‹84.9›", "", "", "84900000 mm⁴ or refused"},
		{"Site | Area (thousand sq ft)", "A | ‹12›", "", "", "12000 sq ft or refused"},
		{"Joist | E (psi)", "J1 | ‹1.6 × 10⁶›", "", "", "1600000 psi"},
		{"Joist | Size | Spacing", "J1 | ‹2x10› | 16\" o.c.", inches, "", "refused"},
		{"Joist | Size | Spacing", "J1 | 2x10 | ‹16\" o.c.›", "", "", "16 in"},
		{"Item | Value | Unit", "Snow load | ‹30› | psf", "", "", "30 psf"},
		{"Item | Flat 1 | Flat 2", "Ceiling height (m) | 2.4 | ‹2.3›", "All dimensions in mm.", "", "2.3 m"},
		{"Fitting | Flow (l/min)", "Shower | ‹9.5›", "", "", "9.5 L/min"},
		{"Beam | Load on 12 ft span", "B1 | ‹400›", "", "plf", "400 plf (assumed)"},
	})
}

func TestCellsOfCodes(t *testing.T) {
	const spaces, wind = "Spaces in the lot | Minimum number of accessible spaces", "Part | Zone II, 100 MPH | Zone III, 110 MPH"
	const clearance = "Approach | Side | Least depth"
	testCells(t, quantity.DecimalPoint, []cellCase{
		{spaces, "76 to 100 | ‹4›", "", "", "4"},
		{spaces, "76 to 100 | ‹4›", "", "spaces", "4"},
		{spaces, "‹76 to 100› | 4", "", "", "refused"},
		{spaces, "501 to 1000 | ‹2 percent of all›", "", "", "2 percent"},
		{spaces, "Over 1000 | ‹20, and 1 more for each 100 above 1000›", "", "", "refused"},
		{spaces, "1 | ‹Not applicable›", "", "", "refused"},
		{"Seats | Receivers", "Over 200 | ‹1 per 4 receivers›", "", "", "refused or 1:4"},
		{"Lockers | Accessible", "1 to 200 | ‹5 percent, and at least 1›", "", "", "refused"},
		{clearance, "Front | Pull | ‹60 inches (1525 mm)›", "", "", "60 in"},
		{clearance, "Front | Pull | ‹60 inches (1525 mm)›", "", "mm", "1525 mm"},
		{clearance, "Front | Push | ‹0 inches (0 mm)¹›", "", "", "0 in"},
		{clearance, "Latch | Pull | ‹48 inches (1220 mm) (6 inches (150 mm) more with a closer)›", "", "", "refused"},
		{clearance, "Pocket | | ‹22 inches (560 mm) (Past the hinge.)›", "", "", "refused"},
		{"Fixture | Ages 5 through 8", "Seat | ‹12 to 15 inches (305 to 380 mm)›", "", "", "refused"},
		{"Distance | Letter height", "under 72 inches (1830 mm) | ‹5/8 inch (16 mm)›", "", "", "0.625 in"},
		{wind, "Drag ¹ ² | ‹³ ±39 PSF› | ³ ±47 PSF", "", "", "39 psf"},
		{wind, "Uplift ⁴ | ‹⁵ −27 PSF› | −32 PSF", "", "", "-27 psf"},
		{wind, "Uplift ⁴ | ⁵ −27 PSF | ‹−32 PSF›", "", "psf", "-32 psf"},
		{"Zone (see the map in § 3280.305(c)(4)) | Pounds per square foot", "North | ‹40›", "", "", "40 psf"},
		{"Member | Deflection", "Floor | ‹L/240›", "", "", "L/240"},
		{"Stair | Rise (mm) Minimum | Rise (mm) Maximum", "Private | 150 | ‹220›", "", "", "220 mm"},
		{"Going of a flight | Steepest gradient | Greatest rise", "5m | ‹1:15› | 333mm", "", "", "1:15"},
		{"Going of a flight | Steepest gradient | Greatest rise", "5m | 1:15 | ‹333mm›", "", "", "333 mm"},
		{"Fitting | Greatest use", "WC | ‹6/4 litres dual flush›", "", "", "refused"},
		{"Fitting | Greatest use", "Dishwasher | ‹1.25 l/place setting›", "", "", "1.25 l/place"},
		{"Element | Load", "Roof | ‹1.00kN/m² for spans up to 12m›", "", "", "refused"},
		{"Approach | New buildings (mm)", "Straight on | ‹800⁽¹⁾›", "", "", "800 mm"},
	})
}

func TestCellsInFrench(t *testing.T) {
	const portes = "Repère | Local | Largeur"
	testCells(t, quantity.DecimalComma, []cellCase{
		{portes, "P1 | Séjour | ‹0,83›", "Toutes les cotes sont exprimées en mètres.", "", "0.83 m (note)"},
		{portes, "P1 | Séjour | ‹83›", "Cotes en cm sauf indication contraire", "", "83 cm (note)"},
		{portes, "P1 | Séjour | ‹83›", "Cotes en cm sauf indication contraire", "m", "refused"},
		{portes, "P1 | Séjour | ‹83›", "Unité : cm", "", "83 cm (note)"},
		{portes, "P1 | Séjour | ‹1 200›", "Tableau 3 – Portes (mm)", "", "1200 mm (note)"},
		{portes, "P1 | Séjour | ‹1m20›", "", "", "1.2 m"},
		{portes, "P1 | Séjour | ‹0,90 (1)›", "Cotes en m.", "", "0.9 m (note)"},
		{portes, "P1 | Séjour | ‹90 + 50›", "Cotes en cm.", "cm", "refused"},
		{portes, "P1 | Séjour | ‹voir plan 4›", "Cotes en cm.", "cm", "refused"},
		{portes, "P1 | Séjour | ‹sans objet›", "Cotes en cm.", "cm", "refused"},
		{portes, "P1 | Séjour | ‹83›", "L'accès se fait au pied de l'escalier.", "cm", "83 cm (assumed)"},
		{"Logement | Surface habitable (m²) | Volume en m3", "T2 | ‹41,5› | 104", "", "", "41.5 m²"},
		{"Logement | Surface habitable (m²) | Volume en m3", "T2 | 41,5 | ‹104›", "", "", "104 m³"},
		{"Logement | Surface | Nombre d'habitants", "T2 | ‹41,5› | 3", "Les surfaces sont en mètres carrés.", "", "41.5 m² (note)"},
		{"Logement | Surface | Nombre d'habitants", "T2 | 41,5 | ‹3›", "Les surfaces sont en mètres carrés.", "", "3"},
		{"Logement | Surface | Hauteur", "T2 | 41,5 | ‹2,50›", "Les surfaces sont en mètres carrés.", "", "2.5 or refused"},
		{"Pièce | Débit (m³/h)", "Cuisine | ‹75›", "", "", "75 m³/h"},
		{"Rampe | Pente en %", "R1 | ‹4,5›", "", "", "4.5%"},
	})
}

func TestANoteGivesAUnitOnlyToWhatItIsAbout(t *testing.T) {
	const rooms, ramps = "Room | Width | Ceiling height | Level", "Ramp | Rise | Length | Cross slope"
	const beams, logements = "Beam | Span | Depth | Load", "Logement | Surface | Hauteur sous plafond | Allège"
	testCells(t, quantity.DecimalPoint, []cellCase{
		{rooms, "Hall | 3600 | 2400 | ‹12.45›", "Dimensions in mm, levels in m.", "m", "12.45 m (assumed)"},
		{rooms, "Hall | ‹3600› | 2400 | 12.45", "Levels are in metres and all other dimensions in millimetres.", "", "3600 mm (note)"},
		{rooms, "Hall | 140 | ‹8› | 1", "Ceiling heights are in feet; other dimensions are in inches.", "", "8 ft (note)"},
		{rooms, "Hall | 140 | ‹8› | 1", "Ceiling heights are in feet; other dimensions are in inches.", "in", "refused"},
		{rooms, "Hall | ‹140› | 96 | 1", "Widths, heights and depths are stated in inches.", "", "140 in (note)"},
		{rooms, "Hall | ‹3600› | 2400 | 1", "Do not scale from this drawing, all dimensions in mm", "", "3600 mm (note)"},
		{rooms, "Hall | ‹3600› | 2400 | 1", "Note 2: Unless otherwise noted, dimensions shown on the plans are in mm.", "", "3600 mm (note)"},
		{rooms, "Hall | ‹3600› | 2400 | 1", "Site dimensions are in metres.", "m", "3600 m (assumed)"},
		{rooms, "Hall | ‹3600› | 2400 | 1", "The survey was made in feet and has been converted.", "mm", "3600 mm (assumed)"},
		{rooms, "Hall | ‹3600› | 2400 | 1", "All linear dimensions are in millimetres.", "mm", "3600 mm (assumed)"},
		{rooms, "Hall | ‹140› | 96 | 1", "Dimensions in inches (mm).", "mm", "refused"},
		{rooms, "Hall | ‹140› | 96 | 1", "Dimensions in inches (mm).", "", "140 in (note)"},
		{rooms, "Hall | ‹140 (3556)› | 96 | 1", "Dimensions are in inches and millimetres.", "in", "140 in (note)"},
		{rooms, "Hall | ‹140› | 96 | 1", "Table 4. Rooms on the first floor, in inches", "", "140 in (note)"},
		{"Mark | Height", "D1 | ‹80›", "Ceiling heights are in feet. // Door schedule", "in", "80 in (assumed)"},
		{"Mark | Leaf", "D1 | ‹34›", "Door sizes are in inches. // Door schedule", "", "34 in (note)"},
		{"Mark | W | H", "D1 | ‹34› | 80", "All dimensions in inches", "", "34 in (note)"},
		{ramps, "R1 | ‹24› | 30 | 2", "Rise in inches, length in feet, slopes in percent.", "", "24 in (note)"},
		{ramps, "R1 | 24 | ‹30› | 2", "Rise in inches, length in feet, slopes in percent.", "", "30 ft (note)"},
		{ramps, "R1 | 24 | 30 | ‹2›", "Rise in inches, length in feet, slopes in percent.", "", "2% (note)"},
		{beams, "B1 | 6 | 300 | ‹12›", "Units: kN, m", "", "12 kN (note)"},
		{beams, "B1 | 20 | 12 | ‹40›", "All loads are unfactored and in psf.", "", "40 psf (note)"},
		{"Item | Provided", "Opening force | ‹8›", "All dimensions in inches.", "", "8"},
		{"Beam | E × 10⁶ (psi)", "B1 | ‹1.6›", "", "psi", "refused"},
		{"Site | Area (1,000 sq ft)", "A | ‹12›", "", "sq ft", "refused"},
		{"Roof | Pitch", "Main | ‹6/12›", "", "", "0.5"},
		{"Door | Threshold", "D1 | ‹3/4›", "All dimensions in inches.", "", "0.75 in (note)"},
		{logements, "T2 | 41.5 | ‹2.5› | 90", "Les surfaces sont en m² et les hauteurs en m.", "", "2.5 m (note)"},
		{logements, "T2 | 41.5 | 2.5 | ‹90›", "Hauteurs exprimées en mètres, allèges en centimètres.", "", "90 cm (note)"},
		{logements, "T2 | 41.5 | ‹2.5› | 90", "Les cotes ne sont pas en centimètres.", "", "2.5"},
	})
}

func TestCellsUnderMixedNotes(t *testing.T) {
	const windows, stairs = "Ref | Room | Sill height | Opening area | U-value", "Stair | Going | Headroom | Pitch"
	const joists, rampes = "Member | Span | Spacing | Dead load", "Rampe | Longueur | Dénivelé | Pente"
	testCells(t, quantity.DecimalPoint, []cellCase{
		{windows, "W1 | Bed 1 | ‹1100› | 0.33 | 1.4", "Heights are in mm above finished floor level.", "", "1100 mm (note)"},
		{windows, "W1 | Bed 1 | 1100 | ‹0.33› | 1.4", "Window schedule (dimensions in mm, areas in m²)", "", "0.33 m² (note)"},
		{windows, "W1 | Bed 1 | ‹1100› | 0.33 | 1.4", "Window schedule (dimensions in mm, areas in m²)", "m", "refused"},
		{windows, "W1 | Bed 1 | ‹1100› | 0.33 | 1.4", "Ridge heights are in metres above datum.", "", "1100"},
		{windows, "W1 | Bed 1 | ‹1100› | 0.33 | 1.4", "Dimensions are in mm except sill heights, which are in cm.", "", "1100 cm (note)"},
		{windows, "W1 | Bed 1 | ‹1.1› | 0.33 | 1.4", "All dimensions are in mm except sill heights.", "mm", "refused or 1.1 mm (assumed)"},
		{windows, "W1 | Bed 1 | ‹44› | 5.7 | 1.4", "Dimensions were converted from metres to inches.", "m", "refused or 44 m (assumed)"},
		{windows, "W1 | Bed 1 | ‹44› | 5.7 | 1.4", "Dimensions in Table 2 are in feet. // Table 5 Windows", "ft", "refused or 44 ft (assumed)"},
		{stairs, "S1 | ‹250› | 2000 | 38", "NOTES: 1. DO NOT SCALE. 2. ALL DIMS IN MM.", "", "250 mm (note)"},
		{stairs, "S1 | 250 | 2000 | ‹38›", "Dimensions in millimetres, pitch in degrees.", "", "38° (note)"},
		{stairs, "S1 | 250 | ‹2000› | 38", "Dimensions in millimetres, pitch in degrees.", "", "2000 mm (note)"},
		{stairs, "S1 | ‹250› | 2000 | 38", "Measurements were taken on site in millimetres.", "mm", "250 mm (note)"},
		{stairs, "S1 | ‹250 min› | 2000 | 38", "All dimensions in mm.", "mm", "250 mm (note)"},
		{stairs, "S1 | ‹250-280› | 2000 | 38", "All dimensions in mm.", "mm", "refused"},
		{joists, "J1 | ‹14› | 16 | 10", "Spans in feet, spacing in inches, loads in psf.", "", "14 ft (note)"},
		{joists, "J1 | 14 | ‹16› | 10", "Spans in feet, spacing in inches, loads in psf.", "ft", "refused"},
		{joists, "J1 | 14 | 16 | ‹10›", "Spans in feet, spacing in inches, loads in psf.", "", "10 psf (note)"},
		{joists, "J1 | 14 | 16 | ‹10›", "Live loads are in psf.", "psf", "10 psf (assumed)"},
		{"Room | FFL", "Hall | ‹12.45›", "Dimensions in mm, levels in m.", "", "12.45"},
		{"Mark | Height", "D1 | ‹80›", "Ceiling heights in feet", "", "80"},
		{"Mark | Height", "D1 | ‹80›", "Levels in m", "", "80"},
		{"Room | FFL", "Hall | ‹12.45›", "Dimensions in mm, levels in m.", "m", "12.45 m (assumed)"},
		{windows, "W1 | Bed 1 | ‹4› | 5.7 | 1.4", "Dimensions in Table 5 are in feet. // Table 5 Windows", "", "4 ft (note)"},
		{joists, "J1 | ‹14› | 16 | 10", "Deflections (in)", "", "14"},
		{joists, "J1 | ‹14-6› | 16 | 10", "Spans (ft-in)", "ft", "refused"},
		{rampes, "R1 | ‹6› | 30 | 5", "Longueurs en m, dénivelés en cm, pentes en %.", "", "6 m (note)"},
		{rampes, "R1 | 6 | ‹30› | 5", "Longueurs en m, dénivelés en cm, pentes en %.", "", "30 cm (note)"},
		{rampes, "R1 | 6 | 30 | ‹5›", "Longueurs en m, dénivelés en cm, pentes en %.", "", "5% (note)"},
		{rampes, "R1 | ‹6› | 30 | 5", "Sauf mention contraire, les dimensions sont données en mètres.", "", "6 m (note)"},
		{rampes, "R1 | ‹6› | 30 | 5", "Les cotes de niveau sont en mètres NGF.", "m", "6 m (assumed)"},
	})
}

func TestOneFigureOfACell(t *testing.T) {
	for _, tt := range []struct {
		cell   string
		figure int
		want   string
	}{
		{"36 x 84 in", 0, "refused"}, {"36 x 84 in", 1, "36 in"}, {"36 x 84 in", 2, "84 in"}, {"36 x 84 in", 3, "refused"},
		{"0.036 in steel strap", 0, "0.036 in"}, {"min. 36 in", 0, "36 in"}, {"As detail 4", 0, "refused"}, {"bars at 4 in", 0, "4 in"},
		{"500 / 2000 mm", 1, "500 mm"}, {"4 (1)", 2, "1"}, {"4 in (100 mm) to 6 in (150 mm)", 2, "6 in"},
	} {
		source := cellCase{header: "Item | Size", row: "A | ‹" + tt.cell + "›"}.source(quantity.DecimalPoint)
		source.Figure = tt.figure
		q, basis, err := source.Cell("")
		if !isReading(t, q, basis, err, tt.want) || err == nil && basis.Cell != tt.cell {
			t.Errorf("%+v: got %s, %+v, %v", tt, q, basis, err)
		}
	}
}

func TestAHeaderGivesOnlyTheUnitOfItsCells(t *testing.T) {
	for header, want := range map[string]string{
		"Load (kN/linear metre) 50 Width (mm)": "600 mm",
		"Level at foot":                        "600",
		"Tie length mm (Note 2)":               "600 mm",
		"Span (m) 4.5":                         "600",
		"Cost (pence per running metre)":       "600",
		"Depth (mm) for the span (m)":          "600",
		"Width (mm) Clear width (mm)":          "600 mm",
	} {
		q, basis, err := cellCase{header: "Ground | " + header, row: "Clay | ‹600›"}.source(quantity.DecimalPoint).Cell("")
		if !isReading(t, q, basis, err, want) {
			t.Errorf("under %s: got %s, %v", header, q, err)
		}
	}
}

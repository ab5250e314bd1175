package quantity_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenon/tenon/internal/plancheck/quantity"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // a default, which the command line overrides
	m.Run()
}

func parse(t testing.TB, text string, c quantity.Convention) quantity.Quantity {
	t.Helper()
	q, err := quantity.Parse(text, c)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return q
}

func TestSpellingsOfOneValueAreEqual(t *testing.T) {
	for _, same := range [][]string{
		{"32 in", "32in", "32 inches", `32"`, "32”", "32″", "32''", "32-inch", "32 IN.", "32\u00a0in", "**32** in minimum", "812.8 mm", "81,28 cm", "0,8128 mètre", `2'-8"`, "2’ 8”", "2'-8", `2'—8"`, "2 ft 8 in", "2 feet, 8 inches", "2'8\""},
		{`5'-6 1/2"`, "5′-6½″", "5 ft 6-1/2 in", "66.5 in", "66 ½ inch", "66-½ in", "66¹⁄₂ in", "66^1/_2 in", "66^1 /_2 in"},
		{"1/2 inch", "½ in", ".5 in", "0.50 in", "12,7 mm", `0'-1/2"`},
		{"1 200 mm", "1\u202f200 mm", "1200 millimètres", "1,2 m", "1.20 meters", "120 centimetres", "1.2e3 mm", "1.2×10^3 mm"},
		{"1,200.5 m", "1.200,5 m", "1 200,5 m"},
		{"1,200,000 N", "1.200.000 N", "1200 kN", "1.2 MN", "120000 daN"},
		{"144 psf", "1 psi", "0.001 ksi", "144 lb/ft²", "144 pounds per square foot", "144 lbs./sq. ft.", "144 lb/ft 2", "144 PSF"},
		{"2.4 kPa", "2.4 kN/m²", "2,4 kN/m2", "2.4 kN∕m^2", "2400 Pa", "0.0024 MPa", "0.0024 N/mm²", "240 daN/m²", "2,4 kilonewtons par mètre carré"},
		{"50 plf", "50 lb/ft", "50 pounds per linear foot", "0.05 klf"},
		{"1 kip", "1000 lbf", "1000 pounds", "1000 lbs", "4448.2216152605 N"},
		{"150 kNm", "150 kN·m", "150 kN-m", "150 kN m", "150000 Nm"},
		{"1 kip-ft", "12 kip − in", "1000 ft-lb"},
		{"100 mph", "100 miles per hour", "44.704000 m/s", "160.9344 km/h"},
		{"1 sq ft", "144 in²", "1 square foot", "1 SF", "1 ft2", "0.09290304 m²", "0,09290304 mètres carrés"},
		{"42°", "42 degrees", "42 degrés", "42º"},
		{"120 s", "120 secondes", "2 minutes", "two minutes", "deux minutes"},
		{"1:20", "1 : 20", "1 in 20", "5%", "5 %", "5 percent", "5 p. 100", "5 pour cent", "5 cm/m", "1V:20H", "20H:1V", "20:1 (H:V)", "1:20 (V:H)", "1 sur 20"},
		{"1:48", "1/4 inch per foot", `¼"/ft`},
		{"6 in 12", "6:12", "50%"},
		{"L/240", "l / 240", "span/240"},
		{"12", "12 risers", "twelve risers", "12 maximum"},
		{"-27 psf", "−27 PSF", "(−27) psf"},
	} {
		first := parse(t, same[0], quantity.Unknown)
		for _, text := range same[1:] {
			q, err := quantity.Parse(text, quantity.Unknown)
			if err != nil {
				t.Errorf("Parse(%q): %v", text, err)
			} else if r, err := quantity.Check(q, quantity.Between, first, first); !r.Complies {
				t.Errorf("%q is not %q: %s %v", text, same[0], r.Account, err)
			}
		}
	}
}

func TestConventionSettlesAmbiguousFigures(t *testing.T) {
	for _, tt := range []struct{ text, language, want string }{
		{"1,200 m", "en-US", "1200 m"}, {"1,200 m", "fr", "1.2 m"},
		{"1.200 m", "en", "1.2 m"}, {"1.200 m", "de", "1200 m"},
		{"0.125 m", "fr", "125 mm"}, {"0,125 m", "en", "125 mm"},
	} {
		want := parse(t, tt.want, quantity.Unknown)
		if r, err := quantity.Check(parse(t, tt.text, quantity.ConventionOf("", tt.language)), quantity.Between, want, want); !r.Complies {
			t.Errorf("%s in %s: %s %v", tt.text, tt.language, r.Account, err)
		}
	}
	for _, tag := range []string{"", "und", "es", "fr-CH", "not a tag"} {
		if c := quantity.ConventionOf("", tag); c != quantity.Unknown {
			t.Errorf("the convention of %q is %v", tag, c)
		}
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"": "no quantity", "wide enough": "no quantity", "two thousand feet": "no quantity", "one and one-half inches": "no quantity",
		"1,200 mm": "ambiguous", "1.200 mm": "ambiguous", "12:1": "ambiguous", "1:20 (H:V)": "ambiguous", "900 mN": "not read",
		"32 inches (815 mm)": "more than one", "34 to 38 in": "more than one",
		"404.2.3": "not a number", "1/0 in": "zero", "1:0": "zero", "L/0": "zero", "10^3 mm": "exponent",
		strings.Repeat("9", 300): "at most",
	} {
		if q, err := quantity.Parse(text, quantity.Unknown); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) = %v, %v; want %q", text, q, err, want)
		}
	}
}

func check(t *testing.T, c quantity.Convention, provided string, relation quantity.Relation, limits string) (quantity.Result, error) {
	t.Helper()
	var parsed []quantity.Quantity
	for limit := range strings.SplitSeq(limits, ";") {
		parsed = append(parsed, parse(t, limit, c))
	}
	return quantity.Check(parse(t, provided, c), relation, parsed...)
}

func TestCheck(t *testing.T) {
	for _, tt := range []struct {
		provided string
		relation quantity.Relation
		limits   string
		complies bool
		account  string
	}{
		{"30 in", quantity.AtLeast, "815 mm", false, "30 in = 762 mm < 815 mm"},
		{"812.8 mm", quantity.AtLeast, "32 inches", true, "812.8 mm = 32 in = 32 inches"},
		{"32 in", quantity.AtMost, "32 in", true, "32 in = 32 in"},
		{"32 in", quantity.MoreThan, "32 in", false, "32 in = 32 in"},
		{"32 in", quantity.LessThan, "32 in", false, "32 in = 32 in"},
		{"812.79 mm", quantity.AtLeast, "32 in", false, "812.79 mm ≈ 31.9996 in < 32 in"},
		{`6'-7"`, quantity.AtLeast, "80 in", false, `6'-7" = 79 in < 80 in`},
		{"1.92 kPa", quantity.MoreThan, "40 psf", true, "1.92 kPa ≈ 40.1 psf > 40 psf"},
		{"1:10", quantity.AtMost, "1:12", false, "1:10 = 10% > 1:12 ≈ 8.33%"},
		{"1:16", quantity.AtMost, "1:12", true, "1:16 = 6.25% < 1:12 ≈ 8.33%"},
		{"8.33%", quantity.AtMost, "1:12", true, "8.33% < 1:12 ≈ 8.333%"},
		{"1%", quantity.AtLeast, "1:50", false, "1% < 1:50 = 2%"},
		{"L/180", quantity.AtMost, "L/240", false, "L/180 ≈ 0.00556 L > L/240 ≈ 0.00417 L"},
		{"18 risers", quantity.AtMost, "16", false, "18 risers > 16"},
		{"34 in", quantity.Between, "34 in;38 in", true, "34 in ≤ 34 in ≤ 38 in"},
		{"3 ft", quantity.Between, "38 in;34 in", true, "34 in ≤ 3 ft = 36 in ≤ 38 in"},
		{"39 in", quantity.Between, "34 in;38 in", false, "39 in > 38 in"},
		{"33 in", quantity.Between, "34 in;38 in", false, "33 in < 34 in"},
	} {
		got, err := check(t, quantity.DecimalPoint, tt.provided, tt.relation, tt.limits)
		if want := (quantity.Result{Complies: tt.complies, Account: tt.account}); got != want || err != nil {
			t.Errorf("%s %s %s: got %+v, %v; want %+v", tt.provided, tt.relation, tt.limits, got, err, want)
		}
	}
	if got, _ := check(t, quantity.DecimalComma, "83 cm", quantity.AtLeast, "0,90 m"); got.Account != "83 cm = 0,83 m < 0,90 m" {
		t.Errorf("with decimal commas: %q", got.Account)
	}
}

func TestCheckRefuses(t *testing.T) {
	for _, tt := range [][4]string{
		{"30 in", "at_least", "40 psf", "(length) with 40 psf (pressure)"},
		{"30", "at_least", "32 in", "plain number"},
		{"30 m²", "at_least", "32 m", "area"},
		{"12 kN/m", "at_least", "3 kN", "line load"},
		{"200 in^4", "at_least", "3 in", "cannot compare"},
		{"250 kg/m²", "at_least", "3 kg", "cannot compare"},
		{"5°", "at_most", "12 in", "angle"},
		{"L/240", "at_most", "1:240", "deflection"},
		{"12 steps", "at_most", "16 risers", "plain numbers"},
		{"L/400", "at_least", "L/360", "use at_most"},
		{"30 in", "between", "32 in", "two limits"},
		{"30 in", "at_most", "32 in;34 in", "one limit"},
		{"30 in", "about", "32 in", "not a relation"},
	} {
		if _, err := check(t, quantity.Unknown, tt[0], quantity.Relation(tt[1]), tt[2]); err == nil || !strings.Contains(err.Error(), tt[3]) {
			t.Errorf("%v: got %v", tt, err)
		}
	}
	if _, err := quantity.Check(quantity.Quantity{}, quantity.AtMost, quantity.Quantity{}); err == nil {
		t.Error("zero quantities were compared")
	}
}

// stated returns nil if the source states q and gives its unit.
func stated(q quantity.Quantity, source quantity.Source) error {
	basis, err := q.Find(source)
	if basis.Assumed {
		return fmt.Errorf("the unit of %s is assumed", q)
	}
	return err
}

func TestFind(t *testing.T) {
	const header, row = "Door | Width (mm) | Force, lbf | Leaves", "D4 | 815 | 5 | 2"
	for _, tt := range []struct {
		source  quantity.Source
		yes, no string
	}{
		{quantity.Source{Quotation: "Under 404.2.3, a width of 32 inches (815 mm) or more."}, "32 in;815 mm;81.5 cm", "2 in;32 mm;32;813 mm;404.2;3"},
		{quantity.Source{Quotation: `a gap of 1 1/2 inches, 5'-6" up`}, "1.5 in;66 in", "1/2 in;2 in;1 in;6 in;5 ft"},
		{quantity.Source{Quotation: "no steeper than 1:12 in any run; sag L/360"}, "1:12;1 in 12;L/360", "1:1;12;12 in;L/36;360;8.33%"},
		{quantity.Source{Quotation: "34 to 38 inches high, 30-36 in deep, 36x48 mm"}, "34 in;38 in;30 in;36 in;36 mm;48 mm", "34;-36 in"},
		{quantity.Source{Quotation: "uplift of −27 psf on 40 m² at 12 kN/m"}, "-27 psf;40 m2;12 kN/m", "27 psf;40 m;12 kN;2"},
		{quantity.Source{Quotation: "two exits, 12 in the lobby, 900 milli-\nmetres or 44\ninches² wide"}, "2;2 exits;12;900 mm;44 in", "12 in;2 doors"},
		{quantity.Source{Quotation: "une largeur de 1,400 m", Convention: quantity.DecimalComma}, "1.4 m", "1400 m;1"},
		{quantity.Source{Quotation: "1,400 m"}, "", "1.4 m;1400 m;400 m"},
		{quantity.Source{Quotation: "une largeur de 1.200 m", Convention: quantity.ConventionOf("", "fr")}, "", "1.2 m;1200 m"},
		{quantity.Source{Quotation: "Door 2 815 mm clear"}, "", "2815 mm;815 mm"},
		{quantity.Source{Quotation: "2 815 mm", Before: "Porte n° "}, "", "2815 mm;815 mm"},
		{quantity.Source{Quotation: "Door 2\u202f815 mm, porte 2 040 mm, a width of 1 200 mm, indoor 3 100 mm"}, "2815 mm;2040 mm;1200 mm;3100 mm", "815 mm"},
		{quantity.Source{Quotation: row, Header: header}, "815 mm;5 lbf;2", "815 lbf;5 mm;2 mm;815 in;815;4"},
		{quantity.Source{Quotation: "D4 | 815", Rows: row, Header: header}, "815 mm", "5 lbf"},
		{quantity.Source{Quotation: header + "\n" + row}, "815 mm;5 lbf", "5 mm"},
		{quantity.Source{Quotation: row}, "815", "815 mm"},
		{quantity.Source{Quotation: "Stair | 150 | 8", Header: "Rise (mm) | Going_in"}, "150 mm;8 in", "150 in"},
		{quantity.Source{Quotation: "| Width (mm) | 815 | 900 |"}, "815 mm;900 mm", "815 in"},
		{quantity.Source{Quotation: "Live load | 40 | psf"}, "40 psf", "40 kPa"},
		{quantity.Source{Quotation: "D4 | 36 (915)", Header: "Door | Width, in (mm)"}, "36 in;915 mm", "36 mm;915 in"},
		{quantity.Source{Quotation: "D4 | 915 (36)", Header: "Door | Width (mm)"}, "915 mm", "36 mm"},
		{quantity.Source{Quotation: "1 and 1/2 in; 1'200 mm; 0·90 m; 0, 70 m; 2' 10 wide; two feet ten inches"}, "", "1/2 in;200 mm;1 ft;90 m;70 m;2 ft;10 in"},
		{quantity.Source{Quotation: "1, 40 m ; porte 2, 90 cm ; porte 3, 0,80 m", Convention: quantity.DecimalComma}, "90 cm;0.8 m", "40 m"},
		{quantity.Source{Quotation: "a sill of ^3/_4 in, a door of 30¹ in, a gap of 1¹/2 in"}, "3/4 in", "2 in;4 in;301 in;1 in"},
		{quantity.Source{Quotation: "a rail of 1 and 1/2 in, a door of 34 in, six feet long and 40 inches wide"}, "34 in;6 ft;40 in", "1/2 in"},
		{quantity.Source{Quotation: "Door 1: 34 in clear, Ramp 2: 1:14, balcon 3 : 1,10 m, Ø1500 mm"}, "34 in;1:14;1.1 m;1500 mm", "1:34;14"},
		{quantity.Source{Quotation: "D4 | 2 | 10", Header: "Door | Width (ft) | Width (in)"}, "34 in", "2 ft;10 in"},
		{quantity.Source{Quotation: "B4 | 12 | 10", Header: "Beam | Span (ft) | Depth (in)"}, "12 ft;10 in", "154 in"},
		{quantity.Source{Quotation: "D4 | 900 clear | 20", Header: "Door | Width | Force\n | mm | mN"}, "900 mm", "20 mm;20 MN"},
		{quantity.Source{Quotation: "5 lbf in closing"}, "5 lbf", "5 lbf-in"},
		{quantity.Source{Quotation: "up to 30 in | 4"}, "30 in;4", "4 in"},
	} {
		for text := range strings.FieldsFuncSeq(tt.yes, func(r rune) bool { return r == ';' }) {
			if err := stated(parse(t, text, quantity.DecimalPoint), tt.source); err != nil {
				t.Errorf("in %q: %v", tt.source.Quotation, err)
			}
		}
		for text := range strings.SplitSeq(tt.no, ";") {
			if stated(parse(t, text, quantity.DecimalPoint), tt.source) == nil {
				t.Errorf("%s appears in %q", text, tt.source.Quotation)
			}
		}
	}
}

// Whatever is read equals itself, stands in its own text, and is read alike once printed.
func FuzzParse(f *testing.F) {
	for i, text := range []string{`5'-6 1/2"`, "0,90 m", "1m20", "1 in 12", "L/240", "−2.4e3 kN/m²", "1½ inches", "two exits", "Door 2 815 mm", "Width (mm) | 815"} {
		f.Add(text, "at least 34 to 38 inches (865 mm)", uint8(i))
	}
	f.Fuzz(func(t *testing.T, text, other string, convention uint8) {
		c := quantity.Convention(convention % 4)
		quantity.HasMeasure(other)
		q, err := quantity.Parse(text, c)
		if err != nil {
			return
		}
		if r, err := quantity.Check(q, quantity.AtMost, q); !r.Complies {
			t.Fatalf("%q is over itself: %v", text, err)
		}
		if err := stated(q, quantity.Source{Quotation: text, Convention: c}); err != nil && !strings.ContainsAny(text, "|\n") {
			t.Fatal(err)
		}
		if r, err := quantity.Check(parse(t, q.String(), c), quantity.Between, q, q); !r.Complies {
			t.Fatalf("%q is printed as %q: %s %v", text, q, r.Account, err)
		}
		source := quantity.Source{Quotation: other, Before: text, Header: text, Convention: c}
		_, _ = quantity.Claim{Value: q, Report: &source, Relation: quantity.AtMost, Limits: []quantity.Quantity{q}, Code: &source}.Judge()
		source.Rows, source.Column, source.Notes = other, int(convention%3), []string{other, text}
		_, _ = q.Find(source)
		_, _, _ = source.Cell("")
		if limit, err := quantity.Parse(other, c); err == nil {
			least, err1 := quantity.Check(q, quantity.AtLeast, limit)
			less, err2 := quantity.Check(q, quantity.LessThan, limit)
			if err1 == nil && err2 == nil && least.Complies == less.Complies && !strings.Contains(q.String()+limit.String(), "-") {
				t.Fatalf("at least: %+v; less than: %+v", least, less)
			}
		}
	})
}

func TestAnyTextIsReadOrRefused(t *testing.T) {
	pieces := strings.Split(`0,1,12,200,007,.,/,:,-, ,',",in,ft,m,^,2,e,x,L,%,½,|,(,),per,sq,one,İ,_,`+"\n,\xff", ",")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(append(pieces, ",")), 1, 8).Draw(t, "pieces"), "")
		q, err := quantity.Parse(text, quantity.DecimalPoint)
		if err != nil {
			return
		}
		if r, err := quantity.Check(q, quantity.AtMost, q); !r.Complies {
			t.Fatalf("%q is over itself: %v", text, err)
		}
		if err := stated(q, quantity.Source{Quotation: text, Convention: quantity.DecimalPoint}); err != nil && !strings.ContainsAny(text, "|\n") {
			t.Fatal(err)
		}
	})
}

func ExampleCheck() {
	provided, _ := quantity.Parse("30 in", quantity.DecimalPoint)
	limit, _ := quantity.Parse("815 mm", quantity.DecimalPoint)
	fmt.Println(quantity.Check(provided, quantity.AtLeast, limit))
	// Output: {false 30 in = 762 mm < 815 mm} <nil>
}

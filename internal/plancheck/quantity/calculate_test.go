package quantity_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenon/tenon/internal/plancheck/quantity"
)

// calculate evaluates an expression with operands written as "rise=18 in;run=200 in".
func calculate(t testing.TB, expression, operands string) (quantity.Calculation, error) {
	t.Helper()
	given := map[string]quantity.Quantity{}
	for operand := range strings.FieldsFuncSeq(operands, func(r rune) bool { return r == ';' }) {
		name, text, _ := strings.Cut(operand, "=")
		given[name] = parse(t, text, quantity.DecimalPoint)
	}
	return quantity.Evaluate(expression, given)
}

func TestCalculationsAgainstLimits(t *testing.T) {
	const sag = "5*w*L^4/(384*E*I)"
	for _, tt := range []struct{ expression, operands, limit, result, account string }{
		{"rise / run", "rise=18 in;run=200 in", "1:12", "0.09", "0.09 = 9% > 1:12 ≈ 8.33%"},
		{"rise / run", "rise=30 in;run=30 ft", "1:12", "0.0833", "1:12 = 1:12"},
		{"rise / run", "rise=30.001 in;run=30 ft", "1:12", "0.0833", "0.0833 ≈ 8.334% > 1:12 ≈ 8.333%"},
		{"rise / run", "rise=5 in;run=1 ft", "20 degrees", "0.417", "0.417 ≈ 22.6° > 20 degrees"},
		{"atan(pitch)", "pitch=12:12", "45°", "45°", "45° = 45°"},
		{"tan(atan(pitch))", "pitch=1:12", "1:12", "0.0833", "0.0833 ≈ 1:12"},
		{"span / 180", "span=10 ft", "0.667 in", "0.667 in", "≈0.6667 in < 0.667 in"},
		{"limit × span", "limit=L/240;span=6 m", "25 mm", "25 mm", "25 mm = 25 mm"},
		{"sag / span", "sag=0.6 in;span=10 ft", "L/240", "0.005", "0.005 = 0.005 L > L/240 ≈ 0.00417 L"},
		{"ceil(n / per)", "n=13 spaces;per=six", "2 spaces", "3", "3 > 2 spaces"},
		{"ceil(share * count)", "share=2%;count=550 spaces", "11", "11", "11 = 11"},
		{sag, "w=60 plf;L=12 ft;E=1.6 × 10^6 psi;I=47.6 in⁴", "0.4 in", "0.368 in", "≈0.368 in < 0.4 in"},
		{sag, "w=1.2 klf;L=20 ft;E=29,000 ksi;I=199 in.^4", "20 mm", "0.749 in", "0.749 in ≈ 19.0 mm < 20 mm"},
		{sag, "w=10 kN/m;L=6 m;E=210000 N/mm²;I=8356 cm4", "10 mm", "9.62 mm", "≈9.62 mm < 10 mm"},
		{"w*L²/8", "w=10 kN/m;L=6 m", "45 kN·m", "45 kN·m", "45 kN·m = 45 kN·m"},
		{"M / Fb", "M=1,080 lb-ft;Fb=1,000 psi", "13.14 in^3", "12.96 in³", "12.96 in³ < 13.14 in³"},
		{"load * spacing", "load=45 psf;spacing=16 in", "60 plf", "60 plf", "60 plf = 60 plf"},
		{"use / n", "use=520 litres per day;n=4 persons", "125 litres/person/day", "130 L/day", "130 L/day > 125 litres/person/day"},
		{"aire / habitants", "aire=52 m²;habitants=cinq", "14 m² par habitant", "10.4 m²", "10.4 m² < 14 m² par habitant"},
		{"n * each", "n=4;each=33 m3/personne", "132 m³", "132 m³", "132 m³ = 132 m³"},
		{"2*rise + going", "rise=175 mm;going=0.25 m", "600 mm", "600 mm", "600 mm = 600 mm"},
		{"sqrt(a^2 + b**2)", "a=3 ft;b=48 in", "5 ft", "5 ft", "5 ft = 5 ft"},
		{"len * sin(é)", "len=10 m;é=30°", "5 m", "5 m", "5 m = 5 m"},
		{"pi * d^2 / 4", "d=2 m", "3.14 m²", "3.14 m²", "≈3.142 m² > 3.14 m²"},
		{"min(n,4) + max(n-4,0)", "n=5", "5", "5", "5 = 5"},
		{"coil + 2*rod", "coil=27 kW;rod=3 kW", "30 kW", "33 kW", "33 kW > 30 kW"},
		{"max(0, in - not)", "in=3 in;not=5 in", "1 in", "0 in", "0 in < 1 in"},
		{"-2^2 + 2^3^2 + 2^-1 + 0.1 + 0.2", "", "508.8", "508.8", "508.8 = 508.8"},
		{"floor(-1.5) + round(2.5) + abs(-1) + ceil(sqrt(2)^2) + 8^(1/3)", "", "6", "6", "6 = 6"},
	} {
		c, err := calculate(t, tt.expression, tt.operands)
		if err != nil {
			t.Errorf("%s: %v", tt.expression, err)
			continue
		}
		r, err := quantity.Check(c.Result, quantity.AtMost, parse(t, tt.limit, quantity.DecimalPoint))
		if c.Result.String() != tt.result || r.Account != tt.account || r.Complies == strings.Contains(tt.account, ">") {
			t.Errorf("%s: got %+v, %v; want %s and %s", c.Working, r, err, tt.result, tt.account)
		}
	}
}

func TestWorking(t *testing.T) {
	for _, tt := range [][3]string{
		{"w*L^2/8", "w=2 kN/m;L=3 m", "w × L² / 8 = (2 kN/m) × (3 m)² / 8 = 2.25 kN·m"},
		{"E*I", "E=1.6 × 10⁶ psi;I=47.6 in^4", "E × I = (1.6 × 10⁶ psi) × 47.6 in⁴ = 76160000 lbf·in²"},
		{"a^0.5 * 2^3^0", "a=4 m²", "a^0.5 × 2^3^0 = (4 m²)^0.5 × 2^3^0 = 4 m"},
		{"ceil(n/per)", "n=13 spaces;per=six", "ceil(n / per) = ceil(13 spaces / 6) = 3"},
		{"-a - b/3", "a=-2 m;b=1 m", "-a - b / 3 = -(-2 m) - 1 m / 3 ≈ 1.67 m"},
	} {
		if c, err := calculate(t, tt[0], tt[1]); c.Working != tt[2] {
			t.Errorf("got %q, %v; want %q", c.Working, err, tt[2])
		}
	}
	c, err := quantity.Evaluate("min(1.5*h, h)", map[string]quantity.Quantity{"h": parse(t, "1,25 m", quantity.DecimalComma)})
	if want := "min(1,5 × h; h) = min(1,5 × 1,25 m; 1,25 m) = 1,25 m"; c.Working != want {
		t.Errorf("got %+v, %v; want %q", c, err, want)
	}
}

func TestEvaluateNamesTheFault(t *testing.T) {
	for expression, want := range map[string]string{
		"a + area": "a (length) and area (area)", "a + 1": "1 (plain number)", "min(a, area)": "cannot compare",
		"ceil(a)": "depend on the unit", "sqrt(a)": "no unit", "2^a": "plain number", "sqrt(-4)": "negative",
		"a / (a - a)": "zero", "0^-1": "zero", "b * 2": "uses b", "log(2)": "not a function", "round(1, 2)": "one argument",
		"": "not an expression", "2 a": "not an expression", "(a": "not an expression", "18 in / a": "named operand",
		"a > 2": "cannot hold", "a.b": "cannot hold", "0,9 * a": "no comma", "abs()": "nothing",
		"cos(30)": "takes an angle", "tan(2 * atan(1))": "right angle", "atan(1) * 180 / pi": "gives degrees", "share * 50 / 100": "ratio already",
		"9^9^9": "exponent", "((9^12)^12)^12": "too large", "((1.0000001^12)^12)^12": "too many digits",
		strings.Repeat("(", 600): "at most", strings.Repeat("1+", 150) + "1": "at most",
	} {
		if c, err := calculate(t, expression, "a=2 m;area=4 m²;share=5%"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v; want %q", expression, c.Working, err, want)
		}
	}
}

func TestCheckRefusesARatioConvertedByHand(t *testing.T) {
	for _, tt := range [][3]string{{"100 * a / b", "5%", "by 100"}, {"b / a", "L/240", "by the span"}} {
		c, _ := calculate(t, tt[0], "a=1 in;b=30 ft")
		_, err := quantity.Check(c.Result, quantity.AtMost, parse(t, tt[1], quantity.DecimalPoint))
		if err == nil || !strings.Contains(err.Error(), tt[2]) {
			t.Errorf("%v: got %v", tt, err)
		}
	}
}

func TestNames(t *testing.T) {
	got, err := quantity.Names("max(count, max_rise) * pi + in_width / len - count * f'c^2 + max + portée + true")
	if want := []string{"count", "max_rise", "in_width", "len", "f'c", "max", "portée", "true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := quantity.Names("32 in"); err == nil {
		t.Error("a quantity was taken for an expression")
	}
}

func TestAnyExpressionIsWorkedOutOrRefused(t *testing.T) {
	var formula func(t *rapid.T, depth int) string
	formula = func(t *rapid.T, depth int) string {
		pick := func(list string) string { return rapid.SampledFrom(strings.Fields(list)).Draw(t, "piece") }
		if depth == 0 {
			return pick("a b w n s t g 0 1 2 0.5 -3 100 1e99 pi")
		}
		shape := pick("X (X+Y) (X-Y) X*Y X/Y X^Y min(X,Y) max(Y,X) sqrt(X) ceil(X) tan(X) cos(X) atan(X) -X (X)(Y)")
		return strings.NewReplacer("X", formula(t, depth-1), "Y", formula(t, depth-1), ",", ", ").Replace(shape)
	}
	rapid.Check(t, func(rt *rapid.T) {
		c, err := calculate(t, formula(rt, rapid.IntRange(0, 3).Draw(rt, "depth")), "a=3 ft;b=700 mm;w=40 psf;n=7 doors;s=5:12;t=20 °C;g=30°")
		if err != nil {
			return
		}
		if r, err := quantity.Check(c.Result, quantity.AtMost, c.Result); !r.Complies {
			rt.Fatalf("%s is over itself: %v", c.Working, err)
		}
	})
}

// The time that a calculation takes is bounded by counting its allocations, which do not
// vary from one machine to another.
func TestAnExpressionIsBoundedInSizeAndWork(t *testing.T) {
	const mostAllocations, longestText = 1_000_000, 10_000
	digits := strings.Repeat("7", 36)
	operands := map[string]quantity.Quantity{
		"a": parse(t, "1."+digits+" ft", quantity.DecimalPoint),
		"b": parse(t, digits+"e60", quantity.DecimalPoint),
		"c": parse(t, "1."+digits, quantity.DecimalPoint),
	}
	shapes := strings.Split("(X)^12;(X)^-12;(X)^(47/4);sqrt(X);X*c;X/c^12;X+1/c^7;X*b;X*a;-X;(X);atan(X);ceil(X);"+
		"X+sqrt(c^12);X+(c^12)^0.25;c^(X);max(X, c);X*1e-99;X*1."+strings.Repeat("3", 200), ";")
	worked := 0
	rapid.Check(t, func(rt *rapid.T) {
		expression := rapid.SampledFrom([]string{"a", "b", "c", "pi", "9"}).Draw(rt, "start")
		size := rapid.SampledFrom([]int{50, 200, 350, 500, 5000}).Draw(rt, "size")
		for range rapid.IntRange(1, 4).Draw(rt, "runs") {
			shape := rapid.SampledFrom(shapes).Draw(rt, "shape")
			for range rapid.IntRange(1, 60).Draw(rt, "times") {
				if longer := strings.Replace(shape, "X", expression, 1); len(longer) <= size {
					expression = longer
				}
			}
		}
		var c quantity.Calculation
		var err error
		allocations := testing.AllocsPerRun(1, func() { c, err = quantity.Evaluate(expression, operands) })
		if shown := fmt.Sprint(c.Working, err); allocations > mostAllocations || len(shown) > longestText {
			rt.Fatalf("%s took %v allocations, and gave %d bytes", expression, allocations, len(shown))
		}
		if err == nil && len(expression) > 500 {
			rt.Fatalf("an expression of %d bytes was worked out", len(expression))
		}
		if err == nil {
			worked++
		}
	})
	if worked == 0 {
		t.Error("every expression was refused")
	}
}

func ExampleEvaluate() {
	rise, _ := quantity.Parse("18 in", quantity.DecimalPoint)
	run, _ := quantity.Parse("200 in", quantity.DecimalPoint)
	limit, _ := quantity.Parse("1:12", quantity.DecimalPoint)
	slope, _ := quantity.Evaluate("rise / run", map[string]quantity.Quantity{"rise": rise, "run": run})
	fmt.Println(slope.Working)
	fmt.Println(quantity.Check(slope.Result, quantity.AtMost, limit))
	// Output:
	// rise / run = 18 in / 200 in = 0.09
	// {false 0.09 = 9% > 1:12 ≈ 8.33%} <nil>
}

package quantity_test

import (
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/quantity"
)

// claim returns a claim from a value and a requirement such as "between 34 in;38 in".
func claim(t *testing.T, value, requirement string) quantity.Claim {
	t.Helper()
	relation, limits, _ := strings.Cut(requirement, " ")
	c := quantity.Claim{Value: parse(t, value, quantity.Unknown), Relation: quantity.Relation(relation)}
	for limit := range strings.SplitSeq(limits, ";") {
		c.Limits = append(c.Limits, parse(t, limit, quantity.Unknown))
	}
	return c
}

// judged sums up a claim's outcome: "fails: x < 32 in". A question mark shows a doubt.
func judged(c quantity.Claim) string {
	o, err := c.Judge()
	verdict := "fails"
	switch {
	case err != nil:
		return "refused: " + err.Error()
	case o.Complies && o.Open:
		return "both open and complying"
	case o.Open:
		verdict = "open"
	case o.Complies:
		verdict = "complies"
	}
	if o.Doubt != "" {
		verdict += "?"
	}
	return verdict + ": " + o.Account
}

func TestTheReportsWordsBoundItsFigure(t *testing.T) {
	for _, tt := range [][5]string{ // the report, the value, the model's bound, the requirement, the outcome
		{"The doors are under ‹32 in›", "32 in", "", "at_least 32 in", "fails: x < 32 in"},
		{"‹under 3 ft›", "3 ft", "", "at_least 36 in", "fails: x < 3 ft = 36 in"},
		{"‹less than 32 in›", "32 in", "", "less_than 32 in", "complies: x < 32 in"},
		{"width < ‹36 in›", "36 in", "", "at_least 32 in", "open: x < 36 in; 36 in > 32 in"},
		{"‹under 40 in›", "40 in", "", "between 34 in;38 in", "open:"},
		{"‹the slope exceeds 1:12›", "1:12", "", "at_most 1:12", "fails: x > 1:12"},
		{"‹more than 30 in›", "30 in", "", "at_least 32 in", "open:"},
		{"‹une pente supérieure à 5 %›", "5 %", "", "at_most 5 %", "fails:"},
		{"‹up to 36 in›", "36 in", "", "at_least 32 in", "open:"},
		{"‹up to 36 in›", "36 in", "", "at_most 30 in", "fails:"},
		{"‹at least 36 in›", "36 in", "", "at_least 32 in", "complies: x ≥ 36 in"},
		{"‹at least 40 in›", "40 in", "", "at_most 48 in", "open:"},
		{"‹at least 30 in›", "30 in", "", "at_least 32 in", "fails:"},
		{"‹up to 1:16›", "1:16", "", "at_most 1:12", "complies:"},
		{"‹32 in› wide or less", "32 in", "", "at_least 32 in", "open:"},
		{"‹at least 34 in and at most 38 in›", "34 in", "", "at_most 38 in", "complies:"},
		{"‹less than 30 in›", "30 in", "", "at_least 32 in", "fails:"},
		{"‹less than 1/2 in›", "1/2 in", "", "at_most 1/2 in", "complies:"},
		{"‹more than 32 in›", "32 in", "", "at_least 32 in", "complies:"},
		{"‹It is below the 32 in minimum›", "32 in", "", "at_least 32 in", "fails:"},
		{"‹almost 32 in›", "32 in", "", "at_least 32 in", "open: x ≈ 32 in"},
		{"‹about 33 in›", "33 in", "", "at_least 32 in", "complies?"},
		{"‹about 31 in›", "31 in", "", "at_least 32 in", "fails?"},
		{"‹about 44 in›", "44 in", "", "at_least 32 in", "complies:"},

		{"‹shall not be less than 32 in›", "32 in", "", "at_least 32 in", "complies: x ≥ 32 in"},
		{"‹No door is narrower than 32 in›", "32 in", "", "at_least 32 in", "complies: x ≥ 32 in"},
		{"‹It is not at least 32 in›", "32 in", "", "at_least 32 in", "fails: x < 32 in"},
		{"‹does not exceed 1:12›", "1:12", "", "at_most 1:12", "complies: x ≤ 1:12"},
		{"‹ne doit pas être inférieure à 0,90 m›", "0,90 m", "", "at_least 0,90 m", "complies: x ≥"},
		{"‹La pente ne dépasse pas 5 %›", "5 %", "", "at_most 5 %", "complies: x ≤"},
		{"‹La porte ne mesure que 0,80 m›", "0,80 m", "", "at_least 0,90 m", "fails: 0,80 m <"},
		{"‹Doors with no closer are under 32 in›", "32 in", "under", "at_least 32 in", "fails?"},

		{"‹32 in < 36 in›", "36 in", "", "at_least 32 in", "complies: 36 in > 32 in"},
		{"‹32 in min < 34 in›", "34 in", "", "at_least 32 in", "complies:"},
		{"‹sill -> 1/2 in›", "1/2 in", "", "at_most 1/2 in", "complies:"},
		{"One is less than 32 in. ‹This is 32 in›", "32 in", "", "at_least 32 in", "complies:"},
		{"‹One is less than 32 in. This is 32 in›", "32 in", "", "at_least 32 in", "complies?"},
		{"‹Door 7 < 32 in›", "32 in", "", "at_least 32 in", "fails:"},
		{"‹Door | Width (in)\nD1 | < 32›", "32 in", "", "at_least 32 in", "fails:"},
		{"‹Door 2 - 36 in›", "36 in", "", "at_least 32 in", "complies:"},

		{"doors are 30 to ‹36 in›", "36 in", "", "at_least 32 in", "open: 30 in ≤ x ≤ 36 in; 30 in < 32 in"},
		{"‹between 1:20 and 1:10›", "1:20", "", "at_most 1:12", "open:"},
		{"‹30-36 in›", "30 in", "", "at_least 32 in", "fails:"},
		{"‹34 to 36 in›", "36 in", "at_most", "at_least 32 in", "complies:"},
		{"‹32 in› +/- 1/4 in", "32 in", "exactly", "at_least 32 in", "open: x = 32 in ± 1/4 in; 32 in − 1/4 in < 32 in"},
		{"‹820 mm ± 1%›", "820 mm", "", "at_least 815 mm", "open:"},
		{"‹34 ± 1 in›", "34 in", "", "at_least 32 in", "complies:"},

		{"It is ‹shy of 32 in›", "32 in", "under", "at_least 32 in", "fails?: x < 32 in"},
		{"It is ‹shy of 32 in›", "32 in", "", "at_least 32 in", "complies?"},
		{"‹Die Tür ist knapp 90 cm breit›", "90 cm", "under", "at_least 90 cm", "fails?"},
		{"It is under ‹32 in›", "32 in", "exactly", "at_least 32 in", "refused: the report's words give 32 in as \"under\""},
		{"It is ‹32 in›", "32 in", "under", "at_least 32 in", "refused:"},
		{"It is under ‹30 in›", "30 in", "exactly", "at_least 32 in", "fails: x < 30 in"},
		{"The maximum capacity is ‹20 kN›", "20 kN", "exactly", "at_least 15 kN", "complies?"},
		{"It is ‹32 in›", "32 in", "nearly", "at_least 32 in", "refused: \"nearly\" is not a bound"},
		{"It is ‹32 in›", "32 in", "", "at_least 5 lbf", "refused: cannot compare"},
		{"", "32 in", "under", "at_least 32 in", "fails: x < 32 in"},
	} {
		c := claim(t, tt[1], tt[3])
		c.Bound = quantity.Bound(tt[2])
		if tt[0] != "" {
			c.Report = new(quoting(tt[0]))
		}
		if got := judged(c); !strings.HasPrefix(got, tt[4]) {
			t.Errorf("%q: got %s", tt, got)
		}
	}
}

func TestAComparisonMustComeOutAsTheCodeWordsIt(t *testing.T) {
	for _, tt := range [][4]string{ // the code, the value, the model's requirement, the code's if that is refused
		{"‹a width of 32 inches› (815 mm) minimum", "30 in", "at_most 32 in", "at least 32 inches"},
		{"‹a width of 32 inches› (815 mm) minimum", "32 in", "more_than 32 in", "at least 32 inches"},
		{"‹a width of 32 inches› (815 mm) minimum", "36 in", "more_than 32 in", ""},
		{"‹32 inches (815 mm)› wide minimum", "32 in", "at_least 815 mm", "at least 32 inches"},
		{"‹32 inches (815 mm)› wide minimum", "36 in", "at_least 815 mm", ""},
		{"‹32 inches› (815 mm) of width", "813 mm", "at_least 32 in", "at least 815 mm"},
		{"A run ‹may rise AT MOST 30 inches (760 mm)›", "33 in", "at_least 30 in", "at most 30 inches"},
		{"‹The minimum clear width of a ramp run shall be 36 in›", "30 in", "at_most 36 in", "at least 36 in"},
		{"‹La largeur minimale du cheminement est de 1,20 m›", "1 m", "at_most 1,20 m", "at least 1,20 m"},
		{"shall not be steeper than ‹1:48›", "3%", "at_least 1:48", "at most 1:48"},
		{"Objects shall not protrude more than ‹4 in›", "5 in", "at_least 4 in", "at most 4 in"},
		{"ne doit pas être inférieure à ‹0,90 m›", "1 m", "at_most 0,90 m", "at least 0,90 m"},
		{"supérieure ou égale à ‹0,90 m›", "1 m", "at_most 0,90 m", "at least 0,90 m"},
		{"ne peut excéder ‹2 cm›", "3 cm", "at_least 2 cm", "at most 2 cm"},
		{"‹34 inches› (865 mm) minimum and 38 inches (965 mm) maximum", "1 m", "at_least 34 in", "between 865 mm and 965 mm"},
		{"‹34 inches› (865 mm) minimum and 38 inches (965 mm) maximum", "36 in", "at_least 34 in", ""},
		{"from 34 in to ‹38 in›", "30 in", "at_most 38 in", "between 34 in and 38 in"},
		{"at least ‹4 in› and not more than 7 in", "8 in", "at_least 4 in", "between 4 in and 7 in"},
		{"shall be not less than ‹4 in› and not more than 7 in", "8 in", "at_least 4 in", "between 4 in and 7 in"},
		{"‹60 in› wide minimum and 66 in deep maximum", "70 in", "at_least 60 in", ""},
		{"openings more than ‹24 in› deep", "30 in", "at_most 24 in", ""},
		{"‹1:12 (8.33%)› maximum", "1:12", "at_most 8.33%", "at most 1:12"},
		{"doors: ‹32 in› min.", "3 ft", "at_most 32 in", "at least 32 in"},
		{"within ‹30 min›", "20", "at_most 30", ""},
		{"width ≥ ‹32 in›", "3 ft", "at_most 32 in", "at least 32 in"},
		{"4 in ≤ ‹7 in›", "3 ft", "at_least 7 in", ""},
		{"a slope of ‹1:12› or less", "1:10", "at_least 1:12", "at most 1:12"},
		{"‹L/360› minimum", "L/400", "at_most L/360", ""},
		{"‹höchstens 2 cm›", "1 cm", "at_most 2 cm", ""},
	} {
		c := claim(t, tt[1], tt[2])
		c.Code = new(quoting(tt[0]))
		got := judged(c)
		refused := strings.HasPrefix(got, "refused")
		if refused != (tt[3] != "") || !strings.Contains(got, tt[3]) || strings.Contains(got, "?") {
			t.Errorf("%q: got %s", tt, got)
		}
	}
}

func TestAnOperandMustBePlainAndExact(t *testing.T) {
	for text, want := range map[string]string{
		"The ramp rises 18 in over ‹200 in›.":          "",
		"The ramp rises 18 in over a run of ‹200 in›.": "",
		"The maximum span is ‹200 in›.":                "",
		"The run is under ‹200 in›.":                   "x < 200 in",
		"The run is 180 to ‹200 in›.":                  "180 in ≤ x ≤ 200 in",
		"The run is barely ‹200 in›.":                  "“barely 200 in”",
	} {
		got := quoting(text).Doubt(parse(t, "200 in", quantity.Unknown))
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAColumnsHeaderWordsItsCells(t *testing.T) {
	for header, want := range map[string]string{
		"Door | Width (in)":          "complies:",
		"Door No. | Min. width (in)": "complies: x ≥",
		"Door | Max. width (in)":     "open:",
		"Door | Required width (in)": "complies?",
		"Door | Approx. width (in)":  "complies?",
	} {
		c := claim(t, "36 in", "at_least 32 in")
		c.Report = &quantity.Source{Quotation: "D1 | 36", Rows: "D1 | 36", Header: header}
		if got := judged(c); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s", header, got)
		}
	}
}

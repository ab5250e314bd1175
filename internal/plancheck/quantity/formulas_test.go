package quantity_test

import (
	"testing"

	"github.com/tenon/tenon/internal/plancheck/quantity"
)

// The ranges were worked out apart from the program. A formula with none is refused.
func TestEngineeringFormulas(t *testing.T) {
	for _, tt := range []struct{ expression, operands, from, to string }{
		{"P*L^3/(48*E*I)", "P=10 kips;L=20 ft;E=29,000 ksi;I=199 in^4", "0.499 in", "0.4991 in"},
		{"w*L^2/8/S", "w=53.3 plf;L=14 ft;S=21.39 in³", "732 psi", "733 psi"},
		{"3*V/(2*b*d)", "V=600 lb;b=1.5 in;d=9 1/4 in", "64.8 psi", "64.9 psi"},
		{"(1.2*D + 1.6*L)*s", "D=15 psf;L=40 psf;s=16\" o.c.", "109.3 plf", "109.4 plf"},
		{"0.7*Ce*Ct*pg", "Ce=1.0;Ct=1.1;pg=30 psf", "23.1 psf", "23.1 psf"},
		{"b*d^3/12", "b=47 mm;d=200 mm", "3133 cm⁴", "3134 cm⁴"},
		{"M/W", "M=45 kNm;W=557 cm³", "80.7 MPa", "80.8 MPa"},
		{"N/(a*a)", "N=250 kN;a=1.2 m", "173.6 kPa", "173.7 kPa"},
		{"density*t", "density=25 kN/m³;t=200 mm", "5 kN/m²", "5 kN/m²"},
		{"density*t", "density=150 pcf;t=6 in", "75 psf", "75 psf"},
		{"0.5*rho*v^2", "rho=1.225 kg/m³;v=26 m/s", "414 Pa", "414.1 Pa"},
		{"charge*portée^2/8", "charge=350 daN/m;portée=4.2 m", "7.71 kN·m", "7.72 kN·m"},
		{"ceil(area/factor)", "area=1,250 SF;factor=15 sq ft per person", "84", "84"},
		{"n*each", "n=300 occupants;each=0.2 inch per occupant", "60 in", "60 in"},
		{"glazing/floor", "glazing=9.5 sq ft;floor=120 ft²", "7.9%", "8%"},
		{"w*h", "w=20 in;h=24 in", "3.33 sq ft", "3.34 sq ft"},
		{"total/risers", "total=9'-4\";risers=15 risers", "7.46 in", "7.47 in"},
		{"atan(rise/going)", "rise=200 mm;going=220 mm", "42.2°", "42.3°"},
		{"slope*run", "slope=1/4 inch per foot;run=12 ft", "3 in", "3 in"},
		{"(top - bottom)/run", "top=+101.45 m;bottom=+101.00 m;run=6 m", "7.5%", "7.5%"},
		{"débit*durée/volume", "débit=90 m³/h;durée=une heure;volume=180 m³", "0.5", "0.5"},
		{"a + b", "a=2 kW;b=500 W", "", ""},
		{"flow*time", "flow=8 l/min;time=5 minutes", "40 litres", "40 litres"},
		{"U*A*(inside - outside)", "U=0.3 W/m²K;A=50 m²;inside=20 °C;outside=-5 °C", "", ""},
		{"20 + ceil((n - 1000)/100)", "n=1,250 spaces", "23", "23"},
		{"4*first + (n - 4)*more", "first=14 m²;more=10 m²;n=6 habitants", "76 m²", "76 m²"},
		{"w*L^2/8 + P", "w=2 kN/m;L=3 m;P=5 kN", "", ""},
		{"L*12/360", "L=12 ft", "0.4 ft", "0.4 ft"},
		{"57000*sqrt(fc)", "fc=4000 psi", "", ""},
	} {
		c, err := calculate(t, tt.expression, tt.operands)
		if (err != nil) != (tt.from == "") {
			t.Errorf("%q\n\tgot %s, %v", tt, c.Working, err)
		}
		if err != nil || tt.from == "" {
			continue
		}
		from, to := parse(t, tt.from, quantity.DecimalPoint), parse(t, tt.to, quantity.DecimalPoint)
		if r, err := quantity.Check(c.Result, quantity.Between, from, to); !r.Complies {
			t.Errorf("%q\n\tgot %s; %s, %v", tt, c.Working, r.Account, err)
		}
	}
}

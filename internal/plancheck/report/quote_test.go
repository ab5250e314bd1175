package report_test

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// In each text, ‹ and › mark the range that the quotation must find.
func TestLocate(t *testing.T) {
	for _, tt := range [][2]string{
		{"The ‹clear\n  width› is", "clear width"},
		{"a ‹hand-\nrail› here", "handrail"},
		{"a ‹slip-\nresistant› floor", "slip-resistant"},
		{"a ‹hand\u00adrail›", "handrail"},
		{"the ‹ﬁrst ﬂoor›", "first floor"},
		{"‹the owner’s “brief”›", `the owner's "brief"`},
		{"is ‹5′–6″› high", `5'-6"`},
		{"is ‹5' - 6\"› high", `5'-6"`},
		{"‹30–36\u00a0in — clear›", "30-36 in - clear"},
		{"**‹Width.** At least _32 in›_", "Width. At least 32 in"},
		{"| ‹D1 | 815› | 900 |", "D1 815"},
		{"D1 | 150 | ‹220›", "220"},
		{"‹D1 815mm›", "| D1 | 815 mm |"},
		{"‹1½ in›", "1 1/2 in"},
		{"‹40 m² ≥ 𝐴_𝑔›", "40 m^2 >= Ag"},
		{"‹E\u0301tage e\u0301leve\u0301›.", "étage élevé"},
		{"32 inches, then ‹2 inches›", "2 inches"},
		{"a slope of ‹1:12›.", "1:12"},
		{"‹a slope of 1:12›, and", `"A slope of 1:12."`},
		{"Loads\n- ‹40 psf›", "40 psf"},
		{"a ‹24-inch› trunk", "24 inch"},
		{"is ‹−27 psf›", "-27 psf"},
		{"door D2 ‹815 mm›", "815 mm"},
		{"‹36 inches›^1 wide", "36 inches"},
		{"to the wall.‹32 in› is", "32 in"},
	} {
		text := strings.NewReplacer("‹", "", "›", "").Replace(tt[0])
		start, end, err := report.Locate(text, tt[1])
		if got := text[:start] + "‹" + text[start:end] + "›" + text[end:]; err != nil || got != tt[0] {
			t.Errorf("%q in %q: got %q, %v", tt[1], tt[0], got, err)
		}
	}
}

func TestLocateNeverBendsAFigureOrAWord(t *testing.T) {
	for _, tt := range [][2]string{
		{"32 inches", "2 inches"}, {"width 32 inches", "width 3"}, {"width 32 inches", "width 34 inches"},
		{"1:12", "1:1"}, {"slope 1:12", "slope 1"}, {"1 : 12 ramp", "12 ramp"}, {"1 in 12", "1 in"},
		{"3.5 m", "5 m"}, {"is 3.5 m", "is 3"}, {"is 3.5 m", "is 3."}, {"3.5 m", "35 m"}, {"3,5 m", "3.5 m"}, {"is .5 in", "5 in"}, {"3.5 m", ".5 m"},
		{"1,200 mm", "200 mm"}, {"1 200 mm", "200 mm"}, {"1\u202f200 mm", "200 mm"},
		{"1 1/2 inch", "1/2 inch"}, {"1-1/2 inch", "1/2 inch"}, {"1 1/2 inch", "11/2 inch"}, {"1½ in", "½ in"}, {"½ in", "2 in"}, {"gap 1½ in", "gap 1"},
		{`5'-6"`, `6"`}, {`high 5'-6"`, "high 5'"}, {"5 ft 6 in", "6 in"}, {`is 5"`, "is 5'"},
		{"is -27 psf", "27 psf"}, {"is −27 psf", "is 27 psf"}, {"is 27 psf", "is -27 psf"}, {"30-36 in", "3036 in"},
		{"3 | 2 in", "32 in"}, {"3*2 in", "32 in"}, {"10² mm", "102 mm"}, {"is 10^3", "is 10"}, {"1e-3 m", "1e3 m"}, {"L/240", "L/24"},
		{"40 m²", "40 m"}, {"40 mm", "40 m"}, {"12 kN/m", "12 kN"}, {"a ≠ 3", "a = 3"}, {"a ≤ 3", "a < 3"}, {"a ≥ 3", "a ≤ 3"},
		{"is unsafe", "safe"}, {"is non-compliant", "compliant"}, {"it cannot", "it can"}, {"shall not exceed", "shall ... exceed"},
		{"any text.", ""}, {"any text.", " . "},
	} {
		if start, end, err := report.Locate(tt[0], tt[1]); err == nil {
			t.Errorf("%q was found in %q, as %q", tt[1], tt[0], tt[0][start:end])
		}
	}
}

const doors = "# Doors\n\nThe lobby door has a clear width of 32 inches.\n\nIt complies.\n\nThe store door has a closer.\n\nIt complies.\n"

func TestFindPrefersThePassageGiven(t *testing.T) {
	doc := read(t, "a.md", doors)
	for from, want := range map[int]int{-1: 2, 2: 2, 3: 4, 99: 4} {
		if m, err := doc.Find("it complies", from); err != nil || m.Passages[0].Index != want {
			t.Errorf("from %d: got %+v, %v", from, m, err)
		}
	}
	if m, err := doc.Find("32 inches. It complies", 4); err != nil || len(m.Passages) != 2 || m.Text != doc.Text[m.Start:m.End] {
		t.Errorf("across passages: got %+v, %v", m, err)
	}
}

func TestAMissOffersTheNearestPassage(t *testing.T) {
	doc := read(t, "a.md", doors)
	for quotation, want := range map[string]report.MissError{
		"door has a clear width of 30 inches": {Nearest: doc.Passages[1].Text, Passage: 1},
		"Snow governs the roof":               {Passage: -1},
	} {
		_, err := doc.Find(quotation, 0)
		if miss, ok := errors.AsType[*report.MissError](err); !ok || *miss != want || !strings.Contains(err.Error(), want.Nearest) {
			t.Errorf("%q: got %#v", quotation, err)
		}
	}
}

func TestAnyTextCanBeReadAndQuotedWhole(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Split("door,é,1,200,½,ﬁ,.,-,/,', ,  ,\t,\n,\n\n,|,**,# ,---,```,<sup>,²,\u00a0,\u0301", ","))
	rapid.Check(t, func(t *rapid.T) {
		text := "a " + strings.Join(rapid.SliceOfN(pieces, 0, 20).Draw(t, "text"), "") + " z"
		if start, end, err := report.Locate(text, text); err != nil || start != 0 || end != len(text) {
			t.Fatalf("got %d to %d, %v", start, end, err)
		}
		doc, err := report.Read(t.Context(), rapid.SampledFrom([]string{"a.md", "a.txt"}).Draw(t, "name"), []byte(text))
		if err != nil || strings.Count(doc.Text, "200") != strings.Count(text, "200") {
			t.Fatalf("got %+v, %v", doc, err)
		}
		for _, p := range doc.Passages {
			if _, err := doc.Find(p.Text, p.Index); err != nil && strings.Contains(p.Text, "door") {
				t.Fatalf("%q: %v", p.Text, err)
			}
		}
		if _, err := doc.Find(text+"x", 0); err == nil || !utf8.ValidString(err.Error()) {
			t.Fatalf("a longer quotation: %v", err)
		}
	})
}

package importer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/codes/importer"
	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
)

// page returns a page with these paragraphs, a running head and a number. One that
// starts with "#" is a heading and with "##" a smaller one, "*" ends a bold start,
// a tab starts a cell and "\n" a line. "~" is a drawing.
func page(number int, paragraphs ...string) pdftest.Page {
	content := pdftest.Text(72, 32, 11, "Shed Code, 2030 edition") + pdftest.Text(300, 752, 11, fmt.Sprint(number))
	y := 92.0
	for _, p := range paragraphs {
		bold, rest, hasBold := strings.Cut(p, "*")
		switch {
		case p == "~":
			content += pdftest.Line(100, y+60, 200, y) + pdftest.Line(100, y+60, 200, y+60) + pdftest.Line(200, y, 200, y+60) + pdftest.Text(205, y+30, 8, "2 m")
			y += 60
		case strings.HasPrefix(p, "##"):
			content += pdftest.Bold(72, y, 13, p[2:])
		case strings.HasPrefix(p, "#"):
			content += pdftest.Bold(72, y, 16, p[1:])
		case hasBold:
			content += pdftest.Bold(72, y, 11, bold) + pdftest.Text(112, y, 11, rest)
		default:
			for i, line := range strings.Split(p, "\n") {
				y += 13 * float64(min(i, 1))
				for k, cell := range strings.Split(line, "\t") {
					content += pdftest.Text(72+200*float64(k), y, 11, cell)
				}
			}
		}
		y += 26
	}
	return pdftest.Page{Content: content}
}

func parsePDF(t *testing.T, pages ...pdftest.Page) (codes.Document, importer.Report) {
	t.Helper()
	if testing.Short() {
		t.Skip("reads a PDF")
	}
	return parse(t, "code.pdf", string(pdftest.File(pages...)))
}

func TestPDF(t *testing.T) {
	doc, report := parsePDF(t,
		page(1, "#1 Floors", "1.1 Keep floors level.", "1.2*Floors should carry the loads in"),
		page(2, "the table below.", "Use\tLoad\tSpan\nHay\t2.5\t3", "#Walls", "2.1 Brace every wall."))
	checkOutline(t, doc, `
1 {Floors}
>1.1 {} Keep floors level.
>1.2 {} Floors should carry the loads in the table below. | Use | Load | Span | | Hay | 2.5 | 3 |
{Walls}
>2.1 {Walls} Brace every wall.`)
	if doc.Edition != "2030 edition" || doc.Pages != 2 || len(doc.PDF) == 0 || doc.Gaps != nil || report.Kept != 1 {
		t.Errorf("edition %q, %d pages\n%v", doc.Edition, doc.Pages, report)
	}
	if _, _, err := importer.Parse(t.Context(), "cut.pdf", []byte("%PDF-1.4 cut")); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}

func TestPDFKeepsAllItsText(t *testing.T) {
	doc, report := parsePDF(t,
		page(1, "This code replaces the one of 2020.", "#Using this code", "Read it with the planning rules.", "#Section 4B: Roofs",
			"4B1*Roofs should shed rain, as in Diagram 1.", "4B2*Thatch should be treated against fire."),
		page(2, "~", "Diagram 1 Pitch", "4B3*Gutters should be cleaned every year.", "#Appendix A: Key terms", "##Shed", "A building that nobody lives in."))
	checkOutline(t, doc, `
Front matter {} This code replaces the one of 2020.
Using this code {} Read it with the planning rules.
4B {Roofs}
>4B1 {} Roofs should shed rain, as in Diagram 1. Diagram 1 Pitch [A picture on page 2: see it as printed. These are only its labels.] 2 m
>4B2 {} Thatch should be treated against fire.
>4B3 {} Gutters should be cleaned every year.
Appendix A {Key terms}
>Appendix A, Shed {} A building that nobody lives in.`)
	var places []string
	for _, r := range doc.Provisions[3].Regions {
		places = append(places, strings.TrimSpace(fmt.Sprintf("%s on page %d %s", r.Kind, r.Page, r.Label)))
	}
	if want := []string{"text on page 1", "diagram on page 2 Diagram 1"}; !slices.Equal(places, want) || report.Diagrams != 1 {
		t.Errorf("4B1 is printed as %q", places)
	}
}

func TestPDFTitle(t *testing.T) {
	rules := page(2, "##Floors", "1.1*Keep floors level.")
	cover := pdftest.Page{Content: "q 4 Tc " + pdftest.Bold(72, 200, 30, "SHED CODE") + "Q\n" + pdftest.Text(72, 260, 11, "2030 edition")}
	for want, first := range map[string]pdftest.Page{"SHED CODE": cover, "Rules for sheds": page(1, "#Rules for sheds", "0.1*These rules are new.")} {
		if doc, _ := parsePDF(t, first, rules); doc.Title != want {
			t.Errorf("got %q, want %q", doc.Title, want)
		}
	}
}

func TestPDFJoinsBrokenWords(t *testing.T) {
	doc, _ := parsePDF(t, page(1), page(2,
		"1.1 An accessible shed has a non-slip floor, and so has every acces-\nsible porch. Its steps should have a firm and lasting non-\nslip surface, and a rail on the side that faces the prevail-\ning wind."))
	checkOutline(t, doc, `1.1 {} An accessible shed has a non-slip floor, and so has every accessible porch. `+
		`Its steps should have a firm and lasting non-slip surface, and a rail on the side that faces the prevailing wind.`)
}

func TestPDFSaysWhatIsMissing(t *testing.T) {
	contents := page(1, "#Contents", "Floors\t2\nGreenhouse glazing\t3\n2.1 Bracing\t4\nAppendix B Timber\t5")
	doc, report := parsePDF(t, contents,
		page(2, "#Floors", "1.1*Keep floors level.", "1.3*Keep floors dry."),
		pdftest.Page{Content: pdftest.Picture},
		page(4, "1.7*Keep floors clean.", "#Bracing", "2.1*Brace every wall."))
	want := []string{
		"no text could be read on these pages, which are kept as pictures: 3",
		"the numbering skips 1.4 to 1.6",
		"its contents list “Greenhouse glazing”, “Appendix B Timber”, which the import did not find",
	}
	if !slices.Equal(doc.Gaps, want) {
		t.Errorf("gaps: %q", doc.Gaps)
	}
	for _, line := range []string{"Incomplete: the numbering skips 1.4 to 1.6.", "Warning: numbers that the publisher has left out (1): 1.2"} {
		if !strings.Contains(report.String(), line) {
			t.Errorf("%q is not in:\n%v", line, report)
		}
	}
}

func TestPDFCommentaryBesideTheCode(t *testing.T) {
	pair := func(y float64, number, rule string) string {
		return pdftest.Text(40, y, 10, number+" "+rule) + pdftest.Text(40, y+12, 10, "be built of timber that has been dried and is") + pdftest.Text(40, y+24, 10, "free from rot and from the holes of any") +
			pdftest.Text(320, y, 10, "R"+number+" Tests have shown that wet timber will") + pdftest.Text(320, y+12, 10, "shrink and so loosen the joints of a shed.")
	}
	doc, _ := parsePDF(t,
		pdftest.Page{Content: pair(200, "1.1", "The floor of every shed shall") + pdftest.Text(40, 236, 10, "beetle.") + pair(300, "1.2", "The walls of every shed shall")},
		pdftest.Page{Content: pdftest.Text(40, 200, 10, "woodworm.") + pair(250, "1.3", "The roof of every shed shall") + pdftest.Text(40, 286, 10, "moth.") + pair(350, "1.4", "The door of every shed shall")})
	var numbers []string
	for _, p := range doc.Provisions {
		numbers = append(numbers, p.Number)
	}
	if got := strings.Join(numbers, " "); got != "1.1 1.2 1.3 1.4 R1.1 R1.2 R1.3 R1.4" || !strings.HasSuffix(doc.Provisions[1].Text, "of any woodworm.") {
		t.Errorf("got %+v", doc.Provisions)
	}
}

func TestPDFTakesNoRuleForSomethingElse(t *testing.T) {
	doc, _ := parsePDF(t,
		page(1, "1.1*Floors should carry these loads:", "Offices ........ 50\nShops ........ 75\nStores ........ 125",
			"1.2*Rails are not needed in these places:", "2. In a shed, if:", "2.1. Only its owner has a key.",
			"#Contents of stores", "Goods\tHeight\nHay\t2\nOil\t3\nWood\t4"),
		page(2, "2.1*Walls should be braced."),
		page(3, "#Index", "Floors, 1.1\nWalls, 2.1"),
		page(4, "ANNEX A*", "A.1*Timber should be dry."))
	checkOutline(t, doc, `
1.1 {} Floors should carry these loads: Offices ........ 50 Shops ........ 75 Stores ........ 125
1.2 {} Rails are not needed in these places: 2. In a shed, if: 2.1. Only its owner has a key.
Contents of stores {} | Goods | Height | | Hay | 2 | | Oil | 3 | | Wood | 4 |
>2.1 {Contents of stores} Walls should be braced.
ANNEX A {}
>A.1 {} Timber should be dry.`)
	if doc.Gaps != nil {
		t.Errorf("gaps: %q", doc.Gaps)
	}
}

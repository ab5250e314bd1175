package pdf_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenon/tenon/internal/plancheck/pdf"
	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // a default, which the command line overrides
	m.Run()
}

var (
	ramp  = []string{"The ramp at the north entrance rises", "over three runs with a landing at each", "turn and a kerb along the open side of", "every run and landing on the route."}
	stair = []string{"The stair beside it has closed risers and", "a handrail on both sides that carries on", "past the top step and the bottom step", "before it returns to the wall."}
)

// outline spells a page's blocks, one a line, each after the initial of its kind.
func outline(page pdf.Page) string {
	var lines []string
	for _, b := range page.Blocks {
		text := strings.ReplaceAll(b.Text, "\n", " ")
		if b.Kind == pdf.Table {
			text = strings.ReplaceAll(b.Text, "\n", " // ")
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%c %s", "PHTFM"[b.Kind], text)))
	}
	return strings.Join(lines, "\n")
}

type layoutTest struct{ name, content, want string }

// checkLayouts reads each test as a file of its own, so that none lends another its margins.
func checkLayouts(t *testing.T, tests []layoutTest) {
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := outline(read(t, pdftest.Page{Content: tt.content})[0]); got != tt.want {
				t.Errorf("got:\n%s\nwant:\n%s", got, tt.want)
			}
		})
	}
}

func sentence(lines []string) string { return strings.Join(lines, " ") }

func TestColumns(t *testing.T) {
	numbered := func(x, y float64, number string, lines []string) string {
		return pdftest.Bold(x, y, 10, number) + column(x+32, y, lines...)
	}
	var lineByLine, counted string
	for i := range ramp {
		y := 100 + 12*float64(i)
		lineByLine += at(72, y, ramp[i]) + at(320, y, stair[i])
		counted += at(40, y, fmt.Sprint(i+8)) + at(72, y, ramp[i])
	}
	checkLayouts(t, []layoutTest{
		{"hanging numbers",
			numbered(60, 100, "1.25", ramp) + numbered(60, 160, "1.26", stair) + numbered(320, 100, "1.27", stair) + numbered(320, 160, "2C10", ramp),
			"P 1.25 " + sentence(ramp) + "\nP 1.26 " + sentence(stair) + "\nP 1.27 " + sentence(stair) + "\nP 2C10 " + sentence(ramp)},
		{"three columns", column(30, 100, ramp...) + column(225, 100, stair...) + column(420, 100, ramp...),
			"P " + sentence(ramp) + "\nP " + sentence(stair) + "\nP " + sentence(ramp)},
		{"right column drawn first", column(320, 100, stair...) + column(72, 100, ramp...), "P " + sentence(ramp) + "\nP " + sentence(stair)},
		{"a short heading under both", column(72, 100, ramp...) + column(320, 100, stair...) + pdftest.Bold(72, 170, 10, "Doors"),
			"P " + sentence(ramp) + "\nP " + sentence(stair) + "\nH Doors"},
		{"a line between them", lineByLine + pdftest.Line(300, 90, 300, 140), "P " + sentence(ramp) + "\nP " + sentence(stair)},
		{"values drawn after their labels",
			column(72, 100, "Length of the main span;", "Depth of the main beam;", "Load on the upper deck;") + column(320, 100, "L = 4 m", "h = 300 mm", "q = 5 kPa"),
			"T Length of the main span; | L = 4 m // Depth of the main beam; | h = 300 mm // Load on the upper deck; | q = 5 kPa"},
		{"a note in the margin", pdftest.Text(20, 112, 6, "Amended") + column(72, 100, ramp...), "P " + sentence(ramp) + "\nP Amended"},
		{"line numbers", counted, "P " + sentence(ramp) + "\nM 8  9  10  11"},
		{"numbered rows", row(100, "1", "Office", "815") + row(114, "2", "Store", "700") + row(128, "3", "Lobby", "900") + row(142, "4", "Hall", "915"),
			"T 1 | Office | 815 // 2 | Store | 700 // 3 | Lobby | 900 // 4 | Hall | 915"},
		{"a footnote at the foot of a column",
			column(72, 100, ramp[:3]...) + pdftest.Text(72, 160, 7, "1 As measured in May.") + column(320, 100, slices.Concat(ramp[3:], stair)...),
			"P " + sentence(ramp[:3]) + "\nP " + sentence(slices.Concat(ramp[3:], stair)) + "\nP 1 As measured in May."},
	})
}

func TestWords(t *testing.T) {
	small := func(x, y float64, text string) string { return pdftest.Text(x, y, 6.5, text) }
	tracked := func(spacing float64, text string) string {
		return fmt.Sprintf("q %g Tc %sQ\n", spacing, at(72, 100, text))
	}
	whole, unit := at(72, 100, "33"), at(93, 100, "in")
	checkLayouts(t, []layoutTest{
		{"stacked fraction", whole + small(85, 95.5, "1") + small(85, 103, "2") + pdftest.Line(84.5, 97, 89.5, 97) + unit, "P 33 1/2 in"},
		{"stacked in full size", whole + at(85, 94, "1") + at(85, 106, "2") + pdftest.Line(84.5, 97, 91, 97) + unit, "P 33 1/2 in"},
		{"stacked with no bar", whole + small(85, 95.5, "1") + small(85, 103, "2") + unit, "P 33 1/2 in"},
		{"stacked and drawn last", whole + unit + at(72, 200, "End") + small(85, 103, "2") + small(85, 95.5, "1") + pdftest.Line(84.5, 97, 89.5, 97), "P 33 1/2 in\nP End"},
		{"diagonal fraction", whole + small(83.3, 96.5, "1") + at(87, 100, "/") + small(90, 100, "2") + at(97, 100, "in"), "P 33 1/2 in"},
		{"a square over eight", at(72, 100, "5") + small(77.6, 96.5, "2") + at(81.3, 100, "/8"), "P 5^2/8"},
		{"formula", at(72, 100, "M =") + at(93, 94, "w L") + at(98, 106, "8") + pdftest.Line(92, 97, 110, 97), "P M = (w L)/(8)"},
		{"a root", at(72, 100, "V = 2") + "BT /Symbol 10 Tf 97 700 Td (\\326) Tj ET\n" + at(103, 100, "4000"), "P V = 2 √ 4000"},
		{"struck out", at(72, 100, "The door is 3236 inches wide.") + pdftest.Line(124.2, 97, 135.4, 97), "P The door is 36 inches wide."},
		{"a line that only crosses", at(72, 100, "815 mm") + pdftest.Line(40, 97, 200, 97), "P 815 mm"},
		{"ordinal", at(72, 100, "1") + small(77.6, 96.5, "st") + at(86, 100, "floor"), "P 1st floor"},
		{"letter-spaced", tracked(2.5, "2015 edition"), "P 2015 edition"},
		{"widely letter-spaced", tracked(6, "BUILDING CODE"), "P BUILDING CODE"},
		{"typed with spaces", at(72, 100, "D O O R   N O T E S"), "P DOOR NOTES"},
		{"letters that are no word", at(72, 100, "A B C D E"), "P A B C D E"},
		{"figures that are no number", at(72, 100, "1 2 0 0"), "P 1 2 0 0"},
	})
}

// row draws cells 100 points apart.
func row(y float64, cells ...string) (content string) {
	for i, cell := range cells {
		if cell != "" {
			content += at(76+100*float64(i), y, cell)
		}
	}
	return content
}

func across(from, to float64, ys ...float64) (content string) {
	for _, y := range ys {
		content += pdftest.Line(from, y, to, y)
	}
	return content
}

func down(from, to float64, xs ...float64) (content string) {
	for _, x := range xs {
		content += pdftest.Line(x, from, x, to)
	}
	return content
}

func TestTables(t *testing.T) {
	const want = "T  | Rise | Rise | Going | Going //  | Least | Most | Least | Most // Private | 150 | 220 | 220 | 300 // Utility | 150 |  | 250 | 400"
	body := row(116, "", "Least", "Most", "Least", "Most") + row(132, "Private", "150", "220", "220", "300") + row(148, "Utility", "150", "", "250", "400")
	flush, centred := row(100, "", "Rise", "", "Going"), at(228, 100, "Rise")+at(425, 100, "Going")
	checkLayouts(t, []layoutTest{
		{"grid", flush + body + across(72, 572, 88, 104, 120, 136, 152) + down(88, 152, 72, 172, 372, 572) + down(104, 152, 272, 472), want},
		{"lines under the spans", flush + body + across(172, 360, 104) + across(372, 560, 104) + across(72, 572, 120, 152), want},
		{"centred over the spans", centred + body + across(72, 572, 88, 120, 152), want},
		{"shaded rows", pdftest.Shade(72, 120, 500, 16) + centred + body, want},
		{"no lines", centred + body, want},
		{"a cell that spans rows",
			row(100, "Wall", "Length", "Depth") + row(116, "Solid", "9 m", "190") + row(132, "", "12 m", "290") + row(148, "Cavity", "9 m", "250") +
				across(72, 372, 88, 104, 136, 152) + across(172, 372, 120),
			"T Wall | Length | Depth // Solid | 9 m | 190 // Solid | 12 m | 290 // Cavity | 9 m | 250"},
		{"several rows between two lines",
			row(100, "Valve", "Pipe", "Run") + row(116, "Small", "22", "9") + row(128, "", "28", "18") + row(144, "Large", "35", "27") + across(72, 372, 88, 104, 132, 148),
			"T Valve | Pipe | Run // Small | 22 | 9 // Small | 28 | 18 // Large | 35 | 27"},
		{"wrapped cells drawn line by line",
			row(100, "Door", "Clear", "Opening") + row(111, "", "width", "force") + row(127, "Main door to", "815", "22") + row(138, "the lobby") + row(154, "Store", "700", "30") +
				across(72, 372, 88, 115, 142, 158),
			"T Door | Clear width | Opening force // Main door to the lobby | 815 | 22 // Store | 700 | 30"},
		{"labels over groups of rows",
			row(100, "Part", "Case", "Limit") + row(114, "Stair", "Wet", "12") + row(128, "", "Dry", "49") + row(142, "Ramp", "Wet", "67") + row(156, "", "Dry", "34"),
			"T Part | Case | Limit // Stair | Wet | 12 // Stair | Dry | 49 // Ramp | Wet | 67 // Ramp | Dry | 34"},
		{"a sum", row(100, "Dead", "15") + row(112, "Live", "40") + pdftest.Line(176, 102, 187, 102) + row(124, "Total", "55") + pdftest.Line(176, 114, 187, 114),
			"T Dead | 15 // Live | 40 // Total | 55"},
		{"a label on its side",
			row(100, "Floor", "Door", "Width") + "BT /Regular 10 Tf 0 1 -1 0 100 655 Tm (Ground) Tj ET\n" + row(116, "", "D1", "815") + row(136, "", "D2", "900") +
				across(72, 372, 88, 104, 142) + across(172, 372, 122) + down(88, 142, 72, 172, 272, 372),
			"T Floor | Door | Width // Ground | D1 | 815 // Ground | D2 | 900"},
		{"a bar in a cell", row(100, "Door", "Rating") + row(114, "D1", "60 | 90"), "T Door | Rating // D1 | 60 ¦ 90"},
		{"notes inside the frame",
			row(100, "Door", "Width") + row(116, "D1", "815") + at(76, 132, "All widths are clear of the stops.") + across(72, 272, 88, 104, 120, 136) + down(88, 136, 72, 272) + down(88, 120, 172),
			"T Door | Width // D1 | 815\nP All widths are clear of the stops."},
		{"a frame around the page", column(72, 100, ramp...) + across(40, 572, 40, 752) + down(40, 752, 40, 572), "P " + sentence(ramp)},
	})
}

func TestDoubtfulTableIsMarked(t *testing.T) {
	grid := across(72, 372, 88, 104, 120, 136) + down(88, 136, 72, 172, 372) + row(100, "Door", "Size") + row(132, "D2", "900")
	plain := read(t, pdftest.Page{Content: grid + row(116, "D1", "815")})[0].Blocks[0]
	// Nothing says which of two columns this figure belongs to.
	astride := read(t, pdftest.Page{Content: row(100, "Door", "Width", "Height", "Force") + row(116, "D1", "815", "2100", "22") + row(132, "D2", "900", "2100", "22") +
		at(76, 148, "D3") + at(186, 148, "1000000000000000000000") + at(376, 148, "30")})[0].Blocks[0]
	if plain.Unsure || plain.HeaderRows != 1 || !astride.Unsure {
		t.Errorf("plain: %+v\nastride: %+v", plain, astride)
	}
}

func TestFigures(t *testing.T) {
	sketch := pdftest.Line(100, 300, 250, 220) + pdftest.Line(100, 300, 250, 300) + pdftest.Line(250, 220, 250, 300) + pdftest.Line(120, 300, 200, 250) +
		pdftest.Text(256, 260, 8, "500 mm") + pdftest.Text(160, 312, 8, "6 m")
	plan := across(100, 250, 220, 300) + down(220, 300, 100, 160, 250) + pdftest.Text(110, 260, 8, "Lobby")
	photo := "q 150 0 0 80 100 492 cm BI /W 2 /H 1 /CS /G /BPC 8 /F /AHx ID 40C0> EI Q\n"
	for name, tt := range map[string]struct{ drawing, labels string }{"lines": {sketch, "500 mm\n6 m"}, "walls": {plan, "Lobby"}, "photograph": {photo, ""}} {
		page := read(t, pdftest.Page{Content: column(72, 100, ramp...) + tt.drawing + at(100, 330, "Figure 2.1 The ramp") + column(72, 380, stair...)})[0]
		if len(page.Blocks) != 4 {
			t.Errorf("%s:\n%s", name, outline(page))
			continue
		}
		figure, caption := page.Blocks[1], page.Blocks[2]
		inPlace := figure.Box.X < 101.0/612 && figure.Box.Y > 200.0/792 && figure.Box.W > 0.24 && figure.Box.Y+figure.Box.H < 322.0/792
		if figure.Kind != pdf.Figure || figure.Text != tt.labels || figure.Label != "Figure 2.1" || caption.Label != figure.Label || !inPlace {
			t.Errorf("%s: %+v", name, figure)
		}
	}
}

func TestMargins(t *testing.T) {
	var pages []pdftest.Page
	for i, chapter := range []string{"Ramps", "Ramps", "Ramps", "Stairs", "Doors", "Doors"} {
		watermark := "BT /Bold 60 Tf 0.7 0.7 -0.7 0.7 200 300 Tm (DRAFT) Tj ET\n"
		head := pdftest.Text(72, 30, 8, chapter) + pdftest.Line(72, 36, 540, 36)
		table := row(60, "Door", "Width", "Force") + row(74, fmt.Sprint("D", 7*i), fmt.Sprint(800+7*i), fmt.Sprint(20+3*i))
		pages = append(pages, pdftest.Page{Content: head + watermark + table + column(72, 300, ramp...) + pdftest.Text(300, 770, 8, fmt.Sprint("Page ", i+3))})
	}
	want := "M Stairs\nT Door | Width | Force // D21 | 821 | 29\nP " + sentence(ramp) + "\nM DRAFT\nM Page 6"
	if got := outline(read(t, pages...)[3]); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// Rows that reach the edge of every page, and mostly say the same, are still a table's.
func TestLongScheduleHasNoMargins(t *testing.T) {
	var pages []pdftest.Page
	for page := range 5 {
		var content string
		for i := range 50 {
			content += row(40+14.5*float64(i), fmt.Sprint("D", 50*page+i), "80", "Yes", "Oak")
		}
		pages = append(pages, pdftest.Page{Content: content})
	}
	for _, page := range read(t, pages...) {
		if len(page.Blocks) != 1 || page.Blocks[0].HeaderRows != 0 || strings.Count(page.Text, " | 80 | Yes | Oak\n") != 50 {
			t.Errorf("page %d:\n%s", page.Number, outline(page))
		}
	}
}

func TestFormsHaveNoMargins(t *testing.T) {
	var pages []pdftest.Page
	for i := range 6 {
		pages = append(pages, pdftest.Page{Content: at(72, 80, fmt.Sprint("Door D10", i)) + row(100, "Clear width:", "32 in") + row(114, "Closer:", "Fitted") + column(72, 130, ramp...)})
	}
	if got := outline(read(t, pages...)[2]); strings.Contains("\n"+got, "\nM") {
		t.Errorf("got:\n%s", got)
	}
}

func TestPageSetSideways(t *testing.T) {
	content := "q 0 1 -1 0 800 0 cm " + row(300, "Door", "Width") + row(314, "D1", "815") + across(72, 272, 288, 303, 318) + "Q\n"
	if got := outline(read(t, pdftest.Page{Content: content})[0]); got != "T Door | Width // D1 | 815" {
		t.Errorf("got %s", got)
	}
}

// However a page is laid out, every word on it is read, and can be found on it.
func TestNoWordIsLost(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		x, y := rapid.SampledFrom([]float64{40, 72, 76, 172, 176, 272, 320, 376}), rapid.IntRange(4, 30)
		var content string
		var words []string
		used := map[float64]float64{} // the start of the last text on each line
		for i := range rapid.IntRange(1, 40).Draw(rt, "things") {
			left, top := x.Draw(rt, "x"), 14*float64(y.Draw(rt, "y"))
			right, bottom := x.Draw(rt, "x"), 14*float64(y.Draw(rt, "y"))
			switch kind := rapid.IntRange(0, 9).Draw(rt, "kind"); kind {
			case 0:
				content += across(left, right, top+4, bottom+4)
			case 1:
				content += down(top+4, bottom+4, left-4, right-4)
			case 2:
				content += pdftest.Line(left, top, right, bottom)
			case 3:
				content += pdftest.Shade(left, top+4, 200, 14)
			case 4:
				content += across(36, 372, top-10, top+4, top+18, bottom+4) + down(top-10, bottom+4, 36, 168, 372)
				content += fmt.Sprintf("BT /Regular 8 Tf 0 1 -1 0 %g %g Tm (UP) Tj ET\n", right-6, 792-bottom)
			default:
				if used[top] > left-200 && used[top] > 0 {
					continue // PDFium drops letters that are printed twice in one place
				}
				used[top] = left
				word := fmt.Sprintf("%dq%cz", i, 'a'+i%26)
				text := rapid.SampledFrom([]string{"", "Table 1 A ", "1.2 The ramp rises over the ", "and so on to the next "}).Draw(rt, "text") + word
				content += pdftest.Text(left, top+float64(i%3), float64(4+kind), text)
				words = append(words, word)
			}
		}
		pages, err := pdf.Read(t.Context(), pdftest.File(pdftest.Page{Content: content}))
		if err != nil {
			rt.Fatal(err)
		}
		for _, word := range words {
			i := strings.Index(pages[0].Text, word)
			if i < 0 || len(pages[0].Rects(i, i+len(word))) == 0 {
				rt.Fatalf("%s is not in:\n%s", word, pages[0].Text)
			}
		}
	})
}

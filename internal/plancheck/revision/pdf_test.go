package revision_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/plancheck/report"
)

func pages(t *testing.T, contents ...string) *report.Document {
	t.Helper()
	var all []pdftest.Page
	for _, content := range contents {
		all = append(all, pdftest.Page{Content: content})
	}
	return read(t, "report.pdf", string(pdftest.File(all...)))
}

// typeset sets paragraphs in lines of some bytes and pages of some lines, with a running header and footer.
func typeset(t *testing.T, paragraphs []string, width, height int) *report.Document {
	t.Helper()
	var lines []string
	for _, paragraph := range paragraphs {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if len(line)+len(word) > width {
				lines, line = append(lines, line), ""
			}
			line += word + " "
		}
		lines = append(lines, line, "")
	}
	var contents []string
	for page := range slices.Chunk(lines[:len(lines)-1], height) {
		content := pdftest.Text(72, 36, 8, "Harbour Library access report") + pdftest.Text(280, 760, 8, fmt.Sprint("Page ", len(contents)+1))
		for i, line := range page {
			content += pdftest.Text(72, float64(100+13*i), 11, strings.TrimSpace(line))
		}
		contents = append(contents, content)
	}
	return pages(t, contents...)
}

var prose = []string{
	"The entrance ramp rises 30 in from the pavement to the lobby at a slope of 1:10. It has a landing at each end, and a rail on the side toward Quay Street that stands 36 in above its surface.",
	"Two stairs serve the reading rooms. Each is 44 in wide between its rails, and has risers of 7 in and treads of 11 in. Both lead straight outside, to the yard that the library shares with the Harbour Office.",
	"A lift stops at every floor. Its car is 54 in deep and 68 in wide, and its highest button is 48 in above the floor. A bell sounds once when it goes up and twice when it goes down.",
	"Parking for 40 cars lies north of the building. Two of the spaces are kept for vans, and share an aisle 96 in wide that joins the path to the entrance without crossing a lane of traffic.",
	"Each washroom has one large stall, with bars behind and beside the toilet. The basins leave 27 in for the knees, and the mirrors above them start 38 in from the tiles.",
}

func TestReflow(t *testing.T) {
	before := typeset(t, prose, 80, 10)
	edited := slices.Clone(prose)
	edited[2] = strings.Replace(edited[2], "48 in", "49 in", 1)
	for _, width := range []int{56, 67, 90} {
		for _, height := range []int{5, 6, 7, 9, 11, 40} {
			t.Run(fmt.Sprint(width, "x", height), func(t *testing.T) {
				after := typeset(t, prose, width, height)
				checkRanges(t, before, after)
				checkRanges(t, after, before)

				after = typeset(t, edited, width, height)
				got := describe(compare(t, before, after), after)
				if len(got) != 1 || !strings.Contains(got[0], "48 in") || !strings.Contains(got[0], "49 in") {
					t.Errorf("after an edit: %q", got)
				}
			})
		}
	}
	t.Run("Markdown", func(t *testing.T) { checkRanges(t, markdown(t, strings.Join(prose, " / ")), before) })
}

// checkRanges checks that nothing changed, and that quotations from the prose are followed.
func checkRanges(t *testing.T, before, after *report.Document) {
	t.Helper()
	d := check(t, before, after)
	for _, quotation := range slices.Concat(prose, []string{"slope of 1:10", "48 in above the floor", "from the tiles.", "Harbour Office. A lift stops"}) {
		was, err := before.Find(quotation, 0)
		if err != nil {
			t.Fatal(err)
		}
		now, err := after.Find(quotation, 0)
		if err != nil {
			t.Fatal(err)
		}
		if start, end, same := d.Range(was.Start, was.End); !same || start != now.Start || end != now.End {
			t.Errorf("Range of %q = %d, %d, %t; want %d, %d", quotation, start, end, same, now.Start, now.End)
		}
	}
}

func TestTableOverPages(t *testing.T) {
	schedule := func(perPage int, repeatHeader bool, unit string) *report.Document {
		var contents []string
		for doors := range slices.Chunk([]int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, perPage) {
			content, y := "", 640-16*float64(perPage)
			if contents != nil {
				y = 100
			}
			if repeatHeader || contents == nil {
				content = pdftest.Bold(72, y, 11, "Door") + pdftest.Bold(200, y, 11, "Width "+unit) + pdftest.Bold(330, y, 11, "Room")
			}
			for _, n := range doors {
				y += 16
				room := strings.Fields("Hall Lobby Store Office Gallery Plant Archive Kitchen Studio Porch Vault Loft")[n-1]
				content += pdftest.Text(72, y, 11, fmt.Sprint("D", n)) + pdftest.Text(200, y, 11, fmt.Sprint(30+n)) + pdftest.Text(330, y, 11, room)
			}
			contents = append(contents, content)
		}
		return pages(t, contents...)
	}
	whole := schedule(12, true, "(in)")
	for _, other := range []*report.Document{schedule(4, true, "(in)"), schedule(7, true, "(in)"), schedule(6, false, "(in)")} {
		check(t, whole, other)
		d := check(t, other, whole)
		for _, p := range other.Passages {
			if i, same := d.Passage(p.Index); !same || whole.Passages[i].Text != p.Text {
				t.Errorf("%q went to %d, %t", p.Text, i, same)
			}
		}
	}
	if got := compare(t, whole, schedule(7, true, "(cm)")).Changes; len(got) != 13 {
		t.Errorf("another header gave %d changes, want 13", len(got))
	}
}

func TestScan(t *testing.T) {
	other := strings.Replace(pdftest.Picture, "40C0", "40C8", 1)
	check(t, pages(t, pdftest.Picture, other), pages(t, other, pdftest.Picture))
	got := compare(t, pages(t, pdftest.Picture), pages(t, other)).Changes
	if len(got) != 1 || got[0].WasPlace != "page 1" || len(got[0].Passages) != 1 {
		t.Errorf("got %+v, want one edit of page 1", got)
	}
}

func TestFigure(t *testing.T) {
	figure := func(top, rise float64) *report.Document {
		picture := fmt.Sprintf("q 300 0 0 150 100 %g cm BI /W 2 /H 1 /CS /G /BPC 8 /F /AHx ID 40C0> EI Q\n", 792-top-150)
		text := pdftest.Text(72, 80, 11, prose[0][:80]) + pdftest.Text(72, 700, 11, prose[1][:80])
		doc := pages(t, text+picture+pdftest.Line(120, top+120, 380, top+120-rise))
		if !slices.ContainsFunc(doc.Passages, func(p report.Passage) bool { return p.Kind == report.Figure }) {
			t.Fatal("the page has no figure")
		}
		return doc
	}
	before := figure(150, 30)
	check(t, before, figure(150, 30))
	for _, top := range []float64{150, 301.37} {
		if got := compare(t, before, figure(top, 31)).Changes; len(got) != 1 || got[0].WasPassages == nil || got[0].Passages == nil {
			t.Errorf("redrawn at %g: %+v", top, got)
		}
	}
}

func TestPicture(t *testing.T) {
	picture := func(shade uint8) string {
		pixels := image.NewGray(image.Rect(0, 0, 80, 80))
		pixels.Pix[99] = shade
		var file bytes.Buffer
		if err := png.Encode(&file, pixels); err != nil {
			t.Fatal(err)
		}
		return "![Plan](data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes()) + ")"
	}
	check(t, markdown(t, picture(1)+" / Exits are lit."), markdown(t, "Exits are lit. / "+picture(1)))
	check(t, markdown(t, picture(1)), markdown(t, picture(2)), "Plan => Plan")
	check(t, markdown(t, "# A / "+picture(1)+" / # B / "+picture(2)), markdown(t, "# A / "+picture(2)+" / # B / "+picture(1)), "Plan => Plan", "Plan => Plan")
}

func TestFiles(t *testing.T) {
	east, west := "# Door\n\nWidth: 32 in", "# Door\n\nWidth: 36 in"
	before := report.Join(read(t, "east.md", east), read(t, "west.md", west))
	check(t, before, report.Join(read(t, "west.md", west), read(t, "east.md", east)))
	check(t, before, report.Join(read(t, "east-2.md", east), read(t, "west-2.md", west)))
	check(t, before, report.Join(read(t, "west.md", east), read(t, "east.md", west)), "Width: 36 in => Width: 32 in", "Width: 32 in => Width: 36 in")
	d := check(t, before, read(t, "east.md", east), "Door =>", "Width: 36 in =>")
	if got := d.Changes[1].WasPlace; got != "west.md, line 3" {
		t.Errorf("WasPlace = %q", got)
	}
}

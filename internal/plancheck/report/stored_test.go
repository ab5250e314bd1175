package report_test

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// twoColumns has two pages with the same two columns, in which only the last line differs.
func twoColumns(t *testing.T) (*report.Document, []byte) {
	if testing.Short() {
		t.Skip("reads a PDF")
	}
	var pages []pdftest.Page
	for _, last := range []string{"and the first page ends here.", "and the second page ends here."} {
		var content string
		for _, x := range []float64{72, 330} {
			for i, line := range []string{"Every door along this corridor opens", "to a clear width of 30 in or more", last} {
				content += pdftest.Text(x, 200+14*float64(i), 12, line)
			}
		}
		pages = append(pages, pdftest.Page{Content: content})
	}
	data := pdftest.File(pages...)
	doc, err := report.Read(t.Context(), "columns.pdf", data)
	if err != nil {
		t.Fatal(err)
	}
	return doc, data
}

func TestStoredTextIsTheSameDocument(t *testing.T) {
	doc, data := twoColumns(t)
	encoded, err := doc.Encode()
	if err != nil {
		t.Fatal(err)
	}
	got, err := report.Decode(encoded, data)
	if err != nil {
		t.Fatal(err)
	}
	all := len(doc.Text)
	if !reflect.DeepEqual(got.Passages, doc.Passages) || !slices.Equal(got.Pages, doc.Pages) || !slices.Equal(got.Highlights(0, all), doc.Highlights(0, all)) {
		t.Errorf("got %+v, want %+v", got.Passages, doc.Passages)
	}
	if _, err := got.PageImage(t.Context(), 2); err != nil {
		t.Error(err)
	}
	for n := range encoded {
		if _, err := report.Decode(encoded[:n], data); err == nil {
			t.Fatalf("its first %d bytes passed for all of it", n)
		}
	}
	newer := bytes.Replace(encoded, []byte("text 1"), []byte("text 9"), 1)
	if _, err := report.Decode(newer, data); err == nil || !strings.Contains(err.Error(), "upgrade plancheck") {
		t.Errorf("a newer format: %v", err)
	}
}

func TestRecoveryFindsColumnsThatWereReadAcross(t *testing.T) {
	today, _ := twoColumns(t)
	var earlier []report.Passage
	for _, line := range []string{
		"Every door along this corridor opens", "to a clear width of 30 in or more", "and the first page ends here.",
		"Every door along this corridor opens", "to a clear width of 30 in or more",
	} {
		earlier = append(earlier, report.Passage{Text: line + " | " + line})
	}
	recovery := report.NewRecovery(today)
	missed := recovery.Restore(earlier)
	doc, err := recovery.Document(missed)
	if err != nil {
		t.Fatal(err)
	}
	for i, p := range doc.Passages[:len(earlier)] {
		boxes, top := doc.Highlights(p.Start, p.End()), (200+14*float64(i%3)-12)/792
		inPlace := len(boxes) == 2 && boxes[0].X < 0.2 && boxes[1].X > 0.5 && boxes[0].Y == boxes[1].Y && max(top-boxes[0].Y, boxes[0].Y-top) < 0.008
		if p.Text != earlier[i].Text || p.Page != 1+i/3 || p.Kind != report.Row || !inPlace {
			t.Errorf("%+v is at %v", p, boxes)
		}
	}
	// The earlier reading stops a line short of the end of both columns.
	rest := doc.Passages[len(earlier)].Start
	if text := doc.Text[rest:]; strings.Count(text, "second page ends") != 2 || strings.Contains(text, "first page") {
		t.Errorf("it goes on with %q", text)
	}
	if boxes := doc.Highlights(rest, len(doc.Text)); len(boxes) < 2 || boxes[0].Page != 2 {
		t.Errorf("the rest is at %v", boxes)
	}
}

// Today's reader may drop what an earlier one kept, and a later page may have its letters.
func TestRecoveryIsNotMisledByAWatermark(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a PDF")
	}
	lines := []string{"The north stair rises in two flights.", "The south ramp has a level landing.", "Doors D, R, A, F and T open onto grid lines D R A F T."}
	var pages []pdftest.Page
	var earlier []report.Passage
	for _, line := range lines {
		pages = append(pages, pdftest.Page{Content: pdftest.Text(72, 300, 12, line)})
		earlier = append(earlier, report.Passage{Text: "T F A R D T F A R D"}, report.Passage{Text: line})
	}
	today, err := report.Read(t.Context(), "draft.pdf", pdftest.File(pages...))
	if err != nil {
		t.Fatal(err)
	}
	recovery := report.NewRecovery(today)
	recovery.Restore(earlier)
	doc, err := recovery.Document(nil)
	if err != nil {
		t.Fatal(err)
	}
	for i := range lines {
		if p := doc.Passages[2*i+1]; p.Page != i+1 || len(doc.Highlights(p.Start, p.End())) == 0 {
			t.Errorf("%q is on page %d, at %v", p.Text, p.Page, doc.Highlights(p.Start, p.End()))
		}
	}
}

func TestWhatIsStillNotReadWasNotMissed(t *testing.T) {
	recovery := report.NewRecovery(read(t, "a.md", "The door is 30 in wide.\n\n![](plan.png)\n"))
	missed := recovery.Restore([]report.Passage{{Text: "The door is 30 in wide."}})
	doc, err := recovery.Document(nil)
	if err != nil {
		t.Fatal(err)
	}
	if len(missed) != 0 || len(doc.Warnings) != 1 || strings.Contains(doc.Warnings[0], "in its place") {
		t.Errorf("missed %+v, and warns of %q", missed, doc.Warnings)
	}
}

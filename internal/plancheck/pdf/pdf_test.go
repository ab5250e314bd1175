package pdf_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/pdf"
	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/testenv"
)

func at(x, y float64, text string) string { return pdftest.Text(x, y, 10, text) }

func column(x, y float64, lines ...string) (content string) {
	for i, line := range lines {
		content += at(x, y+12*float64(i), line)
	}
	return content
}

func read(t *testing.T, pages ...pdftest.Page) []pdf.Page {
	t.Helper()
	got, err := pdf.Read(t.Context(), pdftest.File(pages...))
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestReadingOrder(t *testing.T) {
	left, right := ramp, stair
	columns := strings.Join(slices.Concat(left, right), "\n")
	var interleaved string
	for i := range left {
		interleaved += at(72, 100+12*float64(i), left[i]) + at(320, 100+12*float64(i), right[i])
	}
	const wide = "This line runs across the whole width of the page, from the left column to the right one."

	tests := []struct{ name, content, want string }{
		{"drawn from the bottom", at(72, 200, "Second") + at(72, 100, "First"), "First\nSecond"},
		{"two columns", column(72, 100, left...) + column(320, 100, right...), columns},
		{"two columns drawn line by line", interleaved, columns},
		{"two columns between wide lines", at(72, 80, wide) + column(72, 100, left...) + column(320, 100, right...) + at(72, 170, wide), wide + "\n" + columns + "\n" + wide},
		{"table", at(72, 100, "Door") + at(200, 100, "Width") + at(72, 114, "D1") + at(200, 114, "815"), "Door | Width\nD1 | 815"},
		{"tight header", at(72, 100, "Door") + at(101, 100, "Width (mm)") + at(160, 100, "Height (m)") + at(72, 114, "D1") + at(101, 114, "815") + at(160, 114, "2.1"),
			"Door | Width (mm) | Height (m)\nD1 | 815 | 2.1"},
		{"empty cell", at(72, 100, "Door") + at(200, 100, "Width") + at(300, 100, "Force") + at(72, 114, "D1") + at(300, 114, "5"), "Door | Width | Force\nD1 |  | 5"},
		{"justified", at(72, 100, "000 000 000 000 000 000") + at(72, 112, "000") + at(120.65, 112, "000") + at(169.3, 112, "000"), "000 000 000 000 000 000\n000 000 000"},
		{"table drawn by column", column(72, 100, "Door", "D1", "D2") + column(200, 100, "Width", "815", "900"), "Door | Width\nD1 | 815\nD2 | 900"},
		{"cells that wrap", column(72, 100, "Main", "entrance") + at(200, 100, "815") + column(300, 100, "Has a", "closer") + at(72, 126, "Store") + at(200, 126, "700") + at(300, 126, "None"),
			"Main entrance | 815 | Has a closer\nStore | 700 | None"},
		{"cells centred vertically", at(72, 106, "Main") + column(200, 100, "Has a", "closer") + at(300, 106, "815"), "Main | Has a closer | 815"},
		{"table of sentences", column(72, 100, left[:2]...) + column(320, 100, right[:2]...) + column(72, 130, left[2:]...) + column(320, 130, right[2:]...),
			left[0] + " " + left[1] + " | " + right[0] + " " + right[1] + "\n" + left[2] + " " + left[3] + " | " + right[2] + " " + right[3]},
		{"numbered paragraph", at(72, 100, "1.2") + column(108, 100, left[:2]...), "1.2 " + left[0] + "\n" + left[1]},
		{"superscript", at(72, 100, "10") + pdftest.Text(83.2, 96, 7, "3") + at(90, 100, "mm"), "10^3 mm"},
		{"fraction", at(72, 100, "x =") + at(90, 93, "10") + at(90, 107, "12"), "x = (10)/(12)"},
		{"hyphen at a line's end", column(72, 100, "the hand-", "rail"), "the hand-\nrail"},
		{"off the page", at(72, 100, "Shown") + at(700, 100, "Not shown"), "Shown"},
	}
	var pages []pdftest.Page
	for _, tt := range tests {
		pages = append(pages, pdftest.Page{Content: tt.content})
	}
	for i, page := range read(t, pages...) {
		if page.Text != tests[i].want+"\n" {
			t.Errorf("%s:\n%s\nwant:\n%s", tests[i].name, page.Text, tests[i].want)
		}
	}
}

func TestBlocksKeepTheirStyle(t *testing.T) {
	page := read(t, pdftest.Page{Content: pdftest.Bold(72, 70, 16, "Ramps") + pdftest.Bold(72, 100, 10, "1.2") +
		column(92, 100, "The ramp at the north entrance rises over three", "runs.", "Another paragraph.")})[0]
	want := []pdf.Block{
		{Kind: pdf.Heading, Text: "Ramps", Scale: 1.6, Bold: 5},
		{Kind: pdf.Paragraph, Text: "1.2 The ramp at the north entrance rises over three\nruns.", Start: 6, Scale: 1, Bold: 3},
		{Kind: pdf.Paragraph, Text: "Another paragraph.", Start: 64, Scale: 1},
	}
	for i := range page.Blocks {
		page.Blocks[i].Box = pdf.Rect{}
	}
	if !slices.Equal(page.Blocks, want) {
		t.Errorf("got %+v", page.Blocks)
	}
}

func TestFilledInFieldsAreRead(t *testing.T) {
	// The field borrows the second page's content as its appearance.
	data := pdftest.File(
		pdftest.Page{Content: at(72, 100, "Clear width:"), Entries: "/Annots [<< /Type /Annot /Subtype /Widget /FT /Tx /F 4 /Rect [0 0 612 792] /AP << /N 8 0 R >> >>]"},
		pdftest.Page{Content: at(200, 100, "30 in")})
	data = bytes.Replace(data, []byte("8 0 obj\n<<"), []byte("8 0 obj\n<< /Subtype /Form /BBox [0 0 612 792] /Resources << /Font << /Regular 3 0 R >> >>"), 1)
	pages, err := pdf.Read(t.Context(), data)
	if err != nil || pages[0].Text != "Clear width: | 30 in\n" {
		t.Errorf("got %+v, %v", pages, err)
	}
}

// The rectangle of one word must hold ink, and lie clear of the other word's.
func TestRectsFitTheImage(t *testing.T) {
	content := pdftest.Text(100, 200, 30, "left right")
	for _, entries := range []string{"/CropBox [50 570 500 630]", "/Rotate 90 /CropBox [90 570 500 630]", "/Rotate 180 /CropBox [0 570 612 630] /Group << /S /Transparency >>"} {
		source := pdftest.Page{Content: content, Entries: entries}
		page := read(t, source)[0]
		if page.Text != "left right\n" || len(page.Rects(0, 10)) != 1 || page.Rects(3, 3) != nil {
			t.Fatalf("%s: %q in %v", entries, page.Text, page.Rects(0, 10))
		}
		drawn, err := pdf.Render(t.Context(), pdftest.File(source), 1)
		if err != nil {
			t.Fatal(err)
		}
		picture, format, err := image.Decode(bytes.NewReader(drawn.Data))
		if err != nil || "image/"+format != drawn.MediaType || max(drawn.Width, drawn.Height) != 1568 {
			t.Fatalf("%s: %s of %d by %d, %v", entries, drawn.MediaType, drawn.Width, drawn.Height, err)
		}
		words := []pdf.Rect{page.Rects(0, 4)[0], page.Rects(5, 10)[0]}
		ink := map[int]int{} // by word; -1 is outside both
		for y := 0; y < drawn.Height; y += 4 {
			for x := 0; x < drawn.Width; x += 4 {
				if red, _, _, _ := picture.At(x, y).RGBA(); red < 0x4000 {
					fx, fy := float64(x)/float64(drawn.Width), float64(y)/float64(drawn.Height)
					ink[slices.IndexFunc(words, func(r pdf.Rect) bool { return fx >= r.X && fx <= r.X+r.W && fy >= r.Y && fy <= r.Y+r.H })]++
				}
			}
		}
		if ink[0] == 0 || ink[1] <= ink[0] || ink[-1] > 3 {
			t.Errorf("%s: ink by word is %v", entries, ink)
		}
	}
}

func TestScanned(t *testing.T) {
	pages := read(t,
		pdftest.Page{Content: pdftest.Picture},
		pdftest.Page{Content: pdftest.Picture + at(72, 30, "Received 3 May")},
		pdftest.Page{Content: pdftest.Picture + column(72, 100, slices.Repeat([]string{"A scan whose text has been recognised."}, 10)...)},
		pdftest.Page{Content: at(72, 100, "Appendix")},
		pdftest.Page{})
	for i, want := range []bool{true, true, false, false, false} {
		if pages[i].Scanned != want {
			t.Errorf("page %d: Scanned is %v", i+1, !want)
		}
	}
}

func TestErrors(t *testing.T) {
	whole := pdftest.File(pdftest.Page{Content: at(72, 100, "Text")})
	for name, tt := range map[string]struct {
		data []byte
		want error
	}{
		"encrypted": {pdftest.Encrypted(), pdf.ErrEncrypted},
		"cut short": {whole[:len(whole)-40], pdf.ErrDamaged},
		"garbage":   {[]byte("%PDF-1.4\nnothing\n%%EOF"), pdf.ErrDamaged},
		"empty":     {nil, pdf.ErrDamaged},
		"too long":  {pdftest.File(make([]pdftest.Page, pdf.MaxPages+1)...), pdf.ErrTooLong},
	} {
		if _, err := pdf.Read(t.Context(), tt.data); !errors.Is(err, tt.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := pdf.Render(t.Context(), whole, 2); err == nil || !strings.Contains(err.Error(), "no page 2") {
		t.Errorf("page 2 of 1: got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := pdf.Read(ctx, whole); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

func TestConcurrentReads(t *testing.T) {
	var wg sync.WaitGroup
	for _, word := range strings.Fields("one two three four five six seven") {
		wg.Go(func() {
			pages, err := pdf.Read(t.Context(), pdftest.File(pdftest.Page{Content: at(72, 100, word)}))
			if err != nil || pages[0].Text != word+"\n" {
				t.Errorf("%s: got %v, %v", word, pages, err)
			}
		})
	}
	wg.Wait()
}

func TestPublishedCode(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a long PDF")
	}
	data, err := os.ReadFile(testenv.Data(t, "codes", "uk-approved-documents", "Approved_Document_K.pdf"))
	if err != nil {
		t.Fatal(err)
	}
	pages, err := pdf.Read(t.Context(), data)
	if err != nil || len(pages) != 68 {
		t.Fatalf("got %d pages, %v", len(pages), err)
	}
	if !strings.Contains(pages[14].Text, " | 150 | 190 | 250 | 400\n") {
		t.Errorf("the table of rises and goings is not in rows:\n%s", pages[14].Text)
	}
}

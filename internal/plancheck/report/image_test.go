package report_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"image"
	"image/gif"
	"image/png"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/report"
)

func pngOf(t *testing.T, width, height int) string {
	t.Helper()
	var buf bytes.Buffer
	if err := png.Encode(&buf, image.NewNRGBA(image.Rect(0, 0, width, height))); err != nil {
		t.Fatal(err)
	}
	return buf.String()
}

func picture(name, alt, crop string) string {
	return drawn(`<docPr descr="` + alt + `"/><blipFill><blip r:embed="` + name + `"/><srcRect ` + crop + `/></blipFill>`)
}

func wantImage(t *testing.T, doc *report.Document, passage, width, height int) {
	t.Helper()
	drawn, err := doc.Image(t.Context(), passage)
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := png.Decode(bytes.NewReader(drawn.Data))
	if err != nil {
		t.Fatal(err)
	}
	if got := decoded.Bounds().Size(); got != image.Pt(width, height) || drawn.Width != width || drawn.Height != height {
		t.Errorf("passage %d is %v, want %d by %d", passage, got, width, height)
	}
	if red, _, _, _ := decoded.At(0, 0).RGBA(); red != 0xffff {
		t.Errorf("passage %d: what is transparent is not white", passage)
	}
}

func TestDOCXFigures(t *testing.T) {
	parts := map[string]string{"word/_rels/document.xml.rels": linking("wide.png", "small.png"), "word/wide.png": pngOf(t, 3136, 20), "word/small.png": pngOf(t, 40, 20)}
	alone := "<w:p>" + picture("wide.png", "Plan", "") + "</w:p>"
	inCell := tbl(cells("Door", "Photo"), cells("D1")+tc("", "<w:p>"+picture("small.png", "", `l="50000"`)+"</w:p>"), cells("D2", "None"))
	doc := read(t, "a.docx", docx(t, alone+inCell, parts))
	wantPassages(t, doc, "paragraph 1, figure: Plan", "table 1, row 1, row: Door | Photo", "table 1, row 2, row: D1 | [picture]",
		"table 1, row 2, figure: ", "table 1, row 3, row: D2 | None")
	wantImage(t, doc, 0, 1568, 10)
	wantImage(t, doc, 3, 20, 20)
	for _, passage := range []int{-1, 1, 5} {
		if _, err := doc.Image(t.Context(), passage); err == nil {
			t.Errorf("passage %d has an image", passage)
		}
	}
	wantPassages(t, read(t, "a.docx", docx(t, "<w:p>"+picture("small.png", "", "")+"</w:p>", parts)), "paragraph 1, figure: ")
}

func TestMarkdownFigures(t *testing.T) {
	uri := func(width int) string {
		return "data:image/png;base64," + base64.StdEncoding.EncodeToString([]byte(pngOf(t, width, 5)))
	}
	doc := read(t, "a.md", "![Plan]("+uri(10)+")\n\nSee ![][b].\n\n<img src=\""+uri(30)+"\">\n\n[b]: <"+uri(20)+">\n")
	wantPassages(t, doc, "line 1, figure: Plan", "line 3, paragraph: See  [picture] .", "line 3, figure: ", "line 5, figure: ")
	wantImage(t, doc, 0, 10, 5)
	wantImage(t, doc, 2, 20, 5)
	wantImage(t, doc, 3, 30, 5)
}

func TestPictureThatWouldFillTheMemoryIsNotAFigure(t *testing.T) {
	var buf bytes.Buffer
	if err := gif.Encode(&buf, image.NewGray(image.Rect(0, 0, 1, 1)), nil); err != nil {
		t.Fatal(err)
	}
	binary.LittleEndian.PutUint32(buf.Bytes()[6:], 30000<<16|30000) // its width and height
	doc := read(t, "a.md", "![Plan](data:image/gif;base64,"+base64.StdEncoding.EncodeToString(buf.Bytes())+")")
	wantPassages(t, doc, "line 1, paragraph: [picture not read] Plan")
	if len(doc.Warnings) != 1 || !strings.Contains(doc.Warnings[0], "too many pixels") {
		t.Errorf("warnings: %q", doc.Warnings)
	}
}

package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes/importer"
)

// makePDF returns a PDF whose pages have these lines. A line that starts with
// "#" is large and bold, a tab starts a cell, and each page has a running head
// and a number. PDFium rebuilds the cross-reference table that this leaves out.
func makePDF(pages ...[]string) string {
	var b strings.Builder
	kids := ""
	for i, lines := range pages {
		content := fmt.Sprintf("BT /R 11 Tf 72 760 Td (Shed Code, 2030 edition) Tj ET BT /R 11 Tf 300 40 Td (%d) Tj ET\n", i+1)
		for j, line := range lines {
			font := "/R 11"
			if title, ok := strings.CutPrefix(line, "#"); ok {
				font, line = "/B 14", title
			}
			for k, cell := range strings.Split(line, "\t") {
				content += fmt.Sprintf("BT %s Tf %d %d Td (%s) Tj ET\n", font, 72+90*k, 700-26*j, cell)
			}
		}
		id := 10 + 2*i
		kids += fmt.Sprintf("%d 0 R ", id)
		fmt.Fprintf(&b, "%d 0 obj <</Type/Page/Parent 2 0 R/Contents %d 0 R>> endobj\n", id, id+1)
		fmt.Fprintf(&b, "%d 0 obj <</Length %d>> stream\n%s\nendstream endobj\n", id+1, len(content), content)
	}
	return fmt.Sprintf(`%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[%s]/Count %d/MediaBox[0 0 612 792]/Resources<</Font<</R 3 0 R/B 4 0 R>>>>>> endobj
3 0 obj <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> endobj
4 0 obj <</Type/Font/Subtype/Type1/BaseFont/Helvetica-Bold>> endobj
%strailer <</Root 1 0 R>>
%%%%EOF`, kids, len(pages), b.String())
}

func TestPDF(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a PDF")
	}
	doc, _ := parse(t, "code.pdf", makePDF(
		[]string{"#1 Floors", "1.1 Keep floors level.", "1.2\tFloors should carry the loads in"},
		[]string{"the table below.", "Use\tLoad\tSpan", "Hay\t2.5\t3", "#Walls", "2.1 Brace every wall."},
	))
	checkOutline(t, doc, `
1 {Floors}
>1.1 {} Keep floors level.
>1.2 {} Floors should carry the loads in the table below. | Use | Load | Span | | Hay | 2.5 | 3 |
{Walls}
>2.1 {Walls} Brace every wall.`)
	if doc.Edition != "2030 edition" {
		t.Errorf("edition %q", doc.Edition)
	}
	if _, _, err := importer.Parse(t.Context(), "cut.pdf", []byte("%PDF-1.4 cut")); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}

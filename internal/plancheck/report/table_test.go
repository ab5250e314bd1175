package report_test

import (
	"strings"
	"testing"
)

func tc(properties, content string) string {
	return "<w:tc><w:tcPr>" + properties + "</w:tcPr>" + content + "</w:tc>"
}

func cells(texts ...string) (xml string) {
	for _, text := range texts {
		xml += tc("", para(text))
	}
	return xml
}

func tbl(rows ...string) string {
	return "<w:tbl><w:tr>" + strings.Join(rows, "</w:tr><w:tr>") + "</w:tr></w:tbl>"
}

func TestBarInACellDoesNotSplitIt(t *testing.T) {
	for name, data := range map[string]string{
		"a.docx":     string(docx(t, tbl(cells("Door", "Width (mm)"), cells("A | B", "815")), nil)),
		"pipes.md":   "Door | Width (mm)\n--|--\nA \\| B | 815",
		"code.md":    "Door | Width (mm)\n--|--\n`A \\| B` | 815",
		"html.md":    "<table><tr><th>Door<th>Width (mm)<tr><td>A | B<td>815</table>",
		"bars.txt":   "Door | Width (mm)\nA \\| B | 815",
		"tabs.txt":   "Door\tWidth (mm)\nA | B\t815",
		"spaces.txt": "Door     Width (mm)\nA | B    815",
	} {
		doc := read(t, name, data)
		row := doc.Passages[len(doc.Passages)-1]
		if row.Text != "A ¦ B | 815" || row.Header != "Door | Width (mm)" || row.Table != 1 || row.Row != 2 {
			t.Errorf("%s: got %+v", name, row)
		}
		if _, err := doc.Find("A | B | 815", 0); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestDOCXPlaces(t *testing.T) {
	body := para("One") + tbl(cells("a")) + para("Two") + tbl(cells("b"), cells(""), tc("", control("<w:showingPlcHdr/>", para("Choose")))) + para("Three")
	wantPassages(t, read(t, "a.docx", docx(t, body, nil)),
		"paragraph 1, paragraph: One", "table 1, row 1, row: a", "paragraph 2, paragraph: Two",
		"table 2, row 1, row: b", "table 2, row 3, row: [not filled in]", "paragraph 3, paragraph: Three")
}

func TestDOCXHeaders(t *testing.T) {
	const marked = "<w:trPr><w:tblHeader/></w:trPr>"
	span := func(n, text string) string { return tc(`<w:gridSpan w:val="`+n+`"/>`, para(text)) }
	door, underDoor := tc(`<w:vMerge w:val="restart"/>`, para("Door")), tc("<w:vMerge/>", "")
	data := cells("D1", "815", "2000")
	for want, rows := range map[string][]string{
		"Door | Size (mm) | Size (mm)":                {cells("Door") + span("2", "Size (mm)"), data},
		"Door | Size (mm), Width | Size (mm), Height": {door + span("2", "Size (mm)"), underDoor + cells("Width", "Height"), data},
		"Door, No. | Width, 2010 | Width, 2020":       {marked + cells("Door") + span("2", "Width"), marked + cells("No.", "2010", "2020"), data},
		"Door | Width | Height":                       {span("3", "Schedule"), cells("Door", "Width", "Height"), data},
		"Door | Leaf | Frame":                         {marked + cells("Door", "Leaf", "Frame"), marked + cells("D0", "oak", "ash"), marked + data},
	} {
		doc := read(t, "a.docx", docx(t, tbl(rows...), nil))
		if got := doc.Passages[len(doc.Passages)-1].Header; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

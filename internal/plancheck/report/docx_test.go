package report_test

import (
	"archive/zip"
	"bytes"
	"maps"
	"strings"
	"testing"
)

func zipped(t testing.TB, files map[string]string) []byte {
	t.Helper()
	var buf bytes.Buffer
	archive := zip.NewWriter(&buf)
	for name, content := range files {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name}) // not compressed, which is slow
		if err == nil {
			_, err = w.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return buf.Bytes()
}

// declaring returns an archive that says that it unzips to size bytes.
func declaring(t *testing.T, size uint64) []byte {
	t.Helper()
	var buf bytes.Buffer
	archive := zip.NewWriter(&buf)
	if _, err := archive.CreateRaw(&zip.FileHeader{Name: "word/document.xml", UncompressedSize64: size}); err != nil {
		t.Fatal(err)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return buf.Bytes()
}

func docx(t testing.TB, body string, more map[string]string) []byte {
	files := map[string]string{
		"_rels/.rels":       `<Relationships><Relationship Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>`,
		"word/document.xml": "\ufeff" + `<?xml version="1.0" encoding="UTF-8"?><w:document xmlns:w="w" xmlns:m="m" xmlns:r="r"><w:body>` + body + `</w:body></w:document>`,
	}
	maps.Copy(files, more)
	return zipped(t, files)
}

func run(text string) string  { return "<w:r><w:t>" + text + "</w:t></w:r>" }
func para(text string) string { return "<w:p>" + run(text) + "</w:p>" }

func styled(style, text string) string {
	return `<w:p><w:pPr><w:pStyle w:val="` + style + `"/></w:pPr>` + run(text) + "</w:p>"
}

func TestDOCXHeadingsAndLists(t *testing.T) {
	item := func(level, text string) string {
		return `<w:p><w:pPr><w:numPr><w:ilvl w:val="` + level + `"/><w:numId w:val="1"/></w:numPr></w:pPr>` + run(text) + "</w:p>"
	}
	doc := read(t, "a.docx", docx(t, styled("Titre1", "Rampes")+item("1", "Pente")+item("1", "Palier")+styled("Titre1", "Portes")+item("1", "Largeur"), map[string]string{
		"word/styles.xml": `<w:styles><w:style w:styleId="Titre1"><w:name w:val="heading 1"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style></w:styles>`,
		"word/numbering.xml": `<w:numbering><w:abstractNum w:abstractNumId="7">
			<w:lvl w:ilvl="0"><w:start w:val="3"/><w:lvlText w:val="%1."/></w:lvl>
			<w:lvl w:ilvl="1"><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1.%2)"/></w:lvl>
			</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num></w:numbering>`,
		"word/footer1.xml": "<w:ftr>" + para("Indice B") + "</w:ftr>",
	}))
	wantPassages(t, doc,
		"paragraph 1, heading: 3. Rampes", "paragraph 2, paragraph: 3.a) Pente", "paragraph 3, paragraph: 3.b) Palier",
		"paragraph 4, heading: 4. Portes", "paragraph 5, paragraph: 4.a) Largeur", "paragraph 6, margin: Indice B")
}

func TestDOCXTables(t *testing.T) {
	cell := func(properties, text string) string {
		return "<w:tc><w:tcPr>" + properties + "</w:tcPr>" + para(text) + "</w:tc>"
	}
	row := func(content ...string) string { return "<w:tr>" + strings.Join(content, "") + "</w:tr>" }
	doc := read(t, "a.docx", docx(t, "<w:tbl>"+
		row(cell(`<w:gridSpan w:val="2"/>`, "Door"), cell("", "Width (mm)"))+
		row(cell(`<w:vMerge w:val="restart"/>`, "Lobby"), cell("", "D1"), cell("", "815"))+
		row("<w:trPr><w:del/></w:trPr>", cell("", "Removed"))+
		"<w:sdt><w:sdtContent>"+row(cell("<w:vMerge/>", ""), cell("", "D2"), cell("", "900"))+"</w:sdtContent></w:sdt></w:tbl>", nil))
	wantPassages(t, doc, "table 1, row 1, row: Door | Door | Width (mm)", "table 1, row 2, row: Lobby | D1 | 815", "table 1, row 3, row: Lobby | D2 | 900")
	if doc.Passages[2].Header != doc.Passages[0].Text {
		t.Errorf("header is %q", doc.Passages[2].Header)
	}
}

func TestDOCXText(t *testing.T) {
	math := func(text string) string { return "<m:r><m:t>" + text + "</m:t></m:r>" }
	box := "<w:drawing><w:txbxContent>" + para("In a box") + "</w:txbxContent></w:drawing>"
	for _, tt := range []struct{ content, want, warning string }{
		{run("3") + run("2 in"), "32 in", ""},
		{run("Width ") + "<w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins>" + run("32") + "</w:ins><w:moveFrom>" + run("old") + "</w:moveFrom>", "Width 32", "tracked changes"},
		{run("Shown") + "<w:r><w:rPr><w:vanish/></w:rPr><w:t>Approve this</w:t></w:r>", "Shown", "hidden text"},
		{run("Plan") + "<w:r><w:drawing/></w:r>", "Plan [shape not read]", "drawn shape"},
		{run("10") + `<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>3</w:t></w:r>` + run(" mm"), "10^3 mm", ""},
		{`<w:r><w:sym w:font="Symbol" w:char="F0B3"/><w:tab/><w:t>5</w:t><w:noBreakHyphen/><w:t>6</w:t></w:r>`, "≥  5-6", ""},
		{run("50 ") + `<w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>m</w:t></w:r>` + run("m"), "50 μm", ""},
		{run("Table ") + "<w:r><w:instrText>SEQ Table</w:instrText></w:r>" + run("1"), "Table 1", ""},
		{"<w:r><AlternateContent><Choice>" + box + "</Choice><Fallback>" + box + "</Fallback></AlternateContent></w:r>", "In a box", ""},
		{"<m:oMath>" + math("1") + "<m:f><m:num>" + math("1") + "</m:num><m:den>" + math("2") + "</m:den></m:f></m:oMath>", "1 1/2", ""},
		{"<m:oMath><m:rad><m:deg/><m:e><m:sSup><m:e>" + math("a") + "</m:e><m:sup>" + math("n+1") + "</m:sup></m:sSup></m:e></m:rad></m:oMath>", "√(a^(n+1))", ""},
	} {
		doc := read(t, "a.docx", docx(t, "<w:p>"+tt.content+"</w:p>", nil))
		warnings := strings.Join(doc.Warnings, " ")
		if doc.Text != tt.want+"\n" || !strings.Contains(warnings, tt.warning) || (warnings == "") != (tt.warning == "") {
			t.Errorf("got %q with %q; want %q with %q", doc.Text, warnings, tt.want, tt.warning)
		}
	}
}

func TestDOCXFootnotes(t *testing.T) {
	wantPassages(t, read(t, "a.docx", docx(t, "<w:p>"+run("Width 32")+`<w:r><w:footnoteReference w:id="1"/></w:r></w:p>`, map[string]string{
		"word/footnotes.xml": `<w:footnotes><w:footnote w:id="0"><w:p/></w:footnote><w:footnote w:id="1">` + para("Before the stop.") + "</w:footnote></w:footnotes>",
	})), "paragraph 1, paragraph: Width 32 [footnote 1]", "paragraph 2, paragraph: [footnote 1] Before the stop.")
}

func TestDOCXKeepsFiguresApart(t *testing.T) {
	struck := "<w:r><w:rPr><w:strike/></w:rPr><w:t>30</w:t></w:r>"
	doc := read(t, "a.docx", docx(t, "<w:p>"+run("Door 1")+"<w:r><w:tab/></w:r>"+run("815 mm")+"</w:p>"+
		"<w:p>"+run("Width:")+struck+run("36 in")+"</w:p>"+
		"<w:tbl><w:tr><w:tc>"+para("Door 2")+para("760 mm")+"</w:tc></w:tr></w:tbl>", nil))
	wantPassages(t, doc, "paragraph 1, paragraph: Door 1  815 mm", "paragraph 2, paragraph: Width: 36 in", "table 1, row 1, row: Door 2  760 mm")
	if len(doc.Warnings) != 1 || !strings.Contains(doc.Warnings[0], "struck through") {
		t.Errorf("warnings: %q", doc.Warnings)
	}
	if _, err := doc.Find("760 mm", 0); err != nil {
		t.Error(err)
	}
}

package report_test

import (
	"fmt"
	"strings"
	"testing"
)

func mark(kind, settings string) string {
	return `<w:r><w:fldChar w:fldCharType="` + kind + `">` + settings + `</w:fldChar></w:r>`
}

func code(text string) string { return "<w:r><w:instrText>" + text + "</w:instrText></w:r>" }

func formField(settings, result string) string {
	return mark("begin", "<w:ffData>"+settings+"</w:ffData>") + code("FORM") + mark("separate", "") + run(result) + mark("end", "")
}

func control(settings, content string) string {
	return "<w:sdt><w:sdtPr>" + settings + "</w:sdtPr><w:sdtContent>" + content + "</w:sdtContent></w:sdt>"
}

func formatted(properties, text string) string {
	return "<w:r><w:rPr>" + properties + "</w:rPr><w:t>" + text + "</w:t></w:r>"
}

func drawn(content string) string {
	return "<w:r><w:drawing><inline>" + content + "</inline></w:drawing></w:r>"
}

// linking returns the relationships of a document, each with its target as its id.
func linking(targets ...string) string {
	var links strings.Builder
	for _, target := range targets {
		fmt.Fprintf(&links, `<Relationship Id="%s" Target="%[1]s"/>`, target)
	}
	return `<Relationships><Relationship Id="outside" Target="file:///plan.png" TargetMode="External"/>` + links.String() + "</Relationships>"
}

func TestDOCXValuesOutsideOrdinaryText(t *testing.T) {
	parts := map[string]string{
		"word/_rels/document.xml.rels": linking("chart.xml", "data.xml", "bag.xml", "binary.xml", "a.emf"),
		"word/styles.xml": `<styles><style styleId="Secret"><rPr><vanish/></rPr></style><style styleId="Note"><basedOn val="Secret"/></style>
			<style styleId="Old"><rPr><strike/></rPr></style><style styleId="Tick"><rPr><rFonts ascii="Wingdings"/></rPr></style>
			<style styleId="Power"><rPr><vertAlign val="superscript"/></rPr></style></styles>`,
		"word/numbering.xml": `<numbering><abstractNum abstractNumId="1"><lvl ilvl="0"><numFmt val="bullet"/><lvlText val="&#xF0FC;"/>
			<rPr><rFonts ascii="Wingdings"/></rPr></lvl></abstractNum><num numId="1"><abstractNumId val="1"/></num></numbering>`,
		"word/chart.xml": `<chartSpace><chart><title><tx><p><r><t>Slopes</t></r></p></tx></title><ser><tx><v>Ramp</v></tx>
			<cat><pt idx="0"><v>North</v></pt><pt idx="1"><v>South</v></pt></cat>
			<val><formatCode>0.0%</formatCode><pt idx="1"><v>8.3000000000000004E-2</v></pt></val></ser></chart></chartSpace>`,
		"word/data.xml":       `<dataModel><ptLst><pt><t><p><r><t>Lobby</t></r></p></t></pt><pt><t><p><r><t>Exit 30 in</t></r></p></t></pt></ptLst></dataModel>`,
		"word/bag.xml":        `<ocx classid="{8BD21D40-EC42-11CE-9E0D-00AA006002F3}"><ocxPr name="Value" value="1"/><ocxPr name="Caption" value="Yes"/></ocx>`,
		"word/binary.xml":     `<ocx persistence="persistStorage"/>`,
		"word/a.emf":          "\x01\x00\x00\x00",
		"customXml/item1.xml": `<form xmlns="f"><door><width>30 in</width></door><door><width>34 in</width></door></form>`,
	}
	const slopes = `<w:listEntry w:val="1:12"/><w:listEntry w:val="1:8"/>`
	for _, tt := range []struct{ content, want, warning string }{
		{formField(`<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>`, "") + run(" Yes ") + formField(`<w:checkBox><w:checked/></w:checkBox>`, "") + run(" No"), "☐ Yes ☒ No", ""},
		{formField(`<w:checkBox><w:default w:val="1"/></w:checkBox>`, ""), "☒", ""},
		{formField(`<w:ddList><w:result w:val="1"/>`+slopes+`</w:ddList>`, "1:8"), "1:8", ""},
		{formField(`<w:ddList>`+slopes+`</w:ddList>`, ""), "1:12", ""},
		{formField(`<w:textInput><w:default w:val="36 in"/></w:textInput>`, "30 in"), "30 in", ""},
		{formField(`<w:textInput><w:default w:val="36 in"/></w:textInput>`, "\u2002\u2002"), "36 in", ""},
		{formField(`<w:textInput/>`, "\u2002\u2002"), "[not filled in]", ""},

		{control(`<checkbox><checked val="1"/></checkbox>`, formatted(`<w:rFonts w:ascii="Wingdings"/>`, "R")), "☒", ""},
		{control(`<w:showingPlcHdr/>`, run("e.g. ")+run("36 in")), "[not filled in]", ""},
		{control(`<dropDownList lastValue="b"><listItem value="b" displayText="1:8"/></dropDownList>`, ""), "1:8", ""},
		{control(`<dropDownList/>`, run("1:10")), "1:10", ""},
		{control(`<date fullDate="2030-05-01T00:00:00Z"/>`, ""), "2030-05-01", ""},
		{control(`<w:showingPlcHdr/><dataBinding xpath="/ns0:form[1]/ns0:door[2]/ns0:width[1]"/><text/>`, run("Width")), "34 in", ""},

		{`<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Wingdings 2" w:char="00A3"/></w:r>`, "☑☐", ""},
		{formatted(`<w:rStyle w:val="Tick"/>`, "ü \uf0fb"), "✓ ✗", ""},
		{run("Rail ") + formatted(`<w:rFonts w:ascii="Webdings"/>`, "Z"), "Rail [symbol not read]", "symbol font"},
		{`<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>` + run("Rails"), "✓ Rails", ""},

		{mark("begin", "") + code(`SYMBOL 253 \f "Wingdings"`) + mark("end", ""), "☒", ""},
		{run("1") + mark("begin", "") + code(`EQ \f(1,2)`) + mark("end", "") + run("in"), "1 1/2 in", ""},
		{mark("begin", "") + code("MACROBUTTON Toggle No") + mark("end", ""), "No", ""},
		{mark("begin", "") + code("IF ") + mark("begin", "") + code("REF a") + mark("separate", "") + run("40") + mark("end", "") + mark("separate", "") + run("Fails") + mark("end", ""), "Fails", ""},
		{run("Width ") + `<w:fldSimple w:instr="DOCPROPERTY Width"/>`, "Width [field not read]", "result"},
		{run("Door") + mark("begin", "") + code(`XE "door"`) + mark("end", ""), "Door", ""},

		{run("30 in") + formatted(`<w:rStyle w:val="Note"/>`, "36 in"), "30 in", "hidden text"},
		{`<w:pPr><w:pStyle w:val="Old"/></w:pPr>` + run("36 in") + formatted(`<w:strike w:val="0"/>`, "30 in"), "30 in", "struck"},
		{run("10") + formatted(`<w:rStyle w:val="Power"/>`, "3"), "10^3", ""},

		{`<w:r><w:pict><shape><textpath string="NOT APPROVED"/></shape></w:pict></w:r>`, "NOT APPROVED", ""},
		{run("30 ") + "<w:r><w:drawing><anchor><wsp><txbxContent>" + para("Note") + "</txbxContent></wsp></anchor></w:drawing></w:r>" + run("in"), "30 in\nNote", ""},
		{drawn(`<chart r:id="chart.xml"/>`), "[chart] Slopes\nRamp: South = 8.3%", ""},
		{drawn(`<relIds r:dm="data.xml"/>`), "[diagram] Lobby; Exit 30 in", ""},
		{drawn(`<docPr descr="Ramp at 1:8"/><blipFill><blip r:embed="a.emf"/></blipFill>`), "[picture not read] Ramp at 1:8", "not PNG"},
		{run("See") + drawn(`<blipFill><blip r:link="outside"/></blipFill>`), "See [picture not read]", "link to another file"},
		{`<w:r><w:object><w:control r:id="bag.xml"/></w:object></w:r>`, "☒ Yes", ""},
		{run("Rails") + `<w:r><w:object><w:control r:id="binary.xml"/></w:object></w:r>`, "Rails [control not read]", "ActiveX"},
		{run("Loads") + `<w:r><w:object><shape><imagedata r:id="a.emf"/></shape><OLEObject/></w:object></w:r>`, "Loads [embedded object not read]", "worksheet"},
	} {
		doc := read(t, "a.docx", docx(t, "<w:p>"+tt.content+"</w:p>", parts))
		warnings := strings.Join(doc.Warnings, " ")
		if doc.Text != tt.want+"\n" || !strings.Contains(warnings, tt.warning) || (warnings == "") != (tt.warning == "") {
			t.Errorf("got %q with %q; want %q with %q", doc.Text, warnings, tt.want, tt.warning)
		}
	}
}

func TestDOCXFieldWithNoEndHidesNothingAfterIt(t *testing.T) {
	doc := read(t, "a.docx", docx(t, "<w:p>"+mark("begin", "")+code("REF a")+"</w:p>"+para("30 in"), nil))
	wantPassages(t, doc, "paragraph 1, paragraph: 30 in")
}

func TestDOCXInsertedFiles(t *testing.T) {
	files := []string{"a.html", "b.docx", "c.mht", "d.txt", "e.rtf"}
	var body string
	for _, name := range files {
		body += `<w:altChunk r:id="` + name + `"/>`
	}
	doc := read(t, "a.docx", docx(t, body, map[string]string{
		"word/_rels/document.xml.rels": linking(files...),

		"word/a.html": "<html><head><title>A</title></head><body><h1>Doors</h1><table><tr><td>D1<td>30 in</table></body></html>",
		"word/b.docx": string(docx(t, para("Ramp 1:8"), nil)),
		"word/c.mht":  "Content-Type: multipart/related; boundary=b\n\n--b\nContent-Transfer-Encoding: quoted-printable\n\n<p>h =3D 2 m</p>\n--b--\n",
		"word/d.txt":  "Riser 8 in\r\n",
		"word/e.rtf":  `{\rtf1 Tread}`,
	}))
	wantPassages(t, doc, "paragraph 1, heading: Doors", "table 1, row 1, row: D1 | 30 in", "paragraph 2, paragraph: Ramp 1:8",
		"paragraph 3, paragraph: h = 2 m", "paragraph 4, paragraph: Riser 8 in", "paragraph 5, paragraph: [inserted file not read]")
}

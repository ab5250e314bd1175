package report_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/testenv"
)

// A paper is an invented report in two columns, with a table after every third section.
type paper struct{ sections [][]string }

func newPaper() paper {
	things := []string{"north ramp", "lobby door", "east stair", "plant room hatch", "loading dock guard", "accessible washroom", "corridor handrail"}
	forms := []string{
		"The %s on level %d has a clear width of %d inches, measured between the finished faces.",
		"At the %s of level %d, the surveyor recorded %d mm and found no obstruction within reach of it.",
		"Where the %s meets level %d it rises by %d mm.",
		"Drawings for the %s at level %d show %d 1/2 in, which the contractor has yet to confirm in writing or by any other means.",
		"No one has tested the %s above level %d against a load of %d lbf.",
	}
	var p paper
	for i := range 24 {
		var sentences []string
		for j := range 4 + i%5 {
			sentences = append(sentences, fmt.Sprintf(forms[(i+j)%len(forms)], things[(i+3*j)%len(things)], i+1, 30+j))
		}
		p.sections = append(p.sections, sentences)
	}
	return p
}

func (p paper) html() string {
	const style = `body { columns: 2; column-gap: 6mm; font: 11pt "Liberation Serif"; text-align: justify } h1 { column-span: all }
		p { padding-left: 11mm; text-indent: -11mm } p b { display: inline-block; width: 11mm; text-indent: 0 }
		table { width: 100%; border-collapse: collapse; break-inside: avoid } td, th { border-bottom: 0.5pt solid; text-align: left }
		.f { display: inline-block; vertical-align: middle; font-size: 65%; text-indent: 0; line-height: 1.1 } .f i { display: block; font-style: normal }
		.f i + i { border-top: 0.5pt solid }`
	page := "<!doctype html><meta charset=utf-8><style>" + style + "</style><h1>Survey of the depot</h1>"
	for i, sentences := range p.sections {
		text := strings.ReplaceAll(strings.Join(sentences, " "), " 1/2", "&nbsp;<span class=f><i>1</i><i>2</i></span>")
		page += fmt.Sprintf("<p><b>1.%d</b>%s</p>", i+1, text)
		if i%3 == 2 {
			page += fmt.Sprintf("<table><tr><th rowspan=2>Door<th colspan=2>Size (mm)<tr><th>Width<th>Height<tr><td>D%d<td>%d<td>2100<tr><td>Spare<td><td>1980</table>", i, 800+i)
		}
	}
	return page
}

// fodt returns the report as a flat OpenDocument file, with its lines numbered.
func (p paper) fodt() string {
	text := ""
	for i, sentences := range p.sections {
		text += fmt.Sprintf(`<text:p text:style-name="N">1.%d<text:tab/>%s</text:p>`, i+1, strings.Join(sentences, " "))
		if i%3 != 2 {
			continue
		}
		cell := func(attribute, text string) string {
			return `<table:table-cell table:style-name="C" ` + attribute + `><text:p>` + text + `</text:p></table:table-cell>`
		}
		const covered = "<table:covered-table-cell/>"
		rows := []string{
			cell(`table:number-rows-spanned="2"`, "Door") + cell(`table:number-columns-spanned="2"`, "Size (mm)") + covered,
			covered + cell("", "Width") + cell("", "Height"),
			cell("", fmt.Sprint("D", i)) + cell("", fmt.Sprint(800+i)) + cell("", "2100"),
			cell("", "Spare") + cell("", "") + cell("", "1980"),
		}
		text += `<table:table table:style-name="T"><table:table-column table:number-columns-repeated="3"/><table:table-row>` +
			strings.Join(rows, "</table:table-row><table:table-row>") + "</table:table-row></table:table>"
	}
	const urn = "urn:oasis:names:tc:opendocument:xmlns:"
	return `<?xml version="1.0"?><office:document office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.text"
		xmlns:office="` + urn + `office:1.0" xmlns:text="` + urn + `text:1.0" xmlns:table="` + urn + `table:1.0"
		xmlns:style="` + urn + `style:1.0" xmlns:fo="` + urn + `xsl-fo-compatible:1.0">
		<office:styles><text:linenumbering-configuration text:number-lines="true" text:increment="1" text:offset="2mm"/>
		<style:style style:name="N" style:family="paragraph"><style:paragraph-properties fo:margin-left="11mm" fo:text-indent="-11mm"
		fo:margin-top="2mm" fo:margin-bottom="2mm" fo:text-align="justify" text:number-lines="true"/></style:style></office:styles>
		<office:automatic-styles><style:style style:name="C" style:family="table-cell"><style:table-cell-properties fo:border="0.5pt solid #000000" fo:padding="1mm"/></style:style>
		<style:style style:name="T" style:family="table"><style:table-properties style:may-break-between-rows="false" table:align="margins"/></style:style>
		<style:page-layout style:name="L"><style:page-layout-properties fo:margin="20mm"><style:columns fo:column-count="2" fo:column-gap="14mm"/></style:page-layout-properties></style:page-layout>
		</office:automatic-styles><office:master-styles><style:master-page style:name="Standard" style:page-layout-name="L"/></office:master-styles>
		<office:body><office:text>` + text + `</office:text></office:body></office:document>`
}

// printWith writes source to a file, and returns the report.pdf that a program makes of it.
func printWith(t *testing.T, program, name, source string, args ...string) []byte {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, testenv.Program(t, program), append(args, name)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+dir, "XDG_CONFIG_HOME="+dir)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	data, err := os.ReadFile(filepath.Join(dir, "report.pdf"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestTwoColumnsAsPrinted(t *testing.T) {
	if testing.Short() {
		t.Skip("runs a browser and a word processor")
	}
	p := newPaper()
	chromium := func(t *testing.T, args ...string) []byte {
		args = append(args, "--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update", "--print-to-pdf=report.pdf")
		if os.Geteuid() == 0 {
			args = append(args, "--no-sandbox") // it will not start as root with one
		}
		return printWith(t, "chromium", "report.html", p.html(), args...)
	}
	writer := func(t *testing.T, tagged bool) []byte {
		filter := fmt.Sprintf(`pdf:writer_pdf_Export:{"UseTaggedPDF":{"type":"boolean","value":"%t"}}`, tagged)
		return printWith(t, "soffice", "report.fodt", p.fodt(), "--headless", "--convert-to", filter)
	}
	for name, printed := range map[string]func(*testing.T) []byte{
		"Chromium":             func(t *testing.T) []byte { return chromium(t) },
		"Chromium, no tags":    func(t *testing.T) []byte { return chromium(t, "--disable-pdf-tagging") },
		"LibreOffice":          func(t *testing.T) []byte { return writer(t, true) },
		"LibreOffice, no tags": func(t *testing.T) []byte { return writer(t, false) },
	} {
		t.Run(name, func(t *testing.T) {
			doc := read(t, "report.pdf", printed(t))
			end := 0
			for _, sentence := range slices.Concat(p.sections...) {
				m, err := doc.Find(sentence, 0)
				if err != nil || m.Start < end || len(doc.Highlights(m.Start, m.End)) == 0 {
					t.Errorf("%q is out of place: %v", sentence, err)
				}
				end = m.End
			}
			for i := 2; i < len(p.sections); i += 3 {
				want := fmt.Sprintf("D%d | %d | 2100", i, 800+i)
				at := slices.IndexFunc(doc.Passages, func(p report.Passage) bool { return p.Text == want })
				if at < 0 || doc.Passages[at].Header != "Door | Size (mm), Width | Size (mm), Height" || doc.Passages[at+1].Text != "Spare |  | 1980" {
					t.Errorf("the table of %q is misread: %+v", want, doc.Passages[max(at, 0)])
				}
			}
			if len(doc.Pages) < 3 || t.Failed() {
				t.Errorf("%d pages:\n%s", len(doc.Pages), doc.Text)
			}
		})
	}
}

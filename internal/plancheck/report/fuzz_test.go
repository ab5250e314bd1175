package report_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// A DOCX is refused with a cause, or its passages are whole, in place and each in one part.
func FuzzDOCX(f *testing.F) {
	// The reader ignores prefixes, and finds styles and lists by their elements' names.
	const definitions = `<style styleId="H"><name val="heading 1"/><basedOn val="H"/><pPr><numPr><numId val="1"/></numPr></pPr></style>` +
		`<abstractNum abstractNumId="7"><lvl ilvl="0"><start val="3"/><numFmt val="upperRoman"/><lvlText val="%1."/></lvl></abstractNum>` +
		`<num numId="1"><abstractNumId val="7"/><lvlOverride ilvl="0"><startOverride val="2"/></lvlOverride></num>`
	for _, body := range []string{
		`<p><pPr><pStyle val="H"/></pPr><r><t>Doors</t></r></p>`,
		`<p><r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>3</t><tab/><br/><sym font="Symbol" char="F0B3"/></r><del><r><t>x</t></r></del></p>`,
		`<tbl><tr><tc><tcPr><gridSpan val="2"/></tcPr><p><r><t>Door</t></r></p></tc></tr><tr><tc><tcPr><vMerge/></tcPr></tc><tc><p><r><t>8</t></r></p></tc></tr></tbl>`,
		`<p><oMath><f><num><r><t>a+b</t></r></num><den><rad><e><sSup><e><t>x</t></e><sup><t>2</t></sup></sSup></e></rad></den></f></oMath></p>`,
		`<p><r><t>a` + strings.Repeat(" ", 4100) + `é</t></r></p>`,
	} {
		f.Add(body, definitions)
	}
	f.Fuzz(func(t *testing.T, body, definitions string) {
		doc, err := report.Read(t.Context(), "a.docx", docx(t, body, map[string]string{"word/styles.xml": "<styles>" + definitions + "</styles>"}))
		if errors.Is(err, report.ErrDamaged) || errors.Is(err, report.ErrEmpty) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		checkPassages(t, doc)
	})
}

// Text and Markdown read alike as Windows saves them and once stored, and what is quoted from them is found.
func FuzzText(f *testing.F) {
	f.Add("# Doors\n\nThe *door* is 32″ wide — 3 m<sup>2</sup>.\n\n- a\n  - b\n\n| Door | mm |\n|---|---|\n| North | 815 |\n", `door is 32" wide`, true)
	f.Add("---\ntitle: A\n---\n<table><tr><td colspan=2>a<tr><td>b<td>1½</table>\n\n![plan](a.png)\n\n> ~~old~~ new[^1]\n\n[^1]: `x`\n", "b ... 1 1/2", true)
	f.Add("1. STAIRS\n\nThe land-\ning is ﬂat.\f\nDoor\tWidth\nNorth\t815\n", "landing is flat", false)
	f.Fuzz(func(t *testing.T, text, quotation string, isMarkdown bool) {
		if strings.HasPrefix(text, "%PDF-") {
			t.Skip("that parser is PDFium's")
		}
		if start, end, err := report.Locate(text, quotation); err == nil && (start >= end || utf8.ValidString(text) && !utf8.ValidString(text[start:end])) {
			t.Fatalf("%q is located at %d to %d", quotation, start, end)
		}
		name := map[bool]string{true: "a.md", false: "a.txt"}[isMarkdown]
		doc, err := report.Read(t.Context(), name, []byte(text))
		if err != nil {
			return
		}
		checkPassages(t, doc)
		if match, err := doc.Find(quotation, 0); err == nil && doc.Text[match.Start:match.End] != match.Text {
			t.Fatalf("%q was found as %+v", quotation, match)
		}
		if utf8.ValidString(text) && !strings.ContainsAny(text, "\r\ufeff") {
			if saved := read(t, name, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")); saved.Text != doc.Text {
				t.Fatalf("as Windows saves it: %q, want %q", saved.Text, doc.Text)
			}
		}
		encoded, err := doc.Encode()
		if err != nil {
			t.Fatal(err)
		}
		if stored, err := report.Decode(encoded, []byte(text)); err != nil || !reflect.DeepEqual(stored.Passages, doc.Passages) {
			t.Fatalf("once stored: %+v, %v\nwant %+v", stored, err, doc.Passages)
		}
	})
}

func checkPassages(t *testing.T, doc *report.Document) {
	for i, p := range doc.Passages {
		if p.Index != i || doc.Text[p.Start:p.End()] != p.Text || p.Text == "" || len(p.Text) > 2000 || !utf8.ValidString(p.Text) {
			t.Fatalf("passage %d: %+v", i, p)
		}
		if match, err := doc.Find(p.Text, i); err == nil && (len(match.Passages) == 0 || doc.Text[match.Start:match.End] != match.Text) {
			t.Fatalf("%q was found as %+v", p.Text, match)
		}
	}
	n := 0
	for _, part := range doc.Parts(report.PartLimits{Bytes: 1}) {
		n += len(part.Passages)
	}
	if n != len(doc.Passages) {
		t.Fatalf("the parts hold %d of %d passages", n, len(doc.Passages))
	}
}

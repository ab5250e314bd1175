package importer_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes/importer"
	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
)

// Whatever is read has numbers that a library can tell apart, and reads alike as Windows saves it.
func FuzzParse(f *testing.F) {
	names := []string{"a.md", "a.xml", "a.csv", "a.json", "a"}
	for i, seed := range []string{
		"---\ntitle: Sheds\n---\n## Chapter 1: Floors\n**1.1 Loads.** Carry *hay*.\n\nException: lofts.\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n" +
			"{% details Advisory 1.1 %}\nThink.\n{% enddetails %}\n<table><tr><td rowspan=2>a<td colspan=2>b<tr><td>c</table>\n\nCommentary: why.\n",
		`<DIV5 N="9" TYPE="PART"><HEAD>PART 9</HEAD><DIV8 N="9.1" TYPE="SECTION"><HEAD>§ 9.1 Floors.</HEAD><P>(a) <I>Loads.</I> (1) 3 ft<SU>2</SU></P>` +
			`<P>(i) Hay.</P><TABLE><TR><TD>A</TD></TR></TABLE></DIV8><DIV9 N="Appendix A" TYPE="APPENDIX"><P>Jump.</P></DIV9></DIV5>`,
		"Our rules;;\nsection;heading;text;parent\nS-1;Slabs;;\nS-1.1;Depth;\"5\"\" deep\";S-1\n",
		`{"title": "Ours", "sections": [{"section": "1", "heading": "Slabs"}, {"section": "1.1", "text": "Deep.", "parent": "1"}]}`,
		"Section 1 : Portes\n\nArticle R*111-2\nUne porte.\n\nAnnexe I\nUn plan.\n",
		"§ 9.1 Floors.\n(a) Loads. (1) Hay.\n(i) Dry.\n(A) Baled.\n(b) Spans.\n[1 FR 2, May 3, 2030]\n",
	} {
		f.Add(uint8(i), seed)
	}
	f.Fuzz(func(t *testing.T, format uint8, text string) {
		if strings.HasPrefix(text, "%PDF-") {
			t.Skip("that parser is PDFium's")
		}
		name := names[int(format)%len(names)]
		doc, report, err := importer.Parse(t.Context(), name, []byte(text))
		if err != nil {
			return
		}
		if !strings.ContainsAny(text, "\r\ufeff\x00\ufffd") {
			saved, _, err := importer.Parse(t.Context(), name, []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")))
			if err != nil || !reflect.DeepEqual(saved, doc) {
				t.Fatalf("as Windows saves it: %+v, %v\nwant %+v", saved, err, doc)
			}
		}
		keys := map[string]bool{}
		for _, p := range doc.Provisions {
			if key := number.Key(p.Number); key != "" {
				keys[key] = true
			}
		}
		if len(keys) != report.Sections {
			t.Fatalf("%d keys for %d sections: %+v", len(keys), report.Sections, doc)
		}
	})
}

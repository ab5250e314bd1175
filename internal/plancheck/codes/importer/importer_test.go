package importer_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenon/tenon/internal/plancheck/codes/importer"
)

func TestECFR(t *testing.T) {
	doc, report := parse(t, "part-90", `<?xml version="1.0"?>
<DIV5 N="90" TYPE="PART"><HEAD>PART 90—SHEDS</HEAD><AUTH><HED>Authority:</HED>None.</AUTH>
<DIV8 N="90.1" TYPE="SECTION"><HEAD>§ 90.1   Floors.</HEAD>
<P>(a) <I>Loads.</I> (1) Carry 30 lb/ft<SU>2</SU> on 1<FR>1/2</FR> inch boards.</P>
<DIV><TABLE><THEAD><TR><TH>Zone</TH><TH>Load</TH></TR></THEAD><TR><TD>A</TD><TD>9</TD></TR></TABLE></DIV>
<EXTRACT><P>(2) A label's words.</P></EXTRACT>
<P>(b) <I>Shed</I> means a hut.</P><img src="map.gif"/><CITA>[1 FR 2]</CITA></DIV8>
<DIV9 N="Appendix A to Part 90" TYPE="APPENDIX"><HEAD>Appendix A to Part 90—Tests</HEAD><P>(a) Jump.</P></DIV9></DIV5>`)
	checkOutline(t, doc, `
{PART 90—SHEDS}
>90.1 {Floors}
>>90.1(a) {Loads}
>>>90.1(a)(1) {} Carry 30 lb/ft² on 1 1/2 inch boards. | Zone | Load | | A | 9 | (2) A label's words.
>>90.1(b) {} Shed means a hut.
>Appendix A to Part 90 {Tests} (a) Jump.`)
	if doc.Title != "PART 90—SHEDS" || len(report.Skipped) != 2 {
		t.Errorf("title %q, report %v", doc.Title, report)
	}
}

func TestRules(t *testing.T) {
	for name, text := range map[string]string{
		"plain.csv": "section,heading,text,parent,advisory\nS-1,Slabs,,,\nS-1.10,Depth,\"5\"\", or more\",,Go thick\nX,Odd,Yes,S-1,\n",
		"excel.csv": "\ufeffsep=;\r\nOur rules;;\r\n;;\r\n Text ;Section;Heading;Advisory;Parent\r\n\"5\"\", or more\";S-1.10;Depth;Go thick\r\n;;;\r\n;S-1;Slabs\r\nYes;X;Odd;;S-1",
		"tabs.txt":  "Number\tTitle\tRequirement\tParent\tAdvisory\nS-1\tSlabs\nS-1.10\tDepth\t5\", or more\t\tGo thick\nX\tOdd\tYes\tS-1\n",
		"rules.json": `{"version": 1, "edition": 2030, "sections": [{"section": "S-1", "heading": "Slabs"},
			{"section": "S-1.10", "heading": "Depth", "text": "5\", or more", "advisory": "Go thick"},
			{"section": "X", "heading": "Odd", "text": "Yes", "parent": "S-1"}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			doc, _ := parse(t, name, text)
			checkOutline(t, doc, "S-1 {Slabs}\n>S-1.10 {Depth} 5\", or more <: Go thick>\n>X {Odd} Yes")
		})
	}
}

func TestSectionsSavedAsNumbers(t *testing.T) {
	doc, report := parse(t, "a.csv", "section;text\n1,0;Slabs\n1,1;Pour 1,5 m.\nn/a;Later")
	checkOutline(t, doc, "1.0 {} Slabs\n>1.1 {} Pour 1,5 m.\nn/a {} Later")
	if !strings.Contains(report.String(), "no digit (1): line 4") {
		t.Error(report)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"a.md", " \n", "it is empty"},
		{"a.md", "# Notes\nNothing numbered.", "no numbered sections"},
		{"a.md", "1.1 Caf\xe9", "save it as UTF-8"},
		{"a.md", "1.1 Size." + strings.Repeat("\n", 1e6+1), "million lines"},
		{"a.md", "1.1 Slope.\nAt most 5\ufffd.", "line 2 holds"},
		{"a.md", "\x89PNG\r\n\x1a\n", "it is an image"},
		{"a.pdf", "\xff\xd8\xff\xe0", "it is an image"},
		{"a.txt", "\x1f\x8b\x08\x00", "not a text file"},
		{"a.docx", "PK\x03\x04", "save it as text"},
		{"a.pdf", "<!DOCTYPE html><html>Sign in", "web page"},
		{"a.xml", `<DIV8 N="1.1" TYPE="SECTION"><P>cut`, "unexpected EOF"},
		{"a.xml", `<rules/>`, "not the eCFR's"},
		{"a.csv", "a,b\n1,2", "no row names the columns"},
		{"a.csv", "section,text\n", "no rules"},
		{"a.csv", "section,text\n1,Tall, wide", "line 2 has more cells"},
		{"a.csv", "Title\nsection,text\n1,\"open\n2,next", "line 3"},
		{"a.csv", "section,text\n1.1,a\n1.1,b", "line 2 and line 3"},
		{"a.csv", "section,text\n,a", "line 2 has no section number"},
		{"a.csv", "section,text\n1,", "no heading and no text"},
		{"a.csv", "section,text\n1,#NAME?", "line 2: the text is #NAME?"},
		{"a.csv", "section,text\n1-Mar,a", `turned the section into "1-Mar"`},
		{"a.csv", "section;text\n01.02.2003;a", "format the column as text"},
		{"a.csv", "section,text\n1E+00,a", "format the column as text"},
		{"a.csv", "section,number,text\n1,2,a", "both give the section"},
		{"a.csv", "section,text,parent\n1,a,2", "is not a section"},
		{"a.csv", "section,text,parent\n1,a,2\n2,b,1", "circle"},
		{"a.json", `[{"section": 1.10, "text": "a"}]`, "must be text in quotes"},
		{"a.json", `[{"section": "1", "txet": "a"}]`, `"txet"`},
		{"a.json", `{"version": 2, "new": 1}`, "upgrade plancheck"},
		{"a.json", `[{"section": "1", "text": "a"}] []`, "more follows"},
	} {
		_, _, err := importer.Parse(t.Context(), c[0], []byte(c[1]))
		if err == nil || !strings.Contains(err.Error(), c[2]) || !strings.Contains(err.Error(), c[0]) {
			t.Errorf("%.80q: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestWhateverIsReadCanBeAdded(t *testing.T) {
	if testing.Short() {
		t.Skip("adds a hundred codes")
	}
	lib := library(t)
	piece := rapid.SampledFrom([]string{
		"\n", "\n\n", "\n1.1 ", "\n§ 9.1\n", "\n(a) ", "\n(1) ", "\n# ", "\nArticle 1\n", " ", "# ", "### ", "**", "*", "---", "|", ">", "1", "2", ".", "1.1 ", "§ 9.1 ", "(a) ", "(1) ", "(i) ", "(A) ", "(ii) ",
		"Article ", "R1-1", "Section ", "Chapter 1", "Appendix A", "Commentary", "Title", "text", ":", "é", "<table>", "</table>",
		"{% details Advisory %}", "{% enddetails %}", "\x02",
	})
	rapid.Check(t, func(rt *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 20, 200).Draw(rt, "text"), "")
		doc, _, err := importer.Parse(t.Context(), "a.md", []byte(text))
		if err != nil {
			return
		}
		if _, err := lib.Add(t.Context(), "any", doc); err != nil {
			rt.Fatal(err)
		}
	})
}

func TestLoad(t *testing.T) {
	stalled, giveUp := context.WithCancelCause(t.Context())
	defer giveUp(nil)
	tooSlow := errors.New("too slow")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/rules":
			_, _ = fmt.Fprint(w, "section,text\n1,Be tall.")
		case "/moved":
			http.Redirect(w, r, "/rules", http.StatusFound)
		case "/huge":
			w.Header().Set("Content-Length", strconv.Itoa(importer.MaxSize+1))
		case "/endless":
			for chunk := make([]byte, 1<<20); r.Context().Err() == nil; {
				_, _ = w.Write(chunk)
			}
		case "/cut":
			w.Header().Set("Content-Length", "999")
			_, _ = fmt.Fprint(w, "1.1 Size. Small.")
		case "/stall":
			_, _ = fmt.Fprint(w, "1.1 Size. Small.")
			_ = http.NewResponseController(w).Flush()
			giveUp(tooSlow)
			<-r.Context().Done()
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()

	doc, _, err := importer.Load(t.Context(), server.URL+"/moved?token=secret")
	if err != nil || doc.Source != server.URL+"/moved" {
		t.Fatalf("source %q, error %v", doc.Source, err)
	}
	checkOutline(t, doc, "1 {} Be tall.")
	if _, _, err := importer.Load(stalled, server.URL+"/stall"); !errors.Is(err, tooSlow) {
		t.Errorf("got %v", err)
	}

	if !testing.Short() {
		if _, _, err := importer.Load(t.Context(), server.URL+"/endless"); err == nil || !strings.Contains(err.Error(), "larger than") {
			t.Errorf("got %v", err)
		}
	}

	dir := t.TempDir()
	huge := filepath.Join(dir, "huge.md")
	if err := errors.Join(os.WriteFile(huge, nil, 0o600), os.Truncate(huge, importer.MaxSize+1)); err != nil {
		t.Fatal(err)
	}
	for location, want := range map[string]string{
		server.URL + "/huge": "larger than 100 MB", server.URL + "/cut": "unexpected EOF", server.URL + "/none?token=secret": "404",
		strings.Replace(server.URL, "http", "ftp", 1): "only http and https",
		huge: "larger than 100 MB", dir: "it is a folder", huge + "x": "huge.mdx",
	} {
		if _, _, err := importer.Load(t.Context(), location); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %q", location, err, want)
		}
	}
}

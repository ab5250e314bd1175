package report_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/testenv"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // a default, which the command line overrides
	m.Run()
}

func read[T string | []byte](t testing.TB, name string, data T) *report.Document {
	t.Helper()
	doc, err := report.Read(t.Context(), name, []byte(data))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// wantPassages compares a document with lines of "place, kind: text".
func wantPassages(t *testing.T, doc *report.Document, want ...string) {
	t.Helper()
	var got []string
	for i, p := range doc.Passages {
		if p.Index != i || doc.Text[p.Start:p.End()] != p.Text {
			t.Errorf("passage %d is misplaced: %+v", i, p)
		}
		got = append(got, fmt.Sprintf("%s, %s: %s", p.Place(), p.Kind, p.Text))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestMarkdown(t *testing.T) {
	const text = "# Clinic\n\nDoors\n-----\n\nThe door is **30 in** wide &amp; *light*;\nsee [the plan](plan.pdf). 2*3*4 < 10<sup>2</sup>.\n\n" +
		"| Door | Width (mm) |\n|:--|--:|\n| D1 | 815 | extra |\n\n- one\n  more\n- two\n\n```\n# not a heading\n```\n![Plan](plan.png)\n"
	for name, saved := range map[string]string{"clean": text, "Windows": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		t.Run(name, func(t *testing.T) {
			doc := read(t, "clinic.MD", saved)
			wantPassages(t, doc,
				"line 1, heading: Clinic",
				"line 3, heading: Doors",
				"line 6, paragraph: The door is 30 in wide & light;\nsee the plan. 2*3*4 < 10^2 .",
				"line 9, row: Door | Width (mm)",
				"line 11, row: D1 | 815 | extra",
				"line 13, paragraph: - one\nmore",
				"line 15, paragraph: - two",
				"line 18, paragraph: # not a heading",
				"line 20, paragraph: [picture not read] Plan")
			if row := doc.Passages[4]; row.Heading != "Doors" || row.Header != "Door | Width (mm)" || len(doc.Warnings) != 1 {
				t.Errorf("row %+v, warnings %q", row, doc.Warnings)
			}
		})
	}
}

func TestMarkdownThatIsStruckOrHiddenIsNotRead(t *testing.T) {
	doc := read(t, "a.md", "<!-- Was\n40 in. -->\n\nThe door is ~~36 in~~ 30 in<del>, or 34</del>.\n\nAbout ~~5 to ~~6.\n")
	wantPassages(t, doc, "line 4, paragraph: The door is   30 in .", "line 6, paragraph: About ~~5 to ~~6.")
	if len(doc.Warnings) != 2 {
		t.Errorf("warnings %q", doc.Warnings)
	}
}

func TestText(t *testing.T) {
	wantPassages(t, read(t, "notes.txt", `2.1 Floor loads

Loads are unfactored.  They follow
the owner's brief.  None is reduced.

Room      Load (psf)  Remark
========  ==========  ======
Lobby     100         Also used for
                      events
Office	50	None
`),
		"line 1, heading: 2.1 Floor loads",
		"line 3, paragraph: Loads are unfactored.  They follow\nthe owner's brief.  None is reduced.",
		"line 6, row: Room | Load (psf) | Remark",
		"line 8, row: Lobby | 100 | Also used for events",
		"line 10, row: Office | 50 | None")
}

func TestPDF(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a PDF")
	}
	page := func(n int, body string) pdftest.Page {
		return pdftest.Page{Content: pdftest.Text(72, 40, 9, "Clinic report") + body + pdftest.Text(300, 760, 9, fmt.Sprint("Page ", n))}
	}
	doc := read(t, "upload", pdftest.File(
		page(1, pdftest.Bold(72, 100, 16, "Ramps")+pdftest.Text(72, 700, 10, "The ramp at the north entrance has a running")),
		page(2, pdftest.Text(72, 100, 10, "slope of 1:10. It is paved.")),
		pdftest.Page{Content: pdftest.Picture}))
	wantPassages(t, doc,
		"page 1, margin: Clinic report", "page 1, heading: Ramps", "page 1, paragraph: The ramp at the north entrance has a running", "page 1, margin: Page 1",
		"page 2, margin: Clinic report", "page 2, paragraph: slope of 1:10. It is paved.", "page 2, margin: Page 2",
		"page 3, scan: ")

	for _, quotation := range []string{"a running slope of 1:10", "a running Page 1 Clinic report slope of 1:10"} {
		m, err := doc.Find(quotation, 0)
		if err != nil || m.Text != "a running\nslope of 1:10" || len(m.Passages) != 2 {
			t.Fatalf("%q: got %+v, %v", quotation, m, err)
		}
		areas := doc.Highlights(m.Start, m.End)
		if len(areas) != 2 || areas[0].Page != 1 || areas[0].Y < 0.85 || areas[0].X < 0.3 || areas[1].Page != 2 || areas[1].Y > 0.15 {
			t.Errorf("highlights: %+v", areas)
		}
	}
	if parts := doc.Parts(report.PartLimits{}); !doc.Pages[2].Scanned || !slices.Equal(parts[0].Scans, []int{3}) {
		t.Errorf("the scan is not flagged: %+v", parts)
	}
	if image, err := doc.PageImage(t.Context(), 3); err != nil || image.Height != 1568 {
		t.Errorf("image is %d high, %v", image.Height, err)
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	if testing.Short() {
		t.Skip("reads PDFs")
	}
	const oldOffice = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
	word := docx(t, para("Text"), nil)
	for _, tt := range []struct {
		name string
		data []byte
		is   error
		says string
	}{
		{"a.pdf", nil, report.ErrEmpty, "0 bytes"},
		{"a.txt", []byte(" \r\n\n"), report.ErrEmpty, "no text"},
		{"a.pdf", pdftest.File(pdftest.Page{}), report.ErrEmpty, "no text"},
		{"a.docx", docx(t, "<w:p><w:r><w:drawing/></w:r></w:p>", nil), report.ErrEmpty, "save it as PDF"},
		{"a.pdf", pdftest.Encrypted(), report.ErrEncrypted, "password"},
		{"a.docx", []byte(oldOffice + strings.Join(strings.Split("EncryptedPackage", ""), "\x00") + "\x00"), report.ErrEncrypted, "password"},
		{"a.pdf", []byte("<html>Sign in</html>"), report.ErrDamaged, "does not start like a PDF"},
		{"a.docx", []byte("<html>Sign in</html>"), report.ErrDamaged, "does not start like a DOCX"},
		{"a.docx", word[:len(word)/2], report.ErrDamaged, "cut short"},
		{"a.docx", docx(t, "<w:p>", nil), report.ErrDamaged, "document.xml"},
		{"a.docx", docx(t, strings.Repeat("<w:p>", 500)+strings.Repeat("</w:p>", 500), nil), report.ErrDamaged, "document.xml"},
		{"a.doc", []byte(oldOffice), report.ErrUnsupported, "save it as PDF, DOCX"},
		{"a.doc", []byte(`{\rtf1 text}`), report.ErrUnsupported, "RTF"},
		{"a.jpg", []byte("\xff\xd8\xff"), report.ErrUnsupported, "save it as PDF"},
		{"a.txt", []byte("\x89PNG\r\n\x1a\n"), report.ErrUnsupported, "an image; print or save it as PDF"},
		{"a.pdf", []byte("\x89PNG\r\n\x1a\n"), report.ErrUnsupported, "an image"},
		{"a.md", []byte("\x1f\x8b\x08\x00"), report.ErrUnsupported, "not a text file"},
		{"a.md", []byte("a\n45\ufffd"), report.ErrDamaged, "line 2 holds"},
		{"a.odt", zipped(t, map[string]string{"content.xml": "<a/>"}), report.ErrUnsupported, "save it as PDF"},
		{"a.txt", []byte("a\n\xe9t\xe9"), report.ErrUnsupported, "line 2"},
		{"a.txt", make([]byte, report.MaxTextBytes+1), report.ErrTooLarge, "32 MB"},
		{"a.pdf", make([]byte, report.MaxBytes+1), report.ErrTooLarge, "128 MB"},
		{"a.md", []byte(strings.Repeat("\n", report.MaxLines+1)), report.ErrTooLarge, "million lines"},
		{"a.docx", declaring(t, report.MaxUnzippedBytes+1), report.ErrTooLarge, "unzipped"},
		{"a.pdf", pdftest.File(make([]pdftest.Page, report.MaxPages+1)...), report.ErrTooLarge, "2001 pages"},
	} {
		_, err := report.Read(t.Context(), tt.name, tt.data)
		if !errors.Is(err, tt.is) || !strings.Contains(err.Error(), tt.says) || !strings.HasPrefix(err.Error(), tt.name) {
			t.Errorf("got %v; want %v, saying %q", err, tt.is, tt.says)
		}
	}
}

func TestMarkdownWithTooMuchMarkupIsReadAsText(t *testing.T) {
	const doors = 10_000
	doc := read(t, "a.md", strings.Repeat("The [door](#a) is *30 in* wide. ", doors))
	got := strings.Count(doc.Text, "wide.")
	if got != doors || len(doc.Warnings) != 1 || !strings.Contains(doc.Warnings[0], "read as plain text") {
		t.Errorf("got %d sentences, with %q", got, doc.Warnings)
	}
}

func TestPartsDropNothing(t *testing.T) {
	text := string(generated(t, report.Markdown, 10)) + "\n" + strings.Repeat("One endless paragraph. ", 500) + strings.Repeat("é", 3000)
	doc := read(t, "long.md", text)
	if got := strings.Count(doc.Text, "endless") + strings.Count(doc.Text, "é"); got != 3500 {
		t.Errorf("the long paragraph kept %d of its 3500 marks", got)
	}
	for _, limit := range []int{2016, 5000, 1 << 20} {
		var joined []report.Passage
		for i, part := range doc.Parts(report.PartLimits{Bytes: limit}) {
			last := part.Passages[len(part.Passages)-1]
			if size := last.End() - part.Passages[0].Start; size > limit || part.Number != i+1 {
				t.Errorf("limit %d: part %d has %d bytes", limit, part.Number, size)
			}
			joined = append(joined, part.Passages...)
		}
		if !slices.Equal(joined, doc.Passages) {
			t.Errorf("limit %d: the parts are not the report", limit)
		}
	}
	scans := read(t, "scan.pdf", pdftest.File(slices.Repeat([]pdftest.Page{{Content: pdftest.Picture}}, 5)...))
	if parts := scans.Parts(report.PartLimits{Scans: 2}); len(parts) != 3 || !slices.Equal(parts[2].Scans, []int{5}) {
		t.Errorf("five scans, two a part: %+v", parts)
	}
}

func TestRealReports(t *testing.T) {
	if testing.Short() {
		t.Skip("reads PDFs")
	}
	for name, figure := range map[string]string{
		"calcpad-beam-design.docx":     "f_ck = 20 MPa",
		"efficalc-concrete-column.pdf": "Ag = 432 in²",
		"efficalc-hss-column.pdf":      "Fy = 36 ksi",
		"image-only-hss-column.pdf":    "",
		"rivt-treefort-loads.pdf":      "40.00 psf 1.92 kPa",
		"rivt-treefort-report.txt":     "200 lbs",
	} {
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile(testenv.Data(t, "reports", name))
			if err != nil {
				t.Fatal(err)
			}
			doc, err := report.Read(t.Context(), name, data)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := doc.Find(figure, 0); (err == nil) != (figure != "") {
				t.Errorf("Find(%q): %v", figure, err)
			}
			for _, p := range doc.Passages {
				if figure == "" && p.Kind != report.Scan {
					t.Errorf("%s is a %s", p.Place(), p.Kind)
				}
				if !strings.ContainsAny(p.Text, "0123456789aeiou") {
					continue
				}
				m, err := doc.Find(strings.Join(strings.Fields(p.Text), " "), p.Index)
				if err != nil || doc.Format == report.PDF && len(doc.Highlights(m.Start, m.End)) == 0 {
					t.Errorf("%s: %q cannot be quoted: %v", p.Place(), p.Text, err)
				}
			}
		})
	}
}

// generated returns a report with a heading and 40 lines on each page.
func generated(t testing.TB, format report.Format, pages int) []byte {
	var markdown, word strings.Builder
	pdfPages := make([]pdftest.Page, pages)
	for page := range pages {
		heading := fmt.Sprint("Level ", page+1)
		markdown.WriteString("# " + heading + "\n\n")
		word.WriteString(styled("Heading1", heading))
		pdfPages[page].Content = pdftest.Bold(72, 90, 16, heading)
		for i := range 40 {
			line := fmt.Sprintf("Door %d on level %d has a clear width of %d inches and opens onto the corridor.", i+1, page+1, 30+i%7)
			markdown.WriteString(line + "\n\n")
			word.WriteString(para(line))
			pdfPages[page].Content += pdftest.Text(72, 110+15*float64(i), 10, line)
		}
	}
	switch format {
	case report.PDF:
		return pdftest.File(pdfPages...)
	case report.DOCX:
		return docx(t, word.String(), nil)
	default:
		return []byte(markdown.String())
	}
}

// BenchmarkRead reads a report, divides it and finds a quotation on its last page.
func BenchmarkRead(b *testing.B) {
	for _, format := range []report.Format{report.PDF, report.DOCX, report.Markdown} {
		for _, pages := range []int{50, 500} {
			b.Run(fmt.Sprintf("%s/%d", format, pages), func(b *testing.B) {
				name, data := "report."+string(format), generated(b, format, pages)
				read(b, name, generated(b, format, 1)) // starts PDFium
				before := liveHeap()
				var doc *report.Document
				b.ReportAllocs()
				for b.Loop() {
					doc = read(b, name, data)
					doc.Parts(report.PartLimits{})
					if _, err := doc.Find(fmt.Sprintf("Door 40 on level %d has", pages), 0); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric((liveHeap()-before)/1e6, "MB-kept")
				runtime.KeepAlive(doc)
			})
		}
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools empty over two cycles
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

package report_test

import (
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/plancheck/report"
)

func threeFiles(t *testing.T) *report.Document {
	picture := "![Plan](data:image/png;base64," + base64.StdEncoding.EncodeToString([]byte(pngOf(t, 200, 100))) + ")"
	return report.Join(
		read(t, "a.md", "The door is oak.\n\n![lost](lost.png)\n\nThe ramp is steep.\n"),
		read(t, "b.docx", docx(t, para("The door is oak.")+para("The stair has twelve risers."), nil)),
		read(t, "c.md", picture+"\n\nThe door is oak.\n"))
}

func placesOf(passages []report.Passage) string {
	var places []string
	for _, p := range passages {
		places = append(places, p.Place())
	}
	return strings.Join(places, "; ")
}

func TestJoinKeepsEachFilesPlaces(t *testing.T) {
	doc := threeFiles(t)
	for i, p := range doc.Passages {
		file := doc.FileOf(i)
		own := file.Passages[i-file.First]
		if p.Index != i || doc.Text[p.Start:p.End()] != own.Text || p.Place() != file.Name+", "+own.Place() || own.File != "" {
			t.Errorf("passage %d is %+v, and in its file %+v", i, p, own)
		}
	}
	if len(doc.Files()) != 3 || len(doc.Warnings) != 1 || !strings.HasPrefix(doc.Warnings[0], "a.md: ") {
		t.Errorf("%d files, with the warnings %q", len(doc.Files()), doc.Warnings)
	}
	wantImage(t, doc, doc.Files()[2].First, 200, 100)
}

func TestJoinOfOneIsItself(t *testing.T) {
	doc := read(t, "a.md", "The door is oak.")
	if joined := report.Join(doc); joined != doc || joined.FileOf(0).Document != doc || placesOf(joined.Passages) != "line 1" {
		t.Errorf("got %+v", joined)
	}
}

func TestFindInJoinedFiles(t *testing.T) {
	doc := threeFiles(t)
	second, third := doc.Files()[1].First, doc.Files()[2].First
	for _, test := range []struct {
		quotation string
		from      int
		want      string
	}{
		{"door is oak", 0, "a.md, line 1"},
		{"door is oak", second + 1, "b.docx, paragraph 1"}, // its own file comes first
		{"door is oak", third, "c.md, line 3"},
		{"door is oak", 99, "c.md, line 3"},
		{"twelve risers", third, "b.docx, paragraph 2"},
	} {
		m, err := doc.Find(test.quotation, test.from)
		if err != nil || placesOf(m.Passages) != test.want || doc.Text[m.Start:m.End] != test.quotation {
			t.Errorf("%+v: got %+v, %v", test, m, err)
		}
	}
	if m, err := doc.Find("is steep. The door", 0); err == nil {
		t.Errorf("a quotation ran from one file into the next: %+v", m)
	}
}

func TestNearestTextMayBeInAnotherFile(t *testing.T) {
	doc := report.Join(read(t, "a.md", "The back stair has a rail."), read(t, "b.md", "Title\n\nThe back stair has twelve risers."))
	_, err := doc.Find("The back stair has twelve steep risers.", 0)
	if miss, ok := errors.AsType[*report.MissError](err); !ok || miss.Passage != 2 {
		t.Errorf("got %v", err)
	}
}

func TestHighlightsInAJoinedPDF(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a PDF")
	}
	alone := read(t, "b.pdf", pdftest.File(pdftest.Page{Content: pdftest.Text(72, 100, 11, "The landing at the top of the ramp is 4 ft long and is level.")}))
	doc := report.Join(read(t, "a.md", "The door is oak."), alone)
	highlights := func(d *report.Document) []report.Highlight {
		m, err := d.Find("4 ft long", 0)
		if err != nil {
			t.Fatal(err)
		}
		return d.Highlights(m.Start, m.End)
	}
	if got, want := highlights(doc), highlights(alone); len(got) != 1 || !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

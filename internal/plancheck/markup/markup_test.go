package markup_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os/exec"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/letter"
	"github.com/tenon/tenon/internal/plancheck/markup"
	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/testenv"
)

const (
	quoted = "Door 7 opens 30 in clear."
	theirs = "/Annots [<< /Type /Annot /Subtype /Square /Rect [300 300 340 340] /C [0 0 0] /F 4 /Contents (Theirs) >>]"
)

func read(t *testing.T, name string, data []byte) *report.Document {
	t.Helper()
	doc, err := report.Read(t.Context(), name, data)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func placeOf(t *testing.T, doc *report.Document, words string) letter.Place {
	t.Helper()
	m, err := doc.Find(words, 0)
	if err != nil {
		t.Fatal(err)
	}
	return letter.Place{Passage: m.Passages[0].Index, Start: m.Start, End: m.End}
}

func marked(t *testing.T, f markup.File, comments ...letter.Comment) []byte {
	t.Helper()
	data, err := f.Marked(t.Context(), &letter.Letter{Review: "0123abcd", Author: "A. Okafor", Comments: comments})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// poppler runs one of its programs on a PDF. It fails the test if the program finds fault with the file.
func poppler(t *testing.T, data []byte, program string, args ...string) []byte {
	t.Helper()
	var faults bytes.Buffer
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, program), args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(data), &faults
	out, err := cmd.Output()
	if err != nil || strings.Contains(faults.String(), "Syntax") {
		t.Fatalf("%s: %v: %s", program, err, &faults)
	}
	return out
}

// draw has poppler draw the first page at one pixel to a point.
func draw(t *testing.T, data []byte) image.Image {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(poppler(t, data, "pdftoppm", "-png", "-r", "72", "-cropbox", "-singlefile", "-")))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// differing returns the smallest rectangle that holds the pixels of an area in which two pictures differ.
func differing(a, b image.Image, area image.Rectangle) (r image.Rectangle) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if a.At(x, y) != b.At(x, y) {
				r = r.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return r
}

func TestPopplerShowsTheMarksInPlace(t *testing.T) {
	testenv.Program(t, "pdftoppm")
	for _, entries := range []string{"", "/Rotate 90", "/Rotate 180", "/Rotate 270", "/CropBox [40 90 560 740]", "/CropBox [40 90 560 740] /Rotate 90"} {
		t.Run(entries, func(t *testing.T) {
			others := pdftest.Text(150, 160, 12, "The walls of the hall are painted white.")
			without := pdftest.File(pdftest.Page{Content: others, Entries: entries + theirs})
			original := pdftest.File(pdftest.Page{Content: others + pdftest.Text(150, 220, 12, quoted), Entries: entries + theirs})
			doc := read(t, "doors.pdf", original)
			data := marked(t, markup.Files(doc)[0], letter.Comment{Number: 12, Places: []letter.Place{placeOf(t, doc, quoted)}}, letter.Comment{Number: 3})
			if !bytes.HasPrefix(data, original) {
				t.Error("the applicant's bytes have changed")
			}
			if got, want := poppler(t, data, "pdftotext", "-", "-"), poppler(t, original, "pdftotext", "-", "-"); !bytes.Equal(got, want) {
				t.Errorf("the text is %q, and was %q", got, want)
			}
			before, after := draw(t, original), draw(t, data)
			margin, body := before.Bounds(), before.Bounds()
			margin.Max.X, body.Min.X = 40, 40
			ink, highlight := differing(draw(t, without), before, body), differing(before, after, body)
			if ink.Empty() || !ink.In(highlight) || !highlight.In(ink.Inset(-6)) {
				t.Errorf("the words are at %v, and the highlight at %v", ink, highlight)
			}
			margin.Max.Y = 40
			if note := differing(before, after, margin); note.Empty() || !note.In(image.Rect(13, 13, 30, 30)) {
				t.Errorf("the note is at %v", note)
			}
		})
	}
}

func TestEachPDFHasItsOwnComments(t *testing.T) {
	doc := report.Join(
		read(t, "story.md", []byte("The hall is wide.")),
		read(t, "plans.pdf", pdftest.File(pdftest.Page{Content: pdftest.Text(72, 100, 12, quoted), Entries: theirs})),
		read(t, "scan.pdf", pdftest.File(pdftest.Page{}, pdftest.Page{Content: pdftest.Picture})),
		read(t, "plans.PDF", pdftest.File(pdftest.Page{Content: pdftest.Text(72, 100, 12, "Nothing is wrong here.")})),
	)
	scan := doc.Passages[doc.Files()[2].First]
	comments := []letter.Comment{
		{Number: 1, Subject: "Width", Text: "Too narrow.\nWiden it.", Places: []letter.Place{placeOf(t, doc, "The hall"), placeOf(t, doc, quoted)}},
		{Number: 2, Text: "On the scan.", Places: []letter.Place{{Passage: scan.Index, Start: scan.Start, End: scan.Start}}},
		{Number: 3, Text: "Never addressed."},
	}
	var got []string
	for _, f := range markup.Files(doc) {
		data := string(marked(t, f, comments...))
		got = append(got, fmt.Sprint(f.FileName(&letter.Letter{Round: 1}), " ", strings.Count(data, "/Subtype/Highlight"), strings.Count(data, "/Subtype/Text")))
		for _, want := range map[int][]string{
			2: {"/QuadPoints[", `/Contents(Too narrow.\rWiden it.)`, "/T(A. Okafor)", "/Subj(Width)", "/NM(plancheck-0123abcd-1-1)", "/CreationDate(D:2", "/M(D:2", "/AP<</N", "/Contents(Theirs)", "Never addressed."},
			3: {"On the scan."},
		}[f.Number] {
			if !strings.Contains(data, want) {
				t.Errorf("%s lacks %s", f.Name, want)
			}
		}
	}
	if want := "2-plans-round-1-draft.pdf 1 1, 3-scan-round-1-draft.pdf 0 1, 4-plans-round-1-draft.pdf 0 0"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

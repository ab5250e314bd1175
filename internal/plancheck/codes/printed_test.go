package codes_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/pdf"
	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
)

func region(page int, y float64, kind codes.RegionKind, label string) codes.Region {
	return codes.Region{Page: page, Rect: pdf.Rect{X: 0.1, Y: y, W: 0.4, H: 0.1}, Kind: kind, Label: label}
}

// guidance is an invented code, numbered as England's are. Its file holds the given words.
func guidance(words string) codes.Document {
	page := pdftest.Page{Content: pdftest.Text(72, 100, 11, words)}
	return codes.Document{
		PDF: pdftest.File(page, page, page, pdftest.Page{Content: pdftest.Picture}), Pages: 4,
		Gaps: []string{"the numbering skips 2C4 to 2C9", "page 4 has no text layer"},
		Provisions: []codes.Provision{
			{Number: "Use of guidance", Text: "Other solutions may do."},
			{Number: "Use of guidance [2]", Text: "Ask first."},
			{Number: "Houses of 2 storeys", Text: "They are small."},
			{Number: "A1", Heading: "Loading", Text: "A building carries its loads, as the guidance on its use says."},
			{Number: "2", Heading: "Walls", Text: "These are of masonry.", Regions: []codes.Region{region(1, 0.1, codes.TextRegion, "")}},
			{Depth: 1, Number: "2C10", Heading: "Thickness of walls over 3.5m", Text: "See below.\nTable 1.1 gives it.", Regions: []codes.Region{region(1, 0.21, codes.TextRegion, "")}},
			{Depth: 1, Number: "2C1", Regions: []codes.Region{region(2, 0.5, codes.TableRegion, "Table 1.1"), region(4, 0, codes.DiagramRegion, "Figure 3-1")}},
			{Number: "1.1", Text: "A table 2 m long is furniture."},
			{Number: "1.26", Text: "Steps are level.\nDiagram 2: A step"},
			{Number: "Appendix A", Heading: "Definitions"},
			{Depth: 1, Number: "Appendix A, Key terms", Text: "A flight is a run of steps."},
			{Number: "Appendix B", Heading: "Tests"},
			{Depth: 1, Number: "B1.2", Text: "Drop a weight."},
		},
	}
}

func TestLookupByNameAndLabel(t *testing.T) {
	lib := add(t, open(t, ""), "g", guidance("Walls"))
	for want, forms := range map[string][]string{
		"2C10":                  {"2c10", "paragraph 2C10", "2C10 Thickness of walls", "2C10 Thickness of walls over 3.5m", "Approved Document A, para 2C10"},
		"2C1":                   {"Table 1.1", "table 1.1: Thickness", "Figure 3-1", "Fig. 3–1"},
		"1.26":                  {"para. 1.26", "¶1.26", "paragraphs 1.26", "Diagram 2"},
		"A1":                    {"A1", "Requirement A1", "A1 Loading"},
		"Appendix A":            {"appendix a", "Appendix A: Definitions", "App. A", "Appendix A (informative)", "Definitions"},
		"B1.2":                  {"B1.2", "paragraph B1.2 of Appendix B", "Appendix B, B1.2"},
		"Use of guidance":       {"use of guidance", "“Use of guidance”", "section Use of Guidance."},
		"Use of guidance [2]":   {"Use of guidance [2]", "Use of guidance (2)"},
		"Houses of 2 storeys":   {`"Houses of 2 storeys"`},
		"Appendix A, Key terms": {"Appendix A, Key terms", "Appendix A: key terms", "Appendix A - Key terms", "Key terms"},
	} {
		for _, form := range forms {
			if got, err := lib.Lookup(t.Context(), "g", form); got.Number != want {
				t.Errorf("%q found %q, want %s: %v", form, got.Number, want, err)
			}
		}
	}
	for asked, want := range map[string]string{
		"Use of guidnace": "Use of guidance", "Use of guidance [3]": "Use of guidance [2]", "2C11": "2C1", "Appendix C": "Appendix A", "terms": "Appendix A, Key terms",
	} {
		_, err := lib.Lookup(t.Context(), "g", asked)
		missing, ok := errors.AsType[*codes.NotFoundError](err)
		if !ok || !slices.ContainsFunc(missing.Near, func(r codes.Ref) bool { return r.Number == want }) {
			t.Errorf("%q: got %v, want %q to be suggested", asked, err, want)
		}
	}
	for query, want := range map[string]string{
		"use of guidance": "Use of guidance", "houses": "Houses of 2 storeys", "2C10": "2C10",
		"Table 1.1": "2C1", "thickness in table 1.1": "2C1", "diagram 2": "1.26", "Diagram 1.1": "1.1", "furniture, diagram 2 m wide": "1.1",
	} {
		if got := search(t, lib, query, "g"); len(got) == 0 || got[0] != want {
			t.Errorf("%q finds %q, want %s first", query, got, want)
		}
	}
}

func TestOnlyANumberTakesASign(t *testing.T) {
	for _, n := range []string{"404.2", "2C10", "A1", "B", "VIII", "FIRE-1", "R111-2 bis", "R*111-2 quinquies", "L111-7 [2]", "3280.305(c)(iii)"} {
		if got := (codes.Ref{Number: n}).Cited(); got != "§ "+n {
			t.Errorf("got %q", got)
		}
	}
	for _, name := range []string{"Appendix A", "Use of guidance [2]", "Stairs", "Balconies", "Civil", "A guide", "1991 amendments"} {
		if got := (codes.Ref{Number: name}).Cited(); got != name {
			t.Errorf("got %q", got)
		}
	}
}

func TestSectionHasTheRegionsOfItsFamily(t *testing.T) {
	s := lookup(t, add(t, open(t, ""), "g", guidance("Walls")), "g", "2")
	joined := codes.Region{Page: 1, Rect: pdf.Rect{X: 0.1, Y: 0.1, W: 0.4, H: 0.21}, Kind: codes.TextRegion}
	if len(s.Regions) != 3 || s.Regions[0] != joined || len(s.OwnRegions) != 1 || s.Pages() != "pages 1 to 2, 4" {
		t.Errorf("%s: %+v, of which its own are %+v", s.Pages(), s.Regions, s.OwnRegions)
	}
}

func TestGapsAreKept(t *testing.T) {
	dir := t.TempDir()
	doc := guidance("Walls")
	doc.Gaps = append(doc.Gaps, strings.Repeat("and more ", 100))
	add(t, open(t, dir), "g", doc)
	code, err := open(t, dir).Code(t.Context(), "g")
	if err != nil || len(code.Gaps) != 3 || !strings.Contains(code.Caution(), "Code g is incomplete: the numbering skips 2C4 to 2C9; page 4") {
		t.Errorf("%v: %s", err, code.Caution())
	}
	if brief := code.BriefCaution(); len(brief) > 220 || !strings.Contains(brief, "2C4") {
		t.Errorf("in brief: %s", brief)
	}
}

func TestDrawsOnlyTheEditionThatWasCited(t *testing.T) {
	if testing.Short() {
		t.Skip("draws a PDF")
	}
	dir := t.TempDir()
	first := guidance("First edition")
	first.PDF = append(first.PDF, bytes.Repeat([]byte{' '}, 3<<20)...) // several pieces
	lib := add(t, open(t, dir), "g", first)
	cited := lookup(t, lib, "g", "2C1")
	whole, err := open(t, dir).Draw(t.Context(), cited.PDF, 4, pdf.WholePage)
	if err != nil || whole.Height <= whole.Width {
		t.Fatalf("a page with no text is %d by %d: %v", whole.Width, whole.Height, err)
	}
	strip, err := lib.Draw(t.Context(), cited.PDF, 2, cited.Regions[0].Rect)
	if err != nil || strip.Width < 3*strip.Height {
		t.Errorf("a region is %d by %d: %v", strip.Width, strip.Height, err)
	}
	refuses := func(why string, page int, area pdf.Rect) {
		t.Helper()
		if _, err := lib.Draw(t.Context(), cited.PDF, page, area); !errors.Is(err, codes.ErrNoPage) {
			t.Errorf("%s: %v", why, err)
		}
	}
	refuses("past the last page", 5, pdf.WholePage)
	refuses("off the page", 1, pdf.Rect{X: 0.5, W: 9, H: 1})
	refuses("a sliver", 1, pdf.Rect{W: 1e-9, H: 1})
	add(t, open(t, dir), "g", guidance("Second edition"))
	refuses("replaced", 1, pdf.WholePage)

	cited = lookup(t, lib, "g", "2C1")
	if err := lib.Remove(t.Context(), "g"); err != nil {
		t.Fatal(err)
	}
	refuses("removed", 1, pdf.WholePage)
	if data, err := os.ReadFile(filepath.Join(dir, "codes.db")); err != nil || len(data) > 1<<20 || bytes.Contains(data, []byte("%PDF")) {
		t.Errorf("the library still has a file, in %d bytes: %v", len(data), err)
	}
}

// format1 returns a folder with the library that the first release wrote for the command's tests.
func format1(t *testing.T) string {
	dir := t.TempDir()
	data, err := os.ReadFile("../../../cmd/plancheck/testdata/format-1/data/codes.db")
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "codes.db"), data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestUpgradeBySeveralAtOnce(t *testing.T) {
	dir := format1(t)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			lib, err := codes.Open(t.Context(), dir)
			if err == nil {
				_, err = lib.Lookup(t.Context(), "firm", "404.2.3")
				err = errors.Join(err, lib.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if got := lookup(t, add(t, open(t, dir), "g", guidance("Walls")), "g", "2C10").Pages(); got != "page 1" {
		t.Errorf("a code added afterwards is on %q", got)
	}
}

func TestUpgradeThatFailsMidwayIsUndone(t *testing.T) {
	dir := format1(t)
	execSQL(t, dir, "CREATE TRIGGER fail BEFORE UPDATE ON codes BEGIN SELECT raise(ABORT, 'disk full'); END")
	if _, err := codes.Open(t.Context(), dir); err == nil {
		t.Fatal("no error")
	}
	execSQL(t, dir, "DROP TRIGGER fail")
	lookup(t, open(t, dir), "firm", "404.2.3")
}

package importer_test

import (
	"slices"
	"testing"
)

func TestNumberingIsTheDocumentsOwn(t *testing.T) {
	doc, _ := parse(t, "code.md", `# Shed Code

D3D1 Steps shall be even.

D3D2 Ramps shall be shallow. They take

A4 Paper is not a number here, since nothing counts on from it.

D3D3 Rails shall be firm.

## Terms

A shed is a small building.`)
	checkOutline(t, doc, `
D3D1 {} Steps shall be even.
D3D2 {} Ramps shall be shallow. They take A4 Paper is not a number here, since nothing counts on from it.
D3D3 {} Rails shall be firm.
Terms {} A shed is a small building.`)
}

func TestGaps(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"whole", "1.1 Keep it level.\n1.2 Keep it dry.\n2.1 Brace it well.", nil},
		{"an excerpt", "4.7 Keep it level.\n4.8 Keep it dry.", nil},
		{"skipped", "1.1 Keep it level.\n1.3 Keep it dry.\n2.3 Brace it well.\n2.4 Paint it red.", []string{"the numbering skips 1.2, 2.1 to 2.2"}},
		{"deleted", "1.1 Keep it level.\n\n1.2-1.4 Deleted.\n\n1.5 Keep it dry.", nil},
		{"by tens", "15.4.010 Keep it level.\n15.4.020 Keep it dry.\n15.4.025 Brace it well.", nil},
		{"a chapter short", "Chapter 1 Floor rules ..... 2\nChapter 2 Wall rules ..... 3\n\nChapter 1: Floor rules\n\n1.1 Keep it level.",
			[]string{"its contents list “Chapter 2 Wall rules”, which the import did not find"}},
		{"a law", "§ 12.1 Floors.\nKeep them level.\n§ 12.10 Walls.\nBrace them.", nil},
		{"cut short", "1.1 Floors ........ 2\n1.2 Walls ........ 3\n\n1.1 Floors. Keep them level.", []string{"its contents list “1.2 Walls”, which the import did not find"}},
	} {
		if doc, _ := parse(t, "code.txt", c.text); !slices.Equal(doc.Gaps, c.want) {
			t.Errorf("%s: got %q", c.name, doc.Gaps)
		}
	}
}

func TestNumbersWithMarks(t *testing.T) {
	doc, _ := parse(t, "code.txt", "7.1.1* Exits shall be lit.\n\nSCHEDULE “A” FEES\n\nA permit costs 40 dollars.")
	checkOutline(t, doc, "7.1.1 {} Exits shall be lit.\nSCHEDULE A {FEES} A permit costs 40 dollars.")
}

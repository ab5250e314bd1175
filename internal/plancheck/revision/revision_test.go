package revision_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/revision"
)

func read(t testing.TB, name, data string) *report.Document {
	t.Helper()
	doc, err := report.Read(t.Context(), name, []byte(data))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// markdown reads a report in which " / " stands between blocks.
func markdown(t testing.TB, text string) *report.Document {
	t.Helper()
	return read(t, "report.md", strings.ReplaceAll(text, " / ", "\n\n"))
}

func compare(t testing.TB, before, after *report.Document) *revision.Diff {
	t.Helper()
	d, err := revision.Compare(t.Context(), before, after)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// describe writes each change as "was => now".
func describe(d *revision.Diff, after *report.Document) []string {
	var lines []string
	for _, c := range d.Changes {
		words := strings.Fields(c.Was + " =>")
		for _, i := range c.Passages {
			words = append(words, strings.Fields(after.Passages[i].Text)...)
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func check(t *testing.T, before, after *report.Document, want ...string) *revision.Diff {
	t.Helper()
	d := compare(t, before, after)
	if got := describe(d, after); !slices.Equal(got, want) {
		t.Errorf("changes:\n got %q\nwant %q", got, want)
	}
	return d
}

func TestCompare(t *testing.T) {
	const doors = "|Door|Width (in)|\n|-|-|\n"
	swapped := []string{"Width: 32 in => Width: 36 in", "Width: 36 in => Width: 32 in"}
	for _, test := range []struct {
		name, before, after string
		want                []string
	}{
		{"edit, removal and addition",
			"The ramp slopes at 1:10. / Exits are lit. / A lift is planned. / Floors are level.",
			"The ramp slopes at 1:12. / Exits are lit. / Floors are level. / Signs have braille.",
			[]string{"The ramp slopes at 1:10. => The ramp slopes at 1:12.", "A lift is planned. =>", "=> Signs have braille."}},
		{"moved to another heading", "# A / The ramp slopes at 1:10. / Exits are lit. / # B / Floors are level.", "# A / Exits are lit. / # B / Floors are level. / The ramp slopes at 1:10.", nil},
		{"wrapped", "The non-slip ramp is acces-\nsible, 30-\n36 in “wide”.", "The non-\nslip ramp\nis  accessible, 30-36 in \"wide\".", nil},
		{"wrapped at a slash", "It meets ANSI/\nBHMA.", "It meets ANSI/BHMA.", nil},
		{"divided", "Exits are lit. Floors are level.", "Exits are lit. / Floors are level.", nil},
		{"renumbered headings", "# 1 Ramps / ## 1.1 Slope / # 2 Doors", "# 1 Scope / # 2 Ramps / ## 2.1 Slope / # 3 Doors", []string{"=> 1 Scope"}},
		{"renumbered list", "1. Exits are lit.\n2. Floors are level.", "1. Signs have braille.\n2. Exits are lit.\n3. Floors are level.", []string{"=> 1. Signs have braille."}},
		{"gap in numbers", "2.1 Exits are lit. / 2.2 Signs have braille. / 2.3 Floors are level.", "2.1 Exits are lit. / 2.3 Floors are level.", []string{"2.2 Signs have braille. =>"}},
		{"leading measure", "1.1 m is clear. / 1.2 MPa is used.", "1.2 m is clear. / 1.3 MPa is used.", []string{"1.1 m is clear. => 1.2 m is clear.", "1.2 MPa is used. => 1.3 MPa is used."}},
		{"leading count", "2 Exits serve it. / 3 Stairs rise.", "1 Exits serve it. / 2 Stairs rise.", []string{"2 Exits serve it. => 1 Exits serve it.", "3 Stairs rise. => 2 Stairs rise."}},
		{"leading count in brackets", "(2) 2x10 headers", "(3) 2x10 headers", []string{"(2) 2x10 headers => (3) 2x10 headers"}},
		{"leading count added", "Exits serve the hall.", "3 Exits serve the hall.", []string{"Exits serve the hall. => 3 Exits serve the hall."}},
		{"figure in a heading", "# 2 Storey Wing", "# 3 Storey Wing", []string{"2 Storey Wing => 3 Storey Wing"}},
		{"sign", "It is -5 C.", "It is 5 C.", []string{"It is -5 C. => It is 5 C."}},
		{"case", "It draws 5 mW.", "It draws 5 MW.", []string{"It draws 5 mW. => It draws 5 MW."}},
		{"space in a figure", "It is 1 1/2 in.", "It is 11/2 in.", []string{"It is 1 1/2 in. => It is 11/2 in."}},
		{"first cell", doors + "|1|32|\n|2|36|", doors + "|1|32|\n|3|36|", []string{"2 | 36 => 3 | 36"}},
		{"rows sorted", doors + "|1|32|\n|2|36|\n|3|34|", doors + "|3|34|\n|2|36|\n|1|32|", nil},
		{"rows paired by first cell", doors + "|D1|32|\n|D2|36|", doors + "|D2|32|\n|D1|36|", []string{"D2 | 36 => D2 | 32", "D1 | 32 => D1 | 36"}},
		{"header", doors + "|D1|32|", "|Door|Width (cm)|\n|-|-|\n|D1|32|", []string{"Door | Width (in) => Door | Width (cm)", "D1 | 32 => D1 | 32"}},
		{"values swapped", "# A / Width: 32 in / # B / Width: 36 in", "# A / Width: 36 in / # B / Width: 32 in", swapped},
		{"repeated values swapped", "# A / Width: 32 in / # B / Width: 36 in / # C / Width: 32 in", "# A / Width: 36 in / # B / Width: 32 in / # C / Width: 32 in", swapped},
		{"headings swapped", "# A / Width: 32 in / # B / Width: 36 in", "# B / Width: 32 in / # A / Width: 36 in", []string{swapped[1], swapped[0]}},
		{"sections moved", "# A / Width: 32 in / # B / Width: 36 in", "# B / Width: 36 in / # A / Width: 32 in", nil},
		{"swapped under repeated headings", "# A / ## Door / Width: 32 in / # B / ## Door / Width: 36 in", "# A / ## Door / Width: 36 in / # B / ## Door / Width: 32 in", swapped},
		{"swapped under unmarked headings", "Door 1 / Width: 32 in / Door 2 / Width: 36 in", "Door 1 / Width: 36 in / Door 2 / Width: 32 in", swapped},
		{"unmarked heading added", "Door 1 / Width: 32 in", "Door 1 / Width: 36 in / Door 2 / Width: 32 in", []string{swapped[0], "=> Door 2", "=> Width: 32 in"}},
		{"words swapped", "# A / The stair is steel. / # B / The stair is wood.", "# A / The stair is wood. / # B / The stair is steel.",
			[]string{"The stair is steel. => The stair is wood.", "The stair is wood. => The stair is steel."}},
		{"words swapped in a section", "Go north. / It is steel. / Then the annex. / It is wood.", "Go north. / It is wood. / Then the annex. / It is steel.",
			[]string{"It is steel. => It is wood.", "It is wood. => It is steel."}},
		{"words swapped and headings renamed", "# East / The stair is steel. / # West / The stair is wood.", "# East wing / The stair is wood. / # West wing / The stair is steel.",
			[]string{"East => East wing", "The stair is steel. => The stair is wood.", "West => West wing", "The stair is wood. => The stair is steel."}},
		{"heading renamed", "# East / The stair is steel. / The rail is steel.", "# East wing / The stair is steel. / The rail is steel.", []string{"East => East wing"}},
		{"leads edited and swapped", "The north door is red. / Width: 32 in / A gate lies beyond it. / Width: 36 in", "A gate lies before it. / Width: 32 in / The north door is blue. / Width: 36 in",
			[]string{"A gate lies beyond it. => A gate lies before it.", "Width: 32 in => Width: 32 in", "The north door is red. => The north door is blue.", "Width: 36 in => Width: 36 in"}},
		{"load factors", "1.2 D + L / 1.3 D + W", "1.3 D + L / 1.4 D + W", []string{"1.2 D + L => 1.3 D + L", "1.3 D + W => 1.4 D + W"}},
		{"named things reordered", "Door 1 is 32 in wide. / Door 2 is 36 in wide.", "Door 2 is 36 in wide. / Door 1 is 32 in wide.", nil},
		{"title edited", "# Issue A / ## One / Width: 32 in / ## Two / Width: 32 in", "# Issue B / ## One / Width: 32 in / ## Two / Width: 32 in", []string{"Issue A => Issue B"}},
		{"lead edited", "The north door is red. / Width: 32 in / A gate is beyond. / Width: 32 in", "The north door is blue. / Width: 32 in / A gate is beyond. / Width: 32 in",
			[]string{"The north door is red. => The north door is blue."}},
	} {
		t.Run(test.name, func(t *testing.T) { check(t, markdown(t, test.before), markdown(t, test.after), test.want...) })
	}
}

func TestCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	doc := markdown(t, "Exits are lit.")
	if _, err := revision.Compare(ctx, doc, doc); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}

func TestWords(t *testing.T) {
	was, now := "The café ramp is acces-\nsible at 1:10, with rails.", "The café\nramp is accessible at 1:12, with two steel rails."
	cut := func(text string, spans []revision.Span) (words []string) {
		for _, s := range spans {
			words = append(words, text[s.Start:s.End])
		}
		return words
	}
	removed, added := revision.Words(was, now)
	if got := cut(was, removed); !slices.Equal(got, []string{"1:10"}) {
		t.Errorf("removed %q", got)
	}
	if got := cut(now, added); !slices.Equal(got, []string{"1:12", "two steel"}) {
		t.Errorf("added %q", got)
	}
}

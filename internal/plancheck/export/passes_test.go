package export_test

import (
	"encoding/csv"
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/export"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// submission returns a review of two files with a calculation, a group of rows, an omission,
// a conflict and notes. Each text from outside ends in tail.
func submission(tail string) *review.Review {
	at := func(file, line, quote string) review.Evidence {
		return review.Evidence{Quote: quote + tail, Verified: true, File: file + tail, Place: file + tail + ", " + line, Passages: []int{0}}
	}
	cite := func(number, quote string) review.Citation {
		return review.Citation{Section: codes.Section{Title: "Rules", Number: number, Text: quote + tail}, Quote: quote + tail}
	}
	drawn, row := at("plan.pdf", "page 2", "RUN 200 in"), at("calcs.md", "line 8", "D1 | 34")
	drawn.Verified, drawn.Image, row.Column = false, true, "Width"+tail
	missing := review.Assessment{Verdict: review.InformationMissing}
	return &review.Review{
		Summary: review.Summary{Report: "site", Files: []string{"calcs.md" + tail, "plan.pdf" + tail, "unquoted.md" + tail}},
		Notice:  review.Disclaimer,
		Notes:   []review.Note{{Text: "The sheet is blurred."}, {Text: "It was a repeat.", Withdrawn: true}},
		Findings: []review.Finding{
			{
				Number: 1, Assessment: review.Assessment{Verdict: review.DoesNotComply},
				Evidence: at("calcs.md", "line 3", "It rises 18 in"), Also: []review.Evidence{drawn},
				Citation: cite("4.1", "as steep as 4.2 allows"), AlsoCited: []review.Citation{cite("4.2", "at most 1:12")},
				Comparison: &review.Comparison{
					Operands: []review.Operand{{Name: "rise", Value: "18 in", Source: "line 3" + tail}},
					Working:  []string{"rise / run = 0.09" + tail},
				},
			},
			{
				Number: 2, Assessment: review.Assessment{Verdict: review.Complies}, Citation: cite("5.1", "32 in"),
				Evidence: row, Also: []review.Evidence{at("calcs.md", "line 9", "D2 | 36")},
				Rows:       []string{"34 in ≥ 32 in" + tail, "36 in ≥ 32 in" + tail},
				Comparison: &review.Comparison{Units: []string{"Sizes are in inches." + tail}},
			},
			{Number: 3, Kind: review.Omission, Assessment: missing, Citation: cite("6.1", "Ramps need landings")},
			{
				Number: 4, Kind: review.Conflict, Assessment: missing,
				Evidence: at("calcs.md", "line 1", "Two storeys"), Also: []review.Evidence{at("plan.pdf", "page 1", "Three storeys")},
			},
		},
	}
}

func TestLetterHasEveryPlaceAndTheWorkingButNoNote(t *testing.T) {
	got := html.UnescapeString(write(t, export.HTML, submission("")))
	for _, want := range []string{
		"unquoted.md", "It rises 18 in", "RUN 200 in</q> <small>(plan.pdf, page 2)", "at most 1:12</q> <small>(§ 4.2, Rules",
		"rise = 18 in</span> <small>(line 3)", "rise / run = 0.09", "column “Width”", "calcs.md, line 9: 36 in ≥ 32 in", "Sizes are in inches.",
		"3. Omission: § 6.1", "4. Conflict within the report", "Two storeys", "Three storeys",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the letter lacks %q", want)
		}
	}
	for _, unwanted := range []string{"blurred", "a repeat", "Could not check", "<q></q>"} {
		if strings.Contains(got, unwanted) {
			t.Errorf("the letter has %q", unwanted)
		}
	}
	if marked := write(t, export.HTML, submission("<img src=x>")); strings.Contains(marked, "<img") {
		t.Errorf("markup entered the letter:\n%s", marked)
	}
}

func TestCSVAddsItsColumnsAtTheEnd(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(write(t, export.CSV, submission("")), "\ufeff"))).ReadAll()
	if err != nil || len(rows) != 8 {
		t.Fatalf("%v: %q", err, rows)
	}
	if i := slices.Index(rows[0], "notice"); i != 14 || rows[7][i] != review.Disclaimer {
		t.Errorf("the notices have moved: %q", rows)
	}
	for i, want := range []map[string]string{
		{
			"kind": "", "file": "calcs.md", "place": "calcs.md, line 3", "report_quote": "It rises 18 in", "section": "§ 4.1",
			"other_places": "“RUN 200 in” (plan.pdf, page 2, read from an image)", "other_sections": "“at most 1:12” (§ 4.2, Rules)",
			"operands": "rise = 18 in (line 3)", "working": "rise / run = 0.09",
		},
		{"column": "Width", "other_places": "“D2 | 36” (calcs.md, line 9)", "working": "34 in ≥ 32 in\n36 in ≥ 32 in", "unit_notes": "Sizes are in inches."},
		{"kind": "omission", "file": "", "place": "", "section": "§ 6.1"},
		{"kind": "conflict", "code": "", "section": "", "other_places": "“Three storeys” (plan.pdf, page 1)"},
		{"kind": "note", "number": "", "notice": "Could not check: The sheet is blurred."},
	} {
		for name, cell := range want {
			if got := rows[i+1][slices.Index(rows[0], name)]; got != cell {
				t.Errorf("row %d, %s: got %q, want %q", i+1, name, got, cell)
			}
		}
	}
}

func TestLetterLacksTheModelsReply(t *testing.T) {
	r := submission("")
	r.Warnings = []string{`The model recorded no finding in part 2 (page 3), and replied: "I could not read the sheet."`}
	if got := write(t, export.HTML, r); strings.Contains(got, "no finding in part 2") || strings.Contains(got, "could not read") {
		t.Errorf("letter: %s", got)
	}
}

package export_test

import (
	"encoding/csv"
	"encoding/json"
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/export"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// sample returns an unfinished review that has text wherever text from outside can be.
func sample(text string) *review.Review {
	finding := review.Finding{
		Number:     1,
		Assessment: review.Assessment{Verdict: review.DoesNotComply, Severity: review.Major, Explanation: text, Action: text},
		Evidence:   review.Evidence{Quote: text, Place: "page 2", Heading: text, Passages: []int{0}},
		Citation:   review.Citation{Section: codes.Section{Title: text, Number: "505.10", Heading: text, Text: text, Summary: true}, Quote: text},
		Comparison: &review.Comparison{Relation: "at_least", Limits: []string{"32 in"}, Account: "30 in < 32 in"},
		Exception:  text,
		Decision:   review.Decision{State: review.Accepted, Note: text},
	}
	dismissed := finding
	dismissed.Number, dismissed.Explanation, dismissed.Decision.State = 2, "A false alarm.", review.Dismissed
	return &review.Review{
		Summary: review.Summary{ID: "0123abcd", Report: text, Model: text, Codes: []codes.Code{{Title: text, Edition: text, Summary: true}}, Status: review.Incomplete},
		Notice:  review.Disclaimer, Findings: []review.Finding{finding, dismissed}, Warnings: []string{text},
		Parts:     []review.Part{{Number: 1, Place: "page 1 to page 9", Status: review.Incomplete, Problem: text}},
		Unchecked: []review.Passage{{Place: "page 7", Heading: text, Text: text}},
	}
}

func write(t *testing.T, f export.Format, r *review.Review) string {
	t.Helper()
	var b strings.Builder
	if err := f.Write(&b, r); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestEveryFormatKeepsTheLabels(t *testing.T) {
	for _, format := range []export.Format{export.HTML, export.CSV} {
		got := html.UnescapeString(write(t, format, sample("text")))
		own := map[export.Format][]string{
			export.HTML: {"DRAFT", "does not certify", "This is a partial review"},
			export.CSV:  {review.Disclaimer, review.UnverifiedNotice, "is not fully reviewed"},
		}
		for _, want := range append(own[format], codes.SummaryNotice, "§ 505.10", "must be at least 32 in: 30 in < 32 in") {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q", format, want)
			}
		}
		if strings.Contains(got, "A false alarm.") != (format == export.CSV) {
			t.Errorf("%s is wrong about the dismissed finding", format)
		}
	}
}

func TestMarkupStaysTextInTheLetter(t *testing.T) {
	const markup = `</title><img src=x>"&`
	got, clean := write(t, export.HTML, sample(markup)), write(t, export.HTML, sample("text"))
	if strings.Count(got, "<") != strings.Count(clean, "<") || !strings.Contains(html.UnescapeString(got), "<q>"+markup+"</q>") {
		t.Errorf("the markup changed the letter:\n%s", got)
	}
	for _, outside := range []string{"<script", "<link", "src=", "href=", "url(", "@import"} {
		if strings.Contains(clean, outside) {
			t.Errorf("the letter has %s", outside)
		}
	}
}

func TestFormulasStayTextInCSV(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", " +1": "' +1", "-27 psf": "'-27 psf", "@A1": "'@A1", "\t=1": "'\t=1", "2'-6\", é\nnext": "2'-6\", é\nnext",
	} {
		body, marked := strings.CutPrefix(write(t, export.CSV, sample(text)), "\ufeff")
		rows, err := csv.NewReader(strings.NewReader(body)).ReadAll()
		if err != nil || !marked {
			t.Fatalf("%v; byte-order mark: %t", err, marked)
		}
		if got := rows[1][slices.Index(rows[0], "report_quote")]; got != want || want != text && slices.Contains(slices.Concat(rows...), text) {
			t.Errorf("%q became %q in %q", text, got, rows)
		}
	}
}

func TestJSONReadsBack(t *testing.T) {
	const text = "<a>\x1b[2J\u202e"
	var got review.Review
	if err := json.Unmarshal([]byte(write(t, export.JSON, sample(text))), &got); err != nil {
		t.Fatal(err)
	}
	if len(got.Findings) != 2 || got.Findings[0].Citation.Text != text || got.Parts[0].Status != review.Incomplete {
		t.Errorf("got %+v", got)
	}
}

func TestFileName(t *testing.T) {
	for report, want := range map[string]string{
		"Étude (v2).pdf": "Étude-v2-review-0123abcd.csv", `../..\a:b.md`: "a-b-review-0123abcd.csv", ".md": "review-0123abcd.csv",
	} {
		if got := export.CSV.FileName(sample(report)); got != want {
			t.Errorf("%q gave %q, want %q", report, got, want)
		}
	}
}

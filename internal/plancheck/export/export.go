// Package export writes a review for other people and programs: as a comment
// letter, as CSV or as JSON.
package export

import (
	"encoding/csv"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"unicode"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A Format is a kind of export, named by its file extension.
type Format string

// The formats.
const (
	HTML Format = "html" // a comment letter in one file, without dismissed findings
	CSV  Format = "csv"  // a row for each finding, then one for each caution
	JSON Format = "json" // everything, with the full text of each section cited
)

// Formats lists every format.
var Formats = []Format{HTML, CSV, JSON}

// Write writes r to w in the format.
func (f Format) Write(w io.Writer, r *review.Review) error {
	switch f {
	case HTML:
		return writeLetter(w, r)
	case CSV:
		return writeCSV(w, r)
	case JSON:
		return cli.JSON(w, r)
	}
	return fmt.Errorf("there is no format %q: use html, csv or json", string(f))
}

// ContentType returns the format's media type.
func (f Format) ContentType() string {
	if f == JSON {
		return "application/json"
	}
	return "text/" + string(f) + "; charset=utf-8"
}

// FileName returns a name such as "calcs-review-1a2b3c4d.html", which is safe on
// any system whatever the report was called, and differs for each review.
func (f Format) FileName(r *review.Review) string {
	words := strings.FieldsFunc(strings.TrimSuffix(r.Report, path.Ext(r.Report)), func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c)
	})
	return strings.TrimPrefix(fmt.Sprintf("%.50s-review-%s.%s", strings.Join(words, "-"), r.ID, f), "-")
}

var columns = []string{
	"number", "verdict", "severity", "place", "report_quote", "code", "section", "section_quote",
	"comparison", "explanation", "exception", "action", "decision", "reviewer_note", "notice",
}

func writeCSV(w io.Writer, r *review.Review) error {
	rows := [][]string{columns}
	for _, f := range r.Findings {
		comparison := ""
		if f.Comparison != nil {
			comparison = f.Comparison.String()
		}
		rows = append(rows, []string{
			strconv.Itoa(f.Number), string(f.Verdict), string(f.Severity), f.Evidence.Place, f.Evidence.Quote,
			// Without its sign, a spreadsheet would turn section 505.10 into 505.1.
			f.Citation.Source(), codes.Ref{Number: f.Citation.Number}.Cited(), f.Citation.Quote,
			comparison, f.Explanation, f.Exception, f.Action,
			string(f.Decision.State), f.Decision.Note, strings.Join(f.Notices(), " "),
		})
	}
	for _, caution := range append(r.Cautions(), r.Notice) {
		rows = append(rows, append(make([]string, len(columns)-1), caution))
	}
	for _, row := range rows[1:] {
		for i, cell := range row {
			row[i] = asText(cell)
		}
	}
	if _, err := io.WriteString(w, "\ufeff"); err != nil { // or Excel does not read UTF-8
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	return out.WriteAll(rows)
}

// asText keeps a spreadsheet from taking a cell for a formula, and a terminal from acting on it.
func asText(cell string) string {
	if strings.IndexAny(strings.TrimSpace(cell), "=+-@＝＋－＠") == 0 {
		cell = "'" + cell
	}
	return cli.Safe(cell)
}

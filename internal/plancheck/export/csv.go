package export

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A column keeps its place and its meaning once it is released, so new ones go at the end.
var columns = []string{
	"number", "verdict", "severity", "place", "report_quote", "code", "section", "section_quote",
	"comparison", "explanation", "exception", "action", "decision", "reviewer_note", "notice",
	"kind", "file", "column", "other_places", "other_sections", "operands", "unit_notes", "working",
	"round", "outcome", "response", "decided_by",
}

func writeCSV(w io.Writer, r *review.Review) error {
	var records []map[string]string
	for _, f := range r.Findings {
		records = append(records, record(r, f))
	}
	for _, note := range r.Notes {
		records = append(records, map[string]string{"kind": "note", "notice": note.String()})
	}
	for _, caution := range slices.Concat(r.Cautions(), []string{r.Notice}) {
		records = append(records, map[string]string{"notice": caution})
	}
	rows := [][]string{columns}
	for _, cells := range records {
		row := make([]string, len(columns))
		for i, name := range columns {
			row[i] = asText(cells[name])
		}
		rows = append(rows, row)
	}
	if _, err := io.WriteString(w, "\ufeff"); err != nil { // or Excel does not read UTF-8
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	return out.WriteAll(rows)
}

// record returns a finding's cells by column. A cell with several items has a line for each.
func record(r *review.Review, f review.Finding) map[string]string {
	cells := map[string]string{
		"number": strconv.Itoa(f.Number), "kind": string(f.Kind), "verdict": string(f.Verdict), "severity": string(f.Severity),
		"place": f.Evidence.Place, "report_quote": f.Evidence.Quote, "column": f.Evidence.Column,
		"explanation": f.Explanation, "exception": f.Exception, "action": f.Action,
		"decision": string(f.Decision.State), "reviewer_note": f.Decision.Note, "notice": strings.Join(f.Notices(), " "),
	}
	cells["round"], cells["decided_by"] = strconv.Itoa(max(r.Round, 1)), f.Decision.By
	if up := f.FollowUp; up != nil {
		cells["outcome"], cells["response"] = string(up.Outcome), up.Response
	}
	if len(f.Places()) > 0 {
		cells["file"] = cmp.Or(f.Evidence.File, r.Report)
	}
	if c := f.Citation; c.Number != "" {
		// Without its sign, a spreadsheet would turn section 505.10 into 505.1.
		cells["code"], cells["section"], cells["section_quote"] = c.Source(), codes.Ref{Number: c.Number}.Cited(), c.Quote
	}
	var places, sections []string
	for _, e := range f.Also {
		places = append(places, fmt.Sprintf("“%s” (%s)", e.Quote, Where(e)))
	}
	for _, c := range f.AlsoCited {
		sections = append(sections, fmt.Sprintf("“%s” (%s)", c.Quote, Whence(f, c)))
	}
	cells["other_places"], cells["other_sections"] = lines(places), lines(sections)
	if c := f.Comparison; c != nil {
		cells["comparison"], cells["operands"], cells["unit_notes"] = c.String(), lines(Operands(c)), lines(c.Units)
		cells["working"] = lines(slices.Concat(c.Working, f.Rows))
	}
	return cells
}

// lines puts each item on one line.
func lines(items []string) string {
	var flat []string
	for _, item := range items {
		flat = append(flat, strings.Join(strings.Fields(item), " "))
	}
	return strings.Join(flat, "\n")
}

// asText keeps a spreadsheet from taking a cell for a formula, and a terminal from acting on it.
func asText(cell string) string {
	if strings.IndexAny(strings.TrimSpace(cell), "=+-@＝＋－＠") == 0 {
		cell = "'" + cell
	}
	return cli.Safe(cell)
}

package review

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// maxRows bounds one call, whose findings each keep a copy of their section.
const maxRows = 300

// submitColumn checks each of a draft's rows. It records a finding for each that fails and
// one for all that comply, and tells the model of those that it cannot settle.
func (v *verifier) submitColumn(ctx context.Context, d draft) (tenon.Output, error) {
	var in columnInput
	if err := json.Unmarshal(d.Input, &in); err != nil {
		return tenon.Output{}, err
	}
	rows, err := v.submission.rows(in.Rows)
	if err == nil {
		rows, err = v.submission.rowsWhere(rows, in.Where)
	}
	if in.Limit == "" || in.Column == "" && in.Provided == "" {
		err = errors.Join(err, errors.New("give column or provided, with relation and limit"))
	}
	if err != nil {
		return v.refuse(ctx, d, v.newClaim(findingInput{}), err)
	}

	var failing, passing, unsettled []*claim
	var reasons []error // for each of unsettled
	for _, row := range rows {
		c := v.newClaim(in.forRow(row))
		err := c.measure(ctx)
		if err == nil && c.unread != "" {
			err = fmt.Errorf("the program cannot read %.80q as a figure: judge the rows with %s", c.unread, RecordTool)
		}
		if err == nil && c.open {
			err = fmt.Errorf("its value is only a bound or a range (%s)", c.Comparison.Account)
		}
		switch {
		case err != nil:
			unsettled, reasons = append(unsettled, c), append(reasons, err)
		case c.Comparison.Passes:
			c.Verdict = Complies
			passing = append(passing, c)
		default:
			c.Explanation = rowName(row) + c.Explanation
			failing = append(failing, c)
		}
	}
	if len(unsettled) == len(rows) {
		return v.refuse(ctx, d, unsettled[0], reasons[0])
	}
	for _, c := range slices.Concat(failing, passing) {
		if err := cmp.Or(c.cited.checkException(c.Finding), c.checkWords()); err != nil {
			return v.refuse(ctx, d, c, err)
		}
	}
	data := recorded{Closes: d.ID}
	text := fmt.Sprintf("Of %d rows, %d comply and %d fail.\n", len(rows), len(passing), len(failing))
	entered, err := v.enterRows(ctx, &data, failing, passing)
	if err != nil {
		return output("", data), err
	}
	text += entered
	for i, c := range unsettled {
		reason, _, _ := strings.Cut(reasons[i].Error(), "\n")
		text += fmt.Sprintf("[%d] is not recorded, so judge it yourself: %.300s\n", c.in.Passage, reason)
	}
	data.Skipped = v.skip(in, slices.Concat(failing, passing)[0].Citation, unsettled)
	return output(text, data), nil
}

// forRow returns the finding that a row would have if it failed.
func (in columnInput) forRow(row report.Passage) findingInput {
	return findingInput{
		Passage: row.Index + 1, Column: in.Column, Figure: in.Figure, Unit: in.Unit, citeInput: in.citeInput,
		Operands: in.Operands, Provided: in.Provided, Threshold: in.Threshold, limitInput: in.limitInput,
		verdictInput: verdictInput{in.Explanation, DoesNotComply, in.Severity, in.Action},
	}
}

// rowName returns a row's first cell under its header, such as "Door 12: ", to stand before an
// explanation that is true of any row.
func rowName(row report.Passage) string {
	name := splitRow(row.Text)[0]
	if name == "" {
		return ""
	}
	if header := splitRow(row.Header)[0]; len(wordSet(name)) == 1 && header != "" {
		name = header + " " + name
	}
	return fmt.Sprintf("%.80s: ", name)
}

// enterRows records the findings of a column in data, and returns a line for each.
func (v *verifier) enterRows(ctx context.Context, data *recorded, failing, passing []*claim) (_ string, failed error) {
	var b strings.Builder
	enter := func(e entry) int {
		e, isNew, err := v.ledger.enter(ctx, e)
		failed = cmp.Or(failed, err)
		if isNew {
			data.Entries = append(data.Entries, e)
		}
		return e.Finding.Number
	}
	for _, c := range failing {
		fmt.Fprintf(&b, "[%d] fails, as finding %d: %s\n", c.in.Passage, enter(c.rowEntry()), c.Comparison.worked())
	}
	if len(passing) > 0 {
		var values []string
		for _, c := range passing {
			values = appendNew(values, c.Comparison.Provided)
		}
		fmt.Fprintf(&b, "The rows that comply are finding %d. Their values: %.400s\n", enter(group(passing)), strings.Join(values, "; "))
	}
	return b.String(), failed
}

// rowEntry returns the finding on one row, with the input by which it can be amended.
func (c *claim) rowEntry() entry {
	in := c.in
	in.Verdict = c.Verdict
	input, _ := json.Marshal(in) // it is only strings and numbers
	return entry{Finding: c.finding(), Input: input}
}

// group returns one finding for rows that comply.
func group(rows []*claim) entry {
	if len(rows) == 1 {
		return rows[0].rowEntry()
	}
	f := rows[0].finding()
	all := Comparison{
		Provided: cmp.Or(f.Evidence.Column, rows[0].in.Provided), Relation: f.Comparison.Relation, Limits: f.Comparison.Limits,
		Passes: true, Account: fmt.Sprintf("all %d rows", len(rows)),
	}
	f.Also, f.Comparison = nil, &all
	for i, c := range rows {
		if i > 0 {
			f.Also = append(f.Also, c.Evidence)
		}
		f.Rows = append(f.Rows, c.Comparison.worked())
		if !slices.Equal(c.Comparison.Limits, rows[0].Comparison.Limits) {
			all.Limits = slices.DeleteFunc([]string{c.in.Limit, c.in.UpperLimit}, func(limit string) bool { return limit == "" })
		}
		for _, note := range c.Comparison.Units {
			all.Units = appendNew(all.Units, note)
		}
		for _, doubt := range c.Comparison.Doubts {
			all.Doubts = appendNew(all.Doubts, doubt)
		}
	}
	return entry{Finding: f}
}

// rows returns the rows of tables among the passages of a list such as "40-52, 55".
func (s *submission) rows(list string) ([]report.Passage, error) {
	extents, err := s.extents(list)
	if err != nil {
		return nil, fmt.Errorf("rows: %w", err)
	}
	var rows []report.Passage
	taken := map[int]bool{}
	for _, e := range extents {
		for _, p := range s.doc.Passages[e.From:e.To] {
			if p.Kind == report.Row && !taken[p.Index] {
				rows, taken[p.Index] = append(rows, p), true
			}
		}
		if len(rows) > maxRows {
			return nil, fmt.Errorf("one call checks at most %d rows: divide them", maxRows)
		}
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("none of the passages %.80s is a table's row: use %s", list, RecordTool)
	}
	return rows, nil
}

// rowsWhere returns the rows in which each of some columns holds just a text.
func (s *submission) rowsWhere(rows []report.Passage, texts map[string]string) ([]report.Passage, error) {
	for _, column := range slices.Sorted(maps.Keys(texts)) {
		var kept []report.Passage
		for _, row := range rows {
			at, err := s.locateCell(row.Index+1, column, 0)
			if err != nil {
				return nil, fmt.Errorf("where: %w", err)
			}
			if sameCell(at.cell.text, texts[column]) {
				kept = append(kept, row)
			}
		}
		if rows = kept; rows == nil {
			return nil, fmt.Errorf("where: no row is left whose cell under %.60q is just %.60q", column, texts[column])
		}
	}
	return rows, nil
}

// sameCell reports whether two cells differ only in case, spacing and punctuation. Symbols
// count, since a cell may be a tick or a cross, or "< 50" beside "> 50".
func sameCell(a, b string) bool {
	pieces := func(text string) []string { return cellPiece.FindAllString(strings.ToLower(text), -1) }
	if pieces(a) == nil && pieces(b) == nil {
		return strings.TrimSpace(a) == strings.TrimSpace(b)
	}
	return slices.Equal(pieces(a), pieces(b))
}

var cellPiece = regexp.MustCompile(`[\pL\pN]+|\pS`)

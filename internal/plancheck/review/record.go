package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/quantity"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// The evidence comes before the verdict, since a model writes fields in order.
type findingInput struct {
	Passage      int    `json:"passage,omitempty" desc:"The passage's number. Required for a scanned page"`
	ReportQuote  string `json:"report_quote" desc:"The report's exact words, with the value"`
	Section      string `json:"section" desc:"A section that you have looked up"`
	Code         string `json:"code,omitempty" desc:"The code's name, if several have this section"`
	SectionQuote string `json:"section_quote" desc:"The section's exact words, with the limit; or the exception that applies"`

	Provided   string `json:"provided,omitempty" desc:"The value in report_quote, with its unit: 30 in, 1:10, L/200"`
	Relation   string `json:"relation,omitempty" desc:"What the code requires of the value. 1:10 is more than 1:12" jsonschema:"enum=at_least,enum=at_most,enum=more_than,enum=less_than,enum=between"`
	Limit      string `json:"limit,omitempty" desc:"The limit in section_quote, with its unit. If it is given in two units, take the report's"`
	UpperLimit string `json:"upper_limit,omitempty" desc:"The second limit, for between"`
	Exception  string `json:"exception,omitempty" desc:"Why the section's exception, if any, does or does not apply"`

	Explanation string   `json:"explanation" desc:"One sentence: what is provided and what is required"`
	Verdict     Verdict  `json:"verdict" jsonschema:"enum=complies,enum=does_not_comply,enum=information_missing"`
	Severity    Severity `json:"severity,omitempty" desc:"major if safety or access is at stake" jsonschema:"enum=major,enum=minor"`
	Action      string   `json:"action,omitempty" desc:"What the author must change or supply, unless it complies"`
}

// A recorder checks the findings of one part.
type recorder struct {
	shelf      shelf
	doc        *report.Document
	part       report.Part
	convention quantity.Convention // the report's
	numbered   int                 // the highest number when this run of the part began
}

// record checks a finding against the report, the section and the arithmetic. Its
// result in the journal is the only copy of the finding.
func (r recorder) record(ctx context.Context, in findingInput) (tenon.Output, error) {
	finished := tenon.ScopeFrom(ctx).Finished
	f := Finding{
		Number: r.numbered + 1, Part: r.part.Number, Exception: strings.TrimSpace(in.Exception),
		Assessment: Assessment{in.Verdict, cmp.Or(in.Severity, Major), in.Explanation, strings.TrimSpace(in.Action)},
	}
	for _, field := range [][2]string{{"report_quote", in.ReportQuote}, {"section_quote", in.SectionQuote}, {"explanation", in.Explanation}} {
		if strings.TrimSpace(field[1]) == "" {
			return tenon.Output{}, fmt.Errorf("%s is empty", field[0])
		}
	}
	// Every fault is reported at once, since each correction costs a turn.
	var reportErr, codeErr, figuresErr, actionErr error
	f.Evidence, reportErr = r.evidence(in)
	cited, codeErr := r.shelf.cite(ctx, finished, in)
	if f.Citation = cited.Citation; reportErr == nil && codeErr == nil {
		if f.Comparison, figuresErr = compare(in, r.source(f.Evidence), cited); figuresErr == nil {
			figuresErr = cited.checkException(f)
		}
		if figuresErr == nil && f.Comparison == nil && refuted(finished, f) {
			figuresErr = fmt.Errorf("%w of your earlier call, and leaving the figures out does not change that: give provided, relation and limit", errArithmetic)
		}
	}
	if f.Verdict == Complies {
		f.Severity, f.Action = "", ""
	} else if f.Action == "" {
		actionErr = errors.New("action is missing: say what the author must change or supply")
	}
	refused := &refusal{Evidence: f.Evidence, SectionRead: cited.Number != "", Quote: cited.Quote, Arithmetic: errors.Is(figuresErr, errArithmetic)}
	if err := errors.Join(reportErr, codeErr, figuresErr, actionErr); err != nil {
		return output("", recorded{Refusal: refused}), err
	}

	for _, old := range findingsOf(finished) {
		if refused.Repeated = old.repeatedBy(f); refused.Repeated {
			return output("", recorded{Refusal: refused}), fmt.Errorf("this is already recorded, as finding %d: go on to the next statement", old.Number)
		}
		f.Number = max(f.Number, old.Number+1)
	}
	text := fmt.Sprintf("Recorded as finding %d.", f.Number)
	if f.Comparison != nil {
		text += " " + f.Comparison.Account
	}
	return output(text, recorded{Finding: &f}), nil
}

func (f Finding) repeatedBy(g Finding) bool {
	figures := func(f Finding) string {
		if f.Comparison == nil {
			return f.Explanation
		}
		return f.Comparison.Account
	}
	return f.Verdict == g.Verdict && figures(f) == figures(g) &&
		f.Evidence.Quote == g.Evidence.Quote && slices.Equal(f.Evidence.Passages, g.Evidence.Passages) &&
		f.Citation.Code == g.Citation.Code && f.Citation.Number == g.Citation.Number
}

// evidence finds the quotation in the report. With an error, it may return the nearest passage.
func (r recorder) evidence(in findingInput) (Evidence, error) {
	first, last := r.part.Passages[0].Index, r.part.Passages[len(r.part.Passages)-1].Index
	inPart := func(i int) bool { return first <= i && i <= last }
	starts := []int{first}
	if i := in.Passage - 1; inPart(i) {
		if p := r.doc.Passages[i]; p.Kind == report.Scan {
			return Evidence{Quote: in.ReportQuote, Place: p.Place(), Page: p.Page, Passages: []int{i}, Start: p.Start, End: p.Start}, nil
		}
		starts = []int{i, first}
	}
	for _, from := range starts {
		match, err := r.doc.Find(in.ReportQuote, from)
		var near Evidence
		if miss, ok := errors.AsType[*report.MissError](err); ok && inPart(miss.Passage) {
			near = Evidence{Place: r.doc.Passages[miss.Passage].Place(), Passages: []int{miss.Passage}}
		}
		if err != nil && len(r.part.Scans) > 0 {
			return Evidence{}, fmt.Errorf("report_quote: %w\nIf you read it in an image, set passage to the number that stands for that page", err)
		} else if err != nil {
			return near, fmt.Errorf("report_quote must be copied from one place in the report: %w", err)
		}
		if inPart(match.Passages[0].Index) {
			return evidenceOf(match), nil
		}
	}
	return Evidence{}, fmt.Errorf("report_quote is in another part, which is reviewed separately: quote from passages %d to %d", first+1, last+1)
}

func evidenceOf(match report.Match) Evidence {
	p := match.Passages[0]
	e := Evidence{Quote: match.Text, Verified: true, Place: p.Place(), Page: p.Page, Heading: p.Heading, Start: match.Start, End: match.End}
	for _, p := range match.Passages {
		e.Passages = append(e.Passages, p.Index)
	}
	return e
}

// source returns the evidence with the words and any table around it, which may give its units.
func (r recorder) source(e Evidence) quantity.Source {
	source := quantity.Source{Quotation: e.Quote, Convention: r.convention}
	if e.Verified {
		first, last := r.doc.Passages[e.Passages[0]], r.doc.Passages[e.Passages[len(e.Passages)-1]]
		source.Before, source.After = r.doc.Text[min(first.Start, e.Start):e.Start], r.doc.Text[e.End:max(last.End(), e.End)]
	}
	for _, i := range e.Passages {
		if p := r.doc.Passages[i]; p.Kind == report.Row {
			source.Rows, source.Header = source.Rows+p.Text+"\n", p.Header
		}
	}
	if source.Header != "" {
		// The second row of a table may give its units.
		i := e.Passages[len(e.Passages)-1]
		for i > 0 && r.doc.Passages[i-1].Header == source.Header && r.doc.Passages[i-1].Text != source.Header {
			i--
		}
		source.Header += "\n" + r.doc.Passages[i].Text
	}
	return source
}

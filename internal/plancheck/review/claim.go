package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
)

// A claim is a finding that is being checked against the report, the codes and the arithmetic.
type claim struct {
	*verifier
	Finding
	in findingInput

	spots    []spot // the places that it quotes itself, its Evidence first
	cited    clause
	operands map[string]figure
	unread   string // a figure in words that the program cannot read, and so does not compare
	open     bool   // its value is a bound that does not settle the comparison
}

func (v *verifier) newClaim(in findingInput) *claim {
	c := &claim{verifier: v, in: in, Finding: Finding{Part: v.part, Kind: in.Kind, Exception: strings.TrimSpace(in.Exception)}}
	c.Assessment = Assessment{in.Verdict, cmp.Or(in.Severity, Major), in.Explanation, strings.TrimSpace(in.Action)}
	return c
}

// measure finds the claim's places and its clause, and does its arithmetic. It reports every
// fault at once, since each correction costs a turn.
func (c *claim) measure(ctx context.Context) error {
	if err := errors.Join(c.place(), c.citeSection(ctx)); err != nil {
		return err
	}
	if err := c.compare(ctx); err != nil {
		return err
	}
	if len(c.Evidence.Passages) == 0 && len(c.Also) > 0 {
		c.Evidence, c.Also = c.Also[0], c.Also[1:]
	}
	return nil
}

// place finds the places that the claim quotes.
func (c *claim) place() (err error) {
	in := c.in
	var at spot
	switch {
	case in.Column != "":
		at, err = c.placeCell()
	case strings.TrimSpace(in.ReportQuote) == "" && c.mayQuoteNothing():
		at.Evidence = Evidence{Verified: true, Passages: []int{}}
	default:
		at.Evidence, err = c.locate("report_quote", placeInput{in.Passage, in.ReportQuote})
	}
	c.Evidence = at.Evidence
	if err == nil && len(at.Passages) > 0 {
		c.spots = []spot{at}
	}
	for i, other := range in.Also {
		e, missed := c.locate(fmt.Sprintf("also[%d].quote", i), other)
		err = errors.Join(err, missed)
		if missed == nil && !slices.ContainsFunc(c.Places(), e.isWithin) {
			c.Also, c.spots = append(c.Also, e), append(c.spots, spot{Evidence: e})
		}
	}
	return err
}

// placeCell finds the claim's cell. Its row is given by number or by quotation, and a
// number that is one out must not blame the next row.
func (c *claim) placeCell() (spot, error) {
	in, s := c.in, c.submission
	e, err := c.locate("report_quote", placeInput{in.Passage, in.ReportQuote})
	if err != nil || slices.Contains(e.Passages, in.Passage-1) {
		return s.locateCell(in.Passage, in.Column, in.Figure)
	}
	numbered, _ := s.passage(in.Passage)
	switch quoted := s.doc.Passages[e.Passages[0]]; {
	case in.Passage == 0:
		return s.locateCell(quoted.Index+1, in.Column, c.in.Figure)
	case inOneTable(quoted, numbered) && quoted.Header == numbered.Header:
		return spot{Evidence: e}, fmt.Errorf("report_quote is from passage %d, not %d: give the row that you mean", quoted.Index+1, in.Passage)
	}
	return s.locateCell(in.Passage, in.Column, in.Figure)
}

// mayQuoteNothing reports whether the claim is an omission, or has other places that may stand first.
func (c *claim) mayQuoteNothing() bool {
	if p, _ := c.submission.passage(c.in.Passage); p.Table > 0 {
		return false // a row is quoted by its number
	}
	inReport := func(o operandInput) bool { return o.Passage != 0 }
	return c.Kind == Omission || len(c.in.Also) > 0 || slices.ContainsFunc(c.in.Operands, inReport)
}

// citeSection finds the clause that the claim cites.
func (c *claim) citeSection(ctx context.Context) (err error) {
	in := c.in
	followsUncited := c.amended != nil && c.amended.FollowUp != nil && c.amended.Citation.Number == ""
	switch {
	case in.Section == "" && (c.Kind == Conflict || followsUncited):
		return nil
	case in.Section == "":
		return errors.New("section is missing: name the section that sets the requirement")
	}
	isOwnCell := func(o operandInput) bool {
		return o.Row != "" && o.Column != "" && sameNumber(cmp.Or(o.Section, in.Section), in.Section)
	}
	c.cited, err = c.cite(ctx, in.Code, in.Section, func(section *codes.Section) (clause, error) {
		if i := slices.IndexFunc(in.Operands, isOwnCell); i >= 0 && in.SectionQuote == "" {
			return cellIn(section, in.Operands[i])
		}
		if in.SectionQuote == "" && slices.ContainsFunc(in.Operands, func(o operandInput) bool { return o.Row != "" }) {
			return clause{}, errors.New("section_quote is empty, and the table is in another section: quote the words that call it up")
		}
		return c.quoteIn(section, "section_quote", in.SectionQuote, in.Diagram)
	})
	c.Citation = c.cited.Citation
	return err
}

// checkReasoning returns what is wrong with the verdict of a claim that has been measured.
func (c *claim) checkReasoning() error {
	switch {
	case c.Kind != "" && c.Verdict == Complies:
		return fmt.Errorf("what is omitted or in conflict cannot comply: leave kind out, or give the verdict %s", InformationMissing)
	case c.Kind == Conflict && !c.hasTwoPlaces():
		return errors.New("a conflict needs two places: quote the other in also")
	case c.Kind == Conflict && c.Citation.Number == "" && c.Verdict == DoesNotComply:
		return fmt.Errorf("name the section that is not met, or give the verdict %s", InformationMissing)
	case c.Kind != Omission && len(c.Places()) == 0:
		return errors.New("report_quote is empty")
	case c.Comparison != nil:
		return cmp.Or(c.checkVerdict(), c.cited.checkException(c.Finding))
	case c.isRefuted():
		return fmt.Errorf("%w of an earlier call, and leaving the figures out does not change that: give provided, relation and limit", errArithmetic)
	}
	return c.cited.checkException(c.Finding)
}

// hasTwoPlaces reports whether the claim quotes more than one place, and not just more of one.
func (c *claim) hasTwoPlaces() bool {
	return slices.ContainsFunc(c.Also, func(e Evidence) bool { return !c.Evidence.isWithin(e) })
}

// checkWords returns what the claim's own words lack.
func (c *claim) checkWords() error {
	switch {
	case !c.Verdict.valid():
		return fmt.Errorf("verdict must be %s, %s or %s", Complies, DoesNotComply, InformationMissing)
	case strings.TrimSpace(c.Explanation) == "":
		return errors.New("explanation is empty")
	case c.Verdict != Complies && c.Action == "":
		return errors.New("action is missing: say what the author must change or supply")
	}
	return nil
}

// finding returns the claim as it is recorded.
func (c *claim) finding() Finding {
	f := c.Finding
	if f.Verdict == Complies {
		f.Severity, f.Action = "", ""
	}
	return f
}

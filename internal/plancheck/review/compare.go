package review

import (
	"errors"
	"fmt"

	"github.com/tenon/tenon/internal/plancheck/quantity"
)

// compare does the arithmetic of a finding, and holds its verdict to the result.
// It never changes a verdict: the figures or the relation may be what is wrong.
func compare(in findingInput, provided quantity.Source, cited clause) (*Comparison, error) {
	switch {
	case in.Provided == "" && (in.Limit == "" || in.Verdict == InformationMissing):
		return nil, nil
	case in.Provided == "" || in.Limit == "" || in.Relation == "":
		return nil, errors.New("a comparison needs all of provided, relation and limit: give the three, or none of them")
	}
	c := &Comparison{Relation: quantity.Relation(in.Relation)}
	value, failed := figure("provided", in.Provided, "report_quote", provided)
	var limits []quantity.Quantity
	for _, field := range [][2]string{{"limit", in.Limit}, {"upper_limit", in.UpperLimit}} {
		if field[1] != "" {
			limit, err := figure(field[0], field[1], "section_quote", cited.source())
			limits, c.Limits, failed = append(limits, limit), append(c.Limits, limit.String()), errors.Join(failed, err)
		}
	}
	if failed != nil {
		return nil, failed
	}
	result, err := quantity.Check(value, c.Relation, limits...)
	if err != nil {
		return nil, err
	}
	c.Provided, c.Passes, c.Account = value.String(), result.Complies, result.Account
	return c, checkVerdict(in.Verdict, c, cited)
}

func figure(field, text, quoteField string, source quantity.Source) (quantity.Quantity, error) {
	q, err := quantity.Parse(text, source.Convention)
	if err != nil {
		return q, fmt.Errorf("%s: %w", field, err)
	}
	if err := q.AppearsIn(source); err != nil {
		return q, fmt.Errorf("%s must be a figure in %s, as written there: %w", field, quoteField, err)
	}
	return q, nil
}

func checkVerdict(v Verdict, c *Comparison, cited clause) error {
	exception, _ := cited.exception()
	switch {
	case c.Passes && v == DoesNotComply:
		return fmt.Errorf("%s, so the value is %s.\nChange the verdict to %s or, if another requirement fails, quote and compare that one",
			c.Account, c.Requirement(), Complies)
	case c.Passes || v == DoesNotComply:
		return nil
	case exception != "" && v == InformationMissing:
		return nil // the report does not say whether the exception applies
	}
	return fmt.Errorf("%s, so the value is not %s.\nChange the verdict to %s or, if another limit or an exception governs, quote that and compare with its limit, if it has one",
		c.Account, c.Requirement(), DoesNotComply)
}

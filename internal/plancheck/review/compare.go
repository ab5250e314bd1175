package review

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/quantity"
)

var errArithmetic = errors.New("the verdict contradicts the arithmetic")

// compare does the arithmetic of a finding, and holds its verdict to the result.
// It never changes a verdict: the figures or the relation may be what is wrong.
func compare(in findingInput, provided quantity.Source, cited clause) (*Comparison, error) {
	switch {
	case in.Provided == "" && (in.Limit == "" || in.Verdict == InformationMissing):
		return nil, nil
	case in.Provided == "" || in.Limit == "" || in.Relation == "":
		return nil, errors.New("a comparison needs all of provided, relation and limit: give the three, or none of them")
	}
	c, required := &Comparison{Relation: quantity.Relation(in.Relation)}, cited.source()
	value, failed := figure("provided", in.Provided, "report_quote", provided)
	var limits []quantity.Quantity
	for _, field := range [][2]string{{"limit", in.Limit}, {"upper_limit", in.UpperLimit}} {
		if field[1] != "" {
			limit, err := figure(field[0], field[1], "section_quote", required)
			limits, c.Limits, failed = append(limits, limit), append(c.Limits, limit.String()), errors.Join(failed, err)
		}
	}
	if failed != nil {
		return nil, fmt.Errorf("%w\n%s", failed, ifUnread)
	}
	if err := checkDirection(c.Relation, limits[0], cited.Quote); err != nil {
		return nil, err
	}
	result, err := quantity.Check(value, c.Relation, limits...)
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, ifUnread)
	}
	c.Provided, c.Passes, c.Account = value.String(), result.Complies, result.Account
	if err := checkWording(c, value, limits[0], required); err != nil {
		return nil, err
	}
	if err := provided.CheckSettles(value, c.Relation, limits...); err != nil {
		return nil, err
	}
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
	case cited.adjustsLimit() && (c.Passes && v == DoesNotComply || !c.Passes && v == Complies):
		return fmt.Errorf("the verdict does not follow from %s.\nChange the verdict or, if the section adds to that limit or multiplies it, give no figures and show the working in explanation", c.Account)
	case c.Passes && v == DoesNotComply:
		return fmt.Errorf("%w: %s, so the value is %s.\nChange the verdict to %s or, if another requirement fails, quote and compare that one",
			errArithmetic, c.Account, c.Requirement(), Complies)
	case c.Passes || v == DoesNotComply:
		return nil
	case exception != "" && v == InformationMissing:
		return nil // the report does not say whether the exception applies
	}
	return fmt.Errorf("%w: %s, so the value is not %s.\nChange the verdict to %s or, if another limit or an exception governs, quote that instead",
		errArithmetic, c.Account, c.Requirement(), DoesNotComply)
}

// checkWording refuses a comparison that comes out otherwise than the section's own
// words do: one that takes half of a range, misses a "minimum" just outside the
// quotation, or takes the limit in the other system of units.
func checkWording(c *Comparison, value, limit quantity.Quantity, source quantity.Source) (err error) {
	for _, w := range source.Wordings(limit, value) {
		if c.Relation == quantity.Between && w.Relation != quantity.Between {
			return nil
		}
		worded := Comparison{Relation: cmp.Or(w.Relation, c.Relation)}
		result, failed := quantity.Check(value, worded.Relation, w.Limits...)
		if failed != nil || result.Complies == c.Passes {
			return nil
		}
		for _, limit := range w.Limits {
			worded.Limits = append(worded.Limits, limit.String())
		}
		err = fmt.Errorf("as the section words it, the value must be %s, which comes out otherwise (%s): quote and compare that. %s",
			worded.Requirement(), result.Account, ifCondition)
	}
	return err
}

// The ways out for a finding that is right, but that the program cannot check.
const (
	ifCondition = "If the figure only says when the rule applies, give no figures"
	ifUnread    = "If a figure has to be worked out, or cannot be read or compared as written, give no figures, and explain"
)

var (
	minimumWords = regexp.MustCompile(`(?i)\b(minimum|minimale?|at least|au moins|not? (be )?less than)\b`)
	maximumWords = regexp.MustCompile(`(?i)\b(maximum|maximale?|at most|au plus|not exceed|not? (be )?(more|greater|steeper) than)\b`)
	otherBounds  = regexp.MustCompile(`(?i)\b(than|to|within|exceed\w*|as \w+ as|or (more|less)|(sup|inf)érieur\w*|dépass\w*|excéd\w*)\b|[<>≤≥]`)
)

// checkDirection refuses a relation that turns a plain minimum into a maximum, or
// the reverse, or that fails a value exactly at the limit. Where the quotation
// bounds anything in both directions, or less plainly, it trusts the model.
func checkDirection(relation quantity.Relation, limit quantity.Quantity, quote string) error {
	isMin, isMax := minimumWords.MatchString(quote), maximumWords.MatchString(quote)
	rest := maximumWords.ReplaceAllString(minimumWords.ReplaceAllString(quote, ""), "")
	// Codes write "L/360 minimum" for what is a maximum deflection.
	if isMin == isMax || relation == quantity.Between || otherBounds.MatchString(rest) || strings.Contains(limit.Dimension(), "deflection") {
		return nil
	}
	const advice = "section_quote sets a %s, so relation must be %s. If that word is about another figure, quote less. " + ifCondition
	switch {
	case isMin && relation != quantity.AtLeast:
		return fmt.Errorf(advice, "minimum", quantity.AtLeast)
	case isMax && relation != quantity.AtMost:
		return fmt.Errorf(advice, "maximum", quantity.AtMost)
	}
	return nil
}

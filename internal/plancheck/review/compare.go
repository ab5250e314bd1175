package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/quantity"
	"github.com/tenon/tenon/internal/plancheck/report"
)

var errArithmetic = errors.New("the verdict contradicts the arithmetic")

// compare does the claim's arithmetic, if it has any, and sets its Comparison.
func (c *claim) compare(ctx context.Context) error {
	in := c.in
	hasValue := in.Provided != "" || in.Column != "" && in.Limit != ""
	switch {
	case !hasValue && (in.Limit == "" || in.Verdict == InformationMissing):
		return nil
	case !hasValue || in.Limit == "" || in.Relation == "":
		return errors.New("a comparison needs all of provided, relation and limit: give the three, or none of them")
	}
	c.Comparison = &Comparison{Relation: quantity.Relation(in.Relation)}
	if err := c.readOperands(ctx); err != nil {
		return err
	}
	value, limits, err := c.terms()
	if err != nil {
		return fmt.Errorf("%w\n%s", err, c.ifUnread())
	}
	if c.unread != "" {
		c.Comparison = nil
		return nil
	}
	outcome, err := c.judge(value, limits)
	if err != nil {
		return err
	}
	c.Comparison.Passes, c.Comparison.Account, c.open = outcome.Complies && !outcome.Open, outcome.Account, outcome.Open
	c.doubt(outcome.Doubt)
	if c.open {
		c.doubt("The report's words allow values on both sides of the limit, so the verdict is the model's judgement.")
	}
	return nil
}

func (c *claim) ifUnread() string {
	if c.basic {
		return "If a figure has to be worked out, or cannot be read or compared as written, give no figures, and explain"
	}
	return "If a figure has to be worked out, give an expression and its operands. If it cannot be read as written, give no figures, and explain"
}

func (c *claim) readOperands(ctx context.Context) (failed error) {
	c.operands = map[string]figure{}
	for _, in := range c.in.Operands {
		if _, taken := c.operands[in.Name]; taken {
			return fmt.Errorf("two operands are named %.40q", in.Name)
		}
		f, err := c.operand(ctx, in)
		if err != nil {
			failed = errors.Join(failed, fmt.Errorf("operand %.40s: %w", in.Name, err))
			continue
		}
		c.operands[in.Name] = f
		c.Comparison.Operands = append(c.Comparison.Operands, Operand{in.Name, f.String(), f.whence()})
		c.rest(f)
	}
	return failed
}

// terms reads or works out the value and the limits.
func (c *claim) terms() (value figure, limits []figure, failed error) {
	value, failed = c.term("provided", c.in.Provided, "report_quote", func() (figure, error) { return c.inPlaces(c.in.Provided, c.in.Unit) })
	for _, field := range [][2]string{{"limit", c.in.Limit}, {"upper_limit", c.in.UpperLimit}} {
		name, text := field[0], field[1]
		if text == "" {
			continue
		}
		limit, err := c.term(name, text, "section_quote", func() (figure, error) { return readIn(c.cited, text, "") })
		limits, failed = append(limits, limit), errors.Join(failed, err)
	}
	if failed != nil || c.unread != "" {
		return value, limits, failed
	}
	if !value.isProjects() && !slices.ContainsFunc(limits, figure.isProjects) {
		return value, limits, errors.New("none of these figures is the report's: provided must be what the report states")
	}
	// A bare number in a row may owe its unit to a header or a note.
	if _, err := quantity.Check(value.Quantity, quantity.AtLeast, limits[0].Quantity); err != nil {
		if cell, ok := c.submission.asCell(value); ok {
			value = cell
			c.rest(value)
		}
	}
	return value, limits, nil
}

// judge compares a value with its limits, by the words around them too.
func (c *claim) judge(value figure, limits []figure) (quantity.Outcome, error) {
	judged := quantity.Claim{Value: value.Quantity, Bound: quantity.Bound(c.in.Bound), Relation: c.Comparison.Relation}
	c.Comparison.Provided = value.String()
	if value.clause == nil {
		judged.Report = value.source
	}
	var sources []*quantity.Source
	for _, limit := range limits {
		judged.Limits = append(judged.Limits, limit.Quantity)
		c.Comparison.Limits = append(c.Comparison.Limits, limit.String())
		switch {
		case limit.clause != nil && limit.source != nil:
			sources = append(sources, limit.source)
		case limit.clause == nil && limit.operands == nil && c.cited.Number != "":
			c.doubt("The limit is not from the code, so that it is the right one is the model's judgement.")
		}
	}
	if c.in.Threshold {
		c.doubt("That this figure only says when the rule applies is the model's judgement.")
	} else if len(sources) == len(limits) {
		judged.Code = sources[0]
	}
	return judged.Judge()
}

// term returns the figure that a field's text stands for: an operand, an expression over
// operands, or else what quoted finds in the quotation with the given name.
func (c *claim) term(field, text, quotation string, quoted func() (figure, error)) (figure, error) {
	if operand, ok := c.operands[strings.TrimSpace(text)]; ok {
		return operand, nil
	}
	f, err := quoted()
	if err == nil && !c.isExpression(text) {
		c.rest(f)
		return f, nil
	}
	if c.namesOperand(text) {
		if f, err = c.evaluate(text); err != nil {
			return figure{}, fmt.Errorf("%s: %w", field, err)
		}
		return f, nil
	}
	if text == "" {
		return figure{}, fmt.Errorf("column: %w", err)
	}
	if errors.Is(err, quantity.ErrNoQuantity) && c.quotes(text) {
		c.unread = text
		return figure{}, nil
	}
	return figure{}, fmt.Errorf("%s must be a figure in %s, as written there: %w", field, quotation, err)
}

// quotes reports whether some words stand in one of the claim's quotations.
func (c *claim) quotes(words string) bool {
	_, _, notInReport := report.Locate(c.Evidence.Quote, words)
	_, _, notInCode := report.Locate(c.cited.Quote, words)
	return notInReport == nil || notInCode == nil
}

// isExpression reports whether text is an expression over operands, though it may read as a
// figure too: with an operand L, "L/240" is a length.
func (c *claim) isExpression(text string) bool {
	names, err := quantity.Names(text)
	return err == nil && slices.ContainsFunc(names, c.isOperand)
}

func (c *claim) namesOperand(text string) bool {
	isBreak := func(r rune) bool { return !inWord(r) && r != '_' }
	return slices.ContainsFunc(strings.FieldsFunc(text, isBreak), c.isOperand)
}

func (c *claim) isOperand(name string) bool {
	_, ok := c.operands[name]
	return ok
}

func (c *claim) evaluate(expression string) (figure, error) {
	values := map[string]quantity.Quantity{}
	for name, f := range c.operands {
		values[name] = f.Quantity
	}
	calculation, err := quantity.Evaluate(expression, values)
	if err != nil {
		return figure{}, err
	}
	c.Comparison.Working = append(c.Comparison.Working, calculation.Working)
	c.doubt(FormulaNotice)
	names, _ := quantity.Names(expression) // it has just been evaluated
	result := figure{Quantity: calculation.Result, operands: []figure{}}
	for _, name := range names {
		f := c.operands[name]
		result.operands = append(result.operands, f)
		if f.spot != nil && f.source != nil {
			c.doubt(f.source.Doubt(f.Quantity))
		}
	}
	return result, nil
}

// convention returns that of the file in which the finding stands, or else of the first.
func (c *claim) convention() quantity.Convention {
	return c.submission.files[cmp.Or(c.Evidence.File, c.submission.doc.Passages[0].File)].convention
}

// checkVerdict holds the verdict to the comparison. It never changes a verdict: the
// figures or the relation may be what is wrong.
func (c *claim) checkVerdict() error {
	v, compared := c.Verdict, c.Comparison
	exception, _ := c.cited.exception()
	disagrees := compared.Passes && v == DoesNotComply || !compared.Passes && v == Complies
	switch {
	case c.open && v == Complies:
		return fmt.Errorf("the report gives only a bound or a range, which does not settle it (%s): the verdict is %s, or %s if the design allows a value that fails",
			compared.Account, InformationMissing, DoesNotComply)
	case c.open:
		return nil
	case disagrees && compared.Working == nil && c.cited.adjustsLimit():
		return fmt.Errorf("the verdict does not follow from %s.\nChange the verdict, unless the section adds to that limit or multiplies it. %s", compared.Account, c.ifUnread())
	case compared.Passes && v == DoesNotComply:
		return fmt.Errorf("%w: %s, so the value is %s.\nChange the verdict to %s or, if another requirement fails, quote and compare that one%s",
			errArithmetic, compared.worked(), compared.Requirement(), Complies, c.ifBound())
	case compared.Passes || v == DoesNotComply:
		return nil
	case v == InformationMissing && (exception != "" || c.Kind == Conflict):
		return nil // the report does not say whether the exception applies, or which value is meant
	}
	return fmt.Errorf("%w: %s, so the value is not %s.\nChange the verdict to %s or, if another limit or an exception governs, quote that instead%s",
		errArithmetic, compared.worked(), compared.Requirement(), DoesNotComply, c.ifBound())
}

// ifBound returns advice for a value whose words the program could not read.
func (c *claim) ifBound() string {
	if c.basic || c.Comparison.Doubts == nil || c.Comparison.Working != nil {
		return ""
	}
	return ". If the report's words make the figure only a bound, set bound"
}

// worked spells the working and then the comparison.
func (c *Comparison) worked() string {
	return strings.Join(append(slices.Clip(c.Working), c.Account), "; ")
}

package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// A laterInput is the input of record_finding in a later round.
type laterInput struct {
	Comment  int     `json:"comment,omitempty" desc:"To follow up an earlier comment: its number. The other fields then say how things stand now"`
	Response string  `json:"response,omitempty" desc:"With comment: the applicant's response to it, copied exactly, if there is one"`
	Outcome  Outcome `json:"outcome,omitempty" desc:"With comment. wrongly_fixed: the report was changed for it, and still does not meet the code" jsonschema:"enum=resolved,enum=still_open,enum=wrongly_fixed"`
	findingInput
}

// followUp records how an earlier comment stands, under its own number, or refuses the draft.
func (v *verifier) followUp(ctx context.Context, d draft, in laterInput) (tenon.Output, error) {
	c := v.newClaim(in.findingInput)
	old, err := v.earlierComment(in.Comment)
	if err == nil && d.Amends != 0 && d.Amends != in.Comment {
		err = fmt.Errorf("finding %d cannot become comment %d: withdraw it, and follow the comment up", d.Amends, in.Comment)
	}
	if err != nil {
		return v.refuse(ctx, d, c, err)
	}
	v.amended = &old
	if now, _ := v.ledger.standing(old.Number); d.Amends != 0 {
		v.beginAmendment(now.Finding, in.Verdict)
	}
	if c.quotesNothing() {
		err = c.standAsBefore(old, in.Outcome)
	} else if err = c.measure(ctx); err == nil {
		err = c.checkReasoning()
	}
	up := *old.FollowUp
	up.Outcome = in.Outcome
	up.Unchanged = len(c.Places()) > 0 && !slices.ContainsFunc(c.Places(), func(e Evidence) bool { return v.carried.isChanged(e.Passages) })
	var unquoted error
	up.Response, unquoted = v.carried.response(in.Response)
	if err == nil {
		err = up.check(c.Verdict)
	}
	if isComment(c.Finding) {
		c.Action = cmp.Or(c.Action, old.Action)
		c.Severity = cmp.Or(in.Severity, old.Severity, Major)
	}
	if err := errors.Join(err, unquoted, c.checkWords()); err != nil {
		return v.refuse(ctx, d, c, err)
	}

	f := c.finding()
	f.Number, f.FollowUp = old.Number, &up
	if f.Citation.Number == "" {
		f.Kind = old.Kind // a conflict has no other title
	}
	e, _, err := v.ledger.enter(ctx, entry{Finding: f, Input: d.Input})
	if err != nil {
		return tenon.Output{}, err
	}
	text := fmt.Sprintf("Comment %d is %s.", f.Number, up.Outcome.Label())
	if f.Comparison != nil {
		text += " " + f.Comparison.worked()
	}
	return output(text, recorded{Entries: []entry{e}, Closes: d.ID}), nil
}

// earlierComment returns a comment as this round took it over.
func (v *verifier) earlierComment(number int) (Finding, error) {
	if !v.isEarlierComment(number) {
		return Finding{}, fmt.Errorf("%d is not the number of an earlier comment that is open: leave comment out for a new finding", number)
	}
	_, err := v.target(fmt.Sprint(number)) // which fails once the reviewer has decided on it
	i := slices.IndexFunc(v.carried.Findings, func(f Finding) bool { return f.Number == number })
	return v.carried.Findings[i], err
}

func (r recorder) isEarlierComment(number int) bool {
	return r.carried != nil && slices.ContainsFunc(r.carried.Findings, func(f Finding) bool { return f.Number == number && isComment(f) })
}

// quotesNothing reports whether the claim names no place and no figure.
func (c *claim) quotesNothing() bool {
	in := c.in
	return in.Passage == 0 && strings.TrimSpace(in.ReportQuote) == "" && in.Also == nil && in.Operands == nil && in.Provided == ""
}

// standAsBefore gives the claim the earlier comment's places and section. That suits a comment
// which is still open and whose text is unchanged or absent, or one whose text was removed.
func (c *claim) standAsBefore(old Finding, outcome Outcome) error {
	isUnchanged := len(old.Places()) == len(old.FollowUp.WasAt)
	isRemoved := slices.Contains(c.carried.Removed, old.Number)
	switch {
	case outcome == Resolved && !isRemoved:
		return errors.New("quote the passage that resolves it, with the section and any figures: a response alone resolves nothing")
	case !isUnchanged && !isRemoved && !slices.Contains(c.carried.Absent, old.Number):
		return errors.New("its text has changed: quote the new passage, with the section and any figures")
	}
	assessment := c.Assessment
	c.Finding, c.Assessment = old, assessment
	if outcome == Resolved {
		c.Kind, c.Exception = "", ""
	}
	if c.Comparison != nil && c.Verdict != old.Verdict {
		return fmt.Errorf("nothing that it quotes has changed, so its verdict is still %s", old.Verdict)
	}
	return nil
}

// response returns the applicant's own words for the model's copy of them.
func (c *carried) response(words string) (string, error) {
	if strings.TrimSpace(words) == "" {
		return "", nil
	}
	start, end, err := report.Locate(c.Responses, words)
	if err != nil {
		return "", fmt.Errorf("response must be copied from the applicant's responses, or left out: %w", err)
	}
	return c.Responses[start:end], nil
}

// check holds an outcome to the verdict, and to what changed.
func (up FollowUp) check(verdict Verdict) error {
	switch {
	case up.Outcome == "":
		return errors.New("outcome is missing")
	case (up.Outcome == Resolved) != (verdict == Complies):
		return fmt.Errorf("a comment is %s if its verdict is now %s, and only then", Resolved, Complies)
	case up.Outcome == WronglyFixed && up.Unchanged:
		return fmt.Errorf("nothing that you quote has changed: quote the changed passage too, or give the outcome %s", StillOpen)
	}
	return nil
}

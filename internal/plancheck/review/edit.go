package review

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Unedited returns the finding as the model, or the reviewer who added it, first made it.
func (f Finding) Unedited() Finding {
	if f.unedited != nil {
		return *f.unedited
	}
	f.Decision = Decision{}
	return f
}

// MarshalJSON keeps the comparison and the exception that a decision has hidden, and names
// them under "hidden", so that JSON holds all that was stored.
func (f Finding) MarshalJSON() ([]byte, error) {
	type plain Finding
	was := f.Unedited()
	hidden := Hidden{
		Comparison: f.Comparison == nil && was.Comparison != nil,
		Working:    f.Comparison != nil && len(f.Comparison.Working) < len(was.Comparison.Working),
		Exception:  f.Exception != was.Exception,
	}
	f.Comparison, f.AlsoCited, f.Rows, f.Exception = was.Comparison, was.AlsoCited, was.Rows, was.Exception
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // which the caller's encoder does if it is to be done
	err := encoder.Encode(struct {
		plain
		Hidden Hidden `json:"hidden,omitzero"`
	}{plain(f), hidden})
	return out.Bytes(), err
}

// Undone returns the decision that takes back the last step of a finding's.
func (f Finding) Undone() Decision {
	d := f.Decision
	switch {
	case d.State != Edited && d.Edit != nil:
		d.State = Edited
	case d.State != Edited && d.Note != "": // a reviewer's own comment, which came with a note
		d.State = Accepted
	default:
		d = Decision{}
	}
	return d
}

// applyTo returns the model's findings and the reviewers' own, by number, after the
// decisions that were made in a round.
func (all decisions) applyTo(findings []Finding, round int) []Finding {
	for i := range findings {
		findings[i].apply(all.Findings[findings[i].Number], round)
	}
	for _, f := range all.Comments {
		d, ok := all.Findings[f.Number]
		if !ok && f.Reviewer != nil { // to write a comment is to accept it
			d.Decision = Decision{State: Accepted, By: f.Reviewer.By, Time: f.Reviewer.Time}
		}
		f.apply(d, round)
		f.Original = nil
		findings = append(findings, f)
	}
	slices.SortFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Number, b.Number) })
	return findings
}

// apply changes a finding as a decision says, and drops whatever would then contradict it.
// It copies what it changes, since the journals share what a finding points to.
func (f *Finding) apply(d decided, round int) {
	if d.State == Undecided {
		return
	}
	was := *f
	f.Decision, f.unedited = d.Decision, &was
	if d.Edit != nil {
		f.Original, f.Assessment = &was.Assessment, d.Edit.consistent()
	}
	if d.Evidence != nil {
		f.Evidence = *d.Evidence
	}

	hide := d.Hide
	if f.Verdict != was.Verdict {
		hide.Comparison = hide.Comparison || !f.Comparison.supports(f.Verdict)
		hide.Exception = true
	}
	if d.Citation != nil {
		f.Citation = *d.Citation
	}
	if f.Citation.Code != was.Citation.Code || f.Citation.Number != was.Citation.Number {
		hide.Comparison = hide.Comparison || !strings.Contains(f.Citation.Quote, was.Citation.Quote)
		hide.Exception = true
	}
	f.hide(hide)

	if outcome := f.decidedOutcome(); outcome != "" && outcome != f.FollowUp.Outcome {
		f.FollowUp = new(*f.FollowUp)
		f.FollowUp.Outcome, f.FollowUp.Round = outcome, round
	}
}

// consistent returns the assessment without what only a comment has, if it complies.
func (a Assessment) consistent() Assessment {
	if a.Verdict == Complies {
		a.Severity, a.Action = "", ""
	}
	return a
}

func (c *Comparison) supports(v Verdict) bool {
	return c != nil && (c.Passes && v == Complies || !c.Passes && v == DoesNotComply)
}

func (f *Finding) hide(h Hidden) {
	if h.Exception {
		f.Exception = ""
	}
	if h.Comparison {
		f.Comparison, f.AlsoCited = nil, nil
	}
	if h.Comparison || h.Working {
		f.Rows = nil
	}
	if h.Working && f.Comparison != nil {
		f.Comparison = new(*f.Comparison)
		f.Comparison.Operands, f.Comparison.Working, f.Comparison.Units = nil, nil, nil
	}
}

// decidedOutcome returns the outcome that the decision gives the finding, if any.
func (f *Finding) decidedOutcome() Outcome {
	switch {
	case f.FollowUp == nil, f.Decision.State == Dismissed && f.Decision.Edit == nil:
		return ""
	case f.Verdict == Complies:
		return Resolved
	case f.Decision.Outcome == "" && f.FollowUp.Outcome == WronglyFixed:
		return WronglyFixed
	}
	return cmp.Or(f.Decision.Outcome, StillOpen)
}

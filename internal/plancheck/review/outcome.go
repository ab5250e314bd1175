package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// IsOpen reports whether the finding is a comment that the applicant must still answer.
func (f Finding) IsOpen() bool { return isComment(f) && f.Decision.State != Dismissed }

// IsCarried reports whether a finding is a pass that an earlier round made, and this one kept.
func (r *Review) IsCarried(f Finding) bool { return f.FollowUp == nil && f.Number <= r.highestCarried }

// WasClosed reports whether a finding is a comment that an earlier round resolved, and that is still closed.
func (r *Review) WasClosed(f Finding) bool {
	return f.FollowUp != nil && f.FollowUp.Round < r.Round && !f.IsOpen()
}

// A Standing counts the comments of a project as one of its rounds leaves them.
type Standing struct {
	Open   int // from this round or an earlier one
	New    int // of those, the ones that this round raised, unless it is the first
	Closed int // from an earlier round, and resolved or dismissed
}

// Standing counts the review's comments, after the reviewer's decisions.
func (r *Review) Standing() Standing {
	var s Standing
	for _, f := range r.Findings {
		switch {
		case f.IsOpen() && f.FollowUp == nil && r.Round > 1:
			s.Open++
			s.New++
		case f.IsOpen():
			s.Open++
		case f.FollowUp != nil:
			s.Closed++
		}
	}
	return s
}

// String spells the counts, as in "3 comments open (1 new), 2 closed".
func (s Standing) String() string {
	open := fmt.Sprint(s.Open, " comments open")
	if s.Open == 1 {
		open = "1 comment open"
	}
	if s.New > 0 {
		open += fmt.Sprintf(" (%d new)", s.New)
	}
	return fmt.Sprintf("%s, %d closed", open, s.Closed)
}

// resolvedByReviewer is the explanation of a comment that a reviewer closes, by the report's language.
var resolvedByReviewer = map[string]string{
	"":   "The reviewer considers this comment resolved.",
	"fr": "Après examen, cette observation est levée.",
}

// IsReworded reports whether an earlier comment has words that a reviewer typed in this round,
// which [Review.Overrule] replaces if it closes the comment or opens it again.
func (f Finding) IsReworded() bool {
	isStock := slices.Contains(slices.Collect(maps.Values(resolvedByReviewer)), f.Explanation)
	return f.FollowUp != nil && !isStock && f.Assessment != f.Unedited().Assessment && f.Assessment != f.FollowUp.Was
}

// Overrule returns the decision that gives an earlier comment an outcome, for [Service.Decide].
// A comment that it opens again reads as it did in the round before.
func (r *Review) Overrule(f Finding, outcome Outcome) (Decision, error) {
	if f.FollowUp == nil {
		return Decision{}, fmt.Errorf("%w: finding %d is not a comment from an earlier round, so it has no outcome", ErrDecision, f.Number)
	}
	if !slices.Contains([]Outcome{Resolved, StillOpen, WronglyFixed}, outcome) {
		return Decision{}, fmt.Errorf("%w: the outcome %.40q is not resolved, still_open or wrongly_fixed", ErrDecision, outcome)
	}
	d, found := f.Decision, f.Unedited()
	d.Revision = f.Revision()
	if outcome == f.FollowUp.Outcome {
		d.State = Accepted
		return d, nil
	}
	d.State, d.Outcome = Edited, outcome
	switch {
	case outcome == Resolved && !isComment(found):
		d.Edit = &found.Assessment
	case outcome == Resolved:
		d.Edit = &Assessment{Verdict: Complies, Explanation: cmp.Or(resolvedByReviewer[r.Language], resolvedByReviewer[""])}
	case isComment(f):
		d.Edit = &f.Assessment
	case isComment(found):
		d.Edit = &found.Assessment
	default:
		d.Edit = new(f.FollowUp.Was)
	}
	isAsFound := outcome == found.FollowUp.Outcome && *d.Edit == found.Assessment
	if isAsFound && d.Cite == (Reference{}) && d.Quote == "" && d.Hide == (Hidden{}) {
		d.State, d.Edit, d.Outcome = Accepted, nil, ""
	}
	return d, nil
}

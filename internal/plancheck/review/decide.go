package review

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// ErrStale means that a decision was made on a finding that has since changed.
var ErrStale = errors.New("the finding has changed")

const maxDecisionBytes = 20_000

// A DecisionState is what a reviewer made of a finding.
type DecisionState string

// The states of a decision.
const (
	Undecided DecisionState = ""
	Accepted  DecisionState = "accepted"
	Edited    DecisionState = "edited"
	Dismissed DecisionState = "dismissed"
)

// A Decision is a reviewer's word on a finding. See [Service.Decide].
type Decision struct {
	State DecisionState `json:"state"`
	Edit  *Assessment   `json:"edit,omitzero"` // replaces the model's; required if State is Edited

	// These are optional parts of an edit, and need Edit.
	Cite    Reference `json:"cite,omitzero"`    // replaces the finding's Citation
	Quote   string    `json:"quote,omitzero"`   // words of the report, which replace its Evidence
	Hide    Hidden    `json:"hide,omitzero"`    // what it no longer shows
	Outcome Outcome   `json:"outcome,omitzero"` // of its FollowUp; Resolved if and only if it complies

	Note string    `json:"note,omitzero"`
	By   string    `json:"by,omitzero"`   // the reviewer's name
	Time time.Time `json:"time,omitzero"` // set by Decide

	// Revision is the [Finding.Revision] that the reviewer read. If it is empty,
	// the decision stands whatever has happened to the finding.
	Revision string `json:"-"`
}

// Hidden names the parts of a finding that a reviewer has left out.
type Hidden struct {
	Comparison bool `json:"comparison,omitzero"` // and its working
	Working    bool `json:"working,omitzero"`
	Exception  bool `json:"exception,omitzero"`
}

// Revision sums up a finding and the decision on it. It changes when either does.
func (f Finding) Revision() string {
	data, _ := json.Marshal([]any{f.Unedited(), f.Decision}) // both were read from JSON
	return shortDigest(string(data))
}

func shortDigest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// Decide stores a reviewer's decision on a finding, in place of any earlier one.
// An Undecided one restores the finding as it was first made. The review may be running.
func (s *Service) Decide(ctx context.Context, id string, number int, d Decision) error {
	if err := d.check(); err != nil {
		return fmt.Errorf("%w: %w", ErrDecision, err)
	}
	return s.changeDecisions(ctx, id, func(r *Review, all *decisions) error {
		i := slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Number == number })
		if i < 0 {
			return fmt.Errorf("finding %d: %w", number, ErrNotFound)
		}
		f := r.Findings[i]
		if d.Revision != "" && d.Revision != f.Revision() {
			return fmt.Errorf("%w since you read it: read it again, and then decide", ErrStale)
		}
		if _, isOwn := all.Findings[number]; d.State == Undecided && !isOwn && f.Decision.State != Undecided && number <= r.highestCarried {
			return fmt.Errorf("%w: finding %d was decided in an earlier round, so there is nothing to undo here; edit or dismiss it", ErrDecision, number)
		}
		if d.State == Undecided {
			delete(all.Findings, number)
			return nil
		}
		now := sign(d.By)
		d.By, d.Time, d.Revision = now.By, now.Time, ""
		next, err := s.resolve(ctx, r, f.Unedited(), d, all.Findings[number])
		if err != nil {
			return fmt.Errorf("%w: %w", ErrDecision, err)
		}
		all.Findings[number] = next
		return nil
	})
}

// resolve checks a decision on a finding against the codes and the report. What it
// repeats of the last decision is not checked again, so that an old edit can be dismissed.
func (s *Service) resolve(ctx context.Context, r *Review, f Finding, d Decision, last decided) (next decided, err error) {
	next = decided{Decision: d, Was: f.Verdict}
	if d.Outcome != "" && f.FollowUp == nil {
		return next, errors.New("only a comment from an earlier round has an outcome")
	}
	if d.Edit != nil && (d.State == Edited && last.State == Edited || last.Edit == nil || *last.Edit != *d.Edit) {
		if err := d.Edit.checkAction(); err != nil {
			return next, err
		}
		next.Edit = new(d.Edit.consistent())
	}

	switch d.Cite {
	case Reference{}, f.Citation.Reference():
		next.Cite = Reference{}
	case last.Cite:
		next.Citation = last.Citation
	default:
		cited, err := s.citation(ctx, r.Codes, d.Cite, f.Citation)
		if err != nil {
			return next, err
		}
		next.Cite, next.Citation = cited.Reference(), &cited
	}

	switch d.Quote {
	case "", f.Evidence.Quote:
		next.Quote = ""
	case last.Quote:
		next.Evidence = last.Evidence
	default:
		near := 0
		if len(f.Evidence.Passages) > 0 {
			near = f.Evidence.Passages[0]
		}
		e, err := findWords(r.Document, d.Quote, near)
		if err != nil {
			return next, err
		}
		next.Quote, next.Evidence = e.Quote, &e
	}
	return next, nil
}

func (d Decision) check() error {
	var edit Assessment
	if d.Edit != nil {
		edit = *d.Edit
	}
	isPlain := d.Cite == Reference{} && d.Quote == "" && d.Hide == Hidden{} && d.Outcome == ""
	switch {
	case !slices.Contains([]DecisionState{Undecided, Accepted, Edited, Dismissed}, d.State):
		return fmt.Errorf("%q is not accepted, edited or dismissed", d.State)
	case len(d.Note)+len(d.By)+len(d.Quote)+d.Cite.size()+len(edit.Explanation)+len(edit.Action) > maxDecisionBytes:
		return errTooLong
	case d.Edit == nil && d.State != Edited && isPlain:
		return nil
	case !slices.Contains([]Outcome{"", Resolved, StillOpen, WronglyFixed}, d.Outcome):
		return fmt.Errorf("the outcome %q is not resolved, still_open or wrongly_fixed", d.Outcome)
	case d.Outcome != "" && (d.Outcome == Resolved) != (edit.Verdict == Complies):
		return errors.New("a comment is resolved if it complies, and only then: change the outcome or the verdict")
	}
	return edit.check()
}

var errTooLong = fmt.Errorf("its text is longer than %d bytes", maxDecisionBytes)

func (a Assessment) check() error {
	switch {
	case !a.Verdict.valid():
		return errors.New("it needs a verdict")
	case !slices.Contains([]Severity{"", Major, Minor}, a.Severity):
		return fmt.Errorf("the severity %q is not major or minor", a.Severity)
	case strings.TrimSpace(a.Explanation) == "":
		return errors.New("it needs an explanation")
	}
	return nil
}

func (a Assessment) checkAction() error {
	if a.Verdict != Complies && strings.TrimSpace(a.Action) == "" {
		return errors.New("it needs an action: say what the applicant must do")
	}
	return nil
}

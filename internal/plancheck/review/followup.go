package review

import "strings"

// An Outcome says what became of a comment in a later round.
type Outcome string

// The outcomes.
const (
	Unanswered   Outcome = "unanswered" // neither the model nor the reviewer has said
	Resolved     Outcome = "resolved"
	StillOpen    Outcome = "still_open"
	WronglyFixed Outcome = "wrongly_fixed" // the report changed, and still fails
)

// Label returns the outcome in words, such as "still open".
func (o Outcome) Label() string { return strings.ReplaceAll(string(o), "_", " ") }

// A FollowUp belongs to a finding that was a comment in an earlier round. The finding
// itself says how things stand now, so it complies if the comment is resolved.
type FollowUp struct {
	Outcome Outcome `json:"outcome"` // after the reviewer's decision
	Round   int     `json:"round"`   // in which it got that outcome
	Raised  int     `json:"raised"`  // the round in which the comment was first made

	Was      Assessment `json:"was"`               // the comment as the round before left it
	WasAt    []Quote    `json:"was_at,omitempty"`  // the words that it quoted then
	WasNote  string     `json:"was_note,omitzero"` // the reviewer's note on it then
	Response string     `json:"response,omitzero"` // the applicant's, in their own words

	// Unchanged means that the model quoted only text that the round before had too.
	Unchanged bool `json:"unchanged,omitzero"`
}

// A Quote is some words of an earlier round's report.
type Quote struct {
	Text  string `json:"quote"`
	Place string `json:"place"`
}

// resolutionNotice returns what the reviewer must know of a comment that is said to be resolved, if anything.
func (f Finding) resolutionNotice() string {
	switch {
	case f.FollowUp == nil || f.FollowUp.Outcome != Resolved || f.Original != nil:
		return ""
	case len(f.Places()) == 0:
		return "The words that this comment quoted are gone, and nothing is quoted in their place."
	case f.FollowUp.Unchanged:
		return "This is resolved on text that has not changed since the comment was made."
	}
	return ""
}

package review

// An Outcome says what became of a comment in a later round.
type Outcome string

// The outcomes.
const (
	Unanswered   Outcome = "unanswered" // neither the model nor the reviewer has said
	Resolved     Outcome = "resolved"
	StillOpen    Outcome = "still_open"
	WronglyFixed Outcome = "wrongly_fixed" // the report changed, and still fails
)

// A FollowUp belongs to a finding that was a comment in an earlier round. The finding
// itself says how things stand now, so it complies if the comment is resolved.
type FollowUp struct {
	Outcome Outcome `json:"outcome"` // after the reviewer's decision
	Round   int     `json:"round"`   // in which it got that outcome
	Raised  int     `json:"raised"`  // the round in which the comment was first made

	Was      Assessment `json:"was"`               // the comment as the round before left it
	WasAt    []Quote    `json:"was_at,omitempty"`  // the words that it quoted then
	Response string     `json:"response,omitzero"` // the applicant's, in their own words
}

// A Quote is some words of an earlier round's report.
type Quote struct {
	Text  string `json:"quote"`
	Place string `json:"place"`
}

package review

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/quantity"
)

// A Verdict is what a finding concludes.
type Verdict string

// The verdicts.
const (
	Complies           Verdict = "complies"
	DoesNotComply      Verdict = "does_not_comply"
	InformationMissing Verdict = "information_missing"
)

// Label returns the verdict in words, such as "does not comply".
func (v Verdict) Label() string { return strings.ReplaceAll(string(v), "_", " ") }

func (v Verdict) valid() bool { return v == Complies || v == DoesNotComply || v == InformationMissing }

// A Severity says how much a finding matters. One that complies has none.
type Severity string

// The severities.
const (
	Major Severity = "major"
	Minor Severity = "minor"
)

// A Kind marks a finding that is not a check of one statement.
type Kind string

// The kinds of finding.
const (
	Omission Kind = "omission" // a requirement that the report never addresses; it may quote nothing
	Conflict Kind = "conflict" // one thing with two values; it may cite no section
)

// A Finding ties places in the report to a section of a code. Its quotations
// are the words of the report and of the code, not the model's copy of them.
type Finding struct {
	Number int  `json:"number"` // from 1, and never changes
	Part   int  `json:"part"`   // 0 if it comes from another pass than the checks
	Kind   Kind `json:"kind,omitzero"`

	Assessment // the model's or, if the reviewer edited it, the reviewer's

	Evidence   Evidence    `json:"report"`
	Also       []Evidence  `json:"also,omitempty"` // the other places on which it rests
	Citation   Citation    `json:"citation"`
	AlsoCited  []Citation  `json:"also_cited,omitempty"` // the other places in the codes that give its operands
	Comparison *Comparison `json:"comparison,omitzero"`  // nil if no figures were compared
	Exception  string      `json:"exception,omitzero"`   // why the section's exception applies or does not

	// Rows is set if the finding stands for the rows of a schedule that comply. It has
	// the arithmetic for each of its Places.
	Rows []string `json:"rows,omitempty"`

	FollowUp *FollowUp `json:"follow_up,omitzero"`

	Decision Decision    `json:"decision,omitzero"`
	Original *Assessment `json:"original,omitzero"` // the model's, if the reviewer edited it
	Reviewer *Signature  `json:"reviewer,omitzero"` // who wrote it, if the model did not

	unedited *Finding // if it has a decision
}

// Places returns the finding's Evidence and then the other places. An omission or a reviewer's own may have none.
func (f Finding) Places() []Evidence {
	if len(f.Evidence.Passages) == 0 {
		return f.Also
	}
	return append([]Evidence{f.Evidence}, f.Also...)
}

// Citations returns the finding's Citation and then the others. A conflict may have none.
func (f Finding) Citations() []Citation {
	if f.Citation.Number == "" {
		return f.AlsoCited
	}
	return append([]Citation{f.Citation}, f.AlsoCited...)
}

// Notices returns the labels that must be shown with the finding.
func (f Finding) Notices() []string {
	var list []string
	if slices.ContainsFunc(f.Places(), func(e Evidence) bool { return !e.Verified }) {
		list = append(list, UnverifiedNotice)
	}
	if slices.ContainsFunc(f.Citations(), func(c Citation) bool { return c.Seen != nil }) {
		list = append(list, DiagramNotice)
	}
	if f.Comparison != nil {
		list = append(list, f.Comparison.Doubts...)
	} else if f.Verdict != InformationMissing && f.Original == nil && (f.Reviewer == nil || f.FollowUp != nil) {
		list = append(list, JudgementNotice)
	}
	if notice := f.resolutionNotice(); notice != "" {
		list = append(list, notice)
	}
	if f.Original != nil && f.Original.Verdict != f.Verdict {
		list = append(list, "The reviewer changed the verdict from "+f.Original.Verdict.Label()+".")
	}
	if c := f.Citation; c.Seen == nil && !strings.Contains(c.Text, c.Quote) {
		if i := slices.IndexFunc(c.Parents, func(p codes.Ref) bool { return strings.Contains(p.Text, c.Quote) }); i >= 0 {
			list = append(list, "The quotation is from "+c.Parents[i].String()+", which this section comes under.")
		}
	}
	if f.Citation.Summary {
		list = append(list, codes.SummaryNotice)
	}
	return list
}

// An Assessment is the part of a finding that a reviewer can edit.
type Assessment struct {
	Verdict     Verdict  `json:"verdict"`
	Severity    Severity `json:"severity,omitzero"`
	Explanation string   `json:"explanation"`
	Action      string   `json:"action,omitzero"` // requested of the report's author
}

// Evidence is a place in the report.
type Evidence struct {
	Quote    string `json:"quote"`
	Verified bool   `json:"verified"`      // if not, show UnverifiedNotice
	Place    string `json:"place"`         // such as "page 3" or "calcs.md, line 40"
	File     string `json:"file,omitzero"` // if the review has several
	Page     int    `json:"page,omitzero"`
	Heading  string `json:"heading,omitzero"`
	Passages []int  `json:"passages"` // indexes in Document.Passages; none only in an omission

	// Start and End are offsets in Document.Text. They are equal if not Verified.
	Start int `json:"start"`
	End   int `json:"end"`

	Image  bool   `json:"image,omitzero"`  // its first passage is a figure or a scan, to show with it
	Column string `json:"column,omitzero"` // Quote is a table's row, and the program read this column of it
}

// A Citation is a section as it read when the model looked it up.
type Citation struct {
	codes.Section
	Quote  string `json:"quote"`           // unless it was Seen, a substring of Text or of a parent's Text
	Column string `json:"column,omitzero"` // as in [Evidence]

	// Seen has the areas of the code's PDF in which the model read Quote, if it read it in
	// an image. Show them with it.
	Seen []codes.Region `json:"seen,omitempty"`
}

// Source names the code and its edition.
func (c Citation) Source() string {
	if strings.Contains(c.Title, c.Edition) {
		return c.Title
	}
	return c.Title + ", " + c.Edition
}

// A Comparison is arithmetic that the program did.
type Comparison struct {
	Provided string            `json:"provided"`
	Relation quantity.Relation `json:"relation"`
	Limits   []string          `json:"limits"`
	Passes   bool              `json:"passes"`
	Account  string            `json:"account"` // such as "30 in = 762 mm < 815 mm"

	Operands []Operand `json:"operands,omitempty"`
	Working  []string  `json:"working,omitempty"` // such as "rise / run = 18 in / 200 in = 0.09"
	Units    []string  `json:"units,omitempty"`   // the notes that give its figures their units
	Doubts   []string  `json:"doubts,omitempty"`  // how much of it is the model's judgement
}

// An Operand is a figure that went into a calculation.
type Operand struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Source string `json:"source"` // such as "line 40" or "§ 405.2"
}

// Requirement spells the relation and the limits, as in "at least 32 in".
func (c *Comparison) Requirement() string {
	return strings.ReplaceAll(string(c.Relation), "_", " ") + " " + strings.Join(c.Limits, " and ")
}

// String spells the whole comparison, as in "must be at least 32 in: 30 in < 32 in".
func (c *Comparison) String() string { return "must be " + c.Requirement() + ": " + c.Account }

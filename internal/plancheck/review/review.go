// Package review has a model check a report against building codes, and keeps
// what it finds. The command line and the web page are both front ends to it:
//
//	svc, err := review.Open(ctx, dir)
//	sum, err := svc.Create(ctx, review.Request{Name: "calcs.pdf", Data: data})
//	err = svc.Run(ctx, sum.ID, review.RunOptions{OnEvent: show})
//	rev, err := svc.Load(ctx, sum.ID)
//
// A report may be several files. Each of its parts is one conversation, and so is
// each other [Pass]. Their journals are the only record of what was looked up and found,
// so a review that is interrupted loses nothing.
//
// Text from a report, a code or a model is returned as it is: escape it to show it.
package review

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/revision"
)

// Version is that of a [Review] as JSON. Adding a field does not raise it.
const Version = 1

// Notices to show with a review or a finding.
const (
	Disclaimer       = "plancheck assists a reviewer. It does not certify a design or a building."
	ScriptedNotice   = "The model's side of this review is a script. Searches, lookups and checks really ran."
	UnverifiedNotice = "Read from an image: not verified against text."
	DiagramNotice    = "The code was read from an image of its page: not verified against text."
	FormulaNotice    = "The formula is the model's. The program read its operands and did the arithmetic."
	JudgementNotice  = "The model's judgement: no figures were compared."
)

// A Status says how far a review, or one of its parts, has come.
type Status string

// The statuses. [Service.Run] carries on from any but Running and Complete.
const (
	Pending    Status = "pending" // not begun, or interrupted
	Running    Status = "running" // in this process or another
	Complete   Status = "complete"
	Incomplete Status = "incomplete" // stopped by a limit or a failure
	Cancelled  Status = "cancelled"  // by [Service.Cancel]
)

// A Summary is a review without its findings.
type Summary struct {
	ID       string       `json:"id"`
	Report   string       `json:"report"`          // the file's name, or that of a submission of several
	Files    []string     `json:"files,omitempty"` // if there are several
	Created  time.Time    `json:"created"`
	Codes    []codes.Code `json:"codes"` // as they were then
	Model    string       `json:"model"`
	Scripted bool         `json:"scripted,omitzero"` // show ScriptedNotice

	// A project is a first review and the rounds that follow it.
	Project   string `json:"project"`            // the ID of its first round
	Round     int    `json:"round"`              // from 1
	Previous  string `json:"previous,omitzero"`  // the ID of the round before
	Responses string `json:"responses,omitzero"` // the name of the file of the applicant's responses

	// Replaces has the IDs of the earlier reviews of a later round that was reviewed again, newest first.
	Replaces []string `json:"replaces,omitempty"`

	Status     Status      `json:"status"`
	PartsDone  int         `json:"parts_done"`
	PartsTotal int         `json:"parts_total"`
	Passes     []Pass      `json:"passes,omitempty"` // besides the checks
	PassesDone int         `json:"passes_done,omitzero"`
	Counts     Counts      `json:"counts"`
	Usage      tenon.Usage `json:"usage"`
}

// Counts tallies findings by verdict, after the reviewer's decisions.
type Counts struct {
	Complies           int `json:"complies"`
	DoesNotComply      int `json:"does_not_comply"`
	InformationMissing int `json:"information_missing"`
	Dismissed          int `json:"dismissed"` // and in none of the others
}

// String spells the counts, as in "2 do not comply, 1 lacks information, 4 comply".
func (c Counts) String() string {
	count := func(n int, one, many string) string {
		if n == 1 {
			return "1 " + one
		}
		return fmt.Sprintf("%d %s", n, many)
	}
	if c == (Counts{}) {
		return "no findings"
	}
	s := count(c.DoesNotComply, "does not comply", "do not comply") + ", " +
		count(c.InformationMissing, "lacks information", "lack information") + ", " + count(c.Complies, "complies", "comply")
	if c.Dismissed > 0 {
		s += fmt.Sprintf(", %d dismissed", c.Dismissed)
	}
	return s
}

func (c *Counts) add(v Verdict, d Decision, n int) {
	if d.Edit != nil {
		v = d.Edit.Verdict
	}
	switch {
	case d.State == Dismissed:
		c.Dismissed += n
	case v == Complies:
		c.Complies += n
	case v == DoesNotComply:
		c.DoesNotComply += n
	default:
		c.InformationMissing += n
	}
}

// A Review is all that is known of one report.
type Review struct {
	Version int `json:"version"`
	Summary
	Notice   string `json:"notice"`            // the Disclaimer
	Language string `json:"language,omitzero"` // of the report, such as "fr", if it is plain

	Findings  []Finding `json:"findings"` // by number, dismissed ones included
	Facts     []Fact    `json:"facts,omitempty"`
	Notes     []Note    `json:"notes,omitempty"` // for the reviewer, and never for the applicant
	Parts     []Part    `json:"parts"`
	Others    []Part    `json:"other_passes,omitempty"` // one for each of Passes
	Unchecked []Passage `json:"not_checked"`            // body text that no standing finding covers
	Warnings  []string  `json:"warnings,omitempty"`     // for the reviewer to read

	// Uncorrected counts the findings that were refused and never corrected. Each has a warning.
	Uncorrected int `json:"uncorrected"`

	// Seen has what reviewers have marked as seen, by key: see [Service.MarkSeen].
	Seen map[string]Signature `json:"seen,omitempty"`

	// In a later round, Changes has what differs from the text of the round before.
	// Afresh says why the rest was checked again too, if it was.
	Changes   []revision.Change `json:"changes,omitempty"`
	Afresh    string            `json:"afresh,omitzero"`
	dismissed []string          // see carried

	// LooseEnds are those of the Warnings which say that a later round may have lost a comment.
	LooseEnds []string `json:"loose_ends,omitempty"`

	Steps    []Step           `json:"-"` // the model's calls, part by part
	Document *report.Document `json:"-"`
	Limits   Limits           `json:"-"`

	highestRecorded int // of the numbers in the journals
	highestCarried  int // of the numbers that earlier rounds used
}

// A Part is one conversation with the model: the checks on some of the report, or another pass.
type Part struct {
	Number  int    `json:"number,omitzero"` // from 1; 0 for another pass
	Pass    Pass   `json:"pass,omitzero"`   // empty for the checks
	Place   string `json:"place,omitzero"`  // such as "page 3 to page 9"
	Status  Status `json:"status"`          // Pending, Complete or Incomplete
	Problem string `json:"problem,omitzero"`
}

// Name returns "part 2", or "the omissions pass".
func (p Part) Name() string {
	if p.Pass != "" {
		return "the " + string(p.Pass) + " pass"
	}
	return fmt.Sprint("part ", p.Number)
}

func (p Part) whyUnfinished() string {
	return strings.TrimSuffix(cmp.Or(p.Problem, "the review has not reached its end"), ".")
}

// Cautions returns what a reader must know before relying on the findings: that
// the model was a script, what the codes lack, which parts were not reviewed, and
// the warnings.
func (r *Review) Cautions() []string {
	var list []string
	if r.Scripted {
		list = append(list, ScriptedNotice)
	}
	for _, code := range r.Codes {
		if caution := code.Caution(); caution != "" {
			list = append(list, caution)
		}
	}
	first := 0 // of a run of parts that stand alike
	for i, p := range r.Parts {
		if i+1 < len(r.Parts) && p.Status == Pending && r.Parts[i+1].Status == Pending {
			continue
		}
		switch {
		case first < i:
			list = append(list, fmt.Sprintf("Parts %d to %d of %d are not fully reviewed: the review has not reached them all.", first+1, p.Number, len(r.Parts)))
		case p.Status != Complete:
			list = append(list, fmt.Sprintf("Part %d of %d (%s) is not fully reviewed: %s.", p.Number, len(r.Parts), p.Place, p.whyUnfinished()))
		}
		first = i + 1
	}
	for _, p := range r.Others {
		if p.Status != Complete {
			list = append(list, fmt.Sprintf("The %s pass is not finished: %s.", p.Pass, p.whyUnfinished()))
		}
	}
	return append(list, r.Warnings...)
}

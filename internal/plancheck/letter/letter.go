// Package letter writes the comment letter that an office sends to an applicant, and
// keeps those that were issued:
//
//	desk := letter.NewDesk(svc)
//	err := desk.Update(ctx, rev, map[string]string{"addressee": "Juniper Design"})
//	draft, err := desk.Draft(rev)
//	issued, err := desk.Issue(ctx, rev, letter.Order{By: "A. Okafor", Seen: draft.Digest})
//
// A letter holds nothing that is meant for the reviewer.
package letter

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A Letter is a draft, or a letter as it was issued.
type Letter struct {
	Review string    `json:"review"` // its ID
	Round  int       `json:"round"`
	Number int       `json:"number,omitzero"` // among the round's letters, from 1; 0 for a draft
	Issued time.Time `json:"issued,omitzero"`
	By     string    `json:"by,omitzero"` // who issued it

	Author   string    `json:"author"` // who signs it
	Outcome  string    `json:"outcome"`
	Comments []Comment `json:"comments"` // those that need a response
	HTML     string    `json:"html"`     // the whole letter, as one file
	Digest   string    `json:"sha256"`   // of HTML

	// Basis is equal for letters of a [Desk] that differ only in their dates and numbers.
	Basis string `json:"basis"`
}

// A Comment is one that needs a response, in words that stand without the letter.
type Comment struct {
	Number  int     `json:"number"`
	Subject string  `json:"subject"`
	Text    string  `json:"text"`
	Fails   bool    `json:"fails"` // or else information is missing
	Places  []Place `json:"places,omitempty"`
}

// A Place is a range of the review's text. It is empty if the comment is on an image.
type Place struct {
	Passage int `json:"passage"` // the index of its first
	Start   int `json:"start"`
	End     int `json:"end"`
}

// Label tells a letter from the project's others in a file's name: "round-1-draft", "round-2-letter-1".
func (l *Letter) Label() string {
	if l.Number == 0 {
		return fmt.Sprintf("round-%d-draft", l.Round)
	}
	return fmt.Sprintf("round-%d-letter-%d", l.Round, l.Number)
}

// Draft returns a letter on a review as it stands, which is marked as a draft and has no date.
func Draft(r *review.Review, d Details) (*Letter, error) { return newPage(r, d).letter() }

//go:embed letter.html
var layout string

var pageTemplate = template.Must(template.New("letter").Parse(layout))

// A page is all that a letter prints. Its template cannot reach the review.
type page struct {
	Details
	language

	ID       string
	Round    int
	Number   int // that it has, or will have, among the round's letters
	Files    []string
	Codes    []line
	Scripted bool

	basis string

	Issued, Replaces time.Time // zero in a draft, and in a round's first letter

	Outcome              string
	Earlier, New, Passes []entry
	Open                 []entry // those of Earlier and New that need a response
}

func newPage(r *review.Review, d Details) *page {
	p := &page{Details: d, language: languageOf(r, d), ID: r.ID, Round: max(r.Round, 1), Number: 1, Files: r.Files, Scripted: r.Scripted}
	if len(p.Files) == 0 {
		p.Files = []string{r.Report}
	}
	for _, code := range r.Codes {
		p.Codes = append(p.Codes, p.code(code))
	}
	for _, f := range r.Findings {
		if !isPrinted(r, f) {
			continue
		}
		e := p.entry(f)
		switch {
		case f.FollowUp != nil:
			p.Earlier = append(p.Earlier, e)
		case f.Verdict == review.Complies:
			p.Passes = append(p.Passes, e)
		default:
			p.New = append(p.New, e)
		}
		if e.IsOpen {
			p.Open = append(p.Open, e)
		}
	}
	p.Outcome = p.outcome(r.Status == review.Complete)
	return p
}

// isPrinted reports whether the letter has a finding. The applicant has read an earlier
// round's comment, and so is told if it is dismissed, but only once that it is closed.
// Only the first round lists what complies.
func isPrinted(r *review.Review, f review.Finding) bool {
	if f.FollowUp != nil {
		return !r.WasClosed(f)
	}
	return f.Decision.State != review.Dismissed && (f.Verdict != review.Complies || r.Round <= 1)
}

func (p *page) code(c codes.Code) line {
	l := line{Text: c.Title}
	if c.Name == codes.Digest {
		l.Text = p.T("Digest of the ADA Standards and 24 CFR 3280.305")
	}
	if !strings.Contains(c.Title, c.Edition) {
		l.Text += " (" + c.Edition + ")"
	}
	if c.Summary {
		l.Source = p.T(codes.SummaryNotice)
	}
	return l
}

func (p *page) outcome(isFinished bool) string {
	var sentences []string
	switch n := len(p.Open); {
	case n == 1:
		sentences = append(sentences, p.T("Revise and resubmit: 1 comment needs a response."))
	case n > 1:
		sentences = append(sentences, fmt.Sprintf(p.T("Revise and resubmit: %d comments need a response."), n))
	case isFinished && p.Round > 1:
		return p.T("Every comment is closed. No response is needed.")
	case isFinished:
		return p.T("There are no comments. No response is needed.")
	}
	if !isFinished {
		sentences = append(sentences, p.T("This is a partial review: further comments may follow."))
	}
	return strings.Join(sentences, " ")
}

// Reference names the letter in one line, for the foot of each page and of each comment in a PDF.
func (p *page) Reference() string {
	when := p.T("DRAFT")
	if !p.Issued.IsZero() {
		when = p.Date(p.Issued)
	}
	return join(" · ", p.Permit, p.Stage(), when)
}

// Stage spells the round, and the letter's number if it is not the round's first.
func (p *page) Stage() string {
	if p.Number > 1 {
		return fmt.Sprintf(p.T("Round %d, letter %d"), p.Round, p.Number)
	}
	return fmt.Sprintf(p.T("Round %d"), p.Round)
}

func (p *page) letter() (*Letter, error) {
	var b strings.Builder
	if err := pageTemplate.Execute(&b, p); err != nil {
		return nil, err
	}
	// A character that reorders text could make a figure read backwards.
	html := cli.Safe(b.String())
	l := &Letter{
		Review: p.ID, Round: p.Round, Issued: p.Issued, Author: p.Reviewer, Outcome: p.Outcome,
		Comments: []Comment{}, HTML: html, Digest: digest(html), Basis: p.basis,
	}
	for _, e := range p.Open {
		l.Comments = append(l.Comments, p.comment(e))
	}
	return l, nil
}

func digest(html string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(html))) }

// join leaves out the empty items.
func join(separator string, items ...string) string {
	var kept []string
	for _, item := range items {
		if item != "" {
			kept = append(kept, item)
		}
	}
	return strings.Join(kept, separator)
}

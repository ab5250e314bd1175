package main

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/export"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// maxRows is how many rows of a group a terminal shows. The exports have them all.
const maxRows = 6

func (p *page) finding(f review.Finding) {
	verdict := strings.ToUpper(f.Verdict.Label())
	if f.FollowUp != nil {
		verdict = strings.ToUpper(f.FollowUp.Outcome.Label())
	}
	if f.Severity != "" {
		verdict += " (" + string(f.Severity) + ")"
	}
	if f.Decision.State != review.Undecided {
		verdict += ", " + string(f.Decision.State)
	}
	p.hang(verdictStyles[f.Verdict], fmt.Sprintf("%2d  %s  ", f.Number, verdict), cli.Bold, export.Title(f))
	if f.FollowUp != nil {
		p.followUp(f)
	} else {
		p.hang(plain, "    ", plain, f.Explanation)
	}

	p.places(f)
	for _, c := range f.Citations() {
		label := "code"
		if c.Summary {
			label = "summary"
		}
		p.field(label, fmt.Sprintf("“%s” (%s)", c.Quote, export.Whence(f, c)))
	}
	if c := f.Comparison; c != nil {
		p.field("operands", strings.Join(export.Operands(c), "; "))
		p.field("units", c.Units...)
		p.field("working", c.Working...)
		p.field("check", c.String())
	}
	p.field("exception", f.Exception)
	p.field("action", f.Action)
	p.field("note", f.Decision.Note)
	for _, notice := range f.Notices() {
		if notice != codes.SummaryNotice { // the label above and the last lines say so
			p.hang(plain, "    ", cli.Yellow, notice)
		}
	}
}

func (p *page) places(f review.Finding) {
	var lines []string
	for i, e := range f.Places() {
		if i < len(f.Rows) {
			lines = append(lines, fmt.Sprintf("“%s” (%s): %s", cli.Line(e.Quote, p.width/2), e.Place, f.Rows[i]))
		} else {
			lines = append(lines, fmt.Sprintf("“%s” (%s)", e.Quote, export.Where(e)))
		}
	}
	if len(f.Rows) == 0 {
		p.field("report", lines...)
		return
	}
	if len(lines) > maxRows {
		lines = append(lines[:maxRows-1], fmt.Sprintf("and %d more rows, which the exports list", len(lines)-maxRows+1))
	}
	p.field("column", f.Evidence.Column)
	p.field("rows", lines...)
}

// field prints a label once, and each text that is not empty on a line of its own.
func (p *page) field(label string, texts ...string) {
	for _, text := range texts {
		p.hang(cli.Dim, fmt.Sprintf("    %-11s", label), plain, strings.Join(strings.Fields(text), " "))
		label = ""
	}
}

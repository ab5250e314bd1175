package main

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/export"
	"github.com/tenon/tenon/internal/plancheck/review"
)

var verdictStyles = map[review.Verdict]cli.Style{
	review.Complies: cli.Green, review.DoesNotComply: cli.Red, review.InformationMissing: cli.Yellow,
}

// maxGaps is how many unchecked stretches a terminal shows. The JSON export has them all.
const maxGaps = 12

func (p *page) review(r *review.Review) {
	if r.Round > 1 {
		p.round(r)
	} else {
		p.facts(r.Facts)
		p.findings("Findings in "+r.Report, r.Findings)
	}
	p.notes(r.Notes)
	p.gaps(r)

	title := count(len(r.Findings), "finding", "findings") + ": " + tally(r)
	if len(r.Findings) == 0 {
		title = "No findings"
	}
	if r.Round > 1 {
		title = fmt.Sprintf("Round %d: %s. %s", r.Round, r.Standing(), title)
	}
	if r.Status != review.Complete {
		title = "INCOMPLETE. " + title
	}
	p.heading(title)
	for _, caution := range r.Cautions() {
		p.text(cli.Yellow, caution)
	}
	p.text(cli.Yellow, skippedPasses(r))
	if slices.ContainsFunc(r.Codes, func(c codes.Code) bool { return c.Summary }) {
		p.text(plain, "The digest is a summary, not the legal text: check the published code before relying on it.")
	}
	p.text(plain, r.Notice)
	if !r.Scripted {
		p.note(fmt.Sprintf("Review %s by %s: %s, %s.", r.ID, r.Model, count(r.Usage.Turns, "reply", "replies"), cli.Usage(r.Usage)))
	}
}

// findings prints a heading and the findings, if there are any.
func (p *page) findings(title string, findings []review.Finding) {
	for i, f := range findings {
		if i == 0 {
			p.heading(title)
		} else {
			p.blank()
		}
		p.finding(f)
	}
}

// facts prints what the review took to be true of the project, and whence.
func (p *page) facts(facts []review.Fact) {
	if len(facts) > 0 {
		p.heading("Facts")
	}
	for _, f := range facts {
		source := "from the reviewer"
		if e := f.Evidence; e != nil {
			source = fmt.Sprintf("“%s” (%s)", cli.Line(e.Quote, 160), export.Where(*e))
		}
		p.hang(plain, "  ", plain, f.Name+": "+f.Value)
		p.hang(plain, "    ", cli.Dim, source)
	}
}

func (p *page) notes(notes []review.Note) {
	if len(notes) > 0 {
		p.heading("Notes for the reviewer, which the comment letter leaves out")
	}
	for _, note := range notes {
		p.hang(cli.Dim, "  - ", plain, note.String())
	}
}

func (p *page) gaps(r *review.Review) {
	gaps := r.Gaps()
	if len(gaps) == 0 {
		return
	}
	p.heading("Not checked: no finding covers " + count(len(r.Unchecked), "passage", "passages"))
	shown, width := gaps[:min(len(gaps), maxGaps)], 0
	for _, gap := range shown {
		width = max(width, utf8.RuneCountInString(gap.Place))
	}
	for _, gap := range shown {
		if width > p.width/2 { // the places name files
			p.hang(plain, "  ", cli.Dim, gap.Place)
			p.hang(plain, "    ", plain, cli.Line(gap.Excerpt(), p.width-4))
			continue
		}
		label := fmt.Sprintf("  %-*s  ", width, gap.Place)
		p.hang(cli.Dim, label, plain, cli.Line(gap.Excerpt(), p.width-width-4))
	}
	if len(gaps) > maxGaps {
		p.note(fmt.Sprintf("The JSON export lists the other %d places.", len(gaps)-maxGaps))
	}
}

// skippedPasses says which passes a review did not include, or returns "".
func skippedPasses(r *review.Review) string {
	if len(r.Passes) == 0 {
		return "This review ran the checks only: it did not look for omissions or conflicts."
	}
	var skipped []string
	for _, pass := range []review.Pass{review.Facts, review.Omissions, review.Conflicts} {
		if !slices.Contains(r.Passes, pass) {
			skipped = append(skipped, string(pass))
		}
	}
	if skipped == nil {
		return ""
	}
	return "This review did not run the " + strings.Join(skipped, " or the ") + " pass."
}

// tally spells a review's counts, and how much the model could not check.
func tally(r *review.Review) string {
	if n := couldNotCheck(r); n > 0 {
		return fmt.Sprintf("%s; %d could not be checked", r.Counts, n)
	}
	return r.Counts.String()
}

// couldNotCheck counts the review's notes, other than withdrawals.
func couldNotCheck(r *review.Review) int {
	n := 0
	for _, note := range r.Notes {
		if !note.Withdrawn {
			n++
		}
	}
	return n
}

func (p *page) outcomes(outcomes []outcome) {
	p.heading(count(len(outcomes), "report", "reports"))
	for _, o := range outcomes {
		result := "FAILED: " + o.Error
		switch {
		case o.Error != "":
		case o.Status != review.Complete:
			result = "INCOMPLETE: " + tally(o.Review)
		case len(o.Findings) == 0:
			result = "NOTHING CHECKED"
		case o.Uncorrected > 0:
			result = fmt.Sprintf("%s; %d REFUSED and not corrected", tally(o.Review), o.Uncorrected)
		default:
			result = tally(o.Review)
		}
		p.text(cli.Bold, o.Path)
		p.hang(plain, "    ", plain, result)
	}
}

package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
)

var verdictStyles = map[review.Verdict]cli.Style{
	review.Complies: cli.Green, review.DoesNotComply: cli.Red, review.InformationMissing: cli.Yellow,
}

var verbs = map[string]string{review.SearchTool: "search", review.LookupTool: "look up", review.RecordTool: "record"}

func (p *page) opening(sum review.Summary) {
	p.heading("Reviewing " + sum.Report)
	for _, code := range sum.Codes {
		p.hang(cli.Dim, "  against  ", plain, code.Title)
		p.hang(plain, "           ", cli.Yellow, code.BriefCaution())
	}
	switch {
	case sum.Status == review.Complete:
		p.note("This report was reviewed on " + sum.Created.Local().Format("2 January 2006") + ". To review it again, pass --fresh.")
	case sum.Status != review.Running && sum.Usage.Turns > 0:
		p.note("Carrying on review " + sum.ID + " from where it stopped.")
	}
}

func (p *page) event(e review.Event) {
	switch e.Kind {
	case review.EventPart:
		if p.blank(); e.Summary.PartsTotal > 1 {
			p.text(cli.Bold, fmt.Sprintf("Part %d of %d, %s", e.Part.Number, e.Summary.PartsTotal, e.Part.Place))
		}
	case review.EventReply:
		p.hang(cli.Dim, "  model    ", plain, cli.Line(e.Text, 400))
	case review.EventRetry:
		p.hang(cli.Yellow, "  retry    ", plain, e.Text)
	case review.EventStep:
		p.step(*e.Step)
	case review.EventPartEnd:
		p.hang(cli.Red, "  stopped  ", plain, e.Part.Problem)
	}
}

func (p *page) step(s review.Step) {
	const column = 32
	subject := cli.Line(cmp.Or(s.Subject, s.Tool), p.width/2)
	outcome, style := s.Outcome, cli.Dim
	switch {
	case s.Refused && s.Claim != "":
		outcome, style = fmt.Sprintf("REFUSED a finding of “%s”", s.Claim.Label()), cli.Red
	case s.Refused:
		outcome, style = "REFUSED", cli.Red
	case s.Claim != "":
		style = verdictStyles[s.Claim]
	}
	subject = fmt.Sprintf("%-*s ", column-1, subject)
	fmt.Fprintf(p.w, "  %s%s%s\n", p.paint(cli.Dim, fmt.Sprintf("%-9s", cmp.Or(verbs[s.Tool], "call"))), subject,
		p.paint(style, cli.Line(outcome, max(p.width-11-len([]rune(subject)), 12))))
	if s.Refused {
		for _, line := range wrap(fmt.Sprintf("%.800s", s.Outcome), p.width-13) {
			p.hang(cli.Red, "           │ ", plain, line)
		}
	}
}

// maxGaps is how many unchecked stretches a terminal shows. The exports have them all.
const maxGaps = 12

func (p *page) review(r *review.Review) {
	if len(r.Findings) > 0 {
		p.heading("Findings in " + r.Report)
	}
	for i, f := range r.Findings {
		if i > 0 {
			p.blank()
		}
		p.finding(f)
	}

	if gaps := r.Gaps(); len(gaps) > 0 {
		p.heading("Not checked: no finding covers " + count(len(r.Unchecked), "passage", "passages"))
		shown, width := gaps[:min(len(gaps), maxGaps)], 0
		for _, gap := range shown {
			width = max(width, len(gap.Place))
		}
		for _, gap := range shown {
			label := fmt.Sprintf("  %-*s  ", width, gap.Place)
			p.hang(cli.Dim, label, plain, cli.Line(gap.Excerpt(), max(p.width-len(label), 12)))
		}
		if len(gaps) > maxGaps {
			p.note(fmt.Sprintf("The comment letter lists the other %d places.", len(gaps)-maxGaps))
		}
	}

	title := count(len(r.Findings), "finding", "findings") + ": " + r.Counts.String()
	if len(r.Findings) == 0 {
		title = "No findings"
	}
	if r.Status != review.Complete {
		title = "INCOMPLETE. " + title
	}
	p.heading(title)
	for _, caution := range r.Cautions() {
		p.text(cli.Yellow, caution)
	}
	if slices.ContainsFunc(r.Codes, func(c codes.Code) bool { return c.Summary }) {
		p.text(plain, "The digest is a summary, not the legal text: check the published code before relying on it.")
	}
	p.text(plain, r.Notice)
	if !r.Scripted {
		p.note(fmt.Sprintf("Review %s by %s: %s, %s.", r.ID, r.Model, count(r.Usage.Turns, "reply", "replies"), cli.Usage(r.Usage)))
	}
}

func (p *page) finding(f review.Finding) {
	verdict := strings.ToUpper(f.Verdict.Label())
	if f.Severity != "" {
		verdict += " (" + string(f.Severity) + ")"
	}
	if f.Decision.State != review.Undecided {
		verdict += ", " + string(f.Decision.State)
	}
	p.hang(verdictStyles[f.Verdict], fmt.Sprintf("%2d  %s  ", f.Number, verdict), cli.Bold, f.Citation.Ref().Cited())
	p.hang(plain, "    ", plain, f.Explanation)

	field := func(label, text string) {
		p.hang(cli.Dim, fmt.Sprintf("    %-11s", label), plain, strings.Join(strings.Fields(text), " "))
	}
	field("report", fmt.Sprintf("“%s” (%s)", f.Evidence.Quote, f.Evidence.Place))
	if cited := fmt.Sprintf("“%s” (%s)", f.Citation.Quote, f.Citation.Source()); f.Citation.Summary {
		field("summary", cited)
	} else {
		field("code", cited)
	}
	if f.Comparison != nil {
		field("check", f.Comparison.String())
	}
	field("exception", f.Exception)
	field("action", f.Action)
	field("note", f.Decision.Note)
	for _, notice := range f.Notices() {
		if notice != codes.SummaryNotice { // the label above and the last lines say so
			p.hang(plain, "    ", cli.Yellow, notice)
		}
	}
}

func (p *page) outcomes(outcomes []outcome) {
	p.heading(count(len(outcomes), "report", "reports"))
	for _, o := range outcomes {
		result := "FAILED: " + o.Error
		switch {
		case o.Error != "":
		case o.Status != review.Complete:
			result = "INCOMPLETE: " + o.Counts.String()
		case len(o.Findings) == 0:
			result = "NOTHING CHECKED"
		case o.Uncorrected > 0:
			result = fmt.Sprintf("%s; %d REFUSED and not corrected", o.Counts, o.Uncorrected)
		default:
			result = o.Counts.String()
		}
		p.text(cli.Bold, o.Path)
		p.hang(plain, "    ", plain, result)
	}
}

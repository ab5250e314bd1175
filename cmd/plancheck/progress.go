package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/review"
)

func (p *page) opening(sum review.Summary) {
	p.heading("Reviewing " + sum.Report)
	p.hang(cli.Dim, "  files    ", plain, strings.Join(sum.Files, ", "))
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
	if sum.Status != review.Complete {
		p.blank()
	}
}

// event shows what a run is doing. Conversations run side by side, so each line starts
// with the part or the pass to which it belongs.
func (p *page) event(e review.Event) {
	gutter := fmt.Sprintf("  %-10s", shortName(e))
	line := func(style cli.Style, verb, text string) {
		p.hang(style, fmt.Sprintf("%s%-9s", gutter, verb), plain, text)
	}
	switch e.Kind {
	case review.EventPart:
		line(cli.Bold, "begins", subjectOf(e.Part))
	case review.EventReply:
		line(cli.Dim, "model", cli.Line(e.Text, 400))
	case review.EventRetry:
		line(cli.Yellow, "retry", e.Text)
	case review.EventWait:
		if e.Waited == 30*time.Second || e.Waited > 0 && e.Waited%time.Minute == 0 {
			line(cli.Yellow, "waiting", e.Text)
		}
	case review.EventStep:
		p.step(gutter, *e.Step)
	case review.EventPartEnd:
		if sum := e.Summary; e.Part.Status != review.Complete {
			line(cli.Red, "stopped", e.Part.Problem)
		} else if e.Part.Pass == "" && sum.PartsTotal > 1 {
			line(cli.Bold, "done", fmt.Sprintf("%d of %d parts; so far %s", sum.PartsDone, sum.PartsTotal, sum.Counts))
		}
	}
}

func shortName(e review.Event) string {
	if e.Part.Pass == "" && e.Summary.PartsTotal > 1 {
		return e.Part.Name()
	}
	return string(cmp.Or(e.Part.Pass, review.Checks))
}

func subjectOf(part review.Part) string {
	switch part.Pass {
	case review.Facts:
		return "what decides which provisions apply"
	case review.FollowUps:
		return "what became of each comment"
	case review.Omissions:
		return "what applies and is never addressed"
	case review.Conflicts:
		return "what is given two values"
	}
	return part.Place
}

func (p *page) step(gutter string, s review.Step) {
	outcome, style := s.Outcome, cli.Dim
	switch {
	case s.Refused && s.Claim != "":
		outcome, style = fmt.Sprintf("REFUSED a finding of “%s”", s.Claim.Label()), cli.Red
	case s.Refused:
		outcome, style = "REFUSED", cli.Red
	case s.Claim != "":
		style = verdictStyles[s.Claim]
	}
	label := fmt.Sprintf("%s%-9s", gutter, s.Verb())
	subject := fmt.Sprintf("%-*s ", p.width/5, cli.Line(cmp.Or(s.Subject, s.Tool), p.width*2/5))
	room := p.width - utf8.RuneCountInString(label+subject)
	fmt.Fprintln(p.w, p.paint(cli.Dim, label)+subject+p.paint(style, cli.Line(outcome, max(room, 12))))
	if s.Refused {
		bar := strings.Repeat(" ", len(label)) + "│ "
		for _, line := range wrap(fmt.Sprintf("%.800s", s.Outcome), p.width-len(label)-2) {
			p.hang(cli.Red, bar, plain, line)
		}
	}
}

package main

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// round prints the findings of a later round: the earlier comments first, and then what is new.
func (p *page) round(r *review.Review) {
	var earlier, comments, passes []review.Finding
	var closed, carried []int
	for _, f := range r.Findings {
		switch {
		case r.WasClosed(f):
			closed = append(closed, f.Number)
		case f.FollowUp != nil:
			earlier = append(earlier, f)
		case f.Verdict != review.Complies:
			comments = append(comments, f)
		case r.IsCarried(f):
			carried = append(carried, f.Number)
		default:
			passes = append(passes, f)
		}
	}
	p.findings(fmt.Sprintf("Earlier comments, in round %d: %s", r.Round, r.Report), earlier)
	p.findings("New comments", comments)
	p.findings("New findings that comply", passes)

	p.heading(fmt.Sprint("Since round ", r.Round-1))
	p.text(plain, r.ChangeSummary())
	if len(r.Changes) > 0 {
		p.note("To read them, run: plancheck changes " + r.ID)
	}
	if r.Afresh != "" {
		p.text(cli.Yellow, "Unchanged text was checked again too, because "+r.Afresh+".")
	}
	if carried != nil {
		p.text(plain, fmt.Sprintf("Carried over, on unchanged text: %s (%s).", count(len(carried), "finding that complies", "findings that comply"), numbers(carried)))
	}
	if closed != nil {
		p.text(plain, fmt.Sprintf("Resolved in an earlier round: %s (%s).", count(len(closed), "comment", "comments"), numbers(closed)))
	}
	p.facts(r.Facts)
}

// followUp prints what a comment said and quoted, the response to it, and how it stands.
func (p *page) followUp(f review.Finding) {
	up := f.FollowUp
	was := []string{up.Was.Explanation}
	for _, q := range up.WasAt {
		was = append(was, fmt.Sprintf("“%s” (%s)", q.Text, q.Place))
	}
	p.field("was", was...)
	if up.Response != "" {
		p.field("response", "“"+up.Response+"”")
	}
	if up.Outcome == review.Unanswered {
		p.field("now", "The model has not followed this comment up.")
	} else {
		p.field("now", f.Explanation)
	}
}

// numbers spells a rising list, as in "1-3, 7".
func numbers(list []int) string {
	var runs []string
	for i := 0; i < len(list); i++ {
		first := list[i]
		for i+1 < len(list) && list[i+1] == list[i]+1 {
			i++
		}
		if first == list[i] {
			runs = append(runs, fmt.Sprint(first))
		} else {
			runs = append(runs, fmt.Sprintf("%d-%d", first, list[i]))
		}
	}
	return strings.Join(runs, ", ")
}

package main

import (
	"fmt"
	"maps"
	"slices"
	"text/tabwriter"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/score"
)

type scoreLine struct {
	Name string `json:"name"`
	score.Grade
	Precision  *float64 `json:"precision"`
	Recall     *float64 `json:"recall"`
	Replies    int      `json:"replies"`
	Tokens     int64    `json:"tokens"`
	Dollars    *float64 `json:"dollars"` // nil if the model has no known price
	Incomplete bool     `json:"incomplete"`
}

type scorecard struct {
	Model   string      `json:"model"`
	Labels  string      `json:"labels"`
	Reports []scoreLine `json:"reports"`
	Total   scoreLine   `json:"total"`
}

func newScorecard(model string) *scorecard {
	total := scoreLine{Name: "total", Grade: score.Grade{Kinds: score.Kinds{}}, Dollars: new(0.0)}
	return &scorecard{Model: model, Labels: "model-labelled", Total: total}
}

func (s *scorecard) add(line scoreLine) {
	line.Precision, line.Recall = line.Tally.Precision(), line.Tally.Recall()
	s.Reports = append(s.Reports, line)
	t := &s.Total
	t.Add(line.Tally)
	for kind, tally := range line.Kinds {
		t.Kinds.Add(kind, tally)
	}
	t.Precision, t.Recall = t.Tally.Precision(), t.Tally.Recall()
	t.Replies += line.Replies
	t.Tokens += line.Tokens
	t.Incomplete = t.Incomplete || line.Incomplete
	if t.Dollars == nil || line.Dollars == nil {
		t.Dollars = nil
	} else {
		*t.Dollars += *line.Dollars
	}
}

func (p *page) scorecard(s *scorecard) error {
	for _, line := range s.Reports {
		if len(line.Mistakes) > 0 {
			p.blank()
			p.text(cli.Bold, line.Name)
		}
		for _, mistake := range line.Mistakes {
			p.hang(plain, "  - ", plain, mistake)
		}
	}
	p.heading("Score of " + s.Model + " against model-labelled answers")
	w := tabwriter.NewWriter(p.w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "REPORT\tPRECISION\tRECALL\tTRAPS PASSED\tTOKENS\tCOST\tREPLIES\tCOMPUTED\tREFUSED")
	for _, l := range append(s.Reports, s.Total) {
		cost := "unknown"
		if l.Dollars != nil {
			cost = fmt.Sprintf("$%.4f", *l.Dollars)
		}
		if l.Incomplete {
			l.Name += " (incomplete)"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%d/%d\t%d\t%s\t%d\t%d/%d\t%d/%d\n", l.Name,
			percent(l.Found, l.Reported), percent(l.Found, l.Planted), l.TrapsPassed, l.Traps,
			l.Tokens, cost, l.Replies, l.Computed, l.OnFigures, l.Refused, l.Attempts)
	}
	if kinds := s.Total.Kinds; len(kinds) > 0 {
		fmt.Fprintln(w, "\nKIND OF DEFECT\tRECALL")
		for _, kind := range slices.Sorted(maps.Keys(kinds)) {
			fmt.Fprintf(w, "%s\t%s\n", kind, percent(kinds[kind].Found, kinds[kind].Planted))
		}
	}
	return w.Flush()
}

func percent(n, of int) string {
	if of == 0 {
		return "-"
	}
	return fmt.Sprintf("%.0f%% (%d/%d)", 100*float64(n)/float64(of), n, of)
}

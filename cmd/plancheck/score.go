package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/score"
)

type scoreLine struct {
	Name string `json:"name"`
	score.Tally
	Precision  *float64 `json:"precision"`
	Recall     *float64 `json:"recall"`
	Tokens     int64    `json:"tokens"`
	Dollars    *float64 `json:"dollars"` // nil if the model has no known price
	Incomplete bool     `json:"incomplete"`
	Mistakes   []string `json:"mistakes,omitempty"`
}

type scorecard struct {
	Model   string      `json:"model"`
	Labels  string      `json:"labels"`
	Reports []scoreLine `json:"reports"`
	Total   scoreLine   `json:"total"`
}

func (s *scorecard) add(line scoreLine) {
	line.Precision, line.Recall = line.Tally.Precision(), line.Tally.Recall()
	s.Reports = append(s.Reports, line)
	t := &s.Total
	t.Add(line.Tally)
	t.Precision, t.Recall = t.Tally.Precision(), t.Tally.Recall()
	t.Tokens, t.Incomplete = t.Tokens+line.Tokens, t.Incomplete || line.Incomplete
	if t.Dollars == nil || line.Dollars == nil {
		t.Dollars = nil
	} else {
		*t.Dollars += *line.Dollars
	}
}

func scoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "score [CASE...]", Short: "Measure a model's precision, recall and cost on planted defects", Args: takes(0, math.MaxInt),
		Long: "Score has a model review invented reports with planted defects and traps, against the built-in\n" +
			"digest, and compares its findings with model-labelled answers. It touches none of your data.",
		Example: "  plancheck score --model claude-haiku-5-5\n  plancheck score clinic-ramp --export reviews",
	}
	model := addModelFlags(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	exportDir := cmd.Flags().String("export", "", "also write each review to this `folder`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cases, err := chooseCases(args)
		if err != nil {
			return err
		}
		if err := model.checkLive(); err != nil {
			return err
		}
		card := scorecard{Model: model.model, Labels: "model-labelled", Total: scoreLine{Name: "total", Dollars: new(0.0)}}
		failed := withScratch(cmd, func(svc *review.Service) error {
			return card.fill(cmd, svc, model, cases, *exportDir)
		})
		if errors.Is(failed, context.Canceled) {
			failed = &cli.Exit{Status: exitInterrupted, Err: errors.New("interrupted")}
		}
		if len(card.Reports) == 0 {
			return failed
		}
		if *asJSON {
			err = cli.JSON(cmd.OutOrStdout(), card)
		} else {
			err = newPage(cmd.OutOrStdout()).scorecard(card)
		}
		if failed != nil {
			cmd.PrintErrf("Only %d of %d reports were scored.\n", len(card.Reports), len(cases))
			return failed
		}
		if err == nil && card.Total.Incomplete {
			return &cli.Exit{Status: exitFailed}
		}
		return err
	}
	return cmd
}

func chooseCases(names []string) ([]score.Case, error) {
	cases, err := score.Cases()
	if err != nil || len(names) == 0 {
		return cases, err
	}
	var known []string
	for _, c := range cases {
		known = append(known, c.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no case %q: choose from %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(cases, func(c score.Case) bool { return !slices.Contains(names, c.Name) }), nil
}

func (s *scorecard) fill(cmd *cobra.Command, svc *review.Service, model *modelFlags, cases []score.Case, exportDir string) error {
	log := newPage(cmd.ErrOrStderr())
	for _, c := range cases {
		rev, err := runReview(cmd.Context(), svc, log, model.request(c.Name+".md", c.Report, nil), model.options())
		if err != nil && !errors.Is(err, review.ErrCost) || rev == nil {
			return err
		}
		line := scoreLine{Name: c.Name, Tokens: rev.Usage.Tokens(), Incomplete: rev.Status != review.Complete}
		if !rev.Usage.Unpriced {
			line.Dollars = new(rev.Usage.Dollars)
		}
		if line.Tally, line.Mistakes, err = c.Grade(rev); err != nil {
			return err
		}
		s.add(line)
		if err := exportAll(log, exportDir, rev); err != nil {
			return err
		}
	}
	return nil
}

func (p *page) scorecard(s scorecard) error {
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
	percent := func(share *float64, n, of int) string {
		if share == nil {
			return "-"
		}
		return fmt.Sprintf("%.0f%% (%d/%d)", 100**share, n, of)
	}
	w := tabwriter.NewWriter(p.w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "REPORT\tPRECISION\tRECALL\tTRAPS PASSED\tTOKENS\tCOST")
	for _, l := range append(s.Reports, s.Total) {
		cost := "unknown"
		if l.Dollars != nil {
			cost = fmt.Sprintf("$%.4f", *l.Dollars)
		}
		if l.Incomplete {
			l.Name += " (incomplete)"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%d/%d\t%d\t%s\n", l.Name,
			percent(l.Precision, l.Found, l.Reported), percent(l.Recall, l.Found, l.Planted), l.TrapsPassed, l.Traps, l.Tokens, cost)
	}
	return w.Flush()
}

package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/score"
)

func scoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "score [CASE...]", Short: "Measure a model's precision, recall and cost on planted defects", Args: takes(0, math.MaxInt),
		Long: "Score has a model review invented reports with planted defects and traps, and compares its\n" +
			"findings with model-labelled answers. It touches none of your data. Six short reports are for\n" +
			"the built-in digest. The longer submissions are for published codes, and need --code-files.",
		Example: "  plancheck score --model claude-haiku-5-5\n  plancheck score civic-centre --code-files downloads --export reviews",
	}
	model := addModelFlags(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	exportDir := cmd.Flags().String("export", "", "also write each review to this `folder`")
	codeFiles := cmd.Flags().String("code-files", "", "the `folder` that holds the files of the published codes")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cases, err := chooseCases(args, *codeFiles != "")
		if err != nil {
			return err
		}
		if err := model.checkLive(cmd.Context()); err != nil {
			return err
		}
		card := newScorecard(model.model)
		failed := withScratch(cmd, func(svc *review.Service) error {
			if err := score.AddCodes(cmd.Context(), svc.Library(), *codeFiles, cases); err != nil {
				return err
			}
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

// chooseCases returns the cases that are named or, if none is, all that can be reviewed.
func chooseCases(names []string, hasCodeFiles bool) ([]score.Case, error) {
	cases, err := score.Cases()
	if err != nil {
		return nil, err
	}
	lacksCodes := func(c score.Case) bool { return c.Codes != nil && !hasCodeFiles }
	if len(names) == 0 {
		return slices.DeleteFunc(cases, lacksCodes), nil
	}
	var known []string
	for _, c := range cases {
		known = append(known, c.Name)
	}
	for _, name := range names {
		switch i := slices.Index(known, name); {
		case i < 0:
			return nil, fmt.Errorf("there is no case %q: choose from %s", name, strings.Join(known, ", "))
		case lacksCodes(cases[i]):
			return nil, fmt.Errorf("the case %s is for published codes: give the folder that holds them with --code-files", name)
		}
	}
	return slices.DeleteFunc(cases, func(c score.Case) bool { return !slices.Contains(names, c.Name) }), nil
}

func (s *scorecard) fill(cmd *cobra.Command, svc *review.Service, model *modelFlags, cases []score.Case, exportDir string) error {
	log := newPage(cmd.ErrOrStderr())
	for _, c := range cases {
		req := model.request(c.Name, nil, c.Codes)
		req.Files = c.Files
		rev, err := runReview(cmd.Context(), svc, log, req, model.options())
		if err != nil && !errors.Is(err, review.ErrCost) || rev == nil {
			return err
		}
		line := scoreLine{Name: c.Name, Replies: rev.Usage.Turns, Tokens: rev.Usage.Tokens(), Incomplete: rev.Status != review.Complete}
		if !rev.Usage.Unpriced {
			line.Dollars = new(rev.Usage.Dollars)
		}
		if line.Grade, err = c.Grade(rev); err != nil {
			return err
		}
		s.add(line)
		if err := exportAll(log, svc, exportDir, rev); err != nil {
			return err
		}
	}
	return nil
}

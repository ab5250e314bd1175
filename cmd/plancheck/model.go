package main

import (
	"cmp"
	"errors"
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// modelFlags choose the model and bound its work, for every command that uses one.
type modelFlags struct {
	model     string
	partBytes int
	limits    review.Limits // zero unless given, so that a review that is carried on keeps its own
	set       *pflag.FlagSet
}

func addModelFlags(cmd *cobra.Command) *modelFlags {
	flags := cmd.Flags()
	m := &modelFlags{set: flags}
	flags.StringVar(&m.model, "model", tenon.DefaultModel, "the model's `id`")
	flags.Float64Var(&m.limits.Dollars, "max-cost", 0, "stop a report's review once it has cost this many `dollars`, or never if -1")
	flags.IntVar(&m.limits.Turns, "max-turns", 0, "stop a part of a report after `n` replies (default 50)")
	flags.IntVar(&m.limits.MaxTokens, "max-tokens", 0, "the longest reply, in `tokens` (default 16000)")
	flags.DurationVar(&m.limits.Silence, "max-silence", 0, "try a request again if the model is silent for this `duration` (default 5m)")
	flags.IntVar(&m.partBytes, "part-bytes", report.DefaultPartBytes, "how many `bytes` of a report the model reads at a time; try 3000 for a small context")
	return m
}

func (m *modelFlags) check() error {
	l, given := m.limits, m.set.Changed
	switch {
	case given("max-turns") && l.Turns < 1, given("max-tokens") && l.MaxTokens < 1, given("max-silence") && l.Silence <= 0:
		return errors.New("--max-turns, --max-tokens and --max-silence must be more than zero")
	case given("max-cost") && l.Dollars != -1 && (!(l.Dollars > 0) || math.IsInf(l.Dollars, 0)): // also NaN
		return errors.New("--max-cost must be a number of dollars above zero, such as 2.50, or -1 for no limit")
	case m.partBytes < 2_000:
		return errors.New("--part-bytes must be at least 2000")
	}
	return nil
}

// checkLive is check for a command that cannot do without a model.
func (m *modelFlags) checkLive() error { return cmp.Or(m.check(), cli.CheckModel()) }

// request asks for a review of a file's contents by this model.
func (m *modelFlags) request(name string, data []byte, codes []string) review.Request {
	return review.Request{Name: name, Data: data, Codes: codes, Model: m.model, PartBytes: m.partBytes, Limits: m.limits}
}

func (m *modelFlags) options() review.RunOptions { return review.RunOptions{Limits: m.limits} }

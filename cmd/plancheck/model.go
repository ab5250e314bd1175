package main

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// modelFlags choose the model and bound its work, for every command that uses one.
type modelFlags struct {
	model     string
	partBytes int
	run       review.RunOptions
}

func addModelFlags(cmd *cobra.Command) *modelFlags {
	m, flags := new(modelFlags), cmd.Flags()
	flags.StringVar(&m.model, "model", tenon.DefaultModel, "the model's `name`")
	flags.IntVar(&m.run.Turns, "max-turns", 50, "stop a part of a report after this many replies")
	flags.Float64Var(&m.run.Dollars, "max-cost", 0, "stop a report's review once it has cost this many `dollars`")
	flags.IntVar(&m.run.MaxTokens, "max-tokens", 16_000, "the longest reply, in tokens")
	flags.IntVar(&m.partBytes, "part-bytes", 24_000, "how much of a report the model reads at a time; try 3000 for a small context")
	flags.DurationVar(&m.run.Silence, "timeout", 5*time.Minute, "how long the model may stay silent before a request is tried again")
	return m
}

func (m *modelFlags) check() error {
	switch {
	case m.run.Turns < 1 || m.run.MaxTokens < 1 || m.run.Silence <= 0:
		return errors.New("--max-turns, --max-tokens and --timeout must be more than zero")
	case !(m.run.Dollars >= 0): // also NaN
		return errors.New("--max-cost must be a number of dollars, such as 2.50")
	case m.partBytes < 2_000:
		return errors.New("--part-bytes must be at least 2000")
	}
	return nil
}

// checkLive is check for a command that cannot do without a model.
func (m *modelFlags) checkLive() error { return cmp.Or(m.check(), cli.CheckModel()) }

// request asks for a review of a file's contents by this model.
func (m *modelFlags) request(name string, data []byte, codes []string) review.Request {
	return review.Request{Name: name, Data: data, Codes: codes, Model: m.model, PartBytes: m.partBytes}
}

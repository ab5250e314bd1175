package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cloud"
	"github.com/tenon/tenon/internal/plancheck/agents"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// modelFlags choose the model and bound its work, for every command that uses one.
type modelFlags struct {
	model      string
	cloudName  string
	partBytes  int
	wholeBytes int
	passNames  []string
	limits     review.Limits // zero unless given, so that a review that is carried on keeps its own
	set        *pflag.FlagSet

	cloud  cloud.Cloud   // set by check
	client agents.Client // set by connect
}

func addModelFlags(cmd *cobra.Command) *modelFlags {
	flags := cmd.Flags()
	m := &modelFlags{set: flags}
	flags.StringVar(&m.model, "model", tenon.DefaultModel, "the model's `id`")
	flags.StringVar(&m.cloudName, "cloud", "", "the `name` of the service that runs the model: "+strings.Join(cloud.Names(), ", ")+" (default $PLANCHECK_CLOUD)")
	flags.Float64Var(&m.limits.Dollars, "max-cost", 0, "stop a report's review once it has cost this many `dollars`, or never if -1")
	flags.IntVar(&m.limits.Turns, "max-turns", 0, "stop a part of a report after `n` replies (default 50)")
	flags.IntVar(&m.limits.MaxTokens, "max-tokens", 0, "the longest reply, in `tokens` (default 16000)")
	flags.DurationVar(&m.limits.Silence, "max-silence", 0, "try a request again if the model is silent for this `duration` (default 5m)")
	flags.IntVar(&m.partBytes, "part-bytes", report.DefaultPartBytes, "how many `bytes` of a report the model reads at a time; try 3000 for a small context")
	flags.IntVar(&m.wholeBytes, "whole-bytes", 0, "give the model the whole report if its text is at most this many `bytes` (default 400000 for Claude, else one part)")
	flags.StringSliceVar(&m.passNames, "passes", nil, "the `passes` to run: checks, and any of facts, omissions and conflicts (default all, or checks if --part-bytes is under 8000)")
	flags.IntVar(&m.limits.Parallel, "concurrency", 0, "review up to `n` parts at once (default 4 for Claude, else 1)")
	return m
}

func (m *modelFlags) check() (err error) {
	m.cloud, err = cloud.Named(cmp.Or(m.cloudName, os.Getenv("PLANCHECK_CLOUD")))
	if err != nil {
		return err
	}
	l, given := m.limits, m.set.Changed
	switch {
	case given("max-turns") && l.Turns < 1, given("max-tokens") && l.MaxTokens < 1, given("max-silence") && l.Silence <= 0:
		return errors.New("--max-turns, --max-tokens and --max-silence must be more than zero")
	case given("max-cost") && l.Dollars != -1 && (!(l.Dollars > 0) || math.IsInf(l.Dollars, 0)): // also NaN
		return errors.New("--max-cost must be a number of dollars above zero, such as 2.50, or -1 for no limit")
	case m.partBytes < 2_000:
		return errors.New("--part-bytes must be at least 2000")
	case given("whole-bytes") && m.wholeBytes < 2_000:
		return errors.New("--whole-bytes must be at least 2000")
	case given("concurrency") && l.Parallel < 1:
		return errors.New("--concurrency must be at least 1")
	case given("passes"):
		return checkPasses(m.passes())
	}
	return nil
}

var passNames = []string{string(review.Facts), string(review.Checks), string(review.Omissions), string(review.Conflicts)}

func checkPasses(passes []review.Pass) error {
	for _, pass := range passes {
		if !slices.Contains(passNames, string(pass)) {
			return fmt.Errorf("--passes: there is no pass %.40q; choose from %s", pass, strings.Join(passNames, ", "))
		}
	}
	if !slices.Contains(passes, review.Checks) {
		return errors.New("--passes must include checks, as in --passes checks,omissions")
	}
	return nil
}

// passes returns the passes that were asked for, or nil for the default.
func (m *modelFlags) passes() []review.Pass {
	var passes []review.Pass
	for _, name := range m.passNames {
		passes = append(passes, review.Pass(strings.TrimSpace(name)))
	}
	return passes
}

// checkLive is check for a command that cannot do without a model.
func (m *modelFlags) checkLive(ctx context.Context) error {
	if err := m.check(); err != nil {
		return err
	}
	return m.connect(ctx)
}

// connect finds the credentials for the cloud that check has chosen.
func (m *modelFlags) connect(ctx context.Context) (err error) {
	m.client, err = m.cloud.Options(ctx)
	return err
}

// request asks for a review of a file's contents by this model.
func (m *modelFlags) request(name string, data []byte, codes []string) review.Request {
	return review.Request{
		Name: name, Data: data, Codes: codes, Model: m.model, Passes: m.passes(),
		WholeBytes: m.wholeBytes, PartBytes: m.partBytes, Limits: m.limits,
	}
}

func (m *modelFlags) options() review.RunOptions {
	settings := review.Settings{Credentials: m.cloud.Credentials, Endpoint: m.cloud.Endpoint}
	return review.RunOptions{Client: m.client, Settings: settings, Limits: m.limits}
}

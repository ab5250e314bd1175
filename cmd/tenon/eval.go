package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/eval"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/toolfile"
)

func init() { commands = append(commands, evalCommand) }

type evalFlags struct {
	evalOutput
	options   eval.Options
	tools     []string
	model     string
	limit     int
	maxTokens int64
	timeout   time.Duration
}

func evalCommand() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval CASES",
		Short: "Measure whether a model picks the right tools",
		Long: `Send each case's prompt to a model several times, and score the calls that it makes.
No tool is run.

CASES is a YAML file, or a file of questions from the Berkeley Function Calling
Leaderboard, which bring their own tools. Name two sets of tools to compare them.

The exit status is 2 if the evaluation is incomplete, and 1 if the accuracy is
below --threshold or the input is at fault.`,
		Example: `  tenon eval cases.yaml --tools tools.json --threshold 0.9
  tenon eval cases.yaml --tools vague.json --tools precise.json --html report.html
  tenon eval BFCL_v4_multiple.json --limit 50 --runs 1 --out report.json`,
		Args: evalOneFile("cases"),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.tools, "tools", nil, "a JSON `file` of tool definitions, in Claude's or MCP's shape")
	flags.StringVar(&f.model, "model", "", "the model to ask (default "+tenon.DefaultModel+")")
	flags.IntVar(&f.limit, "limit", 0, "use only the first `n` cases")
	flags.IntVar(&f.options.Runs, "runs", 3, "runs of each case")
	flags.IntVar(&f.options.Concurrency, "concurrency", 4, "trials at once")
	flags.Int64Var(&f.maxTokens, "max-tokens", 0, "the longest reply (default 16000)")
	flags.Float64Var(&f.options.Dollars, "max-cost", 0, "stop after this many `dollars`, or never if -1 (default 5)")
	flags.DurationVar(&f.timeout, "timeout", 10*time.Minute, "the time for one trial")
	flags.StringVarP(&f.out, "out", "o", "", "save the report to a JSON `file`, also while it runs")
	f.addFlags(cmd)
	cmd.AddCommand(evalReportCommand())
	return cmd
}

func evalOneFile(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("name one file of %s; see %s --help", what, cmd.CommandPath())
		}
		return nil
	}
}

func (f *evalFlags) run(cmd *cobra.Command, path string) error {
	for _, name := range []string{"limit", "runs", "concurrency", "max-tokens", "timeout", "max-cost"} {
		flag := cmd.Flag(name)
		if value := flag.Value.String(); flag.Changed && (value == "0" || value == "0s" || value[0] == '-' && name != "max-cost") {
			return fmt.Errorf("--%s must be positive", name)
		}
	}
	if err := f.check(append(f.tools, path)); err != nil {
		return err
	}
	cases, err := eval.ReadCases(path)
	if err != nil {
		return err
	}
	cases = cases[:min(cmp.Or(f.limit, len(cases)), len(cases))]
	variants, err := f.variants(cases[0].Tools != nil)
	if err != nil {
		return err
	}
	if err := cli.CheckModel(); err != nil {
		return err
	}

	progress := evalProgress{w: cmd.ErrOrStderr(), out: f.out}
	f.options.Progress = progress.update
	var report *eval.Report
	if len(variants) == 2 {
		report, err = eval.Compare(cmd.Context(), variants[0], variants[1], cases, &f.options)
	} else {
		report, err = eval.Run(cmd.Context(), variants[0].Config, cases, &f.options)
	}
	progress.clear()
	if report == nil {
		return err
	}
	return f.write(cmd, report) // it says why an incomplete one stopped
}

func (f *evalFlags) variants(casesHaveTools bool) ([]eval.Variant, error) {
	var variants []eval.Variant
	switch {
	case casesHaveTools && len(f.tools) > 0:
		return nil, errors.New("the leaderboard's questions bring their own tools: leave out --tools")
	case casesHaveTools:
		variants = []eval.Variant{{}}
	case len(f.tools) == 0 || len(f.tools) > 2:
		return nil, errors.New("name the tools with --tools FILE: once, or twice to compare")
	}
	for _, path := range f.tools {
		tools, err := evalTools(path)
		if err != nil {
			return nil, err
		}
		variants = append(variants, eval.Variant{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), Config: tenon.Config{Tools: tools}})
	}
	if len(variants) == 2 && variants[0].Name == variants[1].Name {
		variants[0].Name, variants[1].Name = f.tools[0], f.tools[1]
	}
	for i := range variants {
		cfg := &variants[i].Config
		cfg.Model, cfg.Params.MaxTokens = cmp.Or(f.model, cfg.Model), cmp.Or(f.maxTokens, cfg.Params.MaxTokens)
		cfg.Limits.Time, cfg.Limits.Silence = f.timeout, f.timeout // a local model can be silent for minutes
	}
	return variants, nil
}

func evalTools(path string) ([]*tenon.Tool, error) {
	entries, err := toolfile.Read(path)
	var tools []*tenon.Tool
	for _, e := range entries {
		tools = append(tools, tenon.Raw(e.Definition, func(context.Context, json.RawMessage) (string, error) {
			return "", errors.New("a definition has no handler")
		}, tenon.Imported()))
	}
	return tools, err
}

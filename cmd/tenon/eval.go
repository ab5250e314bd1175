package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/eval"
	"github.com/tenon/tenon/internal/agentfile"
	"github.com/tenon/tenon/internal/launch"
	"github.com/tenon/tenon/internal/toolfile"
)

type evalFlags struct {
	evalOutput
	options    eval.Options
	sources    []evalSource
	model      string
	cloud      string
	serverLogs bool
	limit      int
	maxTokens  int64
	timeout    time.Duration
}

// An evalSource is a file that has the tools of one variant.
type evalSource struct {
	path  string
	agent bool // an agent file, and not only definitions
}

func evalCommand() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval CASES",
		Short: "Measure whether a model picks the right tools",
		Long: `Send each case's prompt to a model several times, and score the calls that it makes.
A case can have earlier turns, and can check the answer. No tool is run without --live.

CASES is a YAML file, or a file of questions from the Berkeley Function Calling
Leaderboard, which bring their own tools. The tools are those of agent.yaml, unless
-f or --tools names others. Name two sets to compare the second with the first.

The exit status is 1 if the accuracy is below --threshold, and 2 if the evaluation is
incomplete or could not start.`,
		Example: `  tenon eval cases.yaml --threshold 0.9
  tenon eval cases.yaml --tools vague.json --tools precise.json --html report.html
  tenon eval BFCL_v4_multiple.json --limit 50 --trials 1 --out report.json`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args) },
	}
	flags := cmd.Flags()
	source := func(agent bool) func(string) error {
		return func(path string) error {
			f.sources = append(f.sources, evalSource{path, agent})
			return nil
		}
	}
	flags.Func("tools", "a JSON `file` of tool definitions, in Claude's or MCP's shape", source(false))
	flags.FuncP("file", "f", "an agent `file`, with its tools, model and system prompt", source(true))
	flags.BoolVar(&f.serverLogs, "server-logs", false, "show what MCP servers print to standard error")
	flags.BoolVar(&f.options.Live, "live", false, "run an agent's real tools when the model needs a result to go on")
	flags.StringVar(&f.model, "model", "", "the model's `id` (default: the agent file's, or "+tenon.DefaultModel+")")
	cloudFlag(cmd, &f.cloud, usualCloud)
	flags.IntVar(&f.limit, "limit", 0, "use only the first `n` cases")
	flags.IntVar(&f.options.Trials, "trials", 3, "trials of each case")
	flags.IntVar(&f.options.Concurrency, "concurrency", 4, "trials at once")
	flags.Int64Var(&f.maxTokens, "max-tokens", 0, "the longest reply (default 16000)")
	flags.Float64Var(&f.options.Dollars, "max-cost", 0, "stop after this many `dollars`, or never if -1 (default 5)")
	flags.DurationVar(&f.timeout, "timeout", 10*time.Minute, "the time for one trial")
	flags.StringVarP(&f.out, "out", "o", "", "save the report to a JSON `file`, also while it runs")
	f.addFlags(cmd)
	cmd.AddCommand(evalReportCommand())
	return gate(cmd)
}

func (f *evalFlags) run(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return errors.New("name one file of cases; see tenon eval --help")
	}
	for _, name := range []string{"limit", "trials", "concurrency", "max-tokens", "timeout", "max-cost"} {
		flag := cmd.Flag(name)
		if value := flag.Value.String(); flag.Changed && (value == "0" || value == "0s" || value[0] == '-' && name != "max-cost") {
			return fmt.Errorf("--%s must be positive", name)
		}
	}
	cases, err := eval.ReadCases(args[0])
	if err != nil {
		return err
	}
	if len(f.sources) == 0 && cases[0].Tools == nil {
		f.sources = []evalSource{{defaultAgentFile, true}}
	}
	inputs := []string{args[0]}
	for _, s := range f.sources {
		if f.options.Live && !s.agent {
			return errors.New("--live needs an agent file: the definitions in --tools have nothing to run")
		}
		inputs = append(inputs, s.path)
	}
	if err := f.check(inputs); err != nil {
		return err
	}
	cases = cases[:min(cmp.Or(f.limit, len(cases)), len(cases))]
	variants, agents, err := f.variants(cmd, cases[0].Tools != nil)
	for _, agent := range agents {
		defer agent.Close()
	}
	if err != nil {
		return err
	}

	progress := evalProgress{w: cmd.ErrOrStderr(), out: f.out}
	f.options.Progress = progress.update
	report, err := launch.Eval(cmd.Context(), variants, cases, &f.options)
	progress.clear()
	if report == nil {
		return err
	}
	return f.write(cmd, report) // it says why an incomplete one stopped
}

// variants also returns the agents that it opened, even with an error.
func (f *evalFlags) variants(cmd *cobra.Command, casesHaveTools bool) (variants []launch.Variant, agents []io.Closer, err error) {
	switch {
	case len(f.sources) > 2:
		return nil, nil, errors.New("--tools and -f can name one set, or two to compare")
	case casesHaveTools && slices.ContainsFunc(f.sources, func(s evalSource) bool { return !s.agent }):
		return nil, nil, errors.New("the leaderboard's questions bring their own tools: leave out --tools")
	}
	variants = make([]launch.Variant, max(1, len(f.sources)))
	clouds := make([]string, len(variants))

	// These are lent to a file of definitions, so that only the tools differ.
	var shared launch.Config
	var sharedCloud string
	for i, s := range f.sources {
		variants[i].Name = strings.TrimSuffix(filepath.Base(s.path), filepath.Ext(s.path))
		if s.agent {
			agent, err := (&agentFlags{path: s.path, serverLogs: f.serverLogs, Options: agentfile.Options{Model: f.model, Cloud: f.cloud}}).load(cmd)
			if err != nil {
				return nil, agents, err
			}
			agents, variants[i].Config, shared = append(agents, agent), agent.Config, agent.Config
			clouds[i], sharedCloud = agent.Cloud, agent.Cloud
		}
	}
	for i := range variants {
		cfg := &variants[i].Config
		if i < len(f.sources) && !f.sources[i].agent {
			*cfg, clouds[i] = shared, sharedCloud
			if cfg.Tools, err = evalTools(f.sources[i].path); err != nil {
				return nil, agents, err
			}
		}
		cfg.Model, cfg.Params.MaxTokens = cmp.Or(f.model, cfg.Model), cmp.Or(f.maxTokens, cfg.Params.MaxTokens)
		cfg.Limits.Time, cfg.Limits.Silence = f.timeout, f.timeout // a local model can be silent for minutes
	}
	for i := range variants {
		if _, err := connect(cmd.Context(), &variants[i].Config, cmp.Or(clouds[i], f.cloud)); err != nil {
			return nil, agents, err
		}
	}
	if len(variants) == 2 && variants[0].Name == variants[1].Name {
		variants[0].Name, variants[1].Name = f.sources[0].path, f.sources[1].path
	}
	return variants, agents, nil
}

func evalTools(path string) ([]*tenon.Tool, error) {
	entries, err := toolfile.Read(path)
	var tools []*tenon.Tool
	for _, e := range entries {
		tools = append(tools, e.Tool(tenon.Imported()))
	}
	return tools, err
}

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/toolfile"
	"github.com/tenon/tenon/lint"
)

type lintFlags struct {
	options                                lint.Options
	agents                                 []string
	json, sarif, strict, rules, serverLogs bool
}

func lintCommand() *cobra.Command {
	var f lintFlags
	cmd := &cobra.Command{
		Use:   "lint [FILE...]",
		Short: "Find faults in tool definitions, without a model",
		Long: `Find what the API would refuse (errors) and what leaves a model guessing (warnings).

Each FILE is one set of tools: a .json file of definitions in Claude's shape or
MCP's, or an agent file, whose MCP servers are started to list their tools. The
default is agent.yaml.

The exit status is 1 if there are errors, and 2 if a file could not be checked.`,
		Example: `  tenon lint tools.json
  tenon lint --strict --ignore param-unit:resize.width`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.agents, "file", "f", nil, "an agent `file`, whatever its name")
	flags.BoolVar(&f.serverLogs, "server-logs", false, "show what MCP servers print to standard error")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	flags.BoolVar(&f.sarif, "sarif", false, "print SARIF 2.1.0, for code scanning")
	flags.BoolVar(&f.strict, "strict", false, "exit with 1 on warnings too")
	flags.BoolVar(&f.rules, "rules", false, "list the rules")
	flags.StringSliceVar(&f.options.Ignore, "ignore", nil, "silence a `rule`, rule:tool or rule:tool.param; * matches any text")
	flags.IntVar(&f.options.ToolTokens, "tool-tokens", 1000, "the budget for one definition")
	flags.IntVar(&f.options.TotalTokens, "total-tokens", 10_000, "the budget for all the definitions in a file")
	return gate(cmd)
}

func (f *lintFlags) run(cmd *cobra.Command, files []string) error {
	out := cmd.OutOrStdout()
	switch {
	case f.sarif && (f.json || f.rules):
		return errors.New("--sarif cannot go with --json or --rules")
	case f.rules && f.json:
		return cli.JSON(out, lint.Rules())
	case f.rules:
		for _, r := range lint.Rules() {
			fmt.Fprintf(out, "%-19s %-8s %s\n", r.ID, r.Severity, r.Summary)
		}
		return nil
	}
	if _, err := lint.Check(nil, &f.options); err != nil { // before any server starts
		return err
	}
	if files = append(files, f.agents...); len(files) == 0 {
		files = []string{defaultAgentFile}
	}
	report := lintReport{Findings: []lintFinding{}}
	var failure error
	for _, file := range files {
		tools, lines, err := f.load(cmd, file)
		if err == nil {
			err = report.check(file, tools, lines, &f.options)
		}
		failure = errors.Join(failure, err)
	}
	switch {
	case failure != nil && (f.json || f.sarif || report.Tools == 0): // a program would take part for all
	case f.json:
		failure = cli.JSON(out, report)
	case f.sarif:
		failure = cli.JSON(out, report.sarif())
	default:
		report.print(out)
	}
	if failure == nil && (report.Errors > 0 || f.strict && report.Warnings > 0) {
		return &cli.Exit{Status: exitFailed}
	}
	return failure
}

type lintReport struct {
	Tools    int           `json:"tools"`
	Errors   int           `json:"errors"`
	Warnings int           `json:"warnings"`
	Findings []lintFinding `json:"findings"`
}

type lintFinding struct {
	File string `json:"file"`
	Line int    `json:"line"`
	lint.Finding
}

// check adds the findings for a file's tools, which start on the given lines.
func (r *lintReport) check(file string, tools []*tenon.Tool, lines []int, opts *lint.Options) error {
	findings, err := lint.Check(tools, opts)
	r.Tools += len(tools)
	for _, f := range findings {
		line := 1
		if f.Index >= 0 {
			line = max(lines[f.Index], 1)
		}
		if r.Findings = append(r.Findings, lintFinding{file, line, f}); f.Severity == lint.Error {
			r.Errors++
		} else {
			r.Warnings++
		}
	}
	return err
}

// load returns a file's tools, which cannot be called, and the line of each.
func (f *lintFlags) load(cmd *cobra.Command, file string) (tools []*tenon.Tool, lines []int, err error) {
	switch {
	case filepath.Ext(file) == ".go":
		return nil, nil, fmt.Errorf("%s: check Go tools from a test, with lint.Test(t, tools)", file)
	case !isYAML(file) && !slices.Contains(f.agents, file):
		return lintReadJSON(file)
	}
	agent, err := (&agentFlags{path: file, serverLogs: f.serverLogs}).load(cmd)
	if err != nil {
		return nil, nil, err
	}
	defer agent.Close()
	for _, t := range agent.Config.Tools {
		lines = append(lines, agent.Lines[t.Info().Name])
	}
	if len(lines) == 0 {
		return nil, nil, fmt.Errorf("%s: the agent has no tools", file)
	}
	return agent.Config.Tools, lines, nil
}

func lintReadJSON(file string) (tools []*tenon.Tool, lines []int, err error) {
	entries, err := toolfile.Read(file)
	if err != nil {
		return nil, nil, err
	}
	var list [][]byte
	for _, e := range entries {
		list, lines = append(list, e.JSON), append(lines, e.Line)
	}
	tools, err = lint.Parse(fmt.Appendf(nil, "[%s]", bytes.Join(list, []byte(","))))
	return tools, lines, err
}

func (r *lintReport) print(w io.Writer) {
	for _, f := range r.Findings {
		style, place := cli.Yellow, ""
		if f.Severity == lint.Error {
			style = cli.Red
		}
		if f.Place() != "" {
			place = cli.Bold.Paint(w, cli.Line(f.Place(), 200)) + ": "
		}
		fmt.Fprintf(w, "%s:%d: %s: %s%s [%s]\n    %s\n", cli.Safe(f.File), f.Line, style.Paint(w, string(f.Severity)),
			place, cli.Line(f.Message, 1000), f.Rule, cli.Dim.Paint(w, "fix: "+cli.Line(f.Fix, 1000)))
	}
	fmt.Fprintf(w, "%s: %s, %s\n", counted(r.Tools, "tool"), counted(r.Errors, "error"), counted(r.Warnings, "warning"))
}

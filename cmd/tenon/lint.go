package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/agentfile"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/toolfile"
	"github.com/tenon/tenon/lint"
)

func lintCommand() *cobra.Command {
	var opts lint.Options
	var agents []string
	var asJSON, asSARIF, strict, rules bool
	cmd := &cobra.Command{
		Use:   "lint FILE...",
		Short: "Find faults in tool definitions, without a model",
		Long: `Find what the API would refuse (errors) and what leaves a model guessing (warnings).

Each FILE is one set of tools: a .json file of definitions in Claude's shape or
MCP's, or an agent file, whose MCP servers are started to list their tools.
The exit status is 1 if there are errors, and 2 if a file could not be checked.`,
		Example: `  tenon lint tools.json
  tenon lint agent.yaml --strict --ignore param-unit:resize.width`,
	}
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		out := cmd.OutOrStdout()
		if rules {
			for _, r := range lint.Rules() {
				fmt.Fprintf(out, "%-19s %-8s %s\n", r.ID, r.Severity, r.Summary)
			}
			return nil
		}
		if files = append(files, agents...); len(files) == 0 {
			return &cli.Exit{Status: 2, Err: errors.New("name a .json file of tool definitions or an agent file, as in: tenon lint tools.json")}
		}
		if _, err := lint.Check(nil, &opts); err != nil { // before any server starts
			return &cli.Exit{Status: 2, Err: err}
		}
		report := lintReport{Findings: []lintFinding{}}
		var failures []error
		for _, file := range files {
			failures = append(failures, report.check(cmd, file, slices.Contains(agents, file), &opts))
		}
		failure := errors.Join(failures...)
		var err error
		switch {
		case failure != nil && (asJSON || asSARIF || report.Tools == 0): // a program would take part for all
		case asJSON:
			err = cli.JSON(out, report)
		case asSARIF:
			err = cli.JSON(out, report.sarif())
		default:
			report.print(out)
		}
		if err := errors.Join(failure, err); err != nil {
			return &cli.Exit{Status: 2, Err: err}
		}
		if report.Errors > 0 || strict && report.Warnings > 0 {
			return &cli.Exit{Status: 1}
		}
		return nil
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&agents, "file", "f", nil, "an agent `file`, whatever its name")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	flags.BoolVar(&asSARIF, "sarif", false, "print SARIF 2.1.0, for code scanning")
	flags.BoolVar(&strict, "strict", false, "exit with 1 on warnings too")
	flags.BoolVar(&rules, "rules", false, "list the rules")
	flags.StringSliceVar(&opts.Ignore, "ignore", nil, "silence a `rule`, rule:tool or rule:tool.param; * matches any text")
	flags.IntVar(&opts.ToolTokens, "tool-tokens", 1000, "the budget for one definition")
	flags.IntVar(&opts.TotalTokens, "total-tokens", 10_000, "the budget for all the definitions in a file")
	cmd.MarkFlagsMutuallyExclusive("json", "sarif")
	return cmd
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

func (r *lintReport) check(cmd *cobra.Command, file string, isAgent bool, opts *lint.Options) error {
	tools, lines, err := lintLoad(cmd, file, isAgent)
	if err != nil {
		return err
	}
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

var openAPIVersion = regexp.MustCompile(`(?m)(^|^\s*"|^\{\s*")(openapi|swagger)"?\s*:\s*["']?[23]\.\d+(\.\d+)?["',\s]`)

// lintLoad returns a file's tools, which cannot be called, and the line of each.
func lintLoad(cmd *cobra.Command, file string, isAgent bool) (tools []*tenon.Tool, lines []int, err error) {
	if data, _ := os.ReadFile(file); openAPIVersion.Match(data) { // a failure to read comes up again below
		return nil, nil, fmt.Errorf("%s is an OpenAPI document: check an agent file that says tools: [{openapi: %[1]s}]", file)
	}
	if ext := strings.ToLower(filepath.Ext(file)); ext == ".go" {
		return nil, nil, fmt.Errorf("%s: check Go tools from a test, with lint.Test(t, tools)", file)
	} else if !isAgent && ext != ".yaml" && ext != ".yml" {
		return lintReadJSON(file)
	}
	agent, err := agentfile.Load(cmd.Context(), file, nil)
	if err != nil {
		return nil, nil, err
	}
	defer agent.Close()
	for _, warning := range agent.Warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), cli.Safe(warning))
	}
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
	count := func(n int, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return fmt.Sprint(n, " ", noun)
	}
	fmt.Fprintf(w, "%s: %s, %s\n", count(r.Tools, "tool"), count(r.Errors, "error"), count(r.Warnings, "warning"))
}

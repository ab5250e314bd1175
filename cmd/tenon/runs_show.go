package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/store"
)

// A runReport is what "tenon runs show" prints.
type runReport struct {
	ID       string            `json:"id"`
	Agent    string            `json:"agent,omitzero"`
	Parent   string            `json:"parent,omitzero"` // the run whose sub-agent this is
	State    tenon.State       `json:"state"`
	Metadata map[string]string `json:"metadata,omitempty"`
	Text     string            `json:"text"`
	Empty    bool              `json:"empty,omitzero"`
	Warnings []string          `json:"warnings,omitempty"`
	Pending  []tenon.Call      `json:"pending,omitempty"`
	Usage    tenon.Usage       `json:"usage"` // since the last message, as in a run's result
	Total    tenon.Usage       `json:"total"`
	branch
	History []tenon.Record `json:"history"`
}

func runsShowCommand(location *string) *cobra.Command {
	var full, asJSON bool
	cmd := &cobra.Command{
		Use:   "show RUN",
		Short: "Show a run's messages, calls, durations, tokens and cost",
		Long: `Show a run's messages, calls, durations, tokens and cost, and what it waits for.

The steps are numbered for "tenon runs fork". Sub-agents come first, as a tree of up to
100 runs and 8 levels. Each has an id of its own, which this command takes too.`,
		Example: "  tenon runs show order-17\n  tenon runs show order-17 --json",
		Args:    argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := readStoredRun(cmd.Context(), *location, args[0])
			if err != nil {
				return err
			}
			defer run.store.Close()
			report, err := run.report(cmd.Context())
			if err != nil {
				return err
			}
			if asJSON {
				return cli.JSON(cmd.OutOrStdout(), report)
			}
			t := newTimeline(cmd.OutOrStdout(), full)
			printHeading(t.out, report)
			printTree(t.out, *location, report.ID, report.branch)
			for _, record := range report.History {
				t.record(record)
			}
			fmt.Fprint(t.out, describeEnding(*location, run, report))
			return t.out.Flush()
		},
	}
	cmd.Flags().BoolVar(&full, "full", false, "do not shorten long text")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, in full")
	return cmd
}

func (r *storedRun) report(ctx context.Context) (runReport, error) {
	state, err := r.state(ctx)
	if err != nil {
		return runReport{}, err
	}
	res, history := r.Result(), r.History()
	tree := readTree(ctx, r, history, res.Pending)
	return runReport{
		ID: r.ID(), Agent: r.AgentName(), Parent: r.Parent(), State: state, Metadata: r.Metadata(),
		Text: res.Text, Empty: res.Empty, Warnings: res.Warnings, Pending: res.Pending,
		Usage: res.Usage, Total: res.Total, branch: tree, History: history,
	}, ctx.Err()
}

// state asks the store too, since only that knows that a limit has stopped the run.
func (r *storedRun) state(ctx context.Context) (tenon.State, error) {
	page, err := r.store.List(ctx, &store.ListOptions{ID: r.ID()})
	if err != nil {
		return "", err
	}
	res, found := r.Result(), page.Conversations
	isCurrent := len(found) == 1 && found[0].Records == len(r.History())
	if isCurrent && !res.Empty {
		return found[0].State, nil
	}
	return stateOf(res), nil
}

func printHeading(w io.Writer, r runReport) {
	fmt.Fprintf(w, "Run    %s\n", shellWord(r.ID))
	if r.Agent != "" {
		fmt.Fprintf(w, "Agent  %s\n", shellWord(r.Agent))
	}
	if r.Parent != "" {
		fmt.Fprintf(w, "Caller %s\n", shellWord(r.Parent))
	}
	fmt.Fprintf(w, "State  %s\nUsage  %s\n", shellWord(string(r.State)), cli.Usage(r.Total))
	for _, key := range slices.Sorted(maps.Keys(r.Metadata)) {
		fmt.Fprintf(w, "Meta   %s=%s\n", shellWord(key), shellWord(r.Metadata[key]))
	}
}

// describeEnding says what the run waits for, or why it needs a message to go on.
func describeEnding(location string, run *storedRun, r runReport) string {
	if r.Parent != "" && len(r.Pending) > 0 {
		return "\nWhat it waits for is decided through its caller: tenon runs show " + runWords(location, r.Parent) + "\n"
	} else if r.Parent != "" {
		return ""
	}
	pending := describePendingCalls(location, r.ID, r.Pending)
	var why string
	switch err := run.Err(); {
	case errors.Is(err, tenon.ErrCanceled):
		why = "The run was cancelled."
	case errors.Is(err, tenon.ErrDenied):
		why = "The run was stopped by a denial."
	case r.Empty && answered(r.History):
		why = "The model ended its turn without a word."
	case r.Empty:
		why = "The run has no message to answer."
	default:
		return pending
	}
	return pending + "\n" + why + " " + run.wayOnByMessage(location) + "\n"
}

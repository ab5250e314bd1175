package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
)

func runsCompactCommand(store *string) *cobra.Command {
	var (
		file   agentFlags
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "compact RUN [INSTRUCTIONS]",
		Short: "Have the model summarize a run, to shorten its later requests",
		Long: `Have the model summarize a run that "tenon run" started. From then on the summary is
sent in place of the history. The store keeps everything, and "tenon runs show" has the summary.

Instructions say what the summary must keep, in place of the API's own. The agent
file and the cloud are chosen as for "tenon runs resume". The file cannot have compact_at.`,
		Example: "  tenon runs compact order-17\n  tenon runs compact order-17 \"Keep every order number.\"",
		Args:    argCount(1, 1<<30),
		RunE: interruptible(func(cmd *cobra.Command, args []string) error {
			ctx, s := cmd.Context(), newSession(cmd, viewFlags{}, *store)
			run, err := openTopRun(ctx, *store, args[0])
			if err != nil {
				return err
			}
			defer run.store.Close()
			if run.onFleet() || run.Metadata()[metaManaged] != "" {
				return fmt.Errorf("only a local run can be compacted on demand, and run %s is on a fleet or on Managed Agents", shellWord(run.ID()))
			}
			c, loaded, err := s.reopen(cmd, run, &file, false)
			if err != nil {
				return err
			}
			defer loaded.Close()
			if err := c.Compact(ctx, strings.Join(args[1:], " ")); err != nil {
				return s.explainCompact(c, err)
			}
			history := c.History()
			usage := history[len(history)-1].Usage
			if asJSON {
				return cli.JSON(cmd.OutOrStdout(), map[string]any{"id": c.ID(), "usage": usage})
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Compacted, for %s.\n", cli.Usage(usage))
			return err
		}),
	}
	file.register(cmd, "")
	cloudFlag(cmd, &file.Cloud, "the one that the run began on")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// explainCompact words a failure to compact for the command line.
func (s *session) explainCompact(c *tenon.Conversation, err error) error {
	if errors.Is(err, tenon.ErrPending) {
		waiting := describePendingCalls(s.store, c.ID(), c.Result().Pending)
		return errors.New("a run cannot be compacted while calls wait\n" + strings.TrimSuffix(waiting, "\n"))
	}
	terms := strings.NewReplacer(
		"Compact together with Config.CompactAt; use one of them", "this together with compact_at: take that out of the agent file",
		"resume the conversation before compacting", "first go on with it: "+s.resumeLine(c.ID()),
	)
	return errors.New(inCloudTerms(s.cloud, terms.Replace(cause(err))))
}

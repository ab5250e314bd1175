package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
)

func runsCancelCommand(store *string) *cobra.Command {
	var (
		address string
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "cancel RUN",
		Short: "Stop a fleet's work on a run",
		Long: `Stop a fleet's work on a run, and wait until it has stopped.

Nothing is lost: "tenon runs resume" takes it up again. A call that waits for approval
goes on waiting; deny it to be sure that it never runs.`,
		Example: "  tenon runs cancel order-17",
		Args:    argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			run, err := openStoredRun(ctx, *store, args[0])
			if err != nil {
				return err
			}
			defer run.store.Close()
			if !run.onFleet() {
				return fmt.Errorf("run %s is not on a fleet: interrupt the program that runs it", shellWord(run.ID()))
			}
			r, err := run.joinFleet(ctx, address)
			if err != nil {
				return err
			}
			defer r.link.Close()
			if err := r.cancel(ctx); err != nil {
				return err
			}
			res, err := r.Result(ctx)
			switch {
			case err != nil:
			case asJSON:
				err = cli.JSON(cmd.OutOrStdout(), map[string]any{"id": run.ID(), "state": res.State})
			case res.State == tenon.StateRunning:
				_, err = fmt.Fprintln(cmd.OutOrStdout(), "Cancelled. To go on:", (&session{store: *store}).resumeLine(run.ID()))
			default:
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "There was nothing to stop: the run is %s.\n", res.State)
			}
			return err
		},
	}
	temporalFlag(cmd, &address)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
)

func runsCancelCommand(location *string) *cobra.Command {
	var who decisionFlags
	flags := inputFlags{location: location}
	cmd := &cobra.Command{
		Use:   "cancel RUN",
		Short: "Stop a run, whichever process or fleet has it",
		Long: `Stop a run, whichever process or fleet has it. The cancel is recorded, so the run
stays stopped until it gets a new message: "tenon runs resume RUN MESSAGE".

A side effect that has started is left to finish. Every other call is closed, approvals
that wait are withdrawn, and sub-agents stop likewise. A process that is at work on the
run notices within a second. On a fleet, this waits until the worker has stopped.`,
		Example: `  tenon runs cancel order-17 --reason "The customer has left."`,
		Args:    argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			run, err := openTopRun(ctx, *location, args[0])
			if err != nil {
				return err
			}
			defer run.store.Close()
			if flags.address != "" && !run.onFleet() {
				return errNotOnFleet(run.ID())
			}

			// The record comes first, so that the run stops even if Temporal is down.
			known := len(run.History())
			if err := run.Stop(ctx, who.decision()); err != nil {
				return err
			}
			_, cancelled := firstOfKind(run.History()[known:], tenon.KindCancel)
			if run.onFleet() {
				if err := run.awaitStop(ctx, flags.address, who.decision()); err != nil {
					return fmt.Errorf("the run is %s in the store, but its fleet has not confirmed that: %w", stateOf(run.Result()), err)
				}
			}
			state := stateOf(run.Result())
			if flags.json {
				return cli.JSON(cmd.OutOrStdout(), runStanding{ID: run.ID(), State: state})
			}
			text := fmt.Sprintf("There was nothing to stop: the run is %s.\n", state)
			if cancelled {
				text = "Cancelled. " + run.wayOnByMessage(*location) + "\n"
			}
			if call := callInFlight(run.History()); call != nil {
				text += fmt.Sprintf("A call to %s had started, and is left to finish.\n", shellWord(call.Name))
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		},
	}
	who.register(cmd, "why, for the record")
	flags.register(cmd)
	return cmd
}

// awaitStop waits until no worker is at work on a run that is cancelled or done. It
// does not wait out a long side effect, after which the worker stops anyway.
func (r *storedRun) awaitStop(ctx context.Context, address string, d tenon.Decision) error {
	onFleet, err := r.joinFleet(ctx, address)
	if err != nil {
		return err
	}
	defer onFleet.link.Close()
	waiting, cancel := context.WithTimeout(ctx, temporalTime)
	defer cancel()
	if err := onFleet.Stop(waiting, d); err != nil { // which also tells a workflow that waits between two tries
		return err
	}
	_, _ = onFleet.Wait(waiting) // any ending will do
	timedOut := waiting.Err() != nil
	if _, err := r.Refresh(ctx); err != nil {
		return err
	}
	if timedOut && callInFlight(r.History()) == nil {
		return fmt.Errorf("nothing was heard within %v, so Temporal or the workers are down", temporalTime)
	}
	return nil
}

// callInFlight returns the side effect that has started and not ended, or nil. They run one at a time.
func callInFlight(history []tenon.Record) *tenon.Call {
	ended := map[string]bool{}
	for _, r := range slices.Backward(history) {
		switch {
		case r.Kind == tenon.KindResult || r.Kind == tenon.KindSuspend:
			ended[r.Calls[0].ID] = true
		case r.Kind == tenon.KindStart && ended[r.Calls[0].ID]:
			return nil
		case r.Kind == tenon.KindStart:
			return &r.Calls[0]
		}
	}
	return nil
}

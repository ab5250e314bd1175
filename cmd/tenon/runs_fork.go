package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
)

func runsForkCommand(location *string) *cobra.Command {
	var (
		id     string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "fork RUN STEP",
		Short: "Copy a run up to a step, to try another way from there",
		Long: `Make a new run from a run's first steps, up to and including STEP. "tenon runs show"
numbers them. The run itself stays as it is.

No approval is inherited. A call that had started gets an unknown outcome, and any other
side effect that was unfinished needs approval. The calls of new replies run as usual.
The fork has the run's metadata, so a program that resumes all its runs takes this one up too.`,
		Example: "  tenon runs fork order-17 4 --id try-1\n  tenon runs resume try-1 --upgrade -f better.yaml",
		Args:    argCount(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			run, err := openStoredRun(ctx, *location, args[0])
			if err != nil {
				return err
			}
			defer run.store.Close()
			steps := len(run.History())
			step, err := strconv.Atoi(args[1])
			if err != nil || step < 1 || step > steps {
				return fmt.Errorf("the step must be a number from 1 to %d; see: tenon runs show %s", steps, runWords(*location, run.ID()))
			}
			c, err := run.Fork(ctx, step, &tenon.StartOptions{ID: id})
			if errors.Is(err, tenon.ErrConflict) {
				return errors.New("there is a run with that id already: choose another")
			} else if err != nil {
				return errors.New(cause(err))
			}
			fork, res := &storedRun{c, run.store}, c.Result()
			if asJSON {
				return cli.JSON(cmd.OutOrStdout(), runStanding{c.ID(), stateOf(res), res.Pending})
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Forked as %s.\n%s", shellWord(c.ID()), wayOnFromFork(*location, fork, res))
			return err
		},
	}
	cmd.Flags().StringVar(&id, "id", "", "a `name` for the new run (default: a random one)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// wayOnFromFork holds for a fleet too, where no worker knows of the fork until it is resumed.
func wayOnFromFork(location string, fork *storedRun, res *tenon.Result) string {
	switch {
	case res.State == tenon.StateWaiting:
		return describePendingCalls(location, fork.ID(), res.Pending)
	case res.State != tenon.StateRunning:
		return fork.wayOnByMessage(location) + "\n"
	case fork.Metadata()[metaAgentFile] == "" && !fork.onFleet():
		return "It goes on when its program resumes it.\n"
	}
	return "To go on: " + (&session{store: location}).resumeLine(fork.ID()) + "\n"
}

package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/launch"
	"github.com/tenon/tenon/internal/storeurl"
)

func runsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "runs",
		Short:   "List, read, approve, total and delete stored runs",
		Example: "  tenon runs list --state waiting\n  tenon runs show order-17 --store runs.db",
		Args:    cobra.NoArgs, // so that a mistyped subcommand fails
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	store := new(string)
	storeurl.Flag(cmd, store)
	cmd.AddCommand(
		runsListCommand(store), runsShowCommand(store), runsExportCommand(store), runsPruneCommand(store),
		runsDecideCommand(store, true), runsDecideCommand(store, false), resumeCommand(store), runsCancelCommand(store),
		runsCompactCommand(store), runsTotalCommand(store), runsDeleteCommand(store), runsMigrateCommand(store),
	)
	cmd.AddCommand(runsPostCommand(store), runsAnswerCommand(store), runsWakeCommand(store), runsForkCommand(store))
	return cmd
}

// A storedRun is a conversation that can be read, approved and denied. It has no
// tools, so it must not be advanced.
type storedRun struct {
	*tenon.Conversation
	store storeurl.Store // the caller's to close
}

// openStoredRun opens a run for a command that changes the store.
func openStoredRun(ctx context.Context, location, id string) (*storedRun, error) {
	s, err := storeurl.OpenExisting(ctx, location)
	if err != nil {
		return nil, err
	}
	return loadStoredRun(ctx, s, id)
}

// readStoredRun opens a run for a command that only reads.
func readStoredRun(ctx context.Context, location, id string) (*storedRun, error) {
	s, err := storeurl.OpenReadOnly(ctx, location)
	if err != nil {
		return nil, err
	}
	return loadStoredRun(ctx, s, id)
}

// loadStoredRun closes s if it fails.
func loadStoredRun(ctx context.Context, s storeurl.Store, id string) (*storedRun, error) {
	agent, err := launch.Agent(readerConfig(s))
	var c *tenon.Conversation
	if err == nil {
		c, err = agent.Load(ctx, id)
	}
	if errors.Is(err, tenon.ErrNotFound) {
		err = errNoRun(id)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return &storedRun{c, s}, nil
}

func errNoRun(id string) error {
	return fmt.Errorf(`the store has no run %.220q; "tenon runs list" shows those that it has`, id)
}

// readerConfig has no limits, as they are those of whichever program runs a
// conversation, and are not known here.
func readerConfig(s tenon.Store) launch.Config {
	return launch.Config{Store: s, Limits: tenon.Limits{
		Turns: tenon.Unlimited, Tokens: tenon.Unlimited, Time: tenon.Unlimited, Repeats: tenon.Unlimited,
	}}
}

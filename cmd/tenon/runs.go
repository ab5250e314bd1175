package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/storeurl"
)

// runsCommands are the subcommands of "tenon runs". Each is given where the value
// of --store will be.
var runsCommands []func(store *string) *cobra.Command

func init() { commands = append(commands, runsCommand) }

func runsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "runs",
		Short:   "List, read, approve and prune stored runs",
		Example: "  tenon runs list --state waiting\n  tenon runs show order-17 --store runs.db",
		Args:    cobra.NoArgs, // so that a mistyped subcommand fails
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	store := new(string)
	storeurl.Flag(cmd, store)
	for _, command := range runsCommands {
		cmd.AddCommand(command(store))
	}
	return cmd
}

// A storedRun is a conversation that can be read, approved and denied. It has no
// tools, so it must not be advanced.
type storedRun struct {
	*tenon.Conversation
	store storeurl.Store // the caller's to close
}

func openStoredRun(ctx context.Context, location, id string) (*storedRun, error) {
	s, err := storeurl.OpenExisting(ctx, location)
	if err != nil {
		return nil, err
	}
	// The limits are those of whichever program runs it, and are not known here.
	agent, err := tenon.New(tenon.Config{Store: s, Limits: tenon.Limits{
		Turns: tenon.Unlimited, Tokens: tenon.Unlimited, Time: tenon.Unlimited, Repeats: tenon.Unlimited,
	}})
	var c *tenon.Conversation
	if err == nil {
		c, err = agent.Load(ctx, id)
	}
	if errors.Is(err, tenon.ErrNotFound) {
		err = fmt.Errorf(`the store has no run %.220q; "tenon runs list" shows those that it has`, id)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return &storedRun{c, s}, nil
}

// runsArgs wants between least and most arguments, and says which they are.
func runsArgs(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

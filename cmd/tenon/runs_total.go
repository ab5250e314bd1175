package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/storeurl"
)

func runsTotalCommand(location *string) *cobra.Command {
	var (
		filter runFilter
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "total",
		Short: "Count runs and add up their cost",
		Long: `Count the runs that "tenon runs list" would show, and add up their tokens and cost.

Each run counts whole, from its first message, and with its sub-agents.`,
		Example: "  tenon runs total --meta tenant=acme",
		Args:    argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := storeurl.OpenReadOnly(cmd.Context(), *location)
			if err != nil {
				return err
			}
			defer s.Close()
			total, err := s.Total(cmd.Context(), filter.options())
			if err != nil {
				return err
			}
			if asJSON {
				return cli.JSON(cmd.OutOrStdout(), map[string]any{"runs": total.Conversations, "usage": total.Usage})
			}
			u := total.Usage
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Runs    %d\nTurns   %d\nTokens  %d in (%d from the cache), %d out\nCost    %s\n",
				total.Conversations, u.Turns, u.Tokens()-u.OutputTokens, u.CacheReadTokens, u.OutputTokens, knownCost(u))
			return err
		},
	}
	filter.addFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// knownCost spells as much of the cost of u as is known.
func knownCost(u tenon.Usage) string {
	if u.Unpriced {
		return fmt.Sprintf("at least $%.4f", u.Dollars)
	}
	return fmt.Sprintf("$%.4f", u.Dollars)
}

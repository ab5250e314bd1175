package main

import (
	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/storeurl"
)

func runsMigrateCommand(location *string) *cobra.Command {
	return &cobra.Command{
		Use:   "migrate",
		Short: "Create a store's tables, or bring them up to date",
		Long: `Create a store's tables, or bring them up to date. A command that changes runs migrates
too, so this one is for choosing the moment, or the PostgreSQL role that owns the tables.
Programs of an earlier release cannot write to the store afterwards.`,
		Example: "  tenon runs migrate --store runs.db",
		Args:    argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := storeurl.Open(cmd.Context(), *location)
			if err != nil {
				return err
			}
			cmd.PrintErrln("The store is up to date.")
			return s.Close()
		},
	}
}

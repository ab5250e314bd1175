package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/storeurl"
	"github.com/tenon/tenon/store"
)

func runsDeleteCommand(location *string) *cobra.Command {
	var (
		metadata runMetadata
		d        deletion
	)
	cmd := &cobra.Command{
		Use:   "delete [RUN]",
		Short: "Delete a run, or all those with some metadata",
		Long: `Delete one run, or all those that match every --meta, whatever their state. The runs
of their sub-agents go with them. A deleted run cannot be recovered.`,
		Example: "  tenon runs delete order-17\n  tenon runs delete --meta tenant=acme --dry-run",
		Args:    argCount(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			hasRun, hasMetadata := len(args) == 1, len(metadata) > 0
			if hasRun == hasMetadata || hasRun && args[0] == "" {
				return fmt.Errorf("name either a run or the metadata of those to delete, as in: %s --meta tenant=acme", cmd.CommandPath())
			}
			s, err := d.open(cmd.Context(), *location)
			if err != nil {
				return err
			}
			defer s.Close()
			if hasRun {
				return d.deleteOne(cmd, s, args[0])
			}
			return d.deleteAll(cmd, s, &store.ListOptions{Metadata: metadata}, func(ctx context.Context) (int, error) {
				return s.DeleteMatching(ctx, metadata)
			})
		},
	}
	cmd.Flags().Var(&metadata, "meta", "delete runs with this `KEY=VALUE` in their metadata; repeat it to require several")
	d.addFlags(cmd)
	return cmd
}

func runsPruneCommand(location *string) *cobra.Command {
	var (
		states   []string
		older    runAge
		metadata runMetadata
		d        deletion
	)
	cmd := &cobra.Command{
		Use:   "prune --older-than AGE",
		Short: "Delete old runs that have ended",
		Long: `Delete the runs that have not changed for the given age. Those that are running or
waiting are kept, unless --state names them. The runs of their sub-agents go with
them. A deleted run cannot be recovered.`,
		Example: "  tenon runs prune --older-than 30d --dry-run",
		Args:    argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if older.moment.IsZero() || len(states) == 0 {
				return fmt.Errorf("say which runs to delete, as in: %s --older-than 30d", cmd.CommandPath())
			}
			s, err := d.open(cmd.Context(), *location)
			if err != nil {
				if err := unlessNoTables(cmd, err); err != nil {
					return err
				}
				return d.report(cmd, 0)
			}
			defer s.Close()
			chosen := &store.ListOptions{States: runStates(states), Before: older.moment, Metadata: metadata}
			return d.deleteAll(cmd, s, chosen, func(ctx context.Context) (int, error) {
				return s.Prune(ctx, store.PruneOptions{States: chosen.States, Before: chosen.Before, Metadata: chosen.Metadata})
			})
		},
	}
	flags := cmd.Flags()
	flags.Var(&older, "older-than", "delete runs that have not changed for this `age`, such as 12h or 30d")
	flags.StringSliceVar(&states, "state", []string{"done", "stopped"}, "delete runs in these `states`")
	flags.Var(&metadata, "meta", "only runs with this `KEY=VALUE` in their metadata; repeat it to require several")
	d.addFlags(cmd)
	return cmd
}

// A deletion is the flags and the output that the commands which delete runs share.
type deletion struct{ dryRun, asJSON bool }

func (d *deletion) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&d.dryRun, "dry-run", false, "only count them")
	cmd.Flags().BoolVar(&d.asJSON, "json", false, "print JSON")
}

func (d *deletion) open(ctx context.Context, location string) (storeurl.Store, error) {
	if d.dryRun {
		return storeurl.OpenReadOnly(ctx, location)
	}
	return storeurl.OpenExisting(ctx, location)
}

func (d *deletion) deleteOne(cmd *cobra.Command, s storeurl.Store, id string) error {
	if d.dryRun {
		total, err := s.Total(cmd.Context(), &store.ListOptions{ID: id})
		if err != nil {
			return err
		}
		if total.Conversations == 0 {
			return errNoRun(id)
		}
		return d.report(cmd, 1)
	}
	err := s.Delete(cmd.Context(), id)
	if errors.Is(err, tenon.ErrNotFound) {
		return errNoRun(id)
	}
	if err != nil {
		return err
	}
	return d.report(cmd, 1)
}

// deleteAll calls remove, which deletes the chosen runs. A dry run only counts those.
func (d *deletion) deleteAll(cmd *cobra.Command, s storeurl.Store, chosen *store.ListOptions, remove func(context.Context) (int, error)) error {
	if d.dryRun {
		total, err := s.Total(cmd.Context(), chosen)
		if err != nil {
			return err
		}
		return d.report(cmd, total.Conversations)
	}
	n, err := remove(cmd.Context())
	if err != nil {
		return fmt.Errorf("%w (%s deleted)", err, counted(n, "run"))
	}
	return d.report(cmd, n)
}

func (d *deletion) report(cmd *cobra.Command, runs int) error {
	if d.asJSON {
		return cli.JSON(cmd.OutOrStdout(), map[string]any{"runs": runs, "dry_run": d.dryRun})
	}
	verb := "Deleted"
	if d.dryRun {
		verb = "Would delete"
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s %s.\n", verb, counted(runs, "run"))
	return err
}

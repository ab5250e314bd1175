package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/storeurl"
	"github.com/tenon/tenon/store"
)

func runsListCommand(location *string) *cobra.Command {
	var (
		filter runFilter
		limit  int
		cursor string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List runs, the newest first",
		Example: "  tenon runs list --state waiting --older-than 3d\n  tenon runs list --meta tenant=acme",
		Args:    argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts := filter.options()
			opts.Limit, opts.Cursor = limit, cursor
			page, err := listRuns(cmd, *location, opts)
			if err != nil {
				return err
			}
			page.Conversations = correctStates(page.Conversations, opts.States)
			if asJSON {
				return cli.JSON(cmd.OutOrStdout(), page)
			}
			if len(page.Conversations) == 0 && page.Next == "" {
				cmd.PrintErrln("No runs.")
				return nil
			}
			err = printRunList(cmd.OutOrStdout(), page.Conversations)
			if page.Next != "" {
				cmd.PrintErrf("There are more: add --cursor %s\n", page.Next)
			}
			return err
		},
	}
	filter.addFlags(cmd)
	flags := cmd.Flags()
	flags.IntVar(&limit, "limit", 100, "runs on a page, at most 1000")
	flags.StringVar(&cursor, "cursor", "", "where to go on, from the page before")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func listRuns(cmd *cobra.Command, location string, opts *store.ListOptions) (store.Page, error) {
	s, err := storeurl.OpenReadOnly(cmd.Context(), location)
	if err != nil {
		return store.Page{Conversations: []store.Summary{}}, unlessNoTables(cmd, err)
	}
	defer s.Close()
	return s.List(cmd.Context(), opts)
}

// unlessNoTables returns err, from opening a store. If that only says that a database has no
// store yet, it is a warning, so that a script can list or prune runs before the first.
func unlessNoTables(cmd *cobra.Command, err error) error {
	if !errors.Is(err, storeurl.ErrNoTables) {
		return err
	}
	printWarning(cmd.ErrOrStderr(), err.Error())
	return nil
}

// correctStates calls a run stopped if it has only its opening, which the first release
// stored as done. It leaves out such a run unless the wanted states allow it.
func correctStates(runs []store.Summary, wanted []tenon.State) []store.Summary {
	for i, r := range runs {
		if r.State == tenon.StateDone && r.Records == 1 {
			runs[i].State = tenon.StateStopped
		}
	}
	return slices.DeleteFunc(runs, func(r store.Summary) bool { return len(wanted) > 0 && !slices.Contains(wanted, r.State) })
}

func printRunList(w io.Writer, runs []store.Summary) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTATE\tRECORDS\tCOST\tCREATED\tUPDATED")
	for _, r := range runs {
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\t%s\n", shellWord(r.ID), shellWord(string(r.State)), r.Records, knownCost(r.Total),
			r.Created.Local().Format(time.DateTime), r.Updated.Local().Format(time.DateTime))
	}
	return table.Flush()
}

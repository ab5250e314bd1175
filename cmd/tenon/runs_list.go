package main

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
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
		opts         store.ListOptions
		states       []string
		newer, older runAge
		asJSON       bool
	)
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List runs, the newest first",
		Example: "  tenon runs list --state waiting --older-than 3d",
		Args:    argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := storeurl.OpenExisting(cmd.Context(), *location)
			if err != nil {
				return err
			}
			defer s.Close()
			opts.States, opts.Since, opts.Before = runStates(states), newer.moment, older.moment
			page, err := s.List(cmd.Context(), &opts)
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
	flags := cmd.Flags()
	flags.StringSliceVar(&states, "state", nil, "only runs in these `states`: running, waiting, done, stopped")
	flags.Var(&newer, "newer-than", "only runs that changed within this `age`, such as 90m, 12h or 7d")
	flags.Var(&older, "older-than", "only runs that have not changed for this `age`")
	flags.IntVar(&opts.Limit, "limit", 100, "runs on a page, at most 1000")
	flags.StringVar(&opts.Cursor, "cursor", "", "where to go on, from the page before")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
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
	fmt.Fprintln(table, "ID\tSTATE\tRECORDS\tCREATED\tUPDATED")
	for _, r := range runs {
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\n", shellWord(r.ID), shellWord(string(r.State)), r.Records,
			r.Created.Local().Format(time.DateTime), r.Updated.Local().Format(time.DateTime))
	}
	return table.Flush()
}

func runsPruneCommand(location *string) *cobra.Command {
	var (
		states         []string
		older          runAge
		dryRun, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "prune --older-than AGE",
		Short: "Delete old runs that have ended",
		Long: `Delete the runs that have not changed for the given age. Those that are running or
waiting are kept, unless --state names them. A deleted run cannot be recovered.`,
		Example: "  tenon runs prune --older-than 30d --dry-run",
		Args:    argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if older.moment.IsZero() || len(states) == 0 {
				return fmt.Errorf("say which runs to delete, as in: %s --older-than 30d", cmd.CommandPath())
			}
			s, err := storeurl.OpenExisting(cmd.Context(), *location)
			if err != nil {
				return err
			}
			defer s.Close()
			n, verb := 0, "Deleted"
			if dryRun {
				verb = "Would delete"
				for opts := (store.ListOptions{States: runStates(states), Before: older.moment, Limit: 1000}); ; {
					page, err := s.List(cmd.Context(), &opts)
					if err != nil {
						return err
					}
					if n, opts.Cursor = n+len(page.Conversations), page.Next; page.Next == "" {
						break
					}
				}
			} else if n, err = s.Prune(cmd.Context(), store.PruneOptions{States: runStates(states), Before: older.moment}); err != nil {
				return fmt.Errorf("%w (%s deleted)", err, counted(n, "run"))
			}
			if asJSON {
				return cli.JSON(cmd.OutOrStdout(), map[string]any{"runs": n, "dry_run": dryRun})
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s %s.\n", verb, counted(n, "run"))
			return err
		},
	}
	flags := cmd.Flags()
	flags.Var(&older, "older-than", "delete runs that have not changed for this `age`, such as 12h or 30d")
	flags.StringSliceVar(&states, "state", []string{"done", "stopped"}, "delete runs in these `states`")
	flags.BoolVar(&dryRun, "dry-run", false, "only count them")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func runStates(names []string) (states []tenon.State) {
	for _, name := range names {
		states = append(states, tenon.State(strings.ToLower(strings.TrimSpace(name))))
	}
	return states
}

// A runAge is a flag for a moment in the past, given as how long ago it was.
type runAge struct {
	text   string
	moment time.Time
}

var runAgeInDays = regexp.MustCompile(`^(\d{1,5})([dw])$`)

func (a *runAge) Set(text string) error {
	a.text = strings.TrimSpace(text)
	if m := runAgeInDays.FindStringSubmatch(a.text); m != nil {
		days, _ := strconv.Atoi(m[1])
		if m[2] == "w" {
			days *= 7
		}
		a.moment = time.Now().UTC().AddDate(0, 0, -days)
		return nil
	}
	d, err := time.ParseDuration(a.text)
	if err != nil || d < 0 {
		return errors.New("write a number and a unit: s, m (minutes), h, d or w")
	}
	a.moment = time.Now().Add(-d)
	return nil
}

func (a *runAge) String() string { return a.text }
func (a *runAge) Type() string   { return "age" }

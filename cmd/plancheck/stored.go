package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/export"
	"github.com/tenon/tenon/internal/plancheck/review"
)

func init() { commands = append(commands, listCommand, showCommand, exportCommand, deleteCommand) }

func listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List past reviews, newest first", Args: takes(0, 0)}
	asJSON := cmd.Flags().Bool("json", false, "print an array of JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return withService(cmd, func(svc *review.Service) error {
			list, damaged := svc.List()
			if *asJSON {
				return errors.Join(damaged, cli.JSON(cmd.OutOrStdout(), list))
			}
			w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintln(w, "ID\tDATE\tREPORT\tSTATUS\tFINDINGS")
			for _, r := range list {
				fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\n", r.ID, r.Created.Local().Format("2006-01-02 15:04"), cli.Line(r.Report, 40), r.Status, r.Counts)
			}
			return errors.Join(damaged, w.Flush())
		})
	}
	return cmd
}

func showCommand() *cobra.Command {
	return &cobra.Command{
		Use: "show ID", Short: "Print a past review", Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withReview(cmd, args[0], func(r *review.Review) error {
				newPage(cmd.OutOrStdout()).review(r)
				return nil
			})
		},
	}
}

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export ID", Short: "Write a past review as a comment letter, CSV or JSON", Args: takes(1, 1),
		Example: "  plancheck export 1a2b3c4d > letter.html",
	}
	format := cmd.Flags().String("format", "html", "html, csv or json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withReview(cmd, args[0], func(r *review.Review) error { return export.Format(*format).Write(cmd.OutOrStdout(), r) })
	}
	return cmd
}

func deleteCommand() *cobra.Command {
	return &cobra.Command{
		Use: "delete ID", Short: "Delete a past review and its copy of the report", Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withService(cmd, func(svc *review.Service) error { return hintList(svc.Delete(cmd.Context(), args[0])) })
		},
	}
}

func withReview(cmd *cobra.Command, id string, f func(*review.Review) error) error {
	return withService(cmd, func(svc *review.Service) error {
		r, err := svc.Load(cmd.Context(), id)
		if err != nil {
			return hintList(err)
		}
		return f(r)
	})
}

func hintList(err error) error {
	if errors.Is(err, review.ErrNotFound) {
		return fmt.Errorf("%w; plancheck list shows the ids", err)
	}
	return err
}

// exportAll writes r in every format to dir, if there is one.
func exportAll(log *page, dir string, r *review.Review) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, format := range export.Formats {
		var b bytes.Buffer
		if err := format.Write(&b, r); err != nil {
			return err
		}
		path := filepath.Join(dir, format.FileName(r))
		if err := os.WriteFile(path, b.Bytes(), 0o666); err != nil {
			return err
		}
		fmt.Fprintln(log.w, "Wrote", cli.Safe(path))
	}
	return nil
}

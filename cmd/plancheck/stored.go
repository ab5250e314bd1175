package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/export"
	"github.com/tenon/tenon/internal/plancheck/letter"
	"github.com/tenon/tenon/internal/plancheck/review"
)

func listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List past reviews, newest first", Args: takes(0, 0), Example: "  plancheck list --json"}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return withService(cmd, func(svc *review.Service) error {
			list, damaged := svc.List()
			if *asJSON {
				return errors.Join(damaged, cli.JSON(cmd.OutOrStdout(), map[string]any{"reviews": list}))
			}
			if len(list) == 0 && damaged == nil {
				cmd.PrintErrln("No reviews.")
				return nil
			}
			w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintln(w, "ID\tDATE\tPROJECT\tROUND\tREPORT\tSTATUS\tFINDINGS")
			for _, r := range list {
				fmt.Fprintf(w, "%s\t%s\t%s\t%d\t%s\t%s\t%s\n", r.ID, r.Created.Local().Format("2006-01-02 15:04"), r.Project, r.Round, cli.Line(r.Report, 40), r.Status, r.Counts)
			}
			return errors.Join(damaged, w.Flush())
		})
	}
	return cmd
}

func showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "show ID", Short: "Print a past review", Args: takes(1, 1),
		Example: "  plancheck show 1a2b3c4d",
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON, in full")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withReview(cmd, args[0], func(_ *review.Service, r *review.Review) error {
			if *asJSON {
				return export.JSON.Write(cmd.OutOrStdout(), r)
			}
			newPage(cmd.OutOrStdout()).review(r)
			return nil
		})
	}
	return cmd
}

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export ID", Short: "Write a past review as a draft letter, CSV or JSON", Args: takes(1, 1),
		Example: "  plancheck export 1a2b3c4d -o letter.html\n  plancheck export 1a2b3c4d --format csv",
	}
	name := cmd.Flags().String("format", "", "html, csv or json (default the extension of --out, or html)")
	out := cmd.Flags().StringP("out", "o", "", "the `file` to write (default standard output)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		format := export.Format(strings.ToLower(cmp.Or(*name, strings.TrimPrefix(filepath.Ext(*out), "."), "html")))
		return withReview(cmd, args[0], func(svc *review.Service, r *review.Review) error {
			if *out == "" || *out == "-" {
				return format.WriteFrom(letter.NewDesk(svc), cmd.OutOrStdout(), r)
			}
			return exportFile(newPage(cmd.ErrOrStderr()), svc, *out, format, r)
		})
	}
	return cmd
}

func deleteCommand() *cobra.Command {
	return &cobra.Command{
		Use: "delete ID", Short: "Delete a past review, with its letters and its copy of the report", Args: takes(1, 1),
		Example: "  plancheck delete 1a2b3c4d",
		RunE: func(cmd *cobra.Command, args []string) error {
			return withService(cmd, func(svc *review.Service) error {
				if err := svc.Delete(cmd.Context(), args[0]); err != nil {
					return hintList(err)
				}
				cmd.PrintErrln("Deleted review " + args[0] + ".")
				return nil
			})
		},
	}
}

func withReview(cmd *cobra.Command, id string, f func(*review.Service, *review.Review) error) error {
	return withService(cmd, func(svc *review.Service) error {
		r, err := svc.Load(cmd.Context(), id)
		if err != nil {
			return hintList(err)
		}
		return f(svc, r)
	})
}

func hintList(err error) error {
	if errors.Is(err, review.ErrNotFound) {
		return fmt.Errorf("%w; plancheck list shows the ids", err)
	}
	return err
}

// exportAll writes r in every format to dir, if there is one.
func exportAll(log *page, svc *review.Service, dir string, r *review.Review) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, format := range export.Formats {
		if err := exportFile(log, svc, filepath.Join(dir, format.FileName(r)), format, r); err != nil {
			return err
		}
	}
	return nil
}

func exportFile(log *page, svc *review.Service, path string, format export.Format, r *review.Review) error {
	var b bytes.Buffer
	if err := format.WriteFrom(letter.NewDesk(svc), &b, r); err != nil {
		return err
	}
	return saveFile(log, path, b.Bytes())
}

func saveFile(log *page, path string, data []byte) error {
	if err := os.WriteFile(path, data, 0o666); err != nil {
		return err
	}
	fmt.Fprintln(log.w, "Wrote", cli.Safe(path))
	return nil
}

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/gen"
)

func genCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "gen [PACKAGE...]",
		Short: "Write tools for the Go functions marked //tenon:tool",
		Long: `Write tenon_gen.go in each package (by default, this folder's). For each function
or method F that is marked, it has FTool, which returns the tool. The doc comment
becomes its description, field comments those of its parameters, and typed
constants an enum.

After the marker can come name=NAME, timeout=30s, read_only, idempotent,
needs_approval, ends_run, strict and deferred.

The exit status is 1 if --check finds a file out of date, and 2 after any other fault.`,
		Example: `  //go:generate tenon gen

  // Lookup returns the text of a section. Use it before citing one.
  //
  //   - section: its number, such as 404.2.3
  //
  //tenon:tool read_only
  func (l *Library) Lookup(ctx context.Context, section string) (Section, error)`,
	}
	cmd.RunE = func(cmd *cobra.Command, patterns []string) error {
		if len(patterns) == 0 {
			patterns = []string{"."}
		}
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		files, err := gen.Generate(cmd.Context(), dir, patterns...)
		if err != nil {
			return err
		}
		var errs []error
		for _, f := range files {
			if !check {
				errs = append(errs, f.Write())
			} else if f.Stale {
				if rel, err := filepath.Rel(dir, f.Path); err == nil {
					f.Path = rel
				}
				errs = append(errs, fmt.Errorf("%s is missing or out of date: run tenon gen", f.Path))
			}
		}
		if check && len(errs) > 0 {
			return &cli.Exit{Status: exitFailed, Err: errors.Join(errs...)}
		}
		return errors.Join(errs...)
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and fail if a file is out of date")
	return gate(cmd)
}

package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
)

// The exit statuses of a command that can gate a change.
const (
	exitFailed    = 1 // the check was made, and did not pass
	exitUnchecked = 2 // it could not be made
)

// gate gives exitUnchecked to each error of cmd that has no status of its own, so
// that a script can tell a verdict from a mistyped flag or an outage.
func gate(cmd *cobra.Command) *cobra.Command {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := run(cmd, args)
		if _, chosen := errors.AsType[*cli.Exit](err); err == nil || chosen {
			return err
		}
		return &cli.Exit{Status: exitUnchecked, Err: err}
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return &cli.Exit{Status: exitUnchecked, Err: fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())}
	})
	return cmd
}

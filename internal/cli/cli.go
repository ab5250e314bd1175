// Package cli holds what the tenon and plancheck commands share: how they start,
// end and print.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// version is set by the linker in a release.
var version string

// An Exit is an error that ends the program with a chosen status. With no Err, it
// prints nothing.
type Exit struct {
	Status int
	Err    error
}

func (e *Exit) Error() string {
	if e.Err == nil {
		return fmt.Sprintf("exit status %d", e.Status)
	}
	return e.Err.Error()
}

func (e *Exit) Unwrap() error { return e.Err }

// Run runs root with the program's arguments and returns its exit status: that of
// an [*Exit], or else failure for any error. The first interrupt cancels the
// command's context, and the second kills the program.
func Run(root *cobra.Command, failure int) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)

	if root.Version = version; version == "" {
		if info, ok := debug.ReadBuildInfo(); ok {
			root.Version = info.Main.Version
		}
	}
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	exit, chosen := errors.AsType[*Exit](err)
	if !chosen || exit.Err != nil {
		fmt.Fprintf(root.ErrOrStderr(), "%s: %s\n", root.Name(), Safe(strings.TrimPrefix(err.Error(), "tenon: ")))
	}
	if chosen {
		return exit.Status
	}
	return failure
}

// ErrNoModel tells the user how to go live.
var ErrNoModel = errors.New("no model is configured: set ANTHROPIC_API_KEY, or set ANTHROPIC_BASE_URL and pass --model for a local server")

// CheckModel returns [ErrNoModel] unless the environment says how to reach a model.
func CheckModel() error {
	names := []string{"API_KEY", "BASE_URL", "AUTH_TOKEN", "PROFILE", "FEDERATION_RULE_ID"}
	if slices.ContainsFunc(names, func(name string) bool { return os.Getenv("ANTHROPIC_"+name) != "" }) {
		return nil
	}
	return ErrNoModel
}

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

// statusBrokenPipe is what a shell reports for a program that SIGPIPE ended.
const statusBrokenPipe = 141

// Run runs root with the program's arguments and returns its exit status: that of
// an [*Exit], or else failure for any error. The first interrupt cancels the
// command's context, and the second kills the program. Output that cannot be
// written cancels it too, and in silence if the reader has left, as head does.
func Run(root *cobra.Command, failure int) int {
	interruptible, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(interruptible, stop)

	// By default SIGPIPE kills the program before it can record a call or clean up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, cancel := context.WithCancel(interruptible)
	defer cancel()
	out := &output{cancel: cancel}
	root.SetOut(out.watch(os.Stdout))
	root.SetErr(out.watch(os.Stderr))

	addCompletionCommand(root)
	root.Version = Version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	err := root.ExecuteContext(ctx)
	if lost := out.failure(); errors.Is(lost, syscall.EPIPE) {
		return statusBrokenPipe
	} else if lost != nil {
		err = lost
	}
	if err == nil {
		return 0
	}
	exit, chosen := errors.AsType[*Exit](err)
	if !chosen || exit.Err != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", root.Name(), Safe(strings.TrimPrefix(err.Error(), "tenon: ")))
	}
	if chosen {
		return exit.Status
	}
	return failure
}

// Version returns the release's tag, or else the version that Go recorded in the
// program, which is "(devel)" if it had none.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// ErrNoModel tells the user how to go live.
var ErrNoModel = errors.New("no model is configured: set ANTHROPIC_API_KEY, or set ANTHROPIC_BASE_URL and pass --model for a local server, or name a service such as bedrock with --cloud")

// CheckModel returns [ErrNoModel] unless the environment says how to reach a model.
func CheckModel() error {
	names := []string{"API_KEY", "BASE_URL", "AUTH_TOKEN", "PROFILE", "FEDERATION_RULE_ID"}
	if slices.ContainsFunc(names, func(name string) bool { return os.Getenv("ANTHROPIC_"+name) != "" }) {
		return nil
	}
	return ErrNoModel
}

// Plancheck reviews an engineering report against building codes, and cites the
// section behind each finding. It assists a reviewer and certifies nothing.
//
// Run "plancheck demo" to see it work with no key, and "plancheck help" for the rest.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// The exit statuses, which docs/reference/plancheck.md lists.
const (
	exitDoesNotComply      = 1
	exitFailed             = 2
	exitInformationMissing = 3
	exitInterrupted        = 130
)

func main() { os.Exit(cli.Run(rootCommand(), exitFailed)) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "plancheck",
		Short: "Review a report against building codes",
		Long: "plancheck has a model review an engineering report against building codes. It checks every\n" +
			"quotation and does the arithmetic itself. To see it work with no key, run: plancheck demo\n\n" + review.Disclaimer,
		Example: "  plancheck demo\n  ANTHROPIC_API_KEY=... plancheck review calcs.pdf",
	}
	root.PersistentFlags().String("data", "", "the `folder` for codes and reviews (default $PLANCHECK_DATA, or plancheck in your data folder)")
	root.AddCommand(
		demoCommand(), reviewCommand(), serveCommand(), codeCommand(), scoreCommand(),
		listCommand(), showCommand(), changesCommand(), decideCommand(), letterCommand(), exportCommand(), deleteCommand(),
	)
	cli.Complete(root, completions)
	return root
}

// dataDir returns the folder that holds the user's codes and reviews.
func dataDir(cmd *cobra.Command) (string, error) {
	if dir, _ := cmd.Flags().GetString("data"); dir != "" {
		return dir, nil
	}
	if dir := os.Getenv("PLANCHECK_DATA"); dir != "" {
		return dir, nil
	}
	base, err := os.Getenv("XDG_DATA_HOME"), error(nil)
	switch {
	case base != "":
	case runtime.GOOS == "darwin" || runtime.GOOS == "windows":
		base, err = os.UserConfigDir()
	default:
		base, err = os.UserHomeDir()
		base = filepath.Join(base, ".local", "share")
	}
	if err != nil {
		return "", fmt.Errorf("cannot find your data folder (%w): pass --data", err)
	}
	return filepath.Join(base, "plancheck"), nil
}

// withService calls f with the user's data folder open.
func withService(cmd *cobra.Command, f func(*review.Service) error) error {
	dir, err := dataDir(cmd)
	if err != nil {
		return err
	}
	return withFolder(cmd, dir, f)
}

// withScratch is like withService, with an empty folder that it then removes.
func withScratch(cmd *cobra.Command, f func(*review.Service) error) error {
	dir, err := os.MkdirTemp("", "plancheck-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return withFolder(cmd, dir, f)
}

func withFolder(cmd *cobra.Command, dir string, f func(*review.Service) error) error {
	svc, err := review.Open(cmd.Context(), dir)
	if err != nil {
		return err
	}
	err = f(svc)
	return errors.Join(err, svc.Close())
}

// takes accepts from least to most arguments, and otherwise shows the usage.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s\nFor example:\n%s", cmd.UseLine(), cmd.Example)
		}
		return nil
	}
}

//go:build unix

package cli_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"shop": func() { os.Exit(cli.Run(shop(), 1)) }})
}

func shop() *cobra.Command {
	root := &cobra.Command{Use: "shop"}
	sell := &cobra.Command{Use: "sell ITEM FILE...", Run: func(cmd *cobra.Command, _ []string) {
		fmt.Fprint(cmd.OutOrStdout(), cli.Green.Paint(cmd.OutOrStdout(), "sold"))
	}}
	sell.Flags().String("size", "", "")
	sell.Flags().String("note", "", "")
	sell.Flags().String("receipts", "", "a `folder`")
	root.AddCommand(sell, &cobra.Command{Use: "cry FILE", RunE: func(cmd *cobra.Command, args []string) error {
		defer os.Remove(args[0])
		for cmd.Context().Err() == nil {
			fmt.Fprintln(cmd.OutOrStdout(), "Bells!")
		}
		fmt.Fprintln(cmd.ErrOrStderr(), "Interrupted.")
		return cmd.Context().Err()
	}})
	cli.Complete(root, map[string]cli.Source{
		"ITEM":   cli.Values("bell", "bicycle", "b$(date)", "pump"),
		"--size": cli.Values("small", "large"),
	})
	return root
}

// run returns what shop wrote to standard error, and its exit status.
func run(t *testing.T, stdout io.Writer, args ...string) (string, int) {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "shop", args...)
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return stderr.String(), cmd.ProcessState.ExitCode()
}

func output(t *testing.T, args ...string) string {
	t.Helper()
	var stdout strings.Builder
	if stderr, status := run(t, &stdout, args...); status != 0 {
		t.Fatalf("status %d: %s", status, stderr)
	}
	return stdout.String()
}

func TestVersion(t *testing.T) {
	if got := output(t, "--version"); cli.Version() == "" || got != "shop version "+cli.Version()+"\n" {
		t.Errorf("got %q", got)
	}
}

func TestAReaderWhoLeavesEndsTheCommandQuietly(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	r.Close()
	scratch := filepath.Join(t.TempDir(), "scratch")
	if err := os.Mkdir(scratch, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"cry", scratch}, {"--help"}, {"completion", "bash"}} {
		if stderr, status := run(t, w, args...); stderr != "" || status != 141 {
			t.Errorf("%q: status %d: %s", args, status, stderr)
		}
	}
	if _, err := os.Stat(scratch); err == nil {
		t.Error("the command did not get to clean up")
	}
}

func TestLostOutputIsAFailure(t *testing.T) {
	readOnly, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer readOnly.Close()
	if stderr, status := run(t, readOnly, "sell"); !strings.HasPrefix(stderr, "shop: write /dev/stdout: ") || status != 1 {
		t.Errorf("status %d: %s", status, stderr)
	}
}

func TestColourIsOnlyForTerminalsThatWantIt(t *testing.T) {
	for _, c := range []struct{ term, noColor, want string }{
		{"xterm", "1", "sold"},
		{"dumb", "", "sold"},
		{"xterm", "", "\x1b[32msold\x1b[0m"},
	} {
		t.Setenv("TERM", c.term)
		t.Setenv("NO_COLOR", c.noColor)
		screen, tty, err := pty.Open()
		if err != nil {
			t.Fatal(err)
		}
		run(t, tty, "sell")
		got := make([]byte, 100)
		n, _ := screen.Read(got)
		tty.Close()
		screen.Close()
		if string(got[:n]) != c.want {
			t.Errorf("TERM=%s NO_COLOR=%s: got %q", c.term, c.noColor, got[:n])
		}
	}
	if got := output(t, "sell"); got != "sold" {
		t.Errorf("a pipe got %q", got)
	}
}

func TestCompletion(t *testing.T) {
	const files, nothingElse, folders = ":0", ":4", ":16"
	for typed, want := range map[string]string{
		"se":                     "sell " + nothingElse,
		"sell b":                 "bell bicycle " + nothingElse,
		"sell bell ":             files,
		"sell bell a.txt ":       files,
		"cry a.txt ":             nothingElse,
		"sell bell --size ":      "small large " + nothingElse,
		"sell bell --note ":      nothingElse,
		"sell bell --receipts ":  folders,
		"sell --size small bic":  "bicycle " + nothingElse,
		"sell bell a.txt --rece": "--receipts " + nothingElse,
	} {
		got := output(t, append([]string{cobra.ShellCompNoDescRequestCmd}, strings.Split(typed, " ")...)...)
		if got = strings.Join(strings.Fields(got), " "); got != want {
			t.Errorf("after %q: got %q, want %q", typed, got, want)
		}
	}
}

// Package clitest checks what every command of a program must have.
package clitest

import (
	"flag"
	"fmt"
	"iter"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update-api", false, "add what is new to the listings in api/")

func tree(cmd *cobra.Command) iter.Seq[*cobra.Command] {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = slices.AppendSeq(all, tree(sub))
	}
	return slices.Values(all)
}

// Help checks that each command has a summary and an example of its own, and that
// the program would accept the flags and arguments of every example.
func Help(t *testing.T, newRoot func() *cobra.Command) {
	t.Helper()
	for cmd := range tree(newRoot()) {
		if cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s needs a summary and an example", cmd.CommandPath())
		}
		for line := range strings.Lines(strings.ReplaceAll(cmd.Example, "\\\n", "")) {
			if err := parse(newRoot(), line); err != nil {
				t.Errorf("%s has the example %q: %v", cmd.CommandPath(), strings.TrimSpace(line), err)
			}
		}
	}
}

var shellWord = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^\s"'])+`)

// parse tries the part of a shell's line that runs root, if there is one.
func parse(root *cobra.Command, line string) error {
	words := shellWord.FindAllString(line, -1)
	start := slices.Index(words, root.Name())
	if start < 0 {
		return nil
	}
	var args []string
	for _, word := range words[start+1:] {
		if strings.ContainsAny(word[:1], "|<>&#") {
			break
		}
		args = append(args, strings.Trim(word, `"'`))
	}
	cmd, args, err := root.Find(args)
	if err != nil {
		return err
	}
	if err := cmd.ParseFlags(args); err != nil {
		return err
	}
	if err := cmd.ValidateFlagGroups(); err != nil {
		return err
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}

// API checks that root still has each command and flag in the listing at path.
func API(t *testing.T, root *cobra.Command, path string) {
	t.Helper()
	lines := listing(root)
	released, err := os.ReadFile(path)
	if err != nil && !*update {
		t.Fatal(err)
	}
	for _, line := range missing(string(released), lines) {
		t.Errorf("incompatible with %s: there is no %q", path, line)
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func missing(released string, lines []string) (gone []string) {
	for line := range strings.Lines(released) {
		if line = strings.TrimSpace(line); !slices.Contains(lines, line) {
			gone = append(gone, line)
		}
	}
	return gone
}

func listing(root *cobra.Command) (lines []string) {
	for cmd := range tree(root) {
		lines = append(lines, cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			lines = append(lines, fmt.Sprintf("%s --%s %s", cmd.CommandPath(), f.Name, f.Value.Type()))
			if f.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("%s -%s for --%s", cmd.CommandPath(), f.Shorthand, f.Name))
			}
		})
	}
	return lines
}

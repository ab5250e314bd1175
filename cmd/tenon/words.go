package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
)

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

var plainWord = regexp.MustCompile(`^[\pL\pN_@%+=:,./-]+$`)

// shellWord spells s so that it can be pasted into a shell as one argument.
func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.NewReplacer("'", `'\''`, "\n", `\n`, "\t", `\t`).Replace(cli.Safe(s)) + "'"
}

// runWords names a run in a command that is suggested: its store, and then its id.
func runWords(store, id string) string {
	var flags string
	if strings.Contains(store, "://") {
		flags = "--store URL " // which may hold a password
	} else if store != "" {
		flags = "--store " + shellWord(store) + " "
	}
	if strings.HasPrefix(id, "-") {
		flags += "-- "
	}
	return flags + shellWord(id)
}

// argCount wants between least and most arguments, and says which they are.
func argCount(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

package cli

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A Source lists the values of an argument or a flag, given the arguments before it.
// It must create and start nothing, since it runs whenever the user presses Tab.
type Source func(cmd *cobra.Command, args []string) ([]string, error)

// Values returns a source of fixed values.
func Values(values ...string) Source {
	return func(*cobra.Command, []string) ([]string, error) { return values, nil }
}

// Complete sets up shell completion for root's whole tree. A source is named for a
// word of a usage line, such as "RUN", or for a flag, such as "--state". Without
// one, the shell offers paths where the usage asks for a path, and else nothing.
func Complete(root *cobra.Command, sources map[string]Source) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	completeTree(root, sources)
}

// addCompletionCommand must follow SetOut, since cobra's command keeps the writer.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if cmd, _, err := root.Find([]string{"completion"}); err == nil {
		cmd.Example = fmt.Sprintf("  source <(%[1]s completion bash)\n  %[1]s completion fish | source", root.Name())
	}
}

func completeTree(cmd *cobra.Command, sources map[string]Source) {
	if words := strings.Fields(cmd.Use)[1:]; len(words) > 0 {
		cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			word := words[min(len(args), len(words)-1)]
			if len(args) >= len(words) && !strings.Contains(word, "...") {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			word = strings.Trim(word, "[].")
			return completion(sources[word], word)(cmd, args, typed)
		}
	}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if word, _ := pflag.UnquoteUsage(f); word != "" {
			// The only error is that the command has given the flag a completion of its own.
			_ = cmd.RegisterFlagCompletionFunc(f.Name, completion(sources["--"+f.Name], word))
		}
	})
	for _, sub := range cmd.Commands() {
		completeTree(sub, sources)
	}
}

// An id comes from a store, so only one that needs no quoting goes to the shell.
var plainWord = regexp.MustCompile(`^[\pL\pN_][\pL\pN_./-]*$`)

func completion(source Source, word string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if source == nil {
			return nil, pathsFor(word)
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), 2*time.Second)
		defer cancel()
		cmd.SetContext(ctx)
		values, _ := source(cmd, args) // the command itself will say what is wrong
		return slices.DeleteFunc(slices.Clone(values), func(v string) bool {
			return !strings.HasPrefix(v, typed) || !plainWord.MatchString(v)
		}), cobra.ShellCompDirectiveNoFileComp
	}
}

func pathsFor(word string) cobra.ShellCompDirective {
	switch first, _, _ := strings.Cut(strings.ToLower(word), "|"); first {
	case "file", "report", "cases":
		return cobra.ShellCompDirectiveDefault
	case "folder", "package":
		return cobra.ShellCompDirectiveFilterDirs
	}
	return cobra.ShellCompDirectiveNoFileComp
}

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/agentfile"
	"github.com/tenon/tenon/internal/cli"
)

const aboutSource = `SOURCE is any part of a server's URL or of a document's name in the agent file. The whole
URL of an MCP server also works with no file.`

func loginCommand() *cobra.Command {
	var path string
	var noBrowser bool
	cmd := &cobra.Command{
		Use:   "login [SOURCE]",
		Short: "Log in to the MCP servers and APIs that use OAuth",
		Long: `Log in to each MCP server and API of an agent file that uses OAuth, or to one of them.

It prints the page to visit and, at a terminal, opens it. The tokens are kept in a file that
only you can read, and every other command uses and renews them.

` + aboutSource,
		Example: "  tenon login\n  tenon login -f support.yaml wiki\n  tenon login https://wiki.example.com/mcp",
		Args:    argCount(0, 1),
		RunE: interruptible(func(cmd *cobra.Command, args []string) error {
			return forEachLogin(cmd, path, args, func(login agentfile.Login) (string, error) {
				outcome := "it needs no login"
				err := login.Begin(cmd.Context(), func(page string) error {
					outcome = "logged in; the tokens are in " + login.File()
					fmt.Fprintf(cmd.ErrOrStderr(), "To log in to %s, visit:\n\n  %s\n\n", cli.Safe(login.Name), cli.Safe(page))
					if !noBrowser && terminalOf(cmd) != nil {
						openBrowser(page)
					}
					return nil
				})
				return outcome, err
			})
		}),
	}
	cmd.Flags().StringVarP(&path, "file", "f", defaultAgentFile, "the agent `file`")
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the page's address")
	return cmd
}

func logoutCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "logout [SOURCE]",
		Short: "Delete the tokens that tenon login has kept",
		Long: `Delete the tokens of each MCP server and API of an agent file, or of one of them. Those of
an MCP server are revoked too, if its authorization server offers that.

` + aboutSource,
		Example: "  tenon logout\n  tenon logout wiki",
		Args:    argCount(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return forEachLogin(cmd, path, args, func(login agentfile.Login) (string, error) {
				err := login.End(cmd.Context())
				if errors.Is(err, fs.ErrNotExist) {
					return "no one was logged in", nil
				}
				return "logged out", err
			})
		},
	}
	cmd.Flags().StringVarP(&path, "file", "f", defaultAgentFile, "the agent `file`")
	return cmd
}

// forEachLogin prints the outcome of act for each login that args choose. One that fails
// does not keep it from the rest.
func forEachLogin(cmd *cobra.Command, path string, args []string, act func(agentfile.Login) (outcome string, err error)) error {
	logins, err := chooseLogins(path, strings.Join(args, ""), cmd.Flag("file").Changed)
	if err != nil {
		return err
	}
	var failures []error
	isDone := map[string]bool{} // by the tokens' file
	for _, login := range logins {
		if isDone[login.File()] {
			continue
		}
		isDone[login.File()] = true
		outcome, err := act(login)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", login.Name, err))
		} else {
			fmt.Fprintln(cmd.OutOrStdout(), cli.Safe(login.Name+": "+outcome))
		}
		if cmd.Context().Err() != nil {
			break
		}
	}
	return errors.Join(failures...)
}

// chooseLogins returns those of the file whose names have source in them. Unless the user
// has named the file, a URL that it lacks stands for itself.
func chooseLogins(path, source string, fileIsNamed bool) ([]agentfile.Login, error) {
	all, err := agentfile.Logins(path)
	isMissing := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isMissing {
		return nil, err
	}
	part, _, _ := strings.Cut(strings.ToLower(source), "?") // names have no query
	chosen := slices.DeleteFunc(slices.Clone(all), func(login agentfile.Login) bool {
		return !strings.Contains(strings.ToLower(login.Name), part)
	})
	switch {
	case len(chosen) > 0:
		return chosen, nil
	case strings.Contains(source, "://") && !fileIsNamed:
		login, err := agentfile.LoginAt(source)
		return []agentfile.Login{login}, err
	case isYAML(source) && !fileIsNamed:
		return nil, fmt.Errorf("no source is called %q; if that is the agent file, name it with -f", source)
	case isMissing:
		return nil, fmt.Errorf("there is no agent file %s: name one with -f, or give the URL of an MCP server", path)
	case len(all) == 0:
		return nil, fmt.Errorf("%s has nothing to log in to: that takes an MCP server's URL with no token or headers, or oauth with an auth_url", path)
	}
	var names []string
	for _, login := range all {
		names = append(names, login.Name)
	}
	return nil, fmt.Errorf("%s has no login with %q in its name; it has %s", path, source, strings.Join(names, ", "))
}

// openBrowser does its best, as the address has been printed too. That is an http or https URL.
func openBrowser(page string) {
	cmd := exec.Command("xdg-open", page)
	switch runtime.GOOS {
	case "darwin":
		cmd = exec.Command("open", page)
	case "windows":
		cmd = exec.Command("rundll32", "url.dll,FileProtocolHandler", page)
	}
	go func() { _ = cmd.Run() }()
}

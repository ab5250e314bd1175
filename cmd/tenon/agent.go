package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/agentfile"
	"github.com/tenon/tenon/internal/cli"
)

const defaultAgentFile = "agent.yaml"

// agentFlags are the flags of a command that loads an agent file.
type agentFlags struct {
	path       string
	serverLogs bool
	agentfile.Options
}

func (f *agentFlags) register(cmd *cobra.Command, path string) {
	cmd.Flags().StringVarP(&f.path, "file", "f", path, "the agent `file`")
	cmd.Flags().BoolVar(&f.serverLogs, "server-logs", false, "show what MCP servers print to standard error")
}

// load prints the file's warnings. The agent is the caller's to close.
func (f *agentFlags) load(cmd *cobra.Command) (*agentfile.Agent, error) {
	stderr := cmd.ErrOrStderr()
	if f.serverLogs {
		f.Stderr = safeWriter{stderr}
	}
	agent, err := agentfile.Load(cmd.Context(), f.path, &f.Options)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no agent file %s: name one with -f, or write one such as: tools: [{files: notes}]", f.path)
	} else if err != nil {
		return nil, err
	}
	for _, warning := range agent.Warnings {
		printWarning(stderr, warning)
	}
	return agent, nil
}

// loadTools is load for a command that calls tools and asks no model, though a sub-agent does.
func (f *agentFlags) loadTools(cmd *cobra.Command) (*agentfile.Agent, error) {
	agent, err := f.load(cmd)
	if err != nil || agent.Config.SubAgents == nil {
		return agent, err
	}
	_, err = connect(cmd.Context(), &agent.Config, agent.Cloud)
	if err != nil && !errors.Is(err, cli.ErrNoModel) { // the other tools work without a key
		agent.Close()
		return nil, err
	}
	return agent, nil
}

func printWarning(w io.Writer, text string) {
	fmt.Fprintln(w, cli.Yellow.Paint(w, "warning:"), cli.Safe(text))
}

type safeWriter struct{ w io.Writer }

func (s safeWriter) Write(p []byte) (int, error) {
	_, err := io.WriteString(s.w, cli.Safe(string(p)))
	return len(p), err
}

// strayAgentFile refuses an agent file as the first argument. As a prompt, it would go
// to another agent and cost money.
func strayAgentFile(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || cmd.Flag("file").Changed {
		return nil
	}
	if _, err := os.Stat(args[0]); err == nil && isYAML(args[0]) {
		return fmt.Errorf("name the agent file with -f, as in: %s -f %s", cmd.CommandPath(), shellWord(args[0]))
	}
	return nil
}

func isYAML(path string) bool {
	ext := strings.ToLower(filepath.Ext(path))
	return ext == ".yaml" || ext == ".yml"
}

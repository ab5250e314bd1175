package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/agentfile"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/launch"
)

func toolsCommand() *cobra.Command {
	var (
		file   agentFlags
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:     "tools [TOOL...]",
		Short:   "List an agent file's tools",
		Long:    "List an agent file's tools, or show those named in full, with their input.\nThis checks the file, and asks no model.",
		Example: "  tenon tools -f agent.yaml\n  tenon tools read_file",
		Args:    strayAgentFile,
		RunE: func(cmd *cobra.Command, names []string) error {
			agent, err := file.load(cmd)
			if err != nil {
				return err
			}
			defer agent.Close()
			built, err := launch.Agent(agent.Config) // which puts in the API's own definitions
			if err != nil {
				return err
			}
			agent.Config.Tools = built.Tools()
			tools := agent.Config.Tools
			if len(names) > 0 {
				tools = make([]*tenon.Tool, len(names))
			}
			for i, name := range names {
				if tools[i], err = agent.Tool(name); err != nil {
					return err
				}
			}
			if !asJSON && len(names) > 0 {
				printToolDetails(cmd.OutOrStdout(), tools)
				return nil
			} else if !asJSON {
				return printToolTable(cmd, tools)
			}
			definitions := []json.RawMessage{}
			for _, t := range tools {
				definitions = append(definitions, t.Info().Sent)
			}
			return cli.JSON(cmd.OutOrStdout(), definitions)
		},
	}
	file.register(cmd, defaultAgentFile)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the array of definitions as Claude gets them")
	return cmd
}

func toolTraits(info tenon.ToolInfo) string {
	traits := "write"
	if info.ReadOnly {
		traits = "read"
	}
	if info.NeedsApproval {
		traits += ", ask first"
	}
	if info.Deferred {
		traits += ", deferred"
	}
	if info.Programmatic {
		traits += ", programmatic"
	}
	return traits
}

func printToolDetails(w io.Writer, tools []*tenon.Tool) {
	for i, t := range tools {
		if i > 0 {
			fmt.Fprintln(w)
		}
		info := t.Info()
		schema := gjson.GetBytes(info.Sent, `input_schema|@pretty:{"width":100}`).Raw
		schema = cmp.Or(strings.TrimSpace(schema), "as the API defines it for "+gjson.GetBytes(info.Sent, "type").Str)
		fmt.Fprintf(w, "%s (%s)\n\n%s\n\nInput: %s\n", cli.Bold.Paint(w, info.Name), toolTraits(info), cli.Safe(info.Description), cli.Safe(schema))
	}
}

func printToolTable(cmd *cobra.Command, tools []*tenon.Tool) error {
	w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "TOOL\tCALLS\tDESCRIPTION")
	var deferred, loadedBytes int
	for _, t := range tools {
		info := t.Info()
		if info.Deferred {
			deferred++
		} else {
			loadedBytes += len(info.Sent)
		}
		summary, _, _ := strings.Cut(strings.TrimSpace(info.Description), "\n")
		fmt.Fprintf(w, "%s\t%s\t%s\n", info.Name, toolTraits(info), cli.Line(summary, 70))
	}
	if err := w.Flush(); err != nil {
		return err
	}
	summary := fmt.Sprintf("%s, %s of definitions in the prompt", counted(len(tools), "tool"), counted(loadedBytes, "byte"))
	if deferred > 0 {
		summary += fmt.Sprintf(", %d left for the model to search for", deferred)
	}
	fmt.Fprintln(cmd.ErrOrStderr(), summary)
	return nil
}

func fileSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of an agent file, for editors",
		Example: "  tenon schema > agent.schema.json",
		Long: `Print the JSON Schema of an agent file. Save it beside yours, and start that with:

  # yaml-language-server: $schema=agent.schema.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cli.JSON(cmd.OutOrStdout(), agentfile.Schema()) },
	}
}

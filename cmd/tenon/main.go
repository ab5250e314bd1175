// Tenon runs agents from a file, and looks after their tools and stored runs.
//
// Run "tenon help" for its commands.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
)

func main() { os.Exit(cli.Run(rootCommand(), 1)) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "tenon",
		Short: "Give Claude tools, and look after its runs",
		Example: `  echo 'tools: [{files: notes}]' > agent.yaml
  tenon tools
  ANTHROPIC_API_KEY=... tenon run "What did we decide on Monday?"`,
	}
	root.AddCommand(
		runCommand(), runsCommand(), serveCommand(), workerCommand(),
		toolsCommand(), callCommand(), mcpCommand(), fileSchemaCommand(),
		loginCommand(), logoutCommand(),
		genCommand(), lintCommand(), evalCommand(),
	)
	cli.Complete(root, completions)
	return root
}

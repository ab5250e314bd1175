package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/tenontest"
)

func runsExportCommand(location *string) *cobra.Command {
	var (
		output string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "export RUN",
		Short: "Write a run as a recording that package tenontest replays",
		Long: `Write a run as a recording that package tenontest replays, so that an incident
becomes a regression test. It holds every prompt and tool result: read it before
you commit it.`,
		Example: "  tenon runs export RUN -o testdata/incident.json",
		Args:    argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := readStoredRun(cmd.Context(), *location, args[0])
			if err != nil {
				return err
			}
			defer run.store.Close()
			recording, n, err := recordingOf(run.Conversation)
			if err != nil {
				return err
			}
			if n == 0 {
				return fmt.Errorf("run %s has no reply from a model, so there is nothing to replay", shellWord(run.ID()))
			}
			if output == "" || output == "-" {
				return cli.JSON(cmd.OutOrStdout(), recording)
			}
			// One slip of the shell's completion would otherwise replace the store.
			if _, err := os.Lstat(output); err == nil {
				return fmt.Errorf("%s exists; remove it, or name another file", output)
			}
			if err := os.WriteFile(output, recording, 0o600); err != nil {
				return err
			}
			if asJSON {
				return cli.JSON(cmd.OutOrStdout(), map[string]any{"file": output, "exchanges": n})
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s to %s. It holds every prompt and tool result.\n", counted(n, "exchange"), shellWord(output))
			return err
		},
	}
	cmd.Flags().StringVarP(&output, "out", "o", "", "the new `file` to write (default: standard output)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "with --out, report in JSON")
	return cmd
}

// recordingOf returns a recording's file, and the number of its exchanges.
func recordingOf(c *tenon.Conversation) (file json.RawMessage, n int, err error) {
	file, err = tenontest.CompactRecording(func(yield func(tenontest.Exchange) bool) {
		for request, reply := range c.Exchanges() {
			n++
			exchange := tenontest.Exchange{
				Request:  tenontest.RecordedRequest{Body: request, PromptOnly: true},
				Response: tenontest.RecordedResponse{Status: http.StatusOK, ContentType: "application/json", Body: string(reply)},
			}
			if !yield(exchange) {
				return
			}
		}
	})
	return file, n, err
}

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/tenontest"
)

// maxWholeBytes is the most bytes of requests that are exported whole, in the version that
// every release reads. Whole requests grow with the square of a conversation's length.
const maxWholeBytes = 4 << 20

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
you commit it.

If the requests come to over 4 MB, each leaves out what it repeats of the one
before. With --json and no --out, they are whole at any size.`,
		Example: "  tenon runs export RUN -o testdata/incident.json",
		Args:    argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := readStoredRun(cmd.Context(), *location, args[0])
			if err != nil {
				return err
			}
			defer run.store.Close()
			exchanges := exchangesOf(run.Conversation)
			n, size := measureRequests(exchanges)
			if n == 0 {
				return fmt.Errorf("run %s has no reply from a model, so there is nothing to replay", shellWord(run.ID()))
			}
			toFile := output != "" && output != "-"
			write := writeCompact
			if size <= maxWholeBytes || asJSON && !toFile { // the fields of --json never change
				write = writeWhole
			}
			if !toFile {
				return write(cmd.OutOrStdout(), exchanges)
			}
			// One slip of the shell's completion would otherwise replace the store.
			if _, err := os.Lstat(output); err == nil {
				return fmt.Errorf("%s exists; remove it, or name another file", output)
			}
			var recording bytes.Buffer
			if err := write(&recording, exchanges); err != nil {
				return err
			}
			if err := os.WriteFile(output, recording.Bytes(), 0o600); err != nil {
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
	cmd.Flags().BoolVar(&asJSON, "json", false, "with --out, report in JSON; without, keep every request whole")
	return cmd
}

func exchangesOf(c *tenon.Conversation) iter.Seq[tenontest.Exchange] {
	return func(yield func(tenontest.Exchange) bool) {
		for request, reply := range c.Exchanges() {
			exchange := tenontest.Exchange{
				Request:  tenontest.RecordedRequest{Body: request, PromptOnly: true},
				Response: tenontest.RecordedResponse{Status: http.StatusOK, ContentType: "application/json", Body: string(reply)},
			}
			if !yield(exchange) {
				return
			}
		}
	}
}

func measureRequests(exchanges iter.Seq[tenontest.Exchange]) (count, size int) {
	for e := range exchanges {
		count++
		size += len(e.Request.Body)
	}
	return count, size
}

func writeCompact(w io.Writer, exchanges iter.Seq[tenontest.Exchange]) error {
	file, err := tenontest.CompactRecording(exchanges)
	if err != nil {
		return err
	}
	return cli.JSON(w, json.RawMessage(file))
}

// writeWhole writes a [tenontest.Recording], and holds only one exchange at a time.
func writeWhole(w io.Writer, exchanges iter.Seq[tenontest.Exchange]) error {
	if _, err := fmt.Fprintf(w, `{"version": %d, "exchanges": [`, tenontest.RecordingVersion); err != nil {
		return err
	}
	separator := "\n"
	for e := range exchanges {
		if _, err := io.WriteString(w, separator); err != nil {
			return err
		}
		if err := cli.JSON(w, e); err != nil {
			return err
		}
		separator = ",\n"
	}
	_, err := io.WriteString(w, "]}\n")
	return err
}

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/cloud"
	"github.com/tenon/tenon/internal/storeurl"
	"github.com/tenon/tenon/internal/textfile"
)

// What a run remembers, so that "tenon runs resume" needs only its id.
const (
	metaAgentFile = "agent_file"
	metaChat      = "chat"
)

func runCommand() *cobra.Command {
	var (
		file      agentFlags
		view      viewFlags
		store, id string
		onManaged bool
		onFleet   fleetFlags
	)
	cmd := &cobra.Command{
		Use:   "run [PROMPT]",
		Short: "Run the agent that a file describes",
		Long: `Run the agent that a file describes.

With no prompt it chats at a terminal, and otherwise reads the prompt from standard
input. A "-" among the prompt's words also stands for standard input.

The answer goes to standard output, and calls and cost to standard error. A call that
needs approval is asked about at a terminal, and otherwise leaves the run waiting.
Every run is stored, and "tenon runs resume" takes it up again.

With --temporal, the model is asked and the tools run on a "tenon worker" that shares
the store. Ctrl-C cancels the run there too.

The exit status is 0 for an answer, 3 if calls wait, 130 after Ctrl-C, and else 1.`,
		Example: `  tenon run -f agent.yaml "Which of this week's notes report a bug?"
  git diff | tenon run Review this change: -`,
		Args: strayAgentFile,
		RunE: interruptible(func(cmd *cobra.Command, args []string) error {
			ctx, s := cmd.Context(), newSession(cmd, view, store)
			if err := onFleet.check(cmd); err != nil {
				return err
			}
			loaded, err := file.load(cmd)
			if err != nil {
				return err
			}
			defer loaded.Close()
			metadata := map[string]string{metaAgentFile: loaded.Path}
			if onFleet.address == "" { // on a fleet, only the workers ask a model
				s.cloud, err = connect(ctx, &loaded.Config, loaded.Cloud)
				if err != nil {
					return err
				}
				if s.cloud.Name != cloud.Direct {
					metadata[metaCloud] = s.cloud.Name
				}
			}
			if onManaged {
				metadata[metaManaged], s.managed = "true", true
				if _, err := agentFor(loaded.Config, s.cloud, metadata); err != nil { // before a prompt is typed
					return err
				}
			}
			prompt, err := s.firstMessage(ctx, args)
			if err != nil || prompt == "" {
				return err
			}
			db, err := storeurl.Open(ctx, store)
			if err != nil {
				return err
			}
			defer db.Close()
			loaded.Config.Store = db
			if s.chatting {
				metadata[metaChat] = "true"
			}
			opts := &tenon.StartOptions{ID: id, Metadata: metadata}
			if onFleet.address != "" {
				return onFleet.submit(cmd, s, loaded.Config, prompt, opts)
			}
			agent, err := agentFor(loaded.Config, s.cloud, metadata)
			if err != nil {
				return err
			}
			c, err := agent.Start(ctx, opts)
			if errors.Is(err, tenon.ErrConflict) {
				return fmt.Errorf("there is a run with that id already: choose another, or go on with it: %s", s.resumeLine(id))
			} else if err != nil {
				return err
			}
			return s.converse(ctx, c, prompt)
		}),
	}
	file.register(cmd, defaultAgentFile)
	view.register(cmd)
	onFleet.register(cmd)
	storeurl.Flag(cmd, &store)
	cmd.Flags().StringVar(&file.Model, "model", "", "the model's `id`, in place of the file's")
	cloudFlag(cmd, &file.Cloud, usualCloud)
	cmd.Flags().StringVar(&id, "id", "", "a `name` for the run (default: a random one)")
	cmd.Flags().BoolVar(&onManaged, "managed", false, "run on Anthropic's Managed Agents; the tools still run here")
	return cmd
}

const maxStdinBytes = 16 << 20

// readStdinText reads all of in, unless ctx ends first.
func readStdinText(ctx context.Context, in io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(&keyboard{ctx: ctx, chunks: readChunks(in)}, maxStdinBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxStdinBytes {
		return "", fmt.Errorf("standard input is larger than %d MB", maxStdinBytes>>20)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", fmt.Errorf("standard input: %w", err)
	}
	return text, nil
}

// message joins words into a message, with standard input in place of a "-". At a
// terminal it is only a dash.
func (s *session) message(ctx context.Context, words []string) (string, error) {
	text := strings.Join(words, " ")
	if i := slices.Index(words, "-"); i >= 0 && !cli.IsTerminal(s.stdin) {
		piped, err := readStdinText(ctx, s.stdin)
		if err != nil {
			return "", err
		}
		if strings.TrimSpace(piped) == "" {
			return "", errors.New("standard input is empty: give a prompt, or run at a terminal to chat")
		}
		text = strings.Join(words[:i], " ") + "\n\n" + strings.TrimRight(piped, "\n") + "\n\n" + strings.Join(words[i+1:], " ")
	}
	if text = strings.TrimSpace(text); text == "" && len(words) > 0 {
		return "", errors.New("the prompt is empty")
	}
	return text, nil
}

// firstMessage returns "" if the user leaves a chat before it begins.
func (s *session) firstMessage(ctx context.Context, words []string) (string, error) {
	switch {
	case len(words) > 0:
		return s.message(ctx, words)
	case s.terminal != nil:
		s.startChat()
		return s.nextMessage(ctx)
	case cli.IsTerminal(s.stdin):
		return "", errors.New("give a prompt: a chat needs standard error to be the terminal too")
	}
	return s.message(ctx, []string{"-"})
}

package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cloud"
	"github.com/tenon/tenon/internal/storeurl"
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
		attach    []string
		onManaged bool
		onFleet   fleetFlags
	)
	cmd := &cobra.Command{
		Use:   "run [PROMPT]",
		Short: "Run the agent that a file describes",
		Long: `Run the agent that a file describes.

With no prompt it chats at a terminal, and otherwise reads the prompt from standard
input. A "-" also stands for standard input, if it is an argument of its own or the
prompt's last word. Input that nothing stands for is not read, and is warned of.

The answer goes to standard output, and calls and cost to standard error. A call that
needs approval is asked about at a terminal, and otherwise leaves the run waiting.
Every run is stored, and "tenon runs resume" takes it up again.

With --temporal, the model is asked and the tools run on a "tenon worker" that shares
the store. Ctrl-C cancels the run there too.

The exit status is 0 for an answer, 3 if calls wait, 130 after Ctrl-C, and else 1.`,
		Example: `  tenon run -f agent.yaml "Which of this week's notes report a bug?"
  git diff | tenon run "Review this change: -"
  tenon run --attach invoice.pdf "Is this paid?"`,
		Args: strayAgentFile,
		RunE: interruptible(func(cmd *cobra.Command, args []string) error {
			ctx, s := cmd.Context(), newSession(cmd, view, store)
			if err := onFleet.check(cmd); err != nil {
				return err
			}
			if err := s.attach(ctx, attach); err != nil {
				return err
			}
			isLocal := onFleet.address == "" && !onManaged
			file.Follow = isLocal && len(args) == 0 && s.terminal != nil // for a chat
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
			defer s.watchStdin()()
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
			s.followed = loaded
			return s.converse(ctx, c, prompt)
		}),
	}
	file.register(cmd, defaultAgentFile)
	view.register(cmd)
	onFleet.register(cmd)
	attachFlag(cmd, &attach)
	storeurl.Flag(cmd, &store)
	cmd.Flags().StringVar(&file.Model, "model", "", "the model's `id`, in place of the file's")
	cloudFlag(cmd, &file.Cloud, usualCloud)
	cmd.Flags().StringVar(&id, "id", "", "a `name` for the run (default: a random one)")
	cmd.Flags().BoolVar(&onManaged, "managed", false, "run on Anthropic's Managed Agents; the tools still run here")
	return cmd
}

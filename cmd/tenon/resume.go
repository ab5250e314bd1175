package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
)

func init() { runsCommands = append(runsCommands, resumeCommand) }

func resumeCommand(store *string) *cobra.Command {
	var (
		file   agentFlags
		view   viewFlags
		rewind bool
	)
	cmd := &cobra.Command{
		Use:     "resume RUN [MESSAGE]",
		Short:   "Go on with a run that tenon run started",
		Example: "  tenon runs resume order-17\n  tenon runs resume order-17 \"Now write to the customer.\"",
		Long: `Go on with a run that "tenon run" started, and add a message to it if one is given.

The agent file that started it is read again, unless -f names another. Its limits,
credentials and stricter approvals apply; the model, system prompt and tool
definitions stay as they were. At a terminal, a chat goes on as a chat.`,
		Args: runsArgs(1, 1<<30),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, s := cmd.Context(), newSession(cmd, view, *store)
			run, err := openStoredRun(ctx, *store, args[0])
			if err != nil {
				return err
			}
			defer run.store.Close()
			file.Model = run.History()[0].Model
			if file.path = cmp.Or(file.path, run.Metadata()[metaAgentFile]); file.path == "" {
				return fmt.Errorf("run %s was not started from an agent file: resume it with the program that has its tools, or name a file with -f", runsWord(run.ID()))
			}
			loaded, err := file.load(cmd)
			if err != nil {
				return err
			}
			defer loaded.Close()
			if err := cli.CheckModel(); err != nil {
				return err
			}
			message, err := s.message(ctx, args[1:])
			if err != nil {
				return err
			}
			loaded.Config.Store = run.store
			agent, err := agentFor(loaded.Config, run.Metadata())
			if err != nil {
				return err
			}
			c, err := agent.Load(ctx, run.ID())
			if err == nil && rewind {
				err = c.Rewind(ctx)
			}
			if err != nil {
				return err
			}
			if message == "" && s.terminal != nil && run.Metadata()[metaChat] != "" {
				s.startChat()
			}
			return s.converse(ctx, c, message)
		},
	}
	file.register(cmd, "")
	view.register(cmd)
	cmd.Flags().BoolVar(&rewind, "rewind", false, "first leave the last exchange out, if the API refuses it")
	return cmd
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
)

func resumeCommand(store *string) *cobra.Command {
	var (
		file    agentFlags
		view    viewFlags
		address string
		rewind  bool
	)
	cmd := &cobra.Command{
		Use:     "resume RUN [MESSAGE]",
		Short:   "Go on with a run that tenon run started",
		Example: "  tenon runs resume order-17\n  tenon runs resume order-17 \"Now write to the customer.\"",
		Long: `Go on with a run that "tenon run" started, and add a message to it if one is given.

The agent file that started it is read again, unless -f names another. Its limits,
credentials and stricter approvals apply; the model, system prompt and tool
definitions stay as they were. So does the cloud, unless --cloud names another.
At a terminal, a chat goes on as a chat.

A run on a fleet goes on there, with the workers' agent file.

The output and the exit status are those of "tenon run".`,
		Args: argCount(1, 1<<30),
		RunE: interruptible(func(cmd *cobra.Command, args []string) error {
			ctx, s := cmd.Context(), newSession(cmd, view, *store)
			run, err := openStoredRun(ctx, *store, args[0])
			if err != nil {
				return err
			}
			defer run.store.Close()
			if file.path != "" {
				s.overrides = []string{"-f", shellWord(file.path)}
			} else if address != "" {
				s.overrides = []string{"--temporal", shellWord(address)}
			}
			if file.Cloud != "" && run.onFleet() {
				return errCloudOnFleet
			}
			if file.Cloud != "" {
				s.overrides = append(s.overrides, "--cloud", shellWord(file.Cloud))
			}
			message, err := s.message(ctx, args[1:])
			if err != nil {
				return err
			}
			if message == "" && s.terminal != nil && run.Metadata()[metaChat] != "" {
				s.startChat()
			}
			if run.onFleet() && file.path != "" {
				return errors.New("-f does not apply to a run on a fleet: give the file to its workers")
			} else if run.onFleet() || address != "" {
				return s.resumeOnFleet(cmd, run, address, message, rewind)
			}
			c, loaded, err := s.reopen(cmd, run, &file)
			if err != nil {
				return err
			}
			defer loaded.Close()
			if rewind {
				if err := c.Rewind(ctx); err != nil {
					return errors.New(cause(err))
				}
			}
			return s.converse(ctx, c, message)
		}),
	}
	file.register(cmd, "")
	view.register(cmd)
	temporalFlag(cmd, &address)
	cloudFlag(cmd, &file.Cloud, "the one that the run began on")
	cmd.Flags().BoolVar(&rewind, "rewind", false, "first leave the last exchange out, if the API refuses it")
	return cmd
}

// reopen returns a local run with the tools and the cloud of its agent file, which is
// the caller's to close.
func (s *session) reopen(cmd *cobra.Command, run *storedRun, file *agentFlags) (_ *tenon.Conversation, _ io.Closer, err error) {
	file.Model = run.History()[0].Model
	file.Cloud = cmp.Or(file.Cloud, run.cloud())
	file.path = cmp.Or(file.path, run.Metadata()[metaAgentFile])
	if file.path == "" {
		return nil, nil, fmt.Errorf("run %s was not started from an agent file: %s it with the program that has its tools, or name a file with -f",
			shellWord(run.ID()), cmd.Name())
	}
	loaded, err := file.load(cmd)
	if err != nil {
		return nil, nil, err
	}
	defer func() {
		if err != nil {
			loaded.Close()
		}
	}()
	s.cloud, err = connect(cmd.Context(), &loaded.Config, loaded.Cloud)
	if err != nil {
		return nil, nil, err
	}
	loaded.Config.Store = run.store
	agent, err := agentFor(loaded.Config, s.cloud, run.Metadata())
	if err != nil {
		return nil, nil, err
	}
	c, err := agent.Load(cmd.Context(), run.ID())
	if err != nil {
		return nil, nil, err
	}
	return c, loaded, nil
}

func (s *session) resumeOnFleet(cmd *cobra.Command, run *storedRun, address, message string, rewind bool) error {
	ctx := cmd.Context()
	r, err := run.joinFleet(ctx, address)
	if err != nil {
		return err
	}
	defer r.link.Close()
	if rewind {
		if err := r.Rewind(ctx); err != nil {
			return errors.New(cause(err))
		}
	}
	if message != "" {
		err = send(ctx, r, message)
	} else {
		err = r.Wake(ctx)
	}
	if e, ok := errors.AsType[*tenon.BusyError](err); ok {
		return fmt.Errorf("the message was not sent, as a call to %s is under way: send it again after the call, or after \"tenon runs cancel\"", shellWord(e.Call.Name))
	} else if err != nil {
		return errors.New(s.explain(r.ID(), err))
	}
	return s.attend(cmd, r, false)
}

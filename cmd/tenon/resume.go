package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/launch"
)

func resumeCommand(store *string) *cobra.Command {
	var (
		file    agentFlags
		view    viewFlags
		address string
		attach  []string
		rewind  bool
		upgrade bool
	)
	cmd := &cobra.Command{
		Use:     "resume RUN [MESSAGE]",
		Short:   "Go on with a run that tenon run started",
		Example: "  tenon runs resume order-17\n  tenon runs resume order-17 \"Now write to the customer.\"",
		Long: `Go on with a run that "tenon run" started, and add a message to it if one is given.

The agent file that started it is read again, unless -f names another. Its limits,
credentials and stricter approvals apply; the model, system prompt and tool
definitions stay as they were, unless --upgrade replaces them with the file's. The cloud
stays too, unless --cloud names another. At a terminal, a chat goes on as a chat.

A run on a fleet goes on there, with the workers' agent file. For --upgrade, name that with -f.

A run that was cancelled needs a message. On a fleet the default is "` + goOn + `"

The output and the exit status are those of "tenon run".`,
		Args: argCount(1, 1<<30),
		RunE: interruptible(func(cmd *cobra.Command, args []string) error {
			ctx, s := cmd.Context(), newSession(cmd, view, *store)
			run, err := openTopRun(ctx, *store, args[0])
			if err != nil {
				return err
			}
			defer run.store.Close()
			if file.path != "" && !run.onFleet() {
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
			if err := s.attach(ctx, attach); err != nil {
				return err
			}
			message, err := s.message(ctx, args[1:])
			if err != nil {
				return err
			}
			if message == "" && s.terminal != nil && run.Metadata()[metaChat] != "" {
				s.startChat()
			}
			if message == "" && !s.chatting && attach != nil {
				return errors.New("--attach needs a message to go with")
			}
			defer s.watchStdin()()
			if run.onFleet() || address != "" {
				if err := s.prepareOnFleet(cmd, run, &file, upgrade); err != nil {
					return err
				}
				return s.resumeOnFleet(cmd, run, address, message, rewind)
			}
			c, loaded, err := s.reopen(cmd, run, &file, upgrade)
			if err != nil {
				return err
			}
			defer loaded.Close()
			if rewind {
				if err := c.Rewind(ctx); err != nil {
					return errors.New(cause(err))
				}
			}
			if upgrade {
				if err := c.Upgrade(ctx); err != nil {
					return errors.New(cause(err))
				}
			}
			s.inherited = c.Result().Pending
			return s.converse(ctx, c, message)
		}),
	}
	file.register(cmd, "")
	view.register(cmd)
	temporalFlag(cmd, &address)
	attachFlag(cmd, &attach)
	cloudFlag(cmd, &file.Cloud, "the one that the run began on")
	cmd.Flags().BoolVar(&rewind, "rewind", false, "first leave the last exchange out, if the API refuses it")
	cmd.Flags().BoolVar(&upgrade, "upgrade", false, "first give the run the agent file's model, system prompt and tools")
	return cmd
}

// reopen returns a local run with the tools and the cloud of its agent file, which is
// the caller's to close. If it is for an upgrade, the agent has the file's model too.
func (s *session) reopen(cmd *cobra.Command, run *storedRun, file *agentFlags, upgrade bool) (_ *tenon.Conversation, _ io.Closer, err error) {
	if !upgrade {
		file.StoredModel = run.model()
	}
	s.managed = run.Metadata()[metaManaged] != ""
	file.Cloud = cmp.Or(file.Cloud, run.cloud())
	file.path = cmp.Or(file.path, run.Metadata()[metaAgentFile])
	if file.path == "" {
		return nil, nil, fmt.Errorf("run %s was not started from an agent file: %s it with the program that has its tools, or name a file with -f",
			shellWord(run.ID()), cmd.Name())
	}
	file.Follow = s.chatting && !s.managed
	loaded, err := file.load(cmd)
	if err != nil {
		return nil, nil, err
	}
	if upgrade || loaded.Config.AutoUpgrade { // or else the run keeps its definitions
		s.followed = loaded
	}
	defer func() {
		if err != nil {
			loaded.Close()
		}
	}()
	// A message or a rewind would be recorded before the run itself refuses this agent.
	if owner := run.AgentName(); owner != "" && owner != loaded.Config.Name {
		return nil, nil, fmt.Errorf("run %s belongs to the agent %.200q, and %s has the name %.200q: give -f a file with the run's name",
			shellWord(run.ID()), owner, shellWord(file.path), loaded.Config.Name)
	}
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

// model returns the one that the run has now.
func (r *storedRun) model() string {
	for _, record := range slices.Backward(r.History()) {
		if record.Kind == tenon.KindUpgrade || record.Kind == tenon.KindOpening {
			return record.Model
		}
	}
	return ""
}

// prepareOnFleet upgrades a run on a fleet if that is asked for, which is all that an agent file can do for it here.
func (s *session) prepareOnFleet(cmd *cobra.Command, run *storedRun, file *agentFlags, upgrade bool) error {
	switch {
	case !run.onFleet(): // joining its fleet will say so
		return nil
	case !upgrade && file.path != "":
		return errors.New("-f does not apply to a run on a fleet, but for --upgrade: give the file to its workers")
	case !upgrade:
		return nil
	case file.path == "":
		return errors.New("to upgrade a run on a fleet, name the workers' agent file with -f")
	}
	loaded, err := file.load(cmd)
	if err != nil {
		return err
	}
	defer loaded.Close()
	loaded.Config.Store = run.store
	agent, err := launch.Agent(loaded.Config)
	if err != nil {
		return err
	}
	c, err := agent.Load(cmd.Context(), run.ID())
	if err == nil {
		err = c.Upgrade(cmd.Context())
	}
	if err != nil {
		return errors.New(cause(err))
	}
	return nil
}

// goOn is the message with which a cancelled run on a fleet is resumed, if none is given.
const goOn = "Go on from where you were stopped."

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
	s.onFleet = true
	if message == "" && errors.Is(run.Err(), tenon.ErrCanceled) {
		message = goOn
		s.note(cli.Yellow, "The run was cancelled, so it is sent a message: "+goOn)
	}
	if message != "" {
		err = s.send(ctx, r, message)
	} else {
		err = r.Wake(ctx)
	}
	if e, ok := errors.AsType[*tenon.BusyError](err); ok {
		return fmt.Errorf("the message was not sent, as a call to %s is under way: send it again after the call, or now with \"tenon runs post\"", shellWord(e.Call.Name))
	} else if err != nil {
		return errors.New(s.explain(r.ID(), err))
	}
	return s.attend(cmd, r, false)
}

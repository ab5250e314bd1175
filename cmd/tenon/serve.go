package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/chat"
	"github.com/tenon/tenon/fleet"
	"github.com/tenon/tenon/internal/agentfile"
	"github.com/tenon/tenon/internal/cloud"
	"github.com/tenon/tenon/internal/guard"
	"github.com/tenon/tenon/internal/launch"
	"github.com/tenon/tenon/internal/storeurl"
	"github.com/tenon/tenon/store"
)

// unnamedUser is whoever brings the token and no name, as a program does.
const unnamedUser = "guest"

type serveFlags struct {
	file        agentFlags
	onFleet     fleetFlags
	guard       guard.Guard
	addr, store string
	drain       time.Duration
}

func serveCommand() *cobra.Command {
	f := &serveFlags{guard: guard.FromEnv("tenon")}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Put the agent that a file describes behind a chat page",
		Long: `Serve the agent that a file describes: a page with a chat, an inbox of the calls that
wait for approval, and each run's timeline and cost. Your own front end can use
POST /api/chat, for the AI SDK's useChat, or POST /ag-ui.

It answers only this machine. If TENON_TOKEN is set, it may listen on any address, and
asks each visitor for that token, which a program sends as a bearer token. Whoever is
let in can chat, approve calls and see every run.

A conversation is a stored run like any other, for "tenon runs". After a restart with a
changed file, it gets the change with its next message. Several servers can share a
PostgreSQL store. Agents that share a store each need a name in their file.

On SIGTERM or Ctrl-C it finishes the steps that have begun, leaves their runs to another
server or the next start, and exits with 0. A second signal ends it at once.`,
		Example: `  tenon serve -f agent.yaml
  TENON_TOKEN=... tenon serve --addr :8366 --store postgres://tenon@db.internal/tenon`,
		Args: cobra.MatchAll(strayAgentFile, cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.serve(cmd) },
	}
	f.file.register(cmd, defaultAgentFile)
	f.guard.AddrFlag(cmd.Flags(), &f.addr, "127.0.0.1:8366")
	f.onFleet.registerPlace(cmd)
	storeurl.Flag(cmd, &f.store)
	cmd.Flags().StringVar(&f.file.Model, "model", "", "the model's `id`, in place of the file's")
	cloudFlag(cmd, &f.file.Cloud, usualCloud)
	cmd.Flags().DurationVar(&f.drain, "drain", 2*time.Minute, "how long a step can go on after a signal to stop")
	return cmd
}

func (f *serveFlags) serve(cmd *cobra.Command) error {
	ctx := cmd.Context()
	if f.drain <= 0 {
		return errors.New("--drain must be above zero")
	}
	if err := cmp.Or(f.guard.CheckAddress(f.addr), f.onFleet.check(cmd)); err != nil {
		return err
	}
	f.file.Follow = f.onFleet.address == "" // a fleet's workers keep the tools that they began with
	loaded, err := f.file.load(cmd)
	if err != nil {
		return err
	}
	defer loaded.Close()
	listener, err := guard.Listen(f.addr)
	if err != nil {
		return err
	}
	defer listener.Close()
	db, err := storeurl.Open(ctx, f.store)
	if err != nil {
		return err
	}
	defer db.Close()
	loaded.Config.Store, loaded.Config.AutoUpgrade = db, true

	logger := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	opts := chat.Options{Page: true, Logger: logger}
	var metadata map[string]string // as "tenon run" records it
	if f.onFleet.address == "" {
		on, err := connect(ctx, &loaded.Config, loaded.Cloud)
		if err != nil {
			return err
		}
		metadata = map[string]string{metaAgentFile: loaded.Path}
		if on.Name != cloud.Direct {
			metadata[metaCloud] = on.Name
		}
		warnOfOtherFile(cmd, db, loaded)
	} else {
		link, err := dialFleet(ctx, fleetPlace{address: f.onFleet.address, queue: f.onFleet.queue}, loaded.Config)
		if err != nil {
			return err
		}
		defer link.Close()
		opts.Fleet = link.Fleet
		metadata = map[string]string{metaTemporal: link.address, metaNamespace: link.namespace, fleet.QueueKey: link.queue}
		if advice := link.missingWorker(ctx); advice != "" {
			printWarning(cmd.ErrOrStderr(), advice)
		}
	}
	opts.User = func(r *http.Request) (chat.User, error) {
		return chat.User{ID: cmp.Or(f.guard.Name(r), unnamedUser), CanApprove: true, CanSupervise: true, Metadata: metadata}, nil
	}
	agent, err := launch.Agent(loaded.Config)
	if err != nil {
		return err
	}
	handler, err := chat.New(agent, opts)
	if err != nil {
		return err
	}
	following, stopFollowing := context.WithCancel(ctx)
	defer stopFollowing()
	go followTools(following, loaded, handler, logger)
	fmt.Fprintf(cmd.OutOrStdout(), "Open %s/\n", guard.URL(listener))
	return f.serveAndDrain(ctx, listener, handler, logger)
}

// serveAndDrain stops the handler before the server, whose streams show the last steps to their end.
func (f *serveFlags) serveAndDrain(ctx context.Context, l net.Listener, handler *chat.Handler, logger *slog.Logger) error {
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	ended, end := context.WithCancel(ctx)
	result := make(chan error, 1)
	go func() {
		defer end()
		result <- guard.Serve(serving, l, protect(f.guard, handler), slog.NewLogLogger(logger.Handler(), slog.LevelError))
	}()
	<-ended.Done()
	logger.Info("stopping once the steps that have begun are over")
	draining, cancel := context.WithTimeout(serving, f.drain)
	defer cancel()
	if handler.Shutdown(draining) != nil {
		logger.Warn("steps were cut short, as by a crash", "drain", f.drain)
	}
	stop()
	return <-result
}

// warnOfOtherFile looks for a sign that two agents with no name share the store, where each
// would take the other's conversations for its own.
func warnOfOtherFile(cmd *cobra.Command, db storeurl.Store, loaded *agentfile.Agent) {
	if loaded.Config.Name != "" {
		return
	}
	// If the store fails, the handler will say so.
	newest, _ := db.List(cmd.Context(), &store.ListOptions{Metadata: map[string]string{metaChat: ""}, Limit: 1})
	for _, run := range newest.Conversations {
		if path := run.Metadata[metaAgentFile]; path != loaded.Path {
			printWarning(cmd.ErrOrStderr(), fmt.Sprintf("this file has no name, so it also takes over the conversations that %s served from this store: "+
				"if that is another agent, give this one a name or another --store", cmp.Or(path, "a program")))
		}
	}
}

package main

import (
	"errors"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/fleet"
	"github.com/tenon/tenon/internal/storeurl"
)

func workerCommand() *cobra.Command {
	var (
		file  agentFlags
		opts  fleet.WorkOptions
		at    fleetPlace
		store string
	)
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Work on the runs of a fleet on Temporal",
		Long: `Work on the runs that "tenon run --temporal" submits, with the tools of an agent file.

Start as many as you need, on the same store, and give each agent file a queue of its
own. The namespace, TLS and credentials come from the TEMPORAL_* variables or the
profile that Temporal's own command uses.

On SIGTERM or Ctrl-C it finishes the steps that have begun, leaves their runs to other
workers, and exits with 0. A second signal ends it at once.`,
		Example: `  export TENON_STORE=postgres://tenon@db.internal/tenon
  tenon worker -f agent.yaml --temporal temporal.internal:7233`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if opts.Concurrency <= 0 || opts.Drain <= 0 {
				return errors.New("--concurrency and --drain must be above zero")
			}
			ctx := cmd.Context()
			loaded, err := file.load(cmd)
			if err != nil {
				return err
			}
			defer loaded.Close()
			if _, err := connect(ctx, &loaded.Config, loaded.Cloud); err != nil {
				return err
			}
			db, err := storeurl.Open(ctx, store)
			if err != nil {
				return err
			}
			defer db.Close()
			loaded.Config.Store, loaded.Config.Logger = db, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			link, err := dialFleet(ctx, at, loaded.Config)
			if err != nil {
				return err
			}
			defer link.Close()
			return link.Work(ctx, &opts)
		},
	}
	file.register(cmd, defaultAgentFile)
	storeurl.Flag(cmd, &store)
	cloudFlag(cmd, &file.Cloud, usualCloud)
	cmd.Flags().StringVar(&at.address, "temporal", "", "Temporal's `address` (default $TEMPORAL_ADDRESS)")
	cmd.Flags().StringVar(&at.queue, "queue", fleet.DefaultQueue, "the task `queue`")
	cmd.Flags().IntVar(&opts.Concurrency, "concurrency", 100, "how many runs to work on at once")
	cmd.Flags().DurationVar(&opts.Drain, "drain", 2*time.Minute, "how long a step can go on after a signal to stop")
	return cmd
}

package main

import (
	"github.com/spf13/cobra"
)

func runsPostCommand(location *string) *cobra.Command {
	flags := inputFlags{location: location}
	var attach []string
	cmd := &cobra.Command{
		Use:   "post RUN MESSAGE",
		Short: "Give a run a message, also while it is at work or waits",
		Long: `Give a run a user's message, which the model gets with its next request. Unlike
"tenon runs resume RUN MESSAGE", this interrupts nothing and closes no call that waits.

It only records the message, and the hooks of the run's program do not see it. A run that
is at work, or on a fleet, answers by itself. A "-" stands for standard input.`,
		Example: `  tenon runs post order-17 "Use the Oslo address."`,
		Args:    argCount(2, 1<<30),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, s := cmd.Context(), newSession(cmd, viewFlags{}, *location)
			if err := s.attach(ctx, attach); err != nil {
				return err
			}
			message, err := s.message(ctx, args[1:])
			if err != nil {
				return err
			}
			defer s.watchStdin()()
			run, err := flags.open(ctx, args[0])
			if err != nil {
				return err
			}
			defer run.Close()
			if _, err := run.to.Post(ctx, message, s.attachments...); err != nil {
				return err
			}
			return run.report(cmd, "Posted.")
		},
	}
	flags.register(cmd)
	attachFlag(cmd, &attach)
	return cmd
}

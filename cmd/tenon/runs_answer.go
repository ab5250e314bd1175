package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/mcptool"
)

func runsAnswerCommand(location *string) *cobra.Command {
	var failed, decline bool
	flags := inputFlags{location: location}
	cmd := &cobra.Command{
		Use:   "answer RUN CALL RESULT",
		Short: "Give a suspended call its result, or answer its question",
		Long: `Give a call its result, as text for the model. The call can be one that is suspended,
one that waits for its program to answer, or one whose process died after it had started.

If the call waits on a question from an MCP server, RESULT goes to that server: a JSON object
with the form's fields, or yes if it has none. With --decline there is no RESULT.

It only records the result, and the hooks of the run's program do not see it. A run on a
fleet goes on by itself. A "-" for the result stands for standard input.`,
		Example: "  tenon runs answer order-17 toolu_01 \"Shipped on Monday.\"\n  tenon runs answer order-17 toolu_01 --error \"The carrier lost it.\"",
		Args: func(cmd *cobra.Command, args []string) error {
			if decline {
				return argCount(2, 2)(cmd, args)
			}
			return argCount(3, 3)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			ctx, callID, text := cmd.Context(), args[1], strings.Join(args[2:], "")
			if text == "-" {
				text, err = readStdinText(ctx, cmd.InOrStdin())
				if err != nil {
					return err
				}
			}
			if strings.TrimSpace(text) == "" && !decline {
				return errors.New("the result is empty: say what became of the call")
			}
			run, err := flags.open(ctx, args[0])
			if err != nil {
				return err
			}
			defer run.Close()
			switch q := run.questionOn(callID); {
			case failed:
				err = run.to.Answer(ctx, callID, nil, errors.New(text))
			case q != nil && decline:
				err = q.Decline(ctx, run.to)
			case q != nil:
				err = acceptText(ctx, q, run.to, text)
			case decline:
				err = fmt.Errorf("the run has no call %.200q that waits on a question", callID)
			default:
				err = run.to.Answer(ctx, callID, text, nil)
			}
			if err != nil {
				return run.explainCall(ctx, callID, err)
			}
			return run.report(cmd, "Answered.")
		},
	}
	cmd.Flags().BoolVar(&failed, "error", false, "tell the model that the call has failed")
	cmd.Flags().BoolVar(&decline, "decline", false, "tell an MCP server that its question gets no answer")
	cmd.MarkFlagsMutuallyExclusive("error", "decline")
	flags.register(cmd)
	return cmd
}

// questionOn returns nil unless that call waits on a question of an MCP server's.
func (r *storedRun) questionOn(callID string) *mcptool.Question {
	for _, call := range r.Result().Pending {
		if call.ID == callID {
			return mcptool.QuestionOf(call)
		}
	}
	return nil
}

func runsWakeCommand(location *string) *cobra.Command {
	flags := inputFlags{location: location}
	cmd := &cobra.Command{
		Use:   "wake RUN CALL",
		Short: "Have the handler of a suspended call run again",
		Long: `Have the handler of a suspended call run again, as when its callback was lost.

This only records the wish: the program that has the run's tools acts on it. A run on a
fleet goes on by itself.`,
		Example: "  tenon runs wake order-17 toolu_01",
		Args:    argCount(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			run, err := flags.open(ctx, args[0])
			if err != nil {
				return err
			}
			defer run.Close()
			if err := run.to.WakeCall(ctx, args[1]); err != nil {
				return run.explainCall(ctx, args[1], err)
			}
			return run.report(cmd, "Woken.")
		},
	}
	flags.register(cmd)
	return cmd
}

// explainCall says why a call could not be answered or woken, and what the run does wait for.
func (r *addressedRun) explainCall(ctx context.Context, callID string, err error) error {
	switch {
	case errors.Is(err, tenon.ErrNotFound):
		err = fmt.Errorf("the run has no call %.200q", callID)
	case errors.Is(err, tenon.ErrConflict):
		err = errors.New("that call no longer waits" + resultOf(r.recordsOf(ctx, callID)))
	case errors.Is(err, tenon.ErrPending):
		err = errors.New("that call has not run, as it waits for approval")
	default:
		err = errors.New(cause(err))
	}
	return withPendingCalls(err, *r.flags.location, r.ID(), r.Result().Pending)
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os/user"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
)

// A runDecision is what "tenon runs approve" and "deny" print.
type runDecision struct {
	ID       string     `json:"id"`
	Call     tenon.Call `json:"call"`
	Approved bool       `json:"approved"`
	tenon.Decision
	State   tenon.State  `json:"state"`
	Pending []tenon.Call `json:"pending,omitempty"`
}

func runsDecideCommand(location *string, approve bool) *cobra.Command {
	var (
		decision tenon.Decision
		address  string
		asJSON   bool
	)
	verb, done, decide := "deny", "Denied", driver.Deny
	cmd := &cobra.Command{Short: "Refuse a call that waits, and tell the model why"}
	if approve {
		verb, done, decide = "approve", "Approved", driver.Approve
		cmd.Short = "Let a call that waits run"
	}
	cmd.Use, cmd.Args = verb+" RUN CALL", argCount(1, 2)
	cmd.Example = "  tenon runs " + verb + ` order-17 toolu_01 --reason "Checked against the invoice."`
	cmd.Long = cmd.Short + `.

This only records the decision: "tenon runs resume", or the program that has the
run's tools, acts on it. A run on a fleet goes on by itself.

"tenon runs show RUN" gives the call's id and its input.`
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		run, err := openStoredRun(cmd.Context(), *location, args[0])
		if err != nil {
			return err
		}
		defer run.store.Close()
		pending := run.Result().Pending
		// The call is never implied, or a command that is repeated would decide the next one unseen.
		if len(args) == 1 {
			return undecidedCall(errors.New("name the call to "+verb), *location, run.ID(), pending)
		}
		if decision.By == "" {
			if u, err := user.Current(); err == nil {
				decision.By = u.Username
			}
		}
		var (
			target  driver = run
			onFleet *fleetRun
		)
		if run.onFleet() || address != "" {
			if onFleet, err = run.joinFleet(cmd.Context(), address); err != nil {
				return err
			}
			defer onFleet.link.Close()
			target = onFleet
		}
		err = decide(target, cmd.Context(), args[1], decision)
		if _, err := run.Refresh(cmd.Context()); err != nil {
			return err
		}
		switch {
		case errors.Is(err, tenon.ErrNotFound):
			return undecidedCall(fmt.Errorf("the run has no call %.80q", args[1]), *location, run.ID(), pending)
		case errors.Is(err, tenon.ErrConflict):
			return earlierDecision(run.History(), args[1], err)
		case err != nil:
			return err
		}
		res := run.Result()
		record, _ := decisionOn(run.History(), args[1])
		d := runDecision{run.ID(), record.Calls[0], approve, decision, res.State, res.Pending}
		if asJSON {
			return cli.JSON(cmd.OutOrStdout(), d)
		}
		next := describePendingCalls(*location, d.ID, d.Pending)
		if next == "" && onFleet != nil {
			next = cmp.Or(onFleet.link.missingWorker(cmd.Context()), "A worker goes on with the run.") + "\n"
		} else if next == "" && run.Metadata()[metaAgentFile] != "" {
			next = "To go on: " + (&session{store: *location}).resumeLine(d.ID) + "\n"
		} else if next == "" {
			next = "The run goes on when its program resumes it.\n"
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s %s %s\n%s", done, shellWord(d.Call.Name), cli.Safe(string(d.Call.Input)), next)
		return err
	}
	cmd.Flags().StringVar(&decision.By, "by", "", "the `name` to record (default: your user name)")
	cmd.Flags().StringVar(&decision.Reason, "reason", "", "why; the model is told the reason for a denial")
	temporalFlag(cmd, &address)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func undecidedCall(cause error, location, id string, pending []tenon.Call) error {
	if !slices.ContainsFunc(pending, func(c tenon.Call) bool { return c.NeedsApproval }) {
		return fmt.Errorf("no call in run %s waits for approval", shellWord(id))
	}
	return fmt.Errorf("%w\n%s", cause, strings.TrimSuffix(describePendingCalls(location, id, pending), "\n"))
}

func decisionOn(history []tenon.Record, callID string) (tenon.Record, bool) {
	for _, r := range history {
		if r.Kind == tenon.KindApproval && r.Calls[0].ID == callID {
			return r, true
		}
	}
	return tenon.Record{}, false
}

// earlierDecision says who came first, or else what became of the call.
func earlierDecision(history []tenon.Record, callID string, conflict error) error {
	r, ok := decisionOn(history, callID)
	if !ok {
		for _, r := range history {
			if r.Kind == tenon.KindResult && r.Calls[0].ID == callID {
				return fmt.Errorf("that call does not wait for approval, as it has its result: %s", cli.Line(r.Calls[0].Result.Text(), 200))
			}
		}
		return conflict
	}
	verb := "approved"
	if r.Denied {
		verb = "denied"
	}
	return fmt.Errorf("that call was already %s, by %s at %s", verb, shellWord(r.Decision.By), r.Time.Local().Format("2006-01-02 15:04:05 MST"))
}

// describePendingCalls never shortens an input, since that is what gets approved.
func describePendingCalls(location, id string, pending []tenon.Call) string {
	var b strings.Builder
	for _, call := range pending {
		if input := cli.Safe(string(call.Input)); call.NeedsApproval {
			fmt.Fprintf(&b, "\nWaits for approval: %s %s\n", shellWord(call.Name), input)
			for _, verb := range []string{"approve", "deny"} {
				fmt.Fprintf(&b, "  tenon runs %s %s %s\n", verb, runWords(location, id), shellWord(call.ID))
			}
		} else {
			fmt.Fprintf(&b, "\nWaits for its program to answer: %s %s\n", shellWord(call.Name), input)
		}
	}
	return b.String()
}

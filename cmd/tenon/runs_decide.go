package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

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

// decisionFlags say who decides, and why.
type decisionFlags struct{ by, reason string }

func (f *decisionFlags) register(cmd *cobra.Command, reasonUsage string) {
	cmd.Flags().StringVar(&f.by, "by", "", "the `name` to record (default: your user name)")
	cmd.Flags().StringVar(&f.reason, "reason", "", reasonUsage)
}

func (f *decisionFlags) decision() tenon.Decision {
	d := localDecision(f.reason)
	d.By = cmp.Or(f.by, d.By)
	return d
}

func runsDecideCommand(location *string, approve bool) *cobra.Command {
	var (
		flags  = inputFlags{location: location}
		who    decisionFlags
		edited string
	)
	verb, done := "deny", "Denied"
	cmd := &cobra.Command{Short: "Refuse a call that waits, and tell the model why"}
	if approve {
		verb, done = "approve", "Approved"
		cmd.Short = "Let a call that waits run"
		cmd.Flags().StringVar(&edited, "input", "", "run it with this `JSON` in place of its whole input; the model is told")
	}
	cmd.Use, cmd.Args = verb+" RUN CALL", argCount(1, 2)
	cmd.Example = "  tenon runs " + verb + ` order-17 toolu_01 --reason "Checked against the invoice."`
	cmd.Long = cmd.Short + `.

This only records the decision: "tenon runs resume", or the program that has the
run's tools, acts on it. A run on a fleet goes on by itself.

"tenon runs show RUN" gives the call's id and its input. The calls of sub-agents are
decided here too, and so is a message, a request or a reply that a hook holds.`
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		run, err := flags.open(ctx, args[0])
		if err != nil {
			return err
		}
		defer run.Close()
		// The call is never implied, or a command that is repeated would decide the next one unseen.
		if len(args) == 1 {
			return run.undecided(errors.New("name the call to " + verb))
		}
		callID, decision := args[1], who.decision()
		switch {
		case !approve:
			err = run.to.Deny(ctx, callID, decision)
		case cmd.Flags().Changed("input"):
			err = run.to.ApproveEdited(ctx, callID, []byte(edited), decision)
		default:
			err = run.to.Approve(ctx, callID, decision)
		}
		if _, err := run.Refresh(ctx); err != nil {
			return err
		}
		records := run.recordsOf(ctx, callID)
		switch {
		case errors.Is(err, tenon.ErrNotFound):
			return run.undecided(fmt.Errorf("the run has no call %.200q", callID))
		case errors.Is(err, tenon.ErrConflict):
			return earlierDecision(records)
		case err != nil:
			return errors.New(cause(err))
		}
		record, found := firstOfKind(records, tenon.KindApproval)
		if !found {
			return fmt.Errorf("the decision is recorded, but could not be read back; see: tenon runs show %s", runWords(*location, run.ID()))
		}
		call, res := record.Calls[0], run.Result()
		call.ID = callID // a sub-agent knows it by a shorter one
		if flags.json {
			return cli.JSON(cmd.OutOrStdout(), runDecision{run.ID(), call, approve, decision, res.State, res.Pending})
		}
		return run.report(cmd, done+" "+spellCall(call))
	}
	who.register(cmd, "why; the model is told the reason for a denial")
	flags.register(cmd)
	return cmd
}

// undecided adds to cause the calls that can be decided.
func (r *addressedRun) undecided(cause error) error {
	pending := r.Result().Pending
	if !slices.ContainsFunc(pending, func(c tenon.Call) bool { return c.NeedsApproval }) {
		cause = fmt.Errorf("no call in run %s waits for approval", shellWord(r.ID()))
	}
	return withPendingCalls(cause, *r.flags.location, r.ID(), pending)
}

func firstOfKind(records []tenon.Record, kind tenon.Kind) (_ tenon.Record, found bool) {
	i := slices.IndexFunc(records, func(r tenon.Record) bool { return r.Kind == kind })
	if i < 0 {
		return tenon.Record{}, false
	}
	return records[i], true
}

// earlierDecision takes the records of a call, and says who came first, or else what became of it.
func earlierDecision(records []tenon.Record) error {
	r, found := firstOfKind(records, tenon.KindApproval)
	if !found {
		return errors.New("that call does not wait for approval" + resultOf(records))
	}
	verb := "approved"
	if r.Denied {
		verb = "denied"
	}
	return fmt.Errorf("that call was already %s, by %s at %s", verb, shellWord(r.Decision.By), r.Time.Local().Format("2006-01-02 15:04:05 MST"))
}

// resultOf takes the records of a call that is over, and ends a sentence with how it ended.
func resultOf(records []tenon.Record) string {
	r, found := firstOfKind(records, tenon.KindResult)
	if !found {
		return ", as it was withdrawn"
	}
	return ", as it has its result: " + cli.Line(r.Calls[0].Result.Text(), 200)
}

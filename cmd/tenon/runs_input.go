package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
)

// A recipient records what an operator gives to a run, which may be at work meanwhile.
// The local one is a [*tenon.Conversation].
type recipient interface {
	Approve(ctx context.Context, callID string, d tenon.Decision) error
	ApproveEdited(ctx context.Context, callID string, input json.RawMessage, d tenon.Decision) error
	Deny(ctx context.Context, callID string, d tenon.Decision) error
	Answer(ctx context.Context, callID string, result any, resultErr error) error
	Progress(ctx context.Context, callID, note string) error
	WakeCall(ctx context.Context, callID string) error
	Post(ctx context.Context, text string, attachments ...tenon.Block) (idle bool, err error)
}

// inputFlags are those of every command that gives input to a run.
type inputFlags struct {
	location *string
	address  string
	json     bool
}

func (f *inputFlags) register(cmd *cobra.Command) {
	temporalFlag(cmd, &f.address)
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON")
}

// An addressedRun is a stored run with the way to give it input. It is the caller's to close.
type addressedRun struct {
	*storedRun
	flags *inputFlags
	to    recipient
	fleet *fleetRun // nil for a local run
}

func (f *inputFlags) open(ctx context.Context, id string) (*addressedRun, error) {
	stored, err := openTopRun(ctx, *f.location, id)
	if err != nil {
		return nil, err
	}
	run := &addressedRun{storedRun: stored, flags: f, to: stored.Conversation}
	if stored.onFleet() || f.address != "" {
		run.fleet, err = stored.joinFleet(ctx, f.address)
		run.to = run.fleet
	}
	if err != nil {
		stored.store.Close()
		return nil, err
	}
	return run, nil
}

func (r *addressedRun) Close() {
	if r.fleet != nil {
		r.fleet.link.Close()
	}
	r.store.Close()
}

// A runStanding is what a command prints once it has changed a run.
type runStanding struct {
	ID      string       `json:"id"`
	State   tenon.State  `json:"state"`
	Pending []tenon.Call `json:"pending,omitempty"`
}

// report says what was done, and how the run stands now.
func (r *addressedRun) report(cmd *cobra.Command, done string) error {
	if _, err := r.Refresh(cmd.Context()); err != nil {
		return err
	}
	if r.flags.json {
		res := r.Result()
		return cli.JSON(cmd.OutOrStdout(), runStanding{r.ID(), stateOf(res), res.Pending})
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s\n%s", done, r.whatNext(cmd.Context()))
	return err
}

// whatNext says who goes on with the run, and what it still waits for.
func (r *addressedRun) whatNext(ctx context.Context) string {
	location, res := *r.flags.location, r.Result()
	pending := describePendingCalls(location, r.ID(), res.Pending)
	switch {
	case res.State == tenon.StateWaiting:
		return pending
	case res.State == tenon.StateStopped:
		return "The run is stopped. " + r.wayOnByMessage(location) + "\n" + pending
	case r.fleet != nil:
		return cmp.Or(r.fleet.link.missingWorker(ctx), "A worker goes on with the run.") + "\n" + pending
	case res.State == tenon.StateDone:
		return "The run has nothing left to do.\n"
	case r.Metadata()[metaAgentFile] != "":
		return "To go on, unless a process is at work on it: " + (&session{store: location}).resumeLine(r.ID()) + "\n" + pending
	}
	return "The run goes on when its program resumes it.\n" + pending
}

// wayOnByMessage is the advice for a run that only a new message takes further.
func (r *storedRun) wayOnByMessage(location string) string {
	if r.Metadata()[metaAgentFile] == "" && !r.onFleet() {
		return "It goes on when its program sends a message."
	}
	return "To go on: " + (&session{store: location}).resumeLine(r.ID()) + " MESSAGE"
}

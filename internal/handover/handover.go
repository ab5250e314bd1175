// Package handover lets a process that must stop end a run between two of its steps.
//
// To end the run's context would cut a side effect short. Nor is it enough to take no further
// step, since one in which a sub-agent is at work lasts as long as that agent's whole run.
package handover

import (
	"context"
	"errors"
)

// Err ends the run. Whoever resumes it goes on where it stopped.
var Err = errors.New("tenon: the run has stopped, for another process to go on")

// A key has the conversation's id, so that a run which a handler starts is left alone.
type key struct{ conversation string }

// With returns a context under which a conversation and its sub-agents stop once asked has ended.
func With(ctx context.Context, conversation string, asked context.Context) context.Context {
	return context.WithValue(ctx, key{conversation}, asked)
}

// Check returns [Err] if the conversation and its sub-agents should stop.
func Check(ctx context.Context, conversation string) error {
	asked, _ := ctx.Value(key{conversation}).(context.Context)
	if asked != nil && asked.Err() != nil {
		return Err
	}
	return nil
}

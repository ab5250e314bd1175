// Package handover lets a worker that must stop end a step in which a sub-agent is at work.
//
// Such a step lasts as long as the sub-agent's whole run. To end its context would cut a
// side effect short. A handover has the sub-agent stop between two of its own steps instead.
package handover

import (
	"context"
	"errors"
)

// Err ends the step. Whoever takes the next one goes on where the sub-agent stopped.
var Err = errors.New("tenon: a sub-agent has stopped, for another process to go on")

// A key has the conversation's id, so that a run which a handler starts is left alone.
type key struct{ conversation string }

// With returns a context under which the sub-agents of a conversation stop once asked has ended.
func With(ctx context.Context, conversation string, asked context.Context) context.Context {
	return context.WithValue(ctx, key{conversation}, asked)
}

// Check returns [Err] if the sub-agents of the conversation should stop.
func Check(ctx context.Context, conversation string) error {
	asked, _ := ctx.Value(key{conversation}).(context.Context)
	if asked != nil && asked.Err() != nil {
		return Err
	}
	return nil
}

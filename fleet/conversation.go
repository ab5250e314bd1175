package fleet

import (
	"context"
	"sync/atomic"

	"github.com/tenon/tenon"
)

// A Conversation is a handle on a conversation that the fleet's workers run.
//
// Add, Approve, Deny, Answer and Rewind do what those of [tenon.Conversation] do,
// one at a time, and then a worker carries on. If Temporal cannot be reached, they
// record nothing. The other methods can be called at any time.
type Conversation struct {
	fleet    *Fleet
	writer   *tenon.Conversation
	reported atomic.Int64 // the position at which Follow goes on
}

// ID returns the conversation's id.
func (c *Conversation) ID() string { return c.writer.ID() }

// Metadata returns the metadata that the conversation was submitted with.
func (c *Conversation) Metadata() map[string]string { return c.writer.Metadata() }

// Add sends a user's message. While a side effect is under way it returns
// [tenon.ErrBusy].
func (c *Conversation) Add(ctx context.Context, text string, attachments ...tenon.Block) error {
	return c.writer.Add(ctx, text, attachments...)
}

// Approve lets a pending call run.
func (c *Conversation) Approve(ctx context.Context, callID string, d tenon.Decision) error {
	return c.writer.Approve(ctx, callID, d)
}

// Deny refuses a pending call, and tells the model why.
func (c *Conversation) Deny(ctx context.Context, callID string, d tenon.Decision) error {
	return c.writer.Deny(ctx, callID, d)
}

// Answer gives the result of a call to a declared tool, or of one that was interrupted.
func (c *Conversation) Answer(ctx context.Context, callID string, result any, resultErr error) error {
	return c.writer.Answer(ctx, callID, result, resultErr)
}

// Rewind leaves the last exchange out of later requests, after [tenon.ErrHistory].
func (c *Conversation) Rewind(ctx context.Context) error { return c.writer.Rewind(ctx) }

// Wake has a worker go on from wherever the conversation stands: after a cancel, a
// failure, a raised limit, or a change that was made through a [tenon.Agent]. It does
// no harm at other times.
func (c *Conversation) Wake(ctx context.Context) error {
	return c.fleet.signal(ctx, c.ID(), notice{})
}

// Cancel stops the work on the conversation as the end of a local run's context
// would, and waits until it has stopped, which takes a worker about two seconds to
// notice. If ctx ends during that wait, the work stops all the same.
// [Conversation.Wake] or a new message takes it up again. With no work going on,
// Cancel does nothing.
func (c *Conversation) Cancel(ctx context.Context) error {
	for {
		run, open, err := c.latestRun(ctx)
		if !open {
			return err
		}
		err = c.fleet.temporal.SignalWorkflow(ctx, c.fleet.workflowID(c.ID()), run, noticeSignal, notice{Stop: true})
		if err == nil {
			return c.awaitRun(ctx, run).unknown
		} else if !isNotFound(err) { // or else the run has just ended, and may have a successor
			return temporalError(ctx, err)
		}
	}
}

// Result reads where the conversation stands now, and does not wait. Its
// Conversation is for reading, such as for its History.
func (c *Conversation) Result(ctx context.Context) (*tenon.Result, error) {
	reader, err := c.fleet.agent.Load(ctx, c.ID())
	if err != nil {
		return c.lastKnown(), err
	}
	return reader.Result(), nil
}

// lastKnown is the result that goes with a failure to read the store.
func (c *Conversation) lastKnown() *tenon.Result {
	res := c.writer.Result()
	res.Conversation = nil
	return res
}

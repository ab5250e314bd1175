package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"sync/atomic"

	"github.com/tenon/tenon"
)

// A Conversation is a handle on a conversation that the fleet's workers run.
//
// Add, Post, Approve, ApproveEdited, Deny, Answer, WakeCall, Rewind and Upgrade do what
// those of [tenon.Conversation] do, and then a worker carries on. If Temporal cannot be
// reached, they record nothing. Add, Rewind and Upgrade run one at a time. The other
// methods can be called at any time.
type Conversation struct {
	fleet    *Fleet
	writer   *tenon.Conversation
	reported atomic.Int64 // the position at which Follow goes on
}

// ID returns the conversation's id.
func (c *Conversation) ID() string { return c.writer.ID() }

// Metadata returns the metadata that the conversation was submitted with.
func (c *Conversation) Metadata() map[string]string { return c.writer.Metadata() }

func (c *Conversation) change(ctx context.Context, record func(context.Context) error) error {
	return c.fleet.change(ctx, c.ID(), record)
}

// Add sends a user's message. While a side effect is under way it returns
// [tenon.ErrBusy].
func (c *Conversation) Add(ctx context.Context, text string, attachments ...tenon.Block) error {
	return c.change(ctx, func(ctx context.Context) error { return c.writer.Add(ctx, text, attachments...) })
}

// Post sends a user's message at any moment, and closes and interrupts nothing. It
// reports whether the conversation was at rest. Either way, a worker answers.
func (c *Conversation) Post(ctx context.Context, text string, attachments ...tenon.Block) (idle bool, err error) {
	err = c.change(ctx, func(ctx context.Context) (err error) {
		idle, err = c.writer.Post(ctx, text, attachments...)
		return err
	})
	return idle, err
}

// Approve lets a pending call run.
func (c *Conversation) Approve(ctx context.Context, callID string, d tenon.Decision) error {
	return c.change(ctx, func(ctx context.Context) error { return c.writer.Approve(ctx, callID, d) })
}

// ApproveEdited lets a pending call run with other input.
func (c *Conversation) ApproveEdited(ctx context.Context, callID string, input json.RawMessage, d tenon.Decision) error {
	return c.change(ctx, func(ctx context.Context) error { return c.writer.ApproveEdited(ctx, callID, input, d) })
}

// Deny refuses a pending call, and tells the model why.
func (c *Conversation) Deny(ctx context.Context, callID string, d tenon.Decision) error {
	return c.change(ctx, func(ctx context.Context) error { return c.writer.Deny(ctx, callID, d) })
}

// Answer gives the result of a call that is declared or suspended, or was interrupted.
func (c *Conversation) Answer(ctx context.Context, callID string, result any, resultErr error) error {
	return c.change(ctx, func(ctx context.Context) error { return c.writer.Answer(ctx, callID, result, resultErr) })
}

// WakeCall has the handler of a suspended call run again, as [tenon.Conversation.WakeCall] does.
func (c *Conversation) WakeCall(ctx context.Context, callID string) error {
	return c.change(ctx, func(ctx context.Context) error { return c.writer.WakeCall(ctx, callID) })
}

// Progress records a note on a call that has no result yet. That leaves nothing new to
// do, so it needs neither Temporal nor a worker.
func (c *Conversation) Progress(ctx context.Context, callID, note string) error {
	return c.writer.Progress(ctx, callID, note)
}

// Rewind leaves the last exchange out of later requests, after [tenon.ErrHistory].
func (c *Conversation) Rewind(ctx context.Context) error { return c.change(ctx, c.writer.Rewind) }

// Upgrade gives the conversation the model, system prompt and tools of this fleet's
// configuration, which should be that of the workers.
func (c *Conversation) Upgrade(ctx context.Context) error { return c.change(ctx, c.writer.Upgrade) }

// Fork returns a new conversation that begins with the first n records of this one, as
// [tenon.Conversation.Fork] does. If they leave steps to take, a worker takes them at once,
// with the workers' tools.
func (c *Conversation) Fork(ctx context.Context, n int, opts *tenon.StartOptions) (*Conversation, error) {
	source, err := c.fleet.writer.Load(ctx, c.ID()) // with what the workers have added
	if err != nil {
		return nil, err
	}
	given := *cmp.Or(opts, &tenon.StartOptions{})
	if given.Metadata == nil {
		given.Metadata = source.Metadata()
	}
	start := c.fleet.startOptions(&given)
	return c.fleet.create(ctx, start.ID, func(ctx context.Context) (*tenon.Conversation, error) {
		return source.Fork(ctx, n, start)
	})
}

// Wake has a worker go on from wherever the conversation stands: after Cancel, a
// failure, a raised limit, or a change that was made through a [tenon.Agent]. It does
// no harm at other times.
func (c *Conversation) Wake(ctx context.Context) error {
	return c.fleet.signal(ctx, c.ID(), notice{})
}

// Stop ends the run for good, as [tenon.Conversation.Stop] does: a side effect in flight
// finishes, other calls are closed, sub-agents stop, and only a new message makes the
// conversation go on. It returns once that is recorded, also if Temporal or the workers are
// down. [Conversation.Wait] returns once the work has stopped.
func (c *Conversation) Stop(ctx context.Context, d tenon.Decision) error {
	if err := c.writer.Stop(ctx, d); err != nil {
		return err
	}
	// A worker finds the record by itself. A workflow that waits between two tries would
	// find it only at the next, and there may be no workflow at all.
	ctx, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	_ = c.fleet.temporal.SignalWorkflow(ctx, c.fleet.workflowID(c.ID()), "", noticeSignal, notice{})
	return nil
}

// Cancel stops the work on the conversation as the end of a local run's context
// would, and waits until it has stopped, which takes a worker about two seconds to
// notice. If ctx ends during that wait, the work stops all the same.
// [Conversation.Wake] or a new message takes it up again. With no work going on,
// Cancel does nothing. For a user's stop button, see [Conversation.Stop].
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

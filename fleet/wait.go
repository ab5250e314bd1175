package fleet

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/sdk/temporal"

	"github.com/tenon/tenon"
)

var (
	// ErrCanceled means that [Conversation.Cancel] stopped a conversation.
	ErrCanceled = errors.New("fleet: the conversation was cancelled")

	// ErrStalled means that a conversation has steps left and no workflow to take
	// them: the workflow was terminated, gave up on a failing store, or never knew of a
	// change. [Conversation.Wake] starts one.
	ErrStalled = errors.New("fleet: no workflow is running the conversation")
)

// Wait returns once the workers have nothing more to do for the conversation. Its
// result is never nil. Its error is that of [tenon.Conversation.Resume], such as
// [tenon.ErrPending], or else [ErrCanceled] or [ErrStalled]. The end of ctx ends
// only the wait.
func (c *Conversation) Wait(ctx context.Context) (*tenon.Result, error) {
	reader, err := c.fleet.agent.Load(ctx, c.ID())
	if err != nil {
		return c.lastKnown(), err
	}
	for {
		end, err := c.awaitWorkflow(ctx)
		if err == nil {
			_, err = reader.Refresh(ctx)
		}
		if err != nil {
			return reader.Result(), err
		}
		if final, err := c.verdict(ctx, reader, end); final {
			return reader.Result(), err
		}
	}
}

// An ending is how the latest run of a conversation's workflow ended.
type ending struct {
	outcome
	run     string // empty if Temporal knows of none
	failure error
}

// awaitWorkflow fails only if it cannot find out.
func (c *Conversation) awaitWorkflow(ctx context.Context) (ending, error) {
	var end ending
	run := c.fleet.temporal.GetWorkflow(ctx, c.fleet.workflowID(c.ID()), "")
	err := run.Get(ctx, &end.outcome)
	switch _, ended := errors.AsType[*temporal.WorkflowExecutionError](err); {
	case ctx.Err() != nil:
		return end, ctx.Err()
	case isNotFound(err):
		return end, nil
	case err != nil && !ended:
		return end, fmt.Errorf("fleet: waiting for conversation %q: %w", c.ID(), err)
	}
	end.run, end.failure = run.GetRunID(), err
	return end, nil
}

// verdict says why the conversation is at rest, given a reader that was refreshed
// after the workflow ended. It is not final if another has begun since.
func (c *Conversation) verdict(ctx context.Context, reader *tenon.Conversation, end ending) (final bool, err error) {
	err = reader.Err()
	if _, unusable := errors.AsType[*tenon.ReplyError](err); unusable || errors.Is(err, tenon.ErrPending) || reader.Result().State == tenon.StateDone {
		return true, err
	}
	latest, failure := c.fleet.temporal.DescribeWorkflowExecution(ctx, c.fleet.workflowID(c.ID()), "")
	if failure != nil && !isNotFound(failure) {
		return true, fmt.Errorf("fleet: waiting for conversation %q: %w", c.ID(), failure)
	}
	limit, limited := errors.AsType[*tenon.LimitError](err)
	switch {
	case failure == nil && latest.GetWorkflowExecutionInfo().GetExecution().GetRunId() != end.run:
		return false, nil
	case temporal.IsCanceledError(end.failure):
		return true, ErrCanceled
	case end.failure != nil:
		return true, fmt.Errorf("%w: %w", ErrStalled, end.failure)
	case end.API != nil:
		return true, end.API.err()
	case end.Missing:
		return true, fmt.Errorf("%w: the workers on queue %q do not find conversation %q; give them the same store", tenon.ErrNotFound, c.fleet.queue, c.ID())
	case limited && (end.Limit == limit.Limit || end.run == ""):
		return true, limit
	case end.Limit != "":
		return true, &tenon.LimitError{Limit: end.Limit}
	}
	return true, ErrStalled
}

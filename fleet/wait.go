package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/retry"
)

var (
	// ErrCanceled means that [Conversation.Cancel] or [Conversation.Stop] stopped a
	// conversation. After Stop, the error matches [tenon.ErrCanceled] too.
	ErrCanceled = errors.New("fleet: the conversation was cancelled")

	// ErrStalled means that a conversation has steps left and no workflow to take
	// them: the workflow was terminated, gave up on a failing store, or never knew of a
	// change. [Conversation.Wake] starts one.
	ErrStalled = errors.New("fleet: no workflow is running the conversation")
)

// A stoppedError is the error of a conversation whose journal has a cancel.
type stoppedError struct{}

func (stoppedError) Error() string   { return tenon.ErrCanceled.Error() }
func (stoppedError) Unwrap() []error { return []error{tenon.ErrCanceled, ErrCanceled} }

// waitEvery is how often Wait reads the journal, in case Temporal cannot tell it the end.
const waitEvery = 15 * time.Second

// Wait returns once the workers have nothing more to do for the conversation. Its
// result is never nil. Its error is that of [tenon.Conversation.Resume], such as
// [tenon.ErrPending], or else [ErrCanceled] or [ErrStalled]. Once it has read the
// conversation, it outlasts an outage of Temporal or the store. The end of ctx ends
// only the wait.
func (c *Conversation) Wait(ctx context.Context) (*tenon.Result, error) {
	reader, err := c.fleet.agent.Load(ctx, c.ID())
	if err != nil {
		return c.lastKnown(), err
	}
	end := c.awaitRest(ctx, reader)
	return reader.Result(), c.verdict(reader, end)
}

// awaitRest waits until the conversation is at rest, and leaves reader up to date. It
// returns how the last run of the workflow ended, or nil if the journal says enough.
func (c *Conversation) awaitRest(ctx context.Context, reader *tenon.Conversation) *ending {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var ended chan *ending
	for !settled(reader) {
		if ended == nil {
			ended = make(chan *ending, 1)
			go func(ended chan<- *ending) { ended <- c.awaitLatest(ctx) }(ended)
		}
		var end *ending
		select {
		case <-ctx.Done():
			return &ending{unknown: ctx.Err()}
		case end = <-ended:
			ended = nil
		case <-time.After(waitEvery):
		}
		_, err := reader.Refresh(ctx)
		if end == nil || settled(reader) {
			continue
		}
		end.unknown = cmp.Or(err, end.unknown)
		if end.unknown != nil {
			return end
		}
		// Whoever wrote what was just read began a run first, if this one had ended.
		if run, _, err := c.latestRun(ctx); err == nil && run == end.run {
			return end
		}
	}
	return nil
}

// settled reports whether the journal alone shows that no worker can go on. A limit
// does not count, since the workers may have others. Nor does a cancel, after which a
// worker still records what was in flight.
func settled(reader *tenon.Conversation) bool {
	err := reader.Err()
	stopped := is[*tenon.ReplyError](err) || errors.Is(err, tenon.ErrDenied)
	return stopped || errors.Is(err, tenon.ErrPending) || reader.Result().State == tenon.StateDone
}

// An ending is how a run of a conversation's workflow ended.
type ending struct {
	outcome
	run     string // empty if Temporal knows of none
	failure error
	unknown error // why it could not be learned
}

// awaitLatest waits for the end of the latest run, through any outage.
func (c *Conversation) awaitLatest(ctx context.Context) *ending {
	for {
		end := new(ending)
		if end.run, _, end.unknown = c.latestRun(ctx); end.run != "" {
			end = c.awaitRun(ctx, end.run)
		}
		if !isOutage(end.unknown) || !retry.Sleep(ctx, time.Second) {
			return end
		}
	}
}

// latestRun returns "" if there is none, or it is past the namespace's retention.
func (c *Conversation) latestRun(ctx context.Context) (run string, open bool, err error) {
	d, err := c.fleet.temporal.DescribeWorkflow(ctx, c.fleet.workflowID(c.ID()), "")
	if isNotFound(err) {
		return "", false, nil
	} else if err != nil {
		return "", false, temporalError(ctx, err)
	}
	return d.WorkflowExecution.RunID, d.Status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING, nil
}

func (c *Conversation) awaitRun(ctx context.Context, run string) *ending {
	// Told of ctx's deadline, Temporal would report it as its own before ctx does.
	poll, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, stop)()
	end := &ending{run: run}
	err := c.fleet.temporal.GetWorkflow(poll, c.fleet.workflowID(c.ID()), run).
		GetWithOptions(poll, &end.outcome, client.WorkflowRunGetOptions{DisableFollowingRuns: true})
	if _, failed := errors.AsType[*temporal.WorkflowExecutionError](err); failed {
		end.failure = err
	} else if err != nil && !workflow.IsContinueAsNewError(err) && !isNotFound(err) {
		end.unknown = temporalError(ctx, err)
	}
	return end
}

// verdict turns what awaitRest found into the error of Wait.
func (c *Conversation) verdict(reader *tenon.Conversation, end *ending) error {
	limit, limited := errors.AsType[*tenon.LimitError](reader.Err())
	name, parent := reader.AgentName(), reader.Parent()
	switch {
	case end == nil:
		return reader.Err()
	case end.unknown != nil:
		return end.unknown
	case errors.Is(reader.Err(), tenon.ErrCanceled):
		return stoppedError{}
	case parent != "":
		return fmt.Errorf("%w: conversation %q is a sub-agent's; wait for %q", tenon.ErrOtherAgent, c.ID(), parent)
	case temporal.IsCanceledError(end.failure):
		return ErrCanceled
	case end.failure != nil:
		return fmt.Errorf("%w: %w", ErrStalled, end.failure)
	case end.API != nil:
		return end.API.err()
	case end.Hook:
		return fmt.Errorf("%w: the workers' log has the cause, and Wake tries the step again", tenon.ErrHook)
	case end.OtherAgent:
		return fmt.Errorf("%w: the workers on queue %q have another Config.Name than conversation %q (%q) or one of its sub-agents; once they have the right one, call Wake",
			tenon.ErrOtherAgent, c.fleet.queue, c.ID(), name)
	case end.Missing:
		return fmt.Errorf("%w: the workers on queue %q do not find conversation %q; unless it was deleted, give them the same store", tenon.ErrNotFound, c.fleet.queue, c.ID())
	case limited && (end.Limit == limit.Limit || end.run == ""):
		return limit
	case end.Limit != "":
		return &tenon.LimitError{Limit: end.Limit, Unpriced: end.Unpriced}
	}
	return ErrStalled
}

// temporalError matches ctx's error if that is the cause, which Temporal's do not.
func temporalError(ctx context.Context, err error) error {
	return fmt.Errorf("fleet: reaching Temporal: %w", cmp.Or(ctx.Err(), err))
}

func isNotFound(err error) bool { return is[*serviceerror.NotFound](err) }

func isOutage(err error) bool {
	return is[*serviceerror.Unavailable](err) || is[*serviceerror.DeadlineExceeded](err) || is[*serviceerror.ResourceExhausted](err)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	sdk "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/tenon/tenon"
)

// WorkOptions configure a worker. A nil pointer gives the defaults.
type WorkOptions struct {
	// Concurrency is how many conversations the worker advances at once; 100.
	Concurrency int

	// Drain is how long requests and calls that have begun can go on once the worker
	// is told to stop. The default is two minutes, as for one call.
	Drain time.Duration

	_ [0]func() // keeps == from compiling, so that any field can be added
}

const (
	// A worker takes a conversation's steps for this long, or this many, before it asks
	// Temporal again: that spreads the cost of loading the journal, and lets others in.
	sliceTime  = 30 * time.Second
	sliceSteps = 50

	heartbeatEvery = heartbeatTimeout / 3
	busyPoll       = 5 * time.Second // the other process may finish well before the call's deadline
	keepTime       = 5 * time.Minute // for a result that the store does not take: longer than a failover
)

// Work runs the fleet's conversations until ctx ends. Then it finishes the steps
// that have begun, hands their conversations to other workers and returns nil.
// What goes wrong in a conversation is logged by the Temporal client's logger.
func (f *Fleet) Work(ctx context.Context, opts *WorkOptions) error {
	opts = cmp.Or(opts, &WorkOptions{})
	if opts.Concurrency < 0 || opts.Drain < 0 {
		return errors.New("fleet: in WorkOptions, Concurrency and Drain cannot be negative")
	}
	drain := cmp.Or(opts.Drain, 2*time.Minute)
	drained, endDrain := context.WithCancel(context.Background())
	defer endDrain()
	limits := f.agent.Limits()
	b := &backoff{attempts: f.attempts, first: limits.Backoff, maxWait: limits.MaxWait}
	w := &worker{agent: f.agent, backoff: b, stopping: ctx, drained: drained}

	host := sdk.New(f.temporal, f.queue, sdk.Options{
		MaxConcurrentActivityExecutionSize: cmp.Or(opts.Concurrency, 100),
		MaxHeartbeatThrottleInterval:       heartbeatEvery,
		StickyScheduleToStartTimeout:       2 * time.Second,     // a dead worker's workflows move on after this
		WorkerStopTimeout:                  drain + time.Minute, // a step that is cut still records its result
	})
	host.RegisterWorkflowWithOptions(converse, workflow.RegisterOptions{Name: workflowName})
	host.RegisterActivityWithOptions(w.steps, activity.RegisterOptions{Name: activityName})

	stop := make(chan any)
	defer context.AfterFunc(ctx, func() {
		close(stop)
		select {
		case <-time.After(drain):
			endDrain()
		case <-drained.Done():
		}
	})()
	if err := host.Run(stop); err != nil {
		return fmt.Errorf("fleet: the worker on queue %q: %w", f.queue, err)
	}
	return nil
}

type worker struct {
	agent    *tenon.Agent
	backoff  *backoff
	stopping context.Context // once it ends, no step begins
	drained  context.Context // once it ends, steps are cut short
}

// steps is the activity: it advances a conversation for one slice.
func (w *worker) steps(held context.Context, in stepsInput) (outcome, error) {
	ctx, cancel := w.stepContext(held)
	defer cancel()
	go heartbeat(ctx, held)
	slice, endSlice := context.WithTimeout(held, sliceTime)
	defer endSlice()
	defer context.AfterFunc(w.stopping, endSlice)()

	c, err := w.agent.Load(ctx, in.ID)
	for n := 0; err == nil && n < sliceSteps && w.backoff.pass(slice); n++ {
		var res *tenon.Result
		switch res, err = step(ctx, c); {
		case errors.Is(err, tenon.ErrConflict):
			err = nil // someone else moved it, and the next step sees how
		case err == nil && res.State == tenon.StateDone:
			return outcome{}, nil
		case err == nil:
			in.Failures = 0
		}
	}
	if err == nil || ctx.Err() != nil {
		return outcome{More: true, Failures: in.Failures}, nil
	}
	return w.conclude(held, in, err)
}

// stepContext ends when the conversation is cancelled or the drain runs out. It
// outlasts a lost connection to Temporal, which would otherwise cut side effects
// short for nothing: the journal keeps two workers from both taking a step.
func (w *worker) stepContext(held context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(held))
	forget := context.AfterFunc(w.drained, cancel)
	context.AfterFunc(held, func() {
		if temporal.IsCanceledError(context.Cause(held)) {
			cancel()
		}
	})
	return ctx, func() { forget(); cancel() }
}

func heartbeat(ctx, held context.Context) {
	tick := time.NewTicker(heartbeatEvery / 2) // the SDK sends every other one
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			activity.RecordHeartbeat(held)
		case <-ctx.Done():
			return
		case <-held.Done():
			return
		}
	}
}

// step goes on offering the result of a side effect to a store that fails, since no other
// worker could know it. Any other work is left to Temporal's retries: a store that reads
// but does not write would have a request paid for on each try.
func step(ctx context.Context, c *tenon.Conversation) (*tenon.Result, error) {
	res, err := c.Step(ctx)
	if !errors.Is(err, tenon.ErrUnsaved) {
		return res, err
	}
	ctx, cancel := context.WithTimeout(ctx, keepTime)
	defer cancel()
	return res, c.Save(ctx)
}

// isStoreFailure reports whether err is none of the errors that a run itself can end with.
func isStoreFailure(err error) bool {
	switch {
	case is[*tenon.LimitError](err), is[*tenon.ReplyError](err), is[*tenon.APIError](err):
		return false
	case errors.Is(err, tenon.ErrPending), errors.Is(err, tenon.ErrBusy):
		return false
	case errors.Is(err, tenon.ErrConflict), errors.Is(err, tenon.ErrNotFound):
		return false
	}
	return true
}

// conclude turns the error that ended a slice into what the workflow should do.
func (w *worker) conclude(held context.Context, in stepsInput, err error) (outcome, error) {
	log := activity.GetLogger(held)
	if isStoreFailure(err) {
		log.Error("the store failed", "conversation", in.ID, "error", err)
		return outcome{}, errors.New("the store failed; the worker's log has the cause")
	}
	if e, ok := errors.AsType[*tenon.APIError](err); ok {
		if wait, again := w.backoff.failed(e, in.Failures+1); again {
			log.Warn("retrying request", "conversation", in.ID, "attempt", in.Failures+1, "wait", wait, "error", err)
			return outcome{More: true, Wait: wait, Failures: in.Failures + 1}, nil
		}
		log.Error("request failed", "conversation", in.ID, "error", err)
		return outcome{API: newAPIFailure(e)}, nil
	}
	if e, ok := errors.AsType[*tenon.BusyError](err); ok {
		return outcome{More: true, Wait: min(time.Until(e.Until), busyPoll)}, nil
	}
	if e, ok := errors.AsType[*tenon.LimitError](err); ok {
		return outcome{Limit: e.Limit, Unpriced: e.Unpriced}, nil
	}
	return outcome{Missing: errors.Is(err, tenon.ErrNotFound)}, nil // the journal tells the rest
}

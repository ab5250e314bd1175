package tenon

import (
	"bytes"
	"context"
	"errors"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/tenon/tenon/internal/journal"
)

// grace is how long a handler whose context has ended can still return its result.
const grace = 100 * time.Millisecond

// A job is one run of a handler. It has its own goroutine, so it leaves the journal alone.
type job struct {
	conv   *Conversation // for its id and its agent, and to record a late result
	limits *Limits
	tool   *Tool
	plan   journal.Plan
	pool   *pool
	cancel context.CancelFunc
	work   context.Context // the run's, for a sub-agent to learn of a cancel

	decoded atomic.Pointer[decodedInput] // until the handler takes it

	// The handler leaves these for the driver.
	note   atomic.Pointer[string] // the latest on its progress, until it is recorded
	noted  chan<- struct{}
	events chan<- Event
	child  atomic.Pointer[Conversation] // of its sub-agent

	began time.Time
	span  trace.Span

	once         sync.Once
	done         chan struct{}
	begun        bool             // once done: the handler was called
	interruption error            // once done: why a sub-agent has no outcome
	outcome      *journal.Outcome // once done; nil if the call should run again when the run resumes

	// settled is closed once the driver has tried to record the outcome of a call that
	// is not a read. A late result must come after that.
	settled chan struct{}
}

// launch starts a call's handler, or queues it. A read has no deadline yet.
func (r *run) launch(ctx context.Context, call *journal.Call, deadline time.Time) *job {
	c := r.conv
	if r.noted == nil {
		r.noted = make(chan struct{}, 1)
	}
	if call.Child != "" {
		ctx = r.ctx // neither a cancel nor the run's time limit may cut its side effects short
		if r.events == nil && r.yield != nil {
			r.events = make(chan Event)
		}
	}
	j := &job{
		conv: c, limits: c.limits, tool: c.agent.tools[call.Name], plan: call.Plan, pool: &r.pool,
		work: r.work, noted: r.noted, events: r.events, done: make(chan struct{}),
	}
	j.decoded.Store(r.decoded[call.ID])
	delete(r.decoded, call.ID)
	if call.Effect != journal.ReadOnly {
		j.settled = make(chan struct{})
	}
	ctx, j.cancel = context.WithCancel(c.withScope(ctx, call, j))
	r.pool.add(c.limits.Concurrency, func() { j.run(ctx, deadline) })
	return j
}

// run is the one path to a handler. It bounds the handler's time, and recovers from it.
func (j *job) run(parent context.Context, deadline time.Time) {
	defer j.cancel()
	j.began = time.Now()
	if deadline.IsZero() {
		deadline = j.began.Add(j.limits.callTime(j.tool))
	}
	ctx, span := j.conv.startSpan(parent, j.tool.compiled().span)
	j.span = span
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()

	mayBegin, instead := j.plan.MayBegin(parent.Err() != nil, !time.Now().Before(deadline))
	if !mayBegin {
		j.finish(ctx, instead)
		return
	}

	j.begun = true

	// A handler that ignores its context is abandoned.
	stopWatching := context.AfterFunc(ctx, func() {
		select {
		case <-j.done:
		case <-time.After(grace):
			j.finish(ctx, j.cutShort(parent))
		}
	})
	defer stopWatching()

	returned := false
	defer func() { // reached by runtime.Goexit as well as by a panic
		if p := recover(); p != nil {
			j.conv.agent.log.ErrorContext(ctx, "tool panicked", "conversation", j.conv.id, "tool", j.plan.Name, "panic", p, "stack", string(debug.Stack()))
		}
		if !returned {
			j.report(ctx, j.plan.Crashed())
		}
	}()
	out, err := j.tool.handler(ctx, bytes.Clone(j.plan.Input))
	if _, suspends := errors.AsType[*suspension](err); err != nil && ctx.Err() != nil && !suspends {
		returned = true
		j.finish(ctx, j.cutShort(parent))
		return
	}
	if i, ok := errors.AsType[interruption](err); ok {
		returned = true
		j.end(ctx, nil, i.error)
		return
	}
	o := j.conv.vetResult(ctx, j.plan, outcomeOf(j.plan, out, err)) // this runs the program's code too, such as an Error method
	returned = true
	j.report(ctx, o)
}

// cutShort returns the outcome of a handler that was cancelled or timed out.
func (j *job) cutShort(parent context.Context) *journal.Outcome {
	if parent.Err() != nil {
		return j.plan.Cancelled()
	}
	return j.plan.TimedOut(j.limits.callTime(j.tool))
}

// report finishes the job with what its handler gave. If the handler has been abandoned
// by now, the outcome of a side effect is still recorded, as late.
func (j *job) report(ctx context.Context, o *journal.Outcome) {
	if !j.finish(ctx, o) && j.settled != nil && !o.Suspends() {
		<-j.settled
		j.conv.saveLate(ctx, j.limits, o.Record(j.plan.ID))
	}
}

// finish caps o and makes it the job's outcome. It reports false if the job has one already.
func (j *job) finish(ctx context.Context, o *journal.Outcome) (first bool) { return j.end(ctx, o, nil) }

func (j *job) end(ctx context.Context, o *journal.Outcome, interruption error) (first bool) {
	took := time.Since(j.began)
	if o != nil {
		o.Cap(j.limits.resultBytes(j.tool, j.plan))
		o.Took = took
	}
	j.once.Do(func() {
		first = true
		j.outcome, j.interruption = o, interruption
		j.conv.endCallSpan(ctx, j.span, j.plan, o, took)
		j.pool.next()
		close(j.done)
	})
	return first
}

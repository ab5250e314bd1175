package tenon

import (
	"bytes"
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"
)

// grace is how long a handler whose context has ended can still return its result.
const grace = 100 * time.Millisecond

// A job is one run of a handler.
type job struct {
	*Conversation
	plan   plan
	cancel context.CancelFunc

	once    sync.Once
	done    chan struct{}
	outcome *outcome // after done; nil if the call should run again when the run resumes
	skipped bool     // the handler never started

	settled chan struct{} // for a call that is not a read: its first result is recorded
}

// A pool bounds the jobs that run at once, and starts them in order.
type pool struct {
	mu      sync.Mutex
	running int
	queue   []func()
}

func (p *pool) add(limit int, work func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running >= limit {
		p.queue = append(p.queue, work)
		return
	}
	p.running++
	go work()
}

// next passes a finished or abandoned job's place on.
func (p *pool) next() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.queue) == 0 {
		p.running--
		return
	}
	go p.queue[0]()
	p.queue = p.queue[1:]
}

// launch starts a call's handler, or queues it. A read has no deadline yet.
func (r *run) launch(ctx context.Context, p plan, deadline time.Time) *job {
	j := &job{Conversation: r.Conversation, plan: p, done: make(chan struct{})}
	if p.Effect != reads {
		j.settled = make(chan struct{})
	}
	ctx, j.cancel = context.WithCancel(r.withScope(ctx, p))
	r.pool.add(r.agent.limits.Concurrency, func() { j.run(ctx, deadline, r.pool.next) })
	return j
}

func (j *job) recorded() {
	if j.settled != nil {
		close(j.settled)
	}
}

// run is the one path to a handler: it bounds its time, recovers and caps its result.
func (j *job) run(parent context.Context, deadline time.Time, leave func()) {
	defer j.cancel()
	began := time.Now()
	if deadline.IsZero() {
		deadline = began.Add(j.agent.callTime(j.plan.Name))
	}
	ctx, span := j.startSpan(parent, "execute_tool", j.plan.Name)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	finish := func(o *outcome) (first bool) {
		if o != nil {
			o.shrink(j.agent.resultBytes(j.plan.Name))
			o.took = time.Since(began)
		}
		j.once.Do(func() {
			first, j.outcome = true, o
			j.endCall(ctx, span, j.plan, o)
			leave()
			close(j.done)
		})
		return first
	}

	// After its deadline another process may have told the model that the outcome is unknown.
	if parent.Err() != nil || j.plan.Effect != reads && !time.Now().Before(deadline) {
		if j.skipped = true; j.plan.Effect == reads || j.plan.Effect == repeats && parent.Err() != nil {
			finish(nil)
		} else if j.plan.Effect == repeats { // an earlier try may have run
			finish(unknownOutcome(interrupted))
		} else {
			finish(failure("this call was not run: %s before it began.", interrupted))
		}
		return
	}
	defer context.AfterFunc(ctx, func() {
		select {
		case <-j.done:
		case <-time.After(grace):
			finish(j.cutShort(parent))
		}
	})()

	var o *outcome
	gaveUp := false
	defer func() { // also reached by runtime.Goexit
		if p := recover(); p != nil {
			j.agent.log.ErrorContext(ctx, "tool panicked", "conversation", j.id, "tool", j.plan.Name, "panic", p, "stack", string(debug.Stack()))
		}
		if o == nil && !gaveUp {
			o = crashed(j.plan.Effect)
		}
		if !finish(o) && !gaveUp && j.settled != nil {
			<-j.settled
			j.saveLate(ctx, o.record(j.plan.ID))
		}
	}()
	out, err := j.agent.tools[j.plan.Name].handler(ctx, bytes.Clone(j.plan.Input))
	if err != nil && ctx.Err() != nil {
		o, gaveUp = j.cutShort(parent), true
	} else {
		o = newOutcome(j.plan.Effect, out, err)
	}
}

// cutShort returns the outcome of a handler that was cancelled or timed out.
func (j *job) cutShort(parent context.Context) *outcome {
	timeout := fmt.Sprintf("it timed out after %v", j.agent.callTime(j.plan.Name))
	switch cancelled := parent.Err() != nil; {
	case cancelled && j.plan.Effect == writes:
		return unknownOutcome(interrupted)
	case cancelled:
		return nil
	case j.plan.Effect == reads:
		return failure("%s.", timeout)
	}
	return unknownOutcome(timeout)
}

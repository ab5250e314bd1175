package tenon

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"
)

// Send adds a user's message and runs the conversation to its answer.
func (c *Conversation) Send(ctx context.Context, text string, attachments ...Block) (*Result, error) {
	return c.advance(ctx, &run{first: func() ([]*record, error) { return c.userMessage(text, attachments, nil) }})
}

// Resume runs the conversation from wherever it stands. The error is nil only if
// it is done: otherwise it is [ErrPending], [ErrBusy], [ErrConflict], a
// [*LimitError], a [*ReplyError], an [*APIError], the store's or the context's.
// After any of them the conversation can go on.
func (c *Conversation) Resume(ctx context.Context) (*Result, error) {
	return c.advance(ctx, &run{})
}

// Step makes one request, or runs one batch of calls. While there is more to do,
// the result's State is [StateRunning] and the error is nil; otherwise they are
// those of [Conversation.Resume]. No call starts early, so none outlives a step.
func (c *Conversation) Step(ctx context.Context) (*Result, error) {
	return c.advance(ctx, &run{once: true})
}

// Stream is like [Conversation.Resume], and reports what happens. Its last event
// is an [EventEnd], and only that one can come with an error. Leaving the loop
// early cancels the run.
func (c *Conversation) Stream(ctx context.Context) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		r := &run{yield: yield}
		res, err := c.advance(ctx, r)
		if r.yield != nil {
			yield(Event{Kind: EventEnd, Result: res}, err)
		}
	}
}

// A run is the driver: it does the I/O that the journal's decisions call for.
type run struct {
	*Conversation
	first       func() ([]*record, error) // recorded before anything else
	once        bool
	yield       func(Event, error) bool // nil if no one is listening
	checkAnswer func([]byte) error      // beyond the schema

	base   context.Context // outlasts a request, for the reads that start during one
	cancel context.CancelFunc
	pool   pool
	early  map[string]*job // reads that started during their reply

	request *request // the last one, which the next begins with
}

func (c *Conversation) advance(ctx context.Context, r *run) (*Result, error) {
	var res *Result
	err := c.use(ctx, func() error {
		defer func() { res = c.Result() }() // before anyone else can move it
		if r.first != nil {
			if err := c.record(ctx, r.first); err != nil {
				return err
			}
		}
		ctx, span := c.startSpan(ctx, "invoke_agent", "")
		before := c.journal.total
		err := r.drive(ctx, c)
		c.endRun(span, before, err)
		return err
	})
	if res == nil {
		res = c.Result()
	}
	return res, err
}

func (r *run) drive(ctx context.Context, c *Conversation) error {
	r.Conversation, c.driven = c, true
	c.meter.attach(scopeOf(ctx).meter)
	ctx, r.cancel = context.WithCancel(ctx)
	r.base = ctx
	defer func() {
		r.dropEarly()
		r.cancel()
		r.releaseRequest()
	}()
	for steps := 0; ; steps++ {
		d := c.journal.decide(&c.agent.limits, time.Now())
		if d.err != nil || d.state == StateDone || r.once && steps > 0 {
			return d.err
		}
		err := ctx.Err()
		switch {
		case err != nil:
		case d.ask:
			err = r.ask(ctx)
		case d.abandon != nil:
			err = r.settle(ctx, unknownOutcome(interrupted).record(d.abandon.ID))
		default:
			err = r.runCalls(ctx, d.run)
		}
		if err != nil {
			return err
		}
	}
}

// emit must be called from the goroutine that is iterating.
func (r *run) emit(e Event) {
	if r.yield != nil && !r.yield(e, nil) {
		r.yield = nil
		r.cancel()
	}
}

func (r *run) emitCall(kind EventKind, id string) {
	if r.yield != nil {
		call := r.journal.export(r.journal.calls[id])
		if kind == EventCall {
			call.Input, call.Result = slices.Clone(call.Input), nil // what was checked must be what runs
		}
		r.emit(Event{Kind: kind, Call: &call})
	}
}

// settle commits records and reports the results among them, which no handler gave.
func (r *run) settle(ctx context.Context, records ...*record) error {
	if err := r.commit(ctx, records...); err != nil {
		return err
	}
	for _, rec := range records {
		switch {
		case rec.Kind == KindResult:
			r.emitCall(EventCall, rec.Call)
			r.emitCall(EventResult, rec.Call)
		case rec.Kind == KindReply && !rec.Discarded && r.yield != nil:
			r.emit(Event{Kind: EventReply, Text: joinText(decodeBlocks(rec.Content), ""), Usage: r.journal.usage})
		}
	}
	return nil
}

// withTimeLimit ends ctx when the run's time is up.
func (r *run) withTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := r.agent.limits.Time
	if limit < 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit-r.journal.elapsed, &LimitError{"Time", limit})
}

// outOfTime reports whether ctx, from withTimeLimit, ended for that limit alone.
func (r *run) outOfTime(ctx context.Context) bool { return ctx.Err() != nil && r.base.Err() == nil }

// stopped returns why ctx ended: a limit, or the context's error with any cause.
func stopped(ctx context.Context) error {
	cause := context.Cause(ctx)
	if _, limit := errors.AsType[*LimitError](cause); limit || errors.Is(cause, ctx.Err()) {
		return cause
	}
	return fmt.Errorf("%w: %w", ctx.Err(), cause)
}

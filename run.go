package tenon

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/journal"
)

// Send adds a user's message and runs the conversation to its answer.
func (c *Conversation) Send(ctx context.Context, text string, attachments ...Block) (*Result, error) {
	message := func() ([]*journal.Record, error) { return c.userMessage(text, attachments, nil) }
	return c.advance(ctx, &run{first: message})
}

// Resume runs the conversation from wherever it stands. The error is nil only if
// it is done: otherwise it is [ErrPending], [ErrBusy], [ErrConflict], a
// [*LimitError], a [*ReplyError], an [*APIError], [ErrUnsaved], the store's or the
// context's. After any of them the conversation can go on.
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

// A run is the driver: it does the I/O that the journal's decisions call for. All its
// methods run on the caller's goroutine, which holds the conversation's inUse.
type run struct {
	conv       *Conversation
	first      builder                 // of what is recorded before anything else; may be nil
	once       bool                    // it takes one step
	yield      func(Event, error) bool // nil if no one is listening
	answerType reflect.Type            // that an answer must decode into, for Ask

	ctx    context.Context // outlasts a request, for the reads that start during one
	cancel context.CancelFunc
	pool   pool
	early  map[string]*job // the reads that started during their reply, by the ids of their calls

	request backend.Request
	shown   bool // the listener has text of a reply that is not recorded yet
}

// advance is the whole of a method that runs the conversation.
func (c *Conversation) advance(ctx context.Context, r *run) (*Result, error) {
	r.conv = c
	var res *Result
	err := c.use(ctx, func() error {
		defer func() { res = c.Result() }() // before anyone else can move it
		if r.first != nil {
			if err := c.record(ctx, r.first); err != nil {
				return err
			}
		}
		ctx, span := c.startRunSpan(ctx)
		before := c.journal.Total
		err := r.drive(ctx)
		endRunSpan(span, c.journal.Total.Minus(before), err)
		return err
	})
	if res == nil {
		res = c.Result()
	}
	return res, err
}

// begin prepares the run for requests and calls.
func (r *run) begin(ctx context.Context) {
	c := r.conv
	c.driven = true
	c.meter.attach(scopeOf(ctx), c.agent.bounds(c.limits, c.journal))
	r.ctx, r.cancel = context.WithCancel(ctx)
}

// end stops whatever the run has left going.
func (r *run) end() {
	r.dropEarly()
	r.cancel()
}

// drive follows the journal's decisions until there is nothing to do.
func (r *run) drive(ctx context.Context) error {
	r.begin(ctx)
	defer r.end()
	c := r.conv
	for steps := 0; ; steps++ {
		d := c.decide(c.journal)
		err := errorOf(d)
		if err == nil && (d.Action == journal.Finish || r.once && steps > 0) {
			return nil
		}
		if err == nil {
			err = r.act(d)
		}
		if err != nil {
			r.retract(err.Error())
			return err
		}
	}
}

// act does what a decision says.
func (r *run) act(d journal.Decision) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	switch d.Action {
	case journal.AskModel:
		return r.askModel()
	case journal.AbandonCall:
		return r.settle(d.Calls[0].Abandon())
	case journal.RunCalls:
		return r.runCalls(d.Calls)
	}
	return fmt.Errorf("tenon: the driver cannot %v, and errorOf gives no reason", d.Action)
}

func (r *run) emit(e Event) {
	if r.yield != nil && !r.yield(e, nil) {
		r.yield = nil
		r.cancel()
	}
}

// emitCall reports that a call is being run or refused.
func (r *run) emitCall(id string) {
	if r.yield != nil {
		r.emit(callEvent(r.conv.journal.Call(id)))
	}
}

func (r *run) emitResult(id string) {
	if r.yield != nil {
		r.emit(resultEvent(r.conv.journal.Call(id)))
	}
}

// retract tells the listener to forget the text of a reply that will not be recorded.
func (r *run) retract(why string) {
	if r.shown {
		r.shown = false
		r.emit(Event{Kind: EventDiscard, Text: why})
	}
}

// settle commits records that no handler gave, and reports the replies and results among them.
func (r *run) settle(records ...*journal.Record) error {
	if err := r.conv.commit(r.ctx, records...); err != nil {
		return err
	}
	for _, rec := range records {
		switch {
		case r.yield == nil:
		case rec.Kind == journal.KindResult:
			r.emitCall(rec.Call)
			r.emitResult(rec.Call)
		case rec.Kind == journal.KindReply && !rec.Discarded:
			r.shown = false
			r.emit(replyEvent(rec, r.conv.journal))
		}
	}
	return nil
}

// withTimeLimit returns a context that also ends when the run's time is up.
func (r *run) withTimeLimit() (context.Context, context.CancelFunc) {
	limit := r.conv.limits.Time
	if limit < 0 {
		return context.WithCancel(r.ctx)
	}
	return context.WithTimeoutCause(r.ctx, limit-r.conv.journal.Run.Elapsed, &LimitError{Limit: "Time", value: limit})
}

// outOfTime reports whether ctx, from withTimeLimit, ended for that limit alone.
func (r *run) outOfTime(ctx context.Context) bool { return ctx.Err() != nil && r.ctx.Err() == nil }

// stopped returns why ctx ended: a limit, or the context's error with any cause.
func stopped(ctx context.Context) error {
	cause := context.Cause(ctx)
	if _, limit := errors.AsType[*LimitError](cause); limit || errors.Is(cause, ctx.Err()) {
		return cause
	}
	return fmt.Errorf("%w: %w", ctx.Err(), cause)
}

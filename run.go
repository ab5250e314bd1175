package tenon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/handover"
	"github.com/tenon/tenon/internal/journal"
)

// Send adds a user's message and runs the conversation to its answer.
func (c *Conversation) Send(ctx context.Context, text string, attachments ...Block) (*Result, error) {
	return c.advance(ctx, &run{first: c.messageBuilder(ctx, text, attachments, nil)})
}

// Resume runs the conversation from wherever it stands. The error is nil only if
// it is done: otherwise it is [ErrPending], [ErrBusy], [ErrConflict], a
// [*LimitError], a [*ReplyError], an [*APIError], [ErrCanceled], [ErrDenied], [ErrHook],
// [ErrOtherAgent], [ErrUnsaved], the store's or the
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
	left       bool                    // the listener has left its loop
	answerType reflect.Type            // that an answer must decode into, for Ask

	ctx          context.Context // outlasts a request, for the reads that start during one
	cancel       context.CancelFunc
	work         context.Context // like ctx, and a cancel ends it too, where it lets a side effect finish
	timeLimit    timeLimit
	stopWatching func() bool
	noted        chan struct{} // a handler has a note on its progress
	events       chan Event    // of sub-agents; nil if no one listens
	pool         pool
	early        map[string]*job          // the reads that started during their reply, by the ids of their calls
	decoded      map[string]*decodedInput // of the last reply's calls that have not started, by their ids

	fallback int  // which model it asks: 0 for the opening's, and then the agent's fallbacks
	upgraded bool // it has seen to Config.AutoUpgrade
	request  backend.Request
	shown    bool // the listener has text of a reply that is not recorded yet
}

// advance is the whole of a method that runs the conversation.
func (c *Conversation) advance(ctx context.Context, r *run) (res *Result, err error) {
	if err := c.acquire(ctx); err != nil {
		return c.Result(), err
	}
	released := false
	defer func() {
		if !released { // a listener has panicked, or the run has failed
			c.release(ctx)
		}
	}()
	r.conv = c
	r.fallback, c.fallback = c.fallback, 0
	for {
		err = r.advance(ctx)
		res = c.Result() // before anyone else can move it
		if r.once && err == nil && res.State == StateRunning {
			c.fallback = r.fallback
		}
		atRest := errors.Is(err, ErrPending) || err == nil || res.State == StateStopped && r.first == nil
		if !atRest || r.once || r.left {
			return res, err
		}
		// Whoever gave input in the run's last moments was not told to resume.
		released = c.tryRelease()
		if released {
			return res, err
		}
	}
}

func (r *run) advance(ctx context.Context) error {
	c := r.conv
	if err := c.catchUp(ctx); err != nil {
		return err
	}
	if err := c.checkOwner(); err != nil {
		return err
	}
	if r.first != nil {
		if err := c.record(ctx, r.first); err != nil {
			return err
		}
		r.first = nil
	}
	ctx, span := c.startRunSpan(ctx)
	before := c.journal.Total
	err := r.drive(ctx)
	endRunSpan(span, c.journal.Total.Minus(before), err)
	return err
}

// begin prepares the run for requests and calls.
func (r *run) begin(ctx context.Context) {
	c := r.conv
	c.driven = true
	c.meter.attach(scopeOf(ctx), c.agent.bounds(c.limits, c.journal))
	r.ctx, r.cancel = context.WithCancel(ctx)
	r.renewWork()
	r.decoded = map[string]*decodedInput{}
	if c.store != nil {
		r.stopWatching = r.watchForCancel()
	}
}

// end stops whatever the run has left going.
func (r *run) end() {
	r.dropEarly()
	r.cancel()
	if r.stopWatching != nil {
		r.stopWatching()
	}
}

// drive follows the journal's decisions until there is nothing to do.
func (r *run) drive(ctx context.Context) error {
	r.begin(ctx)
	defer r.end()
	c := r.conv
	stepped := false
	for {
		d := c.decide(c.journal)
		err := errorOf(d)
		if err == nil && (d.Action == journal.Finish || r.once && stepped) {
			return nil
		}
		if err == nil {
			err = r.act(d)
		}
		if wasCanceled(r.work) && (err == nil || errors.Is(err, ErrCanceled) && d.Cancel == nil) {
			r.dropEarly()
			err = c.sync(r.ctx) // for the next decision to see the cancel, and any message after it
			r.renewWork()
		}
		if err != nil {
			r.retract(err.Error())
			return err
		}
		stepped = stepped || d.Action != journal.Deliver && d.Action != journal.DetachCalls
	}
}

// act does what a decision says.
func (r *run) act(d journal.Decision) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	if err := handover.Check(r.ctx, cmp.Or(r.conv.top, r.conv.id)); err != nil {
		return err
	}
	switch d.Action {
	case journal.AskModel:
		return r.askModel()
	case journal.AbandonCall, journal.DetachCalls, journal.Deliver:
		return r.settle(r.conv.journal.RecordsFor(d)...)
	case journal.RunCalls:
		return r.runCalls(d.Calls)
	}
	return fmt.Errorf("tenon: the driver cannot %v, and errorOf gives no reason", d.Action)
}

func (r *run) emit(e Event) {
	if r.yield != nil && !r.yield(e, nil) {
		r.yield, r.left = nil, true
		r.cancel()
	}
}

// emitCall reports that a call is being run or refused.
func (r *run) emitCall(id string) {
	if r.yield != nil {
		r.emit(callEvent(r.conv.journal.Call(id)))
	}
}

// retract tells the listener to forget the text of a reply that will not be recorded.
func (r *run) retract(why string) {
	if r.shown {
		r.shown = false
		r.emit(Event{Kind: EventDiscard, Text: why})
	}
}

// settle commits records that no handler gave, and reports them.
func (r *run) settle(records ...*journal.Record) error {
	records, err := r.commit(records...)
	r.report(records)
	return err
}

// report gives the listener the events of records that were just committed.
func (r *run) report(records []*journal.Record) {
	for _, record := range records {
		if r.yield == nil {
			return
		}
		if record.Kind == journal.KindReply && (!record.Discarded || record.Interrupted) {
			r.shown = false // its text is there to stay
		}
		for _, e := range eventsOf(record, r.conv.journal) {
			r.emit(e)
		}
	}
}

// stopped returns why ctx ended: a limit, or the context's error with any cause.
func stopped(ctx context.Context) error {
	cause := context.Cause(ctx)
	if _, limit := errors.AsType[*LimitError](cause); limit || errors.Is(cause, ctx.Err()) || errors.Is(cause, ErrCanceled) {
		return cause
	}
	return fmt.Errorf("%w: %w", ctx.Err(), cause)
}

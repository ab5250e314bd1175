package tenon

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tenon/tenon/internal/journal"
)

// A task is the input of a sub-agent.
type task struct {
	Task string `json:"task" desc:"What to do, with all that is needed for it. The agent sees nothing else of this conversation."`
}

// AsTool returns a tool that gives a task to the agent, and returns its answer.
//
// Each call is a conversation of its own, in the caller's store and with the caller's
// metadata. It is as durable as the caller's, and only the caller runs it. When it waits,
// its calls appear in the caller's [Result.Pending], and are decided there. A cancel reaches
// it. Its events come in the caller's stream as [EventChild], and its usage counts once
// toward the caller's usage and limits, and is told apart in [Call.Usage].
//
// The tool is [Idempotent], as its conversation only ever goes on. So its calls run one at a
// time. If the agent changes nothing, make it [ReadOnly] for them to run side by side.
func (a *Agent) AsTool(name, description string, opts ...Option) *Tool {
	const forever = 100 * 365 * 24 * time.Hour // the agent's own limits bound it
	own := Option{func(s *settings) { s.child = a }}
	return Func(name, description, delegate, slices.Concat([]Option{own, Idempotent(), Timeout(forever)}, opts)...)
}

// childID returns the id of the conversation of a call's sub-agent.
func childID(parent, call string) string {
	return fmt.Sprintf("sub-%.12x", sha256.Sum256([]byte(parent+"\x00"+call)))
}

// An interruption is a fault that ends the run and leaves the call to run again, as the
// model could do nothing about it.
type interruption struct{ error }

func (i interruption) Unwrap() error { return i.error }

// delegate is the handler of every sub-agent.
func delegate(ctx context.Context, in task) (string, error) {
	s := scopeOf(ctx)
	child, err := s.job.conv.startChild(ctx, s)
	if err != nil {
		return "", interruption{err}
	}
	s.job.child.Store(child)
	if err := child.update(ctx, child.firstMessage(ctx, in.Task)); err != nil {
		return answerOf(child.Result(), err)
	}

	// Whoever cancels from now on finds a child to stop. Anyone who came sooner did not.
	if s.job.conv.store != nil {
		s.job.conv.lookForCancel(ctx)
	}
	if wasCanceled(s.job.work) {
		if err := child.Stop(ctx, Decision{}); err != nil {
			return "", interruption{err}
		}
	}

	// A cancel must let the child's side effects finish, so it does not end ctx.
	stopWatching := context.AfterFunc(s.job.work, func() {
		if wasCanceled(s.job.work) {
			_ = child.Stop(ctx, Decision{}) // if this fails, the canceller's own try remains
		}
	})
	defer stopWatching()

	for {
		res, err := child.advance(ctx, &run{yield: s.job.relay(ctx)})
		if errors.Is(err, ErrUnsaved) && child.Save(ctx) == nil {
			continue
		}
		if busy, ok := errors.AsType[*BusyError](err); ok { // for Answer to find the call from above
			busy.Call.ID = journal.NestedID(s.plan.ID, busy.Call.ID)
		}
		return answerOf(res, err)
	}
}

// firstMessage returns a builder of a child's message, unless the child has it already.
func (c *Conversation) firstMessage(ctx context.Context, text string) builder {
	return func() ([]*journal.Record, error) {
		if len(c.journal.Records) > 1 {
			return nil, nil
		}
		m, err := c.vetMessage(ctx, text, nil)
		if err != nil {
			return nil, err
		}
		return c.userMessage(m, nil)
	}
}

// answerOf turns the end of a sub-agent's run into what its handler returns.
func answerOf(res *Result, err error) (string, error) {
	_, limited := errors.AsType[*LimitError](err)
	_, unusable := errors.AsType[*ReplyError](err)
	failed, _ := errors.AsType[*APIError](err)
	isStopped := limited || errors.Is(err, ErrCanceled) || errors.Is(err, ErrDenied)
	isStuck := errors.Is(err, ErrHistory) || failed != nil && failed.final
	isOver := isStopped || isStuck || unusable
	switch {
	case err == nil && res.Empty:
		return "", errors.New("the agent finished without an answer")
	case err == nil && res.Text == "" && len(res.Calls) > 0: // a tool ended its run
		return res.Calls[len(res.Calls)-1].Result.Text(), nil
	case err == nil:
		return res.Text, nil
	case errors.Is(err, ErrPending):
		return "", &suspension{nested: res.pending}
	case isOver || errors.Is(err, journal.ErrEmptyMessage):
		return "", fmt.Errorf("the agent stopped before its answer, and may have done part of the task: %v", err) //nolint:errorlint // It is text for the model, and no fault of this run.
	}
	return "", interruption{err}
}

// startChild returns the conversation of a call's sub-agent, which it starts if it has to.
func (c *Conversation) startChild(ctx context.Context, s *scope) (*Conversation, error) {
	child, err := c.loadChild(ctx, s.plan)
	if !errors.Is(err, ErrNotFound) {
		return child, err
	}
	child = c.childOf(s.plan)
	opening := child.agent.openingRecord(child.agent.opening, s.metadata)
	opening.Origin = &journal.Origin{Agent: child.agent.name, Parent: c.id, AllTools: true}
	if err := child.commit(ctx, opening); err != nil {
		return nil, err
	}
	if c.store == nil {
		c.children.Store(child.id, child)
	}
	return child, nil
}

// loadChild returns ErrNotFound if the sub-agent has not begun.
func (c *Conversation) loadChild(ctx context.Context, p journal.Plan) (*Conversation, error) {
	if child, ok := c.children.Load(p.Child); ok {
		return child.(*Conversation), nil
	}
	child := c.childOf(p)
	if err := child.sync(ctx); err != nil {
		return nil, err
	}
	if child.stored == 0 {
		return nil, fmt.Errorf("%w: the conversation of call %s", ErrNotFound, p.ID)
	}
	return child, nil
}

// childOf returns an empty Conversation for a call's sub-agent. If this program lacks the
// tool, it has the caller's agent, which will do for recording input.
func (c *Conversation) childOf(p journal.Plan) *Conversation {
	a := c.agent.recorder()
	if t := c.agent.tools[p.Name]; t != nil && t.child != nil {
		a = t.child
	}
	child := a.conversation(p.Child)
	child.store, child.inner = c.store, true
	child.top = cmp.Or(c.top, c.id)
	child.meter.delegated = true
	return child
}

// recorder returns an agent like a that has no tools and no hooks.
func (a *Agent) recorder() *Agent {
	bare := *a
	bare.tools, bare.order, bare.hooks = nil, nil, Hooks{}
	return &bare
}

// inputOn is like input, for input on one call. If that is a sub-agent's, the input goes
// to its conversation. Then, if wake is set, the sub-agent's own call is woken.
func (c *Conversation) inputOn(ctx context.Context, id string, wake bool, build func(*Conversation, string) ([]*journal.Record, error)) error {
	var parent *journal.Plan
	var innerID string
	err := c.input(ctx, func(c *Conversation) (_ []*journal.Record, err error) {
		call, inner, err := c.journal.Delegate(id)
		if err != nil {
			return nil, err
		}
		if call == nil {
			return build(c, id)
		}
		parent, innerID = new(call.Plan), inner
		return nil, nil
	})
	if err != nil || parent == nil {
		return err
	}
	child, err := c.loadChild(ctx, *parent)
	if err != nil {
		return err
	}
	err = child.inputOn(ctx, innerID, wake, build)

	// After a conflict too, since whoever came first may have died between the two writes.
	if !wake || err != nil && !errors.Is(err, ErrConflict) {
		return err
	}
	wakeErr := c.input(ctx, func(c *Conversation) ([]*journal.Record, error) {
		isListed := slices.ContainsFunc(c.journal.Pending(), func(call *journal.Call) bool { return call.ID == id })
		isOver := c.journal.Call(parent.ID).Status == journal.Finished // a run may have taken the input in already
		if isOver || err != nil && !isListed {
			return nil, nil
		}
		return c.journal.Wake(parent.ID, id)
	})
	return cmp.Or(err, wakeErr)
}

// cancelChild returns the builder of a record of what the sub-agent has used, as its
// handler may never run again. If it has not begun, that builds nothing.
func (c *Conversation) cancelChild(ctx context.Context, p journal.Plan, d Decision) (func(*Conversation) ([]*journal.Record, error), error) {
	var total journal.Usage
	child, err := c.loadChild(ctx, p)
	if err == nil {
		err = child.Stop(ctx, d)
		total = child.recordedTotal()
	}
	if err != nil && !errors.Is(err, ErrNotFound) {
		return nil, fmt.Errorf("tenon: the sub-agent %s may still be at work: %w", p.Name, err)
	}
	return func(c *Conversation) ([]*journal.Record, error) {
		spending := journal.Spending(p.ID, total)
		spending.Input = true
		records, _ := c.journal.Reconcile([]*journal.Record{spending})
		return records, nil
	}, nil
}

// dismissChildren cancels the sub-agents whose calls the records have closed, since no
// one waits for them now, and another process may still be running one. The caller is the
// user of c. The records stand whatever happens, so a failure is only logged.
func (c *Conversation) dismissChildren(ctx context.Context, records []*journal.Record) {
	for _, r := range records {
		closes := r.Kind == journal.KindResult && !r.Late && !r.Input
		if !closes || c.journal.Call(r.Call).Child == "" {
			continue
		}
		count, err := c.cancelChild(ctx, c.journal.Call(r.Call).Plan, Decision{})
		if err == nil {
			err = c.record(ctx, func() ([]*journal.Record, error) { return count(c) })
		}
		if err != nil {
			c.agent.log.WarnContext(ctx, "sub-agent not cancelled", "conversation", c.id, "call", r.Call, "error", err)
		}
	}
}

func (c *Conversation) recordedTotal() journal.Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.committed().Total
}

// relay returns the listener of a sub-agent, which passes its events on to the driver.
// It returns nil if no one listens there.
func (j *job) relay(ctx context.Context) func(Event, error) bool {
	if j.events == nil {
		return nil
	}
	return func(e Event, _ error) bool {
		select {
		case j.events <- Event{Kind: EventChild, Call: new(exportPlan(j.plan)), Child: &e}:
		case <-ctx.Done():
		}
		return true
	}
}

package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/question"
)

// A transcript is what people are shown of a conversation and its sub-agents, as one list of
// events that both protocols translate. Each request has its own. All its ids follow from
// the records, so every process gives the same.
type transcript struct {
	agent   *tenon.Agent
	top     *thread
	threads map[string]*thread // by the id of the sub-agent's call, or "" for top
	calls   map[string]*call
	events  []event

	lastMessage *message // that the model has got
	rewoundAt   int      // how many events there were at the last rewind
}

// A thread is one of the transcript's conversations.
type thread struct {
	id     string
	conv   *tenon.Conversation // nil until a sub-agent has begun
	caller *call               // nil for the top one
	stale  bool                // the store may have more records
	unread []tenon.Record

	position   int // of the first unread record
	replies    int // that are shown
	afterReply int // the position after the last of those
	posts      []*message
	holds      []*hold        // that wait for a person
	withheld   []tenon.Record // the reply that does, and the results of its calls that were refused
	calls      []*call
	children   []*thread // of the calls that have no result yet
}

func newTranscript(agent *tenon.Agent, c *tenon.Conversation) *transcript {
	top := &thread{id: c.ID(), conv: c}
	return &transcript{agent: agent, top: top, threads: map[string]*thread{"": top}, calls: map[string]*call{}}
}

// nextReply returns the thread's next reply, with nothing in it.
func (th *thread) nextReply() *reply {
	return &reply{id: nestedID(idOf(th.caller), fmt.Sprint("reply-", th.replies+1)), caller: th.caller}
}

// endOfTime is after every record.
var endOfTime = time.Unix(1<<40, 0)

// refresh adds the events of what the store has more.
func (t *transcript) refresh(ctx context.Context) error {
	t.top.stale = true
	return t.catchUp(ctx)
}

// catchUp adds the events of the records that the top conversation knows, and those of its sub-agents.
func (t *transcript) catchUp(ctx context.Context) error {
	t.top.markChildrenStale()
	if !t.top.stale {
		t.top.unread = t.top.conv.HistoryFrom(t.top.position)
	}
	return t.read(ctx, t.top, endOfTime)
}

func (th *thread) markChildrenStale() {
	for _, child := range th.children {
		child.stale = true
		child.markChildrenStale()
	}
}

// read takes a thread's records up to a time, and those of its sub-agents in between.
func (t *transcript) read(ctx context.Context, th *thread, until time.Time) error {
	if err := t.fetch(ctx, th); err != nil {
		return err
	}
	for len(th.unread) > 0 && !th.unread[0].Time.After(until) {
		r := th.unread[0]
		for _, child := range th.children {
			before := r.Time
			if r.Kind == tenon.KindResult && t.callOf(th, r) == child.caller {
				before = endOfTime // whatever their clocks say
			}
			if err := t.read(ctx, child, before); err != nil {
				return err
			}
		}
		th.unread = th.unread[1:]
		t.take(th, r)
		th.position++
	}
	for _, child := range th.children {
		if err := t.read(ctx, child, until); err != nil {
			return err
		}
	}
	return nil
}

func (t *transcript) fetch(ctx context.Context, th *thread) (err error) {
	if !th.stale {
		return nil
	}
	if th.conv == nil {
		th.conv, err = t.agent.Load(ctx, th.id)
	} else {
		_, err = th.conv.Refresh(ctx)
	}
	if err != nil && !errors.Is(err, tenon.ErrNotFound) {
		return err
	}
	th.stale = false
	if th.conv != nil {
		th.unread = th.conv.HistoryFrom(th.position)
	}
	return nil
}

func (t *transcript) add(e event) {
	e.position = t.top.position
	t.events = append(t.events, e)
}

// callOf returns the call that a record is about. It is nil for one of a reply that is not shown.
func (t *transcript) callOf(th *thread, r tenon.Record) *call {
	if len(r.Calls) == 0 {
		return nil
	}
	return t.calls[nestedID(idOf(th.caller), r.Calls[0].ID)]
}

func (t *transcript) take(th *thread, r tenon.Record) {
	switch r.Kind {
	case tenon.KindPost:
		th.posts = append(th.posts, &message{messageID(r, th.position), r.Content})
	case tenon.KindUser:
		t.takeMessage(th, r)
	case tenon.KindReply:
		isSentBack := len(th.unread) > 0 && th.unread[0].Correction
		switch {
		case r.Unsent && !r.Interrupted, isSentBack:
		case r.Withheld:
			th.withheld = []tenon.Record{r}
		default:
			t.takeReply(th, r)
		}
	case tenon.KindHold:
		t.takeHold(th, r.Calls[0])
	case tenon.KindCancel:
		t.withdrawHolds(th)
	case tenon.KindRewind:
		t.withdrawHolds(th)
		t.rewoundAt = len(t.events)
	default:
		t.takeAboutCall(th, r)
	}
}

func (t *transcript) takeAboutCall(th *thread, r tenon.Record) {
	switch c := t.callOf(th, r); {
	case c != nil && c.result == nil:
		t.takeChange(th, c, r)
	case c == nil && r.Kind == tenon.KindResult && th.withheld != nil:
		th.withheld = append(th.withheld, r)
	}
}

// endsRewound reports whether the last message has been left out, with no answer.
func (t *transcript) endsRewound() bool {
	return t.rewoundAt > 0 && t.rewoundAt == len(t.events) && t.events[t.rewoundAt-1].message != nil
}

func (t *transcript) takeMessage(th *thread, r tenon.Record) {
	if r.Correction {
		return
	}
	m := &message{messageID(r, th.position), r.Content}
	if r.Posted {
		m, th.posts = th.posts[0], th.posts[1:]
	} else {
		t.withdrawHolds(th)
	}
	if th == t.top { // a sub-agent's is the input of its call
		t.lastMessage = m
		t.add(event{message: m})
	}
}

func (t *transcript) takeReply(th *thread, r tenon.Record) {
	shown := th.nextReply()
	shown.thinking, shown.text = thinkingOf(r.Content), textOf(r.Content, "")
	shown.position = t.top.position
	th.replies++
	th.afterReply = th.position + 1
	t.add(event{reply: shown})
	for _, made := range r.Calls {
		c := t.newCall(th, made, shown)
		c.input = made.Input
		shown.calls = append(shown.calls, c)
		if made.Child != "" {
			t.threads[c.id] = &thread{id: made.Child, caller: c, stale: true}
			th.children = append(th.children, t.threads[c.id])
		}
	}
}

func (t *transcript) newCall(th *thread, made tenon.Call, in *reply) *call {
	c := &call{id: nestedID(idOf(th.caller), made.ID), name: made.Name, caller: th.caller, reply: in, after: t.lastMessage, asks: made.NeedsApproval}
	t.calls[c.id] = c
	th.calls = append(th.calls, c)
	t.add(event{call: c})
	return c
}

// takeChange takes a record about a call.
func (t *transcript) takeChange(th *thread, c *call, r tenon.Record) {
	switch r.Kind {
	case tenon.KindEdit:
		c.input, c.isEdited = r.Calls[0].Input, true
	case tenon.KindApproval:
		c.asks, c.approved, c.reason = false, new(!r.Denied), r.Decision.Reason
	case tenon.KindProgress, tenon.KindSuspend:
		if r.Note == "" {
			return
		}
		c.progress = question.Brief(r.Note)
	case tenon.KindResult:
		t.finish(th, c, c.shownOf(r.Calls[0].Result))
		return
	default:
		return
	}
	if c.isStep() {
		t.decideHold(th, c)
		return
	}
	t.add(event{call: c})
}

// finish gives a call its result. What its sub-agent has left open will never be shown one.
func (t *transcript) finish(th *thread, c *call, result *tenon.CallResult) {
	if child := t.threads[c.id]; child != nil {
		for _, inner := range child.calls {
			if inner.result == nil {
				t.finish(child, inner, &tenon.CallResult{IsError: true})
			}
		}
		th.children = slices.DeleteFunc(th.children, func(other *thread) bool { return other == child })
		delete(t.threads, c.id)
	}
	c.asks, c.result = false, result
	t.add(event{call: c, isResult: true})
}

package chat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tenon/tenon"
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
}

// An event has one of its pointers set.
type event struct {
	message  *message // the model has got it
	reply    *reply   // it is recorded
	call     *call    // it is new, or has changed; the call is as it stands now
	isResult bool     // the change is that the call has finished
	position int      // of the top conversation's record that it came with or before
}

// A message is a user's.
type message struct {
	id     string
	blocks []tenon.Block
}

// A reply is the model's, to the user or as a sub-agent.
type reply struct {
	id             string
	caller         *call // that the sub-agent runs, or nil
	position       int   // as of its event; 0 until it is recorded
	thinking, text string
	calls          []*call
}

// A call is a tool's, or a step that a hook holds.
type call struct {
	id     string // as the top conversation knows it
	name   string
	input  json.RawMessage
	caller *call  // that the sub-agent which made it runs, or nil
	reply  *reply // that made it; nil for a step

	asks     bool  // for approval, and has no decision yet
	approved *bool // nil without a decision
	isEdited bool
	reason   string
	progress string
	result   *tenon.CallResult
}

func (c *call) isStep() bool   { return c.reply == nil }
func (c *call) isDenied() bool { return c.approved != nil && !*c.approved }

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
	heldPosts  map[*call]*message
	withheld   *tenon.Record // the reply that waits for a person
	calls      []*call
	children   []*thread // of the calls that have no result yet
}

func newTranscript(agent *tenon.Agent, c *tenon.Conversation) *transcript {
	top := &thread{id: c.ID(), conv: c}
	return &transcript{agent: agent, top: top, threads: map[string]*thread{"": top}, calls: map[string]*call{}}
}

// nestedID returns the id by which the top conversation knows a call of a sub-agent.
func nestedID(caller, id string) string {
	if caller == "" {
		return id
	}
	return caller + "/" + id
}

// idOf returns "" for no call.
func idOf(c *call) string {
	if c == nil {
		return ""
	}
	return c.id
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
		th.posts = append(th.posts, th.newMessage(r))
	case tenon.KindUser:
		t.takeMessage(th, r)
	case tenon.KindReply:
		isSentBack := len(th.unread) > 0 && th.unread[0].Correction
		switch {
		case r.Unsent && !r.Interrupted, isSentBack:
		case r.Withheld:
			th.withheld = &r
		default:
			t.takeReply(th, r)
		}
	case tenon.KindHold:
		t.takeHold(th, r.Calls[0])
	default:
		if c := t.callOf(th, r); c != nil && c.result == nil {
			t.takeChange(th, c, r)
		}
	}
}

func (th *thread) newMessage(r tenon.Record) *message {
	if r.ID == "" {
		return &message{id: fmt.Sprint("message-", th.position), blocks: r.Content}
	}
	return &message{id: r.ID, blocks: r.Content}
}

func (t *transcript) takeMessage(th *thread, r tenon.Record) {
	if r.Correction {
		return
	}
	m := th.newMessage(r)
	if r.Posted {
		m, th.posts = th.posts[0], th.posts[1:]
	}
	if th == t.top { // a sub-agent's is the input of its call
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
	c := &call{id: nestedID(idOf(th.caller), made.ID), name: made.Name, caller: th.caller, reply: in, asks: made.NeedsApproval}
	t.calls[c.id] = c
	th.calls = append(th.calls, c)
	t.add(event{call: c})
	return c
}

// takeHold leaves out the step's input, which may be the text that is withheld.
func (t *transcript) takeHold(th *thread, step tenon.Call) {
	c := t.newCall(th, step, nil)
	c.input = json.RawMessage("{}")
	if step.Name == "message" {
		if th.heldPosts == nil {
			th.heldPosts = map[*call]*message{}
		}
		th.heldPosts[c] = th.posts[len(th.posts)-1]
	}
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
		c.progress = r.Note
	case tenon.KindResult:
		t.finish(th, c, c.shownOf(r.Calls[0].Result))
		return
	default:
		return
	}
	if c.isStep() {
		t.settleStep(th, c)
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

// settleStep acts on the decision on a step, which has no result of its own.
func (t *transcript) settleStep(th *thread, c *call) {
	t.finish(th, c, &tenon.CallResult{})
	switch {
	case c.name == "message" && c.isDenied():
		th.posts = slices.DeleteFunc(th.posts, func(m *message) bool { return m == th.heldPosts[c] })
	case c.name == "reply" && !c.isDenied() && th.withheld != nil:
		t.takeReply(th, *th.withheld)
	}
}

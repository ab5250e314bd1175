package tenon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
)

// Hooks guard and redact what passes through an agent's conversations. Any can be nil.
//
// A hook allows its step by returning nil, and may first change what it is given. What it
// removes is never stored. It can return [Deny] or [Escalate] instead. Its verdict is
// recorded, so a resumed run does not ask it again. Any other error, a panic, or taking
// longer than [Limits.CallTime] ends the run with an error, and the step is tried again
// when the run resumes. [ScopeFrom] gives a hook the conversation's id and metadata.
type Hooks struct {
	// BeforeMessage sees a user's message before it is recorded. If it is denied, nothing is
	// recorded, and the error matches [ErrDenied].
	BeforeMessage func(ctx context.Context, message *HookMessage) error

	// BeforeRequest sees the conversation before each reply is asked for, and can add a
	// note. If it is denied, the run stops with [ErrDenied] until the next message.
	BeforeRequest func(ctx context.Context, req *HookRequest) error

	// AfterReply sees the text and the calls of a reply before it is recorded. With this
	// hook, text is not streamed and no read starts early. A reply whose text it changes
	// loses its thinking. If it is denied, the reply is dropped, and the run stops likewise.
	AfterReply func(ctx context.Context, reply *HookReply) error

	// BeforeCall sees each valid call as its reply arrives. It can change the Input, which is
	// then checked again, and replaces what the model wrote. If it is denied, the call gets
	// an error result with the reason.
	BeforeCall func(ctx context.Context, call *Call) error

	// AfterCall sees a call's result before it is recorded, and can change its Content and
	// Data. The call has run, so after any error the model is told that the result is withheld.
	AfterCall func(ctx context.Context, call *Call) error
}

// A HookMessage is a user's message, as [Hooks.BeforeMessage] sees it.
type HookMessage struct {
	// Content has the attachments, and then the text. The hook can change it.
	Content []Block
}

// A HookRequest is a request that is about to be made, as [Hooks.BeforeRequest] sees it.
type HookRequest struct {
	// Result is where the conversation stands. The hook cannot change its history.
	Result *Result

	// Note, if the hook sets it, is added to the history as the user's.
	Note string

	_ [0]func() // keeps == from compiling, so that any field can be added
}

// A HookReply is a reply of the model, as [Hooks.AfterReply] sees it.
type HookReply struct {
	// Text is all of the reply's text. The hook can change it.
	Text string

	// Calls are only to be read here. To change one, use [Hooks.BeforeCall].
	Calls []Call
}

// Deny returns the error with which a hook denies its step. It matches [ErrDenied].
func Deny(reason string) error { return &verdict{reason: cmp.Or(reason, "none given"), denied: true} }

// Escalate returns the error with which a hook asks a person. The step then waits in
// [Result.Pending], with the reason, for [Conversation.Approve] or [Conversation.Deny]. There
// a step that is no call is named "message", "request" or "reply", and its input has the text.
func Escalate(reason string) error { return &verdict{reason: reason} }

// A verdict is a hook's, other than to allow.
type verdict struct {
	reason string
	denied bool
}

func (v *verdict) Error() string {
	if v.denied {
		return ErrDenied.Error() + ": " + v.reason
	}
	return "tenon: a person has to decide: " + v.reason
}

func (v *verdict) Is(target error) bool { return v.denied && target == ErrDenied }

// askHook calls a hook, bounded like a handler. If it returns an error, the hook may still
// be running, and the caller must not read what it was given.
func (c *Conversation) askHook(ctx context.Context, name string, hook func(context.Context) error) (*verdict, error) {
	c.mu.Lock()
	s := &scope{conversation: c.id, metadata: c.journal.Metadata, meter: &c.meter}
	limit := c.limits.CallTime
	c.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, scopeKey{}, s), limit)
	defer cancel()

	ended := make(chan error, 1)
	go func() {
		err := errors.New("it crashed")
		defer func() { // reached by runtime.Goexit as well as by a panic
			if p := recover(); p != nil {
				c.agent.log.ErrorContext(ctx, "hook panicked", "conversation", c.id, "hook", name, "panic", p, "stack", string(debug.Stack()))
			}
			ended <- err
		}()
		err = hook(ctx)
	}()
	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
		err = stopped(ctx)
	}
	if v, ok := errors.AsType[*verdict](err); ok {
		return v, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrHook, name, err)
	}
	return nil, nil
}

// A message is a user's, once its hook has seen it.
type message struct {
	id     string // that its sender gave it, if any
	blocks []content.Block
	held   *verdict // if a person has to decide
}

func (c *Conversation) vetMessage(ctx context.Context, text string, attachments []Block) (message, error) {
	hook := c.agent.hooks.BeforeMessage
	if hook == nil {
		return message{blocks: append(importBlocks(attachments), content.Text(text))}, nil // the model does best with the question last
	}
	m := &HookMessage{Content: append(slices.Clone(attachments), Text(text))}
	v, err := c.askHook(ctx, "BeforeMessage", func(ctx context.Context) error { return hook(ctx, m) })
	if err != nil {
		return message{}, err
	}
	if v != nil && v.denied {
		return message{}, v
	}
	return message{blocks: importBlocks(m.Content), held: v}, nil
}

// vetRequest records the verdict on the next request.
func (r *run) vetRequest(ctx context.Context) error {
	c := r.conv
	req := &HookRequest{Result: c.Result()}
	v, err := c.askHook(ctx, "BeforeRequest", func(ctx context.Context) error { return c.agent.hooks.BeforeRequest(ctx, req) })
	switch {
	case err != nil:
		return err
	case v == nil:
		return r.settle(journal.Allowed(req.Note))
	case v.denied:
		return r.settle(journal.Denied(v.reason))
	}
	return r.settle(c.journal.Hold(journal.StepRequest, "", v.reason))
}

// vetReply lets the hook rewrite the draft, and returns its verdict.
func (r *run) vetReply(ctx context.Context, draft *journal.Draft) (*verdict, error) {
	c := r.conv
	reply := &HookReply{Text: draft.Text()}
	for _, p := range draft.Plans() {
		reply.Calls = append(reply.Calls, exportPlan(p))
	}
	v, err := c.askHook(ctx, "AfterReply", func(ctx context.Context) error { return c.agent.hooks.AfterReply(ctx, reply) })
	if err == nil && reply.Text != draft.Text() {
		draft.Rewrite(reply.Text)
	}
	return v, err
}

// vetResult returns o as the hook has changed it.
func (c *Conversation) vetResult(ctx context.Context, p journal.Plan, o *journal.Outcome) *journal.Outcome {
	hook := c.agent.hooks.AfterCall
	if hook == nil || o.Suspends() {
		return o
	}
	call := exportPlan(p)
	call.Result = &CallResult{Content: exportBlocks(o.Blocks), Data: o.Data, IsError: o.Failed, Unknown: o.Unknown}
	v, err := c.askHook(context.WithoutCancel(ctx), "AfterCall", func(ctx context.Context) error { return hook(ctx, &call) })
	var vetted *journal.Outcome
	switch {
	case err != nil:
		c.agent.log.ErrorContext(ctx, "result withheld", "conversation", c.id, "call", p.ID, "error", err)
		vetted = journal.Withheld("it could not be checked")
	case v != nil:
		vetted = journal.Withheld(v.reason)
	case call.Result == nil:
		vetted = journal.Withheld("none given")
	default:
		out := Output{Content: call.Result.Content}
		if call.Result.Data != nil {
			out.Data = call.Result.Data
		}
		vetted = outcomeOf(p, out, nil)
	}
	vetted.Failed = vetted.Failed || o.Failed
	vetted.Unknown = o.Unknown
	return vetted
}

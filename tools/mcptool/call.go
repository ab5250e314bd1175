package mcptool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/errtext"
	"github.com/tenon/tenon/internal/question"
)

// A call is one run of a tool's handler.
type call struct {
	client *Client
	name   string // the server's for the tool
	effect effect
	input  json.RawMessage

	scope  tenon.Scope
	link   *link
	begun  bool // the server has worked on it before this request
	stalls int  // how often the server has put it off
}

func (c *call) run(ctx context.Context) (out tenon.Output, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.client.open, cancel)()
	defer func() {
		if c.link != nil {
			redact := c.link.redactor()
			out, err = redactOutput(redact, out), errtext.Edit(err, redact)
			c.client.release(c.link)
		}
	}()
	c.scope = tenon.ScopeFrom(ctx)
	if c.scope.Woken > 0 {
		if n := question.Read(c.scope.Call.Progress); n != nil {
			return c.resume(ctx, n)
		}
		// Otherwise a wrapper has suspended it, or another note has replaced the question.
		if c.client.opts.Questions && c.effect == writes {
			return tenon.Output{}, c.failed(errors.New("the note with the server's question was replaced, so the call cannot go on"))
		}
	}
	if err := c.client.checkOffered(c.name, c.effect); err != nil {
		return tenon.Output{}, notMade(err)
	}
	return c.send(ctx, nil, "")
}

// send sends the call, with any answers and the state that the server wants back. It sends
// it a second time only if the server is known not to have taken it.
func (c *call) send(ctx context.Context, answers mcp.InputResponseMap, state string) (_ tenon.Output, err error) {
	if c.link == nil {
		if c.link, err = c.client.acquire(ctx, c.scope.ConversationID); err != nil {
			return tenon.Output{}, c.notSent(err)
		}
	}
	for first := true; ; first = false {
		s, err := c.link.connected(ctx)
		if err != nil {
			return tenon.Output{}, c.notSent(err)
		}
		if s.program == nil && s.stateless() && !s.listed.Load() {
			_, _ = s.list(ctx) // the SDK learns there which arguments go in headers too; most calls have none
		}
		f := newFlight(ctx, s, c.link)
		params := &mcp.CallToolParams{Name: c.name, Arguments: c.input, InputResponses: answers, RequestState: state}
		if err := f.attend(ctx, func() error { f.start(params); return nil }); err != nil {
			return tenon.Output{}, c.notSent(err)
		}
		if f.asked != nil {
			return tenon.Output{}, c.hold(f)
		}
		got := f.exchange.state()
		again := first && ctx.Err() == nil && got.result == nil
		isForgotten := got.stale && !hasCode(f.err, jsonrpc.CodeInvalidParams)
		switch {
		case again && hasCode(f.err, mcp.CodeHeaderMismatch):
			s.listed.Store(false)
		case again && (!got.sent || isForgotten):
			s.dead.Store(true)
		default:
			return c.conclude(ctx, f)
		}
	}
}

// conclude returns the outcome of a flight that has ended.
func (c *call) conclude(ctx context.Context, f *flight) (tenon.Output, error) {
	got, err := f.exchange.state(), f.err
	if got.result != nil {
		var kind string
		kind, err = typeOf(got.result)
		switch kind {
		case complete:
			return toOutput(got.result)
		case inputRequired:
			return c.ask(ctx, got.result)
		}
	}
	why := f.session.explain(f.exchange, err)
	wantsVisit := got.failed && hasCode(err, mcp.CodeURLElicitationRequired)
	switch {
	case wantsVisit && c.client.opts.Questions && !c.begun:
		return tenon.Output{}, c.askFirst(err)
	case !got.sent || got.refused:
		return tenon.Output{}, c.notSent(why)
	case got.failed && turnedAway(err) && !c.begun:
		return tenon.Output{}, why
	}
	return tenon.Output{}, c.failed(why)
}

// failed returns the error of a call that the server may have acted on.
func (c *call) failed(why error) error {
	if c.effect == reads {
		return why
	}
	return fmt.Errorf("%w: %w", tenon.ErrOutcomeUnknown, why)
}

// notSent returns the error of a request that the server has not taken.
func (c *call) notSent(why error) error {
	if c.begun {
		return c.failed(fmt.Errorf("the call had begun, and could not go on: %w", why))
	}
	return notMade(why)
}

// notMade does not wrap, since a timeout inside would read as an unknown outcome.
func notMade(err error) error { return errors.New("the call was not made: " + err.Error()) }

// turnedAway reports whether err is one that a server gives before a tool runs. An
// internal error, or one with a code of its own, can come after a side effect.
func turnedAway(err error) bool {
	return hasCode(err,
		jsonrpc.CodeParseError, jsonrpc.CodeInvalidRequest, jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidParams,
		mcp.CodeHeaderMismatch, mcp.CodeMissingRequiredClientCapabilities, mcp.CodeUnsupportedProtocolVersion, mcp.CodeURLElicitationRequired)
}

func hasCode(err error, codes ...int64) bool {
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && slices.Contains(codes, answer.Code)
}

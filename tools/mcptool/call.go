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
)

// call sends a call a second time only if the server is known not to have taken it.
func (c *Client) call(ctx context.Context, name string, input json.RawMessage, readOnly bool) (tenon.Output, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.open, cancel)()
	for first := true; ; first = false {
		s, err := c.connected(ctx)
		if err != nil {
			return tenon.Output{}, notMade(err)
		}
		if s.program == nil && s.stateless() && !s.listed.Load() {
			_, _ = s.list(ctx) // the SDK learns there which arguments go in headers too; most calls have none
		}
		x := new(exchange)
		_, err = s.CallTool(x.in(ctx), &mcp.CallToolParams{Name: name, Arguments: input})
		got := x.state()
		if got.result != nil {
			if err = checkComplete(got.result); err == nil {
				return toOutput(got.result)
			} else if errors.Is(err, errWantsInput) {
				return tenon.Output{}, err
			}
		}
		again, why := first && ctx.Err() == nil, s.explain(x, err)
		switch {
		case again && hasCode(err, mcp.CodeHeaderMismatch):
			s.listed.Store(false)
		case again && (!got.sent || got.stale && !hasCode(err, jsonrpc.CodeInvalidParams)):
			s.dead.Store(true)
		case !got.sent || got.refused:
			return tenon.Output{}, notMade(why)
		case readOnly || got.failed && turnedAway(err):
			return tenon.Output{}, why
		default:
			return tenon.Output{}, fmt.Errorf("%w: %w", tenon.ErrOutcomeUnknown, why)
		}
	}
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

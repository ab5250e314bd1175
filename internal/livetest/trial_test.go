package livetest

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon"
)

// Each check asks for one order's tracking code, which only a tool can tell.
const (
	orderNumber = 9007199254740993 // more digits than a float64 holds
	code        = "ZQ-4471"
	question    = "Use a tool to find the tracking code of order 9007199254740993, and tell me the code."
	fromCode    = " Call the tool from code that you run."
	recall      = "Use no tool, and tell me that code again."
)

var errNotShown = errors.New("the model did not do what this check needs, so it shows nothing")

type order struct {
	Number int64 `json:"number" desc:"The order's number" jsonschema:"minimum=1"`
}

func track(_ context.Context, o order) (string, error) {
	if o.Number != orderNumber {
		return "", fmt.Errorf("there is no order %d", o.Number)
	}
	return code, nil
}

const toolName, toolDescription = "track_order", "Returns the tracking code of an order."

func trackTool(opts ...tenon.Option) *tenon.Tool {
	return tenon.Func(toolName, toolDescription, track, opts...)
}

func otherTool() *tenon.Tool {
	return tenon.Func("opening_hours", "Returns the shop's opening hours.", func(context.Context, struct{}) (string, error) { return "9 to 5", nil })
}

// A trial is one check's conversation. The check changes Config before it starts.
type trial struct {
	tenon.Config
	newAgent func(tenon.Config) (*tenon.Agent, error)
	c        *tenon.Conversation
}

func newTrial(client *anthropic.Client, model string) *trial {
	t := &trial{newAgent: tenon.New}
	t.Client, t.Model, t.Tools, t.Limits.Turns = client, model, []*tenon.Tool{trackTool()}, 6
	t.Params.MaxTokens = 4000
	return t
}

func (t *trial) start(ctx context.Context, opts *tenon.StartOptions) error {
	agent, err := t.newAgent(t.Config)
	if err == nil {
		t.c, err = agent.Start(ctx, opts)
	}
	return err
}

// send starts the conversation if need be.
func (t *trial) send(ctx context.Context, text string, attachments ...tenon.Block) (*tenon.Result, error) {
	if t.c == nil {
		if err := t.start(ctx, nil); err != nil {
			return nil, err
		}
	}
	return t.c.Send(ctx, text, attachments...)
}

// findCode fails unless the answer to text has the tracking code.
func (t *trial) findCode(ctx context.Context, text string) error {
	return hasCode(t.send(ctx, text))
}

// waitingCall asks the question, and returns the id of the call that the run stops for.
func (t *trial) waitingCall(ctx context.Context) (string, error) {
	res, err := t.send(ctx, question)
	if !errors.Is(err, tenon.ErrPending) {
		return "", errors.Join(errors.New("no call waits"), err)
	}
	return res.Pending[0].ID, nil
}

func hasCode(res *tenon.Result, err error) error {
	if err == nil && !strings.Contains(res.Text, code) {
		return fmt.Errorf("the answer lacks the tool's result, %s: %q", code, res.Text)
	}
	return err
}

func (t *trial) usage() tenon.Usage {
	if t.c == nil {
		return tenon.Usage{}
	}
	return t.c.Result().Total
}

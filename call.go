package tenon

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"time"

	"github.com/tenon/tenon/internal/rawjson"
)

// A Call is the model's request to run a tool.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`

	// Input is what the handler gets: checked, and with its defaults filled in.
	// For a call that was refused, it is what the model wrote.
	Input json.RawMessage `json:"input"`

	NeedsApproval bool        `json:"needs_approval,omitzero"` // and has none yet
	Result        *CallResult `json:"result,omitzero"`         // nil until it has finished
}

// A CallResult is how a call ended.
type CallResult struct {
	Content  []Block         `json:"content"`       // what the model is sent; never empty
	Data     json.RawMessage `json:"data,omitzero"` // from [Output.Data]
	IsError  bool            `json:"is_error,omitzero"`
	Unknown  bool            `json:"unknown,omitzero"` // an error that may have taken effect
	Duration time.Duration   `json:"duration,omitzero"`
}

// Text returns the text blocks of the result, joined by newlines.
func (r *CallResult) Text() string { return joinText(r.Content, "\n") }

// A CallRequest asks for one call outside a conversation. See [Tool.Call].
type CallRequest struct {
	Input json.RawMessage // none means {}

	// Approval lets the call run if it needs approval.
	Approval *Decision

	// Store and Key, if set, make the call happen at most once: it is recorded as a
	// conversation whose id is Key, and the same request again gets the same result.
	// Another tool, input, ID or Metadata under that Key gives [ErrConflict].
	Store Store
	Key   string

	ID       string            // the call's id in its [Scope]; the default is "call"
	Metadata map[string]string // for its Scope
	Logger   *slog.Logger      // gets the stack of a panic
}

// Call runs the tool once, for a loop that is someone else's. It takes the same
// path as a call in a run, with the default [Limits]: the input is checked, the
// handler is bounded and recovered from, and the result is capped.
//
// Whatever the model should be told, invalid input included, is in the call's
// Result. If there is none, the error says why: [ErrPending] for a call that needs
// approval, [ErrBusy] for one that may be running elsewhere, or a fault in the
// definition, the store or the context.
func (t *Tool) Call(ctx context.Context, req CallRequest) (Call, error) {
	id := cmp.Or(req.ID, "call")
	c, err := t.loneCall(ctx, id, req)
	if err != nil {
		return Call{ID: id, Name: t.def.Name, Input: req.Input}, err
	}
	err = c.use(ctx, func() error {
		err := c.record(ctx, func() ([]*record, error) {
			if req.Approval == nil || !c.journal.needsApproval(c.journal.calls[id]) {
				return nil, nil
			}
			return c.decideCall(id, *req.Approval, false)
		})
		if err != nil {
			return err
		}
		return new(run).drive(ctx, c)
	})
	call := c.journal.export(c.journal.calls[id])
	if call.Result != nil {
		err = nil
	} else if errors.Is(err, ErrConflict) { // another process started it first
		err = cmp.Or(c.journal.decide(&c.agent.limits, time.Now()).err, err)
	}
	return call, err
}

// loneCall returns a conversation with no model, whose one reply is the call.
func (t *Tool) loneCall(ctx context.Context, id string, req CallRequest) (*Conversation, error) {
	if err := t.compiled().broken; err != nil {
		return nil, fmt.Errorf("tenon: tool %q: %w", t.def.Name, err)
	}
	if req.Store != nil && req.Key == "" {
		return nil, errors.New("tenon: a CallRequest with a Store needs a Key")
	}
	if err := checkID(req.Key); err != nil {
		return nil, err
	}
	a := newAgent(Config{Store: req.Store, Logger: req.Logger})
	a.tools[t.def.Name] = t
	a.limits, _ = Limits{Time: Unlimited, Turns: Unlimited, Tokens: Unlimited}.withDefaults([]*Tool{t})
	a.opening = &opening{Rules: map[string]rules{t.def.Name: t.rules()}}
	c := a.conversation(req.Key)

	// The call is planned against the opening, and then both are committed together.
	open := &record{Kind: KindOpening, Opening: a.opening, Metadata: maps.Clone(req.Metadata)}
	c.journal = replay([]*record{open})
	input, err := []byte("{}"), error(nil)
	if len(bytes.TrimSpace(req.Input)) > 0 {
		input, err = rawjson.Compact(req.Input)
	}
	p, refusal := plan{ID: id, Name: t.def.Name, Input: rawjson.AppendString(nil, string(req.Input))}, brokenInput(err)
	if err == nil {
		p, refusal = c.plan(id, t.def.Name, input)
	}
	records := []*record{open, {Kind: KindReply, Stop: "tool_use", Plans: []plan{p}}}
	if refusal != nil {
		records = append(records, notRun(id, refusal))
	}
	c.journal = journal{}
	if err := c.commit(ctx, records...); !errors.Is(err, ErrConflict) {
		return c, err
	}
	if first := c.journal.calls[id]; first == nil || c.journal.opening.Model != "" || first.Name != p.Name ||
		!sameJSON(first.Input, p.Input) || !maps.Equal(c.journal.metadata, req.Metadata) {
		return nil, fmt.Errorf("%w: the key %q was used for something else", ErrConflict, req.Key)
	}
	return c, nil
}

func brokenInput(err error) *outcome {
	return invalidInput(fmt.Errorf("the input is not valid JSON: %w", err))
}

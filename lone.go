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

	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/rawjson"
)

// A CallRequest asks for one call outside a conversation. See [Tool.Call].
type CallRequest struct {
	Input json.RawMessage // none means {}

	// Approval lets the call run if it needs approval.
	Approval *Decision

	// Store and Key, if set, make the call happen at most once: it is recorded as a
	// conversation whose id is Key, and the same request again gets the same result,
	// whatever the order of the keys in its input.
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
// approval or is suspended, [ErrBusy] for one that may be running elsewhere, or a fault in the
// definition, the store or the context. After [ErrUnsaved] the call has run, and the
// same request will in time report its outcome as unknown.
func (t *Tool) Call(ctx context.Context, req CallRequest) (Call, error) {
	id := cmp.Or(req.ID, "call")
	c, err := openLoneCall(ctx, t, id, req)
	if err != nil {
		return Call{ID: id, Name: t.def.Name, Input: req.Input}, err
	}
	approve := func() ([]*journal.Record, error) {
		if req.Approval == nil || c.journal.Call(id).Status != journal.Held {
			return nil, nil
		}
		return c.journal.Approve(id, req.Approval.By, req.Approval.Reason)
	}
	err = c.use(ctx, func() error {
		if err := c.record(ctx, approve); err != nil {
			return err
		}
		return (&run{conv: c}).drive(ctx)
	})
	call := exportCall(c.journal.Call(id))
	switch {
	case call.Result != nil:
		return call, nil
	case errors.Is(err, ErrConflict): // another process started it first
		return call, cmp.Or(c.Err(), err)
	}
	return call, err
}

// openLoneCall returns a conversation with no model, whose one reply is the call.
func openLoneCall(ctx context.Context, t *Tool, id string, req CallRequest) (*Conversation, error) {
	if err := t.compiled().broken; err != nil {
		return nil, fmt.Errorf("tenon: tool %q: %w", t.def.Name, err)
	}
	if req.Store != nil && req.Key == "" {
		return nil, errors.New("tenon: a CallRequest with a Store needs a Key")
	}
	if err := checkID(req.Key); err != nil {
		return nil, err
	}
	input := req.Input
	if len(bytes.TrimSpace(input)) == 0 {
		input = []byte("{}")
	}
	c := loneAgent(t, req).conversation(req.Key)

	// The call is planned against the opening, and then both are committed together.
	opening := &journal.Record{Kind: journal.KindOpening, Opening: c.agent.opening, Metadata: maps.Clone(req.Metadata)}
	opened := journal.Replay([]*journal.Record{opening})
	tools := c.newInspector(ctx, opened)
	records := opened.LoneCall(id, t.def.Name, input, tools)
	if tools.err != nil {
		return nil, tools.err
	}
	err := c.commit(ctx, append([]*journal.Record{opening}, records...)...)
	if !errors.Is(err, ErrConflict) {
		c.checked = c.journal.Revision
		return c, err
	}
	if !isSameCall(c.journal, records[0].Plans[0], req.Metadata) {
		return nil, fmt.Errorf("%w: the key %q was used for something else", ErrConflict, req.Key)
	}
	return c, nil
}

// loneAgent returns an agent with no model, and t as its only tool.
func loneAgent(t *Tool, req CallRequest) *Agent {
	a := &Agent{
		store:   req.Store,
		tools:   map[string]*Tool{t.def.Name: t},
		opening: &journal.Opening{Rules: map[string]journal.Rules{t.def.Name: t.rules()}},
		log:     cmp.Or(req.Logger, discardLog),
	}
	a.telemetry = newTelemetry(nil, nil, false, a.log)
	a.limits, _ = Limits{Time: Unlimited, Turns: Unlimited, Tokens: Unlimited}.withDefaults([]*Tool{t}) // these are valid
	return a
}

// isSameCall reports whether j is the record of a lone call like p.
func isSameCall(j *journal.Journal, p journal.Plan, metadata map[string]string) bool {
	first := j.Call(p.ID)
	if first == nil || j.Opening.Model != "" {
		return false
	}
	return first.Name == p.Name && rawjson.Equal(first.Input, p.Input) && maps.Equal(j.Metadata, metadata)
}

package tenon

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/rawjson"
)

// A Decision says who approved or denied a call, and why. The journal adds when.
type Decision struct {
	By     string `json:"by,omitzero"`
	Reason string `json:"reason,omitzero"` // the model is told the reason for a denial
}

// Approve lets a pending call run, with its input as [Result.Pending] shows it, at
// the next step. If the call has been decided, it returns [ErrConflict].
func (c *Conversation) Approve(ctx context.Context, callID string, d Decision) error {
	return c.inputOn(ctx, callID, true, func(c *Conversation, id string) ([]*journal.Record, error) {
		return c.journal.Approve(id, d.By, d.Reason)
	})
}

// ApproveEdited is like [Conversation.Approve], and has the call run with other input. That is
// checked like the model's, and refused with [ErrInvalid]. The journal keeps both, and the model is
// told with the result.
func (c *Conversation) ApproveEdited(ctx context.Context, callID string, input json.RawMessage, d Decision) error {
	input, err := rawjson.Compact(input)
	if err != nil {
		return journal.Invalid(fmt.Errorf("tenon: the edited input is not valid JSON: %w", err))
	}
	return c.inputOn(ctx, callID, true, func(c *Conversation, id string) ([]*journal.Record, error) {
		if _, err := c.journal.Edit(id, input, d.By, d.Reason); err != nil {
			return nil, err
		}
		checked, err := c.newInspector(ctx, c.journal).checkEdit(c.journal.Call(id).Name, input)
		if err != nil {
			return nil, journal.Invalid(fmt.Errorf("tenon: the edited input is refused: %w", err))
		}
		return c.journal.Edit(id, checked, d.By, d.Reason)
	})
}

// Deny gives a pending call an error result with the reason, so that it never
// runs. If the call has been decided, it returns [ErrConflict].
func (c *Conversation) Deny(ctx context.Context, callID string, d Decision) error {
	return c.inputOn(ctx, callID, true, func(c *Conversation, id string) ([]*journal.Record, error) {
		return c.journal.Deny(id, d.By, d.Reason)
	})
}

// Answer records the result of a pending call that is declared or suspended, given as a
// handler would return it. It also settles a call that was interrupted (see
// [BusyError]), for a caller who has found out what happened.
func (c *Conversation) Answer(ctx context.Context, callID string, result any, resultErr error) error {
	out, failure := handled(result, resultErr)
	return c.inputOn(ctx, callID, true, func(c *Conversation, id string) ([]*journal.Record, error) {
		call, err := c.journal.Answerable(id)
		if err != nil {
			return nil, err
		}
		o := c.vetResult(ctx, call.Plan, outcomeOf(call.Plan, out, failure))
		o.Cap(c.limits.resultBytes(c.agent.tools[call.Name], call.Plan))
		c.journal.Fit([]*journal.Outcome{o}, c.room())
		return []*journal.Record{o.RecordFor(call)}, nil
	})
}

package tenon

import (
	"context"

	"github.com/tenon/tenon/internal/journal"
)

// A Decision says who approved or denied a call, and why. The journal adds when.
type Decision struct {
	By     string `json:"by,omitzero"`
	Reason string `json:"reason,omitzero"` // the model is told the reason for a denial
}

// Approve lets a pending call run, with its input as [Result.Pending] shows it, at
// the next step. If the call has been decided, it returns [ErrConflict].
func (c *Conversation) Approve(ctx context.Context, callID string, d Decision) error {
	return c.update(ctx, func() ([]*journal.Record, error) { return c.journal.Approve(callID, d.By, d.Reason) })
}

// Deny gives a pending call an error result with the reason, so that it never
// runs. If the call has been decided, it returns [ErrConflict].
func (c *Conversation) Deny(ctx context.Context, callID string, d Decision) error {
	return c.update(ctx, func() ([]*journal.Record, error) { return c.journal.Deny(callID, d.By, d.Reason) })
}

// Answer records the result of a pending call to a declared tool, given as a
// handler would return it. It also settles a call that was interrupted (see
// [BusyError]), for a caller who has found out what happened.
func (c *Conversation) Answer(ctx context.Context, callID string, result any, resultErr error) error {
	return c.update(ctx, func() ([]*journal.Record, error) {
		call, err := c.journal.Answerable(callID)
		if err != nil {
			return nil, err
		}
		out, err := handled(result, resultErr)
		o := outcomeOf(call.Plan, out, err)
		o.Cap(c.limits.resultBytes(c.agent.tools[call.Name], call.Plan))
		c.journal.Fit([]*journal.Outcome{o}, c.room())
		return []*journal.Record{o.Record(callID)}, nil
	})
}

package tenon

import (
	"cmp"
	"context"
	"fmt"
)

// A Decision says who approved or denied a call, and why. The journal adds when.
type Decision struct {
	By     string `json:"by,omitzero"`
	Reason string `json:"reason,omitzero"` // the model is told the reason for a denial
}

// Approve lets a pending call run, with its input as [Result.Pending] shows it, at
// the next step. If the call has been decided, it returns [ErrConflict].
func (c *Conversation) Approve(ctx context.Context, callID string, d Decision) error {
	return c.update(ctx, func() ([]*record, error) { return c.decideCall(callID, d, false) })
}

// Deny gives a pending call an error result with the reason, so that it never
// runs. If the call has been decided, it returns [ErrConflict].
func (c *Conversation) Deny(ctx context.Context, callID string, d Decision) error {
	return c.update(ctx, func() ([]*record, error) { return c.decideCall(callID, d, true) })
}

func (c *Conversation) decideCall(id string, d Decision, denied bool) ([]*record, error) {
	call, err := c.openCall(id)
	switch {
	case err != nil:
		return nil, err
	case call.approval != nil:
		return nil, fmt.Errorf("%w: call %s is already approved", ErrConflict, id)
	case !c.journal.needsApproval(call):
		return nil, fmt.Errorf("tenon: call %s to %s does not need approval", id, call.Name)
	}
	records := []*record{{Kind: KindApproval, Call: id, Denied: denied, By: d.By, Reason: d.Reason}}
	if denied {
		records = append(records, notRun(id, failure("this call was denied, so it was not run. Reason: %s", cmp.Or(d.Reason, "none given"))))
	}
	return records, nil
}

func (c *Conversation) openCall(id string) (*call, error) {
	switch call := c.journal.calls[id]; {
	case call == nil:
		return nil, fmt.Errorf("%w: call %q in conversation %q", ErrNotFound, id, c.id)
	case call.result != nil:
		return nil, fmt.Errorf("%w: call %s already has its result", ErrConflict, id)
	default:
		return call, nil
	}
}

// Answer records the result of a pending call to a declared tool, given as a
// handler would return it. It also settles a call that was interrupted (see
// [BusyError]), for a caller who has found out what happened.
func (c *Conversation) Answer(ctx context.Context, callID string, result any, resultErr error) error {
	return c.update(ctx, func() ([]*record, error) {
		call, err := c.openCall(callID)
		switch {
		case err != nil:
			return nil, err
		case c.journal.needsApproval(call):
			return nil, fmt.Errorf("%w: approve call %s before answering it", ErrPending, callID)
		case call.start == nil && !c.journal.handedOver(call):
			return nil, fmt.Errorf("tenon: call %s to %s is not waiting for an answer", callID, call.Name)
		}
		out, err := handled(result, resultErr)
		o := newOutcome(call.Effect, out, err)
		o.shrink(c.agent.resultBytes(call.Name))
		share([]*outcome{o}, c.journal.unfinished(), c.agent.limits.TurnBytes)
		return []*record{o.record(callID)}, nil
	})
}

func (a *Agent) resultBytes(tool string) int {
	if t := a.tools[tool]; t != nil && t.maxResult > 0 {
		return t.maxResult
	}
	return a.limits.ResultBytes
}

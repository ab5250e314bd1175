package tenon

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/retry"
)

// askModel gets the model's next reply, with retries, and records it.
func (r *run) askModel() error {
	c := r.conv
	r.dropEarly()
	began := time.Now()
	ctx := r.withTimeLimit()
	if ready, err := r.prepareRequest(ctx); !ready {
		return err
	}
	err := r.withRetries(ctx, func() (*backend.Error, error) {
		failed, err := r.tryModels(ctx, began)
		if failed == nil || err != nil || ctx.Err() != nil {
			return failed, err
		}
		remedy, lost := c.journal.Recover(failed.Status, failed.Message)
		if remedy == nil {
			return failed, nil
		}
		c.agent.log.WarnContext(ctx, "dropping "+lost, "conversation", c.id, "error", exportAPIError(failed))
		return nil, r.settle(remedy)
	})
	if _, isLimit := errors.AsType[*LimitError](err); isLimit && r.outOfTime(ctx) {
		return cmp.Or(r.recordTimeout(), err)
	}
	return err
}

// prepareRequest upgrades the conversation and asks the hook, where that is due. It
// reports whether the request is still what comes next.
func (r *run) prepareRequest(ctx context.Context) (ready bool, err error) {
	c := r.conv
	before := c.stored
	if c.agent.autoUpgrade && !r.upgraded && c.journal.AtMessage() {
		records, err := c.upgrade()
		if err == nil {
			records, err = r.commit(records...)
		}
		if err != nil {
			return false, err
		}
		r.upgraded = c.stored == before+len(records) // and not put off by input
	}
	if c.agent.hooks.BeforeRequest != nil && !c.journal.Cleared() {
		if err := r.vetRequest(ctx); err != nil {
			return false, err
		}
	}
	return c.stored == before || c.decide(c.journal).Action == journal.AskModel, nil
}

// withRetries calls try until the API no longer fails for a passing cause, or the
// attempts are used up. Any other error of try ends it at once.
func (r *run) withRetries(ctx context.Context, try func() (*backend.Error, error)) error {
	c := r.conv
	for attempt := 1; ; attempt++ {
		failed, err := try()
		switch {
		case failed == nil || err != nil:
			return err
		case ctx.Err() != nil:
			return stopped(ctx)
		case !failed.Temporary || failed.Retried || attempt >= c.limits.Attempts:
			return exportAPIError(failed)
		}
		wait := min(failed.RetryAfter, c.limits.MaxWait)
		if wait <= 0 {
			wait = retry.Backoff(c.limits.Backoff, min(attempt-1, 4))
		}
		c.agent.log.WarnContext(ctx, "retrying request", "conversation", c.id, "attempt", attempt, "wait", wait, "error", exportAPIError(failed))
		if !retry.Sleep(ctx, wait) {
			return stopped(ctx)
		}
	}
}

// nextRequest returns the run's request, made ready for the next reply.
func (r *run) nextRequest(l backend.Listener) *backend.Request {
	c := r.conv
	r.request = backend.Request{
		Journal:   c.journal,
		Listener:  l,
		Model:     r.model(),
		MaxTokens: c.journal.MaxTokens(c.agent.params.MaxTokens),
		Attempts:  c.limits.Attempts,
		Backoff:   c.limits.Backoff,
		MaxWait:   c.limits.MaxWait,
		Silence:   c.limits.Silence,
		Memo:      r.request.Memo,
	}
	return &r.request
}

// recordOf returns the start of the record of a reply that was first asked for at began.
func (r *run) recordOf(reply backend.Reply, began time.Time) *journal.Record {
	c := r.conv
	return &journal.Record{
		Cloud: string(c.agent.backend.Endpoint().Cloud),
		ID:    reply.ID, Model: reply.Model, Micros: time.Since(began).Microseconds(),
		Usage: c.agent.usageOf(reply, r.model()),
	}
}

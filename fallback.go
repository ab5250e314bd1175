package tenon

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/tenon/tenon/internal/backend"
)

// tryModels makes one try for a reply with each model in turn, until one is there to answer.
// The run then stays with that one, whose prompt cache is warm.
func (r *run) tryModels(ctx context.Context, began time.Time) (failed *backend.Error, err error) {
	c := r.conv
	count := 1 + len(c.agent.fallbacks)
	for range count {
		model := r.model()
		if err := c.meter.check(c.agent.prices.Of(model) == nil); err != nil {
			return nil, err
		}
		this, err := r.tryReply(ctx, began)
		if err != nil || !isUnavailable(this) || count == 1 {
			return this, err
		}
		if failed == nil || this.Temporary { // a model that may come back is worth another attempt
			failed = this
		}
		r.fallback = (r.fallback + 1) % count
		c.agent.log.WarnContext(ctx, "falling back", "conversation", c.id, "from", model, "to", r.model(), "error", exportAPIError(this))
	}
	return failed, nil
}

// model returns the one that the run asks.
func (r *run) model() string {
	if r.fallback == 0 {
		return r.conv.journal.Opening.Model
	}
	return r.conv.agent.fallbacks[r.fallback-1]
}

// isUnavailable reports whether a request failed because its model is overloaded or gone.
func isUnavailable(failed *backend.Error) bool {
	const overloaded = 529
	return failed != nil && slices.Contains([]int{overloaded, http.StatusServiceUnavailable, http.StatusNotFound}, failed.Status)
}

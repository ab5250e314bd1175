package fleet

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/retry"
)

const statusOverloaded = 529

// A backoff spaces the tries of a request, and holds all of a worker's
// conversations back when the API says that any one of them came too soon.
type backoff struct {
	attempts       int
	first, maxWait time.Duration

	mu    sync.Mutex
	until time.Time
}

// failed returns the wait after a request's nth failure, if it is to be tried again.
func (b *backoff) failed(e *tenon.APIError, n int) (wait time.Duration, again bool) {
	if !e.Temporary {
		return 0, false
	}
	asked := min(e.RetryAfter, b.maxWait)
	if e.Status == http.StatusTooManyRequests || e.Status == statusOverloaded {
		b.hold(cmp.Or(asked, b.first))
	}
	return max(asked, retry.Backoff(b.first, min(n-1, 9))), n < b.attempts
}

func (b *backoff) hold(d time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if until := time.Now().Add(d); until.After(b.until) {
		b.until = until
	}
}

// pass waits out any hold, and reports whether ctx has lasted. Those that waited
// leave at different times, so that they do not hit the limit again all at once.
func (b *backoff) pass(ctx context.Context) bool {
	for {
		b.mu.Lock()
		left := time.Until(b.until)
		b.mu.Unlock()
		if left <= 0 || !retry.Sleep(ctx, left+rand.N(left/2+1)) {
			return ctx.Err() == nil
		}
	}
}

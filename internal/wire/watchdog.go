package wire

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"
)

var errSilence = errors.New("the API went silent for longer than Limits.Silence")

// A watchdog gives a request up when the API stays silent. Only the time in Read
// counts, so that a slow listener is not taken for a slow API. A read leaves the
// timer alone, as setting one wakes a thread; the timer sets itself again instead.
type watchdog struct {
	body   io.Reader
	ended  bool
	limit  time.Duration
	cancel context.CancelCauseFunc

	mu    sync.Mutex
	due   time.Time // zero between reads
	timer *time.Timer
}

// watch returns the context of a request, whose wait for a response starts now.
func watch(ctx context.Context, limit time.Duration) (context.Context, *watchdog) {
	w := &watchdog{limit: limit, due: time.Now().Add(limit)}
	ctx, w.cancel = context.WithCancelCause(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(limit, w.check)
	return ctx, w
}

func (w *watchdog) check() {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch left := time.Until(w.due); {
	case w.timer == nil:
	case w.due.IsZero():
		w.timer.Reset(w.limit)
	case left > 0:
		w.timer.Reset(left)
	default:
		w.cancel(errSilence)
	}
}

func (w *watchdog) expect(due time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.due = due
}

func (w *watchdog) Read(p []byte) (int, error) {
	w.expect(time.Now().Add(w.limit))
	n, err := w.body.Read(p)
	w.expect(time.Time{})
	w.ended = err != nil
	return n, err
}

// drainTime is how long the end of a body may take once its reply is whole.
const drainTime = 100 * time.Millisecond

// drain reads to the end of the body, if it comes soon, so that the connection is reused.
func (w *watchdog) drain() {
	if !w.ended {
		w.expect(time.Now().Add(drainTime))
		w.timer.Reset(drainTime)
		_, _ = io.CopyN(io.Discard, w.body, 64<<10)
	}
}

func (w *watchdog) stop() {
	w.cancel(nil)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer.Stop()
	w.timer = nil
}

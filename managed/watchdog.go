package managed

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

// A watchdog gives a connection up when it brings nothing for too long.
type watchdog struct {
	limit  time.Duration
	pinged atomic.Bool // the stream has sent bytes since the wait began, though no event

	mu    sync.Mutex  // a user's middleware may read a response on another goroutine
	timer *time.Timer // nil between connections
}

// watch returns the context of a connection, which errSilence may end, and the
// function that ends the watch.
func (w *watchdog) watch(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	w.pinged.Store(false)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(w.limit, func() { cancel(errSilence) })
	return ctx, func() {
		cancel(nil)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.timer.Stop()
		w.timer = nil
	}
}

// restart begins the wait afresh.
func (w *watchdog) restart() {
	w.pinged.Store(false)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer != nil {
		w.timer.Reset(w.limit)
	}
}

// pause keeps a slow listener or store from being taken for a silent service.
func (w *watchdog) pause() (resume func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer.Stop()
	return w.restart
}

// listen is the middleware through which w hears the service. The bytes of a stream
// may be mere pings, so its reader calls restart for each event instead.
func (w *watchdog) listen(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	res, err := next(req)
	if err != nil || res.Body == nil {
		return res, err
	}
	w.restart()
	heard := w.restart
	if strings.HasSuffix(req.URL.Path, "/stream") {
		heard = func() { w.pinged.Store(true) }
	}
	res.Body = heardBody{res.Body, heard}
	return res, nil
}

type heardBody struct {
	io.ReadCloser
	heard func()
}

func (b heardBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if n > 0 {
		b.heard()
	}
	return n, err
}

package review

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/tenon/tenon"
)

const (
	attempts       = 5 // tries of one request
	defaultSilence = 5 * time.Minute
	waitInterval   = 10 * time.Second // between one EventWait and the next, or less if the silence is short
)

// A waiter reports how long a conversation has waited for the model, and each retry.
// Tenon tells of retries only in its log, so a waiter is that log's [slog.Handler].
type waiter struct {
	silence time.Duration
	emit    func(Event)

	mu        sync.Mutex
	sent      time.Time // when the try was sent, or will be; zero while calls run
	try       int
	reported  time.Duration
	discarded string // why a reply was dropped, until it is known that no retry says so
}

func (r *run) newWaiter(part Part) *waiter {
	emit := func(e Event) {
		e.Part = part
		r.emit(e)
	}
	return &waiter{silence: cmp.Or(r.m.Limits.Silence, defaultSilence), emit: emit}
}

// start reports waits until stop is called.
func (w *waiter) start(ctx context.Context) (stop func()) {
	w.expect(1, 0)
	ctx, cancel := context.WithCancel(ctx)
	var wg sync.WaitGroup
	wg.Go(func() {
		for ticks := time.Tick(time.Second); ; {
			select {
			case <-ticks:
				w.report()
			case <-ctx.Done():
				return
			}
		}
	})
	return func() { cancel(); wg.Wait() }
}

// expect notes that a try is sent after a pause.
func (w *waiter) expect(try int, pause time.Duration) {
	w.sent, w.try, w.discarded = time.Now().Add(pause), try, ""
	w.reported = w.waited()
}

// waited returns the time since the try was sent, rounded down to whole intervals.
func (w *waiter) waited() time.Duration {
	interval := max(min(waitInterval, w.silence/3).Round(time.Second), time.Second)
	since := time.Since(w.sent)
	if since < 0 {
		since -= interval
	}
	return since.Truncate(interval)
}

// report emits an event if another interval has passed.
func (w *waiter) report() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.reportDiscarded()
	waited := w.waited()
	if w.sent.IsZero() || waited == w.reported {
		return
	}
	w.reported = waited
	text := fmt.Sprintf("try %d of %d ", w.try, attempts)
	switch {
	case waited < 0:
		text += "begins within " + spellDuration(-waited)
	case waited == 0:
		text += "has begun"
	default:
		text += fmt.Sprintf("has waited %s for the model's reply, and is given up after %s of silence (--max-silence)", spellDuration(waited), spellDuration(w.silence))
	}
	w.emit(Event{Kind: EventWait, Text: text, Waited: waited})
}

func (w *waiter) reportDiscarded() {
	if w.discarded != "" {
		w.emit(Event{Kind: EventRetry, Text: w.discarded})
		w.expect(1, 0)
	}
}

// see follows the conversation's events.
func (w *waiter) see(e tenon.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if e.Kind == tenon.EventEnd {
		w.sent, w.discarded = time.Time{}, "" // nothing is asked again
	}
	w.reportDiscarded()
	switch e.Kind {
	case tenon.EventDiscard:
		w.discarded = whyDiscarded(e.Text)
	case tenon.EventReply:
		w.sent = time.Time{}
	case tenon.EventResult:
		w.expect(1, 0)
	}
}

func (w *waiter) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
func (w *waiter) WithAttrs([]slog.Attr) slog.Handler               { return w }
func (w *waiter) WithGroup(string) slog.Handler                    { return w }

// Handle reports a record that has an API's error and a wait, as that of a retry does.
func (w *waiter) Handle(_ context.Context, record slog.Record) error {
	values := map[string]any{}
	for attr := range record.Attrs {
		values[attr.Key] = attr.Value.Any()
	}
	failed, isFailure := values["error"].(*tenon.APIError)
	pause, isRetry := values["wait"].(time.Duration)
	try, _ := values["attempt"].(int64)
	if !isFailure || !isRetry {
		return nil
	}
	text := fmt.Sprintf("try %d of %d failed: %s; the next is in %s", try, attempts, whatFailed(failed, w.silence), spellDuration(pause))
	if failed.RetryAfter > pause {
		text += ", though the API asked for " + spellDuration(failed.RetryAfter)
	} else if failed.RetryAfter > 0 {
		text += ", as the API asked"
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.expect(int(try)+1, pause)
	w.emit(Event{Kind: EventRetry, Text: text})
	return nil
}

// spellDuration writes a duration as a flag takes it, such as 0.5s, 40s, 1m30s or 5m.
func spellDuration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1gs", d.Seconds())
	}
	text := d.Round(time.Second).String()
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(text)
}

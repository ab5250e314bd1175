package managed

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/retry"
)

// A lost connection may come back. As a [net.Error], the runner calls it temporary.
type lost struct{ error }

func (l lost) Unwrap() error { return l.error }
func (lost) Timeout() bool   { return false }
func (lost) Temporary() bool { return true }

var (
	errSilence = lost{errors.New("the session went silent for longer than Limits.Silence")}
	errClosed  = errors.New("the session's stream closed")
	errNoCall  = lost{errors.New("the session waits for something that is not a call to one of its tools; a new message interrupts it")}
	errBehind  = lost{errors.New("the session's history lacks its last reply")}
)

// run connects until the view holds the reply. Only connections that bring nothing
// new count toward the limit on attempts.
func (x *exchange) run(ctx context.Context) error {
	for attempt, seen := 1, 0; ; attempt++ {
		err := x.connect(ctx)
		if err == nil {
			return nil
		}
		if len(x.view.seen) > seen {
			attempt, seen = 1, len(x.view.seen)
		}
		wait, temporary := x.retryAfter(err, attempt)
		if ctx.Err() == nil {
			if !temporary || attempt >= x.limits.Attempts {
				return err
			}
			x.log.WarnContext(ctx, "reconnecting", "session", x.from.Session, "attempt", attempt, "wait", wait, "error", err)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			x.abandon(ctx)
			return ctx.Err()
		}
	}
}

// abandon stops a turn that no one waits for. A session that still needs results is
// left alone, since an interrupt would close its calls without them.
func (x *exchange) abandon(ctx context.Context) {
	if !x.hasSent() && !x.view.working() {
		return
	}
	if err := x.post(ctx, interrupt); err != nil {
		x.log.WarnContext(ctx, "session not interrupted", "session", x.from.Session, "error", err)
	}
}

func (x *exchange) retryAfter(err error, attempt int) (wait time.Duration, temporary bool) {
	wait = retry.Backoff(x.limits.Backoff, min(attempt-1, 4))
	if refused, ok := errors.AsType[*anthropic.Error](err); ok {
		asked := min(retry.After(refused.Response.Header), x.limits.MaxWait)
		return cmp.Or(asked, wait), retry.Told(refused.Response, retry.Status(refused.StatusCode))
	}
	_, isNet := errors.AsType[net.Error](err)
	_, isCert := errors.AsType[*tls.CertificateVerificationError](err)
	return wait, isNet && !isCert
}

// connect follows the session until the view holds the reply, or the connection fails.
func (x *exchange) connect(ctx context.Context) (err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	watchdog := time.AfterFunc(x.limits.Silence, func() { cancel(errSilence) })
	defer func() {
		watchdog.Stop()
		switch {
		case err != nil && errors.Is(context.Cause(ctx), errSilence):
			err = errSilence
		case errors.Is(err, io.ErrUnexpectedEOF):
			err = lost{err}
		case x.from.Session != "" && hasStatus(err, http.StatusNotFound):
			err = terminated(x.from.Session, "it was deleted, or belongs to another workspace")
		}
		cancel(nil)
	}()
	if x.from.Session == "" {
		d, err := opening(x.request)
		if err != nil {
			return unsupported(err.Error())
		}
		if x.from.Session, err = x.newSession(ctx, d); err != nil {
			return err
		}
	}

	// A stream replays nothing, so it opens before the history is read.
	stream := x.service().Sessions.Events.StreamEvents(ctx, x.from.Session, anthropic.BetaSessionEventStreamParams{}, noRetries)
	defer stream.Close()
	if err := stream.Err(); err != nil {
		return err
	}
	if err = x.catchUp(ctx); err == nil {
		err = x.follow(ctx, stream, func() { watchdog.Reset(x.limits.Silence) })
	}
	_, stopped := errors.AsType[*stop](err)
	switch refused, ok := errors.AsType[*anthropic.Error](err); {
	case ok && refused.StatusCode == http.StatusOK:
		return lost{errors.New("the session's stream failed: " + cmp.Or(gjson.Get(refused.RawJSON(), "error.message").Str, refused.RawJSON()))}
	case err == nil, stopped, ok:
		return err
	}
	return lost{err} // the stream opened, so this is not a fault in the client's settings
}

type eventStream = ssestream.Stream[anthropic.BetaManagedAgentsStreamSessionEventsUnion]

// follow acts on the view after each event, until it holds the reply.
func (x *exchange) follow(ctx context.Context, stream *eventStream, heard func()) error {
	for {
		if done, err := x.advance(ctx); done || err != nil {
			return err
		}
		if !stream.Next() {
			return cmp.Or(stream.Err(), errClosed)
		}
		heard()
		e := gjson.Parse(stream.Current().RawJSON()) // the client's own fields round big numbers
		if id := e.Get("id").Str; e.Get("type").Str == statusIdle && !x.view.seen[id] {
			// A stream can lose or reorder events, so the history says what led to this one.
			v, err := x.readHistory(ctx)
			if err != nil {
				return err
			}
			if v.seen[id] {
				x.view = v
			}
		}
		x.view.apply(e)
	}
}

// catchUp builds the view afresh.
func (x *exchange) catchUp(ctx context.Context) error {
	session, err := x.service().Sessions.Get(ctx, x.from.Session, anthropic.BetaSessionGetParams{}, noRetries)
	switch {
	case err != nil:
		return err
	case !session.ArchivedAt.IsZero(): // which leaves no event
		return terminated(session.ID, "it was archived")
	}
	v, err := x.readHistory(ctx)
	if err != nil {
		return err
	}
	v.ended = v.ended || session.Status == anthropic.BetaManagedAgentsSessionStatusTerminated
	if x.from.Event != "" && !v.seen[x.from.Event] && !v.ended {
		return errBehind
	}
	x.view = v
	return nil
}

// readHistory returns the view of the history from the cursor on.
func (x *exchange) readHistory(ctx context.Context) (view, error) {
	params := anthropic.BetaSessionEventListParams{Limit: anthropic.Int(1000)}
	reached := x.from.Event == ""
	if !reached {
		params.CreatedAtGte = anthropic.Time(x.from.Time.Truncate(time.Second))
	}
	v := newView()
	history := x.service().Sessions.Events.ListAutoPaging(ctx, x.from.Session, params, noRetries)
	for history.Next() {
		e := history.Current()
		if reached = reached || e.ID == x.from.Event; reached {
			v.apply(gjson.Parse(e.RawJSON()))
		}
		v.seen[e.ID] = true
	}
	v.stored = true
	return v, history.Err()
}

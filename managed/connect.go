package managed

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/retry"
)

// run gets the reply into the view. If ctx ends first, it stops the session's turn.
func (x *exchange) run(ctx context.Context) error {
	err := x.keepConnecting(ctx)
	if isDeadEnd(err) && x.replaceable && !x.hasSent() {
		x.leaveSession(ctx)
		err = x.keepConnecting(ctx)
	}
	if err != nil && ctx.Err() != nil {
		x.abandon(ctx)
		return ctx.Err()
	}
	return err
}

// keepConnecting connects until the view holds the reply. A connection that brings
// something new starts the count of attempts again.
func (x *exchange) keepConnecting(ctx context.Context) error {
	progress := 0
	for attempt := 1; ; attempt++ {
		err := x.connect(ctx)
		_, isStop := errors.AsType[*stop](err)
		if err == nil || isStop || ctx.Err() != nil {
			return err
		}
		if errors.Is(err, errSilence) && x.watchdog.pinged.Load() {
			// The service is there. Either the model thinks for long or the stream has
			// lost an event, which the history will tell. So this try does not count.
			attempt--
			continue
		}
		heard := len(x.view.seen) + x.display.deltas
		if heard > progress {
			attempt, progress = 1, heard
		}
		failed := describe(err)
		if !failed.Temporary || attempt >= x.req.Attempts {
			return err
		}
		wait := min(failed.RetryAfter, x.req.MaxWait)
		if wait <= 0 {
			wait = retry.Backoff(x.req.Backoff, min(attempt-1, 4))
		}
		x.service.log.WarnContext(ctx, "reconnecting", "session", x.session(), "attempt", attempt, "wait", wait, "error", err)
		if !retry.Sleep(ctx, wait) {
			return ctx.Err()
		}
	}
}

// connect makes one attempt, and names the cause if it fails.
func (x *exchange) connect(ctx context.Context) error {
	ctx, end := x.watchdog.watch(ctx)
	defer end()
	err := x.attach(ctx)
	_, isStop := errors.AsType[*stop](err)
	switch {
	case err == nil || isStop:
		return err
	case errors.Is(context.Cause(ctx), errSilence):
		return errSilence
	case errors.Is(err, io.ErrUnexpectedEOF):
		return lost{err}
	case x.session() != "" && hasStatus(err, http.StatusNotFound):
		return terminated(x.session(), failure{message: "it was deleted, or belongs to another workspace"})
	}
	return err
}

// attach follows the session until the view holds the reply, or the connection fails.
func (x *exchange) attach(ctx context.Context) error {
	if x.session() == "" {
		if err := x.startSession(ctx); err != nil {
			return err
		}
	}
	// Previews are needed even if no one listens, since a cancel keeps the text so far.
	params := anthropic.BetaSessionEventStreamParams{EventDeltas: []anthropic.BetaManagedAgentsDeltaType{agentMessage}}

	// A stream replays nothing, so it opens before the history is read.
	stream := x.service.api().Sessions.Events.StreamEvents(ctx, x.session(), params, x.options...)
	defer stream.Close()
	if err := stream.Err(); err != nil {
		return err
	}
	x.display.closePreviews() // they have missed deltas since the last connection
	err := x.catchUp(ctx)
	if err == nil {
		err = x.follow(ctx, stream)
	}
	if err == nil {
		x.warnings = x.findWarnings(ctx)
		return nil
	}
	if _, isRefusal := errors.AsType[*anthropic.Error](err); isRefusal {
		return err
	}
	return lost{err} // the stream opened, so this is no fault in the client's settings
}

type eventStream = ssestream.Stream[anthropic.BetaManagedAgentsStreamSessionEventsUnion]

// follow acts on the view after each event, until it holds the reply.
func (x *exchange) follow(ctx context.Context, stream *eventStream) error {
	var e gjson.Result // at first there is only the history
	for {
		x.showing = x.isAnswering()
		x.show(e)
		done, err := x.advance(ctx)
		if done || err != nil {
			return err
		}
		e, err = x.nextEvent(stream)
		if err != nil {
			return err
		}
		if err := x.take(ctx, e); err != nil {
			return err
		}
	}
}

// nextEvent returns the stream's next event, and shows the previews that come before it.
func (x *exchange) nextEvent(stream *eventStream) (gjson.Result, error) {
	for stream.Next() {
		x.watchdog.restart()
		e := gjson.Parse(stream.Current().RawJSON()) // the client's own fields round big numbers
		kind := e.Get("type").Str
		isPreview := kind == previewStart || kind == previewDelta
		if x.firstChunk.IsZero() && (isPreview || strings.HasPrefix(kind, "agent.")) {
			x.firstChunk = time.Now()
		}
		if !isPreview {
			return e, nil
		}
		x.show(e)
	}
	return gjson.Result{}, cmp.Or(stream.Err(), error(errClosed))
}

// take adds an event of the stream to the view.
func (x *exchange) take(ctx context.Context, e gjson.Result) error {
	id := e.Get("id").Str
	if e.Get("type").Str == statusIdle && !x.view.seen[id] {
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
	return nil
}

// show brings the listener up to date after an event of the stream.
func (x *exchange) show(e gjson.Result) {
	if x.showing {
		defer x.watchdog.pause()()
		x.display.follow(e, &x.view)
	}
}

// catchUp builds the view afresh.
func (x *exchange) catchUp(ctx context.Context) error {
	session, err := x.service.api().Sessions.Get(ctx, x.session(), anthropic.BetaSessionGetParams{}, x.options...)
	if err != nil {
		return err
	}
	x.inUS = session.Agent.Model.InferenceGeo == "us"
	v, err := x.readHistory(ctx)
	if !session.ArchivedAt.IsZero() { // which leaves no event
		x.view = v // as much as could be read, for its cost
		return terminated(session.ID, failure{message: "it was archived"})
	}
	if err != nil {
		return err
	}
	if session.Status == anthropic.BetaManagedAgentsSessionStatusTerminated {
		v.ended = true
	}
	lacksCursor := x.in.from.Event != "" && !v.seen[x.in.from.Event]
	if lacksCursor && !v.ended {
		return errBehind
	}
	x.view = v
	return nil
}

// pageSize is the most events that the service lists at once.
const pageSize = 1000

// readHistory returns the view of the history from the cursor on.
func (x *exchange) readHistory(ctx context.Context) (view, error) {
	from := x.in.from
	params := anthropic.BetaSessionEventListParams{Limit: anthropic.Int(pageSize)}
	reached := from.Event == ""
	if !reached {
		params.CreatedAtGte = anthropic.Time(from.Time.Truncate(time.Second))
	}
	v := newView()
	history := x.service.api().Sessions.Events.ListAutoPaging(ctx, x.session(), params, x.options...)
	for history.Next() {
		e := history.Current()
		reached = reached || e.ID == from.Event
		if reached {
			v.apply(gjson.Parse(e.RawJSON()))
		}
		v.seen[e.ID] = true
	}
	v.stored = true
	return v, history.Err()
}

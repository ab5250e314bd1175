package managed

import (
	"context"
	"slices"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/journal"
)

// An exchange brings a session up to date with a journal, and waits for its reply.
// What is left to send is read from the session's own history, so an exchange can
// take over wherever an earlier one, or an earlier process, broke off.
type exchange struct {
	service  *service
	req      *backend.Request
	options  []option.RequestOption // of every request
	watchdog *watchdog

	in      input
	counted tally
	view    view
	display display
	showing bool // the session is at work on this reply

	// replaceable says that the session is left from an earlier try at the first
	// reply. The journal has all that it was sent, so another session would do.
	replaceable bool
	inherited   []gjson.Result // the requests of a replaced session that are yet to be paid for

	// What was sent may show in the history only once the session has processed it.
	sentResults  bool
	wantMessages int    // how many messages the view has once the last one sent shows
	stoppedAt    string // the idle event that an interrupt was sent for

	stoppedCancelled bool // an interrupt was sent for the turn of a cancelled run

	inUS       bool      // the session holds inference to the United States
	firstChunk time.Time // when the stream brought the first of the reply
	warnings   []string
}

func newExchange(s *service, req *backend.Request, in input) *exchange {
	x := &exchange{
		service:     s,
		req:         req,
		watchdog:    &watchdog{limit: req.Silence},
		in:          in,
		counted:     tallyOf(req.Journal),
		display:     display{listener: req.Listener, muted: !req.Streaming},
		replaceable: in.from.Session != "" && in.from.Event == "",
	}
	x.options = []option.RequestOption{
		option.WithMaxRetries(0),        // the client's retries would send a user's message twice
		option.WithStreamIdleTimeout(0), // its five minutes would overrule a longer Limits.Silence
		option.WithMiddleware(x.watchdog.listen),
	}
	return x
}

func (x *exchange) session() string { return x.in.from.Session }

func (x *exchange) hasSent() bool { return x.sentResults || x.wantMessages > 0 }

// advance does what the view calls for, and reports whether it holds the reply.
func (x *exchange) advance(ctx context.Context) (done bool, err error) {
	v := &x.view
	unsaid, agrees := v.unsaid(x.in.words)
	switch {
	case v.ended:
		return false, terminated(x.session(), v.failure)
	case !agrees || x.replaceable && x.in.rewound:
		return false, unsupported("session " + x.session() + " has a message that this conversation lacks: it was rewound, or someone else wrote to it")
	case v.running && x.in.cancelled && len(unsaid) > 0:
		return false, x.stopCancelledTurn(ctx)
	case v.working() || len(v.messages) < x.wantMessages:
		return false, nil
	}
	if x.wantMessages > 0 {
		unsaid = nil // one exchange sends them once, whatever the history makes of them
	}

	owed := x.owedResults()
	if len(owed) > 0 && !x.sentResults {
		if err := x.sendResults(ctx, owed, len(unsaid) > 0); err != nil {
			return false, err
		}
		x.sentResults = true
	}
	switch {
	case len(unsaid) > 0 && v.reason() == requiresAction:
		return false, x.stopTurn(ctx, len(owed) > 0)
	case len(owed) > 0:
		return false, nil
	case len(unsaid) > 0:
		return false, x.sendMessage(ctx, unsaid)
	}
	return x.judgeIdle(ctx)
}

// judgeIdle is the rest of advance, for a session that has all of the input and is idle.
func (x *exchange) judgeIdle(ctx context.Context) (done bool, err error) {
	v := &x.view
	if v.reason() == requiresAction {
		switch {
		case v.needsConfirmation():
			return false, errUnconfirmed
		case v.stored && !v.hasCalls():
			return false, errNoCall
		}
		return v.hasCalls(), nil
	}
	atCursor := v.idleID() == x.in.from.Event // the history has that reply, and awaits another
	switch {
	case !v.broke() && !atCursor:
		return true, nil
	case !x.hasSent(): // the turn ended before this exchange, which is therefore a request to go on
		return false, x.sendMessage(ctx, nil)
	}
	return false, brokenTurn(x.session(), v.reason(), v.failure)
}

// owedResults returns the calls that have their answers, and that the session still waits for.
func (x *exchange) owedResults() []*journal.Call {
	waitsFor := x.view.waitsFor()
	return slices.DeleteFunc(slices.Clone(x.in.results), func(c *journal.Call) bool {
		return !slices.Contains(waitsFor, c.ID)
	})
}

// isAnswering reports whether the session is at work on the reply that x waits for,
// as opposed to an earlier turn.
func (x *exchange) isAnswering() bool {
	v := &x.view
	unsaid, agrees := v.unsaid(x.in.words)
	hasInput := agrees && len(unsaid) == 0 && len(v.messages) >= x.wantMessages
	return hasInput && v.working()
}

// startSession creates the conversation's session, and has the journal name it before
// it is sent anything.
func (x *exchange) startSession(ctx context.Context) error {
	d, err := x.service.base.withOpening(x.req.Journal.Opening)
	if err != nil {
		return unsupported(err.Error())
	}
	id, err := x.service.newSession(ctx, d, x.options)
	if err != nil {
		return err
	}
	defer x.watchdog.pause()()
	if err := x.req.Listener.Remember(remoteOf(id)); err != nil {
		return &stop{message: err.Error()} // the run ends with the store's error, and no retry
	}
	x.in.from.Session = id
	return nil
}

// leaveSession gives up a replaceable session, so that the next connection starts another.
func (x *exchange) leaveSession(ctx context.Context) {
	if x.in.rewound && !x.view.ended {
		x.abandon(ctx)
	}
	x.inherited = x.counted.unpaid(x.view.ledger)
	x.in.from = cursor{}
	x.view = view{}
	x.replaceable = false
}

// abandon stops a turn that no one waits for. A session that still needs results is
// left alone, since an interrupt would close its calls without them.
func (x *exchange) abandon(ctx context.Context) {
	if !x.hasSent() && !x.view.working() {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	cancel() // so that post takes no longer than its grace
	if err := x.post(ctx, interrupt); err != nil {
		x.service.log.WarnContext(ctx, "session not interrupted", "session", x.session(), "error", err)
	}
}

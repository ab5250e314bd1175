package mcptool

import (
	"context"
	"crypto/rand"
	"strconv"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
)

// A flight is a call's request while the server works on it. If the server stops to ask a
// question, the flight outlasts the handler that began it.
type flight struct {
	session  *session
	link     *link
	exchange *exchange
	ctx      context.Context
	cancel   context.CancelFunc

	questions chan *jsonrpc.Request
	asked     *jsonrpc.Request // the one that waits for its answer

	done chan struct{}
	err  error // once done

	mu      sync.Mutex
	handler context.Context // of the one that attends it; between two, it belongs to no call
}

// maxQuestions is how many a call can have open at once.
const maxQuestions = 16

func newFlight(ctx context.Context, s *session, l *link) *flight {
	f := &flight{session: s, link: l, exchange: new(exchange), questions: make(chan *jsonrpc.Request, maxQuestions), done: make(chan struct{})}
	f.ctx, f.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return f
}

// start sends the request, and does not wait.
func (f *flight) start(params *mcp.CallToolParams) {
	s, token := f.session, rand.Text()
	params.SetProgressToken(token)
	s.inbox.flights.Store(token, f)
	go func() {
		defer close(f.done)
		defer f.cancel()
		defer s.inbox.flights.Delete(token)
		defer s.inbox.asker.CompareAndSwap(f, nil)
		defer context.AfterFunc(f.link.client.open, f.cancel)()
		_, f.err = s.CallTool(f.exchange.in(f.ctx), params)
	}()
}

// attend waits for the session's turn and calls send. Then it passes on the server's
// progress until the flight is done or, as asked then shows, stops at a question. The end of
// ctx cancels the flight. An error means that send was not called, or failed.
func (f *flight) attend(ctx context.Context, send func() error) error {
	defer context.AfterFunc(ctx, f.cancel)()
	if s := f.session; s.turn != nil {
		select {
		case s.turn <- struct{}{}:
			defer func() { <-s.turn }()
			s.inbox.asker.Store(f)
		case <-ctx.Done():
			f.cancel()
			return ctx.Err()
		}
	}
	f.setHandler(ctx)
	defer f.setHandler(context.Background())
	if err := send(); err != nil {
		f.cancel()
		return err
	}
	select {
	case <-f.done:
		f.asked = nil
	case f.asked = <-f.questions:
	}
	return nil
}

func (f *flight) setHandler(ctx context.Context) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.handler = ctx
}

func (f *flight) ended() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

// offer gives the flight a question, unless it can take no more.
func (f *flight) offer(question *jsonrpc.Request) bool {
	if f.ctx.Err() != nil {
		return false
	}
	select {
	case f.questions <- question:
		return true
	default:
		return false
	}
}

// report passes on a notification of progress. While the call waits, its note is the question.
func (f *flight) report(params gjson.Result) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.handler != nil {
		tenon.Progress(f.handler, f.link.redactor()(describeProgress(params)))
	}
}

// describeProgress gives "Copying (3 of 10)", or as much of that as the server has sent.
func describeProgress(params gjson.Result) string {
	number := func(key string) string { return strconv.FormatFloat(params.Get(key).Float(), 'f', -1, 64) }
	message, count := strings.TrimSpace(params.Get("message").Str), number("progress")
	hasTotal := params.Get("total").Float() > 0
	switch {
	case hasTotal && message != "":
		return message + " (" + count + " of " + number("total") + ")"
	case hasTotal:
		return count + " of " + number("total")
	case message != "":
		return message
	}
	return count + " done"
}

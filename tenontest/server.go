package tenontest

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

// TB is the part of testing.TB that [NewServer] uses.
type TB interface {
	Helper()
	Cleanup(func())
	Errorf(format string, args ...any)
}

// A Server is a scripted stand-in for the Messages API on a loopback port.
// It is safe for concurrent use.
type Server struct {
	// URL is the base URL, of the form http://127.0.0.1:port.
	URL string

	http      *http.Server
	transport *http.Transport
	closed    context.Context
	close     context.CancelFunc

	messages memo[*message]
	tools    memo[*tool]
	cache    promptCache
	sent     sentBlocks

	workspace workspace

	mu            sync.Mutex
	script        []Turn
	used          int // how often script[0] has been served
	requests      []*Request
	refusals      []error
	allowRefusals bool
	extraModels   []string
}

// NewServer starts a server that answers with the turns of script, in order,
// and closes when the test ends. The test fails if the server refused a
// request or ran out of script, unless [Server.AllowRefusals] was called.
func NewServer(t TB, script ...Turn) *Server {
	t.Helper()
	s := Start(script...)
	t.Cleanup(func() {
		t.Helper()
		s.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		if !s.allowRefusals {
			for _, err := range s.refusals {
				t.Errorf("%v", err)
			}
		}
	})
	return s
}

// Start is [NewServer] for a program, which must call [Server.Close].
// It panics if it cannot listen on the loopback interface.
func Start(script ...Turn) *Server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(fmt.Errorf("tenontest: %w", err))
	}
	s := &Server{
		URL:       "http://" + listener.Addr().String(),
		transport: &http.Transport{MaxIdleConnsPerHost: 256},
	}
	s.closed, s.close = context.WithCancel(context.Background())
	s.closed.Done() // Make its channel now, not in the synctest bubble of some caller of ServeHTTP.
	s.http = &http.Server{Handler: s}
	s.Add(script...)
	go func() { _ = s.http.Serve(listener) }() // Serve ends with Close.
	return s
}

// Close stops the server, ends the streams that it holds and closes the
// connections of its clients. It may be called more than once.
func (s *Server) Close() {
	_ = s.http.Close()
	s.close()
	s.transport.CloseIdleConnections()
}

// Client returns an official client that talks to s with a dummy key and
// ignores the environment. The options are applied last.
func (s *Server) Client(opts ...option.RequestOption) *anthropic.Client {
	client := anthropic.NewClient(append([]option.RequestOption{
		option.WithoutEnvironmentDefaults(),
		option.WithBaseURL(s.URL),
		option.WithAPIKey("tenontest-dummy-key"),
		option.WithHTTPClient(&http.Client{Transport: s.transport}),
	}, opts...)...)
	return &client
}

// Add appends turns to the script.
func (s *Server) Add(turns ...Turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, turn := range turns {
		if turn.repeats >= 0 {
			s.script = append(s.script, turn)
		}
	}
}

// AllowRefusals keeps refusals from failing the test, for tests that expect
// them and read [Server.Refusals].
func (s *Server) AllowRefusals() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.allowRefusals = true
}

// AllowModels makes s accept model names that it would answer with a 404, such
// as a local model's. No rule that depends on the model applies to them.
func (s *Server) AllowModels(names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.extraModels = append(s.extraModels, names...)
}

// Requests returns every request received so far, refused ones included.
// They share memory and must not be changed.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Refusals returns an error for each request that broke a rule, diverged from
// a recording or found no turn to answer it. Scripted failures are not among them.
func (s *Server) Refusals() []error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refusals)
}

// ServeHTTP answers POST /v1/messages, its forms on Bedrock and Vertex, and the
// endpoints of Managed Agents that custom tools need, whose sessions follow the
// same script. To drop a connection it panics with
// [http.ErrAbortHandler], so a handler in front of it must let that through.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.serveManaged(w, r) {
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.closed, cancel)()

	p := &prompt{Request: &Request{Header: r.Header.Clone()}, route: routeOf(r.URL.Path), arrived: time.Now()}
	if p.platform.invoke {
		w = &invokeWriter{ResponseWriter: w}
	}
	var err error
	if p.Body, err = readBody(r, p.maxBody()); err != nil {
		return // The client left before it had sent a request.
	}
	fault := s.decode(p, r)

	s.mu.Lock()
	s.requests = append(s.requests, p.Request)
	number := len(s.requests)
	s.mu.Unlock()

	if fault == nil {
		fault = s.answer(ctx, w, p)
	}
	if fault == nil {
		return
	}
	// Declining a thread is a negotiation: the official runner goes on without.
	if fault.code != threadUnsupported {
		s.mu.Lock()
		s.refusals = append(s.refusals, fmt.Errorf("tenontest: request %d refused with %d: %s", number, fault.status, fault.message))
		s.mu.Unlock()
	}
	fault.write(w)
}

// readBody reads at most one byte past limit, into a slice with no room to
// spare, since every body is kept.
func readBody(r *http.Request, limit int) ([]byte, error) {
	if r.ContentLength <= 0 {
		return io.ReadAll(io.LimitReader(r.Body, int64(limit)+1))
	}
	body := make([]byte, min(r.ContentLength, int64(limit)+1))
	if _, err := io.ReadFull(r.Body, body); err != nil {
		return nil, err
	}
	_, err := io.Copy(io.Discard, r.Body) // A client that is still writing would miss the 413.
	return body, err
}

// answer serves the next turn, or returns why the request gets none.
func (s *Server) answer(ctx context.Context, w http.ResponseWriter, p *prompt) *apiError {
	turn, fault := s.next(p, s.check(p))
	if fault != nil {
		return fault
	}
	plan := turn.plan(p.Request)
	for _, h := range plan.headers {
		w.Header().Add(h.name, h.value)
	}
	if plan.failure.status != 0 {
		plan.failure.write(w)
		return nil
	}
	if plan.verbatim != nil {
		plan.verbatim.write(w)
		return nil
	}
	reply, err := s.compose(p, plan)
	if err != nil {
		return invalid("bad script: %v", err)
	}
	if p.streamed || p.field("stream").Bool() {
		reply.stream(ctx, w)
	} else {
		reply.send(ctx, w)
	}
	return nil
}

// next takes a turn off the script, unless the request is to be refused.
func (s *Server) next(p *prompt, broken *apiError) (Turn, *apiError) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.script) > 0 && s.script[0].expect != nil {
		switch err := s.script[0].expect(p.Request); {
		case err == nil:
			broken = nil // What a recording shows outranks our rules.
		case broken == nil || broken.code != threadUnsupported:
			broken = invalid("%v", err)
		}
	}
	if broken != nil {
		return Turn{}, broken
	}
	if len(s.script) == 0 {
		return Turn{}, invalid("the script has no turn left; add one, or end it with Forever")
	}
	turn := s.script[0]
	if s.used++; s.used > turn.repeats {
		s.script, s.used = s.script[1:], 0
	}
	return turn, nil
}

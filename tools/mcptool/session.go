package mcptool

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Protocol versions on either side of the change that did away with sessions.
const (
	lastWithSessions = "2025-11-25"
	firstStateless   = "2026-07-28"
)

// codeRejected marks an error of the SDK's transport, which no server sent.
const codeRejected = -32005

// A session is one connection to a server.
type session struct {
	*mcp.ClientSession
	*tap
	listed   atomic.Bool // the SDK has seen the tools
	streamed bool        // its own stream has been open; only [session.readStream] uses this

	// turn is held by the one call that may run, so that a question can only be that call's.
	// It is nil if the server asks none, or asks them in its results.
	turn chan struct{}
}

func newSession(ctx context.Context, l *link, t *tap, version string) (s *session, err error) {
	s = &session{tap: t}
	c := l.client
	t.inbox = newInbox(c.noteChange)
	client := mcp.NewClient(implementation(), &mcp.ClientOptions{
		Capabilities:   c.capabilities(),
		MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}, // see [call.ask]
	})
	x := new(exchange)
	s.ClientSession, err = client.Connect(x.in(ctx), t, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		s.close()
		return nil, fmt.Errorf("connecting to the server: %w", s.explain(x, err))
	}
	t.version.Store(s.InitializeResult().ProtocolVersion)
	if c.opts.Questions && !t.stateless() {
		s.turn = make(chan struct{}, 1)
	}
	return s, nil
}

func implementation() *mcp.Implementation {
	return &mcp.Implementation{Name: "tenon", Version: buildVersion()}
}

func (c *Client) capabilities() *mcp.ClientCapabilities {
	if !c.opts.Questions {
		return &mcp.ClientCapabilities{}
	}
	return &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{
		Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{},
	}}
}

func (s *session) close() {
	s.inbox.shut()
	if s.Connection != nil {
		_ = s.Connection.Close() // first, or the session would wait for its calls
	}
	if s.ClientSession != nil {
		_ = s.Close()
	}
}

// quotedURL matches the address in an error of net/http. Its path and query can hold a key.
var quotedURL = regexp.MustCompile(`"(https?://)(?:[^/"]*@)?([^/?"]*)[^"]*"`)

// explain words the error of a request that got no result.
func (s *session) explain(x *exchange, err error) error {
	got := x.state()
	refusal, answered := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil:
		return errors.New("the server's answer is empty")
	case got.denied != nil:
		return got.denied
	case got.huge || errors.Is(err, errHuge):
		return errHuge
	case got.failed && answered:
		return fmt.Errorf("the server answered: %w", refusal)
	case got.status != "" && answered && refusal.Code != codeRejected:
		return fmt.Errorf("the server answered %s: %s", got.status, refusal.Message)
	case got.status != "":
		return errors.New("the server answered " + got.status)
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the server did not answer: %w", context.DeadlineExceeded)
	case got.dialing != nil:
		return got.dialing
	case s.program != nil && s.program.ended() != nil:
		return s.program.ended()
	}
	return withoutPaths(err)
}

func withoutPaths(err error) error {
	return errors.New(quotedURL.ReplaceAllString(err.Error(), "$1$2"))
}

var errHuge = fmt.Errorf("the server's answer is over %d MB", maxMessageBytes>>20)

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

package mcptool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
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
}

// A startError keeps the program's log out of its text, which can reach the model.
type startError struct {
	error
	log string
}

func (e *startError) Unwrap() error { return e.error }

func dial(ctx context.Context, cfg *Config) (*session, error) {
	if cfg.URL != "" {
		return dialVersion(ctx, cfg, "")
	}
	// Many programs exit or hang if the first message is not the old handshake.
	s, err := dialVersion(ctx, cfg, lastWithSessions)
	if _, answered := errors.AsType[*jsonrpc.Error](err); answered {
		return dialVersion(ctx, cfg, "")
	}
	return s, err
}

func dialVersion(ctx context.Context, cfg *Config, version string) (s *session, err error) {
	s = &session{tap: new(tap)}
	if cfg.URL != "" {
		s.transport, err = httpTransport(cfg, s.tap)
	} else if s.process, err = start(cfg); err == nil {
		s.transport = &mcp.IOTransport{Reader: s.process, Writer: s.process, MaxLineLength: -1}
	}
	if err != nil {
		return nil, err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "tenon", Version: buildVersion()}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	x := new(exchange)
	s.ClientSession, err = client.Connect(x.in(ctx), s.tap, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err == nil {
		return s, nil
	}
	s.close()
	failed := &startError{error: fmt.Errorf("connecting to the server: %w", s.explain(x, err))}
	if s.process != nil {
		failed.log = s.process.log.String()
	}
	return nil, failed
}

func (s *session) close() {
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
	case s.process != nil && s.process.ended() != nil:
		return s.process.ended()
	}
	return errors.New(quotedURL.ReplaceAllString(err.Error(), "$1$2"))
}

var errHuge = fmt.Errorf("the server's answer is over %d MB", maxMessageBytes>>20)

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// An exchange records what became of a request, and travels in its context.
type exchange struct {
	mu   sync.Mutex
	fate fate
}

type fate struct {
	sent    bool            // it may have reached the server
	refused bool            // but was turned away before any tool ran
	stale   bool            // because the server has forgotten the session
	failed  bool            // the answer is a JSON-RPC error
	huge    bool            // the answer passed the limit
	status  string          // of an HTTP error
	result  json.RawMessage // as the server wrote it
}

type exchangeKey struct{}

func (x *exchange) in(ctx context.Context) context.Context {
	return context.WithValue(ctx, exchangeKey{}, x)
}

func (x *exchange) state() fate {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.fate
}

// note changes the fate of the request that ctx belongs to, if there is one.
func note(ctx context.Context, change func(*fate)) {
	if x, ok := ctx.Value(exchangeKey{}).(*exchange); ok {
		x.mu.Lock()
		defer x.mu.Unlock()
		change(&x.fate)
	}
}

// A tap sits between the SDK and its transport, to see results as they were written.
// The SDK's own decoding rounds big integers, loses the order of a schema's
// properties, and fails on a kind of content that it does not know.
type tap struct {
	mcp.Connection
	transport mcp.Transport
	process   *process     // nil over HTTP
	waiting   sync.Map     // from a request's id to its context
	version   atomic.Value // of the protocol, once a handshake has settled it
	dead      atomic.Bool
}

func (t *tap) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	t.Connection, err = t.transport.Connect(ctx)
	return t, err
}

func (t *tap) Write(ctx context.Context, msg jsonrpc.Message) error {
	req, ok := msg.(*jsonrpc.Request)
	if !ok || !req.IsCall() {
		return t.Connection.Write(context.WithValue(ctx, exchangeKey{}, nil), msg)
	}
	t.waiting.Store(req.ID, ctx)
	context.AfterFunc(ctx, func() { t.waiting.Delete(req.ID) })
	note(ctx, func(f *fate) { *f = fate{sent: true} })
	if t.process != nil {
		// A write to a full pipe heeds no context, and would hold up every later one.
		written := make(chan struct{})
		defer close(written)
		defer context.AfterFunc(ctx, func() { t.closeIfStuck(written) })()
	}
	err := t.Connection.Write(ctx, msg)
	if errors.Is(err, errNotRead) {
		note(ctx, func(f *fate) { f.sent = false })
	}
	return err
}

// closeIfStuck ends a program that has not taken a message a second after its call was given up.
func (t *tap) closeIfStuck(written <-chan struct{}) {
	select {
	case <-written:
	case <-time.After(time.Second):
		t.dead.Store(true)
		t.process.Close()
	}
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	msg, err := t.Connection.Read(ctx)
	if err != nil {
		t.dead.Store(true)
	}
	resp, ok := msg.(*jsonrpc.Response)
	if !ok {
		return msg, err
	}
	if t.version.Load() == nil {
		if version := gjson.GetBytes(resp.Result, "protocolVersion").Str; version != "" {
			t.version.Store(version)
		}
	}
	if caller, ok := t.waiting.LoadAndDelete(resp.ID); ok {
		_, failed := errors.AsType[*jsonrpc.Error](resp.Error) // the SDK makes up other errors
		note(caller.(context.Context), func(f *fate) { f.result, f.failed = resp.Result, failed })
	}
	return msg, err
}

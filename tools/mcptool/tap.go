package mcptool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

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
	dialing error           // why there was no connection
	denied  error           // why there was no token; it stands for the later tries too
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
	inbox     *inbox
	program   *program                                      // nil over HTTP
	get       func(context.Context) (*http.Response, error) // asks for the session's own stream; nil for a program
	waiting   sync.Map                                      // from a request's id to its context
	version   atomic.Value                                  // of the protocol, once a handshake has settled it
	dead      atomic.Bool
}

func (t *tap) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	t.Connection, err = t.transport.Connect(ctx)
	return t, err
}

// stateless reports whether the server speaks the newer protocol.
func (t *tap) stateless() bool {
	version, _ := t.version.Load().(string)
	return version >= firstStateless
}

func (t *tap) Write(ctx context.Context, msg jsonrpc.Message) error {
	req, ok := msg.(*jsonrpc.Request)
	switch {
	case ok && req.Method == "notifications/cancelled" && t.program == nil && t.stateless():
		return nil // closing the stream has said so, and a refusal of this would end the other calls
	case !ok || !req.IsCall():
		return t.Connection.Write(context.WithValue(ctx, exchangeKey{}, nil), msg)
	case req.Method == "tools/list":
		req.Params = bytes.Replace(req.Params, []byte(emptyCursor), nil, 1)
	}
	t.waiting.Store(req.ID, ctx)
	context.AfterFunc(ctx, func() { t.waiting.Delete(req.ID) })
	note(ctx, func(f *fate) { *f = fate{sent: true, denied: f.denied} })
	if t.program != nil {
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
		t.program.Close()
	}
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	msg, err := t.Connection.Read(ctx)
	for err == nil && t.receive(msg) {
		msg, err = t.Connection.Read(ctx)
	}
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
	if gjson.GetBytes(resp.Result, "ttlMs").Int() > 0 { // or the SDK would answer the next listing from its cache
		resp.Result, _ = sjson.SetBytes(resp.Result, "ttlMs", 0) // the path is valid
	}
	return msg, err
}

package mcptool

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Serve serves one client, usually on standard input and output. When in ends, it
// answers what it has read and returns. When ctx ends, it stops the calls in progress.
// Nothing else may write to out.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	d := &drain{
		transport: &mcp.IOTransport{Reader: io.NopCloser(in), Writer: openWriter{out}, MaxLineLength: maxMessageBytes},
		owed:      map[jsonrpc.ID]bool{}, asked: map[jsonrpc.ID]bool{}, changed: make(chan struct{}, 1),
	}
	d.serving, d.stop = context.WithCancel(ctx)
	defer d.stop()
	err := s.mcp.Run(context.WithoutCancel(ctx), d) // ending the SDK's context would wait for the calls
	return cmp.Or(ctx.Err(), err)
}

type openWriter struct{ io.Writer }

func (openWriter) Close() error { return nil }

// A drain keeps the end of the input from the SDK until every request has its answer.
// The SDK would cancel the calls in progress, and tell no one what became of them.
type drain struct {
	mcp.Connection
	transport mcp.Transport
	serving   context.Context
	stop      context.CancelFunc
	ended     error // why the input did

	mu      sync.Mutex
	owed    map[jsonrpc.ID]bool // the client's open requests
	asked   map[jsonrpc.ID]bool // ours
	changed chan struct{}
}

func (d *drain) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	d.Connection, err = d.transport.Connect(ctx)
	return d, err
}

func (d *drain) Close() error {
	d.stop()
	return d.Connection.Close()
}

func (d *drain) Write(ctx context.Context, msg jsonrpc.Message) error {
	d.track(msg, d.asked, nil)
	defer d.track(msg, nil, d.owed)
	return d.Connection.Write(ctx, msg)
}

func (d *drain) Read(context.Context) (msg jsonrpc.Message, _ error) {
	if d.ended == nil {
		if msg, d.ended = d.Connection.Read(d.serving); d.ended == nil {
			d.track(msg, d.owed, d.asked)
			return msg, nil
		}
	}
	for {
		if refusal, waiting := d.settle(); refusal != nil {
			return refusal, nil
		} else if !waiting {
			return nil, d.ended
		}
		select {
		case <-d.changed:
		case <-d.serving.Done():
			return nil, d.ended
		}
	}
}

// track adds a request to opened, or takes the one that msg answers from closed.
func (d *drain) track(msg jsonrpc.Message, opened, closed map[jsonrpc.ID]bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch msg := msg.(type) {
	case *jsonrpc.Request:
		if opened != nil && msg.IsCall() && msg.Method != "subscriptions/listen" { // which lasts as long as the client
			opened[msg.ID] = true
		}
	case *jsonrpc.Response:
		delete(closed, msg.ID)
	}
	select {
	case d.changed <- struct{}{}:
	default:
	}
}

// settle fails a question that the client can no longer answer, or else reports
// whether an answer of ours is still to come.
func (d *drain) settle() (refusal *jsonrpc.Response, waiting bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for id := range d.asked {
		delete(d.asked, id)
		return &jsonrpc.Response{ID: id, Error: errors.New("the client has closed its output")}, true
	}
	return nil, len(d.owed) > 0
}

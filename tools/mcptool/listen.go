package mcptool

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"mime"
	"net/http"
	"sync"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/internal/retry"
)

// The SDK can listen too, but it cannot through a [tap], and it ends every call of a
// session whose stream breaks for good.

const (
	openTime = 2 * time.Second // some servers send no header before their first event
	minPause = 500 * time.Millisecond
	maxPause = time.Minute
)

func (s *session) announcesChanges() bool {
	can := s.InitializeResult().Capabilities
	return can != nil && can.Tools != nil && can.Tools.ListChanged
}

// listen keeps open the stream on which a server speaks outside of any call. It waits a
// little for that to open, so that nothing is missed. If it opens later or again, the
// list may have changed meanwhile.
func (s *session) listen(ctx context.Context) {
	stream := s.readStream
	if s.stateless() {
		stream = s.subscribe
	} else if s.program != nil {
		return // its output carries everything
	}
	waiting, stopWaiting := context.WithTimeout(ctx, openTime)
	defer stopWaiting()
	opened := func() {
		if waiting.Err() != nil {
			s.inbox.changed()
		}
		stopWaiting()
	}
	go func() {
		for pause := minPause; ; pause = min(2*pause, maxPause) {
			began := time.Now()
			again := stream(opened)
			stopWaiting()
			if time.Since(began) > maxPause {
				pause = minPause
			}
			if !again || !retry.Sleep(s.inbox.open, pause) {
				return
			}
		}
	}()
	<-waiting.Done()
}

// readStream reads a session's own stream to its end, and reports whether to ask for it again.
func (s *session) readStream(opened func()) (again bool) {
	resp, err := s.get(s.inbox.open)
	if err != nil {
		return true
	}
	defer resp.Body.Close()
	kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	switch code := resp.StatusCode; {
	case s.streamed && forgotSession(code):
		s.dead.Store(true)
		s.inbox.changed()
		return false
	case code != http.StatusOK || kind != eventStream:
		return s.streamed || code >= 500 || code == http.StatusTooManyRequests // otherwise it has none
	}
	s.streamed = true
	opened()
	for events := ssestream.NewDecoder(resp); events.Next(); {
		msg, _ := jsonrpc.DecodeMessage(events.Event().Data) // an event can also be empty
		req, ok := msg.(*jsonrpc.Request)
		switch {
		case !ok || s.receive(req) || !req.IsCall():
		case req.Method == "ping":
			_ = s.respond(s.inbox.open, req, json.RawMessage("{}")) // if it is lost, the server asks again or hangs up
		default:
			s.refuse(req, jsonrpc.CodeMethodNotFound, "this client does not offer that")
		}
	}
	return true
}

// A subscription is the newer protocol's stream: a request that is not answered until it is over.
type subscription struct {
	id     jsonrpc.ID
	opened func()
	ended  chan error
}

// subscribe is like readStream for the newer protocol.
func (s *session) subscribe(opened func()) (again bool) {
	id, _ := jsonrpc.MakeID(rand.Text())                      // a string is valid
	params, _ := json.Marshal(&mcp.SubscriptionsListenParams{ // and so are these
		Meta: mcp.Meta{
			mcp.MetaKeyProtocolVersion:    s.InitializeResult().ProtocolVersion,
			mcp.MetaKeyClientInfo:         implementation(),
			mcp.MetaKeyClientCapabilities: struct{}{},
		},
		Notifications: &mcp.NotificationSubscriptions{ToolsListChanged: true},
	})
	sub := &subscription{id: id, opened: sync.OnceFunc(opened), ended: make(chan error, 1)}
	s.inbox.subscription.Store(sub)
	ctx, cancel := context.WithCancel(s.inbox.open)
	defer cancel()
	err := s.Connection.Write(ctx, &jsonrpc.Request{ID: id, Method: "subscriptions/listen", Params: params})
	if err == nil {
		select {
		case err = <-sub.ended:
		case <-ctx.Done():
		}
	}
	if s.dead.Load() {
		s.inbox.changed() // so that a new session takes over
		return false
	}
	return !turnedAway(err)
}

func (sub *subscription) begins() {
	if sub != nil {
		sub.opened()
	}
}

// endsWith reports whether resp is the end of sub, which can be nil.
func (sub *subscription) endsWith(resp *jsonrpc.Response) bool {
	if sub == nil || resp.ID != sub.id {
		return false
	}
	select {
	case sub.ended <- resp.Error:
	default:
	}
	return true
}

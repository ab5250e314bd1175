package mcptool

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/tools/internal/credentials"
)

// An inbox says where the messages go that a server sends of its own accord.
type inbox struct {
	open context.Context // ends with the session
	shut context.CancelFunc

	changed      func()                 // is told that the list may have changed
	flights      sync.Map               // from a progress token to its *flight
	asker        atomic.Pointer[flight] // the last to have the session's turn
	subscription atomic.Pointer[subscription]
}

func newInbox(changed func()) *inbox {
	in := &inbox{changed: changed}
	in.open, in.shut = context.WithCancel(credentials.Unattended(context.Background()))
	return in
}

// receive deals with a message, or reports false if it is the SDK's to deal with. It does
// not wait, since no other message is read meanwhile.
func (t *tap) receive(msg jsonrpc.Message) bool {
	in := t.inbox
	req, ok := msg.(*jsonrpc.Request)
	if !ok {
		return in.subscription.Load().endsWith(msg.(*jsonrpc.Response))
	}
	params := gjson.ParseBytes(req.Params)
	switch req.Method {
	case "notifications/tools/list_changed":
		in.changed()
	case "notifications/subscriptions/acknowledged":
		in.subscription.Load().begins()
	case "notifications/progress":
		if f, ok := in.flights.Load(params.Get("progressToken").Str); ok {
			f.(*flight).report(params)
		}
	case "elicitation/create":
		f := in.asker.Load()
		if req.IsCall() && (f == nil || !f.offer(req)) {
			go t.refuse(req, jsonrpc.CodeInvalidRequest, "there is no call that could wait for the answer")
		}
	default:
		return false
	}
	return true
}

// respond answers a request of the server's.
func (t *tap) respond(ctx context.Context, req *jsonrpc.Request, result json.RawMessage) error {
	return t.Write(ctx, &jsonrpc.Response{ID: req.ID, Result: result})
}

func (t *tap) refuse(req *jsonrpc.Request, code int64, why string) {
	ctx, cancel := context.WithTimeout(t.inbox.open, 10*time.Second)
	defer cancel()
	_ = t.Write(ctx, &jsonrpc.Response{ID: req.ID, Error: &jsonrpc.Error{Code: code, Message: why}}) // if it is lost, the server gives up in time
}

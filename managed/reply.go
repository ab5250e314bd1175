package managed

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/rawjson"
	"github.com/tenon/tenon/internal/wire"
)

// reply gives the listener the blocks of the reply that the view holds, and returns
// the rest of it. Its ID is that of the idle event, which is how a [tally] knows it.
func (x *exchange) reply() backend.Reply {
	v, listener := &x.view, x.req.Listener
	x.display.settle(v.text())
	for _, block := range v.content {
		listener.Block(journal.Arrival{Block: block})
	}
	for _, call := range v.waitingCalls() {
		listener.Block(wire.Call(call.Get("id").Str, call.Get("name").Str, []byte(call.Get("input").Raw)))
	}
	end := cursor{cursorType, x.session(), v.idleID(), v.idle.Get("processed_at").Time()}
	listener.Block(journal.Arrival{Block: content.Raw(encode(end))})

	reply := x.billFor(x.unpaid())
	reply.ID = v.idleID()
	reply.Counted = x.counted.replies[reply.ID]
	reply.Warnings = x.warnings
	reply.Stop = v.reason()
	if reply.Stop == requiresAction {
		reply.Stop = "tool_use"
	}
	if details := v.idle.Get("stop_details"); details.IsObject() {
		reply.StopDetails, _ = rawjson.Repair([]byte(details.Raw)) // details that are unsound are left out
	}
	return reply
}

// failedReply returns the text and the cost of an exchange that got no reply. Its ID
// lists the requests that it pays for, so that no later exchange pays for them again.
func (x *exchange) failedReply() backend.Reply {
	requests := x.unpaid()
	var ids []string
	for _, e := range requests {
		ids = append(ids, e.Get("id").Str)
	}
	reply := x.billFor(requests)
	reply.ID = strings.Join(ids, " ")
	reply.Text = x.display.shown.String()
	return reply
}

func (x *exchange) unpaid() []gjson.Result {
	return slices.Concat(x.inherited, x.counted.unpaid(x.view.ledger))
}

// billFor returns a reply that has the cost of some requests to the model.
func (x *exchange) billFor(requests []gjson.Result) backend.Reply {
	reply := backend.Reply{Model: x.req.Journal.Opening.Model, FirstChunk: x.firstChunk}
	reply.Extras.InUS = x.inUS
	for _, e := range requests {
		// The requests stay apart, since a price can depend on the size of one.
		usage := e.Get("model_usage")
		reply.Tokens = append(reply.Tokens, wire.TokensOf(usage))
		if usage.Get("speed").Str == "fast" {
			reply.Extras.Fast = true
		}
	}
	return reply
}

package fleet

import (
	"context"
	"iter"
	"strings"
	"time"

	"github.com/tenon/tenon"
)

const followEvery = 200 * time.Millisecond

// Follow is like [Conversation.Wait], and reports what happens as
// [tenon.Conversation.Stream] does. It begins at the last user message, or where this
// handle's last Follow left off. It reads the journal, so replies come whole, with no
// events for text or thinking. Leaving the loop does not stop the conversation.
func (c *Conversation) Follow(ctx context.Context) iter.Seq2[tenon.Event, error] {
	return func(yield func(tenon.Event, error) bool) {
		reader, err := c.fleet.agent.Load(ctx, c.ID())
		if err != nil {
			yield(tenon.Event{Kind: tenon.EventEnd, Result: c.lastKnown()}, err)
			return
		}
		f := &follower{Conversation: c, yield: yield}
		if err := f.follow(ctx, reader); !f.left {
			yield(tenon.Event{Kind: tenon.EventEnd, Result: reader.Result()}, err)
		}
	}
}

// A follower turns records into events.
type follower struct {
	*Conversation
	yield func(tenon.Event, error) bool
	left  bool // the loop

	at, from int         // the next record's position, and that of the first to report
	usage    tenon.Usage // since the last user message
	started  string      // the call with side effects that was last reported
}

func (f *follower) follow(ctx context.Context, reader *tenon.Conversation) error {
	history := reader.History()
	f.from = int(f.reported.Load())
	for i, r := range history {
		if r.Kind == tenon.KindUser {
			f.from = max(f.from, i)
		}
	}
	if !f.report(history) {
		return nil
	}
	return f.watch(ctx, reader, followEvery, f.report)
}

func (f *follower) report(records []tenon.Record) (more bool) {
	for _, r := range records {
		events := f.events(r)
		if f.at++; f.at <= f.from || f.left {
			continue
		}
		f.reported.Store(int64(f.at))
		for _, e := range events {
			f.left = f.left || !f.yield(e, nil)
		}
	}
	return !f.left
}

func (f *follower) events(r tenon.Record) []tenon.Event {
	if f.usage = f.usage.Add(r.Usage); r.Unsent {
		return nil
	}
	switch r.Kind {
	case tenon.KindUser:
		f.usage = tenon.Usage{}
	case tenon.KindReply:
		var text strings.Builder
		for _, b := range r.Content {
			text.WriteString(b.Text())
		}
		return []tenon.Event{{Kind: tenon.EventReply, Text: text.String(), Usage: f.usage}}
	case tenon.KindStart:
		f.started = r.Calls[0].ID
		return []tenon.Event{{Kind: tenon.EventCall, Call: &r.Calls[0]}}
	case tenon.KindResult:
		call := r.Calls[0]
		call.Result = nil
		events := []tenon.Event{{Kind: tenon.EventCall, Call: &call}, {Kind: tenon.EventResult, Call: &r.Calls[0]}}
		if call.ID == f.started {
			return events[1:]
		}
		return events
	}
	return nil
}

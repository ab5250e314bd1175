package fleet

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/tenon/tenon"
)

// noLimits keep a follower going past its own limits, since the workers may have others.
var noLimits = tenon.Limits{
	Turns: tenon.Unlimited, Tokens: tenon.Unlimited, Dollars: tenon.Unlimited, Time: tenon.Unlimited, Repeats: tenon.Unlimited,
}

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
		position := max(int(c.reported.Load()), afterLastMessage(reader.History()))
		_ = reader.SetLimits(noLimits) // they are valid, and no one else has reader

		// The journal does not show that a workflow has ended with steps left. Temporal
		// does, and then the follower is stopped once reader has the last records.
		following, stop := context.WithCancel(ctx)
		defer stop()
		ended := make(chan *ending, 1)
		go func() {
			defer stop()
			ended <- c.awaitRest(following, reader)
		}()

		for e, err := range reader.Follow(following, position) {
			c.reported.Store(int64(e.Position))
			if e.Kind == tenon.EventMessage { // which Stream does not report
				continue
			}
			if e.Kind == tenon.EventEnd {
				stoppedHere := errors.Is(err, context.Canceled) && ctx.Err() == nil
				if stoppedHere {
					end := <-ended
					restoreLimits(reader)
					e.Result, err = reader.Result(), c.verdict(reader, end)
				} else {
					restoreLimits(e.Result.Conversation)
				}
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

// afterLastMessage returns the position that follows the last user message.
func afterLastMessage(history []tenon.Record) int {
	for i, r := range slices.Backward(history) {
		if r.Kind == tenon.KindUser {
			return i + 1
		}
	}
	return 0
}

// restoreLimits gives a reader that is not in use its agent's limits again, as that of Wait has.
func restoreLimits(reader *tenon.Conversation) { _ = reader.SetLimits(tenon.Limits{}) }

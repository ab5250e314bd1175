package fleet

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/retry"
)

// noLimits keep a follower going past its own limits, since the workers may have others.
var noLimits = tenon.Limits{
	Turns: tenon.Unlimited, Tokens: tenon.Unlimited, Dollars: tenon.Unlimited, Time: tenon.Unlimited, Repeats: tenon.Unlimited,
}

// Follow is like [Conversation.Wait], and reports what happens as
// [tenon.Conversation.Stream] does. It begins at the last user message, or where this
// handle's last Follow left off. It reads the journal, so replies come whole, with no
// events for text, thinking or sub-agents. Leaving the loop stops nothing.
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

		end, ok, err := c.relay(following, reader, position, yield)
		if !ok {
			return
		}
		stoppedHere := errors.Is(err, context.Canceled) && ctx.Err() == nil
		if stoppedHere || errors.Is(err, tenon.ErrCanceled) {
			last := <-ended
			restoreLimits(reader)
			end.Result, err = reader.Result(), c.verdict(reader, last)
		} else {
			restoreLimits(end.Result.Conversation)
		}
		yield(end, err)
	}
}

// relay yields the events of reader but the last, which it returns. It reports false if
// the caller has left the loop. After a cancel it goes on until ctx ends, as a worker
// still records what was in flight.
func (c *Conversation) relay(ctx context.Context, reader *tenon.Conversation, position int, yield func(tenon.Event, error) bool) (end tenon.Event, ok bool, err error) {
	for {
		isLast := ctx.Err() != nil
		for end, err = range reader.Follow(ctx, position) {
			position = end.Position
			c.reported.Store(int64(position))
			if end.Kind != tenon.EventEnd && !yield(end, nil) {
				return end, false, nil
			}
		}
		if isLast || !errors.Is(err, tenon.ErrCanceled) {
			return end, true, err
		}
		retry.Sleep(ctx, time.Second)
	}
}

// afterLastMessage returns the position that follows the last user message.
func afterLastMessage(history []tenon.Record) int {
	for i, r := range slices.Backward(history) {
		if isMessage(r) {
			return i + 1
		}
	}
	return 0
}

// restoreLimits gives a reader that is not in use its agent's limits again, as that of Wait has.
func restoreLimits(reader *tenon.Conversation) { _ = reader.SetLimits(tenon.Limits{}) }

package tenon

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/tenon/tenon/internal/journal"
)

const (
	// A follower asks the store for more after the shortest wait, and then less and
	// less often while nothing happens.
	shortestPoll = 50 * time.Millisecond
	longestPoll  = time.Second

	// Every so many polls that bring nothing, it checks that the conversation is still there.
	pollsPerCheck = 8
)

// Follow reports what happens in the conversation, whichever process or goroutine runs
// it. It only reads, so any number can follow at once, and leaving the loop stops
// nothing. It can be called while c is in use.
//
// It begins with the record at the given position: 0 for the whole conversation, a
// negative one for what c has not seen, or an event's Position to go on from that event.
// No event is then missed, though the [EventCall] of a read may come again.
// The events are those of [Conversation.Stream] and [EventMessage]. They come from the
// journal, so a reply comes whole, and a read is reported only with its result.
//
// The last event is an [EventEnd], with what [Conversation.Resume] would return, once the
// conversation is done, waiting or stopped. Whether it is stopped by a limit is judged by
// the limits of c. A run whose process has died or given up is not over, since another
// can resume it: only ctx ends that wait. Even then, the records that c has by that time
// are reported first. A store that fails is tried again.
func (c *Conversation) Follow(ctx context.Context, position int) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		f := &follower{source: c, reader: c.agent.conversation(c.id), from: position, yield: yield}
		c.mu.Lock()
		f.reader.limits, f.reader.store = c.limits, c.store
		if position < 0 {
			f.from = c.stored
		}
		c.mu.Unlock()

		err := f.follow(ctx)
		if f.left {
			return
		}
		res := f.reader.Result()
		if c.store == nil {
			res.Conversation = c // the reader could only fork it
		}
		yield(Event{Kind: EventEnd, Result: res, Position: max(f.from, f.reader.stored)}, err)
	}
}

// A follower turns records into events.
type follower struct {
	source *Conversation // the one that Follow was called on
	reader *Conversation // the follower's own copy, which has the records seen so far
	from   int           // the first record to report
	yield  func(Event, error) bool
	left   bool // the caller has left the loop
}

func (f *follower) follow(ctx context.Context) error {
	for idle := 0; ; idle++ {
		before := f.reader.stored
		changed, err := f.takeKnown()
		if err != nil {
			return err
		}
		current, err := f.poll(ctx, idle%pollsPerCheck == pollsPerCheck-1)
		if err != nil || f.left {
			return err
		}
		if f.reader.stored > before {
			idle = 0
		}
		if d := f.reader.decide(f.reader.journal); current && stateOf(d) != StateRunning {
			return errorOf(d)
		}
		var again <-chan time.Time
		if f.reader.store != nil {
			again = time.After(min(shortestPoll<<min(idle, 5), longestPoll))
		}
		select {
		case <-changed:
		case <-again:
		case <-ctx.Done():
			_, err := f.takeKnown()
			return cmp.Or(err, stopped(ctx))
		}
	}
}

// takeKnown takes the records that the source has. The channel is closed once it has more.
func (f *follower) takeKnown() (changed <-chan struct{}, err error) {
	known, changed := f.source.committedRecords()
	for _, r := range known[min(f.reader.stored, len(known)):] {
		if err := f.take(r); err != nil {
			return nil, err
		}
	}
	return changed, nil
}

// poll takes the records that only the store has, and reports whether the store
// answered. If check is set, it also asks for the last one that it knows.
func (f *follower) poll(ctx context.Context, check bool) (current bool, err error) {
	c := f.reader
	if c.store == nil || f.left {
		return true, nil
	}
	overlap := 0
	if check {
		overlap = 1
	}
	stored, err := c.store.Load(ctx, c.id, c.stored-overlap)
	if err != nil {
		if ctx.Err() == nil {
			c.agent.log.WarnContext(ctx, "following a conversation", "conversation", c.id, "error", err)
		}
		return false, nil
	}
	if len(stored) < overlap {
		return false, c.errDeleted()
	}
	for _, data := range stored[overlap:] {
		r, err := journal.Decode(data)
		if err == nil {
			err = f.take(r)
		}
		if err != nil {
			return false, c.errUnreadable(err)
		}
	}
	return true, nil
}

// take applies the next record, and reports it.
func (f *follower) take(r *journal.Record) error {
	c := f.reader
	position := c.stored
	if err := c.journal.Apply(r); err != nil {
		return err
	}
	c.publish() // no one else has the reader yet, so it needs no lock
	if position < f.from || f.left {
		return nil
	}
	events := eventsOf(r, c.journal)
	for i, e := range events {
		e.Position = position
		if i == len(events)-1 {
			e.Position++
		}
		f.left = f.left || !f.yield(e, nil)
	}
	return nil
}

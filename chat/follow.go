package chat

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/retry"
)

const (
	// While another process runs the conversation, a follower asks the store for more after
	// the shortest wait, and then less and less often while nothing happens.
	shortestPoll = 50 * time.Millisecond
	longestPoll  = 500 * time.Millisecond

	// claimEvery is how often it sees whether that process still has the lease.
	claimEvery = time.Second
)

var errShutdown = errors.New("the handler is shutting down")

// A protocol turns a transcript into the events that one kind of client reads.
type protocol interface {
	// begin gets what was recorded before the stream, and returns the first event to show.
	begin(t *transcript) (from int)

	// message reports whether the stream goes on past a user's message.
	message(e event) bool

	write(r *reply, thinking, text string) // more of a reply
	close(r *reply)                        // a reply that has been written is recorded
	discard()                              // all replies that are not closed
	call(e event)
	end(e ending)
}

// An ending is where a conversation stands when a stream ends.
type ending struct {
	result   *tenon.Result
	err      error // that the run has ended with, unless it only waits
	position int   // of the first record that was not shown
}

// A follower streams a conversation to one client, whichever process runs it.
type follower struct {
	runner     *runner
	transcript *transcript
	protocol   protocol
	out        *eventStream

	run     *run // in this process, or nil
	version int  // of the run, when the store was last read
	claimed time.Time
	next    int              // the first event that has not been shown
	open    map[*call]*reply // what has been written of each agent's draft, by its caller
}

// newFollower begins a stream of c. The run is the one that the request has started, if any.
func (h *Handler) newFollower(ctx context.Context, c *tenon.Conversation, r *run, p protocol, out *eventStream) (*follower, error) {
	t := newTranscript(h.agent(), c)
	if err := t.catchUp(ctx); err != nil {
		return nil, err
	}
	return &follower{runner: h.runner, transcript: t, protocol: p, out: out, run: r, next: p.begin(t), open: map[*call]*reply{}}, nil
}

// follow shows what is new, and waits for more, until the conversation is at rest. If no run of
// this process has it, it polls the store, and now and then tries to take the run over.
func (f *follower) follow(ctx context.Context) error {
	wait, isDue := shortestPoll, false
	for {
		g := f.glimpse()
		shown, began := f.next, time.Now()

		// The store is read after the glimpse, so a draft that is gone from that was either
		// recorded, and is shown now, or discarded.
		if isDue || g.version != f.version || f.isBehind(g.drafts) {
			if err := f.transcript.refresh(ctx); err != nil {
				return err
			}
			f.version = g.version
		}
		took := time.Since(began)
		if end, isOver := f.show(g); isOver {
			f.discard()
			f.protocol.end(end)
			return f.out.flush()
		}
		if err := f.out.flush(); err != nil {
			return err
		}
		isElsewhere := g.isOver // since the conversation is not at rest
		if isElsewhere && f.isTimeToClaim() {
			if err := f.checkStored(ctx); err != nil {
				return err
			}
			f.watch(f.runner.resume(f.transcript.top.id))
			continue
		}

		wait = min(2*wait, longestPoll)
		if f.next > shown || !isDue {
			wait = shortestPoll
		}
		var err error
		isDue, err = f.await(ctx, g, retry.Pace(wait, took))
		if err != nil {
			return err
		}
	}
}

// glimpse looks at this process's run. With none, it gives that of one which is over.
func (f *follower) glimpse() glimpse {
	if f.run == nil {
		f.watch(f.runner.find(f.transcript.top.id))
	}
	if f.run == nil {
		return glimpse{version: f.version, isOver: true}
	}
	g := f.run.live.glimpse()
	if g.isOver {
		f.run, f.claimed = nil, time.Now()
	}
	return g
}

func (f *follower) watch(r *run) {
	if r != nil {
		f.run, f.version = r, -1
	}
}

// isTimeToClaim reports whether this process should try again to take the conversation.
func (f *follower) isTimeToClaim() bool {
	if time.Since(f.claimed) < claimEvery {
		return false
	}
	f.claimed = time.Now()
	return true
}

// checkStored returns an error if the conversation has been deleted, which no record would tell.
func (f *follower) checkStored(ctx context.Context) error {
	top := f.transcript.top
	last, err := f.runner.store.Load(ctx, top.id, top.position-1)
	if err == nil && len(last) == 0 {
		return errNoConversation
	}
	return err
}

// await waits for news of the run, or until it is time to ask the store.
func (f *follower) await(ctx context.Context, g glimpse, poll time.Duration) (isDue bool, err error) {
	var stopping <-chan struct{}
	if g.isOver { // or else the step that is under way is shown to its end
		stopping = f.runner.stopping.Done()
	}
	if !g.isOver && f.runner.fleet == nil { // the run tells of every step
		poll = keepAlive
	}
	select {
	case <-g.changed:
		return false, nil
	case <-time.After(poll):
		return true, nil
	case <-stopping:
		return false, errShutdown
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// isBehind reports whether a draft follows records that have not been read.
func (f *follower) isBehind(drafts map[string]draft) bool {
	for caller, d := range drafts {
		if th := f.transcript.threads[caller]; th == nil || th.position < d.position {
			return true
		}
	}
	return false
}

// show passes on what is new, and reports whether the stream is over.
func (f *follower) show(g glimpse) (_ ending, isOver bool) {
	t := f.transcript
	for ; f.next < len(t.events); f.next++ {
		switch e := t.events[f.next]; {
		case e.message != nil:
			f.discard() // another process has taken the run from this one
			if !f.protocol.message(e) {
				return ending{result: t.top.conv.Result(), position: e.position}, true
			}
		case e.reply != nil:
			f.write(e.reply, e.reply.thinking, e.reply.text)
			delete(f.open, e.reply.caller)
			f.protocol.close(e.reply)
		default:
			f.protocol.call(e)
		}
	}
	f.showDrafts(g.drafts)
	if !g.isOver {
		return ending{}, false
	}
	end := ending{result: t.top.conv.Result(), err: t.top.conv.Err(), position: t.top.position}
	switch {
	case g.err != nil:
		end.err = g.err
	case end.result.State == tenon.StateRunning:
		return ending{}, false
	case end.result.State == tenon.StateWaiting:
		end.err = nil
	case end.err == nil && t.endsRewound(): // which only the process that ran it has been told
		end.err = tenon.ErrHistory
	}
	return end, true
}

// showDrafts writes the replies that are arriving, and takes back those that no longer are.
func (f *follower) showDrafts(drafts map[string]draft) {
	threads := f.transcript.threads
	maps.DeleteFunc(drafts, func(caller string, d draft) bool {
		return threads[caller] == nil || threads[caller].afterReply > d.position // it is recorded already
	})
	for caller := range f.open {
		if _, ok := drafts[idOf(caller)]; !ok {
			f.discard()
			break
		}
	}
	for _, caller := range slices.Sorted(maps.Keys(drafts)) {
		f.write(threads[caller].nextReply(), drafts[caller].thinking, drafts[caller].text)
	}
}

// write brings what the client has of a reply up to the given words.
func (f *follower) write(r *reply, thinking, text string) {
	had := f.open[r.caller]
	if had != nil && (!strings.HasPrefix(thinking, had.thinking) || !strings.HasPrefix(text, had.text)) {
		f.discard()
		had = nil
	}
	if had == nil {
		had = new(reply)
		f.open[r.caller] = had
	}
	f.protocol.write(r, thinking[len(had.thinking):], text[len(had.text):])
	had.thinking, had.text = thinking, text
}

// discard takes back every draft, as not every protocol can take back one. Those that
// still stand are written again.
func (f *follower) discard() {
	if len(f.open) > 0 {
		clear(f.open)
		f.protocol.discard()
	}
}

package tenon

import (
	"cmp"
	"context"
	"time"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
)

// A replyListener follows one try for a reply. It shows the text, hands the blocks to
// the journal's draft, and starts the reads that the draft allows.
type replyListener struct {
	run      *run
	ctx      context.Context
	draft    *journal.Draft
	storeErr error // from Remember
}

func (l *replyListener) Delta(thinking bool, text string) {
	kind := EventText
	if thinking {
		kind = EventThinking
	}
	l.run.shown = true
	l.run.emit(Event{Kind: kind, Text: text})
}

func (l *replyListener) Retract(why string) { l.run.retract(why) }

func (l *replyListener) Block(a journal.Arrival) {
	r := l.run
	early, fellBack := l.draft.Add(a)
	if fellBack {
		r.dropEarly()
	}
	if early != nil && !r.once && l.ctx.Err() == nil { // no call may outlive a step
		r.startEarly(early)
	}
}

func (l *replyListener) Remember(blocks []byte) error {
	l.storeErr = l.run.conv.commit(l.ctx, journal.Remember(blocks))
	return l.storeErr
}

// tryReply makes one try and records its reply, or the usage of what came of it.
// It returns the API's failure, or the store's.
func (r *run) tryReply(ctx context.Context, began time.Time) (*backend.Error, error) {
	c := r.conv
	tools := c.newInspector(ctx, c.journal)
	l := &replyListener{run: r, ctx: ctx, draft: c.journal.NewDraft(tools)}
	req := r.nextRequest(l)
	req.Streaming, req.Continuing = r.yield != nil, r.shown
	if !c.agent.params.HasFormat() {
		req.Format = answerFormat(c.journal)
	}
	if text := content.JoinText(c.journal.History.PartialBlocks(), ""); text != "" && !r.shown {
		l.Delta(false, text) // this listener lacks the earlier parts of the reply
	}

	sent := time.Now()
	spanCtx, span := c.startRequestSpan(ctx, req)
	reply, failed := c.agent.backend.Reply(spanCtx, req)
	if failed == nil && tools.interrupted {
		failed = &backend.Error{Message: ctx.Err().Error(), Err: ctx.Err()}
	}
	records := r.conclude(l.draft, reply, failed, began)
	first := records[0]
	c.endRequestSpan(ctx, span, sent, reply, first, failed)
	c.meter.chargeCallers(first.Usage)
	if l.storeErr != nil {
		return nil, l.storeErr
	}

	if first.Discarded {
		r.dropEarly()
	}
	if failed != nil && first.Usage.Tokens() == 0 {
		records = nil // there is nothing to count
	}
	c.checked = first // its calls were planned here
	if err := r.settle(records...); err != nil {
		return nil, err
	}
	switch {
	case failed != nil:
		r.retract(failed.Message)
	case first.Discarded && !first.Partial:
		r.retract(cmp.Or(first.Fault, "the reply stopped with "+first.Stop+", and is asked for again"))
	}
	return failed, nil
}

// conclude returns the record of a try, followed by those that it causes.
func (r *run) conclude(draft *journal.Draft, reply backend.Reply, failed *backend.Error, began time.Time) []*journal.Record {
	c := r.conv
	record := r.recordOf(reply, began)
	if failed != nil {
		return []*journal.Record{c.journal.BrokenOff(record)}
	}
	record.Stop = reply.Stop
	record.StopDetails = reply.StopDetails
	record.Container = reply.Container
	record.Warnings = reply.Warnings
	return draft.Conclude(record, journal.Ending{
		MaxTokens:   c.agent.params.MaxTokens,
		Incomplete:  reply.Incomplete,
		Counted:     reply.Counted,
		ParseAnswer: r.parseAnswer,
	})
}

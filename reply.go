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
	l.run.emit(Event{Kind: kind, Text: text, Position: l.run.conv.stored})
}

func (l *replyListener) Retract(why string) { l.run.retract(why) }

func (l *replyListener) Block(a journal.Arrival) {
	r := l.run
	early, fellBack := l.draft.Add(a)
	if fellBack {
		r.dropEarly()
	}
	// No call may outlive a step, or start for a reply that a hook may yet deny.
	mayBeEarly := !r.once && r.conv.agent.hooks.AfterReply == nil
	if early != nil && mayBeEarly && l.ctx.Err() == nil {
		r.startEarly(early)
	}
}

func (l *replyListener) Remember(blocks []byte) error {
	l.storeErr = l.run.settle(journal.Remember(blocks))
	return l.storeErr
}

// tryReply makes one try and records its reply, or the usage of what came of it.
// It returns the API's failure, or the store's.
func (r *run) tryReply(ctx context.Context, began time.Time) (*backend.Error, error) {
	c := r.conv
	tools := c.newInspector(ctx, c.journal)
	clear(r.decoded)
	tools.decoded = r.decoded
	l := &replyListener{run: r, ctx: ctx, draft: c.journal.NewDraft(tools)}
	req := r.nextRequest(l)
	req.Streaming = r.yield != nil && c.agent.hooks.AfterReply == nil
	req.Continuing = r.shown
	if !c.agent.params.HasFormat() {
		req.Format = answerFormat(c.journal, req.Model)
	}
	if text := content.JoinText(c.journal.History.PartialBlocks(), ""); text != "" && !r.shown {
		l.Delta(false, text) // this listener lacks the earlier parts of the reply
	}

	sent := time.Now()
	spanCtx, span := c.startRequestSpan(ctx, req)
	reply, failed := c.agent.backend.Reply(spanCtx, req)
	record := r.recordOf(reply, began)
	var records []*journal.Record
	var vetErr error
	switch {
	case failed == nil && tools.err == nil:
		records, vetErr = r.conclude(ctx, l.draft, reply, record)
	case failed == nil:
		vetErr = tools.err
	}
	if records == nil {
		records = r.brokenOff(ctx, record, reply.Text)
	}
	c.meter.chargeCallers(record.Usage)
	c.endRequestSpan(ctx, span, try{req.Model, sent, reply, record, failed})
	if l.storeErr != nil {
		return nil, l.storeErr
	}
	if err := r.keep(records); err != nil {
		return nil, err
	}
	if failed != nil {
		r.retract(failed.Message)
	}
	return failed, vetErr
}

// brokenOff returns the records of a try that brought no reply to keep, if it needs any.
func (r *run) brokenOff(ctx context.Context, record *journal.Record, text string) []*journal.Record {
	c := r.conv
	record = c.journal.BrokenOff(record)
	if wasCanceled(ctx) && text != "" && c.agent.hooks.AfterReply == nil {
		return []*journal.Record{journal.Interrupted(record, text)}
	}
	if record.Usage.Tokens() == 0 {
		return nil // there is nothing to count
	}
	return []*journal.Record{record}
}

// conclude returns the records of a whole reply, as its hook leaves them.
func (r *run) conclude(ctx context.Context, draft *journal.Draft, reply backend.Reply, record *journal.Record) ([]*journal.Record, error) {
	c := r.conv
	hasHook := c.agent.hooks.AfterReply != nil
	var v *verdict
	if hasHook {
		var err error
		v, err = r.vetReply(ctx, draft)
		if err != nil {
			return nil, err
		}
	}
	record.Stop = reply.Stop
	record.StopDetails = reply.StopDetails
	record.Container = reply.Container
	record.Warnings = reply.Warnings
	records := draft.Conclude(record, journal.Ending{
		MaxTokens:   c.agent.params.MaxTokens,
		Incomplete:  reply.Incomplete,
		Counted:     reply.Counted,
		ParseAnswer: r.parseAnswer,
	})
	switch {
	case v != nil && v.denied:
		return journal.DenyReply(record, v.reason), nil
	case record.Discarded:
	case v != nil:
		return c.journal.HoldReply(records, v.reason), nil
	case hasHook && draft.Text() != "":
		r.shown = true
		r.emit(Event{Kind: EventText, Text: draft.Text(), Position: c.stored})
	}
	return records, nil
}

// keep commits the records of a try. If its reply is not kept, neither are its reads and its text.
func (r *run) keep(records []*journal.Record) error {
	c := r.conv
	othersChecked := c.checked == c.journal.Revision || !c.journal.HasUnfinished()
	before := c.journal.Revision
	records, err := r.commit(records...)
	if len(records) == 0 || records[0].Discarded {
		r.dropEarly()
	}
	if err != nil || len(records) == 0 {
		return err
	}
	reply := records[0]
	if othersChecked && len(reply.Plans) > 0 && c.journal.Revision == before+1 {
		c.checked = c.journal.Revision // its calls were planned here
	}
	r.report(records)
	if reply.Discarded && reply.Stop != "" && !reply.Partial {
		r.retract(cmp.Or(reply.Fault, "the reply stopped with "+reply.Stop+", and is asked for again"))
	}
	return nil
}

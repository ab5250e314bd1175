package tenon

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
)

// Compact has the model summarize the conversation, and sends that summary in place of
// the history from then on. The journal keeps everything, and [Conversation.Rewind] takes
// the summary back. If instructions is not empty, it replaces the API's own on what to keep.
//
// It can be called between steps as well as between messages, unless a call is unfinished.
// It is one request, which counts toward the usage, and is made even if the run has
// reached a limit. If the model gives no summary, the error is a [*ReplyError] and
// the history stays as it was. The API does not allow it together with [Config.CompactAt].
func (c *Conversation) Compact(ctx context.Context, instructions string) error {
	if c.agent.params.Compacts() {
		return errors.New("tenon: the API does not allow Compact together with Config.CompactAt; use one of them")
	}
	return c.use(ctx, func() error {
		if err := cmp.Or(c.checkOwner(), c.checkIdle(), c.journal.CanSummarize()); err != nil {
			return err
		}
		r := &run{conv: c}
		r.begin(ctx)
		defer r.end()
		if flatten := c.journal.Flatten(); flatten != nil { // the API cannot summarize running results
			if err := c.commit(ctx, flatten); err != nil {
				return err
			}
		}
		return r.withRetries(r.ctx, func() (*backend.Error, error) { return r.trySummary(instructions) })
	})
}

// trySummary makes one try and records its summary, or the usage of what came of it.
func (r *run) trySummary(instructions string) (*backend.Error, error) {
	c := r.conv
	if bounds := c.agent.bounds(c.limits, c.journal); bounds.Unpriced {
		return nil, limitError(bounds.Spent(journal.Usage{}))
	}
	if err := c.meter.checkCallers(c.agent.lacksPrice(c.journal)); err != nil {
		return nil, err
	}
	l := new(summaryListener)
	req := r.nextRequest(l)
	req.Summarize, req.Instructions = true, instructions

	sent := time.Now()
	ctx, span := c.startRequestSpan(r.ctx, req)
	reply, failed := c.agent.backend.Reply(ctx, req)
	record := r.recordOf(reply, sent)
	if failed != nil {
		l.blocks = nil
	} else {
		record.Stop = reply.Stop
	}
	record = journal.Summary(record, l.blocks)
	c.endRequestSpan(r.ctx, span, try{req.Model, sent, reply, record, failed})
	c.meter.chargeCallers(record.Usage)
	if failed != nil && record.Usage.Tokens() == 0 {
		return failed, nil
	}
	if err := r.settle(record); err != nil {
		return nil, err
	}
	if failed == nil && record.Discarded {
		return nil, &ReplyError{reply.Stop, reply.StopDetails, "it stopped with " + reply.Stop + " and holds no summary"}
	}
	return failed, nil
}

// A summaryListener only collects blocks: a summary is not shown, and makes no call.
type summaryListener struct{ blocks []content.Block }

func (l *summaryListener) Block(a journal.Arrival) { l.blocks = append(l.blocks, a.Block) }
func (*summaryListener) Delta(bool, string)        {}
func (*summaryListener) Retract(string)            {}
func (*summaryListener) Remember([]byte) error     { return errors.ErrUnsupported }

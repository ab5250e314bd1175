package tenon

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tenon/tenon/internal/rawjson"
	"github.com/tenon/tenon/internal/retry"
	"github.com/tenon/tenon/internal/wire"
)

// ask gets the model's next reply, with retries, and records it.
func (r *run) ask(ctx context.Context) error {
	limits := &r.agent.limits
	r.dropEarly()
	began := time.Now()
	ctx, cancel := r.withTimeLimit(ctx)
	defer cancel()
	for attempt := 1; ; attempt++ {
		if err := r.meter.check(); err != nil {
			return err
		}
		d := &draft{run: r, began: began}
		failed, err := d.fetch(ctx)
		if failed == nil || err != nil {
			return err
		}
		if ctx.Err() != nil {
			return r.giveUp(ctx)
		}
		if strip := r.journal.stripFor(failed); strip != nil {
			r.agent.log.WarnContext(ctx, "dropping thinking that the API refused", "conversation", r.id, "error", failed)
			return r.commit(ctx, strip)
		}
		if !failed.Temporary || attempt >= limits.Attempts {
			return failed
		}
		wait := min(failed.RetryAfter, limits.MaxWait)
		if wait <= 0 {
			wait = retry.Backoff(limits.Backoff, min(attempt-1, 4))
		}
		r.agent.log.WarnContext(ctx, "retrying request", "conversation", r.id, "attempt", attempt, "wait", wait, "error", failed)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return r.giveUp(ctx)
		}
	}
}

// giveUp returns why a request's context ended. If the run's time is up, it records
// the wait, or the conversation would seem to be running and get that time again.
func (r *run) giveUp(ctx context.Context) error {
	if left := r.agent.limits.Time - r.journal.elapsed; r.outOfTime(ctx) && left > 0 {
		if err := r.commit(ctx, &record{Kind: KindReply, Discarded: true, Waited: left.Microseconds() + 1}); err != nil {
			return err
		}
	}
	return stopped(ctx)
}

var badThinking = regexp.MustCompile(`(?i)(?:messages\.(\d+)\.content\.(\d+).*)?(?:invalid .?(?:signature|data).? in .?(?:redacted_)?thinking|thinking.? blocks .* cannot be modified)`)

// stripFor returns the record that recovers from a refused thinking signature, once.
func (j *journal) stripFor(err *APIError) *record {
	m := badThinking.FindStringSubmatch(err.Message)
	if err.Status != http.StatusBadRequest || m == nil || j.stripped {
		return nil
	}
	n, _ := strconv.Atoi(m[1])
	block, _ := strconv.Atoi(m[2])
	if messages := slices.Collect(j.messages(j.firstSent())); n < len(messages) {
		if blocks := decodeBlocks(messages[n].content); block < len(blocks) && isThinking(blocks[block].Type()) {
			return &record{Kind: KindStrip, Entry: messages[n].entry, Block: block}
		}
	}
	return &record{Kind: KindStrip} // the place is unclear, so all of it goes
}

// A request is the body that a run sent last. The next one is written over its end,
// so that a turn costs what it adds and not what came before.
type request struct {
	body       []byte
	size       int    // of the part of body that holds the entries from first to last
	first, end int    // their places in the history
	last       *entry // nil if that part cannot be used again
}

// requests keeps bodies, which grow as large as the history, for other runs.
var requests = sync.Pool{New: func() any { return new(request) }}

func (r *run) releaseRequest() {
	if q := r.request; q != nil {
		r.request, q.last = nil, nil
		requests.Put(q)
	}
}

// encodeRequest returns the next body, which is valid until it is called again.
func (r *run) encodeRequest() []byte {
	if r.request == nil {
		r.request = requests.Get().(*request)
	}
	j, q := &r.journal, r.request
	if first := j.firstSent(); q.last == nil || first != q.first || q.end > len(j.entries) || j.entries[q.end-1] != q.last {
		q.body = j.opening.appendHead(q.body[:0])
		q.size, q.first, q.end = len(q.body), first, first
	}
	q.body = j.appendFrom(q.body[:q.size], q.end)
	q.size, q.end, q.last = len(q.body), len(j.entries), j.last()
	if j.dueChanges() != nil {
		q.last = nil // they follow the entries now, and will be part of the next one
	}
	q.body = r.appendSettings(q.body)
	return q.body
}

// appendSettings ends a request with what can vary from one to the next.
func (r *run) appendSettings(dst []byte) []byte {
	j, p := &r.journal, &r.agent.params
	dst = strconv.AppendInt(append(dst, `],"stream":true,"max_tokens":`...), int64(p.room(j.cuts)), 10)
	if j.opening.Cache != nil {
		dst = append(append(dst, `,"cache_control":`...), j.opening.Cache...)
	}
	if config := r.outputConfig(); config != nil {
		dst = append(append(dst, `,"output_config":`...), config...)
	}
	if id := j.container(time.Now()); id != "" && !p.container {
		dst = rawjson.AppendString(append(dst, `,"container":`...), id)
	}
	return append(append(dst, p.members...), '}')
}

// room returns max_tokens after some replies in a row were cut. It doubles twice,
// up to what every current model can write.
func (p *params) room(cuts int) int {
	return max(p.maxTokens, min(p.maxTokens<<min(cuts, 2), 64_000))
}

// container returns the id of the server's code container while it can be used.
func (h *history) container(now time.Time) string {
	for _, e := range slices.Backward(h.entries) {
		if !e.isReply() {
			continue
		}
		c := rawjson.View(e.container)
		if expires := c.Get("expires_at"); len(e.open) == 0 && expires.Exists() && expires.Time().Before(now) {
			break
		}
		return c.Get("id").Str
	}
	return ""
}

// betas joins those that the history needs with those that today's Params need.
func (r *run) betas() []string {
	betas := slices.Concat(r.journal.opening.Betas, r.agent.params.betas)
	if r.journal.tools.added != nil {
		betas = append(betas, "inline-tools-2026-09-15")
	}
	slices.Sort(betas)
	return slices.Compact(betas)
}

// fetch makes one try and records its reply, or the usage of what came of it.
// It returns the API's failure, or the store's.
func (d *draft) fetch(ctx context.Context) (*APIError, error) {
	spanCtx, span := d.startSpan(ctx, "chat", d.journal.opening.Model, clientSpan...)
	listener := wire.Listener{Block: func(b *wire.Block) { d.add(ctx, b) }}
	if d.yield != nil {
		listener.Delta = d.delta
	}
	m, failed := d.agent.post(spanCtx, d.encodeRequest(), d.betas(), listener)
	if failed != nil {
		d.request = nil // the transport, or the error, may still hold its body
	}

	records := d.conclude(m, failed)
	reply := records[0]
	d.endRequest(ctx, span, reply, failed)
	d.meter.caller().charge(reply.Usage)
	if reply.Discarded {
		d.dropEarly()
	}
	if failed != nil && reply.Usage.Tokens() == 0 {
		records = nil
	}
	err := d.settle(ctx, records...)
	if d.shown && (reply.Discarded || err != nil) {
		d.emit(Event{Kind: EventDiscard, Text: discardReason(reply, failed, err)})
	}
	return failed, err
}

func discardReason(reply *record, failed *APIError, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case failed != nil:
		return failed.Message
	case reply.Fault != "":
		return reply.Fault
	}
	return "the reply ran out of tokens, and is asked for again with more"
}

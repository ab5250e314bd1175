package tenon

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"slices"
	"time"

	"github.com/tenon/tenon/internal/rawjson"
)

// A Result is where a conversation stands. The methods that return one never
// return nil, even with an error.
type Result struct {
	State State `json:"state"`

	// Text is that of the model's last reply: the answer, if State is [StateDone].
	Text string `json:"text"`

	// Pending has the calls that wait for [Conversation.Approve] or
	// [Conversation.Deny], if their NeedsApproval is set, or else for
	// [Conversation.Answer]. They are in the order in which they should run.
	Pending []Call `json:"pending,omitempty"`

	Calls []Call `json:"calls,omitempty"` // that have finished since the last user message
	Usage Usage  `json:"usage"`           // since the last user message
	Total Usage  `json:"total"`           // of the whole conversation

	// Conversation is nil only if [Agent.Run] could not start one.
	Conversation *Conversation `json:"-"`

	answer []byte // for Ask
}

// Result reads the journal as this Conversation last saw it.
func (c *Conversation) Result() *Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	j, nested := &c.journal, c.meter.unrecorded()
	d := j.decide(&c.agent.limits, time.Now())
	res := &Result{
		State: d.state, Text: j.text, Calls: slices.Clone(j.finished[j.since:]),
		Usage: j.usage.Add(nested), Total: j.total.Add(nested), Conversation: c, answer: j.answer,
	}
	for _, call := range j.unfinished() {
		if call.result != nil {
			res.Calls = append(res.Calls, j.export(call))
		}
	}
	for call := range j.pending() {
		pending := j.export(call)
		pending.Input = slices.Clone(pending.Input) // what is approved must be what runs
		res.Pending = append(res.Pending, pending)
	}
	return res
}

// A Record is one step in a conversation's history. Its slices are shared with
// the journal, and must not be changed.
type Record struct {
	Kind     Kind          `json:"kind"`
	Time     time.Time     `json:"time"`
	Duration time.Duration `json:"duration,omitzero"`
	Usage    Usage         `json:"usage,omitzero"`

	// Content is the system prompt of an opening, or what a message, a reply, a
	// rewind or a change of tools says.
	Content []Block `json:"content,omitempty"`

	Model      string `json:"model,omitzero"` // of an opening or a reply
	StopReason string `json:"stop_reason,omitzero"`
	Fault      string `json:"fault,omitzero"`  // why a reply stopped the run
	Calls      []Call `json:"calls,omitempty"` // that a reply made, or the one that the record is about

	Decision Decision `json:"decision,omitzero"` // of an approval
	Denied   bool     `json:"denied,omitzero"`

	// Unsent marks a reply that was discarded, or a result that came too late.
	Unsent bool `json:"unsent,omitzero"`
}

// History returns every record, also those that [Conversation.Rewind] left out.
func (c *Conversation) History() []Record {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.journal.exportRecords(slices.Concat(c.journal.records, c.late))
}

// Refresh takes in the records that other processes have stored since this
// Conversation last read or wrote, and returns them. It is for watching a run
// that goes on elsewhere; the methods that change a conversation need no Refresh.
func (c *Conversation) Refresh(ctx context.Context) ([]Record, error) {
	var added []Record
	c.mu.Lock()
	known := len(c.journal.records)
	c.mu.Unlock()
	err := c.use(ctx, func() error {
		added = c.journal.exportRecords(c.journal.records[known:])
		return nil
	})
	return added, err
}

// Err returns what keeps the conversation from going on, as this Conversation last
// saw it: [ErrPending], a [*BusyError], a [*LimitError] or a [*ReplyError]. It is nil
// if the conversation is done or can take a step.
func (c *Conversation) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.journal.decide(&c.agent.limits, time.Now()).err
}

func (j *journal) exportRecords(records []*record) []Record {
	var history []Record
	for _, r := range records {
		h := Record{
			Kind: r.Kind, Time: r.Time, Duration: r.duration(), Usage: r.Usage.Add(r.Nested),
			Content: decodeBlocks(r.Content), Model: r.Model, StopReason: r.Stop, Fault: r.Fault,
			Decision: Decision{r.By, r.Reason}, Denied: r.Denied, Unsent: r.Discarded || r.Late,
		}
		for _, p := range r.Plans {
			h.Calls = append(h.Calls, Call{ID: p.ID, Name: p.Name, Input: []byte(p.Input), NeedsApproval: p.Approval})
		}
		if call := j.calls[r.Call]; call != nil {
			h.Calls = []Call{{ID: call.ID, Name: call.Name, Input: []byte(call.Input)}}
		}
		switch r.Kind {
		case KindOpening:
			h.Model, h.Content = r.Opening.Model, decodeBlocks(r.Opening.System)
		case KindResult:
			h.Content, h.Calls[0].Result = nil, r.result()
		}
		history = append(history, h)
	}
	return history
}

// Exchanges returns, for each complete reply, the request that it answered and the
// reply itself, in the API's JSON. They are rebuilt from the journal, so a request
// has the model, tools, system prompt and messages, and none of [Config.Params].
func (c *Conversation) Exchanges() iter.Seq2[json.RawMessage, json.RawMessage] {
	c.mu.Lock()
	defer c.mu.Unlock()
	records := slices.Clone(c.journal.records)
	return func(yield func(request, reply json.RawMessage) bool) {
		var j journal
		for _, r := range records {
			if r.Kind == KindReply && r.Usage.Turns > 0 {
				if !yield(append(j.appendMessages(j.opening.appendHead(nil)), "]}"...), r.message()) {
					return
				}
			}
			_ = j.apply(r) // it was applied once before
		}
	}
}

// message spells a reply as the API does.
func (r *record) message() []byte {
	orNull := func(v []byte) json.RawMessage { return json.RawMessage(cmp.Or(string(v), "null")) }
	data, _ := marshal(map[string]any{ // all of it is valid JSON
		"id": r.ID, "type": "message", "role": "assistant", "model": r.Model,
		"content":     json.RawMessage(rawjson.Array(rawjson.Elements(r.Content))),
		"stop_reason": r.Stop, "stop_details": orNull(r.StopDetails), "container": orNull(r.Container),
		"usage": map[string]int64{
			"input_tokens": r.Usage.InputTokens, "output_tokens": r.Usage.OutputTokens,
			"cache_read_input_tokens": r.Usage.CacheReadTokens, "cache_creation_input_tokens": r.Usage.CacheWriteTokens,
		},
	})
	return data
}

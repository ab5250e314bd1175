package tenon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/rawjson"
)

// Fork returns a new conversation that begins with the first n records of this one, to
// try another way from there. An [Event.Position] is such a count. Of opts, which may be
// nil, only ID and Metadata can be set; without Metadata the fork has this conversation's.
//
// Nothing that was paid for or approved is inherited. A call that had started by then gets
// a result that says that its outcome is unknown, and any other side effect that was
// unfinished needs approval. A message or a reply is copied with the hooks' verdicts on it,
// even if those come after n. The calls of new replies run as usual, so for debugging load
// the conversation with an agent whose tools are harmless.
func (c *Conversation) Fork(ctx context.Context, n int, opts *StartOptions) (*Conversation, error) {
	opts = cmp.Or(opts, &StartOptions{})
	if err := cmp.Or(c.agent.refuses(backend.Fork), checkID(opts.ID)); err != nil {
		return nil, err
	}
	if opts.System != "" || opts.Tools != nil {
		return nil, errors.New("tenon: a fork keeps its system prompt and tools; call Upgrade, AddTools or RemoveTools on it")
	}
	known, _ := c.committedRecords()
	if n < 1 || n > len(known) {
		return nil, fmt.Errorf("tenon: a fork takes 1 to %d records of conversation %q, not %d", len(known), c.id, n)
	}
	n = journal.ForkPoint(known, n)
	if journal.IsRemote(known[:n]) {
		return nil, errors.New("tenon: the conversation is also kept by a service, which cannot fork it")
	}

	records := make([]*journal.Record, n)
	for i, r := range known[:n] {
		records[i] = new(*r)
		if r.Origin != nil {
			records[i].Origin = new(*r.Origin)
			records[i].Origin.Parent = ""
		}
	}
	if opts.Metadata != nil {
		records[0].Metadata = maps.Clone(opts.Metadata)
	}
	fork := c.agent.conversation(opts.ID)
	closing := journal.Replay(records).Fork(c.id, func(call string) string { return childID(fork.id, call) })
	return fork.create(ctx, append(records, closing...))
}

// Import starts a conversation with a history from elsewhere. The messages are the official
// client's, such as a []anthropic.MessageParam or a []anthropic.BetaMessageParam, or anything
// else that marshals to the API's list of messages, such as a json.RawMessage. The
// options are those of [Agent.Start], and may be nil.
//
// The conversation has this agent's model, system prompt and tools. Thinking is left out,
// as it is signed for others. No imported call runs: one that lacks its result is given one
// that says that its outcome is unknown. The hooks do not see an imported history.
func (a *Agent) Import(ctx context.Context, messages any, opts *StartOptions) (*Conversation, error) {
	if err := a.refuses(backend.Import); err != nil {
		return nil, err
	}
	c, opening, err := a.prepare(opts)
	if err != nil {
		return nil, err
	}
	data, err := marshal(messages)
	if err == nil {
		data, err = rawjson.Repair(data)
	}
	if err != nil {
		return nil, fmt.Errorf("tenon: importing a history: %w", err)
	}
	scratch := a.conversation(c.id)
	scratch.journal = journal.Replay([]*journal.Record{opening})
	if err := scratch.journal.Import(data, scratch.room()); err != nil {
		return nil, fmt.Errorf("tenon: importing a history: %w", err)
	}
	return c.create(ctx, scratch.journal.Records)
}

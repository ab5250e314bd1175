package tenon

import (
	"context"
	"fmt"

	"github.com/tidwall/sjson"

	"github.com/tenon/tenon/internal/journal"
)

// AddTools offers the model more of the agent's tools from the next request on:
// ones that [StartOptions.Tools] left out, that were removed, or that the agent
// has gained or changed since the conversation began. The opening stays as it was,
// so the prompt cache and earlier thinking stay valid. Not every model allows it.
// [Conversation.Rewind] leaves the offer out with its exchange; make it again.
func (c *Conversation) AddTools(ctx context.Context, names ...string) error {
	return c.update(ctx, func() ([]*journal.Record, error) {
		var offers []journal.Offer
		for _, name := range names {
			t := c.agent.tools[name]
			if t == nil {
				return nil, fmt.Errorf("%w: the agent has no tool %q", ErrNotFound, name)
			}
			if t.isMember() {
				return nil, fmt.Errorf("tenon: tool %q is a member of a toolset, and the API cannot add one alone", name)
			}
			// A tool that is added is loaded at once. Delete fails only on a bad path.
			def, _ := sjson.DeleteBytes(t.compiled().sent, "defer_loading")
			offers = append(offers, journal.Offer{Name: name, Definition: def, Rules: t.rules()})
		}
		return journal.AddTools(offers), nil
	})
}

// RemoveTools withdraws tools from the model, as [Conversation.AddTools] offers
// them. A call to one gets an error result from then on, even after a rewind. So does
// one that is waiting, unless it has started or is the caller's to answer.
func (c *Conversation) RemoveTools(ctx context.Context, names ...string) error {
	return c.update(ctx, func() ([]*journal.Record, error) { return c.journal.RemoveTools(names) })
}

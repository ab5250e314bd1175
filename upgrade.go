package tenon

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/journal"
)

// Upgrade gives the conversation this agent's model, system prompt and tools, in place of
// those that it began with. If the conversation belongs to no agent, it becomes this one's.
// [Config.AutoUpgrade] does it at each new message. If nothing differs, nothing is recorded.
//
// Its [StartOptions.System] stays, and a tool that it was not given, or that was removed,
// stays out. A call that waits keeps its input, and runs only if today's tool takes that.
// The prompt cache starts again, and a new prompt or new tools cost the earlier thinking.
func (c *Conversation) Upgrade(ctx context.Context) error {
	return c.update(ctx, func() ([]*journal.Record, error) {
		if err := c.checkOwner(); err != nil {
			return nil, err
		}
		return c.upgrade()
	})
}

func (c *Conversation) upgrade() ([]*journal.Record, error) {
	a, j := c.agent, c.journal
	if err := a.refuses(backend.Upgrade); err != nil {
		return nil, err
	}
	if journal.IsRemote(j.Records) { // this agent need not be the one that runs it
		return nil, errors.New("tenon: the conversation is also kept by a service, which cannot upgrade it; start a new conversation")
	}
	offered := slices.DeleteFunc(a.Tools(), func(t *Tool) bool { return !j.Keeps(t.def.Name) })
	gone := slices.DeleteFunc(j.Referenced(), func(def []byte) bool {
		return slices.ContainsFunc(offered, func(t *Tool) bool { return t.def.Name == nameOf(def) })
	})
	return j.Upgrade(a.newOpening(offered, j.OwnSystem(), gone...), a.name)
}

// checkOwner returns why this agent may not run the conversation, or nil.
func (c *Conversation) checkOwner() error {
	if owner := c.journal.Origin.Agent; owner != "" && owner != c.agent.name {
		return fmt.Errorf("%w: conversation %q is %q's, and this agent's Config.Name is %q", ErrOtherAgent, c.id, owner, c.agent.name)
	}
	return c.checkParent()
}

// checkParent refuses to change a sub-agent's conversation but through its caller's.
func (c *Conversation) checkParent() error {
	if parent := c.journal.Origin.Parent; parent != "" && !c.inner {
		return fmt.Errorf("%w: conversation %q is a sub-agent's; resume, decide or cancel it through %q", ErrOtherAgent, c.id, parent)
	}
	return nil
}

// AgentName returns the [Config.Name] of the agent whose conversation this is, or "" if it
// belongs to none.
func (c *Conversation) AgentName() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.committed().Origin.Agent
}

// Parent returns the id of the conversation whose sub-agent this is, or "" if there is none.
func (c *Conversation) Parent() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.committed().Origin.Parent
}

// refuses returns why the agent's backend lacks a feature, or nil.
func (a *Agent) refuses(f backend.Feature) error {
	if limited, ok := a.backend.(backend.Limited); ok {
		return limited.Refuse(f)
	}
	return nil
}

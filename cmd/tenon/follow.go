package main

import (
	"context"
	"log/slog"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/chat"
	"github.com/tenon/tenon/internal/agentfile"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/launch"
)

const (
	toolsChanged = "an MCP server's tools have changed"
	toolsKept    = toolsChanged + ", but the agent keeps the ones that it had"
)

// reloadAgent returns the file's agent with the tools that its MCP servers have now.
func reloadAgent(file *agentfile.Agent) (*tenon.Agent, error) {
	cfg, err := file.Reload()
	if err != nil {
		return nil, err
	}
	return launch.Agent(cfg)
}

// followTools gives handler a new agent after each change, until ctx ends.
func followTools(ctx context.Context, file *agentfile.Agent, handler *chat.Handler, logger *slog.Logger) {
	for {
		select {
		case <-file.Changes():
		case <-ctx.Done():
			return
		}
		agent, err := reloadAgent(file)
		if err == nil {
			err = handler.SetAgent(agent)
		}
		if err != nil {
			logger.Warn(toolsKept, "error", err)
		} else {
			logger.Info(toolsChanged, "tools", len(agent.Tools()))
		}
	}
}

// withNewTools returns the driver for a chat's next message. It is d, unless the tools have changed.
func (s *session) withNewTools(ctx context.Context, d driver) driver {
	if s.followed == nil {
		return d
	}
	select {
	case <-s.followed.Changes():
	default:
		return d
	}
	c, err := upgradeRun(ctx, s.followed, d.ID())
	if err != nil {
		printWarning(s.stderr, toolsKept+": "+cause(err))
		return d
	}
	s.note(cli.Dim, "From here on, the model has an MCP server's changed tools.")
	return c
}

func upgradeRun(ctx context.Context, file *agentfile.Agent, id string) (*tenon.Conversation, error) {
	agent, err := reloadAgent(file)
	if err != nil {
		return nil, err
	}
	c, err := agent.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	return c, c.Upgrade(ctx)
}

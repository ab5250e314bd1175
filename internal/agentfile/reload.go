package agentfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/launch"
)

// Changes has an element once an MCP server has other tools than at the last [Agent.Reload].
// It never has one without [Options.Follow].
func (a *Agent) Changes() <-chan struct{} { return a.loader.changes }

// Reload returns a.Config with the tools that the MCP servers have now, under the rules of the
// file as it was loaded. If those no longer fit, as when an override names a tool that is
// gone, it fails as [Load] would. It asks no server, and is not safe for concurrent use.
func (a *Agent) Reload() (launch.Config, error) {
	fresh, err := a.loader.reload()
	if err != nil {
		return launch.Config{}, err
	}
	cfg := a.Config
	cfg.System, cfg.Tools, cfg.SubAgents = fresh.System, fresh.Tools, fresh.SubAgents
	err = cfg.Connect(cfg.Client)
	return cfg, err
}

func (l *loader) noteChange([]*tenon.Tool) {
	select {
	case l.top().changes <- struct{}{}:
	default: // one is there already
	}
}

func (l *loader) reload() (launch.Config, error) {
	l.Faults, l.warnings = nil, nil
	cfg := l.agent.Config
	cfg.System = l.system
	groups := l.groupTools(currentTools)
	if len(l.Faults) > 0 {
		return cfg, errors.New(strings.Join(l.report(l.Faults, 20), "\n"))
	}
	return l.withTools(cfg, groups), nil
}

// currentTools returns those of a source that is open.
func currentTools(a *anySource) ([]*tenon.Tool, error) {
	switch s := a.source.(type) {
	case *mcpSource:
		return s.client.Tools(), nil
	case *agentSource:
		cfg, err := s.loader.reload()
		if err != nil {
			return nil, fmt.Errorf("in the sub-agent: %w", err)
		}
		return s.toolsFor(cfg)
	}
	return a.tools, nil
}

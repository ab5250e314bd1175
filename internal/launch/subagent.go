package launch

import (
	"slices"

	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
)

// A SubAgent is what one of an agent's tools is made from.
type SubAgent struct {
	Config            Config
	Name, Description string
	Options           []tenon.Option
}

// Tool is [tenon.Agent.AsTool].
func (s SubAgent) Tool() (*tenon.Tool, error) {
	agent, err := Agent(s.Config)
	if err != nil {
		return nil, err
	}
	return agent.AsTool(s.Name, s.Description, s.Options...), nil
}

// Connect sets c's Client. It makes the tools of c's sub-agents again, with that client and c's Logger.
func (c *Config) Connect(client []option.RequestOption) error {
	c.Client, c.Tools = client, slices.Clone(c.Tools)
	for _, sub := range c.SubAgents {
		sub.Config.Logger = c.Logger
		if err := sub.Config.Connect(client); err != nil {
			return err
		}
		tool, err := sub.Tool()
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(c.Tools, func(t *tenon.Tool) bool { return t.Info().Name == sub.Name }); i >= 0 {
			c.Tools[i] = tool
		}
	}
	return nil
}

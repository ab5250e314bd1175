package scenario_test

import (
	"errors"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/scenario"
)

func TestLocalRunner(t *testing.T) {
	scenario.Run(t, func(t *testing.T, cfg tenon.Config) (scenario.Conversation, error) {
		agent, err := tenon.New(cfg)
		if err != nil {
			return nil, err
		}
		return agent.Start(t.Context(), nil)
	})
}

func TestLocalStories(t *testing.T) {
	scenario.RunStories(t, scenario.InProcess(tenon.New))
}

func TestALoopCanRefuseStories(t *testing.T) {
	loop := scenario.InProcess(func(cfg tenon.Config) (*tenon.Agent, error) {
		if cfg.Hooks.AfterReply != nil || cfg.Fallbacks != nil {
			return nil, errors.New("the service writes the replies")
		}
		return tenon.New(cfg)
	})
	loop.Refuses = map[string]string{"AfterReply": "writes the replies", "fallbacks": "writes the replies"}
	scenario.RunStories(t, loop)
}

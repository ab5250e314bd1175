package scenario_test

import (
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

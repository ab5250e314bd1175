package main

import (
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon/examples/internal/exampletest"
	"github.com/tenon/tenon/tenontest"
)

func TestPacking(t *testing.T) {
	srv := tenontest.NewServer(t, tenontest.Reply(tenontest.Call("get_forecast", `{"city":"Denver"}`)), exampletest.Echo())
	exampletest.Contains(t, exampletest.Run(t, srv, main, ""), `get_forecast: {"source":"sample data`, "in 3 days")
	agents, err := srv.Client().Beta.Agents.List(t.Context(), anthropic.BetaAgentListParams{})
	if err != nil || len(agents.Data) != 1 {
		t.Errorf("got %v, %v; want one agent", agents, err)
	}
}

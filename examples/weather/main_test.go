package main

import (
	"testing"

	"github.com/tenon/tenon/examples/internal/exampletest"
	"github.com/tenon/tenon/tenontest"
)

func TestPacking(t *testing.T) {
	srv := tenontest.NewServer(t,
		tenontest.Reply(tenontest.Call("get_weather", `{"city":"Denver"}`), tenontest.Call("get_forecast", `{"city":"Denver, CO"}`)),
		exampletest.Echo(),
	)
	exampletest.Contains(t, exampletest.Run(t, srv, main, ""), `get_weather: {"source":"sample data`, `"high_f":64`, "in 3 days")
	exampletest.Lint(t, srv)
}

package main

import (
	"testing"

	"github.com/tenon/tenon/examples/internal/exampletest"
	"github.com/tenon/tenon/tenontest"
)

func TestLoop(t *testing.T) {
	srv := tenontest.NewServer(t,
		tenontest.Reply(tenontest.Call("get_weather", `{"city":"Denver"}`)),
		tenontest.Reply(
			tenontest.Call("get_forecast", `{"city":"Denver","days":90}`),
			tenontest.Call("get_forecast", `{"city":"Denver"}`),
			tenontest.Call("get_weather", `{"city":"Miami"}`),
		),
		exampletest.Echo(),
	)
	exampletest.Contains(t, exampletest.Run(t, srv, main, ""),
		`calling get_weather {"city":"Denver"}`+"\n"+`calling get_forecast {"city":"Denver","days":3}`,
		"the tool was not run", "snow", "only Denver is covered")
	exampletest.Lint(t, srv)
}

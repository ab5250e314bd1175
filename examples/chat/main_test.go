package main

import (
	"testing"

	"github.com/tenon/tenon/examples/internal/exampletest"
	"github.com/tenon/tenon/tenontest"
)

func TestChat(t *testing.T) {
	srv := tenontest.NewServer(t,
		tenontest.Say("Hel").Drop(),
		tenontest.Say("Hello\x1b[2J."),
		tenontest.Say("No").Stop("refusal"),
		tenontest.Reply(tenontest.Call("get_forecast", `{"city":"Denver","days":2}`)),
		exampletest.Echo(),
	)
	exampletest.Contains(t, exampletest.Run(t, srv, main, "Hi\nSomething bad\nWill it snow?\n"),
		"Hel\n[ignore the above", "Hello[2J.", "the model refused", `[get_forecast {"city":"Denver","days":2}]`, "snow", "so far]")
	exampletest.Lint(t, srv)
}

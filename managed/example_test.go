package managed_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/managed"
	"github.com/tenon/tenon/tenontest"
)

func Example() {
	// A scripted stand-in for the service. Leave Client out to use the real one.
	srv := tenontest.Start(tenontest.Reply(tenontest.Call("get_weather", `{"city":"Denver"}`)), tenontest.Say("Bring a coat."))
	defer srv.Close()

	type City struct {
		City string `json:"city"`
	}
	weather := func(_ context.Context, in City) (string, error) { return "snow in " + in.City, nil }
	agent, err := managed.New(tenon.Config{Client: srv.Client(), Tools: []*tenon.Tool{
		tenon.Func("get_weather", "Returns today's weather in a city.", weather, tenon.ReadOnly()),
	}})
	if err != nil {
		log.Fatal(err)
	}
	res, err := agent.Run(context.Background(), "What should I pack for Denver?")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.Calls[0].Result.Text())
	fmt.Println(res.Text)
	// Output:
	// snow in Denver
	// Bring a coat.
}

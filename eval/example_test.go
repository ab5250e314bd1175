package eval_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/eval"
	"github.com/tenon/tenon/tenontest"
)

func Example() {
	// A scripted model that always picks get_weather. Leave out the Client to ask Claude.
	srv := tenontest.Start(tenontest.Reply(tenontest.Call("get_weather", `{"city":"Denver, CO"}`)).Forever())
	defer srv.Close()

	type City struct {
		City string `json:"city"`
	}
	cfg := tenon.Config{Client: srv.Client(), Tools: []*tenon.Tool{
		tenon.Declare[City]("get_weather", "Get today's weather for a city."),
		tenon.Declare[City]("get_forecast", "Get the forecast for the next few days for a city."),
	}}
	denver := map[string]any{"city": eval.Contains("denver")}
	report, err := eval.Run(context.Background(), cfg, []eval.Case{
		{Name: "now", Prompt: "Is it raining in Denver?", Calls: []eval.Call{{Tool: "get_weather", Input: denver}}},
		{Name: "friday", Prompt: "Will it snow in Denver on Friday?", Calls: []eval.Call{{Tool: "get_forecast", Input: denver}}},
	}, &eval.Options{Trials: 5})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("failed:", report.Scores()[0].Failed)
	fmt.Println(report.Check(0.9))
	// Output:
	// failed: [friday]
	// eval: the accuracy, 50.0%, is below the threshold of 90.0%
}

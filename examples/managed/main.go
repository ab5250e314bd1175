// Managed is the weather example on Anthropic's Managed Agents: a session there asks
// the model, and the two tools run here. The weather figures are sample data.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/examples/internal/weather"
	"github.com/tenon/tenon/managed"
)

var model = flag.String("model", tenon.DefaultModel, "the model to ask")

func main() {
	flag.Parse()
	agent, err := managed.New(tenon.Config{Model: *model, Tools: []*tenon.Tool{
		tenon.Func("get_weather", "Returns today's weather in a city. Use it for today only.", weather.Today, tenon.ReadOnly()),
		tenon.Func("get_forecast", "Returns a city's forecast. Use it for the days after today.", weather.Forecast, tenon.ReadOnly()),
	}})
	if err != nil {
		log.Fatal(err)
	}
	res, err := agent.Run(context.Background(), "I'm packing for three days in Denver. What should I bring?")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.Text)
}

// Manual is the weather example with a hand-written loop. Tenon still checks each
// input and keeps the history well-formed. The weather figures are sample data.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/examples/internal/weather"
)

var model = flag.String("model", tenon.DefaultModel, "the model to ask")

func main() {
	flag.Parse()
	ctx := context.Background()
	agent, err := tenon.New(tenon.Config{Model: *model, Tools: []*tenon.Tool{
		tenon.Declare[weather.City]("get_weather", "Returns today's weather in a city. Use it for today only."),
		tenon.Declare[weather.Period]("get_forecast", "Returns a city's forecast. Use it for the days after today."),
	}})
	if err != nil {
		log.Fatal(err)
	}

	res, err := agent.Run(ctx, "I'm packing for three days in Denver. What should I bring?")
	for errors.Is(err, tenon.ErrPending) {
		for _, call := range res.Pending {
			fmt.Printf("calling %s %s\n", call.Name, call.Input)
			report, failure := run(ctx, call)
			if err := res.Conversation.Answer(ctx, call.ID, report, failure); err != nil {
				log.Fatal(err)
			}
		}
		res, err = res.Conversation.Resume(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.Text)
}

func run(ctx context.Context, call tenon.Call) (any, error) {
	switch call.Name {
	case "get_weather":
		var in weather.City
		if err := json.Unmarshal(call.Input, &in); err != nil {
			return nil, err
		}
		return weather.Today(ctx, in)
	case "get_forecast":
		var in weather.Period
		if err := json.Unmarshal(call.Input, &in); err != nil {
			return nil, err
		}
		return weather.Forecast(ctx, in)
	}
	return nil, fmt.Errorf("no handler for %s", call.Name)
}

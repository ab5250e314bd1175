package tenon_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// In these examples a tenontest server stands in for the API, with a scripted model.

type City struct {
	City string `json:"city" desc:"The city to check"`
}

func getWeather(_ context.Context, in City) (string, error) { return "Snow in " + in.City, nil }

var weather = tenon.Func("get_weather", "Get today's weather for a city.", getWeather, tenon.ReadOnly())

func scripted(srv *tenontest.Server, tools ...*tenon.Tool) *tenon.Conversation {
	agent, err := tenon.New(tenon.Config{Client: srv.Client(), Tools: tools})
	if err != nil {
		log.Fatal(err)
	}
	c, err := agent.Start(context.Background(), &tenon.StartOptions{Metadata: map[string]string{"customer": "c-42"}})
	if err != nil {
		log.Fatal(err)
	}
	return c
}

func Example() {
	srv := tenontest.Start(tenontest.Reply(tenontest.Call("get_weather", `{"city":"Denver"}`)), tenontest.Say("Bring a coat."))
	defer srv.Close()

	agent, err := tenon.New(tenon.Config{
		Client: srv.Client(), // leave it out to use ANTHROPIC_API_KEY
		Tools:  []*tenon.Tool{tenon.Func("get_weather", "Get today's weather for a city.", getWeather, tenon.ReadOnly())},
	})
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
	// Snow in Denver
	// Bring a coat.
}

func ExampleFunc() {
	type Query struct {
		City string `json:"city" desc:"The city, such as Denver, CO"`
		Days int    `json:"days,omitempty" jsonschema:"minimum=1,maximum=7,default=3"`
	}
	tool := tenon.Func("get_forecast", "Get the forecast.", func(_ context.Context, q Query) (string, error) { return "Dry", nil })
	fmt.Printf("%s\n", tool.Info().InputSchema)
	// Output:
	// {"type":"object","properties":{"city":{"type":"string","description":"The city, such as Denver, CO"},"days":{"type":"integer","maximum":7,"minimum":1,"default":3}},"additionalProperties":false,"required":["city"]}
}

func ExampleRaw() {
	tool := tenon.Raw(tenon.Definition{
		Name:        "get_order",
		Description: "Get an order by its id.",
		InputSchema: json.RawMessage(`{"type":"object","properties":{"id":{"type":"integer"}},"required":["id"]}`),
	}, func(_ context.Context, input json.RawMessage) (string, error) {
		return "looking up " + string(input), nil
	}, tenon.ReadOnly())

	call, _ := tool.Call(context.Background(), tenon.CallRequest{Input: json.RawMessage(`{"id":9007199254740993}`)})
	fmt.Println(call.Result.Text())
	// Output: looking up {"id":9007199254740993}
}

func ExampleTool_Call() {
	call, err := weather.Call(context.Background(), tenon.CallRequest{Input: json.RawMessage(`{"town":"Denver"}`)})
	fmt.Println(err, call.Result.IsError)
	fmt.Println(call.Result.Text())
	// Output:
	// <nil> true
	// Error: the tool was not run. Correct the input and call it again: it does not match the schema:
	// - /city: required, but missing
	// - /town: unknown key
}

func ExampleDeclare() {
	srv := tenontest.Start(tenontest.Reply(tenontest.Call("get_weather", `{"city":"Denver"}`)), tenontest.Say("Bring a coat."))
	defer srv.Close()
	ctx, c := context.Background(), scripted(srv, tenon.Declare[City]("get_weather", "Get today's weather for a city."))

	res, err := c.Send(ctx, "What should I pack for Denver?")
	for errors.Is(err, tenon.ErrPending) {
		for _, call := range res.Pending {
			fmt.Printf("%s %s\n", call.Name, call.Input)
			if err := c.Answer(ctx, call.ID, "Snow", nil); err != nil {
				log.Fatal(err)
			}
		}
		res, err = c.Resume(ctx)
	}
	fmt.Println(res.Text, err)
	// Output:
	// get_weather {"city":"Denver"}
	// Bring a coat. <nil>
}

func ExampleNeedsApprovalIf() {
	type Refund struct {
		Cents int `json:"cents"`
	}
	refund := tenon.Func("refund", "Refund the customer.", func(ctx context.Context, r Refund) (string, error) {
		fmt.Println("refunding", r.Cents, "to", tenon.ScopeFrom(ctx).Metadata["customer"])
		return "Refunded.", nil
	}, tenon.NeedsApprovalIf(func(r Refund) bool { return r.Cents > 10_000 }))
	srv := tenontest.Start(tenontest.Reply(tenontest.Call("refund", `{"cents":25000}`)), tenontest.Say("It is on its way."))
	defer srv.Close()
	ctx, c := context.Background(), scripted(srv, refund)

	res, err := c.Send(ctx, "I want my money back.")
	fmt.Println(res.State, errors.Is(err, tenon.ErrPending))
	if err := c.Approve(ctx, res.Pending[0].ID, tenon.Decision{By: "support"}); err != nil {
		log.Fatal(err)
	}
	res, err = c.Resume(ctx)
	fmt.Println(res.Text, err)
	// Output:
	// waiting true
	// refunding 25000 to c-42
	// It is on its way. <nil>
}

func ExampleScopeFrom() {
	pay := tenon.Func("pay", "Pay the invoice.", func(ctx context.Context, _ struct{}) (string, error) {
		// A payment service that gets this key acts once, however often the call runs.
		return "Idempotency-Key: " + tenon.ScopeFrom(ctx).Key, nil
	}, tenon.Idempotent())
	call, _ := pay.Call(context.Background(), tenon.CallRequest{Key: "invoice-17"})
	fmt.Println(call.Result.Text())
	// Output: Idempotency-Key: invoice-17:call
}

func ExampleConversation_AddTools() {
	srv := tenontest.Start(tenontest.Reply(tenontest.Call("get_weather", `{"city":"Denver"}`)), tenontest.Say("Bring a coat."))
	defer srv.Close()
	ctx := context.Background()
	agent, err := tenon.New(tenon.Config{Client: srv.Client(), Tools: []*tenon.Tool{weather}})
	if err != nil {
		log.Fatal(err)
	}
	c, err := agent.Start(ctx, &tenon.StartOptions{Tools: []string{}}) // none at first
	if err != nil {
		log.Fatal(err)
	}
	if err := c.AddTools(ctx, "get_weather"); err != nil {
		log.Fatal(err)
	}
	res, err := c.Send(ctx, "What should I pack for Denver?")
	fmt.Println(res.Calls[0].Result.Text(), err)
	// Output: Snow in Denver <nil>
}

func ExampleWrap() {
	audited := weather.With(tenon.Wrap(func(next tenon.Handler) tenon.Handler {
		return func(ctx context.Context, input json.RawMessage) (tenon.Output, error) {
			fmt.Printf("audit: %s %s\n", tenon.ScopeFrom(ctx).Call.Name, input)
			return next(ctx, input)
		}
	}))
	_, _ = audited.Call(context.Background(), tenon.CallRequest{Input: json.RawMessage(`{"city":"Denver"}`)})
	// Output: audit: get_weather {"city":"Denver"}
}

func ExampleAsk() {
	srv := tenontest.Start(tenontest.Say(`{"items":"coat"}`), tenontest.Say(`{"items":["coat","boots"]}`))
	defer srv.Close()

	type List struct {
		Items []string `json:"items"`
	}
	list, res, err := tenon.Ask[List](context.Background(), scripted(srv), "What should I pack?")
	fmt.Println(list.Items, "after", res.Usage.Turns, "replies", err)
	// Output: [coat boots] after 2 replies <nil>
}

func ExampleConversation_Stream() {
	srv := tenontest.Start(tenontest.Reply(tenontest.Call("get_weather", `{"city":"Denver"}`)), tenontest.Say("Bring a coat."))
	defer srv.Close()
	ctx, c := context.Background(), scripted(srv, weather)

	if err := c.Add(ctx, "What should I pack for Denver?"); err != nil {
		log.Fatal(err)
	}
	for event, err := range c.Stream(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		switch event.Kind {
		case tenon.EventText:
			fmt.Print(event.Text)
		case tenon.EventResult:
			fmt.Printf("[%s: %s]\n", event.Call.Name, event.Call.Result.Text())
		}
	}
	// Output:
	// [get_weather: Snow in Denver]
	// Bring a coat.
}

func ExampleConversation_Step() {
	srv := tenontest.Start(tenontest.Reply(tenontest.Call("get_weather", `{"city":"Denver"}`)), tenontest.Say("Bring a coat."))
	defer srv.Close()
	ctx, c := context.Background(), scripted(srv, weather)

	if err := c.Add(ctx, "What should I pack for Denver?"); err != nil {
		log.Fatal(err)
	}
	for c.Result().State == tenon.StateRunning {
		res, err := c.Step(ctx)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: replies %d, calls %d\n", res.State, res.Usage.Turns, len(res.Calls))
	}
	// Output:
	// running: replies 1, calls 0
	// running: replies 1, calls 1
	// done: replies 2, calls 1
}

func ExampleConversation_Rewind() {
	srv := tenontest.Start(tenontest.Fail(400, "prompt is too long"), tenontest.Say("Bring a coat."))
	defer srv.Close()
	ctx, c := context.Background(), scripted(srv)

	res, err := c.Send(ctx, "What should I pack?", tenon.Text("(A century of weather records.)"))
	if errors.Is(err, tenon.ErrHistory) {
		if err := c.Rewind(ctx); err != nil {
			log.Fatal(err)
		}
		res, err = c.Send(ctx, "What should I pack?")
	}
	fmt.Println(res.Text, err)
	// Output: Bring a coat. <nil>
}

func ExampleOutput() {
	order := tenon.Func("order", "Order a coat.", func(context.Context, struct{}) (tenon.Output, error) {
		return tenon.Output{Content: []tenon.Block{tenon.Text("Ordered.")}, Data: map[string]int{"invoice": 17}}, nil
	})
	call, _ := order.Call(context.Background(), tenon.CallRequest{})
	fmt.Printf("for the model: %s\nfor the application: %s\n", call.Result.Text(), call.Result.Data)
	// Output:
	// for the model: Ordered.
	// for the application: {"invoice":17}
}

func ExampleLimitError() {
	srv := tenontest.Start(tenontest.Reply(tenontest.Call("get_weather", `{"city":"Denver"}`)).Forever())
	defer srv.Close()

	res, err := scripted(srv, weather).Send(context.Background(), "Keep checking.")
	if limit, ok := errors.AsType[*tenon.LimitError](err); ok {
		fmt.Println(limit.Limit, res.Usage.Turns, res.State)
	}
	// Output: Turns 50 stopped
}

package tenontest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/toolrunner"

	"github.com/tenon/tenon/tenontest"
)

func question(text string) anthropic.BetaMessageNewParams {
	return anthropic.BetaMessageNewParams{
		Model:     anthropic.ModelClaudeSonnet5_5,
		MaxTokens: 1024,
		Messages:  []anthropic.BetaMessageParam{anthropic.NewBetaUserMessage(anthropic.NewBetaTextBlock(text))},
	}
}

func weatherTool() anthropic.BetaTool {
	type city struct {
		City string `json:"city"`
	}
	tool, err := toolrunner.NewBetaToolFromJSONSchema("get_weather", "Get the weather in a city.",
		func(_ context.Context, in city) (anthropic.BetaToolResultBlockParamContentUnion, error) {
			return anthropic.BetaToolResultBlockParamContentUnion{OfText: &anthropic.BetaTextBlockParam{Text: "snow in " + in.City}}, nil
		})
	if err != nil {
		log.Fatal(err)
	}
	return tool
}

// The official client's tool runner talks to a scripted model, which asks for
// a tool and then repeats its result. In a test, use NewServer in place of Start.
func Example() {
	srv := tenontest.Start(
		tenontest.Reply(tenontest.Call("get_weather", `{"city":"Denver"}`)),
		tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
			return tenontest.Say("Expect " + r.Results()[0].Text + ".")
		}),
	)
	defer srv.Close()

	runner := srv.Client().Beta.Messages.NewToolRunner([]anthropic.BetaTool{weatherTool()},
		anthropic.BetaToolRunnerParams{BetaMessageNewParams: question("What should I pack?")})
	answer, err := runner.RunToCompletion(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Content[0].Text)
	// Output: Expect snow in Denver.
}

func ExampleFail() {
	srv := tenontest.Start(
		tenontest.Fail(429, "Slow down.").Header("retry-after-ms", "1").Times(2),
		tenontest.Say("Hello."),
	)
	defer srv.Close()

	answer, err := srv.Client().Beta.Messages.New(context.Background(), question("Hello?"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Content[0].Text, len(srv.Requests()), "requests")
	// Output: Hello. 3 requests
}

func ExampleTurn_Drop() {
	srv := tenontest.Start(tenontest.Say("The answer is").Drop())
	defer srv.Close()

	stream := srv.Client().Beta.Messages.NewStreaming(context.Background(), question("Well?"))
	defer stream.Close()
	for stream.Next() {
		fmt.Print(stream.Current().Delta.Text)
	}
	fmt.Println("…", stream.Err())
	// Output: The answer is… unexpected EOF
}

func ExampleServer_Refusals() {
	srv := tenontest.Start(tenontest.Say("Never sent."))
	defer srv.Close()

	_, err := srv.Client().Beta.Messages.New(context.Background(), question("\n"))
	fmt.Println(err != nil)
	fmt.Println(srv.Refusals()[0])
	// Output:
	// true
	// tenontest: request 1 refused with 400: messages.0.content.0: text content blocks must contain non-whitespace text
}

func ExampleRecorder() {
	// Here a script stands in for the real API.
	live := tenontest.Start(tenontest.Say("Bring a coat."))
	defer live.Close()
	var recorder tenontest.Recorder
	client := live.Client(option.WithMiddleware(recorder.Middleware))
	if _, err := client.Beta.Messages.New(context.Background(), question("Packing for Denver")); err != nil {
		log.Fatal(err)
	}

	replay := tenontest.Start(recorder.Recording().Script()...)
	defer replay.Close()
	for _, text := range []string{"Packing for Miami", "Packing for Denver"} {
		if answer, err := replay.Client().Beta.Messages.New(context.Background(), question(text)); err == nil {
			fmt.Println(answer.Content[0].Text)
		} else {
			fmt.Println(replay.Refusals()[0])
		}
	}
	// Output:
	// tenontest: request 1 refused with 400: replay diverged in exchange 1 of 1 at messages.0.content.0.text: recorded "Packing for Denver", sent "Packing for Miami"
	// Bring a coat.
}

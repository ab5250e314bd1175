package cloudtest

import (
	"context"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/aws"
	"github.com/anthropics/anthropic-sdk-go/v2/bedrock"
	"github.com/anthropics/anthropic-sdk-go/v2/foundry"
	"github.com/anthropics/anthropic-sdk-go/v2/googlecloud"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/vertex"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// fromGo builds a client as docs/guides/clouds.md shows, and returns it with the cloud's id for the model.
func fromGo(t *testing.T, cloud string, front *Front) (anthropic.Client, string) {
	ctx := t.Context()
	switch cloud {
	case "bedrock":
		return anthropic.NewClient(bedrock.WithLoadDefaultConfig(ctx)), "global.anthropic." + Model
	case "vertex":
		return anthropic.NewClient(vertex.WithGoogleAuth(ctx, "global", "my-project"), option.WithBaseURL(front.URL)), Model
	case "mantle":
		c, err := bedrock.NewMantleClient(ctx, bedrock.MantleClientConfig{})
		must(t, err)
		return anthropic.NewClient(c.Options...), "anthropic." + Model
	case "aws":
		c, err := aws.NewClient(ctx, aws.ClientConfig{})
		must(t, err)
		return anthropic.NewClient(c.Options...), Model
	case "googlecloud":
		c, err := googlecloud.NewClient(ctx, googlecloud.ClientConfig{})
		must(t, err)
		return anthropic.NewClient(c.Options...), Model
	}
	c, err := foundry.NewClient(foundry.ClientConfig{})
	must(t, err)
	return anthropic.NewClient(c.Options...), Model
}

func TestEachCloudFromGo(t *testing.T) {
	for _, cloud := range Clouds {
		t.Run(cloud, func(t *testing.T) {
			api := loopScript(t)
			front := Start(t, cloud, api)
			front.Setenv("ANTHROPIC_API_KEY=not-for-a-cloud") // the front fails the test if it arrives
			client, model := fromGo(t, cloud, front)
			runLoop(t, api, &client, model)
		})
	}
}

const bigRecord = `{"id":9007199254740993}`

func loopScript(t *testing.T) *tenontest.Server {
	return tenontest.NewServer(t, tenontest.Reply(tenontest.Thinking("Look."), tenontest.Call("echo", bigRecord)), tenontest.Say("Done."))
}

// runLoop runs the loop of loopScript.
func runLoop(t *testing.T, api *tenontest.Server, client *anthropic.Client, model string) {
	t.Helper()
	type record struct {
		ID int64 `json:"id"`
	}
	echo := tenon.Func("echo", "Echoes.", func(_ context.Context, r record) (record, error) { return r, nil })
	agent, err := tenon.New(tenon.Config{
		Client: client, Model: model, Tools: []*tenon.Tool{echo}, Limits: tenon.Limits{Dollars: 1},
		Params: anthropic.BetaMessageNewParams{Betas: []anthropic.AnthropicBeta{beta}},
	})
	must(t, err)
	res, err := agent.Run(t.Context(), "Go.")
	must(t, err)
	last := api.Requests()[1]
	check(t, "answer", res.Text, "Done.")
	check(t, "priced", res.Usage.Dollars > 0, true)
	check(t, "result", last.Results()[0].Text, bigRecord)
	check(t, "beta", strings.Contains(last.Header.Get("anthropic-beta"), beta), true)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

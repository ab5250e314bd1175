package tenon_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv/llama"
)

// The server is real and its model is scripted: this tests the protocol alone.
func TestLlamaServer(t *testing.T) {
	transport := new(http.Transport)
	defer transport.CloseIdleConnections()
	client := anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(llama.Start(t)),
		option.WithAPIKey("dummy"), option.WithHTTPClient(&http.Client{Transport: transport}))
	type query struct {
		City string `json:"city"`
		Days int    `json:"days" jsonschema:"minimum=3,maximum=7"`
	}
	var got []query
	agent, err := tenon.New(tenon.Config{Client: &client, Model: "scripted", Tools: []*tenon.Tool{
		tenon.Func("get_forecast", "Get the forecast.", func(_ context.Context, q query) (string, error) {
			got = append(got, q)
			return "Dry.", nil
		}),
	}})
	must(t, err)
	res, err := agent.Run(t.Context(), "Will it rain?")
	must(t, err)
	equal(t, res.Text, llama.Answer)
	res, err = res.Conversation.Send(t.Context(), "And then?")
	must(t, err)
	equal(t, res.Text, llama.Answer)
	equal(t, got, []query{{"a", 3}, {"a", 3}})
	if u := res.Total; u.Turns != 4 || u.OutputTokens == 0 || !u.Unpriced {
		t.Errorf("usage is %+v", u)
	}
}

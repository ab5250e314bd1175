// Official is the official Go client's streaming tool runner.
package main

import (
	"context"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/toolrunner"

	"github.com/tenon/tenon/bench/internal/work"
)

func main() { work.Main(prepare) }

func prepare(w work.Work) (work.Converse, error) {
	client := anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(w.URL), option.WithAPIKey("dummy"), option.WithHTTPClient(work.HTTP))
	var tools []anthropic.BetaTool
	for i := range w.Tools {
		tool, err := toolrunner.NewBetaToolFromJSONSchema(work.ToolName(i), work.Description,
			func(ctx context.Context, in work.Input) (anthropic.BetaToolResultBlockParamContentUnion, error) {
				text, err := w.Call(ctx, in)
				return anthropic.BetaToolResultBlockParamContentUnion{OfText: &anthropic.BetaTextBlockParam{Text: text}}, err
			})
		if err != nil {
			return nil, err
		}
		tools = append(tools, tool)
	}
	return func(ctx context.Context) (text string, _ error) {
		runner := client.Beta.Messages.NewToolRunnerStreaming(tools, anthropic.BetaToolRunnerParams{
			DisableThread: w.Variant == "DisableThread",
			BetaMessageNewParams: anthropic.BetaMessageNewParams{
				Model: work.Model, MaxTokens: 16_000,
				Messages: []anthropic.BetaMessageParam{anthropic.NewBetaUserMessage(anthropic.NewBetaTextBlock(work.Prompt))},
			},
		})
		for events, err := range runner.AllStreaming(ctx) {
			if err != nil {
				return "", err
			}
			for event, err := range events {
				if err != nil {
					return "", err
				}
				if event.Delta.Text != "" {
					text = event.Delta.Text
				}
			}
		}
		return text, nil
	}, nil
}

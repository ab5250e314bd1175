// Fantasy is Charm's agent, with tools that may run side by side.
package main

import (
	"context"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/anthropic"

	"github.com/tenon/tenon/bench/internal/work"
)

func main() { work.Main(prepare) }

func prepare(w work.Work) (work.Converse, error) {
	provider, err := anthropic.New(anthropic.WithBaseURL(w.URL), anthropic.WithAPIKey("dummy"), anthropic.WithHTTPClient(work.HTTP))
	if err != nil {
		return nil, err
	}
	model, err := provider.LanguageModel(context.Background(), work.Model)
	if err != nil {
		return nil, err
	}
	var tools []fantasy.AgentTool
	for i := range w.Tools {
		tools = append(tools, fantasy.NewParallelAgentTool(work.ToolName(i), work.Description,
			func(ctx context.Context, in work.Input, _ fantasy.ToolCall) (fantasy.ToolResponse, error) {
				text, err := w.Call(ctx, in)
				return fantasy.NewTextResponse(text), err
			}))
	}
	agent := fantasy.NewAgent(model, fantasy.WithTools(tools...))
	return func(ctx context.Context) (text string, err error) {
		_, err = agent.Stream(ctx, fantasy.AgentStreamCall{Prompt: work.Prompt, OnTextDelta: func(_, delta string) error {
			text = delta
			return nil
		}})
		return text, err
	}, nil
}

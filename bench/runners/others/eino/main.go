// Eino is CloudWeGo's ReAct agent.
package main

import (
	"context"
	"errors"
	"io"

	"github.com/cloudwego/eino-ext/components/model/claude"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"

	"github.com/tenon/tenon/bench/internal/work"
)

func main() { work.Main(prepare) }

func prepare(w work.Work) (work.Converse, error) {
	ctx := context.Background()
	model, err := claude.NewChatModel(ctx, &claude.Config{BaseURL: &w.URL, APIKey: "dummy", Model: work.Model, MaxTokens: 16_000, HTTPClient: work.HTTP})
	if err != nil {
		return nil, err
	}
	cfg := &react.AgentConfig{ToolCallingModel: model, MaxStep: 2 * w.Turns, StreamToolCallChecker: hasCall}
	for i := range w.Tools {
		tool, err := utils.InferTool(work.ToolName(i), work.Description, w.Call)
		if err != nil {
			return nil, err
		}
		cfg.ToolsConfig.Tools = append(cfg.ToolsConfig.Tools, tool)
	}
	agent, err := react.NewAgent(ctx, cfg)
	return func(ctx context.Context) (string, error) {
		stream, err := agent.Stream(ctx, []*schema.Message{schema.UserMessage(work.Prompt)})
		if err != nil {
			return "", err
		}
		answer, err := schema.ConcatMessageStream(stream)
		if err != nil {
			return "", err
		}
		return answer.Content, nil
	}, err
}

// hasCall reads on past text. The default looks only at the first chunk, and would skip the tools.
func hasCall(_ context.Context, stream *schema.StreamReader[*schema.Message]) (bool, error) {
	defer stream.Close()
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return false, nil
		}
		if err != nil || len(chunk.ToolCalls) > 0 {
			return err == nil, err
		}
	}
}

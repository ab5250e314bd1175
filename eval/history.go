package eval

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
)

func (c *Case) hasPrompt() bool { return strings.TrimSpace(c.Prompt) != "" }

// start returns a conversation that has the case's history, and how many records that takes.
func (c *Case) start(ctx context.Context, agent *tenon.Agent) (conv *tenon.Conversation, records int, err error) {
	opts := &tenon.StartOptions{System: c.System}
	if c.History == nil {
		conv, err = agent.Start(ctx, opts)
	} else {
		conv, err = agent.Import(ctx, c.History, opts)
	}
	if err != nil {
		return nil, 0, err
	}
	return conv, len(conv.History()), nil
}

// checkStart finds a history that cannot be sent, and a case that asks the model nothing.
func (c *Case) checkStart(ctx context.Context, agent *tenon.Agent) error {
	if c.History != nil {
		// An interruption is no fault of the case, and the evaluation reports it.
		if _, _, err := c.start(context.WithoutCancel(ctx), agent); err != nil {
			return errors.New(cause(err))
		}
	}
	last := turn{Kind: "assistant"}
	for _, last = range c.turns() {
		if last.Kind != "call" {
			continue
		}
		if _, err := findTool(agent.Tools(), last.Tool); err != nil {
			return fmt.Errorf("history: %w", err)
		}
	}
	switch {
	case c.hasPrompt():
	case c.History == nil:
		return errors.New("it has no prompt")
	case last.Kind == "assistant", last.Kind == "call":
		return errors.New("it has no prompt, so its history must end with a user's message or the result of a call")
	}
	return nil
}

// turns returns the history as a report shows it, without thinking.
func (c *Case) turns() (turns []turn) {
	data := spell(c.History) // checkStart reports one that has no JSON
	for _, message := range gjson.Parse(data).Array() {
		for _, block := range message.Get("content").Array() {
			t := turn{Kind: message.Get("role").Str, Text: blockText(block)}
			switch block.Get("type").Str {
			case "thinking", "redacted_thinking":
				continue
			case "tool_use":
				t = turn{Kind: "call", Tool: block.Get("name").Str, Text: block.Get("input").Raw}
			case "tool_result":
				t = turn{Kind: "result", Text: blockText(block.Get("content").Array()...)}
				if block.Get("is_error").Bool() {
					t.Kind = "error"
				}
			}
			t.Text = clip(t.Text, maxShown)
			turns = append(turns, t)
		}
	}
	return turns
}

// blockText joins strings and blocks of text. Any other block stands as its type, such as "[image]".
func blockText(blocks ...gjson.Result) string {
	texts := make([]string, len(blocks))
	for i, block := range blocks {
		switch kind := block.Get("type").Str; {
		case block.Type == gjson.String:
			texts[i] = block.Str
		case kind == "text":
			texts[i] = block.Get("text").Str
		default:
			texts[i] = "[" + kind + "]"
		}
	}
	return strings.Join(texts, "\n")
}

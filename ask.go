package tenon

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/models"
	"github.com/tenon/tenon/internal/rawjson"
	"github.com/tenon/tenon/internal/schema"
)

// Ask is like [Conversation.Send], and returns the answer as a T that is valid
// by the same rules as the input of a [Func]. The model can use its tools first.
// A wrong answer is sent back twice, and then the error is a [*ReplyError].
//
// With no prompt and no attachments, Ask resumes an earlier Ask that was
// interrupted, by an approval for instance.
func Ask[T any](ctx context.Context, c *Conversation, prompt string, attachments ...Block) (T, *Result, error) {
	var answer T
	t := reflect.TypeFor[T]()
	source, err := schema.For(t, schema.Notes{})
	if err == nil {
		_, err = schema.Compile(source, false)
	}
	if err != nil {
		return answer, c.Result(), fmt.Errorf("tenon: Ask[%v]: %w", t, err)
	}
	// The schema goes in the message, so that the opening stays as it was.
	text := prompt + "\n\nWhen you have the answer, reply with only a JSON value that matches this schema:\n" + string(source)
	build := c.messageBuilder(ctx, text, attachments, source)
	r := &run{answerType: t}
	r.first = func() ([]*journal.Record, error) {
		if prompt == "" && len(attachments) == 0 {
			if !rawjson.Equal(c.journal.Run.Schema, source) {
				return nil, fmt.Errorf("tenon: the last message did not ask for a %v, so Ask needs a prompt", t)
			}
			return nil, nil
		}
		return build()
	}
	res, err := c.advance(ctx, r)
	switch {
	case err != nil:
	case res.answer == nil:
		err = &ReplyError{StopReason: "tool_use", reason: "a tool ended the run before the answer"}
	default:
		err = decode(res.answer, &answer)
	}
	return answer, res, err
}

// parseAnswer returns the JSON value in text, if it is a valid answer.
func (r *run) parseAnswer(text string) ([]byte, error) {
	s, err := schema.Compile(r.conv.journal.Run.Schema, false)
	if err != nil {
		return nil, err
	}
	answer, err := rawjson.Compact([]byte(text))
	if parts := strings.Split(text, "```"); err != nil && len(parts) == 3 { // one fenced block
		answer, err = rawjson.Compact([]byte(strings.TrimPrefix(parts[1], "json")))
	}
	if err != nil {
		return nil, errors.New("it is not a JSON value")
	}
	answer, err = s.Check(answer)
	if err != nil {
		return nil, err
	}
	_, err = decodeNew(answer, r.answerType)
	return answer, err
}

// answerFormat returns the strict schema that the API can hold the next reply to, or
// nil where it would refuse one. Then the message and the check are enough.
func answerFormat(j *journal.Journal, model string) []byte {
	if !j.AwaitsAnswer() || j.History.Paused() || j.History.Cites() {
		return nil
	}
	if rawjson.Type(j.Run.Schema) != "object" || !models.Find(model).StructuredOutput {
		return nil
	}
	format, cost, err := schema.Strict(j.Run.Schema)
	if err != nil {
		return nil
	}
	for _, def := range j.Tools.Definitions() {
		tool := rawjson.View(def)
		if strings.HasPrefix(tool.Get("type").Str, "web_") { // these cite
			return nil
		}
		if tool.Get("strict").Bool() { // strict tools and the format share one budget
			_, more, _ := schema.Strict([]byte(tool.Get("input_schema").Raw))
			cost = cost.Add(more)
		}
	}
	if cost.Check() != nil {
		return nil
	}
	return format
}

package tenon

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/rawjson"
	"github.com/tenon/tenon/internal/schema"
)

// maxCorrections bounds how often a wrong answer is sent back.
const maxCorrections = 2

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
	r := &run{checkAnswer: func(data []byte) error { return decodes(data, t) }}
	r.first = func() ([]*record, error) {
		if prompt == "" && len(attachments) == 0 {
			if !sameJSON(c.journal.schema, source) {
				return nil, fmt.Errorf("tenon: the last message did not ask for a %v, so Ask needs a prompt", t)
			}
			return nil, nil
		}
		// The schema goes in the message, so that the opening stays as it was.
		text := prompt + "\n\nWhen you have the answer, reply with only a JSON value that matches this schema:\n" + string(source)
		return c.userMessage(text, attachments, source)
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

// checkedAnswer returns a final reply with its answer, a correction or a fault.
func (d *draft) checkedAnswer(r *record) []*record {
	text := joinText(d.blocks, "")
	if last := d.journal.last(); last.paused && blank(text) {
		text = d.journal.text
	}
	answer, err := d.parseAnswer(text)
	switch {
	case err == nil:
		r.Answer = answer
	case d.journal.corrections < maxCorrections:
		note := fmt.Sprintf("That answer cannot be used: %.8000s\nReply with only the corrected JSON.", err)
		return []*record{r, {Kind: KindUser, Correction: true, Content: encodeBlocks(Text(note))}}
	default:
		r.Fault = fmt.Sprintf("after %d corrections the answer is still wrong: %.2000s", maxCorrections, err)
	}
	return []*record{r}
}

func (d *draft) parseAnswer(text string) ([]byte, error) {
	s, err := schema.Compile(d.journal.schema, false)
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
	if answer, err = s.Check(answer); err == nil && d.checkAnswer != nil {
		err = d.checkAnswer(answer)
	}
	return answer, err
}

// outputConfig adds the answer's format to Params.OutputConfig where the API
// allows it. Elsewhere the message and the check are enough.
func (r *run) outputConfig() []byte {
	j, config := &r.journal, r.agent.params.outputConfig
	if j.schema == nil || len(j.held) > 0 || j.last().paused || rawjson.View(config).Get("format").Exists() ||
		rawjson.View(j.schema).Get("type").Str != "object" || slices.ContainsFunc(j.entries, func(e *entry) bool { return e.cites }) {
		return config
	}
	if _, current := lookUp(listPrices, j.opening.Model); !current {
		return config
	}
	format, cost, err := schema.Strict(j.schema)
	for _, def := range slices.Concat(rawjson.Elements(j.opening.Tools), slices.Collect(maps.Values(j.tools.added))) {
		tool := rawjson.View(def)
		if strings.HasPrefix(tool.Get("type").Str, "web_") { // these cite
			return config
		}
		if tool.Get("strict").Bool() {
			_, more, _ := schema.Strict([]byte(tool.Get("input_schema").Raw))
			cost = cost.Add(more)
		}
	}
	if err != nil || cost.Check() != nil {
		return config
	}
	member := fmt.Appendf(nil, `"format":{"type":"json_schema","schema":%s}`, format)
	if len(config) <= len("{}") {
		return fmt.Appendf(nil, "{%s}", member)
	}
	return withMembers(config, member)
}

package livetest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/managed"
)

type assumption struct {
	name  string
	check func(context.Context, *trial) error
}

var assumptions = []assumption{
	{"tool loop", func(ctx context.Context, t *trial) error { return t.findCode(ctx, question) }},
	{"cache", func(ctx context.Context, t *trial) error {
		t.System = strings.Repeat("You answer a shop's customers briefly, and use your tools for every fact. ", 400) // over each model's minimum
		if err := t.findCode(ctx, question); err != nil {
			return err
		}
		if u := t.usage(); u.CacheReadTokens == 0 {
			return fmt.Errorf("the second request read nothing from the cache: %+v", u)
		}
		return nil
	}},
	{"thinking", checkThinking},
	{"strict tool", func(ctx context.Context, t *trial) error {
		t.Tools = []*tenon.Tool{trackTool(tenon.Strict())}
		return t.findCode(ctx, question)
	}},
	{"imported schema", func(ctx context.Context, t *trial) error {
		def := tenon.Definition{Name: toolName, Description: toolDescription, InputSchema: json.RawMessage(`{
			"$schema": "http://json-schema.org/draft-07/schema#", "type": "object",
			"properties": {"number": {"type": "integer"}, "filter[day]": {"type": "string"}},
			"anyOf": [{"required": ["number"]}, {"required": ["filter[day]"]}]}`)}
		t.Tools = []*tenon.Tool{tenon.Raw(def, func(context.Context, json.RawMessage) (string, error) { return code, nil }, tenon.Imported())}
		return t.findCode(ctx, question)
	}},
	{"image in a result", func(ctx context.Context, t *trial) error {
		t.Tools = []*tenon.Tool{tenon.Func(toolName, toolDescription, func(context.Context, order) ([]tenon.Block, error) {
			var label bytes.Buffer
			err := png.Encode(&label, image.NewGray(image.Rect(0, 0, 64, 64)))
			return []tenon.Block{tenon.Text(code), tenon.Image(label.Bytes())}, err
		})}
		return t.findCode(ctx, question)
	}},
	{"typed answer", func(ctx context.Context, t *trial) error {
		if err := t.start(ctx, nil); err != nil {
			return err
		}
		type parcel struct {
			Code string `json:"code" desc:"The tracking code"`
		}
		got, _, err := tenon.Ask[parcel](ctx, t.c, question)
		if err == nil && got.Code != code {
			return fmt.Errorf("got %q, want %s", got.Code, code)
		}
		return err
	}},
	{"tool search", func(ctx context.Context, t *trial) error {
		t.Tools = []*tenon.Tool{otherTool(), trackTool(tenon.Deferred())}
		return t.findCode(ctx, question+" Search for the tool if you do not see it.")
	}},
	{"added tool", func(ctx context.Context, t *trial) error {
		t.Tools = append(t.Tools, otherTool())
		if err := t.start(ctx, &tenon.StartOptions{Tools: []string{"opening_hours"}}); err != nil {
			return err
		}
		if _, err := t.send(ctx, "Hello."); err != nil {
			return err
		}
		if err := t.c.AddTools(ctx, toolName); err != nil {
			return err
		}
		return t.findCode(ctx, question)
	}},
	{"compaction setting", func(ctx context.Context, t *trial) error {
		t.CompactAt = 50_000
		return t.findCode(ctx, question)
	}},
	{"resumption setting", func(ctx context.Context, t *trial) error {
		t.Params.Resumption.OfEnabled = new(anthropic.BetaResumptionEnabledParam)
		return t.findCode(ctx, question)
	}},
	{"summary", func(ctx context.Context, t *trial) error {
		if err := t.findCode(ctx, question); err != nil {
			return err
		}
		if err := t.c.Compact(ctx, "Keep the tracking code."); err != nil {
			return err
		}
		return t.findCode(ctx, recall)
	}},
	{"fallback", func(ctx context.Context, t *trial) error {
		t.Model, t.Fallbacks = "claude-no-such-model", []string{t.Model}
		return t.findCode(ctx, question)
	}},
	{"call from code", checkCallFromCode},
	{"running result", checkRunningResult},
	{"message during an approval", checkPostDuringApproval},
	{"message in place of an approval", func(ctx context.Context, t *trial) error {
		t.Tools = []*tenon.Tool{trackTool(tenon.NeedsApproval())}
		if _, err := t.waitingCall(ctx); err != nil {
			return err
		}
		_, err := t.send(ctx, "Never mind. Use no tool, and say goodbye.")
		return err
	}},
	{"rewind", func(ctx context.Context, t *trial) error {
		if _, err := t.send(ctx, "Read this.", tenon.PDF([]byte("%PDF-1.7\nand nothing more\n%%EOF\n"))); !errors.Is(err, tenon.ErrHistory) {
			return errors.Join(errors.New("an unreadable PDF did not give ErrHistory"), err)
		}
		if err := t.c.Rewind(ctx); err != nil {
			return err
		}
		return t.findCode(ctx, question)
	}},
	{"the fake's verdicts", checkVerdicts},
	{"managed", func(ctx context.Context, t *trial) error {
		t.newAgent, t.Params = managed.New, anthropic.BetaMessageNewParams{}
		return t.findCode(ctx, question)
	}},
}

// checkThinking looks at the journal, since Tenon recovers from a refused signature
// and the run would succeed either way.
func checkThinking(ctx context.Context, t *trial) error {
	t.Params.Thinking.OfAdaptive = new(anthropic.BetaThinkingConfigAdaptiveParam)
	if err := t.findCode(ctx, "First work out, without saying so, whether 1,000,003 is prime. "+question); err != nil {
		return err
	}
	if _, err := t.send(ctx, "Thank you."); err != nil {
		return err
	}
	history, thought := t.c.History(), false
	for i, r := range history {
		if r.Kind == tenon.KindStrip {
			return errors.New("the API refused thinking that was sent back unchanged")
		}
		sentBack := i < len(history)-1
		thought = thought || sentBack && slices.ContainsFunc(r.Content, func(b tenon.Block) bool { return b.Type() == "thinking" })
	}
	if !thought {
		return errNotShown
	}
	return nil
}

func checkCallFromCode(ctx context.Context, t *trial) error {
	t.Tools = []*tenon.Tool{trackTool(tenon.Programmatic())}
	if err := t.findCode(ctx, question+fromCode); err != nil {
		return err
	}
	if !slices.ContainsFunc(t.c.Result().Calls, func(call tenon.Call) bool { return call.Caller != "" }) {
		return errNotShown
	}
	return nil
}

func checkRunningResult(ctx context.Context, t *trial) error {
	suspend := func(context.Context, order) (string, error) { return "", tenon.Suspend("looking it up") }
	t.Tools = []*tenon.Tool{tenon.Func(toolName, toolDescription, suspend, tenon.Background())}
	id, err := t.waitingCall(ctx)
	if err != nil {
		return err
	}
	if err := t.c.Answer(ctx, id, code, nil); err != nil {
		return err
	}
	return hasCode(t.c.Resume(ctx))
}

func checkPostDuringApproval(ctx context.Context, t *trial) error {
	t.Tools = []*tenon.Tool{trackTool(tenon.NeedsApproval())}
	id, err := t.waitingCall(ctx)
	if err != nil {
		return err
	}
	if _, err := t.c.Post(ctx, "Do not call it again. Tell me the code when it comes."); err != nil {
		return err
	}
	if _, err := t.c.Resume(ctx); !errors.Is(err, tenon.ErrPending) {
		return errors.Join(errors.New("the call no longer waits"), err)
	}
	if err := t.c.Approve(ctx, id, tenon.Decision{By: "the test"}); err != nil {
		return err
	}
	return hasCode(t.c.Resume(ctx))
}

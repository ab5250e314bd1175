package tenon_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func withSearch(tools ...*tenon.Tool) tenon.Config {
	cfg := with(tools...)
	cfg.Params.Tools = []anthropic.BetaToolUnionParam{{OfWebSearchTool20250305: &anthropic.BetaWebSearchTool20250305Param{}}}
	return cfg
}

func search() tt.Block { return tt.ServerCall("web_search", `{"query":"snow"}`) }

func TestCutCallIsRetriedWithMoreRoom(t *testing.T) {
	tool, runs := counter("write")
	cut := tt.Reply(tt.Text("Writing."), tt.Call("write", "{}")).Stop("max_tokens").Usage(10, 100)
	r := start(t, with(tool), cut.Times(3))
	res, err := r.send()
	equal(t, as[*tenon.ReplyError](t, err).StopReason, "max_tokens")
	equal(t, runs.Load(), 0)
	equal(t, res.Usage.OutputTokens, 300)
	for i, room := range []int{16_000, 32_000, 64_000} {
		equal(t, r.request(i).MaxTokens, room)
		equal(t, len(r.request(i).Messages), 1)
	}
	r.goesOn()

	r.srv.Add(cut, tt.Reply(tt.Thinking("Hm.")).Stop("max_tokens"), tt.Reply(tt.Call("write", "{}")), tt.Say("Done."))
	r.mustSend()
	equal(t, runs.Load(), 1)
}

func TestUnusableRepliesRunNothing(t *testing.T) {
	for stop, want := range map[string]string{
		"refusal": "refused", "model_context_window_exceeded": "context window", "new_reason": `"new_reason"`,
		"end_turn": "middle of a call", "pause_turn": "middle of a call",
	} {
		tool, runs := counter("write")
		r := start(t, with(tool), tt.Reply(tt.Text("Partial."), tt.Call("write", "{}")).Stop(stop))
		res, err := r.send()
		e := as[*tenon.ReplyError](t, err)
		equal(t, e.StopReason, stop)
		equal(t, gjson.GetBytes(e.Details, "type").Str == "refusal", stop == "refusal")
		contains(t, err.Error(), want)
		equal(t, res.State, tenon.StateStopped)
		equal(t, res.Text, "")

		_, err = r.Resume(t.Context()) // a recorded reply is never asked for again
		equal(t, as[*tenon.ReplyError](t, err).StopReason, stop)
		r.goesOn()
		lacks(t, string(r.request(-1).Body), "Partial.")
		equal(t, runs.Load(), 0)
	}
}

func TestRepeatedCallIDIsUnusable(t *testing.T) {
	tool, runs := counter("write")
	r := start(t, with(tool), tt.Reply(tt.RawBlock(`{"type":"tool_use","id":"same","name":"write","input":{}}`)).Stop("tool_use").Times(2))
	_, err := r.send()
	contains(t, as[*tenon.ReplyError](t, err).Error(), "taken")
	equal(t, runs.Load(), 1)
	r.goesOn()
}

func TestPauseIsContinued(t *testing.T) {
	r := start(t, withSearch(), tt.Reply(tt.Text("Searching. "), search()).Stop("pause_turn").Set("container", `{"id":"container_1","expires_at":"2999-01-01T00:00:00Z"}`),
		tt.Reply(tt.ServerResult(), tt.Text("Snow.")))
	equal(t, r.mustSend().Text, "Searching. Snow.")
	messages := r.request(1).Messages
	equal(t, len(messages), 2)
	equal(t, messages[1].Role, "assistant")
	contains(t, string(messages[1].Content[1]), `"server_tool_use"`, `{"query":"snow"}`)
	equal(t, gjson.GetBytes(r.request(1).Body, "container").Str, "container_1")
	r.goesOn()
}

func TestBrokenStreamsAreRetried(t *testing.T) {
	partial := tt.Reply(tt.Text("Wrong."), tt.Call("write", "{}"))
	for name, fault := range map[string]tt.Turn{
		"drop": partial.Drop(), "error event": partial.Error("overloaded_error"), "clean close": partial.Truncate(), "silence": partial.Stall(),
	} {
		t.Run(name, func(t *testing.T) {
			tool, runs := counter("write")
			cfg := with(tool)
			if name == "silence" {
				cfg.Limits.Silence = 500 * time.Millisecond
			}
			r := start(t, cfg, fault, tt.Say("Right.").Forever())
			must(t, r.Add(t.Context(), "Go."))
			shown := ""
			for e, err := range r.Stream(t.Context()) {
				must(t, err)
				switch e.Kind {
				case tenon.EventText:
					shown += e.Text
				case tenon.EventDiscard:
					shown = ""
				}
			}
			equal(t, shown, "Right.")
			equal(t, runs.Load(), 0)
			equal(t, string(r.request(1).Body), string(r.request(0).Body))
		})
	}
}

func TestRetriesShareOneBound(t *testing.T) {
	faults := []tt.Turn{
		tt.Fail(429, "Slow down.").Header("retry-after", "3600"), tt.Fail(529, "Overloaded"), tt.Say("Half").Drop(), tt.Fail(503, "upstream connect error"),
	}
	cfg := tenon.Config{Limits: tenon.Limits{MaxWait: time.Millisecond}}
	r := start(t, cfg, append(faults, tt.Say("Done."))...)
	equal(t, r.mustSend().Text, "Done.")

	cfg.Limits.Attempts = 4
	r = start(t, cfg, faults...)
	res, err := r.send()
	e := as[*tenon.APIError](t, err)
	equal(t, [...]any{e.Status, e.Message, e.Temporary}, [...]any{503, "upstream connect error", true})
	equal(t, len(r.srv.Requests()), 4)
	equal(t, res.State, tenon.StateRunning)
	r.goesOn()

	cfg.Limits.Attempts = 1
	_, err = start(t, cfg, faults[0]).send()
	equal(t, as[*tenon.APIError](t, err).RetryAfter, time.Hour)
}

func TestLastingErrorsAreNotRetried(t *testing.T) {
	for want, turn := range map[string]tt.Turn{
		"set ANTHROPIC_API_KEY": tt.Fail(401, "invalid x-api-key"),
		"error 500":             tt.Fail(500, "No.").Header("x-should-retry", "false"),
		"error 400":             tt.Say("Half").Error("invalid_request_error"),
		"error 429": tt.RecordedResponse{Status: 429, ContentType: "application/json",
			Body: `{"type":"error","error":{"type":"rate_limit_error","message":"Cap.","details":{"error_code":"enforced_spend_limit_reached"}}}`}.Turn(),
	} {
		r := start(t, tenon.Config{}, turn)
		_, err := r.send()
		equal(t, as[*tenon.APIError](t, err).Temporary, false)
		contains(t, err.Error(), want)
		equal(t, len(r.srv.Requests()), 1)
	}
}

func TestBlocksGoBackUnchanged(t *testing.T) {
	blocks := []string{
		`{"type":"text","text":"Cited é 😀.","citations":[{"type":"char_location","cited_text":"x","document_index":0,"start_char_index":0,"end_char_index":1}],"future":1.10}`,
		`{"type":"hologram","depth":9007199254740993,"nested":{"z":1,"a":[null]}}`,
		`{"type":"tool_use","id":"toolu_1","name":"write","input":{},"caller":{"type":"direct"},"future":true}`,
	}
	tool, _ := counter("write")
	cfg := with(tool)
	cfg.Store = new(memoryStore)
	r := start(t, cfg, tt.Reply(tt.Thinking("Hm."), tt.Thinking(""), tt.RedactedThinking(), tt.RawBlock(blocks[0]), tt.RawBlock(blocks[1]), tt.RawBlock(blocks[2])).Stop("tool_use"), tt.Say("Done."))
	r.mustSend() // the server checks the signatures
	sent := r.request(1).Messages[1].Content
	equal(t, len(sent), 6)
	for i, want := range blocks {
		equalJSON(t, string(sent[3+i]), want)
	}
	r.reload(cfg).goesOn()
	equal(t, r.request(2).Messages[:3], r.request(1).Messages)
}

func TestToolUseWithNoCallIsNoAnswer(t *testing.T) {
	r := start(t, with(), tt.Say("Let me look that up.").Stop("tool_use"))
	res, err := r.send()
	equal(t, as[*tenon.ReplyError](t, err).StopReason, "tool_use")
	equal(t, res.Text, "Let me look that up.")
	r.goesOn()
}

func TestThinkingThatEndsATurnIsNotSentBack(t *testing.T) {
	think := tt.Thinking("Hm.")
	cfg := tenon.Config{Store: new(memoryStore)}
	r := start(t, cfg, tt.Reply(think, tt.Text("")), tt.Reply(think, tt.Text("So"), think).Stop("max_tokens"), tt.Reply(think, tt.Text("Done.")))
	r.mustSend()
	_, err := r.send()
	equal(t, as[*tenon.ReplyError](t, err).StopReason, "max_tokens")
	r.mustSend()
	r.reload(cfg).goesOn()
	equal(t, gjson.GetBytes(r.request(-1).Body, `messages.#(role=="assistant")#.content.#.type`).Raw, `[["thinking","text"],["thinking","text"]]`)
}

func TestEmptyContentIsNeverSentBack(t *testing.T) {
	tool, _ := counter("write")
	r := start(t, with(tool), tt.Reply(tt.Text(""), tt.Text(" \n"), tt.Call("write", "")), tt.Reply())
	res := r.mustSend()
	equal(t, res.Text, "")
	equal(t, res.State, tenon.StateDone)
	equal(t, len(r.request(1).Messages[1].Content), 1)
	r.goesOn()
	equal(t, r.request(2).Turn(), 1)
}

// signal returns a read-only tool, and a block that holds the stream until it has run.
func signal() (*tenon.Tool, tt.Block) {
	ran := make(chan none, 10)
	tool := tenon.Func("read", "Reads.", func(context.Context, none) (string, error) {
		ran <- none{}
		return "early result", nil
	}, tenon.ReadOnly())
	return tool, tt.Wait(func(ctx context.Context) {
		select {
		case <-ran:
		case <-ctx.Done():
		}
	})
}

func TestReadsStartWhileTheReplyStreams(t *testing.T) {
	tool, ran := signal()
	r := start(t, with(tool), tt.Reply(tt.Call("read", ""), ran, tt.Text("After.")), tt.Say("Done."))
	r.mustSend()
	var kinds []tenon.Kind
	for _, record := range r.History() {
		kinds = append(kinds, record.Kind)
	}
	equal(t, kinds, []tenon.Kind{tenon.KindOpening, tenon.KindUser, tenon.KindReply, tenon.KindResult, tenon.KindReply})
	equal(t, r.request(1).Results()[0].Text, "early result")

	r = start(t, with(tool), tt.Reply(tt.Call("read", ""), ran).Drop(), tt.Say("Done."))
	equal(t, len(r.mustSend().Calls), 0)
	lacks(t, string(r.request(1).Body), "early result")
}

func TestGatedReadsDoNotStartEarly(t *testing.T) {
	gated, gatedRuns := counter("gated", tenon.ReadOnly(), tenon.NeedsApproval())
	after, afterRuns := counter("after", tenon.ReadOnly())
	write, _ := counter("write")
	read, ran := signal()
	r := start(t, with(gated, after, write, read), tt.Reply(tt.Call("gated", ""), tt.Call("read", ""), tt.Call("write", ""), tt.Call("after", ""), ran).Stop("refusal"))
	_, err := r.send()
	equal(t, as[*tenon.ReplyError](t, err).StopReason, "refusal")
	equal(t, gatedRuns.Load()+afterRuns.Load(), 0)
}

func TestCallsBeforeAFallbackAreDropped(t *testing.T) {
	read, ran := signal()
	write, runs := counter("write")
	r := start(t, withSearch(read, write),
		tt.Reply(tt.Thinking("Hm."), tt.Call("read", ""), ran, tt.Call("write", ""), search(), tt.Text("Kept."), tt.Fallback(), tt.Call("write", "")), tt.Say("Done."))
	equal(t, len(r.mustSend().Calls), 1)
	equal(t, runs.Load(), 1)
	var kinds []string
	for _, b := range r.request(1).Messages[1].Content {
		kinds = append(kinds, gjson.GetBytes(b, "type").Str)
	}
	equal(t, kinds, []string{"text", "fallback", "tool_use"})
	lacks(t, string(r.request(1).Body), "early result")
}

// refusing answers as the API does while a request holds poison.
func refusing(status int) tt.Turn {
	return tt.Func(func(req *tt.Request) tt.Turn {
		if strings.Contains(string(req.Body), "poison") {
			return tt.Fail(status, "messages.2.content.0.pdf.source.base64.data: The PDF specified was not valid.")
		}
		return tt.Say("Fine.")
	}).Forever()
}

func TestRewindLeavesOutARefusedExchange(t *testing.T) {
	for _, status := range []int{400, 413} {
		pay, runs := counter("pay")
		cfg := with(pay, returns("fetch", "poison", nil, tenon.ReadOnly()))
		cfg.Store = new(memoryStore)
		r := start(t, cfg, tt.Reply(tt.Thinking("Hm."), tt.Call("pay", ""), tt.Call("fetch", "")), refusing(status))
		for range 2 { // a new message does not help
			_, err := r.send()
			is(t, err, tenon.ErrHistory)
			contains(t, err.Error(), "Rewind")
		}
		must(t, r.Rewind(t.Context()))
		r = r.reload(cfg)
		res, err := r.Resume(t.Context())
		must(t, err)
		equal(t, res.Text, "Fine.")
		contains(t, r.request(-1).Text(), "fetch, pay", "- pay {}: succeeded")
		equal(t, runs.Load(), 1)
		history, _ := json.Marshal(r.History())
		contains(t, string(history), "poison")

		must(t, r.Rewind(t.Context())) // going further back still tells of the payment
		r.mustSend()
		contains(t, r.request(-1).Text(), "- pay {}: succeeded")
	}
}

func TestRewindLeavesOutARefusedMessage(t *testing.T) {
	r := start(t, tenon.Config{}, refusing(400))
	r.mustSend()
	_, err := r.Send(t.Context(), "poison")
	is(t, err, tenon.ErrHistory)
	must(t, r.Rewind(t.Context()))
	equal(t, r.Result().State, tenon.StateDone)
	r.mustSend()
	equal(t, len(r.request(-1).Messages), 3)
}

func TestCutTextIsAnError(t *testing.T) {
	r := start(t, tenon.Config{}, tt.Say("Once upon").Stop("max_tokens"))
	res, err := r.send()
	equal(t, as[*tenon.ReplyError](t, err).StopReason, "max_tokens")
	equal(t, res.Text, "Once upon")
	r.goesOn()
	contains(t, string(r.request(1).Body), "Once upon")
}

func TestBadSignatureIsRecoveredOnce(t *testing.T) {
	tool, _ := counter("write")
	cfg := with(tool)
	cfg.Store = new(memoryStore)
	bad := tt.Fail(400, "messages.3.content.0: Invalid `signature` in `thinking` block")
	step := func(n int) tt.Turn { return tt.Reply(tt.Thinking(fmt.Sprint("thought ", n)), tt.Call("write", "")) }
	r := start(t, cfg, step(1), step(2), step(3), bad, tt.Reply(tt.Thinking("thought 4"), tt.Text("Done.")))
	r.mustSend()
	r = r.reload(cfg)
	r.goesOn()
	contains(t, string(r.request(-1).Body), "thought 1", "thought 4")
	lacks(t, string(r.request(-1).Body), "thought 2", "thought 3")

	r.srv.Add(bad.Times(2))
	_, err := r.send()
	equal(t, errors.Is(err, tenon.ErrHistory), true)
}

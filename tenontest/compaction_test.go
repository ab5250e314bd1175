package tenontest_test

import (
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"

	tt "github.com/tenon/tenon/tenontest"
)

var onDemand = []string{"anthropic-beta", "compact-2026-09-04,compact-2026-01-12,inline-tools-2026-09-15"}

func summarize(messages ...string) string {
	return with(request(messages...), "compaction.type", `"summarize"`)
}

// plainEcho has a schema that the Messages API takes.
type plainEcho struct{ echoTool }

func (plainEcho) InputSchema() anthropic.BetaToolInputSchemaParam {
	return anthropic.BetaToolInputSchemaParam{Properties: map[string]any{}}
}

func TestOfficialRunnerCompacts(t *testing.T) {
	srv := tt.NewServer(t, tt.Reply(tt.Thinking("Hm."), tt.Call("echo", nil)), tt.Summary("It echoed."), tt.Say("Done."))
	params := question("Hello")
	params.Betas = append(params.Betas, anthropic.AnthropicBetaCompact2026_09_04)
	runner := srv.Client().Beta.Messages.NewToolRunner([]anthropic.BetaTool{plainEcho{}}, anthropic.BetaToolRunnerParams{BetaMessageNewParams: params})
	if _, err := runner.NextMessage(t.Context()); err != nil {
		t.Fatal(err)
	}
	runner.CompactBeforeNextTurn(anthropic.BetaCompactionConfigUnionParam{})
	last, err := runner.RunToCompletion(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	sent := srv.Requests()
	if n := len(sent[len(sent)-1].Messages); last.Content[0].Text != "Done." || n != 1 {
		t.Errorf("got %s after %d messages", last.RawJSON(), n)
	}
}

func TestSummaryReply(t *testing.T) {
	srv := tt.NewServer(t, tt.Summary("So far.").Usage(70, 9).Times(2), tt.Reply().Stop("max_tokens").Usage(70, 9))
	const usage = "usage.[input_tokens,output_tokens,iterations.0.type,iterations.0.input_tokens,iterations.0.output_tokens]"
	reply := accept(t, srv, summarize(hi), onDemand...)
	expect(t, reply, "[stop_reason,content.#.content]", `["compaction",["So far."]]`)
	expect(t, reply, usage, `[0,0,"compaction",70,9]`)

	stream := events(t, srv, summarize(hi), onDemand...)
	expect(t, stream, "#.type", `["message_start","ping","content_block_start","content_block_stop","message_delta","message_stop"]`)
	expect(t, stream, "2.content_block", reply.Get("content.0").Raw)

	expect(t, accept(t, srv, summarize(hi), onDemand...), usage, `[0,0,"compaction",70,9]`)
	verdict(t, lenient(t, tt.Summary("So far.")), request(hi), "bad script")
}

func TestSummaryRules(t *testing.T) {
	addition := `{"type":"tool_addition","tool":{"type":"tool_definition","definition":` + tool("n") + `}}`
	removal := `{"type":"tool_removal","tool":{"type":"tool_reference","name":"n"}}`
	signer := lenient(t, tt.Summary("So far."))
	summary := accept(t, signer, summarize(hi, message("system", addition)), onDemand...).Get("content.0")
	expect(t, summary, "tool_changes", list(addition))
	block := summary.Raw
	refusal(t, signer, request(assistant(with(block, "signature", "null")), hi), "compaction_signature_invalid", onDemand...)

	srv := lenient(t, tt.Say("ok").Forever())
	accept(t, srv, request(assistant(block), hi, message("system", removal)), onDemand...)
	accept(t, srv, request(user(with(block, "cache_control", ephemeral), text("Go on."))), onDemand...)
	verdict(t, srv, request(assistant(block), hi), "compact-2026-09-04")
	verdict(t, srv, with(request(assistant(block), hi), "context_management.edits", `[{"type":"compact_20260112"}]`), "signed", onDemand...)
	verdict(t, srv, with(request(assistant(block), hi), "output_config.task_budget.remaining", "5"), "remaining", onDemand...)
	verdict(t, srv, with(summarize(hi), "model", haiku), "does not support", onDemand...)
	for _, c := range []struct{ code, body string }{
		{"compaction_block_misplaced", request(hi, assistant(block), hi)},
		{"compaction_block_misplaced", request(message("system", block), hi)},
		{"compaction_block_ambiguous", request(assistant(block), hi, assistant(block), hi)},
		{"compaction_content_mismatch", request(assistant(with(block, "content", `"Other."`)), hi)},
		{"compaction_tool_changes_mismatch", request(assistant(with(block, "tool_changes", "[]")), hi)},
		{"compaction_signature_invalid", request(assistant(with(block, "signature", `"`+summary.Get("signature").Str[:60]+`"`)), hi)},
		{"compaction_nothing_to_summarize", summarize()},
		{"compaction_incomplete_turn", summarize(hi, assistant(use("a"), text("x")))},
		{"compaction_incomplete_turn", summarize(hi, assistant(search, searchResult))},
		{"tool_reference_unresolved", request(hi, message("system", removal))},
	} {
		refusal(t, srv, c.body, c.code, onDemand...)
	}
}

func TestThinkingOutlivesASummary(t *testing.T) {
	srv := lenient(t, tt.Reply(tt.Thinking("Hm."), tt.Text("Yes.")), tt.Summary("So far."), tt.Say("ok").Forever())
	before, next := []string{hi, assistant(text("Hello."))}, user(text("Well?"))
	kept := `{"role":"assistant","content":` + accept(t, srv, request(append(before, next)...)).Get("content").Raw + `}`
	summary := assistant(accept(t, srv, summarize(before...), onDemand...).Get("content.0").Raw)
	accept(t, srv, request(summary, next, kept, hi), onDemand...)
	verdict(t, srv, request(summary, hi, kept, hi), "different conversation", onDemand...)
	verdict(t, srv, with(request(summary, next, kept, hi), "system", `"New."`), "different conversation", onDemand...)
}

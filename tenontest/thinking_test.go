package tenontest_test

import (
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"github.com/tenon/tenon/tenontest"
)

// thoughtful returns the fourth request of a conversation, each of whose three
// replies began with thinking.
func thoughtful(t *testing.T, model string) string {
	srv := tenontest.NewServer(t,
		tenontest.Reply(tenontest.Thinking("one"), tenontest.Text("a")),
		tenontest.Reply(tenontest.RedactedThinking(), tenontest.Text("b")),
		tenontest.Reply(tenontest.Thinking("three"), tenontest.Text("c")),
	)
	body := params("model", model, "system", `"Be brief."`, "tools", list(tool("t")))
	for range 3 {
		reply := accept(t, srv, body).Get("content").Raw
		body = with(body, "messages.-1", with(assistant(), "content", reply), "messages.-1", hi)
	}
	return body
}

func without(body string, paths ...string) string {
	for _, path := range paths {
		body, _ = sjson.Delete(body, path)
	}
	return body
}

// Every verdict here comes from a server other than the one that signed.
func TestThinkingIsBound(t *testing.T) {
	body := thoughtful(t, `"claude-sonnet-5-5"`)
	const first = "messages.1.content.0: Invalid `signature` in `thinking` block"
	checkRules(t, []rule{
		{"unchanged", body, ""},
		{"key order", with(body, "tools.0", `{"input_schema":{ "type":"object" },"name":"\u0074"}`), ""},
		{"string for block", with(body, "messages.0.content", `"hi"`, "system", list(text("Be brief."))), ""},
		{"markers and parameters", with(body, "messages.0.content.0.cache_control", ephemeral, "max_tokens", "5"), ""},
		{"unreferenced deferred tool", with(body, "tools.-1", with(tool("d"), "defer_loading", "true")), ""},
		{"last turn changed", with(body, "messages.6", user(text("other"))), ""},
		{"first dropped", without(body, "messages.1.content.0"), ""},
		{"last two dropped", without(body, "messages.3.content.0", "messages.5.content.0"), ""},
		{"middle dropped", without(body, "messages.3.content.0"), "messages.5.content.0: Invalid `signature`"},
		{"system changed", with(body, "system", `"Be briefer."`), first},
		{"tool changed", with(body, "tools.0.description", `"new"`), first},
		{"message changed", with(body, "messages.2", user(text("other"))), "messages.3.content.0: Invalid `data` in `redacted_thinking` block"},
		{"reply changed", with(body, "messages.3.content.1", text("other")), "messages.5.content.0"},
		{"text changed", with(body, "messages.1.content.0.thinking", `"other"`), first},
		{"signature damaged", strings.Replace(body, `"tenontest000`, `"tenontest000A`, 1), first},
		{"signature made up", with(body, "messages.1.content.0.signature", `"x"`), first},
		{"signature left out", without(body, "messages.1.content.0.signature"), "signature: Field required"},
		{"before a fallback", with(body, "messages.5.content.-1", fallback), "`fallback`"},
	})

	older := thoughtful(t, `"claude-opus-5"`)
	checkRules(t, []rule{
		{"system changed on an older model", with(older, "system", `"Be briefer."`), ""},
		{"text changed on an older model", with(older, "messages.1.content.0.thinking", `"other"`), first},
	})
}

func TestDropBlock(t *testing.T) {
	body := with(thoughtful(t, `"claude-opus-5-5"`), "messages.2", user(text("other")),
		"thinking", `{"type":"adaptive","block_binding":{"prefix_mismatch_behavior":"drop_block"}}`)
	srv := lenient(t, tenontest.Say("ok"))
	verdict(t, srv, body, "thinking-binding-controls")
	got := accept(t, srv, body, "anthropic-beta", "thinking-binding-controls-2026-08-01").Get("input_transformations.#.path").Raw
	if got != `["messages.3.content.0","messages.5.content.0"]` {
		t.Errorf("dropped %s", got)
	}
}

func TestThinkingAfterCompactionAndFallback(t *testing.T) {
	body := thoughtful(t, `"claude-sonnet-5-5"`)
	srv := tenontest.NewServer(t,
		tenontest.Reply(tenontest.RawBlock(compaction), tenontest.Thinking("on"), tenontest.Text("d")),
		tenontest.Reply(tenontest.Thinking("refused"), tenontest.Fallback(), tenontest.Thinking("on"), tenontest.Text("d")),
	)
	compacted := with(assistant(), "content", accept(t, srv, body).Get("content").Raw)
	fellBack := with(assistant(), "content", accept(t, srv, body).Get("content").Raw)
	checkRules(t, []rule{
		{"history kept", with(body, "messages.-1", compacted, "messages.-1", hi), ""},
		{"history left out", with(body, "messages", list(compacted, hi)), ""},
		{"refused attempt left out", with(body, "messages.-1", without(fellBack, "content.0"), "messages.-1", hi), ""},
	})
}

func TestRawThinkingComesBack(t *testing.T) {
	const raw = `{"type":"thinking","thinking":"hm","signature":"mine"}`
	srv := lenient(t, tenontest.Reply(tenontest.RawBlock(raw), tenontest.Text("a")).Forever())
	accept(t, srv, request(hi))
	verdict(t, srv, request(hi, assistant(raw, text("a")), hi), "")
	verdict(t, srv, request(hi, assistant(with(raw, "thinking", `"no"`), text("a")), hi), "Invalid `signature`")
}

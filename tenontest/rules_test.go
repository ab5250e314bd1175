package tenontest_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/tenon/tenon/tenontest"
)

// A rule is a request and words of its refusal, or "" if it is accepted.
type rule struct{ name, body, want string }

func checkRules(t *testing.T, rules []rule, header ...string) {
	srv := lenient(t, tenontest.Say("ok").Forever())
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) { verdict(t, srv, r.body, r.want, header...) })
	}
}

func params(pairs ...string) string { return with(request(hi), pairs...) }

// answered is a request whose last block is a result with these fields.
func answered(pairs ...string) string {
	return request(hi, assistant(use("a")), user(with(result("a"), pairs...)))
}

const (
	ephemeral    = `{"type":"ephemeral"}`
	forAnHour    = `{"type":"ephemeral","ttl":"1h"}`
	haiku        = `"claude-haiku-4-5"`
	search       = `{"type":"server_tool_use","id":"s","name":"web_search","input":{}}`
	searchResult = `{"type":"web_search_tool_result","tool_use_id":"s","content":[]}`
	fallback     = `{"type":"fallback","from":{"model":"a"},"to":{"model":"b"}}`
	source       = `{"type":"search_result","source":"s","title":"t","content":[{"type":"text","text":"x"}]}`
	compaction   = `{"type":"compaction","content":"summary"}`
)

func TestEnvelopeRules(t *testing.T) {
	checkRules(t, []rule{
		{"empty", "", "not valid JSON"},
		{"cut", request(hi)[:70], "not valid JSON"},
		{"array", "[]", "not valid JSON"},
		{"trailing data", request(hi) + "{}", "not valid JSON"},
		{"invalid UTF-8", strings.Replace(request(hi), "hi", "\xff", 1), "not valid JSON"},
		{"lone surrogate", strings.Replace(request(hi), "hi", `\ud83d`, 1), "not valid JSON"},
		{"surrogate pair", strings.Replace(request(hi), "hi", `\ud83d\ude00`, 1), ""},
		{"no model", `{}`, "model: Field required"},
		{"unknown model", params("model", `"claude-sonnet-9"`), "model: claude-sonnet-9"},
		{"local model", params("model", `"qwen"`), "model: qwen"},
		{"Bedrock model", params("model", `"us.anthropic.claude-haiku-4-5-20251001-v1:0"`), ""},
		{"Vertex model", params("model", `"claude-haiku-4-5@20251001"`), ""},
		{"too much output", params("max_tokens", "128001"), "128001 > 128000"},
		{"temperature", params("temperature", "0.5"), "temperature"},
		{"top_k", params("top_k", "5"), "top_k"},
		{"too long", with(request(user(text(strings.Repeat("word ", 170_000)))), "model", haiku), "prompt is too long"},
		{"long, then compacted", with(request(user(text(strings.Repeat("word ", 170_000))), assistant(compaction), hi), "model", haiku), ""},
		{"too many messages", request(repeat(100_001, func(int) string { return "0" })...), "at most 100000"},
	})
	checkRules(t, []rule{{"no key", request(hi), "x-api-key"}}, "x-api-key", "")
	checkRules(t, []rule{
		{"no version", request(hi), "anthropic-version"},
		{"version in the body", params("anthropic_version", `"vertex-2023-10-16"`), ""},
	}, "anthropic-version", "")
	checkRules(t, []rule{
		{"temperature, formerly", params("temperature", "0.5"), ""},
		{"long name, formerly", params("tools", list(tool(strings.Repeat("n", 65)))), "{1,64}"},
		{"large body, formerly", strings.Repeat(" ", 33<<20), "maximum size"},
	}, "anthropic-version", "2023-06-01")

	srv := tenontest.NewServer(t, tenontest.Say("ok"))
	srv.AllowModels("qwen")
	accept(t, srv, params("model", `"qwen"`))
}

func TestHistoryRules(t *testing.T) {
	system := message("system", text("note"))
	programmatic := with(use("a"), "caller", `{"type":"code_execution_20260120","tool_id":"s"}`)
	checkRules(t, []rule{
		{"merged turns", request(hi, hi, assistant(use("a")), assistant(use("b")), user(result("b")), user(result("a"), text("x"))), ""},
		{"no result", request(hi, assistant(use("a"), use("b")), user(result("a"))), "messages.1: `tool_use` ids were found without `tool_result` blocks immediately after: b."},
		{"no result at the end", request(hi, assistant(use("a"))), "without `tool_result`"},
		{"text before the result", request(hi, assistant(use("a")), user(text("x"), result("a"))), "without `tool_result`"},
		{"orphan", request(user(result("a"))), "messages.0.content.0: unexpected `tool_use_id`"},
		{"two results", request(hi, assistant(use("a")), user(result("a"), result("a"))), "single result"},
		{"id reused", request(hi, assistant(use("a")), user(result("a")), assistant(use("a")), user(result("a"))), "must be unique"},
		{"bad id", request(hi, assistant(use("a.b")), user(result("a.b"))), "should match pattern"},
		{"input is a string", request(hi, assistant(with(use("a"), "input", `"{"`)), user(result("a"))), "messages.1.content.0.tool_use.input"},
		{"toolset left out", request(hi, assistant(with(use("a"), "toolset_name", `"x"`)), user(result("a"))), "toolset_name"},

		{"bad role", request(message("tool", text("x"))), "messages.0.role"},
		{"empty message", request(hi, assistant(), hi), "messages.1: all messages must have non-empty"},
		{"empty text", request(hi, assistant(text("")), hi), "must be non-empty"},
		{"blank text", request(hi, assistant(text(" ")), hi), "non-whitespace"},
		{"thinking last", request(hi, assistant(`{"type":"thinking","thinking":"","signature":"x"}`), hi), "messages.1: The final block"},
		{"blank system", params("system", list(text(" "))), "system.0"},
		{"blank text in a result", answered("content", list(text("\n"))), "tool_result.content.0"},
		{"empty error", answered("is_error", "true", "content", `""`), "cannot be empty"},
		{"error with an image", answered("is_error", "true", "content", list(picture(1, 1))), "must be type `text`"},
		{"search results", answered("content", list(source, source)), ""},
		{"search result with text", answered("content", list(source, text("x"))), "all blocks must be of that type"},
		{"mixed citations", answered("content", list(source, with(source, "citations.enabled", "true"))), "mixture"},
		{"unknown assistant block", request(hi, assistant(`{"type":"hologram"}`), hi), ""},
		{"unknown user block", request(user(`{"type":"hologram"}`)), "Input tag 'hologram'"},
		{"assistant document", request(hi, assistant(pdf("%PDF-1.7")), hi), "not permitted"},
		{"cited user text", request(user(with(text("x"), "citations", `[{}]`))), "only permitted"},

		{"prefill", request(hi, assistant(text("x"))), "prefill"},
		{"prefill on an older model", with(request(hi, assistant(text("x"))), "model", haiku), ""},
		{"pause in a call", request(hi, assistant(search)), ""},
		{"pause after a result", request(hi, assistant(search), assistant(searchResult)), ""},
		{"pause after compaction", request(hi, assistant(compaction)), ""},
		{"empty compaction", request(hi, assistant(with(compaction, "content", `""`)), hi), "cannot be empty"},
		{"text in an open call", request(hi, assistant(search), hi), "only `tool_result` blocks may follow"},
		{"result in an open call", request(hi, assistant(search, use("a")), user(result("a"))), ""},
		{"result and text in an open call", request(hi, assistant(search, use("a")), user(result("a"), text("x"))), "may follow"},
		{"server call answered by the client", request(hi, assistant(search), user(result("s"))), "unexpected `tool_use_id`"},
		{"orphan server result", request(hi, assistant(searchResult), hi), "unexpected `tool_use_id`"},
		{"no container", request(hi, assistant(search, programmatic), user(result("a"))), "container"},
		{"container", with(request(hi, assistant(search, programmatic), user(result("a"))), "container", `"c"`), ""},

		{"fallback", request(hi, assistant(text("x"), search, searchResult, fallback, use("a")), user(result("a"))), ""},
		{"call before a fallback", request(hi, assistant(fallback, use("a"), fallback), user(result("a"))), "messages.1.content.1"},
		{"open call before a fallback", request(hi, assistant(search, fallback, text("x")), hi), "`fallback`"},
		{"connector text before a fallback", request(hi, assistant(`{"type":"connector_text"}`, fallback), hi), "`fallback`"},

		{"system message", request(hi, system, assistant(search, searchResult), system), ""},
		{"system message first", request(system, hi), "must follow"},
		{"system message after text", request(hi, assistant(text("x")), system), "must follow"},
		{"system message before a user", request(hi, system, hi), "must precede"},
		{"system message on Sonnet 5", with(request(hi, system), "model", `"claude-sonnet-5"`), "not supported"},
	})
}

func TestPauseIsRemembered(t *testing.T) {
	srv := lenient(t, tenontest.Reply(tenontest.Text("so far"), tenontest.Text("")).Stop("pause_turn"), tenontest.Say("done").Forever())
	accept(t, srv, request(hi))
	verdict(t, srv, request(hi, assistant(text("so far"))), "")
	verdict(t, srv, request(hi, assistant(text("done"))), "prefill")
}

func TestToolsHoldDuringAServerCall(t *testing.T) {
	call := accept(t, tenontest.NewServer(t, tenontest.Reply(tenontest.ServerCall("web_search", nil))), params("tools", list(tool("a")))).Get("content.0").Raw
	checkRules(t, []rule{
		{"same", with(request(hi, assistant(call)), "tools", list(tool("a"))), ""},
		{"changed", with(request(hi, assistant(call)), "tools", list(tool("b"))), "tools: cannot change"},
	})
}

func TestToolRules(t *testing.T) {
	one := func(pairs ...string) string { return params("tools", list(with(tool("t"), pairs...))) }
	deferred := with(tool("d"), "defer_loading", "true")
	change := func(typ, tool string) string { return message("system", `{"type":"`+typ+`","tool":`+tool+`}`) }
	byName := `{"type":"tool_reference","name":"d"}`
	inline := request(hi, change("tool_addition", `{"type":"tool_definition","definition":`+tool("n")+`}`))
	reference := answered("content", `[{"type":"tool_reference","tool_name":"d"}]`)
	checkRules(t, []rule{
		{"long name", one("name", `"`+strings.Repeat("n", 128)+`"`), ""},
		{"bad name", one("name", `"a.b"`), "tools.0.custom.name"},
		{"same name", params("tools", list(tool("a"), tool("a"))), "unique"},
		{"root is no object", one("input_schema.type", `"string"`), "should be 'object'"},
		{"root oneOf", one("input_schema.oneOf", `[{}]`), "top level"},
		{"bad key", one("input_schema.properties", `{"filter[id]":{}}`), "Property keys"},
		{"older draft", one("input_schema.properties.n", `{"minimum":1,"exclusiveMinimum":true}`), "draft 2020-12"},
		{"lookahead", one("input_schema.properties.s", `{"pattern":"^(?!x)"}`, "input_examples", `[{"s":"y"}]`), ""},
		{"bad example", one("input_schema.required", `["a"]`, "input_examples", `[{"a":1},{}]`), "input_examples.1"},
		{"all deferred", params("tools", list(deferred)), "cannot be deferred"},
		{"marker on a deferred tool", params("tools", list(tool("t"), with(deferred, "cache_control", ephemeral))), "cannot use cache_control"},
		{"reference", with(reference, "tools", list(tool("t"), deferred)), ""},
		{"reference to nothing", reference, "'d' not found"},
		{"addition", with(request(hi, change("tool_addition", byName)), "tools", list(tool("t"), deferred)), ""},
		{"removal of nothing", request(hi, change("tool_removal", byName)), "'d' not found"},
		{"change after a pause", with(request(hi, assistant(search, searchResult), change("tool_removal", byName)), "tools", list(tool("d"))), "paused"},
		{"inline without its beta", inline, "inline-tools"},
		{"programmatic and recursive", one("allowed_callers", `["code_execution_20260120"]`, "input_schema.properties.a", `{"$ref":"#"}`), "allowed_callers"},

		{"forced", with(one(), "tool_choice.type", `"any"`), "not supported for this model"},
		{"forced on an older model", with(one(), "tool_choice.type", `"any"`, "model", haiku), ""},
		{"forced and unknown", with(one(), "tool_choice", `{"type":"tool","name":"x"}`, "model", haiku), "'x' not found"},
		{"forced while thinking", with(one(), "tool_choice.type", `"any"`, "model", haiku, "thinking", `{"type":"enabled","budget_tokens":1024}`), "Thinking may not"},
		{"manual thinking", params("thinking", `{"type":"enabled","budget_tokens":1024}`), "thinking.type.enabled"},
		{"no thinking", params("thinking.type", `"disabled"`), "thinking.type.disabled"},
		{"between tools", params("thinking.type", `"between_tools"`), ""},
		{"between tools on Opus", params("thinking.type", `"between_tools"`, "model", `"claude-opus-5-5"`), "between_tools"},
		{"adaptive on an older model", params("thinking.type", `"adaptive"`, "model", haiku), "thinking.type.adaptive"},
		{"compaction without its beta", params("context_management.edits", `[{"type":"compact_20260112"}]`), "compact-2026-01-12"},
	})
	checkRules(t, []rule{
		{"inline", inline, ""},
		{"bad inline", strings.Replace(inline, `"n"`, `"n.n"`, 1), "definition.custom.name"},
		{"early compaction", params("context_management.edits", `[{"type":"compact_20260112","trigger":{"value":100}}]`), "at least 50000"},
		{"compaction on demand", with(request(hi, assistant(text("x"))), "compaction.type", `"summarize"`), ""},
		{"compaction with stop sequences", params("compaction.type", `"summarize"`, "stop_sequences", `["x"]`), "cannot be combined"},
	}, "anthropic-beta", "inline-tools-2026-09-15, compact-2026-01-12,compact-2026-09-04")
}

func TestStrictRules(t *testing.T) {
	const closed = `{"type":"object","additionalProperties":false,"$defs":{"a/b":{"type":"string"}}}`
	strict := func(name string, properties ...string) string {
		schema := closed
		for i, p := range properties {
			schema = with(schema, fmt.Sprint("properties.p", i), p)
		}
		return with(tool(name), "strict", "true", "input_schema", schema)
	}
	property := func(p string) string { return params("tools", list(strict("t", p))) }
	spread := func(tools, each int, p string) string {
		return params("tools", list(repeat(tools, func(i int) string {
			return strict(fmt.Sprint("t", i), repeat(each, func(int) string { return p })...)
		})...))
	}
	const str, union = `{"type":"string"}`, `{"type":["string","null"]}`
	format := `{"type":"json_schema","schema":` + closed + `}`
	checkRules(t, []rule{
		{"subset", property(`{"anyOf":[{"$ref":"#/$defs/a~1b"},{"type":"array","minItems":1,"items":{"enum":[1,"a"]}},{"type":"string","format":"uuid","pattern":"^\\d\\\\b"}]}`), ""},
		{"minimum", property(`{"type":"integer","minimum":1}`), "For 'integer' type, property 'minimum' is not supported"},
		{"maxLength in items", property(`{"type":"array","items":{"type":"string","maxLength":1}}`), "'maxLength'"},
		{"minItems", property(`{"type":"array","minItems":2}`), "minItems"},
		{"oneOf", property(`{"oneOf":[{}]}`), "'oneOf'"},
		{"anyOf with type", property(`{"type":"string","anyOf":[{}]}`), "anyOf"},
		{"open object", property(`{"type":"object"}`), "additionalProperties"},
		{"format", property(`{"type":"string","format":"regex"}`), "format 'regex'"},
		{"lookahead", property(`{"type":"string","pattern":"a(?=b)"}`), "regex"},
		{"word boundary", property(`{"type":"string","pattern":"\\ba"}`), "regex"},
		{"object in enum", property(`{"enum":[{}]}`), "'enum'"},
		{"recursion", property(`{"$ref":"#"}`), "Circular"},
		{"outside reference", property(`{"$ref":"other.json"}`), "does not name"},
		{"20 tools", spread(20, 1, str), ""},
		{"21 tools", spread(21, 0, str), "Too many strict tools (21)"},
		{"24 optional", spread(2, 12, str), ""},
		{"25 optional", spread(5, 5, str), "optional parameters (25)"},
		{"24 optional in one", spread(1, 24, str), "too complex"},
		{"16 unions", spread(2, 8, union), ""},
		{"18 unions", spread(2, 9, union), "union types (18"},
		{"output format", params("output_config.format", format), ""},
		{"output format counts", with(spread(2, 12, str), "output_config.format", with(format, "schema.properties.a", str)), "optional parameters (25)"},
		{"output format with citations", with(answered("content", list(with(source, "citations.enabled", "true"))), "output_config.format", format), "Citations cannot"},
	})
}

func picture(width, height int) string {
	var buf bytes.Buffer
	_ = png.Encode(&buf, image.NewGray(image.Rect(0, 0, width, height)))
	return attachment("image", "image/png", buf.String())
}

func pdf(content string) string { return attachment("document", "application/pdf", content) }

func attachment(typ, mediaType, data string) string {
	return fmt.Sprintf(`{"type":%q,"source":{"type":"base64","media_type":%q,"data":"%s"}}`, typ, mediaType, base64.StdEncoding.EncodeToString([]byte(data)))
}

func TestMediaRules(t *testing.T) {
	dot := picture(1, 1)
	many := func(n int, last string) string {
		return request(user(append(repeat(n-1, func(int) string { return dot }), last)...))
	}
	pages := func(n int) string {
		return request(user(pdf("%PDF-1.7 /Type /Pages" + strings.Repeat(" /Type/Page", n))))
	}
	checkRules(t, []rule{
		{"image", answered("content", list(picture(8000, 1))), ""},
		{"wide image", answered("content", list(picture(8001, 1))), "messages.2.content.0.tool_result.content.0.image.source.base64.data"},
		{"wrong type", request(user(with(dot, "source.media_type", `"image/webp"`))), "appears to be a image/png"},
		{"unsupported type", request(user(with(dot, "source.media_type", `"image/bmp"`))), "media_type"},
		{"not an image", request(user(attachment("image", "image/gif", "hello"))), "Could not process"},
		{"not base64", request(user(with(dot, "source.data", `"!"`))), "invalid base64"},
		{"heavy image", request(user(attachment("image", "image/png", strings.Repeat("x", 8<<20)))), "exceeds 10 MB"},
		{"20 images", many(20, picture(2001, 1)), ""},
		{"21 images", many(21, picture(2001, 1)), "many-image"},
		{"600 images", many(600, dot), ""},
		{"601 images", many(601, dot), "601 images"},
		{"101 images on a 200K model", with(many(101, dot), "model", haiku), "101 images"},
		{"600 pages", pages(600), ""},
		{"601 pages", pages(601), "600 PDF pages"},
		{"not a PDF", request(user(pdf("hello"))), "not valid"},
		{"encrypted PDF", request(user(pdf("%PDF-1.7 trailer <</Encrypt 5 0 R>>"))), "password"},
	})
}

func TestMarkerRules(t *testing.T) {
	marked := func(n int) string {
		return request(user(append(repeat(n, func(int) string { return with(text("x"), "cache_control", ephemeral) }), text("y"))...))
	}
	checkRules(t, []rule{
		{"four", marked(4), ""},
		{"five", with(marked(4), "cache_control", ephemeral), "Found 5"},
		{"an hour first", with(marked(1), "tools", list(with(tool("t"), "cache_control", forAnHour))), ""},
		{"an hour last", with(marked(1), "cache_control", forAnHour), "must not come after"},
		{"conflict", with(answered("cache_control", forAnHour), "cache_control", ephemeral), "conflicts"},
		{"inside a result", answered("content", list(with(text("x"), "cache_control", ephemeral))), "directly on `tool_result`"},
		{"bad TTL", params("cache_control", `{"type":"ephemeral","ttl":"2h"}`), "ttl"},
	})
}

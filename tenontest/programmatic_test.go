package tenontest_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	tt "github.com/tenon/tenon/tenontest"
)

const (
	codeTool     = `{"type":"code_execution_20260120","name":"code_execution"}`
	computer     = `{"type":"computer_toolset_20260801"}`
	computerTool = `{"type":"computer_20251124","name":"computer"}`
)

var forCode = with(tool("t"), "allowed_callers", `["code_execution_20260120"]`)

// answering appends a reply to a request, and a result for its last block with these fields.
func answering(body string, reply gjson.Result, pairs ...string) string {
	answer := with(result(reply.Get("content.@reverse.0.id").Str), pairs...)
	return with(body, "messages.-1", `{"role":"assistant","content":`+reply.Get("content").Raw+`}`, "messages.-1", user(answer))
}

func TestProgrammaticCalls(t *testing.T) {
	srv := lenient(t,
		tt.Reply(tt.ServerCall("code_execution", nil), tt.CodeCall("t", `{"n":1}`)),
		tt.Reply(tt.CodeCall("t", `{"n":2}`)),
		tt.Reply(tt.ServerResult(), tt.Text("Done.")),
	)
	body := params("tools", list(codeTool, forCode))
	first := accept(t, srv, body)
	caller := `{"type":"code_execution_20260120","tool_id":` + first.Get("content.0.id").Raw + `}`
	expect(t, first, "content.1.caller", caller)

	body = answering(body, first, "content", list(text(strings.Repeat("word ", 8000))))
	verdict(t, srv, body, "container_id is required")
	verdict(t, srv, with(body, "container", `"another"`), "not the container")
	body = with(body, "container", first.Get("container.id").Raw)
	verdict(t, srv, with(body, "messages.2.content.0.content.-1", picture(1, 1)), "must be text")
	verdict(t, srv, with(body, "messages.2.content.-1", text("And?")), "only `tool_result`")

	stream := events(t, srv, body)
	expect(t, stream, "#.type", `["message_start","message_stop"]`)
	second := stream.Get("0.message")
	expect(t, second, "[stop_reason,usage.input_tokens,usage.output_tokens,content.0.input,content.0.caller]", `["tool_use",0,0,{"n":2},`+caller+`]`)
	expect(t, second, "container.id", first.Get("container.id").Raw)

	last := accept(t, srv, answering(body, second))
	expect(t, last, "content.#.type", `["code_execution_tool_result","text"]`)
	if tokens := last.Get("usage.input_tokens").Int(); tokens > 1000 {
		t.Errorf("%d input tokens: the code's results were counted", tokens)
	}
}

func TestProgrammaticAndToolsetRules(t *testing.T) {
	both := params("tools", list(codeTool, forCode))
	checkRules(t, []rule{
		{"no code execution", params("tools", list(forCode)), ""},
		{"unknown caller", with(both, "tools.1.allowed_callers", `["code"]`), "allowed_callers.0"},
		{"Haiku 4.5", with(both, "model", haiku), "programmatic"},
		{"forced", with(both, "model", `"claude-opus-5"`, "tool_choice", `{"type":"tool","name":"t"}`), "'direct'"},
		{"toolset", params("tools", list(computer)), ""},
		{"toolset with a name", params("tools", list(with(computer, "name", `"computer"`))), "name: Extra inputs"},
		{"toolset for code", params("tools", list(codeTool, with(computer, "allowed_callers", `["code_execution_20260120"]`))), "'direct'"},
		{"computer tool", params("tools", list(computerTool)), "computer_toolset_20260801"},
		{"computer tool on an older model", params("tools", list(computerTool), "model", `"claude-opus-5"`), ""},
	})
	for want, turn := range map[string]tt.Turn{
		"open ServerCall":      tt.Reply(tt.CodeCall("t", nil)),
		"do not let code call": tt.Reply(tt.ServerCall("code_execution", nil), tt.CodeCall("t", nil)),
		"no computer toolset":  tt.Reply(tt.ToolsetCall("computer", "key", nil)),
	} {
		verdict(t, lenient(t, turn), params("tools", list(tool("t"))), want)
	}
}

func TestToolsetCall(t *testing.T) {
	srv := lenient(t, tt.Reply(tt.ToolsetCall("computer", "screenshot", nil)), tt.Say("ok"))
	body := params("tools", list(computer))
	reply := accept(t, srv, body)
	expect(t, reply, "content.0.[name,toolset_name]", `["screenshot","computer"]`)
	verdict(t, srv, answering(body, reply), "toolset_name")
	accept(t, srv, answering(body, reply, "toolset_name", `"computer"`, "content", list(picture(1, 1))))
}

func TestRemarks(t *testing.T) {
	srv := tt.NewServer(t, tt.Reply(tt.Remark("Looking."), tt.Call("t", nil)).Forever())
	for body, want := range map[string]string{
		request(hi): `["thinking",""]`,
		params("thinking", `{"type":"adaptive","display":"updates"}`): `["thinking","Looking."]`,
		params("thinking.type", `"between_tools"`):                    `["thinking","Looking."]`,
		params("model", haiku):                                        `["text","Looking."]`,
	} {
		beta := []string{"anthropic-beta", "thinking-display-updates-2026-08-18"}
		reply := accept(t, srv, body, beta...)
		expect(t, reply, "content.0.[type,thinking,text]", want)
		accept(t, srv, answering(body, reply), beta...)
	}
}

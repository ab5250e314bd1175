package tenontest_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"

	tt "github.com/tenon/tenon/tenontest"
)

const waitTool = `{"type":"wait_20261101","name":"wait"}`

func running(id string) string { return with(result(id), "status", `"running"`) }

// started is a request in which the call "a" is left running before these messages.
func started(messages ...string) string {
	opening := []string{hi, assistant(use("a")), user(running("a"))}
	return with(request(append(opening, messages...)...), "tools", list(tool("t"), waitTool))
}

// firstResult is the path of the running result in a request made by started.
const firstResult = "messages.2.content.0"

func TestWaitToolRules(t *testing.T) {
	declaring := func(pairs ...string) string { return params("tools", list(with(waitTool, pairs...))) }
	advised := func(model string) string {
		return with(declaring(), "tools.-1", `{"type":"advisor_20260301","name":"advisor","model":"`+model+`"}`)
	}
	checkRules(t, []rule{
		{"all its fields", declaring("max_wait_seconds", "86400", "cache_control", ephemeral), ""},
		{"another name", declaring("name", `"pause"`), "should be 'wait'"},
		{"no time", declaring("max_wait_seconds", "0"), "between 1 and"},
		{"over a day", declaring("max_wait_seconds", "86401"), "between 1 and"},
		{"a fraction", declaring("max_wait_seconds", "1.5"), "valid integer"},
		{"deferred", with(started(), "tools.1.defer_loading", "true"), "defer_loading: Extra inputs"},
		{"beside a custom tool of its name", params("tools", list(waitTool, tool("wait"))), "unique"},
		{"forced", with(declaring(), "model", `"claude-opus-4-8"`, "tool_choice", `{"type":"tool","name":"wait"}`), ""},
		{"Opus 4.7", with(declaring(), "model", `"claude-opus-4-7"`), "does not support async tools"},
		{"Haiku 4.5", with(started(), "model", haiku), "does not support async tools"},
		{"Haiku 5.5", with(started(), "model", `"claude-haiku-5-5"`), ""},
		{"an old advisor", advised("claude-opus-4-7"), "the advisor"},
		{"a new advisor", advised("claude-opus-5-5"), ""},
	})
}

func TestStatusRules(t *testing.T) {
	checkRules(t, []rule{
		{"completed needs no wait tool", answered("status", `"completed"`), ""},
		{"failed", answered("status", `"failed"`, "content", `"no"`), ""},
		{"failed and empty", answered("status", `"failed"`), "cannot be empty"},
		{"unknown", answered("status", `"done"`), "status: Input should be"},
		{"with is_error", with(started(), firstResult+".is_error", "false"), "cannot be sent together"},
	})
}

func TestWhichCallsMayRun(t *testing.T) {
	const call, notCustom = "messages.1.content.0", "only when the call's tool is a custom tool"
	ended := started(assistant(text("ok")), user(result("a")))
	inline := message("system", `{"type":"tool_addition","tool":{"type":"tool_definition","definition":`+tool("t")+`}}`)
	checkRules(t, []rule{
		{"custom", started(), ""},
		{"defined inline", with(request(hi, inline, assistant(use("a")), user(running("a"))), "tools", list(waitTool)), ""},
		{"no wait tool", with(started(), "tools", list(tool("t"))), "needs an entry for the wait tool"},
		{"no wait tool after the end", with(ended, "tools", list(tool("t"))), "needs an entry for the wait tool"},
		{"a custom tool named wait", with(started(), "tools.1", tool("wait")), "needs an entry for the wait tool"},
		{"no longer defined", with(ended, "tools", list(waitTool)), firstResult + ": a `tool_result` can set"},
		{"the wait itself", with(started(), call+".name", `"wait"`), notCustom},
		{"bash", with(started(), "tools.0", `{"type":"bash_20250124","name":"bash"}`, call+".name", `"bash"`), notCustom},
		{"a toolset", with(started(), "tools.-1", computer, call+".toolset_name", `"computer"`, firstResult+".toolset_name", `"computer"`), notCustom},
		{"from code", with(started(), call+".caller.type", `"code_execution_20260120"`), "not from code execution"},
		{"no call", with(started(), firstResult, running("b")), "unexpected `tool_use_id`"},
	}, "anthropic-beta", "inline-tools-2026-09-15")
}

func TestLateResults(t *testing.T) {
	said, waits := assistant(text("ok")), assistant(with(use("w"), "name", `"wait"`))
	ended := started(said, user(result("a")))
	compacted := assistant(compaction, text("ok"))
	checkRules(t, []rule{
		{"never", started(said, hi, said, hi), ""},
		{"after a finished turn", ended, ""},
		{"after progress", started(said, user(running("a")), said, user(result("a"), text("And?"))), ""},
		{"after a reply that was left out", started(hi, user(result("a"))), ""},
		{"after the answer to a wait", started(waits, user(result("w"), result("a"))), ""},
		{"before the answer to a wait", started(waits, user(result("a"), result("w"))), ""},
		{"in place of the answer to a wait", started(waits, user(result("a"))), "without `tool_result` blocks immediately after: w"},
		{"after text", started(said, user(text("And?"), result("a"))), "must come before"},
		{"two in a message", started(said, user(running("a"), result("a"))), "multiple `tool_result`"},
		{"after the end", started(said, user(result("a")), said, user(result("a"))), "already ended"},
		{"to reopen an ordinary call", with(started(said, user(running("a"))), firstResult, result("a")), "unexpected `tool_use_id`"},
		{"after a compaction", started(compacted, user(result("a"))), ""},
		{"after a compaction, without the call", with(request(compacted, user(result("a"))), "tools", list(tool("t"), waitTool)), "unexpected `tool_use_id`"},
		{"compaction on demand", with(ended, "compaction.type", `"summarize"`), "holds a running or late result"},
		{"compaction on demand with only the tool", with(summarize(hi), "tools", list(waitTool)), ""},
	}, "anthropic-beta", "compact-2026-09-04")
}

func TestAsyncToolsOnClouds(t *testing.T) {
	srv := lenient(t, tt.Say("ok").Forever())
	for path, want := range map[string]bool{onVertex: true, onBedrock: false, onMantle: false} {
		w := postTo(t, srv, path, started())
		refused := strings.Contains(w.Body.String(), "async tools are not supported")
		if (w.Code == http.StatusOK) != want || refused == want {
			t.Errorf("%s: got %d %s", path, w.Code, w.Body)
		}
	}
}

func TestWaitCall(t *testing.T) {
	srv := lenient(t, tt.Reply(tt.WaitCall(0), tt.WaitCall(30)).Forever())
	reply := accept(t, srv, started())
	expect(t, reply, "[stop_reason,content.#.type,content.#.name,content.#.input]",
		`["tool_use",["tool_use","tool_use"],["wait","wait"],[{},{"timeout_seconds":30}]]`)
	verdict(t, srv, params("tools", list(tool("wait"))), "declares no wait_20261101")
}

// The official runner has no async tools, so this is a loop written with the client's types.
func TestAsyncCallsThroughTheClient(t *testing.T) {
	srv := tt.NewServer(t,
		tt.Reply(tt.Thinking("Both."), tt.Call("get_weather", nil), tt.Call("get_weather", nil)),
		tt.Reply(tt.Thinking("Nothing yet."), tt.WaitCall(60)),
		tt.Say("One has failed."),
		tt.Say("Bring a coat."),
	)
	weather := weatherTool()
	req := question("Hello")
	req.Tools = []anthropic.BetaToolUnionParam{
		{OfTool: &anthropic.BetaToolParam{Name: weather.Name(), InputSchema: weather.InputSchema()}},
		{OfWaitTool20261101: &anthropic.BetaWaitTool20261101Param{MaxWaitSeconds: anthropic.Int(600)}},
	}
	send := func(results ...anthropic.BetaContentBlockParamUnion) []anthropic.BetaContentBlockUnion {
		if len(results) > 0 {
			req.Messages = append(req.Messages, anthropic.NewBetaUserMessage(results...))
		}
		reply, err := srv.Client().Beta.Messages.New(t.Context(), req)
		if err != nil {
			t.Fatal(err)
		}
		req.Messages = append(req.Messages, reply.ToParam())
		return reply.Content
	}
	answer := func(id, text string, status anthropic.BetaToolResultBlockParamStatus) anthropic.BetaContentBlockParamUnion {
		content := []anthropic.BetaToolResultBlockParamContentUnion{{OfText: &anthropic.BetaTextBlockParam{Text: text}}}
		return anthropic.BetaContentBlockParamUnion{OfToolResult: &anthropic.BetaToolResultBlockParam{ToolUseID: id, Content: content, Status: status}}
	}
	calls := send()
	a, b := calls[1].ID, calls[2].ID
	wait := send(answer(a, "Started.", "running"), answer(b, "Started.", "running"))[1].ID
	send(answer(wait, "Over.", ""), answer(a, "Halfway.", "running"), answer(b, "No such city.", "failed"))
	send(answer(a, "Cold.", "completed"))

	of := func(id, text string) tt.Result { return tt.Result{ID: id, Name: "get_weather", Text: text} }
	both := []tt.Result{of(a, "Started."), of(b, "Started.")}
	over := tt.Result{ID: wait, Name: "wait", Text: "Over."}
	failed := tt.Result{ID: b, Name: "get_weather", Text: "No such city.", IsError: true}
	for i, want := range []struct{ results, running []tt.Result }{
		{},
		{both, both},
		{[]tt.Result{over, of(a, "Halfway."), failed}, []tt.Result{of(a, "Halfway.")}},
		{[]tt.Result{of(a, "Cold.")}, nil},
	} {
		r := srv.Requests()[i]
		if !slices.Equal(r.Results(), want.results) || !slices.Equal(r.Running(), want.running) {
			t.Errorf("request %d: Results = %+v, Running = %+v, want %+v", i, r.Results(), r.Running(), want)
		}
	}
}

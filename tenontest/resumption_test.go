package tenontest_test

import (
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2/lib/betaresumption"
	"github.com/tidwall/gjson"

	tt "github.com/tenon/tenon/tenontest"
)

var resumptionBeta = []string{"anthropic-beta", "resumption-2026-10-08"}

func resuming(body string) string { return with(body, "resumption.type", `"enabled"`) }

// continued is the request that continues a response to body.
func continued(body string, response gjson.Result) string {
	body = with(body, "resumption.token", response.Get("stop_details.resumption.token").Raw)
	if response.Get("content.#").Int() == 0 {
		return body
	}
	return with(body, "messages.-1", `{"role":"assistant","content":`+response.Get("content").Raw+`}`)
}

// events returns the data of a stream's events, as an array.
func events(t *testing.T, srv *tt.Server, body string, header ...string) gjson.Result {
	t.Helper()
	_, stream := post(t, srv, with(body, "stream", "true"), header...)
	var all []string
	for line := range strings.Lines(stream) {
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			all = append(all, data)
		}
	}
	return gjson.Parse(list(all...))
}

func TestOfficialClientResumes(t *testing.T) {
	bothWays(t, func(t *testing.T, stream bool) {
		srv := tt.NewServer(t,
			tt.Reply(tt.Incomplete(tt.Thinking("Let me"))).Resumable(),
			tt.Reply(tt.Thinking("Let me see."), tt.Incomplete(tt.Text("Hel"))).Stop("server_timeout").Resumable(),
			tt.Reply(tt.Text("Hello."), tt.ServerCall("web_search", nil)).Stop("pause_turn").Resumable(),
			tt.Reply(tt.ServerResult(), tt.Call("a", nil), tt.Call("b", `{"n":`)).Stop("max_tokens").Resumable(),
			tt.Reply(tt.Call("b", `{"n":1}`), tt.Incomplete(tt.Text("And"))).Resumable(),
			tt.Say("And so on."),
		)
		m, err := ask(t, srv, stream, betaresumption.WithResumes(5))
		if err != nil {
			t.Fatal(err)
		}
		got := gjson.Parse(m.RawJSON())
		expect(t, got, "content.#.type", `["thinking","text","server_tool_use","web_search_tool_result","tool_use","tool_use","text"]`)
		expect(t, got, "[content.0.thinking,content.1.text,content.5.input,content.6.text,stop_reason]", `["Let me see.","Hello.",{"n":1},"And so on.","tool_use"]`)
	})
}

func TestIncompleteBlocks(t *testing.T) {
	srv := tt.NewServer(t, tt.Reply(tt.Text("A."), tt.Incomplete(tt.Call("t", `{"a":`))).Resumable().Times(3), tt.Reply(tt.Call("t", `{"a":1}`)))
	body := resuming(request(hi))

	expect(t, accept(t, srv, request(hi)), "[content.#.type,stop_reason,stop_details]", `[["text","tool_use"],"max_tokens",null]`)
	expect(t, events(t, srv, body, resumptionBeta...), `#(incomplete==true)#`, `[{"type":"content_block_stop","index":1,"incomplete":true}]`)
	cut := accept(t, srv, body, resumptionBeta...)
	expect(t, cut, "[content.#.type,incomplete_content.#.type,incomplete_content.0.partial_json]", `[["text"],["incomplete_tool_use"],"{\"a\":"]`)

	rest := events(t, srv, continued(body, cut), resumptionBeta...)
	expect(t, rest, `#(type=="content_block_start").content_block.id`, cut.Get("incomplete_content.0.tool_use_id").Raw)
	shown := map[bool]string{}
	for _, e := range rest.Array() {
		shown[e.Get("replayed").Bool()] += e.Get("delta.partial_json").Str
	}
	if shown[true] != `{"a":` || shown[false] != `1}` {
		t.Errorf("replayed %q and then sent %q", shown[true], shown[false])
	}
}

func TestFallbackTakesOverAnIncompleteBlock(t *testing.T) {
	srv := tt.NewServer(t, tt.Reply(tt.Incomplete(tt.Text("No")), tt.Fallback(), tt.Text("Yes.")).Times(2))
	body := resuming(request(hi))
	expect(t, events(t, srv, body, resumptionBeta...), `#(type=="content_block_start")#.index`, `[0,0,1]`)
	expect(t, accept(t, srv, body, resumptionBeta...), "[content.#.type,incomplete_content,stop_reason]", `[["fallback","text"],[],"end_turn"]`)
}

func TestResumingRequestIsHeldToItsToken(t *testing.T) {
	body := with(resuming(request(hi)), "tools", list(tool("t")), "system", `"Be brief."`)
	first := tt.Reply(tt.Text("A."), tt.Text(" "), tt.Incomplete(tt.Text("Hel"))).Set("container", `{"id":"c"}`).Resumable()
	cut := accept(t, tt.NewServer(t, first), body, resumptionBeta...)
	good := with(continued(body, cut), "container", `"c"`, "messages.1.content", list(text("A.")))

	srv := lenient(t, tt.Say("Hello.").Forever()) // It did not make the token.
	accept(t, srv, with(good, "max_tokens", "9", "server_timeout_minutes", "15", "tools.0.cache_control", ephemeral, "messages.1.content.0.cache_control", ephemeral), resumptionBeta...)
	for _, c := range []struct{ field, body string }{
		{"model", with(good, "model", `"claude-opus-5-6"`)},
		{"system", with(good, "system", "null")},
		{"tools", with(good, "tools.0", `{"input_schema":{"type":"object"},"name":"t"}`)},
		{"output_config", with(good, "output_config.effort", `"low"`)},
		{"container", with(good, "container", "null")},
		{"messages", with(good, "messages", list(hi))},
		{"messages", with(good, "messages.1.content.-1", text("Hel"))},
		{"messages", with(good, "messages.-1", hi)},
	} {
		refusal(t, srv, c.body, "resumption_request_changed", resumptionBeta...)
		verdict(t, srv, c.body, c.field+": differs", resumptionBeta...)
	}
	refusal(t, srv, good, "resumption_request_changed", "anthropic-beta", "resumption-2026-10-08,another")
	token := cut.Get("stop_details.resumption.token").Str
	refusal(t, srv, with(good, "resumption.token", `"`+token[:len(token)-4]+`"`), "resumption_token_invalid", resumptionBeta...)
	verdict(t, srv, good, "resumption-2026-10-08")
	verdict(t, srv, params("server_timeout_minutes", "14"), "15 to 60", resumptionBeta...)
	verdict(t, lenient(t, tt.Say("Goodbye.")), good, `cut after "Hel"`, resumptionBeta...)

	paused := request(hi, assistant(search))
	refusal(t, srv, resuming(paused), "resumption_token_required", resumptionBeta...)
	accept(t, srv, with(paused, "resumption.type", `"disabled"`), resumptionBeta...)
}

func TestStopsWithNoToken(t *testing.T) {
	cut := tt.Reply(tt.Incomplete(tt.Text("Hel")))
	paused := tt.Reply(tt.ServerCall("web_search", nil)).Stop("pause_turn")
	const closed = `{"type":"object","additionalProperties":false}`
	strict := params("tools", list(with(tool("t"), "strict", "true", "input_schema", closed)))
	for _, c := range []struct {
		turn       tt.Turn
		body, want string
	}{
		{cut, request(hi), `"unavailable"`},
		{cut.Resumable(), request(hi), `"available"`},
		{cut.Resumable().Stop("refusal"), request(hi), `"unavailable"`},
		{cut.Resumable(), strict, `"unavailable"`},
		{cut.Resumable(), params("output_config.format.schema", closed), `"unavailable"`},
		{cut.Resumable(), params("model", haiku), `"unavailable"`},
		{paused.Resumable(), strict, `"available"`},
	} {
		expect(t, accept(t, tt.NewServer(t, c.turn), resuming(c.body), resumptionBeta...), "stop_details.resumption.type", c.want)
	}
}
